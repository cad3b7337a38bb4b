//! The comparison for layouts built at run time.

use std::collections::BTreeMap;

use crate::limits;
use crate::{Field, Layout, LayoutKind};
use layout_check::compare::{
    Finding, Graph, Kind, Member, NONE, Node, Remembered, Room, Verdict, all_findings,
};
use layout_core::record::RecordKind;
use layout_core::scalar::ScalarKind;

impl Layout {
    /// The kind of a type that has no parts.
    pub fn leaf_kind(&self) -> Option<Kind> {
        let is_rusts_float = self.name != "long double" && matches!(self.size.bytes(), 4 | 8);
        Some(match self.kind {
            LayoutKind::Scalar(ScalarKind::Float) if !is_rusts_float => Kind::OtherFloat,
            LayoutKind::Scalar(kind) => Kind::scalar(kind),
            LayoutKind::Enum { .. } => Kind::Enum,
            LayoutKind::Marker => Kind::Marker,
            LayoutKind::Opaque => Kind::Opaque,
            LayoutKind::Array { .. } | LayoutKind::Record { .. } => return None,
        })
    }
}

/// Layouts as a [`Graph`], each listed once.
#[derive(Default)]
pub struct Flattened<'a> {
    pub nodes: Vec<Node<'a>>,
    pub members: Vec<Member<'a>>,
    /// The field that each member was made from. The tag of an over-aligned enum has none, nor do
    /// the halves of a complex number.
    pub fields: Vec<Option<&'a Field>>,
    by_address: BTreeMap<usize, usize>,
}

impl<'a> Flattened<'a> {
    pub fn graph(&self) -> Graph<'_> {
        Graph { nodes: &self.nodes, members: &self.members }
    }

    /// The index of this layout's node. It recurses as deep as the layout nests.
    pub fn add(&mut self, layout: &'a Layout) -> usize {
        let address = core::ptr::from_ref(layout).addr();
        if let Some(&index) = self.by_address.get(&address) {
            return index;
        }
        let name = layout.name.as_str();
        let size = layout.size.bytes();
        let align = layout.align.bytes();
        let kind = match &layout.kind {
            LayoutKind::Array { element, len } => Kind::Array { element: self.add(element), len: *len },
            LayoutKind::Enum { tag_size, .. } if *tag_size != layout.size => {
                self.members.push(Member::new("0", 0, tag_size.bytes(), self.nodes.len()));
                self.fields.push(None);
                self.nodes.push(Node { name, size: tag_size.bytes(), align, kind: Kind::Enum });
                Kind::Struct { first: self.members.len() - 1, count: 1 }
            }
            LayoutKind::Record { kind, fields } => {
                // An unnamed bit-field is padding.
                let fields = fields.iter().filter(|field| !(field.name.is_empty() && field.bits.is_some()));
                let typed: Vec<_> = fields.map(|field| (field, self.add(&field.layout))).collect();
                let first = self.members.len();
                let count = typed.len();
                for (field, mut node) in typed {
                    if let Some(bits) = field.bits {
                        self.nodes.push(self.nodes[node].bit_field(bits.offset.get() % 8, bits.width.get()));
                        node = self.nodes.len() - 1;
                    }
                    let member = Member::new(&field.name, field.offset.bytes(), field.size.bytes(), node);
                    self.members.push(Member { bit_field: field.bits.is_some(), ..member });
                    self.fields.push(Some(field));
                }
                match kind {
                    RecordKind::Union => Kind::Union { first, count },
                    _ => Kind::Struct { first, count },
                }
            }
            LayoutKind::Opaque => self.number_that_rust_lacks(name, size, align),
            _ => layout.leaf_kind().unwrap_or(Kind::Opaque),
        };
        self.nodes.push(Node { name, size, align, kind });
        self.by_address.insert(address, self.nodes.len() - 1);
        self.nodes.len() - 1
    }

    /// A `_BitInt` is an integer and a `_Complex` two numbers. `name` is clang's, with no typedefs.
    fn number_that_rust_lacks(&mut self, name: &'a str, size: u64, align: u64) -> Kind {
        let integer = if name.contains("unsigned") { Kind::Unsigned } else { Kind::Signed };
        let kind = match name.strip_prefix("_Complex ") {
            Some("float" | "double") => Kind::Float,
            Some("long double") => Kind::OtherFloat,
            Some(_) => Kind::Opaque,
            None if name.trim_start_matches("unsigned ").starts_with("_BitInt(") => return integer,
            None => return Kind::Opaque,
        };
        let half = size / 2;
        let first = self.members.len();
        for (part, offset) in [("re", 0), ("im", half)] {
            self.members.push(Member::new(part, offset, half, self.nodes.len()));
            self.fields.push(None);
        }
        self.nodes.push(Node { name, size: half, align, kind });
        Kind::Struct { first, count: 2 }
    }
}

/// Compares any number of types of two graphs, and each nested pair only once.
pub struct Workspace<'a> {
    rust: Graph<'a>,
    c: Graph<'a>,
    partners: Vec<usize>,
    memo: Vec<Remembered>,
    findings: Vec<Verdict>,
}

impl<'a> Workspace<'a> {
    pub fn new(rust: Graph<'a>, c: Graph<'a>) -> Self {
        let members = rust.members.len() + 3 * c.members.len();
        let widest = |graph: &Graph| {
            graph.nodes.iter().map(Node::members).map(|(first, end)| end - first).max().unwrap_or(0)
        };
        Self {
            rust,
            c,
            partners: vec![NONE; members + layout_check::limits::PINS_COMPARE_MEMBERS],
            memo: vec![None; 7 * rust.nodes.len() + c.nodes.len() + 1],
            // One for each Rust member, two for each C member, and three for the whole.
            findings: vec![None; widest(&rust) + 2 * widest(&c) + 3],
        }
    }

    /// Every difference between two types: the first cause, what follows from it, then warnings.
    pub fn compare(&mut self, rust_type: usize, c_type: usize) -> Vec<Finding> {
        let room = Room {
            partners: &mut self.partners,
            memo: &mut self.memo,
            findings: &mut self.findings,
            max_depth: limits::CHECK_COMPARE_CALLS,
            steps: limits::CHECK_COMPARE_STEPS,
        };
        let mut found: Vec<_> = all_findings((self.rust, rust_type), (self.c, c_type), room).collect();
        found.sort_by_key(Finding::rank);
        found
    }
}
