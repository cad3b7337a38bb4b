//! How a value of one type becomes a value of another, and whether two types are the same.
//!
//! ```
//! use layout_core::DataLayout;
//! use layout_core::cast::Cast;
//! use layout_core::fold::Signedness::Signed;
//! use layout_core::ir::Type;
//!
//! let cast = Cast::between(Type::PTR, Signed, Type::Int(32), Signed).unwrap();
//! assert_eq!(cast, Cast::PtrToInt);
//! assert!(cast.keeps_bits(Type::PTR, Type::Int(32), &DataLayout::parse("e-p:32:32")?));
//! assert!(!cast.keeps_bits(Type::PTR, Type::Int(32), &DataLayout::DEFAULT));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod coercion;
mod isomorphism;

use core::fmt;

pub use coercion::{Coercion, coercion};
pub use isomorphism::{Difference, DifferenceKind, first_difference};

use crate::DataLayout;
use crate::ir::{Lane, Type};

/// Whether an integer's top bit is its sign. LLVM's integers do not say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// Two's complement.
    Signed,
    /// Never negative.
    Unsigned,
}

/// A cast instruction. It prints as LLVM spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cast {
    /// No instruction: the types are the same.
    None,
    /// To a narrower integer.
    Trunc,
    /// To a wider integer, adding zeros.
    ZExt,
    /// To a wider integer, adding copies of the sign.
    SExt,
    /// To a narrower float.
    FpTrunc,
    /// To a wider float.
    FpExt,
    /// From a float to an unsigned integer.
    FpToUi,
    /// From a float to a signed integer.
    FpToSi,
    /// From an unsigned integer to a float.
    UiToFp,
    /// From a signed integer to a float.
    SiToFp,
    /// From a pointer to an integer.
    PtrToInt,
    /// From an integer to a pointer.
    IntToPtr,
    /// The same bits, as another type.
    BitCast,
    /// To a pointer into another address space.
    AddrSpaceCast,
}

impl Cast {
    /// Every cast.
    pub const ALL: &[Self] = &[
        Self::None,
        Self::Trunc,
        Self::ZExt,
        Self::SExt,
        Self::FpTrunc,
        Self::FpExt,
        Self::FpToUi,
        Self::FpToSi,
        Self::UiToFp,
        Self::SiToFp,
        Self::PtrToInt,
        Self::IntToPtr,
        Self::BitCast,
        Self::AddrSpaceCast,
    ];

    /// The cast that takes one type to another, or `None` if it is impossible.
    ///
    /// It keeps the value where a cast can, and else the bits. Vectors of one count cast lane by lane.
    pub fn between(from: Type<'_>, from_sign: Signedness, to: Type<'_>, to_sign: Signedness) -> Option<Self> {
        Self::ALL.iter().copied().find(|cast| {
            let has_the_sign = match cast {
                Self::ZExt | Self::UiToFp => from_sign == Signedness::Unsigned,
                Self::FpToUi => to_sign == Signedness::Unsigned,
                _ => true,
            };
            has_the_sign && cast.is_valid(from, to)
        })
    }

    /// Whether LLVM accepts this cast between these types.
    pub fn is_valid(self, from: Type<'_>, to: Type<'_>) -> bool {
        use Lane::{Float, Int, Pointer};

        if self == Self::None {
            return from == to;
        }
        let (Some(from), Some(to)) = (Register::of(from), Register::of(to)) else { return false };
        match (self, from.lane, to.lane) {
            (Self::BitCast, Pointer(a), Pointer(b)) => a == b && from.lanes() == to.lanes(),
            (Self::BitCast, ..) => from.width().is_some() && from.width() == to.width(),
            _ if from.vector != to.vector => false,
            (Self::Trunc, Int(a), Int(b)) => a > b,
            (Self::ZExt | Self::SExt, Int(a), Int(b)) => a < b,
            (Self::FpTrunc, Float(a), Float(b)) => a.width() > b.width(),
            (Self::FpExt, Float(a), Float(b)) => a.width() < b.width(),
            (Self::AddrSpaceCast, Pointer(a), Pointer(b)) => a != b,
            (Self::FpToUi | Self::FpToSi, Float(_), Int(_))
            | (Self::UiToFp | Self::SiToFp, Int(_), Float(_))
            | (Self::PtrToInt, Pointer(_), Int(_))
            | (Self::IntToPtr, Int(_), Pointer(_)) => true,
            _ => false,
        }
    }

    /// Whether this cast is valid between these types, and changes no bit on the target.
    pub fn keeps_bits(self, from: Type<'_>, to: Type<'_>, target: &DataLayout) -> bool {
        let lane_width = |ty| Register::of(ty).map(|register| register.lane.width(target));
        self.is_valid(from, to)
            && match self {
                Self::None | Self::BitCast => true,
                Self::PtrToInt | Self::IntToPtr => lane_width(from) == lane_width(to),
                _ => false,
            }
    }

    /// How LLVM spells the instruction, or `none`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Trunc => "trunc",
            Self::ZExt => "zext",
            Self::SExt => "sext",
            Self::FpTrunc => "fptrunc",
            Self::FpExt => "fpext",
            Self::FpToUi => "fptoui",
            Self::FpToSi => "fptosi",
            Self::UiToFp => "uitofp",
            Self::SiToFp => "sitofp",
            Self::PtrToInt => "ptrtoint",
            Self::IntToPtr => "inttoptr",
            Self::BitCast => "bitcast",
            Self::AddrSpaceCast => "addrspacecast",
        }
    }
}

impl fmt::Display for Cast {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Whether a plain copy of its bits turns a value of one type into a value of the other.
///
/// A pointer that is more than an address is never a copy of an integer.
pub fn is_plain_copy(from: Type<'_>, to: Type<'_>, target: &DataLayout) -> bool {
    match (from, to) {
        (Type::Pointer(space), Type::Int(width)) | (Type::Int(width), Type::Pointer(space)) => {
            let pointer = target.pointer(space);
            pointer.width().0 == u64::from(width) && !pointer.is_non_integral()
        }
        (Type::Pointer(_), _) | (_, Type::Pointer(_)) => from == to,
        _ => from == to || Cast::BitCast.is_valid(from, to),
    }
}

/// A scalar, or a vector of them.
#[derive(Clone, Copy)]
pub(crate) struct Register {
    pub(crate) lane: Lane,
    /// A vector's count, and whether it is scalable.
    pub(crate) vector: Option<(u32, bool)>,
}

impl Register {
    pub(crate) fn of(ty: Type<'_>) -> Option<Self> {
        let (lane, vector) = match ty {
            Type::Vector(vector) => (vector.lane, Some((vector.count, vector.scalable))),
            _ => (ty.as_lane()?, None),
        };
        let is_bad_int = matches!(lane, Lane::Int(width) if !(1..=Type::MAX_INT_WIDTH).contains(&width));
        (!is_bad_int && !matches!(vector, Some((0, _)))).then_some(Self { lane, vector })
    }

    /// The count and whether it is scalable, with a scalar as one lane.
    pub(crate) fn lanes(self) -> (u32, bool) {
        self.vector.unwrap_or((1, false))
    }

    /// The bits and whether they are scalable, where no target is needed to tell.
    fn width(self) -> Option<(u64, bool)> {
        let (count, scalable) = self.lanes();
        let lane = match self.lane {
            Lane::Int(width) => width.into(),
            Lane::Float(format) => format.width().0,
            Lane::Pointer(_) => return None,
        };
        Some((lane * u64::from(count), scalable))
    }
}
