//! Pin files of versions 1 and 2.
//!
//! Version 1 has `[[type]]` tables, which hold layouts and no pointees. Version 2 adds `[[item]]`
//! and `[[form]]`, which hold the whole interface in a notation of their own, and `[[rule]]`.
//! Neither says which names C lacks, so the build ignores a name that such a file does not have.

mod forms;
mod items;
mod types;

use std::sync::Arc;

use layout_core::{Target, TargetSet};
use layout_model::collections::Map;
use layout_model::{Interface, ItemKind, Layout};

use super::entries::Entries;
use super::syntax::{Reader, Table};
use super::{PinError, PinnedTarget, build};
use crate::Rules;

/// `head` has what is left after `version`, `clang` and `targets`. Of `all` the file's targets, only `targets` are built.
pub(super) fn read<'a>(
    version: u64,
    mut head: Table<'a>,
    mut reader: Reader<'a>,
    all: TargetSet,
    targets: &[&'static Target],
) -> Result<Vec<PinnedTarget>, PinError> {
    let prefixes = if head.has("prefixes") { head.texts("prefixes")? } else { Vec::new() };
    head.finish()?;
    let mut layouts = Entries::default();
    let mut whole = Entries::default();
    let mut rules = Vec::new();
    while let Some((name, mut table)) = reader.next_table()? {
        match name {
            "type" => types::add(&mut table, all, &mut layouts)?,
            "form" if version == 2 => items::add_form(&mut table, all, &mut whole)?,
            "item" if version == 2 => items::add_item(&mut table, all, &mut whole)?,
            "rule" if version == 2 => rules.push(items::rule(&mut table, all)?),
            _ => {
                return Err(PinError::damaged(
                    table.line,
                    format!("`[[{name}]]` is no table of version {version}"),
                ));
            }
        }
        table.finish()?;
    }

    let pinned = |&target: &&'static Target| {
        let own_rules = rules.iter().filter(|(targets, _)| targets.contains(target));
        let rules = Rules {
            prefixes: prefixes.iter().map(|&prefix| prefix.into()).collect(),
            exceptions: own_rules.map(|(_, rule)| rule.clone()).collect(),
            all: version == 2,
            ..Rules::default()
        };
        let c = merged(build::interface(&whole, target)?, build::interface(&layouts, target)?);
        Ok(PinnedTarget::new(target, c, rules))
    };
    targets.iter().map(pinned).collect()
}

/// Version 2 has most types twice. `layouts` knows each name's alignment and the types that others
/// hold, and `whole` knows what the pointers point to.
fn merged(mut whole: Interface, layouts: Interface) -> Interface {
    let mut by_name = Map::default();
    whole.each_layout(&mut |layout| {
        by_name.extend(layout.identifiers.iter().map(|name| (name.clone(), layout.clone())));
    });
    let positions: Map<_, _> =
        whole.items.iter().enumerate().map(|(index, item)| (item.path.clone(), index)).collect();
    for mut item in layouts.items {
        let position = positions.get(&item.path).copied().filter(|&index| whole.items[index].kind.is_type());
        let same_item = position.and_then(|index| whole.items[index].layout());
        let form = same_item.or(by_name.get(&item.name).filter(|_| item.kind == ItemKind::Type));
        if let (Some(form), Some(layout)) = (form, item.layout_mut())
            && form.size == layout.size
            && form.unresolved().is_none()
        {
            let is_realigned = form.align != layout.align;
            *layout = if is_realigned {
                Arc::new(Layout { align: layout.align, ..(**form).clone() })
            } else {
                form.clone()
            };
        }
        match position {
            Some(index) => {
                item.declaration = std::mem::take(&mut whole.items[index].declaration);
                whole.items[index] = item;
            }
            None => whole.items.push(item),
        }
    }
    whole
}
