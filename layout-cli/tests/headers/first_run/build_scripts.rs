//! `--run-build-scripts`, and the refusals without it.

use std::collections::BTreeMap;
use std::process::Command;

use testkit::process::stdout_of;

use super::{MACOS, package, sizes};
use crate::project::*;

const RUN: &str = "--run-build-scripts --offline --format json";

fn with_script(main: &str, source: &str) -> Project {
    let script = format!("use std::env::var;\nfn main() {{ {main} }}");
    Project::new(&[
        ("Cargo.toml", &package("app", "[workspace]")),
        ("build.rs", &script),
        ("src/lib.rs", source),
    ])
}

#[test]
fn a_script_runs_for_each_target_only_on_request() {
    let project = with_script(
        r##"std::fs::write(var("OUT_DIR").unwrap() + "/made.rs", "#[repr(C)] struct S(u16, #[cfg(desktop)] u16, #[cfg(feature = \"x\")] u16);").unwrap();
        println!("cargo:rustc-env=FILE=made.rs");
        if var("CARGO_CFG_TARGET_OS").unwrap() == "macos" { println!("cargo::rustc-cfg=desktop\ncargo:rustc-cfg=feature=\"x\""); }"##,
        r#"include!(concat!(env!("OUT_DIR"), "/", env!("FILE")));"#,
    );
    for args in ["show . S", "show ."] {
        project.run(args).exits(2).complains("--run-build-scripts");
    }
    let run = project.run(&format!("show . S {RUN} -t {MACOS} -t thumbv7em-none-eabihf")).exits(0);
    assert_eq!((sizes(&run), &*run.stderr), (vec![6, 2], ""));
    assert_eq!(project.path().read_dir().unwrap().count(), 3, "nothing is written into the package");
    project.write("Cargo.toml", package("app", "[package.metadata.target-layout]\nrun-build-scripts = true"));
    project.run("check").exits(2).complains("unknown field `run-build-scripts`");
}

#[test]
fn a_script_sees_what_cargo_would_show_it() {
    let manifest = package(
        "app",
        "links = \"app\"\nauthors = [\"a\", \"b\"]\ndescription = \"two\\nlines\"\n[workspace]\n\
         [features]\ndefault = [\"two-words\"]\ntwo-words = [\"dep:helper\", \"helper/wide\"]\noff = [\"dep:broken\"]\n\
         [dependencies]\nnative = { path = \"native\" }\n[build-dependencies]\n\
         helper = { path = \"helper\", optional = true }\nbroken = { path = \"broken\", optional = true }",
    );
    let script = r#"fn main() {
        let built = (env!("CARGO_MANIFEST_DIR"), env!("CARGO_PKG_NAME"), cfg!(feature = "two-words"), helper::WIDE);
        let mut all: Vec<_> = std::env::vars().collect();
        all.push(("CARGO_PKG_BUILT".into(), format!("{built:?} {:?}", std::env::current_dir())));
        let lines: String = all.iter().map(|(name, value)| format!("{name}={value:?}\n")).collect();
        std::fs::write(std::env::var("SEEN").unwrap(), lines).unwrap();
    }"#;
    let project = Project::new(&[
        ("Cargo.toml", &manifest),
        ("build.rs", script),
        ("src/lib.rs", "#[repr(C)] pub struct S(pub native::T);"),
        ("helper/Cargo.toml", &package("helper", "[features]\nwide = []")),
        ("helper/src/lib.rs", "pub const WIDE: bool = cfg!(feature = \"wide\");"),
        ("broken/Cargo.toml", &package("broken", "")),
        ("broken/src/lib.rs", "compile_error!(\"it is off\");"),
        ("native/Cargo.toml", &package("native", "links = \"na-tive\"")),
        (
            "native/build.rs",
            r#"fn main() { println!("cargo:root-dir=x\ncargo::metadata=v=3\ncargo:rustc-cfg=wide"); }"#,
        ),
        ("native/src/lib.rs", "#[cfg(wide)] pub type T = u64; #[cfg(not(wide))] pub type T = u8;"),
    ]);
    let seen = |command: &mut Command| {
        let printed = stdout_of(command.current_dir(project.path()).env("SEEN", "seen").env("CPATH", "mine"));
        let starts = [
            "CARGO_CFG",
            "CARGO_FEAT",
            "CARGO_PKG",
            "CARGO_MANIFEST",
            "DEP_",
            "TARGET=",
            "HOST=",
            "PROFILE",
            "OPT_",
            "DEBUG",
            "CPATH",
        ];
        let text = project.read("seen");
        let lines = text.lines().filter(|line| starts.iter().any(|start| line.starts_with(start)));
        let pairs = lines
            .filter_map(|line| line.split_once('='))
            .map(|(name, value)| (name.to_owned(), value.to_owned()));
        (pairs.collect::<BTreeMap<_, _>>(), printed)
    };
    let (ours, shown) = seen(&mut project.command("show . S --run-build-scripts --offline"));
    let (cargos, _) =
        seen(Command::new("cargo").args(["check", "--release", "--offline", "--target-dir=target"]));
    assert_eq!(ours, cargos);
    assert!(ours.contains_key("DEP_NA_TIVE_ROOT_DIR") && shown.contains("size 8,"), "{shown}");
}

#[test]
#[ignore = "needs libclang"]
fn a_script_has_the_variables_that_libclang_may_not_see() {
    let project =
        with_script(r#"assert_eq!(var("CPATH").unwrap(), "mine");"#, "#[repr(C)] struct s { a: i32 }");
    project.write("api.h", "struct s { int a; };");
    let mut check = project.command(&format!("check --header api.h {RUN} -t {I686} -t {MSVC}"));
    Run::of(check.env("CPATH", "mine")).exits(0);
}

#[test]
fn a_script_that_fails_or_hangs_voids_its_target() {
    let project = with_script(
        r#"println!("said this"); eprintln!("and this");
        match &*var("CARGO_CFG_TARGET_ARCH").unwrap() {
            "s390x" => std::process::exit(3),
            "mips" => { (0..100).for_each(|n| println!("line {n}")); std::process::exit(3) }
            "aarch64" => loop { std::thread::park() },
            "avr" => println!("cargo::error=no such chip"),
            "m68k" => loop { println!("{:60000}", 1) },
            _ => {}
        }"#,
        "#[repr(C)] struct S(u8);",
    );
    let show = |triple: &str, more: &str| {
        project.run(&format!("show . S {RUN} -t {I686} -t {triple} {more}")).exits(2)
    };
    let failed = show(S390X, "").complains("said this").complains("and this").targets();
    assert_eq!([0, 1].map(|index| failed[index]["types"].as_array().unwrap().len()), [1, 0]);
    let long = show("mips-unknown-linux-gnu", "").complains("line 99");
    assert_eq!(long.stderr.matches("line ").count(), layout_cli::limits::BUILD_SCRIPT_SHOWN_LINES);
    show(AARCH64, "--build-script-timeout 2").complains("stopped after 2 s").complains("said this");
    show("avr-none", "").complains("no such chip");
    show("m68k-unknown-linux-gnu", "").complains("which is the limit");
    project.write("build.rs", "fn main() { undeclared() }");
    show(S390X, "").complains("cannot find function `undeclared`");
}

#[test]
fn only_a_type_that_an_unknown_option_changes_is_refused() {
    let project = with_script(
        r#"println!("cargo::rustc-cfg=of_{}", 1);"#,
        "#[cfg(of_constant)] const UNUSED: u8 = 1;
         #[cfg(of_alias)] type Word = u64; #[cfg(not(of_alias))] type Word = u8;
         #[cfg(of_length)] const LEN: usize = 1; #[cfg(not(of_length))] const LEN: usize = 2;
         #[cfg(of_macro)] macro_rules! ty { () => { u64 } } #[cfg(not(of_macro))] macro_rules! ty { () => { u8 } }
         macro_rules! same { ($($all:tt)*) => { $($all)* } } #[cfg(of_other_macro)] same! { macro_rules! other { () => {} } }
         #[cfg(of_type)] #[repr(C)] struct Absent(u8);
         #[cfg(not(of_rival))] #[repr(C)] struct Rival(u8);
         #[repr(C)] struct Plain(u8); #[repr(C)] struct Aliased(Word); #[repr(C)] struct Long([u8; LEN]);
         #[cfg(of_spelling)] type Code = i32; #[cfg(not(of_spelling))] type Code = core::ffi::c_int;
         #[cfg(all(of_first, of_second))] type Both = u8; #[cfg(not(all(of_first, of_second)))] type Both = u16;
         #[repr(C)] struct Same(Code, #[cfg(of_missing)] Missing, #[cfg(unrelated)] u8); #[repr(C)] struct Deep(Both);
         #[repr(C)] struct Made(ty!()); #[repr(C)] struct Holder(Aliased);
         #[repr(C)] #[cfg_attr(of_repr, repr(packed))] struct Packed(u8, #[cfg(of_field)] u16);",
    );
    project.run("show . Plain Same").exits(0);
    let rows = "Holder alias, Long length, Made macro, Rival rival, Packed field, Absent type, Deep second";
    for (ty, option) in rows.split(", ").filter_map(|row| row.split_once(' ')) {
        let run = project.run(&format!("show . {ty}")).exits(2);
        run.complains(&format!("`cfg(of_{option})`")).complains("--run-build-scripts");
    }
    project.run("show . Holder --cfg of_alias").exits(0).prints("size 8,");
    project.run("show . Holder --cfg not(of_alias)").exits(0).prints("size 1,");
    project.run("show . Holder --run-build-scripts").exits(0).prints("size 1,");
}

#[test]
fn a_members_script_has_its_modules_and_what_it_inherits() {
    let root = "[workspace]\nmembers = [\"app\"]\npackage.version = \"4.5.6\"\n\
                dependencies.renamed = { path = \"helper\", package = \"helper\" }";
    let member = "[package]\nname = \"app\"\nversion.workspace = true\nbuild = \"build/main.rs\"\n\
                  [target.'cfg(all())'.build-dependencies]\nrenamed.workspace = true";
    let project = Project::new(&[
        ("Cargo.toml", root),
        ("app/Cargo.toml", member),
        (
            "app/build/main.rs",
            "#![deny(warnings)] extern crate renamed; mod async; fn main() { async::run() }",
        ),
        (
            "app/build/async.rs",
            r#"pub fn run() { println!("cargo:rustc-cfg={}{}", ::renamed::NAME, env!("CARGO_PKG_VERSION_MAJOR")) }"#,
        ),
        ("app/src/main.rs", "#[repr(C)] struct S(u8, #[cfg(v4)] u8);"),
        ("helper/Cargo.toml", &package("helper", "")),
        ("helper/src/lib.rs", "pub const NAME: &str = \"v\";"),
    ]);
    assert_eq!(sizes(&project.run(&format!("show . S -p app {RUN}"))), [2]);
}

#[test]
fn a_dependencys_failure_spoils_only_what_needs_it() {
    let project = Project::new(&[
        ("Cargo.toml", &package("app", "[workspace]\n[dependencies]\nother = { path = \"other\" }")),
        ("src/lib.rs", "#[repr(C)] struct Needs(other::T); #[repr(C)] struct Plain(u8);"),
        ("other/Cargo.toml", &package("other", "")),
        ("other/build.rs", "fn main() { panic!(\"no library\") }"),
        ("other/src/lib.rs", "pub type T = u8;"),
    ]);
    project.run(&format!("show . Needs {RUN}")).exits(2).complains("no library");
    assert_eq!(project.run(&format!("show . Plain {RUN}")).exits(0).stderr, "");
}

#[test]
#[ignore = "needs libclang"]
fn headers_may_be_in_the_directory_that_the_script_writes_to() {
    let script = r##"let width = std::env::var("CARGO_CFG_TARGET_POINTER_WIDTH").unwrap();
        std::fs::write(std::env::var("OUT_DIR").unwrap() + "/config.h", format!("#define BITS {width}")).unwrap();"##;
    let project = with_script(script, "#[repr(C)] pub struct word { bytes: [u8; size_of::<usize>()] }");
    project.write("api.h", "#include <config.h>\nstruct word { unsigned char bytes[BITS / 8]; };");
    let settings = format!(
        "\n[package.metadata.target-layout]\nheaders = ['api.h']\ninclude = ['$OUT_DIR']\ntargets = ['{X86_64}', '{I686}']"
    );
    project.write("Cargo.toml", project.read("Cargo.toml") + &settings);
    project.run("check").exits(2).complains("pass `--run-build-scripts`");
    project.run("check --run-build-scripts").exits(0).prints("types: 2 of 2 equal");
    project.run("pin --run-build-scripts -o abi.toml").exits(0);
    project.run("pin --run-build-scripts -o abi.toml --check").exits(0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_signal_ends_the_script_and_those_of_its_dependencies() {
    use std::time::{Duration, Instant};
    let wait_for = |is_done: &dyn Fn() -> bool| {
        let start = Instant::now();
        while !is_done() {
            assert!(start.elapsed() < Duration::from_secs(120));
            std::thread::sleep(Duration::from_millis(20));
        }
    };
    let endless = r#"fn main() {
        std::fs::write(std::env::var("PID_FILE").unwrap(), std::process::id().to_string()).unwrap();
        std::thread::sleep(std::time::Duration::from_secs(150));
    }"#;
    for script in ["build.rs", "helper/build.rs"] {
        let project = Project::new(&[
            (
                "Cargo.toml",
                &package("app", "[workspace]\n[build-dependencies]\nhelper = { path = 'helper' }"),
            ),
            ("src/lib.rs", "#[repr(C)] struct S(u8);"),
            ("build.rs", "fn main() {}"),
            ("helper/Cargo.toml", &package("helper", "")),
            ("helper/src/lib.rs", ""),
            ("pid", ""),
            (script, endless),
        ]);
        let mut show = std::process::Command::new(env!("CARGO_BIN_EXE_target-layout"));
        show.args(["show", ".", "--run-build-scripts"]).current_dir(project.path());
        // Its own directory, so that it holds no lock that another test waits for.
        show.env("CARGO_TARGET_DIR", project.path().join("target")).env("TMPDIR", project.path());
        let mut show = show.env("PID_FILE", project.path().join("pid")).spawn().unwrap();
        wait_for(&|| !project.read("pid").is_empty());
        show.kill().and_then(|()| show.wait()).unwrap();
        let state = format!("/proc/{}/status", project.read("pid"));
        wait_for(&|| !std::fs::read_to_string(&state).is_ok_and(|state| !state.contains("zombie")));
    }
}
