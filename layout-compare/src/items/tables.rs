//! Structs of functions that mirror nothing. One whose fields have the names of C's functions is filled by `dlsym`.

use layout_model::collections::Map;
use layout_model::{Item, ItemKind, Layout};

use super::outcomes::Draft;
use super::{Pairing, Run};
use crate::names;
use crate::pairing::Partner;

/// The path of the struct that has this field.
fn holder(field: &Item) -> &str {
    field.path.rsplit_once("::").map_or("", |(holder, _)| holder)
}

impl<'a> Run<'a, '_> {
    /// Whether the function's first parameter is an object that starts with a pointer to the function's own
    /// struct, as in COM. The object fills such a struct, and `dlsym` does not.
    fn is_method(&self, field: &Item) -> bool {
        let behind = |layout: &Layout| Some(&**self.comparer.rust.pointee(layout.pointer()?));
        let table = || {
            let object = behind(field.layout()?.signature()?.parameters.first()?)?;
            behind(&object.fields().first()?.layout)
        };
        table().is_some_and(|table| table.identifiers.iter().any(|name| name == names::bare(holder(field))))
    }

    /// Compares the fields of each table. The other fields are no items, and are left out.
    pub(super) fn tables(&mut self, drafts: &mut [Draft<'a>]) {
        let types = drafts.iter().filter(|draft| draft.rust.kind == ItemKind::Type);
        let is_free: Map<_, _> =
            types.map(|draft| (draft.rust.path.split('<').next(), draft.is_waiting)).collect();
        let items = &self.comparer.rust.items;
        let is_candidate = |item: &Item| item.is_field() && is_free.get(&Some(holder(item))) != Some(&false);
        let mut by_holder = Map::<_, Vec<_>>::default();
        for (index, item) in items.iter().enumerate().filter(|(_, item)| is_candidate(item)) {
            by_holder.entry(holder(item)).or_default().push(index);
        }
        let mut tables: Vec<_> = by_holder.into_values().collect();
        tables.retain(|fields| !fields.iter().any(|&index| self.is_method(&items[index])));
        for fields in tables {
            let pairs: Vec<_> = fields
                .iter()
                .map(|&index| Pairing::of(&self.as_written.items[index], self.rules, self.partners))
                .collect();
            let is_evidence = |&(&index, pairing): &(&usize, &Pairing<'_>)| match pairing {
                Pairing::With(Partner::Item { index: c, .. }) => {
                    let has_rusts_convention = items[index]
                        .layout()
                        .and_then(|it| it.signature())
                        .is_some_and(|it| it.convention == "Rust");
                    !has_rusts_convention && !self.comparer.c.items[*c].is_of_c_library
                }
                Pairing::With(Partner::Unclear(_)) => true,
                _ => false,
            };
            let named = fields.iter().zip(&pairs).filter(is_evidence).count();
            for (&index, pairing) in fields.iter().zip(&pairs) {
                // Where most fields are C's functions, one that is not is an import that the headers lack.
                if named > 0 && (2 * named > fields.len() || !matches!(pairing, Pairing::With(Partner::None)))
                {
                    drafts[index] = self.item(index, pairing);
                } else if matches!(pairing, Pairing::Skipped(_)) {
                    self.note_used_rules(&drafts[index]);
                }
            }
        }
    }
}
