//! The blocks of constants and `const fn`s.

use super::expressions::{self, Expr, ExprKind};
use super::items;
use super::patterns::{self, Pattern};
use super::types::{self, Type};
use crate::tokens::symbols::{Symbol, word};
use crate::tokens::{Cursor, Delimiter, Parsed, TokenKind, Tokens};

#[derive(Clone, Debug)]
pub struct Statement {
    pub attributes: Vec<Tokens>,
    pub kind: StatementKind,
    pub value: Expr,
    /// The `else` of a `let`.
    pub otherwise: Option<Expr>,
}

#[derive(Clone, Debug)]
pub enum StatementKind {
    Let(Pattern, Option<Type>),
    Const(Symbol, Type),
    Effect,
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
        let (value, is_braced) = match kind {
            StatementKind::Effect => expression(&mut inside)?,
            _ => (expressions::expression(&mut inside, true)?, false),
        };
        let otherwise = inside.eat_word(word::ELSE).then(|| expressions::braces(&mut inside)).transpose()?;
        if inside.is_empty() && matches!(kind, StatementKind::Effect) && attributes.is_empty() {
            return Ok(ExprKind::Block(statements, Box::new(value)));
        }
        if !inside.eat(b';') && !is_braced {
            return inside.error("`;`");
        }
        statements.push(Statement { attributes, kind, value, otherwise });
    }
}

/// The expression of a statement or of an arm. One that ends in braces ends there, whatever follows it,
/// and the second result says so.
pub(super) fn expression(cursor: &mut Cursor<'_>) -> Parsed<(Expr, bool)> {
    let position = cursor.position();
    match cursor.peek() {
        Some(
            TokenKind::Word(word::IF | word::MATCH | word::WHILE | word::LOOP | word::UNSAFE | word::CONST)
            | TokenKind::Group(Delimiter::Brace, _),
        ) => Ok((Expr { kind: cursor.nested(|it| expressions::primary(it, true))?, position }, true)),
        _ => Ok((expressions::expression(cursor, true)?, false)),
    }
}

/// Passes all before a statement's expression.
fn head(cursor: &mut Cursor<'_>) -> Parsed<StatementKind> {
    let kind = if cursor.eat_word(word::LET) {
        StatementKind::Let(
            patterns::binding(cursor)?,
            cursor.eat_operator(":").then(|| types::ty(cursor)).transpose()?,
        )
    } else if cursor.skipped().skipped().is(b':') && cursor.eat_word(word::CONST) {
        let name = cursor.word().map_or_else(|| cursor.error("a name"), Ok)?;
        cursor.bump();
        StatementKind::Const(name, types::ty(cursor)?)
    } else {
        return Ok(StatementKind::Effect);
    };
    if cursor.eat(b'=') { Ok(kind) } else { cursor.error("`=`") }
}
