//! Each limit stops its kind of runaway source quickly, and the types beside it are still shown.

use std::fmt::Write;

use layout_syntax::limits::{NAME_SEARCH_STEPS, RUST_FILE_BYTES, RUST_NESTING, RUST_SYNTAX_NESTING};
use testkit::process::limited;

use crate::support::{assert_has, tree};

/// All that `show` prints for `lib.rs`, under a cap on time and memory.
fn show_in(directory: &tempfile::TempDir, names: &[&str]) -> String {
    let mut command = limited(env!("CARGO_BIN_EXE_target-layout"), 300, 2);
    let output = command.args(["show", "lib.rs"]).args(names).current_dir(directory).output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(
        matches!(output.status.code(), Some(0 | 2)) && !text.contains("panicked"),
        "{:?}: {text}",
        output.status
    );
    text
}

fn assert_stopped(source: &str, reason: &str) {
    let source = format!("{source}\n#[repr(C)] struct Neighbour {{ still_shown: u8 }}");
    let text = show_in(&tree(&[("lib.rs", &source)]), &["S", "Neighbour"]);
    assert_has(&text, reason);
    assert_has(&text, "still_shown");
}

fn lines(count: usize, line: impl Fn(usize, usize) -> String) -> String {
    (0..count).fold(String::new(), |mut text, index| {
        writeln!(text, "{}", line(index, index + 1)).unwrap();
        text
    })
}

#[test]
fn long_chains() {
    let count = RUST_NESTING + 10;
    let holder = "#[repr(C)] struct S(T0);";
    let reason = format!("more than {RUST_NESTING} deep");
    assert_stopped(&(lines(count, |a, b| format!("#[repr(C)] struct T{a}(T{b});")) + holder), &reason);
    assert_stopped(&(lines(count, |a, b| format!("type T{a} = T{b};")) + holder), &reason);
    assert_stopped(&(lines(count, |a, b| format!("use self::T{b} as T{a};")) + holder), &reason);
    assert_stopped(
        &(lines(count, |a, b| format!("const N{a}: usize = N{b};")) + "#[repr(C)] struct S([u8; N0]);"),
        &reason,
    );
    assert_stopped("#[repr(C)] struct R<T>(R<[T; 1]>); #[repr(C)] struct S(R<u8>);", &reason);
    assert_stopped("macro_rules! m { () => { m!() } } #[repr(C)] struct S(m!());", &reason);
}

#[test]
fn nesting_within_the_limit_and_shared_types_are_laid_out() {
    let deep = lines(4000, |a, b| format!("#[repr(C)] struct T{a}(T{b}, u8);")) + "type T4000 = u8;";
    assert_has(&show_in(&tree(&[("lib.rs", &deep)]), &["T0"]), "4001");
    let doubling = lines(40, |a, b| format!("#[repr(C)] struct T{a}(T{b}, T{b});")) + "type T40 = u8;";
    assert_has(&show_in(&tree(&[("lib.rs", &doubling)]), &["T0"]), &(1_u64 << 40).to_string());
}

#[test]
fn deep_syntax() {
    let many = |text: &str| text.repeat(100_000);
    for ty in [
        many("*const ") + "u8",
        many("Option<") + "u8" + &many(">"),
        format!("[u8; {}1]", many("!")),
        format!("[u8; 1{}]", many(" as usize")),
    ] {
        assert_stopped(&format!("#[repr(C)] struct S({ty});"), "past the limit");
    }
    let brackets = tree(&[("lib.rs", &format!("type T = {}u8{};", many("("), many(")")))]);
    assert_has(&show_in(&brackets, &[]), &format!("more than {RUST_SYNTAX_NESTING} deep"));
}

#[test]
fn runaway_macros() {
    for rules in [
        "() => { m!(); m!(); }",
        "($($x:tt)*) => { m!($($x)* $($x)* a); }",
        "() => { mod a { m!(); } mod b { m!(); } }",
    ] {
        assert_stopped(
            &format!("macro_rules! m {{ {rules} }} m!(); #[repr(C)] struct S(Made);"),
            "the limit",
        );
    }
    assert_stopped(
        "macro_rules! m { () => { crate::n!(); } } use m as n; m!(); #[repr(C)] struct S(Made);",
        "the limit",
    );
    let many_calls = "m!();".repeat(50);
    assert_stopped(
        &format!(
            "macro_rules! m {{ ($($x:tt)*) => {{ m!($($x)* $($x)* a); }} }} {many_calls} #[repr(C)] struct S(Made);"
        ),
        "the limit",
    );
}

#[test]
fn runaway_generics_and_constants() {
    let generics = lines(40, |a, b| format!("#[repr(C)] struct G{a}<T>(G{b}<*const T>, G{b}<*mut T>);"));
    assert_stopped(
        &format!("{generics} #[repr(C)] struct G40<T>(T); #[repr(C)] struct S(G0<u8>);"),
        "instances",
    );
    let function = "const fn f(n: usize) -> usize { if n == 0 { 0 } else { f(n - 1) + f(n - 1) } }";
    assert_stopped(&format!("{function} #[repr(C)] struct S([u8; f(60)]);"), "steps");
}

#[test]
#[ignore = "slow without optimisation"]
fn modules_that_all_glob_each_other() {
    let modules = lines(6_000, |a, _| {
        format!("pub mod m{a} {{ pub use super::*; pub type A{a} = u8; }} pub use m{a}::*;")
    });
    let fields = lines(6_000, |a, _| format!("A{a},"));
    assert_has(
        &show_in(&tree(&[("lib.rs", &format!("{modules} #[repr(C)] struct S({fields});"))]), &["S"]),
        &format!("{NAME_SEARCH_STEPS} steps"),
    );
}

#[test]
fn files_without_end() {
    let directory = tree(&[("40.rs", ""), ("lib.rs", "include!(\"0.rs\");")]);
    for index in 0..40 {
        let text = format!("include!(\"{}.rs\");", index + 1).repeat(2);
        std::fs::write(directory.path().join(format!("{index}.rs")), text).unwrap();
    }
    assert_has(&show_in(&directory, &[]), "tokens, which is the limit");
    std::fs::File::create(directory.path().join("lib.rs")).unwrap().set_len(RUST_FILE_BYTES + 1).unwrap();
    assert_has(&show_in(&directory, &[]), "MiB, which is the limit");
}
