//! What `at` and `decode` share: one named type, and a number of bytes.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, anyhow, bail};
use layout_core::Target;
use layout_model::{Item, Layout};
use serde::Serialize;

use crate::output;
use crate::output::progress::Progress;
use crate::report::names;
use crate::source::{Source, SourceOptions};
use crate::status::Status;

#[derive(Debug, clap::Args)]
pub struct OneType {
    /// A `.rs` file, a crate's directory or Cargo.toml, or a C header
    source: PathBuf,

    /// The type, such as `stat`, `general::stat` or 'Ring<u64, 4>'
    #[arg(value_name = "TYPE")]
    name: String,
}

/// The type on one target.
pub struct Laid {
    pub target: &'static Target,
    pub name: String,
    /// `struct general::stat`
    pub title: String,
    pub layout: Arc<Layout>,
}

/// One target's entry in a JSON report.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Answer<T> {
    Given(T),
    Failed { target: &'static str, error: String },
}

impl OneType {
    /// Asks `question` of the type on each target. Failures are printed, and are an `Err` only if
    /// no target has an answer.
    pub fn ask<T>(
        &self,
        options: &SourceOptions,
        mut question: impl FnMut(Laid) -> Result<T>,
    ) -> Result<(Vec<Answer<T>>, Status)> {
        let targets = options.targets.resolve()?;
        let source = Source::open(&self.source, options)?;
        let progress = Progress::new("Reading", targets.len());
        let mut warned = Vec::new();
        let mut results = Vec::new();
        for &target in &targets {
            progress.step(target);
            results.push(source.types(target, std::slice::from_ref(&self.name)).and_then(|types| {
                for warning in types.warnings {
                    if !warned.contains(&warning) {
                        output::warning(&warning);
                        warned.push(warning);
                    }
                }
                question(self.choose(target, types.items)?)
            }));
        }
        if results.iter().all(Result::is_err) {
            results.swap_remove(0)?;
        }
        let status = Status::of(false, results.iter().any(Result::is_err));
        let answers = targets.iter().zip(results).map(|(target, result)| {
            result.map(Answer::Given).unwrap_or_else(|error| {
                output::error(format_args!("{target}: {error:#}"));
                Answer::Failed { target: target.triple(), error: format!("{error:#}") }
            })
        });
        Ok((answers.collect(), status))
    }

    fn choose(&self, target: &'static Target, mut items: Vec<Item>) -> Result<Laid> {
        if items.iter().any(|item| item.path == self.name) {
            items.retain(|item| item.path == self.name);
        }
        let [item] = items.as_slice() else {
            let paths: Vec<_> = items.iter().map(|item| format!("`{}`", item.path)).collect();
            bail!("`{}` names {}; choose one by its path", self.name, names::list(&paths));
        };
        let layout =
            item.layout_or_cause().map_err(|cause| anyhow!(names::no_layout(item, "", cause)))?.clone();
        Ok(Laid { target, name: item.name.clone(), title: names::title(&item.path, &layout), layout })
    }
}

impl<T> Answer<T> {
    pub fn given(&self) -> Option<&T> {
        match self {
            Self::Given(answer) => Some(answer),
            Self::Failed { .. } => None,
        }
    }
}

/// Reads `4096`, `4_096` or `0x1000`.
pub fn number(text: &str) -> Result<u64, String> {
    let digits = text.replace('_', "");
    let parsed = match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(hex) => u64::from_str_radix(hex, 16),
        None => digits.parse(),
    };
    parsed.map_err(|_| "expected a number from 0 to 2^64 - 1, such as 24 or 0x18".into())
}
