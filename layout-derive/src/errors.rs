//! Collects errors, so that one expansion reports every mistake.

use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};

#[derive(Default)]
pub struct Errors {
    mistakes: Vec<syn::Error>,
    refusals: Vec<syn::Error>,
}

impl Errors {
    /// A mistake in how the macro is used.
    pub fn mistake(&mut self, span: Span, message: impl Display) {
        add(&mut self.mistakes, syn::Error::new(span, message));
    }

    /// Keeps the error, if there is one, as a mistake.
    pub fn keep<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| add(&mut self.mistakes, error)).ok()
    }

    /// A check that fails or cannot be made, which `--cfg target_layout_unchecked` turns off.
    pub fn refuse(&mut self, tokens: impl ToTokens, message: impl Display) {
        add(&mut self.refusals, syn::Error::new_spanned(tokens, message));
    }

    pub fn is_empty(&self) -> bool {
        self.mistakes.is_empty() && self.refusals.is_empty()
    }

    /// To be placed where `__tl` is in scope.
    pub fn into_tokens(self) -> TokenStream {
        let mistakes = self.mistakes.into_iter().map(syn::Error::into_compile_error);
        let refusals = self.refusals.into_iter().map(syn::Error::into_compile_error);
        quote!(#(#mistakes)* #(__tl::unless_unchecked! { #refusals })*)
    }
}

/// A module's keys are read once for each of its types, but are wrong only once.
fn add(errors: &mut Vec<syn::Error>, new: syn::Error) {
    let identity = |error: &syn::Error| format!("{:?} {error}", error.span());
    if !errors.iter().any(|earlier| identity(earlier) == identity(&new)) {
        errors.push(new);
    }
}
