//! The files of a revision, with no change to the repository.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::tool::output_of;

/// A copy that is removed when this is dropped.
pub struct Revision {
    _temporary: TempDir,
    pub root: PathBuf,
    /// The directory that was asked about, relative to the root.
    pub prefix: PathBuf,
}

impl Revision {
    /// Of the repository that has this directory.
    pub fn read(directory: &Path, revision: &str) -> Result<Self> {
        let temporary =
            TempDir::with_prefix("target-layout-").context("cannot make a temporary directory")?;
        let base = std::path::absolute(temporary.path())?;
        let root = base.join("files");
        std::fs::create_dir(&root)?;
        let git = |directory: &Path, arguments: &[&str]| {
            let mut command = Command::new("git");
            // An index of its own leaves the user's alone. A sparse checkout must not hide files.
            command.current_dir(directory).env("GIT_INDEX_FILE", base.join("index"));
            command.args([
                "-c",
                "core.sparseCheckout=false",
                "-c",
                "core.splitIndex=false",
                "-c",
                "core.fsmonitor=false",
            ]);
            let printed = output_of(command.args(arguments))?.stdout;
            anyhow::Ok(String::from_utf8_lossy(&printed).trim_end_matches(['\r', '\n']).to_owned())
        };
        let directory = directory.join(".");
        let prefix = git(&directory, &["rev-parse", "--show-prefix"])?.into();
        let top = PathBuf::from(git(&directory, &["rev-parse", "--show-toplevel"])?);
        let tree = git(&top, &["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{tree}}")])
            .with_context(|| {
                format!("there is no revision `{revision}`; in a shallow clone, fetch it first")
            })?;
        git(&top, &["read-tree", &tree])?;
        git(&top, &["checkout-index", "--all", &format!("--prefix={}/", root.display())])?;
        Ok(Self { _temporary: temporary, root, prefix })
    }
}
