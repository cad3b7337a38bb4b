//! Rust source as a catalog of layouts: cargo around the resolver.

mod build_script;
mod cargo;
mod features;
mod flags;
mod manifest;
mod package;
mod project;
mod session;
mod tables;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use layout_core::Target;
use layout_model::{Catalog, Entry};
use layout_syntax::{CrateRoot, Edition, Files, Resolver};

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

    /// rustc's layouts on `target` of the types with these names, or with none, of every struct,
    /// union and enum. It recurses as deep as the limits allow, so it needs a command's stack.
    pub fn catalog(
        &self,
        target: &'static Target,
        options: &RustOptions,
        names: &[String],
    ) -> Result<Catalog> {
        let (root, project) = match &self.origin {
            Origin::File(file) => (CrateRoot { file: file.clone(), edition: Edition::Unknown }, None),
            Origin::Package(project) => (project.manifest.package.root()?, Some(&**project)),
        };
        let session = Session::new(project, target, options)?;
        let mut resolver =
            Resolver::new(&session, &self.files, target, &root).map_err(|reason| anyhow!(reason))?;
        let mut entries = if names.is_empty() { resolver.all_types() } else { Vec::new() };
        let mut paths = BTreeSet::new();
        for name in names {
            let found = self.find(&mut resolver, name, target)?;
            let is_new = |entry: &Entry| {
                paths.insert((entry.path.clone(), entry.layout.as_ref().ok().map(|it| it.name.clone())))
            };
            entries.extend(found.into_iter().filter(is_new));
        }
        let mut warnings = resolver.warnings().to_vec();
        let unread = if names.is_empty() { resolver.unread() } else { Vec::new() };
        warnings.extend(session.cfg_warnings(resolver.options_off()));
        Ok(Catalog { entries, warnings, unread })
    }

    fn find(&self, resolver: &mut Resolver<'_>, name: &str, target: &Target) -> Result<Vec<Entry>> {
        let found = self.files.lex_argument(name).and_then(|query| resolver.find_types(&query));
        let found = found.map_err(|reason| anyhow!("`{name}` is no type's name: {reason}"))?;
        if !found.is_empty() {
            return Ok(found);
        }
        let bare = name
            .split('<')
            .next()
            .and_then(|path| path.rsplit("::").next())
            .unwrap_or(name)
            .trim()
            .to_lowercase();
        let closest = (resolver.type_names())
            .map(|own| (strsim::damerau_levenshtein(&bare, &own.to_lowercase()), own))
            .filter(|(distance, _)| *distance <= bare.len().div_ceil(3))
            .min();
        let mut message = format!("there is no type `{name}` on {target}");
        if let Some((_, closest)) = closest {
            message += &format!("; did you mean `{closest}`?");
        }
        if let Some(warning) = resolver.warnings().first() {
            message += &format!("\nnote: part of the source could not be read: {warning}");
        }
        Err(anyhow!(message))
    }
}
