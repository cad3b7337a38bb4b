//! Tests of the LLVM-facing engine. Expected numbers are LLVM 22's.

mod datalayout;
mod llvm;
mod random;
