//! Running other programs, within limits.

use std::ffi::OsStr;
use std::io::{Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

/// A command that is stopped after `seconds` and may map at most `gib` GiB.
///
/// The limits need `timeout` and `ulimit -v`, so they hold on Linux only.
pub fn limited(program: impl AsRef<OsStr>, seconds: u32, gib: u32) -> Command {
    if !cfg!(target_os = "linux") {
        return Command::new(program);
    }
    let mut command = Command::new("sh");
    let script = format!("ulimit -v {}; exec timeout {seconds} \"$@\"", u64::from(gib) << 20);
    command.args(["-c", &script, "sh"]).arg(program);
    command
}

/// Runs `command` with `input` as its standard input.
pub fn run_with_input(command: &mut Command, input: &str) -> Output {
    let mut file = tempfile::tempfile().expect("a temporary file");
    file.write_all(input.as_bytes()).and_then(|()| file.rewind()).expect("room for a temporary file");
    command.stdin(file).output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"))
}

/// The standard output of a command that must succeed.
pub fn stdout_of(command: &mut Command) -> String {
    stdout_with_input(command, "")
}

/// The same, with `input` as its standard input.
pub fn stdout_with_input(command: &mut Command, input: &str) -> String {
    let output = run_with_input(command, input);
    assert!(output.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).into_owned()
}

/// The root of this repository.
pub fn workspace_root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("testkit is inside the workspace")
}

/// A directory under `target/` that lasts from run to run, for what is slow to build.
pub fn cache_dir(name: &str) -> PathBuf {
    let dir = workspace_root().join("target/testkit").join(name);
    std::fs::create_dir_all(&dir).expect("a writable target directory");
    dir
}

/// The path in an environment variable that `.ci/run` sets, such as a second toolchain.
pub fn path_from_env(variable: &str) -> PathBuf {
    std::env::var_os(variable).unwrap_or_else(|| panic!("set {variable}; `source .ci/tools` does")).into()
}
