//! One side of a comparison, as plain data.

use super::{NONE, names};
use layout_core::scalar::ScalarKind;

/// Types that refer to each other by index. Members lie inside their record, and sizes are below
/// 2^61. Entries that the compared type does not reach are never read.
#[derive(Clone, Copy, Debug)]
pub struct Graph<'a> {
    pub nodes: &'a [Node<'a>],
    pub members: &'a [Member<'a>],
}

/// A type, with its size and alignment in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Node<'a> {
    /// For messages, which name only Rust's records and the compared type itself.
    pub name: &'a str,
    pub size: u64,
    pub align: u64,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Signed,
    Unsigned,
    Bool,
    /// An enum without fields. Its sign is the compiler's choice, and is not compared.
    Enum,
    Float,
    /// C only: a float that Rust has no type for, such as `long double`.
    OtherFloat,
    Pointer,
    Vector,
    /// Bytes of which only the size is known. They match anything of that size.
    Opaque,
    /// Rust only: `PhantomData` and its kin.
    Marker,
    /// A flexible array has a `len` of 0.
    Array {
        element: usize,
        len: u64,
    },
    /// Its members are `first..first + count`, in declaration order.
    Struct {
        first: usize,
        count: usize,
    },
    Union {
        first: usize,
        count: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member<'a> {
    /// Without `r#`. Empty for an anonymous C member.
    pub name: &'a str,
    /// For a bit-field, the byte that holds its first bit.
    pub offset: u64,
    /// For a bit-field, the bytes that its bits touch.
    pub size: u64,
    /// Its type.
    pub node: usize,
    pub bit_field: bool,
    /// The user excused it: it holds its bytes, and nothing is asked of it.
    pub skipped: bool,
}

impl Kind {
    pub const fn scalar(kind: ScalarKind) -> Self {
        match kind {
            ScalarKind::Signed => Self::Signed,
            ScalarKind::Unsigned | ScalarKind::Char => Self::Unsigned,
            ScalarKind::Bool => Self::Bool,
            ScalarKind::Float => Self::Float,
            ScalarKind::Pointer => Self::Pointer,
            ScalarKind::Vector => Self::Vector,
        }
    }
}

impl Node<'_> {
    /// What to fill an array with before the real nodes are known.
    pub const UNUSED: Self = Self { name: "", size: 0, align: 1, kind: Kind::Marker };

    /// The range of its members, which is empty unless it is a record.
    pub const fn members(&self) -> (usize, usize) {
        match self.kind {
            Kind::Struct { first, count } | Kind::Union { first, count } => (first, first + count),
            _ => (0, 0),
        }
    }

    pub const fn is_record(&self) -> bool {
        matches!(self.kind, Kind::Struct { .. } | Kind::Union { .. })
    }

    pub(super) const fn is_union(&self) -> bool {
        matches!(self.kind, Kind::Union { .. })
    }

    pub(super) const fn is_integer(&self) -> bool {
        matches!(self.kind, Kind::Signed | Kind::Unsigned | Kind::Bool | Kind::Enum)
    }

    /// Whether Rust has no plain counterpart of this C type, and so must make do with storage.
    pub(super) const fn needs_storage(&self) -> bool {
        matches!(self.kind, Kind::OtherFloat | Kind::Vector | Kind::Opaque)
            || (self.is_integer() && self.size > 8)
    }
}

impl<'a> Member<'a> {
    /// What to fill an array with before the real members are known.
    pub const UNUSED: Self = Self::new("", 0, 0, 0);

    pub const fn new(name: &'a str, offset: u64, size: u64, node: usize) -> Self {
        Self { name, offset, size, node, bit_field: false, skipped: false }
    }

    pub(super) const fn end(&self) -> u64 {
        self.offset + self.size
    }

    pub(super) const fn overlaps(&self, start: u64, end: u64) -> bool {
        self.size > 0 && self.offset < end && start < self.end()
    }
}

impl<'a> Graph<'a> {
    /// Whether this Rust type stands for a C type that is only ever used through pointers: it has
    /// no bytes or, as bindgen once wrote it, one private byte, and none of C's members.
    pub const fn is_opaque_handle(&self, node: usize, c: &Graph<'_>, c_node: usize) -> bool {
        let (mut member, end) = self.nodes[node].members();
        while member < end {
            let (mut other, other_end) = c.nodes[c_node].members();
            while other < other_end {
                if layout_core::text::equal(self.members[member].name, c.members[other].name) {
                    return false;
                }
                other += 1;
            }
            member += 1;
        }
        let (size, sole) = (self.nodes[node].size, self.sole_member(node));
        let is_placeholder =
            size == 1 && sole != NONE && self.is_filler(sole) && self.type_of(sole).is_integer();
        (size == 0 || is_placeholder) && c.nodes[c_node].size > size
    }

    pub(super) const fn type_of(&self, member: usize) -> &'a Node<'a> {
        &self.nodes[self.members[member].node]
    }

    pub(super) const fn is_marker(&self, member: usize) -> bool {
        matches!(self.type_of(member).kind, Kind::Marker)
    }

    /// The one member of a record that has bytes or, where none has, its one array.
    pub(super) const fn sole_member(&self, node: usize) -> usize {
        let record = &self.nodes[node];
        let ((mut member, end), mut found) = (record.members(), NONE);
        while member < end {
            let is_array = matches!(self.type_of(member).kind, Kind::Array { .. });
            if self.members[member].size > 0 || (record.size == 0 && is_array) {
                if found != NONE {
                    return NONE;
                }
                found = member;
            }
            member += 1;
        }
        found
    }

    /// What is inside any one-field wrappers that add no bytes.
    pub(super) const fn unwrapped(&self, mut node: usize) -> usize {
        loop {
            let member = self.sole_member(node);
            if member == NONE || self.type_of(member).size != self.nodes[node].size {
                return node;
            }
            node = self.members[member].node;
        }
    }

    /// What is inside any arrays, and how many arrays deep it is.
    pub(super) const fn innermost(&self, mut node: usize) -> (usize, u32) {
        let mut dimensions = 0;
        while let Kind::Array { element, .. } = self.nodes[node].kind {
            (node, dimensions) = (element, dimensions + 1);
        }
        (node, dimensions)
    }

    /// The width of the plain integers that this type is, or is an array of.
    pub(super) const fn integer_width(&self, node: usize) -> Option<u64> {
        let element = &self.nodes[self.unwrapped(self.innermost(self.unwrapped(node)).0)];
        match element.kind {
            Kind::Signed | Kind::Unsigned => Some(element.size),
            _ => None,
        }
    }

    pub(super) const fn is_byte_array(&self, node: usize) -> bool {
        matches!(self.nodes[node].kind, Kind::Array { .. }) && matches!(self.integer_width(node), Some(1))
    }

    /// Whether a Rust member only claims its bytes: it is padding, or private and has no parts.
    pub(super) const fn is_filler(&self, member: usize) -> bool {
        let member = &self.members[member];

        member.skipped
            || names::is_padding(member.name)
            || (names::is_private(member.name) && !self.nodes[self.unwrapped(member.node)].is_record())
    }
}
