//! Limits on the types that the derive checks.

/// How deep types may nest by value. rustc's constant evaluator stops at about 120 frames.
pub const DERIVE_NESTING: usize = 100;
