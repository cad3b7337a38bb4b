//! Limits on what the macros take.

/// How deep brackets, pointers and operators may nest in a macro's input. syn recurses for each
/// level, on the compiler's own stack.
pub const DERIVE_SYNTAX_NESTING: usize = 128;
