//! `target-layout completions`

use std::io::Write;

use anyhow::Result;
use clap::CommandFactory;
use clap::builder::PossibleValuesParser;
use layout_core::Target;

use super::Program;
use crate::output;
use crate::status::Status;

#[derive(Debug, clap::Args)]
pub struct Args {
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Result<Status> {
    // The real `--target` takes patterns too, so only this copy lists the triples.
    let offer_triples = |arg: clap::Arg| match arg.get_long() {
        Some("target") => {
            arg.value_parser(PossibleValuesParser::new(Target::all().iter().map(Target::triple)))
        }
        _ => arg,
    };
    let mut program = Program::command().mut_subcommands(|command| command.mut_args(offer_triples));
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut program, "target-layout", &mut script);
    let mut out = output::plain_stdout();
    out.write_all(&script)?;
    out.flush()?;
    Ok(Status::Equal)
}
