//! The variables that cargo documents for a build script, as in a release build.

use std::collections::BTreeMap;

use anyhow::Result;
use cargo_platform::Cfg;
use cargo_toml::Inheritable;

use super::Run;
use crate::rust::cargo::{program, rustc_host};
use crate::rust::manifest::Manifest;
use crate::rust::package::VARIABLES;

/// A name as part of a variable's.
pub fn shouted(name: &str) -> String {
    name.to_uppercase().replace('-', "_")
}

/// Those that it has both when it is compiled and when it runs.
pub fn of_package(manifest: &Manifest) -> Vec<(String, String)> {
    let package = manifest.complete.package();
    let text = |value: &Option<Inheritable<String>>| value.as_ref().and_then(|it| it.get().ok()).cloned();
    let path = |path: Option<&std::path::Path>| path.map(|path| path.to_string_lossy().into_owned());
    let described = [
        ("AUTHORS", package.authors.get().ok().map(|authors| authors.join(":"))),
        ("DESCRIPTION", text(&package.description)),
        ("HOMEPAGE", text(&package.homepage)),
        ("REPOSITORY", text(&package.repository)),
        ("LICENSE", text(&package.license)),
        ("LICENSE_FILE", path(package.license_file.as_ref().and_then(|it| Some(&**it.get().ok()?)))),
        ("README", path(package.readme.get().ok().and_then(|it| it.as_path()))),
        ("RUST_VERSION", text(&package.rust_version)),
    ];
    let described = described.map(|(key, value)| (format!("CARGO_PKG_{key}"), value.unwrap_or_default()));
    let own = VARIABLES.into_iter().filter_map(|name| Some((name.into(), manifest.package.variable(name)?)));
    own.chain(described).collect()
}

/// Of two with one name, the later wins.
pub fn of_run(manifest: &Manifest, run: &Run<'_>) -> Result<Vec<(String, String)>> {
    let build = run.build;
    let mut options = BTreeMap::<String, Vec<String>>::new();
    for option in build.flags.for_platforms(build.target)? {
        match option {
            Cfg::Name(name) => drop(options.entry(name.name).or_default()),
            Cfg::KeyPair(name, value) => options.entry(name.name).or_default().push(value),
        }
    }
    options.insert("feature".into(), run.features.iter().cloned().collect());
    let tool = |variable, name| program(variable, name).to_string_lossy().into_owned();
    let fixed = [
        ("TARGET", build.target.triple().into()),
        ("HOST", rustc_host()?.into()),
        ("PROFILE", "release".into()),
        ("OPT_LEVEL", "3".into()),
        ("DEBUG", "false".into()),
        ("NUM_JOBS", std::thread::available_parallelism().map_or(1, usize::from).to_string()),
        ("CARGO", tool("CARGO", "cargo")),
        ("RUSTC", tool("RUSTC", "rustc")),
        ("RUSTDOC", tool("RUSTDOC", "rustdoc")),
        ("CARGO_ENCODED_RUSTFLAGS", build.flags.arguments().join("\x1f")),
    ];
    let mut variables: Vec<_> = build.config.variables().collect();
    variables.extend_from_slice(&run.variables);
    if !variables.iter().any(|(name, _)| name.starts_with("BINDGEN_EXTRA_CLANG_ARGS")) {
        variables.extend(crate::header::bindgen_variable(build.target));
    }
    variables.extend(of_package(manifest));
    variables.extend(fixed.map(|(name, value)| (name.into(), value)));
    variables.extend(run.package.links.clone().map(|links| ("CARGO_MANIFEST_LINKS".into(), links)));
    variables
        .extend(options.iter().map(|(name, all)| (format!("CARGO_CFG_{}", shouted(name)), all.join(","))));
    variables
        .extend(run.features.iter().map(|name| (format!("CARGO_FEATURE_{}", shouted(name)), "1".into())));
    Ok(variables)
}
