//! Nothing that `check` only guesses, or leaves out, is silent.

use serde_json::{Value, json};

use crate::project::*;

/// `S` is `#[repr(C)] pub struct`.
fn pair(rust: &str, c: &str) -> Project {
    Project::pair(&rust.replace("S ", "#[repr(C)] pub struct "), c)
}

fn report(project: &Project, args: &str, status: i32) -> Value {
    project.check(&format!("{args} --target {X86_64} --format json")).exits(status).targets().remove(0)
}

/// The cause of the one entry of `list`, `warnings` or `notes`, which `--strict` must make a mismatch.
#[track_caller]
fn only_one_of(list: &str, rust: &str, c: &str) -> String {
    let project = pair(rust, c);
    let lenient = report(&project, "", 0);
    let strict = report(&project, "--strict", 1);
    assert_eq!(lenient[list].as_array().unwrap().len(), 1, "{lenient:#}");
    assert_eq!(lenient[list][0]["message"], strict["mismatches"][0]["message"]);
    lenient[list][0]["cause"].as_str().unwrap().into()
}

#[test]
#[ignore = "needs libclang"]
fn a_bit_field_is_a_whole_field_only_if_it_fills_it() {
    let c = "struct T { unsigned char : 2, level : 6; unsigned char mode : 8; };";
    assert_eq!(only_one_of("notes", "S T { level: u8, mode: u8 }", c), "bit-storage");
    report(&pair("S T { _level: u8, mode: u8 }", c), "--strict", 0);
}

#[test]
#[ignore = "needs libclang"]
fn complex_and_bit_precise_numbers_have_a_kind() {
    let c = "struct T { double _Complex z; unsigned _BitInt(64) n; };";
    for right in ["S T { z: [f64; 2], n: u64 }", "S Z { re: f64, im: f64 } S T { z: Z, n: u64 }"] {
        report(&pair(right, c), "--strict", 0);
    }
    for wrong in ["S T { z: [f64; 2], n: f64 }", "S Z { im: f64, re: f64 } S T { z: Z, n: u64 }"] {
        report(&pair(wrong, c), "", 1);
    }
    assert_eq!(only_one_of("notes", "S T { z: [u64; 2], n: u64 }", c), "stand-in");
}

#[test]
#[ignore = "needs libclang"]
fn a_type_with_bytes_on_one_side_only_is_a_warning_or_refused_by_name() {
    for (rust, c, cause) in
        [("S T {}", "struct T { long size; };", "empty"), ("S T { size: i64 }", "struct T;", "incomplete")]
    {
        let rust = format!("S Good(u8); {rust}");
        let c = format!("struct Good {{ unsigned char a; }}; {c}");
        assert_eq!(only_one_of("warnings", &rust, &c), cause);
        assert_eq!(report(&pair(&rust, &c), "Good T", 2)["unresolved"][0]["name"], "T");
    }
}

#[test]
#[ignore = "needs libclang"]
fn a_handle_is_known_by_its_definition_and_counts_as_skipped() {
    let handles = "macro_rules! opaque { ($($name:ident)*) => { $(pub enum $name {})* } } opaque!(Db Cursor);
        pub enum Row { /* C's business */ } S Lock { _private: [u8; 0] }";
    let c =
        "struct Db { int fd; }; struct Cursor; struct Row { int id; }; struct Lock; struct Key { int id; };";
    let alone = report(&pair(handles, c), "", 2);
    assert_eq!((&alone["checked"], alone["skipped"].as_array().unwrap().len()), (&json!(0), 4));
    let project = pair(&format!("{handles} S Key {{ id: i32 }}"), c);
    report(&project, "--strict", 0);
    assert_eq!(report(&project, "Key Row", 2)["unresolved"][0]["name"], "Row");
    let plain = "macro_rules! with_id { ($name:ident;) => { pub struct $name { id: i32 } } } with_id!(Key;);";
    assert_eq!(first_causes(&report(&pair(plain, c), "", 1)), ["Key"]);
}

#[test]
#[ignore = "needs libclang"]
fn a_rename_that_finds_nothing_is_an_error() {
    let project =
        pair("S T { w: i32, h: i32 } S Old(u8);", "struct T { int width; union { int height; }; };");
    project.check("--rename T.w=width --rename T.h=height --skip Old --rename Old.0=gone").exits(0);
    project.check("--rename T.w=wide").exits(2).prints("renamed to `wide`, which is no member");
    project.check("--rename T.wide=width").exits(2).complains("`T.wide` matches nothing");
    project.check("--rename U=T").exits(2).complains("`U` matches nothing");
}

#[test]
#[ignore = "needs libclang"]
fn a_loose_pairing_is_named() {
    let project = pair(
        "S RingBuf { n: f32 } S exact { n: f32 }",
        "struct ring_buf { int n; }; struct exact { int n; };",
    );
    let run =
        project.check("").exits(1).prints("`RingBuf` was paired with `struct ring_buf` by a loose name");
    assert_eq!(run.stdout.matches("loose name").count(), 1);
    assert_eq!(report(&project, "", 1)["loosely_paired"], json!(["RingBuf"]));
}

#[test]
#[ignore = "needs libclang"]
fn a_cause_is_printed_once_however_many_types_hold_it() {
    let project = pair(
        "S Line { from: P, to: P } S P { x: i64 } S Path { first: Line, cost: f32 }",
        "struct P { int x; }; struct Line { struct P from, to; }; struct Path { struct Line first; int cost; };",
    );
    let text =
        project.check("").exits(1).prints("also  in what holds it: Line, Path").prints("3 mismatched").stdout;
    assert_eq!(text.matches("`P::x`").count(), 1, "{text}");
    assert_eq!(project.check("--format github").stdout.matches("`P::x`").count(), 1);
    let report = report(&project, "", 1);
    assert_eq!(first_causes(&report), ["Line.from", "P.x", "Path.first"]);
    assert_eq!(report["mismatches"][0]["comes_from"], "P");
    // A holder's own fault is no repeat, and a cause is told even if only its holder is checked.
    project.write("api.h", project.read("api.h").replace("int x", "double x"));
    project.check("").prints("`Path::cost` is a float in Rust");
    project.check("Line").prints("`P::x`, in `Line::from`");
}

#[test]
#[ignore = "needs libclang"]
fn an_enum_with_fields_mirrors_a_union_of_tagged_structs() {
    let c = "union Shape { unsigned char tag; struct { unsigned char circle_tag; float circle; };
        struct { unsigned char count_tag; long count; }; };";
    report(&pair("#[repr(u8)] enum Shape { Circle(f32), Count(i64) }", c), "--strict", 0);
    report(&pair("#[repr(u8)] enum Shape { Circle(i32), Count(i64) }", c), "", 1);
}
