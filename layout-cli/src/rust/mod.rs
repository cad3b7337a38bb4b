//! Rust source as a catalog of layouts: cargo around the resolver.

mod build_script;
mod cargo;
mod catalog;
mod features;
mod flags;
mod manifest;
mod package;
mod project;
mod session;
mod tables;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use layout_core::Target;
use layout_syntax::{CrateRoot, Edition, Files};

pub use self::catalog::Declared;
use self::project::Project;
use self::session::Session;

/// What cargo and a build script would tell rustc.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Rust source")]
pub struct RustOptions {
    /// Cargo features to turn on, separated by commas or spaces
    #[arg(short = 'F', long, value_name = "FEATURES")]
    pub features: Vec<String>,
    /// Turn on every cargo feature
    #[arg(long)]
    pub all_features: bool,
    /// Leave the `default` feature off
    #[arg(long)]
    pub no_default_features: bool,
    /// Set a `cfg` option, as a build script would
    #[arg(long, value_name = "NAME[=\"VALUE\"]")]
    pub cfg: Vec<String>,
    /// Give `env!` a value, such as OUT_DIR=target/generated
    #[arg(long, value_name = "NAME=VALUE")]
    pub env: Vec<String>,
}

/// A `.rs` file or a cargo package. Each file is read once, however many targets ask for it.
pub struct RustSource {
    files: Files,
    origin: Origin,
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
        } else if path.extension().is_some_and(|extension| extension == "toml") {
            Origin::Package(Box::new(Project::open(path)?))
        } else {
            Origin::File(path.into())
        };
        Ok(Self { files: Files::default(), origin })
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
