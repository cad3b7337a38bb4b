//! Members without a partner, which match by the bytes that they cover.
//!
//! Each such Rust member must suit what C has at its bytes, and each such C member's bytes must be
//! held by Rust members.

use layout_core::Size;
use layout_model::{Field, Layout, LayoutKind};

use super::fault::{Placed, differ, is_mismatch, worse};
use super::filler::{is_filler, may_be_filler};
use super::matching::Partner;
use super::values::needs_storage;
use super::{Fault, LayoutComparer, Worst};
use crate::class::{Class, is_byte_array, is_integer};
use crate::{Cause, names};

/// A longer Rust array is taken as a whole, not an element at a time.
const LONGEST_SPREAD_ARRAY: u64 = 64;

/// A Rust value, at an offset in the C record that it is compared with.
#[derive(Clone, Copy)]
pub(super) struct RustPart<'a> {
    /// An array's element is no member.
    pub member: Option<&'a Field>,
    pub layout: &'a Layout,
    pub offset: u64,
    /// The bytes in which a C member of its name is taken to be the same member.
    pub window: (u64, u64),
}

/// The partners of a Rust record's members, where those that have one are not to count.
pub(super) type Taken<'m> = Option<&'m [Partner]>;

/// What C has in a range of bytes.
#[derive(Default)]
struct Occupants<'a> {
    has_members: bool,
    has_bit_fields: bool,
    has_integers: bool,
    /// The type of a float or a pointer among them.
    other: Option<&'a Layout>,
}

impl<'a> RustPart<'a> {
    pub fn of(member: &'a Field) -> Self {
        Self { member: Some(member), layout: &member.layout, offset: member.start(), window: (0, 0) }
    }

    pub fn placed(&self) -> Placed<'a> {
        self.member.zip(Some(self.offset))
    }

    fn end(&self) -> u64 {
        self.offset + self.layout.size.bytes()
    }
}

impl<'a> LayoutComparer<'a> {
    /// Compares a Rust value with whatever has its bytes in the C type `c`, which is at `base`.
    pub(super) fn place(&self, part: RustPart<'a>, c: &'a Layout, base: u64) -> Worst<'a> {
        if part.offset == base && part.layout.size == c.size {
            return self.value(part.layout, c);
        }
        self.inside(part, c, base)
    }

    /// The same, looking only at the members or elements of `c`.
    pub(super) fn inside(&self, part: RustPart<'a>, c: &'a Layout, base: u64) -> Worst<'a> {
        if let Some(member) = part.member
            && let Some(namesake) = self.namesake(member.name_in_c(), c, base)
            && (part.window.0..part.window.1).contains(&namesake.offset())
        {
            return self.partners_agree(part, namesake);
        }
        let start = part.offset - base;
        let end = part.end() - base;
        if let LayoutKind::Array { element, .. } = &c.kind
            && end <= c.size.bytes()
            && let Some(in_element) = start.checked_rem(element.size.bytes())
            && in_element + part.layout.size.bytes() <= element.size.bytes()
        {
            return self.place(part, element, part.offset - in_element);
        }
        let mut best: Worst<'a> = None;
        for theirs in self.fields_of(c) {
            if theirs.start() > start || end > theirs.end() || theirs.bits.is_some() {
                continue;
            }
            if theirs.is_excused || names::is_padding(&theirs.name) {
                return None;
            }
            let offset = base + theirs.start();
            let window = (offset, base + theirs.end());
            let mut fault = self.place(RustPart { window, ..part }, &theirs.layout, offset)?;
            if part.member.is_some() {
                fault = fault.about(part.placed(), Some((theirs, offset)));
            }
            // Of a union's members, the one that suits best counts.
            if best.is_none() || (is_mismatch(&best) && fault.is_warning()) {
                best = Some(fault);
            }
        }
        best.or_else(|| self.spread(part, c, base))
    }

    /// A Rust value that no one member of `c` contains: its own parts are placed, if it has any.
    fn spread(&self, part: RustPart<'a>, c: &'a Layout, base: u64) -> Worst<'a> {
        let mut worst = None;
        match &part.layout.kind {
            LayoutKind::Record { .. } => {
                for member in self.fields_of(part.layout) {
                    if member.size == Size::ZERO || is_filler(member) {
                        continue;
                    }
                    let offset = part.offset + member.start();
                    let inner =
                        RustPart { offset, window: (part.offset, part.end()), ..RustPart::of(member) };
                    if let Some(fault) = self.place(inner, c, base) {
                        worst = worse(
                            worst,
                            Some(fault.about(inner.placed(), None).within(part.layout, None, None, 0)),
                        );
                    }
                }
            }
            LayoutKind::Array { element, len }
                if *len <= LONGEST_SPREAD_ARRAY && !is_byte_array(part.layout) =>
            {
                for index in (0..*len).take_while(|_| element.size != Size::ZERO && self.step()) {
                    let offset = part.offset + index * element.size.bytes();
                    let inner = RustPart { member: None, layout: element, offset, ..part };
                    worst = worse(worst, self.place(inner, c, base));
                }
                if is_mismatch(&worst) {
                    worst = Some(Fault::new(Cause::Extra, part.layout, None));
                }
            }
            _ => worst = self.straddle(part, c, base),
        }
        worst
    }

    /// A Rust number, or storage, that lies across C's members or within one of C's numbers.
    fn straddle(&self, part: RustPart<'a>, c: &'a Layout, base: u64) -> Worst<'a> {
        let occupants = |start, end| {
            let mut found = Occupants::default();
            self.find_occupants(c, base, start..end, &mut found);
            found
        };
        let is_hole = |at| !occupants(at, at + 1).has_members;
        let found = occupants(part.offset, part.end());
        let ours = part.layout;
        let extra = Some(Fault::new(Cause::Extra, ours, None));
        let overhangs = is_hole(part.offset) || is_hole(part.end().saturating_sub(1).max(part.offset));
        if overhangs && !found.has_bit_fields {
            extra
        } else if is_byte_array(ours) || Class::of(ours) == Class::Opaque {
            None
        } else if let Some(other) = found.other {
            differ(Cause::Kind, ours, other)
        } else if !is_integer(ours.element()) && (found.has_integers || found.has_bit_fields) {
            extra
        } else if found.has_integers {
            differ(Cause::Regrouped, ours, c)
        } else {
            None
        }
    }

    /// Adds to `found` what the C type `c`, which is at `base`, has in `range`.
    fn find_occupants(
        &self,
        c: &'a Layout,
        base: u64,
        range: std::ops::Range<u64>,
        found: &mut Occupants<'a>,
    ) {
        if !c.is_record() {
            found.has_members = true;
            match c.element() {
                element if needs_storage(element) => {}
                element if is_integer(element) => found.has_integers = true,
                element => found.other = Some(element),
            }
        }
        for theirs in self.fields_of(c) {
            if !theirs.overlaps(range.start.saturating_sub(base), range.end - base) {
                continue;
            }
            if theirs.bits.is_some() || theirs.is_excused || names::is_padding(&theirs.name) {
                found.has_members = true;
                found.has_bit_fields |= theirs.bits.is_some();
            } else {
                self.find_occupants(&theirs.layout, base + theirs.start(), range.clone(), found);
            }
        }
    }

    /// The first part of a C member, in a record at `base`, that the Rust record does not hold, and
    /// that part's offset.
    pub(super) fn unheld(
        &self,
        ours: &'a Layout,
        taken: Taken<'_>,
        theirs: &'a Field,
        base: u64,
    ) -> Placed<'a> {
        let offset = base + theirs.start();
        if theirs.is_excused
            || names::is_padding(&theirs.name)
            || self.holds(ours, taken, offset, base + theirs.end())
        {
            return None;
        }
        if !theirs.layout.is_record() {
            return Some((theirs, offset));
        }
        let mut doubtful = None;
        for part in self.fields_of(&theirs.layout) {
            match self.unheld(ours, taken, part, offset) {
                Some(found) if may_be_filler(&theirs.layout, found.0) => doubtful = Some(found),
                Some(found) => return Some(found),
                None => {}
            }
        }
        doubtful
    }

    /// Whether every byte of `start..end` belongs to a part of the Rust type `ours`.
    pub(super) fn holds(&self, ours: &'a Layout, taken: Taken<'_>, mut start: u64, end: u64) -> bool {
        while start < end {
            let next = self.reach(ours, taken, start);
            if next <= start {
                return false;
            }
            start = next;
        }
        true
    }

    /// Where the part of `ours` that has the byte `at` ends, or `at` if that byte is in a hole.
    fn reach(&self, ours: &'a Layout, taken: Taken<'_>, at: u64) -> u64 {
        if !ours.is_record() {
            return ours.size.bytes();
        }
        let mut furthest = at;
        for (index, member) in self.fields_of(ours).enumerate() {
            let is_taken = taken.is_some_and(|partners| partners[index].index().is_some());
            if is_taken || !member.overlaps(at, at + 1) {
                continue;
            }
            let end = if is_filler(member) {
                member.end()
            } else {
                member.start() + self.reach(&member.layout, None, at - member.start())
            };
            furthest = furthest.max(end);
        }
        furthest
    }
}
