//! Reads what `cargo metadata` and `cargo tree` print.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::{Result, anyhow, bail};
use cargo_platform::Platform;
use cargo_toml::Edition;
use layout_syntax::CrateId;
use serde::Deserialize;

use crate::rust::package::Package;

/// A package as one target builds it.
pub struct Built {
    pub package: Package,
    pub features: BTreeSet<String>,
    /// By their names in code.
    pub dependencies: BTreeMap<String, CrateId>,
    pub procedural_macros: BTreeSet<String>,
}

#[derive(Deserialize)]
pub(super) struct Metadata {
    packages: Vec<Listed>,
    resolve: Resolve,
}

#[derive(Deserialize)]
struct Listed {
    id: String,
    name: String,
    version: String,
    source: Option<String>,
    links: Option<String>,
    manifest_path: PathBuf,
    targets: Vec<Product>,
}

#[derive(Deserialize)]
struct Product {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
    edition: Edition,
}

#[derive(Deserialize)]
struct Resolve {
    root: String,
    nodes: Vec<ResolvedPackage>,
}

#[derive(Deserialize)]
struct ResolvedPackage {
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
    target: Option<Platform>,
}

impl Metadata {
    /// Each `[target]` table that leads to a package.
    pub(super) fn platforms(&self) -> impl Iterator<Item = &Platform> {
        let edges = self.resolve.nodes.iter().flat_map(|node| &node.deps);
        edges.flat_map(|edge| &edge.dep_kinds).filter_map(|kind| kind.target.as_ref())
    }

    /// Each line is `DEPTH|FEATURES|NAME vVERSION (SOURCE)`, below the line of what depends on it.
    pub(super) fn read_tree(
        &self,
        tree: &str,
        id_of: impl Fn(&str) -> CrateId,
    ) -> Result<BTreeMap<CrateId, Built>> {
        let packages: BTreeMap<_, _> = self.packages.iter().map(|it| (&it.id, it)).collect();
        let nodes: BTreeMap<_, _> = self.resolve.nodes.iter().map(|it| (&it.id, it)).collect();
        let edges = |of: &Listed| {
            let all = nodes.get(&of.id).into_iter().flat_map(|node| &node.deps);
            let normal = all.filter(|edge| edge.dep_kinds.iter().any(|it| it.kind.is_none()));
            normal.filter_map(|edge| Some((&edge.name, *packages.get(&edge.pkg)?))).collect::<Vec<_>>()
        };
        let mut crates = BTreeMap::<_, Built>::new();
        let mut above: Vec<(CrateId, &Listed)> = Vec::new();
        for line in tree.lines() {
            let unreadable = || anyhow!("`cargo tree` and `cargo metadata` disagree on `{line}`");
            let [depth, features, shown] = line.splitn(3, '|').collect::<Vec<_>>()[..] else {
                bail!(unreadable())
            };
            let depth = depth.parse().map_err(|_| unreadable())?;
            if depth > above.len() {
                continue;
            }
            above.truncate(depth);
            let (id, listed) = match above.last() {
                None => (CrateId::MAIN, *packages.get(&self.resolve.root).ok_or_else(unreadable)?),
                Some(&(parent, listed)) => {
                    let mut edges = edges(listed);
                    edges.retain(|(_, it)| {
                        format!("{shown} ").starts_with(&format!("{} v{} ", it.name, it.version))
                    });
                    if edges.len() > 1 {
                        edges.retain(|(_, it)| it.has_source_of(shown));
                    }
                    // A package with no library is in the tree alone, and no code can name it or its own.
                    let (name, listed) = match edges[..] {
                        [edge] => edge,
                        [] => continue,
                        _ => bail!(unreadable()),
                    };
                    let id = id_of(&listed.id);
                    let parent = crates.get_mut(&parent).ok_or_else(unreadable)?;
                    parent.dependencies.insert(name.clone(), id);
                    (id, listed)
                }
            };
            let macros = edges(listed).into_iter().filter(|(_, it)| it.product(&["proc-macro"]).is_some());
            crates.entry(id).or_insert_with(|| Built {
                package: listed.package(),
                features: features.split(',').filter(|it| !it.is_empty()).map(Into::into).collect(),
                dependencies: BTreeMap::new(),
                procedural_macros: macros.map(|(name, _)| name.clone()).collect(),
            });
            above.push((id, listed));
        }
        Ok(crates)
    }
}

impl Listed {
    fn product(&self, kinds: &[&str]) -> Option<&Product> {
        self.targets.iter().find(|product| product.kind.iter().any(|kind| kinds.contains(&kind.as_str())))
    }

    /// Tells apart packages of one name and version, by what `cargo tree` shows in parentheses.
    fn has_source_of(&self, shown: &str) -> bool {
        let shown = shown.trim_end_matches(" (*)").split_once(" (").and_then(|(_, it)| it.strip_suffix(')'));
        match (&self.source, shown) {
            (None, shown) => self.manifest_path.parent() == shown.map(AsRef::as_ref),
            (Some(source), Some(shown)) if source.starts_with("git+") => source[4..].starts_with(shown),
            (Some(source), shown) => {
                !source.starts_with("git+") && shown.is_none_or(|it| it.starts_with("registry"))
            }
        }
    }

    fn package(&self) -> Package {
        let library = self.product(&["lib", "rlib", "dylib", "cdylib", "staticlib"]);
        Package {
            name: self.name.clone(),
            version: self.version.clone(),
            manifest: self.manifest_path.clone(),
            crate_name: library.map_or(&self.name, |it| &it.name).replace('-', "_"),
            root: library.map(|it| (it.src_path.clone(), it.edition)),
            links: self.links.clone(),
            build_script: self.product(&["custom-build"]).map(|it| it.src_path.clone()),
        }
    }
}
