//! Decoded values on a terminal.

use std::io::Write;

use crate::limits::{DECODE_ELEMENTS, DECODE_TEXT_ELEMENTS, REPORT_DEPTH, REPORT_NESTED_FIELDS};
use anyhow::Result;
use layout_model::LayoutKind;
use layout_model::ScalarClass;

use super::value::{Leaf, Region, Value, hex};
use super::{Budget, Records};
use crate::output::style::{BAD, FAINT, HEADING, PLAIN, TARGET};
use crate::output::{Cell, Stdout, Table, count, safe};
use crate::report::names;
use crate::report::rows::position;

/// Rows are lined up in runs of this many, so that `--all` need not hold a huge record.
const TABLE_ROWS: usize = 4_096;
/// How wide a line of an array's elements is.
const RUN_COLUMNS: usize = 47;
const RUN_BYTES: u64 = 16;

pub fn print(out: &mut Stdout, records: &Records) -> Result<()> {
    let title = safe(&records.laid.title);
    let target = records.laid.target;
    for (index, region) in records.places().enumerate() {
        if out.is_closed() {
            break;
        }
        let which = if records.count > 1 { format!(" [{index}]") } else { String::new() };
        write!(out, "{HEADING}{title}{which}{HEADING:#} at offset {}", region.offset)?;
        if index == 0 {
            write!(out, ", on {TARGET}{target}{TARGET:#} ({}-endian)", target.endian().name())?;
        }
        writeln!(out)?;
        let budget = records.budget(DECODE_TEXT_ELEMENTS, REPORT_NESTED_FIELDS as u64);
        let mut printer = Printer { out, records, budget, table: Table::default(), rows: 0 };
        printer.value(Label { name: String::new(), ty: String::new(), depth: 0 }, region)?;
        printer.flush()?;
        records.cut_short.set(records.cut_short.get() || printer.budget.exceeded.get());
        writeln!(out)?;
    }
    Ok(())
}

struct Printer<'a> {
    out: &'a mut Stdout,
    records: &'a Records<'a>,
    budget: Budget,
    table: Table,
    rows: usize,
}

struct Label {
    name: String,
    ty: String,
    /// 0 for the record itself.
    depth: usize,
}

impl Label {
    fn child(&self, name: String, ty: String) -> Self {
        Self { name, ty, depth: self.depth + 1 }
    }

    fn element(&self, index: u64) -> Self {
        self.child(format!("[{index}]"), String::new())
    }
}

impl Printer<'_> {
    fn value(&mut self, label: Label, region: Region) -> Result<()> {
        match self.records.reader.read(region)? {
            Value::Leaf(leaf) => {
                let style = if matches!(leaf, Leaf::Invalid(..)) { BAD } else { PLAIN };
                self.row(&label, region, Cell::new(in_full(&leaf)).style(style))
            }
            Value::Array { first, len } => self.array(&label, first, len),
            Value::Record { fields, .. } if !self.budget.take_fields(fields.len(), label.depth) => {
                self.row(&label, region, Cell::new("…").style(FAINT))
            }
            Value::Record { variant, fields } => {
                if label.depth > 0 || variant.is_some() {
                    self.row(&label, region, Cell::new(variant.unwrap_or_default()))?;
                }
                for (field, region) in fields {
                    if !self.out.is_closed() {
                        self.value(label.child(names::field_name(field), names::field_type(field)), region)?;
                    }
                }
                Ok(())
            }
        }
    }

    fn array(&mut self, label: &Label, first: Region, len: u64) -> Result<()> {
        let element = first.layout.without_transparent();
        let is_integer =
            matches!(element.kind, LayoutKind::Scalar(ScalarClass::Signed | ScalarClass::Unsigned));
        let is_bytes = is_integer && element.size.bytes() == 1;
        if is_bytes
            && len <= DECODE_ELEMENTS
            && let Some(text) = at_a_glance(&self.records.reader.bytes(first.offset, len)?)
        {
            return self.row(label, first, Cell::new(text));
        }
        let shown = self.budget.take_elements(len);
        let is_flat = !matches!(element.kind, LayoutKind::Record { .. } | LayoutKind::Array { .. });
        let mut index = 0;
        while index < shown && !self.out.is_closed() {
            let start = index;
            let region = first.sibling(index);
            let run = match is_flat {
                true if is_bytes => Some(self.bytes(first, &mut index, shown)?),
                true => Some(self.leaves(first, &mut index, shown)?),
                false => None,
            };
            match run {
                Some(run) if start == 0 && index == len => return self.row(label, region, Cell::new(run)),
                _ if start == 0 => self.row(label, region, Cell::default())?,
                _ => {}
            }
            match run {
                Some(run) => self.row(&label.element(start), region, Cell::new(run))?,
                None => {
                    self.value(label.element(start), region)?;
                    index += 1;
                }
            }
        }
        let rest = Cell::new(format_args!("… {}", count(len - shown, "more element"))).style(FAINT);
        match shown {
            0 => self.row(label, first, if len == 0 { Cell::default() } else { rest }),
            _ if shown < len => self.row(&label.element(shown), first.sibling(shown), rest),
            _ => Ok(()),
        }
    }

    /// One line of bytes in hexadecimal, from `index` on.
    fn bytes(&self, first: Region, index: &mut u64, end: u64) -> Result<String> {
        let bytes = self.records.reader.bytes(first.offset + *index, RUN_BYTES.min(end - *index))?;
        *index += bytes.len() as u64;
        Ok(format!("hex {}", hex(&bytes)))
    }

    /// One line of elements that have no parts, from `index` on.
    fn leaves(&self, first: Region, index: &mut u64, end: u64) -> Result<String> {
        let mut line = String::new();
        while *index < end
            && let Value::Leaf(leaf) = self.records.reader.read(first.sibling(*index))?
        {
            let next = if line.is_empty() { in_short(&leaf) } else { format!("{line}, {}", in_short(&leaf)) };
            if next.len() > RUN_COLUMNS && !line.is_empty() {
                break;
            }
            line = next;
            *index += 1;
        }
        Ok(line)
    }

    fn row(&mut self, label: &Label, region: Region, value: Cell) -> Result<()> {
        let offset =
            position(u128::from(region.offset) * 8 + u128::from(region.bits.map_or(0, |(first, _)| first)));
        let indent = 2 * label.depth.saturating_sub(1).min(REPORT_DEPTH);
        self.table.row([
            Cell::new(offset).style(FAINT).right(),
            Cell::new(format_args!("{:indent$}{}", "", label.name)),
            Cell::new(names::clipped(label.ty.clone())).style(FAINT),
            value,
        ]);
        self.rows += 1;
        if self.rows.is_multiple_of(TABLE_ROWS) { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> Result<()> {
        Ok(std::mem::take(&mut self.table).write(self.out, 2)?)
    }
}

/// Bytes that are all zero, or are text and then only zeros.
fn at_a_glance(bytes: &[u8]) -> Option<String> {
    let text = &bytes[..bytes.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1)];
    if text.is_empty() {
        return Some(format!("[0; {}]", bytes.len()));
    }
    let is_readable = |text: &&str| text.chars().all(|c| !c.is_control() || c == '\n' || c == '\t');
    let text = std::str::from_utf8(text).ok().filter(is_readable)?;
    // A few bytes that happen to be printable may as well be numbers.
    Some(if bytes.len() <= 8 { format!("{text:?} (hex {})", hex(bytes)) } else { format!("{text:?}") })
}

fn in_short(leaf: &Leaf) -> String {
    match leaf {
        Leaf::Number(number) => number.to_string(),
        Leaf::Invalid(number, _) => format!("{number} (invalid)"),
        Leaf::Pointer(bits) if bits.is_zero() => "null".into(),
        Leaf::Pointer(bits) => format!("{bits:#x}"),
        Leaf::Bool(value) => value.to_string(),
        Leaf::Char(value) => format!("{value:?}"),
        Leaf::Float(value) => value.to_string(),
        Leaf::Variant(name, _) => (*name).into(),
        Leaf::Bytes(bytes) => format!("hex {}", hex(bytes)),
    }
}

fn in_full(leaf: &Leaf) -> String {
    match leaf {
        Leaf::Number(number) if number.bits.to_u128().is_none_or(|bits| bits > 9) => {
            format!("{number} ({:#x})", number.bits)
        }
        Leaf::Variant(name, number) => format!("{name} ({number})"),
        Leaf::Invalid(number, why) => format!("{number} ({why})"),
        _ => in_short(leaf),
    }
}
