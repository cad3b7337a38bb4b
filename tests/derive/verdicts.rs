//! Which types pass each key and which fail, whatever rustc's wording. Each line is one case.

#![cfg(all(target_arch = "x86_64", target_os = "linux", target_pointer_width = "64"))]

use testkit::scratch::{Outcome, Scratch};

/// Builds `cases`. A line that ends in `// text` must give one error, which holds that text, and no
/// other line may give any. `D` at the start of a line stands for the derive and `repr(C)`.
#[track_caller]
pub fn assert_verdicts_of(scratch: Scratch, cases: &str, check: fn(&Scratch) -> Outcome) -> Scratch {
    // An error quotes its line, so the text to look for must not be in that.
    let expand = |line: &str| {
        let code = line.rsplit_once(" // ").map_or(line, |(code, _)| code);
        code.trim_start()
            .strip_prefix("D ")
            .map_or(code.into(), |item| format!("#[derive(TargetLayout)] #[repr(C)] {item}"))
            + "\n"
    };
    let source: String = cases.lines().map(expand).collect();
    let scratch = scratch
        .file("src/lib.rs", format!("#![allow(warnings)] use core::ffi::*; use target_layout::*; {source}"));
    let outcome = check(&scratch);
    let errors = outcome.errors();
    let mut expected = Vec::new();
    for (number, line) in (1..).zip(cases.lines()) {
        let Some((_, text)) = line.rsplit_once(" // ") else { continue };
        let is_it =
            |error: &String| error.contains(&format!("--> src/lib.rs:{number}:")) && error.contains(text);
        let found = errors.iter().position(is_it);
        expected.push(found.unwrap_or_else(|| panic!("no error for:\n{line}\n\n{}", outcome.stderr)));
    }
    let others: String =
        (0..errors.len()).filter(|index| !expected.contains(index)).map(|index| &*errors[index]).collect();
    assert!(others.is_empty() && outcome.passed == expected.is_empty(), "unexpected:\n{others}");
    scratch
}

/// The verdicts are the same whether or not the macros can read the crate.
#[track_caller]
pub fn assert_verdicts_in(scratch: Scratch, cases: &str) {
    assert_verdicts_of(assert_verdicts_of(scratch, cases, Scratch::check), cases, Scratch::check_unseen);
}

#[track_caller]
pub fn assert_verdicts(cases: &str) {
    assert_verdicts_in(Scratch::new(""), cases);
}

/// For what only the crate's source shows.
#[track_caller]
pub fn assert_verdicts_seen(scratch: Scratch, cases: &str) -> Scratch {
    assert_verdicts_of(scratch, cases, Scratch::check)
}

#[test]
fn target_and_exact() {
    assert_verdicts(
        r#"
        D #[layout(target = "*")] struct Tight(u32, u16, u8, i8, f64);
        D #[layout(target = "i686-unknown-linux-gnu", exact)] struct TightButWeaker([u8; 8], f64); // 4-aligned
        D #[layout(expect(offsets(1 = 4)))] struct TightElsewhere([u16; 4], u64); // `TightElsewhere::1` is at offset 8
        D #[layout(target = "*")] struct Tail(u32, u8); // `Tail` is 8 bytes
        D #[layout(target = "*", except = "avr-*", except = "m*")] struct Excepted(u8, u32);
        D #[layout(target = "avr-none", except = "avr-*")] struct ByName(u8, u32); // avr-none
        D #[layout(target = "*")] #[repr(align(8))] struct Aligned(u32);
        D struct Loose(u32, u64);
        D #[layout(target = "i686-unknown-linux-gnu")] struct Holder([Loose; 2]); // `Holder::0[0].1` is at offset 8
        D #[layout(target = "i686-unknown-linux-gnu")] struct Hidden(u64, c_long, u64); // c_long is 8 bytes
        D #[layout(target = "i686-unknown-linux-gnu")] union Overlap { a: [u64; 2], b: usize } // `Overlap::b`
        D #[layout(target = "i686-unknown-linux-gnu")] struct Flexible(u64, [c_long; 0]); // `Flexible::1[0]`
        D #[layout(target = "i686-unknown-linux-gnu")] struct Hint([usize; 0], u64);
        D #[layout(target = "i686-unknown-linux-gnu", exact)] struct Weaker(u64); // 4-aligned
        D #[layout(target = "s390x-unknown-linux-gnu", exact)] struct Order(u64); // big-endian
        D #[layout(target = "aarch64-apple-darwin", exact)] struct Equal(u8, u64);
        D #[layout(target = "e-p:32:32-i64:64")] struct ByLayout(u8, u64);
        D #[layout(target = "e-p:32:32")] struct Defaults(u8, u64); // but at 4
        D #[layout(target = "x86_64-pc-windows-gnu")] struct Length([u8; size_of::<c_long>()]); // 8 elements here and 4 there
        "#,
    );
}

#[test]
fn where_c_is_not_rustc() {
    assert_verdicts(
        r#"
        D #[layout(expect(target = "powerpc64-ibm-aix"))] struct Leading(f64, u8); // AIX rounds
        D #[layout(expect(target = "powerpc64-ibm-aix", size = 12))] struct Trailing(u8, f64);
        D #[layout(expect(target = "m68k-unknown-linux-gnu"))] struct M68k(u32, u64); // 4-aligned in Rust and 8-aligned in C
        D #[layout(expect(target = "x86_64-unknown-uefi"))] struct Uefi(c_long); // 8 bytes in Rust but 4 in C
        D #[layout(expect(target = "avr-none"))] struct Avr(c_double); // 8 bytes in Rust but 4 in C
        D #[layout(target = "x86_64-pc-windows-msvc")] enum Wide { A = 1 << 40 } // 8 bytes in this build but 4 in C
        D #[layout(target = "x86_64-pc-windows-gnu")] enum WideForGnu { A = 1 << 40 }
        D struct Empty([u8; 0]);
        D #[layout(target = "x86_64-pc-windows-msvc")] struct ByValue(u32, Empty); // MSVC gives Empty bytes
        D #[repr(align(64))] struct Line(u8);
        D #[repr(packed)] #[layout(target = "x86_64-pc-windows-msvc")] struct Packed(u8, [Line; 1]); // MSVC keeps the alignment
        D #[repr(packed)] #[layout(target = "*")] struct PlainPacked(u8, u64);
        "#,
    );
}

#[test]
fn generic_types_are_checked_where_they_are_used() {
    assert_verdicts(
        r#"
        D #[layout(target = "i686-unknown-linux-gnu")] struct Slot<T>(u32, T);
        D struct Fine(Slot<u32>, Slot<[u8; 4]>);
        D struct Wrong(u8, Slot<u64>); // `Wrong::1.1` is at offset 8
        D struct Outer<T>(Slot<T>);
        D struct Deep([Outer<u64>; 2]); // `Deep::0[0].0.1` is at offset 8
        D struct DeepFine(Outer<c_int>);
        assert_layout!(Slot<u64>); // is at offset 8
        assert_layout!(Slot<u16>, target = "thumbv7em-none-eabihf");
        D struct Plain<T>(T);
        D struct Undefined(Plain<String>); // has no defined layout
        D struct NoNiche(Plain<Option<u8>>); // has no defined layout
        D #[layout(no_padding)] enum Either<T> { Left(T), Right(T) }
        assert_layout!(Either<c_int>, target = "i686-unknown-linux-gnu");
        assert_layout!(Either<u64>); // padding
        "#,
    );
}

#[test]
fn one_mistake_is_one_error() {
    assert_verdicts(
        r#"
        D #[layout(target = "i686-unknown-linux-gnu")] struct Inner(u32, u64); // `Inner::1`
        D #[layout(target = "i686-unknown-linux-gnu")] struct Outer(Inner, [Inner; 2]);
        assert_layout!(Outer, target = "*");
        #[derive(TargetLayout)] struct NoRepr(u8); // has no defined layout
        D #[layout(same_as = NoRepr)] struct Holder(NoRepr, Option<NoRepr>);
        D #[layout(targets = "*")] struct Typo(u8); // did you mean `target`
        D struct UsesTypo(Typo);
        "#,
    );
}

#[test]
fn no_padding() {
    assert_verdicts(
        r#"
        D #[layout(no_padding, target = "*")] struct Tight(u32, [u16; 2], core::marker::PhantomData<u64>);
        D #[layout(no_padding)] struct Hole(u8, u16); // 1 byte of padding before
        D #[layout(no_padding)] struct Tail(u16, u8); // ends with 1 byte
        D struct Loose(u16, u8);
        D #[layout(no_padding)] struct Nested([Loose; 2]); // `Nested::0[0]` ends with
        D #[layout(no_padding)] struct NoElements(u16, [Loose; 0]);
        D #[layout(no_padding)] union Even { a: u32, b: [u8; 4], hint: [u16; 0] }
        D #[layout(no_padding)] union Uneven { a: u32, b: u8 } // 3 bytes of padding after
        D #[layout(no_padding)] enum State { Idle, Busy(u32) } // `State::payload.Idle`
        D #[layout(no_padding, expect(target = "armv7-unknown-linux-gnueabihf"))] struct There(usize, u64); // on armv7
        D #[layout(no_padding)] struct Unknown(#[layout(opaque)] Loose); // may hide padding
        "#,
    );
}

#[test]
fn same_as() {
    assert_verdicts(
        r#"
        D #[derive(Clone, Copy)] struct Point { x: f32, y: f32 }
        D #[layout(same_as = [f32; 2], same_as = Point)] struct Renamed(f32, f32);
        D #[layout(same_as = [f32; 2_000_000])] struct Regrouped([Point; 1_000_000]);
        D #[layout(same_as = [[f32; 3]; 2])] struct Straddled([Point; 3]);
        D #[layout(same_as = Point)] struct Kind(f32, u32); // `Kind::1` is u32
        D #[layout(same_as = u32)] struct Sign(i32); // `Sign::0` is i32
        D #[layout(same_as = u32)] struct Split(u16, u16); // at offset 0
        D #[layout(same_as = Point)] struct Short(f32); // has ended
        D #[layout(same_as = usize)] struct Address(*const u8); // is a pointer
        D #[layout(same_as = u32)] #[repr(align(8))] struct Longer(u32); // is 8 bytes
        D struct Gap(u8, u16);
        D #[layout(same_as = Gap)] struct Filled(u8, u8, u16); // has padding there
        D union First { a: u64, b: Point }
        D #[layout(same_as = First)] union Reordered { b: [f32; 2], a: u64 }
        D #[layout(same_as = First)] union Other { a: u64, b: [u32; 2] } // is a union
        D #[layout(same_as = i64, expect(target = "x86_64-pc-windows-gnu"))] struct Long(c_long); // on x86_64-pc-windows-gnu
        D #[layout(same_as = String)] struct Undefined(u8); // does not implement
        D #[layout(same_as = u8)] struct Opaque(#[layout(opaque)] u8); // its scalars are unknown
        "#,
    );
}

#[test]
fn same_as_stops_at_its_limit() {
    assert_verdicts(
        r#"
        D struct Two(u16, i16);
        D #[layout(same_as = [[Two; 2]; 5000])] struct Periodic([Two; 10000]);
        D #[layout(same_as = [Two; 10000])] struct TooLong(Two, [Two; 9999]); // cannot be compared
        "#,
    );
}

#[test]
fn an_error_finds_its_field_in_a_long_struct() {
    let fields: String = (0..99).map(|index| format!("f{index}: u32,\n")).collect();
    assert_verdicts(&format!(
        "D #[layout(target = \"i686-unknown-linux-gnu\")] struct Long {{\n{fields}last: u64, // `Long::last`\n}}"
    ));
}

pub const PINS: &str = r#"version = 1
clang = "22.1.8"
targets = ["x86_64-pc-windows-msvc", "x86_64-unknown-linux-gnu"]

[[type]]
id = "struct slot_s"
names = ["slot_s"]
targets = ["x86_64-pc-windows-msvc"]
kind = "struct"
size = 8
align = 4
fields = [
  { name = "opened", offset = 0, type = "u32" },
  { name = "type", offset = 4, type = "u8" },
  { name = "mode", offset = 5, type = "u8" },
]

[[type]]
id = "struct slot_s"
names = ["slot_s"]
targets = ["x86_64-unknown-linux-gnu"]
kind = "struct"
size = 16
align = 8
fields = [
  { name = "opened", offset = 0, type = "u64" },
  { name = "type", offset = 8, type = "u8" },
  { name = "mode", offset = 9, type = "u8" },
]

[end]
"#;

#[test]
fn pins() {
    let scratch = Scratch::new("").file("abi/slot.toml", PINS).file("abi/cut.toml", &PINS[..200]);
    assert_verdicts_seen(
        scratch,
        r#"
        D #[layout(pins = "abi/slot.toml")] struct SlotS { opened: c_ulong, r#type: u8, mode: u8 }
        D #[layout(pins = "abi/slot.toml", c_name = "slot_s")] struct Width { opened: u64, r#type: u8, mode: u8 } // on x86_64-pc-windows-msvc
        D #[layout(pins = "abi/slot.toml", c_name = "slot_s")] struct Swapped { opened: c_ulong, mode: u8, r#type: u8 } // is at offset
        D #[layout(pins = "abi/slot.toml", c_name = "slot_s")] struct Missing { opened: c_ulong, r#type: u8 } // `Missing::mode` is missing
        D #[layout(pins = "abi/slot.toml", c_name = "slot_s")] struct Named { opened: c_ulong, #[layout(c_name = "type")] mode: u8, #[layout(c_name = "mode")] other: u8 }
        D #[layout(pins = "abi/slot.toml", c_name = "slot_s")] struct Misnamed { opened: c_ulong, #[layout(c_name = "typo")] kind: u8, mode: u8 } // has no member `typo`
        D #[layout(pins = "abi/slot.toml")] struct Absent(u8); // has no type that matches
        D #[layout(pins = "abi/none.toml")] struct NoFile(u8); // cannot read abi/none.toml
        D #[layout(pins = "abi/cut.toml")] struct Cut(u8); // abi/cut.toml, line
        D struct Generic<T> { opened: T, r#type: u8, mode: u8 }
        assert_layout!(Generic<c_ulong>, pins = "abi/slot.toml", c_name = "slot_s");
        assert_layout!(Generic<usize>, pins = "abi/slot.toml", c_name = "slot_s"); // ::opened` is 8 bytes
        "#,
    );
}

#[test]
fn editing_a_pin_file_checks_again() {
    let source = "#[derive(target_layout::TargetLayout)] #[repr(C)] #[layout(pins = \"slot.toml\")]\n\
                  pub struct SlotS { opened: core::ffi::c_ulong, r#type: u8, mode: u8 }";
    let scratch = Scratch::new(source).file("slot.toml", PINS);
    scratch.check().assert_passed();
    scratch
        .file("slot.toml", PINS.replace("offset = 9", "offset = 10"))
        .check()
        .assert_one_error(&["`SlotS::mode`"]);
}
