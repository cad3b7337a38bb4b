//! The features that would bring more items into the check.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::Result;
use layout_model::ItemKind;
use layout_syntax::Unsettled;
use rustc_hash::FxHashSet;

use super::plan::{Judge, Plan};
use crate::limits::INIT_FEATURES;
use crate::output::count;
use crate::rust::{Manifest, RustSource};

struct Gain<'a> {
    feature: &'a str,
    paths: BTreeSet<String>,
    /// How many of its functions the chosen headers lack.
    lacking: usize,
}

/// A line for each, the most useful first.
pub fn suggestions(
    source: &RustSource,
    manifest: &Manifest,
    judge: &Judge<'_>,
    plan: &Plan,
) -> Result<Vec<String>> {
    let given = &judge.given;
    let hidden = source.declared(judge.target, &given.rust, &given.rules, true)?.not_compiled;
    let hidden: FxHashSet<_> = hidden
        .iter()
        .filter(|(it, why)| *why == Unsettled::Features && !it.is_field)
        .map(|(it, _)| &it.path)
        .collect();
    if hidden.is_empty() {
        return Ok(Vec::new());
    }
    let in_c: FxHashSet<_> = judge.parse(plan)?.all_names(false).into_iter().flatten().collect();
    let mut gains = Vec::new();
    for feature in manifest.complete.features.keys().take(INIT_FEATURES) {
        let mut options = given.rust.clone();
        options.features.push(feature.clone());
        // A script may build a whole library for each feature.
        options.cargo.run_build_scripts = false;
        let Ok(with) = source.declared(judge.target, &options, &given.rules, false) else { continue };
        let new: Vec<_> = with.interface.items.iter().filter(|item| hidden.contains(&item.path)).collect();
        let imports = new.iter().filter(|it| it.kind == ItemKind::Function && !it.is_export());
        let lacking = imports.filter(|it| !in_c.contains(&it.name)).count();
        gains.push(Gain { feature, paths: new.iter().map(|item| item.path.clone()).collect(), lacking });
    }
    gains.sort_by_key(|gain| (gain.lacking > 0, Reverse(gain.paths.len())));
    let mut covered = BTreeSet::new();
    gains.retain(|gain| gain.paths.iter().filter(|path| covered.insert((*path).clone())).count() > 0);
    let line = |Gain { feature, paths, lacking }: &Gain<'_>| {
        let caveat = if *lacking == 0 {
            String::new()
        } else {
            format!(", but these headers lack {}", count(*lacking, "function"))
        };
        format!("{feature}: {}{caveat}", count(paths.len(), "item"))
    };
    Ok(gains.iter().map(line).collect())
}
