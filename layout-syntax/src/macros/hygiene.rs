//! Which macro wrote a token. That decides its edition, and where it looks for other macros.

use std::cell::RefCell;

use crate::host::Edition;
use crate::tokens::{CrateId, Mark};

/// What a macro's definition gives to the tokens that it writes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Origin {
    pub krate: CrateId,
    pub edition: Edition,
    pub local_inner_macros: bool,
}

/// The origin of every mark but [`Mark::SOURCE`].
#[derive(Default)]
pub struct Origins(RefCell<Vec<Origin>>);

impl Origins {
    /// Makes `count` marks that no token has yet, and gives the first.
    pub(super) fn add(&self, origin: Origin, count: usize) -> Mark {
        let mut all = self.0.borrow_mut();
        let first = all.len();
        all.resize(first + count, origin);
        Mark(first as u32 + 1)
    }

    pub fn of(&self, mark: Mark) -> Option<Origin> {
        let index = (mark.0 as usize).checked_sub(1)?;
        self.0.borrow().get(index).copied()
    }

    /// The edition of a token in a crate whose own source is of edition `of_source`.
    pub fn edition(&self, mark: Mark, of_source: Edition) -> Edition {
        self.of(mark).map_or(of_source, |origin| origin.edition)
    }
}
