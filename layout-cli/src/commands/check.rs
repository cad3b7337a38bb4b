//! `target-layout check`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::check::{self, Format};
use crate::header::HeaderOptions;
use crate::rust::{RustOptions, RustSource};
use crate::settings::{self, Action, Job, Rule, Settings, SharedOptions};
use crate::status::Status;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A .rs file, or a crate's directory or Cargo.toml [default: the package in this directory]
    source: Option<PathBuf>,

    /// The Rust items to check [default: all types]
    #[arg(value_name = "NAME")]
    types: Vec<String>,

    #[command(flatten)]
    shared: SharedOptions,

    /// Compare functions, statics, constants, enum values and aliases too
    #[arg(long)]
    all: bool,

    /// Fail with status 2 if an item has no partner in C
    #[arg(long)]
    deny_unmatched: bool,

    /// Count warnings, such as a difference in sign, as mismatches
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
    rust: RustOptions,

    #[command(flatten)]
    c: HeaderOptions,
}

pub fn run(args: Args) -> Result<Status> {
    let source = args.source.clone().or_else(settings::nearest_manifest).context(
        "there is no Cargo.toml here or above; name the Rust source, as in `check src/ffi.rs --header api.h`",
    )?;
    let rules = args.rules()?;
    let given = Job {
        c: args.c,
        rust: args.rust,
        types: args.types,
        rules,
        strict: args.strict,
        all: args.all,
        deny_unmatched: args.deny_unmatched,
        ..Job::default()
    };
    let settings = Settings::load(&args.shared, manifest_of(&source).as_deref())?;
    let jobs = settings.jobs(&args.shared, given.clone())?;
    check::run(&RustSource::open(&source)?, &jobs, &given, args.format)
}

impl Args {
    fn rules(&self) -> Result<Vec<Rule>> {
        let renames = self.rename.iter().map(|text| {
            let (rust, c) =
                text.split_once('=').with_context(|| format!("`--rename {text}` is not `RUST=C`"))?;
            Rule::new(rust, Action::Rename(c.into()))
        });
        let skips = self.skip.iter().map(|text| {
            let (name, reason) = text.split_once('=').unwrap_or((text, "on the command line"));
            Rule::new(name, Action::Skip(reason.into()))
        });
        let opaque = self.opaque.iter().map(|ty| Rule::new(ty, Action::Opaque));
        let prefixes = self.c_is_prefix.iter().map(|ty| Rule::new(ty, Action::CIsPrefix));
        let cut_short = self.rust_is_prefix.iter().map(|ty| Rule::new(ty, Action::RustIsPrefix));
        renames.chain(skips).chain(opaque).chain(prefixes).chain(cut_short).collect()
    }
}

fn manifest_of(source: &Path) -> Option<PathBuf> {
    let manifest = if source.is_dir() { source.join("Cargo.toml") } else { source.to_owned() };
    (manifest.is_file() && manifest.extension().is_some_and(|extension| extension == "toml"))
        .then_some(manifest)
}
