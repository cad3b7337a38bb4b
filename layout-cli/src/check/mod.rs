//! `check`: reads both sides for each target, has `layout_compare` compare them, and prints the result.
//!
//! `report` is that result as JSON has it, with `tally` for its counts and `nearest` for names to suggest.
//! `text` and `github` print it for people. `accept` records its findings as known.

mod accept;
pub mod github;
mod nearest;
mod report;
mod run;
mod stories;
mod tally;
pub mod text;

pub use self::report::{Counts, Difference, Note, Report, Site};
pub use self::run::{Format, compare_with, conclude, run};
pub use self::stories::{grouped, name_targets};
