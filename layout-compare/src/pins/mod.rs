//! Reads and writes pin files, which record C's layouts. `docs/headers.md` describes the format.
//!
//! ```
//! use layout_compare::pins::PinFile;
//!
//! let file = PinFile::parse(r#"
//! version = 1
//! clang = "22.1.8"
//! targets = ["i686-unknown-linux-gnu", "wasm32-unknown-unknown"]
//!
//! [[type]]
//! id = "struct z_list_s"
//! names = ["z_list_s", "z_list"]
//! targets = ["i686-unknown-linux-gnu", "wasm32-unknown-unknown"]
//! kind = "struct"
//! size = 8
//! align = 4
//! fields = [
//!   { name = "next", offset = 0, type = "ptr32" },
//!   { name = "tag", offset = 4, type = "u8[4]" },
//! ]
//!
//! [end]
//! "#)?;
//! // One item for each distinct layout; together they cover every target of the file.
//! for pinned in file.find("ZList")? {
//!     assert_eq!(pinned.targets.len(), 2);
//!     // The C side of `layout_check::compare::first_fault`: plain data, ready to be quoted.
//!     let (graph, root) = (pinned.graph(), pinned.root);
//!     assert_eq!(graph.nodes[root].size, 8);
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod entries;
mod items;
mod lookup;
mod notation;
mod syntax;
#[cfg(test)]
mod tests;
#[cfg(feature = "program")]
mod write;

use std::fmt;

pub use entries::{PinFile, SCALARS};
pub use lookup::{LookupError, Pinned};
#[cfg(feature = "program")]
pub use write::{BANNER, Pins, TargetPins};

/// The latest version of the format. A file of types alone has version 1.
pub const VERSION: u64 = 2;

/// Why a pin file cannot be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PinError {
    /// Counted from 1.
    pub line: usize,
    /// The cause and the fix.
    pub message: String,
}

impl PinError {
    fn damaged(line: usize, cause: impl fmt::Display) -> Self {
        Self { line, message: format!("{cause}; write the file again with `target-layout pin`") }
    }

    /// For what is not in our subset of TOML, or not where we wrote it.
    fn rewritten(line: usize, cause: impl fmt::Display) -> Self {
        Self::damaged(
            line,
            format!("{cause}; if a TOML formatter rewrote the file, make it leave the file alone"),
        )
    }
}

impl fmt::Display for PinError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)
    }
}

impl std::error::Error for PinError {}
