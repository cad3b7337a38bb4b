//! Limits on the checks. Past one, the type is refused, never passed.

/// How deep types may nest by value. rustc's constant evaluator stops at about 120 frames.
pub const DERIVE_NESTING: usize = 100;

/// How many fields and elements `same_as` visits where two types group them differently.
pub const SAME_AS_STEPS: usize = 20_000;

/// How many fields, and how many distinct types, a type with `pins` may hold in all.
pub const PINS_RUST_PARTS: usize = 8192;

/// How many calls deep one comparison may go in the derive. A level of nesting takes two to six.
pub const PINS_COMPARE_CALLS: u32 = 100;

/// How many members one comparison may visit in the derive.
pub const PINS_COMPARE_STEPS: u64 = 200_000;

/// How many members, Rust's and C's, a record and those around it may have in the derive, where
/// their names or numbers do not line up one for one.
pub const PINS_COMPARE_MEMBERS: usize = 16_384;
