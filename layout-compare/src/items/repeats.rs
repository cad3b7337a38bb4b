//! Finds the differences that a type has only because of a type that it holds.

use layout_model::collections::Map;
use layout_model::{Field, Layout};

use super::outcomes::Draft;
use crate::Cause;
use crate::records::Fault;

/// What makes a fault the same one, whichever type it was reached from.
#[derive(PartialEq, Eq, Hash)]
enum Origin {
    Members(Cause, [Option<*const Field>; 2]),
    Types(Cause, [Option<usize>; 2]),
}

fn of_members(fault: &Fault<'_>) -> Origin {
    Origin::Members(fault.cause, [fault.rust.member, fault.c.member].map(|it| it.map(std::ptr::from_ref)))
}

fn of_types(fault: &Fault<'_>) -> Origin {
    Origin::Types(fault.cause, [fault.rust.layout, fault.c.layout].map(|it| it.map(Layout::address)))
}

/// Whether the field that holds a mismatch has another size or alignment, and so moves what follows it.
fn moves_what_follows(fault: &Fault<'_>) -> bool {
    let (Some(ours), Some(theirs)) = (fault.rust.field, fault.c.field) else { return false };
    !fault.is_warning()
        && (ours.layout.size != theirs.layout.size || ours.layout.align != theirs.layout.align)
}

/// Links each repeated fault with the one that is to be shown: the held type's own if that type was
/// compared, and else the first.
pub(super) fn link(drafts: &mut [Draft<'_>]) {
    // The positions of a draft and of its fault.
    let mut shown = Map::default();
    for (ty, draft) in drafts.iter().enumerate() {
        let Some((root, _)) = draft.layouts else { continue };
        for (index, fault) in draft.faults.iter().map(|shared| &shared.fault).enumerate() {
            let is_of_root = fault.rust.layout.is_some_and(|layout| layout.address() == root.address());
            if fault.field().is_none() && is_of_root {
                shown.entry(of_types(fault)).or_insert((ty, index));
            } else if fault.field().is_some() && !fault.is_nested_in(root) {
                shown.entry(of_members(fault)).or_insert((ty, index));
            }
        }
    }
    for ty in 0..drafts.len() {
        let Some((root, _)) = drafts[ty].layouts else { continue };
        let mut moved_by = None;
        for index in 0..drafts[ty].faults.len() {
            let fault = drafts[ty].faults[index].fault;
            let is_nested = fault.is_nested_in(root);
            let (origin, origin_index) = match shown.get(&of_types(&fault)) {
                Some(&origin) if fault.field().is_some() => origin,
                _ if is_nested => *shown.entry(of_members(&fault)).or_insert((ty, index)),
                _ => (ty, index),
            };
            if origin == ty {
                if !is_nested && (fault.field().is_none() || fault.cause == Cause::Offset) {
                    drafts[ty].faults[index].comes_from.clone_from(&moved_by);
                }
                continue;
            }
            let holder = &drafts[ty].rust.name;
            let holders = &mut drafts[origin].faults[origin_index].held_by;
            if holders.last() != Some(holder) {
                holders.push(holder.clone());
            }
            let path = Some(drafts[origin].rust.path.clone());
            if moves_what_follows(&fault) {
                moved_by.clone_from(&path);
            }
            drafts[ty].faults[index].comes_from = path;
        }
    }
}
