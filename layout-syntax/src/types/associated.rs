//! Which `impl` has a type's associated type, constant or function.

use std::rc::Rc;

use super::Typer;
use super::ty::{Arg, Scope, Ty, TyId};
use crate::grammar::declarations::{Body, ImplHeader};
use crate::grammar::types::{Argument, Path, Segment};
use crate::modules::Stage;
use crate::modules::tree::{DefId, Meaning};
use crate::refusal::{Answer, Refusal};
use crate::standard::{Namespace, Standard};
use crate::tokens::Position;
use crate::tokens::symbols::Symbol;

/// The trait that a path takes a member from.
pub(crate) struct OfTrait {
    pub meaning: Meaning,
    /// Its arguments, if the path writes them out.
    pub arguments: Option<Rc<[Arg]>>,
}

/// The members of one name in the `impl`s that may be for a type.
#[derive(Default)]
struct Candidates {
    inherent: Vec<(DefId, Scope)>,
    of_traits: Vec<(DefId, Scope)>,
    /// Those of `impl<T> Trait for T`.
    blanket: Vec<(DefId, Scope)>,
    /// Whether there is one of a trait whose arguments cannot be compared.
    has_unknown: bool,
}

impl Typer<'_, '_> {
    /// The member of `owner` with this name, and the scope that it is written in.
    pub(crate) fn associated(
        &mut self,
        owner: TyId,
        of_trait: Option<&OfTrait>,
        key: (Symbol, Namespace),
        position: Position,
    ) -> Answer<(DefId, Scope)> {
        self.types.resolved(owner)?;
        let mut found = self.candidates(owner, of_trait, key, position)?;
        // An inherent member comes first, so a trait's is the answer only if no macro makes one.
        let may_be_inherent = of_trait.is_none() && key.1 == Namespace::Value;
        if found.inherent.is_empty() && (may_be_inherent || found.of_traits.is_empty()) {
            self.expand_members(owner, of_trait, position)?;
            found = self.candidates(owner, of_trait, key, position)?;
            self.modules.valid_for.add_name(&self.modules.tree.condition);
        }
        let count = found.inherent.len() + found.of_traits.len() + found.blanket.len();
        if count != 1 {
            self.modules.valid_for.add_name(&self.modules.tree.condition);
        }
        if count == 0
            && !found.has_unknown
            && let Some(default) = self.default_member(owner, of_trait, key, position)
        {
            return Ok(default);
        }
        let is_absent = count == 0 || (count == found.blanket.len() && count == 1);
        self.choose(found, of_trait, key).ok_or_else(|| {
            let owner = self.describe(owner);
            let name = self.symbols.text(key.0);
            Refusal::unknown(
                position,
                match of_trait {
                    _ if is_absent => format!("no `impl` that we can follow has `{owner}::{name}`"),
                    Some(_) => format!("more than one `impl` has `{owner}::{name}`"),
                    None => format!(
                        "more than one `impl` has `{owner}::{name}`; write `<{owner} as Trait>::{name}`"
                    ),
                },
            )
        })
    }

    /// A trait's default for a constant, if `owner` has an `impl` that can be seen not to replace it.
    fn default_member(
        &mut self,
        owner: TyId,
        of_trait: Option<&OfTrait>,
        key: (Symbol, Namespace),
        position: Position,
    ) -> Option<(DefId, Scope)> {
        self.modules.index_traits();
        let is_meant =
            |(id, _): &&(DefId, _)| of_trait.is_none_or(|it| it.meaning == Meaning::Definition(*id));
        let declaring: Vec<_> = self.modules.impls.of_traits.get(&key)?.iter().filter(is_meant).collect();
        let [&(declaring, Some(default))] = declaring[..] else { return None };
        let wanted = OfTrait { meaning: Meaning::Definition(declaring), arguments: None };
        let (site, _) = self.modules.impls.all.clone().into_iter().find(|(site, home)| {
            let scope = Scope::new(site.module, site.macros);
            !home.has_bounds()
                && self.impl_scope(&home.header, scope, owner, Some(&wanted), position).is_some()
        })?;
        self.modules.valid_for.add_name(&site.condition.and(self.modules.tree[site.module].condition));
        self.modules.valid_for.add_name(&self.modules.tree[default].condition);
        Some((default, Scope { this: Some(owner), ..self.scope_of(default) }))
    }

    /// The candidate that rustc picks, if that follows without checking a bound.
    fn choose(
        &mut self,
        found: Candidates,
        of_trait: Option<&OfTrait>,
        key: (Symbol, Namespace),
    ) -> Option<(DefId, Scope)> {
        self.modules.index_traits();
        let impls = &self.modules.impls;
        let is_sure = |(id, _): &(DefId, Scope)| !impls.homes[id].has_bounds();
        // A trait that is in scope may give its default where another's `impl` has a value.
        let declaring = impls.of_traits.get(&key).map_or(&[][..], |traits| traits);
        let has_default = of_trait.is_none() && declaring.iter().any(|(_, default)| default.is_some());
        let chosen = match (&found.inherent[..], &found.of_traits[..], &found.blanket[..]) {
            ([only], [], []) if !found.has_unknown && !has_default => only,
            ([only], ..) if is_sure(only) => only,
            _ if found.has_unknown || (has_default && declaring.len() > 1) => return None,
            ([], [only], []) => only,
            // No two `impl`s of one trait are for the same type.
            ([], [only], _) | ([], [], [only]) if of_trait.is_some() && is_sure(only) => only,
            _ => return None,
        };
        Some(chosen.clone())
    }

    fn candidates(
        &mut self,
        owner: TyId,
        of_trait: Option<&OfTrait>,
        key: (Symbol, Namespace),
        position: Position,
    ) -> Answer<Candidates> {
        self.modules.index_impls();
        let mut found = Candidates::default();
        for (header, id) in self.modules.impls.members.get(&key).cloned().unwrap_or_default() {
            self.constants.step(position)?;
            let scope = self.scope_of(id);
            let Some((scope, is_blanket)) = self.impl_scope(&header, scope, owner, of_trait, position) else {
                continue;
            };
            let definition = &self.modules.tree[id];
            let condition = definition.condition.and(self.modules.tree[definition.module].condition);
            self.modules.valid_for.add_name(&condition);
            let written = header.of_trait.as_ref().map(|own| written_arguments(own).count());
            let wanted = of_trait.and_then(|wanted| wanted.arguments.as_ref()).map_or(0, |all| all.len());
            match written {
                None => found.inherent.push((id, scope)),
                Some(count) if count != wanted => found.has_unknown = true,
                Some(_) if is_blanket => found.blanket.push((id, scope)),
                Some(_) => found.of_traits.push((id, scope)),
            }
        }
        Ok(found)
    }

    /// Expands the macro calls that may give `owner` members.
    fn expand_members(&mut self, owner: TyId, of_trait: Option<&OfTrait>, position: Position) -> Answer<()> {
        if let Ty::Defined(id, _) = self.types[owner] {
            let krate = self.modules.tree[self.modules.tree[id].module].krate;
            self.modules.expand_pending_in_crate(krate, &|_| true);
            self.modules.index_impls();
        }
        let mut index = 0;
        while let Some(call) = self.modules.impls.calls.get(index).cloned() {
            if let Some(call) = call {
                self.constants.step(position)?;
                let scope = Scope::new(call.site.module, call.site.macros);
                if self.impl_scope(&call.home.header, scope, owner, of_trait, position).is_some() {
                    self.modules.expand_member_call(index)?;
                }
            }
            index += 1;
        }
        Ok(())
    }

    /// The scope inside an `impl` whose header `owner` fits, and whether every type would.
    fn impl_scope(
        &mut self,
        header: &ImplHeader,
        mut scope: Scope,
        owner: TyId,
        wanted: Option<&OfTrait>,
        position: Position,
    ) -> Option<(Scope, bool)> {
        if let Some(wanted) = wanted
            && self.modules.resolve_whole(scope.module, header.of_trait.as_ref()?, Namespace::Type).ok()?
                != wanted.meaning
        {
            return None;
        }
        for parameter in &header.parameters {
            scope
                .generics
                .push((parameter.name, Arg::Type(self.types.intern(Ty::Parameter(parameter.name)))));
        }
        let pattern = self.lower(&scope, &header.owner, position);
        let is_blanket = matches!(self.types[pattern], Ty::Parameter(_));
        let mut pairs = vec![(Arg::Type(pattern), Arg::Type(owner))];
        if let (Some(own), Some(actual)) = (&header.of_trait, wanted.and_then(|it| it.arguments.as_ref()))
            && written_arguments(own).count() == actual.len()
        {
            let patterns = self.loose_arguments(&scope, &own.segments.last()?.arguments, false, position);
            pairs.extend(patterns.iter().copied().zip(actual.iter().copied()));
        }
        scope = Scope { generics: Vec::new(), this: Some(owner), ..scope };
        for (pattern, actual) in pairs {
            self.unify(pattern, actual, &mut scope, position).ok()?.then_some(())?;
        }
        Some((scope, is_blanket))
    }

    /// Whether `actual` fits `pattern`, whose parameters are given their arguments in `scope`.
    fn unify(&mut self, pattern: Arg, actual: Arg, scope: &mut Scope, position: Position) -> Answer<bool> {
        self.constants.step(position)?;
        let Arg::Type(pattern_id) = pattern else { return Ok(pattern == actual) };
        if let Ty::Parameter(name) = self.types[pattern_id] {
            let earlier = scope.generic(name);
            scope.generics.push((name, actual));
            return Ok(earlier.is_none_or(|earlier| earlier == actual));
        }
        let Arg::Type(actual_id) = actual else { return Ok(false) };
        let one = |id: &TyId| Rc::<[Arg]>::from([Arg::Type(*id)]);
        let (patterns, actuals) = match (&self.types[pattern_id], &self.types[actual_id]) {
            (Ty::Standard(Some(Standard::Scalar(a)), ..), Ty::Standard(Some(Standard::Scalar(b)), ..)) => {
                let a = *a;
                let b = *b;
                if a != b {
                    [a, b].into_iter().for_each(|ty| self.note_width(ty));
                }
                return Ok(self.primitive(a) == self.primitive(b));
            }
            (Ty::Defined(a, patterns), Ty::Defined(b, actuals)) if a == b => {
                (patterns.clone(), actuals.clone())
            }
            (Ty::Standard(_, a, patterns), Ty::Standard(_, b, actuals)) if a == b => {
                (patterns.clone(), actuals.clone())
            }
            (Ty::Pointer(a, pattern), Ty::Pointer(b, actual)) if a == b => (one(pattern), one(actual)),
            (Ty::Array(pattern, a), Ty::Array(actual, b)) if a == b => (one(pattern), one(actual)),
            // These stand for many types each.
            (Ty::Function | Ty::Dyn | Ty::Refused(_), _) => return Ok(false),
            _ => return Ok(pattern == actual),
        };
        for (&pattern, &actual) in patterns.iter().zip(&*actuals) {
            if !self.deeper(position, |this| this.unify(pattern, actual, scope, position))? {
                return Ok(false);
            }
        }
        Ok(patterns.len() == actuals.len())
    }

    pub(crate) fn associated_type(
        &mut self,
        owner: TyId,
        of_trait: Option<&OfTrait>,
        caller: &Scope,
        member: &Segment,
        position: Position,
    ) -> Answer<TyId> {
        let (id, mut scope) = self.associated(owner, of_trait, (member.name, Namespace::Type), position)?;
        let declaration = self.modules.declaration(id)?;
        let Body::Alias(ty) = &declaration.body else {
            return Err(Refusal::unknown(position, "expected a type"));
        };
        self.bind(caller, &member.arguments, &mut scope, id, position)?;
        Ok(self.lower(&scope, ty, position))
    }
}

/// A trait's arguments, lifetimes aside.
fn written_arguments(of_trait: &Path) -> impl Iterator<Item = &Argument> {
    let all = of_trait.segments.iter().flat_map(|segment| &segment.arguments);
    all.filter(|argument| !matches!(argument, Argument::Lifetime))
}
