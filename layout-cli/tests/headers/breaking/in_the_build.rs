//! A file from `pin --self` as a lock in every build.

use crate::pins::package::ONE_LINE;
use crate::project::*;

const RUST: &str = r#"#![allow(warnings)]
    #[repr(C)] pub struct Config { size: u32, mode: Mode }
    #[repr(u32)] pub enum Mode { Off, On }
    pub struct Engine(Vec<u8>);
    #[no_mangle] pub extern "C" fn seek(engine: *mut Engine, to: core::ffi::c_long, config: &Config) {}
    #[cfg(feature = "extra")] #[no_mangle] pub extern "C" fn extra() {}
"#;

/// Packages that share a target directory need names of their own.
fn locked(name: &str) -> Project {
    let manifest = &format!(
        "[package]\nname = '{name}'\nedition = '2021'\n[features]\ndefault = ['extra']\nextra = []\n"
    );
    let project = Project::new(&[("Cargo.toml", manifest), ("src/lib.rs", &format!("{RUST}{ONE_LINE}"))]);
    project.adopt(&format!("targets = ['{X86_64}', '{MSVC}']\ngrowable = ['Config']"));
    project.run("pin --self").exits(0);
    project
}

#[test]
fn additions_pass_and_a_break_stops_the_build_until_it_is_pinned() {
    let project = locked("locked_whole");
    project.build("").assert_passed();
    project.build("--no-default-features").assert_passed();
    project.edit(
        "src/lib.rs",
        "mode: Mode }",
        "mode: Mode, more: u32 } #[no_mangle] pub extern \"C\" fn added() {}",
    );
    project.build("").assert_passed();
    project.run("pin --self --check").exits(1).prints("`Config`, `added`");

    let source = project.read("src/lib.rs");
    for (old, new, parts) in [
        ("Off, On", "On, Off", &["`Mode::Off` was 0 and is 1"][..]),
        ("fn extra", "fn other", &["`extra` is no longer exported"]),
        (
            "core::ffi::c_long",
            "i64",
            &["parameter 2 (`to`) of `seek`", "on x86_64-pc-windows-msvc\n", "`target-layout pin --self`"],
        ),
    ] {
        project.write("src/lib.rs", source.replace(old, new));
        project.build("").assert_one_error(parts);
    }
    project.run("pin --self").exits(0);
    project.run("pin --self --check").exits(0);
    project.build("").assert_passed();
}

#[test]
fn the_file_is_for_a_whole_crate_and_is_not_taken_for_cs() {
    let project = locked("locked_part");
    project.run("pin --header api.h").exits(2).complains("pass `--self`");
    for part in
        ["mod inner {} target_layout::assert_layout!(mod inner,", "target_layout::assert_layout!(Config,"]
    {
        project.write("src/lib.rs", format!("{RUST}{part} pins = \"abi.toml\");"));
        project.build("").assert_one_error(&["a whole crate's own ABI"]);
    }
    let before = project.read("abi.toml");
    project.write("src/lib.rs", "#[no_mangle] pub extern \"C\" fn f(text: String) {}");
    project.run("pin --self").exits(2).complains("parameter 1 (`text`) of `f` cannot be checked");
    assert_eq!(project.read("abi.toml"), before);
}

#[test]
#[ignore = "needs libclang"]
fn init_sets_it_up_for_a_crate_that_exports_and_has_no_header() {
    let project =
        Project::new(&[("Cargo.toml", "[package]\nname = 'locked'\nedition = '2021'"), ("src/lib.rs", RUST)]);
    project.run("init").exits(0).prints("target-layout pin --self").prints(ONE_LINE);
    project.run("pin --self").exits(0).prints("on 5 targets");
    project.run("breaking --baseline abi.toml").exits(0);
}

#[test]
fn the_examples_pin_file_is_up_to_date() {
    let example = testkit::process::workspace_root().join("examples/plugin");
    Run::of(Project::new(&[]).command("pin --self --check").current_dir(example)).exits(0);
}
