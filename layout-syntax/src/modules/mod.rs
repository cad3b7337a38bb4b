//! The modules of each crate, and what their names mean.

pub(crate) mod attributes;
pub(crate) mod collect;
pub(crate) mod imports;
pub(crate) mod macro_calls;
pub(crate) mod paths;
pub(crate) mod tree;
