//! What generated code uses. No stability promise: the macros' version is pinned to this crate's.

use core::cell::{Cell, UnsafeCell};
use core::marker::PhantomData;
pub use core::mem::offset_of;
use core::mem::{ManuallyDrop, MaybeUninit};
pub use core::option::Option::{None, Some};

pub use core::include_bytes;
pub use layout_check::compare::{Graph, Kind, Member, Node, Pinning};
pub use layout_check::derived::{
    Claim, Hint, Length, NO_CLAIMS, NO_HINTS, Offset, Pin, Shape, Targets, asserted, at, faulty,
    modelled_record, record, tight,
};
pub use layout_core::rules::EnumValues;
pub use layout_core::scalar::Scalar;
pub use layout_core::size_expr::Op;

#[cfg(feature = "module")]
pub use layout_derive::ModuleChecks;

pub use crate::{__unless_unchecked as unless_unchecked, TargetLayout};

pub const FUNCTION: &Shape = &Shape::scalar(Scalar::Pointer).never_zero();

pub const fn array(element: &'static Shape, len: usize) -> Shape {
    Shape::array(element, len as u64)
}

macro_rules! short_arrays {
    ($($name:ident $len:literal)*) => {
        /// The shapes of short arrays of `T`, which rustc then evaluates once for a whole crate.
        /// Naming `[T; 4]` would do that too, but each mention of a length is a constant to compile.
        pub struct Arrays<T>(PhantomData<T>);

        impl<T: TargetLayout> Arrays<T> {
            $(pub const $name: &'static Shape = &array(T::SHAPE, $len);)*
        }
    };
}
short_arrays! {
    OF_0 0 OF_1 1 OF_2 2 OF_3 3 OF_4 4 OF_5 5 OF_6 6 OF_7 7 OF_8 8 OF_9 9 OF_10 10 OF_11 11 OF_12 12 OF_13 13 OF_14 14 OF_15 15 OF_16 16
    OF_32 32 OF_64 64 OF_128 128 OF_256 256
}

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
pub struct Probe<T>(PhantomData<T>);

impl<T: TargetLayout> Probe<T> {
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
    const FUNCTION_SHAPE: &'static Shape = &array(T::FUNCTION_SHAPE, LEN);
}

macro_rules! wrapped_functions {
    ($($wrapper:ident)*) => {$(
        impl<T: HoldsFunction<N>, N> HoldsFunction<$wrapper<N>> for $wrapper<T> {
            const FUNCTION_SHAPE: &'static Shape = &Shape::cell(stringify!($wrapper), T::FUNCTION_SHAPE);
        }
    )*};
}
wrapped_functions!(Cell UnsafeCell MaybeUninit ManuallyDrop);
