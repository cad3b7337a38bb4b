//! Parses a macro's input, whatever its array lengths look like.

use layout_syntax::written::{hide_hard_lengths, restore_lengths};
use proc_macro2::TokenStream;
use syn::parse::Parse;

pub fn expand<T: Parse>(tokens: TokenStream, expand: fn(T) -> TokenStream) -> TokenStream {
    match syn::parse2(tokens.clone()) {
        Ok(input) => expand(input),
        Err(_) => match syn::parse2(hide_hard_lengths(tokens)) {
            Ok(input) => restore_lengths(expand(input)),
            Err(error) => error.into_compile_error(),
        },
    }
}
