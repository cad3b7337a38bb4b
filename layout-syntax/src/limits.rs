//! Limits on the Rust source that is resolved.

/// How large one source file may be, in bytes.
pub const RUST_FILE_BYTES: u64 = 256 << 20;

/// How deep brackets may nest in a file, and how deep one type, expression or `cfg` may be.
pub const RUST_SYNTAX_NESTING: usize = 256;

/// How deep types may nest by value, and how long a chain of aliases, imports,
/// constants, modules or macro calls may be.
pub const RUST_NESTING: usize = 4096;

/// How many tokens one macro call may read and write, with the calls that it makes.
pub const MACRO_CALL_TOKENS: usize = 16_000_000;

/// How many tokens all files and macro calls may come to, for one target.
pub const RUST_TOKENS: usize = 48_000_000;

/// How many tokens the definitions of generic types and aliases may come to, counted once for each
/// instance, for one target.
pub const GENERIC_TOKENS: usize = 2_000_000;

/// How many operations may run inside `const fn`s and loops and in search of an `impl`: for one
/// target's types, and for each other item.
pub const CONSTANT_STEPS: usize = 1_000_000;

/// How many such operations all of the items that are no types may take, for one target.
pub const INTERFACE_STEPS: usize = 50_000_000;

/// How many elements an array in a constant may have, and how many bytes a constant that is compared.
pub const CONSTANT_ELEMENTS: usize = 65_536;

/// How many modules and imports may be visited in search of names, for one target.
pub const NAME_SEARCH_STEPS: usize = 50_000_000;

/// How many more times a crate is read to try unknown `cfg` options both ways: for one target's items,
/// and for all of the macros' single types.
pub const OPTION_TRIALS: usize = 64;

/// How many tokens the macros read again, in all, to resolve types for targets that no key names.
/// Only `layout_of` and dependent crates ask about those.
pub const UNNAMED_TARGET_TOKENS: usize = 3_000_000;
