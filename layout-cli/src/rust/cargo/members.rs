//! The packages of a workspace.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde::Deserialize;

use super::command::cargo;

pub struct WorkspaceMember {
    pub name: String,
    pub manifest: PathBuf,
    /// Whether cargo takes it when no package is named.
    pub is_default: bool,
}

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Listed>,
    workspace_default_members: Vec<String>,
}

#[derive(Deserialize)]
struct Listed {
    id: String,
    name: String,
    manifest_path: PathBuf,
}

/// Of the workspace that this manifest is the root or a member of.
pub fn members(manifest: &Path) -> Result<Vec<WorkspaceMember>> {
    // With no dependencies to resolve, it writes no lock file.
    let mut tool = cargo("metadata");
    tool.command.args(["--no-deps", "--offline", "--format-version=1", "--manifest-path"]);
    tool.command.arg(std::path::absolute(manifest)?);
    let Metadata { packages, workspace_default_members } =
        serde_json::from_str(&tool.run()?).context("cannot read what `cargo metadata` printed")?;
    let member = |Listed { id, name, manifest_path }| WorkspaceMember {
        name,
        manifest: manifest_path,
        is_default: workspace_default_members.contains(&id),
    };
    Ok(packages.into_iter().map(member).collect())
}
