//! What can be told of a build script without running it.

use std::path::{Path, PathBuf};

use crate::text_file::read_text;

/// Whether its text, or that of a module beside it, prints a `cfg` for a feature.
pub fn sets_features(script: &Path) -> bool {
    let directory = script.parent().unwrap_or(Path::new("")).join(".");
    let modules = [directory.join("build"), directory].into_iter().flat_map(|it| it.read_dir()).flatten();
    let modules =
        modules.flatten().map(|entry| entry.path()).filter(|it| it.extension().is_some_and(|it| it == "rs"));
    let files: Vec<PathBuf> = [script.into()].into_iter().chain(modules).filter(|it| it.is_file()).collect();
    let mut text: String = files.iter().flat_map(|file| read_text(file)).collect();
    text.retain(|char| !char.is_whitespace());
    // The option may be a string of its own, or be put together from a name and a value.
    text.contains("rustc-cfg=feature")
        || (text.contains("rustc-cfg") && (text.contains("\"feature=") || text.contains("\"feature\"")))
}
