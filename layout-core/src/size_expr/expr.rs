//! Expressions over the sizes of types, and their value on a target.

use alloc::vec::Vec;
use core::{fmt, ops};

use super::{ArithmeticError, Conversion, Op, apply, convert};
use crate::ir::{LayoutError, Layouts, Type};
use crate::{Bits, DataLayout, address};

/// The width of an expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    /// This many bits, at most 128.
    Fixed(u32),
    /// That of a pointer into this address space.
    Pointer(u32),
}

impl Width {
    /// The width of a size or an offset.
    pub const SIZE: Self = Self::Pointer(0);

    /// The effective type of an integer or a pointer.
    pub const fn of(ty: Type<'_>) -> Option<Self> {
        match ty {
            Type::Int(width) => Some(Self::Fixed(width)),
            Type::Pointer(space) => Some(Self::Pointer(space)),
            _ => None,
        }
    }

    /// The number of bits on a target.
    pub const fn on(self, target: &DataLayout) -> Bits {
        match self {
            Self::Fixed(width) => Bits(width as u64),
            Self::Pointer(space) => target.pointer(space).width(),
        }
    }
}

/// An unsigned integer that a target decides.
///
/// ```
/// use layout_core::DataLayout;
/// use layout_core::ir::{Layouts, Type};
/// use layout_core::size_expr::Expr;
///
/// let slots = (Expr::size(4000) + Expr::size(96)) / Expr::size_of(Type::PTR);
/// assert_eq!(slots.simplify().to_string(), "4096 / sizeof(ptr)");
/// let avr = DataLayout::parse("e-p:16:8")?;
/// assert_eq!(slots.evaluate(&mut Layouts::new(&avr))?, 2048);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Expr<'a> {
    /// Each node follows its operands, so that no walk recurses.
    pub(super) nodes: Vec<ExprNode<'a>>,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) struct ExprNode<'a> {
    pub(super) kind: ExprKind<'a>,
    pub(super) width: Width,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum ExprKind<'a> {
    Constant(u128),
    SizeOf(Type<'a>),
    AlignOf(Type<'a>),
    OffsetOf(Type<'a>, Vec<u64>),
    Binary(Op),
    Convert { conversion: Conversion, or_nothing: bool },
}

impl ExprKind<'_> {
    fn operands(&self) -> usize {
        match self {
            Self::Binary(_) => 2,
            Self::Convert { .. } => 1,
            _ => 0,
        }
    }
}

impl<'a> Expr<'a> {
    pub(super) fn leaf(kind: ExprKind<'a>, width: Width) -> Self {
        Self { nodes: alloc::vec![ExprNode { kind, width }] }
    }

    pub(super) fn then(mut self, kind: ExprKind<'a>, width: Width) -> Self {
        self.nodes.push(ExprNode { kind, width });
        self
    }

    pub(super) fn root(&self) -> &ExprNode<'a> {
        &self.nodes[self.nodes.len() - 1]
    }

    /// A number.
    pub fn constant(value: u128, width: Width) -> Self {
        Self::leaf(ExprKind::Constant(value), width)
    }

    /// A number as wide as a size.
    pub fn size(value: u64) -> Self {
        Self::constant(value.into(), Width::SIZE)
    }

    /// A type's allocation size.
    pub fn size_of(ty: Type<'a>) -> Self {
        Self::leaf(ExprKind::SizeOf(ty), Width::SIZE)
    }

    /// A type's ABI alignment.
    pub fn align_of(ty: Type<'a>) -> Self {
        Self::leaf(ExprKind::AlignOf(ty), Width::SIZE)
    }

    /// The offset of the part of a type that these fields and elements name.
    pub fn offset_of(ty: Type<'a>, indices: &[u64]) -> Self {
        Self::leaf(ExprKind::OffsetOf(ty, indices.into()), Width::SIZE)
    }

    /// `self op other`. On the target, both must have one width.
    pub fn binary(mut self, op: Op, mut other: Self) -> Self {
        let width = self.width();
        self.nodes.append(&mut other.nodes);
        self.then(ExprKind::Binary(op), width)
    }

    /// The same at another width. On the target, the two widths must differ.
    pub fn convert(self, conversion: Conversion, to: Width) -> Self {
        self.then(ExprKind::Convert { conversion, or_nothing: false }, to)
    }

    /// As [`convert`](Self::convert), or nothing if it is already that wide.
    pub fn convert_or_keep(self, conversion: Conversion, to: Width) -> Self {
        self.then(ExprKind::Convert { conversion, or_nothing: true }, to)
    }

    /// The width of the result.
    pub fn width(&self) -> Width {
        self.root().width
    }

    /// The number that it is, if it is only that.
    pub fn as_constant(&self) -> Option<u128> {
        match self.root().kind {
            ExprKind::Constant(value) => Some(value),
            _ => None,
        }
    }

    /// The part that an error from [`evaluate`](Self::evaluate) is about.
    pub fn part_at_fault(&self, error: &Error) -> Option<Self> {
        let nodes = self.nodes.get(..=error.node)?;
        let mut missing = 1;
        let start = nodes.iter().rposition(|node| {
            missing = missing + node.kind.operands() - 1;
            missing == 0
        })?;
        Some(Self { nodes: nodes[start..].into() })
    }

    /// Computes a `T` for each node from those of its operands, and gives the root's.
    pub(super) fn try_fold<T, E>(
        &self,
        mut visit: impl FnMut(usize, &ExprNode<'a>, Option<T>, Option<T>) -> Result<T, E>,
    ) -> Result<T, E> {
        let mut stack = Vec::new();
        for (index, node) in self.nodes.iter().enumerate() {
            let second = if node.kind.operands() == 2 { stack.pop() } else { None };
            let first = if node.kind.operands() >= 1 { stack.pop() } else { None };
            stack.push(visit(index, node, first, second)?);
        }
        Ok(stack.swap_remove(0))
    }

    /// The value on the target of `layouts`.
    pub fn evaluate(&self, layouts: &mut Layouts<'_, 'a>) -> Result<u128, Error> {
        let root = self.try_fold(|node, ExprNode { kind, width }, first, second| {
            let width = width.on(layouts.target());
            let operands = [first, second].map(Option::unwrap_or_default);
            let value = evaluate(kind, width, operands, layouts).map_err(|kind| Error { kind, node })?;
            Ok((value, width))
        });
        root.map(|(value, _)| value)
    }
}

fn evaluate<'a>(
    kind: &ExprKind<'a>,
    width: Bits,
    operands: [(u128, Bits); 2],
    layouts: &mut Layouts<'_, 'a>,
) -> Result<u128, ErrorKind> {
    let [(a, a_width), (b, b_width)] = operands;
    let mut layout_of = |ty: &Type<'a>| layouts.of(*ty).map_err(ErrorKind::Layout);
    let fitting = |value: u128| apply(Op::Add, value, 0, width);
    match kind {
        ExprKind::Constant(value) => fitting(*value),
        ExprKind::SizeOf(ty) => match *layout_of(ty)?.layout() {
            layout if layout.is_scalable() => return Err(ErrorKind::Scalable),
            layout => fitting(layout.alloc_size().0.into()),
        },
        ExprKind::AlignOf(ty) => fitting(layout_of(ty)?.layout().abi_align().0.into()),
        ExprKind::OffsetOf(ty, indices) => {
            fitting(address::offset_of(&*layout_of(ty)?, indices).map_err(ErrorKind::Address)?.0.0.into())
        }
        ExprKind::Binary(_) if a_width != b_width => return Err(ErrorKind::MixedWidths),
        ExprKind::Binary(op) => apply(*op, a, b, width),
        ExprKind::Convert { or_nothing: false, .. } if a_width == width => {
            Err(ArithmeticError::WrongDirection)
        }
        ExprKind::Convert { conversion, .. } => convert(*conversion, a, a_width, width),
    }
    .map_err(ErrorKind::Arithmetic)
}

macro_rules! operators {
    ($($name:ident $method:ident $op:ident,)*) => {$(
        impl ops::$name for Expr<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.binary(Op::$op, other)
            }
        }
    )*};
}

operators! {
    Add add Add,
    Sub sub Sub,
    Mul mul Mul,
    Div div Div,
    Rem rem Rem,
    Shl shl Shl,
    Shr shr Shr,
    BitAnd bitand And,
    BitOr bitor Or,
    BitXor bitxor Xor,
}

/// Why an expression has no value on a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An operator has no result.
    Arithmetic(ArithmeticError),
    /// A type has no layout.
    Layout(LayoutError),
    /// The indices of an `offsetof` name no part.
    Address(address::Error),
    /// A size depends on `vscale`.
    Scalable,
    /// An operator's operands differ in width.
    MixedWidths,
}

/// An expression has no value on a target. [`Expr::part_at_fault`] says where.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    node: usize,
}

impl Error {
    /// What is wrong.
    pub const fn kind(&self) -> ErrorKind {
        self.kind
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            ErrorKind::Arithmetic(error) => error.fmt(f),
            ErrorKind::Layout(error) => error.fmt(f),
            ErrorKind::Address(error) => error.fmt(f),
            ErrorKind::Scalable => {
                f.write_str("the size depends on `vscale`, which only the running machine knows")
            }
            ErrorKind::MixedWidths => f.write_str("the operands differ in width; convert one of them"),
        }
    }
}

impl core::error::Error for Error {}
