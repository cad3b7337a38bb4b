//! What the resolver needs from outside: the facts that cargo owns.

use std::path::PathBuf;

use crate::tokens::Tokens;

/// A crate, as the host numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CrateId(pub u32);

impl CrateId {
    /// The crate that was asked about.
    pub const MAIN: Self = Self(0);
}

/// Where `use a::b` and `::a::b` start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edition {
    /// At the crate's root.
    Rust2015,
    /// In the current module, or at another crate.
    Later,
    /// As [`Later`](Self::Later), and failing that as 2015: a file without a manifest.
    Unknown,
}

/// Where a crate starts.
pub struct CrateRoot {
    /// Its `lib.rs`.
    pub file: PathBuf,
    /// How its paths read.
    pub edition: Edition,
}

/// A file's tokens.
pub struct SourceFile {
    /// The same for every path to one file.
    pub identity: usize,
    /// All of it.
    pub tokens: Tokens,
}

/// Why a macro call has no expansion.
#[derive(Debug)]
pub enum ExpandError {
    /// It used up its tokens.
    OverBudget,
    /// The definition or the call is wrong.
    Invalid(String),
}

/// The world around the source. Each error is a message for the user.
///
/// The defaults describe a world with nothing in it, which is the module attribute's.
pub trait Host {
    /// Whether a `cfg` option that does not describe the target is set.
    fn cfg(&self, krate: CrateId, name: &str, value: Option<&str>) -> bool;

    /// What `env!` gives.
    fn env(&self, _krate: CrateId, _name: &str) -> Option<String> {
        None
    }

    /// Whether the crate has a dependency of this name. It must be cheap.
    fn has_dependency(&self, _krate: CrateId, _name: &str) -> bool {
        false
    }

    /// Finds a dependency.
    fn dependency(&self, _krate: CrateId, _name: &str) -> Result<(CrateId, CrateRoot), String> {
        Err("other crates cannot be read here".into())
    }
}
