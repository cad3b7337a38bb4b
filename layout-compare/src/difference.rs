//! A finding on its way out from the part that it is about to the item that has that part.

use std::sync::Arc;

use layout_model::{Layout, Unresolved, UnresolvedKind};

use crate::{Cause, Fact, Finding, Level, Side, Site, Step, Subject};

#[derive(Clone, Debug)]
pub(crate) struct Difference {
    pub cause: Cause,
    /// Innermost first.
    pub steps: Vec<Step>,
    /// Rust's, then C's. A side with no site yet gets its item's.
    pub sides: [Side; 2],
}

pub(crate) type Found = Option<Difference>;

impl Difference {
    pub fn new(cause: Cause) -> Self {
        Self { cause, steps: Vec::new(), sides: Default::default() }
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
        Self::between(cause, crate::class::describe(rust), crate::class::describe(c))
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
    pub fn within(mut self, step: Step) -> Self {
        self.steps.push(step);
        for side in &mut self.sides {
            side.site = Site::default();
        }
        self
    }

    pub fn at(mut self, rust: Site, c: Site) -> Self {
        self.sides[0].site = rust;
        self.sides[1].site = c;
        self
    }

    pub fn into_finding(mut self, item: Arc<Subject>, is_strict: bool) -> Finding {
        let level = match self.level() {
            Level::Warning if is_strict => Level::Mismatch,
            level => level,
        };
        self.steps.reverse();
        let Self { cause, steps: member, sides } = self;
        Finding {
            item,
            member,
            cause,
            level,
            sides,
            may_follow: false,
            comes_from: None,
            held_by: Vec::new(),
        }
    }
}

/// The first of the gravest.
pub(crate) fn gravest(all: impl IntoIterator<Item = Difference>) -> Option<Difference> {
    all.into_iter().min_by_key(Difference::level)
}
