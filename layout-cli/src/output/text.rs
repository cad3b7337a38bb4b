//! Users' text on its way to a terminal.

use std::borrow::Cow;

use unicode_width::UnicodeWidthStr;

/// Whether a terminal would act on this character instead of showing it.
pub(super) fn is_active(c: char) -> bool {
    let reorders_or_breaks =
        matches!(c, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    c.is_control() || reorders_or_breaks
}

/// `text` on one line, with escape sequences, line breaks and direction overrides spelled out.
pub fn safe(text: &str) -> Cow<'_, str> {
    without_commands(spell_out(text, is_active))
}

/// Like [`safe`], but line breaks and tabs stay.
pub fn safe_lines(text: &str) -> Cow<'_, str> {
    without_commands(spell_out(text, |c| is_active(c) && c != '\n' && c != '\t'))
}

/// A CI runner obeys a line of either stream that starts with `::`, or that has `##[` anywhere.
fn without_commands(text: Cow<'_, str>) -> Cow<'_, str> {
    let starts_command = |line: &str| line.trim_start().starts_with("::");
    if !text.contains("##[") && !text.lines().any(starts_command) {
        return text;
    }
    let inert = |line: &str| if starts_command(line) { line.replacen("::", r"\::", 1) } else { line.into() };
    text.split_inclusive('\n').map(inert).collect::<String>().replace("##[", r"##\[").into()
}

fn spell_out(text: &str, needs_it: impl Fn(char) -> bool) -> Cow<'_, str> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) || !text.contains(&needs_it) {
        return text.into();
    }
    let mut spelled = String::with_capacity(text.len() + 8);
    for c in text.chars() {
        if needs_it(c) {
            spelled.extend(c.escape_default());
        } else {
            spelled.push(c);
        }
    }
    spelled.into()
}

/// How many columns `text` takes.
pub fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.width() }
}

/// "1 byte", "2 bytes".
pub fn count(number: impl TryInto<u128>, noun: &str) -> String {
    let number = number.try_into().unwrap_or(u128::MAX);
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_terminal_would_act_on_is_spelled_out() {
        assert_eq!(safe("a\x1b[2J\r\n\u{9b}\u{202e}é"), r"a\u{1b}[2J\r\n\u{9b}\u{202e}é");
        assert_eq!(safe_lines("a\n\tb\x07"), "a\n\tb\\u{7}");
        assert_eq!(safe_lines("a::b\n \t::error::c ##[group]"), "a::b\n \t\\::error::c ##\\[group]");
    }
}
