//! Feeds run-time types to the record builder.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use super::{Field, Layout, LayoutKind, Member, Tag, Type, TypeKind};
use layout_core::Size;
use layout_core::record::{Extent, RecordBuilder, Repr, TooLarge};
use layout_core::rules::{EnumValues, Rules};
use layout_core::scalar::ScalarKind;

/// Lays types out under one set of rules, each type once. It recurses as deep as the types nest,
/// so whoever builds them bounds that.
pub struct Engine<'a> {
    rules: &'a Rules,
    /// By address. Holding the type keeps its address from being reused.
    done: BTreeMap<usize, (Arc<Type>, Extent, Arc<Layout>)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LayoutError {
    TooLarge { name: String, bound: Size },
    Foreign { name: String },
}

impl fmt::Display for LayoutError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::TooLarge { name, bound } => {
                write!(f, "`{name}` is too large for this target, where a type must be under {bound} bytes")
            }
            Self::Foreign { name } => write!(f, "`{name}` is defined outside this module"),
        }
    }
}

impl core::error::Error for LayoutError {}

impl<'a> Engine<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        Self { rules, done: BTreeMap::new() }
    }

    pub fn layout(&mut self, ty: &Arc<Type>) -> Result<Arc<Layout>, LayoutError> {
        Ok(self.visit(ty)?.1)
    }

    fn visit(&mut self, ty: &Arc<Type>) -> Result<(Extent, Arc<Layout>), LayoutError> {
        let address = Arc::as_ptr(ty).addr();
        if let Some((_, extent, layout)) = self.done.get(&address) {
            return Ok((*extent, layout.clone()));
        }
        let (extent, kind) = self.compute(ty)?;
        let extent = extent.map_err(|TooLarge| LayoutError::TooLarge {
            name: ty.name.clone(),
            bound: self.rules.records.size_bound(),
        })?;
        let (name, place) = (ty.name.clone(), ty.place.clone());
        let layout = Arc::new(Layout { name, size: extent.size, align: extent.align, kind, place });
        self.done.insert(address, (ty.clone(), extent, layout.clone()));
        Ok((extent, layout))
    }

    fn compute(&mut self, ty: &Type) -> Result<(Result<Extent, TooLarge>, LayoutKind), LayoutError> {
        let rules = self.rules;
        Ok(match &ty.kind {
            TypeKind::Scalar(scalar) => (Ok(rules.scalar(*scalar)), LayoutKind::Scalar(rules.kind(*scalar))),
            TypeKind::Atomic(scalar) => (Ok(rules.atomic(*scalar)), LayoutKind::Scalar(rules.kind(*scalar))),
            TypeKind::Marker => (Ok(Extent::MARKER), LayoutKind::Marker),
            TypeKind::Array { element, len } => {
                let (extent, element) = self.visit(element)?;
                (extent.array(*len, &rules.records), LayoutKind::Array { element, len: *len })
            }
            TypeKind::Record { repr, members } => self.record(*repr, members)?,
            TypeKind::Enum { tag, align, variants } => {
                let values: Vec<i128> = variants.iter().map(|variant| variant.value).collect();
                let scalar = match *tag {
                    Tag::C => rules.enum_tag(&EnumValues::new(&values)),
                    Tag::Int(scalar) => scalar,
                };
                let tag = rules.scalar(scalar);
                let mut builder = RecordBuilder::new(&rules.records, Repr { align: *align, ..Repr::STRUCT });
                builder.push(&tag);
                let signed = rules.kind(scalar) == ScalarKind::Signed;
                (
                    builder.finish(),
                    LayoutKind::Enum { tag_size: tag.size, signed, variants: variants.clone() },
                )
            }
            TypeKind::Foreign(name) => return Err(LayoutError::Foreign { name: name.clone() }),
        })
    }

    fn record(
        &mut self,
        repr: Repr,
        members: &[Member],
    ) -> Result<(Result<Extent, TooLarge>, LayoutKind), LayoutError> {
        let mut builder = RecordBuilder::new(&self.rules.records, repr);
        let mut fields = Vec::with_capacity(members.len());
        for member in members {
            let (extent, layout) = self.visit(&member.ty)?;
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
