//! From a constant to the bytes that hold it.

use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::constant::{Budget, bounded_width};
use super::{Constant, Error, ErrorKind};
use crate::ir::{LaidOut, Shape};
use crate::{Endian, Size};

/// A constant in memory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Encoded {
    /// The whole allocation, with zeros for padding.
    pub bytes: Vec<u8>,
    /// Which bytes are padding.
    pub padding: Vec<Range<Size>>,
}

/// The bytes of a constant of type `ty`.
pub fn encode(constant: &Constant, ty: &LaidOut<'_>, endian: Endian) -> Result<Encoded, Error> {
    bounded_width(ty)?;
    let window = Window::onto(constant, ty, 0, ty.layout().alloc_size(), endian)?;
    Ok(Encoded { padding: window.runs_of(Origin::Padding, |_| true), bytes: window.bytes })
}

/// Where a byte's value comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    Data,
    Padding,
    OutOfBounds,
}

/// Some consecutive bytes of memory. Only these are ever encoded, however large the constant.
pub(super) struct Window {
    pub(super) bytes: Vec<u8>,
    origins: Vec<Origin>,
    pub(super) endian: Endian,
}

impl Window {
    /// `len` bytes from `offset` into an object of `size` bytes, of which nothing is written yet.
    pub(super) fn new(size: Size, offset: i64, len: Size, endian: Endian) -> Self {
        let origin = |index| {
            if (0..i128::from(size.0)).contains(&(i128::from(offset) + i128::from(index))) {
                Origin::Padding
            } else {
                Origin::OutOfBounds
            }
        };
        Self { bytes: vec![0; len.0 as usize], origins: (0..len.0).map(origin).collect(), endian }
    }

    pub(super) fn onto(
        constant: &Constant,
        ty: &LaidOut<'_>,
        offset: i64,
        len: Size,
        endian: Endian,
    ) -> Result<Self, Error> {
        if ty.layout().is_scalable() {
            return Err(ErrorKind::Scalable.into());
        }
        let mut window = Self::new(ty.layout().alloc_size(), offset, len, endian);
        window.write(constant, ty, -i128::from(offset), &mut { Budget::FULL })?;
        Ok(window)
    }

    /// Copies whichever of `bytes` fall in the window, given where the first would be.
    pub(super) fn copy(&mut self, bytes: &[u8], at: i128) {
        let inside = self.overlap(at, 1, bytes.len() as u64);
        for index in inside {
            let position = (at + i128::from(index)) as usize;
            self.bytes[position] = bytes[index as usize];
            self.origins[position] = Origin::Data;
        }
    }

    /// Which of `len` elements, from `at`, touch the window.
    fn overlap(&self, at: i128, stride: u64, len: u64) -> Range<u64> {
        let stride = i128::from(stride);
        let end = self.bytes.len() as i128;
        let index =
            |position: i128| (position - at).checked_div(stride).unwrap_or(0).clamp(0, len.into()) as u64;
        index(0)..index(end + stride - 1)
    }

    fn write(
        &mut self,
        constant: &Constant,
        ty: &LaidOut<'_>,
        at: i128,
        budget: &mut Budget,
    ) -> Result<(), Error> {
        if self.overlap(at, ty.layout().store_size().0, 1).is_empty() {
            return Ok(());
        }
        match &ty.shape {
            Shape::Struct(fields) => {
                budget.spend(fields.len() as u64)?;
                for (index, field) in (0..).zip(fields) {
                    let part = constant.part(index, fields.len() as u64)?;
                    let at = at + i128::from(field.offset().0);
                    self.write(part, field.laid_out(), at, budget).map_err(|error| error.within(index))?;
                }
            }
            Shape::Array { element, len } => {
                let stride = element.layout().alloc_size().0;
                let inside = self.overlap(at, stride, *len);
                budget.spend(inside.end - inside.start)?;
                for index in inside {
                    let at = at + i128::from(index * stride);
                    self.write(constant.part(index, *len)?, element, at, budget)
                        .map_err(|error| error.within(index))?;
                }
            }
            Shape::Scalar | Shape::Vector { .. } => {
                self.copy(&constant.to_bits(ty, self.endian, budget)?.to_bytes(self.endian), at);
            }
        }
        Ok(())
    }

    /// The runs of bytes that have this origin, among those that `counts`.
    pub(super) fn runs_of(&self, origin: Origin, counts: impl Fn(usize) -> bool) -> Vec<Range<Size>> {
        let mut runs: Vec<Range<Size>> = Vec::new();
        for index in (0..self.origins.len()).filter(|&index| self.origins[index] == origin && counts(index)) {
            let start = Size(index as u64);
            let end = Size(index as u64 + 1);
            match runs.last_mut() {
                Some(run) if run.end == start => run.end = end,
                _ => runs.push(start..end),
            }
        }
        runs
    }
}
