//! Splits Rust source into words, brackets and the rest. It runs unoptimised, hence the indices.

use super::Position;

#[derive(Clone, Copy, Debug)]
pub struct Token<'a> {
    /// A word without its `r#`, a whole literal, or one punctuation character.
    pub text: &'a str,
    /// A keyword or an identifier.
    pub is_word: bool,
    /// Written with `r#`, so no keyword.
    pub is_raw: bool,
    pub offset: usize,
    pub position: Position,
    /// For an opening bracket, the index of its partner, or of the last token if it has none.
    /// Otherwise its own index.
    pub end: usize,
}

pub fn tokens(source: &str) -> Vec<Token<'_>> {
    let bytes = source.as_bytes();
    let (mut tokens, mut open) = (Vec::<Token<'_>>::new(), Vec::new());
    let mut at = if source.starts_with('\u{feff}') { 3 } else { 0 };
    if source[at..].starts_with("#!") && !source[at + 2..].trim_start().starts_with('[') {
        at = line_end(bytes, at);
    }
    let (mut position, mut counted_to) = (Position { line: 1, column: 1 }, at);
    while at < bytes.len() {
        let start = at;
        let (mut is_word, mut is_raw) = (false, false);
        match bytes[at] {
            b' ' | b'\n' | b'\t' | b'\r' => {
                at += 1;
                continue;
            }
            b'/' if matches!(bytes.get(at + 1), Some(b'/' | b'*')) => {
                at = comment_end(bytes, at);
                continue;
            }
            b'"' => at = quoted_end(bytes, at),
            b'\'' => at = char_end(source, at),
            byte if is_word_byte(byte) => {
                at = word_end(bytes, at);
                let is_prefix = matches!(bytes.get(at), Some(b'#' | b'"'))
                    && matches!(&source[start..at], "r" | "br" | "cr");
                match if is_prefix { raw_string_end(source, at) } else { None } {
                    Some(end) => at = end,
                    None if is_prefix => (at, is_word, is_raw) = (word_end(bytes, at + 1), true, true),
                    None => is_word = true,
                }
            }
            _ => at += 1,
        }

        while counted_to < start {
            match bytes[counted_to] {
                b'\n' => position = Position { line: position.line + 1, column: 1 },
                0x80..0xC0 => {}
                _ => position.column += 1,
            }
            counted_to += 1;
        }
        let index = tokens.len();
        match bytes[start] {
            b'(' | b'[' | b'{' => open.push(index),
            b')' | b']' | b'}' => {
                if let Some(partner) = open.pop() {
                    tokens[partner].end = index;
                }
            }
            _ => {}
        }
        let text = &source[if is_raw { start + 2 } else { start }..at];
        tokens.push(Token { text, is_word, is_raw, offset: start, position, end: index });
    }
    for unclosed in open {
        tokens[unclosed].end = tokens.len() - 1;
    }
    tokens
}

fn is_word_byte(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | 0x80..)
}

fn word_end(bytes: &[u8], mut at: usize) -> usize {
    while at < bytes.len() && is_word_byte(bytes[at]) {
        at += 1;
    }
    at
}

fn line_end(bytes: &[u8], mut at: usize) -> usize {
    while at < bytes.len() && bytes[at] != b'\n' {
        at += 1;
    }
    at
}

fn comment_end(bytes: &[u8], mut at: usize) -> usize {
    if bytes[at + 1] == b'/' {
        return line_end(bytes, at);
    }
    let mut depth = 0;
    while at + 1 < bytes.len() {
        match (bytes[at], bytes[at + 1]) {
            (b'/', b'*') => (depth, at) = (depth + 1, at + 2),
            (b'*', b'/') if depth == 1 => return at + 2,
            (b'*', b'/') => (depth, at) = (depth - 1, at + 2),
            _ => at += 1,
        }
    }
    bytes.len()
}

fn quoted_end(bytes: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while at < bytes.len() && bytes[at] != bytes[start] {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    bytes.len().min(at + 1)
}

/// The end of a character literal or a lifetime.
fn char_end(source: &str, start: usize) -> usize {
    let mut chars = source[start + 1..].chars();
    match (chars.next(), chars.next()) {
        (Some('\\'), _) | (_, Some('\'')) => quoted_end(source.as_bytes(), start),
        _ => word_end(source.as_bytes(), start + 1),
    }
}

fn raw_string_end(source: &str, after_prefix: usize) -> Option<usize> {
    let rest = &source[after_prefix..];
    let hashes = &rest[..rest.len() - rest.trim_start_matches('#').len()];
    let body = rest[hashes.len()..].strip_prefix('"')?;
    let closing = format!("\"{hashes}");
    Some(body.find(&closing).map_or(source.len(), |at| source.len() - body.len() + at + closing.len()))
}

/// A bound on how deep a parser of types and expressions recurses for this text.
pub fn nesting(source: &str) -> usize {
    let tokens = tokens(source);
    // The depth inside each open `(`, `[`, `{` or `<`, to which a comma returns.
    let mut open: Vec<(usize, bool)> = Vec::new();
    let (mut depth, mut deepest, mut at) = (0, 0, 0);
    while at < tokens.len() {
        match tokens[at].text.as_bytes() {
            [bracket @ (b'(' | b'[' | b'{' | b'<')] => {
                depth += 1;
                open.push((depth, *bracket == b'<'));
            }
            b")" | b"]" | b"}" => {
                while open.pop_if(|(_, is_angle)| *is_angle).is_some() {}
                depth = open.pop().map_or(0, |(inside, _)| inside - 1);
            }
            b">" if at > 0 && tokens[at - 1].text != "-" => {
                depth = open.pop_if(|(_, is_angle)| *is_angle).map_or(depth + 1, |(inside, _)| inside - 1)
            }
            b"," => depth = open.last().map_or(0, |(inside, _)| *inside),
            [b'*' | b'&' | b'-' | b'+' | b'/' | b'%' | b'|' | b'^' | b'!' | b'.'] | b"as" => depth += 1,
            _ => {}
        }
        // A shift opens nothing: `A = 1 << 3, B = 1 << 4`.
        if tokens[at].text == "<"
            && at > 0
            && tokens[at - 1].text == "<"
            && tokens.get(at + 1).is_some_and(|next| next.text != "<")
        {
            open.truncate(open.len().saturating_sub(2));
        }
        if depth > deepest {
            deepest = depth;
        }
        at += 1;
    }
    deepest
}
