//! Parses a macro's input, whatever its array lengths look like.

use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, Span, TokenStream, TokenTree};
use syn::Expr;
use syn::parse::Parse;

use crate::limits::DERIVE_SYNTAX_NESTING;

pub fn expand<T: Parse>(tokens: TokenStream, expand: fn(T) -> TokenStream) -> TokenStream {
    too_deep(&tokens).map_or_else(|| with_parsed(tokens, expand), syn::Error::into_compile_error)
}

/// The same for tokens that are known not to nest too deep.
pub fn with_parsed<T: Parse>(tokens: TokenStream, expand: impl FnOnce(T) -> TokenStream) -> TokenStream {
    match syn::parse2(tokens.clone()) {
        Ok(input) => expand(input),
        Err(_) => match syn::parse2(hide_hard_lengths(tokens)) {
            Ok(input) => restore_lengths(expand(input)),
            Err(error) => error.into_compile_error(),
        },
    }
}

/// syn recurses for each level, and a macro that runs out of stack takes the compiler with it.
pub fn too_deep(tokens: &TokenStream) -> Option<syn::Error> {
    let text = tokens.to_string();
    let bytes = text.as_bytes();
    let mut marks = 0;
    let mut at = 0;
    while at < bytes.len() {
        marks += !matches!(bytes[at], b'0'..=b':' | b'A'..=b'Z' | b'b'..=b'z' | b'_' | b' ' | b',' | b'\n')
            as usize;
        at += 1;
    }
    // Each level takes a mark or an `as`, so most items need not be lexed.
    (marks > DERIVE_SYNTAX_NESTING && layout_syntax::nests_too_deep(&text, DERIVE_SYNTAX_NESTING)).then(|| {
        let message = format!(
            "this nests brackets, pointers or operators more than {DERIVE_SYNTAX_NESTING} deep, which is the limit"
        );
        syn::Error::new(Span::call_site(), message)
    })
}

pub const HIDDEN: &str = "__hidden_length!";

/// Without its `full` feature syn cannot parse `[u8; if A { 1 } else { 2 }]`, so this wraps such
/// lengths in a macro call, which it can.
fn hide_hard_lengths(tokens: TokenStream) -> TokenStream {
    map_groups(tokens, &|group| {
        let mut inner: Vec<TokenTree> = group.stream().into_iter().collect();
        let semicolon =
            inner.iter().position(|token| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ';'));
        let Some(semicolon) = semicolon.filter(|_| group.delimiter() == Delimiter::Bracket) else {
            return hide_hard_lengths(group.stream());
        };
        let len: TokenStream = inner.split_off(semicolon + 1).into_iter().collect();
        let mut array = hide_hard_lengths(inner.into_iter().collect());
        if syn::parse2::<Expr>(len.clone()).is_ok() {
            array.extend(len);
        } else {
            array.extend([
                TokenTree::from(Ident::new(HIDDEN.trim_end_matches('!'), group.span())),
                Punct::new('!', Spacing::Alone).into(),
                Group::new(Delimiter::Parenthesis, len).into(),
            ]);
        }
        array
    })
}

/// Undoes [`hide_hard_lengths`].
fn restore_lengths(tokens: TokenStream) -> TokenStream {
    let mut restored = TokenStream::new();
    let mut tokens = map_groups(tokens, &|group| restore_lengths(group.stream())).into_iter();
    while let Some(token) = tokens.next() {
        if !matches!(&token, TokenTree::Ident(name) if name == HIDDEN.trim_end_matches('!')) {
            restored.extend([token]);
        } else if let Some(TokenTree::Group(len)) = tokens.nth(1) {
            restored.extend([TokenTree::from(Group::new(Delimiter::None, len.stream()))]);
        }
    }
    restored
}

fn map_groups(tokens: TokenStream, map: &dyn Fn(&Group) -> TokenStream) -> TokenStream {
    let map_token = |token| match token {
        TokenTree::Group(group) => {
            let mut mapped = Group::new(group.delimiter(), map(&group));
            mapped.set_span(group.span());
            mapped.into()
        }
        other => other,
    };
    tokens.into_iter().map(map_token).collect()
}
