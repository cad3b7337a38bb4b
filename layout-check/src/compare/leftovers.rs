//! Members without a partner, which match by the bytes that they cover.
//!
//! Each such Rust member must suit what C has at its bytes, and each such C member's bytes must be
//! held by Rust members.

use super::finding::{about, is_fault, within, worse};
use super::pairing::{NESTED, Pairing};
use super::values::differ;
use super::{Cause, Comparison, Kind, NONE, Verdict, names};

/// A longer Rust array is taken as a whole, not an element at a time.
const LONGEST_SPREAD_ARRAY: u64 = 64;

/// A Rust value, at an offset in the C record that it is compared with.
#[derive(Clone, Copy)]
pub(super) struct Item {
    pub member: usize,
    pub node: usize,
    pub offset: u64,
    /// The bytes in which a C member of its name is taken to be the same member.
    pub window: (u64, u64),
}

/// What C has in a range of bytes.
#[derive(Clone, Copy)]
struct Survey {
    members: bool,
    bit_fields: bool,
    integers: bool,
    /// The type of a float or a pointer among them.
    other: usize,
}

impl Survey {
    const NOTHING: Self = Self { members: false, bit_fields: false, integers: false, other: NONE };
}

impl Comparison<'_, '_> {
    /// Compares a Rust value with whatever has its bytes in the C type `c`, which is at `base`.
    pub(super) const fn place(&mut self, item: Item, c: usize, base: u64, depth: u32) -> Verdict {
        if item.offset == base && self.rust.nodes[item.node].size == self.c.nodes[c].size {
            self.value(item.node, c, depth + 1)
        } else {
            self.inside(item, c, base, depth + 1)
        }
    }

    /// The same, looking only at the parts of `c`.
    pub(super) const fn inside(&mut self, item: Item, c: usize, base: u64, depth: u32) -> Verdict {
        if item.member != NONE
            && let Some(namesake) = self.namesake(self.rust.members[item.member].name, c, base, depth + 1)
        {
            let offset = namesake.base + self.c.members[namesake.member].offset;
            if item.window.0 <= offset && offset < item.window.1 {
                return self.partners_agree(item, namesake, depth + 1);
            }
        }
        let c_node = &self.c.nodes[c];
        let start = item.offset - base;
        let end = item.offset - base + self.rust.nodes[item.node].size;
        if let Kind::Array { element, .. } = c_node.kind {
            let stride = self.c.nodes[element].size;
            if end <= c_node.size && start % stride + (end - start) <= stride {
                return self.place(item, element, item.offset - start % stride, depth + 1);
            }
        }
        let (mut member, last) = c_node.members();
        let mut best = None;
        while member < last && self.afford(0, depth) {
            let theirs = &self.c.members[member];
            if theirs.offset <= start && end <= theirs.end() && !theirs.bit_field {
                if theirs.skipped || names::is_padding(theirs.name) {
                    return None;
                }
                let offset = base + theirs.offset;
                let inner = Item { window: (offset, offset + theirs.size), ..item };
                let verdict = self.place(inner, theirs.node, offset, depth + 1);
                if verdict.is_none() {
                    return None;
                }
                // Of a union's members, the one that suits best counts.
                if best.is_none() || (is_fault(&best) && !is_fault(&verdict)) {
                    best = if item.member == NONE {
                        verdict
                    } else {
                        about(verdict, (item.member, item.offset), (member, offset))
                    };
                }
            }
            member += 1;
        }
        if best.is_some() { best } else { self.spread(item, c, base, depth + 1) }
    }

    /// A Rust value that no one part of `c` contains: its own parts are placed, if it has any.
    const fn spread(&mut self, item: Item, c: usize, base: u64, depth: u32) -> Verdict {
        let node = &self.rust.nodes[item.node];
        let mut verdict = None;
        match node.kind {
            Kind::Struct { .. } | Kind::Union { .. } => {
                let (mut member, end) = node.members();
                while member < end && self.afford(0, depth) {
                    let part = &self.rust.members[member];
                    if part.size > 0 && !self.rust.is_filler(member) {
                        let offset = item.offset + part.offset;
                        let window = (item.offset, item.offset + node.size);
                        let found =
                            self.place(Item { member, node: part.node, offset, window }, c, base, depth + 1);
                        let found = about(found, (member, offset), (NONE, 0));
                        verdict = worse(verdict, within(found, item.node, (NONE, NONE), 0));
                    }
                    member += 1;
                }
            }
            Kind::Array { element, len }
                if len <= LONGEST_SPREAD_ARRAY && !self.rust.is_byte_array(item.node) =>
            {
                let mut offset = item.offset;
                while offset < item.offset + node.size && self.afford(0, depth) {
                    let part = Item { member: NONE, node: element, offset, ..item };
                    verdict = worse(verdict, self.place(part, c, base, depth + 1));
                    offset += self.rust.nodes[element].size;
                }
                if is_fault(&verdict) {
                    verdict = differ(Cause::Extra, item.node, NONE);
                }
            }
            _ => verdict = self.straddle(item, c, base, depth + 1),
        }
        verdict
    }

    /// A Rust number, or storage, that lies across C's members or within one of C's numbers.
    const fn straddle(&mut self, item: Item, c: usize, base: u64, depth: u32) -> Verdict {
        let r = item.node;
        let size = self.rust.nodes[item.node].size;
        let mut found = Survey::NOTHING;
        self.survey(&mut found, c, base, (item.offset, item.offset + size), depth + 1);
        let is_storage = self.rust.is_byte_array(r) || matches!(self.rust.nodes[r].kind, Kind::Opaque);
        let is_integer = self.rust.nodes[self.rust.innermost(r).0].is_integer();
        let overhangs = self.is_hole(c, base, item.offset, depth + 1)
            || self.is_hole(c, base, item.offset + size - 1, depth + 1);
        if overhangs && !found.bit_fields {
            differ(Cause::Extra, r, NONE)
        } else if is_storage {
            None
        } else if found.other != NONE {
            differ(Cause::Kind, r, found.other)
        } else if !is_integer && (found.integers || found.bit_fields) {
            differ(Cause::Extra, r, NONE)
        } else if found.integers {
            differ(Cause::Regrouped, r, c)
        } else {
            None
        }
    }

    const fn is_hole(&mut self, c: usize, base: u64, at: u64, depth: u32) -> bool {
        let mut found = Survey::NOTHING;
        self.survey(&mut found, c, base, (at, at + 1), depth + 1);
        !found.members
    }

    const fn survey(&mut self, found: &mut Survey, c: usize, base: u64, range: (u64, u64), depth: u32) {
        let node = &self.c.nodes[c];
        let (mut member, end) = node.members();
        while member < end && self.afford(0, depth) {
            let theirs = &self.c.members[member];
            if theirs.overlaps(range.0.saturating_sub(base), range.1 - base) {
                if theirs.bit_field || theirs.skipped || names::is_padding(theirs.name) {
                    found.members = true;
                    found.bit_fields |= theirs.bit_field;
                } else {
                    self.survey(found, theirs.node, base + theirs.offset, range, depth + 1);
                }
            }
            member += 1;
        }
        if !node.is_record() {
            let element = self.c.innermost(c).0;
            found.members = true;
            if self.c.nodes[element].needs_storage() {
                return;
            }
            if self.c.nodes[element].is_integer() {
                found.integers = true;
            } else {
                found.other = element;
            }
        }
    }

    /// The first part of a C member, in a record at `base`, that the Rust record `r` does not hold,
    /// and its offset.
    pub(super) const fn unheld(
        &mut self,
        r: usize,
        only_unpaired: Option<&Pairing>,
        theirs: usize,
        base: u64,
        depth: u32,
    ) -> Option<(usize, u64)> {
        let member = &self.c.members[theirs];
        let offset = base + member.offset;
        if member.skipped
            || names::is_padding(member.name)
            || self.holds(r, only_unpaired, offset, offset + member.size, depth + 1)
        {
            return None;
        }
        let node = self.c.type_of(theirs);
        let (mut part, end) = node.members();
        let mut doubtful = None;
        while part < end {
            match self.unheld(r, only_unpaired, part, offset, depth + 1) {
                Some(found) if self.c.may_be_filler(member.node, found.0) => doubtful = Some(found),
                Some(found) => return Some(found),
                None => {}
            }
            part += 1;
        }
        if node.is_record() { doubtful } else { Some((theirs, offset)) }
    }

    /// Whether every byte of `start..end` belongs to a part of the Rust type `r`.
    pub(super) const fn holds(
        &mut self,
        r: usize,
        only_unpaired: Option<&Pairing>,
        mut start: u64,
        end: u64,
        depth: u32,
    ) -> bool {
        while start < end {
            let next = self.reach(r, only_unpaired, start, depth + 1);
            if next == start {
                // A comparison that has given up is void, and must not go on looking.
                return self.gave_up;
            }
            start = next;
        }
        true
    }

    /// Where the part of `r` that has the byte `at` ends, or `at` if that byte is in a hole.
    const fn reach(&mut self, r: usize, only_unpaired: Option<&Pairing>, at: u64, depth: u32) -> u64 {
        let node = &self.rust.nodes[r];
        if !node.is_record() {
            return node.size;
        }
        let (mut member, last) = node.members();
        let mut furthest = at;
        while member < last && self.afford(0, depth) {
            let ours = &self.rust.members[member];
            let is_taken =
                matches!(only_unpaired, Some(pairing) if self.partners[pairing.our_slot(member)] < NESTED);
            if !is_taken && ours.overlaps(at, at + 1) {
                let end = if self.rust.is_filler(member) {
                    ours.end()
                } else {
                    ours.offset + self.reach(ours.node, None, at - ours.offset, depth + 1)
                };
                if end > furthest {
                    furthest = end;
                }
            }
            member += 1;
        }
        furthest
    }
}
