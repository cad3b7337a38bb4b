//! The data that every part of `target-layout` shares. It compares nothing. Internal to
//! `target-layout`: no stability promise.
//!
//! | term | meaning |
//! |---|---|
//! | [`Type`] | a Rust type with its names, constants and `cfg`s resolved. It has no numbers yet |
//! | [`Layout`] | a type with its size, alignment and offsets on one target. The [`Engine`] makes one of a `Type`; C's come from libclang or a pin file |
//! | [`Item`] | something with a name that both languages can declare: a type, function, static, constant or alias |
//! | [`Interface`] | the items of one crate or one set of headers on one target, and what their pointers point to |
//! | [`Description`] | a `Type` as bytes, which generated code carries for the checks that run in `const` |
//! | [`Lowering`] | layouts as LLVM's IR types |
//!
//! ```
//! use layout_core::{Target, scalar::Scalar};
//! use layout_model::{Engine, Member, Reprs, TypeKind, Types};
//!
//! // #[repr(C)] struct Packet { tag: u8, stamp: u64 }
//! let mut types = Types::default();
//! let byte = types.add("u8", TypeKind::Scalar(Scalar::U8), None);
//! let word = types.add("u64", TypeKind::Scalar(Scalar::U64), None);
//! let members = vec![Member::new("tag", "u8", byte), Member::new("stamp", "u64", word)];
//! let packet = types.add("Packet", Reprs::default().record(false, members), None);
//!
//! let target = Target::find("i686-unknown-linux-gnu").unwrap();
//! let layout = Engine::new(target.rustc_rules()).layout(&types, packet).unwrap();
//! assert_eq!(layout.fields()[1].offset.bytes(), 4);
//! ```

#![doc(hidden)]
#![forbid(unsafe_code)]
#![allow(missing_docs)]

mod abi;
#[cfg(feature = "program")]
mod address;
pub mod collections;
mod description;
mod engine;
mod interface;
mod item;
mod layout;
pub mod limits;
mod lower;
mod place;
mod rewrite;
mod ty;
mod unresolved;
mod value;

pub use abi::Abi;
pub use description::{Description, Encoder, NodeId};
pub use engine::{Engine, LayoutError};
pub use interface::{AbsentNames, Interface, SystemHeaders, Unread};
pub use item::{Accessor, Body, Declaration, Item, ItemKind, Linkage, c_declarator};
pub use layout::{
    BitField, Field, FloatType, Grouping, Layout, LayoutKind, PointeeId, Pointer, ScalarClass, Signature,
    Variant,
};
pub use lower::{Lowered, Lowering};
pub use place::Place;
pub use ty::{Member, Reprs, Tag, Type, TypeId, TypeKind, Types};
pub use unresolved::{Unresolved, UnresolvedKind};
pub use value::{Number, TextEnd, Value};
