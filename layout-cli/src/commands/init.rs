//! `target-layout init`.

mod find_headers;
mod insert;
mod table;

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use layout_core::Target;

use self::find_headers::Tree;
use crate::check::{self, Format};
use crate::each_target::each_target;
use crate::header::{self, HeaderOptions};
use crate::listing::some_of;
use crate::output::{self, safe};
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
    mut_arg("headers", |arg| arg.help("A C header; repeat for several [default: those of the package that declare its names]"))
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
    let Args { mut shared, rust, mut c, .. } = args;
    ensure!(shared.config.is_none(), "`init` writes to Cargo.toml, so `--config` does not apply");
    let source = RustSource::open(&manifest)?;
    ensure!(
        !Settings::load(&shared, Some(&manifest))?.exists(),
        "{} has settings already, its own or its workspace's, and `init` replaces none; run `target-layout check`",
        manifest.display()
    );
    let directory = manifest.parent().unwrap_or(Path::new(""));
    let tree = Tree::read(directory);
    if shared.headers.is_empty() {
        shared.headers = tree.headers_to_check(|headers| compiles(headers, &tree, &c));
        ensure!(
            !shared.headers.is_empty(),
            "no header in the package declares its types or functions; name one with `--header`, and add \
             `--pkg-config NAME` if it is an installed library's"
        );
    }
    c.include.extend(tree.directories_for(&shared.headers, &c));

    let is_chosen = !shared.targets.targets.is_empty();
    if !is_chosen {
        shared.targets.targets = TARGETS.map(String::from).into();
    }
    let given = Job { c, rust, ..Job::default() };
    let jobs = Settings::default().jobs(&shared, given.clone())?;
    let targets = readable_targets(&source, &jobs, is_chosen)?;
    let old = read_text(&manifest)?;
    let new = insert::with_settings(&old, table::of(directory, &shared, &given, &targets, PIN_FILE)?)?;
    anyhow::ensure!(
        !manifest.metadata()?.permissions().readonly(),
        "cannot write {}: it is read-only",
        manifest.display()
    );
    text_file::replace(&manifest, &new).with_context(|| format!("cannot write {}", manifest.display()))?;
    let headers = some_of(shared.headers.iter().map(|header| header.display()));
    output::note(format_args!(
        "added [package.metadata.target-layout] to {}, for {headers}",
        manifest.display()
    ));

    // From the file alone, as every later check will be.
    let shared = SharedOptions::default();
    let given =
        Job { rust: RustOptions { cargo: given.rust.cargo, ..RustOptions::default() }, ..Job::default() };
    let jobs = Settings::load(&shared, Some(&manifest))?.jobs(&shared, given.clone())?;
    let status = check::run(&source, &jobs, &given, Format::Text, None)?;
    let flag = if given.rust.cargo.run_build_scripts { " --run-build-scripts" } else { "" };
    let mut out = output::stdout();
    writeln!(out, "\n`target-layout check{flag}` in {} repeats this.", safe(&shown(directory)))?;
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

fn compiles(headers: &[PathBuf], tree: &Tree, given: &HeaderOptions) -> bool {
    let include = [given.include.clone(), tree.directories_for(headers, given)].concat();
    let options = HeaderOptions { include, ..given.clone() };
    crate::targets::host().and_then(|host| header::Parsed::new(headers, host, &options)).is_ok()
}

/// Those for which both sides can be read. Each that the user chose must be.
fn readable_targets(
    source: &RustSource,
    jobs: &[(&'static Target, Job)],
    is_chosen: bool,
) -> Result<Vec<&'static Target>> {
    let outcomes = each_target(
        jobs,
        |target, job| source.types(target, &job.rust, &[]).map(drop),
        |target, _, headers, rust| (target, rust.and(headers.map(drop))),
    )?;
    let mut readable = Vec::new();
    let mut failures = BTreeMap::<_, Vec<_>>::new();
    for (target, outcome) in outcomes {
        match outcome {
            Ok(()) => readable.push(target),
            Err(error) => failures.entry(format!("{error:#}")).or_default().push(target.triple()),
        }
    }
    let failures: Vec<_> =
        failures.iter().map(|(why, targets)| format!("{}: {why}", targets.join(", "))).collect();
    if readable.is_empty() || (is_chosen && !failures.is_empty()) {
        failures.iter().for_each(|failure| output::error(format_args!("on {failure}")));
        bail!("Cargo.toml is as it was");
    }
    failures.iter().for_each(|failure| output::warning(format_args!("left out of `targets`: {failure}")));
    Ok(readable)
}
