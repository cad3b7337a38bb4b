//! The settings as TOML.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use layout_compare::{Action, Rule, Rules};
use serde::Deserialize;

use super::packages::from_here;
use super::{Job, OUT_DIR, Settings};
use crate::header::HeaderOptions;
use crate::paths::PathExt;
use crate::rust::{RustOptions, Workspace, get, read_table};
use crate::text_file::read_text;

/// The settings for the targets that match a pattern.
#[derive(Debug)]
pub(super) struct Layer {
    pub pattern: String,
    pub job: Job,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Table {
    targets: Vec<String>,
    except: Vec<String>,
    target: BTreeMap<String, Table>,
    pin_file: Option<PathBuf>,
    headers: Vec<PathBuf>,
    include: Vec<PathBuf>,
    defines: Vec<String>,
    pkg_config: Vec<String>,
    bindgen_env: bool,
    assume_clang: bool,
    sysroot: Option<PathBuf>,
    clang_args: Vec<String>,
    features: Vec<String>,
    all_features: bool,
    no_default_features: bool,
    cfg: Vec<String>,
    env: BTreeMap<String, String>,
    types: Vec<String>,
    prefixes: Vec<String>,
    strict: bool,
    all: Option<bool>,
    inert_attributes: Vec<String>,
    deny_unmatched: bool,
    rename: BTreeMap<String, ByField>,
    skip: BTreeMap<String, ByField>,
    opaque: Vec<String>,
    c_is_prefix: Vec<String>,
    rust_is_prefix: Vec<String>,
    growable: Vec<String>,
}

/// Unquoted, `Type.field = "…"` is a table in TOML. It means the same as when quoted.
#[derive(Deserialize)]
#[serde(untagged, expecting = "expected `Type = \"…\"` or `Type.field = \"…\"`")]
enum ByField {
    Whole(String),
    Fields(BTreeMap<String, String>),
}

#[derive(Deserialize)]
struct Manifest {
    package: Option<Section>,
    workspace: Option<Section>,
}

#[derive(Deserialize)]
struct Section {
    metadata: Option<Metadata>,
}

#[derive(Deserialize)]
struct Metadata {
    #[serde(rename = "target-layout", alias = "target_layout")]
    settings: Option<Table>,
}

/// Why a file is read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Package,
    /// It is the root of the package's workspace.
    Workspace,
    /// The user named it. It may have the settings at its top level.
    Chosen,
}

/// The root manifest of the package's workspace, if that is another file and may have settings.
pub(super) fn workspace_above(manifest: &Path) -> Result<Option<PathBuf>> {
    let own = read_table(manifest)?;
    let directory = manifest.with_file_name(".").real()?;
    let has_settings = |dir: &Path| {
        let Ok(table) = read_table(&dir.join("Cargo.toml")) else { return false };
        ["target-layout", "target_layout"]
            .iter()
            .any(|key| get(&table, &["workspace", "metadata", key]).is_some())
    };
    let named = get(&own, &["package", "workspace"]).and_then(|it| it.as_str()).map(|it| directory.join(it));
    // Cargo is asked only where its answer can matter.
    if !directory.ancestors().skip(1).chain(named.as_deref()).any(has_settings) {
        return Ok(None);
    }
    let root = Workspace::of(&directory, &own)?.directory;
    Ok((root != directory).then(|| from_here(&root.join("Cargo.toml"))))
}

/// Adds a file's settings to the wider ones so far.
pub(super) fn read(path: &Path, role: Role, settings: &mut Settings) -> Result<()> {
    let text = read_text(path)?;
    let dir = path.parent().unwrap_or(Path::new(""));
    let Manifest { package, workspace } = toml::from_str(&text)?;
    if role == Role::Chosen && package.is_none() && workspace.is_none() {
        return add(toml::from_str(&text)?, dir, settings);
    }
    let [shared, own] = [workspace, package].map(|section| section?.metadata?.settings);
    ensure!(
        role != Role::Chosen || shared.is_some() || own.is_some(),
        "it has no [package.metadata.target-layout]"
    );
    if let Some(table) = shared {
        add(table, dir, settings)?;
        let rules = settings.layers.iter_mut().flat_map(|layer| &mut layer.job.rules.exceptions);
        rules.for_each(|rule| rule.is_shared = true);
    }
    own.filter(|_| role != Role::Workspace).map_or(Ok(()), |table| add(table, dir, settings))
}

fn add(mut table: Table, dir: &Path, settings: &mut Settings) -> Result<()> {
    let named = table.pin_file.take().filter(|file| !file.as_os_str().is_empty());
    settings.pin_file = named.map(|file| dir.join(file)).or(settings.pin_file.take());
    if !table.targets.is_empty() {
        settings.targets.clear();
    }
    settings.add_targets(&std::mem::take(&mut table.targets))?;
    let excepted = crate::targets::select(&table.except)?;
    let mut narrower: Vec<_> = std::mem::take(&mut table.target).into_iter().collect();
    narrower.sort_by_key(|(pattern, _)| (!pattern.contains('*'), pattern.len()));
    settings.layers.push(Layer { pattern: "*".into(), job: table.into_job(dir)? });
    for (pattern, table) in narrower {
        crate::targets::select(&[&pattern])?;
        ensure!(
            table.targets.is_empty()
                && table.except.is_empty()
                && table.target.is_empty()
                && table.pin_file.is_none(),
            "`targets`, `except`, `target` and `pin-file` belong at the top, not under `{pattern}`"
        );
        if !pattern.contains('*') {
            settings.add_targets(std::slice::from_ref(&pattern))?;
        }
        let job = table.into_job(dir).with_context(|| format!("under `{pattern}`"))?;
        settings.layers.push(Layer { pattern, job });
    }
    settings.targets.retain(|target| !excepted.contains(target));
    ensure!(excepted.is_empty() || !settings.targets.is_empty(), "`except` leaves none of `targets`");
    Ok(())
}

impl Table {
    /// Paths are relative to `dir`.
    fn into_job(self, dir: &Path) -> Result<Job> {
        let mut rules = Vec::new();
        for (subjects, action) in [(self.rename, Action::Rename as fn(_) -> _), (self.skip, Action::Skip)] {
            for (ty, value) in subjects {
                match value {
                    ByField::Whole(text) => {
                        rules.push(Rule::new(&ty, action(text)).map_err(anyhow::Error::msg)?)
                    }
                    ByField::Fields(fields) => {
                        for (field, text) in fields {
                            rules.push(
                                Rule::new(&format!("{ty}.{field}"), action(text))
                                    .map_err(anyhow::Error::msg)?,
                            );
                        }
                    }
                }
            }
        }
        for (types, action) in [
            (self.opaque, Action::Opaque),
            (self.c_is_prefix, Action::CIsPrefix),
            (self.rust_is_prefix, Action::RustIsPrefix),
        ] {
            for ty in types {
                rules.push(Rule::new(&ty, action.clone()).map_err(anyhow::Error::msg)?);
            }
        }
        // What is no file beside the manifest is a name for `#include <…>`.
        let header = |name: PathBuf| Some(dir.join(&name)).filter(|path| path.exists()).unwrap_or(name);
        let directory =
            |path: &PathBuf| if path.starts_with(OUT_DIR) { path.clone() } else { dir.join(path) };
        Ok(Job {
            headers: self.headers.into_iter().map(header).collect(),
            c: HeaderOptions {
                include: self.include.iter().map(directory).collect(),
                defines: self.defines,
                pkg_config: self.pkg_config,
                bindgen_env: self.bindgen_env,
                assume_clang: self.assume_clang,
                cc: None,
                sysroot: self.sysroot.map(|path| dir.join(path)),
                clang_args: self.clang_args,
            },
            rust: RustOptions {
                features: self.features,
                all_features: self.all_features,
                no_default_features: self.no_default_features,
                cfg: self.cfg,
                env: self.env.iter().map(|(name, value)| format!("{name}={value}")).collect(),
                ..RustOptions::default()
            },
            rules: Rules {
                prefixes: self.prefixes,
                exceptions: rules,
                names: self.types,
                inert_attributes: self.inert_attributes,
                growable: self.growable,
                strict: self.strict,
                deny_unmatched: self.deny_unmatched,
                ..Rules::default()
            },
            all: self.all,
        })
    }
}
