//! The types of a crate on one target, as the program asks for them.

use std::sync::Arc;

use layout_core::Target;
use layout_model::interface::{Interface, ItemKind};
use layout_model::{Entry, Unread};

use crate::files::Files;
use crate::grammar::items::Declared;
use crate::grammar::types::{self, Argument};
use crate::host::{CrateRoot, Host};
use crate::interface::Request;
use crate::modules::Modules;
use crate::modules::options_off::OptionsOff;
use crate::modules::tree::{DefId, Meaning};
use crate::refusal::Answer;
use crate::standard::Namespace;
use crate::tokens::{CrateId, Position, Tokens, print};
use crate::types::ty::{Scope, Ty, TyId};
use crate::types::{Typer, Typing};

/// One crate, and what it uses of others, on one target. It recurses as deep as the limits allow,
/// so it needs a large stack.
pub struct Resolver<'a> {
    modules: Modules<'a>,
    typing: Typing,
}

impl<'a> Resolver<'a> {
    /// Reads the crate's modules. It fails only if the root file cannot be read.
    pub fn new(
        host: &'a dyn Host,
        files: &'a Files,
        target: &'static Target,
        root: &CrateRoot,
    ) -> Result<Self, String> {
        let mut modules = Modules::new(host, files, target);
        modules.collect_crate(CrateId::MAIN, root)?;
        Ok(Self { modules, typing: Typing::new(target) })
    }

    /// The items that are `wanted`, by kind and path, with all that a call sees of their types. Ask
    /// this before anything else.
    pub fn interface(&mut self, wanted: &dyn Fn(ItemKind, &str) -> bool) -> Interface {
        self.typing.over(&mut self.modules).interface(&Request { top: None, wanted, doubt: &|_| None })
    }

    /// The kind and path of each item that is no type.
    pub fn item_paths(&mut self) -> Vec<(ItemKind, String)> {
        self.typing.over(&mut self.modules).item_paths()
    }

    /// Whether a type, or a field of it, may be there under other features or on another target.
    pub fn may_be_dormant(&self, name: &str, field: Option<&str>) -> bool {
        self.modules.may_be_dormant(name, field)
    }

    /// Every struct, union and enum of the crate, in source order.
    pub fn all_types(&mut self) -> Vec<Entry> {
        self.typing.over(&mut self.modules).all_types()
    }

    /// The types that `query` names: a path or its end, with or without generic arguments. It fails
    /// if that is no type's name, and gives nothing if no type has it.
    pub fn find_types(&mut self, query: &Tokens) -> Result<Vec<Entry>, String> {
        self.typing.over(&mut self.modules).find_types(query)
    }

    /// The name of every struct, union, enum and alias, for "did you mean".
    pub fn type_names(&self) -> impl Iterator<Item = Arc<str>> {
        self.modules.own_types().map(|id| self.modules.symbols.text(self.modules.tree[id].name))
    }

    /// What could not be read, and so may hide types.
    pub fn warnings(&self) -> &[String] {
        &self.modules.warnings
    }

    /// Those of the warnings that leave [`Self::all_types`] incomplete.
    pub fn unread(&self) -> Vec<Unread> {
        self.modules.unread.iter().map(|(_, unread)| unread.clone()).collect()
    }

    /// The `cfg` options that were off where it mattered.
    pub fn options_off(&self) -> OptionsOff<'_> {
        OptionsOff(&self.modules)
    }
}

impl Typer<'_, '_> {
    fn all_types(&mut self) -> Vec<Entry> {
        self.modules.expand_pending_in_crate(CrateId::MAIN, &|_| true);
        let ids: Vec<_> = self
            .modules
            .own_types()
            .filter(|&id| self.modules.tree[id].declared != Declared::Alias)
            .collect();
        let scope = self.query_scope();
        let named = |id| {
            let ty = self
                .check_reprs(id)
                .and_then(|()| self.instantiate(&scope, id, &[], self.modules.tree[id].position));
            self.named_definition(id, ty)
        };
        ids.into_iter().map(named).collect()
    }

    fn find_types(&mut self, query: &Tokens) -> Result<Vec<Entry>, String> {
        let written =
            types::whole_type(query.cursor()).map_err(|error| format!("expected {}", error.expected))?;
        let scope = self.query_scope();
        let position = query.cursor().position();
        let text = print(query.cursor().rest(), self.symbols);
        let types::Type::Path(path) = &written else {
            let ty = self.lower(&scope, &written, position);
            return Ok(vec![self.named(text.clone(), text, position, Ok(ty))]);
        };
        let arguments = path.segments.last().map_or(&[][..], |last| &last.arguments);
        let mut found: Vec<(Option<TyId>, Entry)> = Vec::new();
        let mut matches = self.modules.definitions_named(path);
        // An alias of a type that also matches adds nothing.
        matches.sort_by_key(|&id| self.modules.tree[id].declared == Declared::Alias);
        for id in matches {
            let ty = self.instantiate_query(&scope, id, arguments);
            if !found.iter().any(|(earlier, _)| earlier.is_some() && *earlier == ty.as_ref().ok().copied()) {
                found.push((ty.as_ref().ok().copied(), self.named_definition(id, ty)));
            }
        }
        // A re-export may have another name or path than the definition, or come from another crate.
        if found.is_empty() {
            let (ty, position) = match self.modules.resolve(scope.module, path, Namespace::Type) {
                Ok((Meaning::Definition(id), _)) if self.modules.tree[id].declared == Declared::Trait => {
                    return Ok(Vec::new());
                }
                Ok((Meaning::Definition(id), _)) => {
                    (self.lower_path(&scope, path), self.modules.tree[id].position)
                }
                Ok((Meaning::Standard(_), _)) => (self.lower_path(&scope, path), position),
                _ => match self.modules.unread_declaration(path) {
                    Some(refusal) => (Err(refusal.clone()), refusal.position),
                    None => return Ok(Vec::new()),
                },
            };
            let is_generic = !arguments.is_empty();
            let name = path
                .segments
                .last()
                .filter(|_| !is_generic)
                .map(|last| self.symbols.text(last.name).to_string());
            found.push((None, self.named(name.unwrap_or_else(|| text.clone()), text, position, ty)));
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

    fn named_definition(&mut self, id: DefId, ty: Answer<TyId>) -> Entry {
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
        self.named(name, path, definition.position, ty)
    }

    fn named(&mut self, name: String, path: String, position: Position, ty: Answer<TyId>) -> Entry {
        let layout = ty
            .and_then(|ty| self.layout(ty, position))
            .map_err(|refusal| refusal.unresolved(self.modules.files));
        Entry { name, path, other_names: Vec::new(), place: self.modules.files.place(position), layout }
    }
}
