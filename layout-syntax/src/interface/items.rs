//! A crate's functions, statics, constants and aliases.

use std::sync::Arc;

use layout_model::{Body, Declaration, Item, ItemKind, Linkage, Place, Unresolved};

use super::Found;
use super::listing::{Listed, Source};
use crate::grammar::declarations;
use crate::grammar::types::{self, Type};
use crate::modules::Stage;
use crate::modules::tree::DefId;
use crate::refusal::Answer;
use crate::tokens::{Position, Tokens, print};
use crate::types::Typer;
use crate::types::ty::{Scope, Ty};
use crate::valid_for::either;

/// How many tokens of a constant or an alias a report shows.
const SHOWN_TOKENS: usize = 40;

impl Typer<'_, '_> {
    pub(super) fn item(&mut self, listed: &Listed) -> Found {
        self.constants.renew_steps();
        let files = self.modules.files;
        let unresolved = |reason: String| Body::Unresolved(Unresolved::unknown(reason));
        let mut item = Item::new(listed.kind, &*self.symbols.text(listed.name), unresolved(String::new()));
        item.declaration = Declaration::plain(listed.path.clone());
        // An item that turns out to be unresolved has no linkage to show these.
        if let Source::Linked(linked) = &listed.source {
            item.is_public = !matches!(linked.linkage, Ok(Linkage::Import(_)));
            if let Ok(Linkage::Export(symbol)) = &linked.linkage {
                item.exported_as = Some(symbol.clone());
            }
        }
        let (body, mut valid_for) = self.apart(|this| this.describe_item(listed, &mut item));
        valid_for.contested = either(valid_for.contested, listed.assumed);
        let place = files.place(listed.position);
        let line = |place: Option<Place>| place.map(|it| (it.file, it.line));
        let body = match body {
            Ok(body) => body,
            Err(refusal) if line(files.place(refusal.position)) == line(place.clone()) => {
                unresolved(refusal.reason.to_string())
            }
            Err(refusal) => unresolved(refusal.located(files)),
        };
        (Item { path: listed.path.clone(), owner: listed.owner.clone(), place, body, ..item }, valid_for)
    }

    fn describe_item(&mut self, listed: &Listed, item: &mut Item) -> Answer<Body> {
        let (linked, scope) = match &listed.source {
            Source::Definition(id, owner) => {
                return self.describe_definition(*id, owner.as_deref(), item);
            }
            Source::Field(signature) => {
                item.declaration.text = format!("{}: fn(", item.name);
                let layout = Arc::new(self.function(*signature, "Rust", Some(&mut item.declaration))?);
                return Ok(Body::Function { layout, linkage: Linkage::Import(item.name.clone()) });
            }
            Source::Linked(linked) => {
                (linked, self.owned_scope(linked.scope.clone(), linked.owner.as_deref(), listed.position))
            }
        };
        let linkage = linked.linkage.clone()?;
        item.import_module.clone_from(&linked.import_module);
        if listed.kind == ItemKind::Function {
            item.declaration.text = format!("fn {}(", item.name);
            let signature = self.types.pointees.get_or_insert_default().signature(&scope, &linked.rest);
            let layout = self.function(signature, &linked.convention, Some(&mut item.declaration))?;
            return Ok(Body::Function { layout: Arc::new(layout), linkage });
        }
        let mut rest = linked.rest.cursor();
        rest.eat(b':');
        let start = rest;
        let ty = types::ty(&mut rest)?;
        let is_mutable = linked.is_mutable;
        let written = print(start.up_to(rest).rest(), self.symbols);
        item.declaration.text =
            format!("static {}{}: {written}", if is_mutable { "mut " } else { "" }, item.name);
        let ty = self.lower(&scope, &ty, listed.position);
        let layout = self.layout_or_unknown(ty, listed.position);
        let is_mutable = is_mutable || self.holds_cell(ty, listed.position);
        Ok(Body::Static { layout, linkage, is_mutable, is_thread_local: linked.is_thread_local })
    }

    /// The scope inside an `impl` for this type.
    fn owned_scope(&mut self, scope: Scope, owner: Option<&declarations::ImplHeader>, at: Position) -> Scope {
        Scope { this: owner.map(|header| self.lower(&scope, &header.owner, at)), ..scope }
    }

    fn describe_definition(
        &mut self,
        id: DefId,
        owner: Option<&declarations::ImplHeader>,
        item: &mut Item,
    ) -> Answer<Body> {
        let position = self.modules.tree[id].position;
        let tokens = self.modules.tree[id].tokens.clone();
        let scope = self.owned_scope(self.scope_of(id), owner, position);
        item.declaration.text = self.shown(&tokens, item);
        if self.modules.tree[id].is_plain_static {
            item.declaration.text.replace_range(.."const".len(), "static");
        }
        let declaration = self.modules.declaration(id)?;
        let declarations::Body::Const(written, _) = &declaration.body else {
            let ty = self.instantiate(&scope, id, &[], position)?;
            return Ok(Body::Type(self.layout_or_unknown(ty, position)));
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

    /// The start of a constant or an alias. `tokens` are those after its name.
    fn shown(&self, tokens: &Tokens, item: &Item) -> String {
        let start = tokens.cursor();
        let mut end = tokens.cursor();
        while !end.is_empty() && start.up_to(end.skipped()).rest().len() <= SHOWN_TOKENS {
            end.bump();
        }
        let (keyword, space) = if item.kind == ItemKind::Alias { ("type", " ") } else { ("const", "") };
        // `print` takes a leading `=` for no binary operator.
        let written = print(start.up_to(end).rest(), self.symbols);
        let written = written.strip_prefix('=').map_or_else(|| written.clone(), |rest| format!("= {rest}"));

        format!("{keyword} {}{space}{written}{}", item.name, if end.is_empty() { "" } else { "…" })
    }
}
