//! The calls of C's math library that LLVM folds, by the host's library as there.

use super::FloatOp::{Add, Div, Mul, Rem, Sub};
use super::float::Magnitude;
use super::intrinsic::with_sign;
use super::lanes::{LaneOf, each_lane};
use super::{Constant, Error, ErrorKind, Float, Int};
use crate::ir::{FloatFormat, Type};

named_functions! {
    /// A function of C's math library, by the name of its `double` form. For `fabs`, `sqrt` and
    /// those that round, see [`Intrinsic`](super::Intrinsic).
    pub enum Libm {
        Sin "sin", Cos "cos", Tan "tan", Asin "asin", Acos "acos", Atan "atan", Atan2 "atan2",
        Sinh "sinh", Cosh "cosh", Tanh "tanh", Exp "exp", Exp2 "exp2", Exp10 "exp10", Pow "pow",
        Log "log", Log2 "log2", Log10 "log10", Log1p "log1p", Logb "logb", Ilogb "ilogb", Erf "erf",
        Fmod "fmod", Remainder "remainder",
    }
}

/// A call on `ty`: a `half`, `float` or `double`, or a vector of them. `ilogb` gives an `i32`.
///
/// A call that would set `errno` does not fold. The last bit of a result may differ between hosts.
pub fn libm(function: Libm, operands: &[Constant], ty: Type<'_>) -> Result<Constant, Error> {
    each_lane(ty, |lane| function.fold(operands, lane))
}

impl Libm {
    fn fold(self, operands: &[Constant], lane: LaneOf) -> Result<Constant, ErrorKind> {
        if !matches!(lane.format, FloatFormat::Half | FloatFormat::Single | FloatFormat::Double) {
            return Err(ErrorKind::UnfoldedFormat);
        }
        let [a, b] = match self {
            Self::Atan2 | Self::Pow | Self::Fmod | Self::Remainder => lane.floats(operands)?,
            _ => lane.floats(operands).map(|[only]| [only; 2])?,
        };
        let x = a.to_f64();
        let y = b.to_f64();
        let result = match self {
            Self::Sin => x.sin(),
            Self::Cos => x.cos(),
            Self::Tan => x.tan(),
            Self::Asin => x.asin(),
            Self::Acos => x.acos(),
            Self::Atan => x.atan(),
            // C lets a library call this a domain error.
            Self::Atan2 if x == 0.0 && y == 0.0 => f64::NAN,
            Self::Atan2 => x.atan2(y),
            Self::Sinh => x.sinh(),
            Self::Cosh => x.cosh(),
            Self::Tanh => x.tanh(),
            Self::Exp => x.exp(),
            Self::Exp2 => power(2.0, x),
            Self::Exp10 => power(10.0, x),
            Self::Pow => x.powf(y),
            Self::Log => x.ln(),
            Self::Log2 => x.log2(),
            Self::Log10 => x.log10(),
            Self::Log1p => x.ln_1p(),
            Self::Logb if x == 0.0 => f64::NEG_INFINITY,
            Self::Logb => binary_exponent(a).map_or(x * x, f64::from),
            Self::Ilogb => {
                return binary_exponent(a)
                    .map(|log| Int::from_i128(32, log.into()).into())
                    .ok_or(ErrorKind::Domain);
            }
            Self::Erf => error_function(x),
            Self::Fmod => a.apply(Rem, b).to_f64(),
            Self::Remainder => nearest_remainder(a, b).to_f64(),
        };
        self.check(x, y, result).map(|()| Float::from(result).convert(lane.format).into())
    }

    /// Rust cannot read `errno` or the exception flags, but the operands and the result tell.
    fn check(self, x: f64, y: f64, result: f64) -> Result<(), ErrorKind> {
        let is_exact = match self {
            Self::Fmod | Self::Remainder => true,
            Self::Exp | Self::Exp2 | Self::Exp10 | Self::Pow | Self::Atan2 => x == 0.0,
            _ => result == 0.0,
        };
        let is_out_of_range = result.is_infinite() || (result.abs() < f64::MIN_POSITIVE && !is_exact);
        match () {
            () if result.is_nan() && !x.is_nan() && !y.is_nan() => Err(ErrorKind::Domain),
            () if is_out_of_range && x.is_finite() && y.is_finite() => Err(ErrorKind::Range),
            () => Ok(()),
        }
    }
}

/// `pow`, which an optimiser would turn into another function if it saw the base.
fn power(base: f64, exponent: f64) -> f64 {
    core::hint::black_box(base).powf(exponent)
}

fn binary_exponent(value: Float) -> Option<i32> {
    let Magnitude::Finite { mantissa, exponent } = value.decode().1 else { return None };
    Some(mantissa.checked_ilog2()? as i32 + exponent)
}

fn wide(value: f64) -> Float {
    Float::from(value).convert(FloatFormat::Fp128)
}

/// `a - n * b` for the nearest integer `n`, or the even one of two. Every step is exact.
fn nearest_remainder(a: Float, b: Float) -> Float {
    let [dividend, divisor] = [a, b].map(|operand| with_sign(operand.convert(FloatFormat::Fp128), false));
    if !a.is_finite() || !b.is_finite() || b.is_zero() {
        return a.apply(Rem, b);
    }
    let rest = dividend.apply(Rem, divisor);
    let is_odd = dividend.apply(Rem, divisor.apply(Add, divisor)) != rest;
    let goes_up = rest
        .apply(Add, rest)
        .compare(divisor)
        .is_some_and(|order| order.is_gt() || (order.is_eq() && is_odd));
    let nearest = if goes_up { rest.apply(Sub, divisor) } else { rest };
    if a.is_negative() { -nearest } else { nearest }
}

/// Stable Rust has no way to the host's `erf`, so this sums its series with 60 bits to spare:
/// `2/√π · Σ x (2x²)ⁿ/(2n+1)!!`, over `exp(x²)`. No term is negative, so nothing cancels.
fn error_function(x: f64) -> f64 {
    const TWO_OVER_ROOT_PI: u128 = 0x3fff_20dd_7504_29b6_d11a_e3a9_14fe_d7fe;
    if x.is_nan() || x.abs() >= 6.0 {
        return x.clamp(-1.0, 1.0);
    }
    let series = |ratio: &dyn Fn(f64) -> Float| {
        let mut sum = wide(0.0);
        let mut term = wide(1.0);
        let mut n = 0.0;
        while sum.apply(Add, term) != sum {
            n += 1.0;
            sum = sum.apply(Add, term);
            term = term.apply(Mul, ratio(n));
        }
        sum
    };
    let square = wide(x).apply(Mul, wide(x));
    let quotient =
        series(&|n| square.apply(Div, wide(n + 0.5))).apply(Div, series(&|n| square.apply(Div, wide(n))));
    wide(x).apply(Mul, Float::from_bits(FloatFormat::Fp128, TWO_OVER_ROOT_PI)).apply(Mul, quotient).to_f64()
}
