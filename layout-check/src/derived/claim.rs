//! What the keys of `#[layout(…)]` ask for.

use super::{Hint, Shape};
use crate::compare::{Graph, Pinning};

#[derive(Clone, Copy, Debug)]
pub enum Claim {
    /// `target`: the layout there is this build's.
    Same(Targets),
    /// `target` with `exact`: so are the alignment and the byte order.
    Exact(Targets),
    /// `expect`: the size, the alignment and some offsets.
    Expect(Targets, Option<u64>, Option<u64>, &'static [Offset]),
    NoPadding(Targets),
    /// `same_as`: the other type's shape, hint and name.
    SameAs(Targets, &'static Shape, &'static Hint, &'static str),
    /// `pins`: rustc's layout there matches this one of C's.
    Pinned(Targets, &'static Pin),
    /// The module attribute could not resolve the type, for this reason.
    Refused(&'static str),
    /// Claims about targets for which the type is defined as this shape instead.
    DefinedAs(&'static Shape, &'static [Claim]),
}

#[derive(Clone, Copy, Debug)]
pub enum Targets {
    Build,
    /// The bits of their rules, and the two-byte index of one target of each class.
    Table(u64, &'static [u8]),
    Datalayout(&'static str),
}

/// An entry of `offsets(…)`.
#[derive(Clone, Copy, Debug)]
pub enum Offset {
    /// The field at this position is at this offset.
    Position(usize, u64),
    /// The field with this name is at this offset. A fault is reported at the given site.
    Name(&'static str, u64, u32),
}

pub const NO_CLAIMS: &[Claim] = &[];

/// A C type from a pin file.
#[derive(Clone, Copy, Debug)]
pub struct Pin {
    pub c: Graph<'static>,
    pub root: usize,
    pub pinning: Pinning,
    /// The file's path, as written.
    pub file: &'static str,
}
