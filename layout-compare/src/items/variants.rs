//! The named values of a type that is an item: an enum's variants, or associated constants.

use layout_model::collections::Map;
use layout_model::{Body, Layout, Value};

use super::constants::compare_values;
use super::outcomes::Draft;
use super::{Pairing, Run};
use crate::difference::{Difference, Found};
use crate::enums::{Fate, Variants, is_about, value_of};
use crate::pairing::Partner;
use crate::{Level, Site, State, Step};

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
        let tag = ours.tag().map_or(ours, |tag| &tag.layout);
        let has_enumerators = theirs.is_some_and(|theirs| !theirs.plain_variants().is_empty());
        let members = ours.plain_variants().iter().filter(|_| !has_enumerators);
        let family = self.partners.family(
            &draft.rust.name,
            members.map(|it| (it.name.as_str(), value_of(it, tag))),
            has_partner,
        );
        let as_constant = |name: &str, value: &Value| {
            let by_name = self.partners.of_variant(&draft.rust.name, name, has_partner);
            self.with_constant(family.partner(name, by_name), value)
        };
        let Variants { fates, differences } = self.comparer.variants(ours, theirs, &rules, &as_constant);
        let is_refused = differences.iter().any(|difference| difference.level() == Level::Refusal);
        for (variant, fate) in ours.plain_variants().iter().zip(fates) {
            self.used_rules.extend(
                rules.iter().filter(|(_, rule)| is_about(rule, variant)).map(|(position, _)| *position),
            );
            let state = match fate {
                Fate::Skipped(reason) => State::Excused(reason),
                Fate::Alone if is_refused => State::Refused,
                Fate::Alone => State::Unmatched,
                // The finding itself is the enum's.
                Fate::Compared(found) => {
                    let state = State::after(found.as_ref().map(Difference::level));
                    draft.extend(found.map(|difference| {
                        let in_c = difference.sides[1].site.clone();
                        difference.within(Step::Variant(variant.name.clone())).at(Site::default(), in_c)
                    }));
                    state
                }
            };
            draft.variants.push((&variant.name, state));
        }
        draft.extend(differences);
    }

    /// Compares a variant with a C constant. `None` if there is none.
    fn with_constant(&self, partner: Partner<'_>, value: &Value) -> Option<Found> {
        let c = match partner {
            Partner::Item { index, .. } => &self.comparer.c.items[index],
            Partner::Unclear(difference) => return Some(Some(*difference)),
            _ => return None,
        };
        let found = match &c.body {
            Body::Constant(theirs) => compare_values(value, theirs),
            Body::Unresolved(cause) => Some(Difference::unresolved_in_c(cause)),
            _ => return None,
        };
        Some(found.map(|difference| difference.at(Site::default(), Site::of_item(c))))
    }

    /// Pairs the associated constants that no name has paired, by the other constants of their types.
    pub(super) fn associated_constants(&mut self, drafts: &mut [Draft<'a>]) {
        let mut by_owner = Map::<_, Vec<_>>::default();
        for draft in &*drafts {
            if let (Some(owner), Body::Constant(value)) = (&draft.rust.owner, &draft.rust.body) {
                by_owner.entry(owner.as_str()).or_default().push((draft.index, value));
            }
        }
        for (owner, members) in by_owner {
            let is_alone = |draft: &Draft<'_>| draft.c.is_none() && draft.state == Some(State::Unmatched);
            let faced = self.comparer.uses.stand_ins.get(owner).copied().flatten();
            if !members.iter().any(|&(index, _)| is_alone(&drafts[index]))
                || self.partners.has_enumerators(owner)
            {
                continue;
            }
            let named =
                members.iter().map(|&(index, value)| (drafts[index].rust.name.as_str(), value.clone()));
            let family = self.partners.family(owner, named, faced.is_some());
            for &(index, _) in &members {
                if is_alone(&drafts[index]) {
                    let partner = family.partner(&drafts[index].rust.name, Partner::None);
                    drafts[index] = self.item(index, &Pairing::With(partner));
                }
            }
        }
    }
}
