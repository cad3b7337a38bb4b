//! The main package's features, as far as its own `[features]` decides them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};

use super::RustOptions;
use super::manifest::Manifest;
use crate::paths::PathExt;

#[derive(Default)]
pub struct Features {
    pub on: BTreeSet<String>,
    /// The arguments that ask cargo for them.
    pub arguments: Vec<String>,
    /// Whether the target or the dependencies have a say, so that only cargo knows.
    pub needs_cargo: bool,
}

impl Features {
    /// A lone file has whichever are named.
    pub fn of_file(options: &RustOptions) -> Result<Self> {
        if options.all_features {
            bail!(
                "a lone file has no list of features; name them with `--features`, or give the crate's directory"
            );
        }
        Ok(Self { on: named(options).map(String::from).collect(), ..Self::default() })
    }

    pub fn of_package(manifest: &Manifest, options: &RustOptions) -> Result<Self> {
        let table = table(manifest);
        let mut wanted =
            named(options).map(|name| known(name, manifest, &table)).collect::<Result<Vec<_>>>()?;
        let mut arguments: Vec<_> = wanted.iter().map(|name| format!("--features={name}")).collect();
        arguments.extend(options.all_features.then(|| "--all-features".into()));
        arguments.extend(options.no_default_features.then(|| "--no-default-features".into()));
        wanted.extend((!options.no_default_features).then_some("default"));
        wanted.extend(table.keys().filter(|_| options.all_features));

        let mut dev_dependencies = manifest.dependency_lists().flat_map(|[.., dev]| dev.values());
        let needs_cargo = dev_dependencies.any(|dependency| {
            let directory = manifest.directory_of(dependency).and_then(|it| it.real().ok());
            directory.as_ref() == Some(&manifest.directory) && !dependency.req_features().is_empty()
        });
        let mut features = Self { on: BTreeSet::new(), arguments, needs_cargo };
        while let Some(entry) = wanted.pop() {
            if let Some((key, _)) = entry.split_once('/') {
                // It turns on the feature of an optional dependency, on the targets that have that.
                let is_optional = |[normal, build, _]: [&cargo_toml::DepsSet; 3]| {
                    [normal, build].iter().any(|list| list.get(key).is_some_and(|it| it.optional()))
                };
                if let Some(list) = manifest.dependency_lists().position(is_optional) {
                    features.needs_cargo |= list > 0 && table.contains_key(key);
                    wanted.push(key);
                }
            } else if let Some(implied) = table.get(entry)
                && features.on.insert(entry.into())
            {
                wanted.extend(implied.iter().map(String::as_str));
            }
        }
        Ok(features)
    }
}

fn named(options: &RustOptions) -> impl Iterator<Item = &str> {
    options.features.iter().flat_map(|list| list.split([',', ' '])).filter(|feature| !feature.is_empty())
}

/// `[features]`, with one for each optional dependency that no `dep:` names.
fn table(manifest: &Manifest) -> BTreeMap<&str, &[String]> {
    let written = &manifest.complete.features;
    let explicit: BTreeSet<_> =
        written.values().flatten().filter_map(|entry| entry.strip_prefix("dep:")).collect();
    let optional = manifest.dependency_lists().flatten().flatten().filter(|(_, it)| it.optional());
    let implicit =
        optional.map(|(key, _)| (key.as_str(), &[][..])).filter(|(key, _)| !explicit.contains(key));
    implicit.chain(written.iter().map(|(name, implied)| (name.as_str(), &implied[..]))).collect()
}

/// The name as the package's own `[features]` would have it.
fn known<'n>(name: &'n str, manifest: &Manifest, table: &BTreeMap<&str, &[String]>) -> Result<&'n str> {
    let package = &manifest.package.name;
    let name = name.strip_prefix(package).and_then(|rest| rest.strip_prefix('/')).unwrap_or(name);
    let is_known = match name.split_once('/') {
        Some((key, _)) => {
            manifest.dependency_lists().flatten().any(|list| list.contains_key(key.trim_end_matches('?')))
        }
        None => name == "default" || table.contains_key(name),
    };
    if !is_known {
        let closest = table.keys().min_by_key(|own| strsim::damerau_levenshtein(own, name));
        let help = closest.map(|closest| format!("; did you mean `{closest}`?")).unwrap_or_default();
        bail!("the package `{package}` has no feature `{name}`{help}");
    }
    Ok(name)
}
