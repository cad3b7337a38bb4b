//! Layouts as LLVM's types.
//!
//! A struct of IR has only its fields' natural alignment, or none. So, as clang does, a union is its
//! most aligned member and some bytes, `align(N)` and `packed(N)` become bytes between and after the
//! fields, and an alignment that the type cannot carry is left to whoever uses it.

use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use layout_core::ir::{self, FloatFormat, Lane, Named, Struct, Type};

use layout_core::{Align, Bits, DataLayout, Size};

use crate::collections::Map;
use crate::{Field, FloatType, Layout, LayoutKind, ScalarClass};

/// Lowers layouts under one datalayout, each once, and prints as a module that defines their types.
///
/// The types borrow their parts, and `ir::Arena` is out of a macro's reach, since cargo's first
/// resolver would link its `alloc` into the user's firmware. So the parts last as long as the process.
pub struct Lowering<'a> {
    target: &'a DataLayout,
    /// By address. Holding the layout keeps its address from being reused.
    done: Map<usize, (Arc<Layout>, Rc<Lowered>)>,
    /// How often each name has been taken again.
    names: Map<String, usize>,
    /// Each after those that it holds.
    definitions: Vec<Type<'static>>,
}

#[derive(Debug)]
pub struct Lowered {
    pub ty: Type<'static>,
    /// What the datalayout makes of `ty`.
    pub layout: ir::Layout,
    /// The alignment that a value needs, which `ty` alone may not have.
    pub align: Align,
    /// For each of a record's fields, the index of the IR field at which it starts, and its offset.
    /// Bit-fields and a union's lesser members have no IR field of their own.
    pub fields: Vec<(Option<usize>, Size)>,
}

type Part = (Type<'static>, ir::Layout);
type Result<T> = std::result::Result<T, ir::LayoutError>;

impl<'a> Lowering<'a> {
    pub fn new(target: &'a DataLayout) -> Self {
        Self { target, done: Map::default(), names: Map::default(), definitions: Vec::new() }
    }

    /// It recurses as deep as the layout nests.
    pub fn lower(&mut self, layout: &Arc<Layout>) -> Result<Rc<Lowered>> {
        let address = Arc::as_ptr(layout).addr();
        if let Some((_, known)) = self.done.get(&address) {
            return Ok(known.clone());
        }
        let plain = |(ty, ir): Part| Lowered { ty, layout: ir, align: layout.align, fields: Vec::new() };
        let lowered = Rc::new(match &layout.kind {
            LayoutKind::Scalar(ScalarClass::BitPrecise { .. } | ScalarClass::Opaque)
            | LayoutKind::Marker
            | LayoutKind::Never
            | LayoutKind::Function(_)
            | LayoutKind::Excused(_)
            | LayoutKind::Unknown(_) => plain(self.bytes(layout.size.bytes())?),
            LayoutKind::Scalar(_) | LayoutKind::Pointer(_) | LayoutKind::Void => plain(self.scalar(layout)?),
            LayoutKind::Array { element, len } => {
                let element = self.lower(element)?;
                plain(self.array((element.ty, element.layout), *len)?)
            }
            LayoutKind::Enum { .. } => {
                let tag = self.scalar(layout)?;
                Lowered { fields: Vec::new(), ..self.structure(layout, &[(Size::ZERO, Some(tag))])? }
            }
            LayoutKind::Record { fields, .. } => self.record(layout, fields)?,
        });
        self.done.insert(address, (layout.clone(), lowered.clone()));
        Ok(lowered)
    }

    /// Lowers a type that was asked for, so that it has a definition even if it is no record.
    pub fn define(&mut self, name: &str, layout: &Arc<Layout>) -> Result<Rc<Lowered>> {
        let lowered = self.lower(layout)?;
        if let Type::Named(_) = lowered.ty {
            return Ok(lowered);
        }
        let wrapper = Layout { name: name.into(), ..Layout::clone(layout) };
        self.structure(&wrapper, &[(Size::ZERO, Some((lowered.ty, lowered.layout)))]).map(Rc::new)
    }

    fn scalar(&self, layout: &Layout) -> Result<Part> {
        let size = layout.size;
        let bits = size.bytes() as u32 * 8;
        let ty = match layout.kind {
            LayoutKind::Pointer(_) => Type::PTR,
            LayoutKind::Scalar(ScalarClass::Vector) if bits.is_multiple_of(64) => {
                Type::vector(bits / 64, Lane::Int(64))
            }
            LayoutKind::Scalar(ScalarClass::Float(FloatType::LongDouble))
                if bits > 64 && self.target.to_string().contains("f80") =>
            {
                Type::Float(FloatFormat::X86Fp80)
            }
            LayoutKind::Scalar(ScalarClass::Float(_)) => {
                FloatFormat::from_width(Bits::new(bits.into())).map_or(Type::Int(bits), Type::Float)
            }
            _ => Type::Int(bits),
        };
        match ty.layout(self.target) {
            Ok(layout) if layout.alloc_size() == size => Ok((ty, layout)),
            _ => self.bytes(size.bytes()),
        }
    }

    fn bytes(&self, len: u64) -> Result<Part> {
        self.array((Type::Int(8), Type::Int(8).layout(self.target)?), len)
    }

    fn array(&self, part: Part, len: u64) -> Result<Part> {
        let (element, layout) = part;
        let ty = Type::array(len, Box::leak(Box::new(element)));
        Ok((ty, ty.layout_from(&[layout], self.target, &mut [])?))
    }

    fn record(&mut self, layout: &Layout, fields: &[Field]) -> Result<Lowered> {
        let mut parts = Vec::with_capacity(fields.len());
        for field in fields {
            // MSVC's empty records have bytes that a flexible array's wrapper does not take.
            let is_whole = field.bits.is_none() && field.size == field.layout.size;
            let lowered = is_whole.then(|| self.lower(&field.layout)).transpose()?;
            parts.push((field.offset, lowered.map(|lowered| (lowered.ty, lowered.layout))));
        }
        if layout.is_union() {
            let weight =
                |part: &Option<Part>| part.map(|(_, layout)| (layout.abi_align(), layout.alloc_size()));
            let kept = (0..parts.len()).rev().max_by_key(|&index| weight(&parts[index].1));
            (0..parts.len()).filter(|&index| Some(index) != kept).for_each(|index| parts[index].1 = None);
        }
        self.structure(layout, &parts)
    }

    /// A named struct with each part at its offset. Bytes are added only where IR would leave too few.
    fn structure(&mut self, layout: &Layout, parts: &[(Size, Option<Part>)]) -> Result<Lowered> {
        let mut align = self.target.aggregate_align().abi();
        let mut packed = false;
        for (offset, (_, part)) in parts.iter().filter_map(|(offset, part)| Some((offset, (*part)?))) {
            align = align.max(part.abi_align());
            packed |= offset.bytes() % part.abi_align().bytes() != 0;
        }
        packed |= align > layout.align || !layout.size.bytes().is_multiple_of(align.bytes());

        let mut body = Vec::new();
        let mut indices = Vec::new();
        let mut end = 0;
        let pad = |body: &mut Vec<Part>, end: u64, next: Size, align: Align| {
            if end.next_multiple_of(if packed { 1 } else { align.bytes() }) < next.bytes() {
                body.push(self.bytes(next.bytes() - end)?);
            }
            Ok(())
        };
        for &(offset, part) in parts {
            let part = part.filter(|_| offset.bytes() >= end);
            if let Some((ty, part)) = part {
                pad(&mut body, end, offset, part.abi_align())?;
                body.push((ty, part));
                end = offset.bytes() + part.alloc_size().bytes();
            }
            indices.push(part.map(|_| body.len() - 1));
        }
        pad(&mut body, end, layout.size, align)?;

        let (types, layouts): (Vec<_>, Vec<_>) = body.into_iter().unzip();
        let body = Some(Struct { fields: types.leak(), packed });
        let ty = Type::Named(Box::leak(Box::new(Named { name: self.new_name(&layout.name).leak(), body })));
        let mut offsets = vec![Size::ZERO; layouts.len()];
        let ir = ty.layout_from(&layouts, self.target, &mut offsets)?;
        self.definitions.push(ty);
        let field = |(index, part): (Option<usize>, &(Size, _))| {
            (index, index.map_or(part.0, |index| offsets[index]))
        };
        let align = if packed || layout.align > align { layout.align } else { ir.abi_align() };
        Ok(Lowered { ty, layout: ir, align, fields: indices.into_iter().zip(parts).map(field).collect() })
    }

    /// Two types of one name are told apart as LLVM tells them. A bare number would be no name.
    fn new_name(&mut self, name: &str) -> String {
        let base = if name.bytes().all(|byte| byte.is_ascii_digit()) { "anon" } else { name };
        let uses = self.names.entry(base.into()).and_modify(|uses| *uses += 1).or_default();
        if *uses == 0 { base.into() } else { format!("{base}.{uses}") }
    }
}

impl fmt::Display for Lowering<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for ty in &self.definitions {
            if let Some(body) = ty.as_struct() {
                writeln!(f, "{ty} = type {}", Type::Struct(body))?;
            }
        }
        Ok(())
    }
}
