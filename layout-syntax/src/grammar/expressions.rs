//! The expressions that constants are made of.

use super::items;
use super::types::{self, MacroCall, Path, PathStyle, Type};
use crate::tokens::symbols::{Symbol, word};
use crate::tokens::{Cursor, Delimiter, Fragment, Kind, Parsed, Position, SyntaxError};

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub position: Position,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Literal(Symbol),
    Bool(bool),
    Path(Path),
    Negate(Box<Expr>),
    Not(Box<Expr>),
    /// Operators of one precedence, applied from the left.
    Chain(Box<Expr>, Vec<(&'static str, Expr)>),
    Cast(Box<Expr>, Type),
    Call(Path, Vec<Expr>),
    Method(Box<Expr>, Symbol, Vec<Expr>),
    Field(Box<Expr>, Symbol),
    Struct(Path, Vec<(Symbol, Expr)>),
    Array(Vec<Expr>),
    If(Box<[Expr; 3]>),
    Block(Vec<Statement>, Box<Expr>),
    Macro(Box<MacroCall>),
    /// Wrong, or more of Rust than we evaluate. It is an error only if its value is needed.
    Unreadable(SyntaxError),
}

#[derive(Clone, Debug)]
pub enum Statement {
    Let(Symbol, Option<Type>, Expr),
    Macro(Box<MacroCall>),
}

/// From the loosest to the tightest.
const PRECEDENCE: [&[&str]; 9] = [
    &["||"],
    &["&&"],
    &["==", "!=", "<", ">", "<=", ">="],
    &["|"],
    &["^"],
    &["&"],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// An expression that takes up all of `cursor`.
pub fn whole(mut cursor: Cursor<'_>) -> Expr {
    let parsed =
        expression(&mut cursor, true).and_then(|expr| cursor.expect_end("an operator").map(|()| expr));
    parsed.unwrap_or_else(|error| Expr { kind: ExprKind::Unreadable(error), position: error.position })
}

/// `structs` is false in a condition, where braces after a path start the branch.
fn expression(cursor: &mut Cursor<'_>, structs: bool) -> Parsed<Expr> {
    binary(cursor, 0, structs)
}

fn binary(cursor: &mut Cursor<'_>, loosest: usize, structs: bool) -> Parsed<Expr> {
    let mut left = cursor.nested(|cursor| cast(cursor, structs))?;
    for (level, operators) in PRECEDENCE.iter().enumerate().skip(loosest).rev() {
        let mut rest = Vec::new();
        while let Some(operator) = operators.iter().find(|operator| cursor.eat_operator(operator)) {
            rest.push((*operator, cursor.nested(|cursor| binary(cursor, level + 1, structs))?));
        }
        if !rest.is_empty() {
            left = Expr { position: left.position, kind: ExprKind::Chain(Box::new(left), rest) };
        }
    }
    Ok(left)
}

fn cast(cursor: &mut Cursor<'_>, structs: bool) -> Parsed<Expr> {
    let mut value = unary(cursor, structs)?;
    while cursor.eat_word(word::AS) {
        cursor.descend()?;
        let to = types::type_without_plus(cursor)?;
        value = Expr { position: value.position, kind: ExprKind::Cast(Box::new(value), to) };
    }
    Ok(value)
}

fn unary(cursor: &mut Cursor<'_>, structs: bool) -> Parsed<Expr> {
    let position = cursor.position();
    if let Some(Kind::Punct(operator @ (b'-' | b'!' | b'&'), _)) = cursor.peek() {
        cursor.bump();
        let operand = cursor.nested(|cursor| unary(cursor, structs))?;
        let kind = match operator {
            b'-' => ExprKind::Negate(Box::new(operand)),
            b'!' => ExprKind::Not(Box::new(operand)),
            _ => operand.kind,
        };
        return Ok(Expr { kind, position });
    }
    let mut value = Expr { kind: primary(cursor, structs)?, position };
    while cursor.eat_operator(".") {
        cursor.descend()?;
        let name = member(cursor)?;
        value.kind = match cursor.group(Delimiter::Paren) {
            Some(inside) => ExprKind::Method(take(&mut value), name, list(inside)?),
            None => ExprKind::Field(take(&mut value), name),
        };
    }
    Ok(value)
}

fn take(expr: &mut Expr) -> Box<Expr> {
    Box::new(Expr { kind: std::mem::replace(&mut expr.kind, ExprKind::Bool(false)), position: expr.position })
}

/// A field's name or number.
fn member(cursor: &mut Cursor<'_>) -> Parsed<Symbol> {
    let Some(Kind::Literal(number)) = cursor.peek() else { return cursor.name() };
    cursor.bump();
    Ok(number)
}

fn primary(cursor: &mut Cursor<'_>, structs: bool) -> Parsed<ExprKind> {
    let start = *cursor;
    if types::starts_path(start) {
        let path = types::path(cursor, PathStyle::Expression)?;
        return Ok(if let Some(call) = types::macro_call(&path, cursor) {
            ExprKind::Macro(call)
        } else if let Some(inside) = cursor.group(Delimiter::Paren) {
            ExprKind::Call(path, list(inside)?)
        } else if structs && let Some(inside) = cursor.group(Delimiter::Brace) {
            ExprKind::Struct(path, struct_fields(inside)?)
        } else {
            ExprKind::Path(path)
        });
    }
    if cursor.eat_word(word::CONST) || cursor.eat_word(word::UNSAFE) {
        return braces(cursor).map(|block| block.kind);
    }
    if let Some((delimiter, inside)) = cursor.any_group() {
        return match delimiter {
            Delimiter::Brace => block(inside),
            Delimiter::Bracket => list(inside).map(ExprKind::Array),
            _ => Ok(whole(inside).kind),
        };
    }
    cursor.bump();
    match start.peek() {
        Some(Kind::Literal(text)) => Ok(ExprKind::Literal(text)),
        Some(Kind::Word(value @ (word::TRUE | word::FALSE))) => Ok(ExprKind::Bool(value == word::TRUE)),
        Some(Kind::Word(word::IF)) => conditional(cursor),
        _ => start.error("a number, a constant, arithmetic, `if` or a call"),
    }
}

fn conditional(cursor: &mut Cursor<'_>) -> Parsed<ExprKind> {
    let (condition, then) = (expression(cursor, false)?, braces(cursor)?);
    if !cursor.eat_word(word::ELSE) {
        return cursor.error("`else`");
    }
    let position = cursor.position();
    let otherwise = match cursor.eat_word(word::IF) {
        true => Expr { kind: cursor.nested(conditional)?, position },
        false => braces(cursor)?,
    };
    Ok(ExprKind::If(Box::new([condition, then, otherwise])))
}

fn braces(cursor: &mut Cursor<'_>) -> Parsed<Expr> {
    let start = *cursor;
    match cursor.any_group() {
        Some((Delimiter::Brace | Delimiter::Fragment(Fragment::Block), _)) => Ok(whole(start.up_to(*cursor))),
        _ => start.error("`{`"),
    }
}

fn block(mut inside: Cursor<'_>) -> Parsed<ExprKind> {
    let mut statements = Vec::new();
    loop {
        if inside.eat_word(word::LET) {
            let name = inside.name()?;
            let ty = inside.eat_operator(":").then(|| types::ty(&mut inside)).transpose()?;
            if !inside.eat(b'=') {
                return inside.error("`=`");
            }
            statements.push(Statement::Let(name, ty, expression(&mut inside, true)?));
        } else {
            let value = expression(&mut inside, true)?;
            match value.kind {
                _ if inside.is_empty() => return Ok(ExprKind::Block(statements, Box::new(value))),
                ExprKind::Macro(call) => statements.push(Statement::Macro(call)),
                _ => return inside.error("the end of the block"),
            }
        }
        if !inside.eat(b';') {
            return inside.error("`;`");
        }
    }
}

/// Parses each element of a list with commas.
pub fn each<'a, T>(
    mut inside: Cursor<'a>,
    mut element: impl FnMut(&mut Cursor<'a>) -> Parsed<T>,
) -> Parsed<Vec<T>> {
    let mut found = Vec::new();
    while !inside.is_empty() {
        found.push(element(&mut inside)?);
        if !inside.eat(b',') {
            inside.expect_end("`,`")?;
        }
    }
    Ok(found)
}

fn list(inside: Cursor<'_>) -> Parsed<Vec<Expr>> {
    each(inside, |inside| expression(inside, true))
}

fn struct_fields(inside: Cursor<'_>) -> Parsed<Vec<(Symbol, Expr)>> {
    each(inside, |inside| {
        let mut has_attributes = false;
        items::attributes(inside, |_| has_attributes = true);
        let start = *inside;
        let name = member(inside)?;
        match inside.eat_operator(":") {
            _ if has_attributes => start.error("a field without attributes"),
            true => Ok((name, expression(inside, true)?)),
            false => Ok((name, whole(start.up_to(*inside)))),
        }
    })
}

/// Passes any expression, as far as the `,`, `;` or `=>` that must follow it.
pub fn skip(cursor: &mut Cursor<'_>) -> Parsed<()> {
    let mut after_operand = false;
    while let Some(kind) = cursor.peek() {
        if cursor.is(b',') || cursor.is(b';') || cursor.is_operator("=>") {
            break;
        }
        // Only generic arguments, a cast's type and a closure's parameters hold commas outside brackets.
        let mut next = *cursor;
        after_operand = match kind {
            Kind::Word(word::AS) => {
                cursor.bump();
                types::type_without_plus(cursor).map(|_| true)?
            }
            Kind::Punct(b'|', false) if !after_operand => {
                cursor.bump();
                while !cursor.is_empty() && !cursor.eat(b'|') {
                    cursor.bump();
                }
                false
            }
            _ if !after_operand && types::starts_path(next) => {
                types::path(cursor, PathStyle::Expression).map(|_| true)?
            }
            _ if next.eat_operator(".") && types::path(&mut next, PathStyle::Expression).is_ok() => {
                *cursor = next;
                true
            }
            _ => {
                cursor.bump_tree();
                match kind {
                    Kind::Punct(punct, _) => punct == b'?',
                    Kind::Word(name) => !name.is_reserved() || matches!(name, word::TRUE | word::FALSE),
                    _ => true,
                }
            }
        };
    }
    Ok(())
}
