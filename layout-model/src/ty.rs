//! A Rust type with every name, constant and `cfg` resolved.

use std::sync::Arc;

use super::Place;
use layout_core::Align;
use layout_core::record::Repr;
use layout_core::scalar::Scalar;

/// A type with a defined layout. Uses of one type share one `Arc`, and so one computed layout.
#[derive(Clone, Debug)]
pub struct Type {
    /// How reports name it: `u32`, `[c_char; 16]`, `Ring<u64, 4>`.
    pub name: String,
    pub kind: TypeKind,
    /// Where it is defined.
    pub place: Option<Place>,
}

#[derive(Clone, Debug)]
pub enum TypeKind {
    Scalar(Scalar),
    Atomic(Scalar),
    /// `PhantomData`, `PhantomPinned` or `()`.
    Marker,
    Array {
        element: Arc<Type>,
        len: u64,
    },
    Record {
        repr: Repr,
        members: Vec<Member>,
    },
    /// An enum without fields. For one with fields, see [`TypeKind::tagged`].
    Enum {
        tag: Tag,
        align: Option<Align>,
        variants: Vec<Variant>,
    },
    /// A type defined outside the module that the module attribute was given, as written. Only
    /// rustc can lay it out.
    Foreign(String),
}

#[derive(Clone, Debug)]
pub struct Member {
    /// Without `r#`. A tuple field is `0`, `1`, …
    pub name: String,
    /// The type as the source spells it, which may be an alias of `ty`.
    pub written: String,
    pub ty: Arc<Type>,
    pub place: Option<Place>,
}

/// What stores an enum's discriminant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    /// `repr(C)`: whatever the target uses for a C enum.
    C,
    Int(Scalar),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variant {
    pub name: String,
    pub value: i128,
}

impl Type {
    /// A type that is defined nowhere in the source.
    pub fn new(name: impl Into<String>, kind: TypeKind) -> Arc<Self> {
        Arc::new(Self { name: name.into(), kind, place: None })
    }
}

impl TypeKind {
    /// An enum with fields, as the records that the Rust Reference defines it to be.
    ///
    /// With `repr(C)` in it, that is `{ tag, payload: union of variants }`; under a bare integer
    /// repr, a union of variants that each start with the tag.
    pub fn tagged(
        name: &str,
        tag: Tag,
        is_repr_c: bool,
        align: Option<Align>,
        variants: Vec<(Variant, Vec<Member>)>,
    ) -> Self {
        let member = |name: &str, ty: Arc<Type>| Member {
            name: name.into(),
            written: ty.name.clone(),
            ty,
            place: None,
        };
        let values = variants.iter().map(|(variant, _)| variant.clone()).collect();
        let tag = member("tag", Type::new(name, Self::Enum { tag, align: None, variants: values }));
        let payloads = variants
            .into_iter()
            .map(|(variant, mut members)| {
                if !is_repr_c {
                    members.insert(0, tag.clone());
                }
                let record = if members.is_empty() {
                    Self::Marker
                } else {
                    Self::Record { repr: Repr::STRUCT, members }
                };
                member(&variant.name, Type::new(format!("{name}::{}", variant.name), record))
            })
            .collect();
        if !is_repr_c {
            return Self::Record { repr: Repr { align, ..Repr::UNION }, members: payloads };
        }
        let payload = Type::new("union", Self::Record { repr: Repr::UNION, members: payloads });
        Self::Record { repr: Repr { align, ..Repr::STRUCT }, members: vec![tag, member("payload", payload)] }
    }
}
