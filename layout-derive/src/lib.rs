//! The procedural macros of `target-layout`. Depend on that crate, which documents them.
//!
//! | term | meaning |
//! |---|---|
//! | key | one entry of `#[layout(…)]`, such as `no_padding` |
//! | claim | what a key says of one type on some targets |
//! | diagnostic | a claim that fails or cannot be checked, and the spot in the input where that is shown |
//! | description | a resolved type as bytes, which the generated code carries for `layout_of` |
//! | confirmation | generated code that holds our numbers for this build against rustc's `offset_of!` |
//! | fallback | the same checks in rustc's constant evaluator, for a type that the source does not show |
//!
//! For example, `#[layout(expect(size = 8))] struct Pair(u32, u32)` has one key and makes one claim.
//! The macro resolves `Pair`, finds 8 bytes, and emits an `impl` with its description and a
//! confirmation of the offsets 0 and 4.
//!
//! | stage | modules |
//! |---|---|
//! | read the input | `input`, `skim`, `options`, `item` |
//! | say what is claimed | `keys`, `claims`, `pins` |
//! | find the crate and its dependencies | `build` |
//! | resolve the type there, and check it | `native` |
//! | leave to rustc's constant evaluator what cannot be resolved | `fallback` |
//! | write the result | `derive`, `assert`, `module`, through `emit` and `errors` |

#![forbid(unsafe_code)]

#[cfg(test)]
mod any_input;
mod assert;
mod build;
mod claims;
mod derive;
mod emit;
mod errors;
mod fallback;
mod input;
mod item;
mod keys;
mod limits;
#[cfg(feature = "module")]
mod module;
mod native;
mod numbers;
mod options;
mod pins;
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
