//! The named types of one source, Rust or C, on one target.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Layout, Place};

#[derive(Clone, Debug, Default)]
pub struct Catalog {
    /// In source order.
    pub entries: Vec<Entry>,
    /// What could not be read, and why the entries may not be those of a real build.
    pub warnings: Vec<String>,
    /// Where all types were asked for, the source that may hide some.
    pub unread: Vec<Unread>,
    /// The C library that the headers were read with, if they include any of it.
    pub system_headers: Option<SystemHeaders>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SystemHeaders {
    /// Whose they are, with no path of this machine: `zig 0.14's macOS headers`.
    pub origin: String,
    /// They are not those of the platform's own compiler, as MinGW's for MSVC.
    pub is_substitute: bool,
}

impl Catalog {
    /// The warnings that `unread` does not repeat.
    pub fn other_warnings(&self) -> impl Iterator<Item = &String> {
        let located = |it: &Unread| it.place.as_ref().map(|place| format!("{place}: {}", it.reason));
        let told: BTreeSet<_> = self.unread.iter().filter_map(located).collect();
        self.warnings.iter().filter(move |warning| !told.contains(*warning))
    }
}

/// A module, file, item or macro call that could not be read.
#[derive(Clone, Debug)]
pub struct Unread {
    /// The module that it is, or is in: `crate::ffi`.
    pub module: String,
    /// The paths of the types that it shows. With none, it may hide any.
    pub types: Vec<String>,
    pub reason: String,
    pub place: Option<Place>,
}

#[derive(Clone, Debug)]
pub struct Entry {
    /// `stat`
    pub name: String,
    /// `general::stat` in Rust, `struct stat` in C.
    pub path: String,
    /// The typedefs that name it in C.
    pub other_names: Vec<String>,
    pub place: Option<Place>,
    pub layout: Result<Arc<Layout>, Unresolved>,
}

/// Why a type has no layout to show.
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
    /// It has no `repr`, and no fields or variants to lay out: `enum Handle {}`.
    Empty,
    /// It has one, but holds something without: `String`, a tuple, `Option<u32>`, a wide pointer.
    UndefinedMember,
    /// A generic type, which has a layout only once it is given arguments.
    Generic,
    /// A C type that is declared and never defined.
    Incomplete,
    /// It may well have a layout, but we could not work it out.
    Unknown,
}

impl UnresolvedKind {
    /// Whether the type itself has no `repr`.
    pub fn lacks_repr(self) -> bool {
        matches!(self, Self::NoRepr | Self::Empty)
    }
}
