//! A crate's items, as the model's [`Interface`]. The program and the macros both read it here.
//!
//! `types` has the structs, unions and enums. `listing` finds the other items, with `linkage` for
//! their symbols, and `items` describes them. `pointees` follows their pointers.

mod items;
mod linkage;
mod listing;
mod pointees;
mod types;

use std::collections::BTreeSet;

use layout_model::{Interface, Item, ItemKind};

use crate::modules::tree::ModuleId;
use crate::tokens::CrateId;
use crate::types::Typer;
use crate::valid_for::ValidFor;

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
}

/// Where the macros see a crate otherwise than the program does.
pub(crate) struct Reach<'r> {
    /// The module to read, with those below it, unless that is the whole crate.
    pub top: Option<ModuleId>,
    /// Whether to read a type of this name that is in a function's body.
    pub takes_local_type: &'r dyn Fn(&str) -> bool,
    /// Why something is unknown that depends on this option of a build script's, if it is. It is also
    /// given the predicate that a type's `cfg(…)` key has for the option.
    pub doubt: &'r dyn Fn(&str, Option<&str>) -> Option<String>,
}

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
    /// No type may have been lowered before.
    pub(crate) fn declared(&mut self, request: &Request<'_>, reach: &Reach<'_>) -> Declared {
        self.types.pointees = request.follows_pointers().then(Default::default);
        self.types.has_places = true;
        let mut declared = Declared::default();
        if request.names.is_empty() {
            self.read_everything(request, reach, &mut declared);
        } else {
            self.read_named(request, reach, &mut declared);
        }
        let interface = &mut declared.interface;
        if request.all || interface.items.iter().any(|item| item.kind != ItemKind::Type) {
            interface.pointees = self.pointee_layouts(reach);
        }
        interface.warnings.clone_from(&self.modules.warnings);
        declared
    }

    fn read_everything(&mut self, request: &Request<'_>, reach: &Reach<'_>, declared: &mut Declared) {
        let Declared { interface, left_out, .. } = declared;
        interface.items = self.all_types(reach);
        let mut hidden = Vec::new();
        if request.all {
            for listed in self.list_items(reach.top, &mut hidden, true) {
                interface.items.push(self.item(listed, reach));
            }
        }
        let is_read = |module| self.is_inside(module, reach.top) && !self.modules.tree.is_block(module);
        let unread = self.modules.unread.iter().filter(|(module, _)| is_read(*module));
        interface.unread = unread.map(|(_, unread)| unread.clone()).chain(hidden).collect();
        if request.is_for_comparison && !request.all {
            let listed = self.list_items(reach.top, &mut Vec::new(), false);
            *left_out = listed.into_iter().map(|listed| (listed.kind, listed.path)).collect();
        }
    }

    fn read_named(&mut self, request: &Request<'_>, reach: &Reach<'_>, declared: &mut Declared) {
        let Declared { interface, missing, .. } = declared;
        let mut seen = BTreeSet::new();
        for name in request.names {
            let is_new =
                |item: &Item| seen.insert((item.path.clone(), item.layout().map(|it| it.name.clone())));
            match self.modules.files.lex_argument(name).and_then(|query| self.find_types(&query)) {
                Ok(found) if !found.is_empty() => interface.items.extend(found.into_iter().filter(is_new)),
                other => missing.push((name.clone(), other.err())),
            }
        }
        if !request.is_for_comparison || (!request.all && missing.is_empty()) {
            return;
        }
        let sought: Vec<_> = request
            .names
            .iter()
            .filter(|&name| request.all || missing.iter().any(|(own, _)| own == name))
            .collect();
        for listed in self.list_items(reach.top, &mut Vec::new(), true) {
            if sought.iter().any(|name| is_named(&listed.path, name)) {
                missing.retain(|(name, _)| !is_named(&listed.path, name));
                // An alias was found as a type too.
                if listed.kind == ItemKind::Alias {
                    interface.items.retain(|item| item.kind != ItemKind::Type || item.path != listed.path);
                }
                interface.items.push(self.item(listed, reach));
            }
        }
    }

    /// Whether a module is the main crate's, and is `top` or below it.
    fn is_inside(&self, module: ModuleId, top: Option<ModuleId>) -> bool {
        let tree = &self.modules.tree;
        tree[module].krate == CrateId::MAIN
            && top.is_none_or(|top| tree.ancestors(module).any(|outer| outer == top))
    }

    /// Why an answer is not to be trusted on this target, if it is not.
    fn doubt(&self, valid_for: &ValidFor, reach: &Reach<'_>) -> Option<String> {
        let predicate = valid_for.explanation.map(|predicate| self.symbols.text(predicate));
        (reach.doubt)(&self.symbols.text(valid_for.decisive?), predicate.as_deref())
    }
}
