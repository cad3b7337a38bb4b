//! `target-layout show`

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use crate::output::{self, count};
use crate::report::json::{ByTarget, Gaps, Lazy, Type};
use crate::report::{Drawing, Sameness, Sheet, TypesByTarget, html, llvm, names, text};
use crate::source::{Source, SourceOptions};
use crate::status::Status;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A `.rs` file, a crate's directory or Cargo.toml, or a C header
    source: PathBuf,

    /// Types to show, such as `stat`, `general::stat` or 'Ring<u64, 4>' [default: all with a defined layout]
    #[arg(value_name = "TYPE")]
    types: Vec<String>,

    /// How to print the layouts
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    drawing: Drawing,

    #[command(flatten)]
    options: SourceOptions,
}

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    Html,
    Llvm,
}

pub fn run(args: Args) -> Result<Status> {
    let targets = args.options.targets.resolve()?;
    let source = Source::open(&args.source, &args.options)?;
    let types_by_target = TypesByTarget::take(&source, targets, &args.types)?;
    let sheets = || {
        let subjects = types_by_target.subjects().into_iter();
        subjects.filter_map(|subject| Sheet::new(&subject, Sameness::Spelling, args.drawing))
    };
    match args.format {
        Format::Text => {
            let mut out = output::stdout();
            for sheet in sheets() {
                text::sheet(&mut out, &sheet)?;
                if out.is_closed() {
                    break;
                }
            }
            out.flush()?;
        }
        Format::Json => print_json(&types_by_target, args.drawing.expand)?,
        Format::Llvm => {
            let mut out = output::plain_stdout();
            llvm::module(&mut out, &types_by_target)?;
            out.flush()?;
        }
        Format::Html => {
            let sheets: Vec<_> = sheets().collect();
            let types = count(sheets.len(), "type");
            let targets = names::targets(&types_by_target.targets);
            let lead = vec![format!("{types}, as laid out by {} for {targets}.", source.compiler())];
            let mut out = output::plain_stdout();
            html::page(
                &mut out,
                &html::Page {
                    title: format!("Layouts of {source}"),
                    lead,
                    types_by_target: &types_by_target,
                },
                &sheets,
            )?;
            out.flush()?;
        }
    }
    let unchecked = types_by_target.report_gaps();
    let is_empty = types_by_target
        .by_target()
        .all(|(_, mut entries)| entries.all(|entry| entry.layout_or_cause().is_err()));
    if is_empty && !unchecked {
        output::error(format_args!("no type in `{source}` has a defined layout"));
    }
    Ok(Status::of(false, unchecked || is_empty))
}

fn print_json(types_by_target: &TypesByTarget, expand: bool) -> Result<()> {
    #[derive(Serialize)]
    struct OnTarget<'a, T> {
        target: &'static str,
        types: T,
        #[serde(flatten)]
        gaps: Gaps<'a>,
    }
    let targets = Lazy(|| {
        types_by_target.by_target().map(|(target, entries)| OnTarget {
            target: target.triple(),
            gaps: Gaps::new(types_by_target, entries.clone()),
            types: Lazy(move || {
                entries
                    .clone()
                    .filter_map(move |entry| Some(Type::new(entry, entry.layout_or_cause().ok()?, expand)))
            }),
        })
    });
    output::print_json(&ByTarget { targets })
}
