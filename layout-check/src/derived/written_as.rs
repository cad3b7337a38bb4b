//! What the source says about a type that rustc has forgotten by the time we see its shape.
//!
//! To rustc, `c_long` is just `i64`, and `[u8; size_of::<usize>()]` just `[u8; 8]`. A spelling follows
//! the structure of the type that it describes, and never names another type's shape (outside a
//! length), since a type may point to itself.

use super::Shape;
use layout_core::scalar::Scalar;
use layout_core::size_expr::Op;

#[derive(Clone, Copy, Debug)]
pub enum WrittenAs {
    /// Nothing is known. If a number turns up, it came through the alias with this name.
    Unknown(&'static str),
    /// A name whose definition the macro looked for and could not read, and the cause. It may be an
    /// alias, and so anything on another target, unless a derived type turns up that has this name.
    Unread(&'static str, &'static str),
    /// Whatever it is in this build, it is on every target.
    Literal,
    /// This number, under any arrays.
    Scalar(Scalar),
    /// One level of array, and its length where that depends on the target.
    Array(&'static WrittenAs, Option<&'static Length>),
    /// A generic type's name and arguments, lifetimes aside. The number tells lists apart.
    Generic(&'static str, &'static [WrittenAs], u64),
    /// The enclosing record's parameter at this position.
    Parameter(usize),
    /// A const argument, as written, that may depend on the target.
    Varying(&'static str),
    /// The macro resolved it, to this.
    Resolved(&'static Shape),
}

/// A type that only rustc can see: its shape, and how it is written.
#[derive(Clone, Copy, Debug)]
pub struct Slot(pub &'static Shape, pub WrittenAs);

/// An array length that is not a number until a target is named.
#[derive(Clone, Copy, Debug)]
pub enum Length {
    Value(u64),
    SizeOf(Slot),
    AlignOf(Slot),
    Binary(Op, &'static Length, &'static Length),
    /// The enclosing record's const parameter at this position, and its value in this build.
    Parameter(usize, u64),
    /// An expression as it is written, and why it has no value for another target.
    Unknown(&'static str, &'static str),
}
