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

/// The grounds for pairing two members, from the strongest.
#[derive(Clone, Copy)]
enum Grounds {
    ExactName,
    LooseName,
    /// The same bytes as a named C member.
    Renamed,
    /// A record that has a member of an anonymous C member.
    SharedMember,
    /// The same bytes as an anonymous C member.
    SameBytes,
    /// The first records that are left over in two unions.
    Remaining,
}

/// A C member found by name.
#[derive(Clone, Copy)]
pub(super) struct Namesake {
    pub member: usize,
    /// The record that declares it, and that record's offset.
    pub owner: usize,
    pub base: u64,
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
        let (ours, theirs) = (self.rust.nodes[r].members(), self.c.nodes[c].members());
        let pairing = Pairing { rust: r, c, ours, theirs, base: self.partners_used };
        let end = pairing.their_slot(theirs.1);
        if end > self.partners.len() {
            self.gave_up = true;
            return None;
        }
        while self.partners_used < end {
            self.partners[self.partners_used] = NONE;
            self.partners_used += 1;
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
        use Grounds::*;
        let mut passes: &[Grounds] = &[ExactName, LooseName, Renamed, SharedMember, SameBytes, Remaining];
        while let [grounds, later @ ..] = passes {
            self.pair_on(*grounds, &pairing, depth + 1);
            passes = later;
        }
        Some(pairing)
    }

    const fn pair_on(&mut self, grounds: Grounds, pairing: &Pairing, depth: u32) {
        let count = pairing.theirs.1 - pairing.theirs.0;
        // Partners mostly come in order, so each search starts after the last one found.
        let (mut ours, mut start) = (pairing.ours.0, 0);
        while ours < pairing.ours.1 {
            let slot = pairing.our_slot(ours);
            let mut tried = 0;
            while self.partners[slot] == NONE && tried < count && self.afford(0, depth) {
                let theirs = pairing.theirs.0 + (start + tried) % count;
                tried += 1;
                if self.partners[pairing.their_slot(theirs)] == NONE
                    && self.belong_together(grounds, pairing, ours, theirs, depth + 1)
                {
                    (self.partners[slot], self.partners[pairing.their_slot(theirs)]) = (theirs, ours);
                    start += tried;
                }
            }
            if matches!(grounds, Grounds::LooseName) && self.partners[slot] == NONE {
                let member = &self.rust.members[ours];
                match self.namesake(member.name, pairing.c, 0, depth + 1) {
                    Some(found) if found.owner != pairing.c => self.partners[slot] = NESTED,
                    _ if member.size == 0 => self.partners[slot] = IGNORED,
                    _ => {}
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
        let (a, b) = (&self.rust.members[ours], &self.c.members[theirs]);
        let (rust_record, c_record) = (&self.rust.nodes[pairing.rust], &self.c.nodes[pairing.c]);
        let anonymous = b.name.is_empty();
        match grounds {
            Grounds::ExactName => {
                names::same(a.name, b.name, true)
                    && !self.is_resized_padding(pairing, ours, theirs, depth + 1)
            }
            Grounds::LooseName => names::same(a.name, b.name, false),
            Grounds::Renamed | Grounds::SameBytes => {
                a.offset == b.offset
                    && a.size == b.size
                    && !b.bit_field
                    && (rust_record.is_union() || !c_record.is_union())
                    && anonymous == matches!(grounds, Grounds::SameBytes)
                    // All of a union's members start together, so their bytes alone say little.
                    && !(c_record.is_union() && is_fault(&self.value(a.node, b.node, depth + 1)))
                    && !(c_record.is_union() && !anonymous && self.stands_for_anonymous(a.node, pairing.c, depth + 1))
            }
            Grounds::SharedMember => {
                let wraps_the_whole = a.size == c_record.size && a.size != b.size && !rust_record.is_union();
                anonymous && !wraps_the_whole && self.shares_a_member(a.node, b.node, depth + 1)
            }
            Grounds::Remaining => {
                anonymous
                    && rust_record.is_union()
                    && c_record.is_union()
                    && self.rust.type_of(ours).is_record()
            }
        }
    }

    /// Whether two paddings of one name start together and differ in size, to no effect. They then
    /// match by their bytes, as padding of any other name does.
    const fn is_resized_padding(
        &mut self,
        pairing: &Pairing,
        ours: usize,
        theirs: usize,
        depth: u32,
    ) -> bool {
        let (a, b) = (&self.rust.members[ours], &self.c.members[theirs]);
        if a.offset != b.offset || a.size == b.size || !names::is_padding(b.name) {
            return false;
        }
        if ours + 1 < pairing.ours.1 {
            let next = &self.rust.members[ours + 1];
            if let Some(found) = self.namesake(next.name, pairing.c, 0, depth + 1)
                && found.base + self.c.members[found.member].offset != next.offset
            {
                return false;
            }
        }
        a.end() <= self.c.nodes[pairing.c].size
            && self.holds(pairing.rust, None, b.offset, b.end(), depth + 1)
    }

    /// Whether a Rust record has a member of one of a C record's anonymous members.
    const fn stands_for_anonymous(&mut self, r: usize, c: usize, depth: u32) -> bool {
        let (mut member, end) = self.c.nodes[c].members();
        while member < end {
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

    /// The member that C reaches by this name in a record at `base`, anonymous members included.
    pub(super) const fn namesake(&mut self, name: &str, c: usize, base: u64, depth: u32) -> Option<Namesake> {
        match self.search(name, true, c, base, depth + 1) {
            None => self.search(name, false, c, base, depth + 1),
            found => found,
        }
    }

    const fn search(
        &mut self,
        name: &str,
        exactly: bool,
        c: usize,
        base: u64,
        depth: u32,
    ) -> Option<Namesake> {
        let (mut member, end) = self.c.nodes[c].members();
        while member < end && self.afford(0, depth) {
            let theirs = &self.c.members[member];
            if theirs.name.is_empty() {
                if let Some(found) = self.search(name, exactly, theirs.node, base + theirs.offset, depth + 1)
                {
                    return Some(found);
                }
            } else if names::same(name, theirs.name, exactly) {
                return Some(Namesake { member, owner: c, base });
            }
            member += 1;
        }
        None
    }
}
