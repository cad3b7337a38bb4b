//! The checks of the keys `target`, `expect`, `no_padding` and `same_as`, and their messages. Internal
//! to `target-layout`: no stability promise.
//!
//! All of it is `const fn`, so the same code runs in a macro and in rustc's constant evaluator.
//!
//! | term | meaning |
//! |---|---|
//! | description | a resolved type as bytes, which the macro writes |
//! | slot | a place in a description for a type that only rustc can see, such as a generic parameter |
//! | shape | a description with its slots filled, or a built-in type. The `TargetLayout` trait gives one |
//! | spelling | how the type in a slot is written, as `c_long`, which to rustc is just `i64` |
//! | claim | what one key says of a type, on some targets |
//! | side | a target and a compiler under which a shape is laid out |
//!
//! ```
//! use layout_check::derived::{Compiler, Shape, layout_on};
//! use layout_core::scalar::Scalar;
//!
//! static WORD: Shape = Shape::scalar(Scalar::U64);
//! static PAIR: Shape = Shape::array(&WORD, 2);
//! let layout = layout_on(&PAIR, "i686-unknown-linux-gnu", Compiler::C).unwrap();
//! assert_eq!((layout.size(), layout.align()), (16, 4));
//! ```

#![no_std]
#![doc(hidden)]
#![forbid(unsafe_code)]
#![allow(missing_docs)]

#[macro_use]
extern crate layout_core;

pub mod derived;
pub mod limits;
mod message;
