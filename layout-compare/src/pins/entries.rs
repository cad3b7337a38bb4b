//! What a pin file of any version says, before its types are put together for each target.

use std::sync::Arc;

use layout_core::{Align, Bits, Size, Target, TargetSet};
use layout_model::collections::sort_by_key;
use layout_model::{BitField, Grouping, Item, Layout, LayoutKind, Signature};

use super::PinError;
use super::syntax::Table;

/// A type as it is written.
#[derive(Clone)]
pub(super) enum Node<'a> {
    /// It has no parts, and is the same on every target.
    Leaf(Arc<Layout>),
    /// The definition with this id.
    Defined(&'a str),
    /// With no size, it has the target's. With no pointee, that is not recorded.
    Pointer { extent: Option<(Size, Align)>, is_const: bool, may_be_null: bool, to: Option<Box<Node<'a>>> },
    /// With no alignment, it has its element's.
    Array { element: Box<Node<'a>>, len: u64, align: Option<Align> },
    Record {
        grouping: Grouping,
        extent: (Size, Align),
        asks_alignment: bool,
        is_class: bool,
        fields: Vec<FieldNode<'a>>,
    },
    /// Its parameters and then its result take the places of those in `outline`.
    Function { outline: Signature, parts: Vec<Node<'a>> },
}

#[derive(Clone)]
pub(super) struct FieldNode<'a> {
    pub line: usize,
    pub name: String,
    pub written: &'a str,
    pub offset: u64,
    pub bits: Option<BitField>,
    pub node: Node<'a>,
}

/// A type that others refer to by its id.
pub(super) struct Definition<'a> {
    pub line: usize,
    pub id: &'a str,
    pub targets: TargetSet,
    pub identifiers: Vec<String>,
    pub node: Node<'a>,
    /// The size that `node` must have, and the alignment that replaces its own.
    pub extent: Option<(Size, Align)>,
}

pub(super) struct ItemEntry<'a> {
    pub line: usize,
    pub targets: TargetSet,
    /// The layout in its body is yet to be that of `node`.
    pub item: Item,
    pub node: Option<Node<'a>>,
}

#[derive(Default)]
pub(super) struct Entries<'a> {
    pub definitions: Vec<Definition<'a>>,
    pub items: Vec<ItemEntry<'a>>,
}

impl Node<'_> {
    pub fn leaf(extent: (Size, Align), kind: LayoutKind) -> Self {
        Self::Leaf(Arc::new(Layout::new("", extent.0, extent.1, kind)))
    }

    pub fn bare(kind: LayoutKind) -> Self {
        Self::Leaf(blank(kind))
    }
}

pub(super) fn blank(kind: LayoutKind) -> Arc<Layout> {
    Arc::new(Layout::bare(kind))
}

/// A signature that is yet to be given its parameters and its result.
pub(super) fn outline(convention: String) -> Signature {
    Signature {
        convention,
        parameters: Vec::new(),
        result: blank(LayoutKind::Void),
        is_variadic: false,
        has_prototype: true,
        never_returns: false,
        unmeasured_flag: None,
    }
}

/// A bit-field, given the byte that has its first bit.
pub(super) fn bit_field(offset: u64, bit: u64, width: u64) -> Option<BitField> {
    let is_valid = bit < 8 && width > 0 && offset < 1 << 60;
    is_valid.then(|| BitField { offset: Bits::new(8 * offset + bit), width: Bits::new(width) })
}

/// A table's `targets`, which are all of the file's if it has none.
pub(super) fn targets_of(table: &mut Table<'_>, all: TargetSet) -> Result<TargetSet, PinError> {
    if !table.has("targets") {
        return Ok(all);
    }
    let line = table.line_of("targets");
    let mut targets = TargetSet::NONE;
    for triple in table.texts("targets")? {
        let known = Target::find(triple).ok().filter(|target| all.contains(target));
        let unknown = || PinError::damaged(line, format!("`{triple}` is not among the file's targets"));
        targets |= TargetSet::of(known.ok_or_else(unknown)?);
    }
    if targets.is_empty() { Err(PinError::damaged(line, "`targets` is empty")) } else { Ok(targets) }
}

/// A record's `fields`, in order of offset. `node` reads a `type`, and `name` a name.
pub(super) fn fields_of<'a>(
    table: &mut Table<'a>,
    node: fn(&'a str, usize) -> Result<Node<'a>, PinError>,
    name: fn(&str) -> Option<String>,
) -> Result<Vec<FieldNode<'a>>, PinError> {
    let mut fields = Vec::new();
    for mut table in table.tables("fields")? {
        let line = table.line_of("type");
        let written = table.text("type")?;
        let offset = table.number("offset")?;
        let name = name(table.optional_text("name")?.unwrap_or_default());
        let name = name.ok_or_else(|| PinError::damaged(line, "`name` is malformed"))?;
        let mut bits = None;
        if table.has("width") {
            bits = bit_field(offset, table.number("bit")?, table.number("width")?);
            if bits.is_none() || name.is_empty() {
                return Err(PinError::damaged(
                    line,
                    "a bit-field needs a name, a `bit` below 8 and a `width` above 0",
                ));
            }
        }
        table.finish()?;
        fields.push(FieldNode { line, name, written, offset, bits, node: node(written, line)? });
    }
    // A formatter may have sorted them by name.
    sort_by_key(&mut fields, |field| field.offset);
    Ok(fields)
}
