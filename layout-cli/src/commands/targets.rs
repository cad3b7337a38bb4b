//! `target-layout targets`

use std::io::Write;

use anyhow::Result;
use layout_core::Target;
use layout_core::record::Extent;
use layout_core::rules::EnumValues;
use layout_core::scalar::{Scalar, ScalarKind};
use serde_json::{Map, Value, json};

use crate::output::{self, Cell, Format, Table, style};
use crate::status::Status;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A triple, a pattern such as '*-linux-gnu*', or a part of a triple such as `riscv` [default: all]
    #[arg(value_name = "PATTERN")]
    patterns: Vec<String>,

    /// How to print the list
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

pub fn run(args: Args) -> Result<Status> {
    let mut patterns: Vec<_> = args.patterns.into_iter().map(widen).collect();
    if patterns.is_empty() {
        patterns.push("*".into());
    }
    let targets = crate::targets::select(&patterns)?;
    match args.format {
        Format::Text => print_table(&targets)?,
        Format::Json => {
            output::print_json(&json!({ "targets": targets.into_iter().map(to_json).collect::<Vec<_>>() }))?;
        }
    }
    Ok(Status::Equal)
}

/// Makes a pattern of a word that is no triple but is part of some.
fn widen(text: String) -> String {
    let is_part =
        Target::find(&text).is_err() && Target::all().iter().any(|target| target.triple().contains(&text));
    if is_part && !crate::targets::is_datalayout(&text) { format!("*{text}*") } else { text }
}

const C_TYPES: [&str; 6] = ["pointer", "int", "long", "long long", "double", "enum"];

/// The C compiler's size and alignment for each of [`C_TYPES`].
fn c_types(target: &Target) -> [Extent; C_TYPES.len()] {
    let rules = target.c_rules();
    let small_enum = rules.enum_tag(&EnumValues::new(&[0, 1]));
    [Scalar::Pointer, Scalar::CInt, Scalar::CLong, Scalar::I64, Scalar::CDouble, small_enum]
        .map(|scalar| rules.scalar(scalar))
}

fn char_is_signed(target: &Target) -> bool {
    target.c_rules().kind(Scalar::CChar) == ScalarKind::Signed
}

fn print_table(targets: &[&Target]) -> Result<()> {
    let mut table = Table::default();
    let headings = ["target", "endian", "char"].into_iter().chain(C_TYPES).chain(["datalayout"]);
    table.row(headings.map(|heading| Cell::new(heading).style(style::HEADING)));
    for target in targets {
        let sign = if char_is_signed(target) { "signed" } else { "unsigned" };
        let mark = if target.clang_args().is_some() { "" } else { " (!)" };
        let mut row = vec![
            Cell::new(format!("{target}{mark}")).style(style::TARGET),
            Cell::new(target.endian().name()),
            Cell::new(sign),
        ];
        row.extend(c_types(target).map(|extent| Cell::new(format!("{}/{}", extent.size(), extent.align()))));
        row.push(Cell::new(target.datalayout()).style(style::FAINT));
        table.row(row);
    }
    let mut out = output::stdout();
    table.write(&mut out, 0)?;
    out.flush()?;
    if !out.is_closed() {
        output::note(format_args!(
            "{}; C types are size/alignment in bytes",
            output::count(targets.len(), "target")
        ));
        if targets.iter().any(|target| target.clang_args().is_none()) {
            output::note("(!) clang lacks this target: its C types are rustc's, and it cannot read headers");
        }
    }
    Ok(())
}

fn to_json(target: &Target) -> Value {
    let c_types: Map<_, _> = C_TYPES
        .into_iter()
        .zip(c_types(target))
        .map(|(name, extent)| {
            (name.into(), json!({ "size": extent.size().bytes(), "align": extent.align().bytes() }))
        })
        .collect();
    json!({
        "target": target.triple(),
        "datalayout": target.datalayout(),
        "endian": target.endian().name(),
        "char_is_signed": char_is_signed(target),
        "c_types": c_types,
        "clang_args": target.clang_args().map(Iterator::collect::<Vec<_>>),
    })
}
