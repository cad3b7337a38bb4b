//! How C writes a type.

use clang_sys::*;

use super::clang::Type;
use super::declarations::keyword;
use crate::limits::C_SPELLED_PARTS;

/// The [`spelling`] of a type that has too many parts.
pub const TOO_LONG: &str = "{…}";

/// How C writes a type, with `{…}` where clang gives the place of a record that has no name.
pub fn spelling(ty: Type<'_>) -> String {
    // clang recurses into each part, and writes a part out for each use.
    let mut parts = vec![ty];
    let mut count = 0;
    while let Some(part) = parts.pop() {
        parts.extend(part.parts());
        count += 1;
        if count > C_SPELLED_PARTS {
            return TOO_LONG.into();
        }
    }
    let text = ty.spelling();
    if !text.contains("(unnamed") && !text.contains("(anonymous") {
        return text;
    }
    let mut element = ty.canonical();
    let mut suffix = String::new();
    while [CXType_ConstantArray, CXType_IncompleteArray].contains(&element.kind()) {
        suffix += &format!("[{}]", element.array_len());
        element = element.array_element();
    }
    keyword(element.declaration())
        .map_or_else(|| format!("{{…}} *{suffix}"), |keyword| format!("{keyword} {{…}}{suffix}"))
}
