//! Limits on C types. Past one, the type is refused, never passed.

/// How deep a C type may nest by value, in a header or in a pin file.
pub const C_NESTING: usize = 512;
