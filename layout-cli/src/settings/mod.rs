//! Settings for `check` and `pin`: the workspace's, the package's, and then the command line.

mod file;
mod packages;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use layout_core::{Target, text};
use layout_syntax::Asked;

use self::file::{Layer, Role};
pub use self::packages::{PackageOptions, manifest_of, member_manifest, nearest_manifest};
use crate::header::HeaderOptions;
use crate::rust::RustOptions;
use crate::targets::{self, TargetOptions};

/// What `check` and `pin` both take.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct SharedOptions {
    /// A C header, or a name for `#include <…>`; repeat for several
    #[arg(long = "header", value_name = "HEADER")]
    pub headers: Vec<PathBuf>,

    #[command(flatten)]
    pub targets: TargetOptions,

    /// Leave out the targets that match this triple or pattern; repeat for several
    #[arg(long, value_name = "TARGET")]
    pub except: Vec<String>,

    /// What C's type names may start with and Rust's leave out, such as `Vk`; repeat for several
    #[arg(long = "prefix", value_name = "PREFIX")]
    pub prefixes: Vec<String>,

    /// Read settings from this file instead of the package's Cargo.toml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

/// An exception for a type or a field.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rule {
    /// A Rust type's name or the end of its path, in which `*` stands for anything.
    pub ty: String,
    pub field: Option<String>,
    pub action: Action,
    /// Whether it is the workspace's, and so may be meant for another member.
    pub is_shared: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Action {
    /// With the reason.
    Skip(String),
    /// With C's name.
    Rename(String),
    Opaque,
    CIsPrefix,
    RustIsPrefix,
}

impl Rule {
    /// `subject` is `Type` or `Type.field`.
    pub fn new(subject: &str, action: Action) -> Result<Self> {
        let (ty, field) = subject.split_once('.').map_or((subject, None), |(ty, field)| (ty, Some(field)));
        ensure!(!ty.is_empty() && field != Some(""), "`{subject}` is neither `Type` nor `Type.field`");
        match &action {
            Action::Skip(reason) if reason.trim().is_empty() => {
                bail!("the skip of `{subject}` needs a reason")
            }
            Action::Rename(name) if name.is_empty() => bail!("the rename of `{subject}` needs C's name"),
            Action::Opaque | Action::CIsPrefix | Action::RustIsPrefix if field.is_some() => {
                bail!("`{subject}` is a field; name a type")
            }
            _ => {}
        }
        let field = field.map(|field| field.trim_start_matches("r#").to_owned());
        Ok(Self { ty: ty.trim_start_matches("r#").to_owned(), field, action, is_shared: false })
    }

    /// Whether it is about the type with this path.
    pub fn names_type(&self, path: &str) -> bool {
        layout_model::interface::names_path(&self.ty, path)
    }
}

impl std::fmt::Display for Rule {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let action = match self.action {
            Action::Skip(_) => "skip",
            Action::Rename(_) => "rename",
            Action::Opaque => "opaque",
            Action::CIsPrefix => "c-is-prefix",
            Action::RustIsPrefix => "rust-is-prefix",
        };
        let field = self.field.as_ref().map(|field| format!(".{field}")).unwrap_or_default();
        write!(f, "{action} `{}{field}`", self.ty)
    }
}

/// Everything that applies to one target.
#[derive(Clone, Debug, Default)]
pub struct Job {
    pub headers: Vec<PathBuf>,
    pub c: HeaderOptions,
    pub rust: RustOptions,
    pub types: Vec<String>,
    pub prefixes: Vec<String>,
    /// Of two that rename one thing, the later wins.
    pub rules: Vec<Rule>,
    pub strict: bool,
    /// Functions, statics, constants and aliases too.
    pub all: bool,
    pub deny_unmatched: bool,
}

impl Job {
    /// Adds narrower settings. Their headers, types and sysroot replace these; the rest accumulates.
    fn overlay(&mut self, other: &Self) {
        if !other.headers.is_empty() {
            self.headers.clone_from(&other.headers);
        }
        if !other.types.is_empty() {
            self.types.clone_from(&other.types);
        }
        if other.c.sysroot.is_some() {
            self.c.sysroot.clone_from(&other.c.sysroot);
        }
        // clang takes the first directory that has a header, and the last definition of a macro.
        self.c.include.splice(..0, other.c.include.iter().cloned());
        self.c.defines.extend_from_slice(&other.c.defines);
        self.c.pkg_config.extend_from_slice(&other.c.pkg_config);
        self.c.bindgen_env |= other.c.bindgen_env;
        self.c.clang_args.extend_from_slice(&other.c.clang_args);
        self.rust.features.extend_from_slice(&other.rust.features);
        self.rust.cfg.extend_from_slice(&other.rust.cfg);
        self.rust.env.extend_from_slice(&other.rust.env);
        // Only the command line has these, and it comes last.
        self.rust.cargo = other.rust.cargo;
        self.rust.all_features |= other.rust.all_features;
        self.rust.no_default_features |= other.rust.no_default_features;
        self.prefixes.extend_from_slice(&other.prefixes);
        self.rules.extend_from_slice(&other.rules);
        self.strict |= other.strict;
        self.all |= other.all;
        self.deny_unmatched |= other.deny_unmatched;
    }
}

#[derive(Debug, Default)]
pub struct Settings {
    /// The targets that the file names.
    pub targets: Vec<&'static Target>,
    /// Where `pin` writes.
    pub pin_file: Option<PathBuf>,
    /// The workspace's, then the package's. Each has one for all targets, then patterns, then triples.
    layers: Vec<Layer>,
}

impl Settings {
    /// The settings in `--config`, or else those of this manifest and its workspace, if there are any.
    pub fn load(options: &SharedOptions, manifest: Option<&Path>) -> Result<Self> {
        let mut settings = Self::default();
        let workspace =
            manifest.filter(|_| options.config.is_none()).map(file::workspace_above).transpose()?;
        let own = options.config.as_deref().or(manifest).map(|path| match options.config {
            Some(_) => (path, Role::Chosen),
            None => (path, Role::Package),
        });
        for (path, role) in workspace.iter().flatten().map(|path| (&**path, Role::Workspace)).chain(own) {
            file::read(path, role, &mut settings)
                .with_context(|| format!("cannot use the settings in {}", path.display()))?;
        }
        Ok(settings)
    }

    pub fn exists(&self) -> bool {
        !self.layers.is_empty()
    }

    pub fn has_headers(&self) -> bool {
        self.layers.iter().any(|layer| !layer.job.headers.is_empty())
    }

    /// What to do for each target. `given` is what the command line says beyond `options`.
    pub fn jobs(&self, options: &SharedOptions, given: Job) -> Result<Vec<(&'static Target, Job)>> {
        let given = Job { headers: options.headers.clone(), prefixes: options.prefixes.clone(), ..given };
        let mut targets = if options.targets.targets.is_empty() && !self.targets.is_empty() {
            self.targets.clone()
        } else {
            options.targets.resolve()?
        };
        let excepted = targets::select(&options.except)?;
        targets.retain(|target| !excepted.contains(target));
        ensure!(!targets.is_empty(), "`--except` leaves no target");
        let job = |target: &'static Target| {
            let mut job = Job::default();
            let layers =
                self.layers.iter().filter(|layer| text::matches_pattern(&layer.pattern, target.triple()));
            layers.map(|layer| &layer.job).chain([&given]).for_each(|layer| job.overlay(layer));
            ensure!(
                !job.headers.is_empty(),
                "no header is given for {target}; pass `--header`, set `headers` in \
                 [package.metadata.target-layout], or run `target-layout init`"
            );
            job.rust.asked = match (&job.types[..], job.all) {
                ([], false) => Asked::Types,
                (names, false) => Asked::Named(names.into()),
                (_, true) => Asked::Everything,
            };
            Ok((target, job))
        };
        targets.into_iter().map(job).collect()
    }

    fn add_targets(&mut self, patterns: &[String]) -> Result<()> {
        let new: Vec<_> =
            targets::select(patterns)?.into_iter().filter(|it| !self.targets.contains(it)).collect();
        self.targets.extend(new);
        Ok(())
    }
}
