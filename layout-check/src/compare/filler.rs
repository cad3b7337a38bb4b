//! What a member's name excuses.

use super::finding::{about, within};
use super::pairing::Pairing;
use super::values::differ;
use super::{Cause, Comparison, Finding, Graph, Kind, Member, NONE, Verdict, names};

impl Graph<'_> {
    /// Whether a Rust member only claims its bytes: it is padding, or private and has no parts.
    pub(super) const fn is_filler(&self, member: usize) -> bool {
        let member = &self.members[member];
        member.skipped
            || names::is_padding(member.name)
            || (names::is_private(member.name) && !self.nodes[self.unwrapped(member.node)].is_record())
    }

    /// Whether it also excuses the C members under it. An array of records is more than storage.
    pub(super) const fn is_storage(&self, member: usize) -> bool {
        let Member { name, node, skipped, .. } = self.members[member];
        let element = &self.nodes[self.unwrapped(self.innermost(self.unwrapped(node)).0)];
        skipped || names::is_padding(name) || (self.is_filler(member) && !element.is_record())
    }

    pub(super) const fn is_all_filler(&self, record: usize) -> bool {
        let (mut member, end) = self.nodes[record].members();
        while member < end && self.is_filler(member) {
            member += 1;
        }
        member == end
    }

    /// Whether a member is named as padding often is, and data may be: `f_spare`, `st_pad1`.
    pub(super) const fn may_be_filler(&self, record: usize, member: usize) -> bool {
        let name = self.members[member].name;
        let Some(prefix) = names::before_padding_word(name) else { return false };
        let (first, end) = self.nodes[record].members();
        let has_records_tag =
            first < member && member < end && names::starts_with(self.members[first].name, prefix);
        let is_short = matches!(prefix.as_bytes(), [_] | [_, _] | [_, _, b'_']);
        let is_marked = matches!(name.as_bytes(), [b'_', ..] | [.., b'0'..=b'9']);
        (has_records_tag || is_short || is_marked || self.is_integer_array(self.members[member].node))
            && !names::is_padding(name)
    }

    pub(super) const fn is_integer_array(&self, node: usize) -> bool {
        matches!(self.nodes[node].kind, Kind::Array { .. }) && self.integer_width(node).is_some()
    }
}

impl Comparison<'_, '_> {
    /// Whether a Rust member is private storage for its C partner. An underscore that C's name has
    /// too says nothing.
    pub(super) const fn is_storage_for(&self, ours: usize, theirs: usize) -> bool {
        let a = self.rust.members[ours].name;
        let b = self.c.members[theirs].name;
        self.rust.is_filler(ours) && !(names::is_private(b) && names::alike(a, b))
    }

    /// Whether two partners have the same bytes, and one of them makes no claim about their type.
    pub(super) const fn only_holds_bytes(&self, ours: usize, theirs: usize) -> bool {
        let a = &self.rust.members[ours];
        let b = &self.c.members[theirs];
        if a.offset != b.offset || a.size != b.size || a.size == 0 {
            false
        } else if names::alike(a.name, b.name) {
            (names::is_padding(b.name) || (self.rust.is_integer_array(a.node) && self.rust.is_filler(ours)))
                && self.rust.integer_width(a.node).is_some()
                && self.c.integer_width(b.node).is_some()
        } else {
            names::is_padding(b.name)
                || (self.rust.is_filler(ours) && !(b.name.is_empty() && self.rust.type_of(ours).is_record()))
        }
    }

    /// Makes a fault a warning if a member at fault may be filler. It is for members that have no
    /// namesake to say otherwise.
    pub(super) const fn give_benefit_of_doubt(&self, pairing: &Pairing, verdict: Verdict) -> Verdict {
        let Some(finding) = verdict else { return None };
        let ours = finding.rust.member;
        let theirs = finding.c.member;
        let is_doubtful =
            (ours != NONE && ours == finding.rust.field && self.rust.may_be_filler(pairing.rust, ours))
                || (theirs != NONE && self.c.may_be_filler(pairing.c, theirs));
        if is_doubtful && finding.record == pairing.rust { only_by_name(verdict) } else { verdict }
    }

    /// A Rust field over C's filler, in a record that also has filler over a C field. Either alone
    /// is a header of another age; together they look like a swap.
    pub(super) const fn swapped_with_filler(&self, pairing: &Pairing) -> Verdict {
        let mut theirs = pairing.theirs.0;
        let mut in_filler = None;
        let mut hides_a_field = false;
        while theirs < pairing.theirs.1 && !self.c.nodes[pairing.c].is_union() {
            if let Some(ours) = self.partner_of(pairing, theirs)
                && !names::alike(self.rust.members[ours].name, self.c.members[theirs].name)
            {
                if !names::is_padding(self.c.members[theirs].name) {
                    hides_a_field |= names::is_padding(self.rust.members[ours].name);
                } else if !self.rust.is_filler(ours) {
                    in_filler = self.like_filler(pairing, ours, theirs);
                }
            }
            theirs += 1;
        }
        if hides_a_field { in_filler } else { None }
    }

    /// The warning for a C member whose likely partner has another size, with only filler to explain it.
    pub(super) const fn resized(&self, pairing: &Pairing, theirs: usize) -> Verdict {
        let b = &self.c.members[theirs];
        let may_be_filler = self.c.may_be_filler(pairing.c, theirs);
        let is_record = self.c.type_of(theirs).is_record();
        let next = if theirs + 1 < pairing.theirs.1 { self.c.members[theirs + 1].offset } else { u64::MAX };
        let mut ours = if may_be_filler || is_record { pairing.ours.0 } else { pairing.ours.1 };
        while ours < pairing.ours.1 {
            let a = &self.rust.members[ours];
            let overruns =
                is_record && b.size > 0 && a.offset == b.offset && b.end() < a.end() && a.end() <= next;
            if self.partners[pairing.our_slot(ours)] == NONE
                && ((may_be_filler && names::alike(a.name, b.name))
                    || (overruns && !self.rust.is_storage(ours)))
            {
                return self.like_filler(pairing, ours, theirs);
            }
            ours += 1;
        }
        None
    }

    const fn like_filler(&self, pairing: &Pairing, ours: usize, theirs: usize) -> Verdict {
        let a = &self.rust.members[ours];
        let b = &self.c.members[theirs];
        let found = about(differ(Cause::LikeFiller, a.node, b.node), (ours, a.offset), (theirs, b.offset));
        within(found, pairing.rust, (ours, theirs), 2 * b.offset + 1)
    }
}

/// A fault as the warning that only a name excuses it.
pub(super) const fn only_by_name(verdict: Verdict) -> Verdict {
    match verdict {
        Some(finding) if !finding.cause.is_warning() => Some(Finding { cause: Cause::LikeFiller, ..finding }),
        _ => verdict,
    }
}
