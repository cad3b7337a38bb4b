//! What the text of a C constant shows, and libclang has no query for.

use layout_model::{TextEnd, Value};

/// The base that a constant is written in: that of its first number that is not decimal.
pub fn radix(text: &str) -> u32 {
    let words = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_' && it != '.');
    let of_word = |word: &str| match word.as_bytes() {
        [b'0', b'x' | b'X', ..] => Some(16),
        [b'0', b'b' | b'B', ..] => Some(2),
        [b'0', b'0'..=b'7', ..] => Some(8),
        _ => None,
    };
    { words }.find_map(of_word).unwrap_or(if text.contains("<<") { 16 } else { 10 })
}

/// A string literal as clang prints it, whose units have `width` bytes. Its own query stops at a zero.
pub fn string(printed: &str, width: u64) -> Option<Value> {
    let mut rest = printed.split_once('"')?.1.strip_suffix('"')?;
    let mut units = Vec::new();
    while let Some((first, after)) = rest.split_at_checked(1) {
        rest = after;
        if first != "\\" {
            // `""` only ends a hexadecimal escape.
            units.extend(first.bytes().filter(|&byte| byte != b'"').map(u32::from));
            continue;
        }
        let (radix, skipped, most) = match *rest.as_bytes().first()? {
            b'0'..=b'7' => (8, 0, 3),
            b'x' => (16, 1, 8),
            b'u' => (16, 1, 4),
            b'U' => (16, 1, 8),
            letter => {
                units.push(
                    b"\x07\x08\x0c\n\r\t\x0b\x1b\\\"'"["abfnrtve\\\"'".find(char::from(letter))?].into(),
                );
                rest = &rest[1..];
                continue;
            }
        };
        let digits = rest[skipped..].chars().take(most).take_while(|it| it.is_digit(radix)).count();
        let unit = u32::from_str_radix(&rest[skipped..][..digits], radix).ok()?;
        match char::from_u32(unit).filter(|_| width == 2) {
            Some(char) => units.extend(char.encode_utf16(&mut [0; 2]).iter().map(|&unit| u32::from(unit))),
            None => units.push(unit),
        }
        rest = &rest[skipped + digits..];
    }
    rest.is_empty().then_some(Value::Text { units, width, end: TextEnd::Plain })
}

/// Whether a macro's own text plainly opens more than it closes, or fewer. It would spoil the probes after it.
pub fn has_stray_bracket(text: &str) -> bool {
    let count = |bracket| text.matches(bracket).count();
    !text.contains(['"', '\'', '/'])
        && [('(', ')'), ('{', '}'), ('[', ']')].into_iter().any(|(a, b)| count(a) != count(b))
}
