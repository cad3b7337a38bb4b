//! Where a statement ends. Only an item's `;` is part of it.

use super::expressions::{Context, block, suffixes};
use super::patterns;
use crate::grammar::items::{self, ItemKind};
use crate::grammar::types;
use crate::host::Edition;
use crate::tokens::symbols::word;
use crate::tokens::{Cursor, Delimiter, Fragment, Kind, Parsed};

pub(super) fn statement(cursor: &mut Cursor<'_>, edition: Edition) -> Parsed<()> {
    let context = Context::new(edition);
    items::attributes(cursor, |_| {});
    if let Some(Kind::Group(Delimiter::Fragment(Fragment::Stmt | Fragment::Item), _)) = cursor.peek() {
        cursor.bump();
        return Ok(());
    }
    if cursor.eat_word(word::LET) {
        return binding(cursor, context);
    }
    let mut next = *cursor;
    let is_complete = match items::item(&mut next, &mut Vec::new()).map(|item| item.kind) {
        Ok(ItemKind::MacroCall(..)) => {
            next = *cursor;
            while !next.eat(b'!') && !next.is_empty() {
                next.bump();
            }
            next.group(Delimiter::Brace).is_some()
        }
        Ok(_) => {
            *cursor = next;
            return Ok(());
        }
        Err(_) => {
            next = *cursor;
            ends_in_block(&mut next, context)?
        }
    };
    if !is_complete && matches!(cursor.peek(), Some(Kind::Group(Delimiter::Fragment(Fragment::Path), _))) {
        next = *cursor;
        context.path_expression(&mut next)?;
    } else if !is_complete {
        return context.expression(cursor);
    } else if !next.is_operator(".") && !next.is(b'?') {
        // In `{ a } - b`, the block is all of the statement.
        *cursor = next;
        return Ok(());
    }
    *cursor = next;
    suffixes(cursor).and_then(|()| context.after_operand(cursor))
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

/// Passes an expression that needs no `;`, even one that another macro passed on.
fn ends_in_block(cursor: &mut Cursor<'_>, context: Context) -> Parsed<bool> {
    let Some(inside) = cursor.group(Delimiter::Fragment(Fragment::Expr)) else {
        return context.block_like(cursor);
    };
    let mut inside = inside.unwrapped();
    items::attributes(&mut inside, |_| {});
    Ok(context.block_like(&mut inside)? && inside.is_empty())
}
