//! Rust types with every name, constant and `cfg` resolved. They refer to each other by id.

use std::ops::Index;

use layout_core::Align;
use layout_core::record::{RecordKind, Repr};
use layout_core::scalar::Scalar;

use crate::{Place, Pointer, Variant};

/// A type among some [`Types`]. Uses of one type share one id, and so one computed layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TypeId(pub(crate) usize);

/// Owns types. Each comes after all that it holds by value.
#[derive(Clone, Debug, Default)]
pub struct Types(Vec<Type>);

/// A type with a defined layout.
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
    Pointer {
        pointer: Pointer,
        is_atomic: bool,
    },
    /// `c_void`, which has one byte.
    Void,
    /// `PhantomData`, `PhantomPinned` or `()`.
    Marker,
    Array {
        element: TypeId,
        len: u64,
    },
    Record {
        repr: Repr,
        members: Vec<Member>,
        /// It is an enum with fields, or a part of one: see [`Types::enumeration`].
        is_enum: bool,
    },
    /// An enum without fields.
    Enum {
        tag: Tag,
        align: Option<Align>,
        variants: Vec<Variant>,
    },
    /// A type that only rustc can see, by its index among those that generated code supplies.
    Slot(u32),
}

#[derive(Clone, Debug)]
pub struct Member {
    /// Without `r#`. A tuple field is `0`, `1`, …
    pub name: String,
    /// The type as the source spells it, which may be an alias of `ty`.
    pub written: String,
    /// The C field's name, where `#[layout(c_name = …)]` gives one.
    pub c_name: Option<String>,
    pub ty: TypeId,
    pub place: Option<Place>,
}

/// What stores an enum's discriminant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tag {
    /// `repr(C)`: whatever the target uses for a C enum.
    C,
    Int(Scalar),
    /// `repr(C)`, with values that only rustc can see: as [`TypeKind::Slot`].
    Slot(u32),
}

/// Every `repr` on an item, merged as rustc merges them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Reprs {
    pub c: bool,
    pub transparent: bool,
    pub int: Option<Scalar>,
    pub pack: Option<Align>,
    pub align: Option<Align>,
}

impl Reprs {
    pub fn define_layout(&self) -> bool {
        self.c || self.transparent || self.int.is_some()
    }

    pub fn tag(&self) -> Tag {
        self.int.map_or(Tag::C, Tag::Int)
    }

    /// A struct or union with these members.
    pub fn record(&self, is_union: bool, members: Vec<Member>) -> TypeKind {
        let kind = match (is_union, self.transparent) {
            (true, _) => RecordKind::Union,
            (_, true) => RecordKind::Transparent,
            _ => RecordKind::Struct,
        };
        TypeKind::Record { repr: Repr { kind, pack: self.pack, align: self.align }, members, is_enum: false }
    }
}

impl Member {
    pub fn new(name: impl Into<String>, written: impl Into<String>, ty: TypeId) -> Self {
        Self { name: name.into(), written: written.into(), c_name: None, ty, place: None }
    }
}

impl Index<TypeId> for Types {
    type Output = Type;

    fn index(&self, id: TypeId) -> &Type {
        &self.0[id.0]
    }
}

impl Type {
    /// The types that it holds by value.
    pub fn parts(&self) -> impl Iterator<Item = TypeId> {
        let (element, members) = match &self.kind {
            TypeKind::Array { element, .. } => (Some(*element), &[][..]),
            TypeKind::Record { members, .. } => (None, &members[..]),
            _ => (None, &[][..]),
        };
        element.into_iter().chain(members.iter().map(|member| member.ty))
    }
}

impl Types {
    pub fn add(&mut self, name: impl Into<String>, kind: TypeKind, place: Option<Place>) -> TypeId {
        self.0.push(Type { name: name.into(), kind, place });
        TypeId(self.0.len() - 1)
    }

    /// An enum. One with fields is the records that the Rust Reference defines it to be: with
    /// `repr(C)`, `{ tag, payload: union of variants }`; under a bare integer `repr`, a union of
    /// variants that each start with the tag.
    pub fn enumeration(
        &mut self,
        name: &str,
        reprs: Reprs,
        tag: Tag,
        variants: Vec<(Variant, Vec<Member>)>,
    ) -> TypeKind {
        let values = variants.iter().map(|(variant, _)| variant.clone()).collect();
        if variants.iter().all(|(_, members)| members.is_empty()) {
            return TypeKind::Enum { tag, align: reprs.align, variants: values };
        }
        let record = |repr, members| TypeKind::Record { repr, members, is_enum: true };
        let mut member =
            |name: &str, written: String, kind| Member::new(name, &written, self.add(&written, kind, None));
        let tag = member("tag", name.into(), TypeKind::Enum { tag, align: None, variants: values });
        let payload = |(variant, mut members): (Variant, Vec<Member>)| {
            if !reprs.c {
                members.insert(0, tag.clone());
            }
            let kind = if members.is_empty() { TypeKind::Marker } else { record(Repr::STRUCT, members) };
            member(&variant.name, format!("{name}::{}", variant.name), kind)
        };
        let payloads = variants.into_iter().map(payload).collect();
        if !reprs.c {
            return record(Repr { align: reprs.align, ..Repr::UNION }, payloads);
        }
        let payload = member("payload", "union".into(), record(Repr::UNION, payloads));
        record(Repr { align: reprs.align, ..Repr::STRUCT }, vec![tag, payload])
    }
}
