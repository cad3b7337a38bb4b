//! The main package, with all that was learnt of it. It is shared by every target.

use std::path::Path;

use anyhow::Result;

use super::cargo::{Config, Graphs};
use super::manifest::Manifest;
use super::script::Scripts;
use super::tables::get;

pub struct Project {
    pub manifest: Manifest,
    pub config: Config,
    pub graphs: Graphs,
    pub scripts: Scripts,
}

impl Project {
    pub fn open(manifest: &Path) -> Result<Self> {
        let manifest = Manifest::read(manifest)?;
        Ok(Self {
            config: Config::of(&manifest.directory)?,
            manifest,
            graphs: Graphs::default(),
            scripts: Scripts::default(),
        })
    }

    /// Whether this profile has `panic = "abort"`.
    pub fn aborts_in(&self, profile: &str) -> Result<bool> {
        let keys = ["profile", profile, "panic"];
        Ok(match self.config.text(&keys) {
            Some(strategy) => strategy == "abort",
            None => get(&self.manifest.workspace()?.manifest, &keys)
                .is_some_and(|it| it.as_str() == Some("abort")),
        })
    }
}
