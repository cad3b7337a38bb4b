//! One line in the build gives the verdict of `check`. Sizes are clang's and rustc's.

use super::package::{ONE_LINE, assert_about};
use crate::project::*;

const POINT_C: &str = "struct point { int x, y; };\n";
const POINT: &str = "#[repr(C)] pub struct point { x: i32, y: i32 }\n";

/// A package for x86-64 that has a right `point` as well.
fn package(rust: &str, c: &str, settings: &str) -> Project {
    let settings = format!("targets = ['{X86_64}']\n{settings}");
    Project::package(&format!("{POINT}{rust}"), &format!("{POINT_C}{c}"), &settings)
}

#[test]
#[ignore = "needs libclang"]
fn each_setting_changes_both_verdicts() {
    let c = "struct lib_frame { long long len; int flags; };\nint flush(int fd);";
    let narrow = "#[repr(C)] pub struct Frame { len: i32, flags: i32 }";
    let short = "#[repr(C)] pub struct lib_frame { len: i64 }";
    let long = "#[repr(C)] pub struct lib_frame { len: i64, flags: i32, more: [i32; 3] }";
    let swapped = "#[repr(C)] pub struct lib_frame { len: f64, flags: i32 }";
    let unsigned = "#[repr(C)] pub struct lib_frame { len: u64, flags: i32 }";
    let function = "extern \"C\" { fn flush(fd: f64) -> i32; }";
    let misspelt = "extern \"C\" { fn flsuh(fd: i32) -> i32; }";
    // Rust, the settings before, one more, and what fails before and after.
    let rows: [(_, _, _, &[&str], &[&str]); 12] = [
        (narrow, "", "rename = { Frame = 'lib_frame' }", &[], &["Frame"]),
        (narrow, "", "prefixes = ['lib_']", &[], &["Frame"]),
        (narrow, "", "deny-unmatched = true", &[], &["Frame"]),
        (short, "", "skip = { lib_frame = 'only C allocates it' }", &["lib_frame"], &[]),
        (short, "", "rust-is-prefix = ['lib_frame']", &["lib_frame"], &[]),
        (short, "", "types = ['point']", &["lib_frame"], &[]),
        (long, "", "c-is-prefix = ['lib_frame']", &["lib_frame"], &[]),
        (swapped, "", "opaque = ['lib_frame']", &["lib_frame"], &[]),
        (swapped, "", "skip = { 'lib_frame.len' = 'on purpose' }", &["lib_frame"], &[]),
        (unsigned, "", "strict = true", &[], &["lib_frame"]),
        (function, "", "all = false", &["flush"], &[]),
        (misspelt, "", "skip = { flsuh = 'in a later release' }", &["flsuh"], &[]),
    ];
    for (rust, settings, more, before, after) in rows {
        let project = package(rust, c, settings);
        project.assert_both_fail_for(before);
        project.write("Cargo.toml", project.read("Cargo.toml") + more);
        project.run("pin --check").exits(1);
        project.assert_both_fail_for(after);
    }
}

#[test]
#[ignore = "needs libclang"]
fn a_rule_for_one_target_holds_only_there() {
    let settings = format!(
        "targets = ['{X86_64}', '{I686}', '{MINGW}']\n\
         [package.metadata.target-layout.target.'*-windows-*']\nskip = {{ cell = 'unused there' }}"
    );
    let rust = format!("{POINT}#[repr(C)] pub struct cell {{ a: i64 }}");
    let project = Project::package(&rust, &format!("{POINT_C}struct cell {{ long a; }};"), &settings);
    project.run("pin").exits(0);
    let targets: Vec<_> = project.common_findings().into_iter().map(|(target, _)| target).collect();
    assert_eq!(targets, [I686]);
}

#[test]
#[ignore = "needs libclang"]
fn a_rename_that_matches_nothing_fails_both() {
    for rename in ["Gone = 'point'", "point = 'gone'", "'point.x' = 'gone'"] {
        let project = package("", "", &format!("rename = {{ {rename} }}"));
        project.run("check").exits(2);
        assert!(project.run("pin").status == 2 || !project.build("").passed, "{rename}");
    }
}

#[test]
#[ignore = "needs libclang"]
fn what_the_crate_binds_of_a_system_header_is_pinned_and_nothing_else() {
    let rust = "#[repr(C)] pub struct day { year: i16, month: u8, mday: u8 }
        extern \"C\" { fn labs(a: i32) -> i32; }
        pub const EXIT_FAILURE: i32 = 2;";
    let c = "#include <stdlib.h>\n#include <days.h>";
    let project = package(rust, c, "clang-args = ['-isystem', 'installed']");
    project.write("installed/days.h", "struct day { short year, month, mday; };");
    project.assert_both_fail_for(&["day", "labs", "EXIT_FAILURE"]);
    assert!(!project.read("abi.toml").contains("malloc"));
}

#[test]
#[ignore = "needs libclang"]
fn unusual_items_get_one_verdict() {
    let rows: [(_, _, &[&str]); 8] = [
        ("pub const START: point = point { x: 1, y: 2 };", "#define START { 1, 2 }", &[]),
        ("pub const START: point = point { x: 1, y: 3 };", "#define START { 1, 2 }", &["START"]),
        ("#[repr(C)] pub struct Sample { v: f32 }", "struct sample { _BitInt(32) v; };", &["Sample"]),
        ("#[repr(C)] pub struct Sample { v: i32 }", "struct sample { _BitInt(32) v; };", &[]),
        ("#[repr(C)] pub struct Sample { v: [f32; 2] }", "struct sample { _Complex float v; };", &[]),
        ("#[repr(C)] pub struct __point { x: i32 }", "", &[]),
        ("pub mod old { #[repr(C)] pub struct point { x: i32 } }", "", &["point"]),
        ("extern \"C\" { #[link_name = \"move\"] fn shift(p: point); }", "void move(int x);", &["shift"]),
    ];
    for (rust, c, failing) in rows {
        package(rust, c, "").assert_both_fail_for(failing);
    }
}

#[test]
#[ignore = "needs libclang"]
fn a_name_given_in_the_source_counts_for_both() {
    let rust = "#[derive(target_layout::TargetLayout)] #[layout(c_name = \"lib_frame\")]
        #[repr(C)] pub struct Frame { len: i32 }";
    package(rust, "struct lib_frame { long long len; };", "").assert_both_fail_for(&["Frame"]);
}

#[test]
#[ignore = "needs libclang"]
fn an_item_bound_after_pinning_is_compared_or_asks_for_pin() {
    let project = package("", "#include <stdio.h>\n#define MORE 2", "");
    project.assert_both_fail_for(&[]);
    project.edit("src/lib.rs", ONE_LINE, &format!("pub const MORE: i32 = 3;\n{ONE_LINE}"));
    assert_about(&project.common_findings(), &["MORE"]);
    project.edit("src/lib.rs", "MORE: i32 = 3", "SEEK_END: i32 = 2");
    project.build("").assert_one_error(&["`SEEK_END`", "run `target-layout pin`"]);
    project.run("pin --check").exits(1).prints("SEEK_END");
    project.assert_both_fail_for(&[]);
}

#[test]
#[ignore = "needs libclang"]
fn an_item_behind_a_feature_is_checked_when_the_feature_is_on() {
    let rust = "#[cfg(feature = \"extra\")] extern \"C\" { fn labs(a: i32) -> i32; }";
    let project = package(rust, "#include <stdlib.h>", "");
    project.assert_both_fail_for(&[]);
    let build = project.build("--features extra");
    assert!(!build.passed && build.stderr.contains("`labs`"), "{}", build.stderr);
}

#[test]
#[ignore = "needs libclang"]
fn each_way_to_name_a_pin_file_obeys_its_rules() {
    let frame = "#[repr(C)] pub struct Frame { pub len: i32 }";
    let forms = [
        format!("#[derive(target_layout::TargetLayout)] #[layout(pins = \"abi.toml\")] {frame}"),
        format!("#[target_layout::module(pins = \"abi.toml\")] pub mod ffi {{ {frame} }}"),
        format!("pub mod ffi {{ {frame} }} target_layout::assert_layout!(mod ffi, pins = \"abi.toml\");"),
        format!("{frame} target_layout::assert_layout!(Frame, pins = \"abi.toml\");"),
    ];
    for form in forms {
        let project =
            package(&form, "struct lib_frame { long long len; };", "rename = { Frame = 'lib_frame' }");
        project.edit("src/lib.rs", ONE_LINE, "");
        project.run("pin").exits(0);
        project.build("").assert_one_error(&["`Frame::len` is 4 bytes in Rust but 8 bytes in C"]);
        project.edit("src/lib.rs", "len: i32", "len: i64");
        project.build("").assert_passed();
    }
}

#[test]
#[ignore = "needs libclang"]
fn a_change_to_the_packages_own_header_stops_the_build() {
    let project = package("", "/* A span. */\n#include \"inner/more.h\"\n", "");
    project.write("inner/more.h", "struct more { int a; };\n");
    project.assert_both_fail_for(&[]);

    // Comments, line endings and a byte order mark change nothing that C says.
    let resaved = project.read("api.h").replace("A span", "One span").replace('\n', "\r\n");
    project.write("api.h", format!("\u{feff}{resaved}"));
    project.build("").assert_passed();

    project.edit("inner/more.h", "int a", "long a");
    project.build("").assert_one_error(&["abi.toml is stale", "inner/more.h", "run `target-layout pin`"]);

    // A published package may leave its headers out.
    std::fs::remove_file(project.path().join("inner/more.h")).unwrap();
    project.build("").assert_passed();
}

#[test]
#[ignore = "needs libclang"]
fn a_damaged_or_newer_file_stops_the_build() {
    let project = package("", "", "");
    project.run("pin").exits(0);
    let text = project.read("abi.toml");
    let line_of = |part: &str| format!("line {}", text[..text.find(part).unwrap()].lines().count() + 1);
    project.write("abi.toml", text.replace("size = 8", "size = eight"));
    project.build("").assert_one_error(&["abi.toml", &line_of("size = 8"), "target-layout pin"]);
    project.write("abi.toml", text.replace("version = 3", "version = 4"));
    project.build("").assert_one_error(&["abi.toml", "version 4", "upgrade"]);
}

#[test]
#[ignore = "needs libclang"]
fn what_a_build_script_sets_for_each_target_is_pinned() {
    let rust = "#[repr(C)] pub struct cell { #[cfg(wide)] a: i64, #[cfg(not(wide))] a: i32 }";
    let project =
        Project::package(rust, "struct cell { long a; };", &format!("targets = ['{X86_64}', '{I686}']"));
    let script = r#"fn main() { if std::env::var("CARGO_CFG_TARGET_POINTER_WIDTH").unwrap() == "64" { println!("cargo:rustc-cfg=wide") } }"#;
    project.write("build.rs", script);
    project.run("check").exits(2).prints("`cfg(wide)`");
    project.run("pin").exits(0);
    project.build("").assert_one_error(&["`cfg(wide)`", I686]);

    project.run("check --run-build-scripts").exits(0);
    project.run("pin --check --run-build-scripts").exits(1).prints("`cfg`");
    project.run("pin --run-build-scripts").exits(0);
    project.build("").assert_passed();
    project.edit("src/lib.rs", "a: i32", "a: i16");
    project.build("").assert_one_error(&["`cell::a` is 2 bytes", I686]);
}
