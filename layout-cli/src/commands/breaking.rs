//! `target-layout breaking`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use layout_compare::Rules;

use super::check::skip_rule;
use super::each_member::each_member;
use crate::breaking::{self, Baseline, Missing};
use crate::check::Format;
use crate::rust::{RustOptions, RustSource};
use crate::settings::{self, AcceptedFile, Job, PackageOptions, Settings, SharedOptions};
use crate::status::Status;
use crate::targets::TargetOptions;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A crate's directory or Cargo.toml, or a .rs file [default: the package in this directory]
    #[arg(conflicts_with = "manifest_path")]
    source: Option<PathBuf>,

    /// The old release [default: the newest published one that is not above the package's version]
    #[arg(long, value_name = "DIR|VERSION|git:REV|PIN-FILE")]
    baseline: Option<String>,

    #[command(flatten)]
    targets: TargetOptions,

    /// Leave out the targets that match this triple or pattern; repeat for several
    #[arg(long, value_name = "TARGET")]
    except: Vec<String>,

    /// Leave out an item that is meant to change, or `Type.field`; repeat for several
    #[arg(long, value_name = "NAME[=REASON]")]
    skip: Vec<String>,

    /// Let this struct end sooner or later, since a size field guards it; repeat for several
    #[arg(long, value_name = "TYPE")]
    growable: Vec<String>,

    /// Record each present break and refusal in abi-accepted.toml, so that only new ones fail
    #[arg(long)]
    accept: bool,

    /// Count warnings, and changes to source alone, as breaks
    #[arg(long)]
    strict: bool,

    /// Read settings from this file instead of the package's Cargo.toml
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,

    /// How to print the result; `github` is annotations for GitHub Actions
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    packages: PackageOptions,

    #[command(flatten)]
    rust: RustOptions,
}

pub fn run(args: Args) -> Result<Status> {
    let path =
        args.source.clone().or(args.packages.manifest_path.clone()).or_else(settings::nearest_manifest);
    let path = path.context("there is no Cargo.toml here or above; name the crate's directory")?;
    let shared = SharedOptions {
        targets: args.targets,
        except: args.except,
        config: args.config,
        ..SharedOptions::default()
    };
    let exceptions =
        args.skip.iter().map(|text| skip_rule(text)).collect::<Result<_, _>>().map_err(anyhow::Error::msg)?;
    let rules = Rules { exceptions, growable: args.growable, strict: args.strict, ..Rules::default() };
    let given = Job { rust: args.rust, rules, ..Job::default() };
    let open = |path: &Path| {
        let source = RustSource::open(path)?;
        let baseline = Baseline::find(args.baseline.as_deref(), &source, path, given.rust.cargo)?;
        anyhow::Ok((source, baseline))
    };
    let compare = |path: &Path, mut settings: Settings| {
        let (source, baseline) = open(path)?;
        if settings.accepted.path.as_os_str().is_empty() {
            settings.accepted = AcceptedFile::beside(path)?;
        }
        settings.accepted.is_for_breaks = true;
        settings.targets = Some(baseline.targets()).filter(|own| !own.is_empty()).unwrap_or(settings.targets);
        let jobs = settings.jobs_without_c(&shared, given.clone())?;
        breaking::run(
            &source,
            &baseline,
            &jobs,
            &given,
            args.format,
            args.accept.then_some(settings.accepted),
        )
    };
    // Any other error is told when the member's turn comes.
    let why_left_out = |path: &Path, settings: &Settings| match open(path) {
        Err(error) => error.is::<Missing>().then_some("it has no earlier release"),
        Ok((_, baseline)) => {
            let mut is_empty = true;
            baseline.each_view(&settings.jobs_without_c(&shared, given.clone()).ok()?, &mut |view| {
                is_empty = view.is_ok_and(|view| layout_compare::release::is_empty(&view));
                is_empty
            });
            is_empty.then_some("it had no export, public type with a layout or public constant")
        }
    };
    let manifest = settings::manifest_of(&path);
    match manifest.as_ref().map(|manifest| args.packages.select(manifest)).transpose()?.flatten() {
        Some(members) => {
            each_member(members, &args.packages, &shared, args.format, &why_left_out, |member, settings| {
                compare(&member.manifest, settings)
            })
        }
        None => compare(&path, Settings::load(&shared, manifest.as_deref())?),
    }
}
