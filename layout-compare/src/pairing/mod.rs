//! Finds the C item that a Rust item stands for.
//!
//! Every search goes through [`Partners::candidates`], which notes the name. `pin` records what
//! those names lead to, so the build can repeat each search, and knows when it cannot.

mod enumerators;
mod families;
mod index;
mod types;
mod uses;
mod values;
mod wanted;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use layout_model::collections::{Map, Set};
use layout_model::{Abi, Interface, Item, ItemKind, Layout, LayoutKind, Variant};

pub(crate) use self::enumerators::Enumerators;
pub(crate) use self::index::NameIndex;
pub use self::index::Namespace;
pub(crate) use self::uses::{Face, Standing, Uses};
pub(crate) use self::values::without_byte_count;
pub use self::wanted::{Wanted, WantedName};
use crate::Cause;
use crate::difference::Difference;
use crate::names::{self, Candidate};
use crate::rules::RuleIndex;

pub(crate) enum Partner<'a> {
    /// By its index among C's items.
    Item {
        index: usize,
        is_loose: bool,
    },
    /// With the index of its enum.
    Enumerator(usize, &'a Variant),
    /// The item has no `repr`, and another Rust type of its name is the mirror.
    Wrapper,
    Unclear(Box<Difference>),
    None,
}

pub(crate) struct Partners<'a> {
    c: &'a Interface,
    index: &'a NameIndex,
    rules: &'a RuleIndex<'a>,
    abi: Abi,
    /// The names that Rust has. None is another item's loose partner.
    taken: Set<(Namespace, &'a str)>,
    /// The C types that a Rust type with a `repr` matches, and whether one does with C's underscores.
    mirrored: Map<usize, bool>,
    /// By the address of each of those Rust items: the index of C's type, and whether the match is loose.
    mirrors: Map<usize, (usize, bool)>,
    /// By the address of their enum.
    enumerators: RefCell<Map<usize, Rc<Enumerators<'a>>>>,
    searched: RefCell<Set<(Namespace, String)>>,
    /// Set by a search that a pin file cannot answer.
    met_a_gap: Cell<bool>,
}

impl<'a> Partners<'a> {
    pub fn new(
        rust: &'a Interface,
        c: &'a Interface,
        index: &'a NameIndex,
        rules: &'a RuleIndex<'a>,
        abi: Abi,
    ) -> Self {
        let free = rust.items.iter().filter(|item| item.owner.is_none());
        let mut partners = Self {
            c,
            index,
            rules,
            abi,
            taken: free.map(|item| (Namespace::of(item.kind), item.name.as_str())).collect(),
            mirrored: Map::default(),
            mirrors: Map::default(),
            enumerators: RefCell::default(),
            searched: RefCell::default(),
            met_a_gap: Cell::new(false),
        };
        partners.note_mirrors(rust);
        partners
    }

    pub fn of(&self, item: &'a Item) -> Partner<'a> {
        self.answered(|| match item.kind {
            ItemKind::Type => self.of_type(item),
            _ if item.is_field() => self.of_field(item),
            _ => self.of_other(item),
        })
    }

    /// The names that were searched for.
    pub fn searched(&self) -> Set<(Namespace, String)> {
        self.searched.take()
    }

    /// The enumerators of C's item with this index, if it is an enum.
    pub fn enumerators(&self, index: usize) -> Option<Rc<Enumerators<'a>>> {
        let layout: &'a Layout = self.c.items[index].layout()?;
        let LayoutKind::Enum { variants, .. } = &layout.kind else { return None };
        let mut known = self.enumerators.borrow_mut();
        Some(known.entry(layout.address()).or_insert_with(|| Enumerators::new(variants).into()).clone())
    }

    /// What `search` gives, unless it met a name that the pin file says nothing of.
    fn answered(&self, search: impl FnOnce() -> Partner<'a>) -> Partner<'a> {
        self.met_a_gap.set(false);
        let partner = search();
        if self.met_a_gap.get() { Partner::unclear(Difference::new(Cause::Unrecorded)) } else { partner }
    }

    /// C's items whose names are like this one, with their indices.
    fn candidates(
        &self,
        namespace: Namespace,
        name: &str,
    ) -> impl Iterator<Item = (usize, &'a Item)> + use<'a> {
        let found = self.index.find(namespace, name);
        if found.is_empty() && !self.index.rules_out(self.c, namespace, name) {
            self.met_a_gap.set(true);
        }
        self.searched.borrow_mut().insert((namespace, name.into()));
        let items = &self.c.items;
        found.iter().map(move |&index| (index, &items[index]))
    }

    fn closest(&self, name: &str, candidates: impl Iterator<Item = (usize, &'a Item)>) -> Partner<'a> {
        let candidate =
            |(index, c): (usize, &'a Item)| Candidate { index, path: &c.path, names: c.names().collect() };
        // The C library has too many names for a likeness to mean anything.
        let may_pair = |(_, c): &(usize, &Item)| !c.is_of_c_library || c.names().any(|own| own == name);
        let candidates: Vec<_> = candidates.filter(may_pair).map(candidate).collect();
        match names::closest(name, &candidates, self.prefixes()) {
            Ok(Some(index)) => {
                Partner::Item { index, is_loose: !self.spellings(index).any(|own| own == name) }
            }
            Ok(None) => Partner::None,
            Err(rivals) => {
                rivals.into_iter().for_each(|index| self.note_if_unrecorded(index));
                let [a, b] = rivals.map(|index| self.c.items[index].path.as_str());
                Partner::unclear(Difference::between(Cause::Ambiguous, a.min(b), a.max(b)))
            }
        }
    }

    /// The names of C's item with this index, with and without a prefix.
    fn spellings(&self, index: usize) -> impl Iterator<Item = &'a str> {
        self.c.items[index].names().flat_map(|name| names::spellings(name, self.prefixes()))
    }

    fn prefixes(&self) -> &'a [String] {
        &self.rules.rules.prefixes
    }
}

impl Partner<'_> {
    fn unclear(difference: Difference) -> Self {
        Self::Unclear(Box::new(difference))
    }

    fn or(self, other: impl FnOnce() -> Self) -> Self {
        if matches!(self, Self::None) { other() } else { self }
    }
}
