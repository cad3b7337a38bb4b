//! Running other programs.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};

/// What it printed, if it succeeded.
pub fn output_of(command: &mut Command) -> Result<Output> {
    let name = command.get_program().to_string_lossy().into_owned();
    let output = command.stdin(Stdio::null()).output().with_context(|| format!("cannot run `{name}`"))?;
    ensure!(output.status.success(), "`{name}` failed: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(output)
}

/// Cargo, rustup and zig look for their configuration here and above, and nothing is above a root.
pub fn working_directory() -> PathBuf {
    let temporary = std::path::absolute(std::env::temp_dir()).unwrap_or_else(|_| "/".into());
    temporary.ancestors().last().unwrap_or(&temporary).into()
}

/// What gives a C compiler more directories: for both languages, for C, and for C++.
pub const INCLUDE_VARIABLES: [&str; 3] = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"];

/// The variables that loading libclang changes, as they were when this was first called.
pub fn original_environment() -> &'static [(&'static str, Option<OsString>)] {
    static SAVED: OnceLock<Vec<(&str, Option<OsString>)>> = OnceLock::new();
    let names = INCLUDE_VARIABLES.into_iter().chain(["LIBCLANG_PATH", "LIBCLANG_NOTHREADS"]);
    SAVED.get_or_init(|| names.map(|name| (name, std::env::var_os(name))).collect())
}

/// Gives another program the environment that this one was started with.
pub fn restore_environment(command: &mut Command) {
    for (name, value) in original_environment() {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
}
