//! The members of two unions that have no partner.

use super::pairing::Pairing;
use super::{Comparison, Kind, names};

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

    /// Whether Rust has a member of a C union at another depth: one side has a union inside the
    /// union, or it is the tag that an enum's variants start with.
    pub(super) const fn is_regrouped_alternative(
        &mut self,
        pairing: &Pairing,
        theirs: usize,
        depth: u32,
    ) -> bool {
        let (mut ours, mut is_regrouped) = (pairing.ours.0, self.c.type_of(theirs).is_union());
        while ours < pairing.ours.1 && !is_regrouped && self.afford(0, depth) {
            let (first, end) = self.rust.type_of(ours).members();
            let has_tag = first < end && matches!(self.rust.type_of(first).kind, Kind::Enum);
            is_regrouped =
                self.rust.type_of(ours).is_union() || (has_tag && !self.c.type_of(theirs).has_parts());
            ours += 1;
        }
        is_regrouped && self.faces(pairing.rust, pairing.c, theirs, depth + 1)
    }

    /// Whether a Rust type is the same as a member of a C union, or of a union in it. A Rust union is
    /// if each of its members is.
    pub(super) const fn mirrors_an_alternative(&mut self, r: usize, c: usize, depth: u32) -> bool {
        let (mut member, end) = self.c.nodes[c].members();
        while member < end && self.afford(0, depth) {
            let (theirs, node) = (&self.c.members[member], self.c.type_of(member));
            if (!theirs.bit_field
                && theirs.size == self.rust.nodes[r].size
                && self.value(r, theirs.node, depth + 1).is_none())
                || (node.is_union() && self.mirrors_an_alternative(r, theirs.node, depth + 1))
            {
                return true;
            }
            member += 1;
        }
        let (mut member, end) = self.rust.nodes[r].members();
        while member < end
            && self.rust.nodes[r].is_union()
            && self.mirrors_an_alternative(self.rust.members[member].node, c, depth + 1)
        {
            member += 1;
        }
        self.rust.nodes[r].is_union() && member == end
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
