//! Writes the code that `layout_core::derived` evaluates. It reaches that crate as `__tl`.

pub mod claims;
pub mod hint;
pub mod pins;
pub mod record;
pub mod shape;

use proc_macro2::{Delimiter, Group, Ident, Literal, Punct, Spacing, Span, TokenStream, TokenTree};
use quote::quote;

use crate::options::Options;

/// Wraps generated code in an anonymous constant.
pub fn scoped(options: &Options, code: TokenStream) -> TokenStream {
    let facade = options.crate_path.as_ref().map_or_else(|| quote!(::target_layout), |path| quote!(#path));
    quote! {
        const _: () = {
            use #facade::__private as __tl;
            #code
        };
    }
}

/// Statements that fail the build at the span of `shape`'s faulty site, if it has one.
pub fn verdict(shape: &TokenStream, sites: &[Span]) -> TokenStream {
    // Nested calls are the cheapest to compile, but must not nest without bound.
    const SITES_A_STATEMENT: usize = 32;
    let mut statements = TokenStream::new();
    for (index, spans) in sites.chunks(SITES_A_STATEMENT).enumerate() {
        let skipped = Literal::usize_unsuffixed(index * SITES_A_STATEMENT);
        let calls =
            spans.iter().fold(quote!(__tl::first(#shape, #skipped)), |inner, &span| call_at(span, inner));
        statements.extend(quote!(#calls;));
    }
    statements
}

/// `__tl::at(argument)`, all of it under `span`.
fn call_at(span: Span, argument: TokenStream) -> TokenStream {
    let tokens: [TokenTree; 5] = [
        Ident::new("__tl", span).into(),
        Punct::new(':', Spacing::Joint).into(),
        Punct::new(':', Spacing::Alone).into(),
        Ident::new("at", span).into(),
        Group::new(Delimiter::Parenthesis, argument).into(),
    ];
    let respan = |mut token: TokenTree| {
        token.set_span(span);
        token
    };
    tokens.into_iter().map(respan).collect()
}
