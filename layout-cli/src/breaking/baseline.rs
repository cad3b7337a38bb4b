//! Finds the old release.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use layout_compare::pins::PinFile;
use layout_core::Target;
use layout_model::Interface;

use super::git::Revision;
use crate::check::Report;
use crate::paths::PathExt;
use crate::pin::Existing;
use crate::rust::{CargoOptions, RustSource, get, members, read_table};
use crate::settings::{Job, manifest_of};

pub enum Baseline {
    /// A manifest or a `.rs` file. A copy has its directory, and what reports call that.
    Source {
        path: PathBuf,
        copy: Option<(PathBuf, String)>,
        _revision: Option<Revision>,
    },
    Pinned(PinFile),
}

/// The error that a package has no earlier release there, as a new or a private member has not.
#[derive(Debug)]
pub struct Missing(String);

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Missing {}

impl Baseline {
    /// `given` is `--baseline`, and `path` is that of `source`.
    pub fn find(given: Option<&str>, source: &RustSource, path: &Path, cargo: CargoOptions) -> Result<Self> {
        let name = source.manifest().map(|manifest| manifest.package.name.as_str());
        match given {
            None => Self::published(source, None, cargo),
            Some(text) if text.starts_with("git:") => Self::revision(&text["git:".len()..], path, name),
            Some(text) if Path::new(text).exists() => Self::on_disk(text.as_ref(), name),
            Some(text) if text.starts_with(|sign: char| sign.is_ascii_digit()) => {
                Self::published(source, Some(text), cargo)
            }
            Some(text) => bail!(
                "the baseline `{text}` is no directory, file or version; for a revision, write `git:{text}`"
            ),
        }
    }

    fn published(source: &RustSource, version: Option<&str>, cargo: CargoOptions) -> Result<Self> {
        let manifest = source.manifest().context("a lone file has no releases; give `--baseline`")?;
        let name = &manifest.package.name;
        if version.is_none()
            && get(&manifest.table, &["package", "publish"]).and_then(|it| it.as_bool()) == Some(false)
        {
            bail!(Missing(format!("`{name}` is not published; give `--baseline git:REV`")));
        }
        let own = manifest.package.version.split('+').next().unwrap_or_default();
        let requirement = version.map_or_else(|| format!("<={own}"), |version| format!("={version}"));
        let (path, found) = source.published(&requirement, cargo.offline).with_context(|| {
            format!("cannot get the release `{requirement}` of `{name}`; if none is published, give `--baseline git:REV`")
        })?;
        crate::output::note(format_args!("the baseline is {name} {found}"));
        let copy = path.parent().map(|directory| (directory.into(), format!("{name}-{found}/")));
        Ok(Self::Source { path, copy, _revision: None })
    }

    fn revision(revision: &str, path: &Path, name: Option<&str>) -> Result<Self> {
        let file = manifest_of(path).unwrap_or_else(|| path.into());
        let copy = Revision::read(file.parent().unwrap_or(&file), revision)?;
        let same = copy.root.join(&copy.prefix).join(file.file_name().unwrap_or_default());
        // The package may have moved within its workspace.
        let above = same
            .ancestors()
            .skip(2)
            .take_while(|it| it.starts_with(&copy.root))
            .map(|it| it.join("Cargo.toml"));
        let moved = || above.filter(|it| it.is_file()).find_map(|root| package_in(&root, name?).ok());
        let found = Some(same.clone()).filter(|it| it.is_file()).or_else(moved);
        let path = found.ok_or_else(|| Missing(format!("`{revision}` has no {}", file.display())))?;
        let path = name.map_or(Ok(path.clone()), |name| package_in(&path, name))?;
        Ok(Self::Source {
            path,
            copy: Some((copy.root.clone(), format!("{revision}:"))),
            _revision: Some(copy),
        })
    }

    fn on_disk(path: &Path, name: Option<&str>) -> Result<Self> {
        let is_source = path.is_dir()
            || path.ends_with("Cargo.toml")
            || path.lowercase_extension().is_some_and(|it| it == "rs");
        if !is_source {
            let old = Existing::read(path)?.context("it is gone")?;
            let file = old.file.map_err(|error| anyhow!("{}: {error}", path.display()))?;
            ensure!(
                file.is_own(),
                "{} has C's interface; a baseline comes from `pin --self`",
                path.display()
            );
            return Ok(Self::Pinned(file));
        }
        let path = match manifest_of(path).zip(name) {
            Some((manifest, name)) => package_in(&manifest, name)?,
            None => path.into(),
        };
        Ok(Self::Source { path, copy: None, _revision: None })
    }

    pub fn targets(&self) -> Vec<&'static Target> {
        match self {
            Self::Pinned(file) => file.targets.iter().map(|pinned| pinned.target).collect(),
            Self::Source { .. } => Vec::new(),
        }
    }

    /// Gives `take` the view for each job in turn, while that returns true.
    pub fn each_view(
        &self,
        jobs: &[(&'static Target, Job)],
        take: &mut dyn FnMut(Result<Interface>) -> bool,
    ) {
        match self {
            Self::Pinned(file) => {
                let view = |target| file.targets.iter().find(|it| it.target == target).map(|it| it.c.clone());
                jobs.iter().all(|(target, _)| take(view(*target).context("the pin file lacks this target")));
            }
            Self::Source { path, .. } => {
                let source = RustSource::open(path);
                let view = |(target, job): &(&'static Target, Job)| {
                    let source = source.as_ref().map_err(|error| anyhow!("{error:#}"))?;
                    let mut rust = source.without_unknown_features(&job.rust);
                    // Only the user's own lock file can be held to.
                    rust.cargo.locked = false;
                    super::view(source, target, &Job { rust, ..job.clone() })
                };
                jobs.iter().all(|job| take(view(job)));
            }
        }
    }

    /// Names the files of a copy as the user knows them.
    pub fn relabel(&self, report: &mut Report) {
        let Self::Source { copy: Some((directory, label)), .. } = self else { return };
        let all = [&mut report.mismatches, &mut report.warnings, &mut report.notes, &mut report.accepted];
        for file in all.into_iter().flatten().filter_map(|difference| difference.c.file.as_mut()) {
            if let Ok(inside) = Path::new(file).strip_prefix(directory) {
                *file = format!("{label}{}", inside.display());
            }
        }
    }
}

/// The member with this name, if the manifest is a workspace's. A package alone may have been renamed.
fn package_in(manifest: &Path, name: &str) -> Result<PathBuf> {
    let table = read_table(manifest)?;
    let own = get(&table, &["package", "name"]).and_then(|it| it.as_str());
    if own == Some(name) || (own.is_some() && get(&table, &["workspace", "members"]).is_none()) {
        return Ok(manifest.into());
    }
    let member = members(manifest)?.into_iter().find(|member| member.name == name);
    Ok(member.ok_or_else(|| Missing(format!("the baseline has no package `{name}`")))?.manifest)
}
