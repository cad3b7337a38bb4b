//! Finds a C enum's enumerator by a Rust name, which may leave out the prefix that they share.

use layout_model::Variant;
use layout_model::collections::Map;

use crate::names;

pub(crate) struct Enumerators<'a> {
    exact: Map<&'a str, &'a Variant>,
    /// With the length of the prefix that was left out. `None` where two are equally close.
    by_key: Map<String, (usize, Option<&'a Variant>)>,
}

impl<'a> Enumerators<'a> {
    pub fn new(all: &'a [Variant]) -> Self {
        let mut sharers = Map::<&str, usize>::default();
        for Variant { name, .. } in all {
            names::word_starts(name).for_each(|at| *sharers.entry(&name[..at]).or_default() += 1);
        }
        let mut by_key = Map::<_, (usize, _)>::default();
        for variant in all {
            let name = variant.name.as_str();
            // A last `NUM_COLOURS` should not hide the prefix of the others.
            let shared = names::word_starts(name).filter(|&at| 2 * sharers[&name[..at]] > all.len());
            for at in std::iter::once(0).chain(shared) {
                let known = by_key.entry(names::key(&name[at..])).or_insert((at, Some(variant)));
                if at < known.0 {
                    *known = (at, Some(variant));
                } else if at == known.0 && known.1.is_some_and(|other| other.value != variant.value) {
                    known.1 = None;
                }
            }
        }
        Self { exact: all.iter().map(|variant| (variant.name.as_str(), variant)).collect(), by_key }
    }

    pub fn find(&self, name: &str) -> Option<&'a Variant> {
        let loosely = || self.by_key.get(&names::key(name))?.1;
        self.exact.get(name).copied().or_else(loosely)
    }
}
