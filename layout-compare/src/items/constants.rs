//! The values of constants.

use layout_model::{Body, Layout, Number, TextEnd, Value, Variant};

use super::outcomes::Draft;
use crate::difference::{Difference, Found};
use crate::enums::value_of;
use crate::{Cause, State};

pub(crate) fn compare_values(ours: &Value, theirs: &Value) -> Found {
    let radix = if let Value::Integer { radix, .. } = theirs { *radix } else { 10 };
    let differ = |cause| Some(Difference::between(cause, ours.show(radix), theirs.show(radix)));
    match (ours, theirs) {
        (Value::Integer { number: a, .. }, Value::Integer { number: b, .. }) if a.equals(*b) => None,
        (Value::Integer { number: a, .. }, Value::Integer { number: b, .. }) => {
            differ(match (a.wraps_to(*b), a.size == b.size) {
                (true, true) => Cause::Wrapped,
                // C extends a negative `int` by its sign wherever a wider number is wanted.
                (true, false)
                    if a.size > b.size
                        && b.is_negative()
                        && Number::new(b.bits(), a.size, a.is_signed) == *a =>
                {
                    Cause::Wrapped
                }
                (true, false) => Cause::Resized,
                (false, _) => Cause::Value,
            })
        }
        (Value::Text { width, .. }, Value::Text { width: c_width, .. })
            if *width != 0 && width != c_width =>
        {
            Some(Difference::between(Cause::CharacterWidth, *width, *c_width))
        }
        (Value::Text { units, width, end }, Value::Text { units: c_units, width: c_width, .. }) => {
            let units = if *width == 0 { encoded(units, *c_width) } else { units.clone() };
            if units == *c_units {
                return (*end == TextEnd::Cut).then(|| Difference::new(Cause::Unterminated));
            }
            let has_same_zero = *end == TextEnd::Zero && c_units.strip_suffix(&[0]) == Some(&units);
            let is_padded = *end == TextEnd::Zero
                && units.strip_prefix(&c_units[..]).is_some_and(|rest| rest.iter().all(|&unit| unit == 0));
            if has_same_zero || is_padded { None } else { differ(Cause::Value) }
        }
        (Value::Bytes(bytes), Value::Text { width: 1, .. }) => {
            compare_values(&Value::text(bytes.iter().map(|&byte| byte.into()).collect(), 1, false), theirs)
        }
        (Value::Bytes(a), Value::Bytes(b)) if a.len() == b.len() => {
            let at = a.iter().zip(b).position(|(a, b)| a != b)?;
            Some(Difference::between(
                Cause::Byte,
                format!("{:#04x} at byte {at}", a[at]),
                format!("{:#04x}", b[at]),
            ))
        }
        (Value::Bytes(_), Value::Bytes(_)) => differ(Cause::Value),
        (Value::Bytes(_), _) | (_, Value::Bytes(_)) => Some(Difference::new(Cause::OnlyOneIsARecord)),
        _ => differ(float_difference(ours, theirs)?),
    }
}

/// The characters of a `str` as units of this many bytes.
fn encoded(characters: &[u32], width: u64) -> Vec<u32> {
    let text = || characters.iter().filter_map(|&unit| char::from_u32(unit)).collect::<String>();
    match width {
        1 => text().bytes().map(u32::from).collect(),
        2 => text().encode_utf16().map(u32::from).collect(),
        _ => characters.to_vec(),
    }
}

fn float_difference(ours: &Value, theirs: &Value) -> Option<Cause> {
    let as_float = |value: &Value| match *value {
        Value::Float(value, size) => Some((value, size)),
        Value::Integer { number, .. } => Some((number.to_f64(), 8)),
        _ => None,
    };
    let (Some((a, size)), Some((b, c_size))) = (as_float(ours), as_float(theirs)) else {
        return Some(Cause::Value);
    };
    if a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan()) {
        return None;
    }
    // Rounding keeps a number's digits only within the normal range.
    let is_same_f32 = (a as f32).to_bits() == (b as f32).to_bits() && (a as f32).is_normal();
    Some(if size.min(c_size) == 4 && is_same_f32 { Cause::Rounded } else { Cause::Value })
}

/// A Rust constant that stands for an enumerator of the C enum `of`.
pub(super) fn with_enumerator(draft: &mut Draft<'_>, of: &Layout, enumerator: &Variant) {
    match &draft.rust.body {
        Body::Constant(ours) => {
            let Some(mut difference) = compare_values(ours, &value_of(enumerator, of)) else { return };
            if difference.cause == Cause::Value {
                difference.cause = Cause::EnumeratorValue;
                difference.sides[1].kind = enumerator.name.as_str().into();
            }
            draft.add(difference);
        }
        Body::Unresolved(cause) => draft.add(Difference::in_rust(Cause::Unresolved, &*cause.reason)),
        _ => draft.state = Some(State::Unmatched),
    }
}
