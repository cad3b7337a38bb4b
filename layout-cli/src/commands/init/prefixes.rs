//! Finds what C's names start with and Rust's leave out.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use layout_compare::names;
use layout_model::ItemKind;
use rustc_hash::FxHashSet;

use super::plan::{Judge, Trial};

/// How many of the likeliest are tried.
const MOST_TRIED: usize = 6;

/// One name may end like another by chance.
const LEAST_GAIN: usize = 2;

/// Adds to the judge's rules each prefix that makes more items equal, and gives the trial with those.
pub fn infer(judge: &mut Judge<'_>, mut best: Trial) -> Result<Trial> {
    let unpaired =
        best.alone.iter().filter(|(kind, _)| !matches!(kind, ItemKind::Function | ItemKind::Static));
    let keys: FxHashSet<_> = unpaired
        .flat_map(|(_, name)| [names::key(&name.replace("::", "")), names::key(names::bare(name))])
        .collect();
    let mut votes = BTreeMap::<_, (usize, &str)>::new();
    let in_c = judge.parse(&best.plan)?.all_names(false).concat();
    for name in in_c.iter().filter(|name| !name.starts_with('_')) {
        for start in names::word_starts(name).filter(|&start| keys.contains(&names::key(&name[start..]))) {
            // A prefix matches in either case, and constants have it in capitals.
            let (count, spelling) = votes.entry(name[..start].to_lowercase()).or_insert((0, &name[..start]));
            *count += 1;
            *spelling = (*spelling).min(&name[..start]);
        }
    }
    let mut likeliest: Vec<_> = votes.into_values().filter(|(count, _)| *count >= LEAST_GAIN).collect();
    likeliest.sort_by_key(|&(count, prefix)| (Reverse(count), prefix));
    for (_, prefix) in likeliest.into_iter().take(MOST_TRIED) {
        judge.given.rules.prefixes.push(prefix.into());
        let trial = judge.try_out(best.plan.clone())?;
        let gain = trial.equal.saturating_sub(best.equal);
        if gain >= LEAST_GAIN && 2 * trial.differing.saturating_sub(best.differing) <= gain {
            best = trial;
        } else {
            judge.given.rules.prefixes.pop();
        }
    }
    Ok(best)
}
