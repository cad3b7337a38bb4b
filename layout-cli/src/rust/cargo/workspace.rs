//! The workspace that a package belongs to.

use std::path::{Path, PathBuf};

use anyhow::Result;
use toml::Table;

use super::command::cargo;
use crate::rust::tables::{get, read_table};

/// A workspace's root. A package outside any is its own.
pub struct Workspace {
    pub directory: PathBuf,
    pub manifest: Table,
}

impl Workspace {
    /// Of the package in this canonical directory, with this manifest.
    pub fn of(directory: &Path, manifest: &Table) -> Result<Self> {
        let alone = || Self { directory: directory.into(), manifest: manifest.clone() };
        let may_be_member = get(manifest, &["package", "workspace"]).is_some()
            || directory.ancestors().skip(1).any(|above| above.join("Cargo.toml").exists());
        if manifest.contains_key("workspace") || !may_be_member {
            return Ok(alone());
        }
        let mut locate = cargo("locate-project");
        locate.command.args(["--workspace", "--message-format=plain", "--manifest-path"]);
        locate.command.arg(directory.join("Cargo.toml"));
        match locate.run() {
            Ok(printed) => {
                let root = Path::new(printed.trim_end_matches(['\r', '\n']));
                Ok(Self { directory: root.parent().unwrap_or(root).into(), manifest: read_table(root)? })
            }
            // A vendored crate lies inside a workspace that does not list it.
            Err(error) if error.to_string().contains("believes it's in a workspace when it's not") => {
                Ok(alone())
            }
            Err(error) => Err(error),
        }
    }

    /// The version of cargo's feature resolver.
    pub(super) fn resolver(&self) -> &str {
        let text = |keys: &[&str]| get(&self.manifest, keys)?.as_str();
        let inherited = || get(&self.manifest, &["package", "edition", "workspace"]);
        let edition =
            || text(&["package", "edition"]).or(inherited().and(text(&["workspace", "package", "edition"])));
        let given = text(&["workspace", "resolver"]).or(text(&["package", "resolver"]));
        given.unwrap_or(match edition() {
            None | Some("2015" | "2018") => "1",
            Some("2021") => "2",
            Some(_) => "3",
        })
    }
}
