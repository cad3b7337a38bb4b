//! The `.cargo/config.toml` files that a build in the package's directory would read.
//!
//! Cargo is not let near them, since they can name programs. It is handed the keys that cannot.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use layout_core::Target;
use toml::{Table, Value};

use super::command::cargo_home;
use crate::paths::PathExt;
use crate::rust::tables::{get, read_table, rebase_paths};
use crate::tool::working_directory;

/// The keys that say where packages come from. `*` is any name.
const RESOLUTION_KEYS: [&[&str]; 6] =
    [&["source"], &["patch"], &["paths"], &["resolver"], &["registries", "*", "index"], &["net", "offline"]];

/// The keys whose values are paths, relative to the directory that holds `.cargo`.
const PATH_KEYS: [&[&str]; 4] = [
    &["source", "*", "directory"],
    &["source", "*", "local-registry"],
    &["patch", "*", "*", "path"],
    &["paths"],
];

#[derive(Default)]
pub struct Config {
    merged: Table,
    /// Whether a download could start a program, by a file that cargo reads wherever it runs.
    pub has_credential_program: bool,
}

impl Config {
    pub fn of(directory: &Path) -> Result<Self> {
        let mut config = Self::default();
        let always_read = cargo_home().into_iter().chain([working_directory().join(".cargo")]);
        let mut seen = BTreeSet::new();
        for folder in always_read {
            config.add_folder(&folder, &mut seen)?;
        }
        config.has_credential_program = names_credential_program(&config.merged);
        for above in directory.ancestors().collect::<Vec<_>>().into_iter().rev() {
            config.add_folder(&above.join(".cargo"), &mut seen)?;
        }
        Ok(config)
    }

    fn add_folder(&mut self, folder: &Path, seen: &mut BTreeSet<PathBuf>) -> Result<()> {
        let file =
            ["config", "config.toml"].map(|name| folder.join(name)).into_iter().find(|it| it.is_file());
        file.map_or(Ok(()), |file| self.add_file(&file, seen))
    }

    /// Later files win, and a file wins over those that it includes.
    fn add_file(&mut self, file: &Path, seen: &mut BTreeSet<PathBuf>) -> Result<()> {
        if !seen.insert(file.real().unwrap_or_else(|_| file.into())) {
            return Ok(());
        }
        let mut table = read_table(file)?;
        let folder = file.parent().unwrap_or(file);
        for included in table.get("include").and_then(Value::as_array).into_iter().flatten() {
            let path = included.get("path").unwrap_or(included).as_str().map(|path| folder.join(path));
            let is_optional = included.get("optional") == Some(&Value::Boolean(true));
            if let Some(path) = path.filter(|path| !is_optional || path.exists()) {
                self.add_file(&path, seen)?;
            }
        }
        let base = folder.parent().unwrap_or(folder);
        PATH_KEYS.iter().for_each(|keys| rebase_paths(&mut table, keys, &|path| base.join(path)));
        let variables = table.get_mut("env").and_then(Value::as_table_mut).into_iter().flatten();
        for variable in variables.filter_map(|(_, variable)| variable.as_table_mut()) {
            if variable.get("relative") == Some(&Value::Boolean(true)) {
                rebase_paths(variable, &["value"], &|path| base.join(path));
            }
        }
        merge(&mut self.merged, table);
        Ok(())
    }

    /// The part that is safe to hand to cargo.
    pub(super) fn for_resolution(&self) -> Table {
        let mut kept = Table::new();
        RESOLUTION_KEYS.iter().for_each(|keys| merge(&mut kept, only(&self.merged, keys)));
        kept
    }

    /// A string. Its variable in the environment wins.
    pub fn text(&self, keys: &[&str]) -> Option<String> {
        from_environment(keys).or_else(|| Some(get(&self.merged, keys)?.as_str()?.into()))
    }

    /// A list, or a string of words. Its variable in the environment adds to it.
    pub fn words(&self, keys: &[&str]) -> Vec<String> {
        let mut words: Vec<String> = match get(&self.merged, keys) {
            Some(Value::Array(list)) => list.iter().filter_map(Value::as_str).map(Into::into).collect(),
            Some(Value::String(text)) => text.split_whitespace().map(Into::into).collect(),
            _ => Vec::new(),
        };
        words.extend(from_environment(keys).unwrap_or_default().split_whitespace().map(Into::into));
        words
    }

    /// An entry of a target's table. A dot in a triple separates keys, as it does for cargo.
    pub fn of_target(&self, target: &Target, key: &str) -> Option<&Value> {
        let keys: Vec<_> = ["target"].into_iter().chain(target.triple().split('.')).chain([key]).collect();
        get(&self.merged, &keys)
    }

    /// The triples and `cfg(…)`s that have a `[target]` table.
    pub fn platforms(&self) -> impl Iterator<Item = &str> {
        self.merged.get("target").and_then(Value::as_table).into_iter().flatten().map(|(key, _)| key.as_str())
    }

    /// All that `[env]` sets.
    pub fn variables(&self) -> impl Iterator<Item = (String, String)> {
        let names = self.merged.get("env").and_then(Value::as_table).into_iter().flat_map(Table::keys);
        names.filter_map(|name| Some((name.clone(), self.variable(name)?)))
    }

    /// What `[env]` gives `env!`.
    pub fn variable(&self, name: &str) -> Option<String> {
        let entry = get(&self.merged, &["env", name])?;
        let is_forced = entry.get("force") == Some(&Value::Boolean(true));
        let outer = std::env::var(name).ok().filter(|_| !is_forced);
        outer.or_else(|| Some(entry.get("value").unwrap_or(entry).as_str()?.into()))
    }
}

fn from_environment(keys: &[&str]) -> Option<String> {
    std::env::var(format!("CARGO_{}", keys.join("_").to_uppercase().replace(['-', '.'], "_"))).ok()
}

fn merge(into: &mut Table, later: Table) {
    for (key, value) in later {
        match (into.get_mut(&key), value) {
            (Some(Value::Table(earlier)), Value::Table(later)) => merge(earlier, later),
            (Some(Value::Array(earlier)), Value::Array(later)) => earlier.extend(later),
            (_, value) => drop(into.insert(key, value)),
        }
    }
}

/// The table with nothing but what these keys lead to.
fn only(table: &Table, keys: &[&str]) -> Table {
    let [first, rest @ ..] = keys else { return table.clone() };
    let kept = table.iter().filter(|(key, _)| *first == "*" || key == first).filter_map(|(key, value)| {
        Some((
            key.clone(),
            if rest.is_empty() { value.clone() } else { only(value.as_table()?, rest).into() },
        ))
    });
    kept.collect()
}

fn names_credential_program(table: &Table) -> bool {
    fn is_program(provider: &Value) -> bool {
        match provider {
            Value::Array(providers) => providers.iter().any(is_program),
            _ => provider.as_str().is_none_or(|name| !name.starts_with("cargo:") || name.contains("stdout")),
        }
    }
    table.iter().any(|(key, value)| match value {
        Value::Table(inner) => names_credential_program(inner),
        _ => matches!(&**key, "credential-provider" | "global-credential-providers") && is_program(value),
    })
}
