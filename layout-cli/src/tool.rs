//! Asks another program a question.

use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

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
