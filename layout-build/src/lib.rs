//! All that the macros of `target-layout` do without tokens: they find the build that they are part of,
//! resolve a type from its source, and check it.
//!
//! This is not in `layout-derive` because cargo starts a library sooner than a macro, which must wait until
//! all that it links has been compiled.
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
//! The resolver finds that `Pair` has 8 bytes, and gives the macro its description and the offsets 0 and 4.
//!
//! | stage | modules |
//! |---|---|
//! | say what is claimed | `keys`, `claims`, `pins` |
//! | find the crate and its dependencies | `build` |
//! | resolve the type there, and check it | `resolver` |

#![doc(hidden)]
#![forbid(unsafe_code)]
#![allow(missing_docs)]

mod build;
pub mod claims;
pub mod keys;
mod limits;
pub mod numbers;
mod pins;
pub mod resolver;
mod suggest;

pub use self::suggest::suggest;
