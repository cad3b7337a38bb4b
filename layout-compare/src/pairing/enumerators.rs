//! Finds a C enum's enumerator by a Rust name, which may leave out the prefix that they share.

use layout_model::Variant;
use layout_model::hash::Map;

use crate::names;

pub(crate) struct Enumerators<'a> {
    exact: Map<&'a str, &'a Variant>,
    /// With the length of the prefix that was left out. `None` where two are equally close.
    by_key: Map<String, (usize, Option<&'a Variant>)>,
}

/// Where a word other than the first starts.
fn boundaries(name: &str) -> impl Iterator<Item = usize> {
    let bytes = name.as_bytes();
    let starts_word = |at: &usize| {
        let before = bytes[at - 1];
        let own = bytes[*at];
        own != b'_' && (before == b'_' || (before.is_ascii_lowercase() && own.is_ascii_uppercase()))
    };
    (1..bytes.len()).filter(starts_word)
}

impl<'a> Enumerators<'a> {
    pub fn new(all: &'a [Variant]) -> Self {
        let mut sharers = Map::<&str, usize>::default();
        for Variant { name, .. } in all {
            boundaries(name).for_each(|at| *sharers.entry(&name[..at]).or_default() += 1);
        }
        let mut by_key = Map::<_, (usize, _)>::default();
        for variant in all {
            let name = variant.name.as_str();
            // A last `NUM_COLOURS` should not hide the prefix of the others.
            let shared = boundaries(name).filter(|&at| 2 * sharers[&name[..at]] > all.len());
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
