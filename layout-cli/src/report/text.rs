//! Sheets on a terminal.

use std::io::{self, Write};
use std::ops::Range;

use unicode_width::UnicodeWidthChar;

use super::byte_map::{self, ByteMap, LINE_BYTES, Piece};
use super::grid::{Grid, Line, LineKind};
use super::{Sheet, names};
use crate::output::style::{BAD, FAINT, HEADING, NOTE, PADDING, PLAIN, TARGET};
use crate::output::{Cell, Table, count, safe, width};

/// How many layouts one table and one byte map hold, so that they fit a terminal.
const TABLE_COLUMNS: usize = 6;
const MAP_COLUMNS: usize = 2;
const BYTE_WIDTH: usize = 4;
const MAP_WIDTH: usize = BYTE_WIDTH * LINE_BYTES as usize;
const MAP_GUTTER: usize = 3;

/// Draws one type, and a blank line after it.
pub fn sheet(out: &mut impl Write, sheet: &Sheet) -> io::Result<()> {
    write!(out, "{HEADING}{}{HEADING:#}", safe(&sheet.title))?;
    if let Some(place) = sheet.place() {
        write!(out, "  {FAINT}{}{FAINT:#}", safe(&place.to_string()))?;
    }
    writeln!(out)?;
    if let [only] = sheet.columns.as_slice() {
        let size = only.layout.size;
        let align = only.layout.align;
        let targets = names::targets(&only.targets);
        writeln!(out, "  size {size}, align {align} on {TARGET}{targets}{TARGET:#}{}", only.padding("; "))?;
        single(out, Grid::single(sheet))?;
    } else {
        let mut legend = Table::default();
        for (heading, meaning) in sheet.legend() {
            legend.row([Cell::new(heading).style(TARGET), Cell::new(meaning).style(FAINT)]);
        }
        legend.write(out, 2)?;
        for columns in chunks(sheet.columns.len(), TABLE_COLUMNS) {
            side_by_side(out, Grid::side_by_side(sheet, columns))?;
        }
    }
    if let Some(omission) = sheet.omission() {
        writeln!(out, "  {FAINT}… {omission}{FAINT:#}")?;
    }
    if sheet.has_map((2..=TABLE_COLUMNS).contains(&sheet.columns.len())) {
        for columns in chunks(sheet.columns.len(), MAP_COLUMNS) {
            map(out, sheet, columns)?;
        }
    }
    if !sheet.causes.is_empty() {
        writeln!(out)?;
        causes(out, sheet)?;
    }
    writeln!(out)
}

/// One line a cause: where, then why.
pub fn causes(out: &mut impl Write, sheet: &Sheet) -> io::Result<()> {
    for cause in &sheet.causes {
        write!(out, "  {NOTE}cause{NOTE:#}")?;
        if !cause.fields.is_empty() {
            write!(out, " at {HEADING}{}{HEADING:#}", safe(&names::list(&cause.fields)))?;
        }
        writeln!(out, ": {}", safe(&cause.message))?;
    }
    Ok(())
}

/// Splits `0..len` evenly into runs of at most `most`.
fn chunks(len: usize, most: usize) -> impl Iterator<Item = Range<usize>> {
    let size = len.div_ceil(len.div_ceil(most));
    (0..len).step_by(size).map(move |start| start..len.min(start + size))
}

fn label(line: &Line) -> Cell {
    Cell::new(format_args!("{:indent$}{}", "", line.label, indent = 2 * line.depth)).style(style_of(line))
}

fn style_of(line: &Line) -> anstyle::Style {
    match line.kind {
        _ if line.differs => BAD,
        LineKind::Field => PLAIN,
        LineKind::Padding => PADDING,
        LineKind::Total => HEADING,
        LineKind::Remark => FAINT,
    }
}

fn single(out: &mut impl Write, grid: Grid) -> io::Result<()> {
    if grid.lines.is_empty() {
        return Ok(());
    }
    let mut table = Table::default();
    let numbers = grid.headings.iter().map(|heading| Cell::new(heading).right());
    table.row(numbers.chain(grid.name_headings().map(Cell::new)).map(|cell| cell.style(FAINT)));
    for line in &grid.lines {
        let numbers = line.cells.iter().map(|cell| Cell::new(cell).style(style_of(line)).right());
        table.row(numbers.chain([label(line), Cell::new(&line.ty).style(FAINT)]));
    }
    writeln!(out)?;
    table.write(out, 2)
}

fn side_by_side(out: &mut impl Write, grid: Grid) -> io::Result<()> {
    let mut table = Table::default();
    let [name, ty] = grid.name_headings().map(|heading| Cell::new(heading).style(FAINT));
    let targets = grid.headings.iter().map(|heading| Cell::new(heading).style(TARGET));
    table.row([Cell::new(" "), name].into_iter().chain(targets).chain([ty]));
    for line in &grid.lines {
        let mark = Cell::new(if line.differs { ">" } else { "" }).style(BAD);
        let cells = line.cells.iter().map(|cell| Cell::new(cell).style(style_of(line)));
        table.row([mark, label(line)].into_iter().chain(cells).chain([Cell::new(&line.ty).style(FAINT)]));
    }
    writeln!(out)?;
    table.write(out, 2)
}

fn map(out: &mut impl Write, sheet: &Sheet, columns: Range<usize>) -> io::Result<()> {
    let shown = &sheet.columns[columns.clone()];
    let map = ByteMap::new(shown);
    let digits = shown.iter().map(|column| column.layout.size.to_string().len()).max().unwrap_or(0).max(3);
    writeln!(out)?;
    if sheet.columns.len() > 1 {
        let headings =
            columns.map(|index| format!("{:1$} ", sheet.heading(index), MAP_WIDTH + MAP_GUTTER - 1));
        writeln!(out, "  {:digits$}  {TARGET}{}{TARGET:#}", "", headings.collect::<String>().trim_end())?;
    }
    for line in map.lines() {
        let byte_map::Line::Bytes { start } = line else {
            writeln!(out, "  {FAINT}{:>digits$}{FAINT:#}", "⋮")?;
            continue;
        };
        write!(out, "  {FAINT}{start:digits$}{FAINT:#}")?;
        let mut owed = 2;
        for layout in 0..shown.len() {
            let mut room = MAP_WIDTH + MAP_GUTTER;
            for piece in map.pieces(layout, start) {
                write!(out, "{:1$}", "", std::mem::take(&mut owed))?;
                room -= draw(out, &piece)?;
            }
            owed += room;
        }
        writeln!(out)?;
    }
    if map.omitted > 0 {
        writeln!(out, "  {FAINT}{:>digits$}  {} more{FAINT:#}", "⋮", count(map.omitted, "byte"))?;
    }
    Ok(())
}

/// Draws `[name────]`, open at either end that goes on in another line. Returns its width.
fn draw(out: &mut impl Write, piece: &Piece) -> io::Result<usize> {
    let columns = BYTE_WIDTH * (piece.bytes.end - piece.bytes.start) as usize;
    let Some(segment) = piece.segment else {
        write!(out, "{PADDING}{}{PADDING:#}", "·".repeat(columns))?;
        return Ok(columns);
    };
    let starts_here = piece.bytes.start == segment.bytes.start;
    let open = if starts_here { "[" } else { "" };
    let close = if piece.bytes.end == segment.bytes.end { "]" } else { "" };
    let room = columns - open.len() - close.len();
    let name = if starts_here { fitted(&safe(&segment.label()), room) } else { String::new() };
    let rule = "─".repeat(room.saturating_sub(width(&name)));
    write!(out, "{FAINT}{open}{FAINT:#}{name}{FAINT}{rule}{close}{FAINT:#}")?;
    Ok(columns)
}

/// `name` in at most `room` columns.
fn fitted(name: &str, room: usize) -> String {
    if width(name) <= room {
        return name.into();
    }
    let mut used = 1;
    let fits = |c: &char| {
        used += c.width().unwrap_or(0);
        used <= room
    };
    name.chars().take_while(fits).chain(['…']).collect()
}
