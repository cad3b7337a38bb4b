//! The procedural macros of `target-layout`. Depend on that crate, which documents them.
//!
//! Attributes become `options`, the item becomes a shape (`derive`, `emit`), and everything that
//! needs a number is left to `layout_check::derived`, in the user's build.

#![forbid(unsafe_code)]

#[cfg(test)]
mod any_input;
mod assert;
mod derive;
mod emit;
mod errors;
mod input;
#[cfg(feature = "module")]
mod module;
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

#[cfg(feature = "module")]
#[expect(missing_docs, reason = "documented where it is re-exported")]
#[proc_macro_attribute]
pub fn module(keys: TokenStream, item: TokenStream) -> TokenStream {
    module::expand(keys.into(), item.into()).into()
}

#[cfg(feature = "module")]
#[doc(hidden)]
#[proc_macro_derive(ModuleChecks, attributes(module_checks))]
pub fn derive_module_checks(input: TokenStream) -> TokenStream {
    input::expand(input.into(), module::expand_checks).into()
}
