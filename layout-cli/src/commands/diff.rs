//! `target-layout diff`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use layout_core::Target;
use layout_model::UnresolvedKind;
use serde::Serialize;

use crate::output::style::{BAD, GOOD, HEADING};
use crate::output::{self, count, safe};
use crate::report::cause::{Cause, Explainer};
use crate::report::json::{Gaps, Type};
use crate::report::{Drawing, Format, Sameness, Sheet, Subject, TypesByTarget, html, names, text};
use crate::source::{Source, SourceOptions};
use crate::status::Status;
use crate::targets;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A `.rs` file, a crate's directory or Cargo.toml, or a C header
    source: PathBuf,

    /// Types to compare [default: all with a defined layout]
    #[arg(value_name = "TYPE")]
    types: Vec<String>,

    /// How to print the differences
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Print only each differing type's name and causes
    #[arg(long)]
    brief: bool,

    /// Count types as equal if only their alignment differs
    #[arg(long)]
    ignore_alignment: bool,

    #[command(flatten)]
    drawing: Drawing,

    #[command(flatten)]
    options: SourceOptions,
}

/// Every type, sorted by how it fared.
#[derive(Default)]
struct Outcome<'a> {
    different: Vec<Sheet<'a>>,
    same: Vec<&'a str>,
    /// Types that some targets lack, with the targets that have them.
    partial: Vec<(&'a str, Vec<&'static Target>)>,
}

pub fn run(args: Args) -> Result<Status> {
    let mut targets = args.options.targets.resolve()?;
    if let [only] = targets[..] {
        let host = targets::host()?;
        ensure!(
            only != host,
            "`diff` needs two targets: add `--target A --target B`, or one to compare with this machine"
        );
        targets.insert(0, host);
    }
    let source = Source::open(&args.source, &args.options)?;
    let types_by_target = TypesByTarget::take(&source, targets, &args.types)?;
    let outcome = compare(&types_by_target, &args);
    match args.format {
        Format::Text => print_text(&types_by_target, &outcome, args.brief)?,
        Format::Json => print_json(&types_by_target, &outcome, args.drawing.expand)?,
        Format::Html => {
            let lead = [outcome.verdict(&types_by_target)]
                .into_iter()
                .chain(outcome.remarks(&types_by_target))
                .collect();
            let page = html::Page {
                title: format!("Layout differences in {source}"),
                lead,
                types_by_target: &types_by_target,
            };
            let mut out = output::plain_stdout();
            html::page(&mut out, &page, &outcome.different)?;
            out.flush()?;
        }
    }
    let mut unchecked = types_by_target.report_gaps();
    if let Some((path, _)) = outcome.partial.first().filter(|_| !args.types.is_empty()) {
        output::error(format_args!("`{path}` is not on every target, so it was not compared on all of them"));
        unchecked = true;
    }
    if outcome.compared() == 0 && !unchecked {
        output::error(format_args!(
            "nothing to compare: no type in `{source}` has a defined layout on two of the targets"
        ));
    }
    Ok(Status::of(!outcome.different.is_empty(), unchecked || outcome.compared() == 0))
}

fn compare<'a>(types_by_target: &'a TypesByTarget, args: &Args) -> Outcome<'a> {
    let sameness = if args.ignore_alignment { Sameness::Bytes } else { Sameness::Alignment };
    let mut explainer = Explainer::default();
    let mut outcome = Outcome::default();
    for subject in types_by_target.subjects() {
        let Some(mut sheet) = Sheet::new(&subject, sameness, args.drawing) else { continue };
        let path = sheet.path;
        if subject.on.len() < types_by_target.targets.len() {
            outcome.partial.push((path, subject.on.iter().map(|(target, _)| *target).collect()));
        }
        sheet.causes = explainer.explain(&sheet);
        sheet.causes.extend(lost_layout(&subject, sheet.columns[0].targets[0]));
        if !sheet.causes.is_empty() {
            outcome.different.push(sheet);
        } else if subject.on.len() > 1
            && subject.on.iter().all(|(_, found)| found.entry.layout_or_cause().is_ok())
        {
            outcome.same.push(path);
        }
    }
    outcome
}

/// A type whose layout is defined on one target and known not to be on another differs too.
fn lost_layout(subject: &Subject, defined_on: &'static Target) -> Option<Cause> {
    subject.on.iter().find_map(|&(target, found)| {
        let lost = found.entry.layout_or_cause().err().filter(|lost| lost.kind != UnresolvedKind::Unknown)?;
        let message = format!("the layout is defined on {defined_on} but not on {target}: {}", lost.reason);
        Some(Cause {
            targets: vec![defined_on, target],
            fields: lost.field.iter().cloned().collect(),
            message,
        })
    })
}

impl Outcome<'_> {
    fn compared(&self) -> usize {
        self.different.len() + self.same.len()
    }

    fn verdict(&self, types_by_target: &TypesByTarget) -> String {
        let types = count(self.compared(), "type");
        let targets = names::targets(&types_by_target.targets);
        match self.different.len() {
            0 if self.same.is_empty() => "No type could be compared.".into(),
            0 => format!("No difference in {types} between {targets}."),
            1 => format!("1 of {types} differs between {targets}."),
            different => format!("{different} of {types} differ between {targets}."),
        }
    }

    /// What the verdict does not cover.
    fn remarks(&self, types_by_target: &TypesByTarget) -> Vec<String> {
        let mut groups: Vec<(&[&Target], Vec<&str>)> = Vec::new();
        for (path, targets) in &self.partial {
            match groups.iter_mut().find(|(earlier, _)| earlier == targets) {
                Some((_, paths)) => paths.push(path),
                None => groups.push((targets, vec![path])),
            }
        }
        let only_on = |(targets, paths): (&[&Target], Vec<&str>)| {
            format!("Only on {}: {}.", names::targets(targets), names::list(&paths))
        };
        let mut remarks: Vec<_> = groups.into_iter().map(only_on).collect();
        let first = types_by_target.targets[0];
        if let Some(other) = types_by_target.targets.iter().find(|target| target.endian() != first.endian()) {
            let [here, there] =
                [first, other].map(|target| format!("{target} is {}-endian", target.endian().name()));
            remarks.push(format!("Byte order is not compared: {here} and {there}."));
        }
        remarks
    }
}

fn print_text(types_by_target: &TypesByTarget, outcome: &Outcome, brief: bool) -> Result<()> {
    let mut out = output::stdout();
    for sheet in &outcome.different {
        if out.is_closed() {
            break;
        } else if brief {
            writeln!(out, "{HEADING}{}{HEADING:#}", safe(&sheet.title))?;
            text::causes(&mut out, sheet)?;
        } else {
            text::sheet(&mut out, sheet)?;
        }
    }
    for remark in outcome.remarks(types_by_target) {
        writeln!(out, "{}", safe(&remark))?;
    }
    if outcome.compared() > 0 {
        let style = if outcome.different.is_empty() { GOOD } else { BAD };
        writeln!(out, "{style}{}{style:#}", outcome.verdict(types_by_target))?;
    }
    Ok(out.flush()?)
}

#[derive(Serialize)]
struct Report<'a> {
    targets: Vec<OnTarget<'a>>,
    compared: usize,
    differences: Vec<Difference<'a>>,
    same: &'a [&'a str],
    only_on_some: Vec<OnTargets<Named<'a>>>,
}

#[derive(Serialize)]
struct OnTarget<'a> {
    target: &'static str,
    endian: &'static str,
    #[serde(flatten)]
    gaps: Gaps<'a>,
}

#[derive(Serialize)]
struct Difference<'a> {
    #[serde(rename = "type")]
    name: &'a str,
    path: &'a str,
    /// Where the first cause strikes.
    field: Option<&'a str>,
    causes: Vec<OnTargets<Reason<'a>>>,
    layouts: Vec<OnTargets<Type<'a>>>,
}

#[derive(Serialize)]
struct Reason<'a> {
    fields: &'a [String],
    message: &'a str,
}

#[derive(Serialize)]
struct Named<'a> {
    path: &'a str,
}

#[derive(Serialize)]
struct OnTargets<T> {
    targets: Vec<&'static str>,
    #[serde(flatten)]
    what: T,
}

fn on<T>(targets: &[&Target], what: T) -> OnTargets<T> {
    OnTargets { targets: targets.iter().map(|target| target.triple()).collect(), what }
}

fn difference<'a>(sheet: &'a Sheet, expand: bool) -> Difference<'a> {
    let causes = sheet.causes.iter();
    let layouts = sheet.columns.iter();
    Difference {
        name: &sheet.columns[0].entry.name,
        path: sheet.path,
        field: sheet.causes[0].fields.first().map(String::as_str),
        causes: causes
            .map(|Cause { targets, fields, message }| on(targets, Reason { fields, message }))
            .collect(),
        layouts: layouts
            .map(|column| on(&column.targets, Type::new(column.entry, column.layout, expand)))
            .collect(),
    }
}

fn print_json(types_by_target: &TypesByTarget, outcome: &Outcome, expand: bool) -> Result<()> {
    let targets = types_by_target.by_target().map(|(target, entries)| OnTarget {
        target: target.triple(),
        endian: target.endian().name(),
        gaps: Gaps::new(types_by_target, entries),
    });
    output::print_json(&Report {
        targets: targets.collect(),
        compared: outcome.compared(),
        differences: outcome.different.iter().map(|sheet| difference(sheet, expand)).collect(),
        same: &outcome.same,
        only_on_some: outcome.partial.iter().map(|(path, targets)| on(targets, Named { path })).collect(),
    })
}
