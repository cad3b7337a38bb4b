//! Compile-time ABI checks for FFI types.
#![no_std]
