//! One side of a comparison, as plain data.

use super::{Cause, NONE, names};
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
    /// Bytes of which only the size is known. In Rust they match anything of that size.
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
    /// Its type. For a bit-field, see [`Node::bit_field`].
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

    /// How a Rust scalar differs from a C scalar of its size.
    pub(super) const fn against(self, c: Self) -> Option<Cause> {
        match (self, c) {
            (Self::Signed, Self::Unsigned) | (Self::Unsigned, Self::Signed) => Some(Cause::Sign),
            (Self::Float, Self::Float | Self::OtherFloat)
            | (Self::Pointer, Self::Pointer)
            | (Self::Vector, Self::Vector) => None,
            _ if self.is_integer() && c.is_integer() => None,
            _ => Some(Cause::Kind),
        }
    }

    const fn is_integer(self) -> bool {
        matches!(self, Self::Signed | Self::Unsigned | Self::Bool | Self::Enum)
    }
}

impl Node<'_> {
    /// What to fill an array with before the real nodes are known.
    pub const UNUSED: Self = Self { name: "", size: 0, align: 1, kind: Kind::Marker };

    /// The type of a bit-field that was declared as this one, and has `width` bits from `bit` of its
    /// first byte: an integer if it fills the bytes that it touches, and opaque if not.
    pub const fn bit_field(&self, bit: u64, width: u64) -> Self {
        let kind =
            if bit == 0 && width.is_multiple_of(8) && self.is_integer() { self.kind } else { Kind::Opaque };
        Self { size: (bit + width).div_ceil(8), kind, ..*self }
    }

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
        self.kind.is_integer()
    }

    pub(super) const fn has_parts(&self) -> bool {
        self.is_record() || matches!(self.kind, Kind::Array { .. })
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
    /// Whether this Rust type is defined to be used only through pointers: it has no bytes or, as
    /// bindgen once wrote it, one private byte.
    pub const fn is_handle(&self, node: usize) -> bool {
        let size = self.nodes[node].size;
        let sole = self.sole_member(node);
        size == 0 || (size == 1 && sole != NONE && self.is_filler(sole) && self.type_of(sole).is_integer())
    }

    /// Whether a handle has a private member to show that it is one. If not, it may as well be a
    /// mirror that has lost its fields.
    pub const fn says_it_is_a_handle(&self, node: usize) -> bool {
        let (mut member, end) = self.nodes[node].members();
        while member < end {
            let name = self.members[member].name;
            if names::is_private(name)
                || names::is_padding(name)
                || matches!(name.as_bytes(), b"0")
                || self.is_marker(member)
            {
                return true;
            }
            member += 1;
        }
        false
    }

    /// Whether this Rust type is a handle for a C type that has more bytes, and none of its members.
    pub const fn is_opaque_handle(&self, node: usize, c: &Graph<'_>, c_node: usize) -> bool {
        if c.nodes[c_node].size <= self.nodes[node].size || !self.is_handle(node) {
            return false;
        }
        let (mut member, end) = self.nodes[node].members();
        while member < end {
            let ours = &self.members[member];
            let (mut other, other_end) = c.nodes[c_node].members();
            while other < other_end {
                if names::same(ours.name, c.members[other].name, true)
                    || (ours.size > 0 && names::same(ours.name, c.members[other].name, false))
                {
                    return false;
                }
                other += 1;
            }
            member += 1;
        }
        true
    }

    /// Whether a member is an array with no bytes, bare or wrapped.
    pub(super) const fn is_flexible(&self, member: usize) -> bool {
        let member = &self.members[member];
        member.size == 0 && matches!(self.nodes[self.unwrapped(member.node)].kind, Kind::Array { .. })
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
        let (mut member, end) = record.members();
        let mut found = NONE;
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
}
