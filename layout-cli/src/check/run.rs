//! Checks every target, prints the result, and gives the status.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::Result;
use layout_core::Target;
use serde_json::json;

use super::{Counts, Report, grouped, name_targets};
use crate::rust::RustSource;
use crate::settings::{Action, Job, Rule};
use crate::status::Status;
use crate::{header, output};

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Github,
}

/// `given` is what the command line says, which each job includes.
pub fn run(
    rust: &RustSource,
    jobs: &[(&'static Target, Job)],
    given: &Job,
    format: Format,
) -> Result<Status> {
    let reports = header::each_target(
        jobs,
        |target, job| rust.catalog(target, &job.rust, &job.types),
        |target, job, headers, rust| {
            let mut report = Report { target: target.triple(), ..Report::default() };
            let outcome = rust.and_then(|rust| super::check(&rust, &headers?, job, &mut report));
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
    print(format, &reports, &unused)?;
    let status = reports.iter().map(Report::status).max().unwrap_or(Status::Unchecked);
    Ok(status.max(Status::of(false, unused.iter().any(|rule| is_rename(rule)))))
}

/// Left unused, such a rule leaves a pairing to chance.
fn is_rename(rule: &Rule) -> bool {
    matches!(rule.action, Action::Rename(_))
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
        Format::Text => super::text::print(&mut out, reports)?,
        Format::Github => super::github::print(&mut out, reports, &problems, &notices)?,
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
