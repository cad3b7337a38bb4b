//! How reports name types, fields and targets.

use layout_core::Target;
use layout_model::{Field, Item, Layout, LayoutKind, Unresolved};

/// How many characters of a field's type a table shows.
const TYPE_COLUMNS: usize = 56;
/// How many names a list spells out before "and 7 more".
const LISTED: usize = 3;

/// `struct`, `union`, `enum`, or `type` for an alias of anything else.
pub fn keyword(layout: &Layout) -> &'static str {
    match &layout.kind {
        LayoutKind::Enum { .. } => "enum",
        LayoutKind::Record { .. } if layout.tag().is_some() => "enum",
        LayoutKind::Record { .. } if layout.is_union() => "union",
        LayoutKind::Record { .. } => "struct",
        _ => "type",
    }
}

/// `struct general::stat`. A C type's path has its keyword already.
pub fn title(path: &str, layout: &Layout) -> String {
    match path.split_once(' ') {
        Some(("struct" | "union" | "enum" | "typedef", _)) => path.into(),
        _ => format!("{} {path}", keyword(layout)),
    }
}

/// The path that all of these entries have, or else the first one's name.
pub fn common_path<'a>(first: &'a Item, mut all: impl Iterator<Item = &'a Item>) -> &'a str {
    if all.all(|entry| entry.path == first.path) { &first.path } else { &first.name }
}

/// Says that a type has no layout, why, and where. `on` may name the targets.
pub fn no_layout(entry: &Item, on: &str, unresolved: &Unresolved) -> String {
    let place = unresolved.place.as_ref().or(entry.place.as_ref());
    let place = place.map(|place| format!("\n--> {place}")).unwrap_or_default();
    format!("no layout for `{}`{on}: {}{place}", entry.path, unresolved.reason)
}

/// A field's name, or what stands for it where it has none.
pub fn field_name(field: &Field) -> String {
    match field.name.as_str() {
        "" => format!("(anonymous {})", keyword(&field.layout)),
        name => name.into(),
    }
}

/// A field's type as written but without module paths, and the number behind an alias:
/// `uLong = c_ulong`.
pub fn field_type(field: &Field) -> String {
    if field.name.is_empty() {
        return String::new();
    }
    let written = without_paths(&field.written);
    let is_number = matches!(field.layout.kind, LayoutKind::Scalar(_) | LayoutKind::Void);
    let is_alias = || written.chars().all(is_word) && written != field.layout.name;
    // `uint32_t` needs no gloss.
    let says_its_width = || written.contains(&field.layout.size.bytes().saturating_mul(8).to_string());
    if is_number && is_alias() && !says_its_width() {
        format!("{written} = {}", field.layout.name)
    } else {
        written
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// `*mut c_void` for `*mut ::core::ffi::c_void`.
pub fn without_paths(written: &str) -> String {
    let mut short = String::with_capacity(written.len());
    let mut pieces = written.split("::").peekable();
    while let Some(piece) = pieces.next() {
        let module = piece.trim_end_matches(is_word);
        let last_word = &piece[module.len()..];
        // `Type::CONST` and `<T as Trait>::Out` mean nothing without their first part.
        if pieces.peek().is_none() {
            short.push_str(piece);
        } else if last_word.starts_with(char::is_uppercase) || piece.ends_with('>') {
            short.extend([piece, "::"]);
        } else if pieces.peek().is_some_and(|next| next.starts_with('<')) {
            short.push_str(piece);
        } else {
            short.push_str(module.trim_end_matches('$'));
        }
    }
    short
}

/// A type's text, cut to fit a table.
pub fn clipped(mut text: String) -> String {
    if let Some((cut, _)) = text.char_indices().nth(TYPE_COLUMNS) {
        text.truncate(cut);
        text.push('…');
    }
    text
}

/// "a", "a and b", "a, b, c and 7 more".
pub fn list<T: AsRef<str>>(items: &[T]) -> String {
    let join = |items: &[T]| items.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    match items {
        [] | [_] => join(items),
        [first @ .., last] if first.len() <= LISTED => format!("{} and {}", join(first), last.as_ref()),
        _ => format!("{} and {} more", join(&items[..LISTED]), items.len() - LISTED),
    }
}

/// [`list`] for targets.
pub fn targets(targets: &[&Target]) -> String {
    list(&targets.iter().map(|target| target.triple()).collect::<Vec<_>>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn module_paths_go_and_the_rest_stays() {
        assert_eq!(without_paths("*mut ::core::ffi::c_void"), "*mut c_void");
        assert_eq!(without_paths("[$crate::c_char; Name::LEN]"), "[c_char; Name::LEN]");
        assert_eq!(without_paths("[u8; mem::size_of::<a::B>()]"), "[u8; size_of<B>()]");
        assert_eq!(without_paths("<T as Trait>::Out"), "<T as Trait>::Out");
    }

    #[test]
    fn a_list_never_says_one_more() {
        assert_eq!(list(&["a"]), "a");
        assert_eq!(list(&["a", "b", "c", "d"]), "a, b, c and d");
        assert_eq!(list(&["a", "b", "c", "d", "e"]), "a, b, c and 2 more");
    }
}
