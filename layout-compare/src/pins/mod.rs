//! Pin files: C's interface and the rules, stored so that a build needs no clang.
//! `docs/pins.md` describes the format.
//!
//! Text becomes tables (`syntax`), tables become entries (`read`, or `older` for versions 1 and 2),
//! and entries become each target's interface (`build`). `record` chooses what a file is to hold,
//! `write` writes it, and `stale` says whether a file still gives C's answers.
//!
//! ```
//! use layout_compare::pins::PinFile;
//!
//! let file = PinFile::read(r#"
//! version = 3
//! clang = "22.1.8"
//! targets = ["i686-unknown-linux-gnu", "x86_64-unknown-linux-gnu"]
//!
//! [[alias]]
//! name = "text_t"
//! type = "*const i8"
//!
//! [end]
//! "#)?;
//! let size = |index: usize| file.targets[index].c.items[0].layout().unwrap().size.bytes();
//! assert_eq!([size(0), size(1)], [4, 8]);
//! # Ok::<(), layout_compare::pins::PinError>(())
//! ```

mod build;
mod digest;
mod entries;
mod escape;
mod notation;
mod older;
mod read;
#[cfg(feature = "program")]
mod record;
#[cfg(feature = "program")]
mod stale;
mod syntax;
#[cfg(test)]
mod tests;
mod values;
#[cfg(feature = "program")]
mod write;

use std::fmt;
use std::sync::OnceLock;

use layout_core::{Target, TargetSet};
use layout_model::Interface;
use layout_model::collections::Map;

pub use self::digest::HeaderDigest;
#[cfg(feature = "program")]
pub use self::record::{Scope, record};
#[cfg(feature = "program")]
pub use self::write::{BANNER, OWN_BANNER};
use crate::pairing::NameIndex;
use crate::{Namespace, Report, Rules, Settled};

/// The version of the format that `pin` writes.
pub const VERSION: u64 = 3;

/// A pin file that has been read in full and found consistent.
#[derive(Debug)]
pub struct PinFile {
    pub version: u64,
    /// The version of the clang that measured it. It is empty for a crate's own interface.
    pub clang: String,
    pub targets: Vec<PinnedTarget>,
    /// The file's other targets, which were not asked for.
    pub left_out: TargetSet,
    /// The package's own headers.
    pub headers: Vec<HeaderDigest>,
}

/// All that a pin file says about one target.
#[derive(Debug)]
pub struct PinnedTarget {
    pub target: &'static Target,
    pub c: Interface,
    pub rules: Rules,
    /// The settings of the `cfg` options that a build cannot tell for another target.
    pub options: Map<String, bool>,
    /// Present if `c` is the crate's own earlier [`view`](crate::release::view), with the features that it had.
    pub own_features: Option<Vec<String>>,
    index: OnceLock<NameIndex>,
}

impl PinFile {
    /// A file in today's version of the format, with no headers yet.
    pub fn new(clang: String, targets: Vec<PinnedTarget>) -> Self {
        Self { version: VERSION, clang, targets, left_out: TargetSet::NONE, headers: Vec::new() }
    }

    /// Whether it has a crate's own interface, and not C's.
    pub fn is_own(&self) -> bool {
        self.targets.iter().any(|pinned| pinned.own_features.is_some())
    }
}

impl PinnedTarget {
    pub fn new(target: &'static Target, c: Interface, rules: Rules) -> Self {
        Self { target, index: OnceLock::new(), c, rules, options: Map::default(), own_features: None }
    }

    fn index(&self) -> &NameIndex {
        self.index.get_or_init(|| NameIndex::new(&self.c, &self.rules.prefixes))
    }

    /// As [`compare`](crate::compare). `rules` must have this target's prefixes.
    pub fn compare(&self, rust: &Interface, rules: &Rules) -> Report {
        self.compare_after(rust, rules, &mut Settled::default())
    }

    /// The same, for one of many interfaces that each have a single type.
    pub fn compare_after(&self, rust: &Interface, rules: &Rules, settled: &mut Settled) -> Report {
        let is_partial = self.c.absent.is_none();
        crate::items::compare_indexed(rust, &self.c, self.index(), rules, self.target, is_partial, settled)
    }

    /// Whether C has a type with a name like this one.
    pub fn has_type(&self, name: &str) -> bool {
        !self.index().find(Namespace::Types, name).is_empty()
    }
}

/// Why a pin file cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PinError {
    /// Counted from 1.
    pub line: usize,
    /// The cause and the fix.
    pub message: String,
    /// A later release wrote the file, so nothing may be wrong with it.
    pub is_newer: bool,
}

impl PinError {
    fn damaged(line: usize, cause: impl fmt::Display) -> Self {
        Self {
            line,
            message: format!("{cause}; write the file again with `target-layout pin`"),
            is_newer: false,
        }
    }

    /// For what is not in our subset of TOML, or not where we wrote it.
    fn rewritten(line: usize, cause: impl fmt::Display) -> Self {
        Self::damaged(
            line,
            format!("{cause}; if a TOML formatter rewrote the file, make it leave the file alone"),
        )
    }

    fn newer(line: usize, version: u64) -> Self {
        let message = format!(
            "this pin file has format version {version}, and this release reads up to version {VERSION}; \
             upgrade target-layout"
        );
        Self { line, message, is_newer: true }
    }
}

impl fmt::Display for PinError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for PinError {}
