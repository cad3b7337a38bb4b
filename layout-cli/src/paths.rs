//! Paths that mean the same to us, to clang and to cargo, on every host.

use std::io;
use std::path::{Path, PathBuf};

pub trait PathExt {
    /// The absolute path, with no links in it. `canonicalize` gives `\\?\C:\…` on Windows, after which
    /// clang cannot add `dir/x.h`.
    fn real(&self) -> io::Result<PathBuf>;

    /// Windows and macOS ignore the case of a name.
    fn lowercase_extension(&self) -> Option<String>;
}

impl PathExt for Path {
    fn real(&self) -> io::Result<PathBuf> {
        dunce::canonicalize(self)
    }

    fn lowercase_extension(&self) -> Option<String> {
        Some(self.extension()?.to_str()?.to_ascii_lowercase())
    }
}

/// A Windows path with one kind of separator, and no `.` or `..`. Windows itself resolves those by the text alone.
pub fn tidy_for_windows(name: &str) -> String {
    let mut parts = Vec::new();
    for part in name.split(['/', '\\']).filter(|part| *part != ".") {
        match parts.last() {
            Some(&last) if part == ".." && !matches!(last, ".." | "") && !last.ends_with(':') => {
                parts.truncate(parts.len() - 1)
            }
            _ => parts.push(part),
        }
    }
    parts.join("\\")
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_tidy_path_names_the_same_file() {
        for (given, tidy) in [
            (r".\sys\../inc/api.h", r"inc\api.h"),
            (r"..\..\a/./b.h", r"..\..\a\b.h"),
            (r"\\host\a\b/../c.h", r"\\host\a\c.h"),
        ] {
            assert_eq!(super::tidy_for_windows(given), tidy);
        }
    }
}
