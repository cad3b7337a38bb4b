//! From a clone of a crate to a verdict.

mod build_scripts;
mod init;
mod init_choices;
mod init_published;
mod manual;
mod pkg_config;
mod published;
mod system_headers;
mod workspaces;

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;
use testkit::process::path_from_env;

use crate::project::Run;

const MACOS: &str = "aarch64-apple-darwin";

fn package(name: &str, rest: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"1.2.3\"\nedition = \"2021\"\n{rest}")
}

/// `PATH`, with these in front.
fn path_with(directories: &[PathBuf]) -> OsString {
    let old = std::env::var_os("PATH").unwrap();
    std::env::join_paths(directories.iter().cloned().chain(std::env::split_paths(&old))).unwrap()
}

fn with_zig(mut command: Command) -> Command {
    command.env("PATH", path_with(&[path_from_env("ZIG_BIN")]));
    command
}

/// The directory of the two programs.
fn programs() -> PathBuf {
    PathBuf::from(env!("CARGO_BIN_EXE_cargo-target-layout")).parent().unwrap().into()
}

/// The size of the first type that was shown as JSON, on each target.
#[track_caller]
fn sizes(run: &Run) -> Vec<u64> {
    let size =
        |target: &Value| target["types"][0]["size"].as_u64().unwrap_or_else(|| panic!("{}", run.stderr));
    run.targets().iter().map(size).collect()
}
