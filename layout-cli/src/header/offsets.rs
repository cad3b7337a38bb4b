//! Field offsets in very large records.
//!
//! libclang walks a whole record, nested ones included, each time it is asked for one offset. That
//! is quadratic in the fields and exponential in shared nesting. Such records are asked about in C
//! instead, with `offsetof`, in one more parse.

use std::fmt::Write;

use anyhow::{Context, Result};
use rustc_hash::FxHashMap;

use super::invocation::Invocation;

/// Above this many visits for one record, another parse is the cheaper way.
pub const MOST_VISITS: u64 = 2_000_000;

#[derive(Default)]
pub struct Offsets {
    /// By a record's spelling and a field's name.
    known: FxHashMap<(String, String), u64>,
    asked: Vec<(String, String)>,
}

impl Offsets {
    /// An offset in bytes. One that is not known yet is given as 0, until [`Self::settle`].
    pub fn get(&mut self, record: &str, field: &str) -> u64 {
        let key = (record.to_owned(), field.to_owned());
        self.known.get(&key).copied().unwrap_or_else(|| {
            self.asked.push(key);
            0
        })
    }

    /// Finds the offsets that were not known. If there were any, what used them must be done again.
    pub fn settle(&mut self, invocation: &Invocation) -> Result<bool> {
        if self.asked.is_empty() {
            return Ok(false);
        }
        let mut source = String::new();
        let mut enumerators = String::new();
        for (index, (record, field)) in self.asked.iter().enumerate() {
            // These are identifiers that clang gave us. A later macro may have taken the name.
            let tag = record.rsplit([' ', ':']).next().unwrap_or(record);
            writeln!(source, "#undef {tag}\n#undef {field}")?;
            writeln!(enumerators, "target_layout_offset_{index} = __builtin_offsetof({record}, {field}),")?;
        }
        // A fixed type keeps a large offset whole where an enum is an `int`.
        let unit = invocation.parse(&format!("{source}enum : unsigned long long {{\n{enumerators}}};\n"))?;
        let answers = unit.root().children().pop().context("clang gave no offsets")?.children();
        anyhow::ensure!(answers.len() == self.asked.len(), "clang gave too few offsets");
        let answers = answers.into_iter().map(|answer| answer.enumerator_value(false) as u64);
        self.known.extend(self.asked.drain(..).zip(answers));
        Ok(true)
    }
}
