//! Tokens as a person would type them, whatever the compiler's printer does.

use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};

/// Without `r#`.
pub fn unraw(ident: &Ident) -> String {
    let mut name = ident.to_string();
    if name.starts_with("r#") {
        name.drain(..2);
    }
    name
}

/// On one line.
pub fn spell(tokens: TokenStream) -> String {
    let mut text = String::new();
    append(tokens, &mut text);
    text
}

fn append(tokens: TokenStream, text: &mut String) {
    for token in tokens {
        match token {
            TokenTree::Group(group) => {
                let (open, close) = match group.delimiter() {
                    Delimiter::Parenthesis => ("(", ")"),
                    Delimiter::Bracket => ("[", "]"),
                    Delimiter::Brace => ("{ ", " }"),
                    Delimiter::None => ("", ""),
                };
                if text.ends_with(super::length::HIDDEN) {
                    text.truncate(text.len() - super::length::HIDDEN.len());
                    append(group.stream(), text);
                    continue;
                }
                if matches!(group.delimiter(), Delimiter::Bracket | Delimiter::Brace)
                    && (ends_with_word(text) || text.ends_with(')'))
                {
                    text.push(' ');
                }
                text.push_str(open);
                append(group.stream(), text);
                text.push_str(close);
            }
            TokenTree::Punct(punct) => match punct.as_char() {
                separator @ (',' | ';') => text.extend([separator, ' ']),
                '*' if !ends_with_word(text) && !text.ends_with(')')
                    || text.ends_with("mut")
                    || text.ends_with("const") =>
                {
                    text.push_str(if ends_with_word(text) { " *" } else { "*" });
                }
                operator @ ('+' | '*' | '/' | '%') => text.extend([' ', operator, ' ']),
                '-' => text.push_str(" - "),
                '>' if text.ends_with(" - ") => {
                    text.pop();
                    text.push_str("> ");
                }
                other => text.push(other),
            },
            word => {
                if ends_with_word(text) || text.ends_with([')', '}']) {
                    text.push(' ');
                }
                let word = word.to_string();
                text.push_str(&if word.contains('\n') { word.replace('\n', " ") } else { word });
            }
        }
    }
}

fn ends_with_word(text: &str) -> bool {
    text.ends_with(|c: char| c.is_alphanumeric() || c == '_' || c == '"')
}

#[cfg(test)]
mod tests {
    #[test]
    fn types_read_as_written() {
        for text in [
            "[u8; 4 * size_of::<usize>() - 1]",
            "*mut *const c_char",
            "&'static [u8]",
            "Option<unsafe extern \"C\" fn(u8, *mut u8) -> u32>",
            "::core::ffi::c_long",
        ] {
            assert_eq!(super::spell(text.parse().unwrap()), text);
        }
    }
}
