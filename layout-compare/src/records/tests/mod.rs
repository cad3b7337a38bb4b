//! The comparison of Rust types with C types, on layouts written out in a small notation.

mod corners;
mod handles;
mod limits;
mod messages;
mod notation;
mod verdicts;
