//! The patterns of `let`, of parameters and of `match`.

use super::expressions::{self, Expr, ExprKind, each};
use super::items;
use super::types::{self, Path, PathStyle};
use crate::tokens::symbols::{Symbol, word};
use crate::tokens::{Cursor, Delimiter, Mark, Parsed, TokenKind, Tokens};

#[derive(Clone, Debug)]
pub enum Pattern {
    /// `_` too.
    Name(Symbol, Mark),
    /// A name that is a constant's if there is one, and otherwise a new variable's.
    NameOrConstant(Path),
    /// `name @ pattern`
    Bound(Symbol, Mark, Box<Pattern>),
    Tuple(Vec<Pattern>),
    /// `Some(…)`, with its name.
    Call(Symbol, Box<Pattern>),
    /// A literal or a path.
    Value(Box<Expr>),
    Range {
        start: Option<Box<Expr>>,
        end: Option<Box<Expr>>,
        is_inclusive: bool,
    },
    /// `a | b`
    Alternatives(Vec<Pattern>),
}

/// One arm of a `match`.
#[derive(Clone, Debug)]
pub struct Arm {
    pub attributes: Vec<Tokens>,
    pub pattern: Pattern,
    pub guard: Option<Expr>,
    pub value: Expr,
}

/// The pattern of a `let` or a parameter.
pub fn binding(cursor: &mut Cursor<'_>) -> Parsed<Pattern> {
    if let Some(inside) = cursor.group(Delimiter::Paren) {
        return each(inside, |inside| inside.nested(binding)).map(Pattern::Tuple);
    }
    cursor.eat_word(word::MUT);
    let mark = cursor.mark();
    let name = if cursor.eat_word(word::UNDERSCORE) { word::UNDERSCORE } else { cursor.name()? };
    let Some(mut inside) = cursor.group(Delimiter::Paren) else { return Ok(Pattern::Name(name, mark)) };
    let inner = inside.nested(binding)?;
    inside.expect_end("`)`").map(|()| Pattern::Call(name, Box::new(inner)))
}

/// A pattern that may fail to match.
pub fn refutable(cursor: &mut Cursor<'_>) -> Parsed<Pattern> {
    cursor.eat_operator("|");
    let mut all = vec![cursor.nested(alternative)?];
    while cursor.eat_operator("|") {
        all.push(cursor.nested(alternative)?);
    }
    Ok(Pattern::Alternatives(all))
}

fn whole(mut inside: Cursor<'_>) -> Parsed<Pattern> {
    let pattern = refutable(&mut inside)?;
    inside.expect_end("the end of a pattern").map(|()| pattern)
}

fn alternative(cursor: &mut Cursor<'_>) -> Parsed<Pattern> {
    match cursor.peek() {
        Some(TokenKind::Word(word::UNDERSCORE | word::MUT)) => return binding(cursor),
        Some(TokenKind::Group(Delimiter::Paren | Delimiter::Fragment(_), _)) => {
            let inside = cursor.any_group().map_or(*cursor, |(_, inside)| inside);
            return whole(inside).or_else(|_| each(inside, refutable).map(Pattern::Tuple));
        }
        _ => {}
    }
    let mark = cursor.mark();
    let start = if cursor.is(b'.') { None } else { Some(Box::new(value(cursor)?)) };
    let is_inclusive = cursor.eat_operator("..=");
    if is_inclusive || (start.is_some() && cursor.eat_operator("..")) {
        let has_end = types::starts_path(*cursor)
            || matches!(cursor.peek(), Some(TokenKind::Literal(_) | TokenKind::Punct(b'-', _)));
        let end = has_end.then(|| value(cursor)).transpose()?.map(Box::new);
        return Ok(Pattern::Range { start, end, is_inclusive });
    }
    let Some(start) = start else { return cursor.error("a pattern") };
    let ExprKind::Path(path) = &start.kind else { return Ok(Pattern::Value(start)) };
    Ok(match (cursor.group(Delimiter::Paren), path.single()) {
        (Some(inside), Some(name)) => Pattern::Call(name, Box::new(whole(inside)?)),
        (Some(inside), None) => return inside.error("no variant with fields"),
        (None, Some(name)) if cursor.eat(b'@') => {
            Pattern::Bound(name, mark, Box::new(cursor.nested(alternative)?))
        }
        (None, Some(_)) => Pattern::NameOrConstant(path.clone()),
        (None, None) => Pattern::Value(start),
    })
}

/// A path, or a literal with any sign.
fn value(cursor: &mut Cursor<'_>) -> Parsed<Expr> {
    let start = *cursor;
    if types::starts_path(start) {
        let path = types::path(cursor, PathStyle::Expression)?;
        return Ok(Expr { kind: ExprKind::Path(path), position: start.position() });
    }
    cursor.eat(b'-');
    if !matches!(cursor.peek(), Some(TokenKind::Literal(_) | TokenKind::Word(word::TRUE | word::FALSE))) {
        return cursor.error("a pattern");
    }
    cursor.bump();
    Ok(expressions::whole(start.up_to(*cursor)))
}

fn guard(cursor: &mut Cursor<'_>) -> Parsed<Option<Expr>> {
    cursor.eat_word(word::IF).then(|| expressions::expression(cursor, true)).transpose()
}

/// What is inside the braces of a `match`.
pub fn arms(mut inside: Cursor<'_>) -> Parsed<Vec<Arm>> {
    let mut arms = Vec::new();
    while !inside.is_empty() {
        let attributes = items::kept_attributes(&mut inside);
        let pattern = refutable(&mut inside)?;
        let guard = guard(&mut inside)?;
        if !inside.eat_operator("=>") {
            return inside.error("`=>`");
        }
        let value = super::statements::expression(&mut inside)?.0;
        inside.eat(b',');
        arms.push(Arm { attributes, pattern, guard, value });
    }
    Ok(arms)
}

/// The input of `matches!`, as the `match` that it stands for.
pub fn matches_call(mut input: Cursor<'_>) -> Parsed<ExprKind> {
    let position = input.position();
    let subject = expressions::expression(&mut input, true)?;
    input.eat(b',');
    let pattern = refutable(&mut input)?;
    let guard = guard(&mut input)?;
    input.eat(b',');
    input.expect_end("`)`")?;
    let arm = |pattern, guard, holds| Arm {
        attributes: Vec::new(),
        pattern,
        guard,
        value: Expr { kind: ExprKind::Bool(holds), position },
    };
    let otherwise = arm(Pattern::Name(word::UNDERSCORE, input.mark()), None, false);
    Ok(ExprKind::Match(Box::new(subject), vec![arm(pattern, guard, true), otherwise]))
}
