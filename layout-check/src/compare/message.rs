//! A finding in words, built without an allocator.

use super::finding::Side;
use super::{Cause, Finding, Graph, Kind, NONE};
use crate::message::Message;

/// Longer names are cut, so that the numbers always fit.
const LONGEST_NAME: usize = 120;

impl Finding {
    /// What differs, with both sides' numbers: one sentence, with no full stop.
    pub const fn message(&self, rust: &Graph<'_>, c: &Graph<'_>) -> Message {
        // A lower-case hole is Rust's, and a capital C's: offset, size, alignment, kind, length.
        let template = match self.cause {
            Cause::Offset => " is at offset %o in Rust but at %O in C",
            Cause::Size if self.kinds_read_alike(rust, c) => " is %s in Rust but %S in C",
            Cause::Size => " is %s in Rust but %S in C: %k against %K",
            Cause::Align => " is %a-aligned in Rust but %A-aligned in C",
            Cause::Kind | Cause::Sign => " is %k in Rust but %K in C",
            Cause::Length => " has %l in Rust but %L in C",
            Cause::Missing => " is missing in Rust: C has it at offset %O",
            Cause::Extra => " is %s at offset %o in Rust, where C has no such member",
            Cause::BitField => " is a field of its own in Rust but a bit-field in C",
            Cause::TooComplex => " is too large or too deeply nested to compare with C",
            Cause::Regrouped => " holds the same bytes in Rust and C, but cut into different integers",
            Cause::MissingAlternative => " is a member of the C union that the Rust one lacks",
            Cause::ExtraAlternative => " is a member of the Rust union that the C one lacks",
            Cause::StandIn if self.kinds_read_alike(rust, c) => {
                " holds the same bytes in Rust and C, but not as the same scalars"
            }
            Cause::StandIn => " is %k in Rust, which only stands in for %K in C",
            Cause::BitStorage => " holds bits of a C bit-field, whose place in it is not compared",
            Cause::Boundary => {
                " is an array in both Rust and C, but does not start and end at the same bytes"
            }
            Cause::Hole => " has bytes in C where Rust has a hole, which a copy may lose",
            Cause::LikeFiller => " differs between Rust and C, which is harmless only if it is filler",
        };
        let mut message = Message::EMPTY;
        self.subject(&mut message, rust, c);
        let mut rest = template;
        while !rest.is_empty() {
            let (before, after) = layout_core::text::split_once(rest, b'%');
            message.text(before);
            let [hole, ..] = after.as_bytes() else { break };
            let (graph, side) = if hole.is_ascii_lowercase() { (rust, &self.rust) } else { (c, &self.c) };
            message.fill(hole.to_ascii_lowercase(), graph, side);
            rest = after.split_at(1).1;
        }
        message
    }

    /// The usual fix, where there is one to give beyond making the numbers equal.
    pub const fn help(&self) -> Option<&'static str> {
        Some(match self.cause {
            Cause::Align => "set the alignment with `repr(align(N))` or `repr(packed(N))`",
            Cause::Extra => "remove it or, if it is padding, start its name with an underscore",
            Cause::BitField => "hold adjacent bit-fields in one field of another name, such as `_bits`",
            Cause::StandIn | Cause::BitStorage => {
                "mirror C's type or, if the field is only storage, start its name with an underscore"
            }
            _ => return None,
        })
    }

    /// `Type`, `Type::field`, or `Inner::member` (in `Type::field`).
    const fn subject(&self, message: &mut Message, rust: &Graph<'_>, c: &Graph<'_>) {
        let root = rust.nodes[self.root].name;
        let Some(field) = self.field_name(rust, c) else { return message.member(root, "") };
        let c_name = if self.c.member == NONE { "" } else { c.members[self.c.member].name };
        let name = if self.rust.member == NONE { c_name } else { rust.members[self.rust.member].name };
        message.member(rust.nodes[self.record].name, name);
        if !c_name.is_empty() && !super::names::alike(name, c_name) {
            message.push(" (C's ");
            message.member(c_name, "");
            message.push(")");
        }
        if self.record != self.root {
            message.push(", in ");
            message.member(root, field);
            message.push(",");
        }
    }

    const fn kinds_read_alike(&self, rust: &Graph<'_>, c: &Graph<'_>) -> bool {
        layout_core::text::equal(
            rust.nodes[self.rust.node].kind.describe(),
            c.nodes[self.c.node].kind.describe(),
        )
    }
}

impl Kind {
    pub const fn describe(self) -> &'static str {
        match self {
            Self::Signed => "a signed integer",
            Self::Unsigned => "an unsigned integer",
            Self::Bool => "a `bool`",
            Self::Enum => "an enum",
            Self::Float | Self::OtherFloat => "a float",
            Self::Pointer => "a pointer",
            Self::Vector => "a vector",
            Self::Opaque => "opaque bytes",
            Self::Marker => "a marker",
            Self::Array { len: 0, .. } => "a flexible array",
            Self::Array { .. } => "an array",
            Self::Struct { .. } => "a struct",
            Self::Union { .. } => "a union",
        }
    }
}

impl Message {
    const fn fill(&mut self, hole: u8, graph: &Graph<'_>, side: &Side) {
        if hole == b'o' {
            return self.number(side.offset);
        }
        let node = &graph.nodes[side.node];
        match (hole, node.kind) {
            (b's', _) => {
                self.count(node.size, " byte");
                if side.member != NONE && graph.members[side.member].size != node.size {
                    self.push(" an element");
                }
            }
            (b'a', _) => self.number(node.align),
            (b'l', Kind::Array { len, .. }) => self.count(len, " element"),
            _ => self.push(node.kind.describe()),
        }
    }

    const fn member(&mut self, ty: &str, member: &str) {
        self.push("`");
        self.push(ty);
        if !member.is_empty() {
            self.push("::");
            self.push(member);
        }
        self.push("`");
    }

    const fn push(&mut self, text: &str) {
        let mut len = if text.len() < LONGEST_NAME { text.len() } else { LONGEST_NAME };
        while !text.is_char_boundary(len) {
            len -= 1;
        }
        self.text(text.split_at(len).0);
    }
}
