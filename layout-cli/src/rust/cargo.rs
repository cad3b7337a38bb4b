//! Finds dependencies. Those with a `path` need no cargo; for the others, `cargo metadata` runs.
//!
//! It runs in a temporary package with the main one's dependencies. So nothing is written into the
//! main one's directory, and no configuration there can name a program for cargo to run.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use layout_core::Target;
use layout_syntax::CrateId;
use serde::Deserialize;
use toml::{Table, Value};

use super::features::Activation;
use super::manifest::{Dependency, Manifest};

/// The main package, and every other that has been found. A [`CrateId`] is an index here.
pub struct Packages {
    manifests: RefCell<Vec<(PathBuf, Rc<Manifest>)>>,
    /// By the temporary package's manifest, and cargo's arguments.
    metadata: RefCell<BTreeMap<MetadataKey, Result<Rc<Metadata>, String>>>,
}

type MetadataKey = (String, Vec<&'static str>);

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
    resolve: Resolve,
}

#[derive(Deserialize)]
struct Package {
    id: String,
    name: String,
    manifest_path: PathBuf,
}

#[derive(Deserialize)]
struct Resolve {
    root: String,
    nodes: Vec<Node>,
}

#[derive(Deserialize)]
struct Node {
    id: String,
    deps: Vec<Edge>,
}

#[derive(Deserialize)]
struct Edge {
    name: String,
    pkg: String,
    dep_kinds: Vec<EdgeKind>,
}

#[derive(Deserialize)]
struct EdgeKind {
    kind: Option<String>,
}

impl Packages {
    pub fn open(manifest: &Path) -> Result<Self> {
        let packages = Self { manifests: RefCell::default(), metadata: RefCell::default() };
        packages.add(manifest)?;
        Ok(packages)
    }

    pub fn main(&self) -> Rc<Manifest> {
        self.manifest(CrateId::MAIN)
    }

    pub fn manifest(&self, krate: CrateId) -> Rc<Manifest> {
        self.manifests.borrow()[krate.0 as usize].1.clone()
    }

    pub fn add(&self, manifest: &Path) -> Result<CrateId> {
        let canonical =
            manifest.canonicalize().with_context(|| format!("cannot read {}", manifest.display()))?;
        let mut manifests = self.manifests.borrow_mut();
        let index = manifests.iter().position(|(known, _)| *known == canonical).unwrap_or(manifests.len());
        if index == manifests.len() {
            manifests.push((canonical, Rc::new(Manifest::read(manifest)?)));
        }
        Ok(CrateId(index as u32))
    }

    /// Finds one dependency of `krate`, when the main package has these features.
    pub fn locate(
        &self,
        krate: CrateId,
        dependency: &Dependency,
        main: &Activation,
        target: &'static Target,
    ) -> Result<CrateId> {
        if let Some(directory) = &dependency.directory {
            return self.add(&directory.join("Cargo.toml"));
        }
        let metadata = self.metadata(main, target)?;
        let own_path = self.manifests.borrow()[krate.0 as usize].0.clone();
        let own = metadata.packages.iter().find(|package| package.manifest_path == own_path);
        let own = if krate == CrateId::MAIN { Some(&metadata.resolve.root) } else { own.map(|own| &own.id) };
        let node = metadata.resolve.nodes.iter().find(|node| own == Some(&node.id));
        let name = dependency.package.as_ref().unwrap_or(&dependency.key);
        let candidates = node.into_iter().flat_map(|node| &node.deps).filter_map(|edge| {
            let package =
                metadata.packages.iter().find(|package| package.id == edge.pkg && package.name == *name)?;
            edge.dep_kinds.iter().any(|kind| kind.kind.is_none()).then_some((edge, package))
        });
        // Two versions of one package are told apart by their names in code.
        let found = candidates.max_by_key(|(edge, _)| edge.name == dependency.key.replace('-', "_"));
        self.add(&found.context("`cargo metadata` does not list it")?.1.manifest_path)
    }

    /// Tries what is on this machine first: for every target, then for this one alone.
    fn metadata(&self, activation: &Activation, target: &'static Target) -> Result<Rc<Metadata>> {
        let (main, mut known) = (self.main(), self.metadata.borrow_mut());
        let manifest = stand_in_manifest(&main, activation)?.to_string();
        if let Some(Ok(online)) = known.get(&(manifest.clone(), Vec::new())) {
            return Ok(online.clone());
        }
        let mut ask = |arguments: &[&'static str]| {
            let run = || {
                run_metadata(&main, &manifest, arguments).map(Rc::new).map_err(|error| format!("{error:#}"))
            };
            known.entry((manifest.clone(), arguments.into())).or_insert_with(run).clone()
        };
        ask(&["--offline"])
            .or_else(|_| ask(&["--offline", "--filter-platform", target.triple()]))
            .or_else(|_| ask(&[]))
            .map_err(anyhow::Error::msg)
    }
}

fn run_metadata(main: &Manifest, manifest: &str, arguments: &[&str]) -> Result<Metadata> {
    let directory = tempfile::tempdir().context("cannot make a temporary directory")?;
    std::fs::write(directory.path().join("Cargo.toml"), manifest)?;
    // The versions that the user builds with.
    let mut locks =
        [&main.workspace.0, main.directory()].into_iter().map(|directory| directory.join("Cargo.lock"));
    if let Some(lock) = locks.find_map(|lock| std::fs::read(lock).ok()) {
        std::fs::write(directory.path().join("Cargo.lock"), lock)?;
    }
    let output = Command::new(std::env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
        .args(["metadata", "--format-version=1", "--quiet", "--color=never"])
        .args(arguments)
        .current_dir(directory.path())
        .stdin(Stdio::null())
        .output()
        .context("cannot run cargo")?;
    if !output.status.success() {
        let stderr = String::from_utf8_lossy(&output.stderr);
        let error = stderr.lines().find_map(|line| line.strip_prefix("error: ")).unwrap_or(stderr.trim());
        bail!("`cargo metadata` failed: {error}");
    }
    serde_json::from_slice(&output.stdout).context("cannot read what `cargo metadata` printed")
}

/// A package that depends on what the main one does. Depending on it would not do for a program.
fn stand_in_manifest(main: &Manifest, activation: &Activation) -> Result<Table> {
    let absolute = |path: &Path| {
        let path = path.canonicalize().with_context(|| format!("cannot read {}", path.display()))?;
        anyhow::Ok(path.to_string_lossy().into_owned())
    };
    let mut platforms = BTreeMap::<_, BTreeMap<_, Table>>::new();
    for dependency in main.dependencies.iter().filter(|dependency| activation.has(dependency)) {
        let mut entry = match &dependency.entry {
            Value::Table(entry) => entry.clone(),
            version => Table::from_iter([("version".into(), version.clone())]),
        };
        entry.retain(|key, _| !matches!(key, "optional" | "default_features"));
        let mut features = activation.wanted_of(dependency);
        features.retain(|feature| feature != "default");
        entry.insert("features".into(), features.into());
        entry.insert("default-features".into(), dependency.default_features.into());
        if let Some(directory) = &dependency.directory {
            entry.insert("path".into(), absolute(directory)?.into());
        }
        let platform = platforms.entry(dependency.platform.as_deref().unwrap_or("cfg(all())")).or_default();
        platform.entry("dependencies").or_default().insert(dependency.key.clone(), entry.into());
    }
    let mut manifest = toml::toml! {
        [package]
        name = "target-layout-metadata"
        version = "0.0.0"
        edition = "2021"
        [lib]
        path = "lib.rs"
        [workspace]
    };
    manifest.insert("target".into(), Value::try_from(platforms)?);
    let (workspace, table) = &main.workspace;
    if let Some(Value::Table(mut patches)) = table.get("patch").cloned() {
        let sources = patches.iter_mut().filter_map(|(_, source)| source.as_table_mut());
        for path in sources.flatten().filter_map(|(_, patch)| patch.get_mut("path")) {
            *path = absolute(&workspace.join(path.as_str().unwrap_or_default()))?.into();
        }
        manifest.insert("patch".into(), patches.into());
    }
    Ok(manifest)
}
