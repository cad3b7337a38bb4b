//! What the commands say of an interface, and the settings that change it.

use layout_compare::pins::PinFile;
use serde_json::{Value, json};
use testkit::scratch::Scratch;

use crate::project::*;

fn library() -> Project {
    Project::pair(
        "#[repr(C)] struct point { x: i32 }\nextern \"C\" { fn draw(at: *const point, size: u16); fn flush_al(); }\nconst MODE: u32 = 420;",
        "struct point { int x; };\nvoid draw(const struct point *at, int size);\nvoid flush_all(void);\n#define MODE 0600\n#define OPEN_MODE 0644\n",
    )
}

fn names(notes: &Value) -> Vec<&str> {
    notes.as_array().unwrap().iter().map(|note| note["name"].as_str().unwrap()).collect()
}

#[test]
#[ignore = "needs libclang"]
fn a_report_marks_the_parameter_and_writes_values_as_c_does() {
    let run = library().check("--all").exits(1).prints("`MODE` is 0644 in Rust but 0600 in C");
    let lines: Vec<_> = run.stdout.lines().collect();
    for parameter in ["size: u16", "int size"] {
        let at = lines.iter().position(|line| line.contains(parameter)).unwrap();
        assert_eq!(
            lines[at + 1],
            " ".repeat(lines[at].find(parameter).unwrap()) + &"^".repeat(parameter.len())
        );
    }
    let report = library().check("--all --format json").targets().remove(0);
    let first = &report["mismatches"][0];
    assert_eq!(
        [&first["kind"], &first["item"], &first["parameter"]],
        [&json!("function"), &json!("draw"), &json!(2)]
    );
    assert_eq!(
        [&report["checked"], &report["kinds"]["function"]["unmatched"]],
        [&json!(1), &json!(["flush_al"])]
    );
}

#[test]
#[ignore = "needs libclang"]
fn a_report_points_at_the_result_the_field_or_the_item() {
    let project = Project::pair(
        "#[repr(C)] struct hooks {\ncall: extern \"C\" fn(i32) }\n#[repr(C)] struct Held { at: *mut i32 }\n\
         extern \"C\" { static mut held: Held; fn count() -> u8; }",
        "struct hooks {\nvoid (*call)(long); };\nextern struct { long *at; } held;\nlong count(void);",
    );
    let report = project.check(&format!("--all --format json -t {X86_64}")).targets().remove(0);
    let of =
        |item: &str| report["mismatches"].as_array().unwrap().iter().find(|it| it["item"] == item).unwrap();
    assert_eq!([&of("hooks")["rust"]["line"], &of("hooks")["parameter"]], [&json!(2), &Value::Null]);
    assert_eq!(of("Held")["rust"]["line"], 3);
    let run = project.check(&format!("count -t {X86_64}")).exits(1);
    let lines: Vec<_> = run.stdout.lines().collect();
    let at = lines.iter().position(|line| line.contains("-> u8")).unwrap();
    assert_eq!(lines[at + 1], " ".repeat(lines[at].find("u8").unwrap()) + "^^");
}

#[test]
#[ignore = "needs libclang"]
fn a_skipped_field_is_excused_where_its_record_is_stored_too() {
    let project = Project::pair(
        "#[repr(C)] struct pair { a: i32, b: f32 } extern \"C\" { static mut one: pair; }",
        "struct pair { int a, b; }; extern struct pair one;",
    );
    project.check("one").exits(1);
    project.check("--all --skip pair.b").exits(0);
}

#[test]
#[ignore = "needs libclang"]
fn types_only_counts_what_it_leaves_out_and_any_item_can_be_named() {
    let project = library();
    let run = project.check("--types-only --rename flush_al=flush_all --skip MODE").exits(0);
    assert_eq!(run.stderr, "");
    run.prints("functions: 0 of 2 equal (2 left out by `--types-only`)");
    project.check("draw").exits(1);
    project.check("flush_al").exits(2).complains("`--rename flush_al=flush_all`");
    project.check("crate::flush_al --rename flush_al=flush_all").exits(1).prints("`link_name`");
    project
        .check("--all --skip draw --skip fl* --rename MODE=OPEN_MODE --deny-unmatched")
        .exits(0)
        .prints("2 skipped");
    project
        .check("--all --skip draw --skip MODE --rename flush_al=gone")
        .exits(2)
        .prints("renamed to `gone`");
}

#[test]
#[ignore = "needs libclang"]
fn what_cannot_be_compared_is_listed_and_hides_nothing() {
    let header = "int now(void); struct bits { int a : 3; }; void by_bits(struct bits); int vague();
        #define BRACE {\n#define A_OPEN BRACE\n#define B_LIST 1, 2\n#define C_PAIR 1 2\n#define D_TYPE long\n#define E_EMPTY
        #define F_SHIFT (1 << 40)\n#define G_CLOSE )\n#define H_NOW now()\n#define I_GONE 1\n#undef I_GONE
        #define J_LOOP 1\n#define K_HUGE ((unsigned __int128)1 << 64)\n#define L_LAST 2
        typedef union { struct { int a; void *b; } it; char raw[16]; } lock;\n#define LOCK_INIT { { 3, 0 } }\n";
    let ones: String = "A_OPEN B_LIST C_PAIR D_TYPE E_EMPTY F_SHIFT G_CLOSE H_NOW I_GONE L_LAST"
        .split(' ')
        .map(|name| format!("const {name}: i32 = 1;"))
        .collect();
    let rust = "const J_LOOP: i32 = { while true {} 1 }; const K_HUGE: u128 = 0;
        #[repr(C)] struct lock { _raw: [u64; 2] } const LOCK_INIT: lock = lock { _raw: [4, 0] };
        #[repr(C)] struct bits { _bits: u32 } extern \"C\" { fn by_bits(_: bits); fn vague(_: i32) -> i32; }
        elsewhere::bind! { extern \"C\" { fn hidden(); } }";
    let report = Project::pair(&(ones + rust), header)
        .check(&format!("--all --format json -t {X86_64}"))
        .exits(1)
        .targets()
        .remove(0);
    let constants = &report["kinds"]["constant"];
    assert_eq!(
        names(&constants["unresolved"]),
        ["A_OPEN", "B_LIST", "C_PAIR", "D_TYPE", "E_EMPTY", "F_SHIFT", "G_CLOSE", "H_NOW", "J_LOOP"]
    );
    assert_eq!(constants["unmatched"], json!(["I_GONE"]));
    assert_eq!(first_causes(&report), ["L_LAST", "K_HUGE", "LOCK_INIT"]);
    assert_eq!(names(&report["kinds"]["function"]["unresolved"]), ["by_bits", "vague"]);
    assert_eq!(names(&report["unresolved"]), ["crate::*"]);
}

#[test]
#[ignore = "needs libclang"]
fn a_constant_is_compared_with_a_variable_whose_value_the_header_has() {
    let header = "typedef struct { int a; char b[2]; } id;\n#define MAKE(name, a) const id name = { a, { 2, 3 } }
        MAKE(RIGHT, 1); MAKE(WRONG, 1); extern const id HIDDEN; const int PLAIN = 4; int CHANGING = 5; const int LINKED = 6;";
    let rust = "#[repr(C)] struct id { a: i32, b: [i8; 2] } const RIGHT: id = id { a: 1, b: [2, 3] };
        const WRONG: id = id { a: 1, b: [3, 2] }; const HIDDEN: id = RIGHT; const PLAIN: i32 = 0; const CHANGING: i32 = 0;
        extern \"C\" { static LINKED: i32; }";
    let report =
        Project::pair(rust, header).check(&format!("--all --format json -t {X86_64}")).targets().remove(0);
    assert_eq!(first_causes(&report), ["WRONG", "PLAIN"]);
    assert_eq!(names(&report["kinds"]["constant"]["unresolved"]), ["HIDDEN", "CHANGING"]);
    assert_eq!(report["kinds"]["static"]["checked"], 1);
}

#[test]
#[ignore = "needs libclang"]
fn nothing_may_go_unmatched_but_an_anonymous_member() {
    let rust = "#[repr(C)] struct event { it: Payload } #[repr(C)] union Payload { a: i32, b: f32 }";
    let project =
        Project::pair(rust, "struct event { union { int a; float b; }; }; struct frame_info { long len; };");
    project.check("--deny-unmatched").exits(0);
    project.write("lib.rs", format!("{rust} #[repr(C)] struct FrameInf {{ len: u8 }}"));
    project.check("").exits(0);
    project.check("--deny-unmatched").exits(2).complains("`--rename FrameInf=frame_info`");
}

#[test]
#[ignore = "needs libclang"]
fn a_struct_may_be_cut_short_on_purpose_but_not_held_so() {
    let header = "struct head { int a; int b; double rest; }; struct pair { struct head one; int after; };";
    let project = Project::pair("#[repr(C)] struct head { a: i32, b: i32 }", header);
    project.check("").exits(1);
    project.check("--rust-is-prefix head --strict").exits(0);
    for wrong in [
        "head { a: i32, b: f32 }",
        "head { a: i32, rest: f32 }",
        "head { a: i32 } #[repr(C)] struct pair { one: head, after: i32 }",
    ] {
        project.write("lib.rs", format!("#[repr(C)] struct {wrong}"));
        project.check("--rust-is-prefix head").exits(1);
    }
}

#[test]
#[ignore = "needs libclang"]
fn settings_may_rename_what_other_features_have() {
    let rust = "#[repr(C)] struct a { x: i32, #[cfg(feature = \"more\")] y: i32 } #[cfg(windows)] #[repr(C)] struct b(u8);";
    let project = Project::pair(rust, "struct a { int x; };");
    for (renames, status) in
        [("b = 'c', 'a.y' = 'z', 'b.0' = 'z'", 0), ("typo = 'c'", 2), ("'a.typo' = 'x'", 2)]
    {
        project.write("layout.toml", format!("rename = {{ {renames} }}"));
        project
            .check(&format!("--config layout.toml -t {X86_64}"))
            .exits(status)
            .complains("matches nothing");
    }
    project.check(&format!("--rename b=c -t {X86_64}")).exits(2);
}

#[test]
#[ignore = "needs libclang and cross headers"]
fn annotations_have_their_places_and_the_summary_has_everything() {
    let project = library();
    project.write("api.h", format!("#include <stdio.h>\n{}", project.read("api.h")));
    let mut command =
        project.command(&format!("check lib.rs --header api.h --all --format github -t {AARCH64}"));
    let run = Run::of(command.env("GITHUB_STEP_SUMMARY", "summary.md"))
        .exits(1)
        .prints("%0ARust: lib.rs:2:17 fn draw");
    let summary = project.read("summary.md");
    assert!(
        summary.contains("    mismatch: `MODE`") && summary.contains("flush_al") && !summary.contains('\x1b'),
        "{summary}"
    );
    let report = project.check(&format!("--format json -t {AARCH64}")).targets().remove(0);
    let origin = report["system_headers"]["origin"].as_str().unwrap();
    run.prints(origin);
    project
        .run(&format!("pin --header api.h -o - -t {AARCH64}"))
        .exits(0)
        .prints("version = 3\n")
        .prints(origin);
}

#[test]
#[ignore = "needs libclang"]
fn a_pin_file_carries_the_settings_and_goes_stale_with_any_item() {
    let project = library();
    project.write("layout.toml", "skip = { draw = 'known' }\nrename = { MODE = 'OPEN_MODE' }");
    let pin = format!("pin --all --header api.h --config layout.toml -o abi.toml -t {X86_64} -t {I686}");
    project.run(&pin).exits(0);
    let build = |rust: String| {
        let source = format!(
            "#![allow(warnings)]\n{rust}\ntarget_layout::assert_layout!(mod crate, pins = \"abi.toml\");"
        );
        Scratch::new(&source).edition("2021").file("abi.toml", project.read("abi.toml")).check()
    };
    build(project.read("lib.rs").replace("flush_al", "flush_all")).assert_passed();
    build(project.read("lib.rs")).assert_one_error(&["`flush_al` cannot be checked"]);
    build(project.read("lib.rs").replace("fn flush_al()", "#[link_name = \"flush_all\"] fn flush_al(_: u8)"))
        .assert_one_error(&[
            "`flush_al` takes 1 parameter in Rust but 0 in C",
            "src/lib.rs:3:",
            "C: void flush_all()",
        ]);
    project.run(&format!("{pin} --check")).exits(0);
    project.write("api.h", project.read("api.h").replace("0600", "0601"));
    project.run(&format!("{pin} --check")).exits(1).prints("stale in `MODE`");
}

#[test]
#[ignore = "needs libclang"]
fn no_damage_to_a_pin_file_is_a_panic() {
    let header = "struct n { struct n *next; struct { int b : 2; char c[2][3]; } in; int (*f)(struct n, ...); };
        enum e { A = -1 }; extern struct n all[2]; struct n get(enum e);\n#define S \"\\\"%\"\n#define F 0.5\n";
    let text =
        Project::pair("", header).run(&format!("pin --all --header api.h -o - -t {X86_64}")).exits(0).stdout;
    let mut rng = fastrand::Rng::with_seed(5);
    let mut read = 0;
    let words: Vec<_> = text.split_inclusive([' ', '"']).collect();
    for _ in 0..20_000 {
        let mut damaged = words.clone();
        damaged[rng.usize(..words.len())] =
            [words[rng.usize(..words.len())], "2305843009213693951 ", ""][rng.usize(..3)];
        let damaged = damaged.concat();
        let Ok(file) = PinFile::read(&damaged) else { continue };
        for pinned in &file.targets {
            read += pinned.compare(&pinned.c, &pinned.rules).outcomes.len().min(1);
        }
    }
    assert!((100..10_000).contains(&read), "{read}");
}
