//! The commonest struct, described at less cost: fixed-width numbers and short arrays of them, each
//! at a multiple of its width, with no padding.
//!
//! The macro has already run the record builder on it, so the user's build only confirms that
//! rustc agrees, and the fields' shapes come from a table instead of from the generated code.

use super::encoding::{FIRST_SCALAR, NO_HINT, TIGHT_ARRAY_LEN, TIGHT_STORAGE};
use super::facts::{self, LEAF, Proofs};
use super::shape::{Kind, Record};
use super::{Claim, NO_HINTS, Shape, describe, this_build, verdict};
use layout_core::record::Extent;
use layout_core::scalar::Scalar;
use layout_core::{Align, Size};

const PRIMITIVES: usize = Scalar::Char as usize + 1;

static NUMBERS: [Shape; PRIMITIVES] = {
    let (mut numbers, mut index) = ([Shape::MARKER; PRIMITIVES], 0);
    while index < PRIMITIVES {
        numbers[index] = Shape::number(Scalar::ALL[index]);
        index += 1;
    }
    numbers
};

/// By number, then by length less 2.
static ARRAYS: [[Shape; TIGHT_ARRAY_LEN - 1]; PRIMITIVES] = {
    let (mut arrays, mut index) = ([[Shape::MARKER; TIGHT_ARRAY_LEN - 1]; PRIMITIVES], 0);
    while index < PRIMITIVES * (TIGHT_ARRAY_LEN - 1) {
        let (number, column) = (index % PRIMITIVES, index / PRIMITIVES);
        arrays[number][column] = Shape::array(&NUMBERS[number], column as u64 + 2);
        index += 1;
    }
    arrays
};

/// A tight struct but for its size, for each set of `TIGHT_STORAGE` that its fields may use.
static BLANKS: [(Extent, Proofs); 1 << TIGHT_STORAGE.len()] = {
    let (mut blanks, mut set) = (
        [(Extent::new(Size::ZERO, Align::ONE), Proofs(facts::SAME_RECORDS.0 & facts::SCALARS[0].0));
            1 << TIGHT_STORAGE.len()],
        1usize,
    );
    while set < blanks.len() {
        let (mut extent, mut proofs) = blanks[set & (set - 1)];
        let scalar = TIGHT_STORAGE[set.trailing_zeros() as usize];
        let align = this_build::RUSTC.scalar(scalar).align;
        if align.bytes() > extent.align.bytes() {
            extent = Extent::new(Size::ZERO, align);
        }
        proofs.0 &= facts::SCALARS[scalar as usize].0;
        blanks[set] = (extent, proofs);
        set += 1;
    }
    blanks
};

/// The shape of a tight struct's field.
pub(super) const fn field(record: &Record, position: usize) -> &'static Shape {
    let number = (record.codes[position] - FIRST_SCALAR) as usize;
    match record.sizes[position] as u64 / NUMBERS[number].extent.size.bytes() {
        1 => &NUMBERS[number],
        len => &ARRAYS[number][len as usize - 2],
    }
}

/// As `record`, for a tight struct whose fields have these sizes and use this set of storage.
pub const fn tight<T>(
    head: u64,
    text: &'static str,
    codes: &'static [u8],
    sizes: &'static [u8],
    storage: usize,
    offsets: &'static [usize],
    claims: &'static [Claim],
) -> Shape {
    let record = Record { head, text, codes, fields: &[], sizes, offsets, hints: NO_HINTS, claims };
    let (count, mut position, mut end) = (sizes.len(), 0, 0);
    while position < count && offsets[position] == end {
        end += sizes[position] as usize;
        position += 1;
    }
    let (mut extent, proofs) = BLANKS[storage];
    extent.size = Size::from_bytes(end as u64);
    if position == count
        && size_of::<T>() == end
        && align_of::<T>() as u64 == extent.align.bytes()
        && verdict::is_proven(0, proofs.0, claims)
    {
        const RECORD_OF_ARRAYS: facts::Flags = facts::one_deeper(facts::one_deeper(LEAF));
        return Shape {
            kind: Kind::Record(record),
            extent,
            proofs,
            flags: RECORD_OF_ARRAYS,
            code: NO_HINT,
            id: head,
            fault: 0,
        };
    }
    describe::checked::<T>(record)
}
