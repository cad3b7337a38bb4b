//! C's nearest name for an item that has no partner.

use layout_compare::names;

use super::Report;
use crate::header::Parsed;

/// A name without case or underscores, and how often it has each letter.
struct Key<'a> {
    name: &'a str,
    text: Vec<u8>,
    counts: [u8; 32],
}

impl<'a> Key<'a> {
    fn new(name: &'a str, spelling: &str) -> Self {
        let text = names::key(spelling).into_bytes();
        let mut counts = [0_u8; 32];
        text.iter()
            .for_each(|byte| counts[usize::from(byte % 32)] = counts[usize::from(byte % 32)].wrapping_add(1));
        Self { name, text, counts }
    }

    /// No more than the edit distance, and much quicker.
    fn least_distance(&self, other: &Self) -> usize {
        let apart: u32 = self.counts.iter().zip(&other.counts).map(|(a, b)| u32::from(a.abs_diff(*b))).sum();
        (apart as usize + self.text.len().abs_diff(other.text.len())) / 2
    }
}

pub(super) fn suggest_names(headers: &Parsed, prefixes: &[String], report: &mut Report) {
    let all = headers.all_names(false);
    let [types, values] = [0, 1].map(|class| {
        let spelled =
            all[class].iter().flat_map(|name| names::spellings(name, prefixes).map(|it| Key::new(name, it)));
        spelled.collect::<Vec<_>>()
    });
    let nearest = |(kind, name): (&str, &String)| {
        let own = Key::new(name, &name.replace("::", ""));
        let mut best = (own.text.len().div_ceil(3), None);
        for other in if matches!(kind, "type" | "alias") { &types } else { &values } {
            if own.least_distance(other) <= best.0 {
                let distance = strsim::generic_damerau_levenshtein(&own.text, &other.text);
                if distance < best.0 || (distance == best.0 && best.1.is_none_or(|name| other.name < name)) {
                    best = (distance, Some(other.name));
                }
            }
        }
        Some((name.clone(), best.1?.to_owned()))
    };
    report.nearest = report.lacking_partners().filter_map(nearest).collect();
}
