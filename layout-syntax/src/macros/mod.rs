//! `macro_rules!`: each rule is compiled once, then matched and transcribed as rustc does it.

pub(crate) mod hygiene;
mod matcher;
mod transcriber;

use std::cell::RefCell;
use std::rc::Rc;

use crate::host::Edition;
use crate::limits::MACRO_CALL_TOKENS;
use crate::tokens::symbols::{Map, Symbols};
use crate::tokens::{CrateId, Cursor, Kind, SyntaxError, Token, Tokens, print};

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

#[derive(Default)]
pub struct Expander {
    /// By the address of the rules' tokens, which are held so that it is not reused, and their edition.
    compiled: RefCell<Map<(usize, u8), (Tokens, Rules)>>,
}

impl Expander {
    /// Expands a call in a crate of this edition.
    pub fn expand(
        &self,
        definition: Definition<'_>,
        (input, edition): (Cursor<'_>, Edition),
        origins: &mut Origins,
        symbols: &Symbols,
        budget: &mut usize,
    ) -> Result<Tokens, ExpandError> {
        for (matcher, template) in &*self.compiled(definition, origins, symbols, budget)? {
            if let Some(bindings) = matcher.run(input, &|mark| origins.edition(mark, edition), budget)? {
                return template.transcribe(&bindings, definition.origin, origins, budget).map(Tokens::from);
            }
        }
        if definition.source_edition == Edition::Unknown {
            // It is not of 2021, then.
            let newer = Definition { source_edition: Edition::Rust2024, ..definition };
            return self.expand(newer, (input, edition), origins, symbols, budget);
        }
        Err(ExpandError::Invalid("none of its rules matches this input".into()))
    }

    fn compiled(
        &self,
        Definition { rules: tokens, source_edition, is_expanded, .. }: Definition<'_>,
        origins: &Origins,
        symbols: &Symbols,
        budget: &mut usize,
    ) -> Result<Rules, ExpandError> {
        let mut cursor = tokens.cursor();
        let key = (cursor.rest().as_ptr().addr(), source_edition as u8);
        if let Some((_, rules)) = self.compiled.borrow().get(&key) {
            return Ok(rules.clone());
        }
        let dialect =
            Dialect { symbols, edition: &|mark| origins.edition(mark, source_edition), is_expanded };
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
    let (rules, input) = (tokens(rules)?, tokens(input)?);
    let origin = Origin { krate: CrateId::MAIN, edition: Edition::Rust2021, local_inner_macros: false };
    let definition = Definition { rules: &rules, origin, source_edition: origin.edition, is_expanded: false };
    let (call, mut budget) = ((input.cursor(), origin.edition), MACRO_CALL_TOKENS);
    match Expander::default().expand(definition, call, &mut Origins::default(), &symbols, &mut budget) {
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
            Some(Kind::Punct(operator @ (b'*' | b'+' | b'?'), joined))
                if !joined || !separator.is_empty() =>
            {
                cursor.bump();
                return Ok((separator.to_vec(), operator));
            }
            Some(Kind::Group(..)) => break,
            _ => cursor.bump_tree(),
        }
    }
    Err(invalid_definition("`*`, `+` or `?` after `$(…)`"))
}
