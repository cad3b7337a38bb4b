//! Pin files on disk.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use layout_compare::pins::BANNER;

use crate::text_file::{self, read_text};

/// The file's text, or `None` if there is no such file.
pub fn read_existing(path: &Path) -> Result<Option<String>> {
    if !path.exists() {
        return Ok(None);
    }
    ensure!(path.is_file(), "{} is not a regular file; for standard output, give `-o -`", path.display());
    read_text(path).map(Some).with_context(|| format!("cannot read {}", path.display()))
}

/// Replaces the file all at once, or leaves it as it was. Gives whether it changed.
pub fn write_atomically(path: &Path, text: &str) -> Result<bool> {
    if let Some(old) = read_existing(path)? {
        // An untouched file causes no rebuild.
        if old == text {
            return Ok(false);
        }
        // However damaged, it may be replaced. A header named by mistake may not.
        let is_ours = old.trim().is_empty()
            || BANNER.starts_with(&old)
            || old.contains(BANNER)
            || old.contains("[[type]]");
        ensure!(is_ours, "{} is not a pin file; remove it first if it is to be replaced", path.display());
    }
    text_file::replace(path, text).with_context(|| format!("cannot write {}", path.display()))?;
    Ok(true)
}

/// What differs between two valid pin files: `targets`, `prefixes`, or the ids of entries. Layout of
/// the text, comments and the version of clang do not count.
pub fn differences(old: &str, new: &str) -> Result<BTreeSet<String>> {
    let old = parts(old)?;
    let new = parts(new)?;
    Ok(old.symmetric_difference(&new).map(|(name, _)| name.clone()).collect())
}

fn parts(text: &str) -> Result<BTreeSet<(String, String)>> {
    let mut file: toml::Table = text.parse()?;
    let tables = ["type", "item", "form", "rule"].into_iter().filter_map(|name| file.remove(name));
    let types: Vec<_> = tables.filter_map(|all| all.try_into::<Vec<toml::Table>>().ok()).flatten().collect();
    let head = ["targets", "prefixes"]
        .into_iter()
        .filter_map(|key| Some((key.to_owned(), file.get(key)?.to_string())));
    let id = |entry: &toml::Table| entry.get("id").and_then(|id| id.as_str()).unwrap_or_default().to_owned();
    Ok(head.chain(types.iter().map(|entry| (id(entry), entry.to_string()))).collect())
}
