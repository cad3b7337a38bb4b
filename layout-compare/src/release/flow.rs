//! Which way a value goes. A type may allow more values where they only come in, and fewer where they only go out.

use crate::difference::{Difference, Found};
use crate::{Cause, Fact};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Chance {
    Never,
    /// The types allow it, and do not show that it happens.
    Maybe,
    Surely,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Flow {
    /// From an old program to the new library.
    pub inward: Chance,
    pub outward: Chance,
}

impl Flow {
    pub const OUT: Self = Self { inward: Chance::Never, outward: Chance::Surely };
    pub const BOTH: Self = Self { inward: Chance::Surely, outward: Chance::Surely };

    pub fn or(self, other: Self) -> Self {
        Self { inward: self.inward.max(other.inward), outward: self.outward.max(other.outward) }
    }

    /// That of the arguments of a function that has this flow.
    pub fn reversed(self) -> Self {
        Self { inward: self.outward, outward: self.inward }
    }

    /// That of what a pointer lets its receiver write to.
    pub fn writable(self) -> Self {
        self.or(Self { inward: Chance::Maybe, outward: Chance::Maybe })
    }

    /// The new type lacks a value that the old one had.
    pub fn without(self, value: &str) -> Found {
        let cause = [None, Some(Cause::ValueMayBeGone), Some(Cause::ValueGone)][self.inward as usize]?;
        Some(Difference::between(cause, Fact::None, value))
    }

    /// The new type has a value that the old one lacked.
    pub fn with(self, value: &str) -> Found {
        let cause = [None, Some(Cause::ValueMayBeAdded), Some(Cause::ValueAdded)][self.outward as usize]?;
        Some(Difference::between(cause, value, Fact::None))
    }
}
