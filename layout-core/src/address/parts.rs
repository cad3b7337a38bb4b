//! What a path needs to know of a layout.

use crate::Size;
use crate::ir::{LaidOut, Shape};

/// A layout that [`locate`](super::locate) and [`offset_of`](super::offset_of) can walk.
pub trait Addressable: Sized {
    /// The bytes that a value occupies, padding included.
    fn size(&self) -> Size;

    /// What it is made of.
    fn parts(&self) -> Parts<'_, Self>;

    /// A record's member, or `None` past the last.
    fn member(&self, index: usize) -> Option<Member<'_, Self>>;
}

/// What a layout is made of.
#[derive(Debug)]
pub enum Parts<'l, L> {
    /// Nothing with an address of its own. Bytes past `stored` are padding.
    Scalar {
        /// The bytes that hold the value.
        stored: Size,
    },
    /// Elements, one after another.
    Sequence {
        /// The layout of each.
        element: &'l L,
        /// The distance between two.
        stride: Size,
        /// How many there are.
        len: u64,
    },
    /// [Members](Addressable::member), which may overlap.
    Record,
    /// Parts whose offsets only the running machine knows.
    Scalable,
}

/// A member of a record.
#[derive(Debug)]
pub struct Member<'l, L> {
    /// Its name: empty if anonymous, and `None` where members go by number.
    pub name: Option<&'l str>,
    /// Its first byte.
    pub offset: Size,
    /// How many bytes it touches.
    pub size: Size,
    /// Its layout.
    pub layout: &'l L,
}

impl Addressable for LaidOut<'_> {
    fn size(&self) -> Size {
        self.layout().alloc_size()
    }

    fn parts(&self) -> Parts<'_, Self> {
        match &self.shape {
            _ if self.layout().is_scalable() => Parts::Scalable,
            Shape::Struct(_) => Parts::Record,
            Shape::Array { element, len } => Parts::Sequence { element, stride: element.size(), len: *len },
            Shape::Vector { lane, count } if lane.layout().size_in_bits().0 % 8 == 0 => {
                Parts::Sequence { element: lane, stride: lane.layout().store_size(), len: (*count).into() }
            }
            Shape::Vector { .. } | Shape::Scalar => Parts::Scalar { stored: self.layout().store_size() },
        }
    }

    fn member(&self, index: usize) -> Option<Member<'_, Self>> {
        let field = self.fields().get(index)?;
        let layout = field.laid_out();
        Some(Member { name: None, offset: field.offset(), size: layout.size(), layout })
    }
}
