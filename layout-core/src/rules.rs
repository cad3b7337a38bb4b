//! How one compiler lays types out on one class of targets.

use crate::datalayout::Alignments;
use crate::record::{Extent, RecordRules, Role};
use crate::scalar::{Scalar, ScalarKind, Storage};
use crate::{Align, Bits, DataLayout, Size};

/// The sizes, alignments and quirks of rustc, or of the C compiler, on a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rules {
    pub storage: [Extent; Storage::COUNT],
    pub enums: EnumRules,
    pub records: RecordRules,
    pub char_is_signed: bool,
}

/// How wide a fieldless `repr(C)` enum is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EnumRules {
    pub min_size: u64,
    pub wide: WideEnums,
}

/// What becomes of an enum whose values do not fit the usual width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WideEnums {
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
    pub const fn from_datalayout(layout: &DataLayout) -> Self {
        const fn extent(bits: u64, align: Alignments) -> Extent {
            // As in LLVM, a scalar that is aligned beyond its width takes up the difference.
            Extent::new(Size(bits.div_ceil(8).next_multiple_of(align.abi().0)), align.abi())
        }
        const fn integer(layout: &DataLayout, bits: u64) -> Extent {
            extent(bits, layout.integer_align(Bits(bits)))
        }
        const fn vector(layout: &DataLayout, bits: u64) -> Extent {
            extent(bits, layout.vector_align(Bits(bits)))
        }
        let pointer = layout.pointer(0);
        let double = extent(64, layout.float_align(Bits(64)));
        let pointer = extent(pointer.width().0, pointer.align());
        let int = integer(layout, 32);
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

    /// The integer that stores a `repr(C)` enum with these values.
    pub const fn enum_tag(&self, values: &EnumValues) -> Scalar {
        let mut bytes = self.enums.min_size;
        let widest = if matches!(self.enums.wide, WideEnums::Truncate) { bytes } else { 16 };
        let [min, max] = values.0[match self.enum_value_bits() {
            16 => 0,
            32 => 1,
            _ => 2,
        }];
        let min = min as i128;
        let max = max as i128;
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

    /// What a `repr(C)` enum's value, as written, comes to.
    pub const fn enum_value(&self, written: i128) -> i128 {
        wrap(written, self.enum_value_bits())
    }

    const fn enum_value_bits(&self) -> u32 {
        match (self.enums.wide, self.storage[Storage::Pointer as usize].size.0) {
            (WideEnums::WrapToIsize, bytes @ (2 | 4)) => bytes as u32 * 8,
            _ => 64,
        }
    }
}

/// The least and the greatest of zero and an enum's values, once wrapped to 16, 32 and 64 bits.
#[derive(Clone, Copy, Debug)]
pub struct EnumValues(pub [[i64; 2]; 3]);

impl EnumValues {
    pub const fn new(mut all: &[i128]) -> Self {
        let mut ranges = [[0; 2]; 3];
        while let [written, rest @ ..] = all {
            let mut width = 0;
            while width < ranges.len() {
                let value = wrap(*written, 16 << width) as i64;
                let [min, max] = ranges[width];
                ranges[width] =
                    [if value < min { value } else { min }, if value > max { value } else { max }];
                width += 1;
            }
            all = rest;
        }
        Self(ranges)
    }
}

const fn wrap(value: i128, bits: u32) -> i128 {
    value << (128 - bits) >> (128 - bits)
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
