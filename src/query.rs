//! Layouts as values.

#![expect(clippy::result_large_err, reason = "the message is built in `const`, with no allocator")]

use layout_check::derived::{Compiler, layout_on};

use crate::{Layout, LayoutError, TargetLayout};

/// How rustc lays `T` out on `target`, a triple or an LLVM datalayout string.
///
/// `T` itself, and its generic arguments, are taken as they are in this build: by the time they
/// get here, `c_long` is only an `i64` or an `i32`. To ask about `Ring<c_long, 4>`, make it a field
/// of a derived type, or use [`assert_layout!`](crate::assert_layout).
///
/// ```
/// use target_layout::{TargetLayout, layout_of};
///
/// #[derive(TargetLayout)]
/// #[repr(C)]
/// struct Packet {
///     tag: u32,
///     stamp: u64,
/// }
///
/// const SIZE: u64 = layout_of::<Packet>("i686-unknown-linux-gnu").size();
/// assert_eq!(SIZE, 12);
/// assert_eq!(layout_of::<Packet>("wasm32-unknown-unknown").offset_of("stamp"), Some(8));
/// ```
///
/// # Panics
/// Where [`try_layout_of`] fails. In a constant, that is a compile error.
#[track_caller]
pub const fn layout_of<T: TargetLayout + ?Sized>(target: &str) -> Layout {
    unwrap(&try_layout_of::<T>(target))
}

/// How the C compiler (clang) lays out `T`'s counterpart on `target`, a triple.
///
/// See [`layout_of`] for how `T` is read.
///
/// # Panics
/// Where [`try_c_layout_of`] fails. In a constant, that is a compile error.
#[track_caller]
pub const fn c_layout_of<T: TargetLayout + ?Sized>(target: &str) -> Layout {
    unwrap(&try_c_layout_of::<T>(target))
}

/// [`layout_of`], without the panic.
///
/// # Errors
/// If the target is unknown, if `T` is too large for it, or if `T` holds something that cannot be
/// known for another target, such as an `opaque` field.
pub const fn try_layout_of<T: TargetLayout + ?Sized>(target: &str) -> Result<Layout, LayoutError> {
    layout_on(T::SHAPE, target, Compiler::Rustc)
}

/// [`c_layout_of`], without the panic.
///
/// # Errors
/// As [`try_layout_of`], and for a datalayout string, which does not say what a C compiler does.
pub const fn try_c_layout_of<T: TargetLayout + ?Sized>(target: &str) -> Result<Layout, LayoutError> {
    layout_on(T::SHAPE, target, Compiler::C)
}

#[track_caller]
const fn unwrap(result: &Result<Layout, LayoutError>) -> Layout {
    match result {
        Ok(layout) => *layout,
        Err(error) => panic!("{}", error.message()),
    }
}
