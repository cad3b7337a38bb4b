//! A sheet's table, before it is drawn as text or as HTML.

use std::ops::Range;

use layout_model::Variant;
use rustc_hash::FxHashMap;

use super::rows::{Content, Row, Span, amount, position};
use super::{Column, Sheet, names};

/// How many of an enum's variants are listed without `--expand`.
const VARIANTS: usize = 12;
/// The cell of a field that a target lacks.
const ABSENT: &str = "-";

pub struct Grid {
    /// One for each of a line's cells.
    pub headings: Vec<String>,
    pub lines: Vec<Line>,
}

pub struct Line {
    pub kind: LineKind,
    pub depth: usize,
    pub label: String,
    pub cells: Vec<String>,
    pub ty: String,
    /// Whether the targets disagree on it.
    pub differs: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Field,
    Padding,
    /// The whole type's size or alignment.
    Total,
    Remark,
}

impl Line {
    fn new(kind: LineKind, label: impl Into<String>, cells: Vec<String>) -> Self {
        Self { kind, depth: 0, label: label.into(), cells, ty: String::new(), differs: false }
    }

    /// The line of a field or of padding, with no cells yet.
    fn of(row: &Row) -> Self {
        let line = match row.content {
            Content::Field { field, .. } => Self::new(LineKind::Field, names::field_name(field), Vec::new()),
            Content::Hole => Self::new(LineKind::Padding, "(hole)", Vec::new()),
            Content::Tail => Self::new(LineKind::Padding, "(tail padding)", Vec::new()),
        };
        Self { depth: row.depth, ..line }
    }
}

impl Grid {
    /// What stands over the lines' labels and over their types.
    pub fn name_headings(&self) -> [&'static str; 2] {
        let fields = || self.lines.iter().filter(|line| line.kind == LineKind::Field);
        match (fields().next(), fields().any(|line| !line.ty.is_empty())) {
            (None, _) => ["", ""],
            (Some(_), false) => ["variant", ""],
            (Some(_), true) => ["field", "type"],
        }
    }

    /// One layout: each field's offset and size.
    pub fn single(sheet: &Sheet) -> Self {
        let column = &sheet.columns[0];
        if !variants(column).is_empty() {
            return Self { headings: vec!["value".into()], lines: variant_lines(sheet, 0..1) };
        }
        let line = |row: &Row| {
            let bits = row.span.bits();
            let size = if row.span.is_whole_bytes() { position(bits) } else { amount(bits) };
            let ty = type_of(row).map(names::clipped).unwrap_or_default();
            Line { cells: vec![position(row.span.start), size], ty, ..Line::of(row) }
        };
        Self {
            headings: vec!["offset".into(), "size".into()],
            lines: column.rows.rows.iter().map(line).collect(),
        }
    }

    /// Several layouts: each field's range in each of these columns.
    pub fn side_by_side(sheet: &Sheet, range: Range<usize>) -> Self {
        let columns = &sheet.columns[range.clone()];
        let mut lines: Vec<_> = merge(columns).iter().map(|rows| compared(rows)).collect();
        lines.extend(variant_lines(sheet, range.clone()));
        let total = |label, number: fn(&Column) -> u64| {
            let differs = columns.iter().any(|column| number(column) != number(&columns[0]));
            let cells = columns.iter().map(|column| number(column).to_string()).collect();
            Line { differs, ..Line::new(LineKind::Total, label, cells) }
        };
        lines.push(total("size", |column| column.layout.size.bytes()));
        lines.push(total("align", |column| column.layout.align.bytes()));
        Self { headings: range.map(|index| sheet.heading(index)).collect(), lines }
    }
}

fn type_of(row: &Row) -> Option<String> {
    match row.content {
        Content::Field { field, .. } => Some(names::field_type(field)),
        Content::Hole | Content::Tail => None,
    }
}

/// The line of one field or one run of padding, from its row in each column that has it.
fn compared(rows: &[Option<&Row>]) -> Line {
    let present = || rows.iter().flatten();
    let mut line = Line::of(present().next().expect("a line comes from some column"));
    let absent = if line.kind == LineKind::Field { ABSENT } else { "" };
    let spans: Vec<Option<Span>> = rows.iter().map(|row| row.map(|row| row.span)).collect();
    line.cells = spans.iter().map(|span| span.map_or(absent.into(), |span| span.to_string())).collect();
    line.differs = line.kind == LineKind::Field && spans.iter().any(|span| *span != spans[0]);

    let mut types: Vec<String> = Vec::new();
    for ty in present().filter_map(|row| type_of(row)) {
        // `time_t = i64 | i32`, not `time_t = i64 | time_t = i32`.
        let alias = types.first().and_then(|first| Some(&first[..first.find(" = ")? + 3]));
        let short = alias.and_then(|alias| ty.strip_prefix(alias)).unwrap_or(&ty);
        if !types.iter().any(|earlier| *earlier == ty || earlier == short) {
            types.push(short.into());
        }
    }
    line.ty = names::clipped(types.join(" | "));
    line
}

/// What makes rows of different columns one line.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    /// In the record of this line, by name. Anonymous members are told apart by their order.
    Field {
        parent: usize,
        name: &'a str,
        anonymous: usize,
    },
    Tail {
        parent: usize,
    },
}

/// A line while columns are being merged: a node of a linked list, since a later column may
/// insert after any line.
struct Slot<'a> {
    rows: Vec<Option<&'a Row<'a>>>,
    holes_before: Vec<Option<&'a Row<'a>>>,
    next: Option<usize>,
}

/// Lines up the columns' rows. The first column sets the order, and what it lacks goes after the
/// line that precedes it in its own column.
fn merge<'a>(columns: &'a [Column<'a>]) -> Vec<Vec<Option<&'a Row<'a>>>> {
    let empty =
        |next| Slot { rows: vec![None; columns.len()], holes_before: vec![None; columns.len()], next };
    let mut slots = vec![empty(None)];
    let mut indices = FxHashMap::default();
    for (column, Column { rows, .. }) in columns.iter().enumerate() {
        // For each open record: its slot, and how many anonymous members it has had.
        let mut parents = vec![(0, 0)];
        let mut previous = 0;
        let mut hole = None;
        for row in &rows.rows {
            parents.truncate(row.depth + 1);
            let (parent, anonymous) = &mut parents[row.depth];
            let key = match row.content {
                Content::Hole => {
                    hole = Some(row);
                    continue;
                }
                Content::Tail => Key::Tail { parent: *parent },
                Content::Field { field, .. } if field.name.is_empty() => {
                    *anonymous += 1;
                    Key::Field { parent: *parent, name: "", anonymous: *anonymous }
                }
                Content::Field { field, .. } => {
                    Key::Field { parent: *parent, name: &field.name, anonymous: 0 }
                }
            };
            let index = *indices.entry(key).or_insert_with(|| {
                let after = last_within(&slots, previous, row);
                let new = slots.len();
                let next = slots[after].next.replace(new);
                slots.push(empty(next));
                new
            });
            slots[index].rows[column] = Some(row);
            slots[index].holes_before[column] = hole.take();
            parents.push((index, 0));
            previous = index;
        }
    }
    let in_order =
        std::iter::successors(slots[0].next, |&index| slots[index].next).map(|index| &slots[index]);
    let lines = in_order.flat_map(|slot| [slot.holes_before.clone(), slot.rows.clone()]);
    lines.filter(|rows| rows.iter().any(Option::is_some)).collect()
}

/// The slot after which `row` goes: `from`, or past the lines that are nested in it. Tail padding
/// also goes past the rest of its record.
fn last_within(slots: &[Slot], mut from: usize, row: &Row) -> usize {
    let least_depth = if matches!(row.content, Content::Tail) { row.depth } else { row.depth + 1 };
    while let Some(next) = slots[from].next
        && slots[next].rows.iter().flatten().any(|other| other.depth >= least_depth)
    {
        from = next;
    }
    from
}

fn variants<'a>(column: &Column<'a>) -> &'a [Variant] {
    column.layout.plain_variants()
}

/// An enum's variants, with their value in each column. Those that differ are always listed.
fn variant_lines(sheet: &Sheet, range: Range<usize>) -> Vec<Line> {
    let columns = &sheet.columns[range];
    let mut lines: Vec<Line> = Vec::new();
    let mut indices = FxHashMap::default();
    for (index, column) in columns.iter().enumerate() {
        for variant in variants(column) {
            let line = *indices.entry(&variant.name).or_insert_with(|| {
                lines.push(Line::new(LineKind::Field, &variant.name, vec![ABSENT.into(); columns.len()]));
                lines.len() - 1
            });
            lines[line].cells[index] = variant.value.to_string();
        }
    }
    let all = lines.len();
    let mut seen = 0;
    lines.retain_mut(|line| {
        seen += 1;
        line.differs = line.cells.iter().any(|cell| *cell != line.cells[0]);
        line.differs || sheet.drawing.expand || seen <= VARIANTS || all == VARIANTS + 1
    });
    if lines.len() < all {
        let more = format!("… {} more", all - lines.len());
        lines.push(Line::new(LineKind::Remark, more, vec![String::new(); columns.len()]));
    }
    lines
}
