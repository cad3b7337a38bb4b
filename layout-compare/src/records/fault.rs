//! A difference between two layouts, while it still refers to them.

use layout_model::{Field, Layout, LayoutKind};

use super::Worst;
use crate::class::kind_in_words;
use crate::difference::Difference;
use crate::{Cause, Fact, Level, Site, Step, names};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Fault<'a> {
    pub cause: Cause,
    /// The Rust record whose member is at fault.
    pub record: Option<&'a Layout>,
    pub rust: FaultSide<'a>,
    pub c: FaultSide<'a>,
    /// Causes sort before what follows from them.
    pub(super) order: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FaultSide<'a> {
    /// The type that differs. A side that lacks the member has none.
    pub layout: Option<&'a Layout>,
    /// The innermost member that leads to that type, and that member's offset.
    pub member: Option<&'a Field>,
    pub offset: u64,
    /// The outermost member that leads to it.
    pub field: Option<&'a Field>,
}

/// A member, and its offset in the record that is being compared.
pub(super) type Placed<'a> = Option<(&'a Field, u64)>;

/// A member at its own offset.
pub(super) fn placed(field: &Field) -> Placed<'_> {
    Some((field, field.start()))
}

impl<'a> Fault<'a> {
    pub(super) fn new(
        cause: Cause,
        rust: impl Into<Option<&'a Layout>>,
        c: impl Into<Option<&'a Layout>>,
    ) -> Self {
        let side = |layout| FaultSide { layout, ..FaultSide::default() };
        Self { cause, record: None, rust: side(rust.into()), c: side(c.into()), order: u64::MAX }
    }

    /// Names the members that it is about, unless it names deeper ones already.
    pub(super) fn about(mut self, ours: Placed<'a>, theirs: Placed<'a>) -> Self {
        if self.rust.member.is_some() || self.c.member.is_some() {
            return self;
        }
        for (side, member) in [(&mut self.rust, ours), (&mut self.c, theirs)] {
            if let Some((field, offset)) = member {
                side.member = Some(field);
                side.offset = offset;
            }
        }
        self
    }

    /// Makes a fault of a member one of the Rust `record` that holds the member.
    pub(super) fn within(
        mut self,
        record: &'a Layout,
        ours: Option<&'a Field>,
        theirs: Option<&'a Field>,
        order: u64,
    ) -> Self {
        self.record.get_or_insert(record);
        self.rust.field = ours;
        self.c.field = theirs;
        self.order = order;
        self
    }

    /// Whether it is at most a warning.
    pub fn is_warning(&self) -> bool {
        !self.cause.level().fails()
    }

    /// Whether a private name on the Rust member excuses it.
    pub(super) fn is_about_storage(&self) -> bool {
        matches!(self.cause, Cause::StandIn | Cause::BitStorage | Cause::Boundary)
    }

    /// Mismatches sort before warnings, and causes before their effects.
    pub(super) fn rank(&self) -> (Level, u64) {
        (self.cause.level(), self.order)
    }

    /// Whether it is in a type that `root`, the compared Rust type, holds.
    pub fn is_nested_in(&self, root: &Layout) -> bool {
        self.record.is_some_and(|record| record.address() != root.address())
    }

    /// The compared type's own field at fault: Rust's, or else C's.
    pub fn field(&self) -> Option<&'a Field> {
        self.rust.field.or(self.c.field)
    }

    /// The same as plain data. `root` is the Rust type that was compared.
    pub fn to_difference(self, root: &Layout) -> Difference {
        let kinds = [self.rust.kind(), self.c.kind()];
        let cause = match self.cause {
            Cause::Size if kinds[0] != kinds[1] => Cause::SizeAndKind,
            Cause::StandIn if kinds[0] == kinds[1] => Cause::StandInOfOneKind,
            cause => cause,
        };
        let mut difference =
            Difference::between(cause, self.rust.value(self.cause), self.c.value(self.cause));
        for (side, kind) in difference.sides.iter_mut().zip(kinds) {
            side.kind = kind;
        }
        difference.steps.extend(self.step(root));
        let rust = self.rust.member.map(Site::of_rust_field);
        let c = self.c.member.map(Site::of_c_field);
        difference.at(rust.unwrap_or_default(), c.unwrap_or_default())
    }

    fn step(&self, root: &Layout) -> Option<Step> {
        let field = self.field()?.name.clone();
        let c_name = self.c.member.map_or("", |member| &member.name);
        let name = self.rust.member.map_or(c_name, |member| &member.name);
        let record = self.record.filter(|_| self.is_nested_in(root)).map(|record| record.name.clone());
        let is_renamed = !c_name.is_empty() && !names::alike(name, c_name);
        Some(Step::Member { field, record, name: name.into(), c_name: is_renamed.then(|| c_name.into()) })
    }
}

impl FaultSide<'_> {
    fn kind(&self) -> Fact {
        self.layout.map_or(Fact::None, |layout| kind_in_words(layout).into())
    }

    /// What this side has, of the thing that `cause` is about.
    fn value(&self, cause: Cause) -> Fact {
        let Some(layout) = self.layout else { return Fact::None };
        let size = layout.size.bytes();
        match (cause, &layout.kind) {
            (Cause::Offset | Cause::Missing, _) => self.offset.into(),
            (Cause::Size, _) if self.member.is_some_and(|member| member.size != layout.size) => {
                Fact::ElementBytes(size)
            }
            (Cause::Size, _) => Fact::bytes(size),
            (Cause::Extra, _) => Fact::Extent(size, self.offset),
            (Cause::Align, _) => layout.align.bytes().into(),
            (Cause::Length, LayoutKind::Array { len, .. }) => Fact::Count(*len, "element"),
            _ => self.kind(),
        }
    }
}

/// The fault to report first. A tie goes to `a`.
pub(super) fn worse<'a>(a: Worst<'a>, b: Worst<'a>) -> Worst<'a> {
    match (&a, &b) {
        (Some(first), Some(second)) if second.rank() < first.rank() => b,
        _ => a.or(b),
    }
}

pub(super) fn is_mismatch(worst: &Worst<'_>) -> bool {
    worst.is_some_and(|fault| !fault.is_warning())
}

pub(super) fn differ<'a>(cause: Cause, ours: &'a Layout, theirs: &'a Layout) -> Worst<'a> {
    Some(Fault::new(cause, ours, theirs))
}
