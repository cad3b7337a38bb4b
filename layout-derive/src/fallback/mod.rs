//! Leaves a type to rustc's constant evaluator, since the resolver cannot see all of it.
//!
//! Each part becomes a slot: the part's shape, from the resolver if it can be and else from the trait,
//! with its spelling, which says how it is written. `layout_check::derived` then runs the same checks on those.

mod claims;
mod length;
mod record;
mod shape;
mod written_as;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::Type;

pub use self::record::{record, varying_attribute};
pub use self::shape::Shapes;
use crate::emit::{evaluated, lex};

/// Statements that check the claims of `assert_layout!`, whose type is at `span`.
pub fn assertion(ty: &Type, span: Span, shapes: &mut Shapes<'_>) -> TokenStream {
    let question = shapes.question.clone();
    let slot = shapes.slot(ty);
    let claims = claims::list(&question.claims, false, shapes);
    let name = &question.name;
    let sites: Vec<_> = [span].into_iter().chain(shapes.options.entries().map(|entry| entry.span)).collect();
    let items = shapes.items();
    let verdict = verdict("__CHECKED", &sites);
    evaluated(quote! {
        #items
        const __CHECKED: &__tl::Shape = &__tl::asserted(#slot, #name, #claims);
        #verdict
    })
}

/// A statement that fails the build at the span of `shape`'s faulty site, if it has one.
pub fn verdict(shape: &str, sites: &[Span]) -> TokenStream {
    // Nested calls are the cheapest to compile, but must not nest without bound.
    const SITES_A_STATEMENT: usize = 32;
    let mut statements = TokenStream::new();
    for (index, spans) in sites.chunks(SITES_A_STATEMENT).enumerate() {
        let start = lex(&format!("__cursor.skip({})", index * SITES_A_STATEMENT));
        let calls = spans.iter().fold(start, |inner, &span| quote_spanned!(span=> __tl::at(#inner)));
        statements.extend(quote!(#calls;));
    }
    let condition = lex(&format!("if let __tl::Some(__cursor) = __tl::faulty({shape})"));
    quote!(#condition { #statements })
}
