//! Which features and optional dependencies are on, as cargo's version 2 resolver decides it.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail};

use super::RustOptions;
use super::manifest::{Dependency, Manifest};

/// What is on in one package.
#[derive(Clone, Default)]
pub struct Activation {
    pub features: BTreeSet<String>,
    /// The keys of the optional dependencies.
    pub dependencies: BTreeSet<String>,
    /// What its features ask of each dependency, should that be on.
    pub forwarded: BTreeMap<String, BTreeSet<String>>,
}

impl Activation {
    /// What the command line turns on in the main package.
    pub fn requested(manifest: &Manifest, options: &RustOptions) -> Result<Self> {
        let mut wanted = Vec::new();
        for feature in requested_features(options) {
            let feature = feature
                .strip_prefix(&manifest.name)
                .and_then(|rest| rest.strip_prefix('/'))
                .unwrap_or(feature);
            let is_known = match feature.split_once('/') {
                Some((key, _)) => {
                    manifest.dependencies.iter().any(|own| own.key == key.trim_end_matches('?'))
                }
                None => feature == "default" || manifest.features.contains_key(feature),
            };
            if !is_known {
                let closest =
                    manifest.features.keys().min_by_key(|own| strsim::damerau_levenshtein(own, feature));
                let help = closest.map(|closest| format!("; did you mean `{closest}`?")).unwrap_or_default();
                bail!("the package `{}` has no feature `{feature}`{help}", manifest.name);
            }
            wanted.push(feature.to_owned());
        }
        wanted.extend((!options.no_default_features).then(|| "default".to_owned()));
        wanted.extend(manifest.features.keys().filter(|_| options.all_features).cloned());
        let mut activation = Self::default();
        activation.enable(manifest, wanted);
        Ok(activation)
    }

    /// Whether the dependency is on, for the targets that it is for.
    pub fn has(&self, dependency: &Dependency) -> bool {
        !dependency.optional || self.dependencies.contains(&dependency.key)
    }

    /// The features that are asked of a dependency.
    pub fn wanted_of(&self, dependency: &Dependency) -> Vec<String> {
        let forwarded = self.forwarded.get(&dependency.key).into_iter().flatten();
        let default = dependency.default_features.then(|| "default".to_owned());
        dependency.features.iter().chain(forwarded).cloned().chain(default).collect()
    }

    /// Turns on these entries of a feature list, and says whether that changed anything.
    pub fn enable(&mut self, manifest: &Manifest, mut entries: Vec<String>) -> bool {
        let mut changed = false;
        while let Some(entry) = entries.pop() {
            if let Some(key) = entry.strip_prefix("dep:") {
                changed |= self.dependencies.insert(key.into());
            } else if let Some((key, feature)) = entry.split_once('/') {
                if manifest.dependencies.iter().any(|own| own.optional && own.key == key) {
                    entries.extend([key.into(), format!("dep:{key}")]);
                }
                changed |= self
                    .forwarded
                    .entry(key.trim_end_matches('?').into())
                    .or_default()
                    .insert(feature.into());
            } else if let Some(implied) = manifest.features.get(&entry)
                && self.features.insert(entry)
            {
                changed = true;
                entries.extend(implied.iter().cloned());
            }
        }
        changed
    }
}

pub fn requested_features(options: &RustOptions) -> impl Iterator<Item = &str> {
    options.features.iter().flat_map(|list| list.split([',', ' '])).filter(|feature| !feature.is_empty())
}
