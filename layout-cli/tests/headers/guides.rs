//! Follows each guide in `docs/guides` as a reader would.
//!
//! A block that starts with a comment is a file, and the comment is its path. In a `console` block, each `$`
//! line is run. It must print the lines after it, in order; `…` stands for any text.

use std::path::Path;

use testkit::process::{cache_dir, limited, workspace_root};

use crate::project::*;

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn run(project: &Project, command: &str) -> Run {
    let programs = Path::new(env!("CARGO_BIN_EXE_target-layout")).parent().unwrap();
    let mut shell = limited("sh", 900, 12);
    shell
        .args(["-c", &format!("exec 2>&1; {}", command.replace("CHECKOUT", "\"$CHECKOUT\""))])
        .current_dir(project.path());
    shell.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));
    shell.env("CHECKOUT", workspace_root()).env("CARGO_TARGET_DIR", cache_dir("scratch"));
    for role in ["AUTHOR", "COMMITTER"] {
        shell
            .env(format!("GIT_{role}_NAME"), "test")
            .env(format!("GIT_{role}_EMAIL"), "test@example.invalid");
    }
    Run::of(shell.env("CARGO_TERM_COLOR", "never").env_remove("RUSTFLAGS").env_remove("GITHUB_WORKSPACE"))
}

fn follow(guide: &str) {
    let page = std::fs::read_to_string(workspace_root().join(format!("docs/guides/{guide}.md"))).unwrap();
    let manifest = format!(
        "[package]\nname = 'guide-{guide}'\nedition = '2021'\n[profile.dev]\ndebug = false\nincremental = false\n"
    );
    let project = Project::new(&[("Cargo.toml", &manifest)]);
    project.write("Cargo.lock", std::fs::read(workspace_root().join("Cargo.lock")).unwrap());
    run(&project, "git init --quiet").exits(0);
    let mut commands = 0;
    for block in page.replace("\r\n", "\n").split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        if let Some(comment) = text.strip_prefix("// ") {
            project.write(comment.lines().next().unwrap(), text);
        }
        for example in format!("\n{text}").split("\n$ ").skip(1).filter(|_| language == "console") {
            let (command, shown) = example.split_once('\n').unwrap_or((example, ""));
            let run = run(&project, command);
            let must_fail =
                ["error:", "mismatch:", "break:", "cause at"].iter().any(|sign| shown.contains(sign));
            assert_eq!(run.status != 0, must_fail, "{command}\n{}", run.stdout);
            let printed = words(&run.stdout);
            let mut rest = printed.as_str();
            for part in shown.split('…').map(words) {
                rest = rest.split_once(&part).unwrap_or_else(|| panic!("{command}\n{}", run.stdout)).1;
            }
            commands += 1;
        }
    }
    assert!(commands >= 3);
}

#[test]
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
fn sharing_a_struct() {
    follow("sharing");
}

#[test]
#[ignore = "needs libclang"]
fn keeping_bindings_right() {
    follow("bindings");
}

#[test]
#[cfg(unix)]
fn keeping_an_exported_abi_stable() {
    follow("exports");
}
