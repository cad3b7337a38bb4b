//! Two numbers or pointers, by their size, kind and sign alone.

use layout_model::{Layout, LayoutKind};

use crate::class::{Class, passes_as_float, passes_as_integer, peeled, scalar_class};
use crate::difference::{Difference, Found};
use crate::{Cause, Fact};

pub(crate) fn compare_scalars(ours: &Layout, theirs: &Layout) -> Found {
    let class = scalar_class(ours);
    let is_same_kind = (passes_as_integer(ours) && passes_as_integer(theirs))
        || (class.is_some() && class == scalar_class(theirs));
    if ours.size != theirs.size && (is_same_kind || (passes_as_float(ours) && passes_as_float(theirs))) {
        return Some(Difference::between(
            Cause::Size,
            Fact::bytes(ours.size.bytes()),
            Fact::bytes(theirs.size.bytes()),
        ));
    }
    if !is_same_kind {
        return Some(Difference::of_types(Cause::Kind, ours, theirs));
    }
    match (is_signed(ours)?, is_signed(theirs)?) {
        (true, false) => Some(Difference::between(Cause::Sign, "signed", "unsigned")),
        (false, true) => Some(Difference::between(Cause::Sign, "unsigned", "signed")),
        _ => None,
    }
}

/// Whether an integer is signed, if any of its values shows it.
fn is_signed(layout: &Layout) -> Option<bool> {
    match (&peeled(layout).kind, scalar_class(layout)?) {
        (LayoutKind::Enum { is_signed, variants }, _) => {
            let top_bit = 8 * layout.size.bytes().clamp(1, 16) - 1;
            variants.iter().any(|variant| variant.value >> top_bit != 0).then_some(*is_signed)
        }
        (_, Class::Signed) => Some(true),
        (_, Class::Unsigned) => Some(false),
        _ => None,
    }
}
