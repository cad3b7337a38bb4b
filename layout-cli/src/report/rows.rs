//! One layout as a list of its fields and its padding.

use std::fmt;
use std::ops::Range;

use crate::limits::{REPORT_DEPTH, REPORT_NESTED_FIELDS};
use layout_model::{Field, Layout};

use crate::output::count;

/// A run of bits, counted from the start of the outermost type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Span {
    pub start: u128,
    pub end: u128,
}

impl Span {
    /// Where `field` lies in a record that starts at bit `base`.
    pub fn of(field: &Field, base: u128) -> Self {
        let (offset, width) = match field.bits {
            Some(bits) => (bits.offset.get().into(), bits.width.get().into()),
            None => (u128::from(field.offset.bytes()) * 8, u128::from(field.size.bytes()) * 8),
        };
        Self { start: base + offset, end: base + offset + width }
    }

    pub fn bits(self) -> u128 {
        self.end - self.start
    }

    pub fn is_whole_bytes(self) -> bool {
        self.start.is_multiple_of(8) && self.end.is_multiple_of(8)
    }

    /// The bytes that it touches.
    pub fn bytes(self) -> Range<u64> {
        (self.start / 8) as u64..self.end.div_ceil(8) as u64
    }
}

/// `8..16`, or `4:3..4:8` with bits.
impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", position(self.start), position(self.end))
    }
}

/// `4` for a byte, and `4:3` for its bit 3.
pub fn position(bit: u128) -> String {
    match ((bit / 8) as u64, bit % 8) {
        (byte, 0) => byte.to_string(),
        (byte, bit) => format!("{byte}:{bit}"),
    }
}

/// "4 bytes", "3 bits", "19 bytes and 7 bits".
pub fn amount(bits: u128) -> String {
    match (bits / 8, bits % 8) {
        (bytes, 0) => count(bytes, "byte"),
        (..8, _) => count(bits, "bit"),
        (bytes, bits) => format!("{} and {}", count(bytes, "byte"), count(bits, "bit")),
    }
}

#[derive(Clone, Copy)]
pub struct Row<'a> {
    /// 0 for the type's own fields.
    pub depth: usize,
    pub span: Span,
    pub content: Content<'a>,
}

#[derive(Clone, Copy)]
pub enum Content<'a> {
    /// If it is open, the rows of its own fields follow.
    Field { field: &'a Field, open: bool },
    /// Padding before the next row's field.
    Hole,
    /// Padding after a record's last field.
    Tail,
}

pub struct Rows<'a> {
    pub rows: Vec<Row<'a>>,
    /// Whether a limit kept some nested type closed.
    pub cut_short: bool,
    pub expand: bool,
    nested_fields_left: usize,
}

impl<'a> Rows<'a> {
    /// With `expand`, nested records are opened. Anonymous C members always are: their fields
    /// belong to the outer type.
    pub fn of(layout: &'a Layout, expand: bool) -> Self {
        let rows = Vec::with_capacity(layout.fields().len());
        let mut rows = Self { rows, cut_short: false, expand, nested_fields_left: REPORT_NESTED_FIELDS };
        rows.add_record(layout, 0, 0);
        rows
    }

    /// Whether `alike` holds of each listed field and its counterpart in `other`.
    pub fn agree(&self, other: &Rows, alike: impl Fn(&Field, &Field) -> bool) -> bool {
        let agree = |(a, b): (&Row, &Row)| match (a.content, b.content) {
            (Content::Field { field: x, .. }, Content::Field { field: y, .. }) => {
                a.span == b.span && x.name == y.name && alike(x, y)
            }
            (x, y) => std::mem::discriminant(&x) == std::mem::discriminant(&y),
        };
        self.rows.len() == other.rows.len() && self.rows.iter().zip(&other.rows).all(agree)
    }

    /// The type's own holes and tail padding.
    pub fn padding(&self) -> impl Iterator<Item = &Row<'a>> {
        self.rows.iter().filter(|row| row.depth == 0 && !matches!(row.content, Content::Field { .. }))
    }

    fn add_record(&mut self, layout: &'a Layout, base: u128, depth: usize) {
        let mut end = base;
        for field in layout.fields() {
            let span = Span::of(field, base);
            if span.start > end {
                self.rows.push(Row {
                    depth,
                    span: Span { start: end, end: span.start },
                    content: Content::Hole,
                });
            }
            end = end.max(span.end);
            let open = self.opens(field, depth);
            self.rows.push(Row { depth, span, content: Content::Field { field, open } });
            if open {
                self.add_record(&field.layout, span.start, depth + 1);
            }
        }
        if !layout.is_record() {
            return;
        }
        let size = base + u128::from(layout.size.bytes()) * 8;
        if size > end {
            self.rows.push(Row { depth, span: Span { start: end, end: size }, content: Content::Tail });
        }
    }

    fn opens(&mut self, field: &Field, depth: usize) -> bool {
        let fields = field.layout.fields().len();
        let wraps_a_leaf = field.layout.without_transparent().fields().is_empty();
        if fields == 0 || wraps_a_leaf || !(self.expand || field.name.is_empty()) {
            return false;
        }
        let fits = depth < REPORT_DEPTH && fields <= self.nested_fields_left;
        self.nested_fields_left -= if fits { fields } else { 0 };
        self.cut_short |= !fits;
        fits
    }
}
