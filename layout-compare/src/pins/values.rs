//! A constant's value as text: `i32 0x40`, `f64 0.5`, `text8 ready`, `text16 68 69`, `bytes 01 00`.

use layout_model::{Number, TextEnd, Value};

use super::escape::unescaped_bytes;
use super::syntax::number;

pub(super) fn read_value(text: &str) -> Option<Value> {
    let (ty, rest) = text.split_once(' ')?;
    let (kind, bits) = ty.split_at(ty.find(|it: char| it.is_ascii_digit()).unwrap_or(ty.len()));
    let words = rest.split_whitespace();
    let text = |units, width| Value::Text { units, width, end: TextEnd::Plain };
    Some(match (kind, number(bits).map(|bits| bits / 8)) {
        ("bytes", None) => {
            Value::Bytes(words.map(|it| u8::from_str_radix(it, 16).ok()).collect::<Option<_>>()?)
        }
        ("text", Some(1)) => text(unescaped_bytes(rest)?.into_iter().map(u32::from).collect(), 1),
        ("text", Some(width @ (2 | 4))) => {
            text(words.map(|it| u32::from_str_radix(it, 16).ok()).collect::<Option<_>>()?, width)
        }
        ("f", Some(size)) => Value::Float(rest.parse().ok()?, size),
        ("i" | "u", Some(size @ 1..=16)) => {
            let (number, radix) = read_number(rest, size, kind == "i")?;
            Value::Integer { number, radix }
        }
        _ => return None,
    })
}

/// An integer as C writes it, which must fit its type. Gives its base too.
pub(super) fn read_number(text: &str, size: u64, is_signed: bool) -> Option<(Number, u32)> {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x', ..] => (16, &unsigned[2..]),
        [b'0', b'b', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    let bits = u128::from_str_radix(digits, radix).ok()?;
    let number = Number::new(if unsigned == text { bits } else { bits.wrapping_neg() }, size, is_signed);
    (number.show(radix) == text).then_some((number, radix))
}

#[cfg(feature = "program")]
pub(super) fn write_value(value: &Value) -> String {
    match value {
        Value::Integer { number, radix } => {
            format!("{}{} {}", if number.is_signed { 'i' } else { 'u' }, number.size * 8, number.show(*radix))
        }
        Value::Float(value, size) => format!("f{} {value:?}", size * 8),
        Value::Text { units, width: 1, .. } => {
            let bytes: Vec<_> = units.iter().map(|&unit| unit as u8).collect();
            format!("text8 {}", super::escape::escaped(&bytes, ""))
        }
        Value::Text { units, width, .. } => {
            let units: Vec<_> = units.iter().map(|unit| format!("{unit:x}")).collect();
            format!("text{} {}", width * 8, units.join(" "))
        }
        Value::Bytes(bytes) => {
            let bytes: Vec<_> = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
            format!("bytes {}", bytes.join(" "))
        }
    }
}
