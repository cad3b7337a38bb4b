//! One type that is written in an item which could not be resolved as a whole.

use layout_core::TargetSet;
use layout_syntax::{FaultKind, ItemLocation, Outcome};

use super::Crate;
use crate::keys::{Diagnostic, Keys};

#[derive(Clone, PartialEq)]
pub enum Leaf {
    Resolved {
        /// Where a macro makes the item in several modules, each has its path and its description.
        descriptions: Vec<(String, Vec<u8>)>,
        is_unsized: bool,
        /// Some target defines it otherwise.
        varies: bool,
    },
    /// Only rustc can see it in this build, and this describes it on other targets.
    AroundSlot { description: Vec<u8>, cause: Option<String> },
    /// With the cause, if the resolver was asked.
    Unknown(Option<String>),
}

impl Default for Leaf {
    fn default() -> Self {
        Self::Unknown(None)
    }
}

impl Leaf {
    /// Why the resolver has no answer, and on the next line the fix if it knows one.
    pub fn cause(&self) -> Option<&str> {
        match self {
            Self::Resolved { .. } => None,
            Self::AroundSlot { cause, .. } | Self::Unknown(cause) => cause.as_deref(),
        }
    }

    /// What two modules' answers come to.
    fn and(mut self, other: Self) -> Self {
        match (&mut self, other) {
            (
                Self::Resolved { descriptions, is_unsized, varies },
                Self::Resolved { descriptions: more, is_unsized: other, varies: too },
            ) => {
                let clashes =
                    |(path, own): &(String, Vec<u8>)| more.iter().any(|it| it.0 == *path && it.1 != *own);
                if *is_unsized != other || descriptions.iter().any(clashes) {
                    return Self::Unknown(None);
                }
                descriptions.extend(more);
                *varies |= too;
                self
            }
            (own, other) if *own == other => self,
            (_, other) => Self::Unknown(self.cause().or(other.cause()).map(String::from)),
        }
    }
}

impl Crate {
    /// What `ty` is at every one of `locations`, and what the keys of the generic types in it find.
    pub fn leaf(
        &mut self,
        locations: &[ItemLocation],
        ty: &str,
        name: &str,
        keys: &Keys,
        hints: &str,
        named: TargetSet,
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
                    let mut found = self.check_instances(&subject, here, name, keys);
                    found.retain(|new| diagnostics.iter().all(|old: &Diagnostic| old.message != new.message));
                    diagnostics.extend(found);
                    let id = self.views.id(here);
                    let mut is_alike =
                        |there: &Outcome| matches!(there, Outcome::Type(it) if self.views.id(it) == id);
                    let varies = !per_target.variants.iter().all(|(_, there)| is_alike(there));
                    let descriptions =
                        vec![(self.views.module_path(location), self.views.describe(&per_target))];
                    Leaf::Resolved { descriptions, is_unsized: here.is_unsized(), varies }
                }
                here => {
                    let faults = if let Outcome::Faults(faults) = here { &faults[..] } else { &[] };
                    let cause =
                        faults.iter().find(|it| it.kind == FaultKind::Unknown).map(|it| it.explanation());
                    let description =
                        self.views.describe_around_slot(&per_target, layout_core::text::hash(ty));
                    match description.filter(|_| !keys.is_portable || self.is_unlisted_target) {
                        Some(description) => Leaf::AroundSlot { description, cause },
                        None => Leaf::Unknown(cause),
                    }
                }
            });
        }
        (leaves.into_iter().reduce(Leaf::and).unwrap_or_default(), diagnostics)
    }
}
