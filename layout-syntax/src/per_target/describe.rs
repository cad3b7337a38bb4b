//! A type's answers on all targets, in the forms that the checks and the generated code take.

use std::sync::Arc;

use layout_core::record::{Extent, Placement};
use layout_core::rules::Rules;
use layout_core::{DataLayout, TargetSet};
use layout_model::collections::{Set, sort_by_key};
use layout_model::{Description, Engine, Layout, Lowering, NodeId, Type, TypeId, TypeKind};

use super::{FaultKind, Outcome, PerTarget, Resolved, TargetViews};

impl TargetViews<'_> {
    /// A type that every target's outcome speaks for.
    pub fn describe(&mut self, per_target: &PerTarget) -> Vec<u8> {
        let mut description = Description::default();
        for (targets, outcome) in &per_target.variants {
            let node = self.node(&mut description, outcome);
            description.define(*targets, node);
        }
        let here = self.node(&mut description, &per_target.here);
        let (extent, has_niche) = match &per_target.here {
            Outcome::Type(resolved) => {
                let extent = self.layout(resolved).map(|layout| Extent::new(layout.size, layout.align));
                (extent.unwrap_or(Extent::MARKER), resolved.built.has_niche)
            }
            _ => (Extent::MARKER, false),
        };
        description.finish(here, extent, per_target.storage, has_niche, 0)
    }

    /// A type that only rustc can see in this build, and so has one slot. That slot also speaks for
    /// each target on which the resolver stops at the same place; `None` if that is all of them.
    pub fn describe_around_slot(&mut self, per_target: &PerTarget, salt: u64) -> Option<Vec<u8>> {
        let mut description = Description::default();
        let slot = description.slot();
        let mut left_to_slot = TargetSet::NONE;
        let stops = |outcome: &Outcome| match outcome {
            Outcome::Faults(faults) if faults.iter().all(|fault| fault.kind != FaultKind::Varying) => {
                Some(faults.iter().map(|fault| (fault.position, fault.subject.clone())).collect::<Vec<_>>())
            }
            _ => None,
        };
        let here = stops(&per_target.here);
        for (targets, outcome) in &per_target.variants {
            if here.is_some() && stops(outcome) == here {
                left_to_slot |= *targets;
                description.define(*targets, slot);
            } else {
                let node = self.node(&mut description, outcome);
                description.define(*targets, node);
            }
        }
        (left_to_slot != TargetSet::ALL)
            .then(|| description.finish(slot, Extent::MARKER, per_target.storage, false, salt))
    }

    fn node(&mut self, description: &mut Description, outcome: &Outcome) -> NodeId {
        match outcome {
            Outcome::Type(Resolved { view, built }) => {
                let typing = &mut self.views[*view].typing;
                description.node(&mut typing.encoder, &typing.model, built.ty)
            }
            Outcome::Absent => description.refusal("it is not defined there"),
            Outcome::Faults(faults) => description.refusal(&faults[0].explanation()),
        }
    }

    /// Equal only for types that are made alike.
    pub fn id(&mut self, resolved: &Resolved) -> u64 {
        let typing = &mut self.views[resolved.view].typing;
        typing.encoder.id(&typing.model, resolved.built.ty)
    }

    pub fn ty(&self, resolved: &Resolved) -> &Type {
        &self.views[resolved.view].typing.model[resolved.built.ty]
    }

    /// rustc's layout of a type in this build, unless it is too large.
    pub fn layout(&mut self, resolved: &Resolved) -> Option<Arc<Layout>> {
        let typing = &mut self.views[resolved.view].typing;
        typing.sizes.layout(&typing.model, resolved.built.ty, self.build).ok()
    }

    /// Lowers each variant to an IR type, and gives the id and the numbers under `target` of each
    /// record in them, sorted by id. One that is too large is left for the checks to report.
    pub fn lay_out_as_ir(
        &mut self,
        per_target: &PerTarget,
        target: &DataLayout,
    ) -> Vec<(u64, Extent, Vec<Placement>)> {
        let rules = Rules::from_datalayout(target);
        let mut lowering = Lowering::new(target);
        let mut found = Vec::new();
        for (_, outcome) in &per_target.variants {
            let Outcome::Type(Resolved { view, built }) = outcome else { continue };
            let typing = &mut self.views[*view].typing;
            let mut engine = Engine::new(&rules);
            let mut seen = Set::<TypeId>::default();
            let mut to_visit = vec![built.ty];
            while let Some(ty) = to_visit.pop() {
                to_visit.extend(typing.model[ty].parts().filter(|part| seen.insert(*part)));
                if let TypeKind::Record { .. } = typing.model[ty].kind
                    && let Ok(layout) = engine.layout(&typing.model, ty)
                    && let Ok(ir) = lowering.lower(&layout)
                {
                    let fields = ir.fields.iter().zip(layout.fields());
                    let fields =
                        fields.map(|(&(_, offset), field)| Placement { offset, size: field.size }).collect();
                    found.push((
                        typing.encoder.id(&typing.model, ty),
                        Extent::new(ir.layout.alloc_size(), ir.align),
                        fields,
                    ));
                }
            }
        }
        sort_by_key(&mut found, |(id, ..)| *id);
        found
    }
}
