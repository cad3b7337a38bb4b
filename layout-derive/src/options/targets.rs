//! Target strings: triples, patterns and datalayouts.

use std::cell::RefCell;

use layout_core::{DataLayout, Target, TargetSet};
use layout_model::collections::Map;
use syn::LitStr;

use crate::errors::Errors;
use layout_build::keys::Named;

/// `None` if there are no strings. Patterns leave out `excepted`.
pub fn named(strings: &[LitStr], excepted: TargetSet, errors: &mut Errors) -> Option<Named> {
    let mut named = Named::default();
    for literal in strings {
        let text = literal.value();
        let added = if Target::looks_like_datalayout(&text) {
            check_datalayout(&text).map(|()| named.datalayouts.push(text))
        } else {
            select(&text).and_then(|all| match if text.contains('*') { all - excepted } else { all } {
                TargetSet::NONE => Err(format!(
                    "`except` leaves nothing of `{}`, so nothing would be checked",
                    text.escape_debug()
                )),
                left => {
                    named.triples |= left;
                    Ok(())
                }
            })
        };
        errors.keep(added.map_err(|message| syn::Error::new(literal.span(), message)));
    }
    (!strings.is_empty()).then_some(named)
}

pub fn excepted(patterns: &[LitStr], errors: &mut Errors) -> TargetSet {
    let each = patterns.iter().filter_map(|pattern| {
        errors.keep(select(&pattern.value()).map_err(|message| syn::Error::new(pattern.span(), message)))
    });
    each.fold(TargetSet::NONE, |all, targets| all | targets)
}

/// A crate tends to name the same targets on every type, so each string is worked out once.
fn select(text: &str) -> Result<TargetSet, String> {
    thread_local!(static KNOWN: RefCell<Map<String, TargetSet>> = RefCell::default());
    if let Some(known) = KNOWN.with_borrow(|known| known.get(text).copied()) {
        return Ok(known);
    }
    let targets = Target::select(text).map_err(|unknown| unknown.to_string())?.collect();
    KNOWN.with_borrow_mut(|known| known.insert(text.into(), targets));
    Ok(targets)
}

fn check_datalayout(text: &str) -> Result<(), String> {
    let Err(error) = DataLayout::parse(text) else { return Ok(()) };
    let before = text.get(..error.range().start).unwrap_or(text);
    let at = text.get(error.range()).unwrap_or("");
    let indent = " ".repeat(before.escape_debug().count());
    let carets = "^".repeat(at.escape_debug().count().max(1));
    Err(format!(
        "invalid datalayout: {}\n\n  {}\n  {indent}{carets}\n",
        error.kind().description(),
        text.escape_debug()
    ))
}
