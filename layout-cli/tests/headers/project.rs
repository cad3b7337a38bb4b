//! A directory of files to run the program in.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;
use testkit::process::limited;

pub const X86_64: &str = "x86_64-unknown-linux-gnu";
pub const I686: &str = "i686-unknown-linux-gnu";
pub const AARCH64: &str = "aarch64-unknown-linux-gnu";
pub const S390X: &str = "s390x-unknown-linux-gnu";
pub const MINGW: &str = "x86_64-pc-windows-gnu";
pub const MSVC: &str = "x86_64-pc-windows-msvc";

/// The oldest libclang that we support, or the one that `OLDEST_LIBCLANG` names.
pub fn oldest_libclang() -> PathBuf {
    std::env::var_os("OLDEST_LIBCLANG").map_or("/usr/lib/llvm-14/lib".into(), PathBuf::from)
}

pub struct Project(tempfile::TempDir);

pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    /// Its path has spaces and accents, so that every test tries them.
    pub fn new(files: &[(&str, &str)]) -> Self {
        let project = Self(tempfile::Builder::new().prefix("dépôt d'essai ").tempdir().unwrap());
        files.iter().for_each(|(name, text)| project.write(name, text));
        project
    }

    /// `lib.rs` and `api.h`.
    pub fn pair(rust: &str, c: &str) -> Self {
        Self::new(&[("lib.rs", rust), ("api.h", c)])
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name)).unwrap()
    }

    /// The program, under a cap on time and memory, with arguments split at spaces.
    pub fn command(&self, args: &str) -> Command {
        let mut command = limited(env!("CARGO_BIN_EXE_target-layout"), 200, 8);
        // Each thread's arena takes address space, which is what the cap counts.
        command.env("MALLOC_ARENA_MAX", "2").env_remove("GITHUB_WORKSPACE");
        command.current_dir(self.path()).args(args.split_whitespace());
        command
    }

    pub fn run(&self, args: &str) -> Run {
        Run::of(&mut self.command(args))
    }

    /// Checks `lib.rs` against `api.h`.
    pub fn check(&self, args: &str) -> Run {
        self.run(&format!("check lib.rs --header api.h {args}"))
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no `{text}` in\n{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn complains(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no `{text}` in\n{}", self.stderr);
        self
    }

    /// The report on each target.
    #[track_caller]
    pub fn targets(&self) -> Vec<Value> {
        let json: Value = serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("{}", self.stderr));
        json["targets"].as_array().unwrap().clone()
    }
}

/// Each mismatched type's first cause, as `Type` or `Type.field`.
pub fn first_causes(report: &Value) -> Vec<String> {
    let firsts = report["mismatches"].as_array().unwrap().iter().filter(|it| it["first"] == true);
    let name = |it: &Value| {
        [&it["type"], &it["field"]].iter().filter_map(|part| part.as_str()).collect::<Vec<_>>().join(".")
    };
    firsts.map(name).collect()
}
