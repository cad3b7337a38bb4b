//! C's nearest name for an item that has no partner.

use layout_compare::names;

use super::Report;
use crate::header::Parsed;

/// How many names on each side of one are tried, so that the search is not quadratic.
const NEIGHBOURS: usize = 4;

/// A name without case or underscores, and how often it has each letter.
struct Key<'a> {
    name: &'a str,
    text: String,
    counts: [u8; 32],
}

impl<'a> Key<'a> {
    fn new(name: &'a str, spelling: &str) -> Self {
        let text = names::key(spelling);
        let mut counts = [0_u8; 32];
        text.bytes()
            .for_each(|byte| counts[usize::from(byte % 32)] = counts[usize::from(byte % 32)].wrapping_add(1));
        Self { name, text, counts }
    }

    fn reversed(&self) -> String {
        self.text.chars().rev().collect()
    }

    /// No more than the edit distance, and much quicker.
    fn least_distance(&self, other: &Self) -> usize {
        let apart: u32 = self.counts.iter().zip(&other.counts).map(|(a, b)| u32::from(a.abs_diff(*b))).sum();
        (apart as usize + self.text.len().abs_diff(other.text.len())) / 2
    }
}

/// A name's neighbours in two orders, by its start and by its end. One edit leaves it close in one of them.
struct Neighbours<'a> {
    forwards: Vec<Key<'a>>,
    /// Each key from its end, with its position in `forwards`.
    backwards: Vec<(String, usize)>,
}

impl<'a> Neighbours<'a> {
    fn of(names: &'a [String], prefixes: &'a [String]) -> Self {
        let spelled =
            names.iter().flat_map(|name| names::spellings(name, prefixes).map(|it| Key::new(name, it)));
        let mut forwards: Vec<_> = spelled.collect();
        forwards.sort_by(|a, b| (&a.text, a.name).cmp(&(&b.text, b.name)));
        let mut backwards: Vec<_> = forwards.iter().map(Key::reversed).zip(0..).collect();
        backwards.sort();
        Self { forwards, backwards }
    }

    fn around(&self, own: &Key<'_>) -> impl Iterator<Item = &Key<'a>> {
        let window = |at: usize| at.saturating_sub(NEIGHBOURS)..self.forwards.len().min(at + NEIGHBOURS);
        let reversed = own.reversed();
        let by_start = &self.forwards[window(self.forwards.partition_point(|other| other.text < own.text))];
        let by_end = &self.backwards[window(self.backwards.partition_point(|(other, _)| *other < reversed))];
        by_start.iter().chain(by_end.iter().map(|&(_, position)| &self.forwards[position]))
    }
}

pub(super) fn suggest_names(headers: &Parsed, prefixes: &[String], report: &mut Report) {
    let all = headers.all_names(false);
    let [types, values] = all.each_ref().map(|names| Neighbours::of(names, prefixes));
    let nearest = |(kind, name): (&str, &String)| {
        let own = Key::new(name, &name.replace("::", ""));
        let mut best = (own.text.len().div_ceil(3), None);
        for other in if matches!(kind, "type" | "alias") { &types } else { &values }.around(&own) {
            if own.least_distance(other) <= best.0 {
                let distance = strsim::osa_distance(&own.text, &other.text);
                if distance < best.0 || (distance == best.0 && best.1.is_none_or(|name| other.name < name)) {
                    best = (distance, Some(other.name));
                }
            }
        }
        Some((name.clone(), best.1?.to_owned()))
    };
    report.nearest = report.lacking_partners().filter_map(nearest).collect();
}
