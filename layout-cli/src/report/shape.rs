//! Tells in constant time whether two layouts put the same fields in the same bytes.

use std::sync::Arc;

use layout_model::{Field, Layout, LayoutKind};
use rustc_hash::FxHashMap;

use super::rows::Span;

/// Equal for layouts with the same size, and the same field names, offsets and sizes at every
/// depth. Alignment, signedness and the names of types are no part of it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Shape(usize);

#[derive(Default)]
pub struct Shapes {
    numbered: FxHashMap<Structure, Shape>,
    /// By address, so that a shared type is walked once. Holding it keeps the address from reuse.
    known: FxHashMap<*const Layout, (Arc<Layout>, Shape)>,
}

#[derive(PartialEq, Eq, Hash)]
enum Structure {
    Leaf { size: u64 },
    Array { element: Shape, len: u64 },
    Record { size: u64, fields: Vec<(String, Span, Shape)> },
}

impl Shapes {
    pub fn of(&mut self, layout: &Arc<Layout>) -> Shape {
        if let Some((_, shape)) = self.known.get(&Arc::as_ptr(layout)) {
            return *shape;
        }
        let shape = match layout.transparent_field() {
            Some(field) => self.of(&field.layout),
            None => {
                let structure = self.structure(layout);
                let next = Shape(self.numbered.len());
                *self.numbered.entry(structure).or_insert(next)
            }
        };
        self.known.insert(Arc::as_ptr(layout), (layout.clone(), shape));
        shape
    }

    /// A bit-field is its bits, whatever type it is declared with.
    pub fn of_field(&mut self, field: &Field) -> Shape {
        if field.bits.is_some() { Shape::default() } else { self.of(&field.layout) }
    }

    /// Lets go of the layouts seen so far. Their shapes stay valid.
    pub fn release(&mut self) {
        self.known.clear();
    }

    fn structure(&mut self, layout: &Layout) -> Structure {
        let size = layout.size.bytes();
        match &layout.kind {
            LayoutKind::Array { element, len } => Structure::Array { element: self.of(element), len: *len },
            LayoutKind::Record { .. } => {
                let fields = stored(layout)
                    .map(|field| (field.name.clone(), Span::of(field, 0), self.of_field(field)));
                Structure::Record { size, fields: fields.collect() }
            }
            _ => Structure::Leaf { size },
        }
    }
}

/// The fields that a shape is made of: all but markers such as `PhantomData`.
pub fn stored(layout: &Layout) -> impl Iterator<Item = &Field> {
    layout.fields().iter().filter(|field| !matches!(field.layout.kind, LayoutKind::Marker))
}
