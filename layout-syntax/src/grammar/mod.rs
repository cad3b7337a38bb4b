//! As much of Rust's grammar as layout needs.
//!
//! A file is only split into [`items`]. A type's fields or a constant's value are parsed when they
//! are needed, so what we cannot parse spoils nothing else.

pub mod cfg;
pub mod declarations;
pub mod expressions;
pub mod fragments;
pub mod items;
pub mod literals;
pub mod nesting;
pub mod patterns;
pub mod signatures;
pub mod statements;
pub mod types;
