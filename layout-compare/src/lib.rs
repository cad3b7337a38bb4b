//! Pin files. Internal to `target-layout`.

#![doc(hidden)]
#![forbid(unsafe_code)]
#![allow(missing_docs)]

pub mod pins;
