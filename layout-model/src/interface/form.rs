//! Types as a call sees them. Unlike a [`Layout`], a form says what its pointers point to.

use layout_check::compare::Kind;

use crate::{BitField, Field, Layout, LayoutKind, Place, Unresolved, UnresolvedKind, Variant};

/// A form among those of one [`Interface`](super::Interface).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FormId(pub usize);

/// A type, with its size and alignment in bytes. Only through a pointer can it lead to itself.
#[derive(Clone, Debug)]
pub struct Form {
    /// Those of a record or an enum: in C, the tag and the typedefs.
    pub names: Vec<String>,
    pub size: u64,
    pub align: u64,
    /// An attribute asks for an alignment, whether or not that raises it.
    pub asks_alignment: bool,
    pub kind: FormKind,
}

#[derive(Clone, Debug)]
pub enum FormKind {
    /// `void`, `()`, a marker, or with one byte, `c_void`.
    Void,
    Never,
    Scalar(Kind),
    Enum {
        is_signed: bool,
        variants: Vec<Variant>,
    },
    Pointer {
        to: FormId,
        is_const: bool,
    },
    Function(Signature),
    Array {
        element: FormId,
        len: u64,
    },
    Record {
        grouping: Grouping,
        parts: Vec<Part>,
    },
    /// It has no layout, or none that we know.
    Opaque(Unresolved),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grouping {
    Struct,
    Union,
    /// As a parameter, it is passed as its first member is.
    TransparentUnion,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub name: String,
    pub offset: u64,
    pub bits: Option<BitField>,
    pub form: FormId,
    /// Its type as the source spells it.
    pub written: String,
    pub place: Option<Place>,
    /// The user excused it.
    pub is_skipped: bool,
}

#[derive(Clone, Debug)]
pub struct Signature {
    /// As [`Abi::convention`](super::Abi::convention) gives it.
    pub convention: String,
    pub parameters: Vec<FormId>,
    pub result: FormId,
    pub is_variadic: bool,
    /// False for C's `int f()`.
    pub has_prototype: bool,
    pub never_returns: bool,
}

impl Part {
    pub fn new(field: &Field, form: FormId) -> Self {
        Self {
            name: field.name.clone(),
            offset: field.offset.bytes(),
            bits: field.bits,
            form,
            written: field.written.clone(),
            place: field.place.clone(),
            is_skipped: false,
        }
    }
}

impl Form {
    /// A form with no bytes.
    pub fn bare(kind: FormKind) -> Self {
        Self { names: Vec::new(), size: 0, align: 1, asks_alignment: false, kind }
    }

    pub fn laid_out(layout: &Layout, kind: FormKind) -> Self {
        Self { size: layout.size.bytes(), align: layout.align.bytes(), ..Self::bare(kind) }
    }

    /// The form of a layout that has no parts and is no pointer.
    pub fn leaf(layout: &Layout) -> Self {
        let kind = match (&layout.kind, layout.leaf_kind()) {
            (LayoutKind::Enum { signed, variants, .. }, _) => {
                FormKind::Enum { is_signed: *signed, variants: variants.clone() }
            }
            (LayoutKind::Marker, _) => FormKind::Void,
            // Where `long double` is `double`, it is passed as one.
            (_, Some(Kind::OtherFloat)) if layout.name == "long double" && layout.size.bytes() <= 8 => {
                FormKind::Scalar(Kind::Float)
            }
            (_, kind) => FormKind::Scalar(kind.unwrap_or(Kind::Opaque)),
        };
        Self::laid_out(layout, kind)
    }

    pub fn parts(&self) -> &[Part] {
        match &self.kind {
            FormKind::Record { parts, .. } => parts,
            _ => &[],
        }
    }

    /// Its kind, if it is a scalar of any sort.
    pub fn scalar(&self) -> Option<Kind> {
        match self.kind {
            FormKind::Scalar(kind) => Some(kind),
            FormKind::Enum { .. } => Some(Kind::Enum),
            FormKind::Pointer { .. } => Some(Kind::Pointer),
            _ => None,
        }
    }

    pub fn is_integer(&self) -> bool {
        matches!(self.scalar(), Some(Kind::Signed | Kind::Unsigned | Kind::Bool | Kind::Enum))
    }

    pub fn is_float(&self) -> bool {
        matches!(self.scalar(), Some(Kind::Float | Kind::OtherFloat))
    }

    pub fn is_record(&self) -> bool {
        matches!(self.kind, FormKind::Record { .. })
    }

    pub fn is_union(&self) -> bool {
        matches!(self.kind, FormKind::Record { grouping, .. } if grouping != Grouping::Struct)
    }

    /// Why nothing is known of it, if it may well have a layout.
    pub fn doubt(&self) -> Option<&str> {
        match &self.kind {
            FormKind::Opaque(Unresolved {
                kind: UnresolvedKind::Unknown | UnresolvedKind::Generic,
                reason,
                ..
            }) => Some(reason),
            _ => None,
        }
    }

    /// `a pointer`, or `` `Extent` ``.
    pub fn describe(&self) -> String {
        let kind = match (&self.kind, self.scalar()) {
            (FormKind::Void, _) if self.size > 0 => "`c_void`",
            (FormKind::Void, _) => "nothing",
            (FormKind::Never, _) => "`!`",
            (FormKind::Function(_), _) => "a function",
            (FormKind::Array { .. }, _) => "an array",
            (_, Some(kind)) => kind.describe(),
            _ if self.is_union() => "a union",
            _ if self.is_record() => "a struct",
            _ => "an opaque type",
        };
        match self.names.first() {
            Some(name) => format!("{kind} (`{name}`)"),
            None => kind.into(),
        }
    }
}
