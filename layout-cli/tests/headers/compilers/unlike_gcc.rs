//! Where clang's layout is not that of the platform's compiler, it is refused or warned of.

use std::process::Command;

use testkit::process::run_with_input;

use super::oracle::{COMPILERS, disagreements};
use crate::project::*;

/// Whether the compiler agrees with each size and alignment that was shown, and how many there were.
#[track_caller]
fn assert_compiler_agrees(compiler: &str, header: &str, shown: &Run) -> usize {
    let types = shown.targets()[0]["types"].as_array().unwrap().clone();
    let mut source = header.to_owned();
    for ty in &types {
        let path = ty["path"].as_str().unwrap();
        let size = &ty["size"];
        let align = &ty["align"];
        source += &format!(
            "\n_Static_assert(sizeof({path}) == {size} && _Alignof({path}) == {align}, \"{path}\");"
        );
    }
    let output = run_with_input(Command::new(compiler).args(["-w", "-fsyntax-only", "-xc", "-"]), &source);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    types.len()
}

#[test]
#[ignore = "needs libclang"]
fn what_only_mingws_gcc_does_is_refused_only_there() {
    let project = Project::pair("", "struct s { char a; int b : 9; } __attribute__((packed));");
    project.run(&format!("show api.h -t {MINGW}")).exits(2).complains("packed bit-fields");
    project.run(&format!("show api.h -t {MINGW}llvm -t {MSVC} -t {X86_64}")).exits(0);
}

#[test]
#[ignore = "needs libclang"]
fn a_macro_in_pragma_pack_is_told_of_where_it_matters() {
    let header =
        "#define N 2\n_Pragma(\"pack(push, N)\") struct moved { char a; int b; }; struct same { short a; };
                  #pragma pack(pop)\nstruct holder { struct moved all[2]; };";
    let project = Project::pair("", header);
    assert_eq!(project.run(&format!("show api.h same -t {MINGW} -t {AARCH64}")).exits(0).stderr, "");
    project.run(&format!("show api.h holder -t {MINGW}")).exits(2).complains("expands no macro");
    project.run(&format!("show api.h moved -t {AARCH64}")).exits(2).complains("`--cc`");
    project.run(&format!("show api.h moved -t {AARCH64} --assume-clang")).exits(0);
    assert_eq!(project.run(&format!("show api.h -t {MSVC}")).exits(0).stderr, "");
}

#[test]
#[ignore = "needs libclang and GCC for this machine, which must be Linux"]
fn every_answer_for_an_atomic_struct_is_gccs() {
    let record = |n| format!("struct a{n} {{ char tag; _Atomic struct {{ char bytes[{n}]; }} value; }};\n");
    let header: String = (1..=20).map(record).collect();
    let project = Project::pair("", &header);
    let shown = project.run("show api.h --format json").exits(2).complains("`_Atomic` struct of 3 bytes");
    assert_eq!(assert_compiler_agrees("gcc", &header, &shown), 9);
    project.run("show api.h -t aarch64-apple-darwin").exits(0);
}

#[test]
#[ignore = "needs libclang"]
fn a_byte_order_that_clang_ignores_is_refused() {
    let attribute = "__attribute__((scalar_storage_order(\"big-endian\")))";
    for header in [
        format!("struct s {{ short a; }} {attribute};"),
        format!("#define WIRE {attribute}\ntypedef struct WIRE {{ short a; }} inner; struct s {{ inner a; }};"),
        "#pragma scalar_storage_order big-endian\nstruct s { short a; };\n#pragma scalar_storage_order default".into(),
    ] {
        let project = Project::pair("", &format!("{header}\nstruct plain {{ short a; }};"));
        project.run(&format!("show api.h s -t {I686} -- -w")).exits(2).complains("scalar_storage_order");
        project.run(&format!("show api.h plain -t {I686}")).exits(0);
    }
    Project::pair("", &format!("struct {attribute} s {{ short a; }};"))
        .run(&format!("show api.h -t {S390X}"))
        .exits(0);
}

#[test]
#[ignore = "needs libclang"]
fn an_unknown_attribute_is_refused_or_warned_of_in_the_types_that_have_it() {
    let header = "typedef int odd __attribute__((vendor_wide)); struct with { odd a; };
                  void f(void) __attribute__((vendor_call)); struct without { int a; };";
    let project = Project::pair("", header);
    project.run("show api.h with").exits(2).complains("'vendor_wide' ignored");
    project.run("show api.h with --assume-clang -- -Werror").exits(0).complains("'vendor_wide' ignored");
    assert_eq!(project.run("show api.h without").exits(0).stderr, "");
    project.write("api.h", format!("#pragma GCC diagnostic error \"-Wattributes\"\n{header}"));
    project.run("show api.h with --assume-clang").exits(0).complains("'vendor_wide' ignored");
}

#[test]
#[ignore = "needs libclang 14 and 22"]
fn what_an_old_libclang_gets_wrong_is_refused() {
    for (header, target, cause) in [
        ("struct __attribute__((gcc_struct)) s { char a : 2; int b : 2; };", MINGW, "gcc_struct"),
        ("struct s { char a; unsigned __int128 b; };", S390X, "__int128"),
    ] {
        let project = Project::pair("", header);
        let show = format!("show api.h -t {target}");
        Run::of(project.command(&show).env("LIBCLANG_PATH", oldest_libclang())).exits(2).complains(cause);
        project.run(&show).exits(0);
    }
}

#[test]
#[ignore = "needs libclang"]
fn only_what_changes_with_the_compilers_identity_is_refused() {
    let header = "#include <features.h>\n#include \"inner.h\"
        struct moved { char a; wide b; }; struct same { int a; };
        void by_value(wide); void by_pointer(struct moved *); void plain(struct same *);
        #define WIDTH sizeof(wide)\n#define ONE 1";
    let rust = "#[repr(C)] pub struct Other { a: i8, b: i32 } #[repr(C)] pub struct same { a: i32 }
        extern \"C\" { fn by_value(_: i32); fn by_pointer(_: *mut Other); fn plain(_: *mut same); }
        pub const WIDTH: usize = 4; pub const ONE: i32 = 1;";
    for test in ["__GNUC__ >= 5", "!defined(__clang__)", "__GNUC_PREREQ(7, 0)"] {
        let project = Project::pair(rust, header);
        project.write("inner.h", format!("#if {test}\ntypedef long wide;\n#else\ntypedef int wide;\n#endif"));
        let run = project.check(&format!("-t {X86_64}")).exits(2).prints("`--cc`");
        run.prints("functions: 1 of 3 equal (2 refused); constants: 1 of 2 equal (1 refused)");
        project.write("layout.toml", "assume-clang = true");
        project.check(&format!("-t {X86_64} --config layout.toml")).exits(0);
    }
}

#[test]
#[ignore = "needs libclang and newlib's headers"]
fn a_fast_integer_whose_width_is_the_compilers_is_refused() {
    for ty in ["uint_fast8_t a", "int_fast16_t a[2]", "atomic_uint_fast16_t a"] {
        let project =
            Project::pair("", &format!("#include <stdint.h>\n#include <stdatomic.h>\nstruct s {{ {ty}; }};"));
        project.run("show api.h s -t thumbv7em-none-eabihf").exits(2).complains("the width of");
        project.run(&format!("show api.h s -t {X86_64}")).exits(0);
    }
}

#[test]
#[ignore = "needs libclang and seven GCCs"]
fn odd_constructs_get_gccs_answer_or_a_refusal() {
    let mut header = String::from(
        "#include <stddef.h>
        typedef short pair __attribute__((vector_size(8))); struct vector { char a; pair b; };
        typedef int word __attribute__((mode(word))); struct moded { char a; word b; };
        struct as_long { char a; _Alignas(long long) char b; };
        struct biggest { char a; int b __attribute__((aligned(__BIGGEST_ALIGNMENT__))); };
        struct fast { char a; __INT_FAST16_TYPE__ b; };
        struct starred { char a; char * __attribute__((aligned(4))) b; } __attribute__((packed));
        struct __attribute__((packed)) late; struct late { char a; int b; };
        #define ROOM (64 - sizeof(struct late))
        enum { BEFORE = ROOM, AFTER }; typedef char room[AFTER];
        struct by_macro { char a[ROOM]; }; struct by_typedef { room a; };
        struct of_itself { char a[sizeof(struct of_itself *)]; };
        #pragma pack(push, old, 1)
        #pragma pack(pop, old, 2)
        struct popped { char a; int b; };
        #pragma pack()
        #ifndef __has_builtin
        #define __has_builtin(name) 0
        #endif
        ",
    );
    let tests = [
        "__has_attribute(scalar_storage_order)",
        "__has_builtin(__builtin_bitreverse8)",
        "defined __SIZEOF_FLOAT80__",
    ];
    for (index, test) in tests.iter().enumerate() {
        header +=
            &format!("struct asks{index} {{ char a;\n#if {test}\nshort b;\n#else\nchar b;\n#endif\n}};\n");
    }
    header +=
        "#if __has_attribute(packed)\nstruct __attribute__((packed)) tight { char a; short b; };\n#endif\n";
    let project = Project::pair("", &header);
    for (target, command) in COMPILERS {
        let shown = project.run(&format!("show api.h -t {target} --format json")).exits(2);
        let types = shown.targets()[0]["types"].as_array().unwrap().clone();
        assert_eq!(disagreements(command, &header, &types), [""; 0], "{target}");
        for path in ["struct tight", "struct of_itself"] {
            assert!(types.iter().any(|ty| ty["path"] == path), "{target} refuses {path}");
        }
    }
    let project = Project::pair("pub const ROOM: usize = 59;", &header);
    project.check(&format!("-t {X86_64}")).exits(2).prints("it measures `late`");
    project.check(&format!("-t {X86_64} --cc gcc")).exits(1).prints("56");
}

#[test]
#[ignore = "needs libclang"]
fn a_pragma_that_gcc_ignores_is_seen_with_any_line_ending() {
    for end in ["\n", "\r\n", "\r"] {
        let header =
            ["struct same { int a; };", "#pragma ms_struct on", "struct s { char a : 1; int b : 2; };"]
                .join(end);
        let project = Project::pair("", &header);
        project.run(&format!("show api.h s -t {X86_64}")).exits(2).complains("`--cc`");
        project.run(&format!("show api.h same -t {X86_64}")).exits(0);
    }
}
