//! Help for a misspelt name.

use layout_core::text::edit_distance;

/// "help: did you mean…" if one of `names` is close to `wrong`. Otherwise `listing`, followed by all of them.
pub fn suggest(wrong: &str, names: &[&str], listing: &str) -> String {
    let closest = names.iter().min_by_key(|name| edit_distance(wrong, name));
    if let Some(name) = closest
        && edit_distance(wrong, name) <= wrong.len().div_ceil(3)
    {
        return format!("help: did you mean `{name}`?");
    }
    format!("help: {listing} `{}`", names.join("`, `"))
}
