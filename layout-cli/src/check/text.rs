//! `check`'s reports, for people. What several targets have in common is said once.

use std::io::{self, Write};

use super::stories::{Story, Told, and_more, mismatches, refusals, told, warnings};
use super::tally::Tallies;
use super::{Counts, Report, grouped, name_targets};
use crate::output::style::{BAD, FAINT, GOOD, HEADING, TARGET, WARNING};
use crate::output::{count, safe, width};
use crate::status::Status;

/// How many of the differences that follow a first cause are shown.
const MOST_EFFECTS: usize = 3;
const LINE_WIDTH: usize = 100;
/// Declarations line up only if their places are of about one length.
const WIDEST_GAP: usize = 20;

/// The gravest comes last, where it stays on the screen.
pub fn print(out: &mut impl Write, reports: &[Report]) -> io::Result<()> {
    let on = |targets: &[&str]| name_targets(targets, reports.len());
    // With one target, or on every one, naming them adds nothing.
    let only_on = |targets: &[&str]| {
        if targets.len() == reports.len() { String::new() } else { format!(" (on {})", on(targets)) }
    };
    let mut lists = Vec::new();
    for ((reason, name), targets) in
        grouped(reports, |report| report.all_skipped().map(|note| (&note.reason, &note.name)))
    {
        lists.push((format!("skipped{}, {reason}", only_on(&targets)), name));
    }
    for ((kind, name), targets) in grouped(reports, Report::all_unmatched) {
        lists.push((format!("unmatched{}, with no C {kind} of that name", only_on(&targets)), name));
    }
    lists.sort_by(|a, b| a.0.cmp(&b.0));
    for list in lists.chunk_by(|a, b| a.0 == b.0) {
        names(out, &list[0].0, list.iter().map(|(_, name)| name.as_str()))?;
    }
    for warning in told(reports, warnings) {
        difference(out, &format!("{WARNING}warning{WARNING:#}"), &warning, reports)?;
    }
    for Told { first: note, targets, others } in refusals(reports) {
        let at = note
            .place
            .as_ref()
            .and_then(|site| site.position())
            .map(|at| format!(" at {at}"))
            .unwrap_or_default();
        let text = format!("`{}`{at}{}: {}", note.name, only_on(&targets), note.reason);
        writeln!(out, "{BAD}unresolved{BAD:#}: {}", safe(&text))?;
        and_more(&others).iter().try_for_each(|more| writeln!(out, "  {}", safe(more)))?;
        writeln!(out)?;
    }
    let heading = if reports.iter().any(|it| it.is_between_releases) { "break" } else { "mismatch" };
    for mismatch in told(reports, mismatches) {
        difference(out, &format!("{BAD}{heading}{BAD:#}"), &mismatch, reports)?;
    }
    counts(out, reports)
}

fn difference(
    out: &mut impl Write,
    level: &str,
    told: &Told<'_, Story<'_>>,
    reports: &[Report],
) -> io::Result<()> {
    let Told { first: story, targets, others } = told;
    let [ours, theirs] = reports.first().map(Report::labels).unwrap_or_default();
    let targets = name_targets(targets, reports.len());
    let differences: Vec<_> = story.own().collect();
    let [first, effects @ ..] = &differences[..] else { return Ok(()) };
    writeln!(out, "{level}: {HEADING}{}{HEADING:#}", safe(&first.message))?;
    writeln!(out, "    on  {TARGET}{targets}{TARGET:#}")?;
    let sites = [(ours, &first.rust), (theirs, &first.c)]
        .map(|(side, site)| (side, site.position().unwrap_or_default(), site));
    let widest = sites.iter().map(|(_, at, _)| width(&safe(at))).max().unwrap_or(0);
    for (side, at, site) in
        sites.iter().filter(|(_, at, site)| !at.is_empty() || !site.declaration.is_empty())
    {
        let gap = Some(widest - width(&safe(at))).filter(|&gap| gap <= WIDEST_GAP).unwrap_or(0);
        writeln!(out, "  {side:>4}  {}{:gap$}  {}", safe(at), "", safe(&site.declaration))?;
        if let Some(mark) = &site.mark {
            let [before, marked] = [0..mark.start, mark.clone()]
                .map(|part| width(&safe(site.declaration.get(part).unwrap_or_default())));
            let indent = "  Rust    ".len() + width(&safe(at)) + gap + before;
            writeln!(out, "{}{BAD}{}{BAD:#}", " ".repeat(indent), "^".repeat(marked))?;
        }
    }
    for (label, remark) in first.remarks() {
        writeln!(out, "  {label}  {}", safe(&remark))?;
    }
    for effect in effects.iter().take(MOST_EFFECTS) {
        writeln!(out, "  {FAINT}then  {}{FAINT:#}", safe(&effect.message))?;
    }
    if effects.len() > MOST_EFFECTS {
        writeln!(out, "  {FAINT}then  {} more{FAINT:#}", effects.len() - MOST_EFFECTS)?;
    }
    and_more(others).iter().try_for_each(|more| writeln!(out, "  {}", safe(more)))?;
    writeln!(out)
}

fn names<'a>(out: &mut impl Write, heading: &str, names: impl Iterator<Item = &'a str>) -> io::Result<()> {
    let mut line = format!("{}:", safe(heading));
    for name in names.map(safe) {
        if width(&line) + 1 + width(&name) > LINE_WIDTH {
            writeln!(out, "{}", std::mem::replace(&mut line, " ".into()))?;
        }
        line.extend([" ", &name]);
    }
    writeln!(out, "{line}\n")
}

/// A line for each target and then, if there are several, their sum. The last accounts for every item.
pub fn counts(out: &mut impl Write, reports: &[Report]) -> io::Result<()> {
    for (headers, targets) in grouped(reports, |report| &report.system_headers) {
        let caveat = if headers.stand_in { ", a stand-in for the platform's own" } else { "" };
        writeln!(
            out,
            "{FAINT}system headers on {}: {}{caveat}{FAINT:#}",
            name_targets(&targets, reports.len()),
            safe(&headers.origin)
        )?;
    }
    for (compiler, targets) in grouped(reports, |report| &report.compiler) {
        writeln!(
            out,
            "{FAINT}C compiler on {}: {}{FAINT:#}",
            name_targets(&targets, reports.len()),
            safe(compiler)
        )?;
    }
    let widest = reports.iter().map(|report| report.target.len()).max().unwrap_or(0);
    let mut line = |label: &str, reports: &[Report]| {
        let (style, verdict) = match reports.iter().map(Report::status).max().unwrap_or_default() {
            Status::Equal => (GOOD, "ok"),
            Status::Mismatch => (BAD, "mismatch"),
            Status::Unchecked => (BAD, "not checked"),
        };
        writeln!(out, "{label:widest$}  {style}{verdict}{style:#}: {}", Counts::of(reports))
    };
    for report in reports {
        line(report.target, std::slice::from_ref(report))?;
    }
    if reports.len() > 1 {
        line(&count(reports.len(), "target"), reports)?;
    }
    let tallies = Tallies::sum(reports.iter().map(|report| &report.items)).to_string();
    if tallies.is_empty() { Ok(()) } else { writeln!(out, "{tallies}") }
}
