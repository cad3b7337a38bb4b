//! Types built at run time, their layouts, and pin files. Internal to `target-layout`.
//!
//! A [`Type`] goes through an [`Engine`] to become a [`Layout`]. A C header's types arrive as
//! [`Layout`]s directly. A [`Lowering`] makes IR types of either, and a
//! [`Description`] is what the checks read.

#![doc(hidden)]
#![forbid(unsafe_code)]
#![allow(missing_docs)]

#[cfg(feature = "program")]
mod address;
mod catalog;
mod comparison;
mod description;
mod engine;
pub mod interface;
mod layout;
pub mod limits;
mod lower;
mod ty;

pub use catalog::{Catalog, Entry, SystemHeaders, Unread, Unresolved, UnresolvedKind};
pub use comparison::{Flattened, Workspace};
pub use description::{Description, Encoder, NodeId};
pub use engine::{Engine, LayoutError};
pub use layout::{BitField, Field, Layout, LayoutKind, Place};
pub use lower::{Lowered, Lowering};
pub use ty::{Member, Reprs, Tag, Type, TypeId, TypeKind, Types, Variant};
