//! The command line. Each command is a module with `Args` and `run`.

mod at;
mod breaking;
mod check;
mod completions;
mod decode;
mod diff;
mod each_member;
mod init;
mod ir;
mod pin;
mod show;
mod targets;

use anyhow::Result;

use crate::status::Status;

const EXIT_STATUS: &str = "\
Exit status:
  0  all checked and equal
  1  a mismatch
  2  bad input, or something asked for could not be checked";

/// Show Rust and C type layouts for any target, and check bindings against their headers
#[derive(Debug, clap::Parser)]
#[command(name = "target-layout", bin_name = "target-layout", version, after_help = EXIT_STATUS)]
pub struct Program {
    #[command(subcommand)]
    command: Command,

    /// When to use colour; `auto` means on a terminal, unless NO_COLOR is set
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto", display_order = 900)]
    color: clap::ColorChoice,
}

#[derive(Debug, clap::Subcommand)]
enum Command {
    /// Show offsets, sizes and holes, with targets side by side
    Show(show::Args),
    /// Say which types differ between targets, where, and why
    Diff(diff::Args),
    /// Say which field, or padding, holds a byte
    At(at::Args),
    /// Read a memory dump as a type, in the target's byte order
    Decode(decode::Args),
    /// List targets, with their datalayout and C types
    Targets(targets::Args),
    /// Give LLVM's sizes, alignments and offsets for an IR type
    Ir(ir::Args),
    /// Add settings to Cargo.toml, and run the first check
    Init(Box<init::Args>),
    /// Compare a crate's types, functions and constants with C's
    Check(Box<check::Args>),
    /// Say what a program that was built against an earlier release would do wrong
    Breaking(Box<breaking::Args>),
    /// Record C's interface, or the crate's own, in a file for the macros' `pins`
    Pin(Box<pin::Args>),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

impl Program {
    pub fn run(self) -> Result<Status> {
        match self.color {
            clap::ColorChoice::Auto => {}
            clap::ColorChoice::Always => anstream::ColorChoice::Always.write_global(),
            clap::ColorChoice::Never => anstream::ColorChoice::Never.write_global(),
        }
        match self.command {
            Command::Show(args) => show::run(args),
            Command::Diff(args) => diff::run(args),
            Command::At(args) => at::run(args),
            Command::Decode(args) => decode::run(args),
            Command::Targets(args) => targets::run(args),
            Command::Ir(args) => ir::run(args),
            Command::Init(args) => init::run(*args),
            Command::Check(args) => check::run(*args),
            Command::Breaking(args) => breaking::run(*args),
            Command::Pin(args) => pin::run(*args),
            Command::Completions(args) => completions::run(args),
        }
    }
}
