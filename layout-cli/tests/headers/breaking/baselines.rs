//! Where the old release comes from.

use std::process::Command;

use testkit::process::stdout_of;

use super::releases;
use crate::project::*;

const OLD: &str = "#[no_mangle] pub extern \"C\" fn open(flags: u32) {}";

fn git(project: &Project, args: &str) -> String {
    let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    stdout_of(Command::new("git").args(identity).args(args.split(' ')).current_dir(project.path()))
}

fn member(name: &str) -> String {
    format!("[package]\nname = '{name}'\nversion = '1.0.0'\nedition = '2021'\n")
}

#[test]
fn a_revision_is_read_with_no_change_to_the_repository() {
    let project = Project::new(&[
        ("Cargo.toml", "[workspace]\nmembers = ['crates/*']"),
        ("crates/api/Cargo.toml", &member("api")),
        ("crates/api/src/lib.rs", OLD),
        ("crates/plain/Cargo.toml", &member("plain")),
        ("crates/plain/src/lib.rs", "pub fn f() {} pub struct Plain(u8);"),
        ("crates/types/Cargo.toml", &member("types")),
        ("crates/types/src/lib.rs", "#[repr(C)] pub struct Shared(u8);"),
        (".gitattributes", "*.rs export-ignore"),
    ]);
    for args in ["init -q", "add -A", "commit -qm first", "tag v1", "mv crates/api crates/moved"] {
        git(&project, args);
    }
    project.write("crates/later/Cargo.toml", member("later"));
    project.write("crates/later/src/lib.rs", OLD);
    let run = project.run("breaking --workspace --baseline git:v1").exits(0);
    assert!(!run.stderr.contains("`types` is left out"), "{}", run.stderr);
    run.complains("`plain` is left out, since it had no export")
        .complains("`later` is left out, since it has no earlier");

    project.write("crates/moved/src/lib.rs", OLD.replace("u32", "u64"));
    let state = || {
        (git(&project, "status --porcelain"), git(&project, "count-objects"), git(&project, "worktree list"))
    };
    let before = state();
    project.run("breaking -p api --baseline git:v1").exits(1).prints("old  v1:crates/api/src/lib.rs:1:");
    project.run("breaking -p later --baseline git:v1").exits(2).complains("`v1` has no");
    project.run("breaking -p api --baseline git:v2").exits(2).complains("there is no revision `v2`");
    project.run("breaking -p api --baseline git:--output=x").exits(2).complains("there is no revision");
    assert_eq!(state(), before);
}

#[test]
fn a_baseline_that_cannot_be_had_is_never_a_pass() {
    let project = releases(OLD, OLD, "");
    project.write("damaged.toml", "version = 3\nself = true\n");
    project.write("empty/Cargo.toml", member("api"));
    project.write("empty/src/lib.rs", "pub fn f() {}");
    project.write("unread/Cargo.toml", member("api"));
    project.write("unread/src/lib.rs", format!("{OLD} mod gone;"));
    for (baseline, cause) in [
        ("--baseline gone", "is no directory, file or version"),
        ("--baseline git:v1", "git"),
        ("--baseline old/src", "has no Cargo.toml"),
        ("--baseline damaged.toml", "damaged.toml: line"),
        ("--baseline empty", "the old release has no export"),
        ("--baseline 0.0.0-never --offline", "cannot get the release `=0.0.0-never` of `api`"),
    ] {
        project.run(&format!("breaking new {baseline}")).exits(2).complains(cause);
    }
    project.run("breaking new --baseline unread").exits(2).prints("gone");
    project.edit("new/Cargo.toml", "edition", "publish = false\nedition");
    project.run("breaking new").exits(2).complains("`api` is not published");
}

#[test]
fn features_and_build_scripts_apply_to_both_releases() {
    let gated = format!("#[cfg(feature = \"export\")] {OLD}");
    let project = releases(OLD, &gated, "[features]\nexport = []");
    project.run("breaking new --baseline old").exits(1).prints("`open` is no longer exported");
    project.run("breaking new --baseline old -F export").exits(0);
    project.run("breaking new --baseline old -F typo").exits(2);

    let generated = "include!(concat!(env!(\"OUT_DIR\"), \"/api.rs\"));";
    let project = releases(generated, generated, "");
    for (release, text) in [("old", OLD.into()), ("new", OLD.replace("u32", "u64"))] {
        let script = format!(
            "fn main() {{ std::fs::write(std::env::var(\"OUT_DIR\").unwrap() + \"/api.rs\", {text:?}).unwrap() }}"
        );
        project.write(&format!("{release}/build.rs"), script);
    }
    project.run("breaking new --baseline old").exits(2);
    project
        .run("breaking new --baseline old --run-build-scripts")
        .exits(1)
        .prints("was 4 bytes and is 8 bytes");
}
