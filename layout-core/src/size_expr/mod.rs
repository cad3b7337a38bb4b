//! Constants that are not numbers until a target is named.
//!
//! The operators are `const fn` and need no allocator. With the `alloc` feature, `Expr` builds
//! expressions of them over `sizeof`, `alignof` and `offsetof`.
//!
//! ```
//! use layout_core::Bits;
//! use layout_core::size_expr::{ArithmeticError, Op, apply};
//!
//! assert_eq!(apply(Op::Mul, 4096, 16, Bits::new(32)), Ok(65536));
//! assert_eq!(apply(Op::Mul, 4096, 16, Bits::new(16)), Err(ArithmeticError::Overflow));
//! ```

mod op;

pub use op::{ArithmeticError, Conversion, Op, apply, convert};

#[cfg(feature = "alloc")]
mod expr;
#[cfg(feature = "alloc")]
mod print;
#[cfg(feature = "alloc")]
mod simplify;

#[cfg(feature = "alloc")]
pub use expr::{Error, ErrorKind, Expr, Width};
