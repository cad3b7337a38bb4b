//! Which C item a Rust item stands for.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use layout_check::compare::names;

use super::enumerators::Enumerators;
use super::{Abi, Body, FormId, FormKind, Interface, Item, ItemKind};
use crate::Variant;

pub(super) enum Partner<'a> {
    Item {
        c: &'a Item,
        is_loose: bool,
    },
    /// With its enum.
    Enumerator(&'a Item, &'a Variant),
    /// With the cause and the fix.
    Unclear(String),
    None,
}

pub(super) struct Partners<'a> {
    c: &'a Interface,
    abi: Abi,
    prefixes: &'a [&'a str],
    by_key: HashMap<Vec<u8>, Vec<usize>>,
    by_symbol: HashMap<&'a str, &'a Item>,
    /// The names that Rust has, and whether each is a type's. None is another item's loose partner.
    taken: HashSet<(&'a str, bool)>,
    enumerators: Vec<OnceCell<Enumerators<'a>>>,
}

impl Item {
    /// Each name by which this Rust item's partner may be found, and whether it is no type's.
    pub fn sought_names(&self, rust: &Interface) -> Vec<(String, bool)> {
        let mut sought: Vec<_> = self.names().map(|name| (name.into(), !self.kind.is_type())).collect();
        if let Some(symbol) = self.symbol() {
            sought.push((without_byte_count(symbol).trim_start_matches(['\u{1}', '@']).into(), true));
        }
        if self.kind == ItemKind::Constant {
            sought.extend(self.enum_names().map(|name| (name.into(), false)));
            sought.extend(self.owner.iter().map(|owner| (format!("{owner}_{}", self.name), true)));
        }
        if let (ItemKind::Type, Some(FormKind::Enum { variants, .. })) =
            (self.kind, self.form().map(|form| &rust[form].kind))
        {
            let names =
                variants.iter().flat_map(|it| [it.name.clone(), format!("{}_{}", self.name, it.name)]);
            sought.extend(names.map(|name| (name, true)));
        }
        sought
    }
}

/// `_f@12` without its count of bytes.
pub(super) fn without_byte_count(symbol: &str) -> &str {
    match symbol.trim_end_matches(|it: char| it.is_ascii_digit()) {
        stem if stem.ends_with('@') && stem.len() < symbol.len() => stem.trim_end_matches('@'),
        _ => symbol,
    }
}

impl<'a> Partners<'a> {
    pub fn new(rust: &'a Interface, c: &'a Interface, abi: Abi, prefixes: &'a [&'a str]) -> Self {
        let mut by_key = HashMap::<_, Vec<_>>::new();
        let mut by_symbol = HashMap::new();
        for (index, item) in c.items.iter().enumerate() {
            for spelling in item.names().flat_map(|name| names::spellings(name, prefixes)) {
                by_key.entry(names::key(spelling).collect()).or_default().push(index);
            }
            if let Some(symbol) = item.symbol() {
                by_symbol.entry(without_byte_count(symbol)).or_insert(item);
            }
        }
        let free = rust.items.iter().filter(|item| item.owner.is_none());
        let taken = free.map(|item| (item.name.as_str(), item.kind.is_type())).collect();
        let enumerators = c.forms.iter().map(|_| OnceCell::new()).collect();
        Self { c, abi, prefixes, by_key, by_symbol, taken, enumerators }
    }

    pub fn of(&self, item: &Item, rust: &Interface) -> Partner<'a> {
        if let Some(name) = item.other_names.last() {
            let name = name.rsplit(' ').next().unwrap_or(name);
            return self.exactly(name, item.kind).or(|| self.loosely(name, item.kind)).or(|| {
                Partner::Unclear(format!("it is renamed to `{name}`, which the headers do not have"))
            });
        }
        if item.kind == ItemKind::Constant {
            return self.of_constant(item);
        }
        let convention = match item.form().map(|form| &rust[form].kind) {
            Some(FormKind::Function(signature)) => signature.convention.as_str(),
            _ => "C",
        };
        let symbol = item.symbol().map(|symbol| self.abi.decorated(symbol, convention));
        let linked = symbol.and_then(|symbol| self.by_symbol.get(without_byte_count(&symbol)).copied());
        let is_export = matches!(
            &item.body,
            Body::Function { linkage: super::Linkage::Export(_), .. }
                | Body::Static { linkage: super::Linkage::Export(_), .. }
        );
        match (self.exactly(&item.name, item.kind), linked) {
            // C never sees an export's Rust name, and C++ gives one name to several functions.
            (Partner::Item { c, .. }, Some(linked))
                if is_export || linked.name == c.name || c.form().is_none() =>
            {
                Partner::Item { c: linked, is_loose: false }
            }
            (Partner::None, Some(c)) => Partner::Item { c, is_loose: false },
            (found, _) => found.or(|| self.loosely(&item.name, item.kind)),
        }
    }

    fn of_constant(&self, item: &Item) -> Partner<'a> {
        let among_enumerators = || {
            let found = item.enum_names().find_map(|name| {
                let Partner::Item { c, .. } = self.of_type(name) else { return None };
                // bindgen puts the enum's name first.
                let bare = item.name.strip_prefix(name).and_then(|rest| rest.strip_prefix('_'));
                let all = self.enumerators(c.form()?)?;
                Some(Partner::Enumerator(c, all.find(&item.name).or_else(|| all.find(bare?))?))
            });
            found.unwrap_or(Partner::None)
        };
        match &item.owner {
            Some(owner) => among_enumerators().or(|| self.of_member(owner, &item.name)),
            None => (self.exactly(&item.name, item.kind).or(among_enumerators))
                .or(|| self.loosely(&item.name, item.kind)),
        }
    }

    fn of_type(&self, name: &str) -> Partner<'a> {
        self.exactly(name, ItemKind::Type).or(|| self.loosely(name, ItemKind::Type))
    }

    /// The constant for a variant or an associated constant: `OWNER_NAME`, or `NAME` itself.
    pub fn of_member(&self, owner: &str, name: &str) -> Partner<'a> {
        let joined = format!("{owner}_{name}");
        let candidates = self.candidates(&joined).filter(|(_, c)| c.kind == ItemKind::Constant);
        self.closest(&joined, candidates).or(|| match self.exactly(name, ItemKind::Constant) {
            // `Limits::MAX` is not the macro `MAX(a, b)`.
            found @ Partner::Item { c: Item { body: Body::Constant(_), .. }, .. } => found,
            _ => Partner::None,
        })
    }

    pub fn enumerators(&self, form: FormId) -> Option<&Enumerators<'a>> {
        let FormKind::Enum { variants, .. } = &self.c[form].kind else { return None };
        Some(self.enumerators[form.0].get_or_init(|| Enumerators::new(variants)))
    }

    fn candidates(&self, name: &str) -> impl Iterator<Item = (usize, &'a Item)> {
        let indices = self.by_key.get(&names::key(name).collect::<Vec<_>>()).into_iter().flatten();
        indices.map(|&index| (index, &self.c.items[index]))
    }

    fn exactly(&self, name: &str, kind: ItemKind) -> Partner<'a> {
        let named = self.candidates(name).map(|(_, c)| c);
        let named = named.filter(|c| c.kind.is_type() == kind.is_type() && c.names().any(|own| own == name));
        // An alias stands for a typedef sooner than for a tag.
        let best = named.min_by_key(|c| (c.kind != kind, c.name != name));
        best.map_or(Partner::None, |c| Partner::Item { c, is_loose: false })
    }

    fn loosely(&self, name: &str, kind: ItemKind) -> Partner<'a> {
        let underscores = |name: &str| name.len() - name.trim_start_matches('_').len();
        let fits = |c: &Item| match kind {
            ItemKind::Type => c.kind.is_type(),
            // `_exit` is not `exit`.
            _ => {
                (c.kind == kind || (c.kind.is_type() && kind.is_type()))
                    && c.names().any(|own| underscores(own) == underscores(name))
                    && !self.taken.contains(&(c.name.as_str(), kind.is_type()))
            }
        };
        self.closest(name, self.candidates(name).filter(|(_, c)| fits(c)))
    }

    fn closest(&self, name: &str, candidates: impl Iterator<Item = (usize, &'a Item)>) -> Partner<'a> {
        let named: Vec<_> = candidates.map(|(index, c)| (index, c, c.names().collect::<Vec<_>>())).collect();
        let listed = named.iter().map(|(index, c, names)| (*index, c.path.as_str(), &names[..]));
        match names::closest(name, listed, self.prefixes) {
            Ok(Some(index)) => {
                let c = &self.c.items[index];
                let mut spellings = c.names().flat_map(|own| names::spellings(own, self.prefixes));
                Partner::Item { c, is_loose: !spellings.any(|own| own == name) }
            }
            Ok(None) => Partner::None,
            Err([a, b]) => Partner::Unclear(format!(
                "it could be `{}` or `{}`; say which with `rename`",
                self.c.items[a].path, self.c.items[b].path
            )),
        }
    }
}

impl Partner<'_> {
    fn or(self, other: impl FnOnce() -> Self) -> Self {
        if matches!(self, Self::None) { other() } else { self }
    }
}
