//! The headers that a pin file has a digest of: those that come with the package.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::paths::PathExt;
use anyhow::{Context, Result};
use layout_compare::pins::HeaderDigest;

/// `files` were included, and each has whether clang takes it for the system's. `package` is the
/// package's directory, or else the current one.
pub fn of(files: &BTreeSet<(PathBuf, bool)>, package: &Path, pin_file: &Path) -> Result<Vec<HeaderDigest>> {
    let package = package.real()?;
    let is_project =
        |directory: &&Path| directory.join("Cargo.toml").exists() || directory.join(".git").exists();
    let repository = package.ancestors().find(|directory| directory.join(".git").exists());
    let project = repository.or(package.ancestors().filter(is_project).last()).unwrap_or(&package);
    let pin_file = real_path(pin_file);
    let directory = pin_file.parent().unwrap_or(&pin_file);

    let mut digests = BTreeSet::new();
    for (file, is_system) in files {
        // Some files exist only in clang's memory.
        let Ok(file) = file.real() else { continue };
        let root = if *is_system { &package } else { project };
        // cargo marks its build directory as a cache. What a build wrote there is not the package's.
        let is_built =
            || file.ancestors().take_while(|it| *it != root).any(|it| it.join("CACHEDIR.TAG").exists());
        if !file.starts_with(root) || root.parent().is_none() || is_built() {
            continue;
        }
        let text = std::fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
        if let Some(path) = pathdiff::diff_paths(&file, directory) {
            let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
            digests.insert(HeaderDigest { path, digest: HeaderDigest::of(&text) });
        }
    }
    Ok(digests.into_iter().collect())
}

/// The absolute path, with no links in it, of a file that may not exist yet.
pub fn real_path(path: &Path) -> PathBuf {
    let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
    let existing = |ancestor: &Path| {
        let mut real = ancestor.real().ok()?;
        real.extend(path.strip_prefix(ancestor).ok()?);
        Some(real)
    };
    path.ancestors().find_map(existing).unwrap_or(path.clone())
}
