//! `target-layout decode`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::dump::{self, Dump, Records};
use crate::output::{self, Format};
use crate::query::{self, Answer, OneType};
use crate::report::json::ByTarget;
use crate::source::SourceOptions;
use crate::status::Status;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    ty: OneType,

    /// The memory dump, or `-` for standard input
    file: PathBuf,

    /// The byte of FILE at which the first value starts, such as 24 or 0x18
    #[arg(long, value_name = "N", default_value = "0", value_parser = query::number, allow_negative_numbers = true)]
    offset: u64,

    /// How many values follow one another
    #[arg(long, value_name = "N", default_value = "1", value_parser = query::number, allow_negative_numbers = true)]
    count: u64,

    /// Print every element of every array, however many there are
    #[arg(long)]
    all: bool,

    /// How to print the values
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    options: SourceOptions,
}

pub fn run(args: Args) -> Result<Status> {
    ensure!(args.count > 0, "`--count 0` leaves nothing to decode");
    let dump = Dump::open(&args.file, args.offset)?;
    let (answers, status) =
        args.ty.ask(&args.options, |laid| Records::new(&dump, laid, args.count, args.all))?;
    match args.format {
        Format::Text => {
            let mut out = output::stdout();
            answers
                .iter()
                .filter_map(Answer::given)
                .try_for_each(|records| dump::print(&mut out, records))?;
            out.flush()?;
        }
        Format::Json => output::print_json(&ByTarget { targets: &answers })?,
    }
    if answers.iter().filter_map(Answer::given).any(Records::were_cut_short) {
        output::note("some values are left out; `--all` prints every one");
    }
    Ok(status)
}
