//! What a build script tells cargo.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::environment::shouted;
use crate::rust::flags::{CfgOption, parse_cfg};

#[derive(Clone, Default)]
pub struct Output {
    cfg: Vec<CfgOption>,
    /// For `env!`, with `OUT_DIR`.
    pub variables: BTreeMap<String, String>,
    metadata: Vec<(String, String)>,
}

impl Output {
    pub(super) fn parse(printed: &str, out_dir: &Path) -> Result<Self> {
        let mut output = Self::default();
        output.variables.insert("OUT_DIR".into(), out_dir.to_string_lossy().into());
        for line in printed.lines().map(str::trim) {
            let Some(instruction) = line.strip_prefix("cargo:") else { continue };
            let pair = |text: &str| {
                let pair = text.split_once('=').map(|(key, value)| (key.to_owned(), value.to_owned()));
                pair.with_context(|| format!("it printed `{line}`, which lacks a `=`"))
            };
            let (key, value) = pair(instruction)?;
            match &*key {
                "rustc-cfg" | ":rustc-cfg" => {
                    output.cfg.push(parse_cfg(&value).with_context(|| format!("it printed `{line}`"))?)
                }
                "rustc-env" | ":rustc-env" => output.variables.extend([pair(&value)?]),
                ":metadata" => output.metadata.push(pair(&value)?),
                ":error" => bail!("it reported an error: {value}"),
                _ if [":", "rustc-", "rerun-if-"].iter().any(|it| key.starts_with(it))
                    || key == "warning" => {}
                // With one colon, any other key is metadata.
                _ => output.metadata.push((key, value)),
            }
        }
        Ok(output)
    }

    /// What a `[target.TRIPLE.LINKS]` table of cargo's configuration gives in the place of a script.
    pub fn configured(table: &toml::Value) -> Result<Self> {
        let mut output = Self::default();
        for (key, value) in table.as_table().into_iter().flatten() {
            let text = |value: &toml::Value| {
                value.as_str().map(String::from).with_context(|| format!("`{key}` must have text"))
            };
            match (key.as_str(), value) {
                ("rustc-cfg", toml::Value::Array(options)) => {
                    output.cfg =
                        options.iter().map(|option| parse_cfg(&text(option)?)).collect::<Result<_>>()?
                }
                ("rustc-env", toml::Value::Table(all)) => {
                    output.variables =
                        all.iter().map(|(name, it)| Ok((name.clone(), text(it)?))).collect::<Result<_>>()?
                }
                _ if key.starts_with("rustc-") => {}
                _ => output.metadata.push((key.clone(), text(value)?)),
            }
        }
        Ok(output)
    }

    pub fn sets(&self, name: &str, value: Option<&str>) -> bool {
        self.cfg.iter().any(|(own, own_value)| own == name && own_value.as_deref() == value)
    }

    /// The variables for the scripts of the packages that depend on this one, which has these `links`.
    pub fn for_dependents(&self, links: &str) -> impl Iterator<Item = (String, String)> {
        let name = move |key| format!("DEP_{}_{}", shouted(links), shouted(key));
        self.metadata.iter().map(move |(key, value)| (name(key), value.clone()))
    }
}
