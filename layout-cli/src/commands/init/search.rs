//! Looks for a crate's headers in each place where they may be, and keeps the best.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use anyhow::Result;
use layout_compare::names;
use layout_core::Target;
use rustc_hash::FxHashSet;

use super::cover::Cover;
use super::libraries::{self, Library};
use super::plan::{Judge, Plan, Trial};
use super::platforms::{Fit, fit};
use super::tree::Tree;
use crate::header::{holds_c_library, library_directories, system_directories};
use crate::listing::some_of;
use crate::rust::Manifest;

/// Where headers may be, in the order of search.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Package,
    /// The directories that are the named libraries' own, or that the user gave.
    Libraries,
    System,
}

pub struct Search<'a> {
    directory: &'a Path,
    /// What the library's main header is likely to be called.
    library_name: String,
    wrappers: Vec<PathBuf>,
    libraries: Vec<Library>,
    /// The libraries' directories and the user's, but for those that have a C library too.
    searched: Vec<PathBuf>,
    /// Those, and the system's.
    shared: Vec<PathBuf>,
    /// Of the crate's names on all targets.
    keys: FxHashSet<String>,
    trees: [OnceCell<Tree>; 3],
    /// A line for each place that was searched.
    pub tried: Vec<String>,
    /// What to start from by hand, if nothing is credible.
    pub nearest: Option<Plan>,
}

impl<'a> Search<'a> {
    pub fn new(manifest: &Manifest, directory: &'a Path, judges: &[Judge<'_>]) -> Result<Self> {
        let host = crate::targets::host()?;
        let given = judges.first().map(|judge| judge.given.c.clone()).unwrap_or_default();
        let mut searched = given.include;
        for name in &given.pkg_config {
            searched.extend(library_directories(name, host)?);
        }
        let mut libraries = if searched.is_empty() { libraries::named(manifest, host) } else { Vec::new() };
        libraries.retain(|it| library_directories(&it.name, host).map(|own| searched.extend(own)).is_ok());
        let system = system_directories(host);
        let mut seen = FxHashSet::default();
        searched.retain(|directory| !system.contains(directory) && seen.insert(directory.clone()));
        let (shared, searched): (Vec<_>, _) = searched.into_iter().partition(|it| holds_c_library(it));
        let items = judges.iter().flat_map(|judge| &judge.rust.items);
        Ok(Self {
            directory,
            wrappers: libraries::wrappers(manifest, directory),
            libraries,
            searched,
            shared: [shared, system].concat(),
            library_name: libraries::bare_name(&manifest.package.name),
            keys: items.map(|item| names::key(names::bare(&item.name))).collect(),
            trees: Default::default(),
            tried: Vec::new(),
            nearest: None,
        })
    }

    fn tree(&self, place: Place) -> &Tree {
        self.trees[place as usize].get_or_init(|| match place {
            Place::Package => Tree::of_package(self.directory, &self.keys),
            Place::Libraries => Tree::installed(&self.searched, &self.keys),
            Place::System => Tree::installed(&[&self.searched[..], &self.shared].concat(), &self.keys),
        })
    }

    /// These headers, with the package's directories that they need unless the user says where headers are.
    pub fn plan_for(&self, headers: &[PathBuf], judge: &Judge<'_>, origin: &str) -> Plan {
        let is_told = !judge.given.c.include.is_empty() || !judge.given.c.pkg_config.is_empty();
        let include = if is_told {
            Vec::new()
        } else {
            self.tree(Place::Package).directories_for(headers, judge.target)
        };
        Plan { headers: headers.into(), include, pkg_config: Vec::new(), origin: origin.into() }
    }

    fn library_names(&self) -> Vec<String> {
        self.libraries.iter().map(|library| library.name.clone()).collect()
    }

    /// The best choice for one target, if any is credible. An exporter's header can only be its own.
    pub fn best(&mut self, judge: &Judge<'_>, is_exporter: bool) -> Option<Trial> {
        let mut best = Trial::default();
        for wrapper in self.wrappers.clone() {
            let mut plan = self.plan_for(&[wrapper], judge, "which the package gives bindgen");
            plan.pkg_config.extend(self.library_names().into_iter().filter(|_| plan.include.is_empty()));
            let result = judge.try_out(plan.clone());
            self.consider(
                &some_of(plan.headers.iter().map(|it| it.display())),
                result.map_err(|it| (plan, it)),
                &mut best,
            );
        }
        let libraries = some_of(self.libraries.iter().map(|it| &it.name));
        let installed = match self.libraries.first() {
            Some(_) => format!("the headers of {libraries}"),
            None => "the directories that you gave".into(),
        };
        let places = [
            (Place::Package, "the package's own headers"),
            (Place::Libraries, &installed),
            (Place::System, "this machine's include directories"),
        ];
        for (place, label) in places.into_iter().filter(|(place, _)| !is_exporter || *place == Place::Package)
        {
            if best.is_enough()
                || self.keys.is_empty()
                || (place == Place::Libraries && self.tree(place).headers.is_empty())
            {
                continue;
            }
            let pkg_config = if place == Place::Package { Vec::new() } else { self.library_names() };
            let start =
                judge.with_nothing(Plan { pkg_config, origin: format!("from {label}"), ..Plan::default() });
            let mut cover = Cover::new(self.tree(place), judge, &self.library_name);
            let trial = cover.extend(start);
            // Among all of a machine's headers, a few of any crate's names turn up by chance.
            let is_chance = place == Place::System
                && (!trial.is_credible()
                    || (trial.symbols_found == 0 && trial.equal <= trial.alone.len().max(2)));
            let result = match cover.failure {
                Some(failure)
                    if !trial.is_credible() && (place != Place::System || !self.libraries.is_empty()) =>
                {
                    Err(failure)
                }
                _ => Ok(if is_chance { Trial::default() } else { trial }),
            };
            self.consider(label, result, &mut best);
        }
        best.is_credible().then(|| self.with_fewest_libraries(best, judge))
    }

    fn consider(&mut self, label: &str, result: Result<Trial, (Plan, anyhow::Error)>, best: &mut Trial) {
        let headers = |plan: &Plan| some_of(plan.headers.iter().map(|it| it.display()));
        let outcome = match &result {
            Ok(trial) if trial.paired == 0 => "nothing there has the crate's names".into(),
            Ok(Trial { plan, symbols_found: found, symbols_missing: missing, paired, .. }) => {
                format!(
                    "{} has {paired} of its items, and {found} of its {} functions and statics",
                    headers(plan),
                    found + missing
                )
            }
            Err((plan, error)) => format!("with {}, {error:#}", headers(plan)),
        };
        self.tried.push(format!("{label}: {outcome}"));
        let plan = result.as_ref().map_or_else(|(plan, _)| plan, |trial| &trial.plan);
        self.nearest = self.nearest.take().or(Some(plan.clone()).filter(|plan| !plan.headers.is_empty()));
        if let Ok(trial) = result
            && (trial.is_credible(), trial.score()) > (best.is_credible(), best.score())
        {
            *best = trial;
        }
    }

    /// A build script names its library's dependencies too. One library stays, since through pkg-config
    /// other targets can read this machine's copy of its headers.
    fn with_fewest_libraries(&self, mut best: Trial, judge: &Judge<'_>) -> Trial {
        for name in self.library_names().iter().rev() {
            let mut plan = best.plan.clone();
            plan.pkg_config.retain(|own| own != name);
            if !plan.pkg_config.is_empty()
                && let Some(trial) = judge.try_out(plan).ok().filter(|trial| trial.score() >= best.score())
            {
                best = trial;
            }
        }
        let used = self.libraries.iter().filter(|it| best.plan.pkg_config.contains(&it.name));
        let reasons: Vec<_> =
            used.map(|it| format!("pkg-config's `{}`, which {} names", it.name, it.named_by)).collect();
        if !reasons.is_empty() {
            best.plan.origin = format!("with {}", reasons.join(" and "));
        }
        best
    }

    /// How well the directories of a plan suit a target. Each that is named for a platform counts.
    pub fn fits(&self, plan: &Plan, target: &Target) -> Vec<Fit> {
        let directories = plan.headers.iter().filter(|it| it.is_file()).filter_map(|it| it.parent());
        let all = directories.chain(plan.include.iter().map(PathBuf::as_path));
        let inside = all.filter_map(|it| it.strip_prefix(self.directory).ok().filter(|it| it.is_relative()));
        inside.map(|it| fit(it, target)).filter(|fit| *fit != Fit::Neutral).collect()
    }

    /// The choice for a further target: the first target's, unless this one has better headers.
    pub fn following(&self, first: &Trial, judge: &Judge<'_>) -> Result<Trial> {
        let package = self.tree(Place::Package);
        let mut inherited = if self.fits(&first.plan, judge.target).contains(&Fit::Foreign) {
            Err(anyhow::anyhow!(
                "the headers are in a directory that is named for another target, and none is for this one"
            ))
        } else {
            judge.try_out(first.plan.clone())
        };
        if let Ok(trial) = &mut inherited
            && trial.symbols_missing > first.symbols_missing
        {
            let mut trees = self.trees.iter().filter_map(OnceCell::get);
            let tree =
                trees.find(|tree| tree.headers.iter().any(|it| first.plan.headers.last() == Some(&it.name)));
            *trial = Cover::new(tree.unwrap_or(package), judge, &self.library_name).extend(trial.clone());
        }
        if !package.headers.iter().any(|header| fit(&header.inside, judge.target) > Fit::Neutral) {
            return inherited;
        }
        let start =
            Plan { origin: "from the package's directories for that target".into(), ..Plan::default() };
        let own = Cover::new(package, judge, &self.library_name).extend(judge.with_nothing(start));
        let is_own = own.is_credible() && !self.fits(&own.plan, judge.target).is_empty();
        let is_worse = inherited.as_ref().is_ok_and(|inherited| own.score() < inherited.score());
        if is_own && !is_worse { Ok(own) } else { inherited }
    }
}
