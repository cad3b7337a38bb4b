//! What the parts of one comparison share.

use std::cell::OnceCell;

use layout_model::collections::{Map, Set};
use layout_model::{Abi, Interface, Layout, LayoutKind, PointeeId};

use crate::class::peeled;
use crate::difference::{Difference, Found, gravest};
use crate::pairing::Uses;
use crate::records::{self, LayoutComparer};
use crate::rules::RuleIndex;
use crate::settled::Pointees;
use crate::{Cause, Step, names};

/// Compares types of Rust's ("ours") with types of C's ("theirs"), each pair only once.
pub(crate) struct Comparer<'a> {
    pub rust: &'a Interface,
    pub c: &'a Interface,
    pub abi: Abi,
    pub rules: &'a RuleIndex<'a>,
    /// C's side is a pin file that has only a part of the headers, and ignores what it lacks.
    pub is_partial: bool,
    pub layouts: LayoutComparer<'a>,
    /// The names of the Rust structs whose further fields `c-is-prefix` took off.
    pub shortened: &'a Set<String>,
    /// Which Rust types are compared as items of their own, and with what.
    pub uses: Uses<'a>,
    /// What was found behind each pair of pointers.
    pub pointees: Map<Pointees, Found>,
    /// The pairs that an earlier comparison has passed.
    pub settled: &'a Set<Pointees>,
    /// What was found of each pair of enums that are no items, by their addresses.
    pub enums: Map<(usize, usize), Found>,
    /// For each Rust enum that a function or a static leads to, whether C may hand it to Rust.
    pub comes_from_c: OnceCell<Map<usize, bool>>,
    /// C's pointees whose insides mattered.
    pub pointees_read: Set<PointeeId>,
    /// How many pointers lead to the types in hand.
    pub depth: usize,
}

impl<'a> Comparer<'a> {
    /// How two layouts differ.
    pub fn layout(&self, ours: &'a Layout, theirs: &'a Layout) -> Found {
        let name = ours.identifiers.first();
        let ours = ours.without_transparent();
        gravest(self.layouts.compare(ours, theirs).into_iter().map(|fault| {
            let mut difference = fault.to_difference(ours);
            if name.is_some() || !difference.steps.is_empty() {
                let name = name.unwrap_or(&ours.name);
                difference = difference.within(Step::Layout(name.clone())).in_type(name);
            }
            difference.at(Default::default(), Default::default())
        }))
    }

    /// Whether only a part of the crate is compared, and this type of the rest has accepted findings.
    /// Those are recorded under the type, and would be found again under each of its uses.
    pub fn is_accepted_elsewhere(&self, ours: &Layout) -> bool {
        !self.rust.is_whole_crate
            && identifiers(ours).any(|name| self.rules.accepted_types.contains(name.as_str()))
    }

    /// Whether two records have one name.
    pub fn are_namesakes(&self, ours: &Layout, theirs: &Layout) -> bool {
        let is_alike = |name: &String| {
            theirs
                .identifiers
                .iter()
                .any(|other| names::distance(name, other, &self.rules.rules.prefixes).is_some())
        };
        let is_scalar = |layout| crate::class::scalar_class(layout).is_some();
        !is_scalar(ours) && !is_scalar(theirs) && identifiers(ours).any(is_alike)
    }
}

/// The names of a type, and of each type that it is a transparent wrapper for.
pub(crate) fn identifiers(layout: &Layout) -> impl Iterator<Item = &String> {
    let layers = std::iter::successors(Some(layout), |layout| Some(&*layout.transparent_field()?.layout));
    layers.flat_map(|layout| &layout.identifiers)
}

/// Whether nothing is known of a type that may well have a layout.
pub(crate) fn is_in_doubt(layout: &Layout) -> bool {
    layout.unresolved().is_some_and(|cause| !cause.kind.has_no_layout())
}

/// Whether a type is known to have no layout that the other language could rely on.
pub(crate) fn is_hidden(layout: &Layout) -> bool {
    layout.unresolved().is_some_and(|cause| cause.kind.has_no_layout())
}

/// Whether a Rust type shows nothing of what it stands for, and is for use behind a pointer.
pub(crate) fn is_handle(ours: &Layout) -> bool {
    let ours = peeled(ours);
    match ours.kind {
        LayoutKind::Void | LayoutKind::Never | LayoutKind::Marker => true,
        LayoutKind::Record { .. } => records::is_handle(ours),
        _ => is_hidden(ours),
    }
}

/// Why one of two types that are held by value has no layout to compare.
pub(crate) fn without_layout(ours: &Layout, theirs: &Layout) -> Found {
    match ours.unresolved() {
        Some(cause) if cause.kind.has_no_layout() => {
            Some(Difference::in_rust(Cause::Undefined, &*cause.reason))
        }
        Some(cause) => Some(Difference::in_rust(Cause::Unresolved, &*cause.reason)),
        None => theirs.unresolved().map(Difference::unresolved_in_c),
    }
}
