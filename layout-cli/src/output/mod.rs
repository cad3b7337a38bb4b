//! Results go to standard output, all else to standard error.
//!
//! Write styles unconditionally, as in `writeln!(out, "{BAD}{name}{BAD:#}")`: they are dropped
//! unless the stream is a terminal. Pass whatever a user wrote through [`safe`] first.

mod json;
pub mod progress;
mod stream;
pub mod style;
mod table;
mod text;

pub use json::print_json;
pub use stream::{Stdout, error, note, plain_stdout, stdout, warning};
pub use table::{Cell, Table};
pub use text::{count, safe, safe_lines, width};

/// The formats that every command has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
}
