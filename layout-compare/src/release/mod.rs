//! Whether a program that was built against a crate's old release still works with its new one.
//!
//! It shares findings, rules, scalars, values and the facts about calls with the comparison against C. It
//! walks the types itself, since what excuses a Rust mirror (private storage, stand-ins, loose names) would
//! hide a break. `view` takes from a crate what others can see. `items` pairs those items, and `values`,
//! `records`, `enums` and `calls` compare their types, each knowing which way a value goes (`flow`).

mod calls;
mod enums;
mod flow;
mod items;
mod records;
mod values;
mod view;

use layout_core::Target;
use layout_model::collections::{Map, Set};
use layout_model::{Abi, Interface, Layout};

use self::flow::Flow;
pub use self::view::{is_empty, view};
use crate::difference::Difference;
use crate::rules::RuleIndex;
use crate::{Report, Rules};

/// Both are a [`view()`]. In each finding, the first side is the new release's.
pub fn compare(old: &Interface, new: &Interface, rules: &Rules, target: &'static Target) -> Report {
    let index = RuleIndex::new(rules);
    let mut walk = Walk::new(old, new, &index, target);
    let mut report = walk.report();
    // Only the whole interface shows which of two handles an old one has become.
    if walk.handles.values().any(|faced| faced.iter().any(|name| *name != faced[0])) {
        let successor = |(name, faced): &(&'_ str, Vec<&'_ str>)| {
            (name.to_string(), faced.iter().find(|it| *it == name).unwrap_or(&faced[0]).to_string())
        };
        let successors = walk.handles.iter().map(successor).collect();
        report = Walk { successors, ..Walk::new(old, new, &index, target) }.report();
    }
    report.accept(&rules.accepted);
    report
}

/// A struct, union or enum of each release that stand for one another.
struct Pair<'a> {
    old: &'a Layout,
    new: &'a Layout,
    flow: Flow,
    /// Something holds it by value or in an array, so it cannot grow.
    is_held: bool,
    differences: Vec<Difference>,
}

struct Walk<'a> {
    old: &'a Interface,
    new: &'a Interface,
    rules: &'a RuleIndex<'a>,
    abi: Abi,
    pairs: Vec<Pair<'a>>,
    /// Positions in `pairs`, by the addresses of the two layouts.
    positions: Map<(usize, usize), usize>,
    /// The pairs that have not been compared since their flow last grew.
    pending: Vec<usize>,
    /// The names of the old types that a use has put against something.
    reached: Set<&'a str>,
    /// For each old handle, the new ones that it has faced.
    handles: Map<&'a str, Vec<&'a str>>,
    /// The one new handle that each may face.
    successors: Map<String, String>,
    /// What was found behind two pointers, by the addresses of their pointees.
    behind: Map<(usize, usize, Flow), Vec<Difference>>,
    /// How many pointers lead to the types in hand.
    depth: usize,
    used_rules: Set<usize>,
}

impl<'a> Walk<'a> {
    fn new(
        old: &'a Interface,
        new: &'a Interface,
        rules: &'a RuleIndex<'a>,
        target: &'static Target,
    ) -> Self {
        Self {
            old,
            new,
            rules,
            abi: Abi::of(target),
            pairs: Vec::new(),
            positions: Map::default(),
            pending: Vec::new(),
            reached: Set::default(),
            handles: Map::default(),
            successors: Map::default(),
            behind: Map::default(),
            depth: 0,
            used_rules: Set::default(),
        }
    }

    /// Has two types compared as an item of their own.
    fn pair(&mut self, old: &'a Layout, new: &'a Layout, flow: Flow, is_held: bool) {
        let position = *self.positions.entry((old.address(), new.address())).or_insert(self.pairs.len());
        match self.pairs.get_mut(position) {
            Some(pair) if pair.flow.or(flow) == pair.flow && (pair.is_held || !is_held) => return,
            Some(pair) => (pair.flow, pair.is_held) = (pair.flow.or(flow), pair.is_held || is_held),
            None => self.pairs.push(Pair { old, new, flow, is_held, differences: Vec::new() }),
        }
        self.pending.push(position);
    }

    fn compare_pending(&mut self) {
        while let Some(position) = self.pending.pop() {
            let Pair { old, new, flow, is_held, .. } = self.pairs[position];
            let may_grow = !is_held && [old, new].iter().any(|it| self.is_growable(name_of(it)));
            self.pairs[position].differences = self.definitions(old, new, flow, may_grow);
        }
    }

    fn is_growable(&self, name: &str) -> bool {
        let is_meant = |pattern: &String| {
            layout_core::text::matches_pattern(crate::names::bare(pattern), crate::names::bare(name))
        };
        self.rules.rules.growable.iter().any(is_meant)
    }
}

/// It is empty for a type with no name of its own.
fn name_of(layout: &Layout) -> &str {
    layout.identifiers.first().map_or("", String::as_str)
}
