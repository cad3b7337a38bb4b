//! Text in columns.

use std::io::{self, Write};

use anstyle::Style;

use super::{safe, width};

/// A cell wider than this pushes the rest of its own row aside instead of widening the column.
const WIDEST_COLUMN: usize = 48;
const GUTTER: usize = 2;

/// Rows of cells, printed with their columns lined up.
#[derive(Default)]
pub struct Table {
    rows: Vec<Vec<Cell>>,
}

/// One cell. Its text is made safe for a terminal.
#[derive(Clone, Default)]
pub struct Cell {
    text: String,
    style: Style,
    right: bool,
}

impl Cell {
    pub fn new(text: impl ToString) -> Self {
        let mut text = text.to_string();
        if let std::borrow::Cow::Owned(spelled_out) = safe(&text) {
            text = spelled_out;
        }
        Self { text, ..Self::default() }
    }

    pub fn style(self, style: Style) -> Self {
        Self { style, ..self }
    }

    /// Aligned to the right, as numbers are.
    pub fn right(self) -> Self {
        Self { right: true, ..self }
    }
}

impl Table {
    pub fn row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        self.rows.push(cells.into_iter().collect());
    }

    /// Prints each row after `indent` spaces, with no spaces at its end. Empty columns take no room.
    pub fn write(&self, out: &mut impl Write, indent: usize) -> io::Result<()> {
        let mut widths = vec![0; self.rows.iter().map(Vec::len).max().unwrap_or(0)];
        for row in &self.rows {
            for (column, cell) in widths.iter_mut().zip(row) {
                let own = width(&cell.text);
                *column = (*column).max(if own > WIDEST_COLUMN { 1 } else { own });
            }
        }
        // Formatting a style costs more than the rest of a cell, and a table has few.
        let mut escapes: Vec<(Style, String, String)> = Vec::new();
        let mut line = String::new();
        for row in &self.rows {
            let mut owed = indent;
            for (Cell { text, style, right }, &column) in row.iter().zip(&widths) {
                if text.is_empty() {
                    owed += if column > 0 { column + GUTTER } else { 0 };
                    continue;
                }
                let known = escapes.iter().position(|(known, ..)| known == style).unwrap_or_else(|| {
                    escapes.push((*style, format!("{style}"), format!("{style:#}")));
                    escapes.len() - 1
                });
                let (_, on, off) = &escapes[known];
                let slack = column.saturating_sub(width(text));
                line.extend(std::iter::repeat_n(' ', owed + if *right { slack } else { 0 }));
                line.extend([on.as_str(), text, off]);
                owed = if *right { GUTTER } else { slack + GUTTER };
            }
            line.push('\n');
            out.write_all(line.as_bytes())?;
            line.clear();
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_line_up_by_width_on_screen() {
        let mut table = Table::default();
        table.row([Cell::new("幅"), Cell::new(""), Cell::new(8).right(), Cell::new("")]);
        table.row([Cell::new("abc"), Cell::new(""), Cell::new(16).right(), Cell::new("x")]);
        let mut text = Vec::new();
        table.write(&mut text, 1).unwrap();
        assert_eq!(String::from_utf8_lossy(&text), " 幅    8\n abc  16  x\n");
    }
}
