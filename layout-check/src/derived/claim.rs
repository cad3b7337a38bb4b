//! What the keys of `#[layout(…)]` ask for.

use layout_core::record::{Extent, Placement};

use super::Slot;

#[derive(Clone, Copy, Debug)]
pub enum Claim<'a> {
    /// rustc and C agree on the layout.
    Abi(Targets<'a>),
    /// `target`: the layout there is this build's.
    Same(Targets<'a>),
    /// `target` with `exact`: so are the alignment and the byte order.
    Exact(Targets<'a>),
    /// `expect`: the size, the alignment and some offsets.
    Expect(Targets<'a>, Option<u64>, Option<u64>, &'a [Offset<'a>]),
    NoPadding(Targets<'a>),
    /// `same_as`: the other type, and its name.
    SameAs(Targets<'a>, Slot, &'a str),
    /// `pins`, which only the macro can check, on a type that the macro could not resolve.
    UncheckedPins,
}

#[derive(Clone, Copy, Debug)]
pub enum Targets<'a> {
    Build,
    /// The bytes of a `TargetSet`.
    Table(&'a [u8]),
    /// The string, and where the macro has them, the layouts of the type's IR, sorted by id.
    Datalayout(&'a str, &'a [LaidOut<'a>]),
}

/// A record's numbers, as its IR type has them.
#[derive(Clone, Copy, Debug)]
pub struct LaidOut<'a> {
    pub id: u64,
    pub extent: Extent,
    pub fields: &'a [Placement],
}

/// An entry of `offsets(…)`: a field's name, its offset, and the entry's place among all the type's.
#[derive(Clone, Copy, Debug)]
pub struct Offset<'a>(pub &'a str, pub u64, pub u32);

impl Offset<'_> {
    /// In the place of the entry's number: a fault is reported at the field itself.
    pub const AT_FIELD: u32 = u32::MAX;
}

impl<'a> Claim<'a> {
    pub(super) const fn targets(&self) -> Targets<'a> {
        match *self {
            Self::Abi(targets)
            | Self::Same(targets)
            | Self::Exact(targets)
            | Self::Expect(targets, ..)
            | Self::NoPadding(targets)
            | Self::SameAs(targets, ..) => targets,
            Self::UncheckedPins => Targets::Build,
        }
    }
}
