//! Type layout for every rustc target and any LLVM datalayout, with no dependencies.
//!
//! [`DataLayout`] parses a datalayout string and [`ir`] lays LLVM's types out under it, both as
//! `const fn`. [`Target`] has the datalayout of each of rustc's targets. The `alloc` feature adds
//! the queries that need an allocator: parsing types, addressing, value types, casts and constants.
//!
//! | term | meaning |
//! |---|---|
//! | datalayout | LLVM's string of a target's sizes, alignments and byte order, such as `e-p:32:32` |
//! | IR type | a type as LLVM writes it, such as `{ i8, double }` |
//! | store size | the bytes that a value's bits take |
//! | alloc size | the store size rounded up to the alignment: the distance between an array's elements |
//!
//! ```
//! use layout_core::{DataLayout, ir::Type};
//!
//! let target = DataLayout::parse("e-p:32:32").unwrap();
//! assert_eq!(Type::PTR.layout(&target).unwrap().alloc_size().bytes(), 4);
//! ```

#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[macro_use]
mod macros;

// The engine.
pub mod datalayout;
pub use datalayout::DataLayout;
pub mod ir;
pub mod size_expr;
mod units;
pub use units::{Align, Bits, Endian, Size};

#[cfg(feature = "alloc")]
pub mod address;
#[cfg(feature = "alloc")]
pub mod cast;
#[cfg(feature = "alloc")]
pub mod fold;
#[cfg(feature = "alloc")]
pub mod value_type;

#[cfg(doctest)]
#[doc = include_str!("../../docs/engine.md")]
struct EngineManual;

// Rust and C types on rustc's targets.
#[doc(hidden)]
pub mod limits;
#[doc(hidden)]
pub mod record;
#[doc(hidden)]
pub mod rules;
#[doc(hidden)]
pub mod scalar;
mod target;
#[doc(hidden)]
pub use target::TargetSet;
pub use target::{Target, UnknownTarget};
#[doc(hidden)]
pub mod text;
