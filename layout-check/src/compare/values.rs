//! Whether a Rust type may stand where a C type does, given that both start at the same byte.
//!
//! Alignment is not compared here: inside a record it shows in the offsets, and a stand-in is free
//! to differ.

use super::finding::{is_fault, worse};
use super::leftovers::Item;
use super::{Cause, Comparison, Finding, Kind, NONE, Verdict};
use layout_core::text;

impl Comparison<'_, '_> {
    pub(super) const fn value(&mut self, r: usize, c: usize, depth: u32) -> Verdict {
        let slot = (r % self.memo.len() * 7 + c % self.memo.len()) % self.memo.len();
        if let Some((known_r, known_c, verdict)) = &self.memo[slot]
            && *known_r == r
            && *known_c == c
        {
            return *verdict;
        }
        if !self.afford(0, depth) {
            return None;
        }
        let rust_node = &self.rust.nodes[r];
        let c_node = &self.c.nodes[c];
        let verdict = if rust_node.is_record() && c_node.is_record() {
            let inner =
                if self.lined_up(r, c, depth + 1) { None } else { self.records(r, c, false, depth + 1) };
            if rust_node.size == c_node.size { inner } else { worse(inner, differ(Cause::Size, r, c)) }
        } else {
            self.unlike_records(r, c, depth + 1)
        };
        if !self.gave_up {
            self.memo[slot] = Some((r, c, verdict));
        }
        verdict
    }

    /// The fast path: two records have the same members in the same order, and nothing to report.
    pub(super) const fn lined_up(&mut self, r: usize, c: usize, depth: u32) -> bool {
        let (mut ours, end) = self.rust.nodes[r].members();
        let (mut theirs, their_end) = self.c.nodes[c].members();
        if end - ours != their_end - theirs || !self.afford(end - ours, depth) {
            return false;
        }
        while ours < end {
            let a = &self.rust.members[ours];
            let b = &self.c.members[theirs];
            if a.offset != b.offset || a.size != b.size || b.bit_field || !text::equal(a.name, b.name) {
                return false;
            }
            match (&self.rust.nodes[a.node].kind, &self.c.nodes[b.node].kind) {
                (Kind::Signed, Kind::Signed)
                | (Kind::Unsigned, Kind::Unsigned)
                | (Kind::Pointer, Kind::Pointer)
                | (Kind::Float, Kind::Float) => {}
                _ if self.value(a.node, b.node, depth + 1).is_none() => {}
                _ => return false,
            }
            (ours, theirs) = (ours + 1, theirs + 1);
        }
        true
    }

    /// Any pair but two records.
    const fn unlike_records(&mut self, r: usize, c: usize, depth: u32) -> Verdict {
        let rust_node = &self.rust.nodes[r];
        let c_node = &self.c.nodes[c];
        if let (Kind::Array { element: a, len: ours }, Kind::Array { element: b, len: theirs }) =
            (rust_node.kind, c_node.kind)
        {
            return if ours == theirs {
                self.elements(r, a, b, depth + 1)
            } else {
                self.reshaped(r, c, depth + 1)
            };
        }
        let inner = self.rust.unwrapped(r);
        if inner != r {
            // A handle: Vulkan's are a `u64` in a newtype, which C declares as a pointer.
            let is_handle = self.rust.nodes[inner].is_integer() && matches!(c_node.kind, Kind::Pointer);
            if is_handle && rust_node.size == c_node.size {
                return self.stand_in(r, c, depth + 1);
            }
            return match self.value(inner, c, depth + 1) {
                // The wrapper's field may be private.
                Some(finding) if finding.cause.is_about_storage() && rust_node.size > 0 => {
                    self.stand_in(r, c, depth + 1)
                }
                verdict => verdict,
            };
        }
        if rust_node.size != c_node.size {
            return differ(Cause::Size, r, c);
        }
        if rust_node.size == 0 {
            return self.without_bytes(r, c, depth + 1);
        }
        match rust_node.kind.against(c_node.kind) {
            None => None,
            Some(Cause::Sign) => differ(Cause::Sign, r, c),
            Some(_) => match self.unlike_kinds(r, c, depth + 1) {
                None => self.stand_in(r, c, depth + 1),
                verdict => verdict,
            },
        }
    }

    /// Two types with no bytes, which are not both records or both arrays.
    const fn without_bytes(&mut self, r: usize, c: usize, depth: u32) -> Verdict {
        let inner = self.c.unwrapped(c);
        if inner != c {
            self.value(r, inner, depth + 1)
        } else if matches!(self.c.nodes[c].kind, Kind::Array { .. }) {
            differ(Cause::StandIn, r, c)
        } else {
            None
        }
    }

    /// Whether a Rust type is ruled out as a stand-in for a C type of its size and another kind.
    const fn unlike_kinds(&mut self, r: usize, c: usize, depth: u32) -> Verdict {
        let rust_node = &self.rust.nodes[r];
        let c_node = &self.c.nodes[c];
        let is_storage = self.rust.integer_width(r).is_some();
        match (rust_node.kind, c_node.kind) {
            (Kind::Opaque, _) | (_, Kind::Opaque) => None,
            (Kind::Vector, _) if c_node.has_parts() => None,
            _ if (is_storage || rust_node.has_parts()) && c_node.needs_storage() => None,
            (_, Kind::Array { element, len: 1 }) => self.value(r, element, depth + 1),
            (_, Kind::Union { .. }) | (Kind::Array { .. }, Kind::Struct { .. }) if is_storage => None,
            (_, Kind::Union { .. }) | (Kind::Union { .. }, _) => self.any_alternative(r, c, depth + 1),
            (Kind::Struct { .. }, _) | (_, Kind::Struct { .. }) => self.piecewise(r, c, depth + 1),
            (Kind::Array { element, len: 1 }, _) => self.value(element, c, depth + 1),
            _ if self.rust.is_byte_array(r) && c_node.is_integer() => differ(Cause::Regrouped, r, c),
            _ => differ(Cause::Kind, r, c),
        }
    }

    /// The elements of two arrays of one length.
    const fn elements(&mut self, array: usize, r: usize, c: usize, depth: u32) -> Verdict {
        let verdict = self.value(r, c, depth + 1);
        // `[u8; 0]` may say only that something follows.
        let is_tail =
            is_fault(&verdict) && self.rust.nodes[array].size == 0 && self.rust.is_byte_array(array);
        if is_tail { differ(Cause::StandIn, r, c) } else { verdict }
    }

    /// Arrays of different lengths agree if one is the other flattened, or is storage for it.
    const fn reshaped(&mut self, r: usize, c: usize, depth: u32) -> Verdict {
        let (a, our_dimensions) = self.rust.innermost(r);
        let (b, their_dimensions) = self.c.innermost(c);
        if self.rust.nodes[r].size == self.c.nodes[c].size {
            let theirs = &self.c.nodes[b];
            if (theirs.needs_storage() && self.rust.integer_width(r).is_some())
                || (theirs.is_record() && self.rust.is_byte_array(r))
            {
                return self.stand_in(r, c, depth + 1);
            }
            if (our_dimensions == 1) != (their_dimensions == 1) {
                return self.value(a, b, depth + 1);
            }
        }
        differ(Cause::Length, r, c)
    }

    /// One side is a union and the other is no record: a member of the full size must match.
    const fn any_alternative(&mut self, r: usize, c: usize, depth: u32) -> Verdict {
        let ours = self.rust.nodes[r].is_union();
        let (graph, union) = if ours { (self.rust, r) } else { (self.c, c) };
        let (mut member, end) = graph.nodes[union].members();
        let mut best = differ(Cause::Kind, r, c);
        while member < end && best.is_some() && self.afford(0, depth) {
            let node = graph.members[member].node;
            let verdict = if ours { self.value(node, c, depth + 1) } else { self.value(r, node, depth + 1) };
            if !is_fault(&verdict) {
                best = verdict;
            }
            member += 1;
        }
        best
    }

    /// One side is a struct and the other is no record: `{ x, y, z }` against `float[3]`.
    const fn piecewise(&mut self, r: usize, c: usize, depth: u32) -> Verdict {
        let item = Item { member: NONE, node: r, offset: 0, window: (0, 0) };
        let verdict = self.inside(item, c, 0, depth + 1);
        if is_fault(&verdict) || !self.holds(r, None, 0, self.rust.nodes[r].size, depth + 1) {
            return differ(Cause::Kind, r, c);
        }
        match verdict {
            Some(finding) if matches!(finding.cause, Cause::Sign) => {
                differ(Cause::Sign, finding.rust.node, finding.c.node)
            }
            Some(_) => differ(Cause::Regrouped, r, c),
            None => None,
        }
    }
}

pub(super) const fn differ(cause: Cause, r: usize, c: usize) -> Verdict {
    Some(Finding::new(cause, r, c))
}
