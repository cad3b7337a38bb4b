//! Bits, bytes and alignments, kept apart by type.

use core::fmt;

/// A size or an offset, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Size(pub(crate) u64);

impl Size {
    /// No bytes.
    pub const ZERO: Self = Self(0);

    /// This many bytes.
    pub const fn from_bytes(bytes: u64) -> Self {
        Self(bytes)
    }

    /// The number of bytes.
    pub const fn bytes(self) -> u64 {
        self.0
    }

    /// The same size in bits, or `None` if that overflows.
    pub const fn to_bits(self) -> Option<Bits> {
        match self.0.checked_mul(8) {
            Some(bits) => Some(Bits(bits)),
            None => None,
        }
    }

    /// The next multiple of `align`, or `None` if that overflows.
    pub const fn align_to(self, align: Align) -> Option<Self> {
        match self.0.checked_add(align.0 - 1) {
            Some(bytes) => Some(Self(bytes & !(align.0 - 1))),
            None => None,
        }
    }
}

/// A width, in bits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bits(pub(crate) u64);

impl Bits {
    /// This many bits.
    pub const fn new(bits: u64) -> Self {
        Self(bits)
    }

    /// The number of bits.
    pub const fn get(self) -> u64 {
        self.0
    }

    /// The fewest whole bytes that hold these bits.
    pub const fn store_size(self) -> Size {
        Size(self.0.div_ceil(8))
    }
}

/// An alignment: a power of two, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(pub(crate) u64);

impl Align {
    /// Byte alignment.
    pub const ONE: Self = Self(1);

    /// This many bytes, or `None` unless it is a power of two.
    pub const fn from_bytes(bytes: u64) -> Option<Self> {
        if bytes.is_power_of_two() { Some(Self(bytes)) } else { None }
    }

    /// The number of bytes.
    pub const fn bytes(self) -> u64 {
        self.0
    }

    /// The base-2 logarithm of the number of bytes.
    pub const fn log2(self) -> u32 {
        self.0.trailing_zeros()
    }
}

/// The order of a number's bytes in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Endian {
    /// The least significant byte comes first.
    Little,
    /// The most significant byte comes first.
    Big,
}

impl Endian {
    /// `"little"` or `"big"`, as in `cfg(target_endian)`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Little => "little",
            Self::Big => "big",
        }
    }
}

macro_rules! display_as_number {
    ($($unit:ty),*) => {$(
        impl fmt::Display for $unit {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.0.fmt(f)
            }
        }
    )*};
}
display_as_number!(Size, Bits, Align);
