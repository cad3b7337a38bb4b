//! The answers as text.

use std::io::{self, Write};

use super::answer::{Answer, At, CastTo, Row};
use crate::output::style::{FAINT, HEADING, PADDING, TARGET};
use crate::output::{self, Cell, Table, count, safe};

pub fn print(answers: &[Answer]) -> io::Result<()> {
    let mut out = output::stdout();
    for (index, answer) in answers.iter().enumerate() {
        let gap = if index == 0 { "" } else { "\n" };
        writeln!(
            out,
            "{gap}{HEADING}{}{HEADING:#} on {TARGET}{}{TARGET:#}",
            answer.ty,
            safe(&answer.target)
        )?;
        let mut table = Table::default();
        for (label, text) in facts(answer) {
            table.row([Cell::new(label).style(FAINT), Cell::new(text)]);
        }
        table.write(&mut out, 2)?;
        if !answer.rows.is_empty() {
            writeln!(out)?;
            fields(&answer.rows).write(&mut out, 2)?;
        }
    }
    out.flush()
}

fn facts(answer: &Answer) -> Vec<(&'static str, String)> {
    let scale = if answer.scalable { "vscale x " } else { "" };
    let mut facts = vec![
        ("size", format!("{scale}{}", count(answer.size_in_bits, "bit"))),
        ("store size", format!("{scale}{}", count(answer.store_size, "byte"))),
        ("alloc size", format!("{scale}{}", count(answer.alloc_size, "byte"))),
        ("alignment", format!("{} (preferred {})", answer.abi_align, answer.pref_align)),
    ];
    facts.extend(answer.value_type.clone().map(|name| ("value type", name)));
    facts.extend(answer.gep_offset.map(|offset| ("gep offset", offset.to_string())));
    facts.extend(answer.at.iter().flat_map(at));
    facts.extend(answer.cast.iter().flat_map(cast));
    facts
}

fn at(at: &At) -> [(&'static str, String); 2] {
    let indices: Vec<_> = at.indices.iter().map(i64::to_string).collect();
    let holder = match &at.part {
        None => "outside the type".into(),
        Some(part) => {
            let path = if part.path.is_empty() { String::new() } else { format!("part {}: ", part.path) };
            format!("{}byte {} of {path}{}", if part.padding { "padding, " } else { "" }, part.byte, part.ty)
        }
    };
    [
        ("at", format!("{} is {holder}", at.offset)),
        ("indices", format!("{}, remainder {}", indices.join(","), at.remainder)),
    ]
}

fn cast(cast: &CastTo) -> Vec<(&'static str, String)> {
    let instruction = match (cast.signed, cast.unsigned) {
        (Some(signed), Some(unsigned)) if signed != unsigned => {
            format!("{signed} if signed, else {unsigned}")
        }
        (signed, _) => signed.unwrap_or("impossible").into(),
    };
    let copy = if cast.plain_copy { " (a plain copy)" } else { "" };
    let mut facts = vec![("cast", format!("to {}: {instruction}{copy}", cast.ty))];
    facts.extend(cast.through_memory.clone().map(|how| ("in memory", how)));
    facts.push(("structure", cast.difference.clone().unwrap_or_else(|| "the same".into())));
    facts
}

fn fields(rows: &[Row]) -> Table {
    let mut table = Table::default();
    let numbers = ["field", "offset", "size"].map(|heading| Cell::new(heading).right());
    table.row(numbers.into_iter().chain([Cell::new("type")]).map(|cell| cell.style(HEADING)));
    for row in rows {
        let (index, ty) = match &row.field {
            Some((index, ty)) => (Cell::new(index), Cell::new(ty)),
            None => (Cell::default(), Cell::new("(padding)").style(PADDING)),
        };
        table.row([index.right(), Cell::new(row.offset).right(), Cell::new(row.size).right(), ty]);
    }
    table
}
