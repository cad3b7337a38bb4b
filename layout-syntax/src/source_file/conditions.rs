//! Which `cfg` attributes may give a type another layout on another target.

use super::lex::{self, Token};

/// Options that are the same whatever the target. Any other may not be: build scripts set their
/// own by target.
const NEUTRAL: [&str; 13] = [
    "all",
    "any",
    "not",
    "true",
    "false",
    "feature",
    "test",
    "debug_assertions",
    "doc",
    "docsrs",
    "doctest",
    "miri",
    "clippy",
];

/// The first such attribute on a field or variant, given the text of a type's body.
pub fn condition_in_body(source: &str) -> Option<String> {
    source.contains("cfg").then(|| in_body(source, &lex::tokens(source), 0..usize::MAX)).flatten()
}

pub(super) fn in_body(source: &str, tokens: &[Token<'_>], range: std::ops::Range<usize>) -> Option<String> {
    let mut at = range.start;
    while at < range.end && at + 1 < tokens.len() {
        if !tokens[at].is_word
            && tokens[at].text == "#"
            && let Some(found) = attribute(source, tokens, at, &["cfg", "layout"])
        {
            return Some(found);
        }
        at += 1;
    }
    None
}

/// The text of the attribute whose `#` is at `hash`, if it applies one of `effects` under a
/// condition that may depend on the target.
pub(super) fn attribute(source: &str, tokens: &[Token<'_>], hash: usize, effects: &[&str]) -> Option<String> {
    let close = tokens.get(hash + 1)?.end;
    if !matches!(tokens.get(hash + 2)?.text, "cfg" | "cfg_attr") {
        return None;
    }
    let (mut has_effect, mut depends_on_target) = (false, false);
    let mut at = hash + 2;
    while at + 1 < close {
        let (name, list) = (tokens[at].text, &tokens[at + 1]);
        if list.text != "(" {
            at += 1;
            continue;
        }
        has_effect |= effects.contains(&name);
        at += 2;
        if !matches!(name, "cfg" | "cfg_attr") {
            at = at.max(list.end);
            continue;
        }
        let mut predicate_end = at;
        while predicate_end < list.end && tokens[predicate_end].text != "," {
            predicate_end = tokens[predicate_end].end + 1;
        }
        let predicate = tokens.get(at..predicate_end).unwrap_or_default();
        depends_on_target |= predicate.iter().any(|token| token.is_word && !NEUTRAL.contains(&token.text));
        at = predicate_end;
    }
    let text = source.get(tokens[hash].offset..=tokens[close].offset)?;
    (has_effect && depends_on_target).then(|| text.split_whitespace().collect::<Vec<_>>().join(" "))
}
