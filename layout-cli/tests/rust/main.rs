//! Rust source, from files and crates to layouts.

mod against_rustc;
mod bad_input;
mod cargo;
mod crates;
mod libc_script;
mod like_rustc;
mod limits;
mod macros;
mod queries;
mod random_constants;
mod random_macros;
mod real_crates;
mod refusals;
mod support;
