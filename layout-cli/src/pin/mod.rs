//! Pin files on disk.

mod store;

pub use layout_model::pins::{Pins, TargetPins};
pub use store::{differences, read_existing, write_atomically};
