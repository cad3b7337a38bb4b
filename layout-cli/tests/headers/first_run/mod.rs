//! From a clone of a crate to a verdict.
