//! The manual's settings and CI job, as they are written.

use std::process::Command;

use testkit::process::{path_from_env, stdout_of, workspace_root};

use super::{package, path_with, programs};
use crate::project::*;

/// The first fenced block of a page that has this text.
fn block(page: &str, text: &str) -> String {
    let page =
        std::fs::read_to_string(workspace_root().join("docs").join(page)).unwrap().replace("\r\n", "\n");
    let found = page.split("```").skip(1).step_by(2).find(|block| block.contains(text)).unwrap();
    found.split_once('\n').unwrap().1.into()
}

/// Runs the job's steps. Those that install are held to what this machine was given in their place.
fn run_job(project: &Project) -> Vec<i32> {
    let job = block("setup.md", "runs-on:");
    let mut path = vec![programs()];
    let mut statuses = Vec::new();
    for step in job.lines().filter_map(|line| line.trim().strip_prefix("- run: ")) {
        if let Some((_, packages)) = step.split_once("apt-get install --yes ") {
            let others = packages.split(' ').filter(|name| !name.starts_with("libclang"));
            others.for_each(|name| drop(stdout_of(Command::new("dpkg").args(["--status", name]))));
        } else if step == "pipx install ziglang" {
            path.push(path_from_env("ZIG_BIN"));
        } else if step.starts_with("cargo install") {
            assert!(step.contains("--git"), "no registry has it");
        } else {
            let mut shell = Command::new("sh");
            shell.args(["-c", step]).current_dir(project.path()).env("PATH", path_with(&path));
            statuses.push(Run::of(shell.env_remove("GITHUB_STEP_SUMMARY")).status);
        }
    }
    statuses
}

#[test]
#[ignore = "needs libclang, zig and Debian's cross headers"]
fn the_ci_job_passes_with_the_manuals_settings_until_the_header_changes() {
    let header = "#include <stdio.h>\nstruct Event { int kind; unsigned flags; long len; FILE *log; };
        struct _stat64 { long long size; };";
    let rust = "use core::ffi::*;
        #[repr(C)] pub struct Event { ty: c_int, flags: c_uint, len: c_long, log: *mut c_void }
        #[repr(C)] pub struct stat { size: c_longlong } #[repr(C)] pub struct Legacy(u8);";
    for page in ["setup.md", "headers.md"] {
        let manifest = package("app", &block(page, "[package.metadata.target-layout]"));
        let project =
            Project::new(&[("Cargo.toml", &manifest), ("src/lib.rs", rust), ("vendor/api.h", header)]);
        Run::of(&mut super::with_zig(project.command("pin"))).exits(0);
        assert_eq!(run_job(&project), [0, 0], "{page}");
        project.write("vendor/api.h", header.replace("long len", "short len"));
        assert_eq!(run_job(&project), [1, 1], "{page}");
    }
}
