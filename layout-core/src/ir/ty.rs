//! The type model.

use crate::{Bits, DataLayout, text};

/// An LLVM type. It prints as LLVM spells it.
///
/// Any value can be written; [`layout`](Self::layout) refuses those that LLVM has no type for.
#[derive(Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
// A plain tag is quicker to match than one packed into a field's spare values.
#[repr(u8)]
pub enum Type<'a> {
    /// `void`, which has no size.
    Void,
    /// `label`, which lays out as a pointer but cannot be part of an aggregate.
    Label,
    /// `iN`, of 1 to [`MAX_INT_WIDTH`](Self::MAX_INT_WIDTH) bits.
    Int(u32),
    /// `float` and its kin.
    Float(FloatFormat),
    /// `ptr addrspace(N)`.
    Pointer(u32),
    /// `<N x T>` or `<vscale x N x T>`.
    Vector(Vector),
    /// `[N x T]`.
    Array {
        /// The number of elements.
        len: u64,
        /// The type of each.
        element: &'a Type<'a>,
    },
    /// `{ … }` or `<{ … }>`.
    Struct(Struct<'a>),
    /// `%name`.
    Named(&'a Named<'a>),
}

/// The body of a struct.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Struct<'a> {
    /// The fields, in order.
    pub fields: &'a [Type<'a>],
    /// Whether no field is aligned.
    pub packed: bool,
}

/// A struct with a name. As in LLVM, the name is its identity: `==` compares nothing else.
#[derive(Clone, Copy, Debug)]
pub struct Named<'a> {
    /// The name, without `%` or quotes.
    pub name: &'a str,
    /// The body, or `None` if it is opaque.
    pub body: Option<Struct<'a>>,
}

impl PartialEq for Named<'_> {
    fn eq(&self, other: &Self) -> bool {
        text::equal(self.name, other.name)
    }
}

impl Eq for Named<'_> {}

/// A vector type. Its lanes are packed bit to bit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Vector {
    /// The type of each lane.
    pub lane: Lane,
    /// The number of lanes, at least 1.
    pub count: u32,
    /// Whether the count is multiplied by `vscale`, which only the running machine knows.
    pub scalable: bool,
}

/// A type that a vector can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Lane {
    /// An integer of this many bits.
    Int(u32),
    /// A float.
    Float(FloatFormat),
    /// A pointer into this address space.
    Pointer(u32),
}

/// A floating-point format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum FloatFormat {
    /// `half`: IEEE binary16.
    Half,
    /// `bfloat`: the top half of a binary32.
    BFloat,
    /// `float`: IEEE binary32.
    Single,
    /// `double`: IEEE binary64.
    Double,
    /// `x86_fp80`: the x87's extended precision.
    X86Fp80,
    /// `fp128`: IEEE binary128.
    Fp128,
    /// `ppc_fp128`: the sum of two doubles.
    PpcFp128,
}

impl FloatFormat {
    /// Every format, narrowest first.
    pub const ALL: &[Self] =
        &[Self::Half, Self::BFloat, Self::Single, Self::Double, Self::X86Fp80, Self::Fp128, Self::PpcFp128];

    /// The usual format of this width: never `bfloat` or `ppc_fp128`.
    pub const fn from_width(width: Bits) -> Option<Self> {
        match width.0 {
            16 => Some(Self::Half),
            32 => Some(Self::Single),
            64 => Some(Self::Double),
            80 => Some(Self::X86Fp80),
            128 => Some(Self::Fp128),
            _ => None,
        }
    }

    /// The number of bits.
    #[inline]
    pub const fn width(self) -> Bits {
        Bits(match self {
            Self::Half | Self::BFloat => 16,
            Self::Single => 32,
            Self::Double => 64,
            Self::X86Fp80 => 80,
            Self::Fp128 | Self::PpcFp128 => 128,
        })
    }

    /// How LLVM spells the type.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Half => "half",
            Self::BFloat => "bfloat",
            Self::Single => "float",
            Self::Double => "double",
            Self::X86Fp80 => "x86_fp80",
            Self::Fp128 => "fp128",
            Self::PpcFp128 => "ppc_fp128",
        }
    }
}

impl Lane {
    /// The same type, standing alone.
    #[inline]
    pub const fn to_type(self) -> Type<'static> {
        match self {
            Self::Int(width) => Type::Int(width),
            Self::Float(format) => Type::Float(format),
            Self::Pointer(space) => Type::Pointer(space),
        }
    }

    /// The number of bits on a target.
    pub const fn width(self, target: &DataLayout) -> Bits {
        match self {
            Self::Int(width) => Bits(width as u64),
            Self::Float(format) => format.width(),
            Self::Pointer(space) => target.pointer(space).width(),
        }
    }
}

impl<'a> Type<'a> {
    /// The widest integer that LLVM has.
    pub const MAX_INT_WIDTH: u32 = 1 << 23;

    /// `ptr`
    pub const PTR: Self = Self::Pointer(0);

    /// `[len x element]`
    pub const fn array(len: u64, element: &'a Self) -> Self {
        Self::Array { len, element }
    }

    /// `<count x lane>`
    pub const fn vector(count: u32, lane: Lane) -> Self {
        Self::Vector(Vector { lane, count, scalable: false })
    }

    /// `<vscale x count x lane>`
    pub const fn scalable_vector(count: u32, lane: Lane) -> Self {
        Self::Vector(Vector { lane, count, scalable: true })
    }

    /// `{ fields }`
    pub const fn structure(fields: &'a [Self]) -> Self {
        Self::Struct(Struct { fields, packed: false })
    }

    /// `<{ fields }>`
    pub const fn packed(fields: &'a [Self]) -> Self {
        Self::Struct(Struct { fields, packed: true })
    }

    /// The integer as wide as a pointer into this address space.
    pub const fn pointer_sized_int(target: &DataLayout, address_space: u32) -> Self {
        Self::Int(target.pointer(address_space).width().0 as u32)
    }

    /// The body of a struct, named or not.
    #[inline]
    pub const fn as_struct(&self) -> Option<Struct<'a>> {
        match self {
            Self::Struct(body) => Some(*body),
            Self::Named(named) => named.body,
            _ => None,
        }
    }

    /// An integer, a float or a pointer, as a vector's lane.
    pub const fn as_lane(&self) -> Option<Lane> {
        match *self {
            Self::Int(width) => Some(Lane::Int(width)),
            Self::Float(format) => Some(Lane::Float(format)),
            Self::Pointer(space) => Some(Lane::Pointer(space)),
            _ => None,
        }
    }
}
