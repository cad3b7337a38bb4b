//! Limits on the command line and its reports.

/// The stack that a command runs on. Only the part in use takes memory.
pub const COMMAND_STACK_BYTES: usize = 256 << 20;
