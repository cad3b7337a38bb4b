//! The checks of `target-layout`, and their messages. Internal to it: no stability promise.
//!
//! All of it is `const fn`, so the same code runs in a macro, in the program and in rustc's constant
//! evaluator.

#![no_std]
#![doc(hidden)]
#![forbid(unsafe_code)]
#![allow(missing_docs)]

#[macro_use]
extern crate layout_core;

pub mod compare;
pub mod derived;
pub mod limits;
mod message;
