//! The proof that ends every guess: each C scalar faces a Rust scalar of its offset, size and kind.
//!
//! The other files decide what is a mismatch, and accept many stand-ins. What they accept without
//! comparing like with like comes here, and is a warning unless it is filler or private storage.

use layout_model::{Field, Layout, LayoutKind};

use super::fault::differ;
use super::filler::{is_filler, is_storage};
use super::matching::Matching;
use super::members::at;
use super::values::{has_parts, scalar_difference};
use super::{Fault, LayoutComparer, Worst};
use crate::class::{Class, stored};
use crate::{Cause, names};

/// A longer C array must face one Rust array, or private storage.
const LONGEST_SPLIT_ARRAY: u64 = 256;

/// A C value, at an offset in the Rust type that should have it.
#[derive(Clone, Copy)]
struct CPart<'a> {
    /// The innermost member that it is, or is an element of.
    member: Option<&'a Field>,
    layout: &'a Layout,
    offset: u64,
    is_element: bool,
}

/// A C value that nothing faces, and the Rust type that is there instead.
#[derive(Clone, Copy)]
struct Gap<'a> {
    cause: Cause,
    rust: &'a Layout,
    c: CPart<'a>,
}

impl CPart<'_> {
    fn end(&self) -> u64 {
        self.offset + self.layout.size.bytes()
    }

    /// Whether it has all the bytes of this Rust type.
    fn fills(&self, ours: &Layout) -> bool {
        self.offset == 0 && self.layout.size == ours.size
    }
}

impl<'a> LayoutComparer<'a> {
    /// The warning, if any, for a Rust type that has been accepted in place of a C type.
    pub(super) fn stand_in(&self, ours: &'a Layout, theirs: &'a Layout) -> Worst<'a> {
        let gap = self.gap(ours, CPart { member: None, layout: theirs, offset: 0, is_element: false })?;
        match gap.cause {
            Cause::Sign => differ(Cause::Sign, gap.rust, gap.c.layout),
            Cause::BitStorage => differ(Cause::BitStorage, ours, theirs),
            _ => differ(Cause::StandIn, ours, theirs),
        }
    }

    /// The warning, if any, for a C member that has no partner and whose bytes Rust holds.
    pub(super) fn unfaced(&self, matching: &Matching<'a>, theirs: usize) -> Worst<'a> {
        let member = &matching.theirs[theirs];
        let gap = self.member_gap(matching.rust, matching.c, member, member.start())?;
        let offset = gap.c.offset;
        let ours = self.fields_of(matching.rust).find(|field| field.overlaps(offset, offset + 1));
        let ours = ours.filter(|_| gap.cause != Cause::Hole);
        let fault = match ours {
            None => Fault::new(Cause::Hole, gap.rust, gap.c.layout),
            Some(_) if gap.cause == Cause::Sign => Fault::new(Cause::Sign, gap.rust, gap.c.layout),
            Some(field) => Fault::new(gap.cause, &*field.layout, gap.c.layout),
        };
        let fault = fault.about(ours.zip(Some(offset)), gap.c.member.zip(Some(offset)));
        let field = if member.name.is_empty() { gap.c.member } else { Some(member) };
        Some(fault.within(matching.rust, ours, field, at(offset)))
    }

    /// The first part of a member of the C record `owner`, at `offset` in `ours`, that nothing faces.
    fn member_gap(
        &self,
        ours: &'a Layout,
        owner: &Layout,
        member: &'a Field,
        offset: u64,
    ) -> Option<Gap<'a>> {
        let part = CPart { member: Some(member), layout: stored(member), offset, is_element: false };
        if member.is_excused {
            return None;
        }
        if !names::is_padding(&member.name) {
            return self.gap(ours, part);
        }
        // Filler that is more than alignment asks for is room for data.
        let is_partly_held = member.bits.is_none()
            && !owner.is_union()
            && !self.holds(ours, None, offset, part.end())
            && self.touches(ours, offset, part.end());
        is_partly_held.then_some(Gap { cause: Cause::Hole, rust: ours, c: part })
    }

    /// The first piece of a C value that the Rust type `ours` does not face. It narrows `ours` to the
    /// member that has all the bytes, and splits the C value only where there is no such member.
    fn gap(&self, ours: &'a Layout, part: CPart<'a>) -> Option<Gap<'a>> {
        if part.offset == part.end() || Class::of(ours) == Class::Opaque || !self.step() {
            return None;
        }
        if part.fills(ours)
            && ours.is_record()
            && part.layout.is_record()
            && self.value(ours, part.layout).is_none()
        {
            return None;
        }
        // A union's filler gives it a size, and says nothing of its other members.
        let may_be_storage = !ours.is_union() || ours.fields().iter().all(is_filler);
        let mut private_to = part.offset;
        for member in self.fields_of(ours) {
            if may_be_storage && member.overlaps(private_to, private_to + 1) && is_storage(member) {
                private_to = member.end();
                if private_to >= part.end() {
                    return None;
                }
            } else if member.start() <= part.offset && part.end() <= member.end() {
                let gap = self.gap_within(&member.layout, member.start(), part)?;
                // Another member of a union may do better.
                if !ours.is_union() {
                    return Some(gap);
                }
            }
        }
        match &ours.kind {
            LayoutKind::Array { element, .. } if part.end() <= ours.size.bytes() => {
                self.gap_in_array(ours, element, part)
            }
            _ => self.split(ours, part),
        }
    }

    fn gap_in_array(&self, array: &'a Layout, element: &'a Layout, part: CPart<'a>) -> Option<Gap<'a>> {
        let stride = element.size.bytes();
        let in_element = part.offset % stride;
        if part.layout.is_array() && part.fills(array) {
            if array.element().size == part.layout.element().size {
                return self.gap(array.element(), CPart { layout: part.layout.element(), ..part });
            }
        } else if in_element + part.layout.size.bytes() <= stride && (!part.is_element || has_parts(element))
        {
            return self.gap_within(element, part.offset - in_element, part);
        } else if part.layout.is_array() || part.is_element {
            return Some(Gap { cause: Cause::Boundary, rust: array, c: part });
        }
        self.split(array, part)
    }

    /// As [`Self::gap`], for a Rust member or element at `base`.
    fn gap_within(&self, ours: &'a Layout, base: u64, part: CPart<'a>) -> Option<Gap<'a>> {
        let mut gap = self.gap(ours, CPart { offset: part.offset - base, ..part })?;
        gap.c.offset += base;
        Some(gap)
    }

    /// Looks for each member or element of a C value in turn.
    fn split(&self, ours: &'a Layout, part: CPart<'a>) -> Option<Gap<'a>> {
        let theirs = part.layout;
        match &theirs.kind {
            LayoutKind::Record { .. } => self
                .fields_of(theirs)
                .find_map(|member| self.member_gap(ours, theirs, member, part.offset + member.start())),
            LayoutKind::Array { element, len } if *len <= LONGEST_SPLIT_ARRAY => {
                (0..*len).find_map(|index| {
                    let offset = part.offset + index * element.size.bytes();
                    self.gap(ours, CPart { layout: element, offset, is_element: *len > 1, ..part })
                })
            }
            _ => {
                let cause = match scalar_difference(Class::of(ours), Class::of(theirs)) {
                    None if part.fills(ours) => return None,
                    Some(Cause::Sign) if part.fills(ours) => Cause::Sign,
                    _ if !self.touches(ours, part.offset, part.end()) => Cause::Hole,
                    _ if part.member.is_some_and(|member| member.bits.is_some()) => Cause::BitStorage,
                    _ => Cause::StandIn,
                };
                Some(Gap { cause, rust: ours, c: part })
            }
        }
    }

    /// Whether any byte of `start..end` belongs to a part of the Rust type `ours`.
    fn touches(&self, ours: &'a Layout, start: u64, end: u64) -> bool {
        !ours.is_record()
            || self.fields_of(ours).any(|member| {
                member.overlaps(start, end)
                    && self.touches(
                        &member.layout,
                        start.saturating_sub(member.start()),
                        end - member.start(),
                    )
            })
    }
}
