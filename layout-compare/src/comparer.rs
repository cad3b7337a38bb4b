//! What the parts of one comparison share.

use layout_model::hash::{Map, Set};
use layout_model::{Abi, Interface, Layout, LayoutKind, PointeeId};

use crate::Cause;
use crate::class::peeled;
use crate::difference::{Difference, Found};
use crate::records::{self, LayoutComparer};
use crate::{Step, names};

/// Compares types of Rust's ("ours") with types of C's ("theirs"), each pair only once.
pub(crate) struct Comparer<'a> {
    pub rust: &'a Interface,
    pub c: &'a Interface,
    pub abi: Abi,
    pub prefixes: &'a [String],
    pub layouts: LayoutComparer<'a>,
    /// The names of the Rust structs whose further fields `c-is-prefix` took off.
    pub shortened: &'a Set<String>,
    /// The addresses of the Rust types that are compared as items of their own.
    pub items: Set<usize>,
    /// What was found behind each pair of pointers.
    pub pointees: Map<(PointeeId, PointeeId), Found>,
    /// C's pointees whose insides mattered.
    pub pointees_read: Set<PointeeId>,
    /// How many pointers lead to the types in hand.
    pub depth: usize,
}

impl<'a> Comparer<'a> {
    /// The first difference between two layouts.
    pub fn layout(&self, ours: &'a Layout, theirs: &'a Layout) -> Found {
        let name = ours.identifiers.first();
        let ours = ours.without_transparent();
        let mut difference = self.layouts.compare(ours, theirs).first()?.to_difference(ours);
        if name.is_some() || !difference.steps.is_empty() {
            difference.steps.push(Step::Layout(name.map_or(&ours.name, |name| name).clone()));
        }
        Some(difference.at(Default::default(), Default::default()))
    }

    /// Whether two records have one name, and so are compared as types.
    pub fn are_namesakes(&self, ours: &Layout, theirs: &Layout) -> bool {
        let is_alike = |name: &String| {
            theirs.identifiers.iter().any(|other| names::distance(name, other, self.prefixes).is_some())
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
