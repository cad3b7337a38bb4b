//! `getelementptr`, as LLVM computes and inverts it.

use alloc::vec::Vec;

use super::{Error, ErrorKind};
use crate::Size;
use crate::datalayout::PointerSpec;
use crate::ir::{LaidOut, Shape};

/// The offset that `getelementptr` adds to a pointer: the first index steps over whole values,
/// and each later one steps into a part. It wraps at the pointer's index width.
///
/// Only a struct's index has a range; an array's may be negative or past its end.
#[inline]
pub fn indexed_offset(ty: &LaidOut<'_>, indices: &[i64], pointer: PointerSpec) -> Result<i64, Error> {
    let Some(unused_bits) = 64u64.checked_sub(pointer.index_width().0) else {
        return exact_indexed_offset(ty, indices);
    };
    let offset =
        sum(ty, indices, |offset, index, stride| Some(offset.wrapping_add(index.wrapping_mul(stride))))?;
    Ok(offset << unused_bits >> unused_bits)
}

/// As [`indexed_offset`], but it never wraps: an offset that does not fit an `i64` is an error.
pub fn exact_indexed_offset(ty: &LaidOut<'_>, indices: &[i64]) -> Result<i64, Error> {
    sum(ty, indices, |offset, index, stride| offset.checked_add(index.checked_mul(stride)?))
}

/// Folds `add(offset, index, stride)` over the indices.
#[inline(always)]
fn sum(
    mut ty: &LaidOut<'_>,
    indices: &[i64],
    add: impl Fn(i64, i64, i64) -> Option<i64>,
) -> Result<i64, Error> {
    let mut offset = 0;
    for (position, &index) in indices.iter().enumerate() {
        let refuse = |kind| Error::at(position, kind);
        let (part, count, stride) = match &ty.shape {
            _ if position == 0 => (ty, index, ty.layout().alloc_size()),
            Shape::Struct(fields) => {
                let field = usize::try_from(index).ok().and_then(|index| fields.get(index));
                let field = field.ok_or(refuse(ErrorKind::IndexOutOfRange))?;
                (field.laid_out(), 1, field.offset())
            }
            Shape::Array { element, .. } => (&**element, index, element.layout().alloc_size()),
            Shape::Vector { lane, .. } if lane.layout().size_in_bits().0 % 8 == 0 => {
                (&**lane, index, lane.layout().store_size())
            }
            Shape::Vector { .. } => return Err(refuse(ErrorKind::UnaddressableLane)),
            Shape::Scalar => return Err(refuse(ErrorKind::NotAnAggregate)),
        };
        if part.layout().is_scalable() && index != 0 {
            return Err(refuse(ErrorKind::Scalable));
        }
        offset = add(offset, count, stride.0 as i64).ok_or(refuse(ErrorKind::Overflow))?;
        ty = part;
    }
    Ok(offset)
}

/// The last field of a struct that starts at or before `offset`, which may lie in the padding
/// after it. [`locate`](super::locate) tells the two apart.
pub fn element_containing(ty: &LaidOut<'_>, offset: Size) -> Result<usize, Error> {
    match &ty.shape {
        _ if ty.layout().is_scalable() => Err(Error::new(ErrorKind::Scalable)),
        Shape::Struct(_) if offset >= ty.layout().store_size() => {
            Err(Error::new(ErrorKind::OffsetOutOfRange))
        }
        Shape::Struct(fields) => Ok(fields.partition_point(|field| field.offset() <= offset) - 1),
        _ => Err(Error::new(ErrorKind::NotAnAggregate)),
    }
}

/// The `getelementptr` that comes nearest to an offset.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Indices<'l, 'a> {
    /// The indices, at least one.
    pub indices: Vec<i64>,
    /// The bytes still to add.
    pub remainder: i64,
    /// The type that the indices reach.
    pub reached: &'l LaidOut<'a>,
}

/// The inverse of [`indexed_offset`]. It stops as soon as nothing remains, and never enters a vector.
pub fn indices_for_offset<'l, 'a>(
    ty: &'l LaidOut<'a>,
    offset: i64,
    pointer: PointerSpec,
) -> Result<Indices<'l, 'a>, Error> {
    if ty.layout().is_scalable() {
        return Err(Error::new(ErrorKind::Scalable));
    }
    let max = i64::MAX >> 64u64.saturating_sub(pointer.index_width().0);
    if !(!max..=max).contains(&offset) {
        return Err(Error::new(ErrorKind::Overflow));
    }
    // No index steps over a type that has no bytes, or more than an index can count.
    let step_over = |ty: &LaidOut<'_>, offset: i64| match ty.layout().alloc_size().0 as i64 {
        size if size == 0 || size > max => (0, offset),
        size => (offset.div_euclid(size), offset.rem_euclid(size)),
    };

    let (first, remainder) = step_over(ty, offset);
    let mut found = Indices { indices: alloc::vec![first], remainder, reached: ty };
    while found.remainder != 0 {
        let (part, (index, remainder)) = if let Shape::Array { element, .. } = &found.reached.shape {
            (&**element, step_over(element, found.remainder))
        } else {
            let unsigned = found.remainder as u64 & (max as u64 * 2 + 1);
            let Ok(index) = element_containing(found.reached, Size(unsigned)) else { break };
            let field = &found.reached.fields()[index];
            let rest = (unsigned - field.offset().0) as i64;
            (field.laid_out(), (index as i64, if rest > max { rest | !max } else { rest }))
        };
        found.indices.push(index);
        found.remainder = remainder;
        found.reached = part;
    }
    Ok(found)
}
