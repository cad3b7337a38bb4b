//! The command line, and what `init` chose, as a table of settings.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use toml_edit::{Array, InlineTable, Value};

use super::choice::Choice;
use super::plan::Trial;
use crate::paths::PathExt;
use crate::settings::{Job, OUT_DIR};

/// Paths become relative to the manifest's `directory`.
pub fn of(
    directory: &Path,
    Job { c, rust, rules, .. }: &Job,
    choice: &Choice,
    pin_file: &str,
) -> Result<InlineTable> {
    let directory = directory.join(".").real()?;
    let from_manifest = |path: &Path| {
        // The last part may be a link, which is the name that the user wants.
        let (parent, name) = path.parent().zip(path.file_name()).unwrap_or((path, "".as_ref()));
        let whole =
            parent.join(".").real().map_or_else(|_| std::path::absolute(path), |it| Ok(it.join(name)))?;
        let is_relative = path.is_relative() || whole.starts_with(&directory);
        let path =
            pathdiff::diff_paths(whole, &directory).filter(|_| is_relative).unwrap_or_else(|| path.into());
        let text =
            path.to_str().with_context(|| format!("{} is not UTF-8, which TOML must be", path.display()))?;
        anyhow::Ok(if text.is_empty() { ".".into() } else { text.replace(std::path::MAIN_SEPARATOR, "/") })
    };
    // What is no file is a name for `#include <…>`.
    let written = |path: &Path, is_name: bool| {
        let is_as_given = is_name || path.starts_with(OUT_DIR);
        if is_as_given {
            Ok(path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
        } else {
            from_manifest(path)
        }
    };
    let headers =
        |all: &[PathBuf]| all.iter().map(|it| written(it, !it.exists())).collect::<Result<Vec<_>>>();
    let include = |all: &[PathBuf]| all.iter().map(|it| written(it, false)).collect::<Result<Vec<_>>>();
    let triples: Vec<_> = choice.targets.iter().map(|(target, _)| target.triple().to_owned()).collect();
    let common = choice.common();
    let list = |items: &[String]| (!items.is_empty()).then(|| Value::from(Array::from_iter(items)));
    let switch = |is_on: bool| is_on.then(|| Value::from(true));
    let mut env = InlineTable::new();
    for (name, value) in rust.env.iter().filter_map(|setting| setting.split_once('=')) {
        env.insert(name, value.into());
    }
    let mut by_target = InlineTable::new();
    for (target, Trial { plan, .. }) in &choice.targets {
        let own = [
            ("headers", list(&headers(&plan.headers)?).filter(|_| plan.headers != common.headers)),
            ("include", list(&include(&without(&plan.include, &common.include))?)),
            ("pkg-config", list(&without(&plan.pkg_config, &common.pkg_config))),
        ];
        by_target.extend(dotted(present(own)).map(|own| (target.triple(), own)));
    }
    let entries = [
        ("headers", list(&headers(&common.headers)?)),
        ("include", list(&include(&[&c.include[..], &common.include].concat())?)),
        ("defines", list(&c.defines)),
        ("pkg-config", list(&[&c.pkg_config[..], &common.pkg_config].concat())),
        ("bindgen-env", switch(c.bindgen_env)),
        ("assume-clang", switch(c.assume_clang)),
        ("sysroot", c.sysroot.as_deref().map(from_manifest).transpose()?.map(Value::from)),
        ("clang-args", list(&c.clang_args)),
        ("features", list(&rust.features)),
        ("all-features", switch(rust.all_features)),
        ("no-default-features", switch(rust.no_default_features)),
        ("cfg", list(&rust.cfg)),
        ("env", (!env.is_empty()).then(|| env.into())),
        ("prefixes", list(&choice.prefixes)),
        ("targets", list(&triples)),
        ("all", (!rules.all).then(|| false.into())),
        ("pin-file", Some(pin_file.into())),
        ("target", dotted(by_target)),
    ];
    Ok(present(entries))
}

fn present<'a>(entries: impl IntoIterator<Item = (&'a str, Option<Value>)>) -> InlineTable {
    entries.into_iter().filter_map(|(key, value)| Some((key, value?))).collect()
}

/// A table that is written as `a.b = 1`, unless it is empty.
fn dotted(mut table: InlineTable) -> Option<Value> {
    table.set_dotted(true);
    (!table.is_empty()).then(|| table.into())
}

fn without<T: Clone + PartialEq>(all: &[T], common: &[T]) -> Vec<T> {
    all.iter().filter(|it| !common.contains(it)).cloned().collect()
}
