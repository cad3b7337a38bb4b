//! Puts one target's types together, and checks all that the comparison relies on.

use std::sync::Arc;

use layout_core::{Align, Size, Target};
use layout_model::collections::Map;
use layout_model::limits::C_NESTING;
use layout_model::{Abi, Body, Field, Interface, Layout, LayoutKind, Linkage, PointeeId, Pointer, Signature};

use super::PinError;
use super::entries::{Definition, Entries, FieldNode, Node};

/// No type has so many bytes, so that sums of sizes and counts of bits fit a `u64`.
const SIZE_BOUND: u64 = 1 << 61;

/// A layout, and how many types deep it nests by value.
type Built = (Arc<Layout>, usize);

struct Builder<'e, 'a> {
    abi: Abi,
    definitions: Map<&'a str, (&'e Definition<'a>, Option<Built>)>,
    /// Each pointee, with the line that has it. It is built after what points to it.
    pointees: Vec<(&'e Node<'a>, usize)>,
    pointee_ids: Map<&'a str, PointeeId>,
}

pub(super) fn interface(entries: &Entries<'_>, target: &'static Target) -> Result<Interface, PinError> {
    let mut builder = Builder {
        abi: Abi::of(target),
        definitions: Map::default(),
        pointees: Vec::new(),
        pointee_ids: Map::default(),
    };
    let definitions = || entries.definitions.iter().filter(|definition| definition.targets.contains(target));
    for definition in definitions() {
        if builder.definitions.insert(definition.id, (definition, None)).is_some() {
            return Err(PinError::damaged(
                definition.line,
                format!("`{}` is pinned twice for {target}", definition.id),
            ));
        }
    }
    for definition in definitions() {
        builder.define_with_parts(definition)?;
    }

    let mut interface = Interface::default();
    for entry in entries.items.iter().filter(|entry| entry.targets.contains(target)) {
        let mut item = entry.item.clone();
        if let (Some(layout), Some(node)) = (item.layout_mut(), &entry.node) {
            *layout = builder.build(node, entry.line)?.0;
        }
        let is_function = |layout: &Layout| layout.signature().is_some() || layout.unresolved().is_some();
        if matches!(&item.body, Body::Function { layout, .. } if !is_function(layout)) {
            return Err(PinError::damaged(
                entry.line,
                format!("the type of `{}` is no function's", item.name),
            ));
        }
        if let Body::Function { linkage, .. } | Body::Static { linkage, .. } = &mut item.body
            && *linkage == Linkage::Import(String::new())
        {
            *linkage = Linkage::Import(builder.abi.decorated(&item.name, "C"));
        }
        interface.items.push(item);
    }
    while let Some(&(node, line)) = builder.pointees.get(interface.pointees.len()) {
        interface.pointees.push(builder.build(node, line)?.0);
    }
    Ok(interface)
}

impl<'e, 'a> Builder<'e, 'a> {
    /// The definition with this id, which `line` refers to, and its layout once that is built.
    fn defined(&self, id: &str, line: usize) -> Result<(&'e Definition<'a>, Option<Built>), PinError> {
        let no_entry = || PinError::damaged(line, format!("`{id}` has no entry for {}", self.abi.target));
        self.definitions.get(id).cloned().ok_or_else(no_entry)
    }

    /// Builds the definitions that `outer` holds, innermost first, and then `outer`. It does not recurse,
    /// so that the deepest type that is allowed fits a small stack.
    fn define_with_parts(&mut self, outer: &'e Definition<'a>) -> Result<(), PinError> {
        let mut waiting = Vec::new();
        let mut next = Some((outer.id, outer.line));
        loop {
            if let Some((id, line)) = next
                && let (definition, None) = self.defined(id, line)?
            {
                if waiting.len() > C_NESTING {
                    return Err(too_deep(definition));
                }
                let mut held = Vec::new();
                list_held(&definition.node, definition.line, &mut held);
                waiting.push((definition, held.into_iter()));
            }
            let Some((definition, held)) = waiting.last_mut() else { return Ok(()) };
            next = held.next();
            if next.is_none() {
                self.define(definition)?;
                waiting.pop();
            }
        }
    }

    /// What it holds has been built.
    fn define(&mut self, definition: &'e Definition<'a>) -> Result<(), PinError> {
        let Definition { id, line, .. } = *definition;
        let (mut layout, height) = self.build(&definition.node, line)?;
        let height = height + usize::from(matches!(definition.node, Node::Defined(_)));
        if height > C_NESTING {
            return Err(too_deep(definition));
        }
        let own = Arc::make_mut(&mut layout);
        if let Some((size, align)) = definition.extent {
            if size != own.size {
                return Err(PinError::damaged(
                    line,
                    format!("the type of `{id}` has {} bytes, and not {size}", own.size),
                ));
            }
            own.align = align;
        }
        own.name = id.into();
        own.identifiers.clone_from(&definition.identifiers);
        self.definitions.insert(id, (definition, Some((layout, height))));
        Ok(())
    }

    /// The definitions that `node` holds have been built.
    fn build(&mut self, node: &'e Node<'a>, line: usize) -> Result<Built, PinError> {
        let (layout, height) = match node {
            Node::Leaf(layout) => return Ok((layout.clone(), 0)),
            Node::Defined(id) => {
                let (definition, built) = self.defined(id, line)?;
                return built.ok_or_else(|| too_deep(definition));
            }
            &Node::Pointer { extent, is_const, may_be_null, ref to } => {
                (self.pointer(extent, is_const, may_be_null, to.as_deref(), line), 0)
            }
            Node::Array { element, len, align } => {
                let (element, height) = self.build(element, line)?;
                let size = element.size.bytes().checked_mul(*len).filter(|&size| size < SIZE_BOUND);
                let size = size.ok_or_else(|| PinError::damaged(line, "this array is too large"))?;
                let align = align.unwrap_or(element.align);
                (
                    Layout::new("", Size::from_bytes(size), align, LayoutKind::Array { element, len: *len }),
                    height + 1,
                )
            }
            Node::Record { grouping, extent: (size, align), asks_alignment, is_class, fields } => {
                let (fields, height) = self.fields(fields, *size)?;
                let kind = LayoutKind::Record { grouping: *grouping, fields, is_enum: false };
                (
                    Layout {
                        asks_alignment: *asks_alignment,
                        is_class: *is_class,
                        ..Layout::new("", *size, *align, kind)
                    },
                    height,
                )
            }
            Node::Function { outline, parts } => self.function(outline, parts, line)?,
        };
        Ok((Arc::new(layout), height))
    }

    fn pointer(
        &mut self,
        extent: Option<(Size, Align)>,
        is_const: bool,
        may_be_null: bool,
        to: Option<&'e Node<'a>>,
        line: usize,
    ) -> Layout {
        let word = self.abi.word;
        let (size, align) =
            extent.unwrap_or((Size::from_bytes(word), Align::from_bytes(word).unwrap_or(Align::ONE)));
        let Some(node) = to else {
            return Layout::new("", size, align, LayoutKind::Pointer(Pointer::TO_UNKNOWN));
        };
        let next = PointeeId(self.pointees.len());
        let to =
            if let Node::Defined(id) = node { *self.pointee_ids.entry(id).or_insert(next) } else { next };
        if to == next {
            self.pointees.push((node, line));
        }
        Layout::new(
            "",
            size,
            align,
            LayoutKind::Pointer(Pointer { may_be_null, ..Pointer::new(to, is_const) }),
        )
    }

    /// The fields of a record of this size, and how deep that nests.
    fn fields(&mut self, nodes: &'e [FieldNode<'a>], size: Size) -> Result<(Vec<Field>, usize), PinError> {
        let mut fields = Vec::with_capacity(nodes.len());
        let mut height = 0;
        for node in nodes {
            let (layout, below) = self.build(&node.node, node.line)?;
            height = height.max(below + 1);
            let mut field = Field::new(&node.name, Size::from_bytes(node.offset), layout);
            field.written = node.written.into();
            if let Some(bits) = node.bits {
                field = field.with_bits(bits);
            }
            if field.end() > size.bytes() {
                let cause =
                    format!("`{}` ends at byte {}, but its record has {size} bytes", node.name, field.end());
                return Err(PinError::damaged(node.line, cause));
            }
            fields.push(field);
        }
        Ok((fields, height))
    }

    fn function(
        &mut self,
        outline: &Signature,
        parts: &'e [Node<'a>],
        line: usize,
    ) -> Result<(Layout, usize), PinError> {
        let mut signature = outline.clone();
        let mut height = 0;
        for part in parts {
            let (layout, below) = self.build(part, line)?;
            // A signature adds no level to a record that is passed, unless it is in another signature.
            height = height.max(below + usize::from(layout.signature().is_some()));
            signature.parameters.push(layout);
        }
        signature.result = signature.parameters.pop().unwrap_or(signature.result);
        Ok((Layout::bare(LayoutKind::Function(signature)), height))
    }
}

/// Lists the ids that `node` holds by value, each with its line.
fn list_held<'a>(node: &Node<'a>, line: usize, held: &mut Vec<(&'a str, usize)>) {
    match node {
        Node::Leaf(_) | Node::Pointer { .. } => {}
        Node::Defined(id) => held.push((id, line)),
        Node::Array { element, .. } => list_held(element, line, held),
        Node::Record { fields, .. } => fields.iter().for_each(|it| list_held(&it.node, it.line, held)),
        Node::Function { parts, .. } => parts.iter().for_each(|part| list_held(part, line, held)),
    }
}

fn too_deep(definition: &Definition<'_>) -> PinError {
    let cause = format!("`{}` holds itself, or nests over {C_NESTING} deep", definition.id);
    PinError::damaged(definition.line, cause)
}
