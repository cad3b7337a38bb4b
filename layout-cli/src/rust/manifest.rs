//! The main package's `Cargo.toml`. A crate whose types need no dependency is read with this alone.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use cargo_toml::{Dependency, DepsSet, OptionalFile};
use toml::{Table, Value};

use super::cargo::Workspace;
use super::package::Package;
use super::tables::{get, read_table};
use crate::paths::PathExt;

pub struct Manifest {
    pub package: Package,
    /// Canonical.
    pub directory: PathBuf,
    /// As it is written.
    pub table: Table,
    /// With what it inherits, and the targets that cargo would find.
    pub complete: cargo_toml::Manifest,
    workspace: OnceCell<Result<Workspace, String>>,
    dependency_names: OnceCell<BTreeSet<String>>,
}

impl Manifest {
    pub fn read(path: &Path) -> Result<Self> {
        let table = read_table(path)?;
        let beside = path.parent().unwrap_or(Path::new(""));
        let directory = beside.join(".").real()?;
        let mut complete = typed(&table).with_context(|| format!("cannot parse {}", path.display()))?;
        // Where cargo cannot say, the nearest workspace is inherited from.
        let found =
            complete.needs_workspace_inheritance().then(|| Workspace::of(&directory, &table).ok()).flatten();
        let root =
            found.as_ref().map(|it| typed(&it.manifest)).transpose().context("cannot parse the workspace")?;
        let root = root.as_ref().zip(found.as_ref().map(|it| it.directory.as_path()));
        (complete.complete_from_path_and_workspace(&directory.join("Cargo.toml"), root))
            .with_context(|| format!("cannot use {}", path.display()))?;
        let Some(own) = &complete.package else {
            match complete.workspace.map(|workspace| workspace.members).unwrap_or_default().join(", ") {
                none if none.is_empty() => bail!("{} has no `[package]` with a name", path.display()),
                members => {
                    bail!(
                        "{} is a workspace; give `-p NAME`, or the directory of a member: {members}",
                        path.display()
                    )
                }
            }
        };
        let main_program = complete.bin.iter().find(|bin| bin.path.as_deref() == Some("src/main.rs"));
        let product = complete.lib.as_ref().or(main_program).or(complete.bin.first());
        let edition = *own.edition.get()?;
        let package = Package {
            name: own.name.clone(),
            version: own.version.get()?.to_string(),
            manifest: path.into(),
            crate_name: product.and_then(|it| it.name.as_ref()).unwrap_or(&own.name).replace('-', "_"),
            root: product
                .and_then(|it| Some((beside.join(it.path.as_ref()?), it.edition.unwrap_or(edition)))),
            links: own.links.clone(),
            build_script: own.build.as_ref().and_then(OptionalFile::as_path).map(|file| beside.join(file)),
        };
        let workspace = found.map_or_else(OnceCell::new, |found| Ok(found).into());
        Ok(Self { package, directory, table, complete, workspace, dependency_names: OnceCell::new() })
    }

    /// Cargo may have to be asked, so this waits until it is needed.
    pub fn workspace(&self) -> Result<&Workspace> {
        let find = || Workspace::of(&self.directory, &self.table).map_err(|error| format!("{error:#}"));
        self.workspace.get_or_init(find).as_ref().map_err(|error| anyhow!("{error}"))
    }

    /// The normal, build and dev dependencies, for all targets first and then for each platform.
    pub fn dependency_lists(&self) -> impl Iterator<Item = [&DepsSet; 3]> {
        let all = &self.complete;
        let narrower =
            all.target.values().map(|it| [&it.dependencies, &it.build_dependencies, &it.dev_dependencies]);
        [[&all.dependencies, &all.build_dependencies, &all.dev_dependencies]].into_iter().chain(narrower)
    }

    /// What these features turn on in turn: `dep:name`, `name/feature` and the like.
    pub fn implied_by(&self, features: &BTreeSet<String>) -> impl Iterator<Item = &String> {
        features.iter().filter_map(|feature| self.complete.features.get(feature)).flatten()
    }

    /// Whether a build with these features has this dependency, on the platforms that list it.
    pub fn enables(&self, features: &BTreeSet<String>, key: &str, dependency: &Dependency) -> bool {
        let turns_on = |entry: &String| {
            entry.strip_prefix("dep:").or(entry.split_once('/').map(|(key, _)| key)) == Some(key)
        };
        !dependency.optional() || features.contains(key) || self.implied_by(features).any(turns_on)
    }

    pub fn has_dev_dependencies(&self) -> bool {
        self.dependency_lists().any(|[.., dev]| !dev.is_empty())
    }

    pub fn directory_of(&self, dependency: &Dependency) -> Option<PathBuf> {
        Some(self.directory.join(dependency.detail()?.path.as_ref()?))
    }

    /// Whether code may know a dependency by this name, on some target and with some features.
    pub fn may_depend_on(&self, name: &str) -> bool {
        let name_in_code = |(key, dependency): (&String, &Dependency)| {
            let library = || {
                let table = read_table(&self.directory_of(dependency)?.join("Cargo.toml")).ok()?;
                Some(get(&table, &["lib", "name"])?.as_str()?.to_owned())
            };
            dependency.package().is_none().then(library).flatten().unwrap_or_else(|| key.replace('-', "_"))
        };
        let names = || self.dependency_lists().flat_map(|[normal, ..]| normal).map(name_in_code).collect();
        self.dependency_names.get_or_init(names).contains(name)
    }
}

/// Leaves out what bears on no layout, so that a value from a newer cargo there does no harm.
fn typed(table: &Table) -> Result<cargo_toml::Manifest> {
    let mut table = table.clone();
    table.retain(|key, _| !matches!(key, "profile" | "badges" | "lints" | "test" | "bench" | "example"));
    if let Some(Value::Table(workspace)) = table.get_mut("workspace") {
        workspace.remove("lints");
    }
    Ok(table.try_into()?)
}
