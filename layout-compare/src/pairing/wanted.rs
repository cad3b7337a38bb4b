//! The names for which a comparison may search, so that only those need be read of the headers.

use layout_model::collections::{Map, Set};
use layout_model::{Body, Interface, Item, ItemKind, Value};

use super::Namespace;
use super::families::with_suffix;
use super::values::{enum_names, name_of_symbol};
use crate::rules::RuleIndex;
use crate::{Action, Rules, names};

#[derive(Clone, Debug, Default)]
pub struct Wanted {
    by_key: Map<String, WantedName>,
    /// The keys of variants and associated constants, with which a macro's name may end.
    endings: Set<String>,
    prefixes: Vec<String>,
}

/// What Rust takes a name for, which spares asking clang twice.
#[derive(Clone, Debug, Default)]
pub struct WantedName {
    /// Rust may have it as a function, a static or a constant. Otherwise only types are wanted.
    pub is_value: bool,
    /// The spellings under which it is a function or a static.
    pub symbols: Vec<String>,
    /// C's name for a constant's type.
    pub type_name: Option<String>,
    /// That type has several scalars.
    pub has_parts: bool,
}

impl Wanted {
    pub fn new(prefixes: &[String]) -> Self {
        Self { prefixes: prefixes.to_vec(), ..Self::default() }
    }

    pub fn prefixes(&self) -> &[String] {
        &self.prefixes
    }

    /// What is wanted of a C name, which may have a prefix.
    pub fn get(&self, name: &str) -> Option<&WantedName> {
        let found = names::spellings(name, &self.prefixes).filter_map(|it| self.by_key.get(&names::key(it)));
        found.min_by_key(|wanted| !wanted.is_value)
    }

    /// Whether a constant of this name may stand for a variant or an associated constant.
    pub fn has_ending_of(&self, name: &str) -> bool {
        !self.endings.is_empty() && names::endings(name).any(|(key, _)| self.endings.contains(&key))
    }

    /// `name` may be as in `struct stat`.
    pub fn add(&mut self, namespace: Namespace, name: &str) -> &mut WantedName {
        let wanted = self.by_key.entry(names::key(names::bare(names::without_keyword(name)))).or_default();
        wanted.is_value |= namespace == Namespace::Values;
        wanted
    }

    pub fn add_interface(&mut self, rust: &Interface, rules: &Rules) {
        let index = RuleIndex::new(rules);
        for item in &rust.items {
            match item.kind {
                ItemKind::Type | ItemKind::Alias => self.add_type(item, &index),
                _ => self.add_value(item, &index),
            }
        }
        // A rule about members needs the partner even of a type that is no item.
        rust.each_layout(&mut |layout| {
            if let Some(name) = layout.identifiers.first()
                && (layout.fields().iter().any(|field| field.c_name.is_some())
                    || !index.about(name).is_empty())
            {
                self.add(Namespace::Types, index.renamed(name).unwrap_or(name));
            }
        });
    }

    fn add_type(&mut self, item: &Item, index: &RuleIndex<'_>) {
        let c_name = index.renamed(&item.path).or(item.c_name.as_deref());
        self.add(Namespace::Types, c_name.unwrap_or(names::bare(&item.name)));
        let Some(layout) = item.layout().filter(|_| index.rules.all && item.kind == ItemKind::Type) else {
            return;
        };
        let rules = index.about(&item.path);
        let new_names = rules.iter().filter_map(|(_, rule)| match (&rule.action, &rule.field) {
            (Action::Rename(name), Some(_)) => Some(name),
            _ => None,
        });
        let variants = layout.without_transparent().plain_variants();
        for name in variants.iter().map(|variant| &variant.name).chain(new_names) {
            self.add(Namespace::Values, name);
            self.add(Namespace::Values, &format!("{}_{name}", item.name));
            self.add_endings(name, &item.name);
        }
    }

    fn add_endings(&mut self, member: &str, owner: &str) {
        self.endings.insert(names::key(member));
        self.endings.insert(names::key(&with_suffix(member, owner)));
    }

    fn add_value(&mut self, item: &Item, index: &RuleIndex<'_>) {
        let mut sought = vec![item.name.clone()];
        sought.extend(index.renamed(&item.path).or(item.c_name.as_deref()).map(String::from));
        sought.extend(item.symbol().map(|symbol| name_of_symbol(symbol).to_owned()));
        if let Some(owner) = item.owner.as_ref().filter(|_| !item.is_field()) {
            self.add_endings(&item.name, owner);
            sought.push(format!("{owner}_{}", item.name));
        }
        for name in sought {
            let wanted = self.add(Namespace::Values, &name);
            if let Some(ty) = &item.type_name {
                wanted.type_name = Some(index.renamed(ty).unwrap_or(ty).into());
                wanted.has_parts = matches!(item.body, Body::Constant(Value::Bytes(_)));
            }
            wanted.symbols.extend(item.symbol().map(|_| name));
        }
        for name in enum_names(item).filter(|_| item.kind == ItemKind::Constant) {
            self.add(Namespace::Types, name);
        }
    }
}
