//! From indices to offsets, and back.
//!
//! [`indexed_offset`], [`indices_for_offset`] and [`element_containing`] are LLVM's queries.
//! [`locate`] and [`offset_of`] stay inside one value, and tell padding from data.
//!
//! ```
//! use layout_core::ir::{Arena, Layouts};
//! use layout_core::{DataLayout, Size, address};
//!
//! let (arena, target) = (Arena::new(), DataLayout::DEFAULT);
//! let ty = Layouts::new(&target).of(arena.parse("{ i8, i32, [4 x i16] }")?.ty())?;
//! assert_eq!(address::indexed_offset(&ty, &[0, 2, 2], target.pointer(0))?, 12);
//!
//! let found = address::locate(&*ty, Size::from_bytes(13))?.next().unwrap();
//! assert_eq!((found.to_string(), found.remainder().bytes()), ("2[2]".into(), 1));
//! assert!(address::locate(&*ty, Size::from_bytes(2))?.all(|found| found.is_padding()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod gep;
mod parts;
mod path;

use core::fmt;

pub use gep::{Indices, element_containing, exact_indexed_offset, indexed_offset, indices_for_offset};
pub use parts::{Addressable, Member, Parts};
pub use path::{Location, Locations, Step, locate, offset_of};

described_kinds! {
    /// Why there is no such address.
    pub enum ErrorKind {
        IndexOutOfRange => "the index is out of range",
        OffsetOutOfRange => "the offset is outside the type",
        NotAnAggregate => "the type here has no parts to index",
        UnaddressableLane => "a lane that is no whole number of bytes has no address",
        Scalable => "the offset depends on `vscale`, which only the running machine knows",
        Overflow => "the offset does not fit the index width",
    }
}

/// An index or an offset that names nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    position: Option<usize>,
}

impl Error {
    const fn new(kind: ErrorKind) -> Self {
        Self { kind, position: None }
    }

    const fn at(position: usize, kind: ErrorKind) -> Self {
        Self { kind, position: Some(position) }
    }

    /// What is wrong.
    pub const fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Which of the given indices is at fault, counting from 0.
    pub const fn position(&self) -> Option<usize> {
        self.position
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.position {
            Some(position) => write!(f, "{} (at index {position})", self.kind),
            None => self.kind.fmt(f),
        }
    }
}

impl core::error::Error for Error {}
