//! Checks every target, prints the result, and gives the status.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::Result;
use layout_compare::{Rule, Rules, UnusedRule, Verdict, Wanted, compare, unused_rules};
use layout_core::Target;
use layout_model::ItemKind;
use serde_json::json;

use super::report::SystemHeaders;
use super::{Counts, Report, grouped, name_targets, nearest};
use crate::each_target::each_target;
use crate::header::{Parsed, Sought};
use crate::output;
use crate::rust::{Declared, RustSource};
use crate::settings::Job;
use crate::status::Status;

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
    let reports = each_target(
        jobs,
        |target, job| rust.declared(target, &job.rust, &job.rules),
        |target, job, headers, rust| {
            let mut report = Report::new(target.triple());
            let outcome = rust.and_then(|rust| check(rust, &headers?, target, &job.rules, &mut report));
            report.error = outcome.err().map(|error| format!("{error:#}"));
            report
        },
    )?;

    let finished = jobs.iter().zip(&reports).filter(|(_, report)| report.error.is_none());
    let runs: Vec<_> = finished.map(|((_, job), report)| (&job.rules, &report.compared)).collect();
    let is_given = |rule: &Rule| given.rules.exceptions.contains(rule);
    // Settings serve other features and targets too. A flag is for this run alone.
    let mut is_dormant =
        |rule: &Rule| !is_given(rule) && reports.iter().any(|it| it.dormant_rules.contains(rule));
    let mut unused = unused_rules(&runs, &mut is_dormant);
    // Where items are named, the settings' rules for all the others have nothing to match.
    unused.retain(|unused| given.rules.names.is_empty() || is_given(unused.rule));
    print(format, &reports, &unused)?;
    let status = reports.iter().map(Report::status).max().unwrap_or(Status::Unchecked);
    Ok(status.max(Status::of(false, unused.iter().any(|unused| unused.fails))))
}

/// Reads of the headers what the Rust items name, and no more, and compares them.
fn check(
    rust: Declared,
    headers: &Parsed,
    target: &'static Target,
    rules: &Rules,
    report: &mut Report,
) -> Result<()> {
    let Declared { interface: rust, left_out, dormant_rules } = rust;
    let mut wanted = Wanted::new(&rules.prefixes);
    wanted.add_interface(&rust, rules);
    let is_whole = rules.all || rust.items.iter().any(|item| item.kind != ItemKind::Type);
    let c = headers.interface(&Sought { wanted: &wanted, own: false, or_included: false, is_whole })?;

    let mut compared = compare(&rust, &c, rules, target);
    compared.excuse_rules_for(left_out.iter().map(|(_, path)| path.as_str()), rules);
    report.fill(compared);
    for (kind, _) in &left_out {
        *report.left_out.entry(kind.name()).or_default() += 1;
    }
    report.dormant_rules = dormant_rules;
    report.source_warnings.extend(rust.other_warnings().into_iter().chain(&c.warnings).cloned());
    report.system_headers =
        c.system_headers.map(|it| SystemHeaders { origin: it.origin, stand_in: it.is_substitute });
    if report.lacking_partners().next().is_some() {
        nearest::suggest_names(headers, &rules.prefixes, report);
    }
    Ok(())
}

fn print(format: Format, reports: &[Report], unused_rules: &[UnusedRule<'_>]) -> Result<()> {
    let mut notices: Vec<String> = grouped(reports, |report| &report.source_warnings)
        .into_iter()
        .map(|(text, _)| text.clone())
        .collect();
    let mut problems = problems(reports);
    for unused in unused_rules {
        if unused.fails { &mut problems } else { &mut notices }.push(unused.to_string());
    }
    let unused_rules: BTreeSet<_> = unused_rules.iter().map(|unused| unused.rule.to_string()).collect();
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
        report.lacking_partners().map(|(kind, name)| (kind, name, report.nearest.get(name)))
    });
    problems.extend(lacking.iter().map(|((kind, name, nearest), targets)| {
        let fix = match nearest {
            Some(nearest) => format!("if it is `{nearest}`, pass `--rename {name}={nearest}`"),
            None => format!("give C's name with `--rename {name}=NAME`"),
        };
        format!("on {}: the headers have no {kind} that matches `{name}`; {fix}", on(targets))
    }));
    let is_empty =
        |report: &Report| report.error.is_none() && report.compared.verdict() == Verdict::NothingCompared;
    problems.extend(grouped(reports, |report| is_empty(report).then_some(())).iter().map(|((), targets)| {
        format!("on {}: no type was checked; check the headers, features and `--prefix`", on(targets))
    }));
    problems
}
