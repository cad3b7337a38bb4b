//! Published crates, fetched through cargo.

use std::path::PathBuf;
use std::process::Command;

use crate::process::stdout_of;

/// The unpacked source of a published crate. It is cargo's own copy: do not write to it.
pub fn fetch(name: &str, version: &str) -> PathBuf {
    let dir = tempfile::tempdir().expect("a temporary directory");
    let manifest = format!(
        "[package]\nname = \"fetch\"\nedition = \"2021\"\n[lib]\npath = \"lib.rs\"\n[workspace]\n\
         [dependencies]\n{name} = \"={version}\"\n"
    );
    std::fs::write(dir.path().join("Cargo.toml"), manifest).expect("a writable directory");
    let json =
        stdout_of(Command::new("cargo").args(["metadata", "--format-version=1"]).current_dir(dir.path()));
    let metadata: serde_json::Value = serde_json::from_str(&json).expect("cargo prints JSON");
    let mut packages = metadata["packages"].as_array().into_iter().flatten();
    let package = packages.find(|package| package["name"] == name).expect("cargo lists the dependency");
    let mut path = PathBuf::from(package["manifest_path"].as_str().expect("a manifest path"));
    path.pop();
    path
}
