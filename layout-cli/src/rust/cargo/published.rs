//! Has cargo download a release of a package, so that its registries and its offline mode apply.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::manifest_copy::ManifestCopy;
use super::{Config, rustc_host};
use crate::rust::manifest::Manifest;
use crate::rust::tables::get;

/// The manifest of the newest release that meets a requirement such as `<=1.2.0`, and its version.
pub fn published(
    main: &Manifest,
    config: &Config,
    requirement: &str,
    is_offline: bool,
) -> Result<(PathBuf, String)> {
    let name = &*main.package.name;
    let mut dependency = toml::toml! { package = name version = requirement default-features = false };
    let registries = get(&main.table, &["package", "publish"]).and_then(|it| it.as_array());
    let own_registry = registries.and_then(|all| all.first()).filter(|it| it.as_str() != Some("crates-io"));
    dependency.extend(own_registry.map(|registry| ("registry".into(), registry.clone())));
    let manifest = toml::toml! {
        package = { name = "target-layout-baseline", version = "0.0.0" }
        lib = { path = "lib.rs" }
        workspace = {}
        dependencies = { baseline = dependency }
    };
    let temporary = tempfile::tempdir().context("cannot make a temporary directory")?;
    let copy = ManifestCopy::in_directory(std::path::absolute(temporary.path())?, &manifest, None, config)?;
    let mut tool = copy.cargo("metadata");
    tool.command.args(["--format-version=1", "--filter-platform", rustc_host()?]);
    tool.command.args(is_offline.then_some("--offline"));
    let metadata: serde_json::Value = serde_json::from_str(&tool.run()?)?;
    let list = |value: &'_ serde_json::Value| value.as_array().cloned().unwrap_or_default();
    // An old release may depend on a newer one of itself, so its name does not tell it apart.
    let root = list(&metadata["resolve"]["nodes"])
        .into_iter()
        .find(|node| node["id"] == metadata["resolve"]["root"]);
    let id = root.map(|root| root["dependencies"][0].clone()).unwrap_or_default();
    let packages = list(&metadata["packages"]);
    let package = packages.iter().find(|it| it["id"] == id).or(packages.iter().find(|it| it["name"] == name));
    let text = |key: &str| package.and_then(|it| it[key].as_str()).context("cargo did not list it");
    Ok((text("manifest_path")?.into(), text("version")?.into()))
}
