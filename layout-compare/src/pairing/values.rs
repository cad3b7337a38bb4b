//! Which C item a Rust function, static, constant, variant or alias stands for.

use layout_model::{Body, Item, ItemKind};

use super::{Namespace, Partner, Partners};
use crate::difference::Difference;
use crate::{Cause, names};

/// `_f@12` without its count of bytes.
pub(crate) fn without_byte_count(symbol: &str) -> &str {
    match symbol.trim_end_matches(|it: char| it.is_ascii_digit()) {
        stem if stem.ends_with('@') && stem.len() < symbol.len() => stem.trim_end_matches('@'),
        _ => symbol,
    }
}

/// The name under which a header may declare this symbol.
pub(super) fn name_of_symbol(symbol: &str) -> &str {
    without_byte_count(symbol).trim_start_matches(['\u{1}', '@'])
}

/// The names of the types whose enumerators a Rust constant may be among.
pub(super) fn enum_names(constant: &Item) -> impl Iterator<Item = &str> {
    let module = constant.path.rsplit("::").nth(1);
    [constant.owner.as_deref(), constant.type_name.as_deref(), module].into_iter().flatten()
}

impl<'a> Partners<'a> {
    pub(super) fn of_other(&self, item: &'a Item) -> Partner<'a> {
        match self.rules.c_name(item).map(names::without_keyword) {
            Some(name) => self
                .by_name(name, item.kind)
                .or(|| Partner::unclear(Difference::in_rust(Cause::RenamedToNothing, name))),
            None if item.kind == ItemKind::Constant => self.of_constant(item),
            None => self.by_name_or_symbol(item),
        }
    }

    /// The constant for a variant of the enum `owner`.
    pub fn of_variant(&self, owner: &str, name: &str) -> Partner<'a> {
        self.answered(|| self.of_member(owner, name))
    }

    fn by_name(&self, name: &str, kind: ItemKind) -> Partner<'a> {
        self.exactly(name, kind).or(|| self.loosely(name, kind))
    }

    fn by_name_or_symbol(&self, item: &Item) -> Partner<'a> {
        let by_name = self.exactly(&item.name, item.kind);
        let Some(linked) = self.by_symbol(item) else {
            return by_name.or(|| self.loosely(&item.name, item.kind));
        };
        if let Partner::Item { index, .. } = by_name {
            let namesake = &self.c.items[index];
            // C never sees an export's Rust name, and C++ gives one name to several functions.
            let is_overload = self.c.items[linked].name == namesake.name;
            if !item.is_export() && !is_overload && namesake.layout().is_some() {
                return by_name;
            }
        }
        Partner::Item { index: linked, is_loose: false }
    }

    /// The index of the C item that has this item's symbol, and a name like the item's or the symbol's.
    fn by_symbol(&self, item: &Item) -> Option<usize> {
        let written = item.symbol()?;
        let convention = item.layout()?.signature().map_or("C", |signature| &signature.convention);
        let symbol = self.abi.decorated(written, convention);
        let is_linked =
            |c: &Item| c.symbol().is_some_and(|own| without_byte_count(own) == without_byte_count(&symbol));
        let namesakes = self.candidates(Namespace::Values, name_of_symbol(written));
        let mut candidates = namesakes.chain(self.candidates(Namespace::Values, &item.name));
        candidates.find(|(_, c)| is_linked(c)).map(|(index, _)| index)
    }

    fn of_constant(&self, item: &Item) -> Partner<'a> {
        match &item.owner {
            Some(owner) => self.among_enumerators(item).or(|| self.of_member(owner, &item.name)),
            None => self
                .exactly(&item.name, item.kind)
                .or(|| self.among_enumerators(item))
                .or(|| self.loosely(&item.name, item.kind)),
        }
    }

    fn among_enumerators(&self, item: &Item) -> Partner<'a> {
        for name in enum_names(item) {
            let Partner::Item { index, .. } = self.by_name(name, ItemKind::Type) else { continue };
            self.note_if_unrecorded(index);
            let Some(all) = self.enumerators(index) else { continue };
            // bindgen puts the enum's name first.
            let short = item.name.strip_prefix(name).and_then(|rest| rest.strip_prefix('_'));
            if let Some(enumerator) = all.find(&item.name).or_else(|| all.find(short?)) {
                return Partner::Enumerator(index, enumerator);
            }
        }
        Partner::None
    }

    /// The constant for a variant or an associated constant: `OWNER_NAME`, or `NAME` itself.
    fn of_member(&self, owner: &str, name: &str) -> Partner<'a> {
        let joined = format!("{owner}_{name}");
        let constants = self.candidates(Namespace::Values, &joined).filter(|&(index, c)| {
            self.note_if_unrecorded(index);
            c.kind == ItemKind::Constant
        });
        self.closest(&joined, constants).or(|| {
            let found = self.exactly(name, ItemKind::Constant);
            let Partner::Item { index, .. } = found else { return found };
            self.note_if_unrecorded(index);
            // `Limits::MAX` is not the macro `MAX(a, b)`.
            if matches!(self.c.items[index].body, Body::Constant(_)) { found } else { Partner::None }
        })
    }

    fn exactly(&self, name: &str, kind: ItemKind) -> Partner<'a> {
        let named =
            self.candidates(Namespace::of(kind), name).filter(|(_, c)| c.names().any(|own| own == name));
        // An alias stands for a typedef sooner than for a tag.
        let best = named.min_by_key(|(_, c)| (c.kind != kind, c.name != name));
        best.map_or(Partner::None, |(index, _)| Partner::Item { index, is_loose: false })
    }

    fn loosely(&self, name: &str, kind: ItemKind) -> Partner<'a> {
        let underscores = |name: &str| name.len() - name.trim_start_matches('_').len();
        let namespace = Namespace::of(kind);
        let fits = |&(index, c): &(usize, &Item)| {
            if kind == ItemKind::Type {
                return true;
            }
            self.note_if_unrecorded(index);
            // `_exit` is not `exit`.
            (c.kind == kind || kind.is_type())
                && c.names().any(|own| underscores(own) == underscores(name))
                && !self.taken.contains(&(namespace, c.name.as_str()))
        };
        self.closest(name, self.candidates(namespace, name).filter(fits))
    }

    /// A pin file may have only the name of a candidate, where the search needs to know what it is.
    fn note_if_unrecorded(&self, index: usize) {
        if self.c.items[index].is_unrecorded() {
            self.met_a_gap.set(true);
        }
    }
}
