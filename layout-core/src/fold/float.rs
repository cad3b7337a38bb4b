//! Floats of every format that LLVM has, in software, so that the host does not matter.

use alloc::vec::Vec;

use super::exact::Exact;
use super::{Int, Signedness};
use crate::Endian;
use crate::ir::FloatFormat;

/// A float, held as its bits: `==` tells `0.0` from `-0.0`, and finds a NaN equal to itself.
///
/// It prints as Rust's `{:?}` prints an `f64`: the shortest decimal that reads back the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Float {
    format: FloatFormat,
    bits: u128,
}

/// A float's value, but for its sign.
#[derive(Clone, Copy)]
pub(super) enum Magnitude {
    /// `mantissa * 2^exponent`. An inexact mantissa has spare low bits, of which the last is set.
    Finite {
        mantissa: u128,
        exponent: i32,
    },
    Infinite,
    /// The fraction's bits, moved to the top.
    Nan(u128),
}

/// How precise a format is.
#[derive(Clone, Copy)]
pub(super) struct Precision {
    /// The bits of the mantissa, its leading one included.
    pub(super) bits: u32,
    /// The exponent of the smallest subnormal.
    pub(super) min_exponent: i32,
}

impl Precision {
    pub(super) fn of(format: FloatFormat) -> Self {
        let (bits, min_exponent) = match format {
            FloatFormat::Half => (11, -24),
            FloatFormat::BFloat => (8, -133),
            FloatFormat::Single => (24, -149),
            FloatFormat::Double => (53, -1074),
            FloatFormat::X86Fp80 => (64, -16445),
            FloatFormat::Fp128 => (113, -16494),
            FloatFormat::PpcFp128 => (106, -1074),
        };
        Self { bits, min_exponent }
    }

    /// Rounds to nearest, ties to even. The mantissa gets all its bits, unless it is subnormal.
    fn round(self, mantissa: u128, exponent: i32) -> (u128, i32) {
        let Some(top) = mantissa.checked_ilog2() else { return (0, self.min_exponent) };
        let unit = (exponent + top as i32 + 1 - self.bits as i32).max(self.min_exponent);
        if unit <= exponent {
            return (mantissa << (exponent - unit), unit);
        }
        let dropped = (unit - exponent) as u32;
        let with_half = mantissa.checked_shr(dropped - 1).unwrap_or(0);
        let kept = with_half >> 1;
        let is_tie = mantissa.trailing_zeros() == dropped - 1;
        let rounded = kept + (with_half & if is_tie { kept & 1 } else { 1 });
        if rounded >> self.bits == 0 { (rounded, unit) } else { (rounded >> 1, unit + 1) }
    }
}

/// Where a format's exponent lies: its lowest bit, and its largest value.
fn exponent_field(format: FloatFormat) -> (u32, u128) {
    // The x87 alone stores the mantissa's leading one.
    let shift = Precision::of(format).bits - u32::from(format != FloatFormat::X86Fp80);
    (shift, (1 << (format.width().0 as u32 - 1 - shift)) - 1)
}

impl Float {
    /// The float with these bits. A `ppc_fp128` has its larger double in the low half, as in LLVM.
    pub fn from_bits(format: FloatFormat, bits: u128) -> Self {
        Self { format, bits: bits & (u128::MAX >> (128 - format.width().0)) }
    }

    /// The float at the start of `bytes`, or `None` if they end too soon.
    pub fn from_bytes(format: FloatFormat, bytes: &[u8], endian: Endian) -> Option<Self> {
        let bytes = bytes.get(..format.width().store_size().0 as usize)?;
        Some(Self::from_bits(format, Int::from_bytes(bytes, endian).low_u128()).in_memory_order(endian))
    }

    /// The bytes that storing it writes.
    pub fn to_bytes(self, endian: Endian) -> Vec<u8> {
        self.in_memory_order(endian).to_int_bits().to_bytes(endian)
    }

    /// The nearest float to an integer: `sitofp` or `uitofp`.
    pub fn from_int(format: FloatFormat, int: &Int, signedness: Signedness) -> Self {
        let (negative, int) = int.sign_and_magnitude(signedness);
        if format == FloatFormat::PpcFp128 {
            return Self::double_double_from_int(negative, &int);
        }
        Exact { negative, mantissa: int, exponent: 0 }.round(format)
    }

    /// The format.
    pub fn format(self) -> FloatFormat {
        self.format
    }

    /// The bits.
    pub fn to_bits(self) -> u128 {
        self.bits
    }

    /// Whether it is not a number.
    pub fn is_nan(self) -> bool {
        matches!(self.decode().1, Magnitude::Nan(_))
    }

    /// The nearest `f64`.
    pub fn to_f64(self) -> f64 {
        f64::from_bits(self.convert(FloatFormat::Double).bits as u64)
    }

    /// The nearest float of another format: `fptrunc` or `fpext`. A NaN becomes a quiet one.
    ///
    /// As in LLVM, a `ppc_fp128` converts as its larger double alone.
    pub fn convert(self, format: FloatFormat) -> Self {
        if format == self.format {
            return self;
        }
        let (negative, magnitude) = self.doubles().map_or(self, |(high, _)| high).decode();
        Self::encode(format, negative, magnitude)
    }

    /// The integer part: `fptosi` or `fptoui`. `None` if it does not fit, where LLVM has poison.
    pub fn to_int(self, width: u32, signedness: Signedness) -> Option<Int> {
        let value = Exact::of(self)?;
        let exact = value.whole(width).negated_if(value.negative);
        let narrow = exact.extract(0, width);
        (narrow.resize(exact.width(), signedness) == exact).then_some(narrow)
    }

    pub(super) fn to_int_bits(self) -> Int {
        Int::new(self.format.width().0 as u32, self.bits)
    }

    /// A `ppc_fp128` has its larger double first in either byte order. This is its own inverse.
    pub(super) fn in_memory_order(self, endian: Endian) -> Self {
        match (self.format, endian) {
            (FloatFormat::PpcFp128, Endian::Big) => Self { bits: self.bits.rotate_left(64), ..self },
            _ => self,
        }
    }

    pub(super) fn doubles(self) -> Option<(Self, Self)> {
        let double = |bits| Self::from_bits(FloatFormat::Double, bits);
        (self.format == FloatFormat::PpcFp128).then(|| (double(self.bits), double(self.bits >> 64)))
    }

    pub(super) fn is_negative(self) -> bool {
        self.decode().0
    }

    pub(super) fn is_zero(self) -> bool {
        matches!(self.decode().1, Magnitude::Finite { mantissa: 0, .. })
    }

    pub(super) fn is_finite(self) -> bool {
        matches!(self.decode().1, Magnitude::Finite { .. })
    }

    /// The NaN that an invalid operation gives.
    pub(super) fn nan(format: FloatFormat) -> Self {
        Self::encode(format, false, Magnitude::Nan(0))
    }

    /// The same value; a NaN becomes a quiet one.
    pub(super) fn quieted(self) -> Self {
        let (negative, magnitude) = self.decode();
        Self::encode(self.format, negative, magnitude)
    }

    /// The sign, and the magnitude as [`Precision::round`] would give it.
    pub(super) fn decode(self) -> (bool, Magnitude) {
        let precision = Precision::of(self.format);
        if let Some((high, low)) = self.doubles() {
            return sum(high.decode(), low.decode(), precision);
        }
        let (shift, all_ones) = exponent_field(self.format);
        let stored = self.bits & ((1 << shift) - 1);
        let biased = self.bits >> shift & all_ones;
        let leading_one = 1 << (precision.bits - 1);
        let fraction = stored & (leading_one - 1);
        let lacks_leading_one = self.format == FloatFormat::X86Fp80 && stored < leading_one;
        let magnitude = match biased {
            0 => Magnitude::Finite { mantissa: stored, exponent: precision.min_exponent },
            _ if lacks_leading_one || (biased == all_ones && fraction != 0) => {
                Magnitude::Nan(fraction << (129 - precision.bits))
            }
            _ if biased == all_ones => Magnitude::Infinite,
            _ => Magnitude::Finite {
                mantissa: fraction | leading_one,
                exponent: precision.min_exponent + biased as i32 - 1,
            },
        };
        (self.bits >> (self.format.width().0 - 1) != 0, magnitude)
    }

    pub(super) fn encode(format: FloatFormat, negative: bool, magnitude: Magnitude) -> Self {
        if format == FloatFormat::PpcFp128 {
            return Self::encode_double_double(negative, magnitude);
        }
        let precision = Precision::of(format);
        let (shift, all_ones) = exponent_field(format);
        let leading_one = 1 << (precision.bits - 1);
        let (biased, mantissa) = match magnitude {
            Magnitude::Infinite => (all_ones, leading_one),
            Magnitude::Nan(payload) => {
                (all_ones, leading_one | leading_one >> 1 | payload >> (129 - precision.bits))
            }
            Magnitude::Finite { mantissa, exponent } => {
                let (mantissa, exponent) = precision.round(mantissa, exponent);
                let biased =
                    (exponent - precision.min_exponent) as u128 + u128::from(mantissa >= leading_one);
                if biased < all_ones { (biased, mantissa) } else { (all_ones, leading_one) }
            }
        };
        let sign = u128::from(negative) << (format.width().0 - 1);
        Self { format, bits: sign | biased << shift | mantissa & ((1 << shift) - 1) }
    }

    /// The nearest double, and the nearest to what that leaves.
    fn double_double_from_int(negative: bool, magnitude: &Int) -> Self {
        let high = Self::from_int(FloatFormat::Double, magnitude, Signedness::Unsigned);
        let wide = magnitude.width().saturating_add(2);
        let low = high.to_int(wide, Signedness::Unsigned).map_or(0, |rounded| {
            let rest = magnitude.extract(0, wide).wrapping_sub(&rounded);
            Self::from_int(FloatFormat::Double, &rest, Signedness::Signed).bits
        });
        let signs = if negative { 1 << 127 | 1 << 63 } else { 0 };
        Self { format: FloatFormat::PpcFp128, bits: (low << 64 | high.bits) ^ signs }
    }

    fn encode_double_double(negative: bool, mut magnitude: Magnitude) -> Self {
        let precision = Precision::of(FloatFormat::PpcFp128);
        if let Magnitude::Finite { mantissa, exponent } = &mut magnitude {
            (*mantissa, *exponent) = precision.round(*mantissa, *exponent);
        }
        let high = Self::encode(FloatFormat::Double, negative, magnitude);
        let low = match sum((negative, magnitude), (!negative, high.decode().1), precision) {
            (negative, rest @ Magnitude::Finite { mantissa: 1.., .. }) => {
                Self::encode(FloatFormat::Double, negative, rest).bits
            }
            _ => 0,
        };
        Self { format: FloatFormat::PpcFp128, bits: low << 64 | high.bits }
    }
}

/// The rounded sum of two signed magnitudes of at most 106 bits. One that is not finite wins.
fn sum(a: (bool, Magnitude), b: (bool, Magnitude), precision: Precision) -> (bool, Magnitude) {
    // Room above for a carry, and below for rounding.
    let widened = |(negative, magnitude)| match magnitude {
        Magnitude::Finite { mantissa, exponent } => {
            let (mantissa, exponent) = Precision { bits: 120, min_exponent: -2000 }.round(mantissa, exponent);
            Some((exponent, mantissa, negative))
        }
        _ => None,
    };
    let Some(x) = widened(a) else { return a };
    let Some(y) = widened(b) else { return b };
    let (exponent, large, negative) = x.max(y);
    let (small_exponent, small, small_negative) = x.min(y);
    let shift = ((exponent - small_exponent) as u32).min(127);
    let small = small >> shift | u128::from(small.trailing_zeros() < shift);
    let total = if negative == small_negative { large + small } else { large - small };
    let (mantissa, exponent) = precision.round(total, exponent);
    (if total == 0 { a.0 } else { negative }, Magnitude::Finite { mantissa, exponent })
}

impl From<f32> for Float {
    fn from(value: f32) -> Self {
        Self::from_bits(FloatFormat::Single, value.to_bits().into())
    }
}

impl From<f64> for Float {
    fn from(value: f64) -> Self {
        Self::from_bits(FloatFormat::Double, value.to_bits().into())
    }
}
