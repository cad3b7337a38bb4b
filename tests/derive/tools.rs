//! The derive reads the crate and its dependencies under each tool and each way to build.

#![cfg(all(target_arch = "x86_64", target_os = "linux", target_pointer_width = "64"))]

use std::process::Command;

use testkit::process::{limited, path_from_env};
use testkit::scratch::{Outcome, Scratch};

use crate::resolution::with_dependencies;

/// Only the source of another file and of two dependencies gives this type a layout.
fn project(size: u64) -> Scratch {
    let source = format!(
        "#![no_std] mod other;\n#[derive(target_layout::TargetLayout)] #[repr(C)]\n\
         #[layout(expect(target = \"x86_64-pc-windows-gnu\", size = {size}))] pub struct Outer(pub renamed::Near, pub other::Count);\n\
         target_layout::assert_layout!(mod crate, expect(target = \"i686-unknown-linux-gnu\"));"
    );
    with_dependencies(
        Scratch::new(&source).features(&[]).file("src/other.rs", "pub type Count = core::ffi::c_ulong;"),
    )
}

#[track_caller]
fn assert_sees_the_crate(command: impl Fn(Scratch) -> (Command, Scratch)) {
    let run = |size| {
        let (mut command, _kept) = command(project(size));
        Outcome::of(&mut command)
    };
    run(20).assert_passed();
    let failed = run(32);
    assert!(
        !failed.passed && failed.stderr.contains("`Outer` is 20 bytes on x86_64-pc-windows-gnu"),
        "{}",
        failed.stderr
    );
}

#[test]
fn check_build_doc_and_test() {
    for arguments in [&["check"][..], &["build"], &["doc", "--no-deps"], &["test", "--lib"]] {
        assert_sees_the_crate(|scratch| (scratch.cargo(arguments), scratch));
    }
}

#[test]
#[ignore = "needs clippy"]
fn clippy() {
    assert_sees_the_crate(|scratch| (scratch.cargo(&["clippy"]), scratch));
}

#[test]
#[ignore = "needs Rust 1.88, and 1.96 with wasm32-unknown-unknown"]
fn other_compilers_and_a_cross_build() {
    for (variable, cache, arguments) in [
        ("OLDEST_RUST", "oldest", &["check"][..]),
        ("NEWER_RUST", "newer", &["build", "--target=wasm32-unknown-unknown"]),
    ] {
        assert_sees_the_crate(|scratch| {
            let scratch = scratch.toolchain(path_from_env(variable)).cache(cache);
            (scratch.cargo(arguments), scratch)
        });
    }
}

#[test]
#[ignore = "needs unstable cargo flags"]
fn cargos_new_build_directory() {
    assert_sees_the_crate(|scratch| {
        let scratch = scratch.cache("new-layout");
        let mut command = scratch.cargo(&["check", "-Zbuild-dir-new-layout"]);
        command.env("RUSTC_BOOTSTRAP", "1");
        (command, scratch)
    });
}

#[test]
#[ignore = "fetches libc"]
fn vendored_dependencies_and_remapped_paths() {
    let source = "#[derive(target_layout::TargetLayout)] #[repr(C)]
                  #[layout(expect(target = \"riscv32gc-unknown-linux-musl\", size = 16))] pub struct Time(libc::timeval);";
    let scratch = Scratch::new(source).manifest("libc = \"=0.2.192\"").cache("vendored");
    Outcome::of(&mut scratch.cargo(&["vendor", "--respect-source-config"])).assert_passed();
    let config = "[source.crates-io]\nreplace-with = \"here\"\n[source.here]\ndirectory = \"vendor\"";
    let scratch = scratch.file(".cargo/config.toml", config);
    let check = |scratch: &Scratch| {
        let flags = format!(
            "--remap-path-prefix={}=/remapped\x1f--remap-path-prefix=src=elsewhere",
            scratch.path().display()
        );
        Outcome::of(scratch.cargo(&["check", "--offline"]).env("CARGO_ENCODED_RUSTFLAGS", flags))
    };
    check(&scratch).assert_passed();
    check(&scratch.file("src/lib.rs", source.replace("16", "8"))).assert_one_error(&["is 16 bytes"]);
}

#[test]
fn plain_rustc_with_an_argument_file_and_a_relative_package() {
    let source = "mod other; #[derive(target_layout::TargetLayout)] #[repr(C)] #[layout(pins = \"slot.toml\")]
                  pub struct SlotS { opened: other::Count, r#type: u8, mode: u8, #[cfg(feature = \"more\")] more: u64 }";
    let scratch = Scratch::new(source)
        .file("src/other.rs", "pub type Count = core::ffi::c_ulong;")
        .file("abi/slot.toml", crate::verdicts::PINS);
    let scratch = scratch.file("arguments", "src/lib.rs\n--crate-type=lib\n--emit=metadata\n");
    let rustc = |more: &[&str]| {
        Outcome::of(
            scratch
                .rustc("dev")
                .arg("@arguments")
                .args(more)
                .env_remove("CARGO")
                .env("CARGO_MANIFEST_DIR", "abi"),
        )
    };
    rustc(&[]).assert_passed();
    rustc(&["--cfg=feature=\"more\""]).assert_one_error(&["`SlotS::more`"]);
}

#[test]
fn doctests_of_each_edition() {
    for edition in ["2021", "2024"] {
        let test = |size: u64| {
            let scratch = Scratch::new("").edition(edition);
            let source = format!(
                "//! ```\n//! #[derive(target_layout::TargetLayout)] #[repr(C)]\n\
                 //! #[layout(expect(target = \"x86_64-pc-windows-gnu\", size = {size}))] struct Outer(Inner, {}::Inner);\n\
                 //! #[derive(target_layout::TargetLayout)] #[repr(C)] struct Inner(u16);\n//! ```\n\
                 #[derive(target_layout::TargetLayout)] #[repr(C)] pub struct Inner(pub core::ffi::c_long);",
                scratch.name()
            );
            Outcome::of(&mut scratch.file("src/lib.rs", source).cargo(&["test", "--doc"]))
        };
        test(8).assert_passed();
        let failed = test(16);
        assert!(!failed.passed && failed.stdout.contains("`Outer` is 8 bytes"), "{}", failed.stdout);
    }
}

#[test]
#[ignore = "needs rust-analyzer and rust-src"]
fn an_editor_shows_no_false_error() {
    let diagnostics = |scratch: Scratch| {
        scratch.check();
        let mut command = limited(path_from_env("RUST_ANALYZER"), 900, 16);
        let command = command.args(["diagnostics", "."]).current_dir(scratch.path());
        let printed = Outcome::of(command.env("CARGO_TARGET_DIR", testkit::process::cache_dir("scratch")));
        assert!(printed.stdout.contains("diagnostic scan complete"), "{}{}", printed.stdout, printed.stderr);
        printed
            .stdout
            .split(['\n', '\u{8}'])
            .filter(|line| line.contains(" Error "))
            .map(String::from)
            .collect::<Vec<_>>()
    };
    let more = "pub type Count = core::ffi::c_ulong;
                #[derive(target_layout::TargetLayout)] #[repr(C)] #[layout(target = \"*\")] pub struct Tail(u8, [u8]);
                #[derive(target_layout::TargetLayout)] #[repr(C)] #[layout(targets = \"*\")] pub struct Typo(u8);";
    // The one true error shows that the macro ran.
    let errors = diagnostics(project(20).file("src/other.rs", more));
    assert!(matches!(&errors[..], [only] if only.contains("unknown key `targets`")), "{errors:#?}");
}
