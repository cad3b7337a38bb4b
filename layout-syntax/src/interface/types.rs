//! A crate's structs, unions and enums, and the types that a user names.

use std::sync::Arc;

use layout_model::collections::sort_by_key;
use layout_model::{Body, Declaration, Item, ItemKind, Layout};

use super::{Found, Reach};
use crate::grammar::items::Declared;
use crate::grammar::types::{self, Argument};
use crate::modules::Stage;
use crate::modules::tree::{DefId, Meaning};
use crate::refusal::Answer;
use crate::standard::Namespace;
use crate::tokens::{CrateId, Position, Tokens, print};
use crate::types::Typer;
use crate::types::hints::Hints;
use crate::types::ty::{Scope, Ty, TyId};
use crate::valid_for::either;

impl Typer<'_, '_> {
    /// In source order.
    pub(super) fn all_types(&mut self, reach: &Reach<'_>) -> Vec<Found> {
        self.modules.expand_pending_in_crate(CrateId::MAIN, &|_| true);
        let scope = self.query_scope();
        let reexported = self.modules.reexported();
        let mut items = Vec::new();
        for id in (0..self.modules.tree.definitions.len() as u32).map(DefId) {
            let definition = &self.modules.tree[id];
            let position = definition.position;
            let is_taken = || {
                let module = &self.modules.tree[definition.module];
                !module.is_in_block
                    || (!module.is_hidden && (reach.takes_local_type)(&self.symbols.text(definition.name)))
            };
            if !definition.is_type() || !self.is_inside(definition.module, reach.top) || !is_taken() {
                continue;
            }
            items.push(self.found(Some(id), |this| {
                let ty = this.check_reprs(id).and_then(|()| this.instantiate(&scope, id, &[], position));
                Item { is_public: this.modules.is_public(id, &reexported), ..this.named_definition(id, ty) }
            }));
        }
        items
    }

    /// Describes an item, which has this definition if it is the crate's own.
    fn found(&mut self, id: Option<DefId>, describe: impl FnOnce(&mut Self) -> Item) -> Found {
        let (item, mut valid_for) = self.apart(describe);
        self.modules.valid_for.add(&valid_for);
        if let Some(definition) = id.map(|id| &self.modules.tree[id]) {
            let presence = definition.condition.and(self.modules.tree[definition.module].condition);
            // Whether plain Rust is there is no concern of C's.
            let presence =
                presence.assumed.filter(|_| !item.unresolved().is_some_and(|it| it.kind.lacks_repr()));
            valid_for.contested =
                either(valid_for.contested, presence.or(definition.attribute_condition.assumed));
        }
        (item, valid_for)
    }

    /// The types that `query` names: a path or its end, with or without generic arguments. It fails
    /// if that is no type's name, and gives nothing if no type has it.
    pub(super) fn find_types(&mut self, query: &Tokens) -> Result<Vec<Found>, String> {
        let written =
            types::whole_type(query.cursor()).map_err(|error| format!("expected {}", error.expected))?;
        let scope = self.query_scope();
        let position = query.cursor().position();
        let text = print(query.cursor().rest(), self.symbols);
        let types::Type::Path(path) = &written else {
            return Ok(vec![self.found(None, |this| {
                let ty = this.lower(&scope, &written, position);
                this.named(text.clone(), text, position, Ok(ty))
            })]);
        };
        let arguments = path.segments.last().map_or(&[][..], |last| &last.arguments);
        let mut found: Vec<(Option<TyId>, Found)> = Vec::new();
        let mut matches = self.modules.definitions_named(path);
        // An alias of a type that also matches adds nothing.
        sort_by_key(&mut matches, |&id| self.modules.tree[id].declared == Declared::Alias);
        for id in matches {
            let mut own = None;
            let item = self.found(Some(id), |this| {
                let ty = this.instantiate_query(&scope, id, arguments);
                own = ty.as_ref().ok().copied();
                this.named_definition(id, ty)
            });
            if own.is_none() || found.iter().all(|(earlier, _)| *earlier != own) {
                found.push((own, item));
            }
        }
        // A re-export may have another name or path than the definition, or come from another crate.
        if found.is_empty() {
            let (unread, position) = match self.modules.resolve(scope.module, path, Namespace::Type) {
                Ok((Meaning::Definition(id), _)) if self.modules.tree[id].declared == Declared::Trait => {
                    return Ok(Vec::new());
                }
                Ok((Meaning::Definition(id), _)) => (None, self.modules.tree[id].position),
                Ok((Meaning::Standard(_), _)) => (None, position),
                _ => match self.modules.unread_declaration(path) {
                    Some(refusal) => (Some(refusal.clone()), refusal.position),
                    None => return Ok(Vec::new()),
                },
            };
            let is_generic = !arguments.is_empty();
            let name = path
                .segments
                .last()
                .filter(|_| !is_generic)
                .map(|last| self.symbols.text(last.name).to_string());
            let item = self.found(None, |this| {
                let ty = unread.map_or_else(|| this.lower_path(&scope, path), Err);
                this.named(name.unwrap_or_else(|| text.clone()), text, position, ty)
            });
            found.push((None, item));
        }
        Ok(found.into_iter().map(|(_, named)| named).collect())
    }

    fn query_scope(&self) -> Scope {
        let module = self.modules.tree.crates[&CrateId::MAIN].root;
        Scope { is_query: true, ..Scope::new(module, None) }
    }

    fn instantiate_query(&mut self, scope: &Scope, id: DefId, arguments: &[Argument]) -> Answer<TyId> {
        if self.modules.tree[id].declared != Declared::Alias {
            self.check_reprs(id)?;
        }
        let scope = Scope { module: self.modules.tree[id].module, ..scope.clone() };
        self.instantiate(&scope, id, arguments, self.modules.tree[id].position)
    }

    fn named_definition(&mut self, id: DefId, ty: Answer<TyId>) -> Item {
        let definition = &self.modules.tree[id];
        let mut path = self.modules.path_text(definition.module, definition.name);
        let mut name = self.symbols.text(definition.name).to_string();
        if let Ok(ty) = ty
            && matches!(&self.types[ty], Ty::Defined(own, arguments) if *own == id && !arguments.is_empty())
        {
            path.truncate(path.len() - name.len());
            name = self.describe(ty);
            path += &name;
        }
        let c_name = Hints::of(&definition.keys, self.symbols).c_name;
        Item { c_name, ..self.named(name, path, definition.position, ty) }
    }

    fn named(&mut self, name: String, path: String, position: Position, ty: Answer<TyId>) -> Item {
        let layout = ty.and_then(|ty| self.layout(ty, position));
        let layout = layout
            .unwrap_or_else(|refusal| Arc::new(Layout::unknown(refusal.unresolved(self.modules.files))));
        Item {
            declaration: Declaration::plain(path.clone()),
            path,
            place: self.modules.files.place(position),
            ..Item::new(ItemKind::Type, name, Body::Type(layout))
        }
    }
}
