//! Flags from pkg-config, and from bindgen's variable.

use super::{package, sizes};
use crate::project::*;

#[test]
#[ignore = "needs libclang and pkg-config"]
fn a_library_gives_its_paths_and_defines() {
    let description = |width| {
        format!(
            "libdir=${{pcfiledir}}/../lib\nName: w\nDescription: w\nVersion: 1\n\
             Cflags: -I${{pcfiledir}}/../include -I${{libdir}}/config -DWIDTH={width} -msse2\n"
        )
    };
    let settings = "[package.metadata.target-layout]\nheaders = [\"widget.h\"]\npkg-config = [\"widget\"]";
    let project = Project::new(&[
        ("src/lib.rs", "#[repr(C)] struct s { a: [u8; 3] }"),
        ("Cargo.toml", &package("a", settings)),
    ]);
    // pkg-config itself cannot quote every path.
    let prefix = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| project.write(prefix.path().join(name).to_str().unwrap(), text);
    write("pc/widget.pc", &description(3));
    write("cross/widget.pc", &description(5).replace("-msse2", ""));
    write("include/widget.h", "struct s { unsigned char a[WIDTH]; };");
    write("lib/config/config.h", "struct s { long a; };");
    let command = |args: &str| {
        let mut command = project.command(args);
        command.env("PKG_CONFIG_PATH", prefix.path().join("pc"));
        command
    };
    Run::of(&mut command("check")).exits(0);
    Run::of(&mut command(&format!("check -t {S390X}"))).exits(0).complains("this machine's copy");
    let cross = ("PKG_CONFIG_PATH_s390x_unknown_linux_gnu", prefix.path().join("cross"));
    Run::of(command(&format!("check -t {S390X}")).envs([cross])).exits(1);
    Run::of(&mut command(&format!("check --header config.h -t {S390X}")))
        .exits(2)
        .complains("made for this machine");
    project.run("check").exits(2).complains("pkg-config cannot describe `widget`");
    project.run("check --pkg-config=--version").exits(2);
}

#[test]
#[ignore = "needs libclang, pkg-config, zlib and Debian's cross headers"]
fn a_library_beside_this_machines_c_library_comes_without_that() {
    let project = Project::pair("", "#include <zlib.h>");
    let show = |targets: &str| {
        project.run(&format!("show api.h z_stream --pkg-config zlib --format json {targets}"))
    };
    // `unsigned long` and pointers make up nearly all of it.
    assert_eq!(sizes(&show(&format!("-t {S390X} -t {I686} -t {MINGW} -t {MSVC}"))), [112, 56, 88, 88]);
    project.write("api.h", "#include <sys/epoll.h>\n#include <zlib.h>");
    show(&format!("-t {MINGW}")).exits(2).complains("'sys/epoll.h' file not found");
}

#[test]
#[ignore = "needs libclang"]
fn bindgens_arguments_are_read_on_request() {
    let project = Project::pair("", "#ifndef WIDTH\n#define WIDTH 1\n#endif\nstruct s { char a[WIDTH]; };");
    let show = |flag: &str, value: &str| {
        let mut command = project.command(&format!("show api.h --format json -t {I686} -t {S390X} {flag}"));
        command.env("BINDGEN_EXTRA_CLANG_ARGS_s390x_unknown_linux_gnu", "-DWIDTH=7");
        Run::of(command.env("BINDGEN_EXTRA_CLANG_ARGS", value))
    };
    assert_eq!(sizes(&show("", "-DWIDTH=3")), [1, 1]);
    assert_eq!(sizes(&show("--bindgen-env", "'-DWIDTH=1 + 2'")), [3, 7]);
    show("--bindgen-env", "'-DWIDTH").exits(2).complains("quote");
}
