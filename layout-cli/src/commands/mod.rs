//! The command line. Each command is a module with `Args` and `run`.

mod completions;
mod ir;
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
    /// List targets, with their datalayout and C types
    Targets(targets::Args),
    /// Give LLVM's sizes, alignments and offsets for an IR type
    Ir(ir::Args),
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
            Command::Targets(args) => targets::run(args),
            Command::Ir(args) => ir::run(args),
            Command::Completions(args) => completions::run(args),
        }
    }
}
