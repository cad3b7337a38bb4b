//! The program against the settings and pin files that each release wrote, which are in `tests/released`.

use testkit::process::workspace_root;
use testkit::scratch::copy_tree;

use crate::pins::stale::assert_stale;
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
fn the_second_releases_kinds_of_type_are_read_whole() {
    let project = stored("second-types");
    let args = "--config settings.toml";
    assert_stale(&project, args, "");
    // With the crate, C's initialiser is read, which version 2 could not do.
    let settings = project.read("settings.toml");
    project.write(
        "Cargo.toml",
        format!("[package]\nname = 'api'\n[package.metadata.target-layout]\n{settings}"),
    );
    project.write("src/lib.rs", project.read("bindings.rs"));
    assert_stale(&project, "", "");
    for (old, new) in [
        ("__attribute__((aligned(16))) wide_t", "wide_t"),
        ("_Complex float z", "double z"),
        ("int whole; float part", "int whole, part"),
        ("struct blob {", "struct __attribute__((aligned(4))) blob {"),
        ("int now(void);", "int now(void);\n#define now now"),
        ("LOW = -1", "LOW = -2"),
        ("int count_t", "long count_t"),
        ("extern int total", "extern const int total"),
        ("extern __thread int", "extern int"),
        ("int old_style()", "int old_style(void)"),
        ("_Noreturn void", "void"),
        ("struct point_s *at", "struct blob *at"),
        ("#define SCALE 0.5", "struct added { int a; };\nvoid more(void);"),
    ] {
        project.edit("api.h", old, new);
    }
    let stale =
        "typedef wide_t, struct mixed, union number, enum level, LOW, typedef count_t, total, per_thread,
        old_style, stop, struct links, SCALE, struct added, more, take";
    assert_stale(&project, args, stale);
}

#[test]
#[ignore = "needs libclang"]
fn an_older_file_is_stale_for_just_the_settings_that_it_holds() {
    for (old, new, stale) in [
        ("all = true", "all = true\nstrict = true\nc-is-prefix = ['point']", ""),
        ("prefixes = [\"api_\"]", "", ""),
        ("api_", "lib_", "settings"),
        ("opaque = [\"blob\"]", "", "settings"),
        ("opaque = [\"blob\"]\nskip = {", "skip = { 'blob.*' = 'why',", ""),
        ("links.on", "links.at", "settings"),
    ] {
        let project = stored("second-types");
        project.edit("settings.toml", old, new);
        assert_stale(&project, "--config settings.toml", stale);
    }
    let project = stored("second-types");
    project.edit("api.h", "struct hidden;", "#include <stdlib.h>\nstruct hidden;");
    assert_stale(&project, "--config settings.toml div_t", "typedef div_t");

    let project = stored("first");
    let more = "\nstruct added { int a; }; struct unseen; typedef void nothing; void f(void);\n";
    project.write("api.h", project.read("api.h") + more);
    assert_stale(&project, "--config settings.toml", "struct added");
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
