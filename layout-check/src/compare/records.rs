//! Compares two records member by member, and orders what it finds so that causes come first.
//!
//! Findings sort by their place in the C record. At one place, a member that only one side has
//! comes before the member that it displaces.

use super::filler::only_by_name;
use super::finding::{about, is_fault, within, worse};
use super::leftovers::Item;
use super::namesakes::Namesake;
use super::pairing::{IGNORED, NESTED, Pairing};
use super::values::differ;
use super::{Cause, Comparison, Kind, NONE, Verdict, names};

impl Comparison<'_, '_> {
    /// Compares members only: the records' own sizes are the caller's business.
    pub(super) const fn records(&mut self, r: usize, c: usize, outermost: bool, depth: u32) -> Verdict {
        if let Kind::Struct { first, count: 1 } = self.c.nodes[c].kind
            && self.rust.nodes[r].is_union()
            && self.c.type_of(first).is_union()
            && self.c.members[first].offset == 0
        {
            // C has only wrapped its union in a struct.
            return self.records(r, self.c.members[first].node, outermost, depth + 1);
        }
        let Some(pairing) = self.pair_up(r, c, depth + 1) else { return None };
        let mut verdict = None;
        // The end, in C, of the partner of the last Rust member that has one.
        let mut ours = pairing.ours.0;
        let mut floor = 0;
        while ours < pairing.ours.1 {
            let found = match self.partners[pairing.our_slot(ours)] {
                IGNORED => None,
                NESTED => self.only_in_rust(&pairing, ours, floor, depth + 1),
                NONE => {
                    let found = self.only_in_rust(&pairing, ours, floor, depth + 1);
                    self.give_benefit_of_doubt(&pairing, found)
                }
                theirs => {
                    floor = self.c.members[theirs].end();
                    None
                }
            };
            verdict = self.keep(verdict, found, outermost);
            ours += 1;
        }
        let mut theirs = pairing.theirs.0;
        while theirs < pairing.theirs.1 {
            let found = match self.partners[pairing.their_slot(theirs)] {
                IGNORED => None,
                NONE => {
                    let found = self.only_in_c(&pairing, theirs, depth + 1);
                    self.give_benefit_of_doubt(&pairing, found)
                }
                ours => self.in_both(&pairing, ours, theirs, depth + 1),
            };
            verdict = self.keep(verdict, found, outermost);
            theirs += 1;
        }
        // With no fault, what was accepted by its bytes alone has yet to be proved.
        let both_unions = self.rust.nodes[r].is_union() && self.c.nodes[c].is_union();
        let mut theirs = if is_fault(&verdict) || both_unions { pairing.theirs.1 } else { pairing.theirs.0 };
        while theirs < pairing.theirs.1 {
            if self.partners[pairing.their_slot(theirs)] == NONE {
                let found = worse(self.unfaced(&pairing, theirs, depth + 1), self.resized(&pairing, theirs));
                verdict = self.keep(verdict, found, outermost && !self.is_reported(&found));
            }
            theirs += 1;
        }
        verdict = self.keep(verdict, self.swapped_with_filler(&pairing), outermost);
        self.partners_used = pairing.base;
        verdict
    }

    /// Whether the list has a finding on the same field.
    const fn is_reported(&self, verdict: &Verdict) -> bool {
        let Some(new) = verdict else { return false };
        let mut listed = self.findings.split_at(self.findings_used).0;
        while let [earlier @ .., Some(old)] = listed {
            if (new.rust.field != NONE && new.rust.field == old.rust.field)
                || (new.c.field == old.c.field && old.rust.field == NONE)
            {
                return true;
            }
            listed = earlier;
        }
        false
    }

    /// Two members that have been paired.
    const fn in_both(&mut self, pairing: &Pairing, ours: usize, theirs: usize, depth: u32) -> Verdict {
        let a = &self.rust.members[ours];
        let b = &self.c.members[theirs];
        let found = if !self.only_holds_bytes(ours, theirs) {
            self.partners_agree(
                self.item(ours),
                Namesake { member: theirs, owner: pairing.c, base: 0 },
                depth + 1,
            )
        } else if names::is_padding(b.name) {
            None
        } else if self.is_storage_for(ours, theirs) {
            if self.rust.is_storage(ours) {
                return None;
            }
            only_by_name(about(self.value(a.node, b.node, depth + 1), (ours, a.offset), (theirs, b.offset)))
        } else {
            about(self.stand_in(a.node, b.node, depth + 1), (ours, a.offset), (theirs, b.offset))
        };
        let found = within(found, pairing.rust, (ours, theirs), 2 * b.offset + 1);
        if found.is_none() || names::same(a.name, b.name, true) {
            found
        } else if names::alike(a.name, b.name) {
            // Libraries number and underscore their private padding at whim.
            if names::is_private(b.name) { self.give_benefit_of_doubt(pairing, found) } else { found }
        } else if a.size == 0 && (self.rust.is_filler(ours) || ours + 1 < pairing.ours.1) {
            // It may be a marker, and C's flexible array left out.
            only_by_name(found)
        } else {
            self.give_benefit_of_doubt(pairing, found)
        }
    }

    pub(super) const fn item(&self, member: usize) -> Item {
        let ours = &self.rust.members[member];
        Item { member, node: ours.node, offset: ours.offset, window: (0, 0) }
    }

    /// Compares two members that are meant to be the same one.
    pub(super) const fn partners_agree(&mut self, item: Item, namesake: Namesake, depth: u32) -> Verdict {
        let theirs = &self.c.members[namesake.member];
        let r = item.node;
        let c = theirs.node;
        let offset = namesake.base + theirs.offset;
        let mut verdict = if self.rust.members[item.member].skipped || theirs.skipped {
            None
        } else if theirs.bit_field {
            if !self.stores_alone(item, namesake) {
                differ(Cause::BitField, r, c)
            } else if names::is_padding(theirs.name) {
                None
            } else if self.rust.nodes[r].size == theirs.size && self.c.nodes[c].is_integer() {
                self.stand_in(r, c, depth + 1)
            } else {
                differ(Cause::BitStorage, r, c)
            }
        } else if item.offset != offset && self.rust.nodes[r].size == theirs.size {
            differ(Cause::Offset, r, c)
        } else {
            // A type of the wrong size is more likely the cause of a wrong offset than its effect.
            self.value(r, c, depth + 1)
        };
        if matches!(verdict, Some(finding) if finding.cause.is_about_storage())
            && theirs.size > 0
            && self.rust.is_storage(item.member)
            && self.is_storage_for(item.member, namesake.member)
        {
            verdict = None;
        }
        about(verdict, (item.member, item.offset), (namesake.member, offset))
    }

    /// Whether a Rust member is an integer that holds all of a bit-field, and nothing else of note.
    const fn stores_alone(&self, item: Item, namesake: Namesake) -> bool {
        let Some(start) = item.offset.checked_sub(namesake.base) else { return false };
        let end = start + self.rust.nodes[item.node].size;
        let owner = &self.c.nodes[namesake.owner];
        let (mut other, last) = owner.members();
        while other < last && !owner.is_union() {
            let member = &self.c.members[other];
            if other != namesake.member && member.overlaps(start, end) && !names::is_padding(member.name) {
                return false;
            }
            other += 1;
        }
        let bits = &self.c.members[namesake.member];
        let element = self.rust.innermost(self.rust.unwrapped(item.node)).0;
        start <= bits.offset && bits.end() <= end && self.rust.nodes[element].is_integer()
    }

    /// A Rust member with no partner. `floor` is the earliest that it could be in C.
    const fn only_in_rust(&mut self, pairing: &Pairing, ours: usize, floor: u64, depth: u32) -> Verdict {
        let member = &self.rust.members[ours];
        let item = self.item(ours);
        if self.partners[pairing.our_slot(ours)] == NESTED
            && let Some(namesake) = self.namesake(member.name, pairing.c, 0, depth + 1)
        {
            let order = 2 * (namesake.base + self.c.members[namesake.member].offset) + 1;
            let verdict = self.partners_agree(item, namesake, depth + 1);
            return within(verdict, pairing.rust, (ours, namesake.member), order);
        }
        if self.rust.is_filler(ours) {
            return None;
        }
        let c_record = &self.c.nodes[pairing.c];
        let both_unions = self.rust.nodes[pairing.rust].is_union() && c_record.is_union();
        if both_unions && self.mirrors_an_alternative(ours, pairing.c, depth + 1) {
            return None;
        }
        let is_extra = if both_unions {
            member.size != c_record.size && !self.has_alternative_of_size(pairing.c, member.size, depth + 1)
        } else {
            self.displaces(pairing, ours, depth + 1)
        };
        let extra = about(differ(Cause::Extra, member.node, NONE), (ours, member.offset), (NONE, 0));
        let mut verdict = if is_extra { extra } else { self.place(item, pairing.c, 0, depth + 1) };
        verdict = about(verdict, (ours, member.offset), (NONE, 0));
        // A union is not accounted for by one of its members.
        let is_unexplained = verdict.is_none() && self.rust.type_of(ours).is_union();
        if both_unions
            && member.size <= c_record.size
            && (is_unexplained || (verdict.is_some() && self.has_every_alternative(pairing, depth + 1)))
        {
            let extra =
                about(differ(Cause::ExtraAlternative, member.node, NONE), (ours, member.offset), (NONE, 0));
            return within(extra, pairing.rust, (ours, NONE), 0);
        }
        let Some(finding) = verdict else { return None };
        let mut theirs = NONE;
        if matches!(finding.cause, Cause::Extra | Cause::Size | Cause::Kind) && !c_record.is_union() {
            theirs = self.likely_partner(pairing, ours, depth + 1);
        }
        if theirs != NONE && (finding.c.member == NONE || finding.c.member == theirs) {
            let as_pair =
                self.partners_agree(item, Namesake { member: theirs, owner: pairing.c, base: 0 }, depth + 1);
            if is_fault(&as_pair) {
                // One mistake, one finding: the C member is not missing as well.
                self.partners[pairing.their_slot(theirs)] = IGNORED;
                verdict = as_pair;
            }
        }
        let place = if member.offset > floor { member.offset } else { floor };
        let ceiling = self.next_partner_offset(pairing, ours, depth + 1);
        within(verdict, pairing.rust, (ours, theirs), 2 * if place < ceiling { place } else { ceiling })
    }

    /// A C member with no partner.
    const fn only_in_c(&mut self, pairing: &Pairing, theirs: usize, depth: u32) -> Verdict {
        let member = &self.c.members[theirs];
        let rust_record = &self.rust.nodes[pairing.rust];
        let c_record = &self.c.nodes[pairing.c];
        let is_padding = names::is_padding(member.name);
        if member.size == 0 || member.skipped {
            return None;
        }
        let (cause, missing) = if rust_record.is_union() && c_record.is_union() {
            let Some(lacking) = self.lacking(pairing, theirs, depth + 1) else { return None };
            let is_too_large = member.size > rust_record.size && !member.name.is_empty();
            (if is_too_large { Cause::Missing } else { Cause::MissingAlternative }, (lacking, 0))
        } else if is_padding {
            // Rust may leave padding to the compiler, as long as the room is there.
            if member.bit_field
                || (member.end() <= rust_record.size && !self.is_displaced(pairing, theirs, depth + 1))
            {
                return None;
            }
            (Cause::Missing, (theirs, member.offset))
        } else {
            let only_unpaired = if c_record.is_union() { None } else { Some(pairing) };
            let Some(missing) = self.unheld(pairing.rust, only_unpaired, theirs, 0, depth + 1) else {
                return None;
            };
            if self.is_misplaced(pairing, missing.0, depth + 1) {
                return None;
            }
            (Cause::Missing, missing)
        };
        let mut ours = pairing.ours.0;
        while ours < pairing.ours.1 && !c_record.is_union() && !member.bit_field && self.afford(0, depth) {
            // A renamed member that is too small says more than the bytes that it leaves out.
            let candidate = &self.rust.members[ours];
            if self.partners[pairing.our_slot(ours)] == NONE
                && candidate.offset == member.offset
                && candidate.size < member.size
                && missing.0 == theirs
            {
                let namesake = Namesake { member: theirs, owner: pairing.c, base: 0 };
                let verdict = self.partners_agree(self.item(ours), namesake, depth + 1);
                if is_fault(&verdict) {
                    return within(verdict, pairing.rust, (ours, theirs), 2 * member.offset);
                }
            }
            ours += 1;
        }
        let field = if member.name.is_empty() { missing.0 } else { theirs };
        let verdict = about(differ(cause, NONE, member.node), (NONE, 0), missing);
        within(verdict, pairing.rust, (NONE, field), 2 * missing.1)
    }

    /// Whether Rust does have a part of an anonymous C member, and is faulted for where it has it.
    const fn is_misplaced(&mut self, pairing: &Pairing, part: usize, depth: u32) -> bool {
        let mut ours = pairing.ours.0;
        while ours < pairing.ours.1 && self.afford(0, depth) {
            let member = &self.rust.members[ours];
            if self.partners[pairing.our_slot(ours)] == NESTED
                && let Some(namesake) = self.namesake(member.name, pairing.c, 0, depth + 1)
                && namesake.member == part
            {
                return is_fault(&self.partners_agree(self.item(ours), namesake, depth + 1));
            }
            ours += 1;
        }
        false
    }

    /// Whether a Rust member takes bytes of a C struct's member that has a partner of its own.
    const fn displaces(&mut self, pairing: &Pairing, ours: usize, depth: u32) -> bool {
        let member = &self.rust.members[ours];
        let overlap_is_normal =
            self.rust.nodes[pairing.rust].is_union() || self.c.nodes[pairing.c].is_union();
        let mut theirs = pairing.theirs.0;
        while theirs < pairing.theirs.1 && !overlap_is_normal && self.afford(0, depth) {
            if self.partners[pairing.their_slot(theirs)] < NESTED
                && self.c.members[theirs].overlaps(member.offset, member.end())
            {
                return true;
            }
            theirs += 1;
        }
        false
    }

    /// Whether a C member's bytes are taken by a Rust member whose partner is further on.
    const fn is_displaced(&mut self, pairing: &Pairing, theirs: usize, depth: u32) -> bool {
        let member = &self.c.members[theirs];
        let mut ours = pairing.ours.0;
        while ours < pairing.ours.1 && self.afford(0, depth) {
            let candidate = &self.rust.members[ours];
            let partner = self.partners[pairing.our_slot(ours)];
            if partner < NESTED
                && candidate.overlaps(member.offset, member.end())
                && self.c.members[partner].offset >= member.end()
            {
                return true;
            }
            ours += 1;
        }
        false
    }

    /// The C member that a misplaced Rust member was probably meant to be: the first without a
    /// partner from its offset on, if it starts there or has its size.
    const fn likely_partner(&mut self, pairing: &Pairing, ours: usize, depth: u32) -> usize {
        let member = &self.rust.members[ours];
        let ceiling = self.next_partner_offset(pairing, ours, depth + 1);
        let mut theirs = pairing.theirs.0;
        while theirs < pairing.theirs.1 && self.afford(0, depth) {
            let candidate = &self.c.members[theirs];
            if self.partners[pairing.their_slot(theirs)] == NONE
                && candidate.end() > member.offset
                && candidate.offset < ceiling
            {
                let fits = candidate.offset == member.offset || candidate.size == member.size;
                return if fits && !candidate.bit_field { theirs } else { NONE };
            }
            theirs += 1;
        }
        NONE
    }

    /// The offset in C of the next Rust member that has a partner.
    const fn next_partner_offset(&mut self, pairing: &Pairing, mut ours: usize, depth: u32) -> u64 {
        while ours < pairing.ours.1 && self.afford(0, depth) {
            let partner = self.partners[pairing.our_slot(ours)];
            if partner < NESTED {
                return self.c.members[partner].offset;
            }
            ours += 1;
        }
        u64::MAX
    }
}
