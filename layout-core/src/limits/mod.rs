//! Every limit on size, nesting and expansion. `docs/limits.md` lists them for users.

mod engine;
mod types;

pub use engine::*;
pub use types::*;
