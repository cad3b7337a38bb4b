//! Every limit on size, nesting and expansion. `docs/limits.md` lists them for users.

mod types;

pub use types::*;
