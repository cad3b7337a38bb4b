//! Every item that a crate declares is in one count.

use serde_json::{Value, json};

use crate::project::*;

/// The states of one kind of item that are not 0, after asserting that they add up.
fn states(report: &Value, kind: &str) -> Value {
    let mut states = report["items"][kind].as_object().unwrap().clone();
    let total = states.remove("total").unwrap();
    assert_eq!(total, states.values().map(|count| count.as_u64().unwrap()).sum::<u64>());
    states.retain(|_, count| count != 0);
    states.into()
}

#[test]
#[ignore = "needs libclang"]
fn the_states_add_up_to_what_the_source_declares() {
    let rust = r#"extern "C" {
            fn right(); fn wrong(_: i32); fn absent(); fn excused(_: i32);
            #[cfg(feature = "extra")] fn optional(); #[cfg(windows)] fn elsewhere();
        }
        pub const SHARED: i32 = 1; pub const OWN: i32 = 2;"#;
    let c = "void right(void), wrong(void), excused(void);\n#define SHARED 1";
    let project =
        Project::package(rust, c, &format!("targets = ['{X86_64}']\nskip = {{ excused = 'known' }}"));
    let report = project.run("check --format json").exits(1).targets().remove(0);
    assert_eq!(
        states(&report, "function"),
        json!({"equal": 1, "differs": 1, "refused": 1, "skipped": 1, "behind_features": 1, "for_other_builds": 1})
    );
    assert_eq!(states(&report, "constant"), json!({"equal": 1, "rusts_own": 1}));
    let text = project.run("check").stdout;
    let last = text.lines().last().unwrap();
    assert!(last.contains("functions: 1 of 6 equal") && last.contains("constants: 1 of 2 equal"), "{last}");
}

#[test]
#[ignore = "needs libclang"]
fn an_item_under_an_attribute_macro_is_refused_until_the_macro_is_called_inert() {
    let rust = "#[other::traced] #[repr(C)] pub struct table { call: extern \"C\" fn(i32) }";
    let project = Project::pair(rust, "struct table { void (*call)(int); };");
    project.check("").exits(2).prints("inert-attributes");
    project.write("layout.toml", "inert-attributes = ['traced']");
    project.check("--config layout.toml").exits(0).prints("types: 1 of 1 equal");
    project.write("lib.rs", rust.replace("i32", "f32"));
    project.check("--config layout.toml").exits(1);
}

#[test]
#[ignore = "needs libclang"]
fn a_headers_text_is_no_workflow_command_on_either_stream() {
    let rust = "pub const NAME: &str = \"a\"; #[repr(C)] pub struct s { a: i32 }";
    for header in [
        "#define NAME \"\\n::set-output name=a::b\\n##[error]c\"\nstruct s { int a; };",
        "struct s {\n::stop-commands::a\n};\n#error ##[error]c",
        "#line 1 \"\\n::add-mask::a\"\nstruct s { long a; };",
    ] {
        for format in ["text", "github"] {
            let run = Project::pair(rust, header).check(&format!("--format {format}"));
            assert_ne!(run.status, 0);
            let is_command = |line: &&str| {
                let line = line.trim_start();
                let is_ours = ["::error", "::warning", "::notice"].iter().any(|it| line.starts_with(it));
                !is_ours && (line.starts_with("::") || line.contains("##["))
            };
            assert_eq!(run.stdout.lines().chain(run.stderr.lines()).find(is_command), None);
        }
    }
}

#[test]
#[ignore = "needs libclang"]
fn constants_that_only_another_target_can_reach_are_that_targets() {
    let modules = "mod arm { pub const SIZE: i32 = 12; } #[cfg(target_arch = \"arm\")] pub use arm::*;
        mod x86 { pub mod x86 { pub const SIZE: i32 = 16; } pub mod x86_64 { pub const SIZE: i32 = 32; } }
        #[cfg(target_arch = \"x86\")] pub use x86::x86::*; #[cfg(target_arch = \"x86_64\")] pub use x86::x86_64::*;";
    let header = "#define SIZE (sizeof(long) * 4)";
    for target in [X86_64, I686] {
        let report = Project::pair(modules, header).check(&format!("-t {target} --format json")).exits(0);
        assert_eq!(states(&report.targets()[0], "constant"), json!({"equal": 1, "for_other_builds": 2}));
    }
    for (old, new) in [
        ("mod arm", "pub mod arm"),
        ("mod arm", "fn size() -> i32 { arm::SIZE } mod arm"),
        ("mod arm", "use arm as other; mod arm"),
        ("mod arm {", "mod arm { #[no_mangle] fn size() -> i32 { SIZE }"),
        ("mod arm", "macro_rules! size { () => { crate::arm::SIZE } } mod arm"),
        ("mod arm", "pub use x86::*; mod arm"),
        ("mod arm", "pub use x86::{x86 as other}; mod arm"),
        ("mod arm", "mod private { const SIZE: i32 = 1; } mod arm"),
    ] {
        Project::pair(&modules.replacen(old, new, 1), header).check(&format!("-t {X86_64}")).exits(1);
    }
}
