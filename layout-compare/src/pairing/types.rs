//! Which C type a Rust struct, union or enum mirrors.

use layout_model::{Interface, Item, ItemKind, Layout};

use super::{Namespace, Partner, Partners};
use crate::difference::Difference;
use crate::{Cause, names};

impl<'a> Partners<'a> {
    pub(super) fn note_mirrors(&mut self, rust: &'a Interface) {
        for item in rust.items.iter().filter(|item| item.kind == ItemKind::Type && !lacks_repr(item)) {
            if let Partner::Item { index, .. } = self.named_type(self.sought_name(item)) {
                let is_close = self.is_close(item, index);
                *self.mirrored.entry(index).or_default() |= is_close;
            }
        }
    }

    pub(super) fn of_type(&self, item: &'a Item) -> Partner<'a> {
        match (self.named_type(self.sought_name(item)), self.rules.c_name(item)) {
            // A safe wrapper often shares its name with the real mirror.
            (Partner::Item { index, .. }, _) if lacks_repr(item) && self.mirrored.contains_key(&index) => {
                Partner::Wrapper
            }
            // Beside a `timeval`, `__timeval` is some other type.
            (Partner::Item { index, .. }, _)
                if self.mirrored.get(&index) == Some(&true) && !self.is_close(item, index) =>
            {
                Partner::None
            }
            (Partner::None, Some(name)) => {
                Partner::unclear(Difference::in_rust(Cause::RenamedToNothing, name))
            }
            (partner, _) => partner,
        }
    }

    /// The layout of the C type with this name, for a rule about its members.
    pub fn layout_named(&self, name: &str) -> Option<&'a Layout> {
        let Partner::Item { index, .. } = self.named_type(name) else { return None };
        self.c.items[index].known_layout().map(|layout| &**layout)
    }

    fn sought_name(&self, item: &'a Item) -> &'a str {
        self.rules.c_name(item).unwrap_or(names::bare(&item.name))
    }

    /// `name` may be as in `struct stat`.
    fn named_type(&self, name: &str) -> Partner<'a> {
        let is_data = |c: &Item| c.layout().is_none_or(|layout| layout.signature().is_none());
        let candidates = self.candidates(Namespace::Types, names::bare(names::without_keyword(name)));
        let candidates: Vec<_> = candidates.filter(|(_, c)| is_data(c)).collect();
        match candidates.iter().find(|(_, c)| c.path == name) {
            Some(&(index, _)) => Partner::Item { index, is_loose: false },
            None => self.closest(name, candidates.into_iter()),
        }
    }

    /// Whether the names match without leaving underscores out.
    fn is_close(&self, item: &'a Item, index: usize) -> bool {
        let name = names::bare(names::without_keyword(self.sought_name(item)));
        self.spellings(index).any(|spelling| spelling.eq_ignore_ascii_case(name))
    }
}

fn lacks_repr(item: &Item) -> bool {
    item.unresolved().is_some_and(|cause| cause.kind.lacks_repr())
}
