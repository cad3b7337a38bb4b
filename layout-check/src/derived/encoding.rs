//! A type's description as bytes, since one literal is all but free to compile.
//!
//! A description holds every type that its own holds by value, each once, and a variant for each set
//! of targets that define it alike. Numbers are little-endian. A node is named by its offset, and a
//! text is its length in two bytes and then UTF-8. `layout_model::Description` writes it.

use layout_core::record::{RecordKind, Repr};
use layout_core::rules::{EnumValues, Rules};
use layout_core::scalar::{Scalar, Storage};
use layout_core::{Align, Endian, Target, TargetSet};

/// Where the header has each of its parts.
pub mod header {
    /// 4 bytes: this build's node.
    pub const HERE: usize = 0;
    /// 8 bytes, then 1: its size in this build, and the logarithm of its alignment.
    pub const SIZE: usize = 4;
    pub const ALIGN: usize = 12;
    /// 1 byte: how many levels it nests, up to 255.
    pub const DEPTH: usize = 13;
    /// 1 byte: whether `Option` of it is laid out like it.
    pub const NEVER_ZERO: usize = 14;
    /// 2 bytes: a bit for each `Storage` whose size or alignment went into a constant.
    pub const STORAGE: usize = 15;
    /// 4 bytes: where the variants start. Each is a set of targets and a node, and they run to the end.
    pub const VARIANTS: usize = 17;
    /// 8 bytes: a number that only an equal description, with slots that are written alike, has.
    pub const ID: usize = 21;
    pub const LEN: usize = 29;
}

/// The first byte of each kind of node.
pub mod tag {
    /// Then the `Scalar`.
    pub const SCALAR: u8 = 0;
    pub const ATOMIC: u8 = 1;
    pub const MARKER: u8 = 2;
    /// Then `EnumValues`, as six numbers of 8 bytes.
    pub const C_ENUM: u8 = 3;
    /// Then the element's node, and 8 bytes of length.
    pub const ARRAY: u8 = 4;
    /// Then 4 bytes: an index among the shapes that come with the description.
    pub const SLOT: u8 = 5;
    /// Then a text: the cause, and a fix.
    pub const REFUSED: u8 = 6;
    /// See [`record`](super::record).
    pub const RECORD: u8 = 7;
}

/// Where a record's node has each of its parts.
pub mod record {
    /// 1 byte: the flags below.
    pub const FLAGS: usize = 1;
    /// 1 byte each: 0, or one more than the logarithm.
    pub const PACK: usize = 2;
    pub const ALIGN: usize = 3;
    /// 8 bytes: a hash of all that it is made of.
    pub const ID: usize = 4;
    /// 4 bytes.
    pub const COUNT: usize = 12;
    /// 8 bytes a field: its node, and how far into the record's its texts are. Those are its name
    /// and its type as written. The record's own name follows the last field.
    pub const FIELDS: usize = 16;

    pub const UNION: u8 = 1;
    pub const TRANSPARENT: u8 = 1 << 1;
    /// It is an enum, or a part of one, written out as records.
    pub const ENUM: u8 = 1 << 2;
    /// It is an enum without fields, whose one member is its tag.
    pub const PLAIN_ENUM: u8 = 1 << 3;
}

/// The storage that a datalayout does not describe.
const C_NUMBERS: usize =
    1 << Storage::CInt as usize | 1 << Storage::CLong as usize | 1 << Storage::CDouble as usize;

const VARIANT_LEN: usize = TargetSet::BYTES + 4;

/// Which variant of a description is meant.
#[derive(Clone, Copy, Debug)]
pub enum On<'a> {
    ThisBuild,
    /// By its index in the table.
    Target(usize),
    Datalayout(&'a Rules, Endian),
}

#[derive(Clone, Copy, Debug)]
pub struct Encoded<'a>(pub &'a [u8]);

impl<'a> Encoded<'a> {
    pub const fn word(self, at: usize) -> usize {
        let bytes = self.0;
        (bytes[at] as u32
            | (bytes[at + 1] as u32) << 8
            | (bytes[at + 2] as u32) << 16
            | (bytes[at + 3] as u32) << 24) as usize
    }

    pub const fn long(self, at: usize) -> u64 {
        self.word(at) as u64 | (self.word(at + 4) as u64) << 32
    }

    const fn short(self, at: usize) -> usize {
        self.0[at] as usize | (self.0[at + 1] as usize) << 8
    }

    /// The text that is `skipped` texts after the one at `at`.
    pub(super) const fn text(self, mut at: usize, mut skipped: usize) -> &'a str {
        while skipped > 0 {
            at += 2 + self.short(at);
            skipped -= 1;
        }
        match str::from_utf8(self.0.split_at(at + 2).1.split_at(self.short(at)).0) {
            Ok(text) => text,
            Err(_) => "",
        }
    }

    pub(super) const fn scalar(self, node: usize) -> Scalar {
        Scalar::ALL[self.0[node + 1] as usize]
    }

    pub(super) const fn enum_values(self, node: usize) -> EnumValues {
        let mut values = EnumValues([[0; 2]; 3]);
        let mut index = 0;
        while index < 6 {
            values.0[index / 2][index % 2] = self.long(node + 1 + 8 * index) as i64;
            index += 1;
        }
        values
    }

    pub(super) const fn repr(self, node: usize) -> Repr {
        const fn align(byte: u8) -> Option<Align> {
            if byte == 0 { None } else { Align::from_bytes(1 << (byte - 1)) }
        }
        let kind = match self.0[node + record::FLAGS] & (record::UNION | record::TRANSPARENT) {
            0 => RecordKind::Struct,
            record::UNION => RecordKind::Union,
            _ => RecordKind::Transparent,
        };
        Repr { kind, pack: align(self.0[node + record::PACK]), align: align(self.0[node + record::ALIGN]) }
    }

    /// Whether some targets have another definition, or none that is known.
    pub(super) const fn varies(self) -> bool {
        let first = self.word(header::VARIANTS);
        if first + VARIANT_LEN != self.0.len() {
            return true;
        }
        let mut count = 0;
        let mut at = first;
        while at < first + TargetSet::BYTES {
            count += self.0[at].count_ones() as usize;
            at += 1;
        }
        count != Target::all().len() || self.word(header::HERE) != self.word(at)
    }

    /// The node of one variant, if it is known.
    pub const fn variant(self, on: On<'_>) -> Option<usize> {
        match on {
            On::ThisBuild => Some(self.word(header::HERE)),
            On::Datalayout(rules, endian) => self.variant_like(rules, endian),
            On::Target(index) => {
                let mut at = self.word(header::VARIANTS);
                while at < self.0.len() {
                    if self.0[at + index / 8] & 1 << (index % 8) != 0 {
                        return Some(self.word(at + TargetSet::BYTES));
                    }
                    at += VARIANT_LEN;
                }
                None
            }
        }
    }

    /// Outside the table there is no `cfg`. So a variant is known only where all the targets that
    /// answer the definition's questions alike share it.
    const fn variant_like(self, rules: &Rules, endian: Endian) -> Option<usize> {
        let mut storage = self.short(header::STORAGE);
        let varies = self.varies();
        if storage == 0 && !varies {
            return self.variant(On::Target(0));
        }
        if storage & C_NUMBERS != 0 {
            return None;
        }
        if varies {
            storage |= 1 << Storage::Pointer as usize;
        }
        let mut shared = None;
        let mut index = 0;
        // Byte order decides a definition less often than it rules out every target.
        let mut in_other_order = None;
        while index < Target::all().len() {
            let target = &Target::all()[index];
            if have_same_storage(rules, target.rustc_rules(), storage) {
                let slot =
                    if target.endian() as u8 == endian as u8 { &mut shared } else { &mut in_other_order };
                *slot = match (*slot, self.variant(On::Target(index))) {
                    (None, own) => Some(own),
                    (Some(Some(earlier)), Some(own)) if earlier == own => Some(Some(own)),
                    _ => Some(None),
                };
            }
            index += 1;
        }
        match (shared, in_other_order) {
            (Some(node), _) | (None, Some(node)) => node,
            (None, None) => None,
        }
    }
}

const fn have_same_storage(a: &Rules, b: &Rules, rows: usize) -> bool {
    let mut row = 0;
    while row < Storage::COUNT {
        let a = &a.storage[row];
        let b = &b.storage[row];
        if rows & 1 << row != 0 && (a.size.bytes() != b.size.bytes() || a.align.bytes() != b.align.bytes()) {
            return false;
        }
        row += 1;
    }
    rows & AGGREGATES == 0 || a.records.min_align.bytes() == b.records.min_align.bytes()
}

/// The bit after those of each `Storage`: the layout of a record went into a constant.
pub const AGGREGATES: usize = 1 << Storage::COUNT;
