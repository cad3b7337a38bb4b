//! When a Rust name and a C name are the same name.

use layout_core::text;

/// The C type whose tag or typedef is closest to a Rust type's name, or two that are equally close.
/// Each candidate is an index, a description such as `struct stat`, and its names.
pub fn closest<'a, N: AsRef<str> + 'a>(
    rust: &str,
    candidates: impl Iterator<Item = (usize, &'a str, &'a [N])>,
    prefixes: &[impl AsRef<str>],
) -> Result<Option<usize>, [usize; 2]> {
    let mut best = None;
    let mut rival = None;
    for (index, description, names) in candidates {
        let distances = names.iter().filter_map(|name| distance(rust, name.as_ref(), prefixes));
        let Some(distance) = distances.min() else { continue };
        // `struct stat` wins over an unrelated `typedef int stat`.
        let rank = (distance, description.starts_with("typedef "));
        match best {
            Some((best_rank, best_index)) if rank > best_rank || index == best_index => {}
            Some((best_rank, _)) if rank == best_rank => rival = Some(index),
            _ => (best, rival) = (Some((rank, index)), None),
        }
    }
    match (best, rival) {
        (Some((_, index)), Some(rival)) => Err([index, rival]),
        _ => Ok(best.map(|(_, index)| index)),
    }
}

/// How closely a Rust type's name matches a C name, which may begin with one of `prefixes`. Lower
/// is closer.
pub fn distance(rust: &str, c: &str, prefixes: &[impl AsRef<str>]) -> Option<u8> {
    let rust = rust.strip_prefix("r#").unwrap_or(rust);
    let rank = |(index, c): (usize, &str)| {
        let likeness = [rust == c, rust.eq_ignore_ascii_case(c), alike(rust, c)];
        Some(2 * likeness.iter().position(|&holds| holds)? as u8 + u8::from(index > 0))
    };
    spellings(c, prefixes).enumerate().filter_map(rank).min()
}

/// A C name, and then the same without each prefix that it has.
pub fn spellings<'a>(c: &'a str, prefixes: &'a [impl AsRef<str>]) -> impl Iterator<Item = &'a str> {
    let without = move |prefix: &str| {
        let (start, rest) = c.split_at_checked(prefix.len())?;
        start.eq_ignore_ascii_case(prefix).then_some(rest)
    };
    core::iter::once(c).chain(prefixes.iter().filter_map(move |prefix| without(prefix.as_ref())))
}

/// The bytes that names which are [`alike`] have in common, to look them up by.
pub fn key(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(|&byte| byte != b'_').map(|byte| byte.to_ascii_lowercase())
}

/// Whether two names are equal but for case and underscores. Underscores alone are no name.
pub const fn alike(a: &str, b: &str) -> bool {
    let mut a = a.as_bytes();
    let mut b = b.as_bytes();
    let mut any = false;
    loop {
        match (a, b) {
            ([b'_', rest @ ..], _) => a = rest,
            (_, [b'_', rest @ ..]) => b = rest,
            ([x, a_rest @ ..], [y, b_rest @ ..]) if x.eq_ignore_ascii_case(y) => {
                (a, b, any) = (a_rest, b_rest, true);
            }
            ([], []) => return any,
            _ => return false,
        }
    }
}

/// A hash on which names that are [`alike`] agree: FNV-1a of their [`key`].
pub(super) const fn hash(name: &str) -> u64 {
    let mut rest = name.as_bytes();
    let mut hash = 0xcbf2_9ce4_8422_2325_u64;
    while let [byte, later @ ..] = rest {
        if *byte != b'_' {
            hash = (hash ^ byte.to_ascii_lowercase() as u64).wrapping_mul(0x100_0000_01b3);
        }
        rest = later;
    }
    hash ^ (hash >> 32)
}

/// Whether a member's name is a word for padding, with only underscores and a number around it:
/// `__pad0` and `Reserved1`, but not `left_padding` or `bytesReserved`.
pub const fn is_padding(name: &str) -> bool {
    let Some(prefix) = before_padding_word(name) else { return false };
    let mut prefix = prefix.as_bytes();
    while let [b'_', rest @ ..] = prefix {
        prefix = rest;
    }
    prefix.is_empty()
}

/// What comes before a name's last word, if that is a word for padding. `keypad` is one word.
pub(super) const fn before_padding_word(name: &str) -> Option<&str> {
    let mut stem = name.as_bytes();
    while let [rest @ .., b'_' | b'0'..=b'9'] = stem {
        stem = rest;
    }
    let mut start = stem.len();
    while start > 0 && stem[start - 1].is_ascii_lowercase() {
        start -= 1;
    }
    // A capital begins a word, unless the whole word is in capitals.
    let all_capitals = start == stem.len();
    while start > 0 && stem[start - 1].is_ascii_uppercase() {
        start -= 1;
        if !all_capitals {
            break;
        }
    }
    let Ok(word) = str::from_utf8(stem.split_at(start).1) else { return None };
    let mut words: &[&str] =
        &["pad", "padding", "reserved", "resv", "rsvd", "unused", "spare", "filler", "dummy"];
    while let [candidate, later @ ..] = words {
        if candidate.len() == word.len() && alike(candidate, word) {
            return Some(name.split_at(start).0);
        }
        words = later;
    }
    None
}

pub(super) const fn starts_with(name: &str, prefix: &str) -> bool {
    matches!(name.split_at_checked(prefix.len()), Some((start, _)) if text::equal(start, prefix))
}

/// Whether the name of an empty Rust array says that it is there for its alignment.
pub(super) const fn is_alignment(name: &str) -> bool {
    let mut rest = name.as_bytes();
    while let [_, later @ ..] = rest {
        if let [b'a' | b'A', b'l', b'i', b'g', b'n', ..] = rest {
            return true;
        }
        rest = later;
    }
    false
}

/// Whether a Rust member's name says that its bytes are not for use.
pub(super) const fn is_private(name: &str) -> bool {
    matches!(name.as_bytes(), [b'_', ..] | b"priv_" | b"private" | b"opaque")
}

/// Whether a Rust member and a C member have the same name, exactly or else loosely. Padding is
/// numbered and underscored at whim, so it never matches loosely.
pub(super) const fn same(rust: &str, c: &str, exactly: bool) -> bool {
    if exactly { text::equal(rust, c) } else { alike(rust, c) && !is_padding(c) }
}
