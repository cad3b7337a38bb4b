//! What `check` matches, counts and prints.

use serde_json::json;

use crate::project::*;

const RUST: &str = "\
#[repr(C)]
pub struct Frame {
    pub len: u64,
    pub kind: u8,
}
#[repr(C)]
pub struct ZPoint { x: i32, y: i32 }
#[repr(C)]
pub struct Local(u8);
pub struct Builder(String);
";

const C: &str = "\
struct Frame {
    unsigned long len;
    unsigned char kind;
};
typedef struct point_s { int x, y; } z_point;
";

#[test]
#[ignore = "needs libclang"]
fn text_gives_the_cause_at_both_lines_once_and_ends_with_the_counts() {
    let run =
        Project::pair(RUST, C).check(&format!("--target {X86_64} --target {MSVC} --target {MINGW}")).exits(1);
    let expected = "\
unmatched, with no C type of that name: Local

mismatch: `Frame::len` is 8 bytes in Rust but 4 bytes in C
    on  x86_64-pc-windows-msvc, x86_64-pc-windows-gnu
  Rust  lib.rs:3:9  len: u64
     C  api.h:2:19  unsigned long len
  then  `Frame::kind` is at offset 8 in Rust but at 4 in C
  then  `Frame` is 8-aligned in Rust but 4-aligned in C
  then  `Frame` is 16 bytes in Rust but 8 bytes in C

x86_64-unknown-linux-gnu  ok: 2 checked, 0 mismatched, 1 unmatched, 0 unresolved, 0 skipped
x86_64-pc-windows-msvc    mismatch: 2 checked, 1 mismatched, 1 unmatched, 0 unresolved, 0 skipped
x86_64-pc-windows-gnu     mismatch: 2 checked, 1 mismatched, 1 unmatched, 0 unresolved, 0 skipped
3 targets                 mismatch: 6 checked, 2 mismatched, 3 unmatched, 0 unresolved, 0 skipped
types: 4 of 12 equal (2 mismatched, 6 Rust's own)
";
    assert_eq!((run.stdout.as_str(), run.stderr.as_str()), (expected, ""));
}

#[test]
#[ignore = "needs libclang"]
fn json_and_annotations_give_the_same_cause() {
    let project = Project::pair(RUST, C);
    let report = project.check(&format!("--target {MSVC} --format json")).exits(1).targets().remove(0);
    assert_eq!(
        [&report["target"], &report["checked"], &report["unmatched"]],
        [&json!(MSVC), &json!(2), &json!(["Local"])]
    );
    let fields: Vec<_> =
        report["mismatches"].as_array().unwrap().iter().map(|it| it["field"].as_str()).collect();
    assert_eq!(fields, [Some("len"), Some("kind"), None, None]);
    let annotation =
        "::error file=lib.rs,line=3,col=9,title=Layout of Frame::`Frame::len` is 8 bytes in Rust";
    project
        .check(&format!("--target {MSVC} --format github"))
        .exits(1)
        .prints(annotation)
        .prints("1 mismatched");
}

#[test]
#[ignore = "needs libclang"]
fn what_was_asked_for_and_not_checked_is_status_2() {
    let project = Project::pair(RUST, C);
    project.check("ZPoint").exits(0).prints("1 checked");
    project.check("ZPoint Local").exits(2).complains("no type that matches `Local`");
    project.check(&format!("Frame Local --target {MSVC}")).exits(1);
    project.write("lib.rs", format!("{RUST}#[repr(C)] struct point_s(missing::Point);"));
    project.check(&format!("--target {X86_64}")).exits(2).prints("unresolved: `point_s`");
    project.write("api.h", "struct other { int a; };");
    project.check("").exits(2).complains("no type was checked");
}

#[test]
#[ignore = "needs libclang"]
fn a_name_that_fits_two_c_types_is_refused_until_it_is_renamed() {
    let project = Project::pair(
        "#[repr(C)] struct Stat { a: i32 }",
        "struct _stat { int a; }; struct stat_ { float a; };",
    );
    project.check("").exits(2).prints("could be `struct _stat` or `struct stat_`");
    project.check("--rename Stat=_stat").exits(0);
    project.check("--rename Stat=stat_").exits(1);
    project.check("--rename Stat=gone").exits(2).prints("renamed to `gone`");
}

#[test]
#[ignore = "needs libclang"]
fn opaque_types_are_no_alarm() {
    let rust = "#[repr(C)] struct Session { _private: [u8; 0] } pub enum Stream {} pub enum Parser {}
        #[repr(C)] struct Codec([u8; 0]); pub struct State(Vec<u8>);
        #[repr(C)] struct User { session: *mut Session } mod safe { pub struct User(Box<u8>); }";
    let c =
        "struct Session; typedef struct stream_s Stream; struct Parser { int a; }; struct Codec { int a; };
        struct State; struct User { struct Session *session; };";
    Project::pair(rust, c).check("").exits(0).prints("0 mismatched, 0 unmatched, 0 unresolved");
}

#[test]
#[ignore = "needs libclang"]
fn a_loose_name_gives_way_to_an_exact_one() {
    let c = "struct timeval { long long sec; };";
    let loose = "#[repr(C)] struct __timeval { sec: i32 }";
    Project::pair(loose, c).check("").exits(1);
    let both = format!("{loose} #[repr(C)] struct timeval {{ sec: i64 }}");
    Project::pair(&both, c).check("").exits(0).prints("of that name: __timeval");
}
