//! Asks clang about each target, and makes a pin file of the answers.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use layout_compare::pins::{PinFile, PinnedTarget, Scope, VERSION, record};
use layout_compare::{Namespace, Rules, Wanted, names};
use layout_core::Target;
use layout_model::{Interface, ItemKind};

use super::digests;
use crate::each_target::each_target;
use crate::header::{self, Parsed, Selection, Sought};
use crate::output;
use crate::rust::{RustOptions, RustSource};
use crate::settings::Job;

pub struct Request<'a> {
    pub jobs: &'a [(&'static Target, Job)],
    /// The C items to record. With none, it is the headers' own, and what the Rust needs.
    pub names: &'a [String],
    /// The manifests of the packages that use the file.
    pub packages: &'a [PathBuf],
    /// Where the file is to be.
    pub path: &'a Path,
    /// The file to check, if it is only to be checked.
    pub old: Option<&'a PinFile>,
}

pub struct Measured {
    pub text: String,
    /// How many types have a name, whatever their number of layouts.
    pub types: usize,
    /// What the old file has out of date.
    pub stale: BTreeSet<String>,
    /// The headers whose text the old file does not know, whether or not any answer has changed.
    pub changed_headers: Vec<String>,
}

/// One target's part of that.
struct OfTarget {
    pinned: PinnedTarget,
    stale: BTreeSet<String>,
    warnings: Vec<String>,
    files: Vec<(PathBuf, bool)>,
}

/// It is all of the targets or nothing.
pub fn measure(request: &Request<'_>) -> Result<Measured> {
    let packages: Vec<_> = request.packages.iter().map(|manifest| RustSource::open(manifest)).collect();
    let sources = if request.names.is_empty() { &packages[..] } else { &[] };
    let mut warnings = Vec::new();
    let results = each_target(
        request.jobs,
        packages.iter().flatten().next(),
        |target, job| read_rust(sources, target, job, &mut warnings),
        |target, job, headers, rust| measure_one(request, target, &job.rules, &headers?, &rust),
    )?;

    let mut file = PinFile::new(header::clang_version()?.into(), Vec::new());
    let mut stale = BTreeSet::new();
    let mut included = BTreeSet::new();
    for ((target, _), result) in request.jobs.iter().zip(results) {
        let mut result = result.with_context(|| format!("on {target}"))?;
        file.targets.push(result.pinned);
        stale.append(&mut result.stale);
        warnings.append(&mut result.warnings);
        included.extend(result.files);
    }
    let mut seen = BTreeSet::new();
    warnings.iter().filter(|&warning| seen.insert(warning)).for_each(output::warning);
    let package = request.packages.first().and_then(|manifest| manifest.parent()).filter(|it| it.is_dir());
    file.headers = digests::of(&included, package.unwrap_or(Path::new(".")), request.path)?;

    let text = file.to_string();
    if let Err(error) = PinFile::read(&text) {
        bail!("internal error: the pin file would not read back ({error}); please report it");
    }
    let mut changed_headers = Vec::new();
    if let Some(old) = request.old {
        if triples(old) != triples(&file) {
            stale.insert("targets".into());
        }
        for header in &file.headers {
            if old.version == VERSION && !old.headers.contains(header) {
                changed_headers.push(header.path.clone());
            }
        }
    }
    Ok(Measured { text, types: count_types(&file), stale, changed_headers })
}

fn triples(file: &PinFile) -> BTreeSet<&'static str> {
    file.targets.iter().map(|pinned| pinned.target.triple()).collect()
}

/// How many types have a layout on some target.
fn count_types(file: &PinFile) -> usize {
    let items = file.targets.iter().flat_map(|pinned| &pinned.c.items);
    let types = items.filter(|item| item.kind.is_type() && item.known_layout().is_some());
    types.map(|item| &item.path).collect::<BTreeSet<_>>().len()
}

/// Each package as the settings have it, and as its other builds do: a test, or a dependent, may turn
/// on any feature or none.
fn read_rust(
    sources: &[Result<RustSource>],
    target: &'static Target,
    job: &Job,
    warnings: &mut Vec<String>,
) -> Vec<Interface> {
    let mut fullest = RustOptions { all_features: true, ..job.rust.clone() };
    fullest.cfg.push("test".into());
    let barest = RustOptions {
        no_default_features: true,
        all_features: false,
        features: Vec::new(),
        ..job.rust.clone()
    };
    let mut interfaces = Vec::new();
    for source in sources {
        let read = |options| match source {
            Ok(source) => {
                source.declared(target, options, &job.rules, false).map(|declared| declared.interface)
            }
            Err(error) => bail!("{error:#}"),
        };
        match read(&job.rust) {
            Ok(interface) => interfaces.push(interface),
            Err(error) => {
                warnings.push(format!(
                    "the Rust could not be read, so the build may ask for `pin` again: {error:#}"
                ));
                continue;
            }
        }
        // A crate need not build in these ways.
        interfaces.extend(read(&fullest));
        if source.as_ref().is_ok_and(RustSource::has_features) {
            interfaces.extend(read(&barest));
        }
    }
    interfaces
}

fn measure_one(
    request: &Request<'_>,
    target: &'static Target,
    rules: &Rules,
    headers: &Parsed,
    rust: &[Interface],
) -> Result<OfTarget> {
    let old = request
        .old
        .and_then(|file| Some((file.version, file.targets.iter().find(|it| it.target == target)?)));
    // With no Rust to find them in, the settings' `types` are taken for C's names.
    let names = if request.names.is_empty() && rust.is_empty() { &rules.names } else { request.names };
    let rules =
        &Rules { names: if names.is_empty() { rules.names.clone() } else { Vec::new() }, ..rules.clone() };

    let mut wanted = Wanted::new(&rules.prefixes);
    let named = add_named(names, headers, rules, &mut wanted)?;
    rust.iter().for_each(|rust| wanted.add_interface(rust, rules));
    if let Some((_, old)) = old {
        old.add_names_to(&mut wanted);
    }
    let live = headers.interface(&Sought {
        wanted: &wanted,
        own: names.is_empty() && rules.names.is_empty(),
        own_functions: false,
        or_included: rust.iter().all(|rust| rust.items.is_empty()),
        is_whole: rules.all
            || rust.iter().flat_map(|rust| &rust.items).any(|item| item.kind != ItemKind::Type),
    })?;

    let files = headers.files();
    let pinned = if names.is_empty() {
        let is_self_contained = files.iter().all(|(_, is_system)| !is_system);
        record(
            target,
            &live,
            rust,
            rules,
            &Scope::Whole { system_names: &headers.all_names(true), is_self_contained },
        )
    } else {
        record(target, &live, rust, rules, &Scope::Part(&named))
    };
    ensure!(pinned.c.items.iter().any(|item| !item.is_unrecorded()), "the headers define no type to pin");
    let stale = old.map(|(version, old)| old.stale_names(version, &live, &pinned, rust)).unwrap_or_default();
    Ok(OfTarget { pinned, stale, warnings: live.warnings, files })
}

/// Asks for the items with these names, and the types that they hold. Gives the paths of those.
fn add_named(
    names: &[String],
    headers: &Parsed,
    rules: &Rules,
    wanted: &mut Wanted,
) -> Result<BTreeSet<String>> {
    let values = if rules.all && !names.is_empty() { headers.all_names(false) } else { Default::default() };
    let mut paths = BTreeSet::new();
    let mut types = Vec::new();
    for name in names {
        // `struct wire::frame` is C++'s own name, and no Rust path.
        let name = if name.contains(' ') && !name.contains('<') { name } else { rules.c_name_of(name) };
        let is_alike = |own: &&String| names::distance(name, own, &rules.prefixes).is_some();
        let alike: Vec<_> = values[1].iter().filter(is_alike).collect();
        if alike.is_empty() || values[0].iter().any(|own| is_alike(&own)) {
            types.push(name.to_owned());
        }
        for own in alike {
            wanted.add(Namespace::Values, own);
            paths.insert(own.clone());
        }
    }
    if !types.is_empty() {
        for item in headers.types(&Selection::Named { names: &types, prefixes: &rules.prefixes }, true)?.items
        {
            if let Some(cause) = item.unresolved() {
                bail!("cannot pin `{}`: {}", item.name, cause.reason);
            }
            wanted.add(Namespace::Types, &item.name);
            paths.insert(item.path);
        }
    }
    Ok(paths)
}
