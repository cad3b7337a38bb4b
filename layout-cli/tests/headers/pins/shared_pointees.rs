//! Derives on types that point to the same ones. What one has passed must excuse no fault of another.

use crate::project::*;

const C: &str = "struct leaf { int a; }; struct other { long long a; };
    struct first { struct leaf *p; }; struct second { struct leaf *p; }; struct third { struct other *p; };";

fn errors(leaf: &str) -> Vec<String> {
    let holder = |name| {
        format!(
            "#[derive(target_layout::TargetLayout)] #[repr(C)] #[layout(pins = \"abi.toml\")] pub struct {name} {{ p: *mut leaf }}\n"
        )
    };
    let project = Project::package("", C, &format!("targets = ['{X86_64}', '{I686}']"));
    let holders = ["first", "second", "third"].map(holder).concat();
    project.write(
        "src/lib.rs",
        format!("#![allow(warnings)] #[repr(C)] pub struct leaf {{ a: {leaf} }}\n{holders}"),
    );
    project.run("pin").exits(0);
    project.build("").errors()
}

#[test]
#[ignore = "needs libclang"]
fn each_type_fails_for_what_it_points_to() {
    for (leaf, failing) in [("i32", &["third"][..]), ("f32", &["first", "second", "third"])] {
        let errors = errors(leaf);
        assert_eq!(errors.len(), failing.len(), "{errors:#?}");
        assert!(
            errors.iter().zip(failing).all(|(error, name)| error.contains(&format!("`{name}::p`"))),
            "{errors:#?}"
        );
    }
}
