//! Sizes and alignments of IR types, in `const` and with no allocator.

use core::fmt;

use super::{Lane, Struct, Type, Vector};
use crate::datalayout::Alignments;
use crate::limits::{IR_NESTING, IR_UNCACHED_FIELDS};
use crate::record::{Extent, RecordBuilder, RecordRules, Repr};
use crate::{Align, Bits, DataLayout, Size};

/// A type's sizes and alignments. Those of a scalable type are for a `vscale` of 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    bits: Bits,
    alloc_size: Size,
    abi_align: Align,
    preferred_align: Align,
    scalable: bool,
}

impl Layout {
    /// The bits that hold a value. An aggregate's include its padding.
    pub const fn size_in_bits(&self) -> Bits {
        self.bits
    }

    /// The bytes that a store may write.
    pub const fn store_size(&self) -> Size {
        self.bits.store_size()
    }

    /// The distance between two in an array: C's `sizeof`.
    #[inline]
    pub const fn alloc_size(&self) -> Size {
        self.alloc_size
    }

    /// The alignment that the ABI requires.
    pub const fn abi_align(&self) -> Align {
        self.abi_align
    }

    /// The alignment that the target prefers.
    pub const fn preferred_align(&self) -> Align {
        self.preferred_align
    }

    /// Whether the sizes, and a struct's offsets, are multiplied by `vscale`.
    #[inline]
    pub const fn is_scalable(&self) -> bool {
        self.scalable
    }

    /// The alignment of a global variable of this type that has no section of its own.
    pub const fn global_align(&self, explicit: Option<Align>, is_initialized: bool) -> Align {
        match explicit {
            Some(explicit) => larger(explicit, self.abi_align),
            None if is_initialized && self.bits.0 > 128 => larger(self.preferred_align, Align(16)),
            None => self.preferred_align,
        }
    }

    #[inline(always)]
    const fn new(bits: Bits, abi_align: Align, preferred_align: Align) -> Self {
        // Every caller's size is below 2^61 bytes.
        let alloc_size = Size((bits.0.div_ceil(8) + (abi_align.0 - 1)) & !(abi_align.0 - 1));
        Self { bits, alloc_size, abi_align, preferred_align, scalable: false }
    }

    #[inline(always)]
    const fn scalar(bits: Bits, align: Alignments) -> Self {
        Self::new(bits, align.abi(), align.preferred())
    }

    #[inline(always)]
    const fn extent(&self) -> Extent {
        Extent::new(self.alloc_size, self.abi_align)
    }
}

#[inline(always)]
const fn larger(a: Align, b: Align) -> Align {
    if a.0 > b.0 { a } else { b }
}

described_kinds! {
    /// Why a type has no layout.
    pub enum LayoutErrorKind {
        Void => "`void` has no size",
        Opaque => "an opaque struct has no size",
        LabelInAggregate => "`label` cannot be part of an array or a struct",
        BadIntWidth => "an integer must have from 1 to 8388608 bits",
        EmptyVector => "a vector must have at least one lane",
        MixedScalable => "a struct with a scalable field has a size only if all its fields are one vector type",
        TooLarge => "the type is too large for the target's address space",
        TooDeep => "the type nests deeper than the limit, or contains itself",
        TooManyFields => "the type has too many fields to lay out with no cache; use `Layouts`",
    }
}

/// A type, or a part of it, has no layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LayoutError {
    kind: LayoutErrorKind,
    depth: u8,
    path: [u32; 8],
}

impl LayoutError {
    pub(super) const fn new(kind: LayoutErrorKind) -> Self {
        Self { kind, depth: 0, path: [0; 8] }
    }

    /// The same error, seen from the aggregate whose part `index` it is in.
    #[cold]
    pub(super) const fn within(self, index: usize) -> Self {
        let [a, b, c, d, e, f, g, _] = self.path;
        let depth = if (self.depth as usize) < self.path.len() { self.depth + 1 } else { self.depth };
        Self { kind: self.kind, depth, path: [index as u32, a, b, c, d, e, f, g] }
    }

    /// What is wrong.
    pub const fn kind(&self) -> LayoutErrorKind {
        self.kind
    }

    /// The first 8 steps to the part at fault: a field's index, or 0 for an array's element.
    pub const fn path(&self) -> &[u32] {
        self.path.split_at(self.depth as usize).0
    }
}

impl fmt::Display for LayoutError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path() {
            [] => self.kind.fmt(f),
            path => write!(f, "{} (at part {path:?})", self.kind),
        }
    }
}

impl core::error::Error for LayoutError {}

impl Type<'_> {
    /// The type's layout on a target.
    ///
    /// Nothing is cached: a struct that is used twice is laid out twice. `Layouts` has a cache.
    #[inline]
    pub const fn layout(&self, target: &DataLayout) -> Result<Layout, LayoutError> {
        self.layout_with_offsets(target, &mut [])
    }

    /// As [`layout`](Self::layout), and writes a struct's offsets to as much of `offsets` as it fills.
    #[inline]
    pub const fn layout_with_offsets(
        &self,
        target: &DataLayout,
        offsets: &mut [Size],
    ) -> Result<Layout, LayoutError> {
        let mut walk = Walk { rules: TargetRules::new(target), fields_left: IR_UNCACHED_FIELDS };
        match self.as_struct() {
            Some(body) => walk.structure(body, offsets, 0),
            None if matches!(self, Type::Label) => Ok(walk.rules.pointer(0)),
            None => TargetRules::new(target).bounded(const_try!(walk.any(self, 0))),
        }
    }
}

impl Type<'_> {
    /// As [`layout_with_offsets`](Self::layout_with_offsets), given the layouts of a struct's fields
    /// or of an array's element. It is how a cache is kept without this crate's `alloc`.
    #[doc(hidden)]
    pub fn layout_from(
        &self,
        parts: &[Layout],
        target: &DataLayout,
        offsets: &mut [Size],
    ) -> Result<Layout, LayoutError> {
        let rules = TargetRules::new(target);
        match (self, self.as_struct(), parts) {
            (Type::Array { len, .. }, _, [element]) => rules.array(*element, *len),
            (_, Some(body), _) => {
                let records = rules.records();
                let mut builder = StructBuilder::new(&records, body);
                parts.iter().zip(offsets).for_each(|(part, offset)| *offset = builder.push(part));
                builder.finish(&rules, body)
            }
            _ => rules.leaf(self),
        }
    }
}

/// How each kind of type lays out on one target, given its parts. Both walkers use it.
#[derive(Clone, Copy, Debug)]
pub(super) struct TargetRules<'t> {
    pub(super) target: &'t DataLayout,
    /// The first size that the default address space cannot hold.
    size_bound: u64,
}

impl<'t> TargetRules<'t> {
    #[inline(always)]
    pub(super) const fn new(target: &'t DataLayout) -> Self {
        let width = target.pointer(0).width().0;
        Self { target, size_bound: 1 << if width < 61 { width } else { 61 } }
    }

    #[inline(always)]
    pub(super) const fn records(&self) -> RecordRules {
        RecordRules::plain(self.size_bound)
    }

    #[inline(always)]
    pub(super) const fn bounded(&self, layout: Layout) -> Result<Layout, LayoutError> {
        if layout.alloc_size.0 < self.size_bound { Ok(layout) } else { refuse(LayoutErrorKind::TooLarge) }
    }

    #[inline(always)]
    pub(super) const fn pointer(&self, space: u32) -> Layout {
        let pointer = self.target.pointer(space);
        Layout::scalar(pointer.width(), pointer.align())
    }

    /// What [`leaf`](Self::leaf) gives for the commonest scalars, with no search and no call.
    #[inline(always)]
    const fn usual_scalar(&self, ty: &Type<'_>) -> Option<Layout> {
        let (width, align) = match *ty {
            Type::Int(width) => (width, self.target.usual_integer_align(width)),
            Type::Float(format) => {
                (format.width().0 as u32, self.target.usual_float_align(format.width().0 as u32))
            }
            Type::Pointer(0) => return Some(self.pointer(0)),
            _ => return None,
        };
        match align {
            Some(align) => Some(Layout::scalar(Bits(width as u64), align)),
            None => None,
        }
    }

    /// Any type but an array or a struct with a body, as a part of an aggregate.
    pub(super) const fn leaf(&self, ty: &Type<'_>) -> Result<Layout, LayoutError> {
        match *ty {
            Type::Int(width @ 1..=Type::MAX_INT_WIDTH) => {
                Ok(Layout::scalar(Bits(width as u64), self.target.integer_align(Bits(width as u64))))
            }
            Type::Float(format) => {
                Ok(Layout::scalar(format.width(), self.target.float_align(format.width())))
            }
            Type::Pointer(space) => Ok(self.pointer(space)),
            Type::Vector(vector) => self.vector(vector),
            Type::Int(_) => refuse(LayoutErrorKind::BadIntWidth),
            Type::Void => refuse(LayoutErrorKind::Void),
            Type::Label => refuse(LayoutErrorKind::LabelInAggregate),
            Type::Array { .. } | Type::Struct(_) | Type::Named(_) => refuse(LayoutErrorKind::Opaque),
        }
    }

    const fn vector(&self, vector: Vector) -> Result<Layout, LayoutError> {
        if let Lane::Int(width) = vector.lane
            && !matches!(width, 1..=Type::MAX_INT_WIDTH)
        {
            return refuse(LayoutErrorKind::BadIntWidth);
        }
        if vector.count == 0 {
            return refuse(LayoutErrorKind::EmptyVector);
        }
        let bits = Bits(vector.lane.width(self.target).0 * vector.count as u64);
        Ok(Layout { scalable: vector.scalable, ..Layout::scalar(bits, self.target.vector_align(bits)) })
    }

    #[inline(always)]
    pub(super) const fn array(&self, element: Layout, len: u64) -> Result<Layout, LayoutError> {
        match element.extent().array(len, &self.records()) {
            Ok(array) => Ok(Layout { bits: Bits(array.size.0 * 8), alloc_size: array.size, ..element }),
            Err(_) => refuse(LayoutErrorKind::TooLarge),
        }
    }
}

#[inline(always)]
const fn refuse<T>(kind: LayoutErrorKind) -> Result<T, LayoutError> {
    Err(LayoutError::new(kind))
}

/// What LLVM adds to [`RecordBuilder`]: scalable fields, and the `a` spec.
pub(super) struct StructBuilder<'r> {
    record: RecordBuilder<'r>,
    scalable: bool,
}

impl<'r> StructBuilder<'r> {
    #[inline(always)]
    pub(super) const fn new(records: &'r RecordRules, body: Struct<'_>) -> Self {
        let pack = if body.packed { Some(Align::ONE) } else { None };
        Self { record: RecordBuilder::new(records, Repr { pack, ..Repr::STRUCT }), scalable: false }
    }

    #[inline(always)]
    pub(super) const fn push(&mut self, field: &Layout) -> Size {
        self.scalable |= field.scalable;
        self.record.push(&field.extent()).offset
    }

    #[inline(always)]
    pub(super) const fn finish(
        &self,
        rules: &TargetRules<'_>,
        body: Struct<'_>,
    ) -> Result<Layout, LayoutError> {
        if self.scalable && !is_one_vector_type(body.fields) {
            return refuse(LayoutErrorKind::MixedScalable);
        }
        let Ok(record) = self.record.finish() else { return refuse(LayoutErrorKind::TooLarge) };
        // The `a` spec pads the allocation, but not the size.
        let least = rules.target.aggregate_align();
        let abi_align = if body.packed { Align::ONE } else { larger(record.align, least.abi()) };
        let layout = Layout::new(Bits(record.size.0 * 8), abi_align, larger(record.align, least.preferred()));
        rules.bounded(Layout { scalable: self.scalable, ..layout })
    }
}

const fn is_one_vector_type(mut fields: &[Type<'_>]) -> bool {
    while let [Type::Vector(a), rest @ ..] = fields {
        let b = match rest {
            [] => return true,
            [Type::Vector(b), ..] => b,
            _ => return false,
        };
        let same_lane = match (a.lane, b.lane) {
            (Lane::Int(a), Lane::Int(b)) | (Lane::Pointer(a), Lane::Pointer(b)) => a == b,
            (Lane::Float(a), Lane::Float(b)) => a as u8 == b as u8,
            _ => false,
        };
        if !same_lane || a.count != b.count || a.scalable != b.scalable {
            return false;
        }
        fields = rest;
    }
    false
}

/// The walker with no cache.
struct Walk<'t> {
    rules: TargetRules<'t>,
    fields_left: usize,
}

impl Walk<'_> {
    #[inline(never)]
    const fn any(&mut self, ty: &Type<'_>, depth: usize) -> Result<Layout, LayoutError> {
        match ty {
            Type::Array { .. } if depth >= IR_NESTING => refuse(LayoutErrorKind::TooDeep),
            Type::Array { len, element } => match self.rules.usual_scalar(element) {
                Some(scalar) => self.rules.array(scalar, *len),
                None => match self.any(element, depth + 1) {
                    Ok(element) => self.rules.array(element, *len),
                    Err(error) => Err(error.within(0)),
                },
            },
            _ => match ty.as_struct() {
                Some(body) => self.structure(body, &mut [], depth),
                None => self.rules.leaf(ty),
            },
        }
    }

    const fn structure(
        &mut self,
        body: Struct<'_>,
        offsets: &mut [Size],
        depth: usize,
    ) -> Result<Layout, LayoutError> {
        if depth >= IR_NESTING {
            return refuse(LayoutErrorKind::TooDeep);
        }
        let Some(fields_left) = self.fields_left.checked_sub(body.fields.len()) else {
            return refuse(LayoutErrorKind::TooManyFields);
        };
        self.fields_left = fields_left;

        let records = self.rules.records();
        let mut builder = StructBuilder::new(&records, body);
        let mut index = 0;
        while index < body.fields.len() {
            let field = &body.fields[index];
            let offset = match self.rules.usual_scalar(field) {
                Some(scalar) => builder.push(&scalar),
                None => match self.any(field, depth + 1) {
                    Ok(field) => builder.push(&field),
                    Err(error) => return Err(error.within(index)),
                },
            };
            if index < offsets.len() {
                offsets[index] = offset;
            }
            index += 1;
        }
        builder.finish(&self.rules, body)
    }
}
