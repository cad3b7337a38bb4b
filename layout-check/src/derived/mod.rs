//! What the derive's generated code runs, in rustc's constant evaluator.
//!
//! Each type has one [`Shape`], built from its fields' shapes and rustc's real numbers. Building
//! it also checks it. A shape remembers on which targets it is sure to be laid out as it is here,
//! so most checks are one bit test; the others walk the shape (`node`, `side`, `checks`).

mod checks;
mod claim;
mod describe;
pub mod encoding;
mod facts;
mod hint;
mod message;
mod node;
mod query;
mod shape;
mod side;
mod this_build;
mod tight;
mod verdict;

pub use claim::{Claim, NO_CLAIMS, Offset, Pin, Targets};
pub use describe::{asserted, modelled_record, record};
pub use hint::{Hint, Length, NO_HINTS};
pub use query::{Compiler, Layout, LayoutError, layout_on};
pub use shape::Shape;
pub use tight::tight;
pub use verdict::{Cursor, at, faulty};
