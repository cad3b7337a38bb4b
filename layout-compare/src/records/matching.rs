//! Which member of a Rust record is which member of a C record.

use layout_core::Size;
use layout_model::{Field, Layout};

use super::LayoutComparer;
use super::fault::is_mismatch;
use super::leftovers::RustPart;
use crate::class::{Class, stored, unwrapped};
use crate::names;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Partner {
    None,
    /// By its index in the other record.
    Member(usize),
    /// The member counts for nothing.
    Ignored,
    /// A Rust member whose namesake is inside an anonymous C member.
    Nested,
}

/// Two records, and the partner of each of their members.
pub(super) struct Matching<'a> {
    pub rust: &'a Layout,
    pub c: &'a Layout,
    pub ours: &'a [Field],
    pub theirs: &'a [Field],
    pub of_ours: Vec<Partner>,
    pub of_theirs: Vec<Partner>,
}

/// The grounds for matching two members that have no namesakes, from the strongest.
#[derive(Clone, Copy, PartialEq, Eq)]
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

impl Partner {
    pub fn index(self) -> Option<usize> {
        if let Self::Member(index) = self { Some(index) } else { None }
    }
}

impl Matching<'_> {
    pub fn join(&mut self, ours: usize, theirs: usize) {
        self.of_ours[ours] = Partner::Member(theirs);
        self.of_theirs[theirs] = Partner::Member(ours);
    }

    pub fn are_unions(&self) -> bool {
        self.rust.is_union() && self.c.is_union()
    }

    /// Sets aside each Rust member with no bytes and no partner that `counts_for_nothing`.
    fn ignore_empty(&mut self, counts_for_nothing: fn(&Field) -> bool) {
        for (field, partner) in self.ours.iter().zip(&mut self.of_ours) {
            if field.size == Size::ZERO && *partner == Partner::None && counts_for_nothing(field) {
                *partner = Partner::Ignored;
            }
        }
    }

    /// Whether no later Rust member has no bytes and no partner.
    fn is_last_empty(&self, ours: usize) -> bool {
        (ours + 1..self.ours.len())
            .all(|later| self.ours[later].size != Size::ZERO || self.of_ours[later] != Partner::None)
    }
}

/// Whether a member is an array with no bytes, bare or wrapped.
fn is_flexible(field: &Field) -> bool {
    field.size == Size::ZERO && unwrapped(&field.layout).is_array()
}

impl<'a> LayoutComparer<'a> {
    pub(super) fn match_members(&self, rust: &'a Layout, c: &'a Layout) -> Matching<'a> {
        let mut matching = Matching {
            rust,
            c,
            ours: rust.fields(),
            theirs: c.fields(),
            of_ours: vec![Partner::None; rust.fields().len()],
            of_theirs: vec![Partner::None; c.fields().len()],
        };
        // bindgen writes some unions as a struct of zero-sized accessors, and storage.
        if c.is_union() && !rust.is_union() {
            matching.ignore_empty(|_| true);
        }
        matching.ignore_empty(|field| Class::of(&field.layout) == Class::Marker);
        self.match_by_name(&mut matching);
        matching.ignore_empty(|field| !is_flexible(field) || names::is_alignment(field.name_in_c()));

        let has_anonymous = c.fields().iter().any(|field| field.name.is_empty());
        let passes = [
            (Grounds::SameAnonymous, has_anonymous),
            (Grounds::SameType, c.is_union()),
            (Grounds::Renamed, true),
            (Grounds::SharedMember, has_anonymous),
            (Grounds::SameBytes, has_anonymous),
            (Grounds::Remaining, c.is_union()),
            (Grounds::Flexible, true),
        ];
        for (grounds, applies) in passes {
            if applies {
                self.match_on(grounds, &mut matching);
            }
        }
        matching.ignore_empty(|_| true);
        matching
    }

    fn match_on(&self, grounds: Grounds, matching: &mut Matching<'a>) {
        let count = matching.theirs.len();
        let needs_a_record = matches!(grounds, Grounds::SameAnonymous | Grounds::SharedMember);
        // Partners mostly come in order, so each search starts after the last one found.
        let mut start = 0;
        for ours in 0..matching.ours.len() {
            if matching.of_ours[ours] != Partner::None
                || (needs_a_record && !matching.ours[ours].layout.is_record())
            {
                continue;
            }
            let mut candidates = (start..count).chain(0..start).take_while(|_| self.step());
            let is_partner = |&theirs: &usize| {
                matching.of_theirs[theirs] == Partner::None
                    && self.belong_together(grounds, matching, ours, theirs)
                    && !self.is_flattened(matching, &matching.theirs[theirs])
            };
            if let Some(theirs) = candidates.find(is_partner) {
                matching.join(ours, theirs);
                start = theirs + 1;
            }
        }
    }

    fn belong_together(&self, grounds: Grounds, matching: &Matching<'a>, ours: usize, theirs: usize) -> bool {
        let a = &matching.ours[ours];
        let b = &matching.theirs[theirs];
        let is_anonymous = b.name.is_empty();
        match grounds {
            Grounds::SameAnonymous => {
                is_anonymous
                    && a.offset == b.offset
                    && a.size == b.size
                    && self.shares_a_member(&a.layout, &b.layout)
                    && (self.is_same(&a.layout, b) || !self.is_grouped_otherwise(matching.c, a, b))
            }
            Grounds::SameType => self.have_the_same_bytes(matching, a, b, true),
            Grounds::Renamed => !is_anonymous && self.have_the_same_bytes(matching, a, b, false),
            Grounds::SameBytes => is_anonymous && self.have_the_same_bytes(matching, a, b, false),
            Grounds::Flexible => {
                a.size == Size::ZERO
                    && theirs + 1 == matching.theirs.len()
                    && is_flexible(b)
                    && matching.is_last_empty(ours)
            }
            Grounds::SharedMember => {
                let wraps_the_whole =
                    a.size == matching.c.size && a.size != b.size && !matching.rust.is_union();
                is_anonymous
                    && !wraps_the_whole
                    && self.shares_a_member(&a.layout, &b.layout)
                    && !self.is_grouped_otherwise(matching.c, a, b)
            }
            Grounds::Remaining => {
                is_anonymous
                    && matching.are_unions()
                    && a.layout.is_record()
                    && !self.mirrors_an_alternative(a, matching.c)
            }
        }
    }

    /// Whether two members have the same bytes, and nothing speaks against matching them.
    fn have_the_same_bytes(
        &self,
        matching: &Matching<'a>,
        a: &'a Field,
        b: &'a Field,
        needs_same_type: bool,
    ) -> bool {
        if a.offset != b.offset
            || a.size != b.size
            || b.bits.is_some()
            || (a.size == Size::ZERO && !is_flexible(b))
        {
            return false;
        }
        // The names of its members may say that it is an anonymous member, out of place.
        let is_out_of_place = || !b.name.is_empty() && self.stands_for_anonymous(&a.layout, matching.c);
        if !matching.are_unions() {
            return !matching.c.is_union()
                && (!is_out_of_place() || self.shares_a_member(&a.layout, &b.layout));
        }
        // All of a union's members start together, so their bytes alone say little.
        let suits = if needs_same_type {
            self.is_same(&a.layout, b)
        } else {
            !is_mismatch(&self.value(&a.layout, stored(b))) && !self.mirrors_an_alternative(a, matching.c)
        };
        suits && !is_out_of_place()
    }

    /// Whether a Rust record rightly mirrors only a part of an anonymous member of `c`, or that
    /// member's neighbours too.
    fn is_grouped_otherwise(&self, c: &'a Layout, ours: &'a Field, theirs: &'a Field) -> bool {
        if c.is_union() {
            return self.mirrors_an_alternative(ours, c);
        }
        ours.size != theirs.size && self.place(RustPart::of(ours), c, 0).is_none()
    }

    /// Whether a C member is anonymous, and Rust has written one of its members in place.
    fn is_flattened(&self, matching: &Matching<'a>, theirs: &'a Field) -> bool {
        let mut ours = self.fields_of(matching.rust).zip(&matching.of_ours);
        theirs.name.is_empty()
            && ours.any(|(field, partner)| {
                *partner == Partner::Nested && self.namesake(field.name_in_c(), &theirs.layout, 0).is_some()
            })
    }

    /// Whether a Rust record has a member of one of a C record's anonymous members.
    fn stands_for_anonymous(&self, ours: &'a Layout, c: &'a Layout) -> bool {
        ours.is_record()
            && self
                .fields_of(c)
                .any(|theirs| theirs.name.is_empty() && self.shares_a_member(ours, &theirs.layout))
    }

    /// Whether a Rust record, or a record that it starts with, names a member of a C record.
    fn shares_a_member(&self, mut ours: &'a Layout, c: &'a Layout) -> bool {
        while let Some(first) = ours.fields().first() {
            let mut member_names = self.fields_of(ours).map(Field::name_in_c);
            if member_names.any(|name| !names::is_padding(name) && self.namesake(name, c, 0).is_some()) {
                return true;
            }
            ours = &first.layout;
        }
        false
    }
}
