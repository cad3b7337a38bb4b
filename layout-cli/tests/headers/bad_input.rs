//! Input that cannot be checked is status 2 with its cause, and never a pass.

use std::fmt::Write;

use layout_model::limits::C_NESTING;

use crate::project::*;

const RUST: &str = "#[repr(C)] pub struct T { a: i32 }";
const C: &str = "struct T { int a; };\n";

#[test]
fn without_libclang_it_says_how_to_install_it() {
    let project = Project::new(&[("lib.rs", RUST), ("api.h", C), ("fake/libclang.so", "not a library")]);
    for dir in ["nowhere", "fake", "fake/..", ""] {
        for args in ["check lib.rs --header api.h", "pin --header api.h -o pins.toml"] {
            Run::of(project.command(args).env("LIBCLANG_PATH", dir)).exits(2).complains("libclang-22-dev");
        }
    }
    assert!(!project.path().join("pins.toml").exists());
}

#[test]
fn a_run_needs_a_header_and_a_pin_needs_a_file() {
    let project = Project::pair(RUST, C);
    project.run("check lib.rs").exits(2).complains("pass `--header`");
    project.run("pin --header api.h").exits(2).complains("`-o FILE`");
    project.check("--rename T").exits(2).complains("`RUST=C`");
    project.check("--target x86_64-unknown-linux-gnoo").exits(2).complains("did you mean");
}

#[test]
#[ignore = "needs libclang"]
fn any_error_in_a_header_voids_the_run() {
    for (more, message) in [
        ("struct U { nothing_t b; };", "api.h:2:12: error: unknown type name 'nothing_t'"),
        ("#include \"gone.h\"", "'gone.h' file not found"),
        ("#error unsupported", "unsupported"),
        ("static inline int f(void) { return nothing; }", "undeclared identifier"),
        ("#include \"api.h\"", "redefinition"),
        ("struct U {", "expected"),
    ] {
        let project = Project::pair(RUST, &format!("{C}{more}\n"));
        project.check("").exits(2).complains(message).prints("0 checked");
        project.run("pin --header api.h -o pins.toml").exits(2).complains(message);
        assert!(!project.path().join("pins.toml").exists());
    }
}

#[test]
#[ignore = "needs libclang"]
fn a_foreign_target_never_reads_this_machines_headers() {
    let project = Project::pair(RUST, &format!("#include <sys/types.h>\n{C}"));
    project.check("").exits(0);
    project.check("--target aarch64-linux-android").exits(2).complains("no system headers");
    project.check(&format!("--target {S390X} -- -nostdlibinc")).exits(2).complains("file not found");
    project.check(&format!("--target {S390X} -I /usr/s390x-linux-gnu/include")).exits(0);
    project.check(&format!("--target {S390X} --sysroot /usr/s390x-linux-gnu")).exits(0);
    project.check(&format!("--target {MINGW} --sysroot /usr/share/mingw-w64")).exits(0);
}

#[test]
#[ignore = "needs libclang"]
fn a_type_that_only_the_c_library_knows_is_refused_without_it() {
    let project = Project::pair(
        "#[repr(C)] struct T { a: [i64; 2] }",
        "#include <stdint.h>\nstruct T { int_fast16_t a[2]; };",
    );
    project.check("--target aarch64-linux-android").exits(2).prints("the C library's choice");
    project.check(&format!("--target {S390X}")).exits(0);
    project.check(&format!("--target {S390X} --sysroot /usr/s390x-linux-gnu")).exits(0);
}

#[test]
#[ignore = "needs libclang"]
fn bad_arguments_name_their_cause() {
    let project = Project::pair(RUST, C);
    project.run("check lib.rs --header gone.h").exits(2).complains("'gone.h' file not found");
    project.run("check lib.rs --header .").exits(2).complains("is a directory");
    project.check("--sysroot gone").exits(2).complains("not a directory");
    project.check("-- --no-such-flag").exits(2).complains("--no-such-flag");
    project.check("-- --target=avr").exits(2).complains("before `--`");
    project.check("--target aarch64-unknown-linux-gnu_ilp32").exits(2).complains("clang does not have");
    project.check("U").exits(2).complains("`U`");
    project.run("pin --header api.h TT -o pins.toml").exits(2).complains("did you mean `T`");
}

#[test]
#[ignore = "needs libclang"]
fn a_mismatch_on_one_target_wins_over_an_error_on_another() {
    let project = Project::pair(RUST, "#ifdef _WIN32\n#error no\n#endif\nstruct T { float a; };");
    let reports = project.check(&format!("--target {MSVC} --target {I686} --format json")).exits(1).targets();
    assert!(reports[0]["error"].as_str().unwrap().contains("do not compile"));
    assert_eq!(first_causes(&reports[1]), ["T.a"]);
}

#[test]
#[ignore = "needs libclang"]
fn names_of_files_and_macros_cannot_inject_c() {
    let project = Project::pair(RUST, "");
    let check = |header: &str| Run::of(project.command("check lib.rs --header").arg(header));
    for name in ["say \"hi\".h", "a>b.h", " é.h"] {
        project.write(name, C);
        check(name).exits(0);
    }
    check(&format!("api.h\"\n{C}//")).exits(2).complains("cannot include");
    check("api.h\">").exits(2).complains("cannot include");
    Run::of(project.command("check lib.rs --header api.h -D").arg(format!("X\n{C}")))
        .exits(2)
        .complains("line break");
}

#[test]
#[ignore = "needs libclang"]
fn deeply_shared_and_very_wide_types_are_checked_in_time() {
    let mut rust = String::from("#[repr(C)] struct T0 { a: u8 }");
    let mut c = String::from("struct T0 { char a; };");
    for n in 1..=30 {
        writeln!(rust, "#[repr(C)] struct T{n} {{ a: T{0}, b: T{0} }}", n - 1).unwrap();
        writeln!(c, "struct T{n} {{ struct T{} a, b; }};", n - 1).unwrap();
    }
    let fields = |line: fn(usize) -> String| (0..20_000).map(line).collect::<String>();
    writeln!(rust, "#[repr(C)] struct Wide {{ {} }}", fields(|n| format!("f{n}: i16,\n"))).unwrap();
    writeln!(c, "typedef struct {{ {} }} Wide;\n#define f7 gone", fields(|n| format!("short f{n};\n")))
        .unwrap();
    let project = Project::pair(&rust, &c);
    project.check(&format!("--target {AARCH64}")).exits(0).prints("32 checked");
    project.run(&format!("pin --header api.h -o pins.toml --target {AARCH64}")).exits(0);
    project.write("api.h", format!("{c}\nstruct Bits {{ struct T30 a; int b : 1; }};"));
    project.run("pin --header api.h Bits -o pins.toml").exits(2).complains("too many for libclang");
}

#[test]
#[ignore = "needs libclang"]
fn nesting_past_the_limit_is_refused() {
    let chain: String =
        (1..=10 * C_NESTING).map(|n| format!("struct T{n} {{ struct T{} a; }};\n", n - 1)).collect();
    let project = Project::pair("", &format!("struct T0 {{ char a; }};\n{chain}"));
    project.run(&format!("pin --header api.h T{} -o pins.toml", C_NESTING - 1)).exits(0);
    for types in [format!("T{C_NESTING}"), format!("T{}", 10 * C_NESTING)] {
        project
            .run(&format!("pin --header api.h {types} -o pins.toml"))
            .exits(2)
            .complains("nests more than");
    }
    // Where no type is named, the refusal is recorded for the build to give.
    project.run("pin --header api.h -o -").exits(0).prints("nests more than");
}

#[test]
#[ignore = "needs libclang"]
fn a_header_that_fills_clangs_stack_is_an_error_and_no_crash() {
    let sum = Project::pair("", &format!("struct T {{ char a[0{}]; }};", "+1".repeat(200_000)));
    sum.run("show api.h").exits(0).prints("size 200000,");
    let negations = Project::pair(RUST, &format!("struct T {{ int a[{}1]; }};", "!".repeat(2_000_000)));
    negations.check(&format!("-t {I686} -t {MSVC}")).exits(2).complains("nest too deeply");
}

#[test]
#[ignore = "needs libclang"]
fn long_chains_of_typedefs_pointers_and_dimensions_come_to_an_end() {
    let chain = |first: &str, link: fn(usize) -> String, length| {
        format!(
            "typedef {first} t0;\n{}struct T {{ t{length} a; }};",
            (0..length).map(link).collect::<String>()
        )
    };
    let aliases = chain("int", |n| format!("typedef t{n} t{};\n", n + 1), 8_000);
    let callbacks = chain("int", |n| format!("typedef void (*t{})(t{n}, t{n});\n", n + 1), 16);
    let pointers = format!("struct T {{ char {}a; }};", "*".repeat(400_000));
    for (header, count) in [(aliases, "8002 types"), (callbacks, "18 types"), (pointers, "1 type")] {
        Project::pair("", &header).run("pin --header api.h -o pins.toml").exits(0).prints(count);
    }
    let dimensions = Project::pair(RUST, &format!("struct T {{ int a{}; }};", "[1]".repeat(4_000)));
    dimensions.check("").exits(2).prints("nests more than");
}
