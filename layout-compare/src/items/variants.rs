//! The variants of an enum that is an item. Each has an outcome of its own.

use layout_model::{Body, Layout, Value};

use super::Run;
use super::constants::compare_values;
use super::outcomes::Draft;
use crate::difference::{Difference, Found};
use crate::enums::{Fate, Variants, is_about};
use crate::pairing::Partner;
use crate::{Level, State, Step};

impl<'a> Run<'a, '_> {
    /// `theirs` is C's enum, if there is one. `has_partner` says that the enum stands for some C type.
    pub(super) fn variants(
        &mut self,
        draft: &mut Draft<'a>,
        ours: &'a Layout,
        theirs: Option<&'a Layout>,
        has_partner: bool,
    ) {
        let rules = self.rules.about(&draft.rust.path);
        let as_constant =
            |name: &str, value: &Value| self.with_constant((&draft.rust.name, name), value, has_partner);
        let Variants { fates, differences } = self.comparer.variants(ours, theirs, &rules, &as_constant);
        let is_refused = differences.iter().any(|difference| difference.level() == Level::Refusal);
        for (variant, fate) in ours.plain_variants().iter().zip(fates) {
            self.used_rules.extend(
                rules.iter().filter(|(_, rule)| is_about(rule, variant)).map(|(position, _)| position),
            );
            let state = match fate {
                Fate::Skipped(reason) => State::Excused(reason),
                Fate::Alone if is_refused => State::Refused,
                Fate::Alone => State::Unmatched,
                // The finding itself is the enum's.
                Fate::Compared(found) => {
                    let state = State::after(found.as_ref().map(Difference::level));
                    draft.extend(
                        found.map(|difference| difference.within(Step::Variant(variant.name.clone()))),
                    );
                    state
                }
            };
            draft.variants.push((&variant.name, state));
        }
        draft.extend(differences);
    }

    /// Compares a variant with the C constant of its name. `None` if there is none.
    fn with_constant(&self, (owner, name): (&str, &str), value: &Value, has_partner: bool) -> Option<Found> {
        match self.partners.of_variant(owner, name, has_partner) {
            Partner::Item { index, .. } => match &self.comparer.c.items[index].body {
                Body::Constant(theirs) => Some(compare_values(value, theirs)),
                Body::Unresolved(cause) => Some(Some(Difference::unresolved_in_c(cause))),
                _ => None,
            },
            Partner::Unclear(difference) => Some(Some(*difference)),
            _ => None,
        }
    }
}
