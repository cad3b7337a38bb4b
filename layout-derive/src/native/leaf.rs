//! One type that is written in an item which could not be resolved as a whole.

use layout_core::TargetSet;
use layout_syntax::{Anchor, FaultKind, Outcome};

use super::Crate;
use crate::keys::{Finding, Keys};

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
    /// What `ty` is at every one of `anchors`, and what the keys of the generic types in it find.
    pub fn leaf(
        &mut self,
        anchors: &[Anchor],
        (ty, name): (&str, &str),
        (keys, hints, named): (&Keys, &str, TargetSet),
    ) -> (Leaf, Vec<Finding>) {
        let (mut leaves, mut findings) = (Vec::new(), Vec::new());
        for anchor in anchors {
            let Some(subject) = self.worlds.written(anchor, ty, Some(hints)) else {
                return Default::default();
            };
            let survey = self.survey(&subject, keys, named);
            leaves.push(match &survey.here {
                Outcome::Type(here) if !self.is_stand_in => {
                    findings = self.judge_instances(&subject, here, name, keys);
                    let (id, is_unsized) = (self.worlds.id(here), here.is_unsized());
                    let varies = survey.variants.iter().any(|(_, there)| !matches!(there, Outcome::Type(there) if self.worlds.id(there) == id));
                    Leaf::Resolved { description: self.worlds.describe(&survey), is_unsized, varies }
                }
                here => {
                    let varies = matches!(here, Outcome::Faults(faults) if faults.iter().any(|fault| fault.kind == FaultKind::Varying));
                    let description = self.worlds.describe_around_slot(&survey, layout_core::text::hash(ty));
                    let is_assumed = keys.is_portable && !self.is_stand_in;
                    description.filter(|_| !is_assumed).map_or(Leaf::Unknown, |description| Leaf::AroundSlot { description, varies })
                }
            });
        }
        leaves.dedup();
        if leaves.len() == 1 { (leaves.remove(0), findings) } else { Default::default() }
    }
}
