//! One type's distinct layouts, side by side.

use std::sync::Arc;

use layout_core::Target;
use layout_model::{Field, Item, Layout, LayoutKind, Place};

use super::cause::Cause;
use super::rows::{Content, Row, Rows, amount};
use super::types_by_target::{Found, Subject};
use super::{byte_map, names};
use crate::output::count;

/// With more layouts than this, columns are headed by letters: triples would not fit.
const NAMED_COLUMNS: usize = 3;

/// The options of `show` and `diff` that say how much to draw.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Drawing {
    /// List the fields of nested types too, and every variant of an enum
    #[arg(long)]
    pub expand: bool,

    /// Draw a byte map of every type [default: where targets differ]
    #[arg(long, overrides_with = "no_map")]
    pub map: bool,

    /// Draw no byte maps
    #[arg(long)]
    pub no_map: bool,
}

/// When two targets share a column. Each asks for more than the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sameness {
    /// The same fields in the same bytes.
    Bytes,
    /// The same alignment too.
    Alignment,
    /// The same field types and enum values too.
    Spelling,
}

pub struct Sheet<'a> {
    /// The type's path, or its bare name where targets define it in different modules.
    pub path: &'a str,
    /// `struct general::stat`
    pub title: String,
    /// Never empty.
    pub columns: Vec<Column<'a>>,
    /// Why the columns differ, if anyone asked.
    pub causes: Vec<Cause>,
    pub drawing: Drawing,
}

/// A layout, and the targets that have it.
pub struct Column<'a> {
    /// The entry and the layout are the first one's.
    pub targets: Vec<&'static Target>,
    pub entry: &'a Item,
    pub layout: &'a Arc<Layout>,
    pub rows: Rows<'a>,
    found: &'a Found,
}

impl<'a> Sheet<'a> {
    /// `None` if the type has a layout on no target.
    pub fn new(subject: &Subject<'a>, sameness: Sameness, drawing: Drawing) -> Option<Self> {
        let mut columns: Vec<Column> = Vec::new();
        for &(target, found) in &subject.on {
            let Ok(layout) = found.entry.layout_or_cause() else { continue };
            match columns.iter_mut().find(|column| column.fits(found, layout, sameness)) {
                Some(column) => column.targets.push(target),
                None => {
                    let rows = Rows::of(layout, drawing.expand);
                    columns.push(Column { targets: vec![target], entry: &found.entry, layout, rows, found });
                }
            }
        }
        let first = columns.first()?;
        let path = names::common_path(first.entry, subject.on.iter().map(|(_, found)| &found.entry));
        Some(Self { path, title: names::title(path, first.layout), columns, causes: Vec::new(), drawing })
    }

    /// Where the type is defined, if that is the same for every column.
    pub fn place(&self) -> Option<&'a Place> {
        let first = self.columns[0].entry.place.as_ref()?;
        self.columns.iter().all(|column| column.entry.place.as_ref() == Some(first)).then_some(first)
    }

    /// What stands over a column.
    pub fn heading(&self, index: usize) -> String {
        match self.columns[index].targets.as_slice() {
            _ if self.columns.len() > NAMED_COLUMNS => letters(index),
            [first, more @ ..] if !more.is_empty() => format!("{first} +{}", more.len()),
            only => names::targets(only),
        }
    }

    /// For each column, its heading and what that leaves out: other targets, and its own place.
    /// Empty if the headings say it all.
    pub fn legend(&self) -> Vec<(String, String)> {
        let has_common_place = self.place().is_some();
        let lines = self.columns.iter().enumerate().filter_map(|(index, column)| {
            let heading = self.heading(index);
            let targets = names::targets(&column.targets);
            let place = column.entry.place.as_ref().filter(|_| !has_common_place).map(Place::to_string);
            let parts: Vec<_> = (targets != heading).then_some(targets).into_iter().chain(place).collect();
            (!parts.is_empty()).then(|| (heading, parts.join(", at ")))
        });
        if self.columns.len() > 1 { lines.collect() } else { Vec::new() }
    }

    /// Whether there is a byte map to draw, unless the user said otherwise, `by_default`.
    pub fn has_map(&self, by_default: bool) -> bool {
        let has_parts = self.columns.iter().any(|column| !byte_map::segments(&column.rows).is_empty());
        !self.drawing.no_map && (self.drawing.map || by_default) && has_parts
    }

    /// A sentence if some nested type is not opened.
    pub fn omission(&self) -> Option<&'static str> {
        let cut_short = self.columns.iter().any(|column| column.rows.cut_short);
        cut_short.then_some("too many nested fields to list them all; name a nested type to see inside it")
    }
}

impl Column<'_> {
    /// "4 bytes in 1 hole, 2 bytes of tail padding", after `lead`; or nothing if there is neither.
    pub fn padding(&self, lead: &str) -> String {
        let (holes, tail): (Vec<Row>, Vec<Row>) =
            self.rows.padding().partition(|row| matches!(row.content, Content::Hole));
        let in_holes = holes.iter().map(|hole| hole.span.bits()).sum();
        let holes = (in_holes > 0).then(|| format!("{} in {}", amount(in_holes), count(holes.len(), "hole")));
        let tail = tail.first().map(|tail| format!("{} of tail padding", amount(tail.span.bits())));
        let parts: Vec<_> = holes.into_iter().chain(tail).collect();
        if parts.is_empty() { String::new() } else { format!("{lead}{}", parts.join(", ")) }
    }

    fn fits(&self, found: &Found, layout: &Layout, sameness: Sameness) -> bool {
        let spelled_alike = || match (&self.layout.kind, &layout.kind) {
            (LayoutKind::Enum { variants: own, .. }, LayoutKind::Enum { variants, .. }) => own == variants,
            _ => self.rows.agree(&Rows::of(layout, self.rows.expand), types_alike),
        };
        std::ptr::eq(self.found, found)
            || self.found.shape == found.shape
                && (sameness < Sameness::Alignment || self.layout.align == layout.align)
                && (sameness < Sameness::Spelling || spelled_alike())
    }
}

/// Whether one name does for two fields' types. It does where an alias stands for different
/// numbers of one kind, as `uint64_t` does for `long` and for `long long`.
fn types_alike(a: &Field, b: &Field) -> bool {
    let kinds_alike =
        matches!((&a.layout.kind, &b.layout.kind), (LayoutKind::Scalar(a), LayoutKind::Scalar(b)) if a == b);
    kinds_alike && a.written == b.written || names::field_type(a) == names::field_type(b)
}

/// A to Z, then AA.
fn letters(index: usize) -> String {
    let last = char::from(b'A' + (index % 26) as u8);
    if index < 26 { last.into() } else { format!("{}{last}", letters(index / 26 - 1)) }
}
