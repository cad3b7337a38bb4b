//! Limits on datalayout strings and IR types.

/// How many integer, float or vector widths a datalayout may list, each, defaults included.
pub const DATALAYOUT_WIDTHS: usize = 24;

/// How many address spaces a datalayout may describe. rustc's targets have at most 10.
pub const DATALAYOUT_ADDRESS_SPACES: usize = 32;

/// How many bytes a datalayout's address space names may take together, with one more for each.
pub const DATALAYOUT_NAME_BYTES: usize = 255;

/// How deep IR types may nest.
pub const IR_NESTING: usize = 256;

/// How many struct fields `ir::Type::layout`, which has no cache, visits before it gives up.
pub const IR_UNCACHED_FIELDS: usize = 1 << 22;

/// How many bytes a constant that is encoded or loaded may take.
pub const CONSTANT_BYTES: u64 = 1 << 24;

/// How many scalars and aggregates one load, encoding or cast of a constant may visit.
pub const CONSTANT_PARTS: usize = 1 << 21;

/// The widest integer, in bits, that prints in decimal, which takes quadratic time.
pub const DECIMAL_BITS: u32 = 1 << 16;
