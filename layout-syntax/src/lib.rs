//! Rust syntax to the type model of `layout-core`. Internal to `target-layout`: no stability promise.

#![doc(hidden)]
#![forbid(unsafe_code)]

pub mod pins;
pub mod repr;
#[cfg(feature = "resolve")]
pub mod resolve;
pub mod source_file;
pub mod written;
