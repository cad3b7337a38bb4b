//! What a crate or a header declares beyond layouts, and its comparison. The program and the macro share it.
//!
//! Each side is an [`Interface`]: [`Item`]s, whose types are [`Form`]s. `partners` finds each Rust
//! item's C item, and `compare` judges the pair, with what `abi` knows of the target.

mod abi;
mod compare;
mod enumerators;
mod exceptions;
mod form;
mod item;
mod partners;
mod value;

pub use abi::Abi;
pub use compare::{Finding, Outcome, Severity, Verdict, check};
pub use exceptions::{Exception, names_path};
pub use form::{Form, FormId, FormKind, Grouping, Part, Signature};
pub use item::{Body, Declaration, Interface, Item, ItemKind, Linkage};
pub use value::{Number, TextEnd, Value};
