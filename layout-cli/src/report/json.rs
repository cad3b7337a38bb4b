//! Types as JSON. Sizes and offsets are bytes.

use layout_model::{Field, Item, Layout, Place, Unresolved};
use serde::{Serialize, Serializer};

use super::rows::{Content, Rows, Span};
use super::{Standing, TypesByTarget, names};

#[derive(Serialize)]
pub struct Type<'a> {
    name: &'a str,
    path: &'a str,
    kind: &'static str,
    size: u64,
    align: u64,
    fields: Vec<JsonField<'a>>,
    padding: Vec<Padding>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    variants: Vec<Variant<'a>>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    other_names: &'a [String],
    /// Whether a limit kept the fields of some nested type out.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    truncated: bool,
    place: Option<Position<'a>>,
}

#[derive(Serialize)]
struct JsonField<'a> {
    name: &'a str,
    #[serde(flatten)]
    extent: Extent,
    #[serde(rename = "type")]
    ty: &'a str,
    /// An opened member's own fields, at their offsets in the outermost type.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    fields: Vec<Self>,
}

#[derive(Serialize)]
struct Padding {
    #[serde(flatten)]
    extent: Extent,
    tail: bool,
}

/// The bytes that something touches, and its bits where it is not those whole bytes.
#[derive(PartialEq, Serialize)]
pub struct Extent {
    offset: u64,
    size: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    bit_offset: Option<u128>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bit_width: Option<u128>,
}

impl Extent {
    pub fn new(span: Span, is_bit_field: bool) -> Self {
        let bytes = span.bytes();
        let bits = (is_bit_field || !span.is_whole_bytes()).then_some(span);
        let bit_offset = bits.map(|span| span.start);
        let bit_width = bits.map(Span::bits);
        Self { offset: bytes.start, size: bytes.end - bytes.start, bit_offset, bit_width }
    }
}

#[derive(Serialize)]
struct Variant<'a> {
    name: &'a str,
    value: i128,
}

#[derive(Serialize)]
struct Position<'a> {
    file: &'a str,
    line: u32,
    column: u32,
}

fn position(place: Option<&Place>) -> Option<Position<'_>> {
    place.map(|place| Position { file: &place.file, line: place.line, column: place.column })
}

impl<'a> Type<'a> {
    pub fn new(entry: &'a Item, layout: &'a Layout, expand: bool) -> Self {
        let rows = Rows::of(layout, expand);
        let mut fields = Vec::new();
        for row in &rows.rows {
            let Content::Field { field: Field { name, written, bits, .. }, .. } = row.content else {
                continue;
            };
            let siblings = (0..row.depth).fold(&mut fields, |fields: &mut Vec<JsonField>, _| {
                &mut fields.last_mut().expect("a nested row follows its parent's").fields
            });
            siblings.push(JsonField {
                name,
                extent: Extent::new(row.span, bits.is_some()),
                ty: written,
                fields: Vec::new(),
            });
        }
        let padding = rows.padding().map(|row| Padding {
            extent: Extent::new(row.span, false),
            tail: matches!(row.content, Content::Tail),
        });
        let variants = layout.plain_variants();
        Self {
            name: &entry.name,
            path: &entry.path,
            kind: names::keyword(layout),
            size: layout.size.bytes(),
            align: layout.align.bytes(),
            fields,
            padding: padding.collect(),
            variants: variants
                .iter()
                .map(|variant| Variant { name: &variant.name, value: variant.value })
                .collect(),
            other_names: &entry.other_names,
            truncated: rows.cut_short,
            place: position(entry.place.as_ref()),
        }
    }
}

/// A type with no layout.
#[derive(Serialize)]
pub struct Gap<'a> {
    name: &'a str,
    path: &'a str,
    reason: &'a str,
    field: Option<&'a str>,
    place: Option<Position<'a>>,
}

/// One target's types with no layout.
#[derive(Default, Serialize)]
pub struct Gaps<'a> {
    unresolved: Vec<Gap<'a>>,
    /// Those that nobody asked for and that promise none.
    skipped: Vec<Gap<'a>>,
}

impl<'a> Gaps<'a> {
    pub fn new(types_by_target: &TypesByTarget, entries: impl Iterator<Item = &'a Item>) -> Self {
        let mut gaps = Self::default();
        for entry in entries {
            let Item { name, path, place, .. } = entry;
            let layout = entry.layout_or_cause();
            let Err(unresolved @ Unresolved { reason, field, .. }) = layout else { continue };
            let place = position(unresolved.place.as_ref().or(place.as_ref()));
            let list = match types_by_target.standing(unresolved) {
                Standing::Skipped => &mut gaps.skipped,
                Standing::Suspect | Standing::Unchecked => &mut gaps.unresolved,
            };
            list.push(Gap { name, path, reason, field: field.as_deref(), place });
        }
        gaps
    }
}

/// An array whose elements are made as they are written, so that a large report is never whole
/// in memory.
pub struct Lazy<F>(pub F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Lazy<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

/// The outermost object of a report that has one entry a target.
#[derive(Serialize)]
pub struct ByTarget<T> {
    pub targets: T,
}
