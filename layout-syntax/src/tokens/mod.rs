//! Tokens in one flat buffer: sixteen bytes each, and a group is skipped in one step.

pub(crate) mod lexer;
pub(crate) mod symbols;

use std::ops::Range;
use std::sync::Arc;

use crate::limits::RUST_SYNTAX_NESTING;

use crate::tokens::symbols::{Symbol, Symbols, word};

/// A crate, as the host numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CrateId(pub u32);

impl CrateId {
    /// The crate that was asked about.
    pub const MAIN: Self = Self(0);
}

/// Where a token is. Only [`Files`](crate::Files) knows what the number means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Position(pub u32);

/// Which macro call wrote a token. What a call is given keeps its marks.
///
/// A variable or a label is only named by a word with the same text and the same mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mark(pub(crate) u32);

impl Mark {
    /// No macro wrote it.
    pub const SOURCE: Self = Self(0);
}

/// A token, or the start of a group.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    /// What it is.
    pub kind: TokenKind,
    /// Where it was written.
    pub position: Position,
    /// Which macro call wrote it.
    pub mark: Mark,
}

/// What a token is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    /// A name or a keyword.
    Word(Symbol),
    /// `r#name`, without the `r#`.
    RawWord(Symbol),
    /// With its quote.
    Lifetime(Symbol),
    /// As written.
    Literal(Symbol),
    /// One character, and whether the next token is part of the same operator.
    Punct(u8, bool),
    /// A group, whose contents are this many of the tokens that follow.
    Group(Delimiter, u32),
    /// `$crate`, once expanded.
    DollarCrate(CrateId),
}

/// What encloses a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delimiter {
    /// `(…)`
    Paren,
    /// `[…]`
    Bracket,
    /// `{…}`
    Brace,
    /// Nothing visible: a macro put a fragment here.
    Fragment(Fragment),
}

/// What a macro's `$name:fragment` matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "each is the specifier of the same name")]
pub enum Fragment {
    Block,
    Expr,
    Ident,
    Item,
    Lifetime,
    Literal,
    Meta,
    Pat,
    PatParam,
    Path,
    Stmt,
    Tt,
    Ty,
    Vis,
}

/// Whether `next` continues the operator that starts with `so_far`.
pub fn continues_operator(so_far: &[u8], next: u8) -> bool {
    matches!(
        (so_far, next),
        ([b'=' | b'!' | b'<' | b'>' | b'+' | b'-' | b'*' | b'/' | b'%' | b'^' | b'&' | b'|'], b'=')
            | (b"<<" | b">>" | b"..", b'=')
            | (b"=" | b"-" | b">", b'>')
            | (b"." | b"..", b'.')
            | (b"<", b'<' | b'-')
            | (b"&", b'&')
            | (b"|", b'|')
            | (b":", b':')
    )
}

/// A shared run of whole token trees.
#[derive(Clone, Debug)]
pub struct Tokens {
    buffer: Arc<Vec<Token>>,
    range: Range<u32>,
}

impl From<Vec<Token>> for Tokens {
    fn from(mut buffer: Vec<Token>) -> Self {
        buffer.shrink_to_fit();
        Self { range: 0..buffer.len() as u32, buffer: Arc::new(buffer) }
    }
}

impl Tokens {
    /// A cursor at the first token.
    pub fn cursor(&self) -> Cursor<'_> {
        Cursor {
            buffer: &self.buffer,
            tokens: &self.buffer,
            at: self.range.start,
            end: self.range.end,
            depth: 0,
        }
    }
}

/// Source that is not the Rust we expected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    /// What should have been here.
    pub expected: &'static str,
    /// Where.
    pub position: Position,
}

/// What a parser gives.
pub type Parsed<T> = Result<T, SyntaxError>;

/// A place among the token trees of one group.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    buffer: &'a Arc<Vec<Token>>,
    /// All that it holds, which an unoptimised macro would otherwise take five calls to reach.
    tokens: &'a [Token],
    at: u32,
    end: u32,
    depth: u32,
}

impl<'a> Cursor<'a> {
    /// Every token that is left, those inside groups too.
    pub fn rest(&self) -> &'a [Token] {
        &self.tokens[self.at as usize..self.end as usize]
    }

    /// Whether any of these words is among the tokens that are left, in groups too.
    pub fn mentions(&self, words: &[Symbol]) -> bool {
        let tokens = self.rest();
        let mut index = 0;
        while index < tokens.len() {
            if let TokenKind::Word(word) = tokens[index].kind
                && words.contains(&word)
            {
                return true;
            }
            index += 1;
        }
        false
    }

    /// What is left, to keep.
    pub fn to_tokens(self) -> Tokens {
        Tokens { buffer: self.buffer.clone(), range: self.at..self.end }
    }

    /// What lies between this cursor and a later one.
    pub fn up_to(self, later: Self) -> Self {
        Self { end: later.at, ..self }
    }

    /// Whether nothing is left.
    pub fn is_empty(&self) -> bool {
        self.at >= self.end
    }

    /// The next token.
    #[inline(always)]
    pub fn peek(&self) -> Option<TokenKind> {
        if self.at < self.end { Some(self.tokens[self.at as usize].kind) } else { None }
    }

    /// The cursor after the next token tree.
    pub fn skipped(mut self) -> Self {
        self.bump();
        self
    }

    /// Passes one token or one whole group.
    #[inline]
    pub fn bump(&mut self) {
        self.at += match self.peek() {
            Some(TokenKind::Group(_, len)) => 1 + len,
            Some(_) => 1,
            None => 0,
        };
    }

    /// Passes one token tree as a macro counts them, where `=>` or `::` is one.
    pub fn bump_tree(&mut self) {
        while let Some(TokenKind::Punct(_, true)) = self.peek() {
            self.bump();
        }
        self.bump();
    }

    /// Passes all that is left.
    pub fn finish(&mut self) {
        self.at = self.end;
    }

    /// Where the next token is, or the last if none is left.
    pub fn position(&self) -> Position {
        if self.at < self.end {
            return self.tokens[self.at as usize].position;
        }
        self.tokens
            .get(self.end.saturating_sub(1) as usize)
            .map_or_else(Position::default, |token| token.position)
    }

    /// The next token's mark.
    pub fn mark(&self) -> Mark {
        if self.at < self.end { self.tokens[self.at as usize].mark } else { Mark::SOURCE }
    }

    /// An error here.
    pub fn error<T>(&self, expected: &'static str) -> Parsed<T> {
        Err(SyntaxError { expected, position: self.position() })
    }

    /// Whether this character is next, alone or at the start of an operator.
    pub fn is(&self, punct: u8) -> bool {
        matches!(self.peek(), Some(TokenKind::Punct(next, _)) if next == punct)
    }

    /// Passes this character if it is next.
    pub fn eat(&mut self, punct: u8) -> bool {
        let found = self.is(punct);
        self.at += found as u32;
        found
    }

    /// Passes this operator if it is next, and is not the start of a longer one.
    pub fn eat_operator(&mut self, operator: &str) -> bool {
        let mut next = *self;
        let mut rest = operator.as_bytes();
        while let [punct, later @ ..] = rest {
            let Some(TokenKind::Punct(found, is_joined)) = next.peek() else { return false };
            // Each mark but the last is joined to the next.
            if found != *punct || is_joined == later.is_empty() {
                return false;
            }
            next.at += 1;
            rest = later;
        }
        *self = next;
        true
    }

    /// Passes whichever of these operators is next.
    pub fn eat_any_operator(&mut self, operators: &[&str]) -> bool {
        let Some(TokenKind::Punct(first, _)) = self.peek() else { return false };
        operators.iter().any(|operator| operator.as_bytes()[0] == first && self.eat_operator(operator))
    }

    /// Whether this whole operator is next.
    pub fn is_operator(mut self, operator: &str) -> bool {
        self.eat_operator(operator)
    }

    /// Passes this keyword if it is next.
    pub fn eat_word(&mut self, word: Symbol) -> bool {
        let found = matches!(self.peek(), Some(TokenKind::Word(next)) if next == word);
        self.at += found as u32;
        found
    }

    /// Passes a name or keyword.
    pub fn word(&mut self) -> Option<Symbol> {
        let Some(TokenKind::Word(name) | TokenKind::RawWord(name)) = self.peek() else { return None };
        self.at += 1;
        Some(name)
    }

    /// Passes a name that is no keyword.
    pub fn name(&mut self) -> Parsed<Symbol> {
        match self.peek() {
            Some(TokenKind::Word(name)) if name.is_reserved() => self.error("a name"),
            _ => self.word().map_or_else(|| self.error("a name"), Ok),
        }
    }

    /// Passes a group, and gives its contents.
    pub fn any_group(&mut self) -> Option<(Delimiter, Self)> {
        let Some(TokenKind::Group(delimiter, len)) = self.peek() else { return None };
        let inside = Self { at: self.at + 1, end: self.at + 1 + len, ..*self };
        self.at = inside.end;
        Some((delimiter, inside))
    }

    /// Passes a group with this delimiter, and gives its contents.
    pub fn group(&mut self, delimiter: Delimiter) -> Option<Self> {
        match self.peek()? {
            TokenKind::Group(next, _) if next == delimiter => self.any_group().map(|(_, inside)| inside),
            _ => None,
        }
    }

    /// What is left, without the invisible groups that enclose all of it.
    pub fn unwrapped(mut self) -> Self {
        while let Some(TokenKind::Group(Delimiter::Fragment(_), len)) = self.peek()
            && self.at + 1 + len == self.end
        {
            self.at += 1;
        }
        self
    }

    /// The parts between commas. A last comma is optional.
    pub fn split_commas(mut self) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            let start = self;
            while !self.is_empty() && !self.is(b',') {
                self.bump();
            }
            let part = start.up_to(self).unwrapped();
            self.bump();
            (!start.is_empty()).then_some(part)
        })
    }

    /// Fails unless nothing is left.
    pub fn expect_end(&self, expected: &'static str) -> Parsed<()> {
        if self.is_empty() { Ok(()) } else { self.error(expected) }
    }

    /// Counts one more level of nesting against the limit.
    pub fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth as usize > RUST_SYNTAX_NESTING {
            return self.error("less nesting: this is past the limit");
        }
        Ok(())
    }

    /// Parses something that may hold more of its own kind.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        let parsed = self.descend().and_then(|()| parse(self));
        self.depth = depth;
        parsed
    }
}

/// Tokens as text, spaced as rustfmt would space a type.
pub fn print(tokens: &[Token], symbols: &Symbols) -> String {
    let mut text = String::new();
    let mut open = Vec::new();
    // Whether an operand just ended, so that `*` or `-` would be binary.
    let mut after_operand = false;
    let mut in_operator = None;
    for (index, token) in tokens.iter().enumerate() {
        let last = if let [.., last] = text.as_bytes() { *last } else { b' ' };
        let touches_word =
            matches!(last, b'0'..=b'9' | b'A'..=b'Z' | b'a'..=b'z' | b'_' | b'"' | b'\'' | 0x80..);
        match token.kind {
            TokenKind::Word(name)
            | TokenKind::RawWord(name)
            | TokenKind::Lifetime(name)
            | TokenKind::Literal(name) => {
                text += if touches_word || matches!(last, b')' | b'>' | b'}') { " " } else { "" };
                text += if matches!(token.kind, TokenKind::RawWord(_)) { "r#" } else { "" };
                text += &symbols.text(name);
                after_operand =
                    !matches!(token.kind, TokenKind::Word(word::MUT | word::CONST | word::AS | word::DYN));
                text += if after_operand { "" } else { " " };
            }
            TokenKind::DollarCrate(_) => text += if touches_word { " $crate" } else { "$crate" },
            TokenKind::Punct(punct, joined) => {
                // In a type, `<-` opens arguments whose first is negative.
                let joined = joined
                    && !matches!(tokens.get(index + 1), Some(Token { kind: TokenKind::Punct(b'-', _), .. }));
                let is_binary = matches!(punct, b'+' | b'-' | b'*' | b'/' | b'%' | b'^' | b'&' | b'|' | b'=')
                    || (punct == b'<' && joined);
                let spaced = in_operator.unwrap_or(after_operand && is_binary);
                text += if spaced && in_operator.is_none() { " " } else { "" };
                text.push(punct.into());
                let separates = in_operator.is_none() && matches!(punct, b',' | b';' | b':');
                text += if !joined && (spaced || separates) { " " } else { "" };
                after_operand = punct == b'>' && !spaced;
                in_operator = joined.then_some(spaced);
            }
            TokenKind::Group(delimiter, len) => {
                let (start, end) = match delimiter {
                    Delimiter::Paren => ("(", ")"),
                    Delimiter::Bracket => ("[", "]"),
                    Delimiter::Brace => ("{", "}"),
                    Delimiter::Fragment(_) => ("", ""),
                };
                text += start;
                open.push((index + len as usize, end));
                after_operand = false;
            }
        }
        while let [.., (last, end)] = open[..]
            && last == index
        {
            open.pop();
            text.truncate(text.trim_end().len());
            text += end;
            after_operand = true;
        }
    }
    text
}
