//! The derive and `assert_layout!`, on any tokens.
//!
//! A procedural macro's crate exports nothing but macros, so this compiles its modules again.

#![no_main]

extern crate proc_macro;

#[path = "../../layout-derive/src/any_input.rs"]
mod any_input;
#[path = "../../layout-derive/src/assert.rs"]
mod assert;
#[path = "../../layout-derive/src/derive.rs"]
mod derive;
#[path = "../../layout-derive/src/emit.rs"]
mod emit;
#[path = "../../layout-derive/src/errors.rs"]
mod errors;
#[path = "../../layout-derive/src/fallback/mod.rs"]
mod fallback;
#[path = "../../layout-derive/src/input.rs"]
mod input;
#[path = "../../layout-derive/src/item.rs"]
mod item;
#[path = "../../layout-derive/src/limits.rs"]
mod limits;
#[path = "../../layout-derive/src/options/mod.rs"]
mod options;
#[path = "../../layout-derive/src/resolver.rs"]
mod resolver;
#[path = "../../layout-derive/src/skim.rs"]
mod skim;
#[path = "../../layout-derive/src/spelling.rs"]
mod spelling;

libfuzzer_sys::fuzz_target!(|text: &str| any_input::expand_every_way(text));
