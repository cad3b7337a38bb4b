//! Builds a record's shape, and confirms the engine against rustc on the way.
//!
//! Most derived types run this loop and no other, so it makes as few calls as it can.

use super::encoding::{
    self, CONDITIONAL, FIRST_SCALAR, GENERIC, LISTED_HINT, NO_HINT, TRANSPARENT, UNION, UNUSUAL,
};
use super::facts::{
    self, DOUBTFUL, Flags, INHERITED, NEVER_ZERO, PADDED, PENDING, Proofs, UNDEFINED, UNNAMED,
};
use super::shape::{Kind, Record, mix};
use super::{Claim, Hint, Shape, this_build, tight, verdict};
use layout_core::record::{Extent, RecordBuilder, Repr, Role};
use layout_core::scalar::Scalar;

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
    checked::<T>(Record { head, text, codes, fields, sizes: &[], offsets, hints, claims })
}

pub(super) const fn checked<T>(record: Record) -> Shape {
    let (mut shape, Record { head, claims, .. }) = (describe(record), record);
    if shape.extent.size.bytes() != size_of::<T>() as u64
        || shape.extent.align.bytes() != align_of::<T>() as u64
    {
        shape.extent = this_build::real_extent::<T>();
        shape.flags |= UNDEFINED;
    }
    if head & GENERIC != 0 {
        shape.flags |= if claims.is_empty() { 0 } else { PENDING };
    } else if !verdict::is_proven(shape.flags, shape.proofs.0, claims) {
        verdict::judge(&mut shape);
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
    describe(Record { head, text, codes, fields, sizes: &[], offsets: &[], hints, claims: &[] })
}

/// Checks claims made of a type away from its definition.
pub const fn asserted(
    shape: &'static Shape,
    hint: &'static Hint,
    name: &'static str,
    claims: &'static [Claim],
    field_sites: (u32, u32),
) -> Shape {
    let kind = Kind::Asserted(shape, hint, name, claims, field_sites);
    let mut asserted =
        Shape { kind, proofs: Proofs::NONE, flags: shape.flags | DOUBTFUL, fault: 0, ..*shape };
    verdict::judge(&mut asserted);
    asserted
}

const fn describe(record: Record) -> Shape {
    let Record { head, fields, codes, offsets, .. } = record;
    let repr = if head & UNUSUAL == 0 { Repr::STRUCT } else { encoding::decode_repr(head) };
    let builder = &mut RecordBuilder::new(&this_build::RUSTC.records, repr);
    let (mut proofs, mut flags) = (facts::SAME_RECORDS.0, 0);
    let mut filled = 0;

    let (count, listed_count, real_count) = (codes.len(), fields.len(), offsets.len());
    let mut position = 0;
    while position < count {
        let field = if position < listed_count { fields[position] } else { tight::field(&record, position) };
        let placement = builder.push(&field.extent);
        if position < real_count && offsets[position] as u64 != placement.offset.bytes() {
            // rustc may put a transparent struct's empty fields anywhere.
            flags |= if head & TRANSPARENT == 0 || placement.size.bytes() > 0 { UNDEFINED } else { 0 };
        }
        if codes[position] != field.code {
            let (narrowed, doubt) = narrow(field, codes[position]);
            (proofs, flags) = (proofs & narrowed.0, flags | doubt);
        }
        proofs &= field.proofs.0;
        flags |= field.flags;
        filled += placement.size.bytes() as u128;
        position += 1;
    }

    let Ok(extent) = builder.finish() else { return Shape::too_large() };
    let flags = facts::one_deeper(flags & INHERITED);
    let mut shape = Shape {
        kind: Kind::Record(record),
        extent,
        proofs: Proofs(proofs),
        flags,
        code: NO_HINT,
        id: head,
        fault: 0,
    };
    if head & UNUSUAL != 0 || filled == 0 || extent.size.bytes() >= facts::FITS_EVERYWHERE {
        refine(&mut shape, &record, &extent);
    }
    if head & UNION == 0 && filled != extent.size.bytes() as u128 {
        note_padding(&mut shape);
    }
    shape
}

/// With padding, a weaker alignment may move things.
const fn note_padding(shape: &mut Shape) {
    shape.flags |= PADDED;
    shape.proofs = Proofs::both(shape.proofs.identical());
}

/// All that sets a record apart from a small, plain struct.
const fn refine(shape: &mut Shape, record: &Record, extent: &Extent) {
    let (head, repr) = (record.head, encoding::decode_repr(record.head));
    if repr.pack.is_some()
        || repr.align.is_some()
        || (extent.size.bytes() == 0 && !matches!(extent.role, Role::Marker))
    {
        shape.proofs.0 &= facts::WITHOUT_QUIRKS.0;
    }
    if extent.size.bytes() >= facts::FITS_EVERYWHERE {
        shape.proofs.0 &= facts::with_room_for(extent.size.bytes(), 0).0;
    }
    if head & CONDITIONAL != 0 {
        shape.flags |= DOUBTFUL;
    }
    let mut fields = record.fields;
    while let [field, rest @ ..] = fields {
        fields = rest;
        if head & UNION != 0 && field.extent.size.bytes() != extent.size.bytes() {
            note_padding(shape);
        }
        if head & TRANSPARENT != 0 {
            shape.flags |= field.flags & NEVER_ZERO;
        }
        if head & GENERIC != 0 {
            shape.id = mix(shape.id, field.id);
        }
    }
}

/// What is left of a field's proofs, and whether it is in doubt, given how its type is written.
const fn narrow(field: &Shape, code: u8) -> (Proofs, Flags) {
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
