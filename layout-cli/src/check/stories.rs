//! Puts together what several targets' reports have in common.

use std::hash::{Hash, Hasher};

use super::report::shortened;
use super::{Difference, Note, Report};

/// How many of the items that share a cause are named. JSON has all of them.
const MOST_OTHERS: usize = 8;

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

/// What a report says once: the first of the items that have one cause on the same targets.
pub struct Told<'a, T> {
    pub first: T,
    pub targets: Vec<&'static str>,
    /// The names of the other items.
    pub others: Vec<&'a str>,
}

/// `describe` gives an item's name and, if others may share it, its root cause.
fn once_each<'a, T>(
    all: Vec<(T, Vec<&'static str>)>,
    describe: impl Fn(&T) -> (&'a str, Option<&'a str>),
) -> Vec<Told<'a, T>> {
    let mut groups = Vec::<Told<'a, T>>::new();
    let mut positions = rustc_hash::FxHashMap::default();
    for (item, targets) in all {
        let (name, root_cause) = describe(&item);
        let position = match root_cause {
            Some(cause) => *positions.entry((cause, targets.clone())).or_insert(groups.len()),
            None => groups.len(),
        };
        match groups.get_mut(position) {
            Some(told) => told.others.push(name),
            None => groups.push(Told { first: item, targets, others: Vec::new() }),
        }
    }
    groups
}

/// An item that has a second cause is told in its own right.
pub fn told<'a, I: Iterator<Item = Story<'a>>>(
    reports: &'a [Report],
    stories: fn(&'a Report) -> I,
) -> Vec<Told<'a, Story<'a>>> {
    once_each(grouped(reports, stories), |story| {
        let Some(first) = story.own().next() else { return ("", None) };
        let has_one_origin = story.own().all(|other| other.origin == first.origin);
        (&first.item, first.root_cause.as_deref().filter(|_| has_one_origin))
    })
}

pub fn refusals(reports: &[Report]) -> Vec<Told<'_, &Note>> {
    once_each(grouped(reports, Report::all_unresolved), |note| (&note.name, Some(&note.root_cause)))
}

/// `and 70 more: a, b, c, …`
pub fn and_more(others: &[&str]) -> Option<String> {
    let rest = if others.len() > MOST_OTHERS { ", …" } else { "" };
    let named = others[..others.len().min(MOST_OTHERS)].join(", ");
    (!others.is_empty()).then(|| format!("and {} more with this cause: {named}{rest}", others.len()))
}

/// A list of targets short enough to read, out of `all`.
pub fn name_targets(targets: &[&str], all: usize) -> String {
    if targets.len() == all && all > 2 { format!("all {all} targets") } else { shortened(targets) }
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
