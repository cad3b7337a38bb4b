//! Source text to the resolver's flat tokens.
//!
//! `proc-macro2` would allocate for every name and group, and could not say where a file goes wrong
//! in words.

use crate::limits::RUST_SYNTAX_NESTING;
use crate::tokens::symbols::{Symbol, Symbols, word};
use crate::tokens::{Delimiter, Mark, Position, Token, TokenKind, continues_operator};

#[derive(Debug)]
pub struct LexError {
    pub offset: usize,
    pub message: String,
}

struct Lexer<'a> {
    text: &'a str,
    /// The same. The macro runs unoptimised, where indexing is far cheaper than any method.
    bytes: &'a [u8],
    /// Names that were read lately, by a few of their bytes. Most come again soon.
    recent: [(&'a str, Symbol); 256],
    at: usize,
    /// The position of the text's first byte.
    base: u32,
    symbols: &'a Symbols,
    tokens: Vec<Token>,
    /// The index of each group that is not closed yet, and the byte that closes it.
    open: Vec<(usize, u8)>,
}

pub fn lex(text: &str, base: u32, symbols: &Symbols) -> Result<Vec<Token>, LexError> {
    let tokens = Vec::with_capacity(text.len() / 5);
    let mut lexer = Lexer {
        text,
        bytes: text.as_bytes(),
        recent: const { [("_", word::UNDERSCORE); 256] },
        at: 0,
        base,
        symbols,
        tokens,
        open: Vec::new(),
    };
    lexer.skip_shebang();
    while lexer.at < text.len() {
        lexer.token()?;
    }
    match lexer.open.last() {
        Some(&(index, _)) => {
            error((lexer.tokens[index].position.0 - base) as usize, "this bracket is never closed")
        }
        None => Ok(lexer.tokens),
    }
}

fn error<T>(offset: usize, message: impl Into<String>) -> Result<T, LexError> {
    Err(LexError { offset, message: message.into() })
}

fn starts_name(char: char) -> bool {
    char == '_' || unicode_ident::is_xid_start(char)
}

impl Lexer<'_> {
    /// Zero past the end.
    fn byte(&self, ahead: usize) -> u8 {
        if self.at + ahead < self.bytes.len() { self.bytes[self.at + ahead] } else { 0 }
    }

    fn char(&self, ahead: usize) -> Option<char> {
        self.text.get(self.at + ahead..)?.chars().next()
    }

    fn push(&mut self, kind: TokenKind, start: usize) {
        self.tokens.push(Token { kind, position: Position(self.base + start as u32), mark: Mark::SOURCE });
    }

    fn skip_line(&mut self) {
        self.at = self.text[self.at..].find('\n').map_or(self.text.len(), |length| self.at + length);
    }

    fn skip_shebang(&mut self) {
        if self.text.strip_prefix("#!").is_some_and(|rest| !rest.trim_start().starts_with('[')) {
            self.skip_line();
        }
    }

    fn token(&mut self) -> Result<(), LexError> {
        let len = self.bytes.len();
        while self.at < len && matches!(self.bytes[self.at], b' ' | b'\t'..=b'\r') {
            self.at += 1;
        }
        let start = self.at;
        match self.byte(0) {
            b'/' if matches!(self.byte(1), b'/' | b'*') => return self.comment(),
            b'(' => return self.open_group(Delimiter::Paren, b')'),
            b'[' => return self.open_group(Delimiter::Bracket, b']'),
            b'{' => return self.open_group(Delimiter::Brace, b'}'),
            b')' | b']' | b'}' => return self.close_group(),
            b'"' => self.quoted(start)?,
            b'\'' => return self.lifetime_or_char(),
            b'0'..=b'9' => self.number(),
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => return self.word(),
            b'!' | b'#'..=b'&' | b'*'..=b'/' | b':'..=b'@' | b'^' | b'|' | b'~' => {
                self.operator();
                return Ok(());
            }
            _ => {
                return match self.char(0) {
                    None => Ok(()),
                    Some(space @ ('\u{85}' | '\u{200e}' | '\u{200f}' | '\u{2028}' | '\u{2029}')) => {
                        self.at += space.len_utf8();
                        Ok(())
                    }
                    Some(char) if starts_name(char) => self.word(),
                    Some(char) => {
                        error(start, format!("`{}` is not allowed here in Rust", char.escape_default()))
                    }
                };
            }
        }
        self.literal(start);
        Ok(())
    }

    /// Ends a literal that began at `start`, with its suffix.
    fn literal(&mut self, start: usize) {
        self.skip_name();
        self.push(TokenKind::Literal(self.symbols.intern(&self.text[start..self.at])), start);
    }

    fn operator(&mut self) {
        let start = self.at;
        loop {
            let joined = continues_operator(&self.bytes[start..self.at + 1], self.byte(1));
            self.push(TokenKind::Punct(self.byte(0), joined), self.at);
            self.at += 1;
            if !joined {
                return;
            }
        }
    }

    fn open_group(&mut self, delimiter: Delimiter, closer: u8) -> Result<(), LexError> {
        if self.open.len() >= RUST_SYNTAX_NESTING {
            return error(
                self.at,
                format!("brackets nest more than {RUST_SYNTAX_NESTING} deep, which is the limit"),
            );
        }
        self.open.push((self.tokens.len(), closer));
        self.push(TokenKind::Group(delimiter, 0), self.at);
        self.at += 1;
        Ok(())
    }

    fn close_group(&mut self) -> Result<(), LexError> {
        let found = self.byte(0);
        let index = match self.open.pop() {
            Some((index, closer)) if closer == found => index,
            Some((_, closer)) => {
                return error(self.at, format!("expected `{}`, found `{}`", closer as char, found as char));
            }
            None => return error(self.at, format!("this `{}` closes nothing", found as char)),
        };
        let inside = self.tokens.len() - index - 1;
        if let TokenKind::Group(_, len) = &mut self.tokens[index].kind {
            *len = inside as u32;
        }
        self.at += 1;
        Ok(())
    }

    /// A doc comment becomes `#[doc = …]`, since macros match it as an attribute. Its text is not
    /// kept, and what stands for it has no value.
    fn comment(&mut self) -> Result<(), LexError> {
        let start = self.at;
        let style = self.byte(1);
        let is_inner = self.byte(2) == b'!';
        let is_outer = self.byte(2) == style && self.byte(3) != style && self.byte(3) != b'/';
        if style == b'/' {
            self.skip_line();
        } else {
            self.skip_block_comment()?;
        }
        if is_inner || is_outer {
            self.push(TokenKind::Punct(b'#', false), start);
            if is_inner {
                self.push(TokenKind::Punct(b'!', false), start);
            }
            let text = TokenKind::Literal(word::DOC_COMMENT);
            for kind in [
                TokenKind::Group(Delimiter::Bracket, 3),
                TokenKind::Word(word::DOC),
                TokenKind::Punct(b'=', false),
                text,
            ] {
                self.push(kind, start);
            }
        }
        Ok(())
    }

    fn skip_block_comment(&mut self) -> Result<(), LexError> {
        let start = self.at;
        let mut depth = 0_usize;
        while self.at < self.text.len() {
            match [self.byte(0), self.byte(1)] {
                [b'/', b'*'] => (depth, self.at) = (depth + 1, self.at + 2),
                [b'*', b'/'] => (depth, self.at) = (depth - 1, self.at + 2),
                _ => self.at += 1,
            }
            if depth == 0 {
                return Ok(());
            }
        }
        error(start, "this comment is never closed")
    }

    fn skip_name(&mut self) {
        loop {
            let len = self.bytes.len();
            while self.at < len
                && matches!(self.bytes[self.at], b'a'..=b'z' | b'_' | b'A'..=b'Z' | b'0'..=b'9')
            {
                self.at += 1;
            }
            if self.byte(0) < 0x80 {
                return;
            }
            match self.char(0) {
                Some(char) if unicode_ident::is_xid_continue(char) => self.at += char.len_utf8(),
                _ => return,
            }
        }
    }

    fn word(&mut self) -> Result<(), LexError> {
        let start = self.at;
        self.skip_name();
        let name = &self.text[start..self.at];
        match (self.byte(0), name) {
            (b'#', "r") if self.char(1).is_some_and(starts_name) => {
                self.at += 1;
                self.skip_name();
                self.push(TokenKind::RawWord(self.symbols.intern(&self.text[start + 2..self.at])), start);
                return Ok(());
            }
            (b'"' | b'#', "r" | "br" | "cr") => self.raw_string(start)?,
            (b'"', "b" | "c") | (b'\'', "b") => self.quoted(start)?,
            _ => {
                let first = self.bytes[start] as usize;
                let last = self.bytes[self.at - 1] as usize;
                let recent = &mut self.recent[(first * 31 + last * 7 + (self.at - start) * 97) % 256];
                if recent.0 != name {
                    *recent = (name, self.symbols.intern(name));
                }
                let symbol = recent.1;
                self.push(TokenKind::Word(symbol), start);
                return Ok(());
            }
        }
        self.literal(start);
        Ok(())
    }

    fn number(&mut self) {
        let start = self.at;
        self.skip_name();
        if self.text[start..self.at].starts_with("0x") {
            return;
        }
        let has_point =
            self.byte(0) == b'.' && self.byte(1) != b'.' && !self.char(1).is_some_and(starts_name);
        if has_point && !self.text[start..self.at].contains(char::is_alphabetic) {
            self.at += 1;
            self.skip_name();
        }
        let mantissa = self.text[start..self.at].strip_suffix(['e', 'E']);
        let has_exponent = mantissa.is_some_and(|digits| !digits.contains(|char: char| char.is_alphabetic()));
        if has_exponent && matches!(self.byte(0), b'+' | b'-') {
            self.at += 1;
        }
    }

    fn quoted(&mut self, start: usize) -> Result<(), LexError> {
        let quote = self.byte(0);
        self.at += 1;
        while self.at < self.text.len() {
            let byte = self.byte(0);
            self.at += if byte == b'\\' { 2 } else { 1 };
            if byte == quote {
                return Ok(());
            }
        }
        error(start, "this literal is never closed")
    }

    fn raw_string(&mut self, start: usize) -> Result<(), LexError> {
        let rest = &self.text[self.at..];
        let hashes = &rest[..rest.len() - rest.trim_start_matches('#').len()];
        let closer = format!("\"{hashes}");
        let Some(length) = rest[hashes.len()..].strip_prefix('"').and_then(|inside| inside.find(&closer))
        else {
            return error(start, "this raw string is never closed");
        };
        self.at += length + 2 * closer.len();
        Ok(())
    }

    fn lifetime_or_char(&mut self) -> Result<(), LexError> {
        let start = self.at;
        if self.char(1).is_some_and(|first| starts_name(first) && self.byte(1 + first.len_utf8()) != b'\'') {
            self.at += if self.text[start..].starts_with("'r#") { 3 } else { 1 };
            self.skip_name();
            self.push(TokenKind::Lifetime(self.symbols.intern(&self.text[start..self.at])), start);
        } else {
            self.quoted(start)?;
            self.literal(start);
        }
        Ok(())
    }
}
