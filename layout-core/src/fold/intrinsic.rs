//! LLVM's float intrinsics.

use core::cmp::Ordering::{self, Greater, Less};

use super::exact::Exact;
use super::float::Magnitude;
use super::lanes::{LaneOf, each_lane};
use super::{Constant, Error, ErrorKind, Float, Int};
use crate::ir::{FloatFormat, Type};

named_functions! {
    /// A float intrinsic, by its name after `llvm.`.
    pub enum Intrinsic {
        Fabs "fabs", Copysign "copysign", Sqrt "sqrt", Powi "powi", Fma "fma", Fmuladd "fmuladd",
        Floor "floor", Ceil "ceil", Trunc "trunc", Round "round", Roundeven "roundeven", Rint "rint",
        Nearbyint "nearbyint", Minnum "minnum", Maxnum "maxnum", Minimum "minimum", Maximum "maximum",
        Minimumnum "minimumnum", Maximumnum "maximumnum", ConvertToFp16 "convert.to.fp16",
        ConvertFromFp16 "convert.from.fp16",
    }
}

/// A call of an intrinsic on `ty`: a float, or a vector of floats.
///
/// The exponent of `powi` is one integer of at most 64 bits, for all lanes. A half's bits are an `i16`.
pub fn intrinsic(function: Intrinsic, operands: &[Constant], ty: Type<'_>) -> Result<Constant, Error> {
    each_lane(ty, |lane| function.fold(operands, lane))
}

impl Intrinsic {
    fn fold(self, operands: &[Constant], lane: LaneOf) -> Result<Constant, ErrorKind> {
        let one = || lane.floats(operands).map(|[only]| only);
        let rounded = |goes_up| integral(one()?, goes_up);
        let folded = match self {
            Self::Fabs => with_sign(one()?, false),
            Self::Copysign => {
                lane.floats(operands).map(|[value, sign]| with_sign(value, sign.is_negative()))?
            }
            Self::Sqrt => square_root(one()?)?,
            Self::Fma | Self::Fmuladd => lane.floats(operands).map(|[a, b, c]| a.fused(b, c))?,
            Self::Floor => rounded(|part| part.negative)?,
            Self::Ceil => rounded(|part| !part.negative)?,
            Self::Trunc => rounded(|_| false)?,
            Self::Round => rounded(|part| part.to_half.is_ge())?,
            Self::Roundeven | Self::Rint | Self::Nearbyint => {
                rounded(|part| part.to_half.is_gt() || (part.to_half.is_eq() && part.is_odd))?
            }
            Self::Minnum | Self::Minimum | Self::Minimumnum => self.extreme(lane.floats(operands)?, Less),
            Self::Maxnum | Self::Maximum | Self::Maximumnum => self.extreme(lane.floats(operands)?, Greater),
            Self::Powi => {
                let [base, exponent] = operands else { return Err(ErrorKind::OperandCount) };
                let exponent = integer(exponent, 1..=64)?.to_i128().unwrap_or_default();
                integer_power(lane.float(base)?, exponent as i64)?
            }
            Self::ConvertToFp16 => return Ok(one()?.convert(FloatFormat::Half).to_int_bits().into()),
            Self::ConvertFromFp16 => {
                let [bits] = operands else { return Err(ErrorKind::OperandCount) };
                Float::from_bits(FloatFormat::Half, integer(lane.part(bits)?, 16..=16)?.low_u128())
                    .convert(lane.format)
            }
        };
        Ok(folded.into())
    }

    /// The operand that is further towards `side`. The three kinds differ in what they make of a NaN.
    fn extreme(self, operands: [Float; 2], side: Ordering) -> Float {
        let [a, b] = operands;
        let spreads = |operand: &Float| match self {
            Self::Minnum | Self::Maxnum => operand.is_signaling(),
            Self::Minimum | Self::Maximum => operand.is_nan(),
            _ => false,
        };
        match ([a, b].into_iter().find(spreads), b.compare(a)) {
            (Some(nan), _) => nan.quieted(),
            (_, Some(order)) if order.then(a.is_negative().cmp(&b.is_negative())) == side => b,
            _ if a.is_nan() && b.is_signaling() => b.quieted(),
            _ if a.is_nan() => b,
            _ => a,
        }
    }
}

impl Float {
    fn is_signaling(self) -> bool {
        matches!(self.decode().1, Magnitude::Nan(payload) if payload >> 127 == 0)
    }
}

fn integer(operand: &Constant, widths: core::ops::RangeInclusive<u32>) -> Result<Int, ErrorKind> {
    match operand {
        Constant::Int(int) if widths.contains(&int.width()) => Ok(int.clone()),
        Constant::Zero => Ok(Int::new(*widths.end(), 0)),
        _ => Err(ErrorKind::TypeMismatch),
    }
}

pub(super) fn with_sign(value: Float, negative: bool) -> Float {
    if value.is_negative() == negative { value } else { -value }
}

/// The sign and magnitude of a float that is one number, as a `ppc_fp128` is not.
fn decoded(value: Float) -> Result<(bool, Magnitude), ErrorKind> {
    if value.format() == FloatFormat::PpcFp128 { Err(ErrorKind::UnfoldedFormat) } else { Ok(value.decode()) }
}

/// A fraction that is not zero, and what decides which way it goes.
struct Fraction {
    negative: bool,
    to_half: Ordering,
    /// Whether the integer part is.
    is_odd: bool,
}

/// `value` as an integer, which is away from zero if `goes_up` says so.
fn integral(value: Float, goes_up: fn(Fraction) -> bool) -> Result<Float, ErrorKind> {
    let (negative, Magnitude::Finite { mantissa, exponent: exponent @ ..0 }) = decoded(value)? else {
        return Ok(value.quieted());
    };
    // No mantissa reaches this high, so a longer fraction is as far below a half.
    let point = exponent.unsigned_abs().min(120);
    let whole = mantissa >> point;
    let fraction = mantissa & ((1 << point) - 1);
    let part = Fraction { negative, to_half: fraction.cmp(&(1 << (point - 1))), is_odd: whole % 2 == 1 };
    Ok(Exact::new(negative, whole + u128::from(fraction != 0 && goes_up(part)), 0).round(value.format()))
}

fn square_root(value: Float) -> Result<Float, ErrorKind> {
    let (mantissa, exponent) = match decoded(value)? {
        (_, Magnitude::Nan(_) | Magnitude::Finite { mantissa: 0, .. }) | (false, Magnitude::Infinite) => {
            return Ok(value.quieted());
        }
        (false, Magnitude::Finite { mantissa, exponent }) => (mantissa, exponent),
        (true, _) => return Err(ErrorKind::Domain),
    };
    // An even exponent, and two bits of the mantissa at the top for each of the root's 120.
    let shift = mantissa.leading_zeros() - (mantissa.leading_zeros() ^ exponent as u32) % 2;
    let mut pairs = mantissa << shift;
    let mut root = 0_u128;
    let mut rest = 0_u128;
    for _ in 0..120 {
        rest = rest << 2 | pairs >> 126;
        pairs <<= 2;
        let step = root << 2 | 1;
        (root, rest) = if rest >= step { (root << 1 | 1, rest - step) } else { (root << 1, rest) };
    }
    Ok(Exact::new(false, root | u128::from(rest != 0), (exponent - shift as i32) / 2 - 56)
        .round(value.format()))
}

/// LLVM asks the host's `pow`, and rounds a half's result to a float first.
fn integer_power(base: Float, exponent: i64) -> Result<Float, ErrorKind> {
    #[cfg(feature = "std")]
    let power = Float::from(base.to_f64().powf(exponent as f64));
    #[cfg(not(feature = "std"))]
    let power = power_by_squaring(base, exponent);
    match base.format() {
        FloatFormat::Double => Ok(power),
        format @ (FloatFormat::Single | FloatFormat::Half) => {
            Ok(power.convert(FloatFormat::Single).convert(format))
        }
        _ => Err(ErrorKind::UnfoldedFormat),
    }
}

/// A double, worked out with 60 bits to spare.
#[cfg(any(test, not(feature = "std")))]
fn power_by_squaring(base: Float, exponent: i64) -> Float {
    use super::FloatOp::{Div, Mul};
    let [one, base] = [Float::from(1.0), base].map(|float| float.convert(FloatFormat::Fp128));
    let bits = (0..64 - exponent.unsigned_abs().leading_zeros()).rev();
    let power = bits.fold(one, |power, bit| {
        power.apply(Mul, power).apply(Mul, if exponent.unsigned_abs() >> bit & 1 == 1 { base } else { one })
    });
    if exponent < 0 { one.apply(Div, power) } else { power }.convert(FloatFormat::Double)
}

#[cfg(test)]
mod tests {
    #[test]
    fn squaring_is_within_a_last_place_of_the_hosts_power() {
        extern crate std;
        let mut rng = fastrand::Rng::with_seed(2);
        let edges = [0.0, -0.0, -1.0, f64::INFINITY, f64::MAX, 5e-324];
        let bases: std::vec::Vec<f64> = (0..300).map(|_| rng.f64() * 6.0 - 3.0).chain(edges).collect();
        for base in bases {
            for exponent in [0, 1, -1, 2, rng.i32(-999..999), i32::MIN, i32::MAX] {
                let ours = super::power_by_squaring(base.into(), exponent.into()).to_bits() as u64;
                assert!(ours.abs_diff(base.powf(exponent.into()).to_bits()) <= 1, "{base} ^ {exponent}");
            }
        }
    }
}
