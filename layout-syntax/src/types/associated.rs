//! Which `impl` has a type's associated type, constant or function.

use std::rc::Rc;

use super::Typer;
use super::ty::{Arg, Scope, Ty, TyId};
use crate::grammar::declarations::{Body, ImplHeader};
use crate::grammar::types::Segment;
use crate::modules::Stage;
use crate::modules::tree::{DefId, Meaning};
use crate::refusal::{Answer, Refusal};
use crate::standard::{Namespace, Standard};
use crate::tokens::Position;
use crate::tokens::symbols::Symbol;

impl Typer<'_, '_> {
    /// The member of `owner` with this name, and the scope that it is written in.
    pub(crate) fn associated(
        &mut self,
        owner: TyId,
        of_trait: Option<Meaning>,
        key: (Symbol, Namespace),
        position: Position,
    ) -> Answer<(DefId, Scope)> {
        self.types.resolved(owner)?;
        self.modules.index_impls();
        let (mut inherent, mut from_traits) = (Vec::new(), Vec::new());
        for (header, id) in self.modules.impls.members.get(&key).cloned().unwrap_or_default() {
            self.constants.step(position)?;
            if let Some(scope) = self.impl_scope(&header, id, owner, of_trait, position) {
                if header.of_trait.is_some() { &mut from_traits } else { &mut inherent }.push((id, scope));
            }
        }
        // Bounds are not checked, so only a sole candidate is sure to be the one that rustc picks.
        for (id, _) in inherent.iter().chain(&from_traits) {
            let definition = &self.modules.tree[*id];
            self.modules
                .footing
                .add_name(&definition.condition.and(self.modules.tree[definition.module].condition));
        }
        if inherent.len() + from_traits.len() != 1 {
            self.modules.footing.add_name(&self.modules.tree.condition);
        }
        let mut found = if inherent.is_empty() { from_traits } else { inherent };
        let problem =
            if found.is_empty() { "no `impl` that we can follow has" } else { "more than one `impl` has" };
        found.pop().filter(|_| found.is_empty()).ok_or_else(|| {
            Refusal::unknown(
                position,
                format!("{problem} `{}::{}`", self.describe(owner), self.symbols.text(key.0)),
            )
        })
    }

    /// The scope inside an `impl`, if it is for `owner`.
    fn impl_scope(
        &mut self,
        header: &ImplHeader,
        id: DefId,
        owner: TyId,
        wanted: Option<Meaning>,
        position: Position,
    ) -> Option<Scope> {
        let mut scope = self.scope_of(id);
        let has_arguments = |segment: &Segment| !segment.arguments.is_empty();
        match (&header.of_trait, wanted) {
            (Some(own), _) if own.segments.iter().any(has_arguments) => return None,
            (Some(own), Some(wanted))
                if self.modules.resolve_whole(scope.module, own, Namespace::Type).ok()? != wanted =>
            {
                return None;
            }
            (None, Some(_)) => return None,
            _ => {}
        }
        for parameter in &header.parameters {
            scope
                .generics
                .push((parameter.name, Arg::Type(self.types.intern(Ty::Parameter(parameter.name)))));
        }
        let pattern = self.lower(&scope, &header.owner, position);
        let is_blanket = matches!(self.types[pattern], Ty::Parameter(_));
        scope = Scope { generics: Vec::new(), this: Some(owner), ..scope };
        (!is_blanket && self.unify(Arg::Type(pattern), Arg::Type(owner), &mut scope, position).ok()?)
            .then_some(scope)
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
                let (a, b) = (*a, *b);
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
        of_trait: Option<Meaning>,
        member: &Segment,
        position: Position,
    ) -> Answer<TyId> {
        let (id, scope) = self.associated(owner, of_trait, (member.name, Namespace::Type), position)?;
        let declaration = self.modules.declaration(id)?;
        match &declaration.body {
            Body::Alias(ty) if declaration.parameters.is_empty() => Ok(self.lower(&scope, ty, position)),
            _ => Err(Refusal::unknown(position, "a generic associated type is not resolved")),
        }
    }
}
