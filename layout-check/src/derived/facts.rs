//! What a shape knows without being walked.
//!
//! Sets of rules are bit masks: a bit for each row of the table of rules, and one for the C
//! compiler of this build. A set bit is a proof; a clear one only means "walk it and see".

use super::this_build;
use layout_core::Target;
use layout_core::record::Extent;
use layout_core::rules::{EnumValues, Rules};
use layout_core::scalar::Scalar;

pub(super) const BUILD_C: u64 = 1 << Target::all_rules().len();
pub(super) const ALL_RULES: u64 = BUILD_C | (BUILD_C - 1);

pub(super) type Flags = u128;

/// It is a number, or arrays of one, and only the way it is written can say which.
pub(super) const UNNAMED: Flags = 1;
/// It may hold something that cannot be known for another target.
pub(super) const DOUBTFUL: Flags = 1 << 1;
/// It holds something that has no defined layout, or not the one we worked out.
pub(super) const UNDEFINED: Flags = 1 << 2;
/// It may have padding in this build.
pub(super) const PADDED: Flags = 1 << 3;
/// A type in it fails the build with its own error.
pub(super) const REPORTED: Flags = 1 << 4;
/// It holds a generic type whose claims wait for its arguments.
pub(super) const PENDING: Flags = 1 << 5;
/// `Option` of it is guaranteed to be laid out like it.
pub(super) const NEVER_ZERO: Flags = 1 << 6;
/// The remaining bits mark each depth at which it has a part, so that `|` finds the deepest.
const DEPTH: Flags = !(LEAF - 1);
pub(super) const LEAF: Flags = 1 << 7;
/// The flags that a record takes from its fields.
pub(super) const INHERITED: Flags = DEPTH | DOUBTFUL | UNDEFINED | PADDED | REPORTED | PENDING;

/// Two sets of rules in one integer, so that narrowing both is one operation.
#[derive(Clone, Copy, Debug)]
pub(super) struct Proofs(pub(super) u128);

/// Runs `$test` on each set of rules, and collects the bits of those that pass.
macro_rules! rules_where {
    ($rules:ident => $test:expr) => {{
        let (mut mask, mut index) = (0, 0);
        while index <= Target::all_rules().len() {
            let $rules: &Rules =
                if index < Target::all_rules().len() { &Target::all_rules()[index] } else { &this_build::C };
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
            there.size.bytes() == real.size.bytes() && there.leading_align.bytes() <= real.align.bytes() && there.required_align.bytes() == 1
        });
        Proofs::new(compatible & rules_where!($rules => $there.align.bytes() == real.align.bytes()), compatible)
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
static SMALL_ENUM: Proofs = Proofs::search_enum(&EnumValues::new(&[]));
/// The rules under which `packed`, `align` and empty records mean what they do to rustc.
pub(super) static WITHOUT_QUIRKS: Proofs =
    Proofs::both(rules_where!(rules => !rules.records.align_beats_pack && rules.records.empty_size == 0));
/// The rules that align records as this build does, which is all of them but on a custom target.
pub(super) static SAME_RECORDS: Proofs = Proofs::both(
    rules_where!(rules => rules.records.min_align.bytes() == this_build::RUSTC.records.min_align.bytes()),
);

/// No target refuses a size or a length below this.
pub(super) const FITS_EVERYWHERE: u64 = 1 << 15;

pub(super) const fn with_room_for(size: u64, len: u64) -> Proofs {
    Proofs::both(rules_where!(rules => size < rules.records.size_bound && len <= rules.records.max_len))
}

/// The flags of a type that holds one with these.
pub(super) const fn one_deeper(flags: Flags) -> Flags {
    flags | LEAF | (flags & DEPTH) << 1
}

/// How many calls deep a walk of a shape with these flags goes.
pub(super) const fn depth(flags: Flags) -> usize {
    (flags & DEPTH).count_ones() as usize
}

impl Proofs {
    pub(super) const NONE: Self = Self(0);
    pub(super) const ALL: Self = Self::both(ALL_RULES);

    pub(super) const fn new(identical: u64, compatible: u64) -> Self {
        Self((identical as u128) << 64 | compatible as u128)
    }

    pub(super) const fn both(rules: u64) -> Self {
        Self::new(rules, rules)
    }

    /// The rules that give every offset, size and alignment that this build does.
    pub(super) const fn identical(self) -> u64 {
        (self.0 >> 64) as u64
    }

    /// The rules that give every offset and size that this build does, and no stricter alignment.
    /// A record without padding has these wherever its fields do: each field is already at a
    /// multiple of its alignment, and so of any smaller one.
    pub(super) const fn compatible(self) -> u64 {
        self.0 as u64
    }

    pub(super) const fn of_atomic(scalar: Scalar) -> Self {
        Self::both(SCALARS[scalar as usize].compatible())
    }

    pub(super) const fn of_enum(values: &EnumValues<'_>) -> Self {
        if values.min >= -128 && values.max <= 127 { SMALL_ENUM } else { Self::search_enum(values) }
    }

    const fn search_enum(values: &EnumValues<'_>) -> Self {
        let here = &this_build::RUSTC;
        leaf_proofs!(here.scalar(here.enum_tag(values)), rules => rules.scalar(rules.enum_tag(values)))
    }
}
