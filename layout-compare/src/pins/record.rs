//! Chooses what a pin file holds of the headers: their own items, and what the Rust needs of the system's.

use std::collections::BTreeSet;
use std::sync::Arc;

use layout_core::Target;
use layout_model::collections::Set;
use layout_model::{AbsentNames, Interface, Item, ItemKind, Layout, PointeeId, Unresolved, UnresolvedKind};

use super::PinnedTarget;
use crate::pairing::NameIndex;
use crate::{Namespace, Rules, names};

/// How much of the headers a file is about.
pub enum Scope<'a> {
    /// Only the items with these paths. The build ignores any other name.
    Part(&'a BTreeSet<String>),
    Whole {
        /// The names of the system's types, and of its other items.
        system_names: &'a [Vec<String>; 2],
        /// No header of the system's is included, so those names are only the compiler's own.
        is_self_contained: bool,
    },
}

/// `c` has the headers' own items and all that `rust` may name. `rust` has the crate as each of
/// several builds sees it.
pub fn record(
    target: &'static Target,
    c: &Interface,
    rust: &[Interface],
    rules: &Rules,
    scope: &Scope<'_>,
) -> PinnedTarget {
    let index = NameIndex::new(c, &rules.prefixes);
    let mut searched = BTreeSet::new();
    let mut pointees_read = Set::default();
    for rust in rust {
        let report =
            crate::items::compare_indexed(rust, c, &index, rules, target, false, &mut Default::default());
        searched.extend(report.searched);
        pointees_read.extend(report.pointees_read);
    }

    let mut recorded = Interface {
        pointees: c.pointees.clone(),
        system_headers: c.system_headers.clone(),
        compiler: c.compiler.clone(),
        ..Interface::default()
    };
    match scope {
        Scope::Part(paths) => {
            let named = c.items.iter().filter(|item| paths.contains(&item.path));
            recorded.items = named.map(|item| Item { is_system: false, ..item.clone() }).collect();
        }
        Scope::Whole { system_names, is_self_contained } => {
            let mut absent = AbsentNames {
                all_others: *is_self_contained && rules.names.is_empty(),
                ..AbsentNames::default()
            };
            let mut needed = Set::<usize>::default();
            for (namespace, name) in &searched {
                let found = index.find(*namespace, name);
                needed.extend(found.iter().copied());
                if found.is_empty() && (!absent.all_others || name.starts_with('_')) {
                    let list =
                        if *namespace == Namespace::Types { &mut absent.types } else { &mut absent.values };
                    list.push(name.clone());
                }
            }
            let is_recorded = |(index, item): &(usize, &Item)| !item.is_system || needed.contains(index);
            recorded.items =
                c.items.iter().enumerate().filter(is_recorded).map(|(_, item)| item.clone()).collect();
            let rivals = unrecorded_rivals(&recorded, system_names, &rules.prefixes, absent.all_others);
            recorded.items.extend(rivals);
            recorded.absent = Some(absent);
            leave_out_system_pointees(&mut recorded, &pointees_read);
        }
    }
    // The first build is that of the settings.
    let options = rust.iter().rev().flat_map(|rust| rust.options.clone()).collect();
    PinnedTarget { options, ..PinnedTarget::new(target, recorded, rules.clone()) }
}

/// The system's items that a search for a recorded one would find too. With only their names in the
/// file, the build can tell when one of them is the better match.
fn unrecorded_rivals(
    recorded: &Interface,
    system_names: &[Vec<String>; 2],
    prefixes: &[String],
    lists_all: bool,
) -> Vec<Item> {
    let index = NameIndex::new(recorded, prefixes);
    let mut rivals = Vec::new();
    for (kind, all) in [ItemKind::Type, ItemKind::Constant].into_iter().zip(system_names) {
        let namespace = Namespace::of(kind);
        for name in all.iter().collect::<BTreeSet<_>>() {
            let alike =
                || names::spellings(name, prefixes).flat_map(|spelling| index.find(namespace, spelling));
            let is_recorded = alike().any(|&index| recorded.items[index].names().any(|own| own == name));
            if !is_recorded && (alike().next().is_some() || (lists_all && !name.starts_with('_'))) {
                rivals.push(Item::unrecorded(kind, name.clone()));
            }
        }
    }
    rivals
}

/// Keeps only the name of a system record that is only pointed to, unless its insides were read.
fn leave_out_system_pointees(recorded: &mut Interface, read: &Set<PointeeId>) {
    let mut needed = Set::default();
    let mut pending: Vec<&Layout> =
        recorded.items.iter().filter_map(|item| Some(&**item.layout()?)).collect();
    while let Some(layout) = pending.pop() {
        if !needed.insert(layout.address()) {
            continue;
        }
        layout.each_part(&mut |part| pending.push(part));
        if let Some(pointer) = layout.pointer() {
            let pointee = recorded.pointee(pointer);
            if !is_system_record(pointee) || read.contains(&pointer.to) {
                pending.push(pointee);
            }
        }
    }
    for pointee in &mut recorded.pointees {
        if is_system_record(pointee) && !needed.contains(&pointee.address()) {
            let name_only = Layout::unknown(Unresolved::new(UnresolvedKind::Unrecorded, ""));
            *pointee = Arc::new(Layout {
                name: pointee.name.clone(),
                identifiers: pointee.identifiers.clone(),
                ..name_only
            });
        }
    }
}

fn is_system_record(layout: &Layout) -> bool {
    layout.is_system
        && !layout.identifiers.is_empty()
        && (layout.is_record() || layout.unresolved().is_some())
}
