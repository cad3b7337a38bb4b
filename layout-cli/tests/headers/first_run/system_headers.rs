//! Whose system headers a foreign target gets.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use layout_cli::header::{self, HeaderOptions};
use layout_core::Target;
use testkit::process::{path_from_env, stdout_of};

use super::{MACOS, path_with, sizes, with_zig};
use crate::project::*;

const HEADER: &str = "#include <stdio.h>\n#include <stdint.h>\n#include <time.h>\n#include <sys/stat.h>
    struct s { struct stat file; time_t when; int_fast16_t fast[4]; };\n";

/// Has a real compiler confirm the size that `show` gives `struct s` in `api.h`.
fn assert_size_is_compilers(project: &Project, triple: &str, compiler: &mut Command) {
    let mut show =
        with_zig(project.command(&format!("show api.h s --assume-clang --format json -t {triple}")));
    let size = sizes(&Run::of(&mut show))[0];
    project
        .write("probe.c", format!("#include \"api.h\"\n_Static_assert(sizeof(struct s) == {size}, \"\");"));
    stdout_of(compiler.current_dir(project.path()).args(["-c", "probe.c"]));
}

fn origin(header: &str, triple: &str, options: HeaderOptions) -> Option<(String, bool)> {
    let project = Project::pair("", header);
    let read = header::types(&[project.path().join("api.h")], Target::find(triple).unwrap(), &options, &[]);
    read.unwrap().system_headers.map(|it| (it.origin, it.is_substitute))
}

#[test]
#[ignore = "needs clang, zig and Debian's cross headers"]
fn debians_are_found() {
    let project = Project::pair("", HEADER);
    for (triple, directory) in [
        (I686, "/usr/i686-linux-gnu/include"),
        (S390X, "/usr/s390x-linux-gnu/include"),
        ("i686-pc-windows-gnu", "/usr/share/mingw-w64/include"),
    ] {
        let mut clang = Command::new("clang-22");
        clang.args(["-target", triple, "-nostdlibinc", "-idirafter", directory]);
        assert_size_is_compilers(&project, triple, &mut clang);
    }
}

#[test]
#[ignore = "needs libclang and zig"]
fn zigs_give_what_zig_compiles() {
    let project = Project::pair("", HEADER);
    for (triple, zigs) in [
        (MACOS, "aarch64-macos"),
        ("i686-unknown-freebsd", "x86-freebsd"),
        ("x86_64-unknown-netbsd", "x86_64-netbsd"),
        ("armv7-unknown-linux-musleabihf", "arm-linux-musleabihf"),
        ("mips64el-unknown-linux-muslabi64", "mips64el-linux-muslabi64"),
        ("loongarch64-unknown-linux-gnu", "loongarch64-linux-gnu"),
        ("wasm32-wasip1", "wasm32-wasi"),
    ] {
        let mut zig = Command::new(path_from_env("ZIG_BIN").join("zig"));
        assert_size_is_compilers(&project, triple, zig.args(["cc", "-target", zigs]));
    }
}

#[test]
#[ignore = "needs libclang and Debian's cross headers"]
fn the_catalog_says_whose_were_read() {
    let found = |header, triple| origin(header, triple, HeaderOptions::default());
    assert_eq!(found(HEADER, S390X), Some(("Debian's glibc headers".into(), false)));
    assert_eq!(found(HEADER, MINGW), Some(("Debian's MinGW headers".into(), false)));
    assert_eq!(found(HEADER, MSVC), Some(("Debian's MinGW headers".into(), true)));
    assert_eq!(
        found(HEADER, layout_cli::targets::host().unwrap().triple()).unwrap().0,
        "this machine's headers"
    );
    assert_eq!(found("struct s { int a; };", S390X), None);
    assert_eq!(found("#include <stdint.h>\nstruct s { uint8_t a; };", MSVC), None);
    let given =
        HeaderOptions { include: vec!["/usr/s390x-linux-gnu/include".into()], ..HeaderOptions::default() };
    assert_eq!(origin(HEADER, S390X, given).unwrap().0, "the given C library's headers");
}

#[test]
#[ignore = "needs libclang and MinGW's headers"]
fn mingws_stand_in_without_changing_what_the_users_headers_see() {
    // The widths are those that Microsoft documents.
    let header = "#define _FILE_OFFSET_BITS 64
        #include <stdio.h>\n#include <stdint.h>\n#include <sys/stat.h>\n#include <intrin.h>\n#include <Windows.h>
        #if defined __GNUC__ || defined __MINGW32__ || !defined _MSC_VER || __has_include(<unistd.h>)\n#error\n#endif
        _Static_assert(sizeof(int_fast16_t) == 4 && sizeof(time_t) == 8 && sizeof(off_t) == 4, \"\");
        struct plain { DWORD a; }; struct holder { struct stat file[2]; };";
    let project = Project::pair("", header);
    let run = project.run(&format!("show api.h -t {MSVC} -t i686-pc-windows-msvc")).exits(0);
    run.complains("which are a stand-in, decides the layout of `struct holder`;");
    project.write("api.h", "#include <unistd.h>\nstruct s { int a; };");
    project
        .run(&format!("show api.h -t {MSVC}"))
        .exits(0)
        .complains("Microsoft's headers have no `unistd.h`");
    project.write("api.h", "#include <fenv.h>\nstruct s { fenv_t a; };");
    project.run(&format!("show api.h -t {MSVC}")).exits(2).complains("cannot stand in");
}

#[test]
#[ignore = "needs libclang"]
fn the_platforms_own_win_and_the_users_win_over_those() {
    let project = Project::pair("", "#include <stdio.h>\nstruct s { char a[WIDTH]; };");
    let places = [
        "MacOSX15.sdk/usr/include",
        "iPhoneOS.sdk/usr/include",
        "vc",
        "xwin/sdk/include/ucrt",
        "mine/usr/include",
    ];
    for (index, place) in places.iter().enumerate() {
        project.write(&format!("{place}/stdio.h"), format!("#define WIDTH {}", index + 1));
    }
    project.write("bin/xcrun", "#!/bin/sh\n[ \"$2\" = iphoneos ] && echo \"$PWD/iPhoneOS.sdk\"");
    std::fs::set_permissions(project.path().join("bin/xcrun"), PermissionsExt::from_mode(0o755)).unwrap();
    let show = |args: &str, variables: &[(&str, &str)]| {
        let mut command = project.command(&format!("show api.h --format json {args}"));
        command.env("PATH", path_with(&[project.path().join("bin")]));
        sizes(&Run::of(command.envs(variables.iter().copied())))
    };
    let sdk = [("SDKROOT", "MacOSX15.sdk")];
    assert_eq!(show(&format!("-t {MACOS} -t aarch64-apple-ios"), &sdk), [1, 2]);
    assert_eq!(show(&format!("-t {MACOS} --sysroot mine"), &sdk), [5]);
    assert_eq!(show(&format!("-t {MSVC}"), &[("INCLUDE", "gone;vc;"), ("XWIN_CACHE_DIR", ".")]), [3]);
    assert_eq!(show(&format!("-t {MSVC}"), &[("XWIN_CACHE_DIR", ".")]), [4]);
    assert_eq!(show(&format!("-t {MSVC} --sysroot xwin"), &[("INCLUDE", "vc")]), [4]);
    assert_eq!(show(&format!("-t {S390X} --sysroot mine"), &[]), [5]);
}

#[test]
#[ignore = "needs libclang and Debian's cross headers"]
fn a_missing_header_is_blamed_on_its_owner() {
    let help = |header: &str, triple: &str| {
        let project = Project::pair("", &format!("#include <{header}>"));
        let mut show = project.command(&format!("show api.h -t {triple}"));
        Run::of(show.env("PATH", "/usr/bin:/bin")).exits(2).stderr.split_once("help: ").unwrap().1.to_owned()
    };
    assert!(help("stdio.h", "x86_64-unknown-freebsd").contains("`pipx install ziglang`"));
    assert!(
        help("sys/types.h", "sparc64-unknown-linux-gnu")
            .contains("`apt-get install libc6-dev-sparc64-cross`")
    );
    assert!(help("sys/epoll.h", MINGW).contains("is not among Debian's MinGW headers"));
    for triple in ["x86_64-unknown-freebsd", S390X, MSVC] {
        let advice = help("widget/api.h", triple);
        assert!(
            advice.contains("`-I`") && !advice.contains("sys") && !advice.contains("install"),
            "{advice}"
        );
    }
}

#[test]
#[ignore = "needs libclang and Debian's cross headers"]
fn headers_that_need_no_c_library_are_read_without_one_if_they_must() {
    let project = Project::pair("", "#include <stdint.h>\ntypedef char __ssize_t;\nstruct s { uint8_t a; };");
    project.run(&format!("show api.h -t {S390X}")).exits(0).complains("were read with none");
}

#[test]
#[ignore = "needs libclang and MinGW's headers"]
fn a_header_for_msvc_may_define_the_types_of_posix_itself() {
    let header = "#include <stdlib.h>\n#include <sys/types.h>\n#include <basetsd.h>\n#include <process.h>
        typedef SSIZE_T ssize_t; typedef int pid_t; typedef int mode_t;\n#include <windows.h>
        ssize_t send_to(pid_t, mode_t);";
    let project = Project::pair("extern \"C\" { fn send_to(_: i32, _: i32) -> isize; }", header);
    project.check("-t *86*-pc-windows-msvc").exits(0);
    project.write("api.h", "#include <unistd.h>\nssize_t send_to(int, int);");
    project.check("-t *86*-pc-windows-msvc").exits(0).complains("Microsoft's headers have no `unistd.h`");
}

#[test]
#[ignore = "needs libclang 14, clang and zig"]
fn the_oldest_libclang_knows_which_of_apples_systems_a_target_is() {
    let names = "MAC OSX IPHONE IOS TV WATCH MACCATALYST SIMULATOR EMBEDDED UNIX".split(' ');
    let macros: Vec<_> = names.map(|name| format!("TARGET_OS_{name}")).collect();
    for (triple, start) in [
        (MACOS, "#include <TargetConditionals.h>\n"),
        ("x86_64-apple-darwin", ""),
        ("aarch64-apple-ios", ""),
        ("aarch64-apple-ios-sim", ""),
        ("aarch64-apple-ios-macabi", ""),
        ("aarch64-apple-tvos", ""),
        ("arm64_32-apple-watchos", ""),
    ] {
        let values = testkit::clang::values(triple, &[], "", &macros).unwrap();
        let rust: String = macros
            .iter()
            .zip(values)
            .map(|(name, value)| format!("const {name}_IS: i32 = {value};"))
            .collect();
        let header: String = macros.iter().map(|name| format!("enum {{ {name}_IS = {name} }};\n")).collect();
        let project = Project::pair(&rust, &format!("{start}{header}"));
        let mut check = with_zig(project.command(&format!("check lib.rs --header api.h -t {triple}")));
        Run::of(check.env("LIBCLANG_PATH", oldest_libclang())).exits(0).prints("10 of 10 equal");
    }
}

#[test]
#[ignore = "needs libclang, and GLib's and Python's headers"]
fn a_configured_header_is_named_with_the_setting_that_supplies_it() {
    let project = Project::pair("pub const GLIB_SIZEOF_LONG: i32 = 4;", "#include <glib.h>");
    let check = format!("--pkg-config glib-2.0 -t {I686}");
    let run = project.check(&check).exits(2).complains("`glibconfig.h` is configured for each target");
    run.complains(&format!("[package.metadata.target-layout.target.{I686}]"));
    project.write("api.h", "#include <pyconfig.h>");
    for target in [I686, MINGW] {
        project
            .check(&format!("-I /usr/include/python3.11 -t {target}"))
            .exits(2)
            .complains("pyconfig.h` is configured");
    }
}
