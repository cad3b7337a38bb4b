//! Memory dumps, read as typed values.
//!
//! A value is read only when it is printed, so neither the dump nor its values are ever whole in
//! memory.

mod file;
mod json;
mod text;
mod value;

use std::cell::Cell;

use crate::limits::REPORT_DEPTH;
use anyhow::{Result, bail, ensure};

pub use file::Dump;
pub use text::print;

use self::value::{Reader, Region};
use crate::output::count;
use crate::query::Laid;

/// Values of one type, one after another, that a dump is known to be long enough for.
pub struct Records<'a> {
    laid: Laid,
    reader: Reader<'a>,
    start: u64,
    count: u64,
    /// Whether no limit applies.
    all: bool,
    cut_short: Cell<bool>,
}

impl<'a> Records<'a> {
    pub fn new(dump: &'a Dump, laid: Laid, wanted: u64, all: bool) -> Result<Self> {
        let name = &laid.name;
        let target = laid.target;
        let size = laid.layout.size.bytes();
        ensure!(size > 0, "`{name}` has no bytes on {target}, so there is nothing to decode");
        let start = dump.start();
        let needed = u128::from(size) * u128::from(wanted);
        let len = dump.len_up_to(needed)?;
        let end = u128::from(start) + needed;
        if u128::from(len) < end {
            let what =
                if wanted == 1 { format!("`{name}` needs") } else { format!("{wanted} of `{name}` need") };
            let from = if start > 0 { format!(" from offset {start}") } else { String::new() };
            let fits = len.saturating_sub(start) / size;
            let advice = if fits > 0 { format!("; `--count {fits}` fits") } else { String::new() };
            let short = count(end - u128::from(len), "byte");
            let needed = count(needed, "byte");
            let has = count(len, "byte");
            bail!("{dump} is {short} too short: {what} {needed}{from} on {target}, and it has {has}{advice}");
        }
        Ok(Self {
            reader: Reader::new(dump, target),
            laid,
            start,
            count: wanted,
            all,
            cut_short: Cell::new(false),
        })
    }

    /// Whether a limit has kept some value from being printed.
    pub fn were_cut_short(&self) -> bool {
        self.cut_short.get()
    }

    fn places(&self) -> impl Iterator<Item = Region<'_>> {
        let layout = &self.laid.layout;
        (0..self.count).map(|index| Region::new(layout, self.start + index * layout.size.bytes()))
    }

    /// A fresh allowance for one record.
    fn budget(&self, elements: u64, values: u64) -> Budget {
        let limit = |limit| if self.all { u64::MAX } else { limit };
        Budget {
            elements: limit(elements),
            depth: limit(REPORT_DEPTH as u64),
            values: Cell::new(limit(values)),
            exceeded: Cell::new(false),
        }
    }
}

/// How much more of one record may be printed. Its own fields are free.
struct Budget {
    /// For each array.
    elements: u64,
    depth: u64,
    values: Cell<u64>,
    exceeded: Cell<bool>,
}

impl Budget {
    /// How many of an array's `len` elements to print.
    fn take_elements(&self, len: u64) -> u64 {
        let taken = len.min(self.elements).min(self.values.get());
        self.spend(taken, taken < len);
        taken
    }

    /// Whether to print the fields of a record that lies `depth` levels down.
    fn take_fields(&self, fields: usize, depth: usize) -> bool {
        let cost = if depth == 0 { 0 } else { fields as u64 };
        let fits = cost <= self.values.get() && depth as u64 <= self.depth;
        self.spend(if fits { cost } else { 0 }, !fits);
        fits
    }

    fn spend(&self, values: u64, exceeded: bool) {
        self.values.set(self.values.get() - values);
        self.exceeded.set(self.exceeded.get() || exceeded);
    }
}
