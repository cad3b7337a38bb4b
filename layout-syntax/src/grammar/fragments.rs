//! Where a macro's `$name:fragment` can start, and where it ends.

use super::types::{self, PathStyle};
use super::{expressions, items};
use crate::tokens::symbols::word;
use crate::tokens::{Cursor, Delimiter, Fragment, Kind, Parsed};

impl Fragment {
    /// The fragment with this specifier.
    pub fn named(specifier: &str) -> Option<Self> {
        Some(match specifier {
            "block" => Self::Block,
            "expr" | "expr_2021" => Self::Expr,
            "ident" => Self::Ident,
            "item" => Self::Item,
            "lifetime" => Self::Lifetime,
            "literal" => Self::Literal,
            "meta" => Self::Meta,
            "pat" => Self::Pat,
            "pat_param" => Self::PatParam,
            "path" => Self::Path,
            "stmt" => Self::Stmt,
            "tt" => Self::Tt,
            "ty" => Self::Ty,
            "vis" => Self::Vis,
            _ => return None,
        })
    }

    /// Whether the next token commits a macro to this fragment. As in rustc, one token decides.
    pub fn can_start(self, cursor: Cursor<'_>) -> bool {
        let Some(kind) = cursor.peek() else { return false };
        if let Kind::Group(Delimiter::Fragment(passed), _) = kind {
            return self.accepts(passed, cursor);
        }
        let is_word = matches!(kind, Kind::Word(_) | Kind::RawWord(_) | Kind::DollarCrate(_));
        let is_any_of = |operators: &[&str]| operators.iter().any(|operator| cursor.is_operator(operator));
        let is_bracket = matches!(kind, Kind::Group(Delimiter::Paren | Delimiter::Bracket, _));
        match self {
            Self::Tt | Self::Item | Self::Stmt => true,
            Self::Ident => is_word && kind != Kind::Word(word::UNDERSCORE),
            Self::Lifetime => matches!(kind, Kind::Lifetime(_)),
            Self::Block => matches!(kind, Kind::Group(Delimiter::Brace, _)),
            Self::Literal => is_literal(kind) || is_any_of(&["-"]),
            Self::Meta | Self::Path => is_word || is_any_of(&["::"]),
            Self::Vis => is_word || is_any_of(&[","]) || Self::Ty.can_start(cursor),
            Self::Ty => match kind {
                Kind::Word(word::UNDERSCORE | word::FOR | word::IMPL | word::FN) => true,
                Kind::Word(word::UNSAFE | word::EXTERN) | Kind::Lifetime(_) => true,
                _ => is_bracket || types::starts_path(cursor) || is_any_of(&["!", "*", "&", "&&", "?"]),
            },
            Self::Expr => match kind {
                Kind::Word(word::BREAK | word::CONTINUE | word::FOR | word::IF | word::LOOP) => true,
                Kind::Word(word::MATCH | word::MOVE | word::RETURN | word::UNSAFE | word::WHILE) => true,
                Kind::Word(word::STATIC) | Kind::Group(..) | Kind::Lifetime(_) => true,
                Kind::Word(word::CONST) => Self::Block.can_start(cursor.skipped()),
                _ => {
                    is_literal(kind)
                        || types::starts_path(cursor)
                        || is_any_of(&["!", "-", "*", "|", "||", "&", "&&", "..", "..=", "#"])
                }
            },
            Self::Pat | Self::PatParam => {
                is_word
                    || is_bracket
                    || is_literal(kind)
                    || is_any_of(&["&", "&&", "-", "..", "..=", "::", "<", "<<"])
                    || (self == Self::Pat && is_any_of(&["|"]))
            }
        }
    }

    /// Whether a fragment that another macro passed on can start this one.
    fn accepts(self, passed: Self, cursor: Cursor<'_>) -> bool {
        match self {
            Self::Tt | Self::Item | Self::Stmt | Self::Vis => true,
            Self::Ident | Self::Lifetime => false,
            Self::Block => matches!(passed, Self::Block | Self::Stmt | Self::Expr | Self::Literal),
            Self::Expr => matches!(passed, Self::Block | Self::Expr | Self::Literal | Self::Path),
            Self::Ty => matches!(passed, Self::Ty | Self::Path),
            Self::Meta | Self::Path | Self::Pat | Self::PatParam => {
                !matches!(passed, Self::Item | Self::Block | Self::Vis)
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

    /// Passes one such fragment.
    pub fn skip(self, cursor: &mut Cursor<'_>) -> Parsed<()> {
        match self {
            Self::Tt | Self::Ident | Self::Lifetime | Self::Block => cursor.bump_tree(),
            Self::Literal => {
                cursor.eat(b'-');
                cursor.bump();
            }
            Self::Vis => drop(items::visibility(cursor)),
            Self::Item => drop(items::item(cursor, &mut Vec::new())?),
            Self::Ty => drop(types::ty(cursor)?),
            Self::Path => drop(types::path(cursor, PathStyle::Type)?),
            Self::Expr => expressions::skip(cursor)?,
            Self::Stmt => skip_statement(cursor)?,
            Self::Meta => skip_meta(cursor)?,
            Self::Pat | Self::PatParam => {
                let ends = |cursor: &Cursor<'_>| {
                    matches!(cursor.peek(), None | Some(Kind::Word(word::IF | word::IN)))
                        || [",", "=>", "=", ";"].iter().any(|operator| cursor.is_operator(operator))
                        || (self == Self::PatParam && cursor.is(b'|'))
                };
                while !ends(cursor) {
                    cursor.bump_tree();
                }
            }
        }
        Ok(())
    }
}

fn is_literal(kind: Kind) -> bool {
    matches!(kind, Kind::Literal(_) | Kind::Word(word::TRUE | word::FALSE))
}

fn skip_statement(cursor: &mut Cursor<'_>) -> Parsed<()> {
    let mut next = *cursor;
    match items::item(&mut next, &mut Vec::new()) {
        Ok(item) if !matches!(item.kind, items::ItemKind::MacroCall(..)) => {
            *cursor = next;
            Ok(())
        }
        _ => expressions::skip(cursor),
    }
}

fn skip_meta(cursor: &mut Cursor<'_>) -> Parsed<()> {
    if cursor.group(Delimiter::Fragment(Fragment::Meta)).is_some() {
        return Ok(());
    }
    if !cursor.eat_word(word::UNSAFE) {
        types::plain_path(cursor)?;
    }
    if cursor.eat_operator("=") {
        return expressions::skip(cursor);
    }
    if let Some(Kind::Group(Delimiter::Paren | Delimiter::Bracket | Delimiter::Brace, _)) = cursor.peek() {
        cursor.bump();
    }
    Ok(())
}
