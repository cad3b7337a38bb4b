//! The examples fail when they say they will, and their numbers are clang's.

use testkit::scratch::Scratch;

use crate::{I686, WINDOWS};

const C_STRUCTS: &str = include_str!("../../examples/c_structs.rs");

fn check(source: &str) -> testkit::scratch::Outcome {
    Scratch::new("").file("src/main.rs", source).check()
}

#[test]
fn a_u64_for_any_of_zlibs_longs_names_the_field_and_the_target() {
    // On Windows, a wider last field only takes the place of tail padding.
    let cases = [("total_in", WINDOWS), ("total_out", WINDOWS), ("adler", WINDOWS), ("reserved", I686)];
    for (field, target) in cases {
        let wrong = C_STRUCTS.replace(&format!("{field}: c_ulong"), &format!("{field}: u64"));
        check(&wrong).assert_one_error(&[field, target]);
    }
}

#[test]
fn the_suggested_mistakes_fail() {
    let ring = include_str!("../../examples/ring_buffer.rs");
    let ioctl = include_str!("../../examples/ioctl.rs");
    check(&ring.replace("#[repr(u32)]", "#[repr(C)]"))
        .assert_one_error(&["slots[0].level", "thumbv7em-none-eabihf"]);
    check(&ioctl.replace("    reserved: u32,", "")).assert_one_error(&["`MapRequest::address`"]);
}

#[test]
#[ignore = "needs clang 22, and the headers of zlib, MinGW and Linux"]
fn the_expected_numbers_are_clangs() {
    // Only zlib's own headers may be seen, not the rest of the host's.
    let zlib = tempfile::tempdir().unwrap();
    for header in ["zlib.h", "zconf.h"] {
        std::fs::copy(format!("/usr/include/{header}"), zlib.path().join(header)).unwrap();
    }
    let mut count = 0;
    for piece in C_STRUCTS.split("#[layout(expect(").skip(1) {
        let position = C_STRUCTS.find(piece).unwrap();
        let name = C_STRUCTS[position..].split("\nstruct ").nth(1).unwrap().split(' ').next().unwrap();
        let triple = piece.split('"').nth(1).unwrap();
        let (ty, header) =
            if name == "z_stream" { (name, "zlib.h") } else { ("struct input_event", "linux/input.h") };
        let system = format!("-isystem/usr/{}-linux-gnu/include", triple.split('-').next().unwrap());
        let flags = if name == "z_stream" {
            ["-DZ_SOLO", "-I", zlib.path().to_str().unwrap()].to_vec()
        } else {
            vec![system.as_str()]
        };

        let keys =
            piece.split(")]").next().unwrap().replace("offsets(", "").replace("r#", "").replace(')', "");
        let entries = keys.split(',').skip(1).filter_map(|entry| entry.trim().split_once(" = "));
        let (expressions, numbers): (Vec<String>, Vec<i64>) = entries
            .map(|(key, number)| {
                let expression = match key {
                    "size" => format!("sizeof({ty})"),
                    "align" => format!("_Alignof({ty})"),
                    field => format!("__builtin_offsetof({ty}, {field})"),
                };
                (expression, number.parse::<i64>().unwrap())
            })
            .unzip();
        count += numbers.len();
        assert_eq!(
            testkit::clang::values(triple, &flags, &format!("#include <{header}>"), &expressions),
            Some(numbers),
            "{name} on {triple}"
        );
    }
    assert_eq!(count, 3 * 16 + 2 * 5);
}

#[test]
fn zlibs_aliases_and_cfg_need_no_hint_under_the_module_attribute() {
    let (head, rest) = C_STRUCTS.split_once("#[derive(TargetLayout)]").unwrap();
    let z_stream = rest.split("#[derive(TargetLayout)]").next().unwrap().replace(": c_ulong", ": uLong");
    let z_stream = z_stream.replace(
        "    reserved: uLong,",
        "#[cfg(windows)] reserved: u32, #[cfg(not(windows))] reserved: uLong,",
    );
    let module = |long: &str| {
        format!(
            "{head}#[target_layout::module] mod zlib {{ use core::ffi::*; type uLong = {long}; {z_stream} }} fn main() {{}}"
        )
    };
    check(&module("c_ulong")).assert_passed();
    check(&module("u64")).assert_one_error(&["`z_stream::total_in`", "x86_64-pc-windows-msvc"]);
}

/// The manual's snippet that starts with `fence`.
fn snippet(fence: &str) -> &'static str {
    include_str!("../../docs/attributes.md").split_once(fence).unwrap().1.split("```").next().unwrap()
}

#[test]
#[ignore = "fetches bindgen, and needs libclang on x86_64 Linux"]
fn the_manuals_line_checks_what_bindgen_writes() {
    let header = |ty: &str| {
        format!("typedef {ty} count; struct frame {{ unsigned kind : 3; count n; char data[]; }};")
    };
    let source =
        |keys: &str| format!("#![allow(warnings)]\n{}", snippet("```rust,ignore").replace("sys);", keys));
    let scratch = Scratch::new(&source("sys);")).with_bindgen().file("api.h", header("int"));
    scratch.check().assert_passed();
    let scratch = scratch.file("src/lib.rs", source("sys, target = \"i686-unknown-linux-gnu\");"));
    scratch.check().assert_one_error(&["what a build script generates", "assume_portable"]);
    let scratch =
        scratch.file("src/lib.rs", source("sys, target = \"i686-unknown-linux-gnu\", assume_portable);"));
    scratch.check().assert_passed();
    scratch.file("api.h", header("long")).check().assert_one_error(&["`frame::n`"]);
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn as_a_dev_dependency_it_checks_only_under_test() {
    let source = format!("#[repr(C)]\n#[cfg_attr(test,{}", snippet("#[cfg_attr(test,"))
        .replace("length: u32", "length: u64");
    let scratch = Scratch::new(&source).dev_dependency();
    scratch.check().assert_passed();
    testkit::scratch::Outcome::of(&mut scratch.cargo(&["check", "--tests"]))
        .assert_one_error(&["`Header::length`"]);
}
