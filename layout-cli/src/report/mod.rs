//! What `show` and `diff` print.
//!
//! A [`TypesByTarget`] holds one source's types on every target. Each type becomes a [`Sheet`]: its
//! distinct layouts side by side, as a table and as byte maps. `text` and `html` draw sheets.

mod byte_map;
pub mod cause;
mod grid;
pub mod html;
pub mod json;
pub mod llvm;
pub mod names;
pub mod rows;
mod shape;
mod sheet;
pub mod text;
mod types_by_target;

pub use sheet::{Column, Drawing, Sameness, Sheet};
pub use types_by_target::{Standing, Subject, TypesByTarget};

/// The formats of `diff`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Html,
}
