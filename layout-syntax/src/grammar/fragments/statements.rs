//! Where a statement ends. Only an item's `;` is part of it.

use super::expressions::{Context, block, continues_block, suffixes};
use super::patterns;
use crate::grammar::items;
use crate::grammar::types;
use crate::host::Edition;
use crate::tokens::symbols::word;
use crate::tokens::{Cursor, Delimiter, Fragment, Parsed, TokenKind};

pub(super) fn statement(cursor: &mut Cursor<'_>, edition: Edition) -> Parsed<()> {
    let context = Context::new(edition);
    items::attributes(cursor, |_| {});
    if let Some(TokenKind::Group(Delimiter::Fragment(Fragment::Stmt | Fragment::Item), _)) = cursor.peek() {
        cursor.bump();
        return Ok(());
    }
    if cursor.eat_word(word::LET) {
        return binding(cursor, context);
    }
    if starts_item(*cursor) {
        return items::item(cursor, &mut Vec::new()).map(drop);
    }
    let mut next = *cursor;
    let context = if types::plain_path(&mut next).is_ok()
        && next.eat_operator("!")
        && let Some((delimiter, _)) = next.any_group()
    {
        *cursor = next;
        if delimiter == Delimiter::Brace && !continues_block(next) {
            return Ok(());
        }
        context
    } else if let Some(TokenKind::Group(Delimiter::Fragment(Fragment::Path), _)) = cursor.peek() {
        // Only here can a path that another macro passed on start a struct.
        context.path_expression(cursor)?;
        Context::statement(edition)
    } else {
        return Context::statement(edition).expression(cursor);
    };
    suffixes(cursor).and_then(|()| context.after_operand(cursor))
}

/// Whether an item other than a macro call is next.
fn starts_item(cursor: Cursor<'_>) -> bool {
    use word::{
        ASYNC, AUTO, CONST, ENUM, EXTERN, FN, IMPL, MOD, MOVE, PUB, STATIC, STRUCT, TRAIT, TYPE, UNSAFE, USE,
    };
    let mut next = cursor.skipped();
    match (cursor.peek(), next.peek()) {
        (Some(TokenKind::Word(PUB | STRUCT | ENUM | TYPE | TRAIT | MOD | USE | IMPL | EXTERN | FN)), _)
        | (Some(TokenKind::Punct(b';', _) | TokenKind::Group(Delimiter::Fragment(Fragment::Vis), _)), _)
        | (Some(TokenKind::Word(ASYNC)), Some(TokenKind::Word(FN | UNSAFE | EXTERN)))
        | (Some(TokenKind::Word(AUTO)), Some(TokenKind::Word(TRAIT))) => true,
        (Some(TokenKind::Word(CONST | STATIC | UNSAFE)), second) => {
            second != Some(TokenKind::Word(MOVE)) && next.word().is_some()
        }
        (Some(TokenKind::Word(word::UNION)), _) => next.name().is_ok(),
        (Some(TokenKind::Word(word::MACRO_RULES)), _) => next.eat(b'!') && next.word().is_some(),
        _ => false,
    }
}

/// What follows `let`.
fn binding(cursor: &mut Cursor<'_>, context: Context) -> Parsed<()> {
    patterns::alternatives(cursor)?;
    if cursor.eat_operator(":") {
        types::ty(cursor)?;
    }
    if cursor.eat_operator("=") {
        context.expression(cursor)?;
        if cursor.eat_word(word::ELSE) {
            block(cursor)?;
        }
    }
    Ok(())
}
