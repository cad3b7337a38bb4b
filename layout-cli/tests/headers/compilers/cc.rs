//! `--cc`. The numbers are those of Debian 12's GCCs.

use std::os::unix::fs::PermissionsExt;

use crate::project::*;

const CORTEX_M: &str = "thumbv7em-none-eabi";

fn check(project: &Project, target: &str, command: &str) -> Run {
    Run::of(project.command(&format!("check lib.rs --header api.h -t {target} --cc")).arg(command))
}

#[test]
#[ignore = "needs libclang and Arm's GCC"]
fn every_kind_of_item_has_the_compilers_answer() {
    let header = r#"#include <stdint.h>
        #include <stdarg.h>
        struct port { uint_fast8_t pin; union { int32_t whole; struct { int16_t low, high; }; };
        #ifdef __ARM_ARCH_7EM__
            uint8_t lane;
        #endif
        };
        #define low (1 +
        enum mode { OFF, ON = sizeof(uint_fast8_t) };
        typedef int_fast16_t ticks;
        void open_port(uint_fast8_t pin, uint_fast8_t *out, struct port *, va_list);
        extern const uint_fast8_t pins[2];
        #define WIDTH sizeof(uint_fast8_t)
        #define IS_NEW (__GNUC__ > 4)
        #define HALF (WIDTH / 8.0)
        #define NAME "port"
        #define KIND ((const struct port *)"b\"")
        #define NONE ((void *)-1)"#;
    let rust = r#"#[repr(C)] pub struct port { pin: u32, whole: i32, lane: u8 }
        #[repr(u8)] pub enum mode { OFF, ON = 4 }
        pub type ticks = i32;
        extern "C" { fn open_port(pin: u32, out: *mut u32, _: *mut port, _: List); static pins: [u32; 2]; }
        #[repr(C)] pub struct List(*mut core::ffi::c_void);
        pub const WIDTH: usize = 4; pub const IS_NEW: i32 = 1; pub const HALF: f64 = 0.5; pub const NAME: &str = "port";
        pub const KIND: &str = "b\"";
        pub const NONE: *mut u8 = !0 as _;"#;
    let project = Project::pair(rust, header);
    let command = "arm-none-eabi-gcc -mcpu=cortex-m4 -flto";
    let run = check(&project, CORTEX_M, command).exits(0).prints("constants: 8 of 8 equal");
    run.prints("C compiler on thumbv7em-none-eabi: arm-none-eabi-gcc 12")
        .complains("differs from clang in `struct port`");
    assert_ne!(project.check(&format!("-t {CORTEX_M}")).status, 0);
    for (old, new) in [
        ("pin: u32, w", "pin: u8, w"),
        ("pin: u32, o", "pin: u8, o"),
        ("*mut u32", "*mut u16"),
        ("= i32", "= i16"),
        ("[u32; 2]", "[u8; 2]"),
        ("usize = 4", "usize = 1"),
        ("ON = 4", "ON = 1"),
        ("0.5", "0.125"),
        (", lane: u8", ""),
    ] {
        project.write("lib.rs", rust.replace(old, new));
        check(&project, CORTEX_M, command).exits(1);
    }
}

#[test]
#[ignore = "needs libclang and Arm's GCC"]
fn the_environment_gives_the_command_and_a_pin_file_carries_the_answers() {
    let project = Project::package(
        "#[repr(C)] pub struct lamp { mode: u32 }",
        "enum mode { OFF, ON }; struct lamp { enum mode mode; };",
        &format!("targets = ['{CORTEX_M}']"),
    );
    let run = |args: &str, flags: &str| {
        let variables = [
            ("CC", "no-such-compiler"),
            ("CC_thumbv7em_none_eabi", "env arm-none-eabi-gcc"),
            ("CFLAGS", flags),
        ];
        Run::of(project.command(args).envs(variables))
    };
    run("check --cc", "").exits(1);
    run("check --cc", "-O2 -fno-short-enums").exits(0);
    run("pin --cc", "-fno-short-enums").exits(0);
    assert!(project.read("abi.toml").contains("# C compiler on thumbv7em-none-eabi: "));
    project.build("").assert_passed();
    project.write("Cargo.toml", project.read("Cargo.toml") + "cc = 'gcc'");
    project.run("check").exits(2).complains("unknown field `cc`");
}

#[test]
#[ignore = "needs libclang and several GCCs"]
fn a_compiler_that_gives_no_sound_answer_is_status_2() {
    let project = Project::pair("#[repr(C)] pub struct cell { a: i32 }", "struct cell { int a; };");
    let wrapper = |name: &str, after: &str| {
        project.write(
            name,
            format!(
                "#!/bin/sh\ngcc \"$@\" || exit\nfor object; do :; done\ncase $object in *.o) {after};; esac"
            ),
        );
        std::fs::set_permissions(project.path().join(name), PermissionsExt::from_mode(0o755)).unwrap();
        format!("./{name}")
    };
    // The first number of each answer is changed.
    let damage = r#"perl -0777 -pi -e 's/(\xf2\x86\x0b\x5e\xd9\xc3\x41\x7a.{32})./$1\x63/gs' "$object""#;
    for (target, command, cause) in [
        (X86_64, "no-such-compiler", "no-such-compiler"),
        (X86_64, "gcc --no-such-flag", "unrecognized command-line option"),
        (X86_64, "true", "does not list its macros"),
        (X86_64, "gcc; touch ran", "cannot use the C compiler `gcc;`"),
        (X86_64, "gcc -Dcell=1", "do not compile"),
        (CORTEX_M, "gcc", "its pointers have 8 bytes"),
        (AARCH64, "gcc", "is for another target"),
        (CORTEX_M, "arm-none-eabi-gcc -mbig-endian", "its byte order"),
        (X86_64, &wrapper("empties", ": > \"$object\""), "lacks an answer"),
        (X86_64, &wrapper("damages", damage), "is damaged"),
        (X86_64, &wrapper("fails", "echo its own words >&2; exit 1"), "its own words"),
    ] {
        check(&project, target, command).exits(2).complains(cause);
    }
    assert!(!project.path().join("ran").exists());
}

#[test]
#[ignore = "needs libclang and GCC"]
fn a_question_that_does_not_compile_refuses_only_its_item() {
    let header = "struct cell { int a; };\n#if __has_attribute(availability)\n#define ODD 1\nvoid odd(int);\n#else\nvoid odd(long);\n#endif";
    let rust =
        "#[repr(C)] pub struct cell { a: i32 } pub const ODD: i32 = 1; extern \"C\" { fn odd(_: i32); }";
    let run = check(&Project::pair(rust, header), X86_64, "gcc").exits(2).prints("'ODD' undeclared");
    run.prints("another type for `odd`").prints("types: 1 of 1 equal");
}

#[test]
#[ignore = "needs libclang and GCC"]
fn a_flag_that_may_change_calls_has_them_refused() {
    let project = Project::pair("extern \"C\" { fn f(_: i32); }", "void f(int);");
    check(&project, I686, "i686-linux-gnu-gcc -O2 -march=i686").exits(0);
    check(&project, I686, "i686-linux-gnu-gcc -mregparm=3").exits(2).prints("-mregparm=3");
    check(&project, "thumbv7em-none-eabihf", "arm-none-eabi-gcc").exits(2).prints("another float ABI");
}
