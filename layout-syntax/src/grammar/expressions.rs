//! The expressions that constants are made of.

use super::items;
use super::patterns::{self, Arm, Pattern};
use super::statements::{self, Statement};
use super::types::{self, MacroCall, Path, PathStyle, Type};
use crate::tokens::symbols::{Symbol, word};
use crate::tokens::{Cursor, Delimiter, Fragment, Parsed, Position, SyntaxError, TokenKind, Tokens};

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
    /// With what follows `..`.
    Struct(Path, Vec<Initializer>, Option<Box<Expr>>),
    Array(Vec<Expr>),
    /// `[element; length]`
    Repeat(Box<[Expr; 2]>),
    Index(Box<[Expr; 2]>),
    Tuple(Vec<Expr>),
    Borrow(Box<Expr>),
    Deref(Box<Expr>),
    /// A place and a value, and the operator before the `=`, if any.
    Assign(Box<[Expr; 2]>, Option<&'static str>),
    /// `let` in a condition.
    Matches(Pattern, Box<Expr>),
    If(Box<[Expr; 3]>),
    Match(Box<Expr>, Vec<Arm>),
    While(Box<[Expr; 2]>),
    Break,
    Return(Box<Expr>),
    Block(Vec<Statement>, Box<Expr>),
    Macro(Box<MacroCall>),
    /// Wrong, or more of Rust than we evaluate. It is an error only if its value is needed.
    Unreadable(SyntaxError),
}

#[derive(Clone, Debug)]
pub struct Initializer {
    pub attributes: Vec<Tokens>,
    pub name: Symbol,
    pub value: Expr,
}

impl Expr {
    pub fn unit(position: Position) -> Self {
        Self { kind: ExprKind::Tuple(Vec::new()), position }
    }
}

const ASSIGNMENTS: [&str; 11] = ["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="];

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
pub(super) fn expression(cursor: &mut Cursor<'_>, structs: bool) -> Parsed<Expr> {
    let place = binary(cursor, 0, structs)?;
    let Some(operator) = ASSIGNMENTS.iter().find(|it| !cursor.is_empty() && cursor.eat_operator(it)) else {
        return Ok(place);
    };
    let position = place.position;
    let operator = Some(&operator[..operator.len() - 1]).filter(|it| !it.is_empty());
    Ok(Expr { kind: ExprKind::Assign(Box::new([place, binary(cursor, 0, structs)?]), operator), position })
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
    if let Some(TokenKind::Punct(operator @ (b'-' | b'!' | b'&' | b'*'), _)) = cursor.peek() {
        cursor.bump();
        let operand = cursor.nested(|cursor| unary(cursor, structs))?;
        let kind = match operator {
            b'-' => ExprKind::Negate(Box::new(operand)),
            b'!' => ExprKind::Not(Box::new(operand)),
            b'&' => ExprKind::Borrow(Box::new(operand)),
            _ => ExprKind::Deref(Box::new(operand)),
        };
        return Ok(Expr { kind, position });
    }
    let mut value = Expr { kind: primary(cursor, structs)?, position };
    loop {
        if let Some(index) = cursor.group(Delimiter::Bracket) {
            cursor.descend()?;
            value.kind = ExprKind::Index(Box::new([*take(&mut value), whole(index)]));
            continue;
        }
        if !cursor.eat_operator(".") {
            return Ok(value);
        }
        cursor.descend()?;
        // Of the methods that we know, only a pointer's `cast` has generic arguments.
        let name = if cursor.skipped().is_operator("::") {
            types::path(cursor, PathStyle::Expression)?
                .single()
                .map_or_else(|| cursor.error("a method"), Ok)?
        } else {
            member(cursor)?
        };
        value.kind = match cursor.group(Delimiter::Paren) {
            Some(inside) => ExprKind::Method(take(&mut value), name, list(inside)?),
            None => ExprKind::Field(take(&mut value), name),
        };
    }
}

fn take(expr: &mut Expr) -> Box<Expr> {
    Box::new(Expr { kind: std::mem::replace(&mut expr.kind, ExprKind::Bool(false)), position: expr.position })
}

/// A field's name or number.
fn member(cursor: &mut Cursor<'_>) -> Parsed<Symbol> {
    let Some(TokenKind::Literal(number)) = cursor.peek() else { return cursor.name() };
    cursor.bump();
    Ok(number)
}

pub(super) fn primary(cursor: &mut Cursor<'_>, structs: bool) -> Parsed<ExprKind> {
    let start = *cursor;
    if types::starts_path(start) {
        let path = types::path(cursor, PathStyle::Expression)?;
        return Ok(if let Some(call) = types::macro_call(&path, cursor) {
            ExprKind::Macro(call)
        } else if let Some(inside) = cursor.group(Delimiter::Paren) {
            ExprKind::Call(path, list(inside)?)
        } else if structs && let Some(inside) = cursor.group(Delimiter::Brace) {
            struct_literal(path, inside)?
        } else {
            ExprKind::Path(path)
        });
    }
    if cursor.eat_word(word::CONST) || cursor.eat_word(word::UNSAFE) {
        return braces(cursor).map(|block| block.kind);
    }
    if let Some((delimiter, inside)) = cursor.any_group() {
        return match delimiter {
            Delimiter::Brace => statements::block(inside),
            Delimiter::Bracket => array(inside),
            Delimiter::Paren => parenthesized(inside),
            _ => Ok(whole(inside).kind),
        };
    }
    cursor.bump();
    match start.peek() {
        Some(TokenKind::Literal(text)) => Ok(ExprKind::Literal(text)),
        Some(TokenKind::Word(value @ (word::TRUE | word::FALSE))) => Ok(ExprKind::Bool(value == word::TRUE)),
        Some(TokenKind::Word(word::IF)) => conditional(cursor),
        Some(TokenKind::Word(word::MATCH)) => {
            let subject = expression(cursor, false)?;
            let inside = cursor.group(Delimiter::Brace).map_or_else(|| cursor.error("`{`"), Ok)?;
            Ok(ExprKind::Match(Box::new(subject), patterns::arms(inside)?))
        }
        Some(TokenKind::Word(word::WHILE)) => {
            Ok(ExprKind::While(Box::new([condition(cursor)?, braces(cursor)?])))
        }
        Some(TokenKind::Word(word::LOOP)) => {
            let always = Expr { kind: ExprKind::Bool(true), position: start.position() };
            Ok(ExprKind::While(Box::new([always, braces(cursor)?])))
        }
        Some(TokenKind::Word(word::BREAK)) => Ok(ExprKind::Break),
        Some(TokenKind::Word(word::RETURN)) => Ok(ExprKind::Return(Box::new(expression(cursor, structs)?))),
        _ => start.error("a number, a constant, arithmetic, `if` or a call"),
    }
}

fn array(inside: Cursor<'_>) -> Parsed<ExprKind> {
    let mut end = inside;
    while !end.is_empty() && !end.is(b';') {
        end.bump();
    }
    if end.is_empty() {
        list(inside).map(ExprKind::Array)
    } else {
        Ok(ExprKind::Repeat(Box::new([whole(inside.up_to(end)), whole(end.skipped())])))
    }
}

fn parenthesized(inside: Cursor<'_>) -> Parsed<ExprKind> {
    let mut last = inside;
    while !last.skipped().is_empty() {
        last.bump();
    }
    Ok(match list(inside) {
        Ok(mut all) if all.len() == 1 && !last.is(b',') => all.remove(0).kind,
        Ok(all) => ExprKind::Tuple(all),
        Err(error) => ExprKind::Unreadable(error),
    })
}

fn condition(cursor: &mut Cursor<'_>) -> Parsed<Expr> {
    let position = cursor.position();
    if !cursor.eat_word(word::LET) {
        return expression(cursor, false);
    }
    let pattern = patterns::refutable(cursor)?;
    if !cursor.eat_operator("=") {
        return cursor.error("`=`");
    }
    // What binds more loosely than a comparison is another condition, which is not read.
    Ok(Expr { kind: ExprKind::Matches(pattern, Box::new(binary(cursor, 2, false)?)), position })
}

fn conditional(cursor: &mut Cursor<'_>) -> Parsed<ExprKind> {
    let condition = condition(cursor)?;
    let then = braces(cursor)?;
    let position = cursor.position();
    if !cursor.eat_word(word::ELSE) {
        return Ok(ExprKind::If(Box::new([condition, then, Expr::unit(position)])));
    }
    let otherwise = if cursor.eat_word(word::IF) {
        Expr { kind: cursor.nested(conditional)?, position }
    } else {
        braces(cursor)?
    };
    Ok(ExprKind::If(Box::new([condition, then, otherwise])))
}

pub(super) fn braces(cursor: &mut Cursor<'_>) -> Parsed<Expr> {
    let start = *cursor;
    match cursor.any_group() {
        Some((Delimiter::Brace | Delimiter::Fragment(Fragment::Block), _)) => Ok(whole(start.up_to(*cursor))),
        _ => start.error("`{`"),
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

fn struct_literal(path: Path, inside: Cursor<'_>) -> Parsed<ExprKind> {
    let mut base = None;
    let fields = each(inside, |inside| {
        if inside.eat_operator("..") {
            base = Some(Box::new(expression(inside, true)?));
            return Ok(None);
        }
        let attributes = items::kept_attributes(inside);
        let start = *inside;
        let name = member(inside)?;
        let value =
            if inside.eat_operator(":") { expression(inside, true)? } else { whole(start.up_to(*inside)) };
        Ok(Some(Initializer { attributes, name, value }))
    })?;
    Ok(ExprKind::Struct(path, fields.into_iter().flatten().collect(), base))
}
