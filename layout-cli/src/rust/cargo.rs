//! Finds dependencies. Those with a `path` need no cargo; for the others, `cargo metadata` runs.
//!
//! It runs in a temporary package that depends on the main one. So nothing is written into the main
//! one's directory, and no configuration there can name a program for cargo to run.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use layout_core::Target;
use layout_syntax::resolve::CrateId;
use serde::Deserialize;
use toml::{Table, Value};

use super::manifest::{Dependency, Manifest};

/// The main package, and every other that has been found. A [`CrateId`] is an index here.
pub struct Packages {
    manifests: RefCell<Vec<(PathBuf, Rc<Manifest>)>>,
    /// By the main package's features, and by the triple if it holds for only one.
    metadata: RefCell<BTreeMap<MetadataKey, Result<Rc<Metadata>, String>>>,
}

type MetadataKey = (Vec<String>, Option<&'static str>);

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
        features: &[String],
        target: &'static Target,
    ) -> Result<CrateId> {
        if let Some(directory) = &dependency.directory {
            return self.add(&directory.join("Cargo.toml"));
        }
        let metadata = self.metadata(features, target).map_err(anyhow::Error::msg)?;
        let own_path = self.manifests.borrow()[krate.0 as usize].0.clone();
        let own = metadata.packages.iter().find(|package| package.manifest_path == own_path);
        let node = metadata.resolve.nodes.iter().find(|node| own.is_some_and(|own| own.id == node.id));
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
    fn metadata(&self, features: &[String], target: &'static Target) -> Result<Rc<Metadata>, String> {
        let mut known = self.metadata.borrow_mut();
        let main = self.main();
        let run = |arguments: &[&str]| {
            run_metadata(&main, features, arguments).map(Rc::new).map_err(|error| format!("{error:#}"))
        };
        let for_all = known.entry((features.into(), None)).or_insert_with(|| run(&["--offline"])).clone();
        let triple = target.triple();
        for_all.or_else(|_| {
            if let Ok(for_one) = known
                .entry((features.into(), Some(triple)))
                .or_insert_with(|| run(&["--offline", "--filter-platform", triple]))
            {
                return Ok(for_one.clone());
            }
            let online = known.entry((features.into(), Some(""))).or_insert_with(|| run(&[])).clone();
            online.inspect(|metadata| drop(known.insert((features.into(), None), Ok(metadata.clone()))))
        })
    }
}

fn run_metadata(main: &Manifest, features: &[String], arguments: &[&str]) -> Result<Metadata> {
    let directory = tempfile::tempdir().context("cannot make a temporary directory")?;
    std::fs::write(directory.path().join("Cargo.toml"), wrapper_manifest(main, features)?.to_string())?;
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

fn wrapper_manifest(main: &Manifest, features: &[String]) -> Result<Table> {
    let absolute = |path: &Path| path.canonicalize().map(|path| path.to_string_lossy().into_owned());
    let (name, path, features) = (main.name.clone(), absolute(main.directory())?, features.to_vec());
    let mut manifest = toml::toml! {
        [package]
        name = "target-layout-metadata"
        version = "0.0.0"
        edition = "2021"
        [lib]
        path = "lib.rs"
        [workspace]
        [dependencies.main]
        package = name
        path = path
        default-features = false
        features = features
    };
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
