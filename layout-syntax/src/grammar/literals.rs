//! The values of literals.

use layout_core::scalar::Scalar;
use syn::Lit;

use crate::tokens::symbols::Symbols;
use crate::tokens::{Cursor, Kind};

/// An integer literal's value, and the type that its suffix names.
pub fn integer(text: &str) -> Option<(u128, Option<Scalar>)> {
    let (radix, digits) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (16, digits),
        Some(("0o", digits)) => (8, digits),
        Some(("0b", digits)) => (2, digits),
        _ => (10, text),
    };
    let (digits, suffix) = digits.split_at(digits.find(['i', 'u']).unwrap_or(digits.len()));
    let suffix = if suffix.is_empty() { None } else { Some(Scalar::primitive(suffix)?) };
    Some((u128::from_str_radix(&digits.replace('_', ""), radix).ok()?, suffix))
}

/// A string or character literal.
pub fn quoted(text: &str) -> Option<Lit> {
    text.parse().ok().map(Lit::new)
}

/// The value of the string literal that is all of `cursor`.
pub fn string(cursor: Cursor<'_>, symbols: &Symbols) -> Option<String> {
    let cursor = cursor.unwrapped();
    let (Some(Kind::Literal(text)), true) = (cursor.peek(), cursor.skipped().is_empty()) else { return None };
    let text = symbols.text(text);
    match text.strip_prefix('"').and_then(|text| text.strip_suffix('"')) {
        Some(plain) if !plain.contains('\\') => Some(plain.into()),
        _ => match quoted(&text)? {
            Lit::Str(literal) => Some(literal.value()),
            _ => None,
        },
    }
}
