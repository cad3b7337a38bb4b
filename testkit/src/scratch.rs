//! Throwaway crates that depend on `target-layout`, built as a user's would be.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};

use tempfile::TempDir;

use crate::process::{cache_dir, limited, run_with_input, workspace_root};

/// A library crate in a temporary directory.
pub struct Scratch {
    dir: TempDir,
    name: String,
    edition: &'static str,
    features: &'static [&'static str],
    facade: PathBuf,
    section: &'static str,
    manifest: String,
    toolchain: Option<PathBuf>,
    /// Builds with other flags or compilers get a target directory of their own.
    cache: &'static str,
}

/// What cargo did.
pub struct Outcome {
    /// It exited with status 0.
    pub passed: bool,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
}

impl Scratch {
    /// A crate with this `src/lib.rs`.
    pub fn new(source: &str) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let scratch = Self {
            // Accents and spaces are in real paths too.
            dir: tempfile::Builder::new().prefix("scratch é ").tempdir().expect("a temporary directory"),
            // Crates that share a target directory need names of their own.
            name: format!("scratch_{}_{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed)),
            edition: "2024",
            features: &["alloc", "module"],
            facade: workspace_root().into(),
            section: "dependencies",
            manifest: String::new(),
            toolchain: None,
            cache: "scratch",
        };
        scratch.file("src/lib.rs", source)
    }

    /// Adds or replaces a file.
    pub fn file(self, path: &str, contents: impl AsRef<[u8]>) -> Self {
        let path = self.dir.path().join(path);
        std::fs::create_dir_all(path.parent().expect("a file has a parent")).expect("a writable directory");
        std::fs::write(path, contents).expect("a writable directory");
        self
    }

    /// Sets the edition.
    pub fn edition(self, edition: &'static str) -> Self {
        Self { edition, ..self }
    }

    /// Sets the features of `target-layout`, which are otherwise all on.
    pub fn features(self, features: &'static [&'static str]) -> Self {
        Self { features, ..self }
    }

    /// Depends on another copy of `target-layout`.
    pub fn facade(self, path: &Path) -> Self {
        Self { facade: path.into(), ..self }
    }

    /// Depends on `target-layout` for tests only.
    pub fn dev_dependency(self) -> Self {
        Self { section: "dev-dependencies", ..self }
    }

    /// Adds to the end of `Cargo.toml`.
    pub fn manifest(self, manifest: &str) -> Self {
        Self { manifest: manifest.into(), ..self }
    }

    /// Has bindgen write `api.h` as `bindings.rs`, in `OUT_DIR` and beside the manifest.
    pub fn with_bindgen(self) -> Self {
        let script = r#"fn main() {
            let bindings = bindgen::builder().header("api.h").formatter(bindgen::Formatter::Prettyplease).generate().unwrap();
            for directory in [".".into(), std::env::var("OUT_DIR").unwrap()] {
                bindings.write_to_file(directory + "/bindings.rs").unwrap();
            }
            println!("cargo::rerun-if-changed=api.h");
        }"#;
        let bindgen = r#"bindgen = { version = "0.73", default-features = false, features = ["runtime", "prettyplease"] }"#;
        self.manifest(&format!("[build-dependencies]\n{bindgen}")).file("build.rs", script)
    }

    /// Builds with the toolchain installed under `prefix`.
    pub fn toolchain(self, prefix: PathBuf) -> Self {
        Self { toolchain: Some(prefix), ..self }
    }

    /// Builds in a target directory of this name.
    pub fn cache(self, cache: &'static str) -> Self {
        Self { cache, ..self }
    }

    /// The crate's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The crate's directory.
    pub fn path(&self) -> &Path {
        self.dir.path()
    }

    /// `cargo check`.
    pub fn check(&self) -> Outcome {
        Outcome::of(&mut self.cargo(&["check"]))
    }

    /// rustc alone, with the dependency that cargo builds in this profile. It is given no source yet.
    pub fn rustc(&self, profile: &str) -> Command {
        let mut build =
            self.cargo(&["build", "--package=target-layout", "--message-format=json", "--profile", profile]);
        let messages = Outcome::of(&mut build).assert_passed();
        let messages =
            messages.lines().filter_map(|line| serde_json::from_str::<serde_json::Value>(line).ok());
        let built = { messages }
            .find(|message| message["target"]["name"] == "target_layout")
            .expect("cargo builds it");
        let files = built["filenames"].as_array().into_iter().flatten().filter_map(|file| file.as_str());
        let metadata = PathBuf::from({ files }.next_back().expect("a library has a file"));
        let mut command = limited("rustc", 900, 12);
        command
            .current_dir(self.path())
            .env("CARGO_MANIFEST_DIR", self.path())
            .args(["--edition", self.edition]);
        command.arg("-L").arg(metadata.parent().expect("a file has a parent"));
        command.arg(format!("--extern=target_layout={}", metadata.with_extension("rlib").display()));
        command
    }

    /// Checks `src/lib.rs` from standard input, where a macro cannot read it, as in a doctest.
    pub fn check_unseen(&self) -> Outcome {
        let source = std::fs::read_to_string(self.path().join("src/lib.rs")).expect("a library");
        let outcome = Outcome::with_input(
            self.rustc("dev").args(["-", "--crate-type=lib", "--emit=metadata"]),
            &source,
        );
        Outcome { stderr: outcome.stderr.replace("<anon>", "src/lib.rs"), ..outcome }
    }

    /// A cargo command for this crate, within limits on time and memory.
    pub fn cargo(&self, arguments: &[&str]) -> Command {
        let Self { name, edition, features, facade, section, manifest, .. } = self;
        let manifest = format!(
            "[package]\nname = \"{name}\"\nedition = \"{edition}\"\n\n[workspace]\nresolver = \"2\"\n\n\
             [features]\nextra = []\n\n[profile.dev]\ndebug = false\nincremental = false\n\n\
             [{section}]\ntarget-layout = {{ path = {facade:?}, features = {features:?} }}\n{manifest}\n"
        );
        let manifest_path = self.path().join("Cargo.toml");
        if !manifest_path.exists() {
            std::fs::write(manifest_path, manifest).expect("a writable directory");
            std::fs::copy(workspace_root().join("Cargo.lock"), self.path().join("Cargo.lock"))
                .expect("a lock file");
        }
        let program = |name: &str| {
            self.toolchain.as_ref().map_or_else(|| name.into(), |prefix| prefix.join("bin").join(name))
        };
        let mut command = limited(program("cargo"), 900, 12);
        command.args(arguments).arg("--quiet").current_dir(self.path());
        command.env("RUSTC", program("rustc")).env("CARGO_TARGET_DIR", cache_dir(self.cache));
        command.env("CARGO_TERM_COLOR", "never").env_remove("RUSTFLAGS");
        command
    }
}

impl Outcome {
    /// Runs `command`.
    pub fn of(command: &mut Command) -> Self {
        Self::with_input(command, "")
    }

    /// Runs `command` with this standard input.
    pub fn with_input(command: &mut Command, input: &str) -> Self {
        let output = run_with_input(command, input);
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { passed: output.status.success(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// Each of the compiler's errors, whole.
    pub fn errors(&self) -> Vec<String> {
        let text = format!("\n{}", self.stderr);
        let reports = text.split("\nerror").skip(1).filter(|report| {
            !report.starts_with(": could not compile") && !report.starts_with(": aborting due to")
        });
        reports
            .map(|report| format!("error{}", report.split("\nwarning").next().unwrap_or_default()))
            .collect()
    }

    /// Panics unless it passed, and gives its standard output.
    #[track_caller]
    pub fn assert_passed(self) -> String {
        assert!(self.passed, "the build failed:\n{}", self.stderr);
        self.stdout
    }

    /// Panics unless it failed with exactly one error, which holds each of `parts`.
    #[track_caller]
    pub fn assert_one_error(&self, parts: &[&str]) {
        let errors = self.errors();
        assert!(!self.passed && errors.len() == 1, "expected one error:\n{}", self.stderr);
        for part in parts {
            assert!(errors[0].contains(part), "no `{part}` in:\n{}", self.stderr);
        }
    }
}

/// Copies a file or a directory, without what builds and git have left in it.
pub fn copy_tree(from: &Path, to: &Path) {
    if from.is_file() {
        std::fs::copy(from, to).expect("a copy can be made");
        return;
    }
    std::fs::create_dir_all(to).expect("a copy can be made");
    for entry in
        std::fs::read_dir(from).expect("a copy can be made").map(|entry| entry.expect("a readable directory"))
    {
        let is_output = entry.path().join("CACHEDIR.TAG").exists() || entry.file_name() == ".git";
        if !is_output {
            copy_tree(&entry.path(), &to.join(entry.file_name()));
        }
    }
}
