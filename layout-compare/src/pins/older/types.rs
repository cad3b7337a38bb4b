//! The `[[type]]` tables of versions 1 and 2.

use layout_core::{Align, Size, TargetSet};
use layout_model::limits::C_NESTING;
use layout_model::{Body, Declaration, Grouping, Item, ItemKind, LayoutKind};

use crate::pins::PinError;
use crate::pins::entries::{Definition, Entries, ItemEntry, Node, blank, fields_of, targets_of};
use crate::pins::notation::{scalar_class, word_and_size};
use crate::pins::syntax::{Table, number};

pub(super) fn add<'a>(
    table: &mut Table<'a>,
    all: TargetSet,
    entries: &mut Entries<'a>,
) -> Result<(), PinError> {
    let line = table.line;
    let id = table.text("id")?;
    let targets = targets_of(table, all)?;
    let names = if table.has("names") { table.texts("names")? } else { Vec::new() };
    let names: Vec<String> = names.into_iter().map(String::from).collect();
    let extent = (Size::from_bytes(table.number("size")?), table.align()?);
    let kind_line = table.line_of("kind");
    let node = if table.has("type") {
        let line = table.line_of("type");
        read_type(table.text("type")?, line)?
    } else {
        let grouping = match table.text("kind")? {
            "struct" => Grouping::Struct,
            "union" => Grouping::Union,
            _ => return Err(PinError::damaged(kind_line, "`kind` must be \"struct\" or \"union\"")),
        };
        let fields = fields_of(table, read_type, |name| Some(name.into()))?;
        Node::Record { is_class: false, grouping, extent, asks_alignment: false, fields }
    };
    let is_tagged = match &node {
        Node::Leaf(layout) => matches!(layout.kind, LayoutKind::Enum { .. }),
        node => matches!(node, Node::Record { .. }),
    };
    if let [name, other_names @ ..] = &names[..] {
        let kind = if is_tagged { ItemKind::Type } else { ItemKind::Alias };
        let item = Item {
            path: id.into(),
            other_names: other_names.to_vec(),
            declaration: Declaration::plain(id.into()),
            ..Item::new(kind, name, Body::Type(blank(LayoutKind::Void)))
        };
        entries.items.push(ItemEntry { line, targets, item, node: Some(Node::Defined(id)) });
    }
    let identifiers = if is_tagged { names } else { Vec::new() };
    entries.definitions.push(Definition { line, id, targets, identifiers, node, extent: Some(extent) });
    Ok(())
}

/// A scalar or an id, and then any lengths: `u8[2][16]`.
fn read_type(text: &str, line: usize) -> Result<Node<'_>, PinError> {
    let mut parts = text.split('[');
    let element = parts.next().unwrap_or(text);
    let mut node = scalar(element).unwrap_or(Node::Defined(element));
    let lengths = parts.map(|part| number(part.strip_suffix(']')?)).collect::<Option<Vec<_>>>();
    let lengths = lengths.filter(|lengths| lengths.len() <= C_NESTING);
    let lengths = lengths
        .ok_or_else(|| PinError::damaged(line, format!("`{element}` has a malformed array length")))?;
    for len in lengths.into_iter().rev() {
        node = Node::Array { element: Box::new(node), len, align: None };
    }
    Ok(node)
}

/// These tables give no scalar's alignment, no enum's values and no pointee.
fn scalar(text: &str) -> Option<Node<'static>> {
    let (word, size) = word_and_size(text)?;
    let extent = (size, Align::ONE);
    Some(match word {
        "ptr" => Node::Pointer { extent: Some(extent), is_const: false, may_be_null: false, to: None },
        "enum" => Node::leaf(extent, LayoutKind::Enum { is_signed: false, variants: Vec::new() }),
        _ => Node::leaf(extent, LayoutKind::Scalar(scalar_class(word)?)),
    })
}
