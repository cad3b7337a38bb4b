//! LLVM's types, and their layout under a [`DataLayout`](crate::DataLayout).
//!
//! A [`Type`] borrows its parts, so it can be a constant, and [`Type::layout`] is a `const fn`:
//!
//! ```
//! use layout_core::DataLayout;
//! use layout_core::ir::Type;
//!
//! const PAIR: Type = Type::structure(&[Type::Int(8), Type::array(3, &Type::Int(32))]);
//! const SIZE: u64 = match PAIR.layout(&DataLayout::DEFAULT) {
//!     Ok(layout) => layout.alloc_size().bytes(),
//!     Err(error) => panic!("{}", error.kind().description()),
//! };
//! assert_eq!(SIZE, 16);
//! ```
//!
//! With the `alloc` feature, an `Arena` owns types that are parsed or built at run time, and
//! `Layouts` lays each out once.

mod layout;
mod print;
mod ty;

pub use layout::{Layout, LayoutError, LayoutErrorKind};
pub use ty::{FloatFormat, Lane, Named, Struct, Type, Vector};

#[cfg(feature = "alloc")]
mod arena;
#[cfg(feature = "alloc")]
mod layouts;
#[cfg(feature = "alloc")]
mod parse;

#[cfg(feature = "alloc")]
pub(crate) use layouts::Shape;
#[cfg(feature = "alloc")]
pub use {
    arena::Arena,
    layouts::{Field, LaidOut, Layouts},
    parse::{ParseError, ParseErrorKind, Parsed},
};
