//! What has no partner in C: which types need none, and the nearest name for the rest.

use std::collections::BTreeMap;
use std::sync::Arc;

use layout_check::compare::names;
use layout_model::{Layout, LayoutKind};
use rustc_hash::FxHashSet;

use super::{Pair, Report};
use crate::header::Parsed;

/// The addresses of the Rust layouts that stand where a compared C type has a member whose type has no name.
pub(super) fn anonymous_members(pairs: &[Pair<'_>]) -> FxHashSet<usize> {
    fn element(mut layout: &Arc<Layout>) -> &Arc<Layout> {
        while let LayoutKind::Array { element, .. } = &layout.kind {
            layout = element;
        }
        layout
    }
    let layouts =
        pairs.iter().filter_map(|it| it.types.rust.layout.as_ref().ok().zip(it.types.c.layout.as_ref().ok()));
    let mut pending = Vec::from_iter(layouts);
    let mut found = FxHashSet::default();
    let mut seen = FxHashSet::default();
    while let Some((rust, c)) = pending.pop() {
        let mut unnamed = BTreeMap::<_, Vec<_>>::new();
        for field in c.fields().iter().filter(|it| element(&it.layout).name.contains("{…}")) {
            unnamed
                .entry((field.offset.bytes(), field.size.bytes()))
                .or_default()
                .push(element(&field.layout));
        }
        for field in rust.fields() {
            let ours = element(&field.layout);
            for &theirs in unnamed.get(&(field.offset.bytes(), field.size.bytes())).into_iter().flatten() {
                found.insert(Arc::as_ptr(ours).addr());
                pending
                    .extend(seen.insert((Arc::as_ptr(ours), Arc::as_ptr(theirs))).then_some((ours, theirs)));
            }
        }
    }
    found
}

/// A name without case or underscores, and how often it has each letter.
struct Key<'a> {
    name: &'a str,
    text: Vec<u8>,
    counts: [u8; 32],
}

impl<'a> Key<'a> {
    fn new(name: &'a str, spelling: &str) -> Self {
        let text = names::key(spelling).collect::<Vec<_>>();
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
    let all = headers.all_names();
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
    report.nearest = report.all_unmatched().filter_map(nearest).collect();
}
