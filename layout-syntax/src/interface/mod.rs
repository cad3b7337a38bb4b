//! A crate's functions, statics, constants and aliases, as the model has them.
//!
//! `listing` finds the items, with `linkage` for their symbols. Each is then described here, and its
//! types in `forms`.

mod forms;
mod linkage;
mod listing;

use layout_model::Place;
use layout_model::interface::{Body, Declaration, Interface, Item, ItemKind};

use self::forms::Forms;
use self::listing::{Listed, Source};
use crate::grammar::declarations;
use crate::grammar::signatures;
use crate::grammar::types::{self, Type};
use crate::modules::Stage;
use crate::modules::tree::{DefId, ModuleId};
use crate::refusal::Answer;
use crate::tokens::print;
use crate::types::Typer;
use crate::types::hints::Hints;
use crate::types::ty::{Scope, Ty};

/// How many tokens of a constant or an alias a report shows.
const SHOWN_TOKENS: usize = 40;

pub(crate) struct Request<'r> {
    /// The module to list, with those below it, unless that is the whole crate.
    pub top: Option<ModuleId>,
    /// By an item's kind and path.
    pub wanted: &'r dyn Fn(ItemKind, &str) -> bool,
    /// Why an item is unknown that depends on this option of a build script's, if it is.
    pub doubt: &'r dyn Fn(&str) -> Option<String>,
}

impl Typer<'_, '_> {
    pub(crate) fn item_paths(&mut self) -> Vec<(ItemKind, String)> {
        let listed = self.list_items(None, &mut Vec::new(), false).into_iter();
        listed.filter(|it| it.kind != ItemKind::Type).map(|it| (it.kind, it.path)).collect()
    }

    /// No type may have been lowered before.
    pub(crate) fn interface(&mut self, request: &Request<'_>) -> Interface {
        self.types.signatures.get_or_insert_default();
        let mut forms = Forms::new(self.target);
        let mut unread = Vec::new();
        let mut items = Vec::new();
        for listed in self.list_items(request.top, &mut unread, true) {
            if (request.wanted)(listed.kind, &listed.path) {
                items.push(self.item(listed, request, &mut forms));
            }
        }
        self.constants.renew_steps();
        Interface { items, unread, ..forms.interface }
    }

    fn item(&mut self, listed: Listed, request: &Request<'_>, forms: &mut Forms) -> Item {
        self.constants.renew_steps();
        let files = self.modules.files;
        let name = self.symbols.text(listed.name).to_string();
        let mut item = Item::new(
            listed.kind,
            name,
            Declaration::plain(listed.path.clone()),
            Body::Unresolved(String::new()),
        );
        let (body, valid_for) = self.apart(|this| {
            let body = this.describe_item(&listed, &mut item, forms);
            this.fill_forms(forms);
            body
        });
        let place = files.place(listed.position);
        let line = |place: Option<Place>| place.map(|it| (it.file, it.line));
        let assumed = valid_for.decisive.or(valid_for.contested).or(listed.assumed);
        let body = match (body, assumed.and_then(|option| (request.doubt)(&self.symbols.text(option)))) {
            (_, Some(doubt)) => Body::Unresolved(doubt),
            (Ok(body), _) => body,
            (Err(refusal), _) if line(files.place(refusal.position)) == line(place.clone()) => {
                Body::Unresolved(refusal.reason.to_string())
            }
            (Err(refusal), _) => Body::Unresolved(refusal.located(files)),
        };
        Item { path: listed.path, owner: listed.owner, place, body, ..item }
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
        let linkage = linked.linkage.clone()?;
        let mut rest = linked.rest.cursor();
        if listed.kind == ItemKind::Function {
            item.declaration.text = format!("fn {}(", item.name);
            let signature = signatures::signature(rest)?;
            let form =
                self.function_form(&scope, &signature, &linked.convention, &mut item.declaration, forms)?;
            return Ok(Body::Function { form: forms.interface.add(form), linkage });
        }
        rest.eat(b':');
        let start = rest;
        let ty = types::ty(&mut rest)?;
        let is_mutable = linked.is_mutable;
        let written = print(start.up_to(rest).rest(), self.symbols);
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
        let position = self.modules.tree[id].position;
        let tokens = self.modules.tree[id].tokens.clone();
        let scope = self.owned_scope(self.scope_of(id), owner, position);
        if item.kind != ItemKind::Type {
            let start = tokens.cursor();
            let mut end = tokens.cursor();
            while !end.is_empty() && start.up_to(end.skipped()).rest().len() <= SHOWN_TOKENS {
                end.bump();
            }
            let (keyword, space) = if item.kind == ItemKind::Alias { ("type", " ") } else { ("const", "") };
            // `print` takes a leading `=` for no binary operator.
            let written = print(start.up_to(end).rest(), self.symbols);
            let written =
                written.strip_prefix('=').map_or_else(|| written.clone(), |rest| format!("= {rest}"));
            item.declaration.text =
                format!("{keyword} {}{space}{written}{}", item.name, if end.is_empty() { "" } else { "…" });
        }
        item.other_names.extend(Hints::of(&self.modules.tree[id].keys, self.symbols).c_name);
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
