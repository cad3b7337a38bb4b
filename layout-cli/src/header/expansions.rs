//! How many tokens a macro expands to, worked out without expanding it. A few lines of macros that
//! each use the last one twice would keep clang busy for hours.

use rustc_hash::FxHashMap;

use super::clang::Unit;
use super::names::Named;
use crate::limits::C_MACRO_TOKENS;

/// How deep macros may use each other before they count as too large.
pub const DEEPEST: usize = 10_000;

pub struct Expansions<'u> {
    unit: &'u Unit,
    all: &'u FxHashMap<String, Named<'u>>,
    known: FxHashMap<&'u str, Weight>,
}

/// The tokens of an expansion: its own, and how often it has each of its arguments.
#[derive(Clone, Default)]
struct Weight {
    tokens: u64,
    uses: Vec<u64>,
}

impl Weight {
    fn add(&mut self, other: &Self, times: u64) {
        self.tokens = self.tokens.saturating_add(other.tokens.saturating_mul(times));
        for (own, more) in self.uses.iter_mut().zip(&other.uses) {
            *own = own.saturating_add(more.saturating_mul(times));
        }
    }
}

/// Words, and each other character that is no space.
pub fn tokens(text: &str) -> Vec<&str> {
    let is_word = |character: char| character.is_alphanumeric() || matches!(character, '_' | '$');
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let length = if is_word(first) {
            rest.find(|it| !is_word(it)).unwrap_or(rest.len())
        } else {
            first.len_utf8()
        };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    tokens
}

/// What is between the commas of the list that `tokens` starts with, and what follows the list.
fn arguments<'t, 's>(tokens: &'t [&'s str]) -> (Vec<&'t [&'s str]>, &'t [&'s str]) {
    let mut arguments = Vec::new();
    let mut start = 1;
    let mut depth = 0;
    for (index, &token) in tokens.iter().enumerate() {
        depth += i64::from(token == "(") - i64::from(token == ")");
        if depth == 0 || (depth == 1 && token == ",") {
            arguments.push(&tokens[start.min(index)..index]);
            start = index + 1;
        }
        if depth == 0 {
            return (arguments, &tokens[start..]);
        }
    }
    (arguments, &tokens[start.min(tokens.len())..])
}

impl<'u> Expansions<'u> {
    pub fn new(unit: &'u Unit, all: &'u FxHashMap<String, Named<'u>>) -> Self {
        Self { unit, all, known: FxHashMap::default() }
    }

    pub fn is_too_large(&mut self, name: &str) -> bool {
        self.of_macro(name, 0).is_some_and(|weight| weight.tokens > C_MACRO_TOKENS)
    }

    /// `None` if it is no macro.
    fn of_macro(&mut self, name: &str, depth: usize) -> Option<Weight> {
        let (name, named) = self.all.get_key_value(name)?;
        let definition = named.definition?;
        if let Some(known) = self.known.get(name.as_str()) {
            return Some(known.clone());
        }
        // Inside its own expansion, a macro is a plain word.
        self.known.insert(name, Weight { tokens: 1, uses: Vec::new() });
        let source = self.unit.source(definition);
        let all = tokens(&source);
        let after_name = all.get(1..).unwrap_or_default();
        let (parameters, body) =
            if definition.takes_arguments() { arguments(after_name) } else { (Vec::new(), after_name) };
        let name_of = |parameter: &&[&'_ str]| match parameter.first() {
            Some(&".") | None => "__VA_ARGS__".to_owned(),
            Some(&name) => name.to_owned(),
        };
        let parameters: Vec<_> = parameters.iter().map(name_of).collect();
        let weight = self.of_tokens(body, &parameters, depth + 1);
        self.known.insert(name, weight.clone());
        Some(weight)
    }

    fn of_tokens(&mut self, mut tokens: &[&str], parameters: &[String], depth: usize) -> Weight {
        let mut total = Weight { tokens: 0, uses: vec![0; parameters.len()] };
        if depth > DEEPEST {
            return Weight { tokens: u64::MAX, ..total };
        }
        while let [token, rest @ ..] = tokens {
            tokens = rest;
            if let Some(position) = parameters.iter().position(|parameter| parameter == token) {
                total.uses[position] = total.uses[position].saturating_add(1);
                continue;
            }
            let weight = self.of_macro(token, depth).unwrap_or_default();
            total.tokens = total.tokens.saturating_add(weight.tokens.max(1));
            if let (Some(&of_last), Some(&"(")) = (weight.uses.last(), tokens.first()) {
                let (arguments, after) = arguments(tokens);
                for (position, argument) in arguments.into_iter().enumerate() {
                    let times = weight.uses.get(position).copied().unwrap_or(of_last);
                    total.add(&self.of_tokens(argument, parameters, depth + 1), times);
                }
                tokens = after;
            }
        }
        total
    }
}
