//! Writes the code that `layout_check::derived` evaluates. It reaches that crate as `__tl`.

pub mod claims;
pub mod hint;
pub mod pins;
pub mod record;
pub mod shape;

use proc_macro2::{Delimiter, Group, Ident, Punct, Spacing, Span, TokenStream, TokenTree};
use quote::quote;

use crate::options::Options;

/// Wraps generated code in an anonymous constant.
pub fn scoped(options: &Options, code: TokenStream) -> TokenStream {
    let facade = options.facade();
    // Every walk is linear or has a limit, so a long evaluation only means a large type.
    let head = lex("#[allow(long_running_const_eval)] const _: () =");
    quote!(#head { use #facade::__private as __tl; #code };)
}

/// Code with no span of its own. The compiler's lexer makes tokens ten times as fast as `quote!`
/// does in an unoptimised macro, so what every field needs is written as text.
pub fn lex(code: &str) -> TokenStream {
    if proc_macro::is_available() {
        code.parse::<proc_macro::TokenStream>().unwrap_or_default().into()
    } else {
        code.parse().unwrap_or_default()
    }
}

/// A statement that fails the build at the span of `shape`'s faulty site, if it has one. With
/// only one site, every fault is reported there.
pub fn verdict(shape: &str, sites: &[Span]) -> TokenStream {
    // Nested calls are the cheapest to compile, but must not nest without bound.
    const SITES_A_STATEMENT: usize = 32;
    let mut statements = TokenStream::new();
    for (index, spans) in sites.chunks(SITES_A_STATEMENT).enumerate() {
        let start = if sites.len() == 1 {
            lex("__cursor.anywhere()")
        } else if index == 0 {
            lex("__cursor")
        } else {
            lex(&format!("__cursor.skip({})", index * SITES_A_STATEMENT))
        };
        let calls = spans.iter().fold(start, |inner, &span| call_at(span, inner));
        statements.extend(quote!(#calls;));
    }
    let condition = lex(&format!("if let __tl::Some(__cursor) = __tl::faulty({shape})"));
    quote!(#condition { #statements })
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
