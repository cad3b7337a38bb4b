//! When a Rust name and a C name are the same name.
//!
//! Two names are *alike* if they are equal but for case and underscores. Such names have one *key*.

/// What names that are alike have in common, to look them up by.
pub fn key(name: &str) -> String {
    // Slice patterns cost an unoptimised macro far less than iterators do.
    let mut key = vec![0; name.len()];
    let mut free = &mut key[..];
    let mut bytes = name.as_bytes();
    while let [byte, rest @ ..] = bytes {
        bytes = rest;
        if *byte != b'_' {
            let [next, later @ ..] = free else { break };
            *next = if let b'A'..=b'Z' = *byte { *byte | 0x20 } else { *byte };
            free = later;
        }
    }
    let length = name.len() - free.len();
    key.truncate(length);
    String::from_utf8(key).unwrap_or_default()
}

/// Whether two names are equal but for case and underscores. Underscores alone are no name.
pub fn alike(a: &str, b: &str) -> bool {
    let mut a = a.as_bytes();
    let mut b = b.as_bytes();
    let mut has_letters = false;
    loop {
        match (a, b) {
            ([b'_', rest @ ..], _) => a = rest,
            (_, [b'_', rest @ ..]) => b = rest,
            ([x, a_rest @ ..], [y, b_rest @ ..]) if x.eq_ignore_ascii_case(y) => {
                a = a_rest;
                b = b_rest;
                has_letters = true;
            }
            ([], []) => return has_letters,
            _ => return false,
        }
    }
}

/// Where each word but the first starts: `A_B`, `aB`, and the `Data` of `CData`.
pub fn word_starts(name: &str) -> impl Iterator<Item = usize> {
    let bytes = name.as_bytes();
    let starts_word = |&at: &usize| {
        let before = bytes[at - 1];
        let own = bytes[at];
        let ends_capitals =
            before.is_ascii_uppercase() && bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        own != b'_'
            && (before == b'_'
                || (own.is_ascii_uppercase() && (before.is_ascii_lowercase() || ends_capitals)))
    };
    (1..bytes.len()).filter(starts_word)
}

/// The key of each run of a constant's last words, with where that starts. Rust leaves out the word `BIT`
/// of a flag, so each is given without that too.
pub(crate) fn endings(name: &str) -> impl Iterator<Item = (String, usize)> {
    word_starts(name).flat_map(move |start| {
        let ending = &name[start..];
        let plain = ending.rsplit_once("_BIT").filter(|(_, rest)| rest.is_empty() || rest.starts_with('_'));
        [Some(key(ending)), plain.map(|(before, rest)| key(before) + &key(rest))]
            .into_iter()
            .flatten()
            .map(move |key| (key, start))
    })
}

/// A name's words, each as a [`key`].
pub(crate) fn words(name: &str) -> Vec<String> {
    let starts: Vec<_> = [0].into_iter().chain(word_starts(name)).chain([name.len()]).collect();
    starts.windows(2).map(|ends| key(&name[ends[0]..ends[1]])).filter(|word| !word.is_empty()).collect()
}

/// A C name, and then the same without each of `prefixes` that it has.
pub fn spellings<'a>(c: &'a str, prefixes: &'a [String]) -> impl Iterator<Item = &'a str> {
    let without = move |prefix: &String| {
        let (start, rest) = c.split_at_checked(prefix.len())?;
        start.eq_ignore_ascii_case(prefix).then_some(rest)
    };
    std::iter::once(c).chain(prefixes.iter().filter_map(without))
}

/// How closely a Rust name matches a C name, which may begin with one of `prefixes`. Lower is closer.
pub fn distance(rust: &str, c: &str, prefixes: &[String]) -> Option<u8> {
    let rust = rust.strip_prefix("r#").unwrap_or(rust);
    let mut least = None;
    for (index, spelling) in spellings(c, prefixes).enumerate() {
        let likeness = if rust == spelling {
            0
        } else if rust.eq_ignore_ascii_case(spelling) {
            2
        } else if alike(rust, spelling) {
            4
        } else {
            continue;
        };
        let distance = likeness + u8::from(index > 0);
        if least.is_none_or(|least| distance < least) {
            least = Some(distance);
        }
    }
    least
}

/// A C declaration that a Rust name may mean.
pub struct Candidate<'a> {
    pub index: usize,
    /// Such as `struct stat` or `typedef pid_t`.
    pub path: &'a str,
    pub names: Vec<&'a str>,
}

/// The index of the candidate whose name is closest to `rust`. It fails with two that are equally close.
pub fn closest(
    rust: &str,
    candidates: &[Candidate<'_>],
    prefixes: &[String],
) -> Result<Option<usize>, [usize; 2]> {
    let mut best = None;
    let mut rival = None;
    for candidate in candidates {
        let distances = candidate.names.iter().filter_map(|name| distance(rust, name, prefixes));
        let Some(distance) = distances.min() else { continue };
        // `struct stat` wins over an unrelated `typedef int stat`.
        let rank = (distance, candidate.path.starts_with("typedef "));
        match best {
            Some((best_rank, index)) if rank > best_rank || index == candidate.index => {}
            Some((best_rank, _)) if rank == best_rank => rival = Some(candidate.index),
            _ => {
                best = Some((rank, candidate.index));
                rival = None;
            }
        }
    }
    match (best, rival) {
        (Some((_, index)), Some(rival)) => Err([index, rival]),
        _ => Ok(best.map(|(_, index)| index)),
    }
}

/// A Rust type's name, without its module or its arguments.
pub fn bare(path: &str) -> &str {
    let mut start = 0;
    let mut rest = path.as_bytes();
    loop {
        match rest {
            [] | [b'<', ..] => return &path[start..path.len() - rest.len()],
            [b':', b':', later @ ..] => {
                rest = later;
                start = path.len() - rest.len();
            }
            [_, later @ ..] => rest = later,
        }
    }
}

/// `stat`, for both `stat` and `struct stat`.
pub fn without_keyword(name: &str) -> &str {
    name.rsplit(' ').next().unwrap_or(name)
}

/// Whether a member's name is a word for padding, with only underscores and a number around it:
/// `__pad0` and `Reserved1`, but not `left_padding` or `bytesReserved`.
pub fn is_padding(name: &str) -> bool {
    before_padding_word(name).is_some_and(|prefix| prefix.bytes().all(|byte| byte == b'_'))
}

/// What comes before a name's last word, if that is a word for padding. `keypad` is one word.
pub(crate) fn before_padding_word(name: &str) -> Option<&str> {
    const WORDS: [&str; 9] =
        ["pad", "padding", "reserved", "resv", "rsvd", "unused", "spare", "filler", "dummy"];
    let mut stem = name.as_bytes();
    while let [rest @ .., b'_' | b'0'..=b'9'] = stem {
        stem = rest;
    }
    let mut before = stem;
    while let [rest @ .., b'a'..=b'z'] = before {
        before = rest;
    }
    // A capital begins a word, unless the whole word is in capitals.
    let is_all_capitals = before.len() == stem.len();
    while let [rest @ .., b'A'..=b'Z'] = before {
        before = rest;
        if !is_all_capitals {
            break;
        }
    }
    let word = &stem[before.len()..];
    let is_padding = WORDS.iter().any(|known| known.as_bytes().eq_ignore_ascii_case(word));
    is_padding.then(|| &name[..before.len()])
}

/// Whether the name of an empty Rust array says that the array is there for its alignment.
pub(crate) fn is_alignment(name: &str) -> bool {
    name.contains("align") || name.contains("Align")
}

/// Whether a Rust member's name says that its bytes are not for use.
pub(crate) fn is_private(name: &str) -> bool {
    name.starts_with('_') || matches!(name, "priv_" | "private" | "opaque")
}

/// Whether a Rust member and a C member have names that are alike. Padding is numbered and
/// underscored at whim, so its name must be the same exactly.
pub(crate) fn same_member(rust: &str, c: &str) -> bool {
    alike(rust, c) && !is_padding(c)
}
