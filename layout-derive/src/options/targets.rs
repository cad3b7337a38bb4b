//! Target strings: triples, patterns and datalayouts.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use layout_check::derived::encoding;
use layout_core::{DataLayout, Target};
use syn::LitStr;

use crate::errors::Errors;

/// The targets that some strings name.
#[derive(Default)]
pub struct TargetSet {
    pub triples: Vec<&'static Target>,
    pub datalayouts: Vec<String>,
    /// The bits of the triples' rules.
    pub rules: u64,
    /// The table index of the first triple of each class.
    pub classes: Vec<u8>,
}

impl TargetSet {
    pub fn of(triples: Vec<&'static Target>, datalayouts: Vec<String>) -> Self {
        let mut seen = HashSet::new();
        let firsts = triples.iter().filter(|target| seen.insert(encoding::class(target)));
        let classes = firsts.flat_map(|target| encoding::target_index(target)).collect();
        let rules = triples.iter().fold(0, |rules, target| rules | encoding::rule_bits(target));
        Self { triples, datalayouts, rules, classes }
    }

    /// Patterns leave out `excepts`. A crate tends to name the same targets on every type, so each
    /// list is worked out once.
    pub fn named(strings: &[LitStr], excepts: &[LitStr], errors: &mut Errors) -> Rc<Self> {
        type Key = (Vec<String>, Vec<String>);
        thread_local!(static KNOWN: RefCell<HashMap<Key, Rc<TargetSet>>> = RefCell::default());

        let key: Key =
            (strings.iter().map(LitStr::value).collect(), excepts.iter().map(LitStr::value).collect());
        if let Some(set) = KNOWN.with_borrow(|known| known.get(&key).cloned()) {
            return set;
        }
        let (mut triples, mut datalayouts, mut is_valid) = (Vec::new(), Vec::new(), true);
        for (text, literal) in key.0.iter().zip(strings) {
            let result = if Target::looks_like_datalayout(text) {
                check_datalayout(text).map(|()| datalayouts.push(text.clone()))
            } else {
                select(text, &key.1).map(|found| triples.extend(found))
            };
            is_valid &= result.map_err(|message| errors.mistake(literal.span(), message)).is_ok();
        }
        let set = Rc::new(Self::of(triples, datalayouts));
        if is_valid {
            KNOWN.with_borrow_mut(|known| known.insert(key, set.clone()));
        }
        set
    }

    pub fn check_excepts(excepts: &[LitStr], errors: &mut Errors) {
        for except in excepts {
            if let Err(unknown) = Target::select(&except.value()) {
                errors.mistake(except.span(), unknown);
            }
        }
    }
}

fn select(text: &str, excepts: &[String]) -> Result<Vec<&'static Target>, String> {
    let is_excepted = |target: &Target| {
        text.contains('*')
            && excepts.iter().any(|except| layout_core::text::matches_pattern(except, target.triple()))
    };
    let found: Vec<_> = Target::select(text)
        .map_err(|unknown| unknown.to_string())?
        .filter(|target| !is_excepted(target))
        .collect();
    if found.is_empty() {
        return Err(format!(
            "`except` leaves nothing of `{}`, so nothing would be checked",
            text.escape_debug()
        ));
    }
    Ok(found)
}

fn check_datalayout(text: &str) -> Result<(), String> {
    let Err(error) = DataLayout::parse(text) else { return Ok(()) };
    let (before, at) =
        (text.get(..error.range().start).unwrap_or(text), text.get(error.range()).unwrap_or(""));
    let (indent, carets) =
        (" ".repeat(before.escape_debug().count()), "^".repeat(at.escape_debug().count().max(1)));
    Err(format!(
        "invalid datalayout: {}\n\n  {}\n  {indent}{carets}\n",
        error.kind().description(),
        text.escape_debug()
    ))
}
