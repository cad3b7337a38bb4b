//! `target-layout pin`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use layout_compare::pins::{PinFile, VERSION};
use serde_json::json;

use super::each_member::{each_member, without_headers};
use crate::breaking::own_pins;
use crate::check::{Format, Site, github};
use crate::header::HeaderOptions;
use crate::listing::some_of;
use crate::output::{self, count, safe};
use crate::pin::{self, Existing, Measured, real_path};
use crate::rust::{self, RustOptions, RustSource};
use crate::settings::{self, Job, PackageOptions, Settings, SharedOptions};
use crate::status::Status;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The C types to record, with all that they hold [default: all outside system headers]
    #[arg(value_name = "TYPE")]
    types: Vec<String>,

    /// The pin file, or `-` for standard output. Its own targets are the default
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Record the crate's own ABI, so that a build fails on a change that would break its users
    #[arg(long = "self", conflicts_with_all = ["types", "headers", "types_only"])]
    own: bool,

    /// Write nothing, and fail if the file is stale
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
    rust: RustOptions,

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
        let settings = Settings::load(&args.shared, manifest.as_deref())?;
        let output = args.output.as_ref().or(settings.pin_file.as_ref());
        let package = package_for(output, manifest.as_deref(), &args);
        return pin_one(&args, settings, package.as_deref(), &mut measured);
    };
    ensure!(members.len() == 1 || args.output.is_none(), "`-o` names one file; choose one member with `-p`");
    let why_left_out = |path: &Path, settings: &Settings| {
        if args.own {
            (settings.pin_file.is_none() || settings.has_headers())
                .then_some("it has no `pin-file` for its own ABI")
        } else {
            without_headers(&args.shared)(path, settings)
        }
    };
    each_member(members, &args.packages, &args.shared, args.format, &why_left_out, |member, settings| {
        pin_one(&args, settings, Some(&member.manifest), &mut measured)
    })
}

/// The manifests of the packages whose names the file must have: `package` and, if the file is not
/// in that, the other members of its workspace whose settings name the file.
fn users_of(pin_file: &Path, package: &Path, args: &Args) -> Vec<PathBuf> {
    let pin_file = real_path(pin_file);
    let package = real_path(package);
    let mut users = BTreeSet::from([package.clone()]);
    if args.output.is_none() && !package.parent().is_some_and(|directory| pin_file.starts_with(directory)) {
        for member in rust::members(&package).unwrap_or_default() {
            let own_file =
                Settings::load(&args.shared, Some(&member.manifest)).ok().and_then(|it| it.pin_file);
            users.extend(
                own_file.filter(|own| real_path(own) == pin_file).map(|_| real_path(&member.manifest)),
            );
        }
    }
    users.into_iter().collect()
}

/// The manifest of the package whose Rust the file is for. Unless a flag names it, that is the one
/// with the file in it, or else the one here.
fn package_for(output: Option<&PathBuf>, manifest: Option<&Path>, args: &Args) -> Option<PathBuf> {
    let is_by_output = args.packages.manifest_path.is_none() && args.output.is_some();
    let output = output.filter(|_| is_by_output).map(|path| real_path(path));
    let holder = output
        .and_then(|path| path.ancestors().skip(1).map(|it| it.join("Cargo.toml")).find(|it| it.is_file()));
    let is_package =
        |manifest: &PathBuf| rust::read_table(manifest).is_ok_and(|table| table.contains_key("package"));
    holder.filter(is_package).or(manifest.map(PathBuf::from).filter(is_package))
}

/// `measured` has the text of each pin file so far, which members may share.
fn pin_one(
    args: &Args,
    mut settings: Settings,
    package: Option<&Path>,
    measured: &mut BTreeMap<PathBuf, String>,
) -> Result<Status> {
    let path = args.output.clone().or(settings.pin_file.take());
    let path = path
        .context("name the pin file with `-o FILE`, or set `pin-file` in [package.metadata.target-layout]")?;
    let to_stdout = path == Path::new("-");
    ensure!(!(to_stdout && args.check), "`--check` needs a file to check");
    let old = if to_stdout { None } else { Existing::read(&path)? };
    let mut checked = None;
    if let Some(old) = &old {
        match old.file.as_ref().map(PinFile::is_own) {
            Ok(true) if !args.own => bail!(
                "{} has the crate's own ABI; pass `--self`, or name another file with `-o`",
                path.display()
            ),
            Ok(false) if args.own => {
                bail!("{} has C's interface; name another file with `-o`", path.display())
            }
            _ => {}
        }
        if args.check {
            checked = Some(old.file.as_ref().map_err(|error| anyhow!("{}: {error}", path.display()))?);
        } else {
            old.ensure_replaceable(&path)?;
        }
        // Version 1 has only types, and is not stale for that.
        settings.is_types_only = checked.is_some_and(|file| file.version == 1);
        if settings.targets.is_empty() && args.shared.targets.targets.is_empty() {
            settings.targets = old.targets(&path)?;
        }
    }
    let given = Job { c: args.c.clone(), rust: args.rust.clone(), ..Job::default() };
    let jobs = if args.own {
        settings.jobs_without_c(&args.shared, given)?
    } else {
        settings.jobs(&args.shared, given)?
    };
    let Measured { text, types, stale: changed, changed_headers } = if args.own {
        let package =
            package.context("`--self` needs a package; run it in one, or give `--manifest-path`")?;
        own_pins::measure(&RustSource::open(package)?, &jobs, checked)?
    } else {
        let packages = package.map(|package| users_of(&path, package, args)).unwrap_or_default();
        pin::measure(&pin::Request {
            jobs: &jobs,
            names: &args.types,
            packages: &packages,
            path: &path,
            old: checked,
        })?
    };
    ensure!(
        *measured.entry(real_path(&path)).or_insert_with(|| text.clone()) == text,
        "another member pins other layouts in {}; give each a `pin-file` of its own",
        path.display()
    );
    if to_stdout {
        let mut out = output::plain_stdout();
        out.write_all(text.as_bytes())?;
        return Ok(out.flush().map(|()| Status::Equal)?);
    }

    let others = if jobs.iter().any(|(_, job)| job.rules.all) { " and the other items" } else { "" };
    let contents = format!("{}{others} on {}", count(types, "type"), count(jobs.len(), "target"));
    let stale = args.check && (old.is_none() || !changed.is_empty());
    let written = !args.check && pin::write_atomically(&path, old.as_ref(), &text)?;
    if let Some(old) = checked.filter(|_| !stale) {
        warn_of_age(&path, old.version, &changed_headers);
    }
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

/// A file that still gives C's answers may yet be worth writing again.
fn warn_of_age(path: &Path, version: u64, changed_headers: &[String]) {
    let name = path.display();
    if version < VERSION {
        output::warning(format!(
            "{name} has format version {version}, with which the build checks only the items in the file; \
             run `target-layout pin` to have it give `check`'s verdict"
        ));
    } else if !changed_headers.is_empty() {
        output::warning(format!(
            "the text of {} has changed, though no answer has; a build cannot tell that, so run `target-layout pin`",
            some_of(changed_headers)
        ));
    }
}
