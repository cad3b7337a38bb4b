//! How types are written: as text for people and for the front end, and in their parts.

use proc_macro2::{Delimiter, Ident, Spacing, TokenStream, TokenTree};
use syn::{GenericArgument, PathArguments, PathSegment, Type};

use crate::input::HIDDEN;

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
                if text.ends_with(HIDDEN) {
                    text.truncate(text.len() - HIDDEN.len());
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

/// As text that the front end reads as rustc read these tokens. `$crate` has none.
pub fn source(tokens: TokenStream) -> Option<String> {
    let mut text = String::new();
    for token in tokens {
        match token {
            TokenTree::Group(group) => {
                let (open, close) = match group.delimiter() {
                    Delimiter::Bracket => ('[', ']'),
                    Delimiter::Brace => ('{', '}'),
                    // What a macro passed on keeps its precedence.
                    Delimiter::Parenthesis | Delimiter::None => ('(', ')'),
                };
                let kept = text.strip_suffix(&HIDDEN.replace('!', " ! ")).map_or(text.len(), str::len);
                text.truncate(kept);
                text += &format!("{open}{}{close}", source(group.stream())?);
            }
            TokenTree::Punct(punct) if punct.spacing() == Spacing::Joint => text.push(punct.as_char()),
            word => text.extend([Some(word.to_string()).filter(|word| word != "$crate")?, " ".into()]),
        }
    }
    Some(text)
}

/// Without the parentheses, visible or not, around it.
pub fn peel(mut ty: &Type) -> &Type {
    loop {
        ty = match ty {
            Type::Paren(inner) => &inner.elem,
            Type::Group(inner) => &inner.elem,
            _ => return ty,
        };
    }
}

pub fn last_segment(ty: &Type) -> Option<&PathSegment> {
    match peel(ty) {
        Type::Path(path) if path.qself.is_none() => path.path.segments.last(),
        _ => None,
    }
}

/// A segment's generic arguments, lifetimes aside.
pub fn arguments(segment: &PathSegment) -> impl Iterator<Item = &GenericArgument> {
    let list = match &segment.arguments {
        PathArguments::AngleBracketed(list) => Some(&list.args),
        _ => None,
    };
    list.into_iter().flatten().filter(|argument| !matches!(argument, GenericArgument::Lifetime(_)))
}

pub fn option_of(ty: &Type) -> Option<&Type> {
    match arguments(last_segment(ty).filter(|segment| segment.ident == "Option")?).next()? {
        GenericArgument::Type(inner) => Some(peel(inner)),
        _ => None,
    }
}

pub fn mentions(tokens: TokenStream, is_wanted: &dyn Fn(&str) -> bool) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Ident(ident) => is_wanted(&unraw(&ident)),
        TokenTree::Group(group) => mentions(group.stream(), is_wanted),
        _ => false,
    })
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
