//! Every limit on size, nesting and expansion. `docs/limits.md` lists them for users.

mod compare;
mod engine;
mod reports;
mod rust_source;
mod types;

pub use compare::*;
pub use engine::*;
pub use reports::*;
pub use rust_source::*;
pub use types::*;
