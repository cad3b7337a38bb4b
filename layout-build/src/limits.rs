//! Limits on what a build check takes.

/// The stack that the resolver runs on. Only the part in use takes memory.
pub const RESOLVER_STACK_BYTES: usize = 256 << 20;

/// How many targets are compared at once. Each holds the crate's interface in memory.
pub const COMPARING_THREADS: usize = 3;

/// How long to wait for cargo to record a dependency's features, while that is still being compiled.
pub const DEPENDENCY_WAIT_SECONDS: u64 = 300;
