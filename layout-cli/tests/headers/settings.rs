//! `[package.metadata.target-layout]`.

use crate::project::*;

const MANIFEST: &str = r#"
[package]
name = "api-sys"
version = "0.1.0"
edition = "2024"

[features]
extra = []

[package.metadata.target-layout]
targets = ["i686-unknown-linux-gnu"]
headers = ["c dir/api.h"]
include = ["c dir/détails"]
defines = ["WITH_EXTRA"]
features = ["extra"]
prefixes = ["Api"]
pin-file = "abi/api.toml"
rename = { Stat = "api_stat64", Event.second = "first", "Event.first" = "second" }
skip = { Legacy = "never passed to C", Event.flags = "typed on purpose" }
opaque = ["Lock"]
c-is-prefix = ["Info"]

[package.metadata.target-layout.target."x86_64-pc-windows-msvc"]
cfg = ["wide"]

[package.metadata.target-layout.target."*-windows-*"]
defines = ["WIDE=1"]
"#;

const RUST: &str = r#"
#[repr(C)] pub struct Config { a: i32, #[cfg(feature = "extra")] extra: i32, #[cfg(wide)] wide: i16 }
#[repr(C)] pub struct Stat { size: i64 }
#[repr(C)] pub struct Event { second: i32, first: i32, flags: f32 }
#[repr(C)] pub struct Legacy { a: u8 }
#[repr(C)] pub struct Lock { word: f32 }
#[repr(C)] pub struct Holder { lock: Lock, event: Event }
#[repr(C)] pub struct Info { a: i32, b: u8, newer: u8, newest: i64 }
"#;

const C: &str = "
struct ApiConfig { int a;
#ifdef WITH_EXTRA
int extra;
#endif
#if WIDE
short wide;
#endif
};
struct api_stat64 { long long size; };
struct ApiEvent { int first, second, flags; };
struct ApiLegacy { int a; };
struct ApiLock { int word; };
struct ApiHolder { struct ApiLock lock; struct ApiEvent event; };
struct ApiInfo { int a; unsigned char b; };
";

fn package(manifest: &str) -> Project {
    let api = "#include <types.h>\n";
    Project::new(&[
        ("Cargo.toml", manifest),
        ("src/lib.rs", RUST),
        ("c dir/api.h", api),
        ("c dir/détails/types.h", C),
    ])
}

#[test]
#[ignore = "needs libclang"]
fn a_bare_check_is_the_whole_job_from_anywhere() {
    let project = package(MANIFEST);
    let run = project
        .run("check")
        .exits(0)
        .prints("12 checked, 0 mismatched, 0 unmatched, 0 unresolved, 4 skipped");
    let run = run.prints("skipped, never passed to C: Legacy");
    assert_eq!(run.stderr, "");
    assert_eq!(Run::of(project.command("check").current_dir(project.path().join("src"))).stdout, run.stdout);
    assert_eq!(Run::of(Project::new(&[]).command("check").arg(project.path())).stdout, run.stdout);
    assert_eq!(
        package(&format!("\u{feff}{}", MANIFEST.replace('\n', "\r\n"))).run("check").stdout,
        run.stdout
    );
    project.run("pin").exits(0).prints("wrote abi/api.toml: 7 types and the other items on 2 targets");
    project.run("pin --check").exits(0);
}

#[test]
#[ignore = "needs libclang"]
fn every_setting_is_needed() {
    for key in ["include", "defines", "features", "rename", "skip", "opaque", "c-is-prefix", "cfg"] {
        let manifest = MANIFEST.replacen(&format!("\n{key} = "), "\n# ", 1);
        assert_ne!(package(&manifest).run("check").status, 0, "{key}");
    }
}

#[test]
#[ignore = "needs libclang"]
fn an_allowance_excuses_no_more_than_it_says() {
    let project = package(MANIFEST);
    for (from, to, cause) in [
        ("word: f32", "word: f64", "Lock"),
        ("b: u8, newer", "b: u16, newer", "Info.b"),
        ("a: i32, b: u8, newer: u8, newest: i64", "a: i32", "Info.b"),
        ("b: u8, newer: u8", "newer: u8, b: u8", "Info.newer"),
        ("second: i32", "second: f32", "Event.second"),
    ] {
        project.write("src/lib.rs", RUST.replace(from, to));
        let causes = first_causes(&project.run("check --format json").exits(1).targets()[0]);
        assert_eq!(causes[0], cause);
    }
}

#[test]
#[ignore = "needs libclang"]
fn a_rule_that_matches_nothing_is_reported() {
    let project = package(&MANIFEST.replace("skip = { ", "skip = { Gone = \"old\", Stat.gone = \"old\", "));
    project
        .run("check")
        .exits(0)
        .complains("skip `Gone` matches nothing")
        .complains("skip `Stat.gone` matches nothing");
    project.run("check --format github").prints("::warning title=target-layout::skip `Gone`");
    assert_eq!(project.run("check . Config").exits(0).stderr, "");
}

#[test]
#[ignore = "needs libclang"]
fn the_command_line_and_another_file_come_before_the_manifest() {
    let project = package(MANIFEST);
    let reports =
        project.run(&format!("check --target {AARCH64} --skip Con* --format json")).exits(0).targets();
    assert_eq!((reports.len(), &reports[0]["checked"]), (1, &5.into()));
    project.write(
        "ci/abi.toml",
        "headers = [\"../c dir/détails/types.h\"]\ntypes = [\"Lock\"]\nprefixes = [\"Api\"]\n",
    );
    project.run("check --config ci/abi.toml").exits(1).prints("1 checked");
}

#[test]
fn a_mistake_in_the_settings_is_named() {
    for (from, to, cause) in [
        ("headers =", "header =", "line 12"),
        ("\"i686-unknown-linux-gnu\"", "\"i686-unknown-linux-gun\"", "did you mean"),
        ("*-windows-*", "*-widows-*", "matches no target"),
        ("\"never passed to C\"", "\"\"", "needs a reason"),
        ("\"never passed to C\"", "true", "`Type.field = "),
        ("[\"Lock\"]", "[\"Lock.word\"]", "name a type"),
        ("cfg = [\"wide\"]", "targets = [\"avr-none\"]", "belong at the top"),
    ] {
        package(&MANIFEST.replace(from, to)).run("check").exits(2).complains("Cargo.toml").complains(cause);
    }
    package(&MANIFEST.replace("abi/api.toml", "")).run("pin").exits(2).complains("set `pin-file`");
}

#[test]
#[ignore = "needs libclang"]
fn targets_can_be_left_out_of_a_pattern() {
    let with = |targets: &str| package(&MANIFEST.replace("targets = [", &format!("{targets}\n# ")));
    let project = with("targets = ['aarch64-*-linux-gnu*']");
    project.run("check").exits(2).complains("`--except`");
    project.run("check --except *_ilp32 --except *windows*").exits(0);
    project.run("check --except *").exits(2).complains("leaves no target");
    with("targets = ['aarch64-*-linux-gnu*']\nexcept = ['*_ilp32']")
        .run("check")
        .exits(0)
        .prints("2 targets");
}
