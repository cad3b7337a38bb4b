//! What a user says about how to read headers.

use std::path::PathBuf;

use anyhow::{Context, Result};
use layout_core::Target;

pub(super) const BINDGEN_VARIABLE: &str = "BINDGEN_EXTRA_CLANG_ARGS";

#[derive(Clone, Debug, Default, PartialEq, Eq, clap::Args)]
#[command(next_help_heading = "C headers")]
pub struct HeaderOptions {
    /// Look for included headers in this directory; repeat for several
    #[arg(short = 'I', value_name = "DIR")]
    pub include: Vec<PathBuf>,

    /// Define a C macro; repeat for several
    #[arg(short = 'D', value_name = "NAME[=VALUE]")]
    pub defines: Vec<String>,

    /// Take this library's include paths and defines from pkg-config; repeat for several
    #[arg(long, value_name = "NAME")]
    pub pkg_config: Vec<String>,

    /// Give clang the arguments in BINDGEN_EXTRA_CLANG_ARGS too
    #[arg(long)]
    pub bindgen_env: bool,

    /// The root of the target's system headers [default: those that this machine has for it]
    #[arg(long, value_name = "DIR")]
    pub sysroot: Option<PathBuf>,

    /// Have this C compiler give the numbers [default command: as the `cc` crate reads CC and CFLAGS]
    #[arg(long, value_name = "COMMAND")]
    pub cc: Option<Option<String>>,

    /// Take clang's answers even where the target's usual compiler is GCC
    #[arg(long)]
    pub assume_clang: bool,

    /// More arguments for clang
    #[arg(last = true, value_name = "CLANG_ARGS")]
    pub clang_args: Vec<String>,
}

impl HeaderOptions {
    /// `clang_args` and then, on request, those that the environment gives bindgen.
    pub(super) fn all_clang_args(&self, target: &Target) -> Result<Vec<String>> {
        let extra = variable_for(BINDGEN_VARIABLE, target).or_else(|| std::env::var(BINDGEN_VARIABLE).ok());
        let extra = shlex::split(&extra.filter(|_| self.bindgen_env).unwrap_or_default())
            .with_context(|| format!("{BINDGEN_VARIABLE} has a quote that is not closed"))?;
        Ok([&self.clang_args[..], &extra].concat())
    }
}

/// `NAME_<triple>`, with hyphens or underscores, as build scripts read it.
pub(super) fn variable_for(name: &str, target: &Target) -> Option<String> {
    let spellings = [target.triple().to_owned(), target.triple().replace('-', "_")];
    spellings.iter().find_map(|triple| std::env::var(format!("{name}_{triple}")).ok())
}
