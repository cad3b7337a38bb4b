//! Where an expression ends. Nothing inside brackets is read, since it cannot move the end.

use super::{patterns, starts_expression};
use crate::grammar::items;
use crate::grammar::types::{self, PathStyle};
use crate::host::Edition;
use crate::tokens::symbols::word;
use crate::tokens::{Cursor, Delimiter, Fragment, Parsed, TokenKind};

const BINARY: &[&str] =
    &["+", "-", "*", "/", "%", "^", "&", "|", "<<", ">>", "==", "!=", "<", ">", "<=", ">=", "&&", "||"];
const ASSIGNMENT: &[&str] = &["=", "+=", "-=", "*=", "/=", "%=", "^=", "&=", "|=", "<<=", ">>="];
const RANGE: &[&str] = &["..", "..="];

/// Where an expression stands.
#[derive(Clone, Copy)]
pub(super) struct Context {
    edition: Edition,
    /// In a condition, braces after a path start the branch.
    is_condition: bool,
    /// In `{ a } - b` as a statement, the block is all of it.
    is_statement: bool,
}

impl Context {
    pub fn new(edition: Edition) -> Self {
        Self { edition, is_condition: false, is_statement: false }
    }

    pub fn statement(edition: Edition) -> Self {
        Self { is_statement: true, ..Self::new(edition) }
    }

    fn inner(self) -> Self {
        Self { is_statement: false, ..self }
    }

    pub fn expression(self, cursor: &mut Cursor<'_>) -> Parsed<()> {
        cursor.nested(|cursor| {
            if cursor.eat_any_operator(RANGE) {
                return self.range_end(cursor);
            }
            if self.operand(cursor)? { Ok(()) } else { self.after_operand(cursor) }
        })
    }

    /// The rest of an expression whose first operand has been passed.
    pub fn after_operand(self, cursor: &mut Cursor<'_>) -> Parsed<()> {
        loop {
            self.tight_operators(cursor)?;
            // A range is the operand of nothing that follows it.
            if cursor.eat_any_operator(RANGE) {
                return self.range_end(cursor);
            }
            if !cursor.eat_any_operator(ASSIGNMENT) {
                return Ok(());
            }
            self.inner().expression(cursor)?;
        }
    }

    /// The operators that bind tighter than `..`, each with what follows it.
    fn tight_operators(self, cursor: &mut Cursor<'_>) -> Parsed<()> {
        loop {
            if cursor.eat_word(word::AS) {
                types::type_without_plus(cursor)?;
            } else if !cursor.eat_any_operator(BINARY) {
                return Ok(());
            } else {
                self.inner().operand(cursor)?;
            }
        }
    }

    fn range_end(self, cursor: &mut Cursor<'_>) -> Parsed<()> {
        if !self.has_optional_operand(*cursor) {
            return Ok(());
        }
        cursor.nested(|cursor| if self.operand(cursor)? { Ok(()) } else { self.tight_operators(cursor) })
    }

    fn has_optional_operand(self, cursor: Cursor<'_>) -> bool {
        let starts_branch =
            self.is_condition && matches!(cursor.peek(), Some(TokenKind::Group(Delimiter::Brace, _)));
        starts_expression(cursor, self.edition) && !starts_branch
    }

    /// One operand, with its prefixes and suffixes. Says whether it ends a statement.
    fn operand(self, cursor: &mut Cursor<'_>) -> Parsed<bool> {
        let mut has_prefix = false;
        loop {
            items::attributes(cursor, |_| {});
            if cursor.eat_any_operator(&["&", "&&"]) {
                let is_raw = cursor.peek() == Some(TokenKind::Word(word::RAW))
                    && matches!(cursor.skipped().peek(), Some(TokenKind::Word(word::CONST | word::MUT)));
                if is_raw {
                    *cursor = cursor.skipped().skipped();
                } else {
                    cursor.eat_word(word::MUT);
                }
            } else if cursor.eat_any_operator(RANGE) {
                return self.range_end(cursor).map(|()| false);
            } else if !cursor.eat_any_operator(&["-", "!", "*"]) {
                break;
            }
            has_prefix = true;
        }
        if !self.block_like(cursor)? {
            self.inner().primary(cursor)?;
        } else if self.is_statement && !continues_block(*cursor) {
            return Ok(!has_prefix);
        }
        suffixes(cursor).map(|()| false)
    }

    fn primary(self, cursor: &mut Cursor<'_>) -> Parsed<()> {
        let mut next = cursor.skipped();
        match cursor.peek() {
            Some(TokenKind::Word(word::ASYNC)) if self.edition > Edition::Rust2015 => {
                next.eat_word(word::MOVE);
                *cursor = next;
                return if cursor.is(b'|') { self.closure(cursor) } else { block(cursor) };
            }
            Some(TokenKind::Punct(b'|', _) | TokenKind::Word(word::MOVE | word::STATIC | word::FOR)) => {
                return self.closure(cursor);
            }
            Some(TokenKind::Word(keyword @ (word::BREAK | word::CONTINUE | word::RETURN | word::YIELD))) => {
                let labels_operand = keyword != word::CONTINUE && next.skipped().is_operator(":");
                if matches!(next.peek(), Some(TokenKind::Lifetime(_))) && !labels_operand {
                    next.bump();
                }
                let context = Self { is_condition: self.is_condition && keyword == word::BREAK, ..self };
                if keyword != word::CONTINUE && context.has_optional_operand(next) {
                    Self::new(self.edition).expression(&mut next)?;
                }
            }
            Some(TokenKind::Word(word::LET)) => {
                patterns::alternatives(&mut next)?;
                if !next.eat(b'=') {
                    return next.error("`=`");
                }
                next.nested(|next| self.operand(next))?;
            }
            Some(TokenKind::Literal(_) | TokenKind::Word(word::TRUE | word::FALSE | word::UNDERSCORE)) => {}
            Some(TokenKind::Group(delimiter, _)) if delimiter != Delimiter::Fragment(Fragment::Ty) => {}
            _ if types::starts_path(*cursor) => return self.path_expression(cursor),
            _ => return cursor.error("an expression"),
        }
        *cursor = next;
        Ok(())
    }

    /// A path, a macro call or a struct.
    pub fn path_expression(self, cursor: &mut Cursor<'_>) -> Parsed<()> {
        let path = types::path(cursor, PathStyle::Expression)?;
        if types::macro_call(&path, cursor).is_none() && !self.is_condition {
            cursor.group(Delimiter::Brace);
        }
        Ok(())
    }

    /// Passes an expression that ends in a block, if one is next. As a statement it needs no `;`.
    fn block_like(self, cursor: &mut Cursor<'_>) -> Parsed<bool> {
        let condition = Self { is_condition: true, ..self.inner() };
        let mut next = *cursor;
        if matches!(next.peek(), Some(TokenKind::Lifetime(_))) {
            next.bump();
            if !next.eat_operator(":") {
                return next.error("`:`");
            }
        }
        let first = next.peek();
        next.bump();
        match first {
            Some(TokenKind::Group(Delimiter::Brace | Delimiter::Fragment(Fragment::Block), _)) => {}
            Some(TokenKind::Group(Delimiter::Fragment(Fragment::Expr), _)) if self.is_statement => {
                let mut inside = cursor.up_to(next).unwrapped();
                items::attributes(&mut inside, |_| {});
                if !(inside.nested(|inside| self.block_like(inside))? && inside.is_empty()) {
                    return Ok(false);
                }
            }
            Some(TokenKind::Word(word::LOOP | word::UNSAFE | word::CONST)) => block(&mut next)?,
            Some(TokenKind::Word(word::TRY)) if self.edition > Edition::Rust2015 => block(&mut next)?,
            Some(TokenKind::Word(word::GEN)) if self.edition == Edition::Rust2024 => {
                return next.error("stable Rust, not `gen`");
            }
            Some(TokenKind::Word(word::FOR)) if starts_lifetimes(next) => return Ok(false),
            Some(TokenKind::Word(keyword @ (word::FOR | word::WHILE | word::MATCH | word::IF))) => loop {
                if keyword == word::FOR {
                    patterns::alternatives(&mut next)?;
                    if !next.eat_word(word::IN) {
                        return next.error("`in`");
                    }
                }
                condition.expression(&mut next)?;
                block(&mut next)?;
                if keyword != word::IF || !next.eat_word(word::ELSE) {
                    break;
                }
                if !next.eat_word(word::IF) {
                    block(&mut next)?;
                    break;
                }
            },
            _ => return Ok(false),
        }
        *cursor = next;
        Ok(true)
    }

    fn closure(self, cursor: &mut Cursor<'_>) -> Parsed<()> {
        if cursor.eat_word(word::FOR) {
            types::skip_angles(cursor)?;
        }
        for qualifier in [word::STATIC, word::ASYNC, word::MOVE] {
            cursor.eat_word(qualifier);
        }
        if !cursor.eat(b'|') {
            return cursor.error("`|`");
        }
        while !cursor.eat(b'|') {
            if cursor.is_empty() {
                return cursor.error("`|`");
            }
            cursor.bump();
        }
        if cursor.eat_operator("->") {
            types::ty(cursor).and_then(|_| block(cursor))
        } else {
            self.expression(cursor)
        }
    }
}

/// Whether a closure's `<'a>` is next, and not a pattern's `<T>::A`.
fn starts_lifetimes(mut cursor: Cursor<'_>) -> bool {
    cursor.eat(b'<') && matches!(cursor.peek(), Some(TokenKind::Lifetime(_) | TokenKind::Punct(b'>', _)))
}

/// Whether a statement goes on after a block.
pub(super) fn continues_block(cursor: Cursor<'_>) -> bool {
    cursor.is_operator(".") || cursor.is(b'?')
}

pub(super) fn block(cursor: &mut Cursor<'_>) -> Parsed<()> {
    let found = cursor.group(Delimiter::Brace).or_else(|| cursor.group(Delimiter::Fragment(Fragment::Block)));
    found.map_or_else(|| cursor.error("`{`"), |_| Ok(()))
}

/// Calls, indices, fields, methods and `?`.
pub(super) fn suffixes(cursor: &mut Cursor<'_>) -> Parsed<()> {
    loop {
        match cursor.peek() {
            Some(TokenKind::Group(Delimiter::Paren | Delimiter::Bracket, _) | TokenKind::Punct(b'?', _)) => {
                cursor.bump()
            }
            Some(TokenKind::Punct(b'.', false)) => {
                cursor.bump();
                match cursor.peek() {
                    Some(TokenKind::Literal(_) | TokenKind::Group(Delimiter::Fragment(_), _)) => {
                        cursor.bump()
                    }
                    _ => drop(types::segment(cursor, PathStyle::Expression)?),
                }
            }
            _ => return Ok(()),
        }
    }
}
