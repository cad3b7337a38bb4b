//! String operations that `core` does not offer as `const fn`.

pub const fn equal(a: &str, b: &str) -> bool {
    let mut a = a.as_bytes();
    let mut b = b.as_bytes();
    if a.len() != b.len() {
        return false;
    }
    while let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b) {
        if *x != *y {
            return false;
        }
        a = a_rest;
        b = b_rest;
    }
    true
}

/// The text before and after the first `separator`, an ASCII byte; with none, all of it and nothing.
pub const fn split_once(text: &str, separator: u8) -> (&str, &str) {
    let mut rest = text.as_bytes();
    let mut at = 0;
    while let [byte, later @ ..] = rest {
        if *byte == separator {
            return (text.split_at(at).0, text.split_at(at + 1).1);
        }
        rest = later;
        at += 1;
    }
    (text, "")
}

/// The number of characters in UTF-8 text.
pub const fn char_count(mut bytes: &[u8]) -> usize {
    let mut count = 0;
    while let [byte, rest @ ..] = bytes {
        count += (*byte & 0xC0 != 0x80) as usize;
        bytes = rest;
    }
    count
}

/// FNV-1a.
pub const fn hash(text: &str) -> u64 {
    let mut bytes = text.as_bytes();
    let mut hash = 0xCBF2_9CE4_8422_2325;
    while let [byte, rest @ ..] = bytes {
        hash = ((hash ^ *byte as u64) as u128 * 0x100_0000_01B3) as u64;
        bytes = rest;
    }
    hash
}

/// Whether `text` matches `pattern`, in which `*` stands for any run of bytes.
pub const fn matches_pattern(pattern: &str, text: &str) -> bool {
    let pattern = pattern.as_bytes();
    let text = text.as_bytes();
    let mut p = 0;
    let mut t = 0;
    let mut last_star = None;
    while t < text.len() {
        if p < pattern.len() && pattern[p] == b'*' {
            p += 1;
            last_star = Some((p, t));
        } else if p < pattern.len() && pattern[p] == text[t] {
            p += 1;
            t += 1;
        } else if let Some((after_star, swallowed_to)) = last_star {
            p = after_star;
            t = swallowed_to + 1;
            last_star = Some((p, t));
        } else {
            return false;
        }
    }
    while p < pattern.len() && pattern[p] == b'*' {
        p += 1;
    }
    p == pattern.len()
}

/// The Levenshtein distance between the first 64 bytes of each string, for "did you mean".
pub const fn edit_distance(a: &str, b: &str) -> usize {
    const LONGEST: usize = 64;
    let a = a.as_bytes();
    let b = b.as_bytes();
    let width = if b.len() < LONGEST { b.len() } else { LONGEST };
    let mut row = [0; LONGEST + 1];
    let mut j = 0;
    while j <= width {
        row[j] = j;
        j += 1;
    }
    let mut i = 0;
    while i < a.len() && i < LONGEST {
        let mut diagonal = row[0];
        row[0] = i + 1;
        j = 0;
        while j < width {
            let replace = diagonal + (a[i] != b[j]) as usize;
            diagonal = row[j + 1];
            let skip = 1 + if diagonal < row[j] { diagonal } else { row[j] };
            row[j + 1] = if replace < skip { replace } else { skip };
            j += 1;
        }
        i += 1;
    }
    row[width]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_whole_strings() {
        assert!(matches_pattern("*", ""));
        assert!(matches_pattern("*-linux-gnu*", "arm-unknown-linux-gnueabi"));
        assert!(matches_pattern("a*ab", "aaab"));
        assert!(!matches_pattern("*-linux-gnu", "arm-unknown-linux-gnueabi"));
        assert!(!matches_pattern("arm", "armv7"));
        assert!(!matches_pattern("armv7", "arm"));
    }

    #[test]
    fn edit_distance_counts_each_kind_of_edit() {
        assert_eq!(edit_distance("kitten", "sitting"), 3);
        assert_eq!(edit_distance("", "abc"), 3);
        assert_eq!(edit_distance("abc", "ac"), 1);
        assert_eq!(edit_distance("same", "same"), 0);
    }

    #[test]
    fn equal_compares_every_byte() {
        assert!(equal("stamp", "stamp"));
        assert!(!equal("stamp", "stamb"));
        assert!(!equal("stamp", "stam"));
    }
}
