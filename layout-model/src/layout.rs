//! A type with its numbers, from the engine or from a C compiler.

use std::fmt;
use std::sync::Arc;

use super::Variant;
use layout_core::record::RecordKind;
use layout_core::scalar::ScalarKind;
use layout_core::{Align, Bits, Size};

/// A type as one compiler lays it out on one target. Uses of one type share one `Arc`.
#[derive(Clone, Debug)]
pub struct Layout {
    pub name: String,
    pub size: Size,
    pub align: Align,
    pub kind: LayoutKind,
    /// Where it is defined.
    pub place: Option<Place>,
}

#[derive(Clone, Debug)]
pub enum LayoutKind {
    Scalar(ScalarKind),
    /// Rust only: no bytes, and no C member.
    Marker,
    /// A C flexible array has a `len` of 0.
    Array {
        element: Arc<Layout>,
        len: u64,
    },
    Record {
        kind: RecordKind,
        fields: Vec<Field>,
    },
    Enum {
        tag_size: Size,
        signed: bool,
        variants: Vec<Variant>,
    },
    /// C only: bytes whose meaning Rust has no type for, such as `_Complex` or `_BitInt`.
    Opaque,
}

#[derive(Clone, Debug)]
pub struct Field {
    /// Empty for an anonymous C member.
    pub name: String,
    /// The type as the source spells it.
    pub written: String,
    /// For a bit-field, the byte that holds its first bit.
    pub offset: Size,
    /// For a bit-field, the bytes that its bits touch.
    pub size: Size,
    pub bits: Option<BitField>,
    pub layout: Arc<Layout>,
    pub place: Option<Place>,
}

/// A C bit-field's position, in the target's allocation order: from the least significant bit on
/// a little-endian target, and from the most significant on a big-endian one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct BitField {
    /// From the start of the record.
    pub offset: Bits,
    pub width: Bits,
}

/// A position in a source file. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: Arc<str>,
    pub line: u32,
    pub column: u32,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl Layout {
    /// A struct's or union's fields, in declaration order; otherwise none.
    pub fn fields(&self) -> &[Field] {
        match &self.kind {
            LayoutKind::Record { fields, .. } => fields,
            _ => &[],
        }
    }
}
