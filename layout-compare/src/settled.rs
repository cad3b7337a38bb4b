//! What one comparison of a single type leaves for the next. Types point to one another, so without this
//! each type's comparison would follow the pointers through all the others.

use layout_model::PointeeId;
use layout_model::collections::{Map, Set};

use crate::difference::Found;
use crate::{Level, Report, State};

/// The pointees of two pointers, Rust's and C's, and whether Rust's is a reference.
pub(crate) type Pointees = (PointeeId, PointeeId, bool);

/// It holds for one interface of C's and one set of rules. Rust's list of pointees may only grow.
#[derive(Default)]
pub struct Settled {
    /// Those behind which nothing fails.
    pub(crate) pairs: Set<Pointees>,
    /// How many of Rust's first pointees no rule is about.
    pub(crate) without_rules: usize,
}

impl Settled {
    /// Keeps what a comparison found, if all of it passed. A pair on a cycle is only as good as the rest of that.
    pub(crate) fn keep(&mut self, found: Map<Pointees, Found>, report: &Report, is_strict: bool) {
        let fails = |level: Level| is_strict || level.fails();
        let has_passed = report.outcomes.iter().all(|outcome| matches!(outcome.state, State::Equal))
            && !found.values().flatten().any(|difference| fails(difference.level()));
        if has_passed {
            self.pairs.extend(found.keys().copied());
        }
    }
}
