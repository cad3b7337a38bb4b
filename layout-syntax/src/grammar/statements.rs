//! The blocks of constants and `const fn`s, and the patterns that they bind.

use super::expressions::{self, Expr, ExprKind, each};
use super::items;
use super::types::{self, Type};
use crate::tokens::symbols::{Symbol, word};
use crate::tokens::{Cursor, Delimiter, Mark, Parsed, TokenKind, Tokens};

#[derive(Clone, Debug)]
pub struct Statement {
    pub attributes: Vec<Tokens>,
    pub kind: StatementKind,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Let(Pattern, Option<Type>),
    Const(Symbol, Type),
    Effect,
}

#[derive(Clone, Debug)]
pub enum Pattern {
    /// `_` too.
    Name(Symbol, Mark),
    Tuple(Vec<Pattern>),
    /// `Some(…)`, with its name.
    Call(Symbol, Box<Pattern>),
}

pub fn pattern(cursor: &mut Cursor<'_>) -> Parsed<Pattern> {
    if let Some(inside) = cursor.group(Delimiter::Paren) {
        return each(inside, |inside| inside.nested(pattern)).map(Pattern::Tuple);
    }
    cursor.eat_word(word::MUT);
    let mark = cursor.mark();
    let name = if cursor.eat_word(word::UNDERSCORE) { word::UNDERSCORE } else { cursor.name()? };
    let Some(mut inside) = cursor.group(Delimiter::Paren) else { return Ok(Pattern::Name(name, mark)) };
    let inner = inside.nested(pattern)?;
    inside.expect_end("`)`").map(|()| Pattern::Call(name, Box::new(inner)))
}

pub fn block(mut inside: Cursor<'_>) -> Parsed<ExprKind> {
    let mut statements = Vec::new();
    items::inner_attributes(&mut inside);
    loop {
        while inside.eat(b';') {}
        let attributes = items::kept_attributes(&mut inside);
        if inside.is_empty() {
            return Ok(ExprKind::Block(statements, Box::new(Expr::unit(inside.position()))));
        }
        let kind = head(&mut inside)?;
        let position = inside.position();
        // What ends in braces is a whole statement, whatever follows it.
        let is_braced = matches!(kind, StatementKind::Effect)
            && matches!(
                inside.peek(),
                Some(
                    TokenKind::Word(word::IF | word::WHILE | word::LOOP | word::UNSAFE | word::CONST)
                        | TokenKind::Group(Delimiter::Brace, _)
                )
            );
        let value = match is_braced {
            true => Expr { kind: inside.nested(|inside| expressions::primary(inside, true))?, position },
            false => expressions::expression(&mut inside, true)?,
        };
        if inside.is_empty() && matches!(kind, StatementKind::Effect) && attributes.is_empty() {
            return Ok(ExprKind::Block(statements, Box::new(value)));
        }
        if !inside.eat(b';') && !is_braced {
            return inside.error("`;`");
        }
        statements.push(Statement { attributes, kind, value });
    }
}

/// Passes all before a statement's expression.
fn head(cursor: &mut Cursor<'_>) -> Parsed<StatementKind> {
    let kind = if cursor.eat_word(word::LET) {
        StatementKind::Let(pattern(cursor)?, cursor.eat_operator(":").then(|| types::ty(cursor)).transpose()?)
    } else if cursor.skipped().skipped().is(b':') && cursor.eat_word(word::CONST) {
        let name = cursor.word().map_or_else(|| cursor.error("a name"), Ok)?;
        cursor.bump();
        StatementKind::Const(name, types::ty(cursor)?)
    } else {
        return Ok(StatementKind::Effect);
    };
    if cursor.eat(b'=') { Ok(kind) } else { cursor.error("`=`") }
}
