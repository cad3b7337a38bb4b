use serde_json::{Value, json};

use crate::program::{Dir, I686, PACKET, S390X, WINDOWS, X86_64};

/// The causes that `diff` gives for `S`, as `fields: message`, with the targets called A and B.
fn causes(source: &str, other: &str) -> Vec<String> {
    let run = Dir::with_rust(source).run(&format!("diff lib.rs S --format json -t {X86_64} -t {other}"));
    let report = run.exits(1).json();
    let describe = |cause: &Value| {
        let fields: Vec<_> =
            cause["fields"].as_array().unwrap().iter().map(|field| field.as_str().unwrap()).collect();
        let message = cause["message"].as_str().unwrap().replace(X86_64, "A").replace(other, "B");
        format!("{}: {message}", fields.join(" "))
    };
    report["differences"][0]["causes"].as_array().unwrap().iter().map(describe).collect()
}

#[test]
fn offsets_that_merely_follow_are_no_cause() {
    let source = "#[repr(C)] struct S { tag: u32, stamp: u64, last: u8 }";
    assert_eq!(causes(source, I686), ["stamp: `u64` is 8-aligned on A but 4-aligned on B"]);
}

#[test]
fn fields_with_one_cause_are_named_together() {
    let source = "#[repr(C)] struct S { a: *mut u8, b: fn(), n: usize }";
    let expected =
        ["a b: a pointer is 8 bytes on A but 4 bytes on B", "n: `usize` is 8 bytes on A but 4 bytes on B"];
    assert_eq!(causes(source, I686), expected);
}

#[test]
fn an_alias_that_cfg_defines_is_named() {
    let source = "#[cfg(unix)] type time_t = i64; #[cfg(windows)] type time_t = i32; #[repr(C)] struct S { a: u8, t: time_t }";
    assert_eq!(causes(source, WINDOWS), ["t: `time_t` is `i64` (8 bytes) on A but `i32` (4 bytes) on B"]);
}

#[test]
fn a_named_type_that_finds_no_partner_is_no_pass() {
    let source = "mod a { #[repr(C)] pub struct S(u8); } #[cfg(unix)] mod b { #[repr(C)] pub struct S(u8); }";
    let run = Dir::with_rust(source).run(&format!("diff lib.rs S -t {X86_64} -t {WINDOWS}"));
    run.exits(2).complains("`b::S` is not on every target");
}

#[test]
fn a_cause_is_followed_into_nested_types() {
    let source = "type Long = core::ffi::c_long; #[repr(transparent)] struct Id(Long);
        #[repr(C)] struct Item { id: Id } #[repr(C)] struct S { items: [Item; 2] }";
    assert_eq!(causes(source, WINDOWS), ["items[_].id: `c_long` is 8 bytes on A but 4 bytes on B"]);
}

#[test]
fn a_difference_inside_a_type_of_equal_size_is_found() {
    let source = "#[repr(C, align(16))] struct Inner { a: u32, b: u64 } #[repr(C)] struct S { inner: Inner }";
    assert_eq!(causes(source, I686), ["inner.b: `u64` is 8-aligned on A but 4-aligned on B"]);
}

#[test]
fn each_effect_of_cfg_is_named() {
    let dropped = "#[repr(C)] struct S { a: u8, #[cfg(unix)] b: u8, #[cfg(windows)] c: u8 }";
    assert_eq!(
        causes(dropped, WINDOWS),
        ["b: the field is present on A but absent on B", "c: the field is absent on A but present on B"]
    );
    let length = "#[repr(C)] struct S { a: [u8; if cfg!(unix) { 2 } else { 3 }] }";
    assert_eq!(causes(length, WINDOWS), ["a: the array has 2 elements on A but 3 on B"]);
    let packed = "#[repr(C)] #[cfg_attr(windows, repr(packed))] struct S { a: u8, b: u32 }";
    assert_eq!(causes(packed, WINDOWS), ["b: packing puts the field at 4 on A but 1 on B"]);
    let aligned = "#[repr(C)] #[cfg_attr(windows, repr(align(16)))] struct S { a: u8 }";
    assert_eq!(causes(aligned, WINDOWS), [": `S` is 1-aligned on A but 16-aligned on B"]);
    let retyped = "#[repr(C)] struct S { #[cfg(unix)] a: u16, #[cfg(windows)] a: u32 }";
    assert_eq!(causes(retyped, WINDOWS), ["a: the type is `u16` (2 bytes) on A but `u32` (4 bytes) on B"]);
    let swapped = "#[repr(C)] struct S { #[cfg(unix)] a: u8, b: u8, #[cfg(windows)] a: u8 }";
    assert_eq!(causes(swapped, WINDOWS), ["b: the field comes later on A but earlier on B"]);
    let lost = "#[cfg_attr(unix, repr(C))] struct S { a: u8 }";
    assert!(causes(lost, WINDOWS)[0].starts_with(": the layout is defined on A but not on B"));
}

#[test]
fn alignment_alone_differs_unless_it_is_ignored() {
    let dir = Dir::with_rust("#[repr(C)] struct S { a: u64 }");
    dir.run(&format!("diff lib.rs -t {X86_64} -t {I686}")).exits(1).prints("`u64` is 8-aligned");
    dir.run(&format!("diff lib.rs -t {X86_64} -t {I686} --ignore-alignment")).exits(0);
}

#[test]
fn only_types_that_differ_are_printed() {
    let dir = Dir::with_rust(&format!(
        "{PACKET} #[repr(C)] struct Steady(u32); #[cfg(target_arch = \"x86\")] #[repr(C)] struct Rare(u8);"
    ));
    let run = dir.run(&format!("diff lib.rs -t {X86_64} -t {I686}")).exits(1);
    assert!(!run.stdout.contains("Steady"));
    run.prints("cause at stamp").prints("1 of 2 types differs").prints(&format!("Only on {I686}: Rare."));
    let report = dir.run(&format!("diff lib.rs -t {X86_64} -t {I686} --format json")).exits(1).json();
    assert_eq!((&report["same"], &report["differences"][0]["field"]), (&json!(["Steady"]), &json!("stamp")));
}

#[test]
fn a_type_is_paired_across_the_modules_that_cfg_picks() {
    let source = "#[cfg(unix)] mod unix { #[repr(C)] pub struct S(u8); } #[cfg(windows)] mod win { #[repr(C)] pub struct S(u16); }";
    Dir::with_rust(source)
        .run(&format!("diff lib.rs -t {X86_64} -t {WINDOWS}"))
        .exits(1)
        .prints("1 of 1 type differs");
}

#[test]
fn equal_layouts_pass_with_a_word_on_byte_order() {
    let run = Dir::with_rust(PACKET).run(&format!("diff lib.rs -t {X86_64} -t {S390X}")).exits(0);
    run.prints("No difference in 1 type").prints(&format!("{S390X} is big-endian"));
}

#[test]
fn what_was_not_compared_is_no_pass_and_a_mismatch_wins() {
    let dir = Dir::with_rust(&format!("{PACKET} #[repr(C)] struct Lost(Missing);")).and("empty.rs", "");
    dir.run(&format!("diff lib.rs -t {X86_64} -t {S390X}")).exits(2).complains("Missing");
    dir.run(&format!("diff lib.rs -t {X86_64} -t {I686}")).exits(1).complains("Missing");
    dir.run(&format!("diff empty.rs -t {X86_64} -t {I686}")).exits(2).complains("nothing to compare");
    dir.run("diff lib.rs").exits(2).complains("two targets");
}

/// The verdict must be that of rustc's own numbers, and every difference must get a cause.
#[test]
#[ignore = "needs unstable rustc flags"]
fn verdicts_on_random_types_are_rustcs() {
    let mut random = fastrand::Rng::with_seed(4);
    let scalars = ["u8", "u16", "u32", "u64", "f64", "u128", "usize", "*const u8", "[u16; 3]"];
    let names: Vec<_> = (0..300).map(|index| format!("S{index}")).collect();
    let mut source = String::new();
    let mut fields_of = Vec::new();
    for name in &names {
        let fields: Vec<_> = (0..random.usize(1..4)).map(|_| random.choice(scalars).unwrap()).collect();
        let repr = random.choice(["C", "C", "C, packed(2)", "C, align(16)"]).unwrap();
        source += &format!("#[repr({repr})] pub struct {name}({});\n", fields.join(", "));
        fields_of.push(fields);
    }
    let dir = Dir::with_rust(&source);
    let scalars = scalars.map(String::from);
    let measure = |triple| {
        (testkit::rustc::layouts(triple, &source, &names), testkit::rustc::layouts(triple, "", &scalars))
    };
    let (ours, our_scalars) = measure(X86_64);
    for other in [I686, S390X, "msp430-none-elf"] {
        let (theirs, their_scalars) = measure(other);
        let resized = |field: &&str| {
            let index = scalars.iter().position(|scalar| scalar == field).unwrap();
            our_scalars[index].size != their_scalars[index].size
        };
        let same = (0..names.len())
            .filter(|&index| ours[index] == theirs[index] && !fields_of[index].iter().any(resized));
        let same: Vec<_> = same.map(|index| &names[index]).collect();
        let report = dir.run(&format!("diff lib.rs --format json -t {X86_64} -t {other}")).exits(1).json();
        assert_eq!((&report["same"], &report["compared"]), (&json!(same), &json!(names.len())), "{other}");
    }
}
