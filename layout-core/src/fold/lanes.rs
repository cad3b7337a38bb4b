//! Float instructions on constants: on a scalar, or on each lane of a vector.

use alloc::vec::Vec;
use core::cmp::Ordering;

use super::constant::Budget;
use super::{Constant, Error, ErrorKind, Float, FloatOp, Int};
use crate::ir::{FloatFormat, Lane, Type, Vector};

/// What `fcmp` asks. An ordered predicate is false of a NaN, and an unordered one is true.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "each is LLVM's predicate of the same name")]
pub enum Predicate {
    // The bits of a discriminant are its answers for equal, greater, less and unordered.
    False,
    Oeq,
    Ogt,
    Oge,
    Olt,
    Ole,
    One,
    Ord,
    Uno,
    Ueq,
    Ugt,
    Uge,
    Ult,
    Ule,
    Une,
    True,
}

impl Predicate {
    /// Whether it is true of two floats that [`Float::compare`] puts in this order.
    pub const fn holds(self, order: Option<Ordering>) -> bool {
        let bit = match order {
            Some(Ordering::Equal) => 1,
            Some(Ordering::Greater) => 2,
            Some(Ordering::Less) => 4,
            None => 8,
        };
        self as u8 & bit != 0
    }
}

/// `a op b`, where both are a `ty`: a float, or a vector of floats.
pub fn binary(op: FloatOp, a: &Constant, b: &Constant, ty: Type<'_>) -> Result<Constant, Error> {
    each_lane(ty, |lane| Ok(lane.float(a)?.apply(op, lane.float(b)?).into()))
}

/// `fneg`
pub fn negate(value: &Constant, ty: Type<'_>) -> Result<Constant, Error> {
    each_lane(ty, |lane| Ok((-lane.float(value)?).into()))
}

/// `fcmp`, which gives an `i1` for each lane of `ty`.
pub fn compare(predicate: Predicate, a: &Constant, b: &Constant, ty: Type<'_>) -> Result<Constant, Error> {
    each_lane(ty, |lane| {
        Ok(Int::new(1, predicate.holds(lane.float(a)?.compare(lane.float(b)?)).into()).into())
    })
}

/// One lane of every operand.
#[derive(Clone, Copy)]
pub(super) struct LaneOf {
    pub(super) format: FloatFormat,
    /// Its index and how many there are, in a vector.
    place: Option<(u64, u64)>,
}

impl LaneOf {
    pub(super) fn part(self, operand: &Constant) -> Result<&Constant, ErrorKind> {
        self.place.map_or(Ok(operand), |(index, count)| operand.part(index, count))
    }

    pub(super) fn float(self, operand: &Constant) -> Result<Float, ErrorKind> {
        match self.part(operand)? {
            Constant::Float(float) if float.format() == self.format => Ok(*float),
            Constant::Zero => Ok(Float::from_bits(self.format, 0)),
            _ => Err(ErrorKind::TypeMismatch),
        }
    }

    /// This lane of exactly `N` operands.
    pub(super) fn floats<const N: usize>(self, operands: &[Constant]) -> Result<[Float; N], ErrorKind> {
        let floats = operands.iter().map(|operand| self.float(operand)).collect::<Result<Vec<_>, _>>()?;
        floats.try_into().map_err(|_| ErrorKind::OperandCount)
    }
}

pub(super) fn each_lane(
    ty: Type<'_>,
    fold: impl Fn(LaneOf) -> Result<Constant, ErrorKind>,
) -> Result<Constant, Error> {
    match ty {
        Type::Float(format) => Ok(fold(LaneOf { format, place: None })?),
        Type::Vector(vector) if vector.scalable => Err(ErrorKind::Scalable.into()),
        Type::Vector(Vector { count, lane: Lane::Float(format), .. }) => {
            let count = u64::from(count);
            let mut budget = Budget::FULL;
            budget.spend(count)?;
            let lane = |index| {
                fold(LaneOf { format, place: Some((index, count)) })
                    .map_err(|kind| Error::from(kind).within(index))
            };
            (0..count).map(lane).collect::<Result<_, _>>().map(Constant::Aggregate)
        }
        _ => Err(ErrorKind::TypeMismatch.into()),
    }
}
