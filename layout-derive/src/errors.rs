//! Collects errors, so that one expansion reports every mistake.

use std::fmt::Display;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};

use crate::emit;
use layout_build::keys::Diagnostic;

#[derive(Default)]
pub struct Errors {
    mistakes: Vec<syn::Error>,
    refusals: Vec<syn::Error>,
    waiting: TokenStream,
}

impl Errors {
    /// A mistake in how the macro is used.
    pub fn mistake(&mut self, span: Span, message: impl Display) {
        self.mistakes.push(syn::Error::new(span, message));
    }

    /// Keeps the error, if there is one, as a mistake.
    pub fn keep<T>(&mut self, result: syn::Result<T>) -> Option<T> {
        result.map_err(|error| self.mistakes.push(error)).ok()
    }

    /// A check that fails or cannot be made, which `--cfg target_layout_unchecked` turns off.
    pub fn refuse(&mut self, tokens: impl ToTokens, message: impl Display) {
        self.refusals.push(syn::Error::new_spanned(tokens, message));
    }

    pub fn refuse_at(&mut self, span: Span, message: impl Display) {
        self.refusals.push(syn::Error::new(span, message));
    }

    /// Refuses at `span`, unless the derive of a type in `ty` may yet report the cause.
    pub fn report(&mut self, diagnostic: &Diagnostic, span: Span, ty: Option<TokenStream>) {
        match ty.filter(|_| diagnostic.may_be_reported) {
            Some(ty) => {
                let shape =
                    quote!({ #[allow(unused_imports)] use __tl::Fallback as _; __tl::Probe::<#ty>::SHAPE });
                self.waiting.extend(emit::unless_reported(span, &shape, &diagnostic.message));
            }
            None => self.refuse_at(span, &diagnostic.message),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.mistakes.is_empty() && self.refusals.is_empty() && self.waiting.is_empty()
    }

    /// To be placed where `__tl` is in scope. rustc would expand macros by that path last to first.
    pub fn into_tokens(self, facade: &TokenStream) -> TokenStream {
        let mistakes = self.mistakes.into_iter().map(syn::Error::into_compile_error);
        let refusals = self.refusals.into_iter().map(syn::Error::into_compile_error);
        let waiting = self.waiting;
        quote!(#waiting #(#mistakes)* #(#facade::__private::unless_unchecked! { #refusals })*)
    }
}
