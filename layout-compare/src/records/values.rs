//! Whether a Rust type may stand where a C type does, given that both start at the same byte.
//!
//! Alignment is not compared here: inside a record it shows in the offsets, and a stand-in is free
//! to differ.

use layout_core::Size;
use layout_model::{Layout, LayoutKind};

use super::fault::{differ, is_mismatch, worse};
use super::leftovers::RustPart;
use super::{Fault, LayoutComparer, Worst};
use crate::Cause;
use crate::class::{Class, integer_width, is_byte_array, is_integer, stored, unwrapped};

/// How a Rust scalar differs from a C scalar of its size.
pub(super) fn scalar_difference(ours: Class, theirs: Class) -> Option<Cause> {
    match (ours, theirs) {
        (Class::Signed, Class::Unsigned) | (Class::Unsigned, Class::Signed) => Some(Cause::Sign),
        (Class::Float, Class::Float | Class::OtherFloat)
        | (Class::Pointer, Class::Pointer)
        | (Class::Vector, Class::Vector) => None,
        _ if ours.is_integer() && theirs.is_integer() => None,
        _ => Some(Cause::Kind),
    }
}

/// Whether Rust has no plain counterpart of this C type, and so must make do with storage.
pub(super) fn needs_storage(theirs: &Layout) -> bool {
    let class = Class::of(theirs);
    matches!(class, Class::OtherFloat | Class::Vector | Class::Opaque)
        || (class.is_integer() && theirs.size.bytes() > 8)
}

pub(super) fn has_parts(layout: &Layout) -> bool {
    layout.is_record() || layout.is_array()
}

impl<'a> LayoutComparer<'a> {
    pub(super) fn value(&self, ours: &'a Layout, theirs: &'a Layout) -> Worst<'a> {
        let key = (ours.address(), theirs.address());
        if let Some(known) = self.known.borrow().get(&key) {
            return *known;
        }
        if !self.step() {
            return None;
        }
        let mut worst = None;
        if ours.is_record() && theirs.is_record() {
            for fault in self.members(ours, theirs) {
                worst = worse(worst, Some(fault));
            }
            if ours.size != theirs.size {
                worst = worse(worst, differ(Cause::Size, ours, theirs));
            }
        } else {
            worst = self.unlike_records(ours, theirs);
        }
        if !self.has_given_up() {
            self.known.borrow_mut().insert(key, worst);
        }
        worst
    }

    /// The common case: two records have the same members in the same order, and nothing to report.
    pub(super) fn lined_up(&self, ours: &'a Layout, theirs: &'a Layout) -> bool {
        if ours.fields().len() != theirs.fields().len() {
            return false;
        }
        for (a, b) in ours.fields().iter().zip(theirs.fields()) {
            if a.offset != b.offset || a.size != b.size || b.bits.is_some() || a.name_in_c() != b.name {
                return false;
            }
            let is_same_scalar = matches!(
                (Class::of(&a.layout), Class::of(&b.layout)),
                (Class::Signed, Class::Signed)
                    | (Class::Unsigned, Class::Unsigned)
                    | (Class::Pointer, Class::Pointer)
                    | (Class::Float, Class::Float)
            );
            if !is_same_scalar && self.value(&a.layout, &b.layout).is_some() {
                return false;
            }
        }
        true
    }

    /// Any pair but two records.
    fn unlike_records(&self, ours: &'a Layout, theirs: &'a Layout) -> Worst<'a> {
        if let LayoutKind::Array { element: a, len: our_len } = &ours.kind
            && let LayoutKind::Array { element: b, len: their_len } = &theirs.kind
        {
            return if our_len == their_len {
                self.elements(ours, a, b)
            } else {
                self.reshaped(ours, theirs)
            };
        }
        let inner = unwrapped(ours);
        if inner.address() != ours.address() {
            return self.wrapped(ours, inner, theirs);
        }
        if ours.size != theirs.size {
            return differ(Cause::Size, ours, theirs);
        }
        if ours.size == Size::ZERO {
            return self.without_bytes(ours, theirs);
        }
        match scalar_difference(Class::of(ours), Class::of(theirs))? {
            Cause::Sign => differ(Cause::Sign, ours, theirs),
            _ => self.unlike_kinds(ours, theirs).or_else(|| self.stand_in(ours, theirs)),
        }
    }

    /// A Rust wrapper around `inner`, for a C type that is no record.
    fn wrapped(&self, wrapper: &'a Layout, inner: &'a Layout, theirs: &'a Layout) -> Worst<'a> {
        // Vulkan's handles are a `u64` in a newtype, which C declares as a pointer.
        if is_integer(inner) && theirs.pointer().is_some() && wrapper.size == theirs.size {
            return self.stand_in(wrapper, theirs);
        }
        match self.value(inner, theirs) {
            // The wrapper's field may be private.
            Some(fault) if fault.is_about_storage() && wrapper.size != Size::ZERO => {
                self.stand_in(wrapper, theirs)
            }
            worst => worst,
        }
    }

    /// Two types with no bytes, which are not both records or both arrays.
    fn without_bytes(&self, ours: &'a Layout, theirs: &'a Layout) -> Worst<'a> {
        let inner = unwrapped(theirs);
        if inner.address() != theirs.address() {
            self.value(ours, inner)
        } else if theirs.is_array() {
            differ(Cause::StandIn, ours, theirs)
        } else {
            None
        }
    }

    /// Why a Rust type cannot even be a stand-in for a C type of its size and another kind.
    fn unlike_kinds(&self, ours: &'a Layout, theirs: &'a Layout) -> Worst<'a> {
        let is_storage = integer_width(ours).is_some();
        let only_element = |layout: &'a Layout| match &layout.kind {
            LayoutKind::Array { element, len: 1 } => Some(&**element),
            _ => None,
        };
        match (Class::of(ours), Class::of(theirs), only_element(ours), only_element(theirs)) {
            (Class::Opaque, ..) => None,
            (Class::Vector, ..) if has_parts(theirs) => None,
            _ if (is_storage || has_parts(ours)) && needs_storage(theirs) => None,
            (.., Some(element)) => self.value(ours, element),
            (_, Class::Union, ..) | (Class::Array, Class::Struct, ..) if is_storage => None,
            (_, Class::Union, ..) | (Class::Union, ..) => self.any_alternative(ours, theirs),
            (Class::Struct, ..) | (_, Class::Struct, ..) => self.piecewise(ours, theirs),
            (_, _, Some(element), _) => self.value(element, theirs),
            (Class::Bool | Class::Enum, Class::Opaque, ..) => None,
            _ if is_byte_array(ours) && is_integer(theirs) => differ(Cause::Regrouped, ours, theirs),
            _ => differ(Cause::Kind, ours, theirs),
        }
    }

    /// The elements of two arrays of one length. `array` is Rust's.
    fn elements(&self, array: &Layout, ours: &'a Layout, theirs: &'a Layout) -> Worst<'a> {
        let worst = self.value(ours, theirs);
        // `[u8; 0]` may say only that something follows.
        if is_mismatch(&worst) && array.size == Size::ZERO && is_byte_array(array) {
            return differ(Cause::StandIn, ours, theirs);
        }
        worst
    }

    /// Arrays of different lengths agree if one is the other flattened, or is storage for it.
    fn reshaped(&self, ours: &'a Layout, theirs: &'a Layout) -> Worst<'a> {
        if ours.size != theirs.size {
            return differ(Cause::Length, ours, theirs);
        }
        let element = theirs.element();
        if (needs_storage(element) && integer_width(ours).is_some())
            || (element.is_record() && is_byte_array(ours))
        {
            return self.stand_in(ours, theirs);
        }
        let is_flat =
            |array: &Layout| matches!(&array.kind, LayoutKind::Array { element, .. } if !element.is_array());
        if is_flat(ours) != is_flat(theirs) {
            return self.value(ours.element(), element);
        }
        differ(Cause::Length, ours, theirs)
    }

    /// One side is a union and the other is no record: a member of the full size must match.
    fn any_alternative(&self, ours: &'a Layout, theirs: &'a Layout) -> Worst<'a> {
        let mut best = differ(Cause::Kind, ours, theirs);
        for member in self.fields_of(if ours.is_union() { ours } else { theirs }) {
            let worst = if ours.is_union() {
                self.value(stored(member), theirs)
            } else {
                self.value(ours, stored(member))
            };
            if worst?.is_warning() {
                best = worst;
            }
        }
        best
    }

    /// One side is a struct and the other is no record: `{ x, y, z }` against `float[3]`.
    fn piecewise(&self, ours: &'a Layout, theirs: &'a Layout) -> Worst<'a> {
        let worst =
            self.inside(RustPart { member: None, layout: ours, offset: 0, window: (0, 0) }, theirs, 0);
        if is_mismatch(&worst) || !self.holds(ours, None, 0, ours.size.bytes()) {
            return differ(Cause::Kind, ours, theirs);
        }
        match worst? {
            fault if fault.cause == Cause::Sign => {
                Some(Fault::new(Cause::Sign, fault.rust.layout, fault.c.layout))
            }
            _ => differ(Cause::Regrouped, ours, theirs),
        }
    }
}
