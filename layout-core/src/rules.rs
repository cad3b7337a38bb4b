//! How one compiler lays types out on one class of targets.

use crate::datalayout::Alignments;
use crate::record::{Extent, RecordRules, Role};
use crate::scalar::{Scalar, ScalarKind, Storage};
use crate::{Align, Bits, DataLayout, Size};

/// The sizes, alignments and quirks of rustc, or of the C compiler, on a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rules {
    pub(crate) storage: [Extent; Storage::COUNT],
    pub(crate) enums: EnumRules,
    pub(crate) records: RecordRules,
    pub(crate) char_is_signed: bool,
}

/// How wide a fieldless `repr(C)` enum is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct EnumRules {
    pub(crate) min_size: u64,
    pub(crate) wide: WideEnums,
}

/// What becomes of an enum whose values do not fit the usual width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WideEnums {
    /// It grows to hold them (most C compilers).
    Widen,
    /// It grows, but each value is an `isize` first (rustc).
    WrapToIsize,
    /// It stays an `int` (MSVC).
    Truncate,
}

impl Rules {
    /// rustc's rules on a target with this datalayout. It does not say what C's types or enums
    /// are, so those rows mean nothing, and whoever asks must refuse them.
    pub(crate) const fn from_datalayout(layout: &DataLayout) -> Self {
        const fn extent(bits: u64, align: Alignments) -> Extent {
            // rustc does not pad a scalar out to its alignment, but a record around it does.
            Extent::new(Size(bits / 8), align.abi())
        }
        const fn integer(layout: &DataLayout, bits: u64) -> Extent {
            extent(bits, layout.integer_align(Bits(bits)))
        }
        const fn vector(layout: &DataLayout, bits: u64) -> Extent {
            extent(bits, layout.vector_align(Bits(bits)))
        }
        let (pointer, double) = (layout.pointer(0), extent(64, layout.float_align(Bits(64))));
        let (pointer, int) = (Extent::new(pointer.size(), pointer.align().abi()), integer(layout, 32));
        Self {
            storage: [
                integer(layout, 8),
                integer(layout, 16),
                int,
                integer(layout, 64),
                integer(layout, 128),
                extent(32, layout.float_align(Bits(32))),
                double,
                pointer,
                int,
                int,
                double,
                vector(layout, 64),
                vector(layout, 128),
                vector(layout, 256),
                vector(layout, 512),
            ],
            enums: EnumRules { min_size: 4, wide: WideEnums::WrapToIsize },
            records: RecordRules {
                min_align: layout.aggregate_align().abi(),
                ..RecordRules::for_pointer_size(pointer.size.0)
            },
            char_is_signed: true,
        }
    }

    pub const fn scalar(&self, scalar: Scalar) -> Extent {
        self.storage[scalar.storage() as usize]
    }

    pub const fn kind(&self, scalar: Scalar) -> ScalarKind {
        scalar.kind(self.char_is_signed)
    }

    /// An atomic holding `scalar`: aligned to its size on every target.
    pub const fn atomic(&self, scalar: Scalar) -> Extent {
        let size = self.scalar(scalar).size;
        Extent::new(size, Align(size.0))
    }

    pub const fn records(&self) -> &RecordRules {
        &self.records
    }

    /// The integer that stores a `repr(C)` enum whose values span `min..=max`.
    pub const fn enum_tag(&self, min: i128, max: i128) -> Scalar {
        let mut bytes = self.enums.min_size;
        let widest = match self.enums.wide {
            WideEnums::Widen => 16,
            WideEnums::WrapToIsize => self.storage[Storage::Pointer as usize].size.0,
            WideEnums::Truncate => bytes,
        };
        while bytes < widest && !fits(min, max, bytes * 8) {
            bytes *= 2;
        }
        let scalars = if min < 0 {
            [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64, Scalar::I128]
        } else {
            [Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64, Scalar::U128]
        };
        scalars[bytes.trailing_zeros() as usize]
    }
}

/// Whether a signed or an unsigned integer of `bits` bits, at most 64, holds `min..=max`.
const fn fits(min: i128, max: i128, bits: u64) -> bool {
    let half = 1 << (bits - 1);
    if min < 0 { min >= -half && max < half } else { max < 2 * half }
}

/// A row of the generated table: size, alignment, and the two alignments of [`Extent`] that only
/// some C compilers have.
pub(crate) const fn row(size: u64, align: u64, leading: u64, required: u64) -> Extent {
    Extent {
        size: Size(size),
        align: Align(align),
        leading_align: Align(leading),
        required_align: Align(required),
        explicitly_aligned: false,
        role: Role::Member,
    }
}
