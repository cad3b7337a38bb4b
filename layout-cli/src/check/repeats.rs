//! Finds the differences that a type has only because of a type that it holds.

use layout_check::compare::{Cause, Finding, Graph};
use rustc_hash::FxHashMap;

use super::Difference;

/// A pair of types, by their nodes, and each of their findings with its words.
pub(super) struct Compared {
    pub nodes: (usize, usize),
    pub found: Vec<(Finding, Difference)>,
}

/// What makes a finding the same one, whichever type it was reached from.
#[derive(PartialEq, Eq, Hash)]
enum Origin {
    Members(Cause, Option<usize>, Option<usize>),
    Types(Cause, (usize, usize)),
}

/// Links each repeated difference with the one that is to be shown: the held type's own if it was
/// compared, and else the first.
pub(super) fn link(all: &mut [Compared], rust: &Graph, c: &Graph) {
    let of_members = |it: &Finding| Origin::Members(it.cause, it.rust_member(), it.c_member());
    let mut shown = FxHashMap::default();
    for (ty, compared) in all.iter().enumerate() {
        for (index, (finding, difference)) in compared.found.iter().enumerate() {
            if difference.field.is_none() && finding.nodes().0 == compared.nodes.0 {
                shown.entry(Origin::Types(finding.cause, finding.nodes())).or_insert((ty, index));
            } else if difference.field.is_some() && !finding.is_nested() {
                shown.entry(of_members(finding)).or_insert((ty, index));
            }
        }
    }
    for ty in 0..all.len() {
        // A held type of another size or alignment moves what follows it.
        let mut moved_by = None;
        for index in 0..all[ty].found.len() {
            let (finding, difference) = &all[ty].found[index];
            let finding = *finding;
            let is_of_field = difference.field.is_some();
            let origin = match shown.get(&Origin::Types(finding.cause, finding.nodes())) {
                Some(&origin) if is_of_field => origin,
                _ if finding.is_nested() => *shown.entry(of_members(&finding)).or_insert((ty, index)),
                _ => (ty, index),
            };
            if origin.0 == ty {
                if !finding.is_nested() && (!is_of_field || finding.cause == Cause::Offset) {
                    all[ty].found[index].1.comes_from.clone_from(&moved_by);
                }
                continue;
            }
            let holder = all[ty].found[index].1.ty.clone();
            let original = &mut all[origin.0].found[origin.1].1;
            if original.held_by.last() != Some(&holder) {
                original.held_by.push(holder);
            }
            let path = Some(original.path.clone());
            if let (Some(ours), Some(theirs)) = (finding.rust_field(), finding.c_field()) {
                let a = &rust.nodes[rust.members[ours].node];
                let b = &c.nodes[c.members[theirs].node];
                if !finding.cause.is_warning() && (a.size, a.align) != (b.size, b.align) {
                    moved_by.clone_from(&path);
                }
            }
            all[ty].found[index].1.comes_from = path;
        }
    }
}
