//! The inside of the `target-layout` program. It is a library for its own tests, and promises nothing.
//!
//! It talks to cargo, libclang and the terminal. It prints findings and decides none.
//!
//! | term | meaning |
//! |---|---|
//! | source | Rust code (`rust`) or C headers (`header`). Either is read into one `Interface` for each target |
//! | job | all that the settings and the flags say for one target |
//! | report | what a command prints: `check`'s is in `check`, and those of `show` and `diff` are in `report` |
//! | status | the exit status: 0 for equal, 1 for a mismatch, and 2 for what could not be checked |
//!
//! For example, `check --target A --target B` makes two jobs. For each it reads the Rust, reads of the
//! headers what the Rust names, and hands both to `layout_compare::compare`. It prints the two reports
//! as one, and exits with the graver status.

#![doc(hidden)]
#![allow(missing_docs)]

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod allocator;
mod breaking;
pub mod check;
pub mod commands;
mod dump;
mod each_target;
pub mod header;
pub mod limits;
mod listing;
pub mod output;
pub mod paths;
mod pin;
mod process;
mod query;
mod report;
pub mod rust;
pub mod settings;
mod source;
pub mod status;
pub mod targets;
mod text_file;
mod tool;

use std::ffi::OsString;
use std::process::ExitCode;

use crate::limits::COMMAND_STACK_BYTES;
use anyhow::{Context, anyhow};
use clap::Parser;

use crate::status::Status;

/// Runs the program with these arguments, of which the first is its name.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let program = commands::Program::parse_from(arguments);
    // Parsers and walkers recurse as deep as the nesting limits allow, which a main thread's
    // stack does not cover.
    let outcome = std::thread::Builder::new()
        .name("target-layout".into())
        .stack_size(COMMAND_STACK_BYTES)
        .spawn(|| program.run())
        .context("cannot start a thread")
        .and_then(|thread| {
            thread.join().unwrap_or_else(|_| Err(anyhow!("internal error; please report it")))
        });
    let status = outcome.unwrap_or_else(|error| {
        output::error(format_args!("{error:#}"));
        Status::Unchecked
    });
    status.into()
}
