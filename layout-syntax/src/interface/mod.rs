//! A crate's functions, statics, constants and aliases, as the model has them.
//!
//! `listing` finds the items, with `linkage` for their symbols. Each is then described here, and its
//! types in `forms`.

mod forms;
mod linkage;
mod listing;

use layout_model::interface::{Body, Declaration, Interface, Item, ItemKind};

use self::forms::Forms;
use self::listing::{Listed, Source};
use crate::grammar::declarations;
use crate::grammar::signatures;
use crate::grammar::types::{self, Type};
use crate::modules::tree::{DefId, ModuleId};
use crate::refusal::Answer;
use crate::tokens::print;
use crate::types::Typer;
use crate::types::ty::{Scope, Ty};

/// How many tokens of a constant or an alias a report shows.
const SHOWN_TOKENS: usize = 40;

impl Typer<'_, '_> {
    pub(crate) fn item_paths(&mut self) -> Vec<(ItemKind, String)> {
        let listed = self.list_items(None, &mut Vec::new(), false).into_iter();
        listed.filter(|it| it.kind != ItemKind::Type).map(|it| (it.kind, it.path)).collect()
    }

    /// The items in `top` and below, or in the whole crate. No type may have been lowered before.
    pub(crate) fn interface(
        &mut self,
        top: Option<ModuleId>,
        wanted: &dyn Fn(ItemKind, &str) -> bool,
    ) -> Interface {
        self.types.signatures.get_or_insert_default();
        let (mut forms, mut unread) = (Forms::new(self.target), Vec::new());
        let mut items = Vec::new();
        for listed in
            self.list_items(top, &mut unread, true).into_iter().filter(|it| wanted(it.kind, &it.path))
        {
            self.constants.renew_steps();
            let name = self.symbols.text(listed.name).to_string();
            let mut item = Item::new(
                listed.kind,
                name,
                Declaration::plain(listed.path.clone()),
                Body::Unresolved(String::new()),
            );
            item.body = self.describe_item(&listed, &mut item, &mut forms).unwrap_or_else(|refusal| {
                let is_elsewhere = self.modules.files.place(refusal.position).map(|it| (it.file, it.line))
                    != self.modules.files.place(listed.position).map(|it| (it.file, it.line));
                Body::Unresolved(if is_elsewhere {
                    refusal.located(self.modules.files)
                } else {
                    refusal.reason.to_string()
                })
            });
            self.fill_forms(&mut forms);
            items.push(Item {
                path: listed.path,
                owner: listed.owner,
                place: self.modules.files.place(listed.position),
                ..item
            });
        }
        self.constants.renew_steps();
        Interface { items, unread, ..forms.interface }
    }

    fn describe_item(&mut self, listed: &Listed, item: &mut Item, forms: &mut Forms) -> Answer<Body> {
        let (linked, scope) = match &listed.source {
            Source::Definition(id, owner) => {
                return self.describe_definition(*id, owner.as_deref(), item, forms);
            }
            Source::Linked(linked) => {
                (linked, self.owned_scope(linked.scope.clone(), linked.owner.as_deref(), listed.position))
            }
        };
        let (linkage, mut rest) = (linked.linkage.clone()?, linked.rest.cursor());
        if listed.kind == ItemKind::Function {
            item.declaration.text = format!("fn {}(", item.name);
            let signature = signatures::signature(rest)?;
            let form =
                self.function_form(&scope, &signature, &linked.convention, &mut item.declaration, forms)?;
            return Ok(Body::Function { form: forms.interface.add(form), linkage });
        }
        rest.eat(b':');
        let (start, ty) = (rest, types::ty(&mut rest)?);
        let (is_mutable, written) = (linked.is_mutable, print(start.up_to(rest).rest(), self.symbols));
        item.declaration.text =
            format!("static {}{}: {written}", if is_mutable { "mut " } else { "" }, item.name);
        let ty = self.lower(&scope, &ty, listed.position);
        let form = self.form(ty, listed.position, forms);
        let is_mutable = is_mutable || self.is_cell(ty);
        Ok(Body::Static { form, linkage, is_mutable, is_thread_local: linked.is_thread_local })
    }

    /// The scope inside an `impl` for this type.
    fn owned_scope(
        &mut self,
        scope: Scope,
        owner: Option<&declarations::ImplHeader>,
        at: crate::tokens::Position,
    ) -> Scope {
        Scope { this: owner.map(|header| self.lower(&scope, &header.owner, at)), ..scope }
    }

    fn describe_definition(
        &mut self,
        id: DefId,
        owner: Option<&declarations::ImplHeader>,
        item: &mut Item,
        forms: &mut Forms,
    ) -> Answer<Body> {
        let (position, tokens) = (self.modules.tree[id].position, self.modules.tree[id].tokens.clone());
        let scope = self.owned_scope(self.scope_of(id), owner, position);
        if item.kind != ItemKind::Type {
            let (start, mut end) = (tokens.cursor(), tokens.cursor());
            while !end.is_empty() && start.up_to(end.skipped()).rest().len() <= SHOWN_TOKENS {
                end.bump();
            }
            let (keyword, space) = if item.kind == ItemKind::Alias { ("type", " ") } else { ("const", "") };
            let written = print(start.up_to(end).rest(), self.symbols).replacen(
                "=",
                if space.is_empty() { "=" } else { "= " },
                1,
            );
            item.declaration.text =
                format!("{keyword} {}{space}{written}{}", item.name, if end.is_empty() { "" } else { "…" });
        }
        let declaration = self.modules.declaration(id)?;
        let declarations::Body::Const(written, _) = &declaration.body else {
            let ty = self.instantiate(&scope, id, &[], position)?;
            return Ok(Body::Type(self.form(ty, position, forms)));
        };
        let ty = self.lower(&scope, written, position);
        item.type_name = match (&self.types[ty], written) {
            (Ty::Defined(id, _), _) => Some(self.modules.tree[*id].name),
            (_, Type::Path(path)) => path.segments.last().map(|last| last.name),
            _ => None,
        }
        .map(|name| self.symbols.text(name).to_string());
        self.constant_value(id, &scope, ty).map(Body::Constant)
    }
}
