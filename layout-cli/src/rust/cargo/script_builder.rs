//! Has cargo build a build script for this machine, as the program of a package of its own.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use cargo_toml::{Dependency, DepsSet};
use toml::{Table, Value};

use super::manifest_copy::{ManifestCopy, add_overrides};
use super::{Build, rustc_host};
use crate::process;
use crate::rust::manifest::Manifest;
use crate::rust::tables::get;
use crate::tool::{restore_environment, working_directory};

/// Only a build script can override what cargo tells rustc, such as `CARGO_MANIFEST_DIR`.
const RELAY: &str = r#"fn main() { print!("{}", include_str!("instructions.txt")); }"#;

pub struct ScriptBuilder<'a> {
    pub script: &'a Path,
    /// Of the script's package.
    pub manifest: &'a Manifest,
    pub features: &'a BTreeSet<String>,
    /// For `env!`.
    pub variables: Vec<(String, String)>,
}

impl ScriptBuilder<'_> {
    /// The program's path, under `cache`. `build` gives the versions and sources of its dependencies.
    pub fn build(&self, build: &Build<'_>, cache: &Path) -> Result<PathBuf> {
        // All scripts share their dependencies, so each needs a name of its own.
        let identity = (&self.manifest.directory, self.features, &build.workspace.directory);
        let name =
            format!("build-script-{:016x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(identity));
        let manifest = self.own_manifest(build, &name)?;
        let manifest_copy =
            ManifestCopy::in_directory(cache.join(&name), &manifest, Some(build.workspace), build.config)?;
        let output = &cache.join("target");
        let features = self.features.iter().map(|feature| format!("cargo:rustc-cfg=feature={feature:?}\n"));
        let line = |(name, value): &(String, String)| {
            format!("cargo:rustc-env={name}={}\n", value.replace(['\r', '\n'], " "))
        };
        manifest_copy.write(
            "instructions.txt",
            &features.chain(self.variables.iter().map(line)).collect::<String>(),
        )?;
        manifest_copy.write("relay.rs", RELAY)?;
        let cargo = |subcommand| {
            let mut tool = manifest_copy.cargo(subcommand);
            restore_environment(&mut tool.command);
            tool.command.env("CARGO_TARGET_DIR", output).env("CARGO_BUILD_BUILD_DIR", output);
            tool
        };
        let host = ["--target", rustc_host()?];
        build.offline_first(|network| {
            let mut fetch = cargo("fetch");
            fetch.command.args(host).args(network);
            fetch.run()
        })?;
        let mut tool = cargo("rustc");
        tool.command.args(host).args(["--offline", "--config=profile.dev.debug=false"]);
        tool.command.args(["--message-format=json-render-diagnostics", "--", "--cap-lints=allow"]);
        tool.command.current_dir(working_directory());
        // The scripts of its dependencies run too, and must end when this program does.
        let messages = process::run(tool.command, Duration::MAX, "")?.successfully()?.stdout;
        let executable = |line| {
            Some(PathBuf::from(serde_json::from_str::<serde_json::Value>(line).ok()?["executable"].as_str()?))
        };
        messages.lines().rev().find_map(executable).context("cargo named no program")
    }

    fn own_manifest(&self, build: &Build<'_>, name: &str) -> Result<Table> {
        let complete = &self.manifest.complete;
        let edition = (*complete.package().edition.get()? as u32).to_string();
        let script = std::path::absolute(self.script)?.to_string_lossy().into_owned();
        let dependencies = self.enabled(&complete.build_dependencies)?;
        let resolver = build.workspace.resolver();
        let mut platforms = Table::new();
        for (platform, lists) in &complete.target {
            let dependencies = self.enabled(&lists.build_dependencies)?;
            platforms.insert(platform.clone(), toml::toml! { dependencies = dependencies }.into());
        }
        let mut package =
            toml::toml! { name = "target-layout-build-script" edition = edition build = "relay.rs" };
        // The resolver may choose versions by it.
        let oldest = get(&self.manifest.table, &["package", "rust-version"]).filter(|it| it.is_str());
        package.extend(oldest.map(|version| ("rust-version".into(), version.clone())));
        package.insert("version".into(), "0.0.0".into());
        let mut manifest = toml::toml! {
            package = package
            workspace = { resolver = resolver }
            bin = [{ name = name, path = script }]
            dependencies = dependencies
            target = platforms
        };
        add_overrides(&mut manifest, build.workspace, &|path| build.workspace.directory.join(path));
        Ok(manifest)
    }

    /// Those that the package's features leave on, with the features that those give them.
    fn enabled(&self, list: &DepsSet) -> Result<Table> {
        let mut kept = Table::new();
        for (key, dependency) in
            list.iter().filter(|(key, dependency)| self.manifest.enables(self.features, key, dependency))
        {
            let mut own: Dependency = dependency.clone();
            let detail = own.try_detail_mut()?;
            detail.optional = false;
            detail.path = self.manifest.directory_of(dependency).map(|path| path.to_string_lossy().into());
            let asked = self.manifest.implied_by(self.features).filter_map(|entry| entry.split_once('/'));
            let asked = asked.filter(|(own, _)| own.trim_end_matches('?') == key);
            detail.features.extend(asked.map(|(_, feature)| feature.into()));
            kept.insert(key.clone(), Value::try_from(own)?);
        }
        Ok(kept)
    }
}
