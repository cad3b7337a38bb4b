//! Pragmas that GCC reads otherwise than clang. It takes the macro in `#pragma pack(push, MACRO)` for a
//! label. It ignores a `pop` with a number and, outside Apple's systems, `ms_struct` and `options align`.

/// A header's text, changed so that clang does as GCC does. `None` if it needs no change.
pub fn as_gcc_reads(text: &str) -> Option<String> {
    let is_ignored = |line: &str| {
        let pragma =
            line.trim_start().strip_prefix('#').and_then(|rest| rest.trim_start().strip_prefix("pragma"));
        pragma.is_some_and(|rest| {
            let words: Vec<_> =
                rest.split([' ', '\t', '(', ',', ')']).filter(|word| !word.is_empty()).collect();
            match words[..] {
                ["pack", "pop", number, ..] | ["pack", "pop", _, number, ..]
                    if number.parse::<u8>().is_ok() =>
                {
                    true
                }
                [first, ..] => ["ms_struct", "options", "align"].iter().any(|name| first.starts_with(name)),
                [] => false,
            }
        })
    };
    let lines = || text.split_inclusive(['\n', '\r']);
    if !text.contains("ragma") {
        return None;
    } else if !lines().any(is_ignored) {
        return with_labels(text);
    }
    let only_end = |line: &str| " ".to_owned() + &line[line.trim_end_matches(['\n', '\r']).len()..];
    let kept: String =
        lines().map(|line| if is_ignored(line) { only_end(line) } else { line.into() }).collect();
    with_labels(&kept).or(Some(kept))
}

fn with_labels(text: &str) -> Option<String> {
    let mut rewritten = String::new();
    let mut copied = 0;
    for (at, word) in text.match_indices("pack") {
        let before = text[..at].trim_end_matches([' ', '\t', '"', '(']);
        let after = text[at + word.len()..].trim_start_matches([' ', '\t']);
        if at < copied
            || !(before.ends_with("pragma") || before.ends_with("_Pragma"))
            || !after.starts_with('(')
        {
            continue;
        }
        let mut start = text.len() - after.len() + 1;
        for argument in after[1..].split([')', '\n', '\r']).next().unwrap_or_default().split(',') {
            let name = argument.trim_start();
            let is_name = name.starts_with(|first: char| first.is_alphabetic() || first == '_');
            if is_name && !matches!(name.trim_end(), "push" | "pop" | "show") {
                let at = start + argument.len() - name.len();
                rewritten.extend([&text[copied..at], "target_layout_label_"]);
                copied = at;
            }
            start += argument.len() + 1;
        }
    }
    (copied > 0).then(|| rewritten + &text[copied..])
}
