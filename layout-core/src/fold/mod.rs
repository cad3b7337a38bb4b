//! Constants: their bytes, loads from them, and the operations that fold.
//!
//! ```
//! use layout_core::fold::{Float, Int};
//! use layout_core::ir::FloatFormat;
//! use layout_core::{Bits, Endian};
//!
//! assert_eq!(Int::from_bytes(&[0xff, 0xfe], Endian::Big).signed().to_string(), "-2");
//! let field = Int::from_bit_range(&[0b1011_0100], Bits::new(2), Bits::new(3), Endian::Little);
//! assert_eq!(field.unwrap().to_u128(), Some(0b101));
//! let one = Float::from_bytes(FloatFormat::X86Fp80, b"\0\0\0\0\0\0\0\x80\xff\x3f", Endian::Little);
//! assert_eq!(one.unwrap().to_string(), "1.0");
//! ```

/// An enum of functions, each documented by its name.
macro_rules! named_functions {
    ($(#[$meta:meta])* pub enum $name:ident { $($variant:ident $text:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("`", $text, "`")] $variant,)*
        }

        impl $name {
            /// Every one.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// Its name, without a type's suffix.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }

            /// The one with this [`name`](Self::name).
            pub fn named(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|function| function.name() == name)
            }
        }
    };
}

mod arithmetic;
mod cast;
mod constant;
mod decimal;
mod double_double;
mod encode;
mod exact;
mod float;
mod int;
mod intrinsic;
mod lanes;
#[cfg(feature = "std")]
mod libm;
mod load;

pub use arithmetic::FloatOp;
pub use cast::cast;
pub use constant::{Constant, Error, ErrorKind};
pub use encode::{Encoded, encode};
pub use float::Float;
pub use int::Int;

pub use crate::cast::Signedness;
pub use intrinsic::{Intrinsic, intrinsic};
pub use lanes::{Predicate, binary, compare, negate};
#[cfg(feature = "std")]
pub use libm::{Libm, libm};
pub use load::{Loaded, load, load_from_constant};
