//! The procedural macros of `target-layout`. Depend on that crate, which documents them.
//!
//! `layout-build` resolves and checks each type, and defines the terms that are used here. This crate turns
//! tokens into its questions, and its answers into code.
//!
//! | stage | modules |
//! |---|---|
//! | read the input | `input`, `skim`, `options`, `item` |
//! | have `layout-build` resolve and check it | `resolver` |
//! | leave to rustc's constant evaluator what cannot be resolved | `fallback` |
//! | write the result | `derive`, `assert`, `module`, through `emit` and `errors` |

#![forbid(unsafe_code)]

#[cfg(test)]
mod any_input;
mod assert;
mod derive;
mod emit;
mod errors;
mod fallback;
mod input;
mod item;
mod limits;
#[cfg(feature = "module")]
mod module;
mod options;
mod resolver;
mod skim;
mod spelling;

use proc_macro::TokenStream;

#[expect(missing_docs, reason = "documented where it is re-exported")]
#[proc_macro_derive(TargetLayout, attributes(layout))]
pub fn derive_target_layout(input: TokenStream) -> TokenStream {
    derive::expand(input.into()).into()
}

#[expect(missing_docs, reason = "documented where it is re-exported")]
#[proc_macro]
pub fn assert_layout(input: TokenStream) -> TokenStream {
    input::expand(input.into(), assert::expand).into()
}

#[cfg(feature = "module")]
#[expect(missing_docs, reason = "documented where it is re-exported")]
#[proc_macro_attribute]
pub fn module(keys: TokenStream, item: TokenStream) -> TokenStream {
    module::expand(keys.into(), item.into()).into()
}
