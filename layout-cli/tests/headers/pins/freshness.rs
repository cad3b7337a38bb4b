//! Pinning again: what makes a file stale, and what `pin` must not lose.

use crate::project::*;

#[test]
#[ignore = "needs libclang"]
fn pinning_again_keeps_the_targets() {
    let project = Project::pair("", "struct cell { long a; };");
    project.run(&format!("pin --header api.h -o abi.toml -t {I686} -t {MSVC}")).exits(0);
    project.write("api.h", "struct cell { long a, b; };");
    project.run("pin --header api.h -o abi.toml --check").exits(1);
    project.run("pin --header api.h -o abi.toml").exits(0).prints("2 targets");

    // Damage further down hides none of them, and damage among them is not guessed at.
    let text = project.read("abi.toml");
    project.edit("abi.toml", "size = 8", "<<<<<<< HEAD");
    project.run("pin --header api.h -o abi.toml").exits(0);
    assert_eq!(project.read("abi.toml"), text);
    project.edit("abi.toml", I686, "\n=======\n");
    project.run("pin --header api.h -o abi.toml").exits(2).complains("--target");
}

#[test]
#[ignore = "needs libclang"]
fn only_a_pin_file_of_this_release_or_an_earlier_one_is_replaced() {
    let project = Project::pair("", "struct cell { long a; };");
    project.run("pin --header api.h -o abi.toml").exits(0);
    let others = [
        ("[[type]]\ntitle = \"kept by hand\"\n".into(), "not a pin file"),
        ("version = 1\n[end]\n".into(), "not a pin file"),
        ("version = 9\n".into(), "not a pin file"),
        (project.read("abi.toml").replace("version = 3", "version = 4"), "upgrade"),
    ];
    for (text, cause) in others {
        project.write("other.toml", &text);
        project.run(&format!("pin --header api.h -o other.toml -t {I686}")).exits(2).complains(cause);
        assert_eq!(project.read("other.toml"), text);
    }
}

#[test]
#[ignore = "needs libclang"]
fn only_what_c_means_makes_a_file_stale() {
    let header = "#define SUM (1 /* one */ + 2)\nint add(int a, int b);\nextern int total;\n";
    let project = Project::pair("", header);
    project.run("pin --all --header api.h -o abi.toml").exits(0);
    let rows = [
        ("one", "first", 0),
        ("(1 /* one */ + 2)", "0x3", 0),
        ("int a, int b", "int left, const signed right", 0),
        ("+ 2", "+ 3", 1),
        ("int b", "long long b", 1),
        ("extern int", "extern const int", 1),
    ];
    for (old, new, status) in rows {
        project.write("api.h", header.replace(old, new));
        project.run("pin --all --header api.h -o abi.toml --check").exits(status);
    }
}

#[test]
#[ignore = "needs libclang"]
fn the_clock_and_the_directory_are_not_pinned() {
    let header =
        "#define AT __TIME__\n#define ON __DATE__\n#define STAMP __TIMESTAMP__\n#define HERE __FILE__
        #define BUILT \"built \" AT\nint version(void);";
    let pin = || Project::pair("", header).run("pin --all --header api.h -o -").exits(0).stdout;
    let first = pin();
    std::thread::sleep(std::time::Duration::from_millis(1100));
    assert_eq!(first, pin());
    let project = Project::pair("pub const AT: &[u8; 9] = b\"00:00:00\\0\";", header);
    project.check("--all").exits(2).prints("`AT`");
}

#[test]
#[ignore = "needs libclang"]
fn a_macro_that_doubles_at_each_step_is_not_expanded() {
    let steps: String = (1..=60).map(|n| format!("#define M{n} (M{0} + M{0})\n", n - 1)).collect();
    let header = format!("int f(void);\n#define M0 1\n{steps}");
    let project = Project::pair("pub const M4: i32 = 16; pub const M60: i64 = 1 << 60;", &header);
    let text = project.run("pin --all --header api.h -o -").exits(0).stdout;
    assert!(text.contains("\"M60\""), "{text}");
    project.check("--all").exits(2).prints("`M60`").prints("1 checked");
}
