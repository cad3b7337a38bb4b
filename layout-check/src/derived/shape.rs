//! The description of one type, and how each kind of type gets one.

use layout_core::record::Extent;
use layout_core::rules::EnumValues;
use layout_core::scalar::Scalar;
use layout_core::text;
use layout_core::{Align, Size};

use super::encoding::{Encoded, header};
use super::this_build::{self, real_extent};
use super::{Claim, Site, Slot};

/// It is a number, or arrays of one, and only the way it is written can say which.
pub(super) const UNNAMED: u8 = 1;
/// It holds something that has no defined layout, or not the one we worked out.
pub(super) const UNDEFINED: u8 = 1 << 1;
/// A type in it fails the build with its own error.
pub(super) const REPORTED: u8 = 1 << 2;
/// It holds a generic type whose claims wait for its arguments.
pub(super) const PENDING: u8 = 1 << 3;
/// A type in it has a slot, so that only a walk can tell what is known of it.
pub(super) const HAS_SLOTS: u8 = 1 << 4;
/// A type in it is not defined alike on every target.
pub(super) const VARIES: u8 = 1 << 5;
/// `Option` of it is guaranteed to be laid out like it.
pub(super) const NEVER_ZERO: u8 = 1 << 6;
/// The flags that a record takes from its fields.
pub(super) const INHERITED: u8 = UNDEFINED | REPORTED | PENDING | HAS_SLOTS | VARIES;

/// A type, as far as it is known.
#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub(super) kind: ShapeKind,
    /// Its size and alignment in this build.
    pub(super) extent: Extent,
    pub(super) flags: u8,
    /// How many calls deep a walk of it goes.
    pub(super) depth: usize,
    /// Equal only for equal shapes, so that a walk visits a shared type once.
    pub(super) id: u64,
    /// Where its check failed, if it did.
    pub(super) fault: Option<Site>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum ShapeKind {
    Scalar(Scalar),
    Atomic(Scalar),
    /// The tag of a `repr(C)` enum with these values.
    CEnum(&'static EnumValues),
    Marker,
    Array(&'static Shape, u64),
    /// A type of the standard library, by name, that is laid out as its parameter.
    Wrapper(&'static str, &'static Shape),
    Described(Described),
    /// Only this build's size and alignment are known.
    Opaque,
    Undefined(Undefined),
    /// What `assert_layout!` claims of a type with this name.
    Asserted(Slot, &'static str, &'static [Claim<'static>]),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Described {
    pub(super) bytes: Encoded<'static>,
    pub(super) slots: &'static [Slot],
    /// Tells these slots from all others; 0 where there are none.
    pub(super) slots_id: u64,
    /// It has type or const parameters, so whatever holds it checks it.
    pub(super) is_generic: bool,
    /// rustc's size, alignment and offsets, as far as it tells them and they are not confirmed yet.
    pub(super) real: &'static [usize],
    pub(super) claims: &'static [Claim<'static>],
}

/// Why a type has no layout that we can use.
#[derive(Clone, Copy, Debug)]
pub(super) enum Undefined {
    NotDerived,
    /// It is not derived, and its definition could not be read for this cause.
    Unread(&'static str),
    WidePointer,
    NoNiche,
    TooLarge,
    /// `as` or `aliases` gave it this shape, which has another size or alignment.
    WrongHint(&'static Shape),
}

impl Shape {
    pub const MARKER: Self = Self::leaf(ShapeKind::Marker, Extent::MARKER, 0, 1);
    /// For a type whose derive failed, so that its users add no errors of their own.
    pub const REPORTED: Self = Self::leaf(ShapeKind::Marker, Extent::MARKER, REPORTED, 2);

    const fn leaf(kind: ShapeKind, extent: Extent, flags: u8, id: u64) -> Self {
        Self { kind, extent, flags, depth: 1, id, fault: None }
    }

    const fn undefined(why: Undefined, extent: Extent) -> Self {
        Self::leaf(ShapeKind::Undefined(why), extent, UNDEFINED, 3)
    }

    /// A type that the macro resolved.
    pub const fn resolved(bytes: &'static [u8]) -> Self {
        let encoded = Encoded(bytes);
        let described =
            Described { bytes: encoded, slots: &[], slots_id: 0, is_generic: false, real: &[], claims: &[] };
        let Some(align) = Align::from_bytes(1 << bytes[header::ALIGN]) else { return Self::REPORTED };
        Self {
            kind: ShapeKind::Described(described),
            extent: Extent::new(Size::from_bytes(encoded.long(header::SIZE)), align),
            flags: if encoded.varies() { VARIES } else { 0 }
                | if bytes[header::NEVER_ZERO] != 0 { NEVER_ZERO } else { 0 },
            depth: bytes[header::DEPTH] as usize,
            id: encoded.long(header::ID),
            fault: None,
        }
    }

    /// `self`, with the types that its description leaves to rustc.
    pub const fn with_slots(mut self, mut slots: &'static [Slot]) -> Self {
        let ShapeKind::Described(mut described) = self.kind else { return self };
        described.slots = slots;
        let own_depth = self.depth;
        while let [Slot(shape, written_as), rest @ ..] = slots {
            self.flags |= HAS_SLOTS | shape.flags & INHERITED;
            if !matches!(
                written_as,
                super::WrittenAs::Unknown(_) | super::WrittenAs::Literal | super::WrittenAs::Scalar(_)
            ) {
                // It may lead to a type that the macro resolved.
                self.flags |= VARIES;
            }
            if own_depth + shape.depth > self.depth + 1 {
                self.depth = own_depth + shape.depth - 1;
            }
            self.id = mix(self.id, shape.id);
            slots = rest;
        }
        described.slots_id = self.id;
        self.kind = ShapeKind::Described(described);
        self
    }

    /// `self`, whose one slot is what it is in this build.
    pub const fn around_slot(self, slot: &'static [Slot; 1]) -> Self {
        let shape = self.with_slots(slot);
        Self { extent: slot[0].0.extent, flags: shape.flags | slot[0].0.flags & NEVER_ZERO, ..shape }
    }

    /// `self`, whose derive has failed the build.
    pub const fn reported(mut self) -> Self {
        self.flags |= if cfg!(target_layout_unchecked) { 0 } else { REPORTED };
        self
    }

    /// A scalar that no alias can disguise.
    pub const fn scalar(scalar: Scalar) -> Self {
        Self::leaf(ShapeKind::Scalar(scalar), this_build::RUSTC.scalar(scalar), 0, 16 + scalar as u64)
    }

    pub const fn number(scalar: Scalar) -> Self {
        Self { flags: UNNAMED, ..Self::scalar(scalar) }
    }

    /// An atomic that holds `plain`, which is a scalar or a number.
    pub const fn atomic(plain: Self) -> Self {
        let ShapeKind::Scalar(scalar) = plain.kind else { return plain };
        Self {
            kind: ShapeKind::Atomic(scalar),
            extent: this_build::RUSTC.atomic(scalar),
            id: 64 + scalar as u64,
            ..plain
        }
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

    pub const fn c_enum(values: &'static EnumValues) -> Self {
        Self::leaf(
            ShapeKind::CEnum(values),
            this_build::RUSTC.scalar(this_build::RUSTC.enum_tag(values)),
            0,
            4,
        )
    }

    pub const fn array(element: &'static Self, len: usize) -> Self {
        let Ok(extent) = element.extent.array(len as u64, &this_build::RUSTC.records) else {
            return Self::undefined(Undefined::TooLarge, Extent::MARKER);
        };
        let shape = element.around(ShapeKind::Array(element, len as u64), len as u64);
        Self { extent, flags: shape.flags & !NEVER_ZERO, ..shape }
    }

    /// A wrapper that passes on its parameter's niche.
    pub const fn wrapper(name: &'static str, inner: &'static Self) -> Self {
        inner.around(ShapeKind::Wrapper(name, inner), u64::MAX)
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

    const fn around(&self, kind: ShapeKind, salt: u64) -> Self {
        Self { kind, id: mix(mix(5, self.id), salt), depth: self.depth + 1, fault: None, ..*self }
    }

    /// A field of type `T` marked `opaque`.
    pub const fn opaque<T>() -> Self {
        let extent = real_extent::<T>();
        Self::leaf(ShapeKind::Opaque, extent, 0, mix(mix(6, extent.size.bytes()), extent.align.bytes()))
    }

    /// A field of type `T` that is to be laid out as `declared_as`.
    pub const fn declared_as<T>(declared_as: &'static Self) -> Self {
        let real = real_extent::<T>();
        let claimed = &declared_as.extent;
        let agrees = real.size.bytes() == claimed.size.bytes() && real.align.bytes() == claimed.align.bytes();
        if agrees || declared_as.flags & (UNDEFINED | REPORTED) != 0 {
            return *declared_as;
        }
        Self::undefined(Undefined::WrongHint(declared_as), real)
    }

    pub const fn not_derived<T>() -> Self {
        Self::undefined(Undefined::NotDerived, real_extent::<T>())
    }

    /// `self` or, if the type has no `TargetLayout` impl, a refusal with this cause.
    pub const fn unless_derived(&self, cause: &'static str) -> Self {
        match self.kind {
            ShapeKind::Undefined(Undefined::NotDerived) => {
                Self::undefined(Undefined::Unread(cause), self.extent)
            }
            _ => *self,
        }
    }

    /// The shape with the description for the module that has this `module_path!`. Each path in
    /// `descriptions` lacks the crate's name.
    pub const fn by_module(module: &str, mut descriptions: &'static [(&'static str, &'static [u8])]) -> Self {
        let (_, below) = module.split_at(text::split_once(module, b':').0.len());
        while let [(path, description), rest @ ..] = descriptions {
            if text::equal(path, below) {
                return Self::resolved(description);
            }
            descriptions = rest;
        }
        let cause = "a macro makes it in several modules, and this one is not among those that can be read";
        Self::undefined(Undefined::Unread(cause), Extent::MARKER)
    }

    /// `self`, unless the type has no `TargetLayout` impl.
    pub const fn or(&'static self, otherwise: &'static Self) -> &'static Self {
        if matches!(self.kind, ShapeKind::Undefined(Undefined::NotDerived)) { otherwise } else { self }
    }
}

const MIX_FACTOR: u128 = 0x9E37_79B9_7F4A_7C15;

/// Hashes `value` into `state`.
pub const fn mix(state: u64, value: u64) -> u64 {
    let product = (state ^ value.rotate_left(32) ^ 0x5851_F42D_4C95_7F2D) as u128 * MIX_FACTOR;
    (product >> 64) as u64 ^ product as u64
}
