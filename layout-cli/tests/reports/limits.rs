//! Where each report is cut short, and that it says so.

use layout_cli::limits::*;

use crate::program::{Dir, X86_64};

fn fields(count: usize, ty: &str) -> String {
    (0..count).map(|n| format!("f{n}: {ty},")).collect()
}

#[test]
fn nested_fields_and_levels() {
    let is_cut = |source: String| {
        let run = Dir::with_rust(&source).run("show lib.rs Top --expand").exits(0);
        run.stdout.contains("too many nested fields")
    };
    let wide =
        |count| format!("#[repr(C)] struct Wide {{ {} }} #[repr(C)] struct Top(Wide);", fields(count, "u8"));
    assert!(!is_cut(wide(REPORT_NESTED_FIELDS)) && is_cut(wide(REPORT_NESTED_FIELDS + 1)));
    let deep = |levels: usize| {
        let chain: String = (0..levels).map(|n| format!("#[repr(C)] struct T{}(u8, T{n});", n + 1)).collect();
        format!("type T0 = u8; {chain} #[repr(C)] struct Top(T{levels});")
    };
    assert!(!is_cut(deep(REPORT_DEPTH - 1)) && is_cut(deep(REPORT_DEPTH + 1)));
}

#[test]
fn lines_of_a_byte_map() {
    let is_cut = |lines| {
        let dir = Dir::with_rust(&format!("#[repr(C)] struct Top {{ {} }}", fields(lines, "u64")));
        dir.run("show lib.rs Top --map").exits(0).stdout.contains("bytes more")
    };
    assert!(!is_cut(BYTE_MAP_LINES) && is_cut(BYTE_MAP_LINES + 1));
}

#[test]
fn members_that_hold_one_byte() {
    let is_cut = |count| {
        let dir = Dir::with_rust(&format!("#[repr(C)] union Top {{ {} }}", fields(count, "u8")));
        dir.run("at lib.rs Top 0").exits(0).stdout.contains("and more members")
    };
    assert!(!is_cut(OVERLAPPING_FIELDS) && is_cut(OVERLAPPING_FIELDS + 1));
}

#[test]
fn decoded_elements_and_values() {
    let is_cut = |ty: String, arguments: &str| {
        let dir = Dir::with_rust(&format!("#[repr(C)] struct Top({ty});"))
            .and("dump", vec![1; 4 * DECODE_VALUES as usize]);
        let run = dir.run(&format!("decode lib.rs Top dump --count 1 -t {X86_64} {arguments}")).exits(0);
        run.stderr.contains("some values are left out")
    };
    for (most, format) in [(DECODE_TEXT_ELEMENTS, "text"), (DECODE_ELEMENTS, "json")] {
        let is_cut = |len: u64| is_cut(format!("[u16; {len}]"), &format!("--format {format}"));
        assert!(!is_cut(most) && is_cut(most + 1), "{format}");
    }
    let rows = |count: u64| format!("[[u16; 1024]; {count}]");
    assert!(!is_cut(rows(DECODE_VALUES / 1024 - 1), "--format json"));
    assert!(is_cut(rows(DECODE_VALUES / 1024 + 1), "--format json"));
    assert!(!is_cut(rows(DECODE_VALUES / 1024 + 1), "--format json --all"));
}
