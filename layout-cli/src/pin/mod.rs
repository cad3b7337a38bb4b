//! `pin`: `measure` asks clang about each target, `digests` finds the package's own headers, and
//! `store` has the file on disk.

mod digests;
mod measure;
mod store;

pub use digests::real_path;
pub use measure::{Measured, Request, measure};
pub use store::{Existing, write_atomically};
