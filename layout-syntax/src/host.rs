//! What the resolver needs from outside: the facts that cargo owns.

use std::path::PathBuf;

use layout_core::TargetSet;

use crate::fact::Fact;
use crate::tokens::CrateId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Edition {
    /// `use a::b` and `::a::b` start at the crate's root.
    Rust2015,
    Rust2018,
    Rust2021,
    /// A file without a manifest: as 2021, and where a path then leads nowhere, as 2015.
    Unknown,
    Rust2024,
}

impl Edition {
    /// The edition of this year, as a manifest or `--edition` gives it.
    pub fn of_year(year: &str) -> Self {
        match year {
            "2015" => Self::Rust2015,
            "2018" => Self::Rust2018,
            "2021" => Self::Rust2021,
            _ => Self::Rust2024,
        }
    }
}

/// Where a crate starts.
#[derive(Clone)]
pub struct CrateRoot {
    /// Its `lib.rs`.
    pub file: PathBuf,
    pub edition: Edition,
}

/// What the build knows and the source does not. Each error is a message for the user.
pub trait Host {
    /// The targets on which a `cfg` option is set. `by_default` has rustc's answer for an option that
    /// describes the target.
    fn option(
        &self,
        krate: CrateId,
        option: (&str, Option<&str>),
        by_default: Option<TargetSet>,
    ) -> Fact<TargetSet>;

    /// Whether an option is set in the build that is running. Only the macros ask.
    fn is_set_in_this_build(&self, _krate: CrateId, _option: (&str, Option<&str>)) -> Fact<bool> {
        Fact::Known(false)
    }

    /// Known if a build for any target has this variable's value, and the same files where that leads.
    fn is_portable_variable(&self, _krate: CrateId, _name: &str) -> Fact<()> {
        Fact::Known(())
    }

    /// The procedural macros that the user says leave their items as they are, and declare nothing.
    fn inert_macros(&self) -> &[String] {
        &[]
    }

    /// What `env!` gives.
    fn env(&self, krate: CrateId, name: &str) -> Option<String>;

    /// Whether the crate has a dependency of this name. It must be cheap.
    fn has_dependency(&self, krate: CrateId, name: &str) -> bool;

    /// Whether a dependency's library has this name, unlike its package. It may be slow.
    fn has_library_named(&self, _krate: CrateId, _name: &str) -> bool {
        false
    }

    /// Finds a dependency.
    fn dependency(&self, krate: CrateId, name: &str) -> Result<(CrateId, CrateRoot), String>;

    /// Whether a dependency is a published libc that takes C's numbers from `core`, so that it need not be
    /// read for those.
    fn is_libc(&self, _krate: CrateId, _name: &str) -> bool {
        false
    }
}
