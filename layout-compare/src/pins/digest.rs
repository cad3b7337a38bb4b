//! A digest of a header's tokens, by which a build with no clang can tell that the header has changed.

/// A header of the package's own.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct HeaderDigest {
    /// From the pin file's directory, with `/` between its parts.
    pub path: String,
    pub digest: u64,
}

/// The operators that mean something else with a space in them.
const OPERATORS: [&[u8; 2]; 22] = [
    b"++", b"--", b"->", b"<<", b">>", b"<=", b">=", b"==", b"!=", b"&&", b"||", b"##", b"::", b"..", b"+=",
    b"-=", b"*=", b"/=", b"%=", b"&=", b"|=", b"^=",
];

impl HeaderDigest {
    /// Comments, spacing, line endings and a byte-order mark make no difference. It is 64-bit FNV-1a,
    /// which guards against an oversight and not against an attacker.
    pub fn of(text: &[u8]) -> u64 {
        let mix = |hash: u64, byte: &u8| (hash ^ u64::from(*byte)).wrapping_mul(0x100_0000_01b3);
        tokens(&logical_lines(text)).iter().fold(0xcbf2_9ce4_8422_2325, mix)
    }
}

/// The text with `\n` for each line ending, and with continued lines joined.
fn logical_lines(text: &[u8]) -> Vec<u8> {
    let mut rest = text.strip_prefix(b"\xef\xbb\xbf").unwrap_or(text);
    let mut out = Vec::with_capacity(rest.len() + 1);
    while let [byte, later @ ..] = rest {
        rest = later;
        if !matches!(byte, b'\r' | b'\n') {
            out.push(*byte);
            continue;
        }
        if let (b'\r', [b'\n', later @ ..]) = (byte, rest) {
            rest = later;
        }
        // Compilers allow spaces after the backslash.
        while let Some(b' ' | b'\t') = out.last() {
            out.pop();
        }
        if out.pop_if(|last| *last == b'\\').is_none() {
            out.push(b'\n');
        }
    }
    out.push(b'\n');
    out
}

/// The text without comments, and with only the spaces and line breaks that C's grammar needs.
fn tokens(text: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    let mut rest = text;
    let mut is_line_start = true;
    // Where the directive in hand starts in `out`.
    let mut directive = None;
    let mut has_gap = false;
    while let [byte, later @ ..] = rest {
        let is_gap = matches!(rest, [b' ' | b'\t' | b'\n' | 0x0b | 0x0c, ..] | [b'/', b'/' | b'*', ..]);
        let length = match (byte, later) {
            (b'/', [b'/', ..]) => rest.iter().position(|&byte| byte == b'\n').unwrap_or(rest.len()),
            (b'/', [b'*', inside @ ..]) => {
                inside.windows(2).position(|pair| pair == b"*/").map_or(rest.len(), |at| at + 4)
            }
            // In `1'000` it only separates digits.
            (b'\'', _)
                if !has_gap && out.last().is_some_and(u8::is_ascii_hexdigit) && !out.ends_with(b"u8") =>
            {
                1
            }
            (b'"' | b'\'', _) => literal_length(rest),
            _ => 1,
        };
        if !is_gap {
            if is_line_start && *byte == b'#' {
                out.push(b'\n');
                directive = Some(out.len());
            } else if has_gap && needs_space(&out, directive, *byte) {
                out.push(b' ');
            }
            out.extend_from_slice(&rest[..length]);
            is_line_start = false;
        } else if *byte == b'\n' {
            out.extend(directive.take().map(|_| b'\n'));
            is_line_start = true;
        }
        has_gap = is_gap;
        rest = &rest[length..];
    }
    out
}

/// The length of the string or character at the start of `text`. One that is not closed ends with its line.
fn literal_length(text: &[u8]) -> usize {
    let mut length = 1;
    while length < text.len() && text[length] != b'\n' {
        if text[length] == text[0] {
            return length + 1;
        }
        length += if text[length] == b'\\' { 2 } else { 1 };
    }
    length.min(text.len())
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// Whether `next` would mean something else if it came straight after `out`.
fn needs_space(out: &[u8], directive: Option<usize>, next: u8) -> bool {
    let Some(&last) = out.last() else { return false };
    if next == b'(' {
        // `#define F (x)` has no parameter.
        let name = directive.and_then(|start| out[start..].strip_prefix(b"#define "));
        return name.is_some_and(|name| name.iter().all(|&byte| is_word(byte)));
    }
    (is_word(last) && is_word(next)) || OPERATORS.contains(&&[last, next])
}

#[cfg(test)]
mod tests {
    use super::HeaderDigest;

    const HEADER: &str =
        "#define TWO (1 + 1)\n#define TEXT \"a // b\"\nstruct s { unsigned a; char **b; };\n";

    #[test]
    fn comments_spacing_and_line_endings_make_no_difference() {
        for text in [
            HEADER.replace('\n', "\r\n"),
            HEADER.replace('\n', "\r"),
            HEADER.replace('\n', " // don't\n\n"),
            format!("\u{feff}/* \"a\n # b */ {HEADER}"),
            HEADER.replace("1 + 1", "1/**/+ \\\n\t1"),
            HEADER.replace("#define", "  #  define"),
            HEADER.replace("char **b;", "\n\tchar* *\nb ;\n"),
            HEADER.trim_end().into(),
        ] {
            assert_eq!(HeaderDigest::of(text.as_bytes()), HeaderDigest::of(HEADER.as_bytes()), "{text}");
        }
    }

    #[test]
    fn a_quote_starts_a_literal_unless_it_separates_digits() {
        // Each has two spaces, which count only inside a literal.
        for (text, is_in_literal) in [
            ("1'000  + 2", false),
            ("x = '  '", true),
            ("L'  '", true),
            ("u8'  '", true),
            ("case '  '", true),
            (r#""a\"  b""#, true),
            (r#""a\\"  b"#, false),
            ("#error don't\na  b", false),
            ("\"a  b", true),
            ("\"a  b\\", true),
        ] {
            let [wide, narrow] = [text, &text.replace("  ", " ")].map(|it| HeaderDigest::of(it.as_bytes()));
            assert_eq!(wide != narrow, is_in_literal, "{text}");
        }
    }

    #[test]
    fn what_c_reads_otherwise_has_another_digest() {
        for (from, to) in [
            ("TWO (", "TWO("),
            ("a // b", "a // c"),
            ("a // b", "a  // b"),
            ("unsigned a", "unsigneda"),
            ("b\"\n", "b\" "),
            ("\nstruct", "// \\\nstruct"),
            ("1 + 1", "1 + 2"),
        ] {
            assert_ne!(
                HeaderDigest::of(HEADER.replace(from, to).as_bytes()),
                HeaderDigest::of(HEADER.as_bytes()),
                "{to}"
            );
        }
        assert_ne!(HeaderDigest::of(b"a - -b"), HeaderDigest::of(b"a --b"));
    }
}
