//! Settings that the first release read, and the pin file that it wrote from them. Neither may be edited.

use testkit::scratch::Scratch;

use crate::project::Project;

const PINS: &str = include_str!("abi.toml");
const BINDINGS: &str = include_str!("bindings.rs");

#[test]
#[ignore = "needs libclang"]
fn the_program_reads_them_whole() {
    let files = [
        ("api.h", include_str!("api.h")),
        ("settings.toml", include_str!("settings.toml")),
        ("abi.toml", PINS),
        ("lib.rs", BINDINGS),
    ];
    let project = Project::new(&files);
    project.run("check lib.rs --config settings.toml").exits(0);
    project.run("pin --check --config settings.toml").exits(0);
    project.write("api.h", project.read("api.h").replace("int length", "short length"));
    project.run("check lib.rs --config settings.toml").exits(1);
    project.run("pin --check --config settings.toml").exits(1).prints("api_wire");
}

#[test]
fn the_build_is_checked_against_the_pin_file() {
    let source = BINDINGS.replace("#[cfg(wide)]", "").replace("kind:", "r#type:").replace("Packet", "Wire");
    let check = |source: &str| {
        let source = format!(
            "#![allow(dead_code)] {source} target_layout::assert_layout!(mod crate, pins = \"abi.toml\");"
        );
        Scratch::new(&source).file("abi.toml", PINS).check()
    };
    check(&source).assert_passed();
    check(&source.replace("serial: c_ulong", "serial: u32")).assert_one_error(&["`Event::serial`"]);
}
