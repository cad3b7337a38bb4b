//! Writes types in the form that the checks read: `layout_check::derived::encoding`.

use layout_check::derived::encoding::{header, record, tag};
use layout_check::derived::mix;
use layout_core::record::{Extent, RecordKind, Repr};
use layout_core::rules::EnumValues;
use layout_core::scalar::Scalar;
use layout_core::{Align, TargetSet};

use crate::collections::Map;
use crate::{Tag, Type, TypeId, TypeKind, Types};

/// One node, with room left for the offsets of the nodes that it holds.
struct Piece {
    bytes: Vec<u8>,
    /// Where each offset goes, and the piece that it is of.
    holds: Vec<(usize, usize)>,
    /// Equal only for equal pieces, with all that they hold.
    id: u64,
    depth: usize,
}

/// Encodes the types of one [`Types`], each once, however many descriptions hold it.
#[derive(Default)]
pub struct Encoder {
    pieces: Vec<Piece>,
    by_type: Vec<Option<usize>>,
}

/// A node of a [`Description`]. Equal types have one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId(u32);

/// One type, in each of its variants.
pub struct Description {
    bytes: Vec<u8>,
    by_id: Map<u64, NodeId>,
    variants: Vec<(TargetSet, NodeId)>,
    depth: usize,
    id: u64,
}

/// A field's node, its name and its type as written.
type RecordField<'a> = (usize, [&'a str; 2]);

impl Encoder {
    /// The id by which the checks know a record.
    pub fn id(&mut self, types: &Types, ty: TypeId) -> u64 {
        let piece = self.piece(types, ty);
        self.pieces[piece].id
    }

    /// It recurses as deep as the type nests.
    fn piece(&mut self, types: &Types, id: TypeId) -> usize {
        if let Some(&Some(known)) = self.by_type.get(id.0) {
            return known;
        }
        let Type { name, kind, .. } = &types[id];
        let piece = match kind {
            TypeKind::Scalar(scalar) => self.scalar(*scalar),
            TypeKind::Atomic(scalar) => self.add(vec![tag::ATOMIC, *scalar as u8], Vec::new()),
            TypeKind::Pointer { is_atomic: false, .. } => self.scalar(Scalar::Pointer),
            TypeKind::Pointer { .. } => self.add(vec![tag::ATOMIC, Scalar::Pointer as u8], Vec::new()),
            TypeKind::Void => self.scalar(Scalar::U8),
            TypeKind::Marker => self.add(vec![tag::MARKER], Vec::new()),
            TypeKind::Slot(index) => self.slot(*index),
            TypeKind::Array { element, len } => {
                let element = self.piece(types, *element);
                self.add([&[tag::ARRAY, 0, 0, 0, 0][..], &len.to_le_bytes()].concat(), vec![(1, element)])
            }
            TypeKind::Record { repr, members, is_enum } => {
                let mut fields = Vec::with_capacity(members.len());
                for member in members {
                    fields.push((self.piece(types, member.ty), [member.name.as_str(), &member.written]));
                }
                self.record(name, *repr, if *is_enum { record::ENUM } else { 0 }, &fields)
            }
            TypeKind::Enum { tag, align, variants } => {
                let (piece, written) = match *tag {
                    Tag::Int(scalar) => (self.scalar(scalar), scalar.name()),
                    Tag::Slot(index) => (self.slot(index), "a C enum"),
                    Tag::C => {
                        let values: Vec<i128> = variants.iter().map(|variant| variant.value).collect();
                        let ranges =
                            EnumValues::new(&values).0.into_iter().flatten().flat_map(i64::to_le_bytes);
                        (self.add([tag::C_ENUM].into_iter().chain(ranges).collect(), Vec::new()), "a C enum")
                    }
                };
                let repr = Repr { align: *align, ..Repr::STRUCT };
                self.record(name, repr, record::ENUM | record::PLAIN_ENUM, &[(piece, ["tag", written])])
            }
        };
        self.by_type.resize(self.by_type.len().max(id.0 + 1), None);
        self.by_type[id.0] = Some(piece);
        piece
    }

    fn scalar(&mut self, scalar: Scalar) -> usize {
        self.add(vec![tag::SCALAR, scalar as u8], Vec::new())
    }

    fn slot(&mut self, index: u32) -> usize {
        self.add([&[tag::SLOT][..], &index.to_le_bytes()].concat(), Vec::new())
    }

    fn record(&mut self, name: &str, repr: Repr, flags: u8, fields: &[RecordField<'_>]) -> usize {
        let exponent = |align: Option<Align>| align.map_or(0, |align| align.log2() as u8 + 1);
        let mut bytes = vec![0; record::FIELDS + 8 * fields.len()];
        bytes[0] = tag::RECORD;
        bytes[record::FLAGS] = flags
            | match repr.kind {
                RecordKind::Struct => 0,
                RecordKind::Union => record::UNION,
                RecordKind::Transparent => record::TRANSPARENT,
            };
        bytes[record::PACK] = exponent(repr.pack);
        bytes[record::ALIGN] = exponent(repr.align);
        put_word(&mut bytes, record::COUNT, fields.len());
        push_text(&mut bytes, name);
        let mut holds = Vec::with_capacity(fields.len());
        for (piece, texts) in fields {
            let entry = record::FIELDS + 8 * holds.len();
            let start = bytes.len();
            put_word(&mut bytes, entry + 4, start);
            texts.iter().for_each(|text| push_text(&mut bytes, text));
            holds.push((entry, *piece));
        }
        let index = self.add(bytes, holds);
        let Piece { bytes, id, .. } = &mut self.pieces[index];
        bytes[record::ID..record::ID + 8].copy_from_slice(&id.to_le_bytes());
        index
    }

    fn add(&mut self, bytes: Vec<u8>, holds: Vec<(usize, usize)>) -> usize {
        let mut id = hash(&bytes);
        let mut depth = 1;
        for &(_, piece) in &holds {
            id = mix(id, self.pieces[piece].id);
            depth = depth.max(self.pieces[piece].depth + 1);
        }
        self.pieces.push(Piece { bytes, holds, id, depth });
        self.pieces.len() - 1
    }
}

impl Default for Description {
    fn default() -> Self {
        Self { bytes: vec![0; header::LEN], by_id: Map::default(), variants: Vec::new(), depth: 1, id: 0 }
    }
}

impl Description {
    /// Adds a type and all that it holds.
    pub fn node(&mut self, encoder: &mut Encoder, types: &Types, ty: TypeId) -> NodeId {
        let piece = encoder.piece(types, ty);
        self.depth = self.depth.max(encoder.pieces[piece].depth);
        self.copy(encoder, piece)
    }

    /// Adds a node that stands for the first of the slots that come with the description.
    pub fn slot(&mut self) -> NodeId {
        let mut encoder = Encoder::default();
        let piece = encoder.slot(0);
        self.copy(&encoder, piece)
    }

    /// Adds a node that says why nothing is known, and what to do about it.
    pub fn refusal(&mut self, cause: &str) -> NodeId {
        let mut encoder = Encoder::default();
        let mut bytes = vec![tag::REFUSED];
        push_text(&mut bytes, cause);
        let piece = encoder.add(bytes, Vec::new());
        self.copy(&encoder, piece)
    }

    fn copy(&mut self, encoder: &Encoder, piece: usize) -> NodeId {
        let Piece { bytes, holds, id, .. } = &encoder.pieces[piece];
        if let Some(&known) = self.by_id.get(id) {
            return known;
        }
        let start = self.bytes.len();
        self.bytes.extend_from_slice(bytes);
        self.by_id.insert(*id, NodeId(start as u32));
        self.id = mix(self.id, *id);
        for &(at, held) in holds {
            let NodeId(held) = self.copy(encoder, held);
            put_word(&mut self.bytes, start + at, held as usize);
        }
        NodeId(start as u32)
    }

    /// Says that these targets define the type as `node`.
    pub fn define(&mut self, targets: TargetSet, node: NodeId) {
        match self.variants.iter_mut().find(|(_, earlier)| *earlier == node) {
            Some((earlier, _)) => *earlier |= targets,
            None => self.variants.push((targets, node)),
        }
    }

    /// `storage` has the bits that `header::STORAGE` describes. `salt` tells apart descriptions
    /// whose slots are written differently.
    pub fn finish(
        mut self,
        NodeId(here): NodeId,
        extent: Extent,
        storage: u16,
        is_never_zero: bool,
        salt: u64,
    ) -> Vec<u8> {
        let variants = self.bytes.len();
        for (targets, NodeId(node)) in &self.variants {
            self.bytes.extend_from_slice(&targets.to_bytes());
            self.bytes.extend_from_slice(&node.to_le_bytes());
        }
        let bytes = &mut self.bytes;
        put_word(bytes, header::HERE, here as usize);
        bytes[header::SIZE..header::SIZE + 8].copy_from_slice(&extent.size.bytes().to_le_bytes());
        bytes[header::ALIGN] = extent.align.log2() as u8;
        bytes[header::DEPTH] = self.depth.min(u8::MAX.into()) as u8;
        bytes[header::NEVER_ZERO] = is_never_zero.into();
        bytes[header::STORAGE..header::STORAGE + 2].copy_from_slice(&storage.to_le_bytes());
        put_word(bytes, header::VARIANTS, variants);
        let id = mix(mix(self.id, salt), hash(&bytes[variants..]));
        bytes[header::ID..header::ID + 8].copy_from_slice(&id.to_le_bytes());
        self.bytes
    }
}

fn put_word(bytes: &mut [u8], at: usize, word: usize) {
    [bytes[at], bytes[at + 1], bytes[at + 2], bytes[at + 3]] = (word as u32).to_le_bytes();
}

/// A longer text than two bytes can count is cut short.
fn push_text(bytes: &mut Vec<u8>, text: &str) {
    let mut len = text.len().min(u16::MAX.into());
    while !text.is_char_boundary(len) {
        len -= 1;
    }
    bytes.extend_from_slice(&(len as u16).to_le_bytes());
    bytes.extend_from_slice(&text.as_bytes()[..len]);
}

fn hash(bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks();
    let rest = rest.iter().fold(bytes.len() as u64, |word, &byte| word << 8 | u64::from(byte));
    words.iter().fold(mix(0, rest), |state, word| mix(state, u64::from_le_bytes(*word)))
}
