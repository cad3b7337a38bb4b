//! Compares two layouts: their sizes, their alignments, and each member's offset, size and kind.
//!
//! Members are matched by name (`namesakes`) and then by their bytes (`matching`), and each pair is
//! compared as two values (`values`). What is left over must account for the same bytes
//! (`leftovers`, `unions`). Whatever passes by its bytes alone is then proved scalar by scalar, or
//! is a warning (`facing`, `filler`). `members` runs these, and puts causes before their effects.
//!
//! Here "ours" is Rust's and "theirs" is C's.

mod facing;
mod fault;
mod filler;
mod leftovers;
mod matching;
mod members;
mod namesakes;
#[cfg(test)]
mod tests;
mod unions;
mod values;

use std::cell::{Cell, RefCell};

use layout_model::collections::{Map, sort_by_key};
use layout_model::{Field, Layout};

pub(crate) use self::fault::Fault;
pub(crate) use self::filler::{is_filler, is_handle, is_opaque_handle, says_it_is_a_handle};
use crate::Cause;
use crate::limits::COMPARE_STEPS;

/// What is most wrong with two types: a mismatch before a warning, and then the earliest.
type Worst<'a> = Option<Fault<'a>>;

/// Compares any number of layouts, and each nested pair only once.
#[derive(Default)]
pub(crate) struct LayoutComparer<'a> {
    /// By the addresses of the two layouts.
    known: RefCell<Map<(usize, usize), Worst<'a>>>,
    steps: Cell<u64>,
}

impl<'a> LayoutComparer<'a> {
    /// Every difference between two types: the first cause, what follows from it, then warnings.
    pub fn compare(&self, ours: &'a Layout, theirs: &'a Layout) -> Vec<Fault<'a>> {
        self.steps.set(0);
        let are_records = ours.is_record() && theirs.is_record();
        let mut faults =
            if are_records { self.members(ours, theirs) } else { Vec::from_iter(self.value(ours, theirs)) };
        if ours.align != theirs.align {
            faults.push(Fault::new(Cause::Align, ours, theirs));
        }
        if are_records && ours.size != theirs.size {
            faults.push(Fault::new(Cause::Size, ours, theirs));
        }
        if self.has_given_up() {
            return vec![Fault::new(Cause::TooComplex, ours, theirs)];
        }
        sort_by_key(&mut faults, Fault::rank);
        faults
    }

    /// Counts one step, and says whether the limit allows it. Past the limit every search ends at
    /// once, and what it gave is thrown away.
    fn step(&self) -> bool {
        self.steps.set(self.steps.get() + 1);
        !self.has_given_up()
    }

    fn has_given_up(&self) -> bool {
        self.steps.get() > COMPARE_STEPS
    }

    /// A record's fields, each counted as a step.
    fn fields_of(&self, record: &'a Layout) -> impl Iterator<Item = &'a Field> {
        record.fields().iter().take_while(|_| self.step())
    }
}
