//! Builds a record's shape, and confirms the engine against rustc on the way.
//!
//! This is the only loop that every derived type runs, so it makes as few calls as it can.

use super::encoding::{
    self, CONDITIONAL, FIRST_SCALAR, GENERIC, LISTED_HINT, NO_HINT, REPR_BITS, TRANSPARENT, UNION,
};
use super::facts::{self, DOUBTFUL, INHERITED, NEVER_ZERO, PADDED, PENDING, Proofs, UNDEFINED, UNNAMED};
use super::shape::{Kind, MIX_FACTOR, Record};
use super::{Claim, Hint, Shape, this_build, verdict};
use crate::record::{RecordBuilder, Repr, Role};
use crate::scalar::Scalar;

/// The shape of `T`, checked against rustc, the C ABI and its claims.
pub const fn record<T>(
    head: u64,
    text: &'static str,
    codes: &'static [u8],
    fields: &'static [&'static Shape],
    offsets: &'static [usize],
    hints: &'static [Hint],
    claims: &'static [Claim],
) -> Shape {
    let mut shape = describe(Record { head, text, codes, fields, offsets, hints, claims });
    if shape.extent.size.0 != size_of::<T>() as u64 || shape.extent.align.0 != align_of::<T>() as u64 {
        shape.extent = this_build::real_extent::<T>();
        shape.flags |= UNDEFINED;
    }
    if head & GENERIC == 0 {
        verdict::judge(&mut shape);
    } else if !claims.is_empty() {
        shape.flags |= PENDING;
    }
    shape
}

/// The shape of a record that rustc cannot be asked about: an enum's variant, or a struct as it is
/// defined for another target.
pub const fn modelled_record(
    head: u64,
    text: &'static str,
    codes: &'static [u8],
    fields: &'static [&'static Shape],
    hints: &'static [Hint],
) -> Shape {
    describe(Record { head, text, codes, fields, offsets: &[], hints, claims: &[] })
}

/// Checks claims made of a type away from its definition.
pub const fn asserted(
    shape: &'static Shape,
    hint: &'static Hint,
    name: &'static str,
    claims: &'static [Claim],
) -> Shape {
    let kind = Kind::Asserted(shape, hint, name, claims);
    let mut asserted =
        Shape { kind, proofs: Proofs::NONE, flags: shape.flags | DOUBTFUL, fault: 0, ..*shape };
    verdict::judge(&mut asserted);
    asserted
}

const fn describe(record: Record) -> Shape {
    let head = record.head;
    let repr = if head & REPR_BITS == 0 { Repr::STRUCT } else { encoding::decode_repr(head) };
    let mut builder = RecordBuilder::new(&this_build::RUSTC.records, repr);
    let (mut identical, mut compatible) = (facts::SAME_RECORDS, facts::SAME_RECORDS);
    let mut flags = if head & CONDITIONAL == 0 { 0 } else { DOUBTFUL };
    let (mut id, mut depth) = (head, 0);
    // The bytes that fields fill; in a union, that every field fills.
    let mut filled = if head & UNION == 0 { 0 } else { u64::MAX };

    let (mut fields, mut codes, mut offsets) = (record.fields, record.codes, record.offsets);
    while let [field, later_fields @ ..] = fields
        && let [code, later_codes @ ..] = codes
    {
        (fields, codes) = (later_fields, later_codes);
        let field = *field;
        let placement = builder.push(&field.extent);
        if let [offset, later_offsets @ ..] = offsets {
            offsets = later_offsets;
            // rustc may put a transparent struct's empty fields anywhere.
            if *offset as u64 != placement.offset.0 && (head & TRANSPARENT == 0 || placement.size.0 > 0) {
                flags |= UNDEFINED;
            }
        }
        if head & UNION != 0 {
            if placement.size.0 < filled {
                filled = placement.size.0;
            }
        } else if placement.offset.0 == filled {
            filled += placement.size.0;
        } else {
            flags |= PADDED | HAS_GAP;
        }

        identical &= field.proofs.identical;
        compatible &= field.proofs.compatible;
        flags |= field.flags & INHERITED;
        if *code != field.code {
            let (proofs, doubt) = narrow(field, *code);
            identical &= proofs.identical;
            compatible &= proofs.compatible;
            flags |= doubt;
        }
        if field.depth > depth {
            depth = field.depth;
        }
        id = (((id ^ field.id) as u128 * MIX_FACTOR) >> 32) as u64;
    }

    let Ok(extent) = builder.finish() else { return Shape::too_large() };
    let size = extent.size.0;
    if filled != size {
        flags |= PADDED | HAS_GAP;
    }
    if flags & HAS_GAP != 0 {
        compatible = identical;
    }
    let mut allowed = facts::ALL_RULES;
    if head & REPR_BITS & !(UNION | TRANSPARENT) != 0 || (size == 0 && !matches!(extent.role, Role::Marker)) {
        allowed = facts::WITHOUT_QUIRKS;
    }
    if size >= facts::FITS_EVERYWHERE {
        allowed &= facts::with_room_for(size, 0);
    }
    flags &= INHERITED;
    if head & TRANSPARENT != 0 {
        flags |= niche_of(record.fields);
    }
    let proofs = Proofs { identical: identical & allowed, compatible: compatible & allowed };
    let depth = depth + (depth < u16::MAX) as u16;
    Shape { kind: Kind::Record(record), extent, proofs, flags, code: NO_HINT, depth, id, fault: 0 }
}

/// While a record is described: it has padding of its own. No shape keeps this flag.
const HAS_GAP: u8 = 1 << 7;

/// What is left of a field's proofs, and whether it is in doubt, given how its type is written.
const fn narrow(field: &Shape, code: u8) -> (Proofs, u8) {
    let is_unnamed = field.flags & UNNAMED != 0;
    match code {
        NO_HINT => (Proofs::ALL, if is_unnamed { DOUBTFUL } else { 0 }),
        LISTED_HINT => (Proofs::NONE, DOUBTFUL),
        encoding::LITERAL => (Proofs::ALL, 0),
        _ if !is_unnamed => (Proofs::ALL, 0),
        _ => {
            let written = (code - FIRST_SCALAR) as usize;
            let actual = Scalar::ALL[(field.code - FIRST_SCALAR) as usize];
            let agrees = super::node::can_stand_for(Scalar::ALL[written], actual);
            (facts::SCALARS[written], if agrees { 0 } else { DOUBTFUL })
        }
    }
}

const fn niche_of(mut fields: &[&Shape]) -> u8 {
    let mut flags = 0;
    while let [field, rest @ ..] = fields {
        flags |= field.flags & NEVER_ZERO;
        fields = rest;
    }
    flags
}
