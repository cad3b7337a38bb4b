//! The checks that the macros make, in the macro itself or else in rustc's constant evaluator.
//!
//! A type arrives as a [`Shape`]: a description that the macro wrote (`encoding`), in which each part
//! that only rustc can see is the shape of that part's own type. `node` moves through both alike,
//! `side` lays a node out, and `checks` holds it against each claim.

mod checks;
mod claim;
mod confirm;
pub mod encoding;
mod message;
mod node;
mod query;
mod shape;
mod side;
mod this_build;
mod verdict;
mod written_as;

pub use checks::{Compilers, check_claim};
pub use claim::{Claim, LaidOut, Offset, Targets};
pub use confirm::confirm;
pub use message::{Fault, Message, Site};
pub use query::{Compiler, Layout, LayoutError, layout_on};
pub use shape::{Shape, mix};
pub use verdict::{Cursor, asserted, at, described, faulty, unless_reported};
pub use written_as::{Length, Slot, WrittenAs};
