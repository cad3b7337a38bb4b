//! Sums and products of `ppc_fp128`, which are made of roundings to `double` and so are not IEEE's.

use super::Float;
use super::FloatOp::{Add, Mul, Sub};
use crate::ir::FloatFormat;

/// The larger double, and the smaller.
type Doubles = (Float, Float);

fn join(doubles: Doubles) -> Float {
    let (high, low) = doubles;
    Float::from_bits(FloatFormat::PpcFp128, low.to_bits() << 64 | high.to_bits())
}

fn alone(high: Float) -> Float {
    join((high, Float::from(0.0)))
}

/// The terms, added from left to right.
fn total<const N: usize>(first: Float, rest: [Float; N]) -> Float {
    rest.into_iter().fold(first, |sum, term| sum.apply(Add, term))
}

/// An estimate and its error, as a pair whose first double is the nearest to their sum.
fn corrected(estimate: Float, error: Float) -> Float {
    let high = total(estimate, [error]);
    if high.is_finite() { join((high, total(estimate, [-high, error]))) } else { alone(high) }
}

pub(super) fn add(a: Doubles, b: Doubles) -> Float {
    let estimate = total(a.0, [b.0]);
    if a.0.is_nan() || (b.0.is_zero() && !a.0.is_zero()) {
        return join(a);
    }
    if b.0.is_nan() || a.0.is_zero() {
        return join(b);
    }
    if estimate.is_nan() {
        return alone(if a.0.is_negative() { -estimate } else { estimate });
    }
    if let Some(infinite) = [a, b].into_iter().find(|term| !term.0.is_finite()) {
        return join(infinite);
    }
    if !estimate.is_finite() {
        // The smaller doubles may bring the sum back into range, if they are added first.
        let a_is_larger = a.0.to_bits() << 65 > b.0.to_bits() << 65;
        let (large, small) = if a_is_larger { (a.0, b.0) } else { (b.0, a.0) };
        let lows = total(a.1, [b.1]);
        let high = total(lows, [small, large]);
        return if high.is_finite() { join((high, total(large, [-high, small, lows]))) } else { alone(high) };
    }
    let lost = a.0.apply(Sub, estimate);
    let error = total(lost, [b.0, -total(lost, [estimate, -a.0]), a.1, b.1]);
    if error.to_bits() == 0 { alone(estimate) } else { corrected(estimate, error) }
}

pub(super) fn multiply(a: Doubles, b: Doubles) -> Float {
    let estimate = a.0.apply(Mul, b.0);
    if let Some(nan) = [a, b].into_iter().find(|factor| factor.0.is_nan()) {
        return join(nan);
    }
    if estimate.is_zero() || !estimate.is_finite() {
        return alone(estimate);
    }
    let crossed = total(a.0.apply(Mul, b.1), [a.1.apply(Mul, b.0)]);
    corrected(estimate, total(a.0.fused(b.0, -estimate), [crossed]))
}
