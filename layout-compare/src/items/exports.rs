//! The functions that a header promises, where the crate is what implements it.

use layout_model::collections::{Map, Set};
use layout_model::{Item, ItemKind};

use super::outcomes::Draft;
use super::{Run, outcomes};
use crate::difference::Difference;
use crate::pairing::without_byte_count;
use crate::{Cause, Outcome};

impl<'a> Run<'a, '_> {
    /// A crate implements a header if it exports some of its functions, and imports none.
    pub(super) fn missing_exports(&mut self, drafts: &[Draft<'a>]) -> Vec<Outcome> {
        let rust = self.comparer.rust;
        let c = self.comparer.c;
        if !rust.is_whole_crate || self.comparer.is_partial {
            return Vec::new();
        }
        let mut is_implemented = Map::default();
        let mut met = Set::default();
        for draft in drafts.iter().filter(|draft| draft.rust.kind == ItemKind::Function) {
            // One that was skipped, or could not be read, has an outcome that says so.
            met.insert(draft.rust.name.as_str());
            met.extend(draft.rust.symbol());
            let Some((c, header)) = draft.c.and_then(|c| Some((c, c.header.as_deref()?))) else { continue };
            met.extend(c.symbol().map(without_byte_count));
            if draft.rust.linkage().is_some() && !draft.rust.is_field() {
                *is_implemented.entry(header).or_insert(true) &= draft.rust.is_export();
            }
        }
        let is_promised =
            |c: &&Item| c.header.as_deref().is_some_and(|header| is_implemented.get(header) == Some(&true));
        let is_missing = |c: &&'a Item| {
            !met.contains(c.name.as_str())
                && c.symbol().is_some_and(|symbol| met.insert(without_byte_count(symbol)))
        };
        let missing: Vec<_> = c.items.iter().filter(is_promised).filter(is_missing).collect();
        let maker = rust.unrun_macro.as_deref().or(rust.unread.first().map(|_| "source that cannot be read"));
        let outcome = |c: &Item| {
            self.used_rules.extend(self.rules.about(&c.name).iter().map(|(position, _)| *position));
            let difference = match maker {
                Some(maker) => Difference::in_rust(Cause::MayBeExported, maker),
                None => Difference::in_c(Cause::NotExported, c.header.as_deref().unwrap_or_default()),
            };
            outcomes::of_c_item(c, self.rules.reason_to_skip(&c.name).ok_or(difference))
        };
        missing.into_iter().map(outcome).collect()
    }
}
