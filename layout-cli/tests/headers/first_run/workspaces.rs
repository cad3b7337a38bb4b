//! Cargo's habits.

use std::process::Command;

use serde_json::Value;
use testkit::process::stdout_of;

use super::{package, path_with, programs, sizes};
use crate::project::*;

/// `one` is wrong on i686 alone.
fn workspace(settings: &str) -> Project {
    Project::new(&[
        ("Cargo.toml", &format!("[workspace]\nmembers = [\"one\", \"two\"]\nresolver = \"2\"\n{settings}")),
        ("api.h", "struct a { long x; }; struct b { int y; };"),
        ("one/Cargo.toml", &package("one", "")),
        ("one/src/lib.rs", "#[repr(C)] pub struct a { x: i64 }"),
        ("two/Cargo.toml", &package("two", "")),
        ("two/src/lib.rs", "#[repr(C)] pub struct b { y: i32 }"),
    ])
}

fn shared() -> String {
    format!(
        "[workspace.metadata.target-layout]\ntargets = [\"{S390X}\", \"{I686}\"]\nheaders = [\"api.h\"]\n"
    )
}

#[test]
#[ignore = "needs libclang"]
fn members_are_chosen_as_for_cargo() {
    let project = workspace(&shared());
    for (args, status) in [
        ("", 1),
        ("--workspace", 1),
        ("--workspace --exclude one", 0),
        ("-p two --offline", 0),
        ("-p two b", 0),
        ("-p two -p one", 1),
        ("--manifest-path one/Cargo.toml a", 1),
        ("--manifest-path one/Cargo.toml -p two", 0),
        ("two", 0),
    ] {
        project.run(&format!("check {args}")).exits(status);
    }
    Run::of(project.command("check").current_dir(project.path().join("one"))).exits(1).prints(I686);
    project.run("check -p three").exits(2).complains("it has `one`, `two`");
    assert!(!project.path().join("Cargo.lock").exists());
}

#[test]
#[ignore = "needs libclang"]
fn a_members_settings_go_over_the_workspaces() {
    let project = workspace(&shared());
    project.write(
        "one/Cargo.toml",
        package("one", &format!("[package.metadata.target-layout]\ntargets = [\"{S390X}\"]")),
    );
    project.run("check --workspace").exits(0).prints("package one").prints("package two");
    project.write("one/Cargo.toml", package("one", "[package.metadata.target-layout]\nheader = 1"));
    let json: Value =
        serde_json::from_str(&project.run("check --workspace --format json").exits(2).stdout).unwrap();
    assert!(json["packages"][0]["error"].as_str().unwrap().contains("unknown field"));
    assert_eq!(
        (&json["packages"][1]["package"], &json["packages"][1]["report"]["targets"][1]["checked"]),
        (&"two".into(), &1.into())
    );
}

#[test]
#[ignore = "needs libclang"]
fn a_member_with_no_headers_is_left_out_unless_it_is_named() {
    let project = workspace("");
    project.run("check --workspace").exits(2).complains("no member has headers");
    project.write(
        "two/Cargo.toml",
        package("two", "[package.metadata.target-layout]\nheaders = [\"../api.h\"]"),
    );
    project.run("check --workspace").exits(0).complains("`one` is left out");
    project.run("check -p one -p two").exits(2).complains("no header is given");
}

#[test]
#[ignore = "needs libclang"]
fn members_share_a_pin_file_only_if_they_agree() {
    let project = workspace(&(shared() + "pin-file = \"abi.toml\""));
    project.run("pin --workspace").exits(0);
    project.run("pin --check -p one").exits(0);
    let pins = project.read("abi.toml");
    project.write("two/Cargo.toml", package("two", "[package.metadata.target-layout]\ntypes = [\"b\"]"));
    project.run("pin --workspace").exits(2).complains("a `pin-file` of its own");
    assert_eq!(project.read("abi.toml"), pins);
}

#[test]
fn it_is_a_subcommand_of_cargo() {
    let project = workspace("");
    let mut cargo = Command::new("cargo");
    cargo.args(["target-layout", "show", ".", "-p", "two", "--format=json"]).current_dir(project.path());
    assert_eq!(sizes(&Run::of(cargo.env("PATH", path_with(&[programs()])))), [4]);
}

#[test]
fn locked_needs_a_current_lock_file() {
    let project = workspace("");
    let show = || project.run("show two --locked --offline");
    show().exits(2).complains("--locked");
    assert!(!project.path().join("Cargo.lock").exists());
    stdout_of(Command::new("cargo").args(["generate-lockfile", "--offline"]).current_dir(project.path()));
    show().exits(0);
    let lock = project.read("Cargo.lock");
    project.write("two/Cargo.toml", package("two", "[dependencies]\none = { path = \"../one\" }"));
    show().exits(2).complains("--locked");
    assert_eq!(project.read("Cargo.lock"), lock);
}

#[test]
fn offline_downloads_nothing() {
    let project = workspace("");
    project.write("two/Cargo.toml", package("two", "[dependencies]\nlibc = \"0.2\""));
    project.write("two/src/lib.rs", "#[repr(C)] struct b(libc::timespec);");
    let mut show = project.command("show two b --offline");
    Run::of(show.env("CARGO_HOME", project.path().join("empty"))).exits(2).complains("no matching package");
}

#[test]
#[ignore = "needs libclang"]
fn the_workspaces_rule_may_be_for_another_member() {
    let project = workspace(&(shared() + "rename = { Other = \"b\" }"));
    project.write("one/src/lib.rs", "#[repr(C)] pub struct Other { y: i32 }");
    assert_eq!(project.run("check --workspace").exits(0).stderr, "");
}
