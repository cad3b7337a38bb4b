//! Errors that point into the text that was given.

use std::fmt::Display;
use std::ops::Range;

use crate::output::{safe, width};

/// How many characters to show on each side of a fault, and of the fault itself.
const CONTEXT: usize = 60;

/// `message`, then the line of `text` on which `range` starts, with carets under the range.
pub fn underline(message: impl Display, text: &str, range: Range<usize>) -> String {
    // A fault at the very end belongs to the last line that has anything on it.
    let start = range.start.min(text.trim_end().len());
    let before = text[..start].rsplit('\n').next().unwrap_or_default();
    let rest = text[start..].lines().next().unwrap_or_default();
    let (fault, after) = rest.split_at(range.len().min(rest.len()));

    let cut = before.char_indices().rev().nth(CONTEXT).map(|(at, first)| at + first.len_utf8());
    let before = shown(&cut.map_or(before.into(), |cut| format!("…{}", &before[cut..])));
    let fault = shown(&shortened(fault));
    let after = shown(&shortened(after));
    let carets = "^".repeat(width(&fault).max(1));
    format!("{message}\n{before}{fault}{after}\n{}{carets}", " ".repeat(width(&before)))
}

fn shortened(text: &str) -> String {
    text.char_indices().nth(CONTEXT).map_or(text.into(), |(cut, _)| format!("{}…", &text[..cut]))
}

fn shown(text: &str) -> String {
    safe(&text.replace('\t', " ")).into_owned()
}
