//! Layouts that are computed once for each type, and keep the layouts of their parts.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use super::layout::{StructBuilder, TargetRules};
use super::{Lane, Layout, LayoutError, LayoutErrorKind, Struct, Type, Vector};
use crate::limits::IR_NESTING;
use crate::{DataLayout, Size};

/// A type with its layout and those of its parts. Addressing and loads start from one.
pub struct LaidOut<'a> {
    ty: Type<'a>,
    layout: Layout,
    /// How many aggregates deep it is.
    height: usize,
    pub(crate) shape: Shape<'a>,
}

pub(crate) enum Shape<'a> {
    Scalar,
    Vector { lane: Arc<LaidOut<'a>>, count: u32 },
    Array { element: Arc<LaidOut<'a>>, len: u64 },
    Struct(Box<[Field<'a>]>),
}

/// A field of a struct that is laid out.
#[derive(Clone, Debug)]
pub struct Field<'a> {
    offset: Size,
    laid_out: Arc<LaidOut<'a>>,
}

impl<'a> Field<'a> {
    /// Where it starts.
    #[inline]
    pub fn offset(&self) -> Size {
        self.offset
    }

    /// Its type and layout.
    #[inline]
    pub fn laid_out(&self) -> &LaidOut<'a> {
        &self.laid_out
    }

    fn end(&self) -> Size {
        Size(self.offset.0 + self.laid_out.layout.alloc_size().0)
    }
}

impl<'a> LaidOut<'a> {
    /// The type.
    pub fn ty(&self) -> Type<'a> {
        self.ty
    }

    /// Its sizes and alignments.
    #[inline]
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// A struct's fields; none for any other type.
    pub fn fields(&self) -> &[Field<'a>] {
        match &self.shape {
            Shape::Struct(fields) => fields,
            _ => &[],
        }
    }

    /// An array's element, or a vector's lane.
    pub fn element(&self) -> Option<&Self> {
        match &self.shape {
            Shape::Array { element, .. } | Shape::Vector { lane: element, .. } => Some(element),
            _ => None,
        }
    }

    /// The gaps between a struct's fields. Padding inside a field is that field's own.
    pub fn holes(&self) -> impl Iterator<Item = Range<Size>> {
        self.fields().windows(2).map(|pair| pair[0].end()..pair[1].offset).filter(|hole| !hole.is_empty())
    }

    /// The allocated bytes past a struct's last field, or past any other type's store size.
    pub fn tail_padding(&self) -> Size {
        let end = self.fields().last().map_or(self.layout.store_size(), Field::end);
        Size(self.layout.alloc_size().0 - end.0)
    }
}

impl fmt::Debug for LaidOut<'_> {
    /// Leaves the parts out, since shared ones would print once for each use.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LaidOut").field("ty", &self.ty).field("layout", &self.layout).finish_non_exhaustive()
    }
}

/// What tells types apart without walking them. The addresses are of data borrowed for as long as
/// the cache lives, so none is ever reused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Identity {
    Void,
    Label,
    Scalar(Lane),
    Vector(Vector),
    Array { element: usize, len: u64 },
    Struct { fields: usize, len: usize, packed: bool },
    Named(usize),
}

impl Type<'_> {
    pub(crate) fn identity(&self) -> Identity {
        match *self {
            Self::Void => Identity::Void,
            Self::Label => Identity::Label,
            Self::Int(width) => Identity::Scalar(Lane::Int(width)),
            Self::Float(format) => Identity::Scalar(Lane::Float(format)),
            Self::Pointer(space) => Identity::Scalar(Lane::Pointer(space)),
            Self::Vector(vector) => Identity::Vector(vector),
            Self::Array { len, element } => {
                Identity::Array { element: core::ptr::from_ref(element).addr(), len }
            }
            Self::Struct(Struct { fields, packed }) => {
                Identity::Struct { fields: fields.as_ptr().addr(), len: fields.len(), packed }
            }
            Self::Named(named) => Identity::Named(core::ptr::from_ref(named).addr()),
        }
    }
}

/// The layouts of types on one target. Each type is laid out once, however often it is used.
///
/// ```
/// use layout_core::DataLayout;
/// use layout_core::ir::{Arena, Layouts};
///
/// let (arena, target) = (Arena::new(), DataLayout::parse("e-a:32")?);
/// let nested = Layouts::new(&target).of(arena.parse("{ i8, { i8 }, i8 }")?.ty())?;
/// let offsets: Vec<u64> = nested.fields().iter().map(|field| field.offset().bytes()).collect();
/// assert_eq!(offsets, [0, 4, 8]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Layouts<'t, 'a> {
    rules: TargetRules<'t>,
    known: BTreeMap<Identity, Arc<LaidOut<'a>>>,
    /// Makes `'a` invariant, so the cache cannot outlive a type that it was given.
    borrows: core::marker::PhantomData<fn(&'a ()) -> &'a ()>,
}

impl<'t, 'a> Layouts<'t, 'a> {
    /// An empty cache for a target.
    pub fn new(target: &'t DataLayout) -> Self {
        Self { rules: TargetRules::new(target), known: BTreeMap::new(), borrows: core::marker::PhantomData }
    }

    /// The target.
    pub fn target(&self) -> &'t DataLayout {
        self.rules.target
    }

    /// The layout of a type and of its parts. It agrees with [`Type::layout`].
    pub fn of(&mut self, ty: Type<'a>) -> Result<Arc<LaidOut<'a>>, LayoutError> {
        if matches!(ty, Type::Label) {
            return Ok(Arc::new(LaidOut {
                ty,
                layout: self.rules.pointer(0),
                height: 0,
                shape: Shape::Scalar,
            }));
        }
        let laid_out = self.part(ty, 0)?;
        self.rules.bounded(laid_out.layout)?;
        Ok(laid_out)
    }

    fn part(&mut self, ty: Type<'a>, depth: usize) -> Result<Arc<LaidOut<'a>>, LayoutError> {
        let identity = ty.identity();
        // One that is too deep here is walked again, to find where.
        if let Some(known) = self.known.get(&identity).filter(|known| depth + known.height <= IR_NESTING) {
            return Ok(known.clone());
        }
        let laid_out = Arc::new(match (ty, ty.as_struct()) {
            (Type::Array { .. }, _) | (_, Some(_)) if depth >= IR_NESTING => {
                return Err(LayoutError::new(LayoutErrorKind::TooDeep));
            }
            (_, Some(body)) => self.structure(ty, body, depth)?,
            (Type::Array { len, element }, _) => {
                let element = self.part(*element, depth + 1).map_err(|error| error.within(0))?;
                let layout = self.rules.array(element.layout, len)?;
                LaidOut { ty, layout, height: element.height + 1, shape: Shape::Array { element, len } }
            }
            _ => self.leaf(ty)?,
        });
        self.known.insert(identity, laid_out.clone());
        Ok(laid_out)
    }

    fn leaf(&mut self, ty: Type<'a>) -> Result<LaidOut<'a>, LayoutError> {
        let layout = self.rules.leaf(&ty)?;
        let shape = match ty {
            Type::Vector(Vector { lane, count, .. }) => {
                Shape::Vector { lane: self.part(lane.to_type(), 0)?, count }
            }
            _ => Shape::Scalar,
        };
        Ok(LaidOut { ty, layout, height: 0, shape })
    }

    fn structure(
        &mut self,
        ty: Type<'a>,
        body: Struct<'a>,
        depth: usize,
    ) -> Result<LaidOut<'a>, LayoutError> {
        let records = self.rules.records();
        let mut builder = StructBuilder::new(&records, body);
        let mut fields = Vec::with_capacity(body.fields.len());
        let mut height = 1;
        for (index, field) in body.fields.iter().enumerate() {
            let laid_out = self.part(*field, depth + 1).map_err(|error| error.within(index))?;
            height = height.max(laid_out.height + 1);
            fields.push(Field { offset: builder.push(&laid_out.layout), laid_out });
        }
        let layout = builder.finish(&self.rules, body)?;
        Ok(LaidOut { ty, layout, height, shape: Shape::Struct(fields.into()) })
    }
}
