//! Records that are passed by value, where the same bytes are not enough.

use layout_core::Size;
use layout_model::{Field, Layout, LayoutKind};

use super::contents::{Contents, solid_fields, without_wrappers};
use super::{Callee, Role, compare_scalars, quirks};
use crate::Cause;
use crate::class::{passes_as_integer, peeled, scalar_class};
use crate::comparer::Comparer;
use crate::difference::{Difference, Found, graver, gravest};
use crate::limits::INTERFACE_PARTS;

impl<'a> Comparer<'a> {
    /// At least one of the two is a record.
    pub(super) fn by_value(
        &mut self,
        ours: &'a Layout,
        theirs: &'a Layout,
        role: Role,
        callee: Callee,
    ) -> Found {
        let (Some(in_rust), Some(in_c)) = (Contents::of(ours), Contents::of(theirs)) else {
            return Some(Difference::in_rust(Cause::TooManyParts, INTERFACE_PARTS as u64));
        };
        if in_rust.groups.iter().any(|group| self.shortened.contains(&group.name)) {
            return Some(Difference::new(Cause::LongerByValue));
        }
        if !peeled(ours).is_record() || !theirs.is_record() {
            let mut groups = in_rust.groups.iter().chain(&in_c.groups);
            let has_only_structs =
                groups.all(|group| !group.is_union() && !group.is_class && group.size != Size::ZERO);
            // Only a caller in Rust is known to extend a wrapped result.
            let callee = if theirs.is_record() { Callee::Either } else { callee };
            // Integers may be regrouped, so such a record is passed as a wrapper of one integer is.
            let is_storage =
                passes_as_integer(ours) && (ours.size, ours.align) == (theirs.size, theirs.align);
            if is_storage
                && scalar_class(without_wrappers(theirs)).is_none()
                && in_c.is_plain()
                && self.abi.arch != "wasm32"
            {
                let is_alike = quirks::passes_wrapper_alike(self.abi, ours, role, callee) == Some(true);
                let stand_in =
                    Difference::of_types(if is_alike { Cause::StandIn } else { Cause::Kind }, ours, theirs);
                return graver(Some(stand_in), quirks::of_record(self.abi, theirs, &in_c, role));
            }
            return self.wrapper_for_scalar(ours, theirs, has_only_structs, role, callee);
        }
        let mut found = Vec::from_iter(self.layout(ours, theirs));
        let may_regroup = in_rust.is_plain()
            && in_c.is_plain()
            && in_rust.is_over_aligned == in_c.is_over_aligned
            && self.abi.arch != "wasm32";
        let has_same_bytes = found.iter().all(|difference| !difference.level().fails());
        // Rust has neither bit-fields nor `_Complex`, so a record with one is refused below.
        let has_no_mirror = in_c.has_bit_fields || in_c.scalars.iter().any(|(_, part)| part.is_record());
        if has_same_bytes && !has_no_mirror && !may_regroup && !is_same_tree(ours, theirs) {
            found.push(Difference::new(Cause::ByValue));
        }
        let minds_attributes = self.abi.arch == "x86" && self.abi.is_msvc && role == Role::Argument;
        if minds_attributes && in_rust.asks_alignment() != in_c.asks_alignment() {
            found.push(Difference::new(Cause::AlignedByValue));
        }
        found.extend(quirks::of_record(self.abi, theirs, &in_c, role));
        // A stand-in may have what C's record lacks.
        found.extend(quirks::of_record(self.abi, ours, &in_rust, role));
        found.extend(self.members_within(ours, theirs));
        gravest(found)
    }

    /// One side is a record, and the other is not.
    fn wrapper_for_scalar(
        &mut self,
        ours: &'a Layout,
        theirs: &'a Layout,
        has_only_structs: bool,
        role: Role,
        callee: Callee,
    ) -> Found {
        let inner = without_wrappers(ours);
        let c_inner = without_wrappers(theirs);
        if scalar_class(inner).is_none() || scalar_class(c_inner).is_none() {
            return Some(Difference::of_types(Cause::Kind, ours, theirs));
        }
        let is_plain = has_only_structs && ours.align == inner.align && theirs.align == c_inner.align;
        let call = match quirks::passes_wrapper_alike(self.abi, c_inner, role, callee) {
            Some(true) if is_plain => Difference::of_types(Cause::WrapperPassedAlike, ours, theirs),
            None if is_plain => quirks::unmeasured_target(),
            _ => Difference::of_types(Cause::Wrapper, ours, theirs),
        };
        let inside = compare_scalars(inner, c_inner).or_else(|| self.behind_scalars(inner, c_inner));
        graver(inside, Some(call))
    }
}

/// Whether two types have the same scalars in the same groups. Both have been counted, so this
/// visits no more than the square of the limit.
pub(crate) fn is_same_tree(ours: &Layout, theirs: &Layout) -> bool {
    let ours = peeled(ours);
    if ours.size != theirs.size {
        return false;
    }
    match (&ours.kind, &theirs.kind) {
        (LayoutKind::Array { element, len }, LayoutKind::Array { element: c_element, len: c_len }) => {
            len == c_len && is_same_tree(element, c_element)
        }
        (LayoutKind::Record { .. }, LayoutKind::Record { .. }) => {
            ours.align == theirs.align
                && ours.is_union() == theirs.is_union()
                && has_same_members(ours, theirs)
        }
        _ => compare_scalars(ours, theirs).is_none_or(|difference| !difference.level().fails()),
    }
}

fn has_same_members(ours: &Layout, theirs: &Layout) -> bool {
    let members = solid_fields(ours);
    let mut c_members = solid_fields(theirs);
    let is_same = |a: &Field, b: &Field| a.offset == b.offset && is_same_tree(&a.layout, &b.layout);
    if members.len() != c_members.len() {
        return false;
    }
    if !ours.is_union() {
        return members.iter().zip(&c_members).all(|(a, b)| is_same(a, b));
    }
    for member in members {
        let Some(position) = c_members.iter().position(|other| is_same(member, other)) else { return false };
        c_members.remove(position);
    }
    true
}
