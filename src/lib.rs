//! Compile-time ABI checks for FFI types, for every rustc target, with no cross toolchain.
//!
//! Derive [`TargetLayout`](derive@TargetLayout), name the targets that matter, and a layout that is
//! wrong for any of them stops `cargo check`:
//!
//! ```
//! use target_layout::TargetLayout;
//!
//! // Shared with other machines: the layout must be the same here and there.
//! #[derive(TargetLayout)]
//! #[repr(C)]
//! #[layout(target = "thumbv7em-none-eabihf", target = "i686-unknown-linux-gnu")]
//! struct Packet {
//!     tag: u32,
//!     flags: u32,
//!     stamp: u64,
//! }
//!
//! // Mirrors a C struct: the layout differs by target, and each must be right.
//! #[derive(TargetLayout)]
//! #[repr(C)]
//! #[layout(expect(target = "x86_64-pc-windows-msvc", size = 16, offsets(next = 8)))]
//! #[layout(expect(target = "i686-unknown-linux-gnu", size = 8))]
//! struct Node {
//!     count: core::ffi::c_ulong,
//!     next: *mut Node,
//! }
//!
//! assert_eq!(target_layout::layout_of::<Node>("avr-none").size(), 6);
//! ```
//!
//! What cannot be known for a target is refused, never passed.
//!
//! | feature | adds |
//! |---|---|
//! | `alloc` | the trait for `Box`, where the macro cannot read the crate |
//! | `module` | the `#[target_layout::module]` attribute |

#![no_std]
#![forbid(unsafe_code)]

#[cfg(feature = "alloc")]
extern crate alloc;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;
mod impls;
mod query;

pub use layout_check::derived::{Layout, LayoutError};
pub use query::{c_layout_of, layout_of, try_c_layout_of, try_layout_of};

/// Checks a type's layout at compile time.
///
#[doc = include_str!("../docs/attributes.md")]
pub use layout_derive::TargetLayout;

/// Checks a type away from its definition, with the keys of
/// [`#[layout(…)]`](derive@TargetLayout). This is how a generic type is checked for its arguments.
///
/// ```
/// use target_layout::{TargetLayout, assert_layout};
///
/// #[derive(TargetLayout)]
/// #[repr(C)]
/// struct Ring<T, const N: usize> {
///     head: u32,
///     tail: u32,
///     slots: [T; N],
/// }
///
/// assert_layout!(Ring<u64, 4>, target = "thumbv7em-none-eabihf", expect(size = 40));
/// ```
///
/// `assert_layout!(mod ffi, KEYS)` checks [a whole module](derive@TargetLayout#a-whole-module).
pub use layout_derive::assert_layout;

/// Derives [`TargetLayout`](derive@TargetLayout) for every type with a defined layout in an inline
/// module, with the keys of `#[layout(…)]`.
///
/// ```
/// #[target_layout::module]
/// mod sys {
///     #[cfg(windows)]
///     pub type Handle = usize;
///     #[cfg(not(windows))]
///     pub type Handle = core::ffi::c_int;
///
///     #[repr(C)]
///     #[layout(expect(target = "x86_64-pc-windows-msvc", size = 16))]
///     #[layout(expect(target = "x86_64-unknown-linux-gnu", size = 8))]
///     pub struct Socket {
///         pub handle: Handle,
///         pub flags: u32,
///     }
/// }
/// ```
#[cfg(feature = "module")]
pub use layout_derive::module;

/// A type whose layout can be worked out for any target.
///
/// [Derive it](derive@TargetLayout); it cannot be implemented by hand.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no layout that target-layout knows",
    label = "does not implement `TargetLayout`",
    note = "derive `TargetLayout` for it; a generic type needs it of every argument that it holds by value"
)]
pub trait TargetLayout {
    /// A literal costs rustc a fifth of what a call does, so a type that the macro resolved has only this.
    #[doc(hidden)]
    const DESCRIPTION: __private::Description = panic!("`TargetLayout` must be derived");

    #[doc(hidden)]
    const SHAPE: &'static __private::Shape = &__private::Shape::resolved(Self::DESCRIPTION);
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
