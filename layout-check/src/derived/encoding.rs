//! How the macro packs small facts, since each literal it emits costs the user's build time.

use layout_core::record::{RecordKind, Repr};
use layout_core::scalar::Scalar;
use layout_core::{Align, Target};

/// A field's code: its type is written with no number in sight, such as a pointer or a name.
pub const NO_HINT: u8 = 0;
/// A field's code: see the record's list of hints.
pub const LISTED_HINT: u8 = 1;
/// A field's code: whatever it is in this build, it is on every target.
pub const LITERAL: u8 = 2;
pub(super) const FIRST_SCALAR: u8 = 3;

/// A field's code: it is this number, or arrays of it.
pub const fn scalar_code(scalar: Scalar) -> u8 {
    FIRST_SCALAR + scalar as u8
}

/// Separates a record's name, and each field's name and written type.
pub const SEPARATOR: char = '\n';

/// Comes between a field's written type and its `c_name`.
pub const C_NAME_SEPARATOR: char = '\t';

/// The longest array in a tight struct. The shortest has two elements.
pub const TIGHT_ARRAY_LEN: usize = 16;
/// A number of each storage, beyond the byte, that a tight struct may use. Each has a bit in a set.
pub const TIGHT_STORAGE: [Scalar; 6] =
    [Scalar::U16, Scalar::U32, Scalar::U64, Scalar::U128, Scalar::F32, Scalar::F64];
/// A tight struct is smaller than this, so it fits every target.
pub const TIGHT_SIZE: u64 = super::facts::FITS_EVERYWHERE;

/// What a record is, beyond its fields.
#[derive(Clone, Copy, Debug)]
pub struct Head {
    pub repr: Repr,
    /// It has type or const parameters, so whatever holds it checks it.
    pub is_generic: bool,
    /// It is an enum with fields, or a part of one, written out as records.
    pub is_enum: bool,
    /// A `cfg` that may depend on the target shapes it.
    pub is_conditional: bool,
    /// Tells this definition from every other.
    pub seed: u64,
}

pub(super) const UNION: u64 = 1;
pub(super) const TRANSPARENT: u64 = 1 << 1;
pub(super) const GENERIC: u64 = 1 << 2;
pub(super) const ENUM: u64 = 1 << 3;
pub(super) const CONDITIONAL: u64 = 1 << 4;
const PACK_SHIFT: u32 = 5;
const ALIGN_SHIFT: u32 = 11;
const SEED_SHIFT: u32 = 17;
/// The bits that are clear for a plain `repr(C)` struct.
pub(super) const UNUSUAL: u64 = (1 << SEED_SHIFT) - 1;

impl Head {
    pub fn encode(self) -> u64 {
        let flag = |set: bool, bit: u64| if set { bit } else { 0 };
        let exponent = |align: Option<Align>| align.map_or(0, |align| u64::from(align.log2()) + 1) & 63;
        flag(self.repr.kind == RecordKind::Union, UNION)
            | flag(self.repr.kind == RecordKind::Transparent, TRANSPARENT)
            | flag(self.is_generic, GENERIC)
            | flag(self.is_enum, ENUM)
            | flag(self.is_conditional, CONDITIONAL)
            | exponent(self.repr.pack) << PACK_SHIFT
            | exponent(self.repr.align) << ALIGN_SHIFT
            | self.seed << SEED_SHIFT
    }
}

pub(super) const fn decode_repr(head: u64) -> Repr {
    const fn align(bits: u64) -> Option<Align> {
        match bits & 63 {
            0 => None,
            exponent => Align::from_bytes(1 << (exponent - 1)),
        }
    }
    let kind = match head & (UNION | TRANSPARENT) {
        0 => RecordKind::Struct,
        UNION => RecordKind::Union,
        _ => RecordKind::Transparent,
    };
    Repr { kind, pack: align(head >> PACK_SHIFT), align: align(head >> ALIGN_SHIFT) }
}

/// The bits of a target's two sets of rules.
pub const fn rule_bits(target: &Target) -> u64 {
    1 << target.rule_rows().0 | 1 << target.rule_rows().1
}

/// Targets with the same class get the same verdicts, so one can stand for all.
pub const fn class(target: &Target) -> (u8, u8, layout_core::Endian) {
    (target.rule_rows().0, target.rule_rows().1, target.endian())
}

/// A target's place in the table, as two bytes.
pub fn target_index(target: &Target) -> [u8; 2] {
    let index = Target::all().partition_point(|earlier| earlier.triple() < target.triple());
    (index as u16).to_le_bytes()
}

pub(super) const fn target_at(index: [u8; 2]) -> &'static Target {
    &Target::all()[u16::from_le_bytes(index) as usize]
}
