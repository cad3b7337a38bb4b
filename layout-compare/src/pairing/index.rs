//! C's items by name.

use std::sync::OnceLock;

use layout_model::collections::{Map, Set};
use layout_model::{Interface, ItemKind};

use crate::names;

/// C has one set of names for types, and another for all else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Namespace {
    Types,
    Values,
}

impl Namespace {
    pub fn of(kind: layout_model::ItemKind) -> Self {
        if kind.is_type() { Self::Types } else { Self::Values }
    }
}

/// It owns its keys, so that it can be kept beside its interface.
#[derive(Debug, Default)]
pub(crate) struct NameIndex {
    /// For each namespace, the indices of the items by the key of each spelling of their names.
    by_key: [Map<String, Vec<usize>>; 2],
    absent: [Set<String>; 2],
    /// The constants by the key of each run of last words, each with where that starts in its name.
    by_ending: OnceLock<Map<String, Vec<(usize, usize)>>>,
}

impl NameIndex {
    pub fn new(c: &Interface, prefixes: &[String]) -> Self {
        let mut index = Self::default();
        for (position, item) in c.items.iter().enumerate() {
            let by_key = &mut index.by_key[Namespace::of(item.kind) as usize];
            for spelling in item.names().flat_map(|name| names::spellings(name, prefixes)) {
                let namesakes = by_key.entry(names::key(spelling)).or_default();
                if namesakes.last() != Some(&position) {
                    namesakes.push(position);
                }
            }
        }
        if let Some(absent) = &c.absent {
            index.absent =
                [&absent.types, &absent.values].map(|all| all.iter().map(|name| names::key(name)).collect());
        }
        index
    }

    /// The indices of the items whose names are like this one.
    pub fn find(&self, namespace: Namespace, name: &str) -> &[usize] {
        self.by_key[namespace as usize].get(&names::key(name)).map_or(&[], Vec::as_slice)
    }

    /// The constants whose last words are like this name, but for the C library's.
    pub fn ending_with(&self, c: &Interface, name: &str) -> &[(usize, usize)] {
        let by_ending = self.by_ending.get_or_init(|| {
            let mut all = Map::<_, Vec<_>>::default();
            let constants = c
                .items
                .iter()
                .enumerate()
                .filter(|(_, it)| it.kind == ItemKind::Constant && !it.is_of_c_library);
            for (position, item) in constants {
                for (key, start) in names::endings(&item.name) {
                    all.entry(key).or_default().push((position, start));
                }
            }
            all
        });
        by_ending.get(&names::key(name)).map_or(&[], Vec::as_slice)
    }

    /// Whether `c` shows that the headers have nothing of a name that none of its items has.
    pub fn rules_out(&self, c: &Interface, namespace: Namespace, name: &str) -> bool {
        c.absent.as_ref().is_none_or(|absent| {
            (absent.all_others && !name.starts_with('_'))
                || self.absent[namespace as usize].contains(&names::key(name))
        })
    }
}
