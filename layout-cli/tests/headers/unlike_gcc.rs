//! Where clang's layout is not that of the platform's compiler, it is refused or warned of.

use std::process::Command;

use testkit::process::run_with_input;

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

fn random_record(random: &mut fastrand::Rng, index: usize) -> String {
    let mut fields = String::new();
    for n in 0..random.usize(1..5) {
        let (ty, bits) = [("char", 8), ("short", 16), ("int", 32), ("long long", 64)][random.usize(..4)];
        let attribute = ["__attribute__((packed))", "__attribute__((aligned(8)))"].get(random.usize(..16));
        fields += &match random.u8(..12) {
            0 => format!("{ty} : 0; "),
            1..6 => format!("{ty} f{n} : {} {}; ", random.u8(1..=bits), attribute.unwrap_or(&"")),
            _ => format!("{ty} f{n} {}; ", attribute.unwrap_or(&"")),
        };
    }
    let keyword = if random.u8(..5) == 0 { "union" } else { "struct" };
    let packed = if random.u8(..5) == 0 { "__attribute__((packed))" } else { "" };
    let record = format!("{keyword} r{index} {{ {fields} char last; }} {packed};\n");
    match ["1", "2", "4", "TWO"].get(random.usize(..12)) {
        Some(pack) => format!("#pragma pack(push, {pack})\n{record}#pragma pack(pop)\n"),
        None => record,
    }
}

#[test]
#[ignore = "needs libclang and MinGW's GCC"]
fn every_answer_for_mingw_is_its_gccs() {
    let mut random = fastrand::Rng::with_seed(11);
    let records: String = (0..2000).map(|index| random_record(&mut random, index)).collect();
    let header = format!("#define TWO 2\n{records}");
    let shown = Project::pair("", &header).run(&format!("show api.h -t {MINGW} --format json")).exits(2);
    let answered = assert_compiler_agrees("x86_64-w64-mingw32-gcc", &header, &shown);
    assert!(answered > 1200, "only {answered} were answered");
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
    project.run(&format!("show api.h moved -t {AARCH64}")).exits(0).complains("expands no macro");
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
fn an_unknown_attribute_is_a_warning_for_the_types_that_have_it() {
    let header = "typedef int odd __attribute__((vendor_wide)); struct with { odd a; };
                  void f(void) __attribute__((vendor_call)); struct without { int a; };";
    let project = Project::pair("", header);
    project.run("show api.h with -- -Werror").exits(0).complains("'vendor_wide' ignored");
    assert_eq!(project.run("show api.h without").exits(0).stderr, "");
    project.write("api.h", format!("#pragma GCC diagnostic error \"-Wattributes\"\n{header}"));
    project.run("show api.h with").exits(0).complains("'vendor_wide' ignored");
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
