//! `target-layout init`.

use super::{MACOS, package, with_zig};
use crate::project::*;

const RUST: &str = "#[repr(C)] pub struct frame { len: core::ffi::c_long }";

fn with_manifest(manifest: &str) -> Project {
    Project::new(&[
        ("Cargo.toml", manifest),
        ("src/lib.rs", RUST),
        ("vendor/include/wire.h", "#include <stdio.h>\n#define WIRE\n#include <wire/frame.h>"),
        ("vendor/include/wire/frame.h", "#ifndef WIRE\n#error\n#endif\nstruct frame { long len; };"),
        ("vendor/include/other.h", "struct other { int a; };"),
        ("vendor/src/private.h", "#include \"../include/wire.h\"\nstruct secret { int a; };"),
    ])
}

pub fn settings(project: &Project) -> toml::Value {
    project.read("Cargo.toml").parse::<toml::Table>().unwrap()["package"]["metadata"]["target-layout"].clone()
}

#[test]
#[ignore = "needs libclang, zig and Debian's cross headers"]
fn it_finds_the_headers_and_the_targets_that_can_be_read() {
    let project = with_manifest(&package("app", "[workspace]"));
    Run::of(&mut with_zig(project.command("init")))
        .exits(0)
        .prints("assert_layout!(mod crate, pins = \"abi.toml\");");
    let found = settings(&project);
    assert_eq!(
        (&found["headers"], &found["include"]),
        (&vec!["vendor/include/wire.h"].into(), &vec!["vendor/include"].into())
    );
    assert_eq!(found["targets"], vec![X86_64, I686, MACOS, MSVC, "i686-pc-windows-msvc"].into());
    Run::of(&mut with_zig(project.command("pin"))).exits(0).prints("wrote abi.toml");

    let project = with_manifest(&package("app", "[workspace]"));
    project.write("src/lib.rs", RUST.replace("core::ffi::c_long", "i64"));
    Run::of(project.command("init").env("PATH", "/usr/bin:/bin"))
        .exits(1)
        .complains(&format!("left out of `targets`: {MACOS}"));
    assert_eq!(settings(&project)["targets"].as_array().unwrap().len(), 4);
}

#[test]
#[ignore = "needs libclang"]
fn every_byte_of_the_manifest_stays() {
    for old in [
        format!("\u{feff}# é\n{}", package("app", "\n[dependencies]   # none\n")).replace('\n', "\r\n"),
        package("app", "metadata.docs.rs.all-features = true # no newline"),
        package("app", "metadata = { other = 1 }\n"),
        format!("\u{feff}{}", package("app", "metadata = {}\n")),
        package("app", "[package.metadata.other]\na = '''\n[x]\n'''\n[lib]\n"),
        "package = { name = 'app', version = '1.0.0' }\n".into(),
        "package.name = 'app'\n".into(),
    ] {
        let project = with_manifest(&old);
        let mut init = project.command("init --header ../vendor/include/wire.h -t *-pc-windows-gnu");
        Run::of(init.current_dir(project.path().join("src")).args(["-D", "TEXT=\"a\\b\" # ']"])).exits(0);
        let new = project.read("Cargo.toml");
        let same = old.bytes().zip(new.bytes()).take_while(|(one, other)| one == other).count();
        assert!(new.ends_with(&old[same..]), "{new}");
        assert!(!old.contains('\r') || !new.replace("\r\n", "").contains('\n'), "{new:?}");
        assert_eq!(settings(&project)["defines"], vec!["TEXT=\"a\\b\" # ']"].into());
        assert_eq!(settings(&project)["headers"], vec!["vendor/include/wire.h"].into());
    }
}

#[test]
#[ignore = "needs libclang"]
fn a_failure_leaves_the_manifest_as_it_was() {
    for (rest, args, cause) in [
        ("[package.metadata.target-layout]\n", "", "has settings already"),
        ("[workspace.metadata.target-layout]\nstrict = true", "", "has settings already"),
        ("", "--header gone.h", "'gone.h' file not found"),
        ("", "--header vendor/include/wire/frame.h", "do not compile"),
        ("", "--header vendor/include/other.h", "nothing would be checked"),
        ("", "--features gone", "no feature `gone`"),
        ("", "-t x86_64-pc-windows-gnu -t aarch64-linux-android", "no system headers"),
        ("metadata = 1", "", "Cargo.toml"),
        ("[[", "", "cannot parse"),
    ] {
        let project = with_manifest(&package("app", rest));
        project.run(&format!("init {args}")).exits(2).complains(cause);
        assert_eq!(project.read("Cargo.toml"), package("app", rest));
    }
    let project = Project::new(&[("Cargo.toml", &package("app", "")), ("src/lib.rs", RUST)]);
    project.run("init").exits(2).complains("name one with `--header`");
}
