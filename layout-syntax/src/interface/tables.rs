//! The fields that hold functions. A struct of those may be a table that is filled by `dlsym`.

use layout_model::ItemKind;

use super::listing::{Listed, Source};
use crate::grammar::declarations::Body;
use crate::grammar::items::Declared;
use crate::modules::Stage;
use crate::modules::tree::DefId;
use crate::tokens::TokenKind;
use crate::tokens::symbols::{Set, Symbol, word};
use crate::types::Typer;
use crate::types::build::first_type;
use crate::types::ty::{Ty, TyId};

/// How many generic types may wrap a function, as `Option` and libloading's `Symbol` do.
const MOST_WRAPPERS: usize = 2;

impl Typer<'_, '_> {
    /// Those of the structs among `ids`.
    pub(super) fn function_fields(&mut self, ids: &[DefId]) -> Vec<Listed> {
        if self.types.pointees.is_none() {
            return Vec::new();
        }
        // Any other field's type would have dependencies read, to no end.
        let tree = &self.modules.tree;
        let aliases = tree.definitions.iter().filter(|it| it.declared == Declared::Alias);
        let signs: Set<_> = aliases.map(|it| it.name).chain([word::FN]).collect();
        let is_struct =
            |id: &&DefId| tree[**id].declared == Declared::Struct && !tree[tree[**id].module].is_in_block;
        let structs: Vec<_> = ids.iter().filter(is_struct).copied().collect();
        structs.into_iter().flat_map(|id| self.function_fields_of(id, &signs)).collect()
    }

    fn function_fields_of(&mut self, id: DefId, signs: &Set<Symbol>) -> Vec<Listed> {
        let mut found = Vec::new();
        let Ok(declaration) = self.modules.declaration(id) else { return found };
        let Body::Fields(fields) = &declaration.body else { return found };
        let definition = &self.modules.tree[id];
        let module = definition.module;
        let owner = definition.name;
        let presence = definition.condition.and(self.modules.tree[module].condition).assumed;
        let scope = self.scope_of(id);
        for field in fields {
            let mut words = field.written.cursor().rest().iter();
            let has_sign =
                words.any(|token| matches!(token.kind, TokenKind::Word(word) if signs.contains(&word)));
            let Some(name) = field.name.filter(|_| has_sign) else { continue };
            let (ty, valid_for) = self.apart(|this| {
                let is_enabled =
                    this.is_enabled(module, &field.attributes).is_ok_and(|is_enabled| is_enabled);
                is_enabled.then(|| this.lower(&scope, &field.ty, field.position))
            });
            found.extend(ty.and_then(|ty| self.signature_in(ty)).map(|signature| Listed {
                kind: ItemKind::Function,
                name,
                path: format!("{}::{}", self.modules.path_text(module, owner), self.symbols.text(name)),
                owner: Some(self.symbols.text(owner).to_string()),
                position: field.position,
                assumed: presence.or(valid_for.decisive),
                source: Source::Field(signature),
            }));
        }
        found
    }

    fn signature_in(&self, mut ty: TyId) -> Option<usize> {
        for _ in 0..=MOST_WRAPPERS {
            ty = match &self.types[ty] {
                Ty::Signature(index) => return Some(*index),
                Ty::Standard(_, _, arguments) | Ty::Defined(_, arguments) => first_type(arguments)?,
                _ => return None,
            };
        }
        None
    }
}
