//! What `check` found on one target. Serialised, it is `--format json`.

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;

use layout_compare::{Accepted, Cause, Finding, Level, Outcome, Rule, State, Verdict};
use layout_model::ItemKind;
use serde::Serialize;
use serde_json::Value;

use super::tally::Tallies;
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
    pub notes: Vec<Difference>,
    /// The mismatches and refusals that are in the file of accepted findings.
    pub accepted: Vec<Difference>,
    /// How many items of each kind ended in each state.
    pub items: Tallies,
    pub unmatched: Vec<String>,
    pub unresolved: Vec<Note>,
    pub skipped: Vec<Note>,
    /// The Rust types whose names are their C partners' only if case and underscores are ignored.
    pub loosely_paired: Vec<String>,
    /// The items that are no types, by kind. Their differences are among the others.
    pub kinds: BTreeMap<&'static str, OfKind>,
    /// How many of each kind `--types-only` has left out.
    pub left_out: BTreeMap<&'static str, usize>,
    /// C's nearest name for each unmatched item, where being unmatched is an error.
    pub nearest: BTreeMap<String, String>,
    pub system_headers: Option<SystemHeaders>,
    /// That of `--cc`, with its version.
    pub compiler: Option<String>,
    /// Why nothing could be checked.
    pub error: Option<String>,
    /// What may make the result differ from a real build's.
    pub doubts: Vec<String>,
    /// The accepted findings of items that this run did not compare.
    #[serde(skip)]
    pub dormant_accepted: Vec<Accepted>,
    /// The rules that may be for what other features or targets have.
    #[serde(skip)]
    pub dormant_rules: Vec<Rule>,
    /// It compares two releases: `rust` is the new one's side, and `c` the old one's.
    #[serde(skip)]
    pub is_between_releases: bool,
    /// What all the above is taken from.
    #[serde(skip)]
    pub compared: layout_compare::Report,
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
    /// As [`Finding::root_cause`].
    #[serde(skip)]
    pub root_cause: Option<String>,
    /// As [`Finding::origin`].
    #[serde(skip)]
    pub origin: Option<String>,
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
    /// The reason, without the part of the item that it is about.
    #[serde(skip)]
    pub root_cause: String,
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

    /// Takes the rest from `compared`.
    pub(super) fn fill(&mut self) {
        let compared = std::mem::take(&mut self.compared);
        for outcome in &compared.outcomes {
            self.add(outcome);
        }
        self.compared = compared;
    }

    fn add(&mut self, outcome: &Outcome) {
        let Outcome { item, state, findings, accepted } = outcome;
        self.items.add_outcome(outcome);
        self.accepted.extend(accepted.iter().map(Difference::of));
        // The counts of types are at the top level.
        let mut own = match item.kind {
            ItemKind::Type => OfKind::default(),
            kind => self.kinds.remove(kind.name()).unwrap_or_default(),
        };
        match state {
            State::Equal | State::Differs => own.checked += 1,
            State::Unmatched => own.unmatched.push(item.name.clone()),
            State::Excused(reason) | State::Opaque(reason) => {
                own.skipped.push(Note::new(&item.name, reason, &item.site))
            }
            State::Refused | State::Accepted | State::Plain => {}
        }
        own.mismatched += usize::from(findings.iter().any(|finding| finding.level == Level::Mismatch));
        for finding in findings {
            match finding.level {
                Level::Mismatch => self.mismatches.push(Difference::of(finding)),
                Level::Warning => self.warnings.push(Difference::of(finding)),
                Level::Note => self.notes.push(Difference::of(finding)),
                Level::Refusal if finding.cause == Cause::Unmatched || finding.may_follow => {}
                Level::Refusal => {
                    let note = Note::new(&item.name, &finding.reason(), &finding.sides[0].site);
                    own.unresolved
                        .push(Note { root_cause: finding.root_cause().unwrap_or_default(), ..note });
                }
            }
        }
        self.loosely_paired.extend(item.is_loose.then(|| item.name.clone()));
        if item.kind != ItemKind::Type {
            self.kinds.insert(item.kind.name(), own);
            return;
        }
        self.checked += own.checked;
        self.mismatched += own.mismatched;
        self.unmatched.append(&mut own.unmatched);
        self.unresolved.append(&mut own.unresolved);
        self.skipped.append(&mut own.skipped);
    }

    /// What its two sides are called.
    pub(super) fn labels(&self) -> [&'static str; 2] {
        if self.is_between_releases { ["new", "old"] } else { ["Rust", "C"] }
    }

    pub(super) fn to_json(&self) -> serde_json::Result<Value> {
        let mut json = serde_json::to_value(self)?;
        for list in
            ["mismatches", "warnings", "notes", "accepted"].into_iter().filter(|_| self.is_between_releases)
        {
            for entry in json[list].as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
                for (key, own) in [("c_type", "old_path"), ("c", "old"), ("rust", "new")] {
                    let value = entry.shift_remove(key).unwrap_or_default();
                    entry.insert(own.into(), value);
                }
            }
        }
        Ok(json)
    }

    pub fn status(&self) -> Status {
        match self.compared.verdict() {
            Verdict::Equal => Status::Equal,
            Verdict::Differs => Status::Mismatch,
            Verdict::Refused | Verdict::NothingCompared => Status::Unchecked,
        }
    }

    /// The kind and the name of each item that is unmatched and may not be.
    pub(super) fn lacking_partners(&self) -> impl Iterator<Item = (&'static str, &String)> {
        let refused = self.compared.findings().filter(|finding| finding.cause == Cause::Unmatched);
        refused.map(|finding| (finding.item.kind.name(), &finding.item.name))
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
    fn of(finding: &Finding) -> Self {
        let item = &finding.item;
        let [rust, c] = &finding.sides;
        Self {
            kind: item.kind.name(),
            item: item.name.clone(),
            ty: item.name.clone(),
            field: finding.field().map(String::from),
            parameter: finding.parameter().map(|index| index + 1),
            message: finding.message(),
            help: finding.cause.help(),
            cause: finding.cause.id(),
            first: !finding.may_follow,
            path: item.path.clone(),
            c_type: item.partner.clone().unwrap_or_default(),
            rust: Site::of(&rust.site),
            c: Site::of(&c.site),
            loosely_paired: item.is_loose,
            comes_from: finding.comes_from.clone(),
            held_by: finding.held_by.clone(),
            root_cause: finding.root_cause(),
            origin: finding.origin.clone(),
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
    fn of(site: &layout_compare::Site) -> Self {
        let place = site.place.as_ref();
        Self {
            file: place.map(|place| place.file.to_string()),
            line: place.map(|place| place.line),
            column: place.map(|place| place.column),
            declaration: site.declaration.clone(),
            mark: site.mark.clone(),
        }
    }

    /// `api.h:4:9`
    pub fn position(&self) -> Option<String> {
        Some(format!("{}:{}:{}", self.file.as_ref()?, self.line?, self.column?))
    }
}

impl Note {
    fn new(name: &str, reason: &str, site: &layout_compare::Site) -> Self {
        Self {
            name: name.into(),
            reason: reason.into(),
            root_cause: reason.into(),
            place: site.place.is_some().then(|| Site::of(site)),
        }
    }
}

pub(super) fn shortened(names: &[impl Borrow<str>]) -> String {
    const MOST: usize = 4;
    match names.len() {
        count if count > MOST => format!("{} and {} more", names[..MOST - 1].join(", "), count - MOST + 1),
        _ => names.join(", "),
    }
}
