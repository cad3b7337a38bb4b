//! What rustc is told of one package, be it the main one or a dependency.

use std::path::PathBuf;

use anyhow::{Context, Result};
use layout_syntax::{CrateRoot, Edition};

/// Those that [`Package::variable`] knows, and that a build script has too.
pub const VARIABLES: [&str; 8] = [
    "CARGO_MANIFEST_DIR",
    "CARGO_MANIFEST_PATH",
    "CARGO_PKG_NAME",
    "CARGO_PKG_VERSION",
    "CARGO_PKG_VERSION_MAJOR",
    "CARGO_PKG_VERSION_MINOR",
    "CARGO_PKG_VERSION_PATCH",
    "CARGO_PKG_VERSION_PRE",
];

pub struct Package {
    pub name: String,
    pub version: String,
    pub manifest: PathBuf,
    /// The name that code knows it by, unless a dependent renames it.
    pub crate_name: String,
    /// Its library, or else its main program.
    pub root: Option<(PathBuf, cargo_toml::Edition)>,
    pub build_script: Option<PathBuf>,
    /// The native library that it links. Its script can then tell things to its dependents' scripts.
    pub links: Option<String>,
}

impl Package {
    pub fn root(&self) -> Result<CrateRoot> {
        let root = self.root.clone();
        let (file, edition) =
            root.with_context(|| format!("the package `{}` has no src/lib.rs or src/main.rs", self.name))?;
        Ok(CrateRoot { file, edition: Edition::of_year(&(edition as u32).to_string()) })
    }

    /// A variable that cargo sets for rustc.
    pub fn variable(&self, name: &str) -> Option<String> {
        let version = || cargo_toml::SemVer::parse(&self.version).ok();
        let manifest = || std::path::absolute(&self.manifest).ok();
        Some(match name {
            "CARGO_MANIFEST_DIR" => manifest()?.parent()?.to_string_lossy().into(),
            "CARGO_MANIFEST_PATH" => manifest()?.to_string_lossy().into(),
            "CARGO_CRATE_NAME" => self.crate_name.clone(),
            "CARGO_PKG_NAME" => self.name.clone(),
            "CARGO_PKG_VERSION" => self.version.clone(),
            "CARGO_PKG_VERSION_MAJOR" => version()?.major.to_string(),
            "CARGO_PKG_VERSION_MINOR" => version()?.minor.to_string(),
            "CARGO_PKG_VERSION_PATCH" => version()?.patch.to_string(),
            "CARGO_PKG_VERSION_PRE" => version()?.pre.to_string(),
            _ => return None,
        })
    }
}
