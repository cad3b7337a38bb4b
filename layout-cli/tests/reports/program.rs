//! Runs the program on files in a directory of its own.

use std::path::PathBuf;
use std::process::{Command, Output};

use serde_json::Value;

pub const X86_64: &str = "x86_64-unknown-linux-gnu";
pub const I686: &str = "i686-unknown-linux-gnu";
pub const S390X: &str = "s390x-unknown-linux-gnu";
pub const WINDOWS: &str = "x86_64-pc-windows-msvc";

pub const PACKET: &str = "#[repr(C)]\npub struct Packet { tag: u32, stamp: u64, last: u8 }\n";

pub struct Dir(tempfile::TempDir);

impl Dir {
    /// A directory with `lib.rs` in it.
    pub fn with_rust(source: &str) -> Self {
        Self::with("lib.rs", source)
    }

    pub fn with(name: &str, contents: impl AsRef<[u8]>) -> Self {
        Self(tempfile::tempdir().unwrap()).and(name, contents)
    }

    pub fn and(self, name: &str, contents: impl AsRef<[u8]>) -> Self {
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The program with these space-separated arguments, under a cap on time and memory.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = testkit::process::limited(env!("CARGO_BIN_EXE_target-layout"), 120, 2);
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        command.env_remove("NO_COLOR").env_remove("CLICOLOR").env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.command(arguments).output().unwrap().into()
    }
}

#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Run {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{:.4000}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no `{text}` in:\n{:.4000}", self.stdout);
        self
    }

    /// Some line of standard output has just these words, however they are spaced.
    #[track_caller]
    pub fn has_line(self, words: &str) -> Self {
        let found = self.stdout.lines().any(|line| line.split_whitespace().eq(words.split_whitespace()));
        assert!(found, "no line `{words}` in:\n{:.4000}", self.stdout);
        self
    }

    #[track_caller]
    pub fn complains(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no `{text}` in:\n{}", self.stderr);
        self
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}
