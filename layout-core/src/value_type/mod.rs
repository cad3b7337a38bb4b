//! Register-like types: LLVM's `EVT`.
//!
//! ```
//! use layout_core::value_type::ValueType;
//!
//! let v3f32: ValueType = "v3f32".parse()?;
//! assert!(v3f32.is_simple() && v3f32.is_float() && !v3f32.is_power_of_two_vector());
//! let widened = v3f32.with_power_of_two_count().and_then(ValueType::to_integer);
//! assert_eq!(widened.unwrap().to_string(), "v4i32");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod name;
mod simple;

use core::cmp::Ordering;

pub use name::UnknownName;

use crate::ir::{FloatFormat, Lane, Type, Vector};
use crate::{Bits, DataLayout, Size};

/// An integer, a float, a vector of either, or a placeholder.
///
/// A query that does not apply to a type gives `None`, where LLVM would assert. The order of `Ord`
/// is for map keys; [`compare_width`](Self::compare_width) compares sizes.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ValueType(Form);

/// No lane is a pointer, and every width and count is one that LLVM has.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Form {
    Scalar(Lane),
    Vector(Vector),
    Void,
    PointerSized,
    AnyInteger,
    AnyFloat,
    AnyVector,
    AnyPointer,
}

impl ValueType {
    /// `isVoid`: no value.
    pub const VOID: Self = Self(Form::Void);
    /// `iPTR`: the pointer-sized integer of a target not yet named.
    pub const POINTER_SIZED: Self = Self(Form::PointerSized);
    /// `iAny`: any integer, or vector of integers.
    pub const ANY_INTEGER: Self = Self(Form::AnyInteger);
    /// `fAny`: any float, or vector of floats.
    pub const ANY_FLOAT: Self = Self(Form::AnyFloat);
    /// `vAny`: any vector.
    pub const ANY_VECTOR: Self = Self(Form::AnyVector);
    /// `iPTRAny`, which LLVM 22 calls `pAny`: a pointer into any address space.
    pub const ANY_POINTER: Self = Self(Form::AnyPointer);

    /// The integer of this width, from 1 to [`Type::MAX_INT_WIDTH`].
    pub const fn integer(width: Bits) -> Option<Self> {
        if width.0 == 0 || width.0 > Type::MAX_INT_WIDTH as u64 {
            return None;
        }
        Some(Self(Form::Scalar(Lane::Int(width.0 as u32))))
    }

    /// The usual float of this width: 16, 32, 64, 80 or 128.
    pub const fn float(width: Bits) -> Option<Self> {
        match FloatFormat::from_width(width) {
            Some(format) => Some(Self::of_format(format)),
            None => None,
        }
    }

    /// The float of this format.
    pub const fn of_format(format: FloatFormat) -> Self {
        Self(Form::Scalar(Lane::Float(format)))
    }

    /// `count` of an integer or a float.
    pub const fn vector(element: Self, count: u32) -> Option<Self> {
        Self::any_vector(element, count, false)
    }

    /// `vscale * count` of an integer or a float.
    pub const fn scalable_vector(element: Self, count: u32) -> Option<Self> {
        Self::any_vector(element, count, true)
    }

    const fn any_vector(element: Self, count: u32, scalable: bool) -> Option<Self> {
        match element.0 {
            Form::Scalar(lane) if count > 0 => Some(Self(Form::Vector(Vector { lane, count, scalable }))),
            _ => None,
        }
    }

    /// The value type of an IR type, where pointers become integers. An aggregate has none.
    pub fn from_type(ty: Type<'_>, target: &DataLayout) -> Option<Self> {
        let scalar = |lane: Lane| match lane {
            Lane::Float(format) => Some(Self::of_format(format)),
            _ => Self::integer(lane.width(target)),
        };
        match ty {
            Type::Void => Some(Self::VOID),
            Type::Vector(vector) => Self::any_vector(scalar(vector.lane)?, vector.count, vector.scalable),
            _ => scalar(ty.as_lane()?),
        }
    }

    /// The IR type, with `iPTR` resolved. An overloaded type has none.
    pub fn to_type(self, target: &DataLayout) -> Option<Type<'static>> {
        match self.resolve(target)?.0 {
            Form::Scalar(lane) => Some(lane.to_type()),
            Form::Vector(vector) => Some(Type::Vector(vector)),
            Form::Void => Some(Type::Void),
            _ => None,
        }
    }

    /// `iPTR` as the target's integer, and any other type as it is.
    pub fn resolve(self, target: &DataLayout) -> Option<Self> {
        if self == Self::POINTER_SIZED { Self::from_type(Type::PTR, target) } else { Some(self) }
    }

    /// Whether LLVM 22 lists it among its machine value types.
    pub fn is_simple(self) -> bool {
        match self.0 {
            Form::Scalar(Lane::Int(width)) => simple::INTEGERS.contains(&width),
            Form::Vector(vector) => simple::has_vector(vector),
            _ => true,
        }
    }

    /// Whether it is not [simple](Self::is_simple).
    pub fn is_extended(self) -> bool {
        !self.is_simple()
    }

    /// Whether it is an integer, or a vector of them.
    pub const fn is_integer(self) -> bool {
        matches!(self.scalar().0, Form::Scalar(Lane::Int(_)))
    }

    /// Whether it is one integer.
    pub const fn is_scalar_integer(self) -> bool {
        matches!(self.0, Form::Scalar(Lane::Int(_)))
    }

    /// Whether it is a float, or a vector of them.
    pub const fn is_float(self) -> bool {
        matches!(self.scalar().0, Form::Scalar(Lane::Float(_)))
    }

    /// Whether it is a vector, fixed or scalable.
    pub const fn is_vector(self) -> bool {
        matches!(self.0, Form::Vector(_))
    }

    /// Whether its count and its sizes are multiplied by `vscale`.
    pub const fn is_scalable(self) -> bool {
        matches!(self.0, Form::Vector(Vector { scalable: true, .. }))
    }

    /// Whether it is a fixed vector of exactly this width.
    pub fn is_vector_of_width(self, width: Bits) -> bool {
        self.is_vector() && !self.is_scalable() && self.width() == Some(width)
    }

    /// Whether its width is a whole number of bytes.
    pub fn is_byte_sized(self) -> bool {
        self.width().is_some_and(|width| width.0.is_multiple_of(8))
    }

    /// Whether its width is a fixed power-of-two number of bytes.
    pub fn is_round(self) -> bool {
        !self.is_scalable() && self.width().is_some_and(|width| width.0 >= 8 && width.0.is_power_of_two())
    }

    /// Whether it is a vector whose count is a power of two.
    pub fn is_power_of_two_vector(self) -> bool {
        self.count().is_some_and(u32::is_power_of_two)
    }

    /// Whether it stands for a family of types: `iAny`, `fAny`, `vAny` or `iPTRAny`.
    pub const fn is_overloaded(self) -> bool {
        matches!(self.0, Form::AnyInteger | Form::AnyFloat | Form::AnyVector | Form::AnyPointer)
    }

    /// A vector's number of elements, for a `vscale` of 1.
    pub const fn count(self) -> Option<u32> {
        match self.0 {
            Form::Vector(vector) => Some(vector.count),
            _ => None,
        }
    }

    /// The number of bits, for a `vscale` of 1.
    pub fn width(self) -> Option<Bits> {
        Some(Bits(self.scalar_width()?.0 * u64::from(self.count().unwrap_or(1))))
    }

    /// The width of the [scalar](Self::scalar).
    pub const fn scalar_width(self) -> Option<Bits> {
        match self.scalar().0 {
            Form::Scalar(Lane::Int(width)) => Some(Bits(width as u64)),
            Form::Scalar(Lane::Float(format)) => Some(format.width()),
            _ => None,
        }
    }

    /// The bytes that a store writes, for a `vscale` of 1.
    pub fn store_size(self) -> Option<Size> {
        self.width().map(Bits::store_size)
    }

    /// The same, in bits.
    pub fn store_width(self) -> Option<Bits> {
        self.store_size()?.to_bits()
    }

    /// Which is wider, whatever `vscale` is. `None` if that depends on it, or if either has no width.
    pub fn compare_width(self, other: Self) -> Option<Ordering> {
        let order = self.width()?.cmp(&other.width()?);
        let scaling = self.is_scalable().cmp(&other.is_scalable());
        (scaling.is_eq() || scaling == order).then_some(order)
    }

    /// A vector's element, and any other type itself.
    pub const fn scalar(self) -> Self {
        match self.0 {
            Form::Vector(vector) => Self(Form::Scalar(vector.lane)),
            _ => self,
        }
    }

    /// A vector's element.
    pub const fn element(self) -> Option<Self> {
        if self.is_vector() { Some(self.scalar()) } else { None }
    }

    /// The same shape with another scalar.
    pub fn with_scalar(self, scalar: Self) -> Option<Self> {
        match (self.0, scalar.0) {
            (Form::Vector(vector), _) => Self::any_vector(scalar, vector.count, vector.scalable),
            (Form::Scalar(_), Form::Scalar(_)) => Some(scalar),
            _ => None,
        }
    }

    /// The same shape, of integers of this width.
    pub fn with_integers_of(self, width: Bits) -> Option<Self> {
        self.with_scalar(Self::integer(width)?)
    }

    /// The same shape and width, of integers.
    pub fn to_integer(self) -> Option<Self> {
        self.with_integers_of(self.scalar_width()?)
    }

    /// The one integer as wide as the whole of a fixed type.
    pub fn to_scalar_integer(self) -> Option<Self> {
        Self::integer(self.width().filter(|_| !self.is_scalable())?)
    }

    /// An integer, widened to a power of two of at least 8 bits.
    pub fn rounded_up_integer(self) -> Option<Self> {
        let Form::Scalar(Lane::Int(width)) = self.0 else { return None };
        Self::integer(Bits(width.next_power_of_two().max(8).into()))
    }

    /// The narrowest simple integer of at least half an integer's width, else half rounded up.
    pub fn half_sized_integer(self) -> Option<Self> {
        let Form::Scalar(Lane::Int(width)) = self.0 else { return None };
        let half = width.div_ceil(2);
        Self::integer(Bits(
            simple::INTEGERS.into_iter().find(|simple| *simple >= half).unwrap_or(half).into(),
        ))
    }

    /// A vector of as many integers, each twice as wide as an element.
    pub fn with_doubled_element_width(self) -> Option<Self> {
        self.with_integers_of(Bits(self.element()?.width()?.0 * 2))
    }

    /// A vector with half of an even count.
    pub fn with_half_count(self) -> Option<Self> {
        self.with_count(self.count().filter(|count| count.is_multiple_of(2))? / 2)
    }

    /// A vector with twice the count.
    pub fn with_doubled_count(self) -> Option<Self> {
        self.with_count(self.count()?.checked_mul(2)?)
    }

    /// A vector with its count rounded up to a power of two.
    pub fn with_power_of_two_count(self) -> Option<Self> {
        self.with_count(self.count()?.checked_next_power_of_two()?)
    }

    fn with_count(self, count: u32) -> Option<Self> {
        Self::any_vector(self.scalar(), count, self.is_scalable())
    }
}
