//! `macro_rules!`: each rule is compiled once, then matched and transcribed as rustc does it.

mod matcher;
mod transcriber;

use std::cell::RefCell;
use std::rc::Rc;

use crate::limits::MACRO_CALL_TOKENS;
use crate::tokens::symbols::{Map, Symbols};
use crate::tokens::{CrateId, Cursor, Kind, SyntaxError, Token, Tokens, print};

use self::matcher::Matcher;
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

#[derive(Default)]
pub struct Expander {
    /// By the address of the rules' tokens, which are held so that it is not reused.
    compiled: RefCell<Map<usize, (Tokens, Rules)>>,
}

impl Expander {
    pub fn expand(
        &self,
        rules: &Tokens,
        krate: CrateId,
        input: Cursor<'_>,
        symbols: &Symbols,
        budget: &mut usize,
    ) -> Result<Tokens, ExpandError> {
        for (matcher, template) in &*self.compiled(rules, symbols, budget)? {
            if let Some(bindings) = matcher.run(input, budget)? {
                return template.transcribe(&bindings, krate, budget).map(Tokens::from);
            }
        }
        Err(ExpandError::Invalid("none of its rules matches this input".into()))
    }

    fn compiled(&self, tokens: &Tokens, symbols: &Symbols, budget: &mut usize) -> Result<Rules, ExpandError> {
        let mut cursor = tokens.cursor();
        let address = cursor.rest().as_ptr().addr();
        if let Some((_, rules)) = self.compiled.borrow().get(&address) {
            return Ok(rules.clone());
        }
        spend(budget, cursor.rest().len())?;
        let mut rules = Vec::new();
        while !cursor.is_empty() {
            let (Some((_, pattern)), true, Some((_, body))) =
                (cursor.any_group(), cursor.eat_operator("=>"), cursor.any_group())
            else {
                return Err(invalid_definition("`(pattern) => {body}`"));
            };
            cursor.eat(b';');
            let matcher = Matcher::compile(pattern, symbols)?;
            let template = Template::compile(body, &matcher.variables)?;
            rules.push((matcher, template));
        }
        let rules = Rules::from(rules);
        self.compiled.borrow_mut().insert(address, (tokens.clone(), rules.clone()));
        Ok(rules)
    }
}

/// Expands one call, given the text inside the braces of `macro_rules!` and inside the call's.
/// It is the way in for tests and fuzzing.
pub fn expand_text(rules: &str, input: &str) -> Result<String, String> {
    let symbols = Symbols::default();
    let tokens = |text| lex(text, 0, &symbols).map(Tokens::from).map_err(|error| error.message);
    let (rules, input) = (tokens(rules)?, tokens(input)?);
    match Expander::default()
        .expand(&rules, CrateId::MAIN, input.cursor(), &symbols, &mut { MACRO_CALL_TOKENS })
    {
        Ok(output) => Ok(print(output.cursor().rest(), &symbols)),
        Err(ExpandError::Invalid(reason)) => Err(reason),
        Err(ExpandError::OverBudget) => Err(format!("it takes more than {MACRO_CALL_TOKENS} tokens")),
    }
}

fn spend(budget: &mut usize, tokens: usize) -> Result<(), ExpandError> {
    let left = budget.checked_sub(tokens);
    *budget = left.unwrap_or(0);
    left.map(drop).ok_or(ExpandError::OverBudget)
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
