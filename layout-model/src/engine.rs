//! Feeds run-time types to the record builder.

use std::fmt;
use std::sync::Arc;

use layout_core::Size;
use layout_core::record::{Extent, RecordBuilder, Repr, TooLarge};
use layout_core::rules::{EnumValues, Rules};
use layout_core::scalar::ScalarKind;

use crate::{Field, Layout, LayoutKind, Member, Tag, Type, TypeId, TypeKind, Types, Variant};

/// Lays out the types of one [`Types`] under one set of rules, each once. It recurses as deep as
/// they nest, so whoever builds them bounds that.
pub struct Engine<'a> {
    rules: &'a Rules,
    done: Vec<Option<(Extent, Arc<Layout>)>>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LayoutError {
    TooLarge { name: String, bound: Size },
    Slot { name: String },
}

impl fmt::Display for LayoutError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge { name, bound } => {
                write!(f, "`{name}` is too large for this target, where a type must be under {bound} bytes")
            }
            Self::Slot { name } => write!(f, "only rustc can lay out `{name}`"),
        }
    }
}

impl std::error::Error for LayoutError {}

impl<'a> Engine<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        Self { rules, done: Vec::new() }
    }

    pub fn layout(&mut self, types: &Types, id: TypeId) -> Result<Arc<Layout>, LayoutError> {
        Ok(self.visit(types, id)?.1)
    }

    fn visit(&mut self, types: &Types, id: TypeId) -> Result<(Extent, Arc<Layout>), LayoutError> {
        if let Some(Some(known)) = self.done.get(id.0) {
            return Ok(known.clone());
        }
        let ty = &types[id];
        let (extent, kind) = self.compute(types, ty)?;
        let extent = extent.map_err(|TooLarge| LayoutError::TooLarge {
            name: ty.name.clone(),
            bound: self.rules.records.size_bound(),
        })?;
        let name = ty.name.clone();
        let place = ty.place.clone();
        let layout = Arc::new(Layout { name, size: extent.size, align: extent.align, kind, place });
        self.done.resize(self.done.len().max(id.0 + 1), None);
        self.done[id.0] = Some((extent, layout.clone()));
        Ok((extent, layout))
    }

    fn compute(
        &mut self,
        types: &Types,
        ty: &Type,
    ) -> Result<(Result<Extent, TooLarge>, LayoutKind), LayoutError> {
        let rules = self.rules;
        Ok(match &ty.kind {
            TypeKind::Scalar(scalar) => (Ok(rules.scalar(*scalar)), LayoutKind::Scalar(rules.kind(*scalar))),
            TypeKind::Atomic(scalar) => (Ok(rules.atomic(*scalar)), LayoutKind::Scalar(rules.kind(*scalar))),
            TypeKind::Marker => (Ok(Extent::MARKER), LayoutKind::Marker),
            TypeKind::Array { element, len } => {
                let (extent, element) = self.visit(types, *element)?;
                (extent.array(*len, &rules.records), LayoutKind::Array { element, len: *len })
            }
            TypeKind::Record { repr, members, .. } => self.record(types, *repr, members)?,
            TypeKind::Enum { tag, align, variants } => {
                let values: Vec<i128> = variants.iter().map(|variant| variant.value).collect();
                let mut variants = variants.clone();
                let scalar = match *tag {
                    Tag::C => {
                        variants
                            .iter_mut()
                            .for_each(|Variant { value, .. }| *value = rules.enum_value(*value));
                        rules.enum_tag(&EnumValues::new(&values))
                    }
                    Tag::Int(scalar) => scalar,
                    Tag::Slot(_) => return Err(LayoutError::Slot { name: ty.name.clone() }),
                };
                let tag = rules.scalar(scalar);
                let mut builder = RecordBuilder::new(&rules.records, Repr { align: *align, ..Repr::STRUCT });
                builder.push(&tag);
                let signed = rules.kind(scalar) == ScalarKind::Signed;
                (builder.finish(), LayoutKind::Enum { tag_size: tag.size, signed, variants })
            }
            TypeKind::Slot(_) => return Err(LayoutError::Slot { name: ty.name.clone() }),
        })
    }

    fn record(
        &mut self,
        types: &Types,
        repr: Repr,
        members: &[Member],
    ) -> Result<(Result<Extent, TooLarge>, LayoutKind), LayoutError> {
        let mut builder = RecordBuilder::new(&self.rules.records, repr);
        let mut fields = Vec::with_capacity(members.len());
        for member in members {
            let (extent, layout) = self.visit(types, member.ty)?;
            let placement = builder.push(&extent);
            fields.push(Field {
                name: member.name.clone(),
                written: member.written.clone(),
                offset: placement.offset,
                size: placement.size,
                bits: None,
                layout,
                place: member.place.clone(),
            });
        }
        Ok((builder.finish(), LayoutKind::Record { kind: repr.kind, fields }))
    }
}
