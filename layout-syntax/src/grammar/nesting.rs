//! How deep another parser would recurse for some text.

use crate::tokens::lexer::lex;
use crate::tokens::symbols::{Symbols, word};
use crate::tokens::{Cursor, TokenKind};

/// Whether a parser of types and expressions may go more than `limit` levels deep in `text`.
pub fn nests_too_deep(text: &str, limit: usize) -> bool {
    match Symbols::with_shared(|symbols| lex(text, 0, symbols)) {
        Ok(tokens) => deepest(crate::tokens::Tokens::from(tokens).cursor(), 0) > limit,
        Err(error) => error.message.contains("limit"),
    }
}

fn deepest(mut cursor: Cursor<'_>, outer: usize) -> usize {
    // The depth inside each open `<`, to which a comma returns.
    let mut angles = Vec::new();
    let mut depth = outer;
    let mut most = outer;
    while let Some(kind) = cursor.peek() {
        let start = cursor;
        cursor.bump();
        match kind {
            TokenKind::Group(..) => {
                most = most.max({ start }.any_group().map_or(0, |(_, inside)| deepest(inside, depth + 1)))
            }
            // A shift opens nothing: `A = 1 << 3, B = 1 << 4`.
            TokenKind::Punct(b'<', true)
                if matches!(
                    cursor.skipped().peek(),
                    Some(TokenKind::Literal(_) | TokenKind::Group(..) | TokenKind::Word(_))
                ) =>
            {
                cursor.bump();
                depth += 1;
            }
            TokenKind::Punct(b'<', _) => {
                depth += 1;
                angles.push(depth);
            }
            TokenKind::Punct(b'-', true) => {
                cursor.bump();
                depth += 1;
            }
            TokenKind::Punct(b'>', _) => depth = angles.pop().map_or(depth + 1, |inside| inside - 1),
            TokenKind::Punct(b',' | b';', _) => depth = angles.last().copied().unwrap_or(outer),
            TokenKind::Punct(b'*' | b'&' | b'-' | b'+' | b'/' | b'%' | b'|' | b'^' | b'!' | b'.', _)
            | TokenKind::Word(word::AS) => depth += 1,
            _ => {}
        }
        most = most.max(depth);
    }
    most
}
