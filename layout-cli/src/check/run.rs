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
        |target, job| rust.declared(target, job),
        |target, job, headers, rust| {
            let mut report = Report::new(target.triple());
            let outcome = rust.and_then(|rust| super::check(rust, &headers?, (target, job), &mut report));
            report.error = outcome.err().map(|error| format!("{error:#}"));
            report
        },
    )?;

    // Where types are named, the settings' rules for all the others have nothing to match.
    let finished = jobs.iter().zip(&reports).filter(|(_, report)| report.error.is_none());
    let expected =
        finished.flat_map(|((_, job), _)| if given.types.is_empty() { &job.rules } else { &given.rules });
    let used: BTreeSet<_> = reports.iter().flat_map(|report| &report.used_rules).collect();
    let unused: BTreeSet<_> = expected.filter(|rule| !rule.is_shared && !used.contains(rule)).collect();
    // Left unused, a rename leaves a pairing to chance. But settings serve other features and targets too.
    let is_dormant =
        |rule: &Rule| !given.rules.contains(rule) && reports.iter().any(|it| it.dormant_rules.contains(rule));
    let is_fault = |rule: &Rule| matches!(rule.action, Action::Rename(_)) && !is_dormant(rule);
    let unused: Vec<_> = unused.into_iter().map(|rule| (rule, is_fault(rule))).collect();
    print(format, &reports, &unused)?;
    let status = reports.iter().map(Report::status).max().unwrap_or(Status::Unchecked);
    Ok(status.max(Status::of(false, unused.iter().any(|(_, is_fault)| *is_fault))))
}

fn print(format: Format, reports: &[Report], unused_rules: &[(&Rule, bool)]) -> Result<()> {
    let mut notices: Vec<String> = grouped(reports, |report| &report.source_warnings)
        .into_iter()
        .map(|(text, _)| text.clone())
        .collect();
    let mut problems = problems(reports);
    for (rule, is_fault) in unused_rules {
        let list = if *is_fault { &mut problems } else { &mut notices };
        list.push(format!("{rule} matches nothing; remove it, or mend its name"));
    }
    let unused_rules: BTreeSet<_> = unused_rules.iter().map(|(rule, _)| rule.to_string()).collect();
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
    let lacking = grouped(reports, |report| {
        let all = report.all_unmatched().filter(|_| report.lacks_partner());
        all.map(|(kind, name)| (kind, name, report.nearest.get(name)))
    });
    problems.extend(lacking.iter().map(|((kind, name, nearest), targets)| {
        let fix = match nearest {
            Some(nearest) => format!("if it is `{nearest}`, pass `--rename {name}={nearest}`"),
            None => format!("give C's name with `--rename {name}=NAME`"),
        };
        format!("on {}: the headers have no {kind} that matches `{name}`; {fix}", on(targets))
    }));
    let is_empty = |report: &Report| {
        let Counts { checked, unresolved, .. } = Counts::of(std::slice::from_ref(report));
        checked == 0 && report.error.is_none() && unresolved == 0 && !report.lacks_partner()
    };
    problems.extend(grouped(reports, |report| is_empty(report).then_some(())).iter().map(|((), targets)| {
        format!("on {}: no type was checked; check the headers, features and `--prefix`", on(targets))
    }));
    problems
}
