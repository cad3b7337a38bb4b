//! Which packages a command is about, chosen as for cargo.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::listing::some_of;
use crate::paths::PathExt;
use crate::rust::{WorkspaceMember, members, read_table};

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Packages")]
pub struct PackageOptions {
    /// A member of the workspace; repeat for several
    #[arg(short, long = "package", value_name = "NAME")]
    packages: Vec<String>,

    /// Every member of the workspace that has headers
    #[arg(long, conflicts_with = "packages")]
    workspace: bool,

    /// Leave this member out of `--workspace`; repeat for several
    #[arg(long, value_name = "NAME", requires = "workspace")]
    exclude: Vec<String>,

    /// The Cargo.toml to start from [default: the nearest]
    #[arg(long, value_name = "FILE")]
    pub manifest_path: Option<PathBuf>,
}

impl PackageOptions {
    pub fn names_members(&self) -> bool {
        self.workspace || !self.packages.is_empty()
    }

    /// Whether the user picked each package, so that none may be passed over.
    pub fn is_explicit(&self) -> bool {
        !self.packages.is_empty()
    }

    /// The members that are meant, or `None` if this manifest's own package is.
    pub fn select(&self, manifest: &Path) -> Result<Option<Vec<WorkspaceMember>>> {
        if !self.names_members() {
            let table = read_table(manifest)?;
            if table.contains_key("package") || !table.contains_key("workspace") {
                return Ok(None);
            }
        }
        let mut all = members_from_here(manifest)?;
        for name in self.packages.iter().chain(&self.exclude) {
            find(&all, name)?;
        }
        all.retain(|member| {
            if self.is_explicit() {
                self.packages.contains(&member.name)
            } else {
                (self.workspace || member.is_default) && !self.exclude.contains(&member.name)
            }
        });
        ensure!(!all.is_empty(), "no member of the workspace at {} is selected", manifest.display());
        Ok(Some(all))
    }
}

/// The manifest of this member of the workspace that `manifest` belongs to.
pub fn member_manifest(manifest: &Path, name: &str) -> Result<PathBuf> {
    Ok(find(&members_from_here(manifest)?, name)?.manifest.clone())
}

fn members_from_here(manifest: &Path) -> Result<Vec<WorkspaceMember>> {
    let nearer =
        |member: WorkspaceMember| WorkspaceMember { manifest: from_here(&member.manifest), ..member };
    Ok(members(manifest)?.into_iter().map(nearer).collect())
}

fn find<'m>(members: &'m [WorkspaceMember], name: &str) -> Result<&'m WorkspaceMember> {
    members.iter().find(|member| member.name == name).with_context(|| {
        format!("the workspace has no member `{name}`; it has {}", some_of(members.iter().map(|it| &it.name)))
    })
}

/// An absolute path as a report should show it.
pub(super) fn from_here(path: &Path) -> PathBuf {
    let relative = std::env::current_dir().ok().and_then(|here| pathdiff::diff_paths(path, here));
    relative.unwrap_or_else(|| path.into())
}

/// The manifest that a command's SOURCE is, or is the directory of.
pub fn manifest_of(source: &Path) -> Option<PathBuf> {
    let manifest = if source.is_dir() { source.join("Cargo.toml") } else { source.to_owned() };
    (manifest.is_file() && manifest.lowercase_extension().is_some_and(|extension| extension == "toml"))
        .then_some(manifest)
}

/// The manifest of the package that the current directory is in, as a relative path.
pub fn nearest_manifest() -> Option<PathBuf> {
    let depth = std::env::current_dir().ok()?.ancestors().position(|dir| dir.join("Cargo.toml").is_file())?;
    Some(std::iter::repeat_n("..", depth).chain(["Cargo.toml"]).collect())
}
