//! Types built at run time, and their layouts: what the command line and the module attribute use.
//!
//! A [`Type`] goes through an [`Engine`] to become a [`Layout`]. A C header's types arrive as
//! [`Layout`]s directly. Nothing here carries a stability promise.

mod catalog;
mod engine;
mod layout;
mod ty;

pub use catalog::{Catalog, Entry, Unresolved, UnresolvedKind};
pub use engine::{Engine, LayoutError};
pub use layout::{BitField, Field, Layout, LayoutKind, Place};
pub use ty::{Member, Tag, Type, TypeKind, Variant};
