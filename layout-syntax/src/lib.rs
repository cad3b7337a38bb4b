//! Rust syntax to the type model of `layout-core`. Internal to `target-layout`: no stability promise.

pub mod pins;
