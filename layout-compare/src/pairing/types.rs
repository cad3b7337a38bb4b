//! Which C type a Rust struct, union or enum mirrors.

use layout_model::{Interface, Item, ItemKind, Layout, LayoutKind};

use super::{Namespace, Partner, Partners};
use crate::class::peeled;
use crate::difference::Difference;
use crate::{Cause, names};

impl<'a> Partners<'a> {
    pub(super) fn note_mirrors(&mut self, rust: &'a Interface) {
        for item in rust.items.iter().filter(|item| item.kind == ItemKind::Type && !lacks_repr(item)) {
            self.met_a_gap.set(false);
            if let Partner::Item { index, is_loose } = self.type_for(item) {
                if !self.met_a_gap.get() {
                    self.mirrors.insert(std::ptr::from_ref(item).addr(), (index, is_loose));
                }
                let is_close = self.is_close(item, index);
                *self.mirrored.entry(index).or_default() |= is_close;
            }
        }
    }

    pub(super) fn of_type(&self, item: &'a Item) -> Partner<'a> {
        let found = match self.mirrors.get(&std::ptr::from_ref(item).addr()) {
            Some(&(index, is_loose)) => Partner::Item { index, is_loose },
            None => self.type_for(item),
        };
        match (found, self.rules.c_name(item)) {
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

    /// The enum whose tag has the name of C's typedef with this index, as cbindgen writes one of a fixed size.
    pub fn enum_behind(&self, index: usize) -> Option<&'a Layout> {
        let typedef = &self.c.items[index];
        let namesakes =
            self.candidates(Namespace::Types, &typedef.name).filter(|(_, c)| c.name == typedef.name);
        let mut layouts = typedef.layout().into_iter().chain(namesakes.filter_map(|(_, c)| c.layout()));
        layouts.find(|layout| matches!(layout.kind, LayoutKind::Enum { .. })).map(|layout| &**layout)
    }

    /// C code writes the typedef, so that beats a tag of its name. `typedef struct it *it` does not, for a
    /// Rust record.
    fn type_for(&self, item: &'a Item) -> Partner<'a> {
        let name = self.sought_name(item);
        let found = self.named_type(name);
        let tag = match found {
            Partner::Item { index, .. } if !name.contains(' ') => self.c.items[index].name.as_str(),
            Partner::Unclear(_) => name,
            _ => return found,
        };
        let is_record = |item: &Item| item.known_layout().is_none_or(|layout| peeled(layout).is_record());
        let is_typedef = |c: &Item| {
            c.path.strip_prefix("typedef ") == Some(tag) || c.other_names.iter().any(|own| own == tag)
        };
        let mut typedefs = self
            .candidates(Namespace::Types, tag)
            .filter(|(_, c)| is_typedef(c) && is_record(c) == is_record(item));
        match (typedefs.next(), typedefs.next()) {
            (Some((index, c)), None) if c.layout().is_some_and(|layout| layout.signature().is_none()) => {
                Partner::Item { index, is_loose: !self.spellings(index).any(|own| own == name) }
            }
            _ => found,
        }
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
