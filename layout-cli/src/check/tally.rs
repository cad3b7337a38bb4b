//! How many items of each kind ended in each state. Every item of the crate is counted once.

use std::collections::BTreeMap;
use std::fmt;

use layout_compare::{Outcome, State};
use layout_model::ItemKind;
use serde::Serialize;

/// `total` is the sum of the others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Tally {
    pub total: usize,
    pub equal: usize,
    pub differs: usize,
    pub refused: usize,
    pub accepted: usize,
    pub skipped: usize,
    pub opaque: usize,
    pub rusts_own: usize,
    pub behind_features: usize,
    pub for_other_builds: usize,
    pub left_out: usize,
}

/// By the name of the kind.
#[derive(Clone, Debug, Serialize)]
pub struct Tallies(BTreeMap<&'static str, Tally>);

impl Default for Tallies {
    fn default() -> Self {
        Self(ItemKind::ALL.iter().map(|kind| (kind.name(), Tally::default())).collect())
    }
}

/// One of a tally's counts.
pub type Count = fn(&mut Tally) -> &mut usize;

/// Each count but `equal`, with its words.
const OTHERS: [(Count, &str); 9] = [
    (|it| &mut it.differs, "mismatched"),
    (|it| &mut it.refused, "refused"),
    (|it| &mut it.accepted, "accepted"),
    (|it| &mut it.skipped, "skipped"),
    (|it| &mut it.opaque, "opaque"),
    (|it| &mut it.rusts_own, "Rust's own"),
    (|it| &mut it.behind_features, "behind features that are off"),
    (|it| &mut it.for_other_builds, "for other targets or options"),
    (|it| &mut it.left_out, "left out by `--types-only`"),
];

impl Tallies {
    pub fn add(&mut self, kind: ItemKind, count: Count) {
        self.add_many(kind, count, 1);
    }

    fn add_many(&mut self, kind: ItemKind, count: Count, many: usize) {
        let tally = self.0.entry(kind.name()).or_default();
        tally.total += many;
        *count(tally) += many;
    }

    pub fn add_outcome(&mut self, outcome: &Outcome) {
        let count: Count = match outcome.state {
            State::Equal => |it| &mut it.equal,
            State::Differs => |it| &mut it.differs,
            State::Refused => |it| &mut it.refused,
            State::Unmatched if outcome.findings.iter().any(|finding| finding.fails()) => {
                |it| &mut it.refused
            }
            State::Unmatched | State::Plain => |it| &mut it.rusts_own,
            State::Accepted => |it| &mut it.accepted,
            State::Excused(_) => |it| &mut it.skipped,
            State::Opaque(_) => |it| &mut it.opaque,
        };
        if !outcome.item.is_field {
            self.add(outcome.item.kind, count);
        }
    }

    pub fn sum<'t>(all: impl Iterator<Item = &'t Self>) -> Self {
        let mut sum = Self::default();
        for (tallies, kind) in all.flat_map(|tallies| ItemKind::ALL.map(|kind| (tallies, kind))) {
            let mut own = tallies.0[kind.name()];
            sum.add_many(kind, |it| &mut it.equal, own.equal);
            OTHERS.iter().for_each(|&(count, _)| sum.add_many(kind, count, *count(&mut own)));
        }
        sum
    }
}

/// `types: 3 of 3 equal; functions: 10 of 12 equal (2 refused)`. It is empty if there are no items.
impl fmt::Display for Tallies {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let part = |(kind, plural): (ItemKind, &str)| {
            let mut own = Some(self.0[kind.name()]).filter(|own| own.total > 0)?;
            let counted =
                OTHERS.iter().map(|(count, words)| (*count(&mut own), words)).filter(|(many, _)| *many > 0);
            let others: Vec<_> = counted.map(|(many, words)| format!("{many} {words}")).collect();
            let others = if others.is_empty() { String::new() } else { format!(" ({})", others.join(", ")) };
            Some(format!("{plural}: {} of {} equal{others}", own.equal, own.total))
        };
        let kinds = ItemKind::ALL.into_iter().zip(["types", "functions", "statics", "constants", "aliases"]);
        f.write_str(&kinds.filter_map(part).collect::<Vec<_>>().join("; "))
    }
}
