//! Rust source as an interface: cargo around the resolver.

mod cargo;
mod features;
mod flags;
mod items;
mod manifest;
mod options;
mod package;
mod project;
mod remembered;
mod script;
mod session;
mod tables;

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use layout_core::Target;
use layout_syntax::{CrateId, CrateRoot, Edition, Files, Host, Outlined};

pub use self::cargo::{Workspace, WorkspaceMember, members};
use self::features::Features;
pub use self::items::Declared;
pub use self::manifest::Manifest;
pub use self::options::{CargoOptions, RustOptions};
use self::project::Project;
use self::session::Session;
pub use self::tables::{get, read_table};
use crate::paths::PathExt;

const RUN_SCRIPTS: &str = "`--run-build-scripts` runs it";

/// A `.rs` file or a cargo package. Each file is read once, however many targets ask for it.
pub struct RustSource {
    files: Files,
    origin: Origin,
    /// The items that any build has.
    outline: RefCell<Vec<Outlined>>,
}

enum Origin {
    File(PathBuf),
    Package(Box<Project>),
}

impl RustSource {
    /// Opens a `.rs` file, a package's directory or its `Cargo.toml`.
    pub fn open(path: &Path) -> Result<Self> {
        let metadata = path.metadata().with_context(|| format!("cannot read {}", path.display()))?;
        let origin = if metadata.is_dir() {
            let manifest = path.join("Cargo.toml");
            if !manifest.exists() {
                bail!("{} has no Cargo.toml; give a crate's directory or a `.rs` file", path.display());
            }
            Origin::Package(Box::new(Project::open(&manifest)?))
        } else if path.lowercase_extension().is_some_and(|extension| extension == "toml") {
            Origin::Package(Box::new(Project::open(path)?))
        } else {
            Origin::File(path.into())
        };
        Ok(Self { files: Files::default(), origin, outline: RefCell::default() })
    }

    pub fn has_features(&self) -> bool {
        self.manifest().is_some_and(|manifest| !manifest.complete.features.is_empty())
    }

    /// `None` for a lone file.
    pub fn manifest(&self) -> Option<&Manifest> {
        match &self.origin {
            Origin::Package(project) => Some(&project.manifest),
            Origin::File(_) => None,
        }
    }

    /// The manifest and the version of the newest release of this package that meets a requirement.
    pub fn published(&self, requirement: &str, is_offline: bool) -> Result<(PathBuf, String)> {
        let Origin::Package(project) = &self.origin else { bail!("a lone file has no releases") };
        cargo::published(&project.manifest, &project.config, requirement, is_offline)
    }

    /// The package's features that these options turn on.
    pub fn features(&self, options: &RustOptions) -> Result<Vec<String>> {
        let features = match self.manifest() {
            Some(manifest) => Features::of_package(manifest, options)?,
            None => Features::of_file(options)?,
        };
        Ok(features.on.into_iter().filter(|name| name != "default").collect())
    }

    /// The same options, without the features that this package lacks.
    pub fn without_unknown_features(&self, options: &RustOptions) -> RustOptions {
        let is_known = |name: &String| {
            self.features(&RustOptions { features: vec![name.clone()], ..RustOptions::default() }).is_ok()
        };
        let names = options.features.iter().flat_map(|list| list.split([',', ' '])).map(String::from);
        RustOptions { features: names.filter(is_known).collect(), ..options.clone() }
    }

    /// Where the build script wrote its files for this target.
    pub fn out_dir(&self, target: &'static Target, options: &RustOptions) -> Result<PathBuf> {
        let directory = self.session(target, options)?.1.env(CrateId::MAIN, "OUT_DIR");
        directory.map(PathBuf::from).context(
            "`$OUT_DIR` is where the package's build script writes; pass `--run-build-scripts`, or `--env OUT_DIR=DIR`",
        )
    }

    /// Adds to the error that a name is missing, where a build script that was not run may provide it.
    fn suggest_script(&self, error: anyhow::Error, options: &RustOptions) -> anyhow::Error {
        let Origin::Package(project) = &self.origin else { return error };
        let package = &project.manifest.package;
        if package.build_script.is_none() || options.cargo.run_build_scripts {
            return error;
        }
        anyhow!("{error:#}\nhelp: the build script of `{}` may provide it; {RUN_SCRIPTS}", package.name)
    }

    /// The crate's root, and what cargo would tell rustc about it.
    fn session(&self, target: &'static Target, options: &RustOptions) -> Result<(CrateRoot, Session<'_>)> {
        let (root, project) = match &self.origin {
            Origin::File(file) => (CrateRoot { file: file.clone(), edition: Edition::Unknown }, None),
            Origin::Package(project) => (project.manifest.package.root()?, Some(&**project)),
        };
        Ok((root, Session::new(project, target, options)?))
    }
}
