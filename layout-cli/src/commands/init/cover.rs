//! Picks few headers of one tree that between them have the crate's names.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use layout_compare::names;
use layout_model::ItemKind;
use rustc_hash::FxHashSet;

use super::libraries::bare_name;
use super::plan::{Judge, Plan, Trial};
use super::platforms::{Fit, fit};
use super::tree::{Header, Tree};
use crate::header::{holds_c_library, is_c_library_header};
use crate::limits::INIT_TRIALS;
use crate::paths::PathExt;

/// How many types and constants must be equal to show that a header among strangers is the library's.
const LEAST_AMONG_STRANGERS: usize = 3;

fn directory(header: &Header) -> &Path {
    header.path.parent().unwrap_or(&header.path)
}

/// Whether `outer`, which includes `inner`, may be the way in to it. A test or a fuzzer includes the
/// library from another directory, and so is not.
fn is_umbrella(outer: &Header, inner: &Header) -> bool {
    let Ok(below) = directory(inner).strip_prefix(directory(outer)) else { return false };
    !outer.is_among_strangers || below.iter().next().is_none_or(|name| Some(name) == outer.path.file_stem())
}

pub struct Cover<'a> {
    tree: &'a Tree,
    judge: &'a Judge<'a>,
    /// A header of this name comes first.
    library_name: &'a str,
    /// For each header, those that include it.
    includers: Vec<Vec<usize>>,
    tried: FxHashSet<usize>,
    /// Those that the chosen headers include.
    read: FxHashSet<usize>,
    /// Why the first header that was tried does not compile.
    pub failure: Option<(Plan, anyhow::Error)>,
}

impl<'a> Cover<'a> {
    pub fn new(tree: &'a Tree, judge: &'a Judge<'a>, library_name: &'a str) -> Self {
        let mut includers = vec![Vec::new(); tree.headers.len()];
        for at in 0..tree.headers.len() {
            tree.included_by(at, judge.target).for_each(|(inner, _)| includers[inner].push(at));
        }
        Self {
            tree,
            judge,
            library_name,
            includers,
            tried: FxHashSet::default(),
            read: FxHashSet::default(),
            failure: None,
        }
    }

    /// Adds headers to a trial while that improves it: first for functions and statics, whose names are
    /// the library's alone, and then from the same directories for the rest.
    pub fn extend(&mut self, mut best: Trial) -> Trial {
        let is_symbol = |kind| matches!(kind, ItemKind::Function | ItemKind::Static);
        let symbols = best.alone.iter().filter(|(kind, _)| is_symbol(*kind)).count();
        for for_symbols in [true, false] {
            // An installed library that has none of the crate's functions is not the crate's.
            if !for_symbols && !self.tree.is_package() && symbols > 0 && best.symbols_found == 0 {
                break;
            }
            let alone = |best: &Trial| -> FxHashSet<_> {
                let own = best.alone.iter().filter(|(kind, _)| is_symbol(*kind) == for_symbols);
                own.map(|(_, name)| names::key(&name.replace("::", ""))).collect()
            };
            let chosen = self.tree.headers.iter().filter(|it| best.plan.headers.contains(&it.name));
            let near: BTreeSet<_> = chosen.map(directory).filter(|_| !for_symbols).collect();
            let candidates = self.candidates(&alone(&best), &near);
            while self.tried.len() < INIT_TRIALS
                && let Some(at) = self.likeliest(&candidates, &alone(&best))
            {
                self.tried.insert(at);
                let header = &self.tree.headers[at];
                let least = if for_symbols || !header.is_among_strangers { 0 } else { LEAST_AMONG_STRANGERS };
                let is_better =
                    |trial: &Trial| trial.score() > best.score() && trial.equal >= best.equal + least;
                if let Some(trial) = self.with_header(&best.plan, header).filter(is_better) {
                    best = trial;
                    // What clang has read has no more to give.
                    let is_read = |at: &&usize| {
                        self.tree.headers[**at].path.real().is_ok_and(|it| best.files.contains(&it))
                    };
                    self.read.extend(candidates.keys().filter(is_read));
                }
            }
        }
        best
    }

    /// The headers that have some of these keys or are an umbrella for such, each with those keys.
    fn candidates(
        &self,
        keys: &FxHashSet<String>,
        near: &BTreeSet<&Path>,
    ) -> BTreeMap<usize, BTreeSet<&'a str>> {
        let headers = &self.tree.headers;
        let is_allowed = |header: &Header| {
            let is_shim = self.tree.is_package()
                && header.path.file_name().is_some_and(|it| is_c_library_header(&it.to_string_lossy()));
            let is_near = |own: &&Path| {
                directory(header) == *own || (directory(header).starts_with(own) && !holds_c_library(own))
            };
            !is_shim
                && fit(&header.inside, self.judge.target) != Fit::Foreign
                && (near.is_empty() || near.iter().any(is_near))
        };
        let mut all = BTreeMap::<_, BTreeSet<_>>::new();
        for (at, header) in headers.iter().enumerate() {
            let own: Vec<_> =
                header.keys.iter().filter(|key| keys.contains(*key)).map(String::as_str).collect();
            let mut pending = Vec::from_iter((!own.is_empty() && is_allowed(header)).then_some(at));
            let mut reached = FxHashSet::from_iter([at]);
            while let Some(next) = pending.pop() {
                all.entry(next).or_default().extend(&own);
                let outer = self.includers[next].iter().filter(|&&it| is_umbrella(&headers[it], header));
                pending.extend(outer.filter(|&&it| reached.insert(it) && is_allowed(&headers[it])));
            }
        }
        all
    }

    fn likeliest(
        &self,
        candidates: &BTreeMap<usize, BTreeSet<&str>>,
        alone: &FxHashSet<String>,
    ) -> Option<usize> {
        let rank = |(&at, keys): (&usize, &BTreeSet<&str>)| {
            let header = &self.tree.headers[at];
            let count =
                Some(keys.iter().filter(|key| alone.contains(**key)).count()).filter(|&count| count > 0)?;
            if header
                .path
                .parent()
                .and_then(Path::file_name)
                .is_some_and(|it| it == "internal" || it == "private")
            {
                return None;
            }
            let depth = Reverse(header.path.iter().count());
            let stem = header.path.file_stem().map(|stem| bare_name(&stem.to_string_lossy()));
            Some((
                stem.is_some_and(|it| it == self.library_name),
                count,
                fit(&header.inside, self.judge.target),
                depth,
                header.keys.len(),
                Reverse(at),
            ))
        };
        let untried = candidates.iter().filter(|(at, _)| !self.tried.contains(at) && !self.read.contains(at));
        untried.filter_map(rank).max().map(|(.., Reverse(at))| at)
    }

    fn with_header(&mut self, plan: &Plan, header: &Header) -> Option<Trial> {
        let mut plan = plan.clone();
        plan.headers.push(header.name.clone());
        let needed = self.tree.directories_for(&plan.headers, self.judge.target).into_iter();
        let known = [&plan.include[..], &self.judge.given.c.include].concat();
        plan.include.extend(needed.filter(|it| !known.contains(it)));
        let error = match self.judge.try_out(plan.clone()) {
            Ok(trial) => return Some(trial),
            Err(error) => error,
        };
        // Some headers leave it to their users to declare `FILE` and `size_t`.
        let after_stdio = Plan { headers: [&["stdio.h".into()], &plan.headers[..]].concat(), ..plan.clone() };
        let is_worth_trying = error.to_string().contains("unknown type name");
        self.failure.get_or_insert((plan, error));
        self.judge.try_out(is_worth_trying.then_some(after_stdio)?).ok()
    }
}
