//! The names of value types: `i32`, `v4f32`, `nxv2i64`.

use core::fmt;
use core::str::FromStr;

use super::{Form, ValueType};
use crate::Bits;
use crate::ir::{FloatFormat, Lane};

/// Every name that is not a letter and a width. The first for a type is the one that prints.
const NAMED: [(&str, ValueType); 9] = [
    ("bf16", ValueType::of_format(FloatFormat::BFloat)),
    ("ppcf128", ValueType::of_format(FloatFormat::PpcFp128)),
    ("isVoid", ValueType::VOID),
    ("iPTR", ValueType::POINTER_SIZED),
    ("iAny", ValueType::ANY_INTEGER),
    ("fAny", ValueType::ANY_FLOAT),
    ("vAny", ValueType::ANY_VECTOR),
    ("iPTRAny", ValueType::ANY_POINTER),
    ("pAny", ValueType::ANY_POINTER),
];

impl fmt::Display for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Form::Vector(vector) = self.0 {
            write!(f, "{}v{}", if vector.scalable { "nx" } else { "" }, vector.count)?;
        }
        let scalar = self.scalar();
        match (NAMED.iter().find(|(_, named)| *named == scalar), scalar.0) {
            (Some((name, _)), _) => f.write_str(name),
            (None, Form::Scalar(Lane::Int(width))) => write!(f, "i{width}"),
            (None, _) => write!(f, "f{}", scalar.width().unwrap_or_default()),
        }
    }
}

impl fmt::Debug for ValueType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Text that names no value type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct UnknownName {
    position: usize,
}

impl UnknownName {
    /// The byte at which the count or the scalar that is at fault starts.
    pub const fn position(&self) -> usize {
        self.position
    }
}

impl fmt::Display for UnknownName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "expected a value type such as `i32`, `v4f32` or `nxv2i64` (at byte {})", self.position)
    }
}

impl core::error::Error for UnknownName {}

impl FromStr for ValueType {
    type Err = UnknownName;

    fn from_str(text: &str) -> Result<Self, UnknownName> {
        let error_at = |rest: &str| UnknownName { position: text.len() - rest.len() };
        if let Some(scalar) = scalar(text) {
            return Ok(scalar);
        }
        let rest = text.strip_prefix("nxv").or(text.strip_prefix('v')).ok_or(error_at(text))?;
        let element = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        let count = number(&rest[..rest.len() - element.len()]).ok_or(error_at(rest))?;
        scalar(element)
            .and_then(|element| Self::any_vector(element, count, text.starts_with("nx")))
            .ok_or(error_at(element))
    }
}

fn scalar(text: &str) -> Option<ValueType> {
    if let Some((_, named)) = NAMED.iter().find(|(name, _)| *name == text) {
        return Some(*named);
    }
    let (letter, digits) = text.split_at_checked(1)?;
    let width = Bits(number(digits)?.into());
    match letter {
        "i" => ValueType::integer(width),
        "f" => ValueType::float(width),
        _ => None,
    }
}

/// A positive number, spelled as it prints.
fn number(digits: &str) -> Option<u32> {
    digits.parse().ok().filter(|_| !digits.starts_with(['0', '+']))
}
