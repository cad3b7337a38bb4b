//! What an answer rests on, and so which other targets share it.

use layout_core::TargetSet;

use crate::tokens::CrateId;
use crate::tokens::symbols::Symbol;

/// The `cfg` predicates that let an item in, or kept it out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Condition {
    /// The targets on which they come out as they did.
    pub targets: TargetSet,
    /// An option that mattered, and that a build script may set otherwise on another target.
    pub assumed: Option<Symbol>,
    /// For the program, the options that were off and that might turn them round.
    pub off: Options,
    /// Those of them that kept out something that may declare a type.
    pub hiding_types: Options,
}

/// A set of `cfg` options. Two may share a bit, so it can seem to hold more than it does, never less.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Options(u128);

impl Options {
    pub const NONE: Self = Self(0);

    pub fn of(krate: CrateId, name: &str) -> Self {
        Self(1 << (layout_core::text::hash(name).wrapping_add(krate.0.into()) % 127))
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl Default for Condition {
    fn default() -> Self {
        Self::ALWAYS
    }
}

impl Condition {
    pub const ALWAYS: Self =
        Self { targets: TargetSet::ALL, assumed: None, off: Options::NONE, hiding_types: Options::NONE };

    pub fn and(self, other: Self) -> Self {
        Self {
            targets: self.targets & other.targets,
            assumed: self.assumed.or(other.assumed),
            off: self.off.with(other.off),
            hiding_types: self.hiding_types.with(other.hiding_types),
        }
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
    /// The same, where it chose between two definitions in a crate with a build script.
    pub contested: Option<Symbol>,
    /// An assumed option that decided a field, a `repr` or a number, so that no other target is known.
    pub decisive: Option<Symbol>,
    /// The predicate that a type's `cfg(…)` key gives for that option.
    pub explanation: Option<Symbol>,
    /// `as` or `aliases` was taken at its word.
    pub is_hinted: bool,
    /// For the program, the options that were off and that might change the answer.
    pub off: Options,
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
        off: Options::NONE,
    };

    pub fn add(&mut self, other: &Self) {
        self.names &= other.names;
        self.likely_names &= other.likely_names;
        self.values &= other.values;
        self.storage |= other.storage;
        self.crates |= other.crates;
        self.has_rival |= other.has_rival;
        self.is_hinted |= other.is_hinted;
        self.off = self.off.with(other.off);
        self.assumed = self.assumed.or(other.assumed);
        self.contested = self.contested.or(other.contested);
        if self.decisive.is_none() {
            (self.decisive, self.explanation) = (other.decisive, other.explanation);
        }
    }

    /// A name's meaning depends on this.
    pub fn add_name(&mut self, condition: &Condition) {
        self.names &= condition.targets;
        self.likely_names &= condition.targets;
        self.off = self.off.with(condition.off);
        self.assumed = self.assumed.or(condition.assumed);
    }

    /// A field or a constant depends on this.
    pub fn add_value(&mut self, condition: &Condition) {
        self.values &= condition.targets;
        self.off = self.off.with(condition.off);
        self.decisive = self.decisive.or(condition.assumed);
    }

    /// What the names alone rest on.
    pub fn condition(&self) -> Condition {
        Condition { targets: self.names, assumed: self.assumed, off: self.off, ..Condition::ALWAYS }
    }
}
