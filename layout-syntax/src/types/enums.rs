//! Enums and their discriminants.

use layout_core::scalar::Scalar;
use layout_model::TypeKind;

use super::build::Inside;
use crate::grammar::expressions::ExprKind;
use crate::grammar::literals;
use crate::valid_for::ValidFor;

use crate::grammar::declarations::{Body, Variant};
use crate::modules::Stage;
use crate::modules::tree::DefId;
use crate::refusal::{Answer, Refusal};
use crate::tokens::Position;
use crate::tokens::symbols::Symbol;
use crate::types::Typer;
use crate::types::ty::Scope;

impl Typer<'_, '_> {
    pub(crate) fn build_enum(
        &mut self,
        scope: &Scope,
        id: DefId,
        name: &str,
        variants: &[Variant],
    ) -> Answer<(TypeKind, Inside)> {
        let reprs = self.modules.tree[id].reprs;
        let mut built = Vec::new();
        let mut refusals = Vec::new();
        let mut previous = None;
        let mut inside = Inside {
            storage: 1 << reprs.int.unwrap_or(Scalar::CInt).storage() as u16,
            has_c_enum: reprs.int.is_none(),
            ..Inside::default()
        };
        // Under an integer `repr` the values change no layout, and only the program and the interface need them.
        let needs_values = reprs.int.is_none() || !self.modules.is_for_macro || self.types.pointees.is_some();
        let is_only_a_tag = !needs_values && variants.iter().all(|variant| variant.fields.is_empty());
        for variant in variants {
            let (is_enabled, mut valid_for) =
                self.apart(|this| this.is_enabled(scope.module, &variant.attributes));
            if is_only_a_tag {
                valid_for = ValidFor::EVERYWHERE;
            }
            if !self.rely_on(&(is_enabled, valid_for))? {
                continue;
            }
            let name = self.symbols.text(variant.name).to_string();
            let value = if needs_values { self.next_discriminant(id, variant, previous) } else { Ok(0) };
            match value.and_then(|value| Ok((value, self.build_members(scope, &variant.fields)?))) {
                Ok((value, members)) => {
                    // The union and the struct of each variant lie between the enum and its fields.
                    let levels = if members.members.is_empty() { 0 } else { 2 };
                    previous = Some(value);
                    inside = inside.with(members.inside.deeper(levels));
                    let value = self.as_written(variant).filter(|_| reprs.int.is_none()).unwrap_or(value);
                    built.push((layout_model::Variant::new(name, value), members.members));
                }
                Err(refusal) => refusals.push(refusal.in_field(&name)),
            }
        }
        if let Some(refusal) = Refusal::first_of(refusals) {
            return Err(refusal);
        }
        if built.is_empty() {
            let reason = format!("rustc rejects `{name}`: an enum with no variants can have no `repr`");
            return Err(Refusal::unknown(self.modules.tree[id].position, reason));
        }
        Ok((self.model.enumeration(name, reprs, reprs.tag(), built), inside))
    }

    /// A literal discriminant as C has it. The engine wraps it where rustc does.
    fn as_written(&self, variant: &Variant) -> Option<i128> {
        let (literal, sign) = match &variant.discriminant.as_ref()?.kind {
            ExprKind::Negate(operand) => (&operand.kind, -1),
            kind => (kind, 1),
        };
        let ExprKind::Literal(text) = literal else { return None };
        let (value, _) = literals::integer(&self.symbols.text(*text))?;
        i64::try_from(i128::try_from(value).ok()? * sign).ok().map(i128::from)
    }

    fn next_discriminant(&mut self, id: DefId, variant: &Variant, previous: Option<i128>) -> Answer<i128> {
        let ty = self.modules.tree[id].reprs.int.unwrap_or(Scalar::Isize);
        let value = match (&variant.discriminant, previous) {
            (Some(expr), _) => {
                let scope = self.scope_of(id);
                let this = self.instantiate(&scope, id, &[], variant.position).ok();
                self.integer(&Scope { this, ..scope }, expr, ty)?
            }
            (None, None) => 0,
            (None, Some(previous)) => {
                let next = previous.checked_add(1).filter(|&next| self.width(ty).holds(next));
                next.ok_or_else(|| {
                    Refusal::unknown(variant.position, format!("this discriminant overflows `{}`", ty.name()))
                })?
            }
        };
        self.note_fit(value, ty);
        self.constants.discriminants.insert((id, variant.name), (value, self.modules.valid_for));
        Ok(value)
    }

    /// One variant's discriminant. Only those that it counts on from are evaluated, so that one
    /// variant's may be written in terms of another's.
    pub(crate) fn discriminant(&mut self, id: DefId, name: Symbol, position: Position) -> Answer<i128> {
        if let Some(&known) = self.constants.discriminants.get(&(id, name)) {
            return Ok(self.rely_on(&known));
        }
        let declaration = self.modules.declaration(id)?;
        let variants = if let Body::Variants(variants) = &declaration.body { &variants[..] } else { &[] };
        let mut run = Vec::new();
        for variant in variants {
            if !self.is_enabled(self.modules.tree[id].module, &variant.attributes)? {
                continue;
            }
            if variant.discriminant.is_some() {
                run.clear();
            }
            run.push(variant);
            if variant.name == name {
                let mut previous = None;
                for variant in run {
                    previous = Some(self.next_discriminant(id, variant, previous)?);
                }
                return Ok(previous.unwrap_or_default());
            }
        }
        Err(Refusal::unknown(
            position,
            format!("the variant `{}` is not there on this target", self.symbols.text(name)),
        ))
    }
}
