//! What `check` found on one target. Serialised, it is `--format json`.

use std::borrow::Borrow;
use std::fmt;
use std::hash::{Hash, Hasher};

use layout_model::{Entry, Field, Place, Unresolved};
use serde::Serialize;

use super::Types;
use crate::settings::Rule;
use crate::status::Status;

#[derive(Debug, Default, Serialize)]
pub struct Report {
    pub target: &'static str,
    /// How many types were compared, and how many of those differ.
    pub checked: usize,
    pub mismatched: usize,
    /// Each type's first cause comes first.
    pub mismatches: Vec<Difference>,
    pub warnings: Vec<Difference>,
    pub unmatched: Vec<String>,
    pub unresolved: Vec<Note>,
    pub skipped: Vec<Note>,
    /// The Rust types whose names are their C partners' only if case and underscores are ignored.
    pub loosely_paired: Vec<String>,
    /// Why nothing could be checked.
    pub error: Option<String>,
    #[serde(skip)]
    pub unmatched_by_name: bool,
    #[serde(skip)]
    pub source_warnings: Vec<String>,
    #[serde(skip)]
    pub used_rules: Vec<Rule>,
}

#[derive(Debug, Serialize)]
pub struct Difference {
    #[serde(rename = "type")]
    pub ty: String,
    /// `None` for a fault of the whole type.
    pub field: Option<String>,
    pub message: String,
    pub help: Option<&'static str>,
    pub cause: &'static str,
    /// Whether it is the type's first cause. The others may merely follow from that.
    pub first: bool,
    pub path: String,
    pub c_type: String,
    pub rust: Site,
    pub c: Site,
    /// Whether the two types' names differ in case or underscores.
    pub loosely_paired: bool,
    /// The path of the type under which its cause is reported, if this type only holds that cause.
    pub comes_from: Option<String>,
    /// The types that have this difference too, because they hold the same type.
    pub held_by: Vec<String>,
}

/// A declaration in Rust or C.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Site {
    pub file: Option<String>,
    pub line: Option<u32>,
    pub column: Option<u32>,
    pub declaration: String,
}

/// A type, or a field, that was not compared.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Note {
    pub name: String,
    pub reason: String,
    pub place: Option<Site>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Counts {
    pub checked: usize,
    pub mismatched: usize,
    pub unmatched: usize,
    pub unresolved: usize,
    pub skipped: usize,
}

impl Report {
    pub fn status(&self) -> Status {
        let unchecked = self.error.is_some()
            || self.checked == 0
            || self.unmatched_by_name
            || !self.unresolved.is_empty();
        Status::of(self.mismatched > 0, unchecked)
    }
}

impl Counts {
    pub fn of(reports: &[Report]) -> Self {
        let sum = |count: fn(&Report) -> usize| reports.iter().map(count).sum();
        Self {
            checked: sum(|report| report.checked),
            mismatched: sum(|report| report.mismatched),
            unmatched: sum(|report| report.unmatched.len()),
            unresolved: sum(|report| report.unresolved.len()),
            skipped: sum(|report| report.skipped.len()),
        }
    }
}

impl fmt::Display for Counts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { checked, mismatched, unmatched, unresolved, skipped } = self;
        write!(
            f,
            "{checked} checked, {mismatched} mismatched, {unmatched} unmatched, {unresolved} unresolved, {skipped} skipped"
        )
    }
}

impl Difference {
    /// A first cause with no details yet.
    pub(super) fn between(Types { rust, c, is_loose }: Types, cause: &'static str) -> Self {
        Self {
            ty: rust.name.clone(),
            field: None,
            message: String::new(),
            help: None,
            cause,
            first: true,
            path: rust.path.clone(),
            c_type: c.path.clone(),
            rust: Site::of_type(rust),
            c: Site::of_type(c),
            loosely_paired: is_loose,
            comes_from: None,
            held_by: Vec::new(),
        }
    }

    /// What else a reader should know, each with its label.
    pub(super) fn remarks(&self) -> Vec<(&'static str, String)> {
        let mut remarks = Vec::from_iter(self.help.map(|help| ("help", help.to_owned())));
        if self.loosely_paired {
            let Self { ty, c_type, .. } = self;
            let note = format!(
                "`{ty}` was paired with `{c_type}` by a loose name; if that is wrong, use `rename` or `skip`"
            );
            remarks.push(("note", note));
        }
        if !self.held_by.is_empty() {
            remarks.push(("also", format!("in what holds it: {}", shortened(&self.held_by))));
        }
        remarks
    }
}

impl Site {
    pub(super) fn at(place: Option<&Place>, declaration: String) -> Self {
        let (line, column) = place.map(|place| (place.line, place.column)).unzip();
        Self { file: place.map(|place| place.file.to_string()), line, column, declaration }
    }

    pub(super) fn of_type(entry: &Entry) -> Self {
        Self::at(entry.place.as_ref(), entry.path.clone())
    }

    pub(super) fn of_rust_field(field: &Field) -> Self {
        Self::at(field.place.as_ref(), format!("{}: {}", field.name, field.written))
    }

    pub(super) fn of_c_field(field: &Field) -> Self {
        // C writes a name inside its type: `int (*call)(void)`, `char name[8]`.
        let written = field.written.as_str();
        let at = written.find("(*").map(|at| at + 2).or(written.find('[')).unwrap_or(written.len());
        let (before, after) = written.split_at(at);
        let space = if before.ends_with(['*', ' ']) || field.name.is_empty() { "" } else { " " };
        let width = field.bits.map(|bits| format!(" : {}", bits.width)).unwrap_or_default();
        Self::at(field.place.as_ref(), format!("{before}{space}{}{after}{width}", field.name))
    }

    /// `api.h:4:9`
    pub fn position(&self) -> Option<String> {
        Some(format!("{}:{}:{}", self.file.as_ref()?, self.line?, self.column?))
    }
}

impl Note {
    pub(super) fn about(entry: &Entry, reason: impl Into<String>) -> Self {
        Self { name: entry.name.clone(), reason: reason.into(), place: Some(Site::of_type(entry)) }
    }

    pub(super) fn because(entry: &Entry, cause: &Unresolved, side: &str) -> Self {
        let place = Site::at(cause.place.as_ref().or(entry.place.as_ref()), entry.path.clone());
        Self { place: Some(place), ..Self::about(entry, format!("{side}{}", cause.reason)) }
    }
}

/// Equal items of several targets' reports, once each, in order, with the targets that have them.
pub fn grouped<'a, T: Eq + Hash + Copy, I: IntoIterator<Item = T>>(
    reports: &'a [Report],
    items: impl Fn(&'a Report) -> I,
) -> Vec<(T, Vec<&'static str>)> {
    let (mut groups, mut positions) = (Vec::<(T, Vec<_>)>::new(), rustc_hash::FxHashMap::default());
    for report in reports {
        for item in items(report) {
            let position = *positions.entry(item).or_insert(groups.len());
            if position == groups.len() {
                groups.push((item, Vec::new()));
            }
            if groups[position].1.last() != Some(&report.target) {
                groups[position].1.push(report.target);
            }
        }
    }
    groups
}

/// A list of targets short enough to read, out of `all`.
pub fn name_targets(targets: &[&str], all: usize) -> String {
    if targets.len() == all && all > 2 { format!("all {all} targets") } else { shortened(targets) }
}

fn shortened(names: &[impl Borrow<str>]) -> String {
    const MOST: usize = 4;
    match names.len() {
        count if count > MOST => format!("{} and {} more", names[..MOST - 1].join(", "), count - MOST + 1),
        _ => names.join(", "),
    }
}

/// One type's differences, the first cause first. Each target has its own system headers, so two
/// that say the same of one Rust type are equal, wherever C declares it.
#[derive(Clone, Copy)]
pub struct Story<'a>(&'a [Difference]);

impl<'a> Story<'a> {
    /// The differences that are not told of another type.
    pub fn own(self) -> impl Iterator<Item = &'a Difference> {
        self.0.iter().filter(|difference| difference.comes_from.is_none())
    }

    fn told(&self) -> impl Iterator<Item = (&str, &str)> {
        self.own().map(|difference| (difference.path.as_str(), difference.message.as_str()))
    }
}

impl PartialEq for Story<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.told().eq(other.told())
    }
}

impl Eq for Story<'_> {}

impl Hash for Story<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.told().for_each(|part| part.hash(state));
    }
}

pub fn mismatches(report: &Report) -> impl Iterator<Item = Story<'_>> {
    report.mismatches.chunk_by(|_, next| !next.first).map(Story)
}

pub fn warnings(report: &Report) -> impl Iterator<Item = Story<'_>> {
    report.warnings.chunks(1).map(Story)
}
