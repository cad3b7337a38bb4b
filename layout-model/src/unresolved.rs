//! Why a type has no layout.

use crate::Place;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unresolved {
    pub kind: UnresolvedKind,
    /// The cause and, where there is one, the fix.
    pub reason: String,
    /// The type's own field that leads to the cause.
    pub field: Option<String>,
    /// Where the cause is.
    pub place: Option<Place>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnresolvedKind {
    /// The type itself has no `repr` that defines a layout.
    NoRepr,
    /// No `repr` and no fields or variants, like the opaque handle `enum Foo {}`.
    Empty,
    /// It has a `repr`, but holds a type that has no defined layout: `String`, a tuple, `Option<u32>`, a wide pointer.
    UndefinedMember,
    /// A generic type, which has a layout only once it is given arguments.
    Generic,
    /// A C type that is declared and never defined.
    Incomplete,
    /// It may well have a layout, but we could not work it out.
    Unknown,
    /// A type of the system's headers that a pin file names and does not record.
    Unrecorded,
}

impl Unresolved {
    pub fn new(kind: UnresolvedKind, reason: impl Into<String>) -> Self {
        Self { kind, reason: reason.into(), field: None, place: None }
    }

    pub fn unknown(reason: impl Into<String>) -> Self {
        Self::new(UnresolvedKind::Unknown, reason)
    }
}

impl UnresolvedKind {
    /// Whether the type itself has no `repr`.
    pub fn lacks_repr(self) -> bool {
        matches!(self, Self::NoRepr | Self::Empty)
    }

    /// Whether the type is known to have no layout that the other language could rely on.
    /// If not, it may have one that we do not know.
    pub fn has_no_layout(self) -> bool {
        matches!(self, Self::NoRepr | Self::Empty | Self::UndefinedMember | Self::Incomplete)
    }
}
