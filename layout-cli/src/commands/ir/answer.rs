//! What the engine says of one type on one target. The field names are the JSON keys.

use std::ops::Range;

use anyhow::anyhow;
use layout_core::cast::{self, Cast, Coercion};
use layout_core::fold::Signedness;
use layout_core::ir::{LaidOut, Layouts, Parsed};
use layout_core::value_type::ValueType;
use layout_core::{DataLayout, Size, address};
use serde::Serialize;

use super::caret::underline;

pub struct Question<'a> {
    pub ty: Written<'a>,
    pub gep: Option<Indices<'a>>,
    pub at: Option<i64>,
    pub cast_to: Option<Written<'a>>,
}

/// A type, and the text that errors point into.
pub struct Written<'a> {
    pub text: &'a str,
    pub parsed: Parsed<'a>,
}

impl<'a> Written<'a> {
    fn lay_out(&self, layouts: &mut Layouts<'_, 'a>) -> Result<std::sync::Arc<LaidOut<'a>>, String> {
        layouts
            .of(self.parsed.ty())
            .map_err(|error| underline(error.kind(), self.text, self.parsed.range_of(&error)))
    }
}

/// The argument of `--gep`.
pub struct Indices<'a> {
    text: &'a str,
    values: Vec<i64>,
    ranges: Vec<Range<usize>>,
}

impl<'a> Indices<'a> {
    pub fn parse(text: &'a str) -> anyhow::Result<Self> {
        let mut indices = Self { text, values: Vec::new(), ranges: Vec::new() };
        let mut next = 0;
        for part in text.split(',') {
            let start = next + part.len() - part.trim_start().len();
            let range = start..start + part.trim().len();
            indices
                .values
                .push(integer(part.trim()).map_err(|why| anyhow!(underline(why, text, range.clone())))?);
            indices.ranges.push(range);
            next += part.len() + 1;
        }
        Ok(indices)
    }

    fn offset(&self, ty: &LaidOut<'_>, target: &DataLayout) -> Result<i64, String> {
        address::indexed_offset(ty, &self.values, target.pointer(0)).map_err(|error| {
            let range = error.position().map_or(0..self.text.len(), |position| self.ranges[position].clone());
            underline(error.kind(), self.text, range)
        })
    }
}

/// A signed number, in decimal or after `0x`.
pub fn integer(text: &str) -> Result<i64, &'static str> {
    match text.split_once("0x") {
        Some((sign @ ("" | "-"), digits)) if !digits.starts_with(['+', '-']) => {
            i64::from_str_radix(&format!("{sign}{digits}"), 16)
        }
        _ => text.parse(),
    }
    .map_err(|_| "expected a signed 64-bit number, such as 12, -1 or 0x10")
}

#[derive(Serialize)]
pub struct Answer {
    pub target: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub size_in_bits: u64,
    pub store_size: u64,
    pub alloc_size: u64,
    pub abi_align: u64,
    pub pref_align: u64,
    /// Whether the sizes and offsets are multiplied by `vscale`.
    pub scalable: bool,
    pub value_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offsets: Option<Vec<u64>>,
    /// A struct's fields and padding, in order.
    #[serde(skip)]
    pub rows: Vec<Row>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gep_offset: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<At>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cast: Option<CastTo>,
}

pub struct Row {
    pub offset: u64,
    pub size: u64,
    /// The field's index and type, or `None` for padding.
    pub field: Option<(usize, String)>,
}

#[derive(Serialize)]
pub struct At {
    pub offset: i64,
    pub indices: Vec<i64>,
    pub remainder: i64,
    /// `None` where the offset is outside the type.
    pub part: Option<Part>,
}

#[derive(Serialize)]
pub struct Part {
    pub path: String,
    #[serde(rename = "type")]
    pub ty: String,
    pub byte: u64,
    pub padding: bool,
}

#[derive(Serialize)]
pub struct CastTo {
    #[serde(rename = "type")]
    pub ty: String,
    /// The instruction for signed integers, or `None` if there is none.
    pub signed: Option<&'static str>,
    pub unsigned: Option<&'static str>,
    pub plain_copy: bool,
    pub through_memory: Option<String>,
    pub difference: Option<String>,
}

impl Answer {
    /// The error is a message, with carets where it has a place.
    pub fn new(question: &Question<'_>, name: &str, target: &DataLayout) -> Result<Self, String> {
        let mut layouts = Layouts::new(target);
        let ty = question.ty.lay_out(&mut layouts)?;
        let cast_to = question.cast_to.as_ref().map(|to| to.lay_out(&mut layouts)).transpose()?;
        let layout = ty.layout();
        let offsets = ty.fields().iter().map(|field| field.offset().bytes());
        Ok(Self {
            target: name.into(),
            ty: ty.ty().to_string(),
            size_in_bits: layout.size_in_bits().get(),
            store_size: layout.store_size().bytes(),
            alloc_size: layout.alloc_size().bytes(),
            abi_align: layout.abi_align().bytes(),
            pref_align: layout.preferred_align().bytes(),
            scalable: layout.is_scalable(),
            value_type: ValueType::from_type(ty.ty(), target).map(|value_type| value_type.to_string()),
            offsets: ty.ty().as_struct().map(|_| offsets.collect()),
            rows: rows(&ty),
            gep_offset: question.gep.as_ref().map(|indices| indices.offset(&ty, target)).transpose()?,
            at: question.at.map(|offset| At::new(&ty, offset, target)).transpose()?,
            cast: cast_to.map(|to| CastTo::new(&ty, &to, target)),
        })
    }
}

fn rows(ty: &LaidOut<'_>) -> Vec<Row> {
    let fields = ty.fields().iter().enumerate().map(|(index, field)| Row {
        offset: field.offset().bytes(),
        size: field.laid_out().layout().alloc_size().bytes(),
        field: Some((index, field.laid_out().ty().to_string())),
    });
    let end = ty.layout().alloc_size().bytes();
    let tail = (!ty.fields().is_empty()).then_some(end - ty.tail_padding().bytes()..end);
    let padding = ty.holes().map(|hole| hole.start.bytes()..hole.end.bytes()).chain(tail);
    let padding = padding.filter(|range| !range.is_empty());
    let mut rows: Vec<_> = fields
        .chain(padding.map(|range| Row { offset: range.start, size: range.end - range.start, field: None }))
        .collect();
    rows.sort_by_key(|row| row.offset);
    rows
}

impl At {
    fn new(ty: &LaidOut<'_>, offset: i64, target: &DataLayout) -> Result<Self, String> {
        let found = address::indices_for_offset(ty, offset, target.pointer(0))
            .map_err(|error| format!("`--at {offset}` has no answer: {error}"))?;
        let inside =
            u64::try_from(offset).ok().and_then(|byte| address::locate(ty, Size::from_bytes(byte)).ok());
        let part = inside.and_then(|mut locations| locations.next()).map(|location| Part {
            path: location.to_string(),
            ty: location.layout().ty().to_string(),
            byte: location.remainder().bytes(),
            padding: location.is_padding(),
        });
        Ok(Self { offset, indices: found.indices, remainder: found.remainder, part })
    }
}

impl CastTo {
    fn new<'a>(from: &LaidOut<'a>, to: &LaidOut<'a>, target: &DataLayout) -> Self {
        let instruction = |sign| Cast::between(from.ty(), sign, to.ty(), sign).map(Cast::name);
        let through_memory = cast::coercion(from.layout(), to.layout()).map(|coercion| match coercion {
            Coercion::Exact => "load it in place".into(),
            Coercion::Prefix { dropped } => format!("load it in place, less its last {}", bytes(dropped)),
            Coercion::ThroughTemporary { copied, undefined } => {
                format!("copy {} to a temporary, which leaves {} undefined", bytes(copied), bytes(undefined))
            }
        });
        Self {
            ty: to.ty().to_string(),
            signed: instruction(Signedness::Signed),
            unsigned: instruction(Signedness::Unsigned),
            plain_copy: cast::is_plain_copy(from.ty(), to.ty(), target),
            through_memory,
            difference: cast::first_difference(from.ty(), to.ty()).map(|difference| difference.to_string()),
        }
    }
}

fn bytes(size: Size) -> String {
    crate::output::count(size.bytes(), "byte")
}
