//! The procedural macros of `target-layout`.
