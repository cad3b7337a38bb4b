//! Limits on C types and on comparing with them. Past one, the type is refused, never passed.

/// How many calls deep one comparison may go on the command line.
pub const CHECK_COMPARE_CALLS: u32 = 4096;

/// How many members one comparison may visit on the command line.
pub const CHECK_COMPARE_STEPS: u64 = 100_000_000;

/// How deep a C type may nest by value, in a header or in a pin file.
pub const C_NESTING: usize = 512;

/// How many nested parts of one record are searched for pointers, or for how it is passed by value.
pub const INTERFACE_PARTS: usize = 20_000;
