//! Decides the headers of each target, or says why it cannot.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use layout_core::Target;

use super::plan::{Judge, Plan, Trial};
use super::search::Search;
use super::{features, own, prefixes};
use crate::listing::some_of;
use crate::output::{self, count};
use crate::rust::{Manifest, RustSource};
use crate::settings::Job;

#[derive(Default)]
pub struct Choice {
    /// On each of these, something is compared.
    pub targets: Vec<(&'static Target, Trial)>,
    pub prefixes: Vec<String>,
    /// What to say of the features that are off.
    pub features: Vec<String>,
    /// The headers for a target that the user adds later. There are none if they are one platform's.
    pub general_headers: Vec<PathBuf>,
}

pub struct Request<'a> {
    pub source: &'a RustSource,
    pub manifest: &'a Manifest,
    pub directory: &'a Path,
    /// The user's options.
    pub given: &'a Job,
    pub targets: Vec<&'static Target>,
    /// The user named the targets, so none may be left out.
    pub are_named: bool,
}

/// The targets that are left out, by the reason.
#[derive(Default)]
struct Failures(BTreeMap<String, Vec<&'static str>>);

impl Failures {
    fn keep<T>(&mut self, target: &Target, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.0.entry(format!("{error:#}")).or_default().push(target.triple())).ok()
    }

    fn lines(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(why, targets)| format!("{}: {why}", targets.join(", ")))
    }
}

impl Choice {
    /// With no headers in it, the crate is to be checked against its own releases.
    pub fn make(request: &Request<'_>) -> Result<Self> {
        let Request { source, manifest, given, .. } = *request;
        let mut failures = Failures::default();
        let read = |&target| failures.keep(target, Judge::new(source, target, given));
        let mut judges: Vec<_> = request.targets.iter().filter_map(read).collect();
        // An installed library is made for this machine.
        judges.sort_by_key(|judge| crate::targets::host().is_ok_and(|host| host != judge.target));
        let mut search = Search::new(manifest, request.directory, &judges)?;
        let is_to_search = given.headers.is_empty() && !judges.is_empty();
        let is_exporter = is_to_search && own::is_exporter(request);
        let first =
            match is_to_search.then(|| first_found(&mut search, &judges, request, is_exporter)).transpose() {
                Err(_) if is_exporter && search.nearest.is_none() => return Ok(own::choice(request)),
                first => first?,
            };

        let mut found = Vec::new();
        let mut prefixes = given.rules.prefixes.clone();
        if let Some((at, _)) = first {
            judges[..=at].rotate_right(1);
        }
        for judge in &mut judges {
            judge.given.rules.prefixes.clone_from(&prefixes);
            let mut result = match &first {
                Some((_, first)) if found.is_empty() => Ok(first.clone()),
                Some((_, first)) => search.following(first, judge),
                None => judge.try_out(search.plan_for(&given.headers, judge, "which you gave")),
            };
            if found.is_empty() && given.rules.prefixes.is_empty() {
                result = result.and_then(|trial| prefixes::infer(judge, trial));
                prefixes.clone_from(&judge.given.rules.prefixes);
            }
            found.extend(
                failures
                    .keep(judge.target, result.and_then(with_something_checked))
                    .map(|trial| (&*judge, trial)),
            );
        }
        let Some((judge, trial)) = found.first().filter(|_| !request.are_named || failures.0.is_empty())
        else {
            failures.lines().for_each(|failure| output::error(format_args!("on {failure}")));
            bail!("Cargo.toml is as it was");
        };
        failures
            .lines()
            .for_each(|failure| output::warning(format_args!("left out of `targets`: {failure}")));
        let features = features::suggestions(source, manifest, judge, &trial.plan)?;
        let is_general = search.fits(&trial.plan, judge.target).is_empty() || !given.headers.is_empty();
        let general_headers = if is_general { trial.plan.headers.clone() } else { Vec::new() };
        let mut targets: Vec<_> = found.into_iter().map(|(judge, trial)| (judge.target, trial)).collect();
        targets.sort_by_key(|(target, _)| request.targets.iter().position(|own| own == target));
        Ok(Self { targets, prefixes, features, general_headers })
    }

    pub fn has_headers(&self) -> bool {
        self.targets.iter().any(|(_, trial)| !trial.plan.headers.is_empty())
    }

    /// What needs no table for one target.
    pub fn common(&self) -> Plan {
        let plans = || self.targets.iter().map(|(_, trial)| &trial.plan);
        let mut common =
            Plan { headers: self.general_headers.clone(), ..plans().next().cloned().unwrap_or_default() };
        common.include.retain(|it| plans().all(|plan| plan.include.contains(it)));
        common.pkg_config.retain(|it| plans().all(|plan| plan.pkg_config.contains(it)));
        common
    }

    /// Says what was chosen, and why.
    pub fn explain(&self) {
        let mut told: Vec<&Plan> = Vec::new();
        for (_, Trial { plan, paired, .. }) in &self.targets {
            if !told.contains(&plan) {
                told.push(plan);
                let users = self.targets.iter().filter(|(_, other)| other.plan == *plan);
                let triples: Vec<_> = users.map(|(target, _)| target.triple()).collect();
                let headers = some_of(plan.headers.iter().map(|header| header.display()));
                let paired = count(*paired, "item");
                output::note(format_args!(
                    "took {headers}, {}; that pairs {paired}, on {}",
                    plan.origin,
                    triples.join(", ")
                ));
            }
        }
        if !self.prefixes.is_empty() {
            output::note(format_args!(
                "C's names start with {}, which Rust's leave out",
                some_of(&self.prefixes)
            ));
        }
    }
}

fn with_something_checked(trial: Trial) -> Result<Trial> {
    if trial.equal + trial.differing > 0 {
        return Ok(trial);
    }
    bail!("nothing would be checked: no item of the crate can be compared with these headers")
}

/// The first target for which headers are found, as an index, and its choice.
fn first_found(
    search: &mut Search<'_>,
    judges: &[Judge<'_>],
    request: &Request<'_>,
    is_exporter: bool,
) -> Result<(usize, Trial)> {
    let mut tried = None;
    for (at, judge) in judges.iter().enumerate() {
        if let Some(trial) = search.best(judge, is_exporter) {
            return Ok((at, trial));
        }
        tried.get_or_insert_with(|| {
            (
                search.tried.iter().map(|line| format!("\n- {line}")).collect::<String>(),
                search.nearest.clone().unwrap_or_default(),
            )
        });
    }
    let (tried, nearest) = tried.unwrap_or_default();
    let tried = if tried.is_empty() {
        "It has no item to compare.".into()
    } else {
        format!("These were tried:{tried}")
    };
    let may_generate = request.manifest.package.build_script.is_some()
        && !request.given.rust.cargo.run_build_scripts
        && judges.iter().all(|judge| {
            judge.rust.items.iter().all(|item| item.layout().is_none_or(|it| it.unresolved().is_some()))
        });
    let advice = if may_generate {
        "Its build script may write its items; to run that:\n\n    target-layout init --run-build-scripts"
            .into()
    } else {
        let headers = nearest.headers.iter().map(|header| ("--header", header.to_string_lossy()));
        let flags = headers.chain(nearest.pkg_config.iter().map(|name| ("--pkg-config", name.into())));
        let words: Vec<_> = flags.flat_map(|(flag, value)| [flag.into(), value]).collect();
        let flags =
            shlex::try_join(words.iter().map(AsRef::as_ref)).ok().filter(|_| !nearest.headers.is_empty());
        format!(
            "Install the library's headers and run `init` again, or name one with `--header`, with the `-I` or \
             `--pkg-config` that it needs:\n\n    target-layout init {}",
            flags.as_deref().unwrap_or("--header HEADER --pkg-config LIBRARY")
        )
    };
    Err(anyhow!("cannot tell which headers the crate binds, so Cargo.toml is as it was. {tried}\n{advice}"))
}
