//! Lists of names in messages.

use std::fmt::Display;

/// How many are named in one message.
const MOST_NAMED: usize = 10;

/// The first few, in backticks, and how many more there are.
pub fn some_of(names: impl IntoIterator<Item = impl Display>) -> String {
    let mut names = names.into_iter();
    let named: Vec<_> = names.by_ref().take(MOST_NAMED).map(|name| format!("`{name}`")).collect();
    match names.count() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
