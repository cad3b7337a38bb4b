//! SOURCE: a C header.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use layout_core::Target;
use layout_core::model::Catalog;

use crate::header::{self, HeaderOptions};
use crate::targets::TargetOptions;

/// How to read a source, and for which targets.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct SourceOptions {
    #[command(flatten)]
    pub targets: TargetOptions,

    #[command(flatten)]
    header: HeaderOptions,
}

pub struct Source<'a> {
    path: &'a Path,
    options: &'a SourceOptions,
}

impl<'a> Source<'a> {
    pub fn open(path: &'a Path, options: &'a SourceOptions) -> Result<Self> {
        ensure!(
            path.extension().is_some_and(|extension| extension == "h"),
            "`{}` is no C header",
            path.display()
        );
        Ok(Self { path, options })
    }

    /// The types with these names, or all of them.
    pub fn catalog(&self, target: &'static Target, names: &[String]) -> Result<Catalog> {
        header::catalog(&[PathBuf::from(self.path)], target, &self.options.header, names)
    }

    /// Whose numbers the catalogs hold.
    pub fn compiler(&self) -> &'static str {
        "clang"
    }
}

impl fmt::Display for Source<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(f)
    }
}
