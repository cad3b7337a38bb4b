//! Writes sources to disk, and asks for their layouts.

use std::path::Path;

use layout_cli::limits::COMMAND_STACK_BYTES;
use layout_cli::rust::{RustOptions, RustSource};
use layout_core::Target;
use layout_model::{Interface, Item, Layout, Unresolved};
use tempfile::TempDir;

pub const LINUX: &str = "x86_64-unknown-linux-gnu";
pub const LINUX_32: &str = "i686-unknown-linux-gnu";
pub const WINDOWS: &str = "x86_64-pc-windows-msvc";

/// A directory with these files.
pub fn tree(files: &[(&str, &str)]) -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    for (path, text) in files {
        let path = directory.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    directory
}

/// A manifest.
pub fn package(name: &str, rest: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2021\"\n{rest}")
}

pub fn try_types(
    path: &Path,
    triple: &str,
    options: &RustOptions,
    names: &[&str],
) -> Result<Interface, String> {
    let names: Vec<_> = names.iter().map(|&name| name.to_owned()).collect();
    let run = || RustSource::open(path)?.types(Target::find(triple).unwrap(), options, &names);
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(COMMAND_STACK_BYTES).spawn_scoped(scope, run);
        thread.unwrap().join().unwrap().map_err(|error| format!("{error:#}"))
    })
}

pub fn types_in(path: &Path, triple: &str, options: &RustOptions) -> Interface {
    try_types(path, triple, options, &[]).unwrap()
}

/// Every type in one file.
pub fn of_source(source: &str, triple: &str) -> Interface {
    types_in(&tree(&[("lib.rs", source)]).path().join("lib.rs"), triple, &RustOptions::default())
}

fn entry<'c>(read: &'c Interface, path: &str) -> &'c Item {
    let found = read.items.iter().find(|entry| entry.path == path);
    found.unwrap_or_else(|| panic!("no `{path}`; warnings: {:?}", read.warnings))
}

pub fn layout<'c>(read: &'c Interface, path: &str) -> &'c Layout {
    entry(read, path).layout_or_cause().unwrap_or_else(|why| panic!("`{path}`: {why:?}"))
}

pub fn size(read: &Interface, path: &str) -> u64 {
    layout(read, path).size.bytes()
}

pub fn refusal<'c>(read: &'c Interface, path: &str) -> &'c Unresolved {
    match entry(read, path).layout_or_cause() {
        Ok(layout) => panic!("`{path}` was given {} bytes", layout.size),
        Err(why) => why,
    }
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "no {part:?} in {text:?}");
}
