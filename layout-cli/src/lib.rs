//! The inside of the `target-layout` program. It is a library for its own tests, and promises nothing.
//!
//! A command reads a source (Rust or a C header) into one catalog of layouts for each target, and
//! prints a report.

#![doc(hidden)]
#![allow(missing_docs)]

pub mod check;
pub mod commands;
mod dump;
pub mod header;
pub mod limits;
mod listing;
pub mod output;
pub mod pin;
pub mod progress;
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
