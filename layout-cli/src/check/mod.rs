//! Checks a catalog of Rust types against C headers, on one target.
//!
//! `partners` finds each Rust type's C type, `exceptions` applies the user's rules, and
//! `layout_check::compare` does the comparing. `handles` deals with types that have nothing to
//! compare, and `repeats` with causes that several types share. `items` has all that is no layout,
//! and `coverage` what has no partner. The result is a [`Report`], which the rest prints.

mod coverage;
mod exceptions;
pub mod github;
mod handles;
mod items;
mod partners;
mod repeats;
mod report;
mod run;
pub mod text;
mod unread;

use std::sync::Arc;

use anyhow::Result;
use layout_check::compare::{Cause, Finding};
use layout_core::Target;
use layout_model::{Catalog, Entry, Unresolved, UnresolvedKind};
use layout_model::{Flattened, Workspace};
use rustc_hash::FxHashMap;

use self::exceptions::Exceptions;
pub use self::items::exceptions as interface_exceptions;
pub use self::partners::c_name_of;
use self::partners::{Partner, Partners};
use self::repeats::Compared;
pub use self::report::{Counts, Difference, Note, Report, Site, grouped, name_targets};
pub use self::run::{Format, run};
use crate::header::{Parsed, Selection};
use crate::rust::Declared;
use crate::settings::Job;

const WRAPPER: &str = "it has no `repr`, and a type of its name that has one mirrors C";

/// A Rust type and its C partner.
#[derive(Clone, Copy)]
struct Types<'a> {
    rust: &'a Entry,
    c: &'a Entry,
    /// Their names differ in case or underscores.
    is_loose: bool,
}

/// Two types to compare, and their nodes.
struct Pair<'a> {
    types: Types<'a>,
    nodes: (usize, usize),
}

/// Reads of the headers what the Rust items name, and no more, and compares them.
pub fn check(
    rust: Declared,
    headers: &Parsed,
    (target, job): (&'static Target, &Job),
    report: &mut Report,
) -> Result<()> {
    let keys = partners::keys(&rust.types, job);
    let c = headers.catalog(&Selection::Matching { keys: &keys, prefixes: &job.prefixes }, true)?;
    let compared = compare(&rust.types, &c, job, report);
    report.system_headers =
        c.system_headers.map(|it| report::SystemHeaders { origin: it.origin, stand_in: it.is_substitute });
    report.mismatched_types = report.mismatches.iter().map(|difference| difference.path.clone()).collect();
    (report.dormant_rules, report.denies_unmatched) = (rust.dormant_rules, job.deny_unmatched);
    for (kind, path) in &rust.left_out {
        *report.left_out.entry(kind.name()).or_default() += 1;
        report
            .used_rules
            .extend(job.rules.iter().filter(|rule| rule.field.is_none() && rule.names_type(path)).cloned());
    }
    if let Some(interface) = rust.interface {
        items::check((interface, headers), (target, job), &compared, report)?;
    }
    if report.lacks_partner() {
        coverage::suggest_names(headers, &job.prefixes, report);
    }
    Ok(())
}

/// Gives the C name of each type that was compared, by its Rust path.
pub fn compare(rust: &Catalog, c: &Catalog, job: &Job, report: &mut Report) -> FxHashMap<String, String> {
    report.source_warnings.extend(rust.other_warnings().chain(&c.warnings).cloned());
    let partners = Partners::new(rust, c, job);
    let mut exceptions = Exceptions::new(job);
    rust.unread.iter().for_each(|unread| unread::account_for(unread, &mut exceptions, report));
    let mut ours = Flattened::default();
    let mut theirs = Flattened::default();
    let mut pairs = Vec::new();
    let mut alone = Vec::new();
    for entry in &rust.entries {
        let paired = pairs.len();
        if let Some(reason) = exceptions.reason_to_skip(&entry.path) {
            report.skipped.push(Note::about(entry, reason));
        } else {
            match partners.of_entry(entry) {
                Partner::Found(c) => {
                    let is_loose = partners.is_loose(entry, c);
                    report.loosely_paired.extend(is_loose.then(|| entry.name.clone()));
                    let types = Types { rust: entry, c, is_loose };
                    pairs.extend(pair_up(types, &mut ours, &mut theirs, job, report));
                }
                Partner::Unclear(reason) => report.unresolved.push(Note::about(entry, reason)),
                Partner::Wrapper => report.skipped.push(Note::about(entry, WRAPPER)),
                Partner::None => alone.push(entry),
            }
        }
        exceptions.note_renames(&entry.path, pairs.len() > paired);
    }
    // Such a type is compared as a part of the one that holds it.
    let anonymous =
        if job.types.is_empty() { coverage::anonymous_members(&pairs) } else { Default::default() };
    let is_member =
        |entry: &Entry| entry.layout.as_ref().is_ok_and(|it| anonymous.contains(&Arc::as_ptr(it).addr()));
    alone.into_iter().filter(|entry| !is_member(entry)).for_each(|entry| unmatched(entry, job, report));
    exceptions.cut_short(&mut pairs, &ours, &mut theirs);
    exceptions.apply(&pairs, &partners, &mut ours, &mut theirs, report);
    let mut workspace = Workspace::new(ours.graph(), theirs.graph());
    let mut all = Vec::new();
    for pair in &pairs {
        let findings = workspace.compare(pair.nodes.0, pair.nodes.1);
        let found: Vec<_> =
            findings.into_iter().map(|it| (it, describe(pair.types, &it, &ours, &theirs))).collect();
        match found.first() {
            Some((finding, refusal)) if finding.cause == Cause::TooComplex => {
                report.unresolved.push(Note::about(pair.types.rust, &refusal.message));
            }
            _ => all.push(Compared { nodes: pair.nodes, found }),
        }
    }
    repeats::link(&mut all, &ours.graph(), &theirs.graph());
    for Compared { found, .. } in all {
        record(
            found.into_iter().map(|(finding, words)| (job.strict || !finding.cause.is_warning(), words)),
            report,
        );
    }
    report.used_rules = exceptions.into_used();
    pairs.iter().map(|Pair { types, .. }| (types.rust.path.clone(), types.c.name.clone())).collect()
}

/// The two types as a pair to compare, or else reports why they are none.
fn pair_up<'a>(
    types: Types<'a>,
    ours: &mut Flattened<'a>,
    theirs: &mut Flattened<'a>,
    job: &Job,
    report: &mut Report,
) -> Option<Pair<'a>> {
    use UnresolvedKind::*;
    let Types { rust, c, .. } = types;
    match (&rust.layout, &c.layout) {
        (Ok(a), Ok(b)) => {
            let nodes = (ours.add(a), theirs.add(b));
            // Before the rules, which can make a type look empty.
            if !ours.graph().is_opaque_handle(nodes.0, &theirs.graph(), nodes.1) {
                return Some(Pair { types, nodes });
            }
            handles::defined_in_c(types, ours.graph().says_it_is_a_handle(nodes.0), job, report);
        }
        (Ok(layout), Err(Unresolved { kind: Incomplete, .. })) => {
            let node = ours.add(layout);
            handles::declared_in_c(types, ours.graph().is_handle(node), job, report);
        }
        (Err(Unresolved { kind: Empty, .. }), Err(Unresolved { kind: Incomplete, .. })) => {
            handles::declared_in_c(types, true, job, report);
        }
        // C cannot see inside the type, so Rust is free to lay it out.
        (
            Err(Unresolved { kind: NoRepr | UndefinedMember, .. }),
            Err(Unresolved { kind: Incomplete, .. }),
        ) => {
            report.skipped.push(Note::about(rust, "opaque in C, and with no defined layout in Rust"));
        }
        (_, Err(Unresolved { kind: Incomplete, .. })) if job.types.is_empty() => unmatched(rust, job, report),
        (Err(Unresolved { kind: Empty, .. }), _) => handles::defined_in_c(types, true, job, report),
        (Err(cause @ Unresolved { kind: NoRepr | UndefinedMember, .. }), _) => {
            record([(true, undefined(types, cause))], report);
        }
        (Err(cause), _) => report.unresolved.push(Note::because(rust, cause, "")),
        (_, Err(cause)) => report.unresolved.push(Note::because(rust, cause, "in C, ")),
    }
    None
}

fn unmatched(entry: &Entry, job: &Job, report: &mut Report) {
    let was_asked_for = !job.types.is_empty();
    // Unasked, only types with a defined layout are ours to speak of.
    let is_plain_rust = |cause: &Unresolved| cause.kind.lacks_repr() || cause.kind == UnresolvedKind::Generic;
    if was_asked_for || !entry.layout.as_ref().is_err_and(is_plain_rust) {
        report.unmatched.push(entry.name.clone());
        report.unmatched_by_name |= was_asked_for;
    }
}

/// The difference of a Rust type that has no defined layout.
fn undefined(types: Types, cause: &Unresolved) -> Difference {
    let Types { rust, c, .. } = types;
    let c_fields = c.layout.as_ref().map_or(&[][..], |layout| layout.fields());
    let c_field = c_fields.iter().find(|field| Some(&field.name) == cause.field.as_ref());
    let subject =
        cause.field.as_ref().map_or_else(|| rust.name.clone(), |field| format!("{}::{field}", rust.name));
    Difference {
        field: cause.field.clone(),
        message: format!("`{subject}` cannot be relied on to match C: {}", cause.reason),
        rust: Site::at(cause.place.as_ref().or(rust.place.as_ref()), subject),
        c: c_field.map_or_else(|| Site::of_type(c), Site::of_c_field),
        ..Difference::between(types, "undefined")
    }
}

fn describe(types: Types, finding: &Finding, ours: &Flattened, theirs: &Flattened) -> Difference {
    let our_field = |member: Option<usize>| ours.fields[member?];
    let their_field = |member: Option<usize>| theirs.fields[member?];
    let field = our_field(finding.rust_field()).or(their_field(finding.c_field()));
    let whole = Difference::between(types, finding.cause.name());
    Difference {
        field: field.map(|field| field.name.clone()),
        message: finding.message(&ours.graph(), &theirs.graph()).as_str().to_owned(),
        help: finding.help(),
        rust: our_field(finding.rust_member()).map_or(whole.rust, Site::of_rust_field),
        c: their_field(finding.c_member()).map_or(whole.c, Site::of_c_field),
        ..whole
    }
}

/// Counts one type as checked, given its differences and whether each is a fault.
fn record(differences: impl IntoIterator<Item = (bool, Difference)>, report: &mut Report) {
    let mut is_mismatched = false;
    for (is_fault, difference) in differences {
        let difference = Difference { first: !(is_fault && is_mismatched), ..difference };
        is_mismatched |= is_fault;
        if is_fault { &mut report.mismatches } else { &mut report.warnings }.push(difference);
    }
    report.checked += 1;
    report.mismatched += usize::from(is_mismatched);
}
