//! Which trait `T::Member` means. Only the bounds of `T` say, whatever else its argument has.

use super::Typer;
use super::ty::Scope;
use crate::grammar::items::Declared;
use crate::grammar::types::{self, Path, Root, Type};
use crate::modules::tree::{DefId, Meaning, ModuleId};
use crate::refusal::{Answer, Refusal};
use crate::standard::Namespace;
use crate::tokens::symbols::{Symbol, word};
use crate::tokens::{Cursor, TokenKind};

impl Typer<'_, '_> {
    /// The trait of a path's first member, if the path starts with a type parameter.
    pub(super) fn bounding_trait(&mut self, scope: &Scope, path: &Path) -> Option<Answer<Meaning>> {
        let (owner, member, is_direct) = match (&path.root, &path.segments[..]) {
            (Root::Relative, [owner, member, ..]) => (owner.name, member.name, true),
            (Root::Qualified(owner, None), [member, ..]) => match &**owner {
                Type::Path(owner @ Path { root: Root::Relative, .. }) => {
                    (owner.segments.first()?.name, member.name, owner.single().is_some())
                }
                _ => return None,
            },
            _ => return None,
        };
        let id = scope.definition.filter(|_| scope.generic(owner).is_some())?;
        let found = is_direct.then(|| self.declaring_bound(id, owner, member)).flatten();
        Some(found.ok_or_else(|| {
            let member = self.symbols.text(member);
            let reason = format!("cannot tell which trait `{member}` is of; write `<… as Trait>::{member}`");
            Refusal::stopped(path.position, reason)
        }))
    }

    /// The one trait that declares `member`, among a parameter's bounds and their supertraits.
    fn declaring_bound(&mut self, id: DefId, parameter: Symbol, member: Symbol) -> Option<Meaning> {
        let module = self.modules.tree[id].module;
        let own = self.modules.tree[id].tokens.clone();
        let of_impl = self.modules.impls.homes.get(&id).map(|home| home.tokens.clone());
        let mut traits = Vec::new();
        for tokens in of_impl.iter().chain([&own]) {
            self.add_bounds(module, tokens.cursor(), parameter, &mut traits);
        }
        let mut index = 0;
        while let Some(&next) = traits.get(index) {
            if let Meaning::Definition(id) = next
                && let definition = &self.modules.tree[id]
                && definition.declared == Declared::Trait
            {
                self.add_bounds(
                    definition.module,
                    definition.tokens.clone().cursor(),
                    word::SELF_TYPE,
                    &mut traits,
                );
            }
            index += 1;
        }
        self.modules.index_impls();
        self.modules.index_traits();
        traits.retain(|&candidate| self.declares(candidate, member));
        traits.pop().filter(|_| traits.is_empty())
    }

    /// A standard trait's members are known only from its `impl`s.
    fn declares(&mut self, of_trait: Meaning, member: Symbol) -> bool {
        [Namespace::Type, Namespace::Value].into_iter().any(|namespace| {
            let impls = &self.modules.impls;
            let key = (member, namespace);
            if let Meaning::Definition(id) = of_trait {
                return impls.of_traits.get(&key).is_some_and(|all| all.iter().any(|(own, _)| *own == id));
            }
            impls.members.get(&key).cloned().unwrap_or_default().iter().any(|(header, id)| {
                let module = self.modules.tree[*id].module;
                let own = header
                    .of_trait
                    .as_ref()
                    .map(|own| self.modules.resolve_whole(module, own, Namespace::Type));
                own.is_some_and(|own| own.is_ok_and(|own| own == of_trait))
            })
        })
    }

    /// Adds the traits that follow `parameter:` in an item's header. Those of `Self` are a trait's supertraits.
    fn add_bounds(
        &mut self,
        module: ModuleId,
        mut header: Cursor<'_>,
        parameter: Symbol,
        traits: &mut Vec<Meaning>,
    ) {
        let mut is_after_parameter = parameter == word::SELF_TYPE;
        while let Some(kind) = header.peek() {
            if is_after_parameter && header.eat_operator(":") {
                while let Ok(bound) = types::bound(&mut header) {
                    let found = bound
                        .and_then(|path| self.modules.resolve_whole(module, &path, Namespace::Type).ok());
                    traits.extend(found.filter(|found| !traits.contains(found)));
                    if !header.eat(b'+') {
                        break;
                    }
                }
                continue;
            }
            is_after_parameter = match kind {
                TokenKind::Punct(b'>', _) => parameter == word::SELF_TYPE,
                _ => { header }.word() == Some(parameter),
            };
            header.bump();
        }
    }
}
