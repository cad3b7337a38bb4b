//! The values of literals.

use layout_core::scalar::Scalar;

use crate::tokens::symbols::Symbols;
use crate::tokens::{Cursor, TokenKind};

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

/// A float literal's digits, and the type that its suffix names.
pub fn float(text: &str) -> Option<(String, Option<Scalar>)> {
    let (digits, suffix) = text.split_at(text.find('f').unwrap_or(text.len()));
    let suffix = if suffix.is_empty() { None } else { Some(Scalar::primitive(suffix)?) };
    let digits = digits.replace('_', "");
    digits.parse::<f64>().is_ok().then_some((digits, suffix))
}

/// A literal in quotes.
pub enum Quoted {
    Char(char),
    Byte(u8),
    Str(String),
    /// A byte string, or a C string with its final zero.
    Bytes(Vec<u8>),
}

pub fn quoted(text: &str) -> Option<Quoted> {
    let (prefix, rest) = text.split_at(text.find(['"', '\'', '#'])?);
    let hashes = rest.len() - rest.trim_start_matches('#').len();
    let inside = rest.get(hashes + 1..rest.len().checked_sub(hashes + 1)?)?.replace("\r\n", "\n");
    let mut bytes = if prefix.ends_with('r') { inside.into_bytes() } else { unescape(&inside)? };
    Some(match (prefix.trim_end_matches('r'), rest.ends_with('\'')) {
        ("", true) => Quoted::Char(str::from_utf8(&bytes).ok()?.parse().ok()?),
        ("", false) => Quoted::Str(String::from_utf8(bytes).ok()?),
        ("b", true) => Quoted::Byte(*bytes.first()?),
        (prefix, _) => {
            bytes.extend((prefix == "c").then_some(0));
            Quoted::Bytes(bytes)
        }
    })
}

fn unescape(mut text: &str) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    while let Some((plain, escape)) = text.split_once('\\') {
        bytes.extend(plain.bytes());
        let (kind, rest) = escape.split_at_checked(1)?;
        text = match kind {
            "\n" => rest.trim_start_matches([' ', '\t', '\n', '\r']),
            "x" => {
                let (digits, rest) = rest.split_at_checked(2)?;
                bytes.push(u8::from_str_radix(digits, 16).ok()?);
                rest
            }
            "u" => {
                let (digits, rest) = rest.strip_prefix('{')?.split_once('}')?;
                let char = char::from_u32(u32::from_str_radix(&digits.replace('_', ""), 16).ok()?)?;
                bytes.extend(char.encode_utf8(&mut [0; 4]).bytes());
                rest
            }
            _ => {
                bytes.push(b"\n\r\t\0\\'\""[r#"nrt0\'""#.find(kind)?]);
                rest
            }
        };
    }
    bytes.extend(text.bytes());
    Some(bytes)
}

/// The value of the string literal that is all of `cursor`.
pub fn string(cursor: Cursor<'_>, symbols: &Symbols) -> Option<String> {
    let cursor = cursor.unwrapped();
    let (Some(TokenKind::Literal(text)), true) = (cursor.peek(), cursor.skipped().is_empty()) else {
        return None;
    };
    let text = symbols.text(text);
    match text.as_bytes() {
        [b'"', plain @ .., b'"'] if !plain.contains(&b'\\') && !plain.contains(&b'\r') => {
            Some(text[1..text.len() - 1].into())
        }
        _ => match quoted(&text)? {
            Quoted::Str(value) => Some(value),
            _ => None,
        },
    }
}
