//! `TargetLayout` for the standard library's types.

use core::cell::{Cell, UnsafeCell};
use core::marker::{PhantomData, PhantomPinned};
use core::mem::{ManuallyDrop, MaybeUninit};
use core::num::{NonZero, Saturating, Wrapping};
use core::pin::Pin;
use core::ptr::NonNull;

use crate::__private::{FUNCTION, Scalar, Shape};
use crate::TargetLayout;

macro_rules! shapes {
    ($($(#[$attribute:meta])* [$($generics:tt)*] $ty:ty => $shape:expr;)*) => {$(
        $(#[$attribute])*
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> TargetLayout for $ty {
            const SHAPE: &'static Shape = $shape;
        }
    )*};
}

/// In a static, which rustc validates once, and not again with each list of fields that names it.
macro_rules! number {
    ($scalar:ident) => {{
        static NUMBER: Shape = Shape::number(Scalar::$scalar);
        &NUMBER
    }};
}

shapes! {
    [] () => &Shape::MARKER;
    [] PhantomPinned => &Shape::MARKER;
    [T: ?Sized] PhantomData<T> => &Shape::MARKER;

    [] bool => number!(Bool);
    [] char => number!(Char);
    [] f32 => number!(F32);
    [] f64 => number!(F64);

    [T: ?Sized] *const T => &Shape::pointer::<Self>();
    [T: ?Sized] *mut T => &Shape::pointer::<Self>();
    [T: ?Sized] &T => &Shape::pointer::<Self>().never_zero();
    [T: ?Sized] &mut T => &Shape::pointer::<Self>().never_zero();
    [T: ?Sized] NonNull<T> => &Shape::pointer::<Self>().never_zero();
    #[cfg(feature = "alloc")]
    [T: ?Sized] alloc::boxed::Box<T> => &Shape::pointer::<Self>().never_zero();

    [T: TargetLayout, const N: usize] [T; N] => &Shape::array(T::SHAPE, N);
    [T: TargetLayout] [T] => &Shape::array(T::SHAPE, 0);
    [T: TargetLayout] Option<T> => &Shape::option::<Self>(T::SHAPE);
    [T: TargetLayout] ManuallyDrop<T> => &Shape::wrapper("ManuallyDrop", T::SHAPE);
    [T: TargetLayout] Wrapping<T> => &Shape::wrapper("Wrapping", T::SHAPE);
    [T: TargetLayout] Saturating<T> => &Shape::wrapper("Saturating", T::SHAPE);
    [T: TargetLayout] Pin<T> => &Shape::wrapper("Pin", T::SHAPE);
    [T: TargetLayout] MaybeUninit<T> => &Shape::cell("MaybeUninit", T::SHAPE);
    [T: TargetLayout] Cell<T> => &Shape::cell("Cell", T::SHAPE);
    [T: TargetLayout] UnsafeCell<T> => &Shape::cell("UnsafeCell", T::SHAPE);
}

macro_rules! integers {
    ($($ty:ident $scalar:ident,)*) => {
        shapes! {$(
            [] $ty => number!($scalar);
            [] NonZero<$ty> => &Shape::wrapper("NonZero", $ty::SHAPE).never_zero();
        )*}
    };
}
integers! {
    u8 U8, u16 U16, u32 U32, u64 U64, u128 U128, usize Usize,
    i8 I8, i16 I16, i32 I32, i64 I64, i128 I128, isize Isize,
}

/// `cfg(target_has_atomic)` means compare-and-swap, and stable Rust cannot ask whether the types
/// merely exist, as they do on a Cortex-M0. So each name falls back to a placeholder: a glob import in
/// an inner scope hides one in an outer scope, but only for the names that it has.
macro_rules! atomics {
    ($($name:ident $(<$pointee:ident>)? => $plain:expr,)*) => {
        #[allow(dead_code, reason = "used only where `core` lacks the type")]
        mod missing {
            $(pub struct $name $(<$pointee>(core::marker::PhantomData<$pointee>))?;)*
        }
        #[allow(unused_imports, reason = "one of the two supplies each name")]
        const _: () = {
            use missing::*;
            const _: () = {
                use core::sync::atomic::*;
                shapes! {$([$($pointee)?] $name $(<$pointee>)? => &Shape::atomic(*$plain);)*}
            };
        };
    };
}
atomics! {
    AtomicBool => bool::SHAPE,
    AtomicU8 => u8::SHAPE, AtomicU16 => u16::SHAPE, AtomicU32 => u32::SHAPE, AtomicU64 => u64::SHAPE,
    AtomicI8 => i8::SHAPE, AtomicI16 => i16::SHAPE, AtomicI32 => i32::SHAPE, AtomicI64 => i64::SHAPE,
    AtomicUsize => usize::SHAPE, AtomicIsize => isize::SHAPE,
    AtomicPtr<T> => <*mut T>::SHAPE,
}

/// The derive recognises any function pointer that is written out. These impls serve the ones
/// that arrive as generic arguments.
macro_rules! functions {
    () => { functions!(@arity); };
    ($first:ident $($rest:ident)*) => {
        functions!($($rest)*);
        functions!(@arity $first $($rest)*);
        shapes! {
            #[doc(hidden)] [R, $first, $($rest),*] unsafe extern "C" fn($first, $($rest,)* ...) -> R => FUNCTION;
        }
    };
    (@arity $($argument:ident)*) => {
        shapes! {
            #[doc(hidden)] [R, $($argument),*] fn($($argument),*) -> R => FUNCTION;
            #[doc(hidden)] [R, $($argument),*] unsafe fn($($argument),*) -> R => FUNCTION;
            #[doc(hidden)] [R, $($argument),*] extern "C" fn($($argument),*) -> R => FUNCTION;
            #[doc(hidden)] [R, $($argument),*] unsafe extern "C" fn($($argument),*) -> R => FUNCTION;
            #[doc(hidden)] [R, $($argument),*] extern "system" fn($($argument),*) -> R => FUNCTION;
            #[doc(hidden)] [R, $($argument),*] unsafe extern "system" fn($($argument),*) -> R => FUNCTION;
        }
    };
}
functions!(A B C D E F G H I J K L);

#[allow(unused_macros, reason = "most architectures have no stable vectors")]
macro_rules! vectors {
    ($arch:ident: $($scalar:ident [$($name:ident)*])*) => {
        shapes! {$($([] core::arch::$arch::$name => &Shape::scalar(Scalar::$scalar);)*)*}
    };
}
#[cfg(target_arch = "x86")]
vectors!(x86: Vector128 [__m128 __m128d __m128i] Vector256 [__m256 __m256d __m256i] Vector512 [__m512 __m512d __m512i]);
#[cfg(target_arch = "x86_64")]
vectors!(x86_64: Vector128 [__m128 __m128d __m128i] Vector256 [__m256 __m256d __m256i] Vector512 [__m512 __m512d __m512i]);
#[cfg(any(target_arch = "aarch64", target_arch = "arm64ec"))]
vectors!(aarch64:
    Vector64 [int8x8_t int16x4_t int32x2_t int64x1_t uint8x8_t uint16x4_t uint32x2_t uint64x1_t
        float32x2_t float64x1_t poly8x8_t poly16x4_t poly64x1_t]
    Vector128 [int8x16_t int16x8_t int32x4_t int64x2_t uint8x16_t uint16x8_t uint32x4_t uint64x2_t
        float32x4_t float64x2_t poly8x16_t poly16x8_t poly64x2_t]
);
#[cfg(target_arch = "wasm32")]
vectors!(wasm32: Vector128 [v128]);
