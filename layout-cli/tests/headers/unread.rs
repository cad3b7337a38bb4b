//! Rust source that could not be read may hide a wrong type, so it is no pass.

use crate::project::*;

const C: &str = "struct Seen { short a; }; struct Hidden { double b; };";
const SEEN: &str = "#[repr(C)] pub struct Seen { a: i16 }";

#[test]
#[ignore = "needs libclang"]
fn what_may_hide_a_type_is_status_2_unless_types_are_named_or_it_is_skipped() {
    for (hiding, module) in [
        ("mod absent;", "absent"),
        ("mod made { include!(concat!(env!(\"OUT_DIR\"), \"/made.rs\")); }", "made"),
        ("include!(\"absent.rs\");", "crate"),
        ("mod a { other::wrap! { pub union Hidden { b: u8 } } }", "crate::a"),
        ("other::wrap! { struct [<Hid den>] { b: u8 } }", "crate"),
        ("other::wrap! { mod more; }", "crate"),
        ("macro_rules! again { () => { again!(); } } again!();", "crate"),
        ("#[repr(C)] pub strukt Hidden { b: u8 }", "crate"),
    ] {
        let project = Project::pair(&format!("{hiding}\n{SEEN}"), C);
        project.check("").exits(2).prints("lib.rs:1:").prints("1 checked");
        project.run("show lib.rs").exits(2).prints("struct Seen").complains("lib.rs:1:");
        project.check("Seen").exits(0);
        project.run("show lib.rs Seen").exits(0);
        project.check(&format!("--skip {module}=generated")).exits(0).prints("skipped, generated");
        project.check("--skip Other=elsewhere").exits(2);
    }
}

#[test]
#[ignore = "needs libclang"]
fn each_type_that_a_macro_shows_may_be_skipped_by_name() {
    let rust = format!("{SEEN} other::wrap! {{ struct A; enum B {{}} }} other::wrap! {{ struct C; }}");
    let project = Project::pair(&rust, C);
    project.check("--skip A --skip B").exits(2).prints("1 unresolved");
    project.check("--skip A --skip C").exits(2).prints("1 unresolved");
    project.check("--skip A --skip B --skip C").exits(0).prints("3 skipped");
}

#[test]
fn a_macro_that_shows_no_type_is_a_warning() {
    let project = Project::pair(&format!("{SEEN} other::lazy! {{ static ref ALL: Set = a.union(b); }}"), "");
    project.run("show lib.rs").exits(0).complains("warning: lib.rs:1:");
}

#[test]
fn a_macro_that_calls_itself_in_a_body_is_refused_at_the_limit() {
    for calls in ["again!();", "again!(); again!();"] {
        let rust = format!(
            "macro_rules! again {{ () => {{ fn f() {{ extern \"C\" {{}} {calls} }} }} }} again!(); {SEEN}"
        );
        let project = Project::new(&[("Cargo.toml", "[package]\nname = 'again'"), ("src/lib.rs", &rust)]);
        project.run("breaking --baseline .").exits(2).prints("src/lib.rs:1:");
    }
}
