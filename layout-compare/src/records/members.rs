//! Compares two records member by member, and orders what it finds so that causes come first.
//!
//! Faults sort by their place in the C record. At one place, a member that only one side has comes
//! before the member that it displaces.

use layout_core::Size;
use layout_model::{Field, Layout};

use super::fault::{differ, is_mismatch, placed, worse};
use super::filler::{is_filler, is_storage, is_storage_for, only_by_name, only_holds_bytes};
use super::leftovers::RustPart;
use super::matching::{Matching, Partner};
use super::namesakes::Namesake;
use super::{Fault, LayoutComparer, Worst};
use crate::class::{is_integer, stored, unwrapped};
use crate::{Cause, names};

/// The order of a fault in a member that only one side has, at this offset in C.
fn before(offset: u64) -> u64 {
    2 * offset
}

/// The order of a fault in a member that both sides have, at this offset in C.
pub(super) fn at(offset: u64) -> u64 {
    2 * offset + 1
}

/// Whether a C member starts inside a Rust field and ends beyond it, or the reverse. Fields that only
/// split or join C's arrays never do.
fn crosses(matching: &Matching<'_>, theirs: usize) -> bool {
    let theirs = &matching.theirs[theirs];
    let straddles = |a: &Field, b: &Field| a.start() < b.start() && b.start() < a.end() && a.end() < b.end();
    matching.ours.iter().any(|ours| !is_filler(ours) && (straddles(ours, theirs) || straddles(theirs, ours)))
}

impl<'a> Matching<'a> {
    fn as_namesake(&self, theirs: usize) -> Namesake<'a> {
        Namesake { member: &self.theirs[theirs], owner: self.c, base: 0 }
    }

    /// The offset in C of the first Rust member from `ours` on that has a partner.
    fn next_partner_offset(&self, ours: usize) -> u64 {
        let next = self.of_ours[ours..].iter().find_map(|partner| partner.index());
        next.map_or(u64::MAX, |theirs| self.theirs[theirs].start())
    }
}

impl<'a> LayoutComparer<'a> {
    /// The faults of two records' members, in no order. The records' own sizes are not compared.
    pub(super) fn members(&self, rust: &'a Layout, c: &'a Layout) -> Vec<Fault<'a>> {
        if self.lined_up(rust, c) {
            return Vec::new();
        }
        // C may have only wrapped its union in a struct.
        if let [only] = c.fields()
            && rust.is_union()
            && !c.is_union()
            && only.layout.is_union()
            && only.offset == Size::ZERO
        {
            return self.members(rust, &only.layout);
        }
        let mut matching = self.match_members(rust, c);
        let mut faults = Vec::new();
        // The end, in C, of the partner of the last Rust member that has one.
        let mut floor = 0;
        for ours in 0..matching.ours.len() {
            match matching.of_ours[ours] {
                Partner::Ignored => {}
                Partner::Member(theirs) => floor = matching.theirs[theirs].end(),
                Partner::Nested => faults.extend(self.in_anonymous_member(&matching, ours)),
                Partner::None => {
                    let worst = self.only_in_rust(&mut matching, ours, floor);
                    faults.extend(matching.give_benefit_of_doubt(worst));
                }
            }
        }
        for theirs in 0..matching.theirs.len() {
            faults.extend(match matching.of_theirs[theirs] {
                Partner::Member(ours) => self.in_both(&matching, ours, theirs),
                Partner::None => matching.give_benefit_of_doubt(self.only_in_c(&matching, theirs)),
                Partner::Ignored | Partner::Nested => None,
            });
        }
        if faults.iter().all(Fault::is_warning) && !matching.are_unions() {
            self.prove_leftovers(&matching, &mut faults);
        }
        faults.extend(matching.swapped_with_filler());
        faults
    }

    /// Adds a warning for each C member that was accepted by its bytes alone, and is not faced by
    /// the same scalars. A field that has a warning already gets no second one.
    fn prove_leftovers(&self, matching: &Matching<'a>, faults: &mut Vec<Fault<'a>>) {
        let address = |field: Option<&Field>| field.map(std::ptr::from_ref);
        for theirs in 0..matching.theirs.len() {
            if matching.of_theirs[theirs] != Partner::None {
                continue;
            }
            let Some(new) = worse(self.unfaced(matching, theirs), self.resized(matching, theirs)) else {
                continue;
            };
            let new = if new.cause == Cause::Boundary && crosses(matching, theirs) {
                Fault { cause: Cause::Crossing, ..new }
            } else {
                new
            };
            let is_same_field = |old: &Fault<'_>| match old.rust.field {
                Some(_) => address(old.rust.field) == address(new.rust.field),
                None => address(old.c.field) == address(new.c.field),
            };
            if !new.is_warning() || !faults.iter().rev().take_while(|_| self.step()).any(is_same_field) {
                faults.push(new);
            }
        }
    }

    /// Two members that have been matched.
    fn in_both(&self, matching: &Matching<'a>, ours: usize, theirs: usize) -> Worst<'a> {
        let a = &matching.ours[ours];
        let b = &matching.theirs[theirs];
        let fault = if !only_holds_bytes(a, b) {
            self.partners_agree(RustPart::of(a), matching.as_namesake(theirs))?
        } else if names::is_padding(&b.name) {
            return None;
        } else if !is_storage_for(a, b) {
            self.stand_in(&a.layout, stored(b))?
        } else if is_storage(a) {
            return None;
        } else {
            only_by_name(self.value(&a.layout, stored(b))?)
        };
        let fault = fault.about(placed(a), placed(b)).within(matching.rust, Some(a), Some(b), at(b.start()));
        if a.name_in_c() == b.name {
            Some(fault)
        } else if names::alike(a.name_in_c(), &b.name) {
            // Libraries number and underscore their private padding at whim.
            if names::is_private(&b.name) { matching.give_benefit_of_doubt(Some(fault)) } else { Some(fault) }
        } else if a.size == Size::ZERO && (is_filler(a) || ours + 1 < matching.ours.len()) {
            // Rust's member may be a marker, with C's flexible array left out.
            Some(only_by_name(fault))
        } else {
            matching.give_benefit_of_doubt(Some(fault))
        }
    }

    /// Compares two members that are meant to be the same one.
    pub(super) fn partners_agree(&self, part: RustPart<'a>, namesake: Namesake<'a>) -> Worst<'a> {
        let theirs = namesake.member;
        if part.member.is_some_and(|member| member.is_excused) || theirs.is_excused {
            return None;
        }
        let fault = if theirs.bits.is_some() {
            self.bit_field(part, namesake)?
        } else if part.offset != namesake.offset() && part.layout.size == theirs.size {
            Fault::new(Cause::Offset, part.layout, stored(theirs))
        } else {
            // A type of the wrong size is more likely the cause of a wrong offset than its effect.
            self.value(part.layout, stored(theirs))?
        };
        let is_private_storage =
            part.member.is_some_and(|ours| is_storage(ours) && is_storage_for(ours, theirs));
        if fault.is_about_storage() && theirs.size != Size::ZERO && is_private_storage {
            return None;
        }
        Some(fault.about(part.placed(), Some((theirs, namesake.offset()))))
    }

    /// A Rust member that has the name of a C bit-field.
    fn bit_field(&self, part: RustPart<'a>, namesake: Namesake<'a>) -> Worst<'a> {
        let bits = stored(namesake.member);
        if !self.stores_alone(part, namesake) {
            differ(Cause::BitField, part.layout, bits)
        } else if names::is_padding(&namesake.member.name) {
            None
        } else if part.layout.size == bits.size && is_integer(bits) {
            self.stand_in(part.layout, bits)
        } else {
            differ(Cause::BitStorage, part.layout, bits)
        }
    }

    /// Whether a Rust member is an integer that holds all of a bit-field, and nothing else of note.
    fn stores_alone(&self, part: RustPart<'a>, namesake: Namesake<'a>) -> bool {
        let Some(start) = part.offset.checked_sub(namesake.base) else { return false };
        let end = start + part.layout.size.bytes();
        let bits = namesake.member;
        let is_in_the_way = |other: &Field| {
            !std::ptr::eq(other, bits) && other.overlaps(start, end) && !names::is_padding(&other.name)
        };
        start <= bits.start()
            && bits.end() <= end
            && is_integer(unwrapped(part.layout).element())
            && (namesake.owner.is_union() || !self.fields_of(namesake.owner).any(is_in_the_way))
    }

    /// A Rust member whose namesake is inside an anonymous C member.
    fn in_anonymous_member(&self, matching: &Matching<'a>, ours: usize) -> Worst<'a> {
        let member = &matching.ours[ours];
        let namesake = self.namesake(member.name_in_c(), matching.c, 0)?;
        let fault = self.partners_agree(RustPart::of(member), namesake)?;
        Some(fault.within(matching.rust, Some(member), Some(namesake.member), at(namesake.offset())))
    }

    /// A Rust member with no partner. `floor` is the earliest that it could be in C.
    fn only_in_rust(&self, matching: &mut Matching<'a>, ours: usize, floor: u64) -> Worst<'a> {
        let member = &matching.ours[ours];
        let c = matching.c;
        if is_filler(member) || (matching.are_unions() && self.mirrors_an_alternative(member, c)) {
            return None;
        }
        let is_extra = if matching.are_unions() {
            member.size != c.size && !self.has_alternative_of_size(c, member.size)
        } else {
            self.displaces(matching, member)
        };
        let alone = |cause| Fault::new(cause, &*member.layout, None).about(placed(member), None);
        let worst = if is_extra { Some(alone(Cause::Extra)) } else { self.place(RustPart::of(member), c, 0) };
        if matching.are_unions() && member.size <= c.size {
            // A union is not accounted for by one of its members.
            let is_beside_all =
                if worst.is_some() { matching.has_every_alternative() } else { member.layout.is_union() };
            if is_beside_all {
                return Some(alone(Cause::ExtraAlternative).within(matching.rust, Some(member), None, 0));
            }
        }
        let mut fault = worst?.about(placed(member), None);
        let ceiling = matching.next_partner_offset(ours);
        let may_have_partner =
            matches!(fault.cause, Cause::Extra | Cause::Size | Cause::Kind) && !c.is_union();
        let likely = if may_have_partner { self.likely_partner(matching, member, ceiling) } else { None };
        if let Some(theirs) = likely
            && fault.c.member.is_none_or(|named| std::ptr::eq(named, &matching.theirs[theirs]))
            && let Some(as_pair) = self.partners_agree(RustPart::of(member), matching.as_namesake(theirs))
            && !as_pair.is_warning()
        {
            // One mistake, one finding: the C member is not missing as well.
            matching.of_theirs[theirs] = Partner::Ignored;
            fault = as_pair;
        }
        let order = before(member.start().max(floor).min(ceiling));
        Some(fault.within(matching.rust, Some(member), likely.map(|theirs| &matching.theirs[theirs]), order))
    }

    /// A C member with no partner.
    fn only_in_c(&self, matching: &Matching<'a>, theirs: usize) -> Worst<'a> {
        let member = &matching.theirs[theirs];
        if member.size == Size::ZERO || member.is_excused {
            return None;
        }
        let mut cause = Cause::Missing;
        let (missing, offset) = if matching.are_unions() {
            if member.size <= matching.rust.size || member.name.is_empty() {
                cause = Cause::MissingAlternative;
            }
            (self.lacking(matching, member)?, 0)
        } else {
            self.missing_part(matching, member)?
        };
        if std::ptr::eq(missing, member)
            && let Some(fault) = self.renamed_and_too_small(matching, theirs)
        {
            return Some(fault);
        }
        let field = if member.name.is_empty() { missing } else { member };
        let fault = Fault::new(cause, None, stored(member)).about(None, Some((missing, offset)));
        Some(fault.within(matching.rust, None, Some(field), before(offset)))
    }

    /// The part of a C member that Rust does not hold, and its offset.
    fn missing_part(&self, matching: &Matching<'a>, member: &'a Field) -> Option<(&'a Field, u64)> {
        if names::is_padding(&member.name) {
            // Rust may leave padding to the compiler, as long as the room is there.
            let has_room = member.end() <= matching.rust.size.bytes() && !self.is_displaced(matching, member);
            return placed(member).filter(|_| member.bits.is_none() && !has_room);
        }
        let taken = (!matching.c.is_union()).then_some(&matching.of_ours[..]);
        let (missing, offset) = self.unheld(matching.rust, taken, member, 0)?;
        (!self.is_misplaced(matching, missing)).then_some((missing, offset))
    }

    /// A renamed Rust member that is too small says more than the bytes that it leaves out.
    fn renamed_and_too_small(&self, matching: &Matching<'a>, theirs: usize) -> Worst<'a> {
        let member = &matching.theirs[theirs];
        if matching.c.is_union() || member.bits.is_some() {
            return None;
        }
        for (ours, partner) in self.fields_of(matching.rust).zip(&matching.of_ours) {
            if *partner == Partner::None
                && ours.offset == member.offset
                && ours.size < member.size
                && let Some(fault) = self.partners_agree(RustPart::of(ours), matching.as_namesake(theirs))
                && !fault.is_warning()
            {
                return Some(fault.within(matching.rust, Some(ours), Some(member), before(member.start())));
            }
        }
        None
    }

    /// Whether Rust does have a part of an anonymous C member, and is faulted for where it has it.
    fn is_misplaced(&self, matching: &Matching<'a>, part: &Field) -> bool {
        for (ours, partner) in self.fields_of(matching.rust).zip(&matching.of_ours) {
            if *partner == Partner::Nested
                && let Some(namesake) = self.namesake(ours.name_in_c(), matching.c, 0)
                && std::ptr::eq(namesake.member, part)
            {
                return is_mismatch(&self.partners_agree(RustPart::of(ours), namesake));
            }
        }
        false
    }

    /// Whether a Rust member takes bytes of a C struct's member that has a partner of its own.
    fn displaces(&self, matching: &Matching<'a>, ours: &Field) -> bool {
        if matching.rust.is_union() || matching.c.is_union() {
            return false;
        }
        let mut theirs = self.fields_of(matching.c).zip(&matching.of_theirs);
        theirs.any(|(member, partner)| partner.index().is_some() && member.overlaps(ours.start(), ours.end()))
    }

    /// Whether a C member's bytes are taken by a Rust member whose partner is further on.
    fn is_displaced(&self, matching: &Matching<'a>, theirs: &Field) -> bool {
        self.fields_of(matching.rust).zip(&matching.of_ours).any(|(ours, partner)| {
            let is_further_on =
                partner.index().is_some_and(|index| matching.theirs[index].start() >= theirs.end());
            is_further_on && ours.overlaps(theirs.start(), theirs.end())
        })
    }

    /// The C member that a misplaced Rust member was probably meant to be: the first without a
    /// partner from its offset to `ceiling`, if it starts there or has its size.
    fn likely_partner(&self, matching: &Matching<'a>, ours: &Field, ceiling: u64) -> Option<usize> {
        let mut theirs = self.fields_of(matching.c).zip(&matching.of_theirs);
        let index = theirs.position(|(member, partner)| {
            *partner == Partner::None && member.end() > ours.start() && member.start() < ceiling
        })?;
        let member = &matching.theirs[index];
        let fits = member.offset == ours.offset || member.size == ours.size;
        (fits && member.bits.is_none()).then_some(index)
    }
}
