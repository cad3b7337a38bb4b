//! Each limit of `check` and `init`, from either side. Past one, nothing passes.

use layout_cli::limits::*;
use layout_syntax::limits::{CONSTANT_ELEMENTS, CONSTANT_STEPS, INTERFACE_STEPS};

use crate::project::*;

fn each(count: usize, write: impl Fn(usize) -> String) -> String {
    (0..count).map(write).collect()
}

fn check_all(rust: &str, c: &str) -> Run {
    Project::pair(rust, c).check(&format!("--all -t {X86_64}"))
}

#[test]
#[ignore = "needs libclang"]
fn a_type_of_too_many_parts_is_not_spelled() {
    let show = |pointers| {
        Project::pair("", &format!("struct T {{ char {}a; }};", "*".repeat(pointers)))
            .run("show api.h")
            .exits(0)
    };
    show(C_SPELLED_PARTS - 1).prints("char **");
    show(C_SPELLED_PARTS + 1).prints("{…}");
    let function = format!("void f(char {});", "*".repeat(C_SPELLED_PARTS + 1));
    check_all("extern \"C\" { fn f(_: *mut u8); }", &function).exits(2).prints("too many parts");
}

#[test]
#[ignore = "needs libclang"]
fn a_constant_of_too_many_members_is_unresolved() {
    let check = |len: usize| {
        check_all(
            &format!("#[repr(C)] struct r {{ a: [u8; {len}] }} const ZERO: r = r {{ a: [0; {len}] }};"),
            &format!("struct r {{ unsigned char a[{len}]; }};\n#define ZERO ((struct r){{{{0}}}})"),
        )
    };
    check(C_CONSTANT_PARTS - 2).exits(0);
    check(C_CONSTANT_PARTS + 1).exits(2).prints("too many members");
}

#[test]
#[ignore = "needs libclang"]
fn a_constant_of_too_many_elements_is_unresolved() {
    let check = |len: usize| {
        check_all(
            &format!("const TEXT: [u8; {len}] = [b'a'; {len}];"),
            &format!("#define TEXT \"{}\"", "a".repeat(len)),
        )
    };
    check(CONSTANT_ELEMENTS).exits(0);
    check(CONSTANT_ELEMENTS + 1).exits(2).prints(&format!("over {CONSTANT_ELEMENTS} bytes"));
}

#[test]
#[ignore = "needs libclang"]
fn endless_constants_share_a_limit() {
    let check = |count| {
        let rust = each(count, |n| format!("const N{n}: u32 = loop {{}};"));
        check_all(&rust, &each(count, |n| format!("#define N{n} 1\n"))).exits(2)
    };
    let shared = format!("more than {INTERFACE_STEPS} steps");
    assert!(!check(2).prints(&format!("more than {CONSTANT_STEPS} steps")).stdout.contains(&shared));
    check(INTERFACE_STEPS / CONSTANT_STEPS + 3).prints(&shared);
}

#[test]
#[ignore = "needs libclang"]
fn stray_brackets_take_only_so_many_parses() {
    let check = |count| {
        let rust = each(count, |n| format!("const A{n}: u32 = 1;")) + "const LAST: u32 = 1;";
        check_all(
            &rust,
            &(each(count, |n| format!("#define A{n} OPEN\n")) + "#define OPEN ({\n#define LAST 2"),
        )
    };
    check(2).prints("`LAST` is 1 in Rust but 2 in C");
    check(C_PROBE_PARSES + 1).exits(2).prints("beside macros with stray brackets");
}

#[test]
#[ignore = "needs libclang"]
fn a_step_summary_keeps_its_end() {
    let name = "N".repeat(500);
    let count = STEP_SUMMARY_BYTES / 500;
    let project = Project::pair(
        &each(count, |n| format!("const {name}{n}: u32 = 1;\n")),
        &each(count, |n| format!("#define {name}{n} 2\n")),
    );
    let mut command = project.command("check lib.rs --header api.h --all --format github");
    // Each package of a workspace, and each command of a step, adds to the one file.
    for _ in 0..3 {
        Run::of(command.env("GITHUB_STEP_SUMMARY", "summary.md")).exits(1);
    }
    let summary = project.read("summary.md");
    assert!((STEP_SUMMARY_BYTES / 2..STEP_SUMMARY_BYTES).contains(&summary.len()), "{}", summary.len());
    assert!(summary.contains("lines are left out") && summary.contains(&format!("{count} mismatched")));
}

#[test]
#[cfg(unix)]
#[ignore = "needs libclang"]
fn too_large_a_pin_file_is_refused() {
    let project = Project::pair("", "struct T { int a; };");
    std::fs::File::create(project.path().join("pins.toml")).unwrap().set_len(TOML_FILE_BYTES + 1).unwrap();
    project.run("pin --header api.h -o pins.toml --check").exits(2).complains("larger than 256 MiB");
}

fn init(project: &Project) -> Run {
    project.write("Cargo.toml", "[package]\nname = \"app\"\nedition = \"2021\"\n[workspace]\n");
    project.run("init")
}

#[test]
#[ignore = "needs libclang"]
fn init_passes_over_too_large_a_header() {
    let project =
        Project::new(&[("src/lib.rs", "#[repr(C)] struct small(i32); #[repr(C)] struct large(i32);")]);
    project.write("small.h", "struct small { int a; };");
    project.write("large.h", format!("struct large {{ int a; }};{}", " ".repeat(INIT_FILE_BYTES as usize)));
    init(&project);
    assert!(project.read("Cargo.toml").contains("headers = [\"small.h\"]"));
}

#[test]
#[ignore = "needs libclang"]
fn init_keeps_the_headers_that_it_has_tried() {
    let count = INIT_TRIALS + 3;
    let project =
        Project::new(&[("src/lib.rs", &each(count, |n| format!("#[repr(C)] struct t{n}(i32);\n")))]);
    (0..count).for_each(|n| project.write(&format!("t{n}.h"), format!("struct t{n} {{ int a; }};")));
    init(&project);
    assert_eq!(project.read("Cargo.toml").matches(".h\"").count(), INIT_TRIALS);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs libclang"]
fn any_roomy_cap_on_address_space_is_enough() {
    let project = Project::pair("#[repr(C)] pub struct s { a: i32 }", "struct s { int a; };");
    // An allocator that took 1 GiB whenever it could would fail just above that.
    for mib in (1100..=1600).step_by(100) {
        let script = format!("ulimit -v {}; exec \"$0\" check lib.rs --header api.h", mib << 10);
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_target-layout")]).current_dir(project.path());
        Run::of(&mut shell).exits(0);
    }
}
