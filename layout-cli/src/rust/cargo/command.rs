//! Starts cargo and rustc where no file of a stranger's can name a program for them to run.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use anyhow::{Context, Result, anyhow, bail};

use crate::tool::working_directory;

pub fn cargo_home() -> Option<PathBuf> {
    let given = std::env::var_os("CARGO_HOME").filter(|home| !home.is_empty());
    std::path::absolute(given.map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".cargo")))?).ok()
}

/// The program that a variable names, or else the one of this name.
pub fn program(variable: &str, name: &str) -> OsString {
    let given = std::env::var_os(variable).filter(|path| !path.is_empty());
    let path = given.map_or_else(|| name.into(), PathBuf::from);
    let is_path = path.components().count() > 1;
    std::path::absolute(&path).ok().filter(|_| is_path).unwrap_or(path).into()
}

pub struct Tool {
    pub command: Command,
    /// `cargo metadata`
    name: String,
}

pub fn cargo(subcommand: &str) -> Tool {
    let mut command = Command::new(program("CARGO", "cargo"));
    command.args([subcommand, "--quiet", "--color=never"]);
    // These win over the user's own configuration, which cargo reads wherever it runs.
    command.env("RUSTC", program("RUSTC", "rustc"));
    command
        .envs(["RUSTC_WRAPPER", "RUSTC_WORKSPACE_WRAPPER", "CARGO_ENCODED_RUSTFLAGS"].map(|name| (name, "")));
    command.envs(cargo_home().map(|home| ("CARGO_HOME", home)));
    Tool { command, name: format!("cargo {subcommand}") }
}

pub fn rustc() -> Tool {
    Tool { command: Command::new(program("RUSTC", "rustc")), name: "rustc".into() }
}

/// The target that rustc runs on. This program may have been built for another, such as musl's.
pub fn rustc_host() -> Result<&'static str> {
    static HOST: OnceLock<Result<String, String>> = OnceLock::new();
    let ask = || {
        let mut tool = rustc();
        tool.command.arg("--print=host-tuple");
        tool.run().map_err(|error| format!("{error:#}"))
    };
    HOST.get_or_init(ask).as_deref().map(str::trim).map_err(|error| anyhow!("{error}"))
}

impl Tool {
    /// What it printed or, if it failed, why, on one line.
    pub fn run(mut self) -> Result<String> {
        let output = self.command.current_dir(working_directory()).stdin(Stdio::null()).output();
        let output = output.with_context(|| format!("cannot run `{}`", self.name))?;
        if !output.status.success() {
            bail!("`{}` failed: {}", self.name, explain(&String::from_utf8_lossy(&output.stderr)));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}

/// Cargo's error and its root cause.
fn explain(stderr: &str) -> String {
    let error = stderr.split_once("error: ").map_or(stderr, |(_, error)| error);
    let mut causes = error.split("Caused by:").filter_map(|cause| cause.trim().lines().next());
    let first = causes.next().unwrap_or("it gave no reason");
    let root = causes.last().map(|root| format!(": {root}")).unwrap_or_default();
    format!("{first}{root}")
}
