//! `target-layout check`.

use std::collections::BTreeSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;

use crate::check::{self, Counts, Report, grouped, name_targets};
use crate::header::{self, HeaderOptions};
use crate::output;
use crate::rust::{RustOptions, RustSource};
use crate::settings::{self, Action, Job, Rule, Settings, SharedOptions};
use crate::status::Status;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A .rs file, or a crate's directory or Cargo.toml [default: the package in this directory]
    source: Option<PathBuf>,

    /// The Rust types to check [default: all]
    #[arg(value_name = "TYPE")]
    types: Vec<String>,

    #[command(flatten)]
    shared: SharedOptions,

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

    /// How to print the result; `github` is annotations for GitHub Actions
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    rust: RustOptions,

    #[command(flatten)]
    c: HeaderOptions,
}

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
pub(super) enum Format {
    #[default]
    Text,
    Json,
    Github,
}

pub fn run(args: Args) -> Result<Status> {
    let source = args.source.clone().or_else(settings::nearest_manifest).context(
        "there is no Cargo.toml here or above; name the Rust source, as in `check src/ffi.rs --header api.h`",
    )?;
    let rules = args.rules()?;
    let given =
        Job { c: args.c, rust: args.rust, types: args.types, rules, strict: args.strict, ..Job::default() };
    let settings = Settings::load(&args.shared, manifest_of(&source).as_deref())?;
    let jobs = settings.jobs(&args.shared, given.clone())?;
    let rust = RustSource::open(&source)?;
    let reports = header::each_target(
        &jobs,
        |target, job| rust.catalog(target, &job.rust, &job.types),
        |target, job, headers, rust| {
            let mut report = Report { target: target.triple(), ..Report::default() };
            let outcome = rust.and_then(|rust| check::check(&rust, &headers?, job, &mut report));
            report.error = outcome.err().map(|error| format!("{error:#}"));
            report
        },
    )?;

    // Where types are named, the settings' rules for all the others have nothing to match.
    let finished = jobs.iter().zip(&reports).filter(|(_, report)| report.error.is_none());
    let expected =
        finished.flat_map(|((_, job), _)| if given.types.is_empty() { &job.rules } else { &given.rules });
    let used: BTreeSet<_> = reports.iter().flat_map(|report| &report.used_rules).collect();
    let unused: BTreeSet<_> = expected.filter(|rule| !used.contains(rule)).collect();
    print(args.format, &reports, &unused)?;
    let status = reports.iter().map(Report::status).max().unwrap_or(Status::Unchecked);
    Ok(status.max(Status::of(false, unused.iter().any(|rule| is_rename(rule)))))
}

/// Left unused, such a rule leaves a pairing to chance.
fn is_rename(rule: &Rule) -> bool {
    matches!(rule.action, Action::Rename(_))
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
        renames.chain(skips).chain(opaque).chain(prefixes).collect()
    }
}

fn manifest_of(source: &Path) -> Option<PathBuf> {
    let manifest = if source.is_dir() { source.join("Cargo.toml") } else { source.to_owned() };
    (manifest.is_file() && manifest.extension().is_some_and(|extension| extension == "toml"))
        .then_some(manifest)
}

fn print(format: Format, reports: &[Report], unused_rules: &BTreeSet<&Rule>) -> Result<()> {
    let mut notices: Vec<String> = grouped(reports, |report| &report.source_warnings)
        .into_iter()
        .map(|(text, _)| text.clone())
        .collect();
    let mut problems = problems(reports);
    for rule in unused_rules {
        let list = if is_rename(rule) { &mut problems } else { &mut notices };
        list.push(format!("{rule} matches nothing; remove it, or mend its name"));
    }
    let unused_rules: BTreeSet<_> = unused_rules.iter().map(ToString::to_string).collect();
    notices.iter().for_each(output::warning);
    problems.iter().for_each(output::error);
    let mut out = output::stdout();
    match format {
        Format::Text => check::text::print(&mut out, reports)?,
        Format::Github => check::github::print(&mut out, reports, &problems, &notices)?,
        Format::Json => output::print_json(
            &json!({ "targets": reports, "counts": Counts::of(reports), "unused_settings": unused_rules }),
        )?,
    }
    Ok(out.flush()?)
}

/// Why targets went unchecked, beyond their unresolved types.
fn problems(reports: &[Report]) -> Vec<String> {
    let on = |targets: &[&str]| name_targets(targets, reports.len());
    let errors = grouped(reports, |report| &report.error).into_iter();
    let mut problems: Vec<_> =
        errors.map(|(error, targets)| format!("on {}: {error}", on(&targets))).collect();
    let asked_for = grouped(reports, |report| report.unmatched.iter().filter(|_| report.unmatched_by_name));
    problems.extend(asked_for.iter().map(|(name, targets)| {
        format!("on {}: the headers have no type that matches `{name}`; give C's name with `--rename {name}=NAME`", on(targets))
    }));
    let is_empty = |report: &Report| {
        report.checked == 0
            && report.error.is_none()
            && report.unresolved.is_empty()
            && !report.unmatched_by_name
    };
    problems.extend(grouped(reports, |report| is_empty(report).then_some(())).iter().map(|((), targets)| {
        format!("on {}: no type was checked; check the headers, features and `--prefix`", on(targets))
    }));
    problems
}
