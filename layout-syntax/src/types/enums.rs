//! Enums and their discriminants.

use layout_core::scalar::Scalar;
use layout_model::{Tag, TypeKind};

use crate::Resolver;
use crate::grammar::declarations::{Body, Variant};
use crate::modules::tree::DefId;
use crate::refusal::{Answer, Refusal};
use crate::tokens::Position;
use crate::tokens::symbols::Symbol;
use crate::types::ty::Scope;

impl Resolver<'_> {
    /// The enum, and how many types deep its fields are.
    pub(crate) fn build_enum(
        &mut self,
        scope: &Scope,
        id: DefId,
        name: &str,
        variants: &[Variant],
    ) -> Answer<(TypeKind, usize)> {
        let reprs = self.tree[id].reprs;
        let (mut built, mut depth, mut previous) = (Vec::new(), 0, None);
        for variant in variants {
            if !self.is_enabled(scope.module, &variant.attributes)? {
                continue;
            }
            let name = self.symbols.text(variant.name).to_string();
            let value =
                self.next_discriminant(id, variant, previous).map_err(|refusal| refusal.in_field(&name))?;
            let members =
                self.build_members(scope, &variant.fields).map_err(|refusal| refusal.in_field(&name))?;
            (previous, depth) = (Some(value), depth.max(members.depth));
            built.push((layout_model::Variant { name, value }, members.members));
        }
        if built.is_empty() {
            let reason = format!("rustc rejects `{name}`: an enum with no variants can have no `repr`");
            return Err(Refusal::unknown(self.tree[id].position, reason));
        }
        let tag = reprs.int.map_or(Tag::C, Tag::Int);
        if built.iter().all(|(_, members)| members.is_empty()) {
            let variants = built.into_iter().map(|(variant, _)| variant).collect();
            return Ok((TypeKind::Enum { tag, align: reprs.align, variants }, 0));
        }
        // The union and the struct of each variant lie between the enum and its fields.
        Ok((TypeKind::tagged(name, tag, reprs.c, reprs.align, built), depth + 2))
    }

    fn next_discriminant(&mut self, id: DefId, variant: &Variant, previous: Option<i128>) -> Answer<i128> {
        let ty = self.tree[id].reprs.int.unwrap_or(Scalar::Isize);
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
        self.constants.discriminants.insert((id, variant.name), value);
        Ok(value)
    }

    /// One variant's discriminant. Only those that it counts on from are evaluated, so that one
    /// variant's may be written in terms of another's.
    pub(crate) fn discriminant(&mut self, id: DefId, name: Symbol, position: Position) -> Answer<i128> {
        if let Some(&known) = self.constants.discriminants.get(&(id, name)) {
            return Ok(known);
        }
        let declaration = self.declaration(id)?;
        let variants = if let Body::Variants(variants) = &declaration.body { &variants[..] } else { &[] };
        let mut run = Vec::new();
        for variant in variants {
            if !self.is_enabled(self.tree[id].module, &variant.attributes)? {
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
