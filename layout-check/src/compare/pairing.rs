//! Which member of a Rust record is which member of a C record.

use super::finding::is_fault;
use super::{Comparison, NONE, names};

/// In place of a partner: a Rust member that counts for nothing.
pub(super) const IGNORED: usize = NONE - 1;
/// In place of a partner: a Rust member whose namesake is inside an anonymous C member.
pub(super) const NESTED: usize = NONE - 2;

/// Two records, and where their members' partners are on the stack.
#[derive(Clone, Copy)]
pub(super) struct Pairing {
    pub rust: usize,
    pub c: usize,
    pub ours: (usize, usize),
    pub theirs: (usize, usize),
    pub base: usize,
}

/// The grounds for pairing two members that have no namesakes, from the strongest.
#[derive(Clone, Copy)]
enum Grounds {
    /// A record that has a member of an anonymous C member, and its bytes.
    SameAnonymous,
    /// A member of a C union whose type does not differ at all.
    SameType,
    /// The same bytes as a named C member.
    Renamed,
    /// A record that has a member of an anonymous C member.
    SharedMember,
    /// The same bytes as an anonymous C member.
    SameBytes,
    /// The first records that are left over in two unions.
    Remaining,
    /// C's flexible array, and Rust's last empty one.
    Flexible,
}

impl Pairing {
    pub const fn our_slot(&self, member: usize) -> usize {
        self.base + (member - self.ours.0)
    }

    pub const fn their_slot(&self, member: usize) -> usize {
        self.our_slot(self.ours.1) + (member - self.theirs.0)
    }
}

impl Comparison<'_, '_> {
    /// Pairs what can be paired. The caller pops the stack back to `base`.
    pub(super) const fn pair_up(&mut self, r: usize, c: usize, depth: u32) -> Option<Pairing> {
        let ours = self.rust.nodes[r].members();
        let theirs = self.c.nodes[c].members();
        let pairing = Pairing { rust: r, c, ours, theirs, base: self.partners_used };
        if !self.push_slots(pairing.their_slot(theirs.1) - pairing.base) {
            return None;
        }
        // bindgen writes some unions as a struct of zero-sized accessors, and storage.
        let has_accessors = self.c.nodes[c].is_union() && !self.rust.nodes[r].is_union();
        let mut member = ours.0;
        while member < ours.1 {
            if self.rust.is_marker(member) || (has_accessors && self.rust.members[member].size == 0) {
                self.partners[pairing.our_slot(member)] = IGNORED;
            }
            member += 1;
        }
        let has_anonymous = self.pair_by_name(&pairing, depth + 1);
        self.ignore_empty_members(&pairing, false);
        use Grounds::*;
        let mut passes: &[Grounds] =
            &[SameAnonymous, SameType, Renamed, SharedMember, SameBytes, Remaining, Flexible];
        while let [grounds, later @ ..] = passes {
            let applies = match grounds {
                SameAnonymous | SharedMember | SameBytes => has_anonymous,
                SameType | Remaining => self.c.nodes[c].is_union(),
                Renamed | Flexible => true,
            };
            if applies {
                self.pair_on(*grounds, &pairing, depth + 1);
            }
            passes = later;
        }
        self.ignore_empty_members(&pairing, true);
        Some(pairing)
    }

    /// Whether the stack has room for this many more slots, which start with no partner.
    pub(super) const fn push_slots(&mut self, count: usize) -> bool {
        let end = self.partners_used + count;
        if end > self.partners.len() {
            self.gave_up = true;
            return false;
        }
        while self.partners_used < end {
            self.partners[self.partners_used] = NONE;
            self.partners_used += 1;
        }
        true
    }

    pub(super) const fn partner_of(&self, pairing: &Pairing, theirs: usize) -> Option<usize> {
        let ours = self.partners[pairing.their_slot(theirs)];
        if ours < NESTED { Some(ours) } else { None }
    }

    /// Sets aside the Rust members that have no bytes and no partner: `all`, or those that cannot be
    /// a flexible array.
    const fn ignore_empty_members(&mut self, pairing: &Pairing, all: bool) {
        let mut ours = pairing.ours.0;
        while ours < pairing.ours.1 {
            let member = &self.rust.members[ours];
            if member.size == 0
                && self.partners[pairing.our_slot(ours)] == NONE
                && (all || !self.rust.is_flexible(ours) || names::is_alignment(member.name))
            {
                self.partners[pairing.our_slot(ours)] = IGNORED;
            }
            ours += 1;
        }
    }

    const fn pair_on(&mut self, grounds: Grounds, pairing: &Pairing, depth: u32) {
        let count = pairing.theirs.1 - pairing.theirs.0;
        // Partners mostly come in order, so each search starts after the last one found.
        let mut ours = pairing.ours.0;
        let mut start = 0;
        while ours < pairing.ours.1 {
            let slot = pairing.our_slot(ours);
            let needs_a_record = matches!(grounds, Grounds::SameAnonymous | Grounds::SharedMember);
            let mut tried = if needs_a_record && !self.rust.type_of(ours).is_record() { count } else { 0 };
            while self.partners[slot] == NONE && tried < count && self.afford(0, depth) {
                let theirs = pairing.theirs.0 + (start + tried) % count;
                tried += 1;
                if self.partners[pairing.their_slot(theirs)] == NONE
                    && self.belong_together(grounds, pairing, ours, theirs, depth + 1)
                    && !(self.c.members[theirs].name.is_empty()
                        && self.is_flattened(pairing, theirs, depth + 1))
                {
                    (self.partners[slot], self.partners[pairing.their_slot(theirs)]) = (theirs, ours);
                    start += tried;
                }
            }
            ours += 1;
        }
    }

    const fn belong_together(
        &mut self,
        grounds: Grounds,
        pairing: &Pairing,
        ours: usize,
        theirs: usize,
        depth: u32,
    ) -> bool {
        let a = &self.rust.members[ours];
        let b = &self.c.members[theirs];
        let rust_record = &self.rust.nodes[pairing.rust];
        let c_record = &self.c.nodes[pairing.c];
        let anonymous = b.name.is_empty();
        match grounds {
            Grounds::SameAnonymous => {
                anonymous
                    && a.offset == b.offset
                    && a.size == b.size
                    && self.shares_a_member(a.node, b.node, depth + 1)
                    && (self.is_same(a.node, theirs, depth + 1)
                        || !self.is_grouped_otherwise(pairing, ours, theirs, depth + 1))
            }
            Grounds::SameType | Grounds::Renamed | Grounds::SameBytes => {
                let is_exact = matches!(grounds, Grounds::SameType);
                if a.offset != b.offset
                    || a.size != b.size
                    || b.bit_field
                    || (a.size == 0 && !self.c.is_flexible(theirs))
                    || (!is_exact && anonymous != matches!(grounds, Grounds::SameBytes))
                {
                    return false;
                }
                if !c_record.is_union() || !rust_record.is_union() {
                    // Its members' names may say that it is an anonymous member, out of place.
                    return !c_record.is_union()
                        && (anonymous
                            || !self.stands_for_anonymous(a.node, pairing.c, depth + 1)
                            || self.shares_a_member(a.node, b.node, depth + 1));
                }
                // All of a union's members start together, so their bytes alone say little.
                let suits = if is_exact {
                    self.is_same(a.node, theirs, depth + 1)
                } else {
                    !is_fault(&self.value(a.node, b.node, depth + 1))
                        && !self.mirrors_an_alternative(ours, pairing.c, depth + 1)
                };
                suits && (anonymous || !self.stands_for_anonymous(a.node, pairing.c, depth + 1))
            }
            Grounds::Flexible => {
                a.size == 0
                    && theirs + 1 == pairing.theirs.1
                    && self.c.is_flexible(theirs)
                    && self.is_last_empty(pairing, ours)
            }
            Grounds::SharedMember => {
                let wraps_the_whole = a.size == c_record.size && a.size != b.size && !rust_record.is_union();
                anonymous
                    && !wraps_the_whole
                    && self.shares_a_member(a.node, b.node, depth + 1)
                    && !self.is_grouped_otherwise(pairing, ours, theirs, depth + 1)
            }
            Grounds::Remaining => {
                anonymous
                    && rust_record.is_union()
                    && c_record.is_union()
                    && self.rust.type_of(ours).is_record()
                    && !self.mirrors_an_alternative(ours, pairing.c, depth + 1)
            }
        }
    }

    /// Whether no later Rust member has no bytes and no partner.
    const fn is_last_empty(&self, pairing: &Pairing, mut ours: usize) -> bool {
        while ours + 1 < pairing.ours.1 {
            ours += 1;
            if self.rust.members[ours].size == 0 && self.partners[pairing.our_slot(ours)] == NONE {
                return false;
            }
        }
        true
    }

    /// Whether a Rust record rightly mirrors only a part of an anonymous C member, or its neighbours too.
    const fn is_grouped_otherwise(
        &mut self,
        pairing: &Pairing,
        ours: usize,
        theirs: usize,
        depth: u32,
    ) -> bool {
        let a = &self.rust.members[ours];
        let b = &self.c.members[theirs];
        if self.c.nodes[pairing.c].is_union() {
            self.mirrors_an_alternative(ours, pairing.c, depth + 1)
        } else {
            a.size != b.size && self.place(self.item(ours), pairing.c, 0, depth + 1).is_none()
        }
    }

    /// Whether Rust has written some member of an anonymous C member in place.
    const fn is_flattened(&mut self, pairing: &Pairing, theirs: usize, depth: u32) -> bool {
        let mut ours = pairing.ours.0;
        let c = self.c.members[theirs].node;
        while ours < pairing.ours.1 && self.afford(0, depth) {
            if self.partners[pairing.our_slot(ours)] == NESTED
                && self.namesake(self.rust.members[ours].name, c, 0, depth + 1).is_some()
            {
                return true;
            }
            ours += 1;
        }
        false
    }

    /// Whether a Rust record has a member of one of a C record's anonymous members.
    const fn stands_for_anonymous(&mut self, r: usize, c: usize, depth: u32) -> bool {
        let (mut member, end) = self.c.nodes[c].members();
        while member < end && self.rust.nodes[r].is_record() {
            let theirs = &self.c.members[member];
            if theirs.name.is_empty() && self.shares_a_member(r, theirs.node, depth + 1) {
                return true;
            }
            member += 1;
        }
        false
    }

    /// Whether a Rust record, or a record that it starts with, names a member of a C record.
    const fn shares_a_member(&mut self, mut r: usize, c: usize, depth: u32) -> bool {
        loop {
            let (first, end) = self.rust.nodes[r].members();
            let mut member = first;
            while member < end {
                let name = self.rust.members[member].name;
                if !names::is_padding(name) && self.namesake(name, c, 0, depth + 1).is_some() {
                    return true;
                }
                member += 1;
            }
            if first == end {
                return false;
            }
            r = self.rust.members[first].node;
        }
    }
}
