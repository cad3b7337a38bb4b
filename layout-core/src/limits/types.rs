//! Limits on the types that the derive checks.

/// How deep types may nest by value. rustc's constant evaluator stops at about 120 frames.
pub const DERIVE_NESTING: usize = 100;

/// How many fields and elements `same_as` visits where two types group them differently.
pub const SAME_AS_STEPS: usize = 20_000;

/// How many names the derive follows through a file's aliases, for one field.
pub const DERIVE_ALIAS_STEPS: usize = 256;

/// How deep the brackets, pointers and operators of one derived item may nest.
pub const DERIVE_SYNTAX_NESTING: usize = 128;

/// How many fields, and how many distinct types, a type with `pins` may hold in all.
pub const PINS_RUST_PARTS: usize = 8192;
