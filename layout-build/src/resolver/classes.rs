//! Which targets can stand for the others in a claim about one type.

use layout_core::rules::Rules;
use layout_core::{Target, TargetSet};
use layout_model::collections::Map;
use layout_syntax::{Outcome, PerTarget};

/// What a check reads of a target's rules. Two targets that agree on that get one verdict.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Reading {
    /// As [`layout_syntax::Resolved::storage`].
    storage: u16,
    has_c_enum: bool,
    /// The sign of `c_char`, and the byte order.
    has_values: bool,
}

/// For each reading and set of targets, the first of each class.
#[derive(Default)]
pub(super) struct Classes(Map<(Reading, TargetSet), TargetSet>);

impl Classes {
    /// Enough of `targets` to give every verdict on a type. `has_values` says that the claim
    /// is about more than sizes and offsets.
    pub fn representatives(
        &mut self,
        per_target: &PerTarget,
        targets: TargetSet,
        has_values: bool,
    ) -> TargetSet {
        let mut chosen = TargetSet::NONE;
        let mut open = targets;
        for (defining, outcome) in &per_target.variants {
            if let (Outcome::Type(ty), false) = (outcome, (*defining & targets).is_empty()) {
                let key = (
                    Reading { storage: ty.storage(), has_c_enum: ty.has_c_enum(), has_values },
                    *defining & targets,
                );
                chosen |= *self.0.entry(key).or_insert_with(|| key.0.firsts(key.1));
                open = open - *defining;
            }
        }
        chosen | open
    }
}

impl Reading {
    fn firsts(self, targets: TargetSet) -> TargetSet {
        let mut firsts = Vec::<&Target>::new();
        let mut seen = [[0u128; 2]; 256];
        for target in targets.iter() {
            // Most have the very rules of an earlier one.
            let (rustc, c) = target.rule_rows();
            let order = target.endian() as usize;
            let rows = &mut seen[rustc as usize][order];
            let bit = 1u128.checked_shl(c.into()).unwrap_or(0);
            if *rows & bit == 0 && !firsts.iter().any(|first| self.is_alike(first, target)) {
                firsts.push(target);
            }
            *rows |= bit;
        }
        firsts.into_iter().collect()
    }

    fn is_alike(self, a: &Target, b: &Target) -> bool {
        (!self.has_values || a.endian() == b.endian())
            && self.has_same(a.rustc_rules(), b.rustc_rules())
            && self.has_same(a.c_rules(), b.c_rules())
    }

    fn has_same(self, a: &Rules, b: &Rules) -> bool {
        // An enum's tag may be any integer, and its values are `isize`s.
        let mut rows = if self.has_c_enum { u16::MAX } else { self.storage } & ((1 << a.storage.len()) - 1);
        while rows != 0
            && a.storage[rows.trailing_zeros() as usize] == b.storage[rows.trailing_zeros() as usize]
        {
            rows &= rows - 1;
        }
        rows == 0
            && a.records == b.records
            && (!self.has_c_enum || a.enums == b.enums)
            && (!self.has_values || a.char_is_signed == b.char_is_signed)
    }
}
