//! What a package says of the C library that it binds.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use layout_core::Target;
use walkdir::WalkDir;

use crate::header::installed_libraries;
use crate::rust::{Manifest, get};
use crate::text_file::read_text;

pub struct Library {
    /// As pkg-config knows it.
    pub name: String,
    /// What names it.
    pub named_by: &'static str,
}

/// The text of the `.rs` files beside a crate's root file, and below. At the package's top, only of that file.
fn source_around(root: Option<&Path>, manifest: &Manifest) -> String {
    let Some(root) = root else { return String::new() };
    let directory = root.parent().filter(|it| Some(*it) != manifest.package.manifest.parent());
    let files = WalkDir::new(directory.unwrap_or(root)).sort_by_file_name().into_iter().flatten();
    let rust = files
        .filter(|entry| entry.file_type().is_file() && entry.path().extension().is_some_and(|it| it == "rs"));
    rust.flat_map(|entry| read_text(entry.path())).collect()
}

fn script(manifest: &Manifest) -> String {
    source_around(manifest.package.build_script.as_deref(), manifest)
}

/// The strings in Rust source that are one word.
fn quoted(text: &str) -> impl Iterator<Item = &str> {
    let is_word = |part: &&str| part.chars().all(|sign| sign.is_alphanumeric() || "_-+./".contains(sign));
    text.split('"').filter(is_word).filter(|part| part.len() > 1)
}

/// `z`, for `libz-sys` or `libz`.
pub fn bare_name(name: &str) -> String {
    let name = name.trim_end_matches("-rs").trim_end_matches("-sys").trim_end_matches("_sys");
    name.strip_prefix("lib").unwrap_or(name).to_lowercase()
}

/// The headers that the package gives bindgen.
pub fn wrappers(manifest: &Manifest, directory: &Path) -> Vec<PathBuf> {
    let script = script(manifest);
    let given = script
        .split(".header(")
        .skip(1)
        .filter_map(|rest| rest.trim_start().strip_prefix('"')?.split('"').next());
    let mut seen = BTreeSet::new();
    let all = given.chain(["wrapper.h", "src/wrapper.h"]).filter(|name| seen.insert(*name));
    all.map(|name| directory.join(name)).filter(|path| path.is_file()).collect()
}

/// The installed libraries that the package names, the surest first.
pub fn named(manifest: &Manifest, target: &Target) -> Vec<Library> {
    let declared = get(&manifest.table, &["package", "metadata", "system-deps"]).and_then(|it| it.as_table());
    let declared = declared.into_iter().flatten().filter(|(_, entry)| entry.get("feature").is_none());
    let declared = declared.map(|(key, entry)| entry.get("name").and_then(|it| it.as_str()).unwrap_or(key));
    let script = script(manifest);
    let source = source_around(manifest.package.root.as_ref().map(|(file, _)| &**file), manifest);
    let linked = source.split("link(name").skip(1).filter_map(|rest| rest.split('"').nth(1));
    let own = bare_name(&manifest.package.name);
    let clues: [(Vec<&str>, _); 5] = [
        (declared.collect(), "`system-deps`"),
        (manifest.package.links.as_deref().into_iter().collect(), "`links`"),
        (quoted(&script).filter(|_| script.contains("pkg_config")).collect(), "the build script"),
        (linked.collect(), "`#[link]`"),
        (vec![&own], "the package's name"),
    ];
    let installed = installed_libraries(target);
    let mut found = Vec::new();
    for (words, named_by) in clues {
        for word in words {
            let is_exact = |name: &&String| *name == word || name.strip_prefix("lib") == Some(word);
            // `python` may be `python3`, and `glib` may be `glib-2.0`.
            let is_versioned = |name: &&String| {
                bare_name(name.trim_end_matches(|sign: char| sign.is_ascii_digit() || ".-".contains(sign)))
                    == word
            };
            let name = installed.iter().find(is_exact).or_else(|| installed.iter().rfind(is_versioned));
            let name = name.filter(|name| found.iter().all(|it: &Library| it.name != **name));
            found.extend(name.map(|name| Library { name: name.clone(), named_by }));
        }
    }
    found
}
