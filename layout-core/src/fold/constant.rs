//! Constant values, and the bits of those that fit a register.

use alloc::vec::Vec;
use core::fmt;

use super::{Float, Int};
use crate::Endian;
use crate::ir::{LaidOut, Shape, Type};
use crate::limits::{CONSTANT_BYTES, CONSTANT_PARTS};

/// A value. Its type is given beside it, and must fit it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Constant {
    /// An integer, or the bits of a pointer.
    Int(Int),
    /// A float.
    Float(Float),
    /// The fields of a struct, the elements of an array or the lanes of a vector.
    Aggregate(Vec<Constant>),
    /// `zeroinitializer`, of any type. Nothing here returns it.
    Zero,
}

impl From<Int> for Constant {
    fn from(int: Int) -> Self {
        Self::Int(int)
    }
}

impl From<Float> for Constant {
    fn from(float: Float) -> Self {
        Self::Float(float)
    }
}

described_kinds! {
    /// Why a constant does not fold.
    pub enum ErrorKind {
        TypeMismatch => "the constant is not of its type",
        Scalable => "a scalable type has no fixed size",
        TooLarge => "the constant has more bytes or parts than the limit",
        InvalidCast => "this cast does not go between these types",
        OutOfRange => "the float does not fit the integer, so the result is poison",
        AddressSpaceCast => "only the target's code generator knows what an `addrspacecast` does",
        OperandCount => "the function takes another number of operands",
        UnfoldedFormat => "this function is not folded for floats of this format",
        Domain => "the operand is outside the function's domain",
        Range => "the result is infinite or too small for a double, which C reports at run time",
    }
}

/// A constant does not fold.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    path: Vec<u64>,
}

impl Error {
    /// What is wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The index of each step to the part at fault.
    pub fn path(&self) -> &[u64] {
        &self.path
    }

    /// The same error, seen from the aggregate whose part `index` it is in.
    pub(super) fn within(mut self, index: u64) -> Self {
        self.path.insert(0, index);
        self
    }
}

impl From<ErrorKind> for Error {
    fn from(kind: ErrorKind) -> Self {
        Self { kind, path: Vec::new() }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path() {
            [] => self.kind.fmt(f),
            path => write!(f, "{} (at part {path:?})", self.kind),
        }
    }
}

impl core::error::Error for Error {}

/// How many more parts may be visited.
pub(super) struct Budget(u64);

impl Budget {
    pub(super) const FULL: Self = Self(CONSTANT_PARTS as u64);

    pub(super) fn spend(&mut self, parts: u64) -> Result<(), ErrorKind> {
        self.0 = self.0.checked_sub(parts).ok_or(ErrorKind::TooLarge)?;
        Ok(())
    }
}

/// The width of a type that is fixed, and small enough to hold.
pub(super) fn bounded_width(ty: &LaidOut<'_>) -> Result<u32, ErrorKind> {
    match ty.layout() {
        layout if layout.is_scalable() => Err(ErrorKind::Scalable),
        layout if layout.alloc_size().0 > CONSTANT_BYTES => Err(ErrorKind::TooLarge),
        layout => Ok(layout.size_in_bits().0 as u32),
    }
}

/// Where lane `index` lies in a vector's bits: the first lane is the first in memory.
fn lane_position(index: u32, count: u32, width: u32, endian: Endian) -> u32 {
    width * if endian == Endian::Little { index } else { count - 1 - index }
}

impl Constant {
    /// Part `index` of an aggregate that should have `len` of them.
    pub(super) fn part(&self, index: u64, len: u64) -> Result<&Self, ErrorKind> {
        match self {
            Self::Zero => Ok(self),
            Self::Aggregate(parts) if parts.len() as u64 == len => Ok(&parts[index as usize]),
            _ => Err(ErrorKind::TypeMismatch),
        }
    }

    /// The integer that is stored as this scalar or vector is.
    pub(super) fn to_bits(
        &self,
        ty: &LaidOut<'_>,
        endian: Endian,
        budget: &mut Budget,
    ) -> Result<Int, Error> {
        let width = bounded_width(ty)?;
        match (self, ty.ty(), &ty.shape) {
            (Self::Zero, ..) => Ok(Int::new(width, 0)),
            (_, _, Shape::Vector { lane, count }) => {
                budget.spend((*count).into())?;
                let mut bits = Int::new(width, 0);
                for index in 0..*count {
                    let part = self.part(index.into(), (*count).into())?;
                    let part =
                        part.to_bits(lane, endian, budget).map_err(|error| error.within(index.into()))?;
                    bits.insert(lane_position(index, *count, part.width(), endian), &part);
                }
                Ok(bits)
            }
            (Self::Int(int), Type::Int(_) | Type::Pointer(_) | Type::Label, _) if int.width() == width => {
                Ok(int.clone())
            }
            (Self::Float(float), Type::Float(format), _) if float.format() == format => {
                Ok(float.in_memory_order(endian).to_int_bits())
            }
            _ => Err(ErrorKind::TypeMismatch.into()),
        }
    }

    /// The scalar or vector that is stored as the low bits of `bits` are.
    pub(super) fn from_bits(
        bits: &Int,
        ty: &LaidOut<'_>,
        endian: Endian,
        budget: &mut Budget,
    ) -> Result<Self, Error> {
        Ok(match (ty.ty(), &ty.shape) {
            (_, Shape::Vector { lane, count }) => {
                budget.spend((*count).into())?;
                let width = bounded_width(lane)?;
                let lanes =
                    (0..*count).map(|index| bits.extract(lane_position(index, *count, width, endian), width));
                Self::Aggregate(
                    lanes
                        .map(|bits| Self::from_bits(&bits, lane, endian, budget))
                        .collect::<Result<_, _>>()?,
                )
            }
            (Type::Float(format), _) => {
                Float::from_bits(format, bits.low_u128()).in_memory_order(endian).into()
            }
            _ => bits.extract(0, bounded_width(ty)?).into(),
        })
    }
}
