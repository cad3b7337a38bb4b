//! Lets the engine find what is at an offset of a Rust or C type.

use layout_core::Size;
use layout_core::address::{Addressable, Member, Parts};

use crate::{Layout, LayoutKind};

impl Addressable for Layout {
    fn size(&self) -> Size {
        self.size
    }

    fn parts(&self) -> Parts<'_, Self> {
        match &self.kind {
            LayoutKind::Record { .. } => Parts::Record,
            LayoutKind::Array { element, len } => {
                Parts::Sequence { element, stride: element.size, len: *len }
            }

            _ => Parts::Scalar { stored: self.size },
        }
    }

    fn member(&self, index: usize) -> Option<Member<'_, Self>> {
        let field = self.fields().get(index)?;
        Some(Member {
            name: Some(&field.name),
            offset: field.offset,
            size: field.size,
            layout: &field.layout,
        })
    }
}
