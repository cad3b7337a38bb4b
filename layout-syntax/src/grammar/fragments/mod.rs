//! Where a macro's `$name:fragment` can start, and where it ends.

mod expressions;
mod patterns;
mod statements;

use super::items;
use super::types::{self, PathStyle};
use crate::host::Edition;
use crate::tokens::symbols::word;
use crate::tokens::{Cursor, Delimiter, Fragment, Parsed, TokenKind};

/// What follows `$name:`, as its edition reads it.
#[derive(Clone, Copy)]
pub struct Specifier {
    pub fragment: Fragment,
    /// Whether an expression may start with `_` or `const`.
    is_2024: bool,
}

impl Specifier {
    pub fn named(specifier: &str, edition: Edition) -> Option<Self> {
        let fragment = match specifier {
            "block" => Fragment::Block,
            "expr" | "expr_2021" => Fragment::Expr,
            "ident" => Fragment::Ident,
            "item" => Fragment::Item,
            "lifetime" => Fragment::Lifetime,
            "literal" => Fragment::Literal,
            "meta" => Fragment::Meta,
            "pat" if edition >= Edition::Rust2021 => Fragment::Pat,
            "pat" | "pat_param" => Fragment::PatParam,
            "path" => Fragment::Path,
            "stmt" => Fragment::Stmt,
            "tt" => Fragment::Tt,
            "ty" => Fragment::Ty,
            "vis" => Fragment::Vis,
            _ => return None,
        };
        Some(Self { fragment, is_2024: specifier == "expr" && edition >= Edition::Rust2024 })
    }

    /// Whether the next token, of this edition, commits a macro to the fragment. As in rustc, one
    /// token decides.
    pub fn can_start(self, cursor: Cursor<'_>, edition: Edition) -> bool {
        let Some(kind) = cursor.peek() else { return false };
        if let TokenKind::Group(Delimiter::Fragment(passed), _) = kind {
            return self.fragment.accepts(passed, cursor);
        }
        let is_word = matches!(kind, TokenKind::Word(_) | TokenKind::RawWord(_) | TokenKind::DollarCrate(_));
        let is_any_of = |operators: &[&str]| { cursor }.eat_any_operator(operators);
        match self.fragment {
            Fragment::Tt | Fragment::Item | Fragment::Stmt => true,
            Fragment::Ident => is_word && kind != TokenKind::Word(word::UNDERSCORE),
            Fragment::Lifetime => matches!(kind, TokenKind::Lifetime(_)),
            Fragment::Block => matches!(kind, TokenKind::Group(Delimiter::Brace, _)),
            Fragment::Literal => is_literal(kind) || is_any_of(&["-"]),
            Fragment::Meta | Fragment::Path => is_word || is_any_of(&["::"]),
            Fragment::Vis => is_word || is_any_of(&[","]) || starts_type(cursor, edition),
            Fragment::Ty => starts_type(cursor, edition),
            Fragment::Expr => match kind {
                TokenKind::Word(word::LET) => false,
                TokenKind::Word(word::CONST | word::UNDERSCORE) => self.is_2024,
                _ => starts_expression(cursor, edition),
            },
            Fragment::Pat | Fragment::PatParam => {
                is_word
                    || is_literal(kind)
                    || matches!(kind, TokenKind::Group(Delimiter::Paren | Delimiter::Bracket, _))
                    || is_any_of(&["&", "&&", "-", "..", "...", "::", "<", "<<"])
                    || (self.fragment == Fragment::Pat && is_any_of(&["|"]))
            }
        }
    }
}

fn starts_type(mut cursor: Cursor<'_>, edition: Edition) -> bool {
    match cursor.peek() {
        Some(TokenKind::Word(word::UNDERSCORE | word::FOR | word::IMPL | word::FN | word::UNSAFE)) => true,
        Some(TokenKind::Word(word::EXTERN | word::DYN | word::TYPEOF) | TokenKind::Lifetime(_)) => true,
        Some(TokenKind::Word(word::ASYNC | word::AWAIT | word::TRY)) => edition == Edition::Rust2015,
        Some(TokenKind::Word(word::GEN)) => edition < Edition::Rust2024,
        Some(TokenKind::Group(Delimiter::Paren | Delimiter::Bracket, _)) => true,
        _ => types::starts_path(cursor) || cursor.eat_any_operator(&["!", "*", "&", "&&", "?"]),
    }
}

fn starts_expression(mut cursor: Cursor<'_>, edition: Edition) -> bool {
    use word::{BOX, BREAK, CONST, CONTINUE, DO, FOR, IF, LET, LOOP, MATCH, MOVE, RETURN, STATIC};
    match cursor.peek() {
        Some(TokenKind::Word(BOX | BREAK | CONST | CONTINUE | DO | FOR | IF | LET | LOOP | MATCH | MOVE)) => {
            true
        }
        Some(TokenKind::Word(RETURN | STATIC | word::UNSAFE | word::WHILE | word::YIELD)) => true,
        Some(TokenKind::Word(word::AWAIT | word::DYN)) => edition == Edition::Rust2015,
        Some(TokenKind::Group(Delimiter::Fragment(passed), _)) => Fragment::Expr.accepts(passed, cursor),
        Some(TokenKind::Group(..) | TokenKind::Lifetime(_)) => true,
        kind => {
            kind.is_some_and(is_literal)
                || types::starts_path(cursor)
                || cursor.eat_any_operator(&["!", "-", "*", "|", "||", "&", "&&", "..", "...", "..=", "#"])
        }
    }
}

impl Fragment {
    /// Whether a fragment that another macro passed on can start this one.
    fn accepts(self, passed: Self, cursor: Cursor<'_>) -> bool {
        match self {
            Self::Tt | Self::Item | Self::Stmt | Self::Vis => true,
            Self::Ident | Self::Lifetime => false,
            Self::Block => matches!(passed, Self::Block | Self::Stmt | Self::Expr | Self::Literal),
            Self::Expr => matches!(passed, Self::Block | Self::Expr | Self::Literal | Self::Path),
            Self::Ty => matches!(passed, Self::Ty | Self::Path),
            Self::Meta | Self::Path => !matches!(passed, Self::Item | Self::Block | Self::Vis),
            Self::Pat | Self::PatParam => {
                !matches!(passed, Self::Item | Self::Block | Self::Vis | Self::Stmt)
            }
            Self::Literal => {
                let mut inside = cursor.up_to(cursor.skipped()).unwrapped();
                inside.eat(b'-');
                matches!(passed, Self::Literal | Self::Expr)
                    && inside.unwrapped().peek().is_some_and(is_literal)
                    && inside.skipped().is_empty()
            }
        }
    }

    /// Passes one such fragment, where no older edition's names are expected.
    pub fn skip(self, cursor: &mut Cursor<'_>) -> Parsed<()> {
        self.skip_in(Edition::Rust2021, cursor)
    }

    /// Passes one such fragment, written in this edition.
    pub fn skip_in(self, edition: Edition, cursor: &mut Cursor<'_>) -> Parsed<()> {
        match (self, cursor.peek()) {
            (Self::Tt | Self::Ident | Self::Lifetime, _) => cursor.bump_tree(),
            // Nothing that follows can be part of a type or a path that is already whole.
            (Self::Ty | Self::Path, Some(TokenKind::Group(Delimiter::Fragment(Self::Ty), _)))
            | (Self::Path, Some(TokenKind::Group(Delimiter::Fragment(Self::Path), _)))
            | (Self::Item, Some(TokenKind::Group(Delimiter::Fragment(Self::Item), _)))
            | (Self::Meta, Some(TokenKind::Group(Delimiter::Fragment(Self::Meta), _))) => cursor.bump(),
            (Self::Literal, _) => {
                cursor.eat(b'-');
                cursor.bump();
            }
            (Self::Block, _) => expressions::block(cursor)?,
            (Self::Vis, _) => drop(items::visibility(cursor)),
            (Self::Item, _) => drop(items::item(cursor, &mut Vec::new())?),
            (Self::Ty, _) => drop(types::ty(cursor)?),
            (Self::Path, _) => drop(types::path(cursor, PathStyle::Type)?),
            (Self::Expr, _) => expressions::Context::new(edition).expression(cursor)?,
            (Self::Stmt, _) => statements::statement(cursor, edition)?,
            (Self::Meta, _) => skip_meta(cursor, edition)?,
            (Self::Pat, _) => patterns::alternatives(cursor)?,
            (Self::PatParam, _) => patterns::single(cursor)?,
        }
        Ok(())
    }
}

fn is_literal(kind: TokenKind) -> bool {
    matches!(kind, TokenKind::Literal(_) | TokenKind::Word(word::TRUE | word::FALSE))
}

fn skip_meta(cursor: &mut Cursor<'_>, edition: Edition) -> Parsed<()> {
    if cursor.eat_word(word::UNSAFE) {
        return cursor.group(Delimiter::Paren).map_or_else(|| cursor.error("`(`"), |_| Ok(()));
    }
    types::plain_path(cursor)?;
    if cursor.eat_operator("=") {
        return Fragment::Expr.skip_in(edition, cursor);
    }
    if let Some(TokenKind::Group(Delimiter::Paren | Delimiter::Bracket | Delimiter::Brace, _)) = cursor.peek()
    {
        cursor.bump();
    }
    Ok(())
}
