//! Finite numbers with as many bits as they need, so that an operation rounds only once.

use super::float::Magnitude;
use super::{Float, Int, Signedness};
use crate::ir::FloatFormat;

/// `mantissa * 2^exponent`, with a sign.
#[derive(Clone)]
pub(super) struct Exact {
    pub(super) negative: bool,
    pub(super) mantissa: Int,
    pub(super) exponent: i32,
}

impl Exact {
    pub(super) fn new(negative: bool, mantissa: u128, exponent: i32) -> Self {
        Self {
            negative,
            mantissa: Int::new(128, mantissa),
            exponent: if mantissa == 0 { 0 } else { exponent },
        }
    }

    /// The value of a finite float. A `ppc_fp128`'s is the sum of its doubles.
    pub(super) fn of(float: Float) -> Option<Self> {
        match (float.doubles(), float.decode()) {
            (Some((high, low)), _) if low.is_zero() => Self::of(high),
            (Some((high, low)), _) => Some(Self::of(high)?.plus(&Self::of(low)?)),
            (None, (negative, Magnitude::Finite { mantissa, exponent })) => {
                Some(Self::new(negative, mantissa, exponent))
            }
            _ => None,
        }
    }

    /// The sum. A zero is negative only if both terms are.
    pub(super) fn plus(&self, other: &Self) -> Self {
        let exponent = self.exponent.min(other.exponent);
        let width =
            self.mantissa.width().max(other.mantissa.width()) + self.exponent.abs_diff(other.exponent) + 2;
        let [a, b] = [self, other].map(|term| {
            let mut aligned = Int::new(width, 0);
            aligned.insert(term.exponent.abs_diff(exponent), &term.mantissa);
            aligned.negated_if(term.negative)
        });
        let (negative, mantissa) = a.wrapping_add(&b).sign_and_magnitude(Signedness::Signed);
        Self { negative: negative || (self.negative && other.negative), mantissa, exponent }
    }

    pub(super) fn times(&self, other: &Self) -> Self {
        let width = self.mantissa.width() + other.mantissa.width();
        Self {
            negative: self.negative != other.negative,
            mantissa: self.mantissa.extract(0, width).wrapping_mul(&other.mantissa),
            exponent: self.exponent + other.exponent,
        }
    }

    /// The magnitude's integer part, in at least `width` bits and with room for a sign.
    pub(super) fn whole(&self, width: u32) -> Int {
        let up = self.exponent.max(0) as u32;
        let down = self.exponent.min(0).unsigned_abs();
        let mut whole = Int::new(width.max(self.mantissa.width() + up).saturating_add(2), 0);
        whole.insert(up, &self.mantissa.extract(down, self.mantissa.width()));
        whole
    }

    /// The nearest float.
    pub(super) fn round(&self, format: FloatFormat) -> Float {
        let dropped = self.mantissa.significant_bits().saturating_sub(128);
        let is_inexact = self.mantissa.trailing_zeros() < dropped;
        let mantissa = self.mantissa.extract(dropped, 128).low_u128() | u128::from(is_inexact);
        // Every format has overflowed long before this exponent.
        let exponent = self.exponent + dropped.min(1 << 20) as i32;
        Float::encode(format, self.negative, Magnitude::Finite { mantissa, exponent })
    }
}
