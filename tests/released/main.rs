//! What the releases promised: programs that follow their manuals, and the files that they wrote.
//!
//! Nothing under `programs/` or `stored/` may be edited to make a change pass. A program may break
//! only with an upgrade step in `CHANGELOG.md`. The program's side of this, which needs libclang, is
//! in `layout-cli/tests/headers/released.rs`.

use testkit::scratch::Scratch;

const FIRST_PINS: &str = include_str!("stored/first/abi.toml");
const SECOND_PINS: &str = include_str!("stored/second/abi.toml");

/// Builds and runs a program, with both releases' pin files beside it.
fn run(source: &str) -> testkit::scratch::Outcome {
    let core = testkit::process::workspace_root().join("layout-core");
    let scratch = Scratch::new("")
        .manifest(&format!("layout-core = {{ path = {core:?}, features = [\"std\"] }}"))
        .file("src/main.rs", source)
        .file("first.toml", FIRST_PINS)
        .file("second.toml", SECOND_PINS);
    testkit::scratch::Outcome::of(&mut scratch.cargo(&["run"]))
}

#[test]
fn every_key_works_as_the_manual_showed() {
    run(include_str!("programs/keys.rs")).assert_passed();
}

#[test]
fn whole_modules_work_as_the_manual_showed() {
    run(include_str!("programs/modules.rs")).assert_passed();
}

#[test]
fn the_engine_works_as_the_manual_showed() {
    run(include_str!("programs/engine.rs")).assert_passed();
    run(include_str!("programs/small_compiler.rs")).assert_passed();
}

#[test]
fn a_derive_is_checked_against_either_version_of_pin_file() {
    let source = include_str!("programs/pins.rs");
    run(source).assert_passed();
    run(&source.replace("length: c_int", "length: c_short")).assert_one_error(&["`Wire::length`"]);
    run(&source.replace("end: usize", "end: u32")).assert_one_error(&["`Span::"]);
}

/// Checks a whole crate against a pin file, with one line.
fn check_crate(bindings: &str, pins: &str) -> testkit::scratch::Outcome {
    let line = "target_layout::assert_layout!(mod crate, pins = \"abi.toml\");";
    Scratch::new(&format!("#![allow(dead_code)] {bindings} {line}")).file("abi.toml", pins).check()
}

#[test]
fn a_crate_is_checked_against_a_pin_file_of_version_1() {
    // This version carries no settings, so the names must be C's.
    let bindings = include_str!("stored/first/bindings.rs")
        .replace("#[cfg(wide)]", "")
        .replace("kind:", "r#type:")
        .replace("Packet", "Wire");
    check_crate(&bindings, FIRST_PINS).assert_passed();
    let wrong = bindings.replace("serial: c_ulong", "serial: u32");
    check_crate(&wrong, FIRST_PINS).assert_one_error(&["`Event::serial`"]);
}

#[test]
fn a_crate_is_checked_against_a_pin_file_of_version_2() {
    let bindings = include_str!("stored/second/bindings.rs");
    check_crate(bindings, SECOND_PINS).assert_passed();
    let faults = [
        ("to: usize", "to: f32", "`Range::to`"),
        ("Write = 2", "Write = 3", "`Mode::Write`"),
        ("0x0102", "0x0103", "`API_VERSION`"),
        ("length: usize", "length: u8", "`api_read`"),
        ("api_build: *const c_char", "api_build: u8", "`api_build`"),
    ];
    for (right, wrong, named) in faults {
        let outcome = check_crate(&bindings.replace(right, wrong), SECOND_PINS);
        assert!(!outcome.passed && outcome.errors().concat().contains(named), "{wrong}:\n{}", outcome.stderr);
    }
}
