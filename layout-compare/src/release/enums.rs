//! Two enums without fields, or the tags of two with.

use layout_model::collections::{Map, Set};
use layout_model::{Layout, Variant};

use super::flow::Flow;
use super::values::sizes;
use crate::difference::Difference;
use crate::{Cause, Step};

pub(super) fn compare(old: &Layout, new: &Layout, flow: Flow) -> Vec<Difference> {
    let mut found = Vec::from_iter(sizes(Cause::NewSize, old, new));
    // A change of sign keeps the bits.
    let bits =
        |variant: &Variant| variant.value as u128 & (u128::MAX >> (128 - 8 * old.size.bytes().clamp(1, 16)));
    let by_name: Map<_, _> = new.plain_variants().iter().map(|it| (&it.name, it)).collect();
    let by_bits: Map<_, _> = new.plain_variants().iter().map(|it| (bits(it), it)).collect();
    for variant in old.plain_variants() {
        let difference = match (by_name.get(&variant.name), by_bits.get(&bits(variant))) {
            (Some(namesake), _) if bits(namesake) == bits(variant) => None,
            (Some(namesake), _) => Some(Difference::between(
                Cause::VariantMoved,
                namesake.value.to_string(),
                variant.value.to_string(),
            )),
            (None, Some(other)) => Some(Difference::in_rust(Cause::Renamed, &*other.name)),
            (None, None) => {
                flow.without(&variant.value.to_string()).or(Some(Difference::new(Cause::SourceOnly)))
            }
        };
        found.extend(difference.map(|it| it.within(Step::Variant(variant.name.clone()))));
    }
    let names: Set<_> = old.plain_variants().iter().map(|it| &it.name).collect();
    let known: Set<_> = old.plain_variants().iter().map(bits).collect();
    for variant in
        new.plain_variants().iter().filter(|it| !known.contains(&bits(it)) && !names.contains(&it.name))
    {
        found.extend(
            flow.with(&variant.value.to_string()).map(|it| it.within(Step::Variant(variant.name.clone()))),
        );
    }
    found
}
