//! `target-layout pin`.

use std::collections::BTreeMap;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use layout_compare::pins::PinFile;
use serde_json::json;

use super::each_member::each_member;
use crate::check::{Format, Site, github};
use crate::header::HeaderOptions;
use crate::listing::some_of;
use crate::output::{self, count, safe};
use crate::pin;
use crate::settings::{self, Job, PackageOptions, Settings, SharedOptions};
use crate::status::Status;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The C types to record, with all that they hold [default: all outside system headers]
    #[arg(value_name = "TYPE")]
    types: Vec<String>,

    /// Record functions, statics, constants, enum values and aliases too
    #[arg(long)]
    all: bool,

    /// The pin file, or `-` for standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Write nothing, and fail if the file is stale. Its own targets are the default
    #[arg(long)]
    check: bool,

    #[command(flatten)]
    shared: SharedOptions,

    /// How to print the result; `github` is annotations for GitHub Actions
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    #[command(flatten)]
    packages: PackageOptions,

    #[command(flatten)]
    c: HeaderOptions,
}

pub fn run(args: Args) -> Result<Status> {
    let manifest = args.packages.manifest_path.clone().or_else(settings::nearest_manifest);
    // With no package named, flags alone say what to pin, even at a workspace's root.
    let is_by_flags =
        args.output.is_some() || args.shared.config.is_some() || !args.shared.headers.is_empty();
    let members = match &manifest {
        Some(manifest) if args.packages.names_members() || !is_by_flags => args.packages.select(manifest)?,
        None if args.packages.names_members() => bail!("there is no Cargo.toml here or above"),
        _ => None,
    };
    let mut measured = BTreeMap::new();
    let Some(members) = members else {
        return pin_one(&args, Settings::load(&args.shared, manifest.as_deref())?, &mut measured);
    };
    ensure!(members.len() == 1 || args.output.is_none(), "`-o` names one file; choose one member with `-p`");
    each_member(members, (&args.packages, &args.shared), args.format, |_, settings| {
        pin_one(&args, settings, &mut measured)
    })
}

/// `measured` has the text of each pin file so far, which members may share.
fn pin_one(args: &Args, mut settings: Settings, measured: &mut BTreeMap<PathBuf, String>) -> Result<Status> {
    let path = args.output.clone().or(settings.pin_file.take());
    let path = path
        .context("name the pin file with `-o FILE`, or set `pin-file` in [package.metadata.target-layout]")?;
    let to_stdout = path == Path::new("-");
    ensure!(!(to_stdout && args.check), "`--check` needs a file to check");
    let old = if args.check { pin::read_existing(&path)? } else { None };
    if let Some(old) = &old {
        let file = PinFile::parse(old).map_err(|error| anyhow!("{}: {error}", path.display()))?;
        if settings.targets.is_empty() {
            settings.targets = file.targets;
        }
    }
    let jobs = settings.jobs(
        &args.shared,
        Job { c: args.c.clone(), types: args.types.clone(), all: args.all, ..Job::default() },
    )?;
    let (text, types) = pin::measure(&jobs)?;
    ensure!(
        *measured.entry(std::path::absolute(&path)?).or_insert_with(|| text.clone()) == text,
        "another member pins other layouts in {}; give each a `pin-file` of its own",
        path.display()
    );
    if to_stdout {
        let mut out = output::plain_stdout();
        out.write_all(text.as_bytes())?;
        return Ok(out.flush().map(|()| Status::Equal)?);
    }

    let others = if jobs.iter().any(|(_, job)| job.all) { " and the other items" } else { "" };
    let contents = format!("{}{others} on {}", count(types, "type"), count(jobs.len(), "target"));
    let changed = old.as_ref().map(|old| pin::differences(old, &text)).transpose()?.unwrap_or_default();
    let stale = args.check && (old.is_none() || !changed.is_empty());
    let written = !args.check && pin::write_atomically(&path, &text)?;
    let name = path.display().to_string();
    let message = match (written, stale) {
        (true, _) => format!("wrote {name}: {contents}"),
        (_, false) => format!("{name} is up to date: {contents}"),
        _ if old.is_none() => format!("{name} does not exist; run the same command without `--check`"),
        _ => format!("{name} is stale in {}; run the same command without `--check`", some_of(&changed)),
    };
    let mut out = output::stdout();
    match args.format {
        Format::Json => {
            let targets: Vec<_> =
                jobs.iter().map(|(target, _)| json!({ "target": target.triple() })).collect();
            output::print_json(&json!({
                "file": name, "targets": targets, "types": types, "written": written, "stale": stale, "changed": changed,
            }))?;
        }
        Format::Github if stale => {
            let site = Site { file: Some(name), line: Some(1), column: Some(1), ..Site::default() };
            github::annotate(&mut out, "error", Some(&site), "Stale pin file", &message)?;
        }
        _ => writeln!(out, "{}", safe(&message))?,
    }
    out.flush()?;
    Ok(Status::of(stale, false))
}
