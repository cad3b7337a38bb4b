//! Limits on datalayout strings and IR types.

/// How many integer, float or vector widths a datalayout may list, each, defaults included.
pub const DATALAYOUT_WIDTHS: usize = 24;

/// How many address spaces a datalayout may describe. rustc's targets have at most 10.
pub const DATALAYOUT_ADDRESS_SPACES: usize = 32;

/// How many bytes a datalayout's address space names may take together, with one more for each.
pub const DATALAYOUT_NAME_BYTES: usize = 255;
