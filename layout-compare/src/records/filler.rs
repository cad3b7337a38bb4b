//! What a member's name excuses.
//!
//! *Filler* only claims its bytes: it is named as padding is, or is private and has no parts.
//! *Storage* is filler that also excuses the C members under it.

use layout_core::Size;
use layout_model::{Field, Layout};

use super::fault::placed;
use super::matching::{Matching, Partner};
use super::members::at;
use super::{Fault, LayoutComparer, Worst};
use crate::class::{
    innermost, integer_width, is_integer, is_integer_array, is_void, sole_member, stored, unwrapped,
};
use crate::{Cause, names};

pub(crate) fn is_filler(ours: &Field) -> bool {
    let name = ours.name_in_c();
    ours.is_excused
        || names::is_padding(name)
        || (names::is_private(name) && !unwrapped(&ours.layout).is_record())
}

/// An array of records is more than storage.
pub(super) fn is_storage(ours: &Field) -> bool {
    ours.is_excused
        || names::is_padding(ours.name_in_c())
        || (is_filler(ours) && !innermost(&ours.layout).is_record())
}

/// Whether a member is named as padding often is, and as data may be: `f_spare`, `st_pad1`.
pub(super) fn may_be_filler(record: &Layout, member: &Field) -> bool {
    let name = member.name_in_c();
    let Some(prefix) = names::before_padding_word(name) else { return false };
    let has_records_prefix = record.fields().split_first().is_some_and(|(first, later)| {
        later.as_ptr_range().contains(&std::ptr::from_ref(member)) && first.name_in_c().starts_with(prefix)
    });
    let is_short = matches!(prefix.as_bytes(), [_] | [_, _] | [_, _, b'_']);
    let is_marked = matches!(name.as_bytes(), [b'_', ..] | [.., b'0'..=b'9']);
    (has_records_prefix || is_short || is_marked || is_integer_array(stored(member)))
        && !names::is_padding(name)
}

/// Whether a Rust member is private storage for its C partner. An underscore that C's name has too
/// says nothing.
pub(super) fn is_storage_for(ours: &Field, theirs: &Field) -> bool {
    is_filler(ours) && !(names::is_private(&theirs.name) && names::alike(ours.name_in_c(), &theirs.name))
}

/// Whether two partners have the same bytes, and one of them makes no claim about their type.
pub(super) fn only_holds_bytes(ours: &Field, theirs: &Field) -> bool {
    if ours.offset != theirs.offset || ours.size != theirs.size || ours.size == Size::ZERO {
        return false;
    }
    let is_padding = names::is_padding(&theirs.name);
    if !names::alike(ours.name_in_c(), &theirs.name) {
        let mirrors_anonymous = theirs.name.is_empty() && ours.layout.is_record();
        return is_padding || (is_filler(ours) && !mirrors_anonymous);
    }
    (is_padding || (is_integer_array(&ours.layout) && is_filler(ours)))
        && integer_width(&ours.layout).is_some()
        && integer_width(stored(theirs)).is_some()
}

/// A mismatch as the warning that only a name excuses it.
pub(super) fn only_by_name(fault: Fault<'_>) -> Fault<'_> {
    if fault.is_warning() { fault } else { Fault { cause: Cause::LikeFiller, ..fault } }
}

/// Whether a Rust type is defined to be used only through pointers: it has no bytes or one that
/// is private, as bindgen once wrote it, or is a `c_void`.
pub(crate) fn is_handle(ours: &Layout) -> bool {
    match ours.size.bytes() {
        0 => true,
        1 => sole_member(ours).is_some_and(|field| {
            (is_filler(field) && is_integer(&field.layout)) || is_void(unwrapped(&field.layout))
        }),
        _ => false,
    }
}

/// Whether a handle has a private member to show that it is one. If not, it may as well be a mirror
/// that has lost its fields.
pub(crate) fn says_it_is_a_handle(ours: &Layout) -> bool {
    ours.fields().iter().any(|field| {
        let name = field.name_in_c();
        names::is_private(name) || names::is_padding(name) || name == "0" || is_void(unwrapped(&field.layout))
    })
}

/// Whether a Rust type is a handle for a C type that has more bytes, and none of the handle's members.
pub(crate) fn is_opaque_handle(ours: &Layout, theirs: &Layout) -> bool {
    let is_in_c = |field: &Field| {
        let name = field.name_in_c();
        let has_bytes = field.size != Size::ZERO;
        theirs
            .fields()
            .iter()
            .any(|other| name == other.name || (has_bytes && names::same_member(name, &other.name)))
    };
    theirs.size > ours.size && is_handle(ours) && !ours.fields().iter().any(is_in_c)
}

impl<'a> Matching<'a> {
    /// Makes a mismatch a warning if a member at fault may be filler. It is for members that have no
    /// namesake to say otherwise.
    pub(super) fn give_benefit_of_doubt(&self, worst: Worst<'a>) -> Worst<'a> {
        let fault = worst?;
        let is_own_field = |member: &Field| fault.rust.field.is_some_and(|field| std::ptr::eq(field, member));
        let is_doubtful =
            fault.rust.member.is_some_and(|ours| is_own_field(ours) && may_be_filler(self.rust, ours))
                || fault.c.member.is_some_and(|theirs| may_be_filler(self.c, theirs));
        Some(if is_doubtful && !fault.is_nested_in(self.rust) { only_by_name(fault) } else { fault })
    }

    /// The warning for a Rust field over C's filler, in a record that also has filler over a C field.
    /// Either alone is a header of another age. Together they look like a swap.
    pub(super) fn swapped_with_filler(&self) -> Worst<'a> {
        let mut in_filler = None;
        let mut hides_a_field = false;
        for (theirs, partner) in self.theirs.iter().zip(&self.of_theirs) {
            let Partner::Member(index) = *partner else { continue };
            let ours = &self.ours[index];
            if names::alike(ours.name_in_c(), &theirs.name) {
                continue;
            }
            if !names::is_padding(&theirs.name) {
                hides_a_field |= names::is_padding(ours.name_in_c());
            } else if !is_filler(ours) {
                in_filler = Some(self.like_filler(ours, theirs));
            }
        }
        in_filler.filter(|_| hides_a_field && !self.c.is_union())
    }

    fn like_filler(&self, ours: &'a Field, theirs: &'a Field) -> Fault<'a> {
        let fault =
            Fault::new(Cause::LikeFiller, &*ours.layout, stored(theirs)).about(placed(ours), placed(theirs));
        fault.within(self.rust, Some(ours), Some(theirs), at(theirs.start()))
    }
}

impl<'a> LayoutComparer<'a> {
    /// The warning for a C member whose likely partner has another size, with only filler to explain it.
    pub(super) fn resized(&self, matching: &Matching<'a>, index: usize) -> Worst<'a> {
        let theirs = &matching.theirs[index];
        let is_doubtful = may_be_filler(matching.c, theirs);
        let is_record = theirs.layout.is_record() && theirs.size != Size::ZERO;
        if !is_doubtful && !is_record {
            return None;
        }
        let next = matching.theirs.get(index + 1).map_or(u64::MAX, Field::start);
        for (ours, partner) in self.fields_of(matching.rust).zip(&matching.of_ours) {
            let overruns =
                is_record && ours.offset == theirs.offset && theirs.end() < ours.end() && ours.end() <= next;
            let is_resized = (is_doubtful && names::alike(ours.name_in_c(), &theirs.name))
                || (overruns && !is_storage(ours));
            if *partner == Partner::None && is_resized {
                return Some(matching.like_filler(ours, theirs));
            }
        }
        None
    }
}
