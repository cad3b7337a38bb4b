//! Splits type text into words, names and punctuation.

use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use crate::ir::print::is_name_byte;

/// The text, seen a token at a time. At its end the token is empty.
#[derive(Clone)]
pub(super) struct Tokens<'t> {
    text: &'t str,
    /// Where the next token is.
    pub(super) range: Range<usize>,
    /// Where the one before it ended.
    pub(super) previous_end: usize,
}

impl<'t> Tokens<'t> {
    pub(super) fn new(text: &'t str) -> Self {
        let start = text.len() - text.trim_start_matches('\u{feff}').len();
        let mut tokens = Self { text, range: start..start, previous_end: 0 };
        tokens.advance();
        tokens
    }

    pub(super) fn peek(&self) -> &'t str {
        &self.text[self.range.clone()]
    }

    pub(super) fn eat(&mut self, token: &str) -> bool {
        let found = self.peek() == token;
        if found {
            self.advance();
        }
        found
    }

    pub(super) fn advance(&mut self) {
        self.previous_end = self.range.end;
        let mut rest = self.text[self.range.end..].trim_start();
        while rest.starts_with(';') {
            rest = rest.trim_start_matches(|c| c != '\n').trim_start();
        }
        let start = self.text.len() - rest.len();
        self.range = start..start + token_len(rest);
    }
}

fn token_len(text: &str) -> usize {
    let run =
        |from: usize, keep: fn(u8) -> bool| from + text.bytes().skip(from).take_while(|&b| keep(b)).count();
    match text.as_bytes() {
        [b'%', b'"', ..] => text[2..].find('"').map_or(text.len(), |quote| quote + 3),
        [b'%', b'0'..=b'9', ..] | [b'0'..=b'9', ..] => run(1, |byte| byte.is_ascii_digit()),
        [b'%', ..] => run(1, is_name_byte),
        [b'a'..=b'z' | b'A'..=b'Z', ..] => run(1, |byte| byte.is_ascii_alphanumeric() || byte == b'_'),
        [b'.', b'.', b'.', ..] => 3,
        _ => text.chars().next().map_or(0, char::len_utf8),
    }
}

/// The name in a token that starts with `%`, less its quotes and escapes.
pub(super) fn name(token: &str) -> Option<String> {
    let name = token.strip_prefix('%')?;
    let mut rest = match name.strip_prefix('"') {
        Some(quoted) => quoted.strip_suffix('"')?,
        None => name,
    }
    .as_bytes();
    let mut bytes = Vec::new();
    let hex = |digit: u8| char::from(digit).to_digit(16);
    while let [first, after @ ..] = rest {
        let (byte, skip) = match (first, after) {
            (b'\\', [b'\\', ..]) => (b'\\', 1),
            (b'\\', [high, low, ..]) => {
                hex(*high).zip(hex(*low)).map_or((b'\\', 0), |(high, low)| ((high * 16 + low) as u8, 2))
            }
            _ => (*first, 0),
        };
        bytes.push(byte);
        rest = &after[skip..];
    }
    String::from_utf8(bytes).ok().filter(|name| !name.is_empty())
}
