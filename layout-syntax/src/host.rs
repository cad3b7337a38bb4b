//! What the resolver needs from outside: the facts that cargo owns.

use std::path::PathBuf;

use layout_core::TargetSet;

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
    /// Whether a `cfg` option that does not describe the target is set.
    fn cfg(&self, krate: CrateId, name: &str, value: Option<&str>) -> bool;

    /// Fails if there is no telling how an option is set. What is unknown is never taken to be off.
    fn knows_cfg(&self, _krate: CrateId, _name: &str) -> Result<(), String> {
        Ok(())
    }

    /// The targets on which an option is set, where the host knows better than the table.
    fn cfg_by_target(&self, _krate: CrateId, _name: &str, _value: Option<&str>) -> Option<TargetSet> {
        None
    }

    /// What `env!` gives.
    fn env(&self, krate: CrateId, name: &str) -> Option<String>;

    /// Whether the crate has a dependency of this name. It must be cheap.
    fn has_dependency(&self, krate: CrateId, name: &str) -> bool;

    /// Finds a dependency.
    fn dependency(&self, krate: CrateId, name: &str) -> Result<(CrateId, CrateRoot), String>;

    /// Whether a dependency is the published libc, whose names for C's numbers need not be read.
    fn is_libc(&self, _krate: CrateId, _name: &str) -> bool {
        false
    }
}
