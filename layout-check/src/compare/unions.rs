//! The members of two unions that have no partner.

use super::pairing::{NESTED, Pairing};
use super::{Comparison, Kind, NONE, names};

impl Comparison<'_, '_> {
    /// Whether each member of a C union has a partner, or is filler.
    pub(super) const fn has_every_alternative(&mut self, pairing: &Pairing, depth: u32) -> bool {
        let mut theirs = pairing.theirs.0;
        while theirs < pairing.theirs.1 && self.afford(0, depth) {
            if self.partner_of(pairing, theirs).is_none() && !names::is_padding(self.c.members[theirs].name) {
                return false;
            }
            theirs += 1;
        }
        true
    }

    /// The part of a C union's member that the Rust union has at no depth, if any. Either side
    /// may have a union inside its union.
    pub(super) const fn lacking(&mut self, pairing: &Pairing, theirs: usize, depth: u32) -> Option<usize> {
        let member = &self.c.members[theirs];
        let node = self.c.type_of(theirs);
        if member.size == 0
            || member.skipped
            || names::is_padding(member.name)
            || self.offers(pairing.rust, Some(pairing), theirs, depth + 1)
        {
            return None;
        }
        let (mut part, end) = node.members();
        while part < end && node.is_union() {
            if let Some(found) = self.lacking(pairing, part, depth + 1) {
                return Some(if member.name.is_empty() { found } else { theirs });
            }
            part += 1;
        }
        let mut named = theirs;
        while self.c.members[named].name.is_empty()
            && self.c.type_of(named).members().0 < self.c.type_of(named).members().1
        {
            named = self.c.type_of(named).members().0;
        }
        if node.is_union() { None } else { Some(named) }
    }

    /// Whether a member of a Rust union, or of a union in it, is the same as a C member. The tag
    /// that an enum's variants start with is one too.
    const fn offers(&mut self, r: usize, only_unpaired: Option<&Pairing>, theirs: usize, depth: u32) -> bool {
        let (mut ours, end) = self.rust.nodes[r].members();
        while ours < end && self.afford(0, depth) {
            let node = self.rust.members[ours].node;
            let (first, last) = self.rust.type_of(ours).members();
            let has_tag = first < last && matches!(self.rust.type_of(first).kind, Kind::Enum);
            let is_free =
                !matches!(only_unpaired, Some(pairing) if self.partners[pairing.our_slot(ours)] < NESTED);
            if (is_free && self.is_same(node, theirs, depth + 1))
                || (is_free && self.rust.nodes[node].is_union() && self.offers(node, None, theirs, depth + 1))
                || (has_tag && self.is_same(self.rust.members[first].node, theirs, depth + 1))
            {
                return true;
            }
            ours += 1;
        }
        false
    }

    /// Whether a Rust member is the same as a member of a C union, or of a union in it: as its
    /// namesake, if it has one. A Rust union is if each of its members is.
    pub(super) const fn mirrors_an_alternative(&mut self, ours: usize, c: usize, depth: u32) -> bool {
        let name = self.rust.members[ours].name;
        let node = self.rust.type_of(ours);
        let is_named = self.has_alternative(ours, Some(name), false, c, depth + 1);
        if self.has_alternative(ours, if is_named { Some(name) } else { None }, true, c, depth + 1) {
            return true;
        }
        let (mut member, end) = node.members();
        while member < end && node.is_union() && self.mirrors_an_alternative(member, c, depth + 1) {
            member += 1;
        }
        node.is_union() && member == end
    }

    /// Whether a C union, or one in it, has a member of this name, and `of_its_type` as a Rust member.
    const fn has_alternative(
        &mut self,
        ours: usize,
        name: Option<&str>,
        of_its_type: bool,
        c: usize,
        depth: u32,
    ) -> bool {
        let (mut theirs, end) = self.c.nodes[c].members();
        while theirs < end && self.afford(0, depth) {
            let member = &self.c.members[theirs];
            let has_name = !matches!(name, Some(name) if !names::same(name, member.name, false));
            if (has_name && (!of_its_type || self.is_same(self.rust.members[ours].node, theirs, depth + 1)))
                || (self.c.type_of(theirs).is_union()
                    && self.has_alternative(ours, name, of_its_type, member.node, depth + 1))
            {
                return true;
            }
            theirs += 1;
        }
        false
    }

    /// Whether a Rust type does not differ from a C member at all. A union is not one of its members.
    pub(super) const fn is_same(&mut self, r: usize, theirs: usize, depth: u32) -> bool {
        let member = &self.c.members[theirs];
        let node = &self.rust.nodes[r];
        !member.bit_field
            && member.size == node.size
            && (!node.is_union()
                || self.c.type_of(theirs).is_union()
                || self.c.sole_member(member.node) != NONE)
            && self.value(r, member.node, depth + 1).is_none()
    }

    pub(super) const fn has_alternative_of_size(&mut self, c: usize, size: u64, depth: u32) -> bool {
        let (mut member, end) = self.c.nodes[c].members();
        while member < end && self.afford(0, depth) {
            let theirs = &self.c.members[member];
            let is_flattened = theirs.name.is_empty() && self.c.type_of(member).is_union();
            if theirs.size == size
                || (is_flattened && self.has_alternative_of_size(theirs.node, size, depth + 1))
            {
                return true;
            }
            member += 1;
        }
        false
    }
}
