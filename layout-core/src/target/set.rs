//! Sets of targets, a bit for each.

#![allow(missing_docs, reason = "it serves our own crates")]

use core::ops::{BitAnd, BitAndAssign, BitOr, BitOrAssign, Sub};

use super::Target;

const COUNT: usize = Target::all().len();

/// Some of rustc's targets. The words are written out, since the macro that uses it is not optimised.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct TargetSet(u128, u128, u128);

impl TargetSet {
    pub const NONE: Self = Self(0, 0, 0);
    pub const ALL: Self = Self(u128::MAX, u128::MAX, u128::MAX >> (384 - COUNT));
    /// The length of [`to_bytes`](Self::to_bytes).
    pub const BYTES: usize = COUNT.div_ceil(8);

    pub fn of(target: &Target) -> Self {
        let bit = 1 << (target.index() % 128);
        match target.index() / 128 {
            0 => Self(bit, 0, 0),
            1 => Self(0, bit, 0),
            _ => Self(0, 0, bit),
        }
    }

    pub fn matching(is_in: impl FnMut(&&Target) -> bool) -> Self {
        Target::all().iter().filter(is_in).collect()
    }

    pub fn contains(self, target: &Target) -> bool {
        !(self & Self::of(target)).is_empty()
    }

    pub fn is_empty(self) -> bool {
        self.0 | self.1 | self.2 == 0
    }

    pub fn first(self) -> Option<&'static Target> {
        let index = match self {
            Self(0, 0, word) => 256 + word.trailing_zeros(),
            Self(0, word, _) => 128 + word.trailing_zeros(),
            Self(word, ..) => word.trailing_zeros(),
        };
        Target::all().get(index as usize)
    }

    pub fn iter(mut self) -> impl Iterator<Item = &'static Target> {
        core::iter::from_fn(move || self.first().inspect(|first| self = self - Self::of(first)))
    }

    /// This set if `target` is in it, and otherwise all the rest.
    pub fn side_of(self, target: &Target) -> Self {
        if self.contains(target) { self } else { Self::ALL - self }
    }

    /// Bit `i % 8` of byte `i / 8` is the target at index `i`.
    pub fn to_bytes(self) -> [u8; Self::BYTES] {
        let mut bytes = [0; Self::BYTES];
        let words = [self.0.to_le_bytes(), self.1.to_le_bytes(), self.2.to_le_bytes()];
        bytes.copy_from_slice(&words.as_flattened()[..Self::BYTES]);
        bytes
    }
}

impl<'t> FromIterator<&'t Target> for TargetSet {
    fn from_iter<I: IntoIterator<Item = &'t Target>>(targets: I) -> Self {
        targets.into_iter().fold(Self::NONE, |set, target| set | Self::of(target))
    }
}

impl BitAnd for TargetSet {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0, self.1 & other.1, self.2 & other.2)
    }
}

impl BitOr for TargetSet {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0, self.1 | other.1, self.2 | other.2)
    }
}

impl Sub for TargetSet {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0, self.1 & !other.1, self.2 & !other.2)
    }
}

impl BitAndAssign for TargetSet {
    fn bitand_assign(&mut self, other: Self) {
        *self = *self & other;
    }
}

impl BitOrAssign for TargetSet {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}
