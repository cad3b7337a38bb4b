//! Types and constants.

pub(crate) mod associated;
pub(crate) mod build;
pub(crate) mod constants;
pub(crate) mod enums;
pub(crate) mod lower;
pub(crate) mod ty;
