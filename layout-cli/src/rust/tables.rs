//! Cargo's files as plain TOML, for the parts that are handed back to cargo unread.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use toml::{Table, Value};

use crate::text_file::read_text;

pub fn read_table(path: &Path) -> Result<Table> {
    ensure!(path.is_file(), "cannot read {}: it is no file", path.display());
    let text = read_text(path).with_context(|| format!("cannot read {}", path.display()))?;
    text.parse().with_context(|| format!("cannot parse {}", path.display()))
}

pub fn get<'t>(table: &'t Table, keys: &[&str]) -> Option<&'t Value> {
    let (first, rest) = keys.split_first()?;
    rest.iter().try_fold(table.get(*first)?, |value, key| value.get(key))
}

/// Rewrites each path, or list of paths, that these keys lead to. `*` is any key.
pub fn rebase_paths(table: &mut Table, keys: &[&str], resolve: &dyn Fn(&str) -> PathBuf) {
    let [first, rest @ ..] = keys else { return };
    for (_, value) in table.iter_mut().filter(|(key, _)| *first == "*" || key == first) {
        let paths = match value {
            Value::Table(inner) => {
                rebase_paths(inner, rest, resolve);
                continue;
            }
            _ if !rest.is_empty() => continue,
            Value::Array(list) => list,
            one => std::slice::from_mut(one),
        };
        for path in paths {
            if let Value::String(text) = path {
                *text = resolve(text).to_string_lossy().into_owned();
            }
        }
    }
}
