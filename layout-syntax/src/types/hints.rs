//! The keys of `#[layout(…)]` that say how a type is to be read. The macro reports those that are wrong.

use std::rc::Rc;

use super::Typer;
use super::ty::{Scope, Ty, TyId};
use crate::grammar::literals;
use crate::grammar::types::{self, Path, Type};
use crate::modules::Stage;
use crate::modules::tree::DefId;
use crate::refusal::Answer;
use crate::standard::{self, Standard};
use crate::tokens::symbols::{Symbol, Symbols};
use crate::tokens::{CrateId, Cursor, Delimiter, Position, Tokens, print};

#[derive(Clone, Default)]
pub(crate) struct Hints {
    pub aliases: Vec<(Symbol, Type)>,
    pub is_portable: bool,
    /// From `cfg(posix = unix)`: each option, and the text of its predicate.
    pub cfg_definitions: Vec<(Symbol, Symbol)>,
    pub declared_as: Option<Type>,
    pub is_opaque: bool,
    pub c_name: Option<String>,
}

impl Hints {
    pub fn add(&mut self, mut keys: Cursor<'_>, symbols: &Symbols) {
        while !keys.is_empty() {
            let key = keys.word().map(|key| symbols.text(key));
            let list = keys.group(Delimiter::Paren);
            keys.eat(b'=');
            match (key.as_deref(), list) {
                (Some("aliases"), Some(list)) => self.add_aliases(list),
                (Some("cfg"), Some(list)) => {
                    for mut entry in list.split_commas() {
                        if let (Some(option), true) = (entry.word(), entry.eat(b'=')) {
                            self.cfg_definitions
                                .push((option, symbols.intern(&print(entry.rest(), symbols))));
                        }
                    }
                }
                (Some("as"), _) => self.declared_as = types::ty(&mut keys).ok(),
                (Some("same_as"), _) => drop(types::ty(&mut keys)),
                (Some("assume_portable"), _) => self.is_portable = true,
                (Some("opaque"), _) => self.is_opaque = true,
                (Some("c_name"), _) => self.c_name = literals::string(keys.up_to(keys.skipped()), symbols),
                _ => {}
            }
            while !keys.is_empty() && !keys.eat(b',') {
                keys.bump();
            }
        }
    }

    fn add_aliases(&mut self, mut list: Cursor<'_>) {
        while let Ok(Path { segments, .. }) = types::plain_path(&mut list)
            && list.eat(b'=')
            && let (Some(name), Ok(ty)) = (segments.last(), types::ty(&mut list))
        {
            self.aliases.push((name.name, ty));
            list.eat(b',');
        }
    }

    pub fn of(lists: &[Tokens], symbols: &Symbols) -> Self {
        let mut hints = Self::default();
        lists.iter().for_each(|list| hints.add(list.cursor(), symbols));
        hints
    }
}

impl Typer<'_, '_> {
    /// A definition's own hints, and those of its module's keys.
    pub(crate) fn hints_of(&self, id: DefId) -> Option<Rc<Hints>> {
        let definition = &self.modules.tree[id];
        let module_aliases = self
            .module_aliases
            .as_ref()
            .filter(|_| self.modules.tree[definition.module].krate == CrateId::MAIN);
        if definition.keys.is_empty() || !self.modules.is_for_macro {
            return module_aliases.cloned();
        }
        let mut hints = module_aliases.map(|module_aliases| Hints::clone(module_aliases)).unwrap_or_default();
        definition.keys.iter().for_each(|list| hints.add(list.cursor(), self.symbols));
        Some(Rc::new(hints))
    }

    /// The type that `aliases(…)` gives for a path, beside the one that it names.
    pub(super) fn lower_hinted(&mut self, scope: &Scope, path: &Path) -> Option<TyId> {
        let hints = scope.hints.as_ref()?;
        let last = path.segments.last()?;
        let index =
            hints.aliases.iter().rposition(|(name, _)| *name == last.name && last.arguments.is_empty())?;
        let mut others = Hints::clone(hints);
        let (name, claimed) = others.aliases.remove(index);
        let scope = Scope { hints: Some(Rc::new(others)), ..scope.clone() };
        Some(self.lower_with_hint(&scope, &Type::Path(path.clone()), &claimed, Some(name), path.position))
    }

    /// `alias` is the name in `aliases(…)`, or `None` for `as`.
    pub(super) fn lower_with_hint(
        &mut self,
        scope: &Scope,
        real: &Type,
        claimed: &Type,
        alias: Option<Symbol>,
        position: Position,
    ) -> TyId {
        // The hint is the user's word on whatever `cfg` made of the definition.
        let (real, mut valid_for) = self.apart(|this| this.lower(scope, real, position));
        let is_assumed = valid_for.decisive.take().is_some();
        self.modules.valid_for.add(&valid_for);
        let claimed = self.lower(&Scope { is_attribute: true, ..scope.clone() }, claimed, position);
        self.types.intern(Ty::Hinted { real: Some(real).filter(|_| !is_assumed), claimed, alias })
    }

    /// In an attribute, `c_ulong` and the like need no import.
    pub(super) fn lower_in_attribute(&mut self, path: &Path, found: Answer<TyId>) -> Answer<TyId> {
        let name = path.segments.last().map(|last| (last.name, self.symbols.text(last.name)));
        let number = name.filter(|(_, text)| !text.starts_with(char::is_uppercase));
        match number.and_then(|(name, text)| Some((name, standard::known_number(&text)?))) {
            Some((name, number))
                if found.as_ref().ok().is_none_or(|&ty| self.types.resolved(ty).is_err()) =>
            {
                Ok(self.types.intern(Ty::Standard(Some(Standard::Scalar(number)), name, Rc::new([]))))
            }
            _ => found,
        }
    }
}
