//! Parses a macro's input, whatever its array lengths look like.

use layout_syntax::limits::DERIVE_SYNTAX_NESTING;
use layout_syntax::source_file::nesting;
use layout_syntax::written::{hide_hard_lengths, restore_lengths};
use proc_macro2::{Span, TokenStream};
use syn::parse::Parse;

pub fn expand<T: Parse>(tokens: TokenStream, expand: fn(T) -> TokenStream) -> TokenStream {
    if nests_too_deep(&tokens.to_string()) {
        let message = format!(
            "this nests brackets, pointers or operators more than {DERIVE_SYNTAX_NESTING} deep, which is the limit"
        );
        return syn::Error::new(Span::call_site(), message).into_compile_error();
    }
    match syn::parse2(tokens.clone()) {
        Ok(input) => expand(input),
        Err(_) => match syn::parse2(hide_hard_lengths(tokens)) {
            Ok(input) => restore_lengths(expand(input)),
            Err(error) => error.into_compile_error(),
        },
    }
}

/// syn recurses for each level, and a macro that runs out of stack takes the compiler with it.
fn nests_too_deep(text: &str) -> bool {
    let (bytes, mut marks, mut at) = (text.as_bytes(), 0, 0);
    while at < bytes.len() {
        marks += !matches!(bytes[at], b'0'..=b':' | b'A'..=b'Z' | b'b'..=b'z' | b'_' | b' ' | b',' | b'\n')
            as usize;
        at += 1;
    }
    // Each level takes a mark or an `as`, so most items need not be lexed.
    marks > DERIVE_SYNTAX_NESTING && nesting(text) > DERIVE_SYNTAX_NESTING
}
