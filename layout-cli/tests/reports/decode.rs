use std::process::Command;

use serde_json::{Value, json};
use testkit::clang::{clang, target_args};
use testkit::process::{limited, run_with_input, stdout_of};

use crate::program::{Dir, I686, PACKET, Run, S390X, X86_64};

fn values(run: Run) -> Vec<Value> {
    let report = run.exits(0).json();
    report["targets"][0]["records"].as_array().unwrap().iter().map(|record| record["value"].clone()).collect()
}

#[test]
fn numbers_are_read_in_the_targets_byte_order() {
    let dir = Dir::with_rust("#[repr(C)] struct S { a: i16, b: f32, c: [u16; 2] }");
    let little = [&(-2i16).to_le_bytes()[..], &[9, 9], &0.1f32.to_le_bytes(), &[1, 0, 0, 1]].concat();
    let big = [&(-2i16).to_be_bytes()[..], &[9, 9], &0.1f32.to_be_bytes(), &[0, 1, 1, 0]].concat();
    let dir = dir.and("little", little).and("big", big);
    for (file, target) in [("little", X86_64), ("big", S390X)] {
        let run = dir.run(&format!("decode lib.rs S {file} -t {target} --format json"));
        assert_eq!(values(run), [json!({"a": -2, "b": 0.1, "c": [1, 256]})]);
        let run = dir.run(&format!("decode lib.rs S {file} -t {target}")).exits(0);
        run.has_line("0 a i16 -2 (0xfffe)").has_line("4 b f32 0.1").has_line("8 c [u16; 2] 1, 256");
    }
}

#[test]
fn offset_and_count_choose_the_records() {
    let dir = Dir::with_rust("#[repr(C)] struct S(u8, u8);").and("dump", [0, 1, 2, 3, 4, 5, 6]);
    let expected = [json!({"0": 1, "1": 2}), json!({"0": 3, "1": 4})];
    assert_eq!(values(dir.run("decode lib.rs S dump --offset 1 --count 2 --format json")), expected);
    let mut from_stdin = dir.command("decode lib.rs S - --offset 0x1 --count 2 --format json");
    assert_eq!(values(run_with_input(&mut from_stdin, "\0\x01\x02\x03\x04").into()), expected);
}

#[test]
fn a_short_dump_says_how_short() {
    let dir = Dir::with_rust(PACKET).and("dump", [0; 20]).and("empty", []);
    let run = dir.run(&format!("decode lib.rs Packet dump -t {X86_64}")).exits(2);
    assert_eq!(run.stdout, "");
    run.complains("`dump` is 4 bytes too short: `Packet` needs 24 bytes").complains("it has 20 bytes");
    let on_i686 = |arguments: &str| dir.run(&format!("decode lib.rs Packet {arguments} -t {I686}")).exits(2);
    on_i686("dump --offset 5").complains("1 byte too short");
    on_i686("dump --offset 100").complains("96 bytes too short");
    on_i686("dump --count 3").complains("28 bytes too short").complains("`--count 1` fits");
    on_i686("dump --count 0xffffffffffffffff --offset 0xffffffffffffffff")
        .complains("313594649253062377435 bytes too short");
    on_i686("empty").complains("16 bytes too short");
    on_i686("- --offset 3").complains("standard input is 19 bytes too short");
    on_i686("missing").complains("cannot read `missing`");
    on_i686("dump --count 0").complains("nothing to decode");
}

#[test]
fn values_that_a_type_cannot_have_are_marked() {
    let source = "#[repr(i8)] enum Mode { Off = -1, On = 1 } #[repr(C)] struct S { a: Mode, b: Mode, c: bool, d: bool, e: char }";
    let dir = Dir::with_rust(source).and("dump", [0xff, 5, 1, 2, 0, 0xd8, 0, 0]);
    let run = dir.run(&format!("decode lib.rs S dump -t {X86_64}")).exits(0);
    let run = run.has_line("0 a Mode Off (-1)").has_line("1 b Mode 5 (no variant has this value)");
    run.has_line("2 c bool true")
        .has_line("3 d bool 2 (not a valid bool)")
        .has_line("4 e char 55296 (not a valid char)");
}

#[test]
fn an_enum_with_fields_shows_only_its_variant() {
    for (repr, dump) in [("u8", [1, 7, 0, 0, 0, 0]), ("C, u8", [1, 0, 7, 0, 0, 0])] {
        let source = format!("#[repr({repr})] enum E {{ Unit, Byte(u8), Wide {{ w: u16 }} }}");
        let dir = Dir::with_rust(&source).and("dump", dump).and("zeros", [0; 4]);
        assert_eq!(
            values(dir.run(&format!("decode lib.rs E dump -t {X86_64} --format json"))),
            [json!({"Byte": {"0": 7}})]
        );
        assert_eq!(
            values(dir.run(&format!("decode lib.rs E zeros -t {X86_64} --format json"))),
            [json!("Unit")]
        );
    }
}

#[test]
fn long_arrays_are_cut_unless_all_is_asked_for() {
    let dir = Dir::with_rust("#[repr(C)] struct S { name: [u8; 12], data: [u16; 5000], last: u8 }");
    let dir = dir.and("dump", [&b"hello\0\0\0\0\0\0\0"[..], &[1; 10_000], &[7, 0]].concat());
    let run = dir.run("decode lib.rs S dump").exits(0).has_line("0 name [u8; 12] \"hello\"");
    run.prints("4936 more elements").has_line("10012 last u8 7").complains("--all");
    assert_eq!(
        dir.run("decode lib.rs S dump --format json").json()["targets"][0]["records"][0]["truncated"],
        true
    );
    assert_eq!(
        values(dir.run("decode lib.rs S dump --all --format json"))[0]["data"],
        json!(vec![257; 5000])
    );
}

const HEADER: &str = "
struct point { short x; double y; };
enum mode { OFF = -1, ON = 70000 };
struct sample {
    unsigned char tag; long long stamp; struct point points[2]; long wide; _Bool ready; float ratio;
    enum mode mode; char name[6]; const void *next;
};
struct c_only { unsigned low : 3; int negative : 9; unsigned : 2; unsigned long long big : 40; union { short s; }; long double exact; };
";

const BINDINGS: &str = "
use core::ffi::*;
#[repr(C)] struct point { x: c_short, y: f64 }
#[repr(C)] enum mode { OFF = -1, ON = 70000 }
#[repr(C)] struct sample {
    tag: u8, stamp: c_longlong, points: [point; 2], wide: c_long, ready: bool, ratio: f32,
    mode: mode, name: [c_char; 6], next: *const c_void,
}";

const VALUES: &str = r#"
#include "api.h"
__attribute__((section(".dump"))) const struct { struct c_only c_only; char gap[64 - sizeof(struct c_only)]; struct sample samples[2]; } dump = {
    {5, -200, 0x8000000001, {-3}, -1.25L}, {0},
    {{200, -0x0102030405060708, {{-1, 2.5}, {258, -1e100}}, -70000, 1, 0.1f, ON, "hi", (void *)0x1234}, {.mode = OFF}},
};
"#;

fn c_project() -> Dir {
    Dir::with("api.h", HEADER).and("lib.rs", BINDINGS).and("values.c", VALUES)
}

/// The file `dump` must hold what `VALUES` says.
fn assert_reads_back(dir: &Dir, target: &str) {
    let first = json!({
        "tag": 200, "stamp": -0x0102030405060708_i64, "points": [{"x": -1, "y": 2.5}, {"x": 258, "y": -1e100}],
        "wide": -70000, "ready": true, "ratio": 0.1, "mode": "ON", "name": [104, 105, 0, 0, 0, 0], "next": 0x1234,
    });
    for source in ["lib.rs", "api.h"] {
        let samples = values(
            dir.run(&format!("decode {source} sample dump --offset 64 --count 2 -t {target} --format json")),
        );
        assert_eq!((&samples[0], &samples[1]["mode"]), (&first, &json!("OFF")), "{source} on {target}");
    }
    let expected = json!({"low": 5, "negative": -200, "big": 0x8000000001_u64, "s": -3, "exact": -1.25});
    assert_eq!(
        values(dir.run(&format!("decode api.h c_only dump -t {target} --format json"))),
        [expected],
        "{target}"
    );
}

#[test]
#[ignore = "needs clang and libclang"]
fn reads_back_what_a_c_program_wrote() {
    let main = "#include <stdio.h>\n#include \"values.c\"\nint main(void) { return fwrite(&dump, sizeof dump, 1, stdout) != 1; }";
    let dir = c_project().and("main.c", main);
    stdout_of(clang().arg(dir.path("main.c")).arg("-o").arg(dir.path("writer")));
    let written = limited(dir.path("writer"), 10, 1).output().unwrap();
    assert!(written.status.success());
    assert_reads_back(&dir.and("dump", written.stdout), layout_cli::targets::host().unwrap().triple());
}

#[test]
#[ignore = "needs clang, libclang and llvm-objcopy"]
fn reads_back_what_clang_compiled_for_either_byte_order() {
    let dir = c_project();
    for target in
        [S390X, "mips-unknown-linux-gnu", "sparc64-unknown-linux-gnu", I686, "aarch64-unknown-linux-gnu"]
    {
        let mut compile = clang();
        compile.args(target_args(target).unwrap()).arg("-c").arg(dir.path("values.c"));
        stdout_of(compile.arg("-o").arg(dir.path("values.o")));
        let mut extract = Command::new("llvm-objcopy-22");
        stdout_of(extract.args(["--dump-section", ".dump=dump", "values.o"]).current_dir(dir.path("")));
        assert_reads_back(&dir, target);
    }
}
