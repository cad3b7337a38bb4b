//! Published crates need no hand-copied flag.

use std::process::Command;

use testkit::crates::fetch;
use testkit::process::stdout_of;

use super::{MACOS, sizes, with_zig};
use crate::project::*;

/// `args` has `CRATE` for the crate's directory.
fn run((name, version): (&str, &str), args: &str) -> Run {
    let directory = fetch(name, version);
    let project = Project::new(&[]);
    let mut command = with_zig(project.command(""));
    let run =
        Run::of(command.args(args.split(' ').map(|arg| arg.replace("CRATE", directory.to_str().unwrap()))));
    let has_script_warning = run.stderr.contains("build script");
    assert!(!(has_script_warning && args.contains("--run-build-scripts")), "{}", run.stderr);
    run
}

fn assert_each_has_a_verdict(run: &Run, at_least: u64) {
    for report in run.targets() {
        let is_whole = report["error"].is_null() && report["unresolved"].as_array().unwrap().is_empty();
        assert!(is_whole && report["checked"].as_u64().unwrap() >= at_least, "{report:#}");
    }
}

#[test]
#[ignore = "fetches libgit2-sys, and needs libclang and zig"]
fn libgit2_gets_a_verdict_on_every_system() {
    let systems =
        ["unknown-freebsd", "unknown-netbsd", "unknown-linux-musl", "pc-windows-gnu", "pc-windows-msvc"];
    let targets = systems.map(|system| format!("-t x86_64-{system}")).join(" ");
    let args = format!(
        "check CRATE --types-only --header git2.h --header git2/sys/transport.h -I CRATE/libgit2/include --format json \
         {targets} -t {MACOS} -t i686-pc-windows-msvc -t loongarch64-unknown-linux-gnu -t wasm32-wasip1"
    );
    let run = run(("libgit2-sys", "0.18.9"), &args).exits(0);
    assert_eq!(run.targets().len(), 9);
    assert_each_has_a_verdict(&run, 60);
}

#[test]
#[ignore = "fetches rustix and nix"]
fn rustix_and_nix_get_their_options() {
    let scripts = format!("--run-build-scripts --format json -t {X86_64} -t {MACOS}");
    let project = Project::pair("", "#include <sys/stat.h>\n#include <sys/un.h>");
    let in_c = |name: &str| {
        let show = project.command(&format!("show api.h {name} --format json -t {X86_64} -t {MACOS}"));
        sizes(&Run::of(&mut with_zig(show)))
    };
    assert_eq!(
        sizes(&run(("rustix", "1.1.7"), &format!("show CRATE fs::Stat -F fs {scripts}"))),
        in_c("stat")
    );
    // Linux keeps a length beside the address, and the BSDs in it.
    let [linux, macos] = in_c("sockaddr_un")[..] else { unreachable!() };
    let shown = run(("nix", "0.32.0"), &format!("show CRATE UnixAddr -F socket {scripts}"));
    assert_eq!(sizes(&shown), [linux + 2, macos]);
}

#[test]
#[ignore = "fetches winapi, and needs libclang and MinGW's headers"]
fn winapi_gets_its_features() {
    let args = format!(
        "check CRATE MSG -F winuser --header windows.h --run-build-scripts --format json -t {MINGW} -t i686-pc-windows-msvc"
    );
    assert_each_has_a_verdict(&run(("winapi", "0.3.9"), &args).exits(0), 1);
}

#[test]
#[ignore = "fetches libsqlite3-sys, and needs libclang"]
fn libsqlite3_gets_its_bindings() {
    let args = format!(
        "check CRATE --header CRATE/sqlite3/sqlite3.h --run-build-scripts --format json -t {I686} -t {MSVC} -t {MACOS}"
    );
    assert_each_has_a_verdict(&run(("libsqlite3-sys", "0.41.0"), &args), 20);
}

#[test]
#[ignore = "fetches openssl-sys, and needs libclang and OpenSSL 3's headers"]
fn openssl_gets_its_version() {
    stdout_of(Command::new("pkg-config").args(["--atleast-version=3", "openssl"]));
    // `OSSL_PARAM` exists only under the script's `ossl300`.
    let args = "check CRATE --types-only --header openssl/ssl.h --header openssl/x509v3.h --pkg-config openssl --run-build-scripts --format json";
    assert_each_has_a_verdict(&run(("openssl-sys", "0.9.119"), args).exits(0), 20);
    assert_each_has_a_verdict(
        &run(("openssl-sys", "0.9.119"), &args.replace("CRATE", "CRATE OSSL_PARAM")).exits(0),
        1,
    );
}
