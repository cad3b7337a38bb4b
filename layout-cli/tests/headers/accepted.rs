//! `check --accept`.

use testkit::crates::fetch;
use testkit::process::workspace_root;
use testkit::scratch::copy_tree;

use crate::pins::package::ONE_LINE;
use crate::project::*;

const FILE: &str = "abi-accepted.toml";

fn with_one_accepted() -> Project {
    let rust = "extern \"C\" { pub fn seek(to: i16, from: i32); }";
    let project = Project::package(rust, "void seek(int to, int from);", &format!("targets = ['{X86_64}']"));
    project.run("check").exits(1);
    project.run("check --accept").exits(0).complains("accepted 1 new finding");
    project
}

#[test]
#[ignore = "needs libclang"]
fn only_a_new_or_changed_finding_fails() {
    let project = with_one_accepted();
    project.run("check").exits(0).prints("functions: 0 of 1 equal (1 accepted)");
    project.assert_both_fail_for(&[]);
    let source = project.read("src/lib.rs");
    for (old, new) in [("from: i32", "from: i64"), ("to: i16", "to: i64")] {
        project.write("src/lib.rs", source.replace(old, new));
        project.assert_both_fail_for(&["seek"]);
    }
    project.write("src/lib.rs", source.replace("i16", "i32"));
    project.run("check").exits(0).complains("`seek`");
    project.run("check --accept").exits(0);
    assert!(!project.read(FILE).contains("seek"));
}

#[test]
#[ignore = "needs libclang"]
fn each_finding_is_written_with_what_tells_it_from_another() {
    let rust = "extern \"C\" { fn count(a: i8, b: u16, c: f32, d: *const u8, e: Pair, f: core::arch::x86_64::__m128); fn kind(a: f32); fn unknown(a: Gone); fn wide(a: i16); }
        #[repr(C)] struct Pair { a: i32, b: i32 } #[repr(C)] struct part { a: f32 }";
    let c = "void count(int); void kind(int); struct part { int a; }; void unknown(int); void wide(int);";
    let project = Project::package(rust, c, &format!("targets = ['{X86_64}']"));
    project.run("check --accept").exits(0);
    let file: toml::Table = project.read(FILE).parse().unwrap();
    let text = |entry: &toml::Value, key| entry.get(key).map_or("", |it| it.as_str().unwrap()).to_owned();
    let entries = file["finding"].as_array().unwrap().iter();
    let entries: Vec<_> =
        entries.map(|it| ["item", "member", "cause", "rust", "c"].map(|key| text(it, key))).collect();
    let expected = [
        ["count", "", "parameters", "6 parameters: (i8, u16, f32, ptr, [8], [16]) -> [0]", "1: (i32) -> [0]"],
        ["kind", "parameter 1", "kind", "a float", "a signed integer"],
        ["part", "a", "kind", "a float", "a signed integer"],
        ["unknown", "parameter 1", "unresolved", "", ""],
        ["wide", "parameter 1", "size", "2 bytes", "4 bytes"],
    ];
    assert_eq!(entries, expected);

    project.run("pin").exits(0);
    let pinned = layout_compare::pins::PinFile::read(project.read("abi.toml")).unwrap();
    let accepted = pinned.targets[0].rules.accepted.iter();
    let accepted: Vec<_> = accepted.map(|it| [&it.item, &it.member, &it.cause, &it.rust, &it.c]).collect();
    assert_eq!(accepted, expected);

    project.edit("src/lib.rs", "a: i16", "a: i32");
    project.run("check").exits(0).complains("`wide` (parameter 1: size)");
}

#[test]
#[ignore = "needs libclang"]
fn accepting_changes_the_state_of_just_the_accepted_items() {
    let rust = "#[repr(C)] enum mode { OFF, ON = 5 } #[repr(C)] enum other { UP }
        #[repr(C)] struct inner { a: f32 } #[repr(C)] struct right { a: i32 }
        extern \"C\" { fn take(a: *mut inner); }";
    let c = "enum mode { OFF, ON }; enum other { UP }; struct inner { int a; }; struct right { int a; };
        struct outer { struct inner held; }; void take(struct inner *);";
    let project = Project::package(rust, c, &format!("targets = ['{X86_64}']"));
    project.run("check --accept").exits(0);
    let counts = |status, kind: &str| {
        let report = project.run("check --format json").exits(status).targets().remove(0);
        ["equal", "differs", "accepted"].map(|state| report["items"][kind][state].as_u64().unwrap())
    };
    assert_eq!([counts(0, "type"), counts(0, "constant")], [[2, 0, 2], [2, 0, 1]]);
    // The finding is recorded under `inner`, which this run does not take.
    project.run("check . take").exits(0);

    project.edit("src/lib.rs", "{ UP }", "{ UP = 3 } #[repr(C)] struct outer { held: inner }");
    assert_eq!([counts(1, "type"), counts(1, "constant")], [[1, 2, 2], [1, 1, 1]]);
    project.run("check").prints("in `outer::held`");
}

#[test]
#[ignore = "needs libclang"]
fn an_entry_accepts_one_finding_and_the_rest_decide_the_state() {
    let import = "const _: () = { extern \"C\" { fn seek(to: i16, from: i32); } };";
    let project =
        Project::package(import, "void seek(int to, int from);", &format!("targets = ['{X86_64}']"));
    project.run("check --accept").exits(0);
    project.write("src/lib.rs", import.repeat(2));
    project.run("check").exits(1);
    project.write("src/lib.rs", import.replace("i32", "Gone"));
    project.run("check").exits(2).prints("(1 refused)");
}

#[test]
#[ignore = "needs libclang"]
fn a_damaged_file_names_its_line_and_accepts_nothing() {
    let project = with_one_accepted();
    let whole = project.read(FILE);
    let line = whole.lines().position(|line| line.starts_with("cause")).unwrap() + 1;
    for damaged in [whole.replace("\ncause = ", "\ncause "), whole.replace("\ncause", "\ncase")] {
        project.write(FILE, &damaged);
        for command in ["check", "check --accept", "pin"] {
            project.run(command).exits(2).complains(FILE).complains(&format!("line {line}"));
        }
        assert_eq!(project.read(FILE), damaged);
    }
    project.write(FILE, format!("\u{feff}{}", whole.replace('\n', "\r\n")));
    project.run("check").exits(0);
}

#[test]
#[ignore = "needs libclang"]
fn nothing_is_accepted_while_a_header_does_not_compile() {
    let project = with_one_accepted();
    let before = project.read(FILE);
    project.write("api.h", "void seek(long to, long from);\n#ifdef __i386__\n#error\n#endif");
    project.run(&format!("check --accept -t {X86_64} -t {I686}")).exits(2).complains("nothing was accepted");
    assert_eq!(project.read(FILE), before);
}

#[test]
#[ignore = "needs libclang, D-Bus's headers and the registry"]
fn libdbus_goes_from_init_to_a_green_build_in_three_commands() {
    let project = Project::new(&[]);
    copy_tree(&fetch("libdbus-sys", "0.2.7"), project.path());
    let dependency = format!(
        "[workspace]\n[dependencies.target-layout]\npath = {:?}\nfeatures = ['alloc', 'module']\n",
        workspace_root()
    );
    project.write("Cargo.toml", project.read("Cargo.toml") + &dependency);
    project.write("Cargo.lock", std::fs::read(workspace_root().join("Cargo.lock")).unwrap());
    project.run("init").exits(1).prints("--accept");
    project.run("check --accept").exits(0);
    project.run("pin").exits(0);
    project.write("src/lib.rs", project.read("src/lib.rs") + ONE_LINE);
    project.build("").assert_passed();

    assert!(project.read(FILE).contains("dbus_message_set_path"));
    let start = "fn dbus_message_set_path(message: ";
    project.edit("src/lib.rs", start, &format!("{start}*mut "));
    project.build("").assert_one_error(&["parameter 1", "`dbus_message_set_path`"]);
}
