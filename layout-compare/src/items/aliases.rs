//! A `type` and a typedef, or any two types as they lie in memory.

use layout_model::Layout;

use super::outcomes::Draft;
use super::types::HANDLE;
use crate::Cause;
use crate::calls::Callee;
use crate::class::{Class, is_pointer, is_void, peeled, scalar_class};
use crate::comparer::{Comparer, is_handle, is_hidden, is_in_doubt, without_layout};
use crate::difference::{Difference, Found, graver, gravest};

impl<'a> Comparer<'a> {
    pub(super) fn aliases(&mut self, draft: &mut Draft<'a>, ours: &'a Layout, theirs: &'a Layout) {
        let pointee = peeled(ours).pointer().map(|pointer| self.rust.pointee(pointer));
        let is_code = theirs.signature().is_some();
        if is_void(ours) && is_void(theirs) {
            return;
        }
        // Rust has no name for a function's type but that of a pointer to it.
        if let Some(function) = pointee.filter(|pointee| is_code && pointee.signature().is_some()) {
            draft.extend(gravest(self.signatures(function, theirs, &[], Callee::Either)));
        } else if is_handle(ours) && (is_hidden(theirs) || theirs.is_record() || is_void(theirs)) {
            draft.opaque(HANDLE);
        } else if is_hidden(theirs) && !is_pointer(ours) {
            draft.opaque("opaque in C, with no bytes to compare");
        } else if is_hidden(theirs) || ((is_code || is_void(theirs)) && !is_in_doubt(ours)) {
            draft.add(Difference::of_types(Cause::Kind, ours, theirs));
        } else {
            draft.extend(self.stored(ours, theirs));
        }
    }

    pub(super) fn stored(&mut self, ours: &'a Layout, theirs: &'a Layout) -> Found {
        if let Some(difference) = without_layout(ours, theirs) {
            return Some(difference);
        }
        let has_rust_type = |class| !matches!(class, Class::OtherFloat | Class::Opaque | Class::Vector);
        let are_plain = scalar_class(ours).is_some() && scalar_class(theirs).is_some_and(has_rust_type);
        let outer = if are_plain { self.scalars(ours, theirs) } else { self.layout(ours, theirs) };
        graver(outer, self.members_within(ours, theirs))
    }
}
