//! Finds the C member that has a Rust member's name: its namesake.

use layout_model::collections::Map;
use layout_model::{Field, Layout};

use super::LayoutComparer;
use super::filler::may_be_filler;
use super::matching::{Matching, Partner};
use crate::class::{is_integer_array, stored, unwrapped};
use crate::names;

/// A C member that was found by its name.
#[derive(Clone, Copy)]
pub(super) struct Namesake<'a> {
    pub member: &'a Field,
    /// The record that declares it, and that record's offset.
    pub owner: &'a Layout,
    pub base: u64,
}

impl Namesake<'_> {
    pub fn offset(&self) -> u64 {
        self.base + self.member.start()
    }
}

type NameTest = fn(&str, &str) -> bool;

/// An exact name wins over one that is only alike.
const NAME_TESTS: [NameTest; 2] = [|rust, c| rust == c, names::same_member];

impl<'a> LayoutComparer<'a> {
    /// Matches members by name, and then marks those whose namesake is in an anonymous member.
    pub(super) fn match_by_name(&self, matching: &mut Matching<'a>) {
        let mut by_key = Map::<String, Vec<usize>>::default();
        for (index, field) in self.fields_of(matching.c).enumerate() {
            by_key.entry(names::key(&field.name)).or_default().push(index);
        }
        for is_same in NAME_TESTS {
            for (ours, field) in self.fields_of(matching.rust).enumerate() {
                if matching.of_ours[ours] != Partner::None {
                    continue;
                }
                let Some(candidates) = by_key.get(&names::key(field.name_in_c())) else { continue };
                let is_partner = |&theirs: &usize| {
                    matching.of_theirs[theirs] == Partner::None
                        && is_same(field.name_in_c(), &matching.theirs[theirs].name)
                        && !self.is_resized_padding(matching, ours, theirs)
                };
                if let Some(theirs) = candidates.iter().copied().take_while(|_| self.step()).find(is_partner)
                {
                    matching.join(ours, theirs);
                }
            }
        }
        if matching.theirs.iter().all(|field| !field.name.is_empty()) {
            return;
        }
        for (field, partner) in matching.ours.iter().zip(&mut matching.of_ours) {
            if *partner == Partner::None
                && let Some(found) = self.namesake(field.name_in_c(), matching.c, 0)
                && found.owner.address() != matching.c.address()
                && !is_named_after_its_part(field, found)
            {
                *partner = Partner::Nested;
            }
        }
    }

    /// Whether two paddings of one name start together and differ in size, to no effect. They then
    /// match by their bytes, as padding of any other name does.
    fn is_resized_padding(&self, matching: &Matching<'a>, ours: usize, theirs: usize) -> bool {
        let a = &matching.ours[ours];
        let b = &matching.theirs[theirs];
        if a.offset != b.offset || a.size == b.size {
            return false;
        }
        // The length of an array such as `f_spare` changes from version to version.
        let is_spare_room = !matching.c.is_union()
            && is_integer_array(&a.layout)
            && is_integer_array(stored(b))
            && may_be_filler(matching.c, b);
        if !names::is_padding(&b.name) && !is_spare_room {
            return false;
        }
        if let Some(next) = matching.ours.get(ours + 1)
            && let Some(found) = self.namesake(next.name_in_c(), matching.c, 0)
            && found.offset() != next.start()
        {
            return false;
        }
        a.end() <= matching.c.size.bytes() && self.holds(matching.rust, None, b.start(), b.end())
    }

    /// The member that C reaches by this name in a record at `base`, through anonymous members too.
    pub(super) fn namesake(&self, name: &str, c: &'a Layout, base: u64) -> Option<Namesake<'a>> {
        NAME_TESTS.into_iter().find_map(|is_same| self.search(name, is_same, c, base))
    }

    fn search(&self, name: &str, is_same: NameTest, c: &'a Layout, base: u64) -> Option<Namesake<'a>> {
        self.fields_of(c).find_map(|member| {
            if member.name.is_empty() {
                self.search(name, is_same, &member.layout, base + member.start())
            } else {
                is_same(name, &member.name).then_some(Namesake { member, owner: c, base })
            }
        })
    }
}

/// Whether a Rust record mirrors the whole anonymous member that has its namesake, as the variant
/// `Int(i32)` does `struct { tag; int int_; }`.
fn is_named_after_its_part(ours: &Field, found: Namesake<'_>) -> bool {
    unwrapped(&ours.layout).is_record()
        && ours.start() == found.base
        && ours.size == found.owner.size
        && ours.size != found.member.size
}
