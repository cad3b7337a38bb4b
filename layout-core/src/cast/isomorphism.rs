//! Whether two types have one structure, whatever their names.

use alloc::collections::BTreeSet;
use alloc::vec::Vec;
use core::fmt;

use crate::ir::Type;

described_kinds! {
    /// How two types differ.
    pub enum DifferenceKind {
        Type => "the types differ",
        Length => "the arrays differ in length",
        FieldCount => "the structs differ in their number of fields",
        Packing => "only one of the structs is packed",
        Opaque => "an opaque struct is the same as nothing but itself",
    }
}

/// The first place at which two types differ.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Difference<'a> {
    /// The steps to it: a field's index, or 0 for an array's element.
    pub path: Vec<usize>,
    /// What differs there.
    pub kind: DifferenceKind,
    /// The first type's part there.
    pub left: Type<'a>,
    /// The second type's part there.
    pub right: Type<'a>,
}

impl fmt::Display for Difference<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(f, "at part {:?}, ", self.path)?;
        }
        write!(f, "{}: `{}` and `{}`", self.kind, self.left, self.right)
    }
}

/// Where two types first differ, depth first; `None` if they are the same but for names.
///
/// Each pair of parts is compared once, so it ends on types that share parts, or contain
/// themselves. A pointer has no pointee to follow.
pub fn first_difference<'a>(left: Type<'a>, right: Type<'a>) -> Option<Difference<'a>> {
    let mut seen = BTreeSet::new();
    let mut path = Vec::new();
    // Each pair with the length of its parent's path, and its own index.
    let mut pending = alloc::vec![(left, right, 0, None)];
    while let Some((left, right, depth, index)) = pending.pop() {
        path.truncate(depth);
        path.extend(index);
        match parts(left, right) {
            Err(kind) => return Some(Difference { path, kind, left, right }),
            Ok((lefts, rights)) if !lefts.is_empty() && seen.insert((left.identity(), right.identity())) => {
                let pairs = lefts.iter().zip(rights).enumerate().rev();
                pending.extend(pairs.map(|(index, (left, right))| (*left, *right, path.len(), Some(index))));
            }
            Ok(_) => {}
        }
    }
    None
}

/// The parts still to compare, if the types agree apart from those.
fn parts<'a>(left: Type<'a>, right: Type<'a>) -> Result<(&'a [Type<'a>], &'a [Type<'a>]), DifferenceKind> {
    if let (Some(a), Some(b)) = (left.as_struct(), right.as_struct()) {
        if a.packed != b.packed {
            return Err(DifferenceKind::Packing);
        }
        if a.fields.len() != b.fields.len() {
            return Err(DifferenceKind::FieldCount);
        }
        return Ok((a.fields, b.fields));
    }
    let is_opaque = |ty| matches!(ty, Type::Named(named) if named.body.is_none());
    match (left, right) {
        (Type::Array { len: a, .. }, Type::Array { len: b, .. }) if a != b => Err(DifferenceKind::Length),
        (Type::Array { element: a, .. }, Type::Array { element: b, .. }) => {
            Ok((core::slice::from_ref(a), core::slice::from_ref(b)))
        }
        _ if left == right && is_opaque(left) == is_opaque(right) => Ok((&[], &[])),
        _ if is_opaque(left) || is_opaque(right) => Err(DifferenceKind::Opaque),
        _ => Err(DifferenceKind::Type),
    }
}
