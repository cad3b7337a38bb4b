//! clang is asked as a real build for the target would ask it.

use std::process::Command;

use layout_core::Target;
use testkit::process::stdout_of;

use crate::project::*;

/// The size of the one type that was shown, on each target.
#[track_caller]
fn sizes(command: &mut Command) -> Vec<u64> {
    Run::of(command).exits(0).targets().iter().map(|it| it["types"][0]["size"].as_u64().unwrap()).collect()
}

#[test]
#[ignore = "needs libclang"]
fn apples_targets_have_rustcs_deployment_version() {
    let header =
        "extern _Thread_local int error; struct s { char a[__ENVIRONMENT_OS_VERSION_MIN_REQUIRED__]; };";
    let project = Project::pair("", header);
    let rustcs = |target: &str, chosen: &str| {
        let mut rustc = Command::new("rustc");
        rustc.args(["--print=deployment-target", "--target", target]).env("MACOSX_DEPLOYMENT_TARGET", chosen);
        let printed = stdout_of(&mut rustc);
        let numbers = printed.trim().split(['=', '.']).skip(1).map(|number| number.parse::<u64>().unwrap());
        numbers.zip([10_000, 100, 1]).map(|(number, weight)| number * weight).sum::<u64>()
    };
    let show = |args: &str| project.command(&format!("show api.h --format json {args}"));
    for chosen in ["10.6", "13.4"] {
        let expected: Vec<_> =
            Target::select("*-apple-*").unwrap().map(|it| rustcs(it.triple(), chosen)).collect();
        assert_eq!(sizes(show("-t *-apple-*").env("MACOSX_DEPLOYMENT_TARGET", chosen)), expected);
    }
    assert_eq!(sizes(&mut show("-t aarch64-apple-darwin -- -mmacosx-version-min=14.2")), [140_200]);
}

#[test]
#[ignore = "needs libclang"]
fn a_target_is_hosted_if_it_has_a_system() {
    let header = "#include <stdint.h>\n#include <xmmintrin.h>\n#ifdef _MSC_VER\n#include <intrin.h>\n#endif
                  struct s { uint8_t a[1 + __STDC_HOSTED__]; };";
    let show =
        format!("show api.h --format json -t {I686} -t {MSVC} -t x86_64-unknown-none -t i686-unknown-uefi");
    assert_eq!(sizes(&mut Project::pair("", header).command(&show)), [2, 2, 1, 1]);
}

#[test]
#[ignore = "needs libclang"]
fn this_machines_search_path_comes_last_for_a_foreign_target() {
    let project = Project::new(&[
        ("api.h", "#include <width.h>\nstruct s { char a[WIDTH]; };"),
        ("mine/width.h", "#define WIDTH 3"),
        ("theirs/usr/include/width.h", "#define WIDTH 5"),
    ]);
    for variable in ["CPATH", "C_INCLUDE_PATH"] {
        let show = |args: &str| {
            let mut command = project.command(&format!("show api.h --format json {args}"));
            command.env(variable, "mine");
            command
        };
        assert_eq!(sizes(&mut show("")), [3]);
        assert_eq!(sizes(&mut show(&format!("-t {S390X} --sysroot theirs"))), [5]);
        Run::of(&mut show(&format!("-t {S390X}"))).exits(0).complains("`CPATH`");
    }
    project.write("api.h", "#include <stdio.h>\nstruct s { int a; };");
    let mut foreign = project.command("show api.h -t aarch64-linux-android");
    Run::of(foreign.env("CPATH", "/usr/include")).exits(2).complains("'stdio.h' file not found");
}

#[test]
#[ignore = "needs libclang and Debian's cross headers"]
fn a_c_library_is_the_systems_however_it_is_given() {
    let project = Project::new(&[
        ("api.h", "#include <time.h>\n#include <part.h>\nstruct s { struct timespec when; };"),
        ("include/part.h", "struct part { int a; };"),
    ]);
    for given in [
        format!("-t {S390X} -I /usr/s390x-linux-gnu/include"),
        format!("-t {S390X} -- -I/usr/s390x-linux-gnu/include"),
        format!("-t {MINGW} -I /usr/share/mingw-w64/include"),
    ] {
        let pins = project.run(&format!("pin --header api.h -o - -I include {given}")).exits(0).stdout;
        let ids: Vec<_> = pins.lines().filter_map(|line| line.strip_prefix("id = ")).collect();
        assert_eq!(ids, ["\"struct part\"", "\"struct s\"", "\"struct timespec\""], "{given}");
    }
}

#[test]
#[ignore = "needs libclang"]
fn plain_cpp_structs_are_compared_and_other_classes_refused() {
    let header = "
        namespace wire { class Header { int id; public: Header(); wchar_t sign; }; }
        template <class T> struct Pair { T a, b; };
        template <class T> struct Grown : T { int more; };
        extern \"C\" { struct Sample { Pair<short> at; bool on; }; }
        using Point = struct { float x; };
        struct Derived : Sample { int more; };
        struct Virtual { virtual void f(); };
        struct Holder { Grown<Sample> held; };";
    let rust = "
        #[repr(C)] struct Header { id: i32, sign: u32 } #[repr(C)] struct Pair { a: i16, b: i16 }
        #[repr(C)] struct Sample { at: Pair, on: bool } #[repr(C)] struct Point { x: f64 }
        #[repr(C)] struct Derived { _base: [u8; 8], more: i32 } #[repr(C)] struct Virtual { _table: usize }
        #[repr(C)] struct Holder { held: [u32; 3] }";
    let project = Project::new(&[("lib.rs", rust), ("api.hxx", header), ("api.h", header)]);
    for given in ["api.hxx", "api.h -- -x c++"] {
        let run = project.run(&format!("check lib.rs --strict --format json -t {AARCH64} --header {given}"));
        let report = &run.exits(1).targets()[0];
        assert_eq!((first_causes(report), &report["checked"]), (vec!["Point.x".into()], &4.into()));
        let unresolved: Vec<_> =
            report["unresolved"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
        assert_eq!(unresolved, ["Derived", "Virtual", "Holder"]);
    }
    project.run("show api.hxx wire::Header").exits(0).prints("struct wire::Header");
    project.run("pin --header api.hxx -o -").exits(0).prints("id = \"struct Sample\"");
    project.write("two.hpp", "struct id { char a; }; namespace wire { struct id { short a; }; }");
    Run::of(project.command("pin --header two.hpp -o -").arg("struct wire::id")).exits(0).prints("size = 2");
    project.run("pin --header api.hxx Derived -o -").exits(2).complains("base class");
}
