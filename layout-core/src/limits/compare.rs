//! Limits on comparing a Rust type with a C type. Past one, the type is refused, never passed.

/// How many calls deep one comparison may go in the derive. A level of nesting takes two to six.
pub const PINS_COMPARE_CALLS: u32 = 100;

/// How many members one comparison may visit in the derive.
pub const PINS_COMPARE_STEPS: u64 = 200_000;

/// How many members, Rust's and C's, a record and those around it may have in the derive, where
/// their names or numbers do not line up one for one.
pub const PINS_COMPARE_MEMBERS: usize = 2048;

/// How many calls deep one comparison may go on the command line.
pub const CHECK_COMPARE_CALLS: u32 = 4096;

/// How many members one comparison may visit on the command line.
pub const CHECK_COMPARE_STEPS: u64 = 100_000_000;

/// How deep a C type may nest by value, in a header or in a pin file.
pub const C_NESTING: usize = 512;

/// How many fields, those of nested records included, a C record may have for libclang to place its
/// bit-fields and anonymous members. libclang visits them all for each answer.
pub const C_EXPANDED_FIELDS: u64 = 10_000_000;

/// How large a pin file or a file of settings may be.
pub const TOML_FILE_BYTES: u64 = 256 << 20;
