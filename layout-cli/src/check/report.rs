//! What `check` found on one target. Serialised, it is `--format json`.

use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use layout_model::interface::{Item, ItemKind};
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
    /// The items that are no types, by kind. Their differences are among the others.
    pub kinds: BTreeMap<&'static str, OfKind>,
    /// How many of each kind only `--all` would have looked at.
    pub left_out: BTreeMap<&'static str, usize>,
    /// C's nearest name for each unmatched item, where being unmatched is an error.
    pub nearest: BTreeMap<String, String>,
    pub system_headers: Option<SystemHeaders>,
    /// Why nothing could be checked.
    pub error: Option<String>,
    #[serde(skip)]
    pub unmatched_by_name: bool,
    #[serde(skip)]
    pub source_warnings: Vec<String>,
    #[serde(skip)]
    pub used_rules: Vec<Rule>,
    /// The rules that may be for what other features or targets have.
    #[serde(skip)]
    pub dormant_rules: Vec<Rule>,
    #[serde(skip)]
    pub denies_unmatched: bool,
    /// The paths of the types whose layouts differ.
    #[serde(skip)]
    pub mismatched_types: BTreeSet<String>,
}

#[derive(Debug, Default, Serialize)]
pub struct OfKind {
    pub checked: usize,
    pub mismatched: usize,
    pub unmatched: Vec<String>,
    pub unresolved: Vec<Note>,
    pub skipped: Vec<Note>,
}

#[derive(Debug, PartialEq, Eq, Hash, Serialize)]
pub struct SystemHeaders {
    pub origin: String,
    pub stand_in: bool,
}

#[derive(Debug, Serialize)]
pub struct Difference {
    /// `type`, `function`, `static`, `constant` or `alias`.
    pub kind: &'static str,
    pub item: String,
    /// The same, by its first name.
    #[serde(rename = "type")]
    pub ty: String,
    /// `None` for a fault of the whole type.
    pub field: Option<String>,
    /// A function's parameter at fault, counted from 1.
    pub parameter: Option<usize>,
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
    /// The part of it that is at fault.
    #[serde(skip)]
    pub mark: Option<Range<usize>>,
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
    pub fn new(target: &'static str) -> Self {
        let kinds = ItemKind::ALL[1..].iter().map(|kind| (kind.name(), OfKind::default())).collect();
        Self { target, kinds, ..Self::default() }
    }

    pub fn status(&self) -> Status {
        let counts = Counts::of(std::slice::from_ref(self));
        let unchecked =
            self.error.is_some() || counts.checked == 0 || self.lacks_partner() || counts.unresolved > 0;
        Status::of(counts.mismatched > 0, unchecked)
    }

    /// Whether an item is unmatched that may not be.
    pub(super) fn lacks_partner(&self) -> bool {
        self.unmatched_by_name || (self.denies_unmatched && self.all_unmatched().next().is_some())
    }

    pub(super) fn of_kind(&mut self, kind: ItemKind) -> &mut OfKind {
        self.kinds.entry(kind.name()).or_default()
    }

    pub(super) fn unresolved_of(&mut self, kind: ItemKind) -> &mut Vec<Note> {
        if kind == ItemKind::Type { &mut self.unresolved } else { &mut self.of_kind(kind).unresolved }
    }

    /// With the kind of each.
    pub(super) fn all_unmatched(&self) -> impl Iterator<Item = (&'static str, &String)> {
        let others = self.kinds.iter().flat_map(|(kind, own)| own.unmatched.iter().map(|name| (*kind, name)));
        self.unmatched.iter().map(|name| ("type", name)).chain(others)
    }

    pub(super) fn all_unresolved(&self) -> impl Iterator<Item = &Note> {
        self.unresolved.iter().chain(self.kinds.values().flat_map(|own| &own.unresolved))
    }

    pub(super) fn all_skipped(&self) -> impl Iterator<Item = &Note> {
        self.skipped.iter().chain(self.kinds.values().flat_map(|own| &own.skipped))
    }
}

impl Counts {
    /// Of items of every kind.
    pub fn of(reports: &[Report]) -> Self {
        let sum = |count: fn(&Report) -> usize| reports.iter().map(count).sum();
        Self {
            checked: sum(|report| {
                report.checked + report.kinds.values().map(|own| own.checked).sum::<usize>()
            }),
            mismatched: sum(|report| {
                report.mismatched + report.kinds.values().map(|own| own.mismatched).sum::<usize>()
            }),
            unmatched: sum(|report| report.all_unmatched().count()),
            unresolved: sum(|report| report.all_unresolved().count()),
            skipped: sum(|report| report.all_skipped().count()),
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
            kind: ItemKind::Type.name(),
            item: rust.name.clone(),
            parameter: None,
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
        Self { file: place.map(|place| place.file.to_string()), line, column, declaration, mark: None }
    }

    pub(super) fn of_type(entry: &Entry) -> Self {
        Self::at(entry.place.as_ref(), entry.path.clone())
    }

    pub(super) fn of_rust_field(field: &Field) -> Self {
        Self::at(field.place.as_ref(), format!("{}: {}", field.name, field.written))
    }

    pub(super) fn of_c_field(field: &Field) -> Self {
        let width = field.bits.map(|bits| format!(" : {}", bits.width)).unwrap_or_default();
        Self::at(field.place.as_ref(), crate::header::declarator(&field.written, &field.name) + &width)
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

    pub(super) fn of_item(item: &Item, reason: &str) -> Self {
        let place = Some(Site::at(item.place.as_ref(), item.declaration.text.clone()));
        Self { name: item.title(), reason: reason.into(), place }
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
    let mut groups = Vec::<(T, Vec<_>)>::new();
    let mut positions = rustc_hash::FxHashMap::default();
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
