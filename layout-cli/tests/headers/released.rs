//! The program against the settings and pin files that each release wrote, which are in `tests/released`.

use testkit::process::workspace_root;
use testkit::scratch::copy_tree;

use crate::project::Project;

fn stored(release: &str) -> Project {
    let project = Project::new(&[]);
    copy_tree(&workspace_root().join("tests/released/stored").join(release), project.path());
    project
}

fn second_release() -> Project {
    let project = stored("second");
    project.write("Cargo.toml", project.read("manifest.toml"));
    project.write("src/lib.rs", project.read("bindings.rs"));
    project
}

#[test]
#[ignore = "needs libclang"]
fn the_first_releases_files_are_read_whole() {
    let project = stored("first");
    project.run("check bindings.rs --config settings.toml").exits(0);
    project.run("pin --check --config settings.toml").exits(0);
    project.write("api.h", project.read("api.h").replace("int length", "short length"));
    project.run("check bindings.rs --config settings.toml").exits(1);
    project.run("pin --check --config settings.toml").exits(1).prints("api_wire");
}

#[test]
#[ignore = "needs libclang"]
fn the_second_releases_files_are_read_whole() {
    let project = second_release();
    project.run("check").exits(0);
    project.run("pin --check").exits(0);
    let header = project.read("api.h");
    let changes = [
        ("size_t from, to", "size_t from; int to", "api_range"),
        ("API_MODE_WRITE = 2", "API_MODE_WRITE = 4", "API_MODE_WRITE"),
        ("void *into, size_t length", "void *into, char length", "api_read"),
        ("int32_t code", "double code", "api_notify"),
        ("0x0102", "0x0103", "API_VERSION"),
        ("const char *const api_build", "const short api_build", "api_build"),
    ];
    for (old, new, named) in changes {
        project.write("api.h", header.replace(old, new));
        project.run("check").exits(1);
        project.run("pin --check").exits(1).prints(named);
    }
}

#[test]
#[ignore = "needs libclang"]
fn json_has_the_keys_that_the_manual_showed() {
    let project = second_release();
    project.write("src/lib.rs", project.read("bindings.rs").replace("to: usize", "to: u8"));
    let run = project.run("check --format json --target i686-unknown-linux-gnu").exits(1);
    let has = |object: &serde_json::Value, keys: &str| {
        for key in keys.split_whitespace() {
            assert!(object.get(key).is_some(), "no `{key}` in {object}");
        }
    };
    let report = &run.targets()[0];
    has(report, "checked mismatches warnings unmatched unresolved skipped loosely_paired nearest");
    has(report, "system_headers error kinds left_out");
    has(&report["kinds"]["function"], "checked unmatched unresolved skipped");
    has(
        &report["mismatches"][0],
        "type field message cause first rust c comes_from held_by kind item parameter",
    );
    has(&serde_json::from_str(&run.stdout).unwrap(), "targets counts");
}
