//! The values of an enum's variants.

use layout_core::text::matches_pattern;
use layout_model::hash::Set;
use layout_model::{Body, Layout, Number, Variant};

use super::Run;
use super::constants::{compare_values, value_of};
use super::outcomes::Draft;
use crate::difference::{Difference, Found};
use crate::pairing::Partner;
use crate::{Action, Cause, Level, Rule, State, Step};

impl<'a> Run<'a, '_> {
    /// `partner` is the index of the C type, which may be an enum.
    pub(super) fn variants(&mut self, draft: &mut Draft<'a>, ours: &'a Layout, partner: Option<usize>) {
        let variants = ours.plain_variants();
        let tag = ours.tag().map_or(ours, |tag| &tag.layout);
        let theirs = partner.and_then(|index| self.comparer.c.items[index].layout());
        let enumerators = partner.and_then(|index| self.partners.enumerators(index));
        let rules = self.rules.about(&draft.rust.path);
        let mut paired = Set::default();
        for variant in variants {
            let Some(name) = self.name_in_c(variant, &rules) else { continue };
            let value = value_of(variant, tag);
            let found = match enumerators.as_ref().and_then(|all| all.find(name)).zip(theirs) {
                Some((enumerator, theirs)) => {
                    paired.insert(enumerator.name.as_str());
                    Some(compare_values(&value, &value_of(enumerator, theirs)))
                }
                None => self.with_constant(&draft.rust.name, name, &value),
            };
            let state = match &found {
                None => State::Unmatched,
                Some(Some(difference)) if difference.level() == Level::Mismatch => State::Differs,
                // A refusal is the enum's, and is counted there.
                Some(Some(difference)) if difference.level() == Level::Refusal => State::Refused,
                Some(_) => State::Equal,
            };
            draft.variants.push((&variant.name, state));
            draft.extend(
                found.flatten().map(|difference| difference.within(Step::Field(variant.name.clone()))),
            );
        }

        let bits = |variant: &Variant| Number::new(variant.value as u128, tag.size.bytes(), false).bits();
        let mut values: Set<_> = variants.iter().map(bits).collect();
        for enumerator in theirs.map_or(&[][..], |theirs| theirs.plain_variants()) {
            if !paired.contains(enumerator.name.as_str()) && values.insert(bits(enumerator)) {
                let mut difference = Difference::in_c(Cause::MissingEnumerator, enumerator.value.to_string());
                difference.sides[1].kind = enumerator.name.as_str().into();
                draft.add(difference);
            }
        }
    }

    /// `None` if a rule skips the variant.
    fn name_in_c<'n>(&mut self, variant: &'n Variant, rules: &[(usize, &'n Rule)]) -> Option<&'n str> {
        let mut name = Some(variant.name.as_str());
        for &(position, rule) in rules {
            if rule.field.as_ref().is_some_and(|pattern| matches_pattern(pattern, &variant.name)) {
                self.used_rules.insert(position);
                name = match &rule.action {
                    Action::Rename(c_name) => name.and(Some(c_name)),
                    _ => None,
                };
            }
        }
        name
    }

    /// Compares a variant with the C constant of its name. `None` if there is none.
    fn with_constant(&self, owner: &str, name: &str, value: &layout_model::Value) -> Option<Found> {
        match self.partners.of_variant(owner, name) {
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
