//! The whole interface of published bindings. rustc and clang bear out each mismatch.

use std::collections::BTreeSet;

use serde_json::Value;
use testkit::crates::fetch;
use testkit::scratch::Scratch;

use crate::confirmation::unconfirmed;
use crate::project::*;
use crate::real_crates::{Bindings, bundling, libc};

const THIS_MACHINES: &str =
    "[target.x86_64-unknown-linux-gnu]\ninclude = ['/usr/include/x86_64-linux-gnu', '/usr/include']";

/// On each target, the mismatched items that are no types. It fails unless 98% of the functions and
/// constants that C has are checked, and `at_least` so many.
fn mismatches(bindings: &Bindings, at_least: u64) -> Vec<BTreeSet<String>> {
    let mut command = bindings.project.command("check --all --config layout.toml --format json");
    command.args(bindings.has_needed_script.then_some("--run-build-scripts"));
    let of_target = |report: &Value| {
        let total = |count: &dyn Fn(&Value) -> u64| {
            count(&report["kinds"]["function"]) + count(&report["kinds"]["constant"])
        };
        let checked = total(&|kind| kind["checked"].as_u64().unwrap());
        let left = total(&|kind| {
            ["unresolved", "skipped"].map(|list| kind[list].as_array().unwrap().len() as u64).iter().sum()
        });
        assert_eq!(unconfirmed(bindings, report), [""; 0], "{} on {}", bindings.name, report["target"]);
        assert!(
            checked >= at_least && left * 50 <= checked + left,
            "{}: {checked} and {left}",
            bindings.name
        );
        let all = report["mismatches"].as_array().unwrap().iter().filter(|it| it["kind"] != "type");
        all.map(|it| it["item"].as_str().unwrap().into()).collect()
    };
    Run::of(command.arg(&bindings.source)).targets().iter().map(of_target).collect()
}

/// `known` has the items' names, separated by spaces.
fn differs_only_in(bindings: &Bindings, at_least: u64, known: &str) {
    for found in mismatches(bindings, at_least) {
        assert_eq!(found, known.split_whitespace().map(String::from).collect(), "{}", bindings.name);
    }
}

#[test]
#[ignore = "needs libclang, clang, cross headers and published crates"]
fn bindings_differ_from_their_own_headers_in_known_ways() {
    differs_only_in(&bundling(("lzma-sys", "0.1.20"), "xz-5.2/src/liblzma/api", "lzma"), 110, "");
    differs_only_in(&bundling(("curl-sys", "0.4.91"), "curl/include", "curl/curl"), 685, "");
    differs_only_in(&bundling(("rure", "0.2.5"), "include", "rure"), 40, "");
    differs_only_in(&bundling(("rustls-ffi", "0.15.7"), "src", "rustls"), 270, "");
    let headers = "freetype/ftglyph freetype/ftmodapi freetype/tttables freetype/ftlcdfil freetype/ttnameid";
    differs_only_in(
        &bundling(("freetype-sys", "0.23.0"), "freetype2/include", headers),
        600,
        "FT_LCD_FILTER_LIGHT",
    );
    differs_only_in(
        &bundling(("libusb1-sys", "0.7.0"), "libusb/libusb", "libusb"),
        210,
        "libusb_wrap_sys_device",
    );
    let libgit2 = bundling(
        ("libgit2-sys", "0.18.9"),
        "libgit2/include",
        "git2 git2/sys/transport git2/sys/odb_backend",
    );
    differs_only_in(&libgit2, 1200, "git_cred_sign_callback git_cred_ssh_custom_new git_commit_create_cb");
}

#[test]
#[ignore = "needs libclang, clang, cross headers and published crates"]
fn libc_differs_from_glibcs_interface_in_known_ways() {
    // The headers are older than the constants. A handler is an integer in the crate, and its
    // `strerror_r` is POSIX's where `_GNU_SOURCE` gives GNU's.
    let known = "SW_MAX SW_CNT TLS_INFO_MAX __TLS_INFO_MAX sighandler_t signal strerror_r";
    let mut found = mismatches(&libc(), 4200);
    // It is a negative `int` in C, which the three 64-bit targets extend by its sign.
    assert_eq!(found.iter_mut().map(|own| usize::from(own.remove("MS_NOUSER"))).sum::<usize>(), 3);
    found.iter().for_each(|own| assert_eq!(*own, known.split(' ').map(String::from).collect()));
}

#[test]
#[ignore = "needs libclang, clang, OpenSSL 3's headers and published crates"]
fn bindings_that_a_build_script_selects_differ_in_known_ways() {
    let scripted = |bindings| Bindings { has_needed_script: true, public_modules: 0, ..bindings };
    let headers = "ssl x509v3 pkcs12 pkcs7 ocsp cms err rand aes bn dh dsa ec evp hmac cmac kdf pem rsa sha provider \
                   core_names params param_build encoder decoder conf objects srtp";
    let headers: String = headers.split(' ').map(|name| format!("openssl/{name} ")).collect();
    differs_only_in(
        &scripted(Bindings::new(("openssl-sys", "0.9.119"), &headers, "", THIS_MACHINES)),
        2700,
        "bio_info_cb",
    );
    // Its default bindings are of an older header, and it retypes the extensions' entry points.
    let known = "SQLITE_VERSION SQLITE_VERSION_NUMBER SQLITE_SOURCE_ID SQLITE_DBCONFIG_MAX SQLITE_TESTCTRL_LAST \
                 SQLITE_DBSTATUS_MAX sqlite3_auto_extension sqlite3_cancel_auto_extension";
    differs_only_in(&scripted(bundling(("libsqlite3-sys", "0.41.0"), "sqlite3", "sqlite3")), 720, known);
}

#[test]
#[ignore = "needs libclang, clang, MinGW's headers and published crates"]
fn winapi_differs_from_mingw_in_hundreds_of_ways() {
    let headers = "winsock2 ws2tcpip windows tlhelp32 psapi commctrl shlobj dbghelp setupapi iphlpapi wininet lm \
                   d3d9 d3d11 dxgi winevt userenv dwmapi uxtheme";
    // Without `INITGUID`, only the library has each GUID's value.
    let more = format!(
        "include = ['/usr/share/mingw-w64/include']\ndefines = ['_WIN32_WINNT=0x0A00', 'INITGUID']\ntargets = ['{MINGW}']"
    );
    let winapi = Bindings::new(("winapi", "0.3.9"), headers, "everything", &more);
    let found = mismatches(&Bindings { has_needed_script: true, ..winapi }, 33_000).remove(0);
    for item in ["SetProcessAffinityMask", "EndMenu", "ReplaceFileW", "CC_STDCALL"] {
        assert!(found.contains(item), "{item}");
    }
}

#[test]
#[ignore = "needs libclang, Debian's headers and published crates"]
fn bindgens_output_differs_from_its_own_header_only_where_bindgen_is_wrong() {
    let lzma = fetch("lzma-sys", "0.1.20").join("xz-5.2/src/liblzma/api/lzma.h");
    let headers = [lzma.to_str().unwrap(), "zlib.h", "openssl/ssl.h", "linux/input.h", "vulkan/vulkan.h"];
    let header = headers.map(|name| format!("#include <{name}>\n")).concat();
    let scratch = Scratch::new("").with_bindgen().file("api.h", &header);
    scratch.check().assert_passed();
    let source = std::fs::read_to_string(scratch.path().join("bindings.rs")).unwrap();
    let manifest = "[package]\nname = 'generated'\nedition = '2021'";
    let package =
        Project::new(&[("Cargo.toml", manifest), ("src/lib.rs", &format!("#![allow(warnings)] {source}"))]);
    let more = format!("include = [{:?}]\n{THIS_MACHINES}", scratch.path().to_str().unwrap());
    let generated = Bindings::of(("generated", ""), package.path().into(), "api", "", &more);
    // These are glibc's. bindgen passes a `long double` as a `u128`, and misses a later declaration's label.
    // It also gives an `i32` for a macro of 64 bits that are all set.
    let known = "SIZE_MAX UINTPTR_MAX UINT_FAST16_MAX UINT_FAST32_MAX VK_WHOLE_SIZE \
                 strtold qecvt qfcvt qgcvt qecvt_r qfcvt_r fscanf scanf sscanf vfscanf vscanf vsscanf";
    differs_only_in(&generated, 19_000, known);
}
