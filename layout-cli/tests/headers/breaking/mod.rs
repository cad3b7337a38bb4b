//! `breaking` and `pin --self`. Neither needs libclang.

mod baselines;
mod changes;
mod in_the_build;
mod published;
mod random;

use crate::project::Project;

/// The packages `old` and `new`. `settings` are the new one's.
fn releases(old: &str, new: &str, settings: &str) -> Project {
    let manifest =
        |version: u8| format!("[package]\nname = 'api'\nversion = '1.{version}.0'\nedition = '2021'\n");
    Project::new(&[
        ("old/Cargo.toml", &manifest(0)),
        ("old/src/lib.rs", old),
        ("new/Cargo.toml", &format!("{}[package.metadata.target-layout]\n{settings}", manifest(1))),
        ("new/src/lib.rs", new),
    ])
}
