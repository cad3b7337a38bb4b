//! Checks a catalog of Rust types against C headers, on one target.
//!
//! `partners` finds each Rust type's C type, `exceptions` applies the user's rules, and
//! `layout_check::compare` does the comparing. The result is a [`Report`], which the rest prints.

mod exceptions;
pub mod github;
mod partners;
mod report;
pub mod text;
mod unread;

use anyhow::Result;
use layout_check::compare::{Cause, Finding};
use layout_model::{Catalog, Entry, Unresolved, UnresolvedKind};
use layout_model::{Flattened, Workspace};

use self::exceptions::Exceptions;
pub use self::partners::c_name_of;
use self::partners::{Partner, Partners};
pub use self::report::{Counts, Difference, Note, Report, Site, grouped, name_targets};
use crate::header::{Parsed, Selection};
use crate::settings::Job;

const HANDLE: &str = "an opaque handle in Rust, with no bytes to compare";

/// A Rust type and its C partner, and their nodes.
struct Pair<'a> {
    rust: &'a Entry,
    c: &'a Entry,
    nodes: (usize, usize),
}

/// Lays out the C types that the Rust types name, and no others, and compares them.
pub fn check(rust: &Catalog, headers: &Parsed, job: &Job, report: &mut Report) -> Result<()> {
    let keys = partners::keys(rust, job);
    let c = headers.catalog(&Selection::Matching { keys: &keys, prefixes: &job.prefixes }, true)?;
    compare(rust, &c, job, report);
    Ok(())
}

pub fn compare(rust: &Catalog, c: &Catalog, job: &Job, report: &mut Report) {
    report.source_warnings.extend(rust.other_warnings().chain(&c.warnings).cloned());
    let partners = Partners::new(rust, c, job);
    let mut exceptions = Exceptions::new(job);
    rust.unread.iter().for_each(|unread| unread::account_for(unread, &mut exceptions, report));
    let (mut ours, mut theirs, mut pairs) = (Flattened::default(), Flattened::default(), Vec::new());
    for entry in &rust.entries {
        if let Some(reason) = exceptions.reason_to_skip(&entry.path) {
            report.skipped.push(Note::about(entry, reason));
            continue;
        }
        exceptions.note_rename(&entry.path);
        match partners.of_entry(entry) {
            Partner::Found(c) => match (&entry.layout, &c.layout) {
                (Ok(a), Ok(b)) => pairs.push(Pair { rust: entry, c, nodes: (ours.add(a), theirs.add(b)) }),
                _ => without_layout(entry, c, job, report),
            },
            Partner::Unclear(reason) => report.unresolved.push(Note::about(entry, reason)),
            Partner::Wrapper => report
                .skipped
                .push(Note::about(entry, "it has no `repr`, and a type of its name that has one mirrors C")),
            Partner::None => unmatched(entry, job, report),
        }
    }
    // Before the rules, which can make a type look empty.
    pairs.retain(|pair| {
        let is_handle = ours.graph().is_opaque_handle(pair.nodes.0, &theirs.graph(), pair.nodes.1);
        if is_handle {
            report.skipped.push(Note::about(pair.rust, HANDLE));
        }
        !is_handle
    });
    exceptions.apply(&pairs, &partners, &mut ours, &mut theirs, report);
    let mut workspace = Workspace::new(ours.graph(), theirs.graph());
    for pair in &pairs {
        let findings = workspace.compare(pair.nodes.0, pair.nodes.1);
        record(pair, &findings, &ours, &theirs, job, report);
    }
    report.used_rules = exceptions.into_used();
}

fn unmatched(entry: &Entry, job: &Job, report: &mut Report) {
    let was_asked_for = !job.types.is_empty();
    // Unasked, only types with a defined layout are ours to speak of.
    if was_asked_for || !matches!(kind(entry), Some(UnresolvedKind::NoRepr | UnresolvedKind::Generic)) {
        report.unmatched.push(entry.name.clone());
        report.unmatched_by_name |= was_asked_for;
    }
}

fn kind(entry: &Entry) -> Option<UnresolvedKind> {
    entry.layout.as_ref().err().map(|unresolved| unresolved.kind)
}

/// Whether a type is `enum Name {}` or `struct Name;`. A catalog does not say, so the source must.
fn is_declared_empty(entry: &Entry) -> bool {
    let body = || {
        let place = entry.place.as_ref()?;
        let text = std::fs::read_to_string(&*place.file).ok()?;
        let from_line = text.split_inclusive('\n').skip(place.line as usize - 1).flat_map(str::chars);
        let after_name =
            from_line.skip(place.column as usize - 1).skip_while(|&c| c.is_alphanumeric() || c == '_');
        Some(after_name.filter(|c| !c.is_whitespace()).take(2).collect::<String>())
    };
    body().is_some_and(|body| body == "{}" || body.starts_with(';'))
}

/// Partners of which at least one has no layout.
fn without_layout(rust: &Entry, c: &Entry, job: &Job, report: &mut Report) {
    use UnresolvedKind::*;
    match (&rust.layout, &c.layout) {
        (Ok(layout), Err(Unresolved { kind: Incomplete, .. })) if layout.size.bytes() == 0 => {
            report.checked += 1
        }
        // C cannot see inside the type, so Rust is free to lay it out.
        (
            Err(Unresolved { kind: NoRepr | UndefinedMember, .. }),
            Err(Unresolved { kind: Incomplete, .. }),
        ) => {
            report.skipped.push(Note::about(rust, "opaque in C, and with no defined layout in Rust"));
        }
        (_, Err(Unresolved { kind: Incomplete, .. })) if job.types.is_empty() => unmatched(rust, job, report),
        (Err(Unresolved { kind: NoRepr, .. }), _) if is_declared_empty(rust) => {
            report.skipped.push(Note::about(rust, HANDLE));
        }
        (Err(cause @ Unresolved { kind: NoRepr | UndefinedMember, .. }), _) => {
            report.checked += 1;
            report.mismatched += 1;
            let c_fields = c.layout.as_ref().map_or(&[][..], |layout| layout.fields());
            let c_field = c_fields.iter().find(|field| Some(&field.name) == cause.field.as_ref());
            let subject = cause
                .field
                .as_ref()
                .map_or_else(|| rust.name.clone(), |field| format!("{}::{field}", rust.name));
            report.mismatches.push(Difference {
                field: cause.field.clone(),
                message: format!("`{subject}` cannot be relied on to match C: {}", cause.reason),
                rust: Site::at(cause.place.as_ref().or(rust.place.as_ref()), subject),
                c: c_field.map_or_else(|| Site::of_type(c), Site::of_c_field),
                ..Difference::between(rust, c, "undefined")
            });
        }
        (Err(cause), _) => report.unresolved.push(Note::because(rust, cause, "")),
        (_, Err(cause)) => report.unresolved.push(Note::because(rust, cause, "in C, ")),
        (Ok(_), Ok(_)) => {}
    }
}

fn record(
    pair: &Pair,
    findings: &[Finding],
    ours: &Flattened,
    theirs: &Flattened,
    job: &Job,
    report: &mut Report,
) {
    let (rust, c) = (ours.graph(), theirs.graph());
    let mut is_mismatched = false;
    for finding in findings {
        let message = finding.message(&rust, &c).as_str().to_owned();
        if finding.cause == Cause::TooComplex {
            return report.unresolved.push(Note::about(pair.rust, message));
        }
        let our_field = |member: Option<usize>| ours.fields[member?];
        let their_field = |member: Option<usize>| theirs.fields[member?];
        let field = our_field(finding.rust_field()).or(their_field(finding.c_field()));
        let is_fault = job.strict || !finding.cause.is_warning();
        let difference = Difference {
            field: field.map(|field| field.name.clone()),
            message,
            help: finding.help(),
            first: !(is_fault && is_mismatched),
            rust: our_field(finding.rust_member())
                .map_or_else(|| Site::of_type(pair.rust), Site::of_rust_field),
            c: their_field(finding.c_member()).map_or_else(|| Site::of_type(pair.c), Site::of_c_field),
            ..Difference::between(pair.rust, pair.c, report::cause_name(finding.cause))
        };
        is_mismatched |= is_fault;
        if is_fault { &mut report.mismatches } else { &mut report.warnings }.push(difference);
    }
    report.checked += 1;
    report.mismatched += usize::from(is_mismatched);
}
