//! Rust syntax to the type model of `layout-core`. Internal to `target-layout`: no stability promise.

#![doc(hidden)]
#![forbid(unsafe_code)]
#![allow(missing_docs)]

pub mod limits;
pub mod repr;
pub mod resolve;
pub mod source_file;
pub mod written;
