//! The procedural macros of `target-layout`. Depend on that crate, which documents them.
//!
//! Attributes become `options`, the item becomes a shape (`derive`, `emit`), and everything that
//! needs a number is left to `layout_core::derived`, in the user's build.

#![forbid(unsafe_code)]

mod assert;
mod derive;
mod emit;
mod errors;
mod input;
mod options;
mod surroundings;

use proc_macro::TokenStream;

#[expect(missing_docs, reason = "documented where it is re-exported")]
#[proc_macro_derive(TargetLayout, attributes(layout))]
pub fn derive_target_layout(input: TokenStream) -> TokenStream {
    input::expand(input.into(), derive::expand).into()
}

#[expect(missing_docs, reason = "documented where it is re-exported")]
#[proc_macro]
pub fn assert_layout(input: TokenStream) -> TokenStream {
    input::expand(input.into(), assert::expand).into()
}
