//! A copy of the main package's manifest in a temporary directory, where cargo may write a lock file.
//!
//! It keeps the package's name and version, so that its entry in `Cargo.lock` still applies. A
//! package that depended on the real one would not do: cargo drops a dependency with no library.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempDir;
use toml::{Table, Value};

use super::command::{Tool, cargo};
use super::{Config, Workspace};
use crate::paths::PathExt;
use crate::rust::manifest::Manifest;
use crate::rust::tables::{get, rebase_paths};
use crate::text_file;

const BUILT_WITH: [&str; 3] = ["dependencies", "build-dependencies", "build_dependencies"];
const TESTED_WITH: [&str; 2] = ["dev-dependencies", "dev_dependencies"];

pub struct ManifestCopy {
    /// Removes the files when dropped.
    _temporary: Option<TempDir>,
    directory: PathBuf,
}

impl ManifestCopy {
    pub fn new(main: &Manifest, workspace: &Workspace, config: &Config, for_tests: bool) -> Result<Self> {
        let temporary = tempfile::tempdir().context("cannot make a temporary directory")?;
        let directory = std::path::absolute(temporary.path())?;
        let manifest = manifest(main, workspace, &directory, for_tests);
        Ok(Self {
            _temporary: Some(temporary),
            ..Self::in_directory(directory, &manifest, Some(workspace), config)?
        })
    }

    /// Any package, with this workspace's lock file, in a directory that stays.
    pub fn in_directory(
        directory: PathBuf,
        manifest: &Table,
        workspace: Option<&Workspace>,
        config: &Config,
    ) -> Result<Self> {
        // Cargo keeps what rustc told it here, for the next command.
        std::fs::create_dir_all(directory.join("target"))
            .with_context(|| format!("cannot write to {}", directory.display()))?;
        let this = Self { _temporary: None, directory };
        this.write("Cargo.toml", &manifest.to_string())?;
        this.write("config.toml", &config.for_resolution().to_string())?;
        if let Some(lock) = workspace.map(|it| it.directory.join("Cargo.lock")).filter(|lock| lock.is_file())
        {
            let text =
                text_file::read_text(&lock).with_context(|| format!("cannot read {}", lock.display()))?;
            this.write("Cargo.lock", &text)?;
        }
        Ok(this)
    }

    /// A file that has this text already keeps its time, so that cargo does not build again.
    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.directory.join(name);
        match std::fs::read(&path) {
            Ok(old) if old == text.as_bytes() => Ok(()),
            _ => Ok(std::fs::write(path, text)?),
        }
    }

    pub fn cargo(&self, subcommand: &str) -> Tool {
        self.cargo_in(&self.directory, subcommand)
    }

    /// For the package in another directory, with this one's configuration.
    pub fn cargo_in(&self, package: &Path, subcommand: &str) -> Tool {
        let mut tool = cargo(subcommand);
        tool.command.arg("--manifest-path").arg(package.join("Cargo.toml"));
        tool.command.arg("--config").arg(self.directory.join("config.toml"));
        let output = self.directory.join("target");
        tool.command.env("CARGO_TARGET_DIR", &output).env("CARGO_BUILD_BUILD_DIR", &output);
        tool
    }
}

fn manifest(main: &Manifest, workspace: &Workspace, own_directory: &Path, for_tests: bool) -> Table {
    // A path back to the main package must lead to the copy, or there would be two.
    let resolve = |base: &Path, path: &str| {
        let path = base.join(path);
        if path.real().is_ok_and(|path| path == main.directory) { own_directory.into() } else { path }
    };
    let lists: Vec<_> = BUILT_WITH.into_iter().chain(TESTED_WITH.into_iter().filter(|_| for_tests)).collect();
    let dependencies = |from: &Table| {
        let mut kept = from.clone();
        kept.retain(|key, _| lists.contains(&key));
        rebase_paths(&mut kept, &["*", "*", "path"], &|path| resolve(&main.directory, path));
        kept
    };
    let mut manifest = dependencies(&main.table);
    let platforms = main.table.get("target").and_then(Value::as_table).into_iter().flatten();
    let platforms =
        platforms.filter_map(|(key, own)| Some((key.clone(), dependencies(own.as_table()?).into())));
    manifest.insert("target".into(), Value::Table(platforms.collect()));
    copy(&main.table, &["features"], &mut manifest);
    copy(&main.table, &["cargo-features"], &mut manifest);

    let name = &*main.package.name;
    let version = &*main.package.version;
    let resolver = workspace.resolver();
    let mut package = toml::toml! { name = name version = version };
    copy(&main.table, &["package", "edition"], &mut package);
    copy(&main.table, &["package", "rust-version"], &mut package);
    let mut shared = toml::toml! { resolver = resolver };
    copy(&workspace.manifest, &["workspace", "dependencies"], &mut shared);
    copy(&workspace.manifest, &["workspace", "package"], &mut shared);
    manifest.extend(toml::toml! { package = package workspace = shared lib = { path = "lib.rs" } });
    let in_workspace = |path: &str| resolve(&workspace.directory, path);
    rebase_paths(&mut manifest, &["workspace", "dependencies", "*", "path"], &in_workspace);
    add_overrides(&mut manifest, workspace, &in_workspace);
    manifest
}

/// Adds the workspace's `[patch]` and `[replace]`, with their paths rewritten.
pub(super) fn add_overrides(manifest: &mut Table, workspace: &Workspace, resolve: &dyn Fn(&str) -> PathBuf) {
    for keys in [&["patch", "*", "*", "path"][..], &["replace", "*", "path"]] {
        copy(&workspace.manifest, &keys[..1], manifest);
        rebase_paths(manifest, keys, resolve);
    }
}

/// Copies what these keys lead to, under the last of them.
fn copy(from: &Table, keys: &[&str], into: &mut Table) {
    into.extend(keys.last().zip(get(from, keys)).map(|(key, value)| (key.to_string(), value.clone())));
}
