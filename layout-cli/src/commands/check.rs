//! `target-layout check`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use layout_compare::{Action, Rule, Rules};

use super::each_member::{each_member, without_headers};
use crate::check::{self, Format};
use crate::header::HeaderOptions;
use crate::rust::{RustOptions, RustSource};
use crate::settings::{self, AcceptedFile, Job, PackageOptions, Settings, SharedOptions};
use crate::status::Status;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A .rs file, or a crate's directory or Cargo.toml [default: the package in this directory]
    source: Option<PathBuf>,

    /// The Rust items to check [default: all]
    #[arg(value_name = "NAME")]
    types: Vec<String>,

    #[command(flatten)]
    shared: SharedOptions,

    /// Record each present mismatch and refusal in abi-accepted.toml, so that only new ones fail
    #[arg(long)]
    accept: bool,

    /// Fail with status 2 if an item has no partner in C
    #[arg(long)]
    deny_unmatched: bool,

    /// Print notes too, and count them and warnings as mismatches
    #[arg(long)]
    strict: bool,

    /// Give C's name for a type, or for `Type.field`; repeat for several
    #[arg(long, value_name = "RUST=C")]
    rename: Vec<String>,

    /// Leave out a type, or `Type.field`; repeat for several
    #[arg(long, value_name = "NAME[=REASON]")]
    skip: Vec<String>,

    /// Compare only this type's size and alignment; repeat for several
    #[arg(long, value_name = "TYPE")]
    opaque: Vec<String>,

    /// Let this Rust struct go on after C's ends, where the header is older; repeat for several
    #[arg(long, value_name = "TYPE")]
    c_is_prefix: Vec<String>,

    /// Let this Rust struct end before C's does, where it is cut short on purpose; repeat for several
    #[arg(long, value_name = "TYPE")]
    rust_is_prefix: Vec<String>,

    /// How to print the result; `github` is annotations for GitHub Actions
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    packages: PackageOptions,

    #[command(flatten)]
    rust: RustOptions,

    #[command(flatten)]
    c: HeaderOptions,
}

pub fn run(mut args: Args) -> Result<Status> {
    let PackageOptions { manifest_path, .. } = &args.packages;
    // Where flags say which package is meant, what stands in SOURCE's place is the first NAME.
    if manifest_path.is_some() || args.packages.names_members() {
        let name =
            args.source.take_if(|source| manifest_path.is_some() || settings::manifest_of(source).is_none());
        args.types.splice(..0, name.map(|name| name.to_string_lossy().into_owned()));
    }
    let source = args.source.clone().or(manifest_path.clone()).or_else(settings::nearest_manifest).context(
        "there is no Cargo.toml here or above; name the Rust source, as in `check src/ffi.rs --header api.h`",
    )?;
    let rules = Rules {
        exceptions: args.exceptions().map_err(anyhow::Error::msg)?,
        names: args.types,
        strict: args.strict,
        deny_unmatched: args.deny_unmatched,
        ..Rules::default()
    };
    let given = Job { c: args.c, rust: args.rust, rules, ..Job::default() };
    let check = |source: &Path, mut settings: Settings| {
        // A lone file has no settings to be beside.
        if settings.accepted.path.as_os_str().is_empty() {
            settings.accepted = AcceptedFile::beside(source)?;
        }
        let jobs = settings.jobs(&args.shared, given.clone())?;
        check::run(
            &RustSource::open(source)?,
            &jobs,
            &given,
            args.format,
            args.accept.then_some(settings.accepted),
        )
    };
    let manifest = settings::manifest_of(&source);
    ensure!(
        manifest.is_some() || args.packages.manifest_path.is_none(),
        "{} is no Cargo.toml",
        source.display()
    );
    match manifest.as_ref().map(|manifest| args.packages.select(manifest)).transpose()?.flatten() {
        Some(members) => each_member(
            members,
            &args.packages,
            &args.shared,
            args.format,
            &without_headers(&args.shared),
            |member, settings| check(&member.manifest, settings),
        ),
        None => check(&source, Settings::load(&args.shared, manifest.as_deref())?),
    }
}

impl Args {
    fn exceptions(&self) -> Result<Vec<Rule>, String> {
        let renames = self.rename.iter().map(|text| {
            let (rust, c) =
                text.split_once('=').ok_or_else(|| format!("`--rename {text}` is not `RUST=C`"))?;
            Rule::new(rust, Action::Rename(c.into()))
        });
        let skips = self.skip.iter().map(|text| skip_rule(text));
        let opaque = self.opaque.iter().map(|ty| Rule::new(ty, Action::Opaque));
        let prefixes = self.c_is_prefix.iter().map(|ty| Rule::new(ty, Action::CIsPrefix));
        let cut_short = self.rust_is_prefix.iter().map(|ty| Rule::new(ty, Action::RustIsPrefix));
        renames.chain(skips).chain(opaque).chain(prefixes).chain(cut_short).collect()
    }
}

/// From `NAME` or `NAME=REASON`.
pub(super) fn skip_rule(text: &str) -> Result<Rule, String> {
    let (name, reason) = text.split_once('=').unwrap_or((text, "on the command line"));
    Rule::new(name, Action::Skip(reason.into()))
}
