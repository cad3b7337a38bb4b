//! The command line as a table of settings.

use std::path::Path;

use anyhow::{Context, Result};
use layout_core::Target;
use toml_edit::{Array, InlineTable, Value};

use crate::settings::{Job, SharedOptions};

/// Paths become relative to the manifest's `directory`.
pub fn of(
    directory: &Path,
    shared: &SharedOptions,
    Job { c, rust, .. }: &Job,
    targets: &[&Target],
    pin_file: &str,
) -> Result<InlineTable> {
    let directory = directory.join(".").canonicalize()?;
    let from_manifest = |path: &Path| {
        // The last part may be a link, which is the name that the user wants.
        let (parent, name) = path.parent().zip(path.file_name()).unwrap_or((path, "".as_ref()));
        let whole = parent
            .join(".")
            .canonicalize()
            .map_or_else(|_| std::path::absolute(path), |it| Ok(it.join(name)))?;
        let is_relative = path.is_relative() || whole.starts_with(&directory);
        let path =
            pathdiff::diff_paths(whole, &directory).filter(|_| is_relative).unwrap_or_else(|| path.into());
        let text =
            path.to_str().with_context(|| format!("{} is not UTF-8, which TOML must be", path.display()))?;
        anyhow::Ok(if text.is_empty() { ".".into() } else { text.replace(std::path::MAIN_SEPARATOR, "/") })
    };
    // What is no file is a name for `#include <…>`.
    let header =
        |path: &Path| if path.exists() { from_manifest(path) } else { Ok(path.to_string_lossy().into()) };
    let headers = shared.headers.iter().map(|path| header(path)).collect::<Result<Vec<_>>>()?;
    let include = c.include.iter().map(|path| from_manifest(path)).collect::<Result<Vec<_>>>()?;
    let triples: Vec<_> = targets.iter().map(|target| target.triple().to_owned()).collect();
    let list = |items: &[String]| (!items.is_empty()).then(|| Value::from(Array::from_iter(items)));
    let switch = |is_on: bool| is_on.then(|| Value::from(true));
    let mut env = InlineTable::new();
    for (name, value) in rust.env.iter().filter_map(|setting| setting.split_once('=')) {
        env.insert(name, value.into());
    }
    let entries = [
        ("headers", list(&headers)),
        ("include", list(&include)),
        ("defines", list(&c.defines)),
        ("pkg-config", list(&c.pkg_config)),
        ("bindgen-env", switch(c.bindgen_env)),
        ("sysroot", c.sysroot.as_deref().map(from_manifest).transpose()?.map(Value::from)),
        ("clang-args", list(&c.clang_args)),
        ("features", list(&rust.features)),
        ("all-features", switch(rust.all_features)),
        ("no-default-features", switch(rust.no_default_features)),
        ("cfg", list(&rust.cfg)),
        ("env", (!env.is_empty()).then(|| env.into())),
        ("prefixes", list(&shared.prefixes)),
        ("targets", list(&triples)),
        ("all", shared.types_only.then(|| false.into())),
        ("pin-file", Some(pin_file.into())),
    ];
    Ok(entries.into_iter().filter_map(|(key, value)| Some((key, value?))).collect())
}
