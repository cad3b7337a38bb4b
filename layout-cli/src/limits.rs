//! Limits on the command line and its reports.

/// The stack that a command runs on. Only the part in use takes memory.
pub const COMMAND_STACK_BYTES: usize = 256 << 20;

/// How many fields, those of nested records included, a C record may have for libclang to place its
/// bit-fields and anonymous members. libclang visits them all for each answer.
pub const C_EXPANDED_FIELDS: u64 = 10_000_000;

/// How many pointers, dimensions and parameters a C type may have for reports to spell it out.
pub const C_SPELLED_PARTS: usize = 1_024;

/// How many members and elements a C constant of a record type may have.
pub const C_CONSTANT_PARTS: usize = 4_096;

/// How many tokens a macro may expand to for its value to be read.
pub const C_MACRO_TOKENS: u64 = 100_000;

/// How often the headers may be parsed again to evaluate their macros, for one target.
pub const C_PROBE_PARSES: usize = 16;

/// How large a GitHub step summary may be. GitHub drops one of over a mebibyte.
pub const STEP_SUMMARY_BYTES: usize = 1_000_000;

/// How large a manifest or a file of settings may be.
pub const TOML_FILE_BYTES: u64 = 256 << 20;

/// How long one run of a build script may take, without `--build-script-timeout`.
pub const BUILD_SCRIPT_SECONDS: u64 = 120;

/// How much one run of a build script may print.
pub const BUILD_SCRIPT_OUTPUT_BYTES: u64 = 64 << 20;

/// How many of the last lines of each stream are shown of a build script that failed.
pub const BUILD_SCRIPT_SHOWN_LINES: usize = 40;

/// How long the compiler of `--cc` may run at a time.
pub const CC_SECONDS: u64 = 60;

/// How often it is run again without the questions that did not compile.
pub const CC_RETRIES: usize = 32;

/// How large a record may be for it to be asked where the record's bit-fields are.
pub const CC_BIT_FIELD_RECORD_BYTES: u64 = 1 << 16;

/// How large a file may be for `init` to search it for names.
pub const INIT_FILE_BYTES: u64 = 64 << 20;

/// How many headers `init` tries in one place, for one target.
pub const INIT_TRIALS: usize = 64;

/// How many of a package's features `init` tries, to suggest them.
pub const INIT_FEATURES: usize = 40;

/// How many fields of nested types one type's report lists. Its own fields are always all listed.
pub const REPORT_NESTED_FIELDS: usize = 2_000;

/// How many levels of nested types a report opens.
pub const REPORT_DEPTH: usize = 32;

/// How many lines of eight bytes one byte map draws.
pub const BYTE_MAP_LINES: usize = 96;

/// How many overlapping fields `at` lists for one byte.
pub const OVERLAPPING_FIELDS: usize = 64;

/// How many elements of one array `decode` prints as text, without `--all`.
pub const DECODE_TEXT_ELEMENTS: u64 = 64;

/// How many elements of one array `decode` prints as JSON, or reads as a string, without `--all`.
pub const DECODE_ELEMENTS: u64 = 4_096;

/// How many nested values of one record `decode` prints as JSON, without `--all`. As text, it is
/// [`REPORT_NESTED_FIELDS`].
pub const DECODE_VALUES: u64 = 32_768;

/// How many bytes `decode` takes from a pipe or a device. A file may be of any size.
pub const DECODE_STREAM_BYTES: u64 = 256 << 20;
