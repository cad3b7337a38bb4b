//! What a record holds, however deep, as far as that decides how it is passed.

use layout_core::{Align, Size};
use layout_model::{Field, Grouping, Layout, LayoutKind};

use crate::class::{is_pointer, passes_as_float, passes_as_integer, peeled};
use crate::limits::INTERFACE_PARTS;

/// An array counts as its first two elements.
#[derive(Default)]
pub(crate) struct Contents<'a> {
    /// With their offsets. A `_Complex` counts as one.
    pub scalars: Vec<(u64, &'a Layout)>,
    /// Itself, and each record and array in it.
    pub groups: Vec<&'a Layout>,
    pub has_bit_fields: bool,
    pub is_over_aligned: bool,
}

impl<'a> Contents<'a> {
    /// `None` past the limit.
    pub fn of(layout: &'a Layout) -> Option<Self> {
        let mut all = Self::default();
        let mut pending = vec![(0, layout)];
        while let Some((offset, layout)) = pending.pop() {
            let layout = peeled(layout);
            match &layout.kind {
                LayoutKind::Array { element, len } => {
                    pending
                        .extend((0..2.min(*len)).map(|at| (offset + at * element.size.bytes(), &**element)));
                    all.groups.push(layout);
                }
                LayoutKind::Record { fields, grouping, .. } if *grouping != Grouping::Complex => {
                    pending.extend(fields.iter().rev().map(|field| (offset + field.start(), &*field.layout)));
                    all.groups.push(layout);
                    all.has_bit_fields |= fields.iter().any(|field| field.bits.is_some());
                    all.is_over_aligned |= layout.align > Align::ONE
                        && fields.iter().all(|field| field.layout.align < layout.align);
                }
                _ if layout.size != Size::ZERO => all.scalars.push((offset, layout)),
                _ => {}
            }
            if all.scalars.len() + all.groups.len() + pending.len() > INTERFACE_PARTS {
                return None;
            }
        }
        Some(all)
    }

    pub fn floats(&self) -> usize {
        self.scalars.iter().filter(|(_, scalar)| passes_as_float(scalar)).count()
    }

    /// Whether an attribute aligns it beyond 4, for which i686 MSVC passes it by address.
    pub fn asks_alignment(&self) -> bool {
        self.groups.iter().any(|group| group.asks_alignment && group.align.bytes() > 4)
    }

    /// Whether it has only integers and pointers, each at a multiple of its alignment.
    pub fn is_plain(&self) -> bool {
        self.scalars.iter().all(|(offset, scalar)| {
            (passes_as_integer(scalar) || is_pointer(scalar)) && offset % scalar.align.bytes() == 0
        })
    }
}

/// The members that have bytes.
pub(super) fn solid_fields(record: &Layout) -> Vec<&Field> {
    peeled(record).fields().iter().filter(|field| field.layout.size != Size::ZERO).collect()
}

/// What is inside records of one member that add no bytes.
pub(crate) fn without_wrappers(mut layout: &Layout) -> &Layout {
    while let [only] = solid_fields(layout)[..]
        && only.bits.is_none()
        && only.layout.size == layout.size
    {
        layout = &only.layout;
    }
    layout
}
