//! From a byte of a value to the path of the part that holds it, and back.

use alloc::vec::Vec;
use core::fmt;

use super::{Addressable, Error, ErrorKind, Parts};
use crate::Size;

/// One step from a layout into a part of it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Step<'l, L> {
    /// The part's index among the members or elements.
    pub index: u64,
    /// Whether the part is an element, and no member.
    pub is_element: bool,
    /// A member's name, as [`Member::name`](super::Member::name) has it.
    pub name: Option<&'l str>,
    /// The part's first byte, from the start of the outermost value.
    pub offset: Size,
    /// How many bytes the part touches.
    pub size: Size,
    /// The part's layout.
    pub layout: &'l L,
}

impl<L> Clone for Step<'_, L> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<L> Copy for Step<'_, L> {}

/// Where a byte lies. It prints as a path, such as `header.flags[2]`, that is empty for the value itself.
#[derive(Debug)]
pub struct Location<'l, L> {
    steps: Vec<Step<'l, L>>,
    layout: &'l L,
    remainder: Size,
    is_padding: bool,
}

impl<'l, L> Location<'l, L> {
    /// The steps to the innermost part that holds the byte.
    pub fn steps(&self) -> &[Step<'l, L>] {
        &self.steps
    }

    /// The index of each step, as [`offset_of`] takes them.
    pub fn indices(&self) -> Vec<u64> {
        self.steps.iter().map(|step| step.index).collect()
    }

    /// The layout of that part: a scalar, or the aggregate whose padding the byte is.
    pub fn layout(&self) -> &'l L {
        self.layout
    }

    /// How far into that part the byte is.
    pub fn remainder(&self) -> Size {
        self.remainder
    }

    /// Whether the byte holds no data.
    pub fn is_padding(&self) -> bool {
        self.is_padding
    }
}

impl<L> fmt::Display for Location<'_, L> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut dot = "";
        for step in &self.steps {
            match step.name {
                _ if step.is_element => write!(f, "[{}]", step.index)?,
                // C reaches through an anonymous member.
                Some("") => continue,
                Some(name) => write!(f, "{dot}{name}")?,
                None => write!(f, "{dot}{}", step.index)?,
            }
            dot = ".";
        }
        Ok(())
    }
}

/// Every part that holds the byte at `offset`, in declaration order.
///
/// There is at least one, and more only where members overlap, as those of a union and bit-fields
/// do. Nested unions multiply them, so they are found as they are asked for.
pub fn locate<L: Addressable>(root: &L, offset: Size) -> Result<Locations<'_, L>, Error> {
    match root.parts() {
        Parts::Scalable => Err(Error::new(ErrorKind::Scalable)),
        _ if offset >= root.size() => Err(Error::new(ErrorKind::OffsetOutOfRange)),
        _ => Ok(Locations { root, offset, steps: Vec::new(), is_started: false }),
    }
}

/// The answers of [`locate`].
#[derive(Debug)]
pub struct Locations<'l, L> {
    root: &'l L,
    offset: Size,
    /// The path of the last answer.
    steps: Vec<Step<'l, L>>,
    is_started: bool,
}

impl<'l, L: Addressable> Locations<'l, L> {
    /// The layout that the steps reach, and where it starts.
    fn reached(&self) -> (&'l L, u64) {
        self.steps.last().map_or((self.root, 0), |step| (step.layout, step.offset.0))
    }

    /// The first part of the reached layout, from `first` on, that holds the byte.
    fn part_from(&self, first: u64) -> Option<Step<'l, L>> {
        let (layout, start) = self.reached();
        let inside = self.offset.0 - start;
        let index = match layout.parts() {
            Parts::Sequence { stride, .. } => inside.checked_div(stride.0).filter(|index| *index >= first)?,
            Parts::Record => {
                (first..)
                    .map_while(|index| Some((index, layout.member(index as usize)?)))
                    .find(|(_, member)| {
                        inside.checked_sub(member.offset.0).is_some_and(|into| into < member.size.0)
                    })?
                    .0
            }
            Parts::Scalar { .. } | Parts::Scalable => return None,
        };
        step(layout, Size(start), index).ok()
    }
}

impl<'l, L: Addressable> Iterator for Locations<'l, L> {
    type Item = Location<'l, L>;

    fn next(&mut self) -> Option<Self::Item> {
        // Backs out to the innermost record with another member over the byte.
        while self.is_started {
            let left = self.steps.pop()?;
            if let Some(sibling) = self.part_from(left.index + 1) {
                self.steps.push(sibling);
                break;
            }
        }
        self.is_started = true;
        while let Some(step) = self.part_from(0) {
            self.steps.push(step);
        }
        let (layout, start) = self.reached();
        let remainder = Size(self.offset.0 - start);
        let is_padding = match layout.parts() {
            // A packed bit-field may touch more bytes than its type has.
            Parts::Scalar { stored } => (stored..layout.size()).contains(&remainder),
            _ => true,
        };
        Some(Location { steps: self.steps.clone(), layout, remainder, is_padding })
    }
}

/// The offset and the layout of the part that `indices` name. Every index must be in range.
pub fn offset_of<'l, L: Addressable>(root: &'l L, indices: &[u64]) -> Result<(Size, &'l L), Error> {
    indices.iter().enumerate().try_fold((Size::ZERO, root), |(start, layout), (position, &index)| {
        let step = step(layout, start, index).map_err(|kind| Error::at(position, kind))?;
        Ok((step.offset, step.layout))
    })
}

/// The step into part `index` of a layout that lies at `start`.
fn step<L: Addressable>(layout: &L, start: Size, index: u64) -> Result<Step<'_, L>, ErrorKind> {
    let from_start = |offset: Option<u64>| offset?.checked_add(start.0).map(Size);
    match layout.parts() {
        Parts::Scalar { .. } => Err(ErrorKind::NotAnAggregate),
        Parts::Scalable => Err(ErrorKind::Scalable),
        Parts::Sequence { len, .. } if index >= len => Err(ErrorKind::IndexOutOfRange),
        Parts::Sequence { element, stride, .. } => {
            let offset = from_start(stride.0.checked_mul(index)).ok_or(ErrorKind::Overflow)?;
            Ok(Step { index, is_element: true, name: None, offset, size: stride, layout: element })
        }
        Parts::Record => {
            let member = usize::try_from(index).ok().and_then(|index| layout.member(index));
            let member = member.ok_or(ErrorKind::IndexOutOfRange)?;
            let offset = from_start(Some(member.offset.0)).ok_or(ErrorKind::Overflow)?;
            Ok(Step {
                index,
                is_element: false,
                name: member.name,
                offset,
                size: member.size,
                layout: member.layout,
            })
        }
    }
}
