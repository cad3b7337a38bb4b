//! The packages and files that the rows work on, under `benches/target/scratch`.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use anyhow::{Context, Result};
use testkit::process::{stdout_of, workspace_root};

use crate::measure::{self, Cost};

pub fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("target/scratch")
}

/// Writes a file unless it has this text already, so that what depends on it stays built.
pub fn file(name: &str, text: &str) -> Result<PathBuf> {
    let path = root().join(name);
    if fs::read_to_string(&path).ok().as_deref() != Some(text) {
        fs::create_dir_all(path.parent().unwrap_or(&path))?;
        fs::write(&path, text)?;
    }
    Ok(path)
}

fn script(name: &str, commands: &str) -> Result<PathBuf> {
    let path = file(name, &format!("#!/bin/sh\n{commands}"))?;
    fs::set_permissions(&path, PermissionsExt::from_mode(0o755))?;
    Ok(path)
}

/// cargo, with no compiler cache and nothing incremental.
pub fn cargo(dir: &Path, target_dir: &Path, arguments: &[&str]) -> Command {
    let mut cargo = Command::new("cargo");
    cargo.arg("--quiet").args(arguments).current_dir(dir);
    cargo.env("CARGO_TARGET_DIR", target_dir).env("CARGO_INCREMENTAL", "0").env("RUSTC_WRAPPER", "");
    cargo
}

/// Builds the `target-layout` program as `cargo install` would, and gives a command that runs it.
pub fn program() -> Result<impl Fn() -> Command> {
    let target_dir = workspace_root().join("target");
    measure::run(&mut cargo(
        workspace_root(),
        &target_dir,
        &["build", "--release", "--package", "target-layout-cli"],
    ))?;
    Ok(move || Command::new(target_dir.join("release/target-layout")))
}

/// The manifest line of someone who uses the derive.
pub fn derive_dependency() -> String {
    format!("target-layout = {{ path = {:?} }}", workspace_root())
}

/// A generated cargo package, with its dependencies downloaded.
pub struct Package {
    dir: PathBuf,
}

impl Package {
    /// `dependencies` continue the `[dependencies]` table.
    pub fn new(name: &str, dependencies: &str, files: &[(&str, &str)]) -> Result<Self> {
        let manifest = format!(
            "[package]\nname = \"{name}\"\nedition = \"2021\"\n[workspace]\n[dependencies]\n{dependencies}\n"
        );
        for (path, text) in [("Cargo.toml", manifest.as_str())].iter().chain(files) {
            file(&format!("{name}/{path}"), text)?;
        }
        let package = Self { dir: root().join(name) };
        measure::run(&mut package.cargo(&["fetch"]))?;
        Ok(package)
    }

    /// A library whose dependencies are built, and which is known to pass `cargo check`.
    pub fn checked(name: &str, dependencies: &str, source: &str) -> Result<Self> {
        let package = Self::new(name, dependencies, &[("src/lib.rs", source)])?;
        measure::run(&mut package.cargo(&["check"]))?;
        Ok(package)
    }

    /// A copy of a published library, with more at the end of its manifest and of its root.
    pub fn copy_of(published: &Path, name: &str, manifest: &str, source: &str) -> Result<Self> {
        let package = Self { dir: root().join(name) };
        testkit::scratch::copy_tree(published, &package.dir);
        for (path, more) in [("Cargo.toml", &*format!("[workspace]\n{manifest}")), ("src/lib.rs", source)] {
            fs::write(package.dir.join(path), fs::read_to_string(published.join(path))? + "\n" + more)?;
        }
        measure::run(&mut package.cargo(&["fetch"]))?;
        Ok(package)
    }

    pub fn path(&self) -> &Path {
        &self.dir
    }

    /// Checks this library as cargo does for a dependent: it is no primary package, and its lints are capped.
    pub fn recheck_as_dependency(&self) -> Result<Cost> {
        let wrapper = script("as-dependency", "unset CARGO_PRIMARY_PACKAGE\nexec \"$@\" --cap-lints allow")?;
        self.touch("src/lib.rs")?;
        measure::run(self.cargo(&["check", "--offline"]).env("RUSTC_WORKSPACE_WRAPPER", wrapper))
    }

    fn touch(&self, edited: &str) -> Result<()> {
        Ok(fs::File::options().append(true).open(self.dir.join(edited))?.set_modified(SystemTime::now())?)
    }

    /// Runs cargo as after an edit of `edited`. All packages share their built dependencies.
    pub fn after_edit(&self, edited: &str, subcommand: &str) -> Result<Cost> {
        self.touch(edited)?;
        measure::run(&mut self.cargo(&[subcommand, "--offline"]))
    }

    /// Checks this crate alone.
    pub fn recheck(&self) -> Result<Cost> {
        self.after_edit("src/lib.rs", "check")
    }

    /// The same with rustc's incremental cache, after a constant at the end has changed.
    pub fn recheck_incrementally(&self) -> Result<Cost> {
        measure::run(&mut self.edited(true)?)
    }

    fn edited(&self, is_incremental: bool) -> Result<Command> {
        const EDITED: &str = "\npub const EDITED: u128 = ";
        let path = self.dir.join("src/lib.rs");
        let now = SystemTime::UNIX_EPOCH.elapsed()?.as_nanos();
        let source = fs::read_to_string(&path)?;
        fs::write(&path, format!("{}{EDITED}{now};", source.split(EDITED).next().unwrap_or_default()))?;
        let mut cargo = self.cargo(&["check", "--offline"]);
        cargo.env("CARGO_INCREMENTAL", if is_incremental { "1" } else { "0" });
        Ok(cargo)
    }

    /// How many instructions rustc takes to check this crate again, as valgrind counts them.
    pub fn instructions(&self, is_incremental: bool) -> Result<u64> {
        let counts = self.dir.join("counts");
        let rustc = stdout_of(Command::new("rustc").arg("--print=sysroot"));
        let valgrind = "shift\nexec valgrind -q --tool=cachegrind --cache-sim=no --cachegrind-out-file=\"$COUNTS\" \"$REAL_RUSTC\" \"$@\"";
        let wrapper = script("count-instructions", valgrind)?;
        // Under another wrapper cargo starts another cache.
        for _ in 0..=usize::from(is_incremental) {
            let mut cargo = self.edited(is_incremental)?;
            cargo.env("RUSTC_WORKSPACE_WRAPPER", &wrapper).env("COUNTS", &counts);
            measure::run(cargo.env("REAL_RUSTC", format!("{}/bin/rustc", rustc.trim())))?;
        }
        let counts = fs::read_to_string(counts)?;
        Ok(counts.rsplit_once("summary: ").context("valgrind gave no summary")?.1.trim().parse()?)
    }

    /// Runs cargo with nothing built.
    pub fn cold(&self, subcommand: &str) -> Result<Cost> {
        let target_dir = self.dir.join("cold");
        if target_dir.exists() {
            fs::remove_dir_all(&target_dir)?;
        }
        measure::run(&mut cargo(&self.dir, &target_dir, &[subcommand, "--offline"]))
    }

    fn cargo(&self, arguments: &[&str]) -> Command {
        cargo(&self.dir, &root().join("built"), arguments)
    }
}
