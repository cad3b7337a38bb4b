//! Types built at run time, their layouts, and pin files. Internal to `target-layout`.
//!
//! A [`Type`] goes through an [`Engine`] to become a [`Layout`]. A C header's types arrive as
//! [`Layout`]s directly. Nothing here carries a stability promise.

#![doc(hidden)]
#![forbid(unsafe_code)]
#![allow(missing_docs)]

#[cfg(feature = "address")]
mod address;
mod catalog;
mod comparison;
mod engine;
mod layout;
pub mod limits;
pub mod pins;
mod ty;

pub use catalog::{Catalog, Entry, Unread, Unresolved, UnresolvedKind};
pub use comparison::{Flattened, Workspace};
pub use engine::{Engine, LayoutError};
pub use layout::{BitField, Field, Layout, LayoutKind, Place};
pub use ty::{Member, Tag, Type, TypeKind, Variant};
