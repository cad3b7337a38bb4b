//! One type that is written in an item which could not be resolved as a whole.

use layout_core::TargetSet;
use layout_syntax::{FaultKind, ItemLocation, Outcome};

use super::Crate;
use crate::keys::{Diagnostic, Keys};

#[derive(Clone, Default, PartialEq)]
pub enum Leaf {
    Resolved {
        description: Vec<u8>,
        is_unsized: bool,
        /// Some target defines it otherwise.
        varies: bool,
    },
    /// Only rustc can see it in this build, and this describes it on other targets.
    AroundSlot { description: Vec<u8>, varies: bool },
    #[default]
    Unknown,
}

impl Crate {
    /// What `ty` is at every one of `locations`, and what the keys of the generic types in it find.
    pub fn leaf(
        &mut self,
        locations: &[ItemLocation],
        (ty, name): (&str, &str),
        (keys, hints, named): (&Keys, &str, TargetSet),
    ) -> (Leaf, Vec<Diagnostic>) {
        let mut leaves = Vec::new();
        let mut diagnostics = Vec::new();
        for location in locations {
            let Some(subject) = self.views.written(location, ty, Some(hints)) else {
                return Default::default();
            };
            let per_target = self.per_target(&subject, keys, named);
            leaves.push(match &per_target.here {
                Outcome::Type(here) if !self.is_unlisted_target => {
                    diagnostics = self.check_instances(&subject, here, name, keys);
    let id = self.views.id(here);
    let is_unsized = here.is_unsized();
                    let varies = per_target.variants.iter().any(|(_, there)| !matches!(there, Outcome::Type(there) if self.views.id(there) == id));
                    Leaf::Resolved { description: self.views.describe(&per_target), is_unsized, varies }
                }
                here => {
                    let varies = matches!(here, Outcome::Faults(faults) if faults.iter().any(|fault| fault.kind == FaultKind::Varying));
                    let description = self.views.describe_around_slot(&per_target, layout_core::text::hash(ty));
                    let is_assumed = keys.is_portable && !self.is_unlisted_target;
                    description.filter(|_| !is_assumed).map_or(Leaf::Unknown, |description| Leaf::AroundSlot { description, varies })
                }
            });
        }
        leaves.dedup();
        if leaves.len() == 1 { (leaves.remove(0), diagnostics) } else { Default::default() }
    }
}
