//! The derive, end to end.

mod adoption;
mod builds;
mod cargo_records;
mod confirmation;
mod corners;
mod differential;
mod examples;
mod field_types;
mod hygiene;
mod module;
mod names;
mod readme;
mod real_crates;
mod resolution;
mod tools;
mod unknown_facts;
mod values;
mod verdicts;
mod whole_crates;
mod witness;

#[test]
#[ignore = "the expected errors are worded by rustc 1.95 on x86_64 Linux"]
fn each_error_reads_as_expected() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}

/// Fails unless a type has this size and alignment, and these offsets, on a target.
#[track_caller]
fn assert_numbers(layout: target_layout::Layout, size: u64, align: u64, offsets: &[(&str, u64)]) {
    assert_eq!((layout.size(), layout.align()), (size, align), "{layout}");
    for &(field, offset) in offsets {
        assert_eq!(layout.offset_of(field), Some(offset), "`{field}` in {layout}");
    }
}

const WINDOWS: &str = "x86_64-pc-windows-msvc";
const LINUX: &str = "x86_64-unknown-linux-gnu";
const I686: &str = "i686-unknown-linux-gnu";
