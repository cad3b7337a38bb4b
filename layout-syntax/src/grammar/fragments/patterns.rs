//! Where a pattern ends.

use super::is_literal;
use crate::grammar::types::{self, PathStyle};
use crate::tokens::symbols::word;
use crate::tokens::{Cursor, Delimiter, Fragment, Parsed, TokenKind};

const RANGE: &[&str] = &["..", "..=", "..."];

/// `A | B`
pub(super) fn alternatives(cursor: &mut Cursor<'_>) -> Parsed<()> {
    cursor.eat_operator("|");
    single(cursor)?;
    while cursor.eat_operator("|") {
        single(cursor)?;
    }
    Ok(())
}

/// A pattern with no `|` outside brackets.
pub(super) fn single(cursor: &mut Cursor<'_>) -> Parsed<()> {
    loop {
        if cursor.eat(b'&') {
            cursor.eat_word(word::MUT);
        } else if !cursor.eat_word(word::BOX) {
            let is_binding = cursor.eat_word(word::REF) | cursor.eat_word(word::MUT);
            let has_subpattern = cursor.skipped().is(b'@') && types::starts_path(*cursor);
            if !(is_binding || has_subpattern) || cursor.word().is_none() {
                break;
            }
            if !cursor.eat(b'@') {
                return Ok(());
            }
        }
    }
    match cursor.peek() {
        Some(
            TokenKind::Word(word::UNDERSCORE)
            | TokenKind::Punct(b'!', false)
            | TokenKind::Group(
                Delimiter::Paren
                | Delimiter::Bracket
                | Delimiter::Fragment(Fragment::Pat | Fragment::PatParam),
                _,
            ),
        ) => cursor.bump(),
        _ if types::starts_path(*cursor) => {
            let path = types::path(cursor, PathStyle::Expression)?;
            let has_parts = types::macro_call(&path, cursor).is_some()
                || cursor.group(Delimiter::Paren).or_else(|| cursor.group(Delimiter::Brace)).is_some();
            if !has_parts {
                range_end(cursor)?;
            }
        }
        _ if literal(cursor) || cursor.is(b'.') => range_end(cursor)?,
        _ => return cursor.error("a pattern"),
    }
    Ok(())
}

/// `..` and the bound after it, if they are there.
fn range_end(cursor: &mut Cursor<'_>) -> Parsed<()> {
    if cursor.eat_any_operator(RANGE) && !literal(cursor) && types::starts_path(*cursor) {
        types::path(cursor, PathStyle::Expression)?;
    }
    Ok(())
}

/// Passes a literal with its sign, or an expression that another macro passed on.
fn literal(cursor: &mut Cursor<'_>) -> bool {
    let mut next = *cursor;
    next.eat_operator("-");
    let found = next.peek().is_some_and(|kind| {
        is_literal(kind)
            || matches!(kind, TokenKind::Group(Delimiter::Fragment(Fragment::Expr | Fragment::Literal), _))
    });
    if found {
        *cursor = next.skipped();
    }
    found
}
