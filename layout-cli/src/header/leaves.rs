//! A constant of a record type, read scalar by scalar: clang evaluates nothing larger.

use std::sync::Arc;

use layout_core::Endian;
use layout_model::{Grouping, Layout, LayoutKind, Value};

use super::clang::Evaluated;
use crate::limits::C_CONSTANT_PARTS;

pub struct Leaves {
    layout: Arc<Layout>,
    all: Vec<Leaf>,
}

#[derive(Clone, Default)]
struct Leaf {
    /// `.a.b[1]`
    path: String,
    /// In bits, in allocation order.
    offset: u64,
    width: u64,
    is_pointer: bool,
    /// Each union around it, and which member of that it is in. Only one member can be read.
    alternatives: Vec<(usize, usize)>,
}

impl Leaves {
    /// `None` past the limit.
    pub fn of(layout: Arc<Layout>) -> Option<Self> {
        let mut all = Vec::new();
        let mut pending = vec![(Leaf::default(), &*layout)];
        let mut parts = 0;
        while let Some((leaf, own)) = pending.pop() {
            parts += 1;
            match &own.kind {
                _ if own.size.bytes() == 0 => {}
                LayoutKind::Array { element, len } => {
                    for index in (0..*len).take(C_CONSTANT_PARTS) {
                        let path = format!("{}[{index}]", leaf.path);
                        let offset = leaf.offset + 8 * index * element.size.bytes();
                        pending.push((Leaf { path, offset, ..leaf.clone() }, element));
                    }
                }
                LayoutKind::Record { grouping: Grouping::Complex, .. } => return None,
                LayoutKind::Record { fields, .. } => {
                    for (index, field) in fields.iter().enumerate() {
                        let mut inner = leaf.clone();
                        inner.path +=
                            &if field.name.is_empty() { String::new() } else { format!(".{}", field.name) };
                        inner.offset += field.bits.map_or(8 * field.offset.bytes(), |bits| bits.offset.get());
                        inner.width = field.bits.map_or(0, |bits| bits.width.get());
                        inner.alternatives.extend(own.is_union().then_some((parts, index)));
                        pending.push((inner, &field.layout));
                    }
                }
                _ if own.size.bytes() > 8 => return None,
                kind => {
                    let width = if leaf.width > 0 { leaf.width } else { 8 * own.size.bytes() };
                    all.push(Leaf { width, is_pointer: matches!(kind, LayoutKind::Pointer(_)), ..leaf });
                }
            }
            if parts + pending.len() > C_CONSTANT_PARTS || layout.size.bytes() > 8 * C_CONSTANT_PARTS as u64 {
                return None;
            }
        }
        Some(Self { layout, all })
    }

    pub fn expressions(&self, whole: &str) -> impl Iterator<Item = String> {
        let cast = |leaf: &Leaf| if leaf.is_pointer { "(__UINTPTR_TYPE__)" } else { "" };
        self.all.iter().map(move |leaf| format!("{}{whole}{}", cast(leaf), leaf.path))
    }

    /// `None` if one of the expressions has no value, unless another member of a union has one.
    pub fn value(&self, values: impl Iterator<Item = Option<Evaluated>>, endian: Endian) -> Option<Value> {
        let (known, unknown): (Vec<_>, Vec<_>) =
            self.all.iter().zip(values).partition(|(_, value)| value.is_some());
        let live: rustc_hash::FxHashMap<_, _> =
            known.iter().flat_map(|(leaf, _)| leaf.alternatives.iter().copied()).collect();
        let is_dead = |leaf: &Leaf| {
            leaf.alternatives.iter().any(|(union, own)| live.get(union).is_some_and(|it| it != own))
        };
        if !unknown.iter().all(|(leaf, _)| is_dead(leaf)) {
            return None;
        }
        let mut bytes = vec![0; self.layout.size.bytes() as usize];
        for (leaf, value) in known {
            let bits = match value? {
                Evaluated::Integer(bits) => bits,
                Evaluated::Float(value) if leaf.width == 32 => (value as f32).to_bits().into(),
                Evaluated::Float(value) => Some(value.to_bits()).filter(|_| leaf.width == 64)?,
            };
            for bit in (0..leaf.width).filter(|bit| bits >> bit & 1 == 1) {
                let at = leaf.offset + if endian == Endian::Big { leaf.width - 1 - bit } else { bit };
                *bytes.get_mut(at as usize / 8)? |=
                    if endian == Endian::Big { 0x80 >> (at % 8) } else { 1 << (at % 8) };
            }
        }
        Some(Value::of_bytes(bytes, &self.layout, endian))
    }
}
