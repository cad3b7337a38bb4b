//! What generated code uses. No stability promise: the macros' version is pinned to this crate's.

use core::cell::{Cell, UnsafeCell};
use core::marker::PhantomData;
use core::mem::{ManuallyDrop, MaybeUninit};
pub use core::mem::{align_of, offset_of, size_of};
pub use core::option::Option::{None, Some};

pub use core::{include_bytes, module_path};
pub use layout_check::derived::{
    Claim, Length, Offset, Shape, Slot, Targets, WrittenAs, asserted, at, confirm, described, faulty,
    unless_reported,
};
pub use layout_core::rules::EnumValues;
pub use layout_core::scalar::Scalar;
pub use layout_core::size_expr::Op;

pub use crate::{__unless_unchecked as unless_unchecked, TargetLayout};

pub type Description = &'static [u8];

pub const FUNCTION: &Shape = &Shape::scalar(Scalar::Pointer).never_zero();

#[doc(hidden)]
#[macro_export]
#[cfg(not(target_layout_unchecked))]
macro_rules! __unless_unchecked {
    ($($refusal:tt)*) => { $($refusal)* };
}

#[doc(hidden)]
#[macro_export]
#[cfg(target_layout_unchecked)]
macro_rules! __unless_unchecked {
    ($($refusal:tt)*) => {};
}

/// `Probe::<T>::SHAPE` is `T`'s shape if it has one. An inherent constant wins over a trait's
/// whenever its bounds hold, so otherwise it is [`Fallback`]'s.
pub struct Probe<T: ?Sized>(PhantomData<T>);

impl<T: TargetLayout + ?Sized> Probe<T> {
    pub const SHAPE: &'static Shape = T::SHAPE;
}

/// The same for function pointers that take references. Those are generic over lifetimes, so no
/// impl can name them all.
pub struct FunctionProbe<T, Nesting>(PhantomData<(T, Nesting)>);

impl<T: HoldsFunction<Nesting>, Nesting> FunctionProbe<T, Nesting> {
    pub const SHAPE: &'static Shape = T::FUNCTION_SHAPE;
}

pub trait Fallback {
    const SHAPE: &'static Shape;
}

impl<T> Fallback for Probe<T> {
    const SHAPE: &'static Shape = &Shape::not_derived::<T>();
}

impl<T> Fallback for FunctionProbe<T, ()> {
    const SHAPE: &'static Shape = &Shape::not_derived::<T>();
}

/// A function pointer, under any wrappers. `Nesting` only keeps the impls apart.
pub trait HoldsFunction<Nesting> {
    const FUNCTION_SHAPE: &'static Shape;
}

/// Stable Rust has no trait for function pointers, so this asks for all that they are: an address
/// that is never null, with each trait that the compiler gives them.
impl<T> HoldsFunction<()> for T
where
    T: core::fmt::Pointer + core::fmt::Debug + core::hash::Hash + Copy + Ord + Send + Sync + Unpin,
{
    const FUNCTION_SHAPE: &'static Shape =
        if size_of::<Option<T>>() == size_of::<T>() && size_of::<T>() == size_of::<fn()>() {
            FUNCTION
        } else {
            NOT_DERIVED
        };
}

const NOT_DERIVED: &Shape = &Shape::not_derived::<fn()>();

impl<T: HoldsFunction<N>, N> HoldsFunction<Option<N>> for Option<T> {
    const FUNCTION_SHAPE: &'static Shape = &Shape::option::<Self>(T::FUNCTION_SHAPE);
}

impl<T: HoldsFunction<N>, N, const LEN: usize> HoldsFunction<[N; 0]> for [T; LEN] {
    const FUNCTION_SHAPE: &'static Shape = &Shape::array(T::FUNCTION_SHAPE, LEN);
}

macro_rules! wrapped_functions {
    ($($wrapper:ident)*) => {$(
        impl<T: HoldsFunction<N>, N> HoldsFunction<$wrapper<N>> for $wrapper<T> {
            const FUNCTION_SHAPE: &'static Shape = &Shape::cell(stringify!($wrapper), T::FUNCTION_SHAPE);
        }
    )*};
}
wrapped_functions!(Cell UnsafeCell MaybeUninit ManuallyDrop);
