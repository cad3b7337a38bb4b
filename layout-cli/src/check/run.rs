//! Checks every target, prints the result, and gives the status.

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::Result;
use layout_compare::{Accepted, Rule, Rules, UnusedRule, Verdict, Wanted, compare, unused_rules};
use layout_core::Target;
use layout_model::{Interface, Item, ItemKind};
use layout_syntax::Unsettled;
use rustc_hash::FxHashSet;
use serde_json::json;

use super::accept::accept;
use super::report::SystemHeaders;
use super::tally::{Count, Tallies};
use super::{Counts, Report, grouped, name_targets, nearest};
use crate::each_target::each_target;
use crate::header::{Parsed, Sought};
use crate::output;
use crate::rust::{Declared, RustSource};
use crate::settings::{AcceptedFile, Job};
use crate::status::Status;

/// How many items with no partner get an error of their own.
const MOST_UNMATCHED: usize = 10;

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Github,
}

/// `given` is what the command line says, which each job includes. With `accepting`, that file gains the findings.
pub fn run(
    rust: &RustSource,
    jobs: &[(&'static Target, Job)],
    given: &Job,
    format: Format,
    accepting: Option<AcceptedFile>,
) -> Result<Status> {
    let reports = each_target(
        jobs,
        Some(rust),
        |target, job| rust.declared(target, &job.rust, &job.rules, true),
        |target, job, headers, rust| {
            let mut report = Report::new(target.triple());
            let outcome = rust.and_then(|rust| check(rust, &headers?, target, &job.rules, &mut report));
            report.error = outcome.err().map(|error| format!("{error:#}"));
            report
        },
    )?;
    conclude(reports, jobs, given, format, accepting, &|_| {})
}

/// Prints each job's report, after `amend` has seen it, and gives the status.
pub fn conclude(
    mut reports: Vec<Report>,
    jobs: &[(&'static Target, Job)],
    given: &Job,
    format: Format,
    accepting: Option<AcceptedFile>,
    amend: &dyn Fn(&mut Report),
) -> Result<Status> {
    let accepted = accepting.map_or(Ok(()), |file| accept(file, jobs, &mut reports));
    reports.iter_mut().for_each(Report::fill);
    reports.iter_mut().for_each(amend);

    let finished = jobs.iter().zip(&reports).filter(|(_, report)| report.error.is_none());
    let runs: Vec<_> = finished.map(|((_, job), report)| (&job.rules, &report.compared)).collect();
    let is_given = |rule: &Rule| given.rules.exceptions.contains(rule);
    // Settings serve other features and targets too. A flag is for this run alone.
    let mut is_dormant =
        |rule: &Rule| !is_given(rule) && reports.iter().any(|it| it.dormant_rules.contains(rule));
    let mut unused = unused_rules(&runs, &mut is_dormant);
    // Where items are named, the settings' rules for all the others have nothing to match. Between
    // releases, those that are meant for C have not.
    let is_partial = !given.rules.names.is_empty() || reports.iter().any(|it| it.is_between_releases);
    unused.retain(|unused| !is_partial || is_given(unused.rule));
    print(format, &reports, &unused)?;
    accepted?;
    let status = reports.iter().map(Report::status).max().unwrap_or(Status::Unchecked);
    Ok(status.max(Status::of(false, unused.iter().any(|unused| unused.fails))))
}

/// Reads of the headers what the Rust items name, and no more, and compares them. Gives what it read too.
pub fn compare_with(
    rust: &Interface,
    headers: &Parsed,
    target: &'static Target,
    rules: &Rules,
) -> Result<(layout_compare::Report, Interface)> {
    let mut wanted = Wanted::new(&rules.prefixes);
    wanted.add_interface(rust, rules);
    let is_whole = rules.all || rust.items.iter().any(|item| item.kind != ItemKind::Type);
    let own_functions = rust.is_whole_crate && rust.items.iter().any(Item::is_export);
    let c = headers.interface(&Sought {
        wanted: &wanted,
        own: false,
        own_functions,
        or_included: false,
        is_whole,
    })?;
    Ok((compare(rust, &c, rules, target), c))
}

/// Fills in the report on one target.
fn check(
    rust: Declared,
    headers: &Parsed,
    target: &'static Target,
    rules: &Rules,
    report: &mut Report,
) -> Result<()> {
    let Declared { interface: rust, left_out, not_compiled, dormant_rules } = rust;
    let c;
    (report.compared, c) = compare_with(&rust, headers, target, rules)?;
    let compared = &mut report.compared;
    compared.excuse_rules_for(left_out.iter().map(|(_, path)| path.as_str()), rules);
    // A finding is gone only if its item was compared, or no build has that item any more.
    let here: FxHashSet<_> = compared.outcomes.iter().map(|outcome| outcome.item.path.as_str()).collect();
    let elsewhere: FxHashSet<_> = not_compiled.iter().map(|(item, _)| item.path.as_str()).collect();
    let is_dormant = |gone: &mut Accepted| {
        !rules.all
            || (!here.contains(&*gone.item) && (!rules.names.is_empty() || elsewhere.contains(&*gone.item)))
    };
    report.dormant_accepted = compared.gone.extract_if(.., is_dormant).collect();

    for (kind, _) in &left_out {
        *report.left_out.entry(kind.name()).or_default() += 1;
        report.items.add(*kind, |it| &mut it.left_out);
    }
    // A field counts only where the rest of its struct has turned out to be a table of functions.
    let holder = |path: &'_ str| path.rsplit_once("::").map(|(holder, _)| holder.to_owned());
    let fields = rust.items.iter().filter(|item| item.is_field() && here.contains(&*item.path));
    let tables: FxHashSet<_> = fields.map(|item| holder(&item.path)).collect();
    for (item, why) in
        not_compiled.iter().filter(|(it, _)| !it.is_field || tables.contains(&holder(&it.path)))
    {
        let count: Count = if *why == Unsettled::Features {
            |it| &mut it.behind_features
        } else {
            |it| &mut it.for_other_builds
        };
        report.items.add(item.kind, count);
    }
    report.dormant_rules = dormant_rules;
    report.doubts.extend(rust.other_warnings().into_iter().chain(&c.warnings).cloned());
    report.compiler = c.compiler;
    report.system_headers =
        c.system_headers.map(|it| SystemHeaders { origin: it.origin, stand_in: it.is_substitute });
    if report.lacking_partners().next().is_some() {
        nearest::suggest_names(headers, &rules.prefixes, report);
    }
    Ok(())
}

fn print(format: Format, reports: &[Report], unused_rules: &[UnusedRule<'_>]) -> Result<()> {
    let mut notices: Vec<String> =
        grouped(reports, |report| &report.doubts).into_iter().map(|(text, _)| text.clone()).collect();
    let gone = grouped(reports, |report| &report.compared.gone);
    notices.extend(gone.iter().map(|(gone, targets)| {
        let on = name_targets(targets, reports.len());
        format!("on {on}: the accepted finding for {gone} is gone; `--accept` removes it")
    }));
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
        Format::Json => output::print_json(&json!({
            "targets": reports.iter().map(Report::to_json).collect::<Result<Vec<_>, _>>()?,
            "counts": Counts::of(reports),
            "items": Tallies::sum(reports.iter().map(|report| &report.items)),
            "doubts": notices,
            "unused_settings": unused_rules,
        }))?,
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
    problems.extend(lacking.iter().take(MOST_UNMATCHED).map(|((kind, name, nearest), targets)| {
        let fix = match nearest {
            Some(nearest) => format!("if it is `{nearest}`, pass `--rename {name}={nearest}`"),
            None if matches!(*kind, "function" | "static") => {
                format!("add the header or the `-D` that declares it, or pass `--skip {name}=REASON`")
            }
            None => format!("give C's name with `--rename {name}=NAME`"),
        };
        format!("on {}: the headers have no {kind} that matches `{name}`; {fix}", on(targets))
    }));
    if lacking.len() > MOST_UNMATCHED {
        problems.push(format!(
            "and {} more that the headers lack, which are listed as unmatched",
            lacking.len() - MOST_UNMATCHED
        ));
    }
    let is_empty =
        |report: &Report| report.error.is_none() && report.compared.verdict() == Verdict::NothingCompared;
    let why = if reports.iter().any(|report| report.is_between_releases) {
        "the old release has no export, public type with a layout or public constant to compare"
    } else {
        "no type was checked; check the headers, features and `--prefix`"
    };
    let empty = grouped(reports, |report| is_empty(report).then_some(()));
    problems.extend(empty.iter().map(|((), targets)| format!("on {}: {why}", on(targets))));
    problems
}
