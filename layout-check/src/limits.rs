//! Limits on the checks. Past one, the type is refused, never passed.

/// How deep types may nest by value. rustc's constant evaluator stops at about 120 frames.
pub const DERIVE_NESTING: usize = 100;

/// How many fields and elements `same_as` visits where two types group them differently.
pub const SAME_AS_STEPS: usize = 20_000;
