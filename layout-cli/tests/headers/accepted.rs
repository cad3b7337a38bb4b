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
