//! Float arithmetic. An `f32` is kept as the `f64` of the same value.
//!
//! The engine's `fold` does it where `alloc` may be linked. The macro has the machine's own, which
//! IEEE 754 makes the same.

pub(super) use arithmetic::{compare, from_integer, narrowed, operate};

#[cfg(feature = "fold")]
mod arithmetic {
    use layout_core::fold::{Float, FloatOp, Int, Signedness};
    use layout_core::ir::FloatFormat;

    fn format(is_single: bool) -> FloatFormat {
        if is_single { FloatFormat::Single } else { FloatFormat::Double }
    }

    fn folded(value: f64, is_single: bool) -> Float {
        Float::from_bits(FloatFormat::Double, value.to_bits().into()).convert(format(is_single))
    }

    pub fn narrowed(value: f64, is_single: bool) -> f64 {
        folded(value, is_single).to_f64()
    }

    pub fn from_integer(bits: i128, is_signed: bool, is_single: bool) -> f64 {
        let sign = if is_signed { Signedness::Signed } else { Signedness::Unsigned };
        Float::from_int(format(is_single), &Int::from_i128(128, bits), sign).to_f64()
    }

    pub fn compare(a: f64, b: f64) -> Option<std::cmp::Ordering> {
        folded(a, false).compare(folded(b, false))
    }

    pub fn operate(operator: &str, a: f64, b: f64, is_single: bool) -> Option<f64> {
        let all = [FloatOp::Add, FloatOp::Sub, FloatOp::Mul, FloatOp::Div, FloatOp::Rem];
        Some(folded(a, is_single).binary(all["+-*/%".find(operator)?], folded(b, is_single))?.to_f64())
    }
}

#[cfg(not(feature = "fold"))]
mod arithmetic {
    pub fn narrowed(value: f64, is_single: bool) -> f64 {
        if is_single { f64::from(value as f32) } else { value }
    }

    pub fn from_integer(bits: i128, is_signed: bool, is_single: bool) -> f64 {
        match (is_signed, is_single) {
            (true, true) => f64::from(bits as f32),
            (false, true) => f64::from(bits as u128 as f32),
            (true, false) => bits as f64,
            (false, false) => bits as u128 as f64,
        }
    }

    pub fn compare(a: f64, b: f64) -> Option<std::cmp::Ordering> {
        a.partial_cmp(&b)
    }

    /// An `f64` has so many more digits than an `f32` that rounding twice changes nothing.
    pub fn operate(operator: &str, a: f64, b: f64, is_single: bool) -> Option<f64> {
        Some(narrowed([a + b, a - b, a * b, a / b, a % b]["+-*/%".find(operator)?], is_single))
    }
}
