//! From bytes, or from another constant, to a typed value.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::constant::{Budget, bounded_width};
use super::encode::{Origin, Window};
use super::{Constant, Error, Int};
use crate::ir::{LaidOut, Shape};
use crate::{Endian, Size};

/// What a load found. The ranges count from the loaded value's first byte, and leave out its own padding.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Loaded {
    /// The value. As in LLVM, a byte that holds nothing reads as zero.
    pub value: Constant,
    /// The bytes that came from the source's padding.
    pub padding: Vec<Range<Size>>,
    /// The bytes that lie outside the source.
    pub out_of_bounds: Vec<Range<Size>>,
}

impl Loaded {
    /// The value, if every byte of it was data.
    pub fn defined(self) -> Option<Constant> {
        (self.padding.is_empty() && self.out_of_bounds.is_empty()).then_some(self.value)
    }
}

/// Loads a `ty` from `offset` bytes into `source`.
pub fn load(ty: &LaidOut<'_>, source: &[u8], offset: i64, endian: Endian) -> Result<Loaded, Error> {
    bounded_width(ty)?;
    let mut window = Window::new(Size(source.len() as u64), offset, ty.layout().store_size(), endian);
    window.copy(source, -i128::from(offset));
    read(ty, &window)
}

/// Loads a `ty` from `offset` bytes into a constant of type `source_ty`, across the borders of its parts.
///
/// ```
/// use layout_core::fold::{Constant, Int, load_from_constant};
/// use layout_core::ir::{Layouts, Type};
/// use layout_core::{DataLayout, Endian, Size};
///
/// let mut layouts = Layouts::new(&DataLayout::DEFAULT);
/// let pair = layouts.of(Type::structure(&[Type::Int(8), Type::Int(16)]))?;
/// let value = Constant::Aggregate(vec![Int::new(8, 0x11).into(), Int::new(16, 0x2233).into()]);
/// let loaded = load_from_constant(&*layouts.of(Type::Int(32))?, &value, &pair, 0, Endian::Big)?;
/// assert_eq!(loaded.value, Int::new(32, 0x1100_2233).into());
/// assert_eq!(loaded.padding, [Size::from_bytes(1)..Size::from_bytes(2)]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn load_from_constant(
    ty: &LaidOut<'_>,
    source: &Constant,
    source_ty: &LaidOut<'_>,
    offset: i64,
    endian: Endian,
) -> Result<Loaded, Error> {
    bounded_width(ty)?;
    read(ty, &Window::onto(source, source_ty, offset, ty.layout().store_size(), endian)?)
}

fn read(ty: &LaidOut<'_>, window: &Window) -> Result<Loaded, Error> {
    let mut reader = Reader { window, is_read: vec![false; window.bytes.len()], budget: Budget::FULL };
    let value = reader.read(ty, 0)?;
    let runs_of = |origin| window.runs_of(origin, |index| reader.is_read[index]);
    Ok(Loaded { value, padding: runs_of(Origin::Padding), out_of_bounds: runs_of(Origin::OutOfBounds) })
}

struct Reader<'w> {
    window: &'w Window,
    is_read: Vec<bool>,
    budget: Budget,
}

impl Reader<'_> {
    fn read(&mut self, ty: &LaidOut<'_>, at: u64) -> Result<Constant, Error> {
        let parts: Result<_, _> = match &ty.shape {
            Shape::Struct(fields) => {
                self.budget.spend(fields.len() as u64)?;
                fields.iter().map(|field| self.read(field.laid_out(), at + field.offset().0)).collect()
            }
            Shape::Array { element, len } => {
                self.budget.spend(*len)?;
                (0..*len)
                    .map(|index| self.read(element, at + index * element.layout().alloc_size().0))
                    .collect()
            }
            Shape::Scalar | Shape::Vector { .. } => {
                let range = at as usize..(at + ty.layout().store_size().0) as usize;
                let bits = Int::from_bytes(&self.window.bytes[range.clone()], self.window.endian);
                self.is_read[range].fill(true);
                return Constant::from_bits(&bits, ty, self.window.endian, &mut self.budget);
            }
        };
        parts.map(Constant::Aggregate)
    }
}
