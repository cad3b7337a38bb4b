//! SOURCE: Rust code or a C header.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use layout_core::Target;
use layout_model::Interface;

use crate::header::{self, CPP_EXTENSIONS, HeaderOptions};
use crate::paths::PathExt;
use crate::rust::{RustOptions, RustSource};
use crate::settings::{manifest_of, member_manifest};
use crate::targets::TargetOptions;

/// How to read a source, and for which targets.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct SourceOptions {
    #[command(flatten)]
    pub targets: TargetOptions,

    /// Where SOURCE is in a workspace, read this member
    #[arg(short, long, value_name = "NAME")]
    package: Option<String>,

    #[command(flatten, next_help_heading = "Rust source")]
    rust: RustOptions,

    #[command(flatten)]
    header: HeaderOptions,
}

pub struct Source<'a> {
    path: &'a Path,
    options: &'a SourceOptions,
    language: Language,
}

enum Language {
    Rust(Box<RustSource>),
    C,
}

impl<'a> Source<'a> {
    /// Options for the other language are refused: ignored, they would pass for applied.
    pub fn open(path: &'a Path, options: &'a SourceOptions) -> Result<Self> {
        let SourceOptions { rust, header, .. } = options;
        let name = path.display();
        let member = options.package.as_ref().map(|package| {
            let manifest = manifest_of(path)
                .with_context(|| format!("`{name}` is no package or workspace, so `-p` does not apply"))?;
            member_manifest(&manifest, package)
        });
        let member = member.transpose()?;
        let extension = path.lowercase_extension();
        let is_header =
            |extension| matches!(extension, "h" | "c" | "i") || CPP_EXTENSIONS.contains(&extension);
        let language = match extension.as_deref() {
            Some(extension) if is_header(extension) && !path.is_dir() => {
                let features = !rust.features.is_empty() || rust.all_features || rust.no_default_features;
                let is_plain =
                    !features && rust.cfg.is_empty() && rust.env.is_empty() && !rust.cargo.run_build_scripts;
                ensure!(
                    is_plain,
                    "`{name}` is C, so features, build scripts, `--cfg` and `--env` do not apply; did you mean `-D`?"
                );
                Language::C
            }
            extension if matches!(extension, Some("rs" | "toml")) || !path.is_file() => {
                ensure!(
                    *header == HeaderOptions::default(),
                    "`{name}` is Rust, so clang's options do not apply; did you mean `--cfg` or `--features`?"
                );
                Language::Rust(RustSource::open(member.as_deref().unwrap_or(path))?.into())
            }
            _ => bail!(
                "cannot tell what `{name}` is; give a `.rs` file, a crate's directory or Cargo.toml, or a `.h` or `.hpp` file"
            ),
        };
        Ok(Self { path, options, language })
    }

    /// The types with these names, or all of them.
    pub fn types(&self, target: &'static Target, names: &[String]) -> Result<Interface> {
        match &self.language {
            Language::Rust(source) => source.types(target, &self.options.rust, names),
            Language::C => header::types(&[PathBuf::from(self.path)], target, &self.options.header, names),
        }
    }

    /// Whose numbers the layouts have.
    pub fn compiler(&self) -> &str {
        match self.language {
            Language::Rust(_) => "rustc",
            Language::C => match &self.options.header.cc {
                None => "clang",
                Some(command) => command.as_deref().unwrap_or("the C compiler in `CC`"),
            },
        }
    }
}

impl fmt::Display for Source<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.display().fmt(f)
    }
}
