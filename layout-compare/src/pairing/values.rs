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

    /// The constant for a variant of the enum `owner`, which may have a partner or stand for a C integer.
    pub fn of_variant(&self, owner: &str, name: &str, has_partner: bool) -> Partner<'a> {
        self.answered(|| self.of_member(owner, name, has_partner))
    }

    /// The function that a struct's field is named after.
    pub(super) fn of_field(&self, item: &'a Item) -> Partner<'a> {
        let name = self.rules.c_name(item).unwrap_or(&item.name);
        let functions = self.candidates(Namespace::Values, name).filter(|&(index, c)| {
            self.note_if_unrecorded(index);
            c.kind == ItemKind::Function
        });
        self.closest(name, functions)
    }

    fn by_name(&self, name: &str, kind: ItemKind) -> Partner<'a> {
        self.exactly(name, kind).or(|| self.loosely(name, kind))
    }

    /// The symbol decides, since that is what the linker goes by.
    fn by_name_or_symbol(&self, item: &Item) -> Partner<'a> {
        match self.by_symbol(item) {
            Some(index) => Partner::Item { index, is_loose: false },
            None => self.by_name(&item.name, item.kind),
        }
    }

    /// The index of the C item that has this item's symbol, and a name like the item's or the symbol's.
    fn by_symbol(&self, item: &Item) -> Option<usize> {
        let written = item.symbol()?;
        let convention = item.layout()?.signature().map_or("C", |signature| &signature.convention);
        let symbol = self.abi.decorated(written, convention);
        let is_linked =
            |c: &Item| c.symbol().is_some_and(|own| without_byte_count(own) == without_byte_count(&symbol));
        let namesakes = self.candidates(Namespace::Values, name_of_symbol(written));
        let candidates = namesakes.chain(self.candidates(Namespace::Values, &item.name));
        // Several declarations may have one symbol.
        candidates
            .filter(|(_, c)| is_linked(c))
            .min_by_key(|(_, c)| c.name != item.name)
            .map(|(index, _)| index)
    }

    fn of_constant(&self, item: &Item) -> Partner<'a> {
        match &item.owner {
            Some(owner) => self.among_enumerators(item).or(|| {
                let has_partner = matches!(self.by_name(owner, ItemKind::Type), Partner::Item { .. });
                self.of_member(owner, &item.name, has_partner)
            }),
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
    fn of_member(&self, owner: &str, name: &str, has_partner: bool) -> Partner<'a> {
        let has_prefix = !self.prefixes().is_empty();
        let constants = |sought: &str| {
            let found = self.candidates(Namespace::Values, sought);
            found.filter(|&(index, c)| {
                self.note_if_unrecorded(index);
                c.kind == ItemKind::Constant
            })
        };
        let joined = format!("{owner}_{name}");
        self.closest(&joined, constants(&joined)).or(|| {
            // One word may be anyone's, as `None` and `EOF` are.
            let is_distinct = name.trim_matches('_').contains('_');
            let fits = |c: &Item| match (c.name == name, c.is_of_c_library) {
                (true, true) => is_distinct || (has_partner && self.is_c_librarys_type(owner)),
                (true, false) => is_distinct || has_partner || has_prefix,
                (false, _) => false,
            };
            // `Limits::MAX` is not the macro `MAX(a, b)`.
            self.closest(
                name,
                constants(name).filter(|(_, c)| matches!(c.body, Body::Constant(_)) && fits(c)),
            )
        })
    }

    /// Whether C has an enum of this name, which is then where its values are.
    pub fn has_enumerators(&self, name: &str) -> bool {
        self.index_of_type(name).is_some_and(|index| self.enumerators(index).is_some())
    }

    fn is_c_librarys_type(&self, name: &str) -> bool {
        self.index_of_type(name).is_some_and(|index| self.c.items[index].is_of_c_library)
    }

    fn index_of_type(&self, name: &str) -> Option<usize> {
        if let Partner::Item { index, .. } = self.by_name(name, ItemKind::Type) { Some(index) } else { None }
    }

    fn exactly(&self, name: &str, kind: ItemKind) -> Partner<'a> {
        let named =
            self.candidates(Namespace::of(kind), name).filter(|(_, c)| c.names().any(|own| own == name));
        let is_tag = |c: &Item| c.name == name && !c.path.starts_with("typedef ");
        // An alias stands for a typedef sooner than for a tag.
        let best = named.min_by_key(|(_, c)| (c.kind != kind, is_tag(c)));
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
                // An alias with the name of a function is that function's type.
                && !(kind == ItemKind::Alias && self.taken.contains(&(Namespace::Values, name)))
        };
        self.closest(name, self.candidates(namespace, name).filter(fits))
    }

    /// A pin file may have only the name of a candidate, where the search needs to know what it is.
    pub(super) fn note_if_unrecorded(&self, index: usize) {
        if self.c.items[index].is_unrecorded() {
            self.met_a_gap.set(true);
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_digits_after_an_at_sign_are_a_count_of_bytes() {
        let symbols = ["_f@12", "f@@8", "f12", "f@"];
        assert_eq!(symbols.map(super::without_byte_count), ["_f", "f", "f12", "f@"]);
    }
}
