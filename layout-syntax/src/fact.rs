//! What may or may not be known of a build.

use std::fmt;

use layout_core::TargetSet;

/// A fact about a build. It has no default: whoever reads one must say what follows if it is unknown.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Fact<T> {
    Known(T),
    Unknown(Unknown),
}

/// Why a fact is not known, and how the user can supply it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Unknown {
    pub cause: String,
    pub fix: String,
}

impl<T> Fact<T> {
    pub fn unknown(cause: impl Into<String>, fix: impl Into<String>) -> Self {
        Self::Unknown(Unknown { cause: cause.into(), fix: fix.into() })
    }

    pub fn as_ref(&self) -> Fact<&T> {
        match self {
            Self::Known(value) => Fact::Known(value),
            Self::Unknown(unknown) => Fact::Unknown(unknown.clone()),
        }
    }

    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Fact<U> {
        match self {
            Self::Known(value) => Fact::Known(change(value)),
            Self::Unknown(unknown) => Fact::Unknown(unknown),
        }
    }
}

impl Fact<bool> {
    /// The same for every target.
    pub fn everywhere(self) -> Fact<TargetSet> {
        self.map(|holds| if holds { TargetSet::ALL } else { TargetSet::NONE })
    }
}

impl fmt::Display for Unknown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; {}", self.cause, self.fix)
    }
}
