//! The description of one type, and how each kind of type but a record gets one.

use super::facts::{self, DOUBTFUL, Flags, NEVER_ZERO, Proofs, REPORTED, UNDEFINED, UNNAMED};
use super::this_build::{self, real_extent};
use super::{Claim, Hint};
use layout_core::record::{Extent, TooLarge};
use layout_core::rules::EnumValues;
use layout_core::scalar::Scalar;

/// A type as this build sees it.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub(super) kind: Kind,
    /// Its real size and alignment.
    pub(super) extent: Extent,
    /// These take each number at face value; a field's hint narrows them.
    pub(super) proofs: Proofs,
    pub(super) flags: Flags,
    /// The code of the number that it is, under any arrays.
    pub(super) code: u8,
    /// Equal only for equal shapes, so that a walk visits a shared type once.
    pub(super) id: u64,
    /// Where its check failed: 1 for the type's name, and then its fields. 0 if it passed.
    pub(super) fault: u32,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Kind {
    Scalar(Scalar),
    Atomic(Scalar),
    /// The tag of a `repr(C)` enum with these values.
    CEnum(&'static EnumValues<'static>),
    Marker,
    Array(&'static Shape, u64),
    /// A type of the standard library, by name, that is laid out as its parameter.
    Wrapper(&'static str, &'static Shape),
    Record(Record),
    /// Only this build's size and alignment are known.
    Opaque,
    Undefined(Undefined),
    /// What `assert_layout!` or the module attribute claims of a type: its shape, its hint, its
    /// name, the claims, and the first and the number of the sites that are its fields.
    Asserted(&'static Shape, &'static Hint, &'static str, &'static [Claim], (u32, u32)),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Record {
    /// An encoded `Head`.
    pub(super) head: u64,
    /// Its name, then each field's name and type.
    pub(super) text: &'static str,
    pub(super) codes: &'static [u8],
    /// Empty for a tight struct, whose fields are known by their codes and sizes.
    pub(super) fields: &'static [&'static Shape],
    pub(super) sizes: &'static [u8],
    /// From `offset_of!`. Empty where rustc does not tell.
    pub(super) offsets: &'static [usize],
    /// One a field, or none if no code asks for one.
    pub(super) hints: &'static [Hint],
    pub(super) claims: &'static [Claim],
}

/// Why a type has no layout that we can use.
#[derive(Clone, Copy, Debug)]
pub(super) enum Undefined {
    NotDerived,
    WidePointer,
    NoNiche,
    TooLarge,
    /// `as` or `aliases` gave it this shape, which has another size or alignment.
    WrongStandIn(&'static Shape),
}

impl Shape {
    pub const MARKER: Self = Self::leaf(Kind::Marker, Extent::MARKER, Proofs::ALL, 0, 1);
    /// For a type whose derive failed, so that its users add no errors of their own.
    pub const REPORTED: Self = Self::leaf(Kind::Marker, Extent::MARKER, Proofs::NONE, REPORTED, 2);

    const fn leaf(kind: Kind, extent: Extent, proofs: Proofs, flags: Flags, id: u64) -> Self {
        Self { kind, extent, proofs, flags: flags | facts::LEAF, code: 0, id, fault: 0 }
    }

    const fn undefined(why: Undefined, extent: Extent) -> Self {
        Self::leaf(Kind::Undefined(why), extent, Proofs::NONE, UNDEFINED, 3)
    }

    /// A scalar that no alias can disguise.
    pub const fn scalar(scalar: Scalar) -> Self {
        let extent = this_build::RUSTC.scalar(scalar);
        Self::leaf(Kind::Scalar(scalar), extent, facts::SCALARS[scalar as usize], 0, 16 + scalar as u64)
    }

    pub const fn number(scalar: Scalar) -> Self {
        Self {
            flags: UNNAMED | facts::LEAF,
            code: super::encoding::scalar_code(scalar),
            ..Self::scalar(scalar)
        }
    }

    /// An atomic that holds `plain`, which is a scalar or a number.
    pub const fn atomic(plain: Self) -> Self {
        let Kind::Scalar(scalar) = plain.kind else { return plain };
        let (extent, proofs) = (this_build::RUSTC.atomic(scalar), Proofs::of_atomic(scalar));
        Self { kind: Kind::Atomic(scalar), extent, proofs, id: 64 + scalar as u64, ..plain }
    }

    /// The pointer `P`, which may turn out to be wide.
    pub const fn pointer<P>() -> Self {
        if size_of::<P>() == size_of::<usize>() {
            Self::scalar(Scalar::Pointer)
        } else {
            Self::undefined(Undefined::WidePointer, real_extent::<P>())
        }
    }

    pub const fn never_zero(mut self) -> Self {
        self.flags |= NEVER_ZERO;
        self
    }

    pub const fn c_enum(values: &'static EnumValues<'static>) -> Self {
        let extent = this_build::RUSTC.scalar(this_build::RUSTC.enum_tag(values));
        Self::leaf(Kind::CEnum(values), extent, Proofs::of_enum(values), 0, 4)
    }

    pub const fn array(element: &'static Self, len: u64) -> Self {
        let Ok::<_, TooLarge>(extent) = element.extent.array(len, &this_build::RUSTC.records) else {
            return Self::undefined(Undefined::TooLarge, Extent::MARKER);
        };
        let mut shape = element.around(Kind::Array(element, len), len);
        shape.extent = extent;
        shape.flags &= !NEVER_ZERO;
        if extent.size.bytes() >= facts::FITS_EVERYWHERE || len >= facts::FITS_EVERYWHERE {
            shape.proofs.0 &= facts::with_room_for(extent.size.bytes(), len).0;
        }
        shape
    }

    /// A wrapper that passes on its parameter's niche.
    pub const fn wrapper(name: &'static str, inner: &'static Self) -> Self {
        inner.around(Kind::Wrapper(name, inner), u64::MAX)
    }

    /// A wrapper that allows any bytes, or changes them behind a shared reference.
    pub const fn cell(name: &'static str, inner: &'static Self) -> Self {
        let mut shape = Self::wrapper(name, inner);
        shape.flags &= !NEVER_ZERO;
        shape
    }

    /// `O`, which is `Option` of `inner`.
    pub const fn option<O>(inner: &'static Self) -> Self {
        if inner.flags & (NEVER_ZERO | UNDEFINED | REPORTED) == 0 {
            return Self::undefined(Undefined::NoNiche, real_extent::<O>());
        }
        Self::cell("Option", inner)
    }

    const fn around(&self, kind: Kind, salt: u64) -> Self {
        Self { kind, id: mix(mix(5, self.id), salt), flags: facts::one_deeper(self.flags), fault: 0, ..*self }
    }

    /// A field of type `T` marked `opaque`.
    pub const fn opaque<T>() -> Self {
        let extent = real_extent::<T>();
        let here = Proofs::both(facts::BUILD_C);
        Self::leaf(
            Kind::Opaque,
            extent,
            here,
            DOUBTFUL | facts::PADDED,
            mix(mix(6, extent.size.bytes()), extent.align.bytes()),
        )
    }

    /// A field of type `T` that is to be laid out as `stand_in`.
    pub const fn stand_in<T>(stand_in: &'static Self) -> Self {
        let real = real_extent::<T>();
        let agrees = real.size.bytes() == stand_in.extent.size.bytes()
            && real.align.bytes() == stand_in.extent.align.bytes();
        if agrees || stand_in.flags & (UNDEFINED | REPORTED) != 0 {
            return *stand_in;
        }
        Self::undefined(Undefined::WrongStandIn(stand_in), real)
    }

    pub const fn not_derived<T>() -> Self {
        Self::undefined(Undefined::NotDerived, real_extent::<T>())
    }

    /// `self`, unless the type has no `TargetLayout` impl.
    pub const fn or(&'static self, otherwise: &'static Self) -> &'static Self {
        if matches!(self.kind, Kind::Undefined(Undefined::NotDerived)) { otherwise } else { self }
    }

    /// `self`, but quiet if one of `earlier` has failed the build already.
    pub const fn unless(mut self, mut earlier: &[&Self]) -> Self {
        while let [shape, rest @ ..] = earlier {
            if shape.flags & REPORTED != 0 {
                (self.flags, self.fault) = (self.flags | REPORTED, 0);
            }
            earlier = rest;
        }
        self
    }

    pub(super) const fn too_large() -> Self {
        Self::undefined(Undefined::TooLarge, Extent::MARKER)
    }
}

const MIX_FACTOR: u128 = 0x9E37_79B9_7F4A_7C15;

/// Hashes `value` into `state`.
pub(super) const fn mix(state: u64, value: u64) -> u64 {
    let product = (state ^ value.rotate_left(32) ^ 0x5851_F42D_4C95_7F2D) as u128 * MIX_FACTOR;
    (product >> 64) as u64 ^ product as u64
}
