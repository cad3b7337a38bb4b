//! Limits on a comparison. Past one, the item is refused, never passed.

/// How many members the comparison of two layouts may visit.
pub const COMPARE_STEPS: u64 = 100_000_000;

/// How many nested parts of one record are searched for pointers, or for how it is passed by value.
pub const INTERFACE_PARTS: usize = 20_000;

/// How many faults are kept of one parameter or field, with all that it leads to.
pub const FINDINGS_PER_PART: usize = 256;

/// How large a pin file, or a header that it has a digest of, may be for the build to read it.
pub const PINNED_FILE_BYTES: u64 = 256 << 20;
