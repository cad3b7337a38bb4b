//! What `show` and `diff` print.
//!
//! A [`Survey`] holds one source's types on every target. Each type becomes a [`Sheet`]: its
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
mod survey;
pub mod text;

pub use sheet::{Column, Drawing, Sameness, Sheet};
pub use survey::{Standing, Subject, Survey};

/// The formats of `diff`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Html,
}
