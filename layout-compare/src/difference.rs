//! A finding on its way out from the part that it is about to the item that has that part.

use std::sync::Arc;

use layout_model::collections::sort_by_key;
use layout_model::{Layout, Unresolved, UnresolvedKind};

use crate::limits::FINDINGS_PER_PART;
use crate::{Cause, Fact, Finding, Level, Side, Site, Step, Subject};

#[derive(Clone, Debug)]
pub(crate) struct Difference {
    pub cause: Cause,
    /// Innermost first.
    pub steps: Vec<Step>,
    /// Rust's, then C's. A side with no site yet gets its item's.
    pub sides: [Side; 2],
    /// As [`Finding::origin`].
    pub origin: Option<String>,
    /// The other faults of the same part. They are kept so that accepting one hides no other.
    pub also: Vec<Difference>,
}

pub(crate) type Found = Option<Difference>;

impl Difference {
    pub fn new(cause: Cause) -> Self {
        Self { cause, steps: Vec::new(), sides: Default::default(), origin: None, also: Vec::new() }
    }

    pub fn between(cause: Cause, rust: impl Into<Fact>, c: impl Into<Fact>) -> Self {
        let side = |value| Side { value, ..Side::default() };
        Self { sides: [side(rust.into()), side(c.into())], ..Self::new(cause) }
    }

    pub fn in_rust(cause: Cause, value: impl Into<Fact>) -> Self {
        Self::between(cause, value, Fact::None)
    }

    pub fn in_c(cause: Cause, value: impl Into<Fact>) -> Self {
        Self::between(cause, Fact::None, value)
    }

    /// Two types, each described by its kind and its name.
    pub fn of_types(cause: Cause, rust: &Layout, c: &Layout) -> Self {
        let origin = rust.identifiers.first().cloned();
        Self { origin, ..Self::between(cause, crate::class::describe(rust), crate::class::describe(c)) }
    }

    /// The refusal for something that is not known on C's side.
    pub fn unresolved_in_c(cause: &Unresolved) -> Self {
        match cause.kind {
            UnresolvedKind::Unrecorded => Self::new(Cause::Unrecorded),
            _ => Self::in_c(Cause::UnresolvedInC, &*cause.reason),
        }
    }

    pub fn level(&self) -> Level {
        self.cause.level()
    }

    /// The same difference, seen from what holds its subject.
    pub fn within(self, step: Step) -> Self {
        self.each(&|own| own.steps.push(step.clone())).at(Site::default(), Site::default())
    }

    pub fn at(self, rust: Site, c: Site) -> Self {
        self.each(&|own| (own.sides[0].site, own.sides[1].site) = (rust.clone(), c.clone()))
    }

    /// Says that it lies in the Rust type with this name, unless it lies in one further in.
    pub fn in_type(self, name: &str) -> Self {
        self.each(&|own| own.origin = own.origin.take().or_else(|| Some(name.into())))
    }

    fn each(mut self, change: &dyn Fn(&mut Self)) -> Self {
        change(&mut self);
        self.also.iter_mut().for_each(change);
        self
    }

    /// Adds itself to a list, and then the others that it carries.
    pub fn add_to(mut self, list: &mut Vec<Self>) {
        let mut also = std::mem::take(&mut self.also);
        list.push(self);
        list.append(&mut also);
    }

    pub fn into_finding(mut self, item: Arc<Subject>, is_strict: bool) -> Finding {
        let level = match self.level() {
            Level::Warning | Level::Note if is_strict => Level::Mismatch,
            level => level,
        };
        self.steps.reverse();
        let Self { cause, steps: member, sides, origin, .. } = self;
        Finding {
            item,
            member,
            cause,
            level,
            sides,
            origin,
            may_follow: false,
            comes_from: None,
            held_by: Vec::new(),
        }
    }
}

/// The first of the gravest, which carries the others that fail.
pub(crate) fn gravest(differences: impl IntoIterator<Item = Difference>) -> Found {
    let mut all = Vec::new();
    for difference in differences {
        difference.add_to(&mut all);
    }
    if all.is_empty() { None } else { Some(gravest_of_some(all)) }
}

/// The same for two that may not have been found.
pub(crate) fn graver(a: Found, b: Found) -> Found {
    match (a, b) {
        (Some(a), Some(b)) => gravest([a, b]),
        (found, None) | (None, found) => found,
    }
}

fn gravest_of_some(mut also: Vec<Difference>) -> Difference {
    sort_by_key(&mut also, Difference::level);
    let first = also.remove(0);
    also.retain(|other| other.level().fails());
    if also.len() > FINDINGS_PER_PART {
        also.truncate(FINDINGS_PER_PART - 1);
        also.push(Difference::in_rust(Cause::TooManyFindings, FINDINGS_PER_PART as u64));
    }
    Difference { also, ..first }
}
