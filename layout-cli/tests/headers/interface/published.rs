//! The whole interface of published bindings. Each mismatch that is no type's is listed, and borne out
//! by what rustc and clang make of the item.

use std::collections::BTreeSet;

use serde_json::Value;
use testkit::clang;
use testkit::process::{cache_dir, limited, run_with_input, stdout_of};

use crate::project::*;
use crate::real_crates::{Bindings, headers_of, libc};

/// An item, with an expression that is true in C and a statement that compiles in Rust, which cannot
/// both hold of a right binding. With neither, it is a constant or a symbol, which are simply compared.
type Known = (&'static str, &'static str, &'static str);

fn bundled(package: (&'static str, &str), directory: &str, headers: &str) -> Bindings {
    Bindings::new(
        package,
        headers,
        "",
        &format!("include = ['CRATE/{directory}']\n{}", headers_of(&[X86_64])),
    )
}

/// It fails unless 98% of the functions and constants that C has are checked, and `at_least` so many.
fn differs_only_in(bindings: &Bindings, at_least: u64, known: &[Known]) {
    let mut command = bindings.project.command("check --all --config layout.toml --format json");
    for report in Run::of(command.arg(&bindings.source)).targets() {
        let total = |count: &dyn Fn(&Value) -> u64| {
            count(&report["kinds"]["function"]) + count(&report["kinds"]["constant"])
        };
        let checked = total(&|kind| kind["checked"].as_u64().unwrap());
        let left = total(&|kind| {
            ["unresolved", "skipped"].map(|list| kind[list].as_array().unwrap().len() as u64).iter().sum()
        });
        assert!(
            checked >= at_least && left * 50 <= checked + left,
            "{}: {checked} and {left}",
            bindings.name
        );
        let all = report["mismatches"].as_array().unwrap().iter().filter(|it| it["kind"] != "type");
        let found: BTreeSet<_> = all.map(|it| it["item"].as_str().unwrap()).collect();
        assert_eq!(found, known.iter().map(|(item, ..)| *item).collect(), "on {}", report["target"]);
    }
    if !known.is_empty() {
        confirm(bindings, known);
    }
}

fn confirm(bindings: &Bindings, known: &[Known]) {
    let (includes, flags) = bindings.c_input(X86_64);
    let flags: Vec<_> = flags.iter().map(String::as_str).collect();
    let (mut rust, mut symbols) = (String::new(), Vec::new());
    for &(item, in_c, in_rust) in known {
        let value =
            |expression: &str| clang::values(X86_64, &flags, &includes, &[expression.into()]).unwrap()[0];
        if !in_c.is_empty() {
            assert_eq!(value(&format!("__builtin_types_compatible_p({in_c})")), 1, "{item}");
            rust += in_rust;
        } else if item.starts_with(char::is_lowercase) {
            rust += &format!("std::hint::black_box({item} as *const ());");
            symbols.push(item);
        } else {
            rust += &format!("const {{ assert!({item} as i64 != {}) }};", value(item));
        }
    }
    let manifest =
        format!("[package]\nname = 'probe'\nedition = '2021'\n[dependencies]\n{}", bindings.dependency());
    let source =
        format!("use core::ffi::*; use {}::*; pub fn probe() {{ {rust} }}", bindings.name.replace('-', "_"));
    let probe = Project::new(&[("Cargo.toml", &manifest), ("src/lib.rs", &source)]);
    let mut cargo = limited("cargo", 600, 12);
    cargo.env("CARGO_TARGET_DIR", cache_dir("interface")).current_dir(probe.path());
    stdout_of(
        cargo
            .args(["rustc", "--", "-Clink-dead-code"])
            .arg(format!("--emit=llvm-ir={}/probe.ll", probe.path().display())),
    );
    for item in symbols {
        let mut command = clang::clang();
        command.args(clang::target_args(X86_64).unwrap()).args(&flags).args([
            "-xc",
            "-S",
            "-emit-llvm",
            "-o-",
            "-",
        ]);
        let ir = String::from_utf8(
            run_with_input(&mut command, &format!("{includes}void *probe = {item};")).stdout,
        )
        .unwrap();
        let symbol = ir.split("@probe").nth(1).unwrap().split(['@', ',']).nth(1).unwrap();
        assert!(
            !probe.read("probe.ll").contains(&format!("@{symbol}(")) && probe.read("probe.ll").contains(item),
            "{item}"
        );
    }
}

#[test]
#[ignore = "needs libclang, clang, cross headers and published crates"]
fn bindings_differ_from_their_own_headers_in_known_ways() {
    differs_only_in(&bundled(("lzma-sys", "0.1.20"), "xz-5.2/src/liblzma/api", "lzma"), 110, &[]);
    differs_only_in(&bundled(("curl-sys", "0.4.91"), "curl/include", "curl/curl"), 685, &[]);
    differs_only_in(&bundled(("rure", "0.2.5"), "include", "rure"), 40, &[]);
    let headers = "freetype/ftglyph freetype/ftmodapi freetype/tttables freetype/ftlcdfil freetype/ttnameid";
    let freetype = bundled(("freetype-sys", "0.23.0"), "freetype2/include", headers);
    differs_only_in(&freetype, 600, &[("FT_LCD_FILTER_LIGHT", "", "")]);
    let wrap = (
        "libusb_wrap_sys_device",
        "__typeof__(libusb_wrap_sys_device), int (libusb_context *, intptr_t, libusb_device_handle **)",
        "let _: unsafe extern \"system\" fn(_, *mut c_int, _) -> _ = libusb_wrap_sys_device;",
    );
    differs_only_in(&bundled(("libusb1-sys", "0.7.0"), "libusb/libusb", "libusb"), 210, &[wrap]);
    let sign = "git_credential_sign_cb, int (*)(LIBSSH2_SESSION *, unsigned char **, size_t *, const unsigned char *, size_t, void **)";
    let no_result =
        "let _ = |it: git_cred_sign_callback| -> Option<extern \"C\" fn(_, _, _, _, _, _)> { it };";
    let create = (
        "git_commit_create_cb",
        "git_commit_create_cb, int (*)(git_oid *, const git_signature *, const git_signature *, const char *, \
         const char *, const git_tree *, size_t, const git_commit **, void *)",
        "let _ = |it: git_commit_create_cb| -> Option<extern \"C\" fn(_, _, _, _, _, _, _, *const git_commit, _) -> _> { it };",
    );
    let known =
        [("git_cred_sign_callback", sign, no_result), ("git_cred_ssh_custom_new", sign, no_result), create];
    let headers = "git2 git2/sys/transport git2/sys/odb_backend";
    differs_only_in(&bundled(("libgit2-sys", "0.18.9"), "libgit2/include", headers), 1200, &known);
}

#[test]
#[ignore = "needs libclang, clang, cross headers and published crates"]
fn libc_differs_from_glibcs_interface_in_known_ways() {
    let handler =
        ("sighandler_t, void (*)(int)", "let _: unsafe extern \"C\" fn(_, usize) -> sighandler_t = signal;");
    let known = [
        // The headers are older than these values.
        ("SW_MAX", "", ""),
        ("SW_CNT", "", ""),
        ("TLS_INFO_MAX", "", ""),
        ("__TLS_INFO_MAX", "char[__TLS_INFO_MAX], char[7]", "const { assert!(TLS_INFO_MAX + 1 == 8) };"),
        // An integer in the crate.
        ("sighandler_t", handler.0, handler.1),
        ("signal", handler.0, handler.1),
        // The crate has POSIX's, and `_GNU_SOURCE` GNU's.
        ("strerror_r", "", ""),
    ];
    let bindings = libc();
    bindings.project.write(
        "layout.toml",
        bindings.project.read("layout.toml").replacen('[', "[\"string.h\", \"stdlib.h\", \"unistd.h\", ", 1),
    );
    differs_only_in(&bindings, 3200, &known);
}
