//! `target-layout init`.
//!
//! `choice` decides for each target. It has `search` go through the places where headers may be, `cover`
//! pick some from a `tree` of them, and `plan` judge those by the real comparison.

mod choice;
mod cover;
mod features;
mod insert;
mod libraries;
mod own;
mod plan;
mod platforms;
mod prefixes;
mod search;
mod table;
mod tree;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use layout_compare::Rules;

use self::choice::{Choice, Request};
use crate::check::{self, Format};
use crate::header::HeaderOptions;
use crate::output::{self, count, safe};
use crate::rust::{RustOptions, RustSource};
use crate::settings::{self, Job, Settings, SharedOptions};
use crate::status::Status;
use crate::text_file::{self, read_text};

const TARGETS: [&str; 5] = [
    "x86_64-unknown-linux-gnu",
    "i686-unknown-linux-gnu",
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
    "i686-pc-windows-msvc",
];
const PIN_FILE: &str = "abi.toml";

#[derive(Debug, clap::Args)]
#[command(
    mut_arg("targets", |arg| arg.help("A rustc triple or a pattern; repeat for several [default: Linux, macOS and Windows]")),
    mut_arg("headers", |arg| arg.help("A C header; repeat for several [default: those that declare the crate's names]"))
)]
pub struct Args {
    /// A crate's directory or Cargo.toml [default: the package in this directory]
    #[arg(conflicts_with = "manifest_path")]
    source: Option<PathBuf>,

    /// A member of the workspace
    #[arg(short, long, value_name = "NAME")]
    package: Option<String>,

    /// The Cargo.toml to start from
    #[arg(long, value_name = "FILE")]
    manifest_path: Option<PathBuf>,

    #[command(flatten)]
    shared: SharedOptions,

    #[command(flatten)]
    rust: RustOptions,

    #[command(flatten)]
    c: HeaderOptions,
}

pub fn run(args: Args) -> Result<Status> {
    let manifest = args.manifest()?;
    let Args { mut shared, rust, c, .. } = args;
    ensure!(shared.config.is_none(), "`init` writes to Cargo.toml, so `--config` does not apply");
    let source = RustSource::open(&manifest)?;
    ensure!(
        !Settings::load(&shared, Some(&manifest))?.exists(),
        "{} has settings already, its own or its workspace's, and `init` replaces none; run `target-layout check`",
        manifest.display()
    );
    let directory = manifest.parent().unwrap_or(Path::new(""));
    let are_named = !shared.targets.targets.is_empty();
    if !are_named {
        shared.targets.targets = TARGETS.map(String::from).into();
    }
    let targets = Settings::default().chosen_targets(&shared)?;
    let rules = Rules { prefixes: shared.prefixes, all: !shared.types_only, ..Rules::default() };
    let given = Job { headers: shared.headers, c, rust, rules, all: None };
    let package = source.manifest().context("`init` needs a package")?;
    let choice = Choice::make(&Request {
        source: &source,
        manifest: package,
        directory,
        given: &given,
        targets,
        are_named,
    })?;
    let old = read_text(&manifest)?;
    let new = insert::with_settings(&old, table::of(directory, &given, &choice, PIN_FILE)?)?;
    anyhow::ensure!(
        !manifest.metadata()?.permissions().readonly(),
        "cannot write {}: it is read-only",
        manifest.display()
    );
    text_file::replace(&manifest, &new).with_context(|| format!("cannot write {}", manifest.display()))?;
    output::note(format_args!("added [package.metadata.target-layout] to {}", manifest.display()));
    if !choice.has_headers() {
        return own::print_next_steps(PIN_FILE).map(|()| Status::Equal);
    }
    choice.explain();

    // From the file alone, as every later check will be.
    let shared = SharedOptions::default();
    let rust = RustOptions { cargo: given.rust.cargo, ..RustOptions::default() };
    let given =
        Job { rust, c: HeaderOptions { cc: given.c.cc, ..HeaderOptions::default() }, ..Job::default() };
    let jobs = Settings::load(&shared, Some(&manifest))?.jobs(&shared, given.clone())?;
    let status = check::run(&source, &jobs, &given, Format::Text, None)?;
    let flag = if given.rust.cargo.run_build_scripts { " --run-build-scripts" } else { "" };
    let mut out = output::stdout();
    if !choice.features.is_empty() {
        writeln!(out, "\nThese features would bring more items in, if you list them in `features`:\n")?;
        choice.features.iter().try_for_each(|line| writeln!(out, "    {}", safe(line)))?;
    }
    writeln!(out, "\n`target-layout check{flag}` in {} repeats this.", safe(&shown(directory)))?;
    if let Some(most @ 1..) = choice.targets.iter().map(|(_, trial)| trial.awaiting_script).max() {
        writeln!(
            out,
            "With `--run-build-scripts`, it also checks {} that the script decides.",
            count(most, "item")
        )?;
    }
    if status != Status::Equal {
        writeln!(out, "With `--accept`, it records these findings, so that only new ones fail.")?;
    }
    writeln!(
        out,
        "To check in every build, run `target-layout pin`, depend on `target-layout`, and add to the crate:"
    )?;
    writeln!(out, "\n    target_layout::assert_layout!(mod crate, pins = \"{PIN_FILE}\");")?;
    out.flush()?;
    Ok(status)
}

fn shown(directory: &Path) -> String {
    if directory.iter().all(|part| part == ".") {
        "this directory".into()
    } else {
        directory.display().to_string()
    }
}

impl Args {
    fn manifest(&self) -> Result<PathBuf> {
        let manifest = match self.source.as_ref().or(self.manifest_path.as_ref()) {
            Some(path) => settings::manifest_of(path)
                .with_context(|| format!("{} is no Cargo.toml, and has none", path.display()))?,
            None => settings::nearest_manifest().context("there is no Cargo.toml here or above")?,
        };
        match &self.package {
            Some(name) => settings::member_manifest(&manifest, name),
            None => Ok(manifest),
        }
    }
}
