//! What an answer rests on, and so which other targets share it.

use layout_core::TargetSet;

use crate::tokens::symbols::{Symbol, word};

/// The `cfg` predicates that let an item in, or kept it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Condition {
    /// The targets on which they come out as they did.
    pub targets: TargetSet,
    /// An option that mattered, and whose setting is not known.
    pub assumed: Option<Symbol>,
}

/// One of two assumed options. Generated code goes first, since no trial of an option settles it.
pub(crate) fn either(a: Option<Symbol>, b: Option<Symbol>) -> Option<Symbol> {
    if b == Some(word::OUT_DIR) { b } else { a.or(b) }
}

impl Default for Condition {
    fn default() -> Self {
        Self::ALWAYS
    }
}

impl Condition {
    pub const ALWAYS: Self = Self { targets: TargetSet::ALL, assumed: None };

    pub fn and(self, other: Self) -> Self {
        Self { targets: self.targets & other.targets, assumed: either(self.assumed, other.assumed) }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct ValidFor {
    /// The targets whose modules give each name that was looked up the same meaning.
    pub names: TargetSet,
    /// The same, if no glob or macro call of another target's hides a primitive or the prelude.
    pub likely_names: TargetSet,
    /// The targets that have the same fields and constants, given those meanings.
    pub values: TargetSet,
    /// The sizes and alignments that went into a constant, as `header::STORAGE` has them.
    pub storage: u16,
    /// A bit for each crate in which a name was looked up.
    pub crates: u64,
    /// Some name has another definition under another `cfg`.
    pub has_rival: bool,
    /// An option that was assumed on the way to a name.
    pub assumed: Option<Symbol>,
    /// The same, where it may have chosen between two definitions.
    pub contested: Option<Symbol>,
    /// An assumed option that decided a field, a `repr` or a number, so that no other target is known.
    pub decisive: Option<Symbol>,
    /// The predicate that a type's `cfg(…)` key gives for that option.
    pub explanation: Option<Symbol>,
    /// `as` or `aliases` was taken at its word.
    pub is_hinted: bool,
    /// A name in it leads nowhere.
    pub is_broken: bool,
}

impl ValidFor {
    pub const EVERYWHERE: Self = Self {
        names: TargetSet::ALL,
        likely_names: TargetSet::ALL,
        values: TargetSet::ALL,
        storage: 0,
        crates: 0,
        has_rival: false,
        assumed: None,
        contested: None,
        decisive: None,
        explanation: None,
        is_hinted: false,
        is_broken: false,
    };

    pub fn add(&mut self, other: &Self) {
        self.names &= other.names;
        self.likely_names &= other.likely_names;
        self.values &= other.values;
        self.storage |= other.storage;
        self.crates |= other.crates;
        self.has_rival |= other.has_rival;
        self.is_hinted |= other.is_hinted;
        self.is_broken |= other.is_broken;
        self.assumed = either(self.assumed, other.assumed);
        self.contested = either(self.contested, other.contested);
        if self.decisive.is_none() {
            self.decisive = other.decisive;
            self.explanation = other.explanation;
        }
    }

    /// A name's meaning depends on this.
    pub fn add_name(&mut self, condition: &Condition) {
        self.names &= condition.targets;
        self.likely_names &= condition.targets;
        self.assumed = either(self.assumed, condition.assumed);
    }

    /// A field or a constant depends on this.
    pub fn add_value(&mut self, condition: &Condition) {
        self.values &= condition.targets;
        self.decisive = self.decisive.or(condition.assumed);
    }

    /// What the names alone rest on.
    pub fn condition(&self) -> Condition {
        Condition { targets: self.names, assumed: self.assumed }
    }
}
