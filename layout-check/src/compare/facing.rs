//! The proof that ends every guess: each C scalar faces a Rust scalar of its offset, size and kind.
//!
//! The other files decide what is a fault, and accept many stand-ins. What they accept without
//! comparing like with like comes here, and is a warning unless it is filler or private storage.

use super::finding::{about, within};
use super::pairing::Pairing;
use super::values::differ;
use super::{Cause, Comparison, Kind, NONE, Verdict, names};

/// A longer C array must face one Rust array, or private storage.
const LONGEST_SPLIT_ARRAY: u64 = 256;

/// A C value, at an offset in the Rust type that should have it.
#[derive(Clone, Copy)]
struct Wanted {
    /// The innermost member that it is, or is an element of.
    member: usize,
    node: usize,
    offset: u64,
    is_element: bool,
}

/// A C value that nothing faces, and the Rust type that is there instead.
#[derive(Clone, Copy)]
struct Gap {
    cause: Cause,
    rust: usize,
    c: Wanted,
}

impl Comparison<'_, '_> {
    /// The warning, if any, for a Rust type that has been accepted in place of a C type.
    pub(super) const fn stand_in(&mut self, r: usize, c: usize, depth: u32) -> Verdict {
        match self.gap(r, Wanted { member: NONE, node: c, offset: 0, is_element: false }, depth + 1) {
            None => None,
            Some(Gap { cause: Cause::Sign, rust, c }) => differ(Cause::Sign, rust, c.node),
            Some(Gap { cause: Cause::BitStorage, .. }) => differ(Cause::BitStorage, r, c),
            Some(_) => differ(Cause::StandIn, r, c),
        }
    }

    /// The warning, if any, for a C member that has no partner and whose bytes Rust holds.
    pub(super) const fn unfaced(&mut self, pairing: &Pairing, theirs: usize, depth: u32) -> Verdict {
        let offset = self.c.members[theirs].offset;
        let Some(gap) = self.member_gap(pairing.rust, pairing.c, theirs, offset, depth + 1) else {
            return None;
        };
        let mut cause = gap.cause;
        let mut ours = pairing.ours.0;
        while ours < pairing.ours.1 && !self.rust.members[ours].overlaps(gap.c.offset, gap.c.offset + 1) {
            ours += 1;
        }
        if ours == pairing.ours.1 || matches!(cause, Cause::Hole) {
            (cause, ours) = (Cause::Hole, NONE);
        }
        let node = if ours == NONE || matches!(cause, Cause::Sign) {
            gap.rust
        } else {
            self.rust.members[ours].node
        };
        let verdict =
            about(differ(cause, node, gap.c.node), (ours, gap.c.offset), (gap.c.member, gap.c.offset));
        let field = if self.c.members[theirs].name.is_empty() { gap.c.member } else { theirs };
        within(verdict, pairing.rust, (ours, field), 2 * gap.c.offset + 1)
    }

    const fn member_gap(
        &mut self,
        r: usize,
        owner: usize,
        member: usize,
        offset: u64,
        depth: u32,
    ) -> Option<Gap> {
        let theirs = &self.c.members[member];
        let wanted = Wanted { member, node: theirs.node, offset, is_element: false };
        let end = offset + theirs.size;
        if theirs.skipped {
            None
        } else if !names::is_padding(theirs.name) {
            self.gap(r, wanted, depth + 1)
        } else if theirs.bit_field
            || self.c.nodes[owner].is_union()
            || self.holds(r, None, offset, end, depth + 1)
            || !self.touches(r, offset, end, depth + 1)
        {
            None
        } else {
            // Filler that is more than alignment asks for is room for data.
            Some(Gap { cause: Cause::Hole, rust: r, c: wanted })
        }
    }

    /// The first part of a C value that the Rust type `r` does not face. It narrows `r` to the part
    /// that has all the bytes, and splits the C value only where there is no such part.
    const fn gap(&mut self, r: usize, wanted: Wanted, depth: u32) -> Option<Gap> {
        let ours = &self.rust.nodes[r];
        let theirs = &self.c.nodes[wanted.node];
        let start = wanted.offset;
        let end = wanted.offset + theirs.size;
        if start == end || matches!(ours.kind, Kind::Opaque) || !self.afford(0, depth) {
            return None;
        }
        let is_whole = start == 0 && end == ours.size;
        if is_whole
            && ours.is_record()
            && theirs.is_record()
            && self.value(r, wanted.node, depth + 1).is_none()
        {
            return None;
        }
        let (mut member, last) = ours.members();
        let mut private_to = start;
        // A union's filler gives it a size, and says nothing of its other members.
        let may_be_storage = !ours.is_union() || self.rust.is_all_filler(r);
        while member < last && self.afford(0, depth) {
            let part = &self.rust.members[member];
            if part.overlaps(private_to, private_to + 1) && may_be_storage && self.rust.is_storage(member) {
                private_to = part.end();
                if private_to >= end {
                    return None;
                }
            } else if part.offset <= start && end <= part.end() {
                let found = self.gap_within(part.node, part.offset, wanted, depth + 1);
                // Another member of a union may do better.
                if found.is_none() || !ours.is_union() {
                    return found;
                }
            }
            member += 1;
        }
        if let Kind::Array { element, .. } = ours.kind
            && end <= ours.size
        {
            let stride = self.rust.nodes[element].size;
            let is_array = matches!(theirs.kind, Kind::Array { .. });
            if is_array && is_whole {
                let a = self.rust.innermost(r).0;
                let b = self.c.innermost(wanted.node).0;
                if self.rust.nodes[a].size == self.c.nodes[b].size {
                    return self.gap(a, Wanted { node: b, ..wanted }, depth + 1);
                }
            } else if start % stride + theirs.size <= stride
                && (!wanted.is_element || self.rust.nodes[element].has_parts())
            {
                return self.gap_within(element, start - start % stride, wanted, depth + 1);
            } else if is_array || wanted.is_element {
                return Some(Gap { cause: Cause::Boundary, rust: r, c: wanted });
            }
        }
        self.split(r, wanted, is_whole, depth + 1)
    }

    /// The same, for a part at `base`.
    const fn gap_within(&mut self, r: usize, base: u64, wanted: Wanted, depth: u32) -> Option<Gap> {
        match self.gap(r, Wanted { offset: wanted.offset - base, ..wanted }, depth + 1) {
            Some(gap) => Some(Gap { c: Wanted { offset: gap.c.offset + base, ..gap.c }, ..gap }),
            None => None,
        }
    }

    const fn split(&mut self, r: usize, wanted: Wanted, is_whole: bool, depth: u32) -> Option<Gap> {
        let theirs = &self.c.nodes[wanted.node];
        let mut found = None;
        let cause = match theirs.kind {
            Kind::Struct { .. } | Kind::Union { .. } => {
                let (mut member, last) = theirs.members();
                while member < last && found.is_none() && self.afford(0, depth) {
                    let offset = wanted.offset + self.c.members[member].offset;
                    found = self.member_gap(r, wanted.node, member, offset, depth + 1);
                    member += 1;
                }
                return found;
            }
            Kind::Array { element, len } if len <= LONGEST_SPLIT_ARRAY => {
                let mut part = Wanted { node: element, is_element: len > 1, ..wanted };
                while part.offset < wanted.offset + theirs.size && found.is_none() {
                    found = self.gap(r, part, depth + 1);
                    part.offset += self.c.nodes[element].size;
                }
                return found;
            }
            _ => match self.rust.nodes[r].kind.against(theirs.kind) {
                None if is_whole => return None,
                Some(Cause::Sign) if is_whole => Cause::Sign,
                _ if wanted.member != NONE && self.c.members[wanted.member].bit_field => Cause::BitStorage,
                _ => Cause::StandIn,
            },
        };
        Some(Gap { cause, rust: r, c: wanted })
    }

    /// Whether any byte of `start..end` belongs to a part of the Rust type `r`.
    const fn touches(&mut self, r: usize, start: u64, end: u64, depth: u32) -> bool {
        let (mut member, last) = self.rust.nodes[r].members();
        while member < last && self.afford(0, depth) {
            let part = &self.rust.members[member];
            if part.overlaps(start, end)
                && self.touches(part.node, start.saturating_sub(part.offset), end - part.offset, depth + 1)
            {
                return true;
            }
            member += 1;
        }
        !self.rust.nodes[r].is_record()
    }
}
