//! What an expression comes to, and what is wanted of it.

use std::rc::Rc;

use layout_core::scalar::{Scalar, ScalarKind};

use crate::refusal::{Answer, Refusal};
use crate::tokens::symbols::Symbol;
use crate::types::ty::TyId;

#[derive(Clone)]
pub(super) enum Value {
    /// `bool` and `char` too.
    Integer(i128, Scalar),
    Float(f64, Scalar),
    Loose(Loose),
    /// A variant without fields, as its discriminant.
    Variant(i128),
    /// A field that cannot be evaluated fails only if it is read.
    Record(TyId, Rc<Vec<(Symbol, Answer<Value>)>>),
    Array(Rc<Vec<Value>>),
    /// An array of which only the length is known, and why.
    Unread(usize, Rc<Refusal>),
    Tuple(Rc<[Value]>),
    Option(Option<Rc<Value>>),
    Str(Rc<str>),
    Borrowed(Rc<Value>),
    /// A raw pointer to this.
    Pointer(Rc<Value>),
    /// A pointer that is only a number.
    Address(u64),
    Zeroed,
}

/// A number whose type nothing has decided yet.
#[derive(Clone, Copy)]
pub(super) struct Loose {
    /// Its value in each integer type that has room for `largest`, if that is one value.
    pub exact: Option<i128>,
    /// The largest literal that went into it.
    pub largest: i128,
    pub is_float: bool,
    /// Code elsewhere may decide its type, so it is not `i32` by default.
    pub is_shared: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Want {
    Any,
    Number(Scalar),
    Type(TyId),
    /// It is cast to this, which a bare literal then is.
    Cast(Scalar),
}

pub(super) fn is_float(ty: Scalar) -> bool {
    ty.kind(true) == ScalarKind::Float
}

impl Value {
    pub fn truth(value: bool) -> Self {
        Self::Integer(value.into(), Scalar::Bool)
    }

    pub fn unit() -> Self {
        Self::Tuple(Rc::new([]))
    }

    pub fn bytes(bytes: impl IntoIterator<Item = u8>) -> Self {
        Self::Array(Rc::new(bytes.into_iter().map(|byte| Self::Integer(byte.into(), Scalar::U8)).collect()))
    }

    /// A copy of what a variable or a part of something holds.
    pub fn read(&self) -> Self {
        match self {
            Self::Loose(loose) => Self::Loose(Loose { is_shared: true, ..*loose }),
            value => value.clone(),
        }
    }

    /// What is behind any references.
    pub fn referent(&self) -> &Self {
        let mut value = self;
        while let Self::Borrowed(inner) = value {
            value = inner;
        }
        value
    }

    /// The type that it asks of what it is combined with.
    pub fn want(&self) -> Want {
        match *self {
            Self::Integer(_, ty) | Self::Float(_, ty) => Want::Number(ty),
            Self::Record(ty, _) => Want::Type(ty),
            _ => Want::Any,
        }
    }
}

impl Want {
    /// What is left of it for an operand or a branch.
    pub fn firm(self) -> Self {
        if let Self::Cast(_) = self { Self::Any } else { self }
    }
}
