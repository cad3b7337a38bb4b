//! `macro_rules!`: each rule is compiled once, then matched and transcribed as rustc does it.

pub(crate) mod hygiene;
mod matcher;
mod transcriber;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use crate::host::Edition;
use crate::limits::MACRO_CALL_TOKENS;
use crate::tokens::symbols::{Map, Symbols};
use crate::tokens::{CrateId, Cursor, SyntaxError, Token, TokenKind, Tokens, print};

use self::hygiene::{Origin, Origins};
use self::matcher::{Dialect, Matcher};
use self::transcriber::Template;
use crate::tokens::lexer::lex;

/// Why a macro call has no expansion.
#[derive(Debug)]
pub enum ExpandError {
    /// It used up its tokens.
    OverBudget,
    /// The definition or the call is wrong.
    Invalid(String),
}

type Rules = Rc<[(Matcher, Template)]>;

/// A `macro_rules!`.
#[derive(Clone, Copy)]
pub struct Definition<'a> {
    pub rules: &'a Tokens,
    pub origin: Origin,
    /// That of its crate. Its origin's differs if another crate's macro wrote it.
    pub source_edition: Edition,
    /// Whether it came out of a macro call.
    pub is_expanded: bool,
}

/// What keeping a call takes beside its output, in tokens.
const KEPT_CALL_TOKENS: usize = 16;

/// A rule set, a call's input and its length, and all else that decides what the call gives.
type Call = (usize, usize, usize, Origin, [Edition; 2]);

/// It holds the tokens that its keys have the addresses of, so that those are not reused.
#[derive(Default)]
pub struct Expander {
    pub origins: Origins,
    /// By the address of the rules' tokens, and their edition.
    compiled: RefCell<Map<(usize, u8), (Tokens, Rules)>>,
    /// Each call's input, its output and what that cost. Most calls are made for every target alike.
    expanded: RefCell<Map<Call, (Tokens, Tokens, usize)>>,
    /// How many more tokens of output may be kept.
    room: Cell<usize>,
}

impl Expander {
    /// From now on expansions are kept, for a crate that is read for several targets.
    pub fn keep_expansions(&self) {
        /// 64 MiB of them. Beyond that a call is only expanded again.
        const KEPT_TOKENS: usize = 4 << 20;
        self.room.set(KEPT_TOKENS);
    }

    /// Expands a call in a crate of this edition.
    pub fn expand(
        &self,
        definition: Definition<'_>,
        input: Cursor<'_>,
        edition: Edition,
        symbols: &Symbols,
        budget: &mut usize,
    ) -> Result<Tokens, ExpandError> {
        let rules = self.compiled(definition, symbols, budget)?;
        let tokens = input.rest();
        let editions = [edition, definition.source_edition];
        let call = (rules.as_ptr().addr(), tokens.as_ptr().addr(), tokens.len(), definition.origin, editions);
        if let Some((_, output, cost)) = self.expanded.borrow().get(&call) {
            return spend(budget, *cost).map(|()| output.clone());
        }
        let before = *budget;
        for (matcher, template) in &*rules {
            if let Some(bindings) = matcher.run(input, &|mark| self.origins.edition(mark, edition), budget)? {
                let output = template.transcribe(&bindings, definition.origin, &self.origins, budget)?;
                let size = output.len() + KEPT_CALL_TOKENS;
                let output = Tokens::from(output);
                self.room.set(self.room.get().saturating_sub(size));
                if self.room.get() > 0 {
                    self.expanded
                        .borrow_mut()
                        .insert(call, (input.to_tokens(), output.clone(), before - *budget));
                }
                return Ok(output);
            }
        }
        if definition.source_edition == Edition::Unknown {
            // It is not of 2021, then.
            let newer = Definition { source_edition: Edition::Rust2024, ..definition };
            return self.expand(newer, input, edition, symbols, budget);
        }
        Err(ExpandError::Invalid("none of its rules matches this input".into()))
    }

    fn compiled(
        &self,
        Definition { rules: tokens, source_edition, is_expanded, .. }: Definition<'_>,
        symbols: &Symbols,
        budget: &mut usize,
    ) -> Result<Rules, ExpandError> {
        let mut cursor = tokens.cursor();
        let key = (cursor.rest().as_ptr().addr(), source_edition as u8);
        if let Some((_, rules)) = self.compiled.borrow().get(&key) {
            return Ok(rules.clone());
        }
        let dialect =
            Dialect { symbols, edition: &|mark| self.origins.edition(mark, source_edition), is_expanded };
        spend(budget, cursor.rest().len())?;
        let mut rules = Vec::new();
        while !cursor.is_empty() {
            let (Some((_, pattern)), true, Some((_, body))) =
                (cursor.any_group(), cursor.eat_operator("=>"), cursor.any_group())
            else {
                return Err(invalid_definition("`(pattern) => {body}`"));
            };
            cursor.eat(b';');
            let matcher = Matcher::compile(pattern, dialect)?;
            let template = Template::compile(body, &matcher.variables)?;
            rules.push((matcher, template));
        }
        let rules = Rules::from(rules);
        self.compiled.borrow_mut().insert(key, (tokens.clone(), rules.clone()));
        Ok(rules)
    }
}

/// Expands one call, given the text inside the braces of `macro_rules!` and inside the call's.
/// It is the way in for tests and fuzzing.
pub fn expand_text(rules: &str, input: &str) -> Result<String, String> {
    let symbols = Symbols::default();
    let tokens = |text| lex(text, 0, &symbols).map(Tokens::from).map_err(|error| error.message);
    let rules = tokens(rules)?;
    let input = tokens(input)?;
    let origin = Origin { krate: CrateId::MAIN, edition: Edition::Rust2021, local_inner_macros: false };
    let definition = Definition { rules: &rules, origin, source_edition: origin.edition, is_expanded: false };
    let mut budget = MACRO_CALL_TOKENS;
    match Expander::default().expand(definition, input.cursor(), origin.edition, &symbols, &mut budget) {
        Ok(output) => Ok(print(output.cursor().rest(), &symbols)),
        Err(ExpandError::Invalid(reason)) => Err(reason),
        Err(ExpandError::OverBudget) => Err(format!("it takes more than {MACRO_CALL_TOKENS} tokens")),
    }
}

fn spend(budget: &mut usize, tokens: usize) -> Result<(), ExpandError> {
    let is_enough = tokens <= *budget;
    *budget = if is_enough { *budget - tokens } else { 0 };
    if is_enough { Ok(()) } else { Err(ExpandError::OverBudget) }
}

fn invalid_definition(expected: &str) -> ExpandError {
    ExpandError::Invalid(format!("its definition is wrong: expected {expected}"))
}

fn too_deep(error: SyntaxError) -> ExpandError {
    invalid_definition(error.expected)
}

/// What follows `$(…)`: the separator, if any, and `*`, `+` or `?`.
fn repetition(cursor: &mut Cursor<'_>) -> Result<(Vec<Token>, u8), ExpandError> {
    let start = *cursor;
    for _ in 0..2 {
        let separator = start.up_to(*cursor).rest();
        match cursor.peek() {
            Some(TokenKind::Punct(operator @ (b'*' | b'+' | b'?'), joined))
                if !joined || !separator.is_empty() =>
            {
                cursor.bump();
                return Ok((separator.to_vec(), operator));
            }
            Some(TokenKind::Group(..)) => break,
            _ => cursor.bump_tree(),
        }
    }
    Err(invalid_definition("`*`, `+` or `?` after `$(…)`"))
}
