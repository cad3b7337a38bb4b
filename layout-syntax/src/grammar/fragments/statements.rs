//! Where a statement ends. Only an item's `;` is part of it.

use super::expressions::{Context, block, continues_block, suffixes};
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
    let context = match items::item(&mut next, &mut Vec::new()).map(|item| item.kind) {
        Ok(ItemKind::MacroCall(..)) => {
            types::plain_path(cursor)?;
            cursor.eat(b'!');
            if cursor.any_group().is_some_and(|(delimiter, _)| delimiter == Delimiter::Brace)
                && !continues_block(*cursor)
            {
                return Ok(());
            }
            context
        }
        Ok(_) => {
            *cursor = next;
            return Ok(());
        }
        // Only here can a path that another macro passed on start a struct.
        Err(_) if matches!(cursor.peek(), Some(Kind::Group(Delimiter::Fragment(Fragment::Path), _))) => {
            context.path_expression(cursor)?;
            Context::statement(edition)
        }
        Err(_) => return Context::statement(edition).expression(cursor),
    };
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
