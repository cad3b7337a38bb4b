//! Float arithmetic, which IEEE 754 makes the same on this machine as on any target. An `f32` is kept
//! as the `f64` of the same value.

pub(super) fn narrowed(value: f64, is_single: bool) -> f64 {
    if is_single { f64::from(value as f32) } else { value }
}

pub(super) fn from_integer(bits: i128, is_signed: bool, is_single: bool) -> f64 {
    match (is_signed, is_single) {
        (true, true) => f64::from(bits as f32),
        (false, true) => f64::from(bits as u128 as f32),
        (true, false) => bits as f64,
        (false, false) => bits as u128 as f64,
    }
}

pub(super) fn compare(a: f64, b: f64) -> Option<std::cmp::Ordering> {
    a.partial_cmp(&b)
}

/// An `f64` has so many more digits than an `f32` that rounding twice changes nothing.
pub(super) fn operate(operator: &str, a: f64, b: f64, is_single: bool) -> Option<f64> {
    Some(narrowed([a + b, a - b, a * b, a / b, a % b]["+-*/%".find(operator)?], is_single))
}
