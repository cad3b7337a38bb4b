//! Which headers, prefixes and features `init` chooses.

use super::init::settings;
use super::package;
use crate::project::*;

const IMPORTS: &str = "extern \"C\" { pub fn wire_open(port: i32) -> i32; pub fn wire_close(port: i32); }";
const HEADER: &str = "int wire_open(int port);\nvoid wire_close(int port);\n";

fn with_files(manifest: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new(&[("Cargo.toml", &package("app-sys", manifest)), ("src/lib.rs", IMPORTS)]);
    files.iter().for_each(|(name, text)| project.write(name, text));
    project
}

#[test]
#[ignore = "needs libclang"]
fn what_only_uses_the_library_or_serves_another_platform_is_passed_over() {
    let project = with_files(
        "",
        &[
            ("lib/open.h", "int wire_open(int port);"),
            ("lib/close.h", "void wire_close(int port);"),
            ("bus/helpers.h", "#include \"../lib/open.h\"\n#include \"../lib/close.h\""),
            ("wasm-shim/wire.h", HEADER),
            ("lib/notes.h", "/* wire_open() and wire_close() */"),
        ],
    );
    project.run("init").exits(0).complains("from the package's own headers; that pairs 2 items");
    assert_eq!(settings(&project)["headers"], vec!["lib/close.h", "lib/open.h"].into());
}

#[test]
#[ignore = "needs libclang"]
fn a_target_gets_the_directory_that_is_named_for_it() {
    let header = |size| format!("struct closure {{ char code[{size}]; }};");
    let rust = "#[repr(C)] pub struct closure { code: [core::ffi::c_char; 4 * size_of::<usize>()] }";
    let files = [
        ("include/aarch64/api.h", &*header(24)),
        ("include/x86/api.h", &header(16)),
        ("include/x86_64/api.h", &header(32)),
    ];
    let project = with_files("", &files);
    project.write("src/lib.rs", rust);
    // AArch64's own header disagrees with the crate, and that must not make another's the better one.
    project.run("init").exits(1).prints("on  aarch64-apple-darwin\n");
    let found = settings(&project);
    for (target, directory) in
        [(X86_64, "x86_64"), (I686, "x86"), (MSVC, "x86_64"), (super::MACOS, "aarch64")]
    {
        assert_eq!(found["target"][target]["headers"], vec![format!("include/{directory}/api.h")].into());
    }
    project.run("check -t s390x-unknown-linux-gnu").exits(2).complains("no header is given");
}

#[test]
#[ignore = "needs libclang and pkg-config"]
fn an_installed_library_is_found_by_each_way_to_name_it() {
    let installed = Project::new(&[
        ("include/wire/wire.h", "#define WIRE\n#include <wire/calls.h>"),
        ("include/wire/calls.h", &format!("#ifndef WIRE\n#error\n#endif\n{HEADER}")),
    ]);
    let description = "Name: wire\nDescription: none\nVersion: 1\nCflags: '-I${pcfiledir}/include'\n";
    // pkg-config cannot give a path with a quote in it.
    let plain = tempfile::tempdir().unwrap();
    testkit::scratch::copy_tree(installed.path(), plain.path());
    std::fs::write(plain.path().join("libwire-2.pc"), description).unwrap();
    let script = "fn main() { pkg_config::probe_library(\"libwire-2\").unwrap(); }";
    let linked = format!("#[link(name = \"wire\")] {IMPORTS}");
    for (manifest, files, why, header) in [
        ("links = 'wire'", &[("build.rs", "fn main() {}")][..], "`links`", "wire/wire.h"),
        ("metadata.system-deps.own = { name = 'libwire-2' }", &[], "`system-deps`", "wire/wire.h"),
        ("", &[("build.rs", script)], "the build script", "wire/wire.h"),
        ("", &[("src/lib.rs", &linked)], "`#[link]`", "wire/wire.h"),
        (
            "",
            &[("build.rs", script), ("wrapper.h", "#include <wire/wire.h>")],
            "the build script",
            "wrapper.h",
        ),
    ] {
        let project = with_files(manifest, files);
        Run::of(project.command("init").env("PKG_CONFIG_PATH", plain.path())).exits(0).complains(why);
        let found = settings(&project);
        assert_eq!(
            [&found["headers"], &found["pkg-config"]],
            [&vec![header].into(), &vec!["libwire-2"].into()]
        );
    }
    let project = with_files("", &[]);
    Run::of(project.command(&format!("init -t {X86_64}")).env("CPATH", plain.path().join("include")))
        .exits(0);
    assert_eq!(settings(&project)["headers"], vec!["wire/wire.h"].into());
}

#[test]
#[ignore = "needs libclang"]
fn prefixes_are_written_down_and_features_are_suggested() {
    let rust = format!(
        "{IMPORTS} pub const READ: i32 = 1; pub const WRITE: i32 = 2; #[repr(u8)] pub enum Speed {{ Slow = 1, Fast }}
        #[cfg(feature = \"v2\")] extern \"C\" {{ pub fn wire_flush(); }}
        #[cfg(feature = \"v3\")] extern \"C\" {{ pub fn wire_drain(); }}"
    );
    let header = format!(
        "{HEADER}void wire_flush(void);\nenum {{ WIRE_READ = 1, WIRE_WRITE }};\n#define WIRE_SPEED_SLOW 1\n#define WIRE_SPEED_FAST 2"
    );
    let project =
        with_files("[features]\nv2 = []\nv3 = []\nidle = []", &[("src/lib.rs", &rust), ("wire.h", &header)]);
    let run = project.run(&format!("init -t {X86_64}")).exits(0).prints("constants: 4 of 4 equal");
    run.prints("\n    v2: 1 item\n    v3: 1 item, but these headers lack 1 function\n\n");
    assert_eq!(settings(&project)["prefixes"], vec!["WIRE_"].into());
}

#[test]
#[ignore = "needs libclang"]
fn where_it_cannot_decide_it_says_what_it_tried_and_what_to_run() {
    let project = with_files(
        "",
        &[("lib/wire.h", &format!("#include \"config.h\"\n{HEADER}")), ("lib/config.h.in", "")],
    );
    let before = project.read("Cargo.toml");
    let run = project.run("init").exits(2).complains("- the package's own headers: with `lib/wire.h`");
    let run = run.complains("`config.h` is configured for each target").complains("- this machine's include");
    run.complains("target-layout init --header lib/wire.h");
    assert_eq!(project.read("Cargo.toml"), before);

    let generated = "include!(concat!(env!(\"OUT_DIR\"), \"/bindings.rs\"));";
    let project =
        with_files("", &[("src/lib.rs", generated), ("build.rs", "fn main() {}"), ("wrapper.h", HEADER)]);
    project.run("init").exits(2).complains("target-layout init --run-build-scripts");
}
