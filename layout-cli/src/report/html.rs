//! Sheets as one page that needs no other file, no network and no script.

use std::fmt::{self, Display};
use std::io::{self, Write};

use super::byte_map::{self, ByteMap, Piece};
use super::grid::{Grid, LineKind};
use super::{Sheet, Standing, TypesByTarget, names};
use crate::output::{count, safe_lines};

const STYLE: &str = include_str!("page.css");
/// The number of `.c0`, `.c1`, … classes in the style sheet.
const COLOURS: usize = 10;

/// What a page says around its sheets.
pub struct Page<'a> {
    pub title: String,
    /// Sentences under the title.
    pub lead: Vec<String>,
    pub types_by_target: &'a TypesByTarget,
}

/// Text that stays text, in an element or in a quoted attribute. Everything that a user wrote
/// reaches the page through this.
struct Text<T>(T);

impl<T: Display> Display for Text<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = self.0.to_string();
        let text = safe_lines(&text);
        let mut rest = &*text;
        while let Some(at) = rest.find(['&', '<', '>', '"', '\'']) {
            write!(f, "{}&#{};", &rest[..at], rest.as_bytes()[at])?;
            rest = &rest[at + 1..];
        }
        f.write_str(rest)
    }
}

/// A sentence whose `quoted` parts are code.
struct Prose<'a>(&'a str);

impl Display for Prose<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.split('`').enumerate().try_for_each(|(index, part)| match index % 2 {
            0 => Text(part).fmt(f),
            _ => write!(f, "<code>{}</code>", Text(part)),
        })
    }
}

pub fn page(out: &mut impl Write, page: &Page, sheets: &[Sheet]) -> io::Result<()> {
    let title = Text(&page.title);
    writeln!(out, "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">")?;
    writeln!(out, r#"<meta name="viewport" content="width=device-width, initial-scale=1">"#)?;
    writeln!(
        out,
        r#"<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"#
    )?;
    writeln!(out, "<title>{title}</title>\n<style>\n{STYLE}</style>\n</head>\n<body>")?;
    if sheets.len() > 1 {
        writeln!(out, "<nav aria-label=\"Types\">")?;
        for (index, sheet) in sheets.iter().enumerate() {
            let class = if sheet.columns.len() > 1 { " class=\"differs\"" } else { "" };
            writeln!(out, "<a href=\"#t{index}\"{class}>{}</a>", Text(&sheet.columns[0].entry.name))?;
        }
        writeln!(out, "</nav>")?;
    }
    writeln!(out, "<main>\n<h1>{title}</h1>")?;
    for sentence in &page.lead {
        writeln!(out, "<p class=\"lead\">{}</p>", Prose(sentence))?;
    }
    gaps(out, page.types_by_target)?;
    for (index, sheet) in sheets.iter().enumerate() {
        section(out, index, sheet)?;
    }
    writeln!(out, "</main>\n</body>\n</html>")
}

/// A page travels without the standard error that went with it, so it lists what it lacks.
fn gaps(out: &mut impl Write, types_by_target: &TypesByTarget) -> io::Result<()> {
    let mut gaps = types_by_target.gaps();
    gaps.retain(|(standing, _)| *standing != Standing::Skipped);
    if gaps.is_empty() {
        return Ok(());
    }
    writeln!(
        out,
        "<details class=\"gaps\"><summary>{} could not be laid out</summary><ul>",
        count(gaps.len(), "type")
    )?;
    for (_, text) in &gaps {
        writeln!(out, "<li>{}</li>", Prose(text))?;
    }
    writeln!(out, "</ul></details>")
}

fn section(out: &mut impl Write, index: usize, sheet: &Sheet) -> io::Result<()> {
    write!(out, "<section id=\"t{index}\">\n<h2>{}", Text(&sheet.title))?;
    if let Some(place) = sheet.place() {
        write!(out, " <small>{}</small>", Text(place))?;
    }
    writeln!(out, "</h2>")?;
    let grid = if let [only] = sheet.columns.as_slice() {
        let size = only.layout.size;
        let align = only.layout.align;
        let targets = names::targets(&only.targets);
        writeln!(out, "<p><b>size {size}, align {align}</b> on {targets}{}</p>", only.padding("; "))?;
        Grid::single(sheet)
    } else {
        for (heading, meaning) in sheet.legend() {
            writeln!(out, "<p><b>{heading}</b> {}</p>", Text(meaning))?;
        }
        Grid::side_by_side(sheet, 0..sheet.columns.len())
    };
    for cause in &sheet.causes {
        let colon = if cause.fields.is_empty() { "" } else { ":" };
        let fields = Text(names::list(&cause.fields) + colon);
        writeln!(out, "<p class=\"cause\"><b>{fields}</b> {}</p>", Prose(&cause.message))?;
    }
    writeln!(out, "<div class=\"views\">")?;
    table(out, &grid, sheet.columns.len() == 1)?;
    if sheet.has_map(true) {
        map(out, sheet)?;
    }
    writeln!(out, "</div>")?;
    if let Some(omission) = sheet.omission() {
        writeln!(out, "<p>… {omission}</p>")?;
    }
    writeln!(out, "</section>")
}

fn table(out: &mut impl Write, grid: &Grid, is_numbers: bool) -> io::Result<()> {
    if grid.lines.is_empty() {
        return Ok(());
    }
    let [name, ty] = grid.name_headings();
    write!(out, "<table class=\"fields{}\">\n<tr><th>{name}</th>", if is_numbers { " numbers" } else { "" })?;
    grid.headings.iter().try_for_each(|heading| write!(out, "<th>{heading}</th>"))?;
    writeln!(out, "<th>{ty}</th></tr>")?;
    for line in &grid.lines {
        let kind = match line.kind {
            LineKind::Field => "field",
            LineKind::Padding => "padding",
            LineKind::Total => "total",
            LineKind::Remark => "remark",
        };
        let differs = if line.differs { " differs" } else { "" };
        let indent = "  ".repeat(line.depth);
        write!(out, "<tr class=\"{kind}{differs}\"><td>{indent}{}</td>", Text(&line.label))?;
        line.cells.iter().try_for_each(|cell| write!(out, "<td>{cell}</td>"))?;
        writeln!(out, "<td>{}</td></tr>", Text(&line.ty))?;
    }
    writeln!(out, "</table>")
}

fn map(out: &mut impl Write, sheet: &Sheet) -> io::Result<()> {
    let map = ByteMap::new(&sheet.columns);
    let layouts = 0..sheet.columns.len();
    writeln!(out, "<table class=\"map\">")?;
    if layouts.len() > 1 {
        let headings: String =
            layouts.clone().map(|index| format!("<th>{}</th>", sheet.heading(index))).collect();
        writeln!(out, "<tr><th></th>{headings}</tr>")?;
    }
    // A field keeps its colour in every layout, and neighbours get different ones.
    let mut colours = rustc_hash::FxHashMap::default();
    for segment in sheet.columns.iter().flat_map(|column| byte_map::segments(&column.rows)) {
        let next = colours.len() % COLOURS;
        colours.entry(segment.label()).or_insert(next);
    }
    for line in map.lines() {
        let byte_map::Line::Bytes { start } = line else {
            writeln!(out, "<tr><th>⋮</th></tr>")?;
            continue;
        };
        write!(out, "<tr><th>{start}</th>")?;
        for layout in layouts.clone() {
            write!(out, "<td><div>")?;
            for Piece { bytes, segment } in map.pieces(layout, start) {
                write!(out, "<span class=\"w{} ", bytes.end - bytes.start)?;
                let Some(segment) = segment else {
                    write!(out, "pad\" title=\"padding\"></span>")?;
                    continue;
                };
                let label = segment.label();
                let more = if bytes.start > segment.bytes.start { " more" } else { "" };
                write!(
                    out,
                    "c{}{more}\" title=\"{2} {:?}\">{2}</span>",
                    colours[&label],
                    segment.bytes,
                    Text(&label)
                )?;
            }
            write!(out, "</div></td>")?;
        }
        writeln!(out, "</tr>")?;
    }
    if map.omitted > 0 {
        writeln!(out, "<tr><th>⋮</th><td>{} more</td></tr>", count(map.omitted, "byte"))?;
    }
    writeln!(out, "</table>")
}
