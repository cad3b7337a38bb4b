//! Build scripts. On request, each is built once for this machine and run for each target.
//!
//! Cargo would run them only as part of a build, which needs the target's toolchain, and would run
//! every dependency's.

mod environment;
mod output;

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;

pub use self::output::Output;
use super::cargo::{Build, ScriptBuilder};
use super::manifest::Manifest;
use super::package::Package;
use super::remembered::{Remembered, remember};
use crate::process::{self, Ended};
use crate::tool::restore_environment;

/// A package's directory, and its features.
type Configuration = (PathBuf, BTreeSet<String>);

/// A target, and the variables that a script is given for it.
type Input = (&'static str, Vec<(String, String)>);

/// The scripts that were built so far, and what they wrote. That goes when this is dropped.
#[derive(Default)]
pub struct Scripts {
    directory: OnceCell<TempDir>,
    programs: Remembered<Configuration, PathBuf>,
    outputs: Remembered<(Configuration, Input), Output>,
}

/// One run of one package's script.
pub struct Run<'a> {
    /// The main package's.
    pub build: &'a Build<'a>,
    pub package: &'a Package,
    pub features: &'a BTreeSet<String>,
    /// The user's, and the `DEP_` ones of its dependencies.
    pub variables: Vec<(String, String)>,
    pub time_limit: Duration,
}

impl Scripts {
    /// It runs once, however often its package is read.
    pub fn output(&self, script: &Path, run: &Run<'_>) -> Result<Rc<Output>> {
        let configuration = (run.package.manifest.clone(), run.features.clone());
        let input = (run.build.target.triple(), run.variables.clone());
        remember(&self.outputs, (configuration, input), || self.run(script, run))
    }

    fn run(&self, script: &Path, run: &Run<'_>) -> Result<Output> {
        let name = &run.package.name;
        let manifest = Manifest::read(&run.package.manifest)?;
        let program = self
            .program(script, &manifest, run)
            .with_context(|| format!("cannot build the build script of `{name}`"))?;
        let out_dir = self.new_directory(name)?;
        let mut command = Command::new(&*program);
        restore_environment(&mut command);
        command
            .current_dir(&manifest.directory)
            .envs(environment::of_run(&manifest, run)?)
            .env("OUT_DIR", &out_dir);
        let output = process::run(command, run.time_limit, "; `--build-script-timeout` allows more")
            .and_then(Ended::successfully)
            .and_then(|ended| Output::parse(&ended.stdout, &out_dir));
        output.with_context(|| format!("the build script of `{name}` gave no result"))
    }

    fn program(&self, script: &Path, manifest: &Manifest, run: &Run<'_>) -> Result<Rc<PathBuf>> {
        remember(&self.programs, (manifest.directory.clone(), run.features.clone()), || {
            let variables = environment::of_package(manifest);
            let builder = ScriptBuilder { script, manifest, features: run.features, variables };
            builder.build(run.build, &cache_directory()?)
        })
    }

    fn directory(&self) -> Result<PathBuf> {
        let directory = match self.directory.get() {
            Some(directory) => directory,
            None => {
                let new =
                    TempDir::with_prefix("target-layout-").context("cannot make a temporary directory")?;
                self.directory.get_or_init(|| new)
            }
        };
        Ok(std::path::absolute(directory.path())?)
    }

    /// As deep as cargo's `OUT_DIR`, since scripts write a few levels above that.
    fn new_directory(&self, name: &str) -> Result<PathBuf> {
        let parent = self.directory()?.join("release/build");
        std::fs::create_dir_all(&parent)?;
        let new = TempDir::with_prefix_in(format!("{}-", name.replace(['/', '\\'], "_")), parent)?
            .keep()
            .join("out");
        std::fs::create_dir(&new)?;
        Ok(new)
    }
}

/// Where scripts and their dependencies are built, and stay for the next run.
fn cache_directory() -> Result<PathBuf> {
    let given = std::env::var_os("CARGO_TARGET_DIR").filter(|it| !it.is_empty()).map(PathBuf::from);
    let parent =
        given.or_else(dirs::cache_dir).context("there is no cache directory; set CARGO_TARGET_DIR")?;
    Ok(std::path::absolute(parent.join("target-layout"))?)
}
