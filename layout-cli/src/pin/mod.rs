//! Makes pin files, which `layout_syntax::pins` reads.

mod render;
mod store;

pub use render::{Pins, TargetPins};
pub use store::{differences, read_existing, write_atomically};
