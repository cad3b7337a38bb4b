//! A pin file's strings have no TOML escapes. `%XX` is a byte instead.

pub(super) fn unescaped_bytes(text: &str) -> Option<Vec<u8>> {
    let mut parts = text.split('%');
    let mut bytes = Vec::from(parts.next()?);
    for part in parts {
        let (digits, rest) = part.split_at_checked(2)?;
        bytes.push(u8::from_str_radix(digits, 16).ok()?);
        bytes.extend(rest.bytes());
    }
    Some(bytes)
}

pub(super) fn unescaped(text: &str) -> Option<String> {
    if !text.as_bytes().contains(&b'%') {
        return Some(text.into());
    }
    String::from_utf8(unescaped_bytes(text)?).ok()
}

/// Escapes what a string cannot hold, and each character of `also`.
#[cfg(feature = "program")]
pub(super) fn escaped(bytes: &[u8], also: &str) -> String {
    let mut out = String::new();
    let escape = |out: &mut String, bytes: &[u8]| out.extend(bytes.iter().map(|byte| format!("%{byte:02X}")));
    for chunk in bytes.utf8_chunks() {
        for character in chunk.valid().chars() {
            if character.is_control() || matches!(character, '"' | '\\' | '%') || also.contains(character) {
                escape(&mut out, character.encode_utf8(&mut [0; 4]).as_bytes());
            } else {
                out.push(character);
            }
        }
        escape(&mut out, chunk.invalid());
    }
    out
}
