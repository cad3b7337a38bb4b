//! What libc's build script sets is known without running it.

use layout_cli::rust::RustOptions;
use layout_core::Target;
use layout_syntax::libc::Script;
use testkit::compiled::Dependent;
use testkit::crates::fetch;

use crate::support::{LINUX, assert_has, package, refusal, size, tree, try_types};

const RISCV_MUSL: &str = "riscv32gc-unknown-linux-musl";
const DEPENDENCY: &str = "libc = { version = \"=0.2.192\", default-features = false }";

fn holding(ty: &str, triple: &str) -> layout_model::Interface {
    let manifest = package("main", &format!("[dependencies]\n{DEPENDENCY}"));
    let source = format!("#[repr(C)] struct S(libc::{ty});");
    let directory = tree(&[("Cargo.toml", &manifest), ("src/lib.rs", &source)]);
    try_types(directory.path(), triple, &RustOptions::default(), &[]).unwrap()
}

#[test]
#[ignore = "fetches libc and builds `core`"]
fn types_that_the_script_decides_equal_rustcs() {
    let rustc = Dependent::new(RISCV_MUSL, DEPENDENCY, Some("core")).layouts("libc");
    for ty in ["timeval", "timespec", "stat", "rusage", "input_event"] {
        let (_, measured) = rustc.iter().find(|(path, _)| path.ends_with(&format!("::{ty}"))).unwrap();
        let read = holding(ty, RISCV_MUSL);
        assert_eq!((size(&read, "S"), read.warnings), (measured.size, vec![]), "{ty}");
    }
}

#[test]
#[ignore = "fetches libc"]
fn what_the_building_machine_decides_is_not_vouched_for() {
    assert_has(
        &refusal(&holding("stat", "wasm32-unknown-emscripten"), "S").reason,
        "emscripten_old_stat_abi",
    );

    let text = std::fs::read_to_string(fetch("libc", "0.2.192").join("build.rs")).unwrap();
    let script = Script::find(&text.replace('\n', "\r\n")).unwrap();
    let linux = Target::find(LINUX).unwrap();
    assert!(script.sets(linux, &["linux_time_bits64"]));
    assert!(script.sets(linux, &["linux_time_bits64", "emscripten_old_stat_abi"]));
    assert!(!script.sets(linux, &[]) && !script.sets(linux, &["linux_time_bits64", "musl_v1_2"]));
    assert!(Script::find(&format!("{text}// A fork.")).is_none());
}

#[test]
#[ignore = "fetches libc"]
fn a_script_that_the_user_steers_is_not_vouched_for() {
    let directory = tree(&[
        ("Cargo.toml", &package("main", &format!("[dependencies]\n{DEPENDENCY}"))),
        ("src/lib.rs", "#[repr(C)] struct S(libc::time_t);"),
    ]);
    let options = RustOptions { cfg: vec!["libc_unstable_time64".into()], ..RustOptions::default() };
    let read = try_types(directory.path(), "i686-unknown-linux-gnu", &options, &[]).unwrap();
    assert_has(&refusal(&read, "S").reason, "build script of `libc`");
}
