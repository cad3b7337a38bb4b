//! How a C compiler reads a value in memory as another type, as it does to pass a struct in registers.

use core::cmp::Ordering;

use crate::Size;
use crate::ir::Layout;

/// How to read one type's memory as another's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Coercion {
    /// The allocations are of one size: load it in place.
    Exact,
    /// The source is larger: load its first bytes in place.
    Prefix {
        /// The bytes of the source that are not read.
        dropped: Size,
    },
    /// The source is smaller, so a load in place would read past it: copy it to a temporary first.
    ThroughTemporary {
        /// The bytes to copy.
        copied: Size,
        /// The bytes of the result that the source does not supply.
        undefined: Size,
    },
}

/// How to read a `from` in memory as a `to`, by allocation sizes. `None` if either is scalable.
pub fn coercion(from: &Layout, to: &Layout) -> Option<Coercion> {
    if from.is_scalable() || to.is_scalable() {
        return None;
    }
    let from = from.alloc_size();
    let to = to.alloc_size();
    let gap = Size(from.0.abs_diff(to.0));
    Some(match from.cmp(&to) {
        Ordering::Equal => Coercion::Exact,
        Ordering::Greater => Coercion::Prefix { dropped: gap },
        Ordering::Less => Coercion::ThroughTemporary { copied: from, undefined: gap },
    })
}
