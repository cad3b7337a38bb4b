//! The types that were asked for.

use std::sync::Arc;

use layout_core::scalar::Scalar;
use layout_model::{Place, Type, Unresolved};

use super::Resolver;
use super::host::CrateId;
use super::modules::{DefId, Meaning, Namespace};
use super::refusal::{Answer, Refusal};
use super::symbols::{Symbol, word};
use super::syntax::items::Declared;
use super::syntax::types::{self, Argument, Path, Root};
use super::tokens::{Kind, Position, Tokens, print};
use super::ty::{Scope, Ty, TyId};

/// A type of the source, or why it has no layout.
#[derive(Clone, Debug)]
pub struct NamedType {
    /// `stat`, or `Ring<u64, 4>`.
    pub name: String,
    /// `general::stat`. Names here have no `r#`.
    pub path: String,
    /// Where it is defined.
    pub place: Option<Place>,
    /// The type, ready to lay out.
    pub ty: Result<Arc<Type>, Unresolved>,
}

impl Resolver<'_> {
    /// Every struct, union and enum of the crate, in source order.
    pub fn all_types(&mut self) -> Vec<NamedType> {
        self.expand_pending_in_crate(CrateId::MAIN, &|_| true);
        let ids: Vec<_> = self.own_types().filter(|&id| self.tree[id].declared != Declared::Alias).collect();
        let scope = self.query_scope();
        let named = |id| {
            let ty =
                self.check_reprs(id).and_then(|()| self.instantiate(&scope, id, &[], self.tree[id].position));
            self.named_definition(id, ty)
        };
        ids.into_iter().map(named).collect()
    }

    /// The types that `query` names: a path or its end, with or without generic arguments. It fails
    /// if that is no type's name, and gives nothing if no type has it.
    pub fn find_types(&mut self, query: &Tokens) -> Result<Vec<NamedType>, String> {
        let written =
            types::whole_type(query.cursor()).map_err(|error| format!("expected {}", error.expected))?;
        let (scope, position) = (self.query_scope(), query.cursor().position());
        let text = print(query.cursor().rest(), self.symbols);
        let types::Type::Path(path) = &written else {
            let ty = self.lower(&scope, &written, position);
            return Ok(vec![self.named(text.clone(), text, position, Ok(ty))]);
        };
        let arguments = path.segments.last().map_or(&[][..], |last| &last.arguments);
        let mut found: Vec<(Option<TyId>, NamedType)> = Vec::new();
        let mut matches = self.definitions_named(path);
        // An alias of a type that also matches adds nothing.
        matches.sort_by_key(|&id| self.tree[id].declared == Declared::Alias);
        for id in matches {
            let ty = self.instantiate_query(&scope, id, arguments);
            if !found.iter().any(|(earlier, _)| earlier.is_some() && *earlier == ty.as_ref().ok().copied()) {
                found.push((ty.as_ref().ok().copied(), self.named_definition(id, ty)));
            }
        }
        // A re-export may have another name or path than the definition, or come from another crate.
        if found.is_empty() {
            let (ty, position) = match self.resolve(scope.module, path, Namespace::Type) {
                Ok((Meaning::Definition(id), _)) if self.tree[id].declared == Declared::Trait => {
                    return Ok(Vec::new());
                }
                Ok((Meaning::Definition(id), _)) => (self.lower_path(&scope, path), self.tree[id].position),
                Ok((Meaning::Standard(_), _)) => (self.lower_path(&scope, path), position),
                _ => match self.unread_declaration(path) {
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

    /// The name of every struct, union, enum and alias, for "did you mean".
    pub fn type_names(&self) -> impl Iterator<Item = Arc<str>> {
        self.own_types().map(|id| self.symbols.text(self.tree[id].name))
    }

    /// What could not be read, and so may hide types.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Those of the warnings that leave [`Self::all_types`] incomplete.
    pub fn unread(&self) -> &[layout_model::Unread] {
        &self.unread
    }

    /// The `cfg` options, other than features and the target's, that were off where it mattered.
    pub fn options_off(&self) -> impl Iterator<Item = (CrateId, &str)> {
        self.tree.options_off.iter().map(|(krate, name)| (*krate, name.as_str()))
    }

    fn query_scope(&self) -> Scope {
        let module = self.tree.crates[&CrateId::MAIN].root;
        Scope { module, macros: None, generics: Vec::new(), this: None, is_query: true }
    }

    fn instantiate_query(&mut self, scope: &Scope, id: DefId, arguments: &[Argument]) -> Answer<TyId> {
        if self.tree[id].declared != Declared::Alias {
            self.check_reprs(id)?;
        }
        let scope = Scope { module: self.tree[id].module, ..scope.clone() };
        self.instantiate(&scope, id, arguments, self.tree[id].position)
    }

    fn own_types(&self) -> impl Iterator<Item = DefId> {
        (0..self.tree.definitions.len() as u32).map(DefId).filter(|&id| {
            let definition = &self.tree[id];
            matches!(
                definition.declared,
                Declared::Struct | Declared::Union | Declared::Enum | Declared::Alias
            ) && !definition.is_associated
                && self.tree[definition.module].krate == CrateId::MAIN
                && !self.tree[definition.module].is_in_block
        })
    }

    /// The crate's types whose path ends with `path`, or is `path` after `crate::`.
    fn definitions_named(&mut self, path: &Path) -> Vec<DefId> {
        let names: Vec<Symbol> = path.segments.iter().map(|segment| segment.name).collect();
        let Some((&name, modules)) = names.split_last() else { return Vec::new() };
        let matching = |this: &Self| -> Vec<DefId> {
            let fits = |&id: &DefId| {
                let own = || this.module_path(this.tree[id].module);
                this.tree[id].name == name
                    && match modules {
                        [word::CRATE, whole @ ..] => own() == whole,
                        _ => own().ends_with(modules),
                    }
            };
            this.own_types().filter(fits).collect()
        };
        // Reading a dependency for its macros is slow, so the likely calls go first.
        self.expand_pending_in_crate(CrateId::MAIN, &|call| {
            call.input.cursor().rest().windows(2).any(|pair| {
                matches!(pair[0].kind, Kind::Word(word::STRUCT | word::UNION | word::ENUM | word::TYPE))
                    && matches!(pair[1].kind, Kind::Word(own) | Kind::RawWord(own) if own == name)
            })
        });
        if matching(self).is_empty() {
            self.expand_pending_in_crate(CrateId::MAIN, &|_| true);
        }
        matching(self)
    }

    /// What could not be read and mentions this name.
    fn unread_declaration(&self, path: &Path) -> Option<Refusal> {
        let name = path.segments.last()?.name;
        let mut own = self.tree.modules.iter().filter(|module| module.krate == CrateId::MAIN);
        own.find_map(|module| module.gaps.mentioned.get(&name)).cloned()
    }

    /// Resolves a path. The user may also name a type by the end of its path, or `c_long` alone.
    pub(super) fn resolve_in(
        &mut self,
        scope: &Scope,
        path: &Path,
        namespace: Namespace,
    ) -> Answer<(Meaning, usize)> {
        let resolved = self.resolve(scope.module, path, namespace);
        if resolved.is_ok() || !scope.is_query || !matches!(path.root, Root::Relative) {
            return resolved;
        }
        if let (Namespace::Type, &[only]) = (namespace, &self.definitions_named(path)[..]) {
            return Ok((Meaning::Definition(only), path.segments.len()));
        }
        match path.single().map(|name| self.symbols.text(name)) {
            Some(name) if Scalar::ffi(&name).is_some() => Ok((self.standard(&format!("ffi::{name}")), 1)),
            _ => self.resolve(self.query_scope().module, path, namespace),
        }
    }

    fn named_definition(&mut self, id: DefId, ty: Answer<TyId>) -> NamedType {
        let definition = &self.tree[id];
        let mut path = self.path_text(definition.module, definition.name);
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

    fn named(&mut self, name: String, path: String, position: Position, ty: Answer<TyId>) -> NamedType {
        let built = ty.and_then(|ty| self.build(ty, position));
        let ty = built.map(|built| built.ty).map_err(|refusal| self.unresolved(&refusal));
        NamedType { name, path, place: self.files.place(position), ty }
    }
}
