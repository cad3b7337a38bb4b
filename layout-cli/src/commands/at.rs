//! `target-layout at`

use std::io::Write;

use crate::limits::OVERLAPPING_FIELDS;
use anyhow::{Result, anyhow};
use layout_core::address::{self, Location};
use layout_core::{Size, Target};
use layout_model::{Field, Layout, LayoutKind};
use serde::Serialize;

use crate::output::style::{FAINT, HEADING, PADDING, TARGET};
use crate::output::{self, Cell, Format, Table, count, safe};
use crate::query::{self, Answer, Laid, OneType};
use crate::report::json::{ByTarget, Extent};
use crate::report::names;
use crate::report::rows::{Content, Rows, Span, amount};
use crate::source::SourceOptions;
use crate::status::Status;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    ty: OneType,

    /// The byte, counted from 0, such as 24 or 0x18
    #[arg(value_parser = query::number, allow_negative_numbers = true)]
    offset: u64,

    /// How to print the answer
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    options: SourceOptions,
}

#[derive(Serialize)]
struct Byte {
    target: &'static str,
    #[serde(rename = "type")]
    name: String,
    #[serde(skip)]
    title: String,
    offset: u64,
    /// The first field that holds it.
    field: Option<String>,
    /// Whether no field does.
    padding: bool,
    /// More than one where a union's members, or bit-fields, overlap.
    locations: Vec<Holder>,
    truncated: bool,
}

/// A field, or a run of padding, that holds the byte.
#[derive(PartialEq, Serialize)]
struct Holder {
    /// For padding, the path of the record that it is in.
    path: String,
    padding: bool,
    #[serde(flatten)]
    extent: Extent,
    #[serde(rename = "type")]
    ty: String,
    #[serde(skip)]
    span: Span,
    #[serde(skip)]
    remark: String,
}

pub fn run(args: Args) -> Result<Status> {
    let (answers, status) = args.ty.ask(&args.options, |laid| find(laid, args.offset))?;
    match args.format {
        Format::Text => print_text(answers.iter().filter_map(Answer::given))?,
        Format::Json => output::print_json(&ByTarget { targets: answers })?,
    }
    Ok(status)
}

fn find(Laid { target, name, title, layout }: Laid, offset: u64) -> Result<Byte> {
    let mut found =
        address::locate(&*layout, Size::from_bytes(offset)).map_err(|_| outside(target, &layout, offset))?;
    let mut locations: Vec<_> =
        found.by_ref().take(OVERLAPPING_FIELDS).map(|at| holder(&layout, &at, offset)).collect();
    locations.dedup();
    let truncated = found.next().is_some();
    let field = locations.iter().find(|holder| !holder.padding).map(|holder| holder.path.clone());
    let padding = field.is_none() && !truncated;
    Ok(Byte { target: target.triple(), name, title, offset, field, padding, locations, truncated })
}

fn outside(target: &Target, layout: &Layout, offset: u64) -> anyhow::Error {
    let flexible =
        layout.fields().last().filter(|last| matches!(last.layout.kind, LayoutKind::Array { len: 0, .. }));
    let hint = flexible.map(|last| format!("; the flexible array `{}` starts at {}", last.name, last.offset));
    let size = count(layout.size.bytes(), "byte");
    anyhow!(
        "offset {offset} is outside `{}`, which is {size} on {target}{}",
        layout.name,
        hint.unwrap_or_default()
    )
}

fn holder(root: &Layout, location: &Location<Layout>, offset: u64) -> Holder {
    let path = location.to_string();
    // The layout that is reached after this many steps, and its first bit.
    let after = |steps: usize| match location.steps()[..steps].last() {
        Some(step) => (step.layout, u128::from(step.offset.bytes()) * 8),
        None => (root, 0),
    };
    let depth = location.steps().len();
    let (parent, parent_start) = after(depth.saturating_sub(1));
    let field =
        location.steps().last().and_then(|step| parent.fields().get(usize::try_from(step.index).ok()?));
    let (layout, start) = after(depth);
    if location.is_padding() {
        return padding(path, layout, start, offset);
    }
    let whole = Span { start, end: start + u128::from(layout.size.bytes()) * 8 };
    let span = field.map_or(whole, |field| Span::of(field, parent_start));
    let is_bit_field = field.is_some_and(|field| field.bits.is_some());
    let remark = match span.bits() / 8 {
        _ if is_bit_field => format!("a bit-field of {}", amount(span.bits())),
        1 => String::new(),
        size => format!("byte {} of {size}", location.remainder()),
    };
    let ty = field.map_or_else(|| layout.name.clone(), names::field_type);
    Holder { path, padding: false, extent: Extent::new(span, is_bit_field), ty, span, remark }
}

/// The run of padding around byte `offset`, in a record that begins at bit `start`.
fn padding(path: String, record: &Layout, start: u128, offset: u64) -> Holder {
    let rows = Rows::of(record, false).rows;
    let (mut before, mut after): (Option<&Field>, Option<&Field>) = (None, None);
    let mut run = None;
    for row in rows.iter().filter(|row| row.depth == 0) {
        let span = Span { start: start + row.span.start, end: start + row.span.end };
        match row.content {
            Content::Field { field, .. } if run.is_some() => after = after.or(Some(field)),
            Content::Field { field, .. } => before = Some(field),
            Content::Hole | Content::Tail => run = run.or(span.bytes().contains(&offset).then_some(span)),
        }
    }
    let span = run.unwrap_or(Span { start: u128::from(offset) * 8, end: u128::from(offset) * 8 + 8 });
    let within = if path.is_empty() { String::new() } else { format!(" in `{path}`") };
    let remark = match (before.map(names::field_name), after.map(names::field_name)) {
        (Some(before), Some(after)) => format!("a hole{within} between `{before}` and `{after}`"),
        (None, Some(after)) => format!("a hole{within} before `{after}`"),
        (_, None) => format!("tail padding{within}"),
    };
    Holder { path, padding: true, extent: Extent::new(span, false), ty: record.name.clone(), span, remark }
}

fn print_text<'a>(bytes: impl Iterator<Item = &'a Byte>) -> Result<()> {
    let mut groups: Vec<(&Byte, Vec<&str>)> = Vec::new();
    for byte in bytes {
        match groups.iter_mut().find(|(earlier, _)| earlier.locations == byte.locations) {
            Some((_, targets)) => targets.push(byte.target),
            None => groups.push((byte, vec![byte.target])),
        }
    }
    let mut out = output::stdout();
    for (byte, targets) in groups {
        let title = safe(&byte.title);
        let targets = names::list(&targets);
        writeln!(out, "byte {} of {HEADING}{title}{HEADING:#} on {TARGET}{targets}{TARGET:#}", byte.offset)?;
        let mut table = Table::default();
        for Holder { path, padding, ty, span, remark, .. } in &byte.locations {
            let (name, ty) = match (padding, path.as_str()) {
                (true, _) => (Cell::new("(padding)").style(PADDING), ""),
                (false, "") => (Cell::new("(the value)").style(HEADING), ty.as_str()),
                (false, path) => (Cell::new(path).style(HEADING), ty.as_str()),
            };
            table.row([
                name,
                Cell::new(span),
                Cell::new(names::clipped(ty.into())).style(FAINT),
                Cell::new(remark),
            ]);
        }
        table.write(&mut out, 2)?;
        if byte.truncated {
            writeln!(out, "  {FAINT}… and more members of unions{FAINT:#}")?;
        }
    }
    Ok(out.flush()?)
}
