//! Limits on what the macros take.

/// How deep brackets, pointers and operators may nest in a macro's input. syn recurses for each
/// level, on the compiler's own stack.
pub const DERIVE_SYNTAX_NESTING: usize = 128;

/// The stack that the resolver runs on. Only the part in use takes memory.
pub const RESOLVER_STACK_BYTES: usize = 256 << 20;

/// How many targets are compared at once. Each holds the crate's interface in memory.
pub const COMPARING_THREADS: usize = 3;

/// How long to wait for cargo to record a dependency's features, while that is still being compiled.
pub const DEPENDENCY_WAIT_SECONDS: u64 = 300;
