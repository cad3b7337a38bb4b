//! Settings for `check` and `pin`: the workspace's, the package's, and then the command line.

mod accepted;
mod file;
mod packages;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use layout_compare::{Action, Rules};
use layout_core::{Target, text};

pub use self::accepted::AcceptedFile;
use self::file::{Layer, Role};
pub use self::packages::{PackageOptions, manifest_of, member_manifest, nearest_manifest};
use crate::header::HeaderOptions;
use crate::rust::{RustOptions, RustSource};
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

    /// Take only the layouts of structs, unions and enums
    #[arg(long, overrides_with = "all")]
    pub types_only: bool,

    /// Take the whole interface, which is the default, even where the settings have `all = false`
    #[arg(long)]
    pub all: bool,

    /// Read settings from this file instead of the package's Cargo.toml
    #[arg(long, value_name = "FILE")]
    pub config: Option<PathBuf>,
}

/// Everything that applies to one target.
#[derive(Clone, Debug, Default)]
pub struct Job {
    pub headers: Vec<PathBuf>,
    pub c: HeaderOptions,
    pub rust: RustOptions,
    pub rules: Rules,
    /// What these settings say of `rules.all`, if anything.
    pub all: Option<bool>,
}

/// In a header or an include directory, it stands for the directory that the build script writes to.
pub const OUT_DIR: &str = "$OUT_DIR";

impl Job {
    /// The same, with the real directory in place of [`OUT_DIR`]. It may have to run the build script.
    pub fn with_out_dir(&self, target: &'static Target, source: Option<&RustSource>) -> Result<Self> {
        let mut job = self.clone();
        for path in job.headers.iter_mut().chain(&mut job.c.include) {
            if let Ok(rest) = path.strip_prefix(OUT_DIR) {
                let source = source.context("`$OUT_DIR` is a package's; name one with `--manifest-path`")?;
                *path = source.out_dir(target, &self.rust)?.join(rest);
            }
        }
        Ok(job)
    }

    /// Adds narrower settings. Their headers, types and sysroot replace these; the rest accumulates.
    fn overlay(&mut self, other: &Self) {
        if !other.headers.is_empty() {
            self.headers.clone_from(&other.headers);
        }
        if other.c.sysroot.is_some() {
            self.c.sysroot.clone_from(&other.c.sysroot);
        }
        // clang takes the first directory that has a header, and the last definition of a macro.
        self.c.include.splice(..0, other.c.include.iter().cloned());
        self.c.defines.extend_from_slice(&other.c.defines);
        self.c.pkg_config.extend_from_slice(&other.c.pkg_config);
        self.c.bindgen_env |= other.c.bindgen_env;
        self.c.assume_clang |= other.c.assume_clang;
        self.c.clang_args.extend_from_slice(&other.c.clang_args);
        self.rust.features.extend_from_slice(&other.rust.features);
        self.rust.cfg.extend_from_slice(&other.rust.cfg);
        self.rust.env.extend_from_slice(&other.rust.env);
        // Only the command line has these, and it comes last.
        self.rust.cargo = other.rust.cargo;
        self.c.cc.clone_from(&other.c.cc);
        self.rust.all_features |= other.rust.all_features;
        self.rust.no_default_features |= other.rust.no_default_features;
        self.rules.overlay(&other.rules);
        self.all = other.all.or(self.all);
    }
}

#[derive(Debug, Default)]
pub struct Settings {
    /// The targets that the file names.
    pub targets: Vec<&'static Target>,
    /// Where `pin` writes.
    pub pin_file: Option<PathBuf>,
    /// What `all` is where nothing says.
    pub is_types_only: bool,
    pub accepted: AcceptedFile,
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
        if let Some((path, _)) = own {
            settings.accepted = AcceptedFile::beside(path)?;
        }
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
        let jobs = self.merged(options, given)?;
        if let Some((target, _)) = jobs.iter().find(|(_, job)| job.headers.is_empty()) {
            bail!(
                "no header is given for {target}; pass `--header`, set `headers` in \
                 [package.metadata.target-layout], or run `target-layout init`"
            );
        }
        Ok(jobs)
    }

    /// The same for a crate's own ABI. It is always whole, and only a `skip` of the rules about C applies.
    pub fn jobs_without_c(&self, options: &SharedOptions, given: Job) -> Result<Vec<(&'static Target, Job)>> {
        let mut jobs = self.merged(options, given)?;
        for rules in jobs.iter_mut().map(|(_, job)| &mut job.rules) {
            rules.all = true;
            rules.names = Vec::new();
            rules.exceptions.retain(|rule| matches!(rule.action, Action::Skip(_)));
        }
        Ok(jobs)
    }

    fn merged(&self, options: &SharedOptions, given: Job) -> Result<Vec<(&'static Target, Job)>> {
        let rules = Rules { prefixes: options.prefixes.clone(), ..given.rules };
        let all = (options.all || options.types_only).then_some(options.all);
        let given = Job { headers: options.headers.clone(), rules, all, ..given };
        let job = |target: &'static Target| {
            let mut job = Job::default();
            let layers =
                self.layers.iter().filter(|layer| text::matches_pattern(&layer.pattern, target.triple()));
            layers.map(|layer| &layer.job).chain([&given]).for_each(|layer| job.overlay(layer));
            job.rules.all = job.all.unwrap_or(!self.is_types_only);
            job.rules.accepted = self.accepted.on(target);
            Ok((target, job))
        };
        self.chosen_targets(options)?.into_iter().map(job).collect()
    }

    pub fn chosen_targets(&self, options: &SharedOptions) -> Result<Vec<&'static Target>> {
        let mut targets = if options.targets.targets.is_empty() && !self.targets.is_empty() {
            self.targets.clone()
        } else {
            options.targets.resolve()?
        };
        let excepted = targets::select(&options.except)?;
        targets.retain(|target| !excepted.contains(target));
        ensure!(!targets.is_empty(), "`--except` leaves no target");
        Ok(targets)
    }

    fn add_targets(&mut self, patterns: &[String]) -> Result<()> {
        let new: Vec<_> =
            targets::select(patterns)?.into_iter().filter(|it| !self.targets.contains(it)).collect();
        self.targets.extend(new);
        Ok(())
    }
}
