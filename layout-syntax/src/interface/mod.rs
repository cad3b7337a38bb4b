//! A crate's items, as the model's [`Interface`]. The program and the macros both read it here.
//!
//! `types` has the structs, unions and enums. `listing` finds the other items, with `linkage` for
//! their symbols and `tables` for functions in fields, and `items` describes them. `accessors` has the
//! methods for bit-fields. `signatures` has the types of functions, and `pointees` follows pointers. `both_ways` finds
//! which items an unknown `cfg` option changes.

mod accessors;
mod both_ways;
mod items;
mod linkage;
mod listing;
mod pointees;
mod signatures;
mod tables;
mod types;

use layout_model::collections::{Map, Set};
use layout_model::{Interface, Item, ItemKind};

use self::both_ways::{Doubt, Key, key};
pub(crate) use self::both_ways::{Trial, are_same_layouts};
pub(crate) use self::listing::Listing;
use self::listing::{Listed, Source};
use crate::modules::tree::ModuleId;
use crate::tokens::CrateId;
use crate::tokens::symbols::Symbol;
use crate::types::Typer;
use crate::valid_for::{ValidFor, either};

/// Which items to read.
#[derive(Clone, Copy, Default)]
pub struct Request<'r> {
    /// Paths or their ends, with or without generic arguments. With none, every type is read.
    pub names: &'r [String],
    /// Functions, statics, constants and aliases too.
    pub all: bool,
    /// The items are to be compared with C's, so a name may be any item's.
    pub is_for_comparison: bool,
}

#[derive(Default)]
pub struct Declared {
    pub interface: Interface,
    /// The kind and the path of each item that only `all` would have read.
    pub left_out: Vec<(ItemKind, String)>,
    /// The names that no item has, each with the reason if it could be no type's.
    pub missing: Vec<(String, Option<String>)>,
    doubts: Map<Key, Doubt>,
    /// The items that are unresolved because a name in them leads nowhere.
    broken: Set<Key>,
    /// Whether an unknown option decides which items there are.
    may_hide_items: bool,
}

/// An item that some build of a crate has.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Outlined {
    pub kind: ItemKind,
    pub path: String,
    /// As [`Item::is_field`].
    pub is_field: bool,
}

/// Where the macros see a crate otherwise than the program does.
pub(crate) struct Reach<'r> {
    /// The module to read, with those below it, unless that is the whole crate.
    pub top: Option<ModuleId>,
    /// Whether to read a type of this name that is in a function's body.
    pub takes_local_type: &'r dyn Fn(&str) -> bool,
    /// Whether an option that was assumed is unknown on this target. It is also given the predicate
    /// that a type's `cfg(…)` key has for the option.
    pub is_unknown: &'r dyn Fn(&str, Option<&str>) -> bool,
}

/// An item, and what that answer rests on.
type Found = (Item, ValidFor);

impl Request<'_> {
    pub(crate) fn follows_pointers(&self) -> bool {
        self.all || (self.is_for_comparison && !self.names.is_empty())
    }
}

/// Whether a name that the user gave is this path, or its end.
fn is_named(path: &str, name: &str) -> bool {
    let name = name.replace("r#", "");
    match name.strip_prefix("crate::") {
        Some(whole) => path == whole,
        None => path.strip_suffix(&name).is_some_and(|rest| rest.is_empty() || rest.ends_with("::")),
    }
}

impl Typer<'_, '_> {
    /// Any type that was lowered before must have been for the same request.
    pub(crate) fn declared(&mut self, request: &Request<'_>, reach: &Reach<'_>) -> Declared {
        if request.follows_pointers() {
            self.types.pointees.get_or_insert_default();
        }
        *self.constants = Default::default();
        self.types.has_places = true;
        let mut declared = Declared::default();
        if request.names.is_empty() {
            self.read_everything(request, reach, &mut declared);
        } else {
            self.read_named(request, reach, &mut declared);
        }
        let interface = &mut declared.interface;
        if request.all || interface.items.iter().any(|item| item.kind != ItemKind::Type) {
            interface.pointees = std::mem::take(self.pointee_layouts(reach));
            interface.pointees_with_cells = self.pointees_with_cells();
        }
        if request.all {
            self.modules.index_impls();
            self.add_accessors(&mut interface.items);
            let is_root = reach.top.is_none_or(|top| top == self.modules.tree.crates[&CrateId::MAIN].root);
            interface.is_whole_crate = is_root && request.names.is_empty();
            interface.unrun_macro.clone_from(&self.modules.tree.unrun_macro);
        }
        interface.warnings.clone_from(&self.modules.warnings);
        let hiding = self.modules.tree.condition.assumed;
        declared.may_hide_items =
            hiding.is_some_and(|option| (reach.is_unknown)(&self.symbols.text(option), None));
        declared
    }

    /// Every item, with nothing worked out of it. No type may have been lowered before.
    pub(crate) fn outline(&mut self) -> Vec<Outlined> {
        self.types.pointees = Some(Default::default());
        let listing = self.listing(None);
        let others = listing.items.iter().map(|listed| Outlined {
            is_field: listed.kind == ItemKind::Function && listed.owner.is_some(),
            kind: listed.kind,
            path: listed.path.clone(),
        });
        let modules = &self.modules;
        let types = modules.own_types().map(|id| &modules.tree[id]).filter(|it| it.is_type());
        let paths = types.map(|it| modules.path_text(it.module, it.name));
        paths.map(|path| Outlined { kind: ItemKind::Type, path, is_field: false }).chain(others).collect()
    }

    fn read_everything(&mut self, request: &Request<'_>, reach: &Reach<'_>, declared: &mut Declared) {
        self.all_types(reach).into_iter().for_each(|found| self.add(found, reach, declared));
        let mut hidden = Vec::new();
        if request.all {
            let listing = self.listing(reach.top);
            hidden.clone_from(&listing.unread);
            let reexported = self.modules.reexported();
            let has_exports = listing.items.iter().any(Listed::is_export);
            for listed in &listing.items {
                // A generated header has each `pub` constant, whatever its module.
                let pub_is_enough = has_exports || listed.owner.is_some();
                let is_public = match listed.source {
                    Source::Definition(id, _) => {
                        self.modules.is_public(id, &reexported)
                            || (pub_is_enough && self.modules.tree[id].is_pub)
                    }
                    _ => false,
                };
                let mut found = self.item(listed);
                found.0.is_public |= is_public;
                self.add(found, reach, declared);
            }
        }
        let Declared { interface, left_out, .. } = declared;
        let is_read = |module| self.is_inside(module, reach.top) && !self.modules.tree.is_block(module);
        let unread = self.modules.unread.iter().filter(|(module, _)| is_read(*module));
        interface.unread = unread.map(|(_, unread)| unread.clone()).chain(hidden).collect();
        if request.is_for_comparison && !request.all {
            let listing = self.listing(reach.top);
            *left_out = listing.items.iter().map(|listed| (listed.kind, listed.path.clone())).collect();
        }
    }

    fn read_named(&mut self, request: &Request<'_>, reach: &Reach<'_>, declared: &mut Declared) {
        let mut seen = Set::default();
        for name in request.names {
            let is_new =
                |(item, _): &Found| seen.insert((item.path.clone(), item.layout().map(|it| it.name.clone())));
            match self.modules.files.lex_argument(name).and_then(|query| self.find_types(&query)) {
                Ok(found) if !found.is_empty() => {
                    found.into_iter().filter(is_new).for_each(|found| self.add(found, reach, declared))
                }
                other => declared.missing.push((name.clone(), other.err())),
            }
        }
        if !request.is_for_comparison || (!request.all && declared.missing.is_empty()) {
            return;
        }
        let is_sought = |name: &&String| request.all || declared.missing.iter().any(|(own, _)| own == *name);
        let sought: Vec<_> = request.names.iter().filter(is_sought).collect();
        for listed in &self.listing(reach.top).items {
            if sought.iter().any(|name| is_named(&listed.path, name)) {
                declared.missing.retain(|(name, _)| !is_named(&listed.path, name));
                // An alias was found as a type too.
                if listed.kind == ItemKind::Alias {
                    declared
                        .interface
                        .items
                        .retain(|item| item.kind != ItemKind::Type || item.path != listed.path);
                }
                let found = self.item(listed);
                self.add(found, reach, declared);
            }
        }
    }

    fn add(&self, found: Found, reach: &Reach<'_>, declared: &mut Declared) {
        let (item, valid_for) = found;
        if let Some(option) = self.unknown_option(&valid_for, reach) {
            let name =
                Some(self.symbols.text(option).to_string()).filter(|_| self.modules.files.is_option(option));
            declared
                .doubts
                .insert(key(&item), Doubt { option: name, reason: self.modules.files.depends_on(option) });
        }
        if valid_for.is_broken {
            declared.broken.insert(key(&item));
        }
        declared.interface.items.push(item);
    }

    /// Whether a module is the main crate's, and is `top` or below it.
    fn is_inside(&self, module: ModuleId, top: Option<ModuleId>) -> bool {
        let tree = &self.modules.tree;
        tree[module].krate == CrateId::MAIN
            && top.is_none_or(|top| tree.ancestors(module).any(|outer| outer == top))
    }

    /// An option that an answer depends on, and that is not known on this target.
    fn unknown_option(&self, valid_for: &ValidFor, reach: &Reach<'_>) -> Option<Symbol> {
        let predicate = valid_for.explanation.map(|predicate| self.symbols.text(predicate));
        either(valid_for.decisive, valid_for.contested)
            .filter(|&option| (reach.is_unknown)(&self.symbols.text(option), predicate.as_deref()))
    }
}
