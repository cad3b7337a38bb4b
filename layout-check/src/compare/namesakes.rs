//! Finds C members by name.

use super::pairing::{NESTED, Pairing};
use super::{Comparison, NONE, names};

/// A C member found by name.
#[derive(Clone, Copy)]
pub(super) struct Namesake {
    pub member: usize,
    /// The record that declares it, and that record's offset.
    pub owner: usize,
    pub base: u64,
}

/// A hash table of a C record's members, above its pairing on the stack: a slot for the first
/// member of each bucket, then one for the member that follows each in its bucket.
#[derive(Clone, Copy)]
struct Index {
    buckets: usize,
    links: usize,
}

impl Index {
    const fn bucket(&self, name: &str) -> usize {
        self.buckets + (names::hash(name) % (self.links - self.buckets) as u64) as usize
    }
}

impl Comparison<'_, '_> {
    /// Pairs members by exact name, then by loose name, then marks those that an anonymous member has.
    /// Gives whether there is one.
    pub(super) const fn pair_by_name(&mut self, pairing: &Pairing, depth: u32) -> bool {
        let first = pairing.theirs.0;
        let count = pairing.theirs.1 - pairing.theirs.0;
        let index = Index { buckets: self.partners_used, links: self.partners_used + count };
        if count == 0 || !self.push_slots(2 * count) {
            return false;
        }
        let mut position = count;
        let mut has_anonymous = false;
        while position > 0 {
            position -= 1;
            let name = self.c.members[first + position].name;
            has_anonymous |= name.is_empty();
            let bucket = index.bucket(name);
            (self.partners[index.links + position], self.partners[bucket]) =
                (self.partners[bucket], position);
        }
        self.pair_namesakes(pairing, index, true, depth + 1);
        self.pair_namesakes(pairing, index, false, depth + 1);
        self.partners_used = index.buckets;

        let mut ours = pairing.ours.0;
        while ours < pairing.ours.1 && has_anonymous {
            if self.partners[pairing.our_slot(ours)] == NONE
                && let Some(found) = self.namesake(self.rust.members[ours].name, pairing.c, 0, depth + 1)
                && found.owner != pairing.c
                && !self.is_named_after_its_part(ours, found)
            {
                self.partners[pairing.our_slot(ours)] = NESTED;
            }
            ours += 1;
        }
        has_anonymous
    }

    const fn pair_namesakes(&mut self, pairing: &Pairing, index: Index, exactly: bool, depth: u32) {
        let mut ours = pairing.ours.0;
        while ours < pairing.ours.1 {
            let name = self.rust.members[ours].name;
            let slot = pairing.our_slot(ours);
            let mut position =
                if self.partners[slot] == NONE { self.partners[index.bucket(name)] } else { NONE };
            while position != NONE && self.afford(0, depth) {
                let theirs = pairing.theirs.0 + position;
                if self.partners[pairing.their_slot(theirs)] == NONE
                    && names::same(name, self.c.members[theirs].name, exactly)
                    && !self.is_resized_padding(pairing, ours, theirs, depth + 1)
                {
                    (self.partners[slot], self.partners[pairing.their_slot(theirs)]) = (theirs, ours);
                    break;
                }
                position = self.partners[index.links + position];
            }
            ours += 1;
        }
    }

    /// Whether a Rust record mirrors the whole anonymous member that has its namesake, as the variant
    /// `Int(i32)` does `struct { tag; int int_; }`.
    const fn is_named_after_its_part(&self, ours: usize, found: Namesake) -> bool {
        let member = &self.rust.members[ours];
        self.rust.nodes[self.rust.unwrapped(member.node)].is_record()
            && member.offset == found.base
            && member.size == self.c.nodes[found.owner].size
            && member.size != self.c.members[found.member].size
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
        let a = &self.rust.members[ours];
        let b = &self.c.members[theirs];
        if a.offset != b.offset
            || a.size == b.size
            || !names::is_padding(b.name) && !self.is_spare_room(pairing, ours, theirs)
        {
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

    /// Whether two arrays are such as `f_spare`, whose length changes from version to version.
    const fn is_spare_room(&self, pairing: &Pairing, ours: usize, theirs: usize) -> bool {
        let a = &self.rust.members[ours];
        let b = &self.c.members[theirs];
        !self.c.nodes[pairing.c].is_union()
            && self.rust.is_integer_array(a.node)
            && self.c.is_integer_array(b.node)
            && self.c.may_be_filler(pairing.c, theirs)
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
