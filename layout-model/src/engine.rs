//! Feeds run-time types to the record builder.

use std::fmt;
use std::sync::Arc;

use layout_core::record::{Extent, RecordBuilder, RecordKind, Repr, TooLarge};
use layout_core::rules::{EnumValues, Rules};
use layout_core::scalar::{Scalar, ScalarKind};
use layout_core::{Align, Size};

use crate::{
    Field, FloatType, Grouping, Layout, LayoutKind, Member, Pointer, ScalarClass, Tag, Type, TypeId,
    TypeKind, Types, Variant,
};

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
        let mut layout = Layout::new(&ty.name, extent.size, extent.align, kind);
        layout.is_character = matches!(ty.kind, TypeKind::Scalar(Scalar::CChar));
        if let TypeKind::Record { repr: Repr { align, .. }, .. } | TypeKind::Enum { align, .. } = &ty.kind {
            layout.asks_alignment = align.is_some();
            layout.place.clone_from(&ty.place);
            // The records that an enum with fields is made of are defined nowhere.
            if ty.place.is_some() {
                layout.identifiers.extend(ty.name.split('<').next().map(String::from));
            }
        }
        let layout = Arc::new(layout);
        self.done.resize(self.done.len().max(id.0 + 1), None);
        self.done[id.0] = Some((extent, layout.clone()));
        Ok((extent, layout))
    }

    fn compute(&mut self, types: &Types, ty: &Type) -> Result<(Extent, LayoutKind), LayoutError> {
        let rules = self.rules;
        Ok(match ty.kind {
            TypeKind::Scalar(scalar) => (rules.scalar(scalar), self.scalar(scalar)),
            TypeKind::Atomic(scalar) => (rules.atomic(scalar), self.scalar(scalar)),
            TypeKind::Pointer { pointer, is_atomic } => {
                let extent =
                    if is_atomic { rules.atomic(Scalar::Pointer) } else { rules.scalar(Scalar::Pointer) };
                (extent, LayoutKind::Pointer(pointer))
            }
            TypeKind::Void => (rules.scalar(Scalar::U8), LayoutKind::Void),
            TypeKind::Marker => (Extent::MARKER, LayoutKind::Marker),
            TypeKind::Array { element, len } => {
                let (extent, element) = self.visit(types, element)?;
                (self.bounded(ty, extent.array(len, &rules.records))?, LayoutKind::Array { element, len })
            }
            TypeKind::Record { repr, ref members, is_enum } => {
                let mut builder = RecordBuilder::new(&rules.records, repr);
                let fields = self.fields(types, members, &mut builder)?;
                let grouping = match repr.kind {
                    RecordKind::Struct => Grouping::Struct,
                    RecordKind::Union => Grouping::Union,
                    RecordKind::Transparent => Grouping::Transparent,
                };
                (self.bounded(ty, builder.finish())?, LayoutKind::Record { grouping, fields, is_enum })
            }
            TypeKind::Enum { tag, align, ref variants } => self.enumeration(ty, tag, align, variants)?,
            TypeKind::Slot(_) => return Err(LayoutError::Slot { name: ty.name.clone() }),
        })
    }

    fn bounded(&self, ty: &Type, extent: Result<Extent, TooLarge>) -> Result<Extent, LayoutError> {
        let bound = self.rules.records.size_bound();
        extent.map_err(|TooLarge| LayoutError::TooLarge { name: ty.name.clone(), bound })
    }

    fn scalar(&self, scalar: Scalar) -> LayoutKind {
        LayoutKind::Scalar(match self.rules.kind(scalar) {
            ScalarKind::Signed => ScalarClass::Signed,
            ScalarKind::Unsigned => ScalarClass::Unsigned,
            ScalarKind::Bool => ScalarClass::Bool,
            ScalarKind::Char => ScalarClass::Char,
            ScalarKind::Float => ScalarClass::Float(FloatType::Plain),
            ScalarKind::Vector => ScalarClass::Vector,
            ScalarKind::Pointer => return LayoutKind::Pointer(Pointer::TO_UNKNOWN),
        })
    }

    fn fields(
        &mut self,
        types: &Types,
        members: &[Member],
        builder: &mut RecordBuilder<'_>,
    ) -> Result<Vec<Field>, LayoutError> {
        let mut fields = Vec::with_capacity(members.len());
        for member in members {
            let (extent, layout) = self.visit(types, member.ty)?;
            let placement = builder.push(&extent);
            fields.push(Field {
                c_name: member.c_name.clone(),
                written: member.written.clone(),
                size: placement.size,
                place: member.place.clone(),
                ..Field::new(&member.name, placement.offset, layout)
            });
        }
        Ok(fields)
    }

    fn enumeration(
        &self,
        ty: &Type,
        tag: Tag,
        align: Option<Align>,
        variants: &[Variant],
    ) -> Result<(Extent, LayoutKind), LayoutError> {
        let rules = self.rules;
        let mut variants = variants.to_vec();
        let scalar = match tag {
            Tag::C => {
                let written: Vec<i128> = variants.iter().map(|variant| variant.value).collect();
                for variant in &mut variants {
                    variant.value = rules.enum_value(variant.value);
                }
                rules.enum_tag(&EnumValues::new(&written))
            }
            Tag::Int(scalar) => scalar,
            Tag::Slot(_) => return Err(LayoutError::Slot { name: ty.name.clone() }),
        };
        let tag = rules.scalar(scalar);
        let mut builder = RecordBuilder::new(&rules.records, Repr { align, ..Repr::STRUCT });
        builder.push(&tag);
        let extent = self.bounded(ty, builder.finish())?;
        let kind = LayoutKind::Enum { is_signed: rules.kind(scalar) == ScalarKind::Signed, variants };
        if extent.size == tag.size {
            return Ok((extent, kind));
        }
        // `repr(align)` has added padding, which only a record can have.
        let tag = Arc::new(Layout::new(&ty.name, tag.size, tag.align, kind));
        let field = Field { written: scalar.name().into(), ..Field::new("tag", Size::ZERO, tag) };
        Ok((extent, LayoutKind::Record { grouping: Grouping::Struct, fields: vec![field], is_enum: true }))
    }
}
