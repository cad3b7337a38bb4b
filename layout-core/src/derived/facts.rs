//! What a shape knows without being walked.
//!
//! Sets of rules are bit masks: a bit for each row of the table of rules, and one for the C
//! compiler of this build. A set bit is a proof; a clear one only means "walk it and see".

use super::this_build;
use crate::record::Extent;
use crate::rules::Rules;
use crate::scalar::Scalar;
use crate::target::table::RULES;

pub(super) const BUILD_C: u64 = 1 << RULES.len();
pub(super) const ALL_RULES: u64 = BUILD_C | (BUILD_C - 1);

/// It is a number, or arrays of one, and only the way it is written can say which.
pub(super) const UNNAMED: u8 = 1;
/// It may hold something that cannot be known for another target.
pub(super) const DOUBTFUL: u8 = 1 << 1;
/// It holds something that has no defined layout, or not the one we worked out.
pub(super) const UNDEFINED: u8 = 1 << 2;
/// It may have padding in this build.
pub(super) const PADDED: u8 = 1 << 3;
/// A type in it fails the build with its own error.
pub(super) const REPORTED: u8 = 1 << 4;
/// It holds a generic type whose claims wait for its arguments.
pub(super) const PENDING: u8 = 1 << 5;
/// `Option` of it is guaranteed to be laid out like it.
pub(super) const NEVER_ZERO: u8 = 1 << 6;
/// The flags that a record takes from its fields.
pub(super) const INHERITED: u8 = DOUBTFUL | UNDEFINED | PADDED | REPORTED | PENDING;

#[derive(Clone, Copy, Debug)]
pub(super) struct Proofs {
    /// Rules that give every offset, size and alignment that this build does.
    pub(super) identical: u64,
    /// Rules that give every offset and size that this build does, and no stricter alignment.
    /// A record without padding has this wherever its fields do: each field is already at a
    /// multiple of its alignment, and so of any smaller one.
    pub(super) compatible: u64,
}

/// Runs `$test` on each set of rules, and collects the bits of those that pass.
macro_rules! rules_where {
    ($rules:ident => $test:expr) => {{
        let (mut mask, mut index) = (0, 0);
        while index <= RULES.len() {
            let $rules: &Rules = if index < RULES.len() { &RULES[index] } else { &this_build::C };
            if $test {
                mask |= 1 << index;
            }
            index += 1;
        }
        mask
    }};
}

/// The proofs for a leaf that is `$real` here, and `$there` under `$rules`.
macro_rules! leaf_proofs {
    ($real:expr, $rules:ident => $there:expr) => {{
        let real: Extent = $real;
        let compatible = rules_where!($rules => {
            let there = $there;
            there.size.0 == real.size.0 && there.leading_align.0 <= real.align.0 && there.required_align.0 == 1
        });
        Proofs { compatible, identical: compatible & rules_where!($rules => $there.align.0 == real.align.0) }
    }};
}

// Statics, since a constant would be evaluated again in each crate that uses it.
pub(super) static SCALARS: [Proofs; Scalar::ALL.len()] = {
    let mut proofs = [Proofs::NONE; Scalar::ALL.len()];
    let mut index = 0;
    while index < proofs.len() {
        let row = Scalar::ALL[index].storage() as usize;
        proofs[index] = leaf_proofs!(this_build::RUSTC.storage[row], rules => &rules.storage[row]);
        index += 1;
    }
    proofs
};
static SMALL_ENUM: Proofs = Proofs::search_enum(0, 0);
/// The rules under which `packed`, `align` and empty records mean what they do to rustc.
pub(super) static WITHOUT_QUIRKS: u64 =
    rules_where!(rules => !rules.records.align_beats_pack && rules.records.empty_size == 0);
/// The rules that align records as this build does, which is all of them but on a custom target.
pub(super) static SAME_RECORDS: u64 =
    rules_where!(rules => rules.records.min_align.0 == this_build::RUSTC.records.min_align.0);

/// No target refuses a size or a length below this.
pub(super) const FITS_EVERYWHERE: u64 = 1 << 15;

pub(super) const fn with_room_for(size: u64, len: u64) -> u64 {
    rules_where!(rules => size < rules.records.size_bound && len <= rules.records.max_len)
}

impl Proofs {
    pub(super) const NONE: Self = Self { identical: 0, compatible: 0 };
    pub(super) const ALL: Self = Self { identical: ALL_RULES, compatible: ALL_RULES };

    pub(super) const fn of_atomic(scalar: Scalar) -> Self {
        let same_size = SCALARS[scalar as usize].compatible;
        Self { identical: same_size, compatible: same_size }
    }

    pub(super) const fn of_enum(min: i128, max: i128) -> Self {
        if min >= -128 && max <= 127 { SMALL_ENUM } else { Self::search_enum(min, max) }
    }

    const fn search_enum(min: i128, max: i128) -> Self {
        let here = &this_build::RUSTC;
        leaf_proofs!(here.scalar(here.enum_tag(min, max)), rules => rules.scalar(rules.enum_tag(min, max)))
    }
}
