//! The one Rust front end of `target-layout`. Internal to it: no stability promise.
//!
//! | stage | from | to |
//! |---|---|---|
//! | `tokens`, `grammar`, `macros` | text | items, types and expressions as written |
//! | `modules` | a crate's items, on one target | its module tree, and what each path means |
//! | `types` | a type as written | the model's type, with its constants evaluated; or a refusal |
//! | `interface` | the items of a crate | its functions, statics, constants and aliases, as the model has them |
//!
//! Each stage runs on demand. [`Resolver`] asks about one target, as the program does. [`TargetViews`]
//! asks about many, as the macros do.
//!
//! | term | meaning |
//! |---|---|
//! | [`Host`] | what the build knows and the source does not: features, variables and dependencies |
//! | [`Fact`] | one thing that the host knows, or the reason why it does not. An unknown option is tried both ways |
//! | refusal | why something cannot be resolved, with its place and a fix |
//! | `ValidFor` | the targets on which an answer is the same. The crate is resolved again only for others |
//! | [`ItemLocation`] | where an item is written, by which it is found again on each target |
//! | hint | a key that says what a name means on other targets: `as`, `aliases`, `cfg` or `assume_portable` |
//!
//! For example, `#[cfg(unix)] type Handle = c_int;` is resolved once, on one Unix target. Its `ValidFor`
//! is all of them, so only a target such as Windows has the crate read again.

#![doc(hidden)]
#![forbid(unsafe_code)]
#![allow(missing_docs)]

mod build_script;
mod cfg_aliases;
mod fact;
mod files;
mod grammar;
mod host;
mod interface;
pub mod libc;
pub mod limits;
mod macros;
mod modules;
mod per_target;
mod query;
mod refusal;
mod rustc_flags;
mod standard;
mod tokens;
mod types;
mod valid_for;

pub use build_script::BuildScript;
pub use fact::{Fact, Unknown};
pub use files::{Files, read_text};
pub use grammar::cfg::{is_neutral, is_rustcs_option};
pub use grammar::nesting::nests_too_deep;
pub use host::{CrateRoot, Edition, Host};
pub use interface::{Declared, Outlined, Request};
pub use macros::expand_text;
pub use modules::conditions::{Unsettled, varying_attribute};
pub use modules::reprs::reprs_of_text;
pub use per_target::*;
pub use query::Resolver;
pub use rustc_flags::RustcFlag;
pub use standard::{is_pointer_like, known_number};
pub use tokens::symbols::word;
pub use tokens::{CrateId, Delimiter};
