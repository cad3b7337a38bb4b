//! Pin files on disk.

mod measure;
mod store;

pub use measure::measure;
pub use store::{differences, read_existing, write_atomically};
