//! Arithmetic and comparison of floats, rounding to nearest with ties to even.

use core::cmp::Ordering;
use core::ops::Neg;

use super::exact::Exact;
use super::float::Magnitude::{self, Finite, Infinite};
use super::{Float, double_double};
use crate::ir::FloatFormat;

/// An instruction on two floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FloatOp {
    /// `fadd`
    Add,
    /// `fsub`
    Sub,
    /// `fmul`
    Mul,
    /// `fdiv`
    Div,
    /// `frem`: C's `fmod` and Rust's `%`.
    Rem,
}

impl Float {
    /// `self op other`, or `None` if their formats differ.
    ///
    /// The first NaN among the operands is the result, made quiet. A new NaN is positive.
    pub fn binary(self, op: FloatOp, other: Self) -> Option<Self> {
        (self.format() == other.format()).then(|| self.apply(op, other))
    }

    /// How their values compare, in any two formats: `fcmp`. `None` if either is a NaN.
    pub fn compare(self, other: Self) -> Option<Ordering> {
        if self.is_nan() || other.is_nan() {
            return None;
        }
        let sign = |negative| if negative { Ordering::Less } else { Ordering::Greater };
        Some(match (Exact::of(self), Exact::of(-other)) {
            (Some(a), Some(b)) => match a.plus(&b) {
                difference if difference.mantissa.is_zero() => Ordering::Equal,
                difference => sign(difference.negative),
            },
            (None, Some(_)) => sign(self.is_negative()),
            (Some(_), None) => sign(!other.is_negative()),
            (None, None) => other.is_negative().cmp(&self.is_negative()),
        })
    }

    /// [`binary`](Self::binary), for operands of one format.
    pub(super) fn apply(self, op: FloatOp, other: Self) -> Self {
        let format = self.format();
        match (op, self.doubles().zip(other.doubles())) {
            (FloatOp::Add, Some((a, b))) => return double_double::add(a, b),
            (FloatOp::Sub, Some(_)) => return -(-self).apply(FloatOp::Add, other),
            (FloatOp::Mul, Some((a, b))) => return double_double::multiply(a, b),
            _ => {}
        }
        if let Some(nan) = [self, other].into_iter().find(|operand| operand.is_nan()) {
            return nan.quieted();
        }
        let (negative, a) = self.decode();
        let (other_negative, b) = other.decode();
        let signs_differ = negative != other_negative;
        let result = match op {
            FloatOp::Add => return self.plus(other),
            FloatOp::Sub => return self.plus(-other),
            FloatOp::Mul => match Exact::of(self).zip(Exact::of(other)) {
                Some((a, b)) => return a.times(&b).round(format),
                None => (!self.is_zero() && !other.is_zero()).then_some((signs_differ, Infinite)),
            },
            FloatOp::Div => quotient(a, b).map(|magnitude| (signs_differ, magnitude)),
            FloatOp::Rem => remainder(a, b).map(|magnitude| (negative, magnitude)),
        };
        result.map_or(Self::nan(format), |(negative, magnitude)| Self::encode(format, negative, magnitude))
    }

    /// `self * factor + term` with one rounding, for operands of one format.
    pub(super) fn fused(self, factor: Self, term: Self) -> Self {
        // As in LLVM, a `ppc_fp128` is first rounded to 106 bits in a row.
        match [self, factor, term].map(|operand| Exact::of(operand.quieted())) {
            [Some(a), Some(b), Some(c)] => a.times(&b).plus(&c).round(self.format()),
            // However large, a finite product is nothing beside this term.
            [Some(_), Some(_), None] => term.quieted(),
            _ => self.apply(FloatOp::Mul, factor).apply(FloatOp::Add, term),
        }
    }

    fn plus(self, other: Self) -> Self {
        match (Exact::of(self), Exact::of(other)) {
            (Some(a), Some(b)) => a.plus(&b).round(self.format()),
            (None, None) if self.is_negative() != other.is_negative() => Self::nan(self.format()),
            (None, _) => self,
            (_, None) => other,
        }
    }
}

impl Neg for Float {
    type Output = Self;

    /// `fneg`, which changes a NaN's sign too.
    fn neg(self) -> Self {
        let first_double = u128::from(self.format() == FloatFormat::PpcFp128) << 63;
        Self::from_bits(self.format(), self.to_bits() ^ (1 << (self.format().width().0 - 1) | first_double))
    }
}

/// A mantissa that is not zero, moved up to bit 125.
fn normalized(mantissa: u128, exponent: i32) -> (u128, i32) {
    let shift = mantissa.leading_zeros() - 2;
    (mantissa << shift, exponent - shift as i32)
}

/// Long division, for `steps` more bits after the first. Gives the quotient's low bits and the rest.
fn divide(dividend: u128, divisor: u128, steps: u32) -> (u128, u128) {
    (0..steps).fold((dividend / divisor, dividend % divisor), |(quotient, rest), _| {
        let fits = rest << 1 >= divisor;
        (quotient << 1 | u128::from(fits), (rest << 1) - if fits { divisor } else { 0 })
    })
}

/// `None` if the result is not a number.
fn quotient(dividend: Magnitude, divisor: Magnitude) -> Option<Magnitude> {
    match (dividend, divisor) {
        (Finite { mantissa: 0, .. }, Finite { mantissa: 0, .. }) => None,
        (Finite { mantissa: 0, .. }, _) | (Finite { .. }, Infinite) => {
            Some(Finite { mantissa: 0, exponent: 0 })
        }
        (_, Finite { mantissa: 0, .. }) | (Infinite, Finite { .. }) => Some(Infinite),
        (Finite { mantissa: a, exponent: x }, Finite { mantissa: b, exponent: y }) => {
            // Enough for the widest format, and the bits that decide its rounding.
            const BITS: u32 = 120;
            let (a, x) = normalized(a, x);
            let (b, y) = normalized(b, y);
            let (quotient, rest) = divide(a, b, BITS);
            Some(Finite { mantissa: quotient | u128::from(rest != 0), exponent: x - y - BITS as i32 })
        }
        _ => None,
    }
}

/// `None` if the result is not a number.
fn remainder(dividend: Magnitude, divisor: Magnitude) -> Option<Magnitude> {
    match (dividend, divisor) {
        (Infinite, _) | (_, Finite { mantissa: 0, .. }) => None,
        (Finite { mantissa: a @ 1.., exponent: x }, Finite { mantissa: b, exponent: y }) => {
            let (a, x) = normalized(a, x);
            let (b, y) = normalized(b, y);
            Some(
                u32::try_from(x - y)
                    .map_or(dividend, |steps| Finite { mantissa: divide(a, b, steps).1, exponent: y }),
            )
        }
        _ => Some(dividend),
    }
}
