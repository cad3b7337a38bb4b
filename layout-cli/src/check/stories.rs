//! Puts together what several targets' reports have in common.

use std::hash::{Hash, Hasher};

use super::report::shortened;
use super::{Difference, Report};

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
