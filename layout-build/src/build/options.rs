//! Which `cfg` options are set, in this build and on other targets.

use layout_core::TargetSet;
use layout_model::collections::Map;
use layout_syntax::libc::Script;
use layout_syntax::{CrateId, Fact, is_neutral, is_rustcs_option};

use super::features::Features;
use super::fingerprint::Record;
use super::{Arguments, Build, Cfg, processor};

/// An option's name and value.
type Asked<'a> = (&'a str, Option<&'a str>);

pub(super) const PORTABLE: &str = "add `assume_portable` if it is the same on every target";

fn has(options: &[Cfg], asked: Asked<'_>) -> bool {
    let (name, value) = asked;
    options.iter().any(|(own, own_value)| own == name && own_value.as_deref() == value)
}

impl Build {
    pub(super) fn is_set_here(&self, krate: CrateId, option: Asked<'_>) -> Fact<bool> {
        if let ("target_feature", Some(feature)) = option {
            return processor::has_feature(self.target, &self.arguments.processor, feature);
        }
        let Some(dependency) = self.get(krate).filter(|_| option.0 != "miri") else {
            return Fact::Known(has(&self.arguments.cfg, option));
        };
        match option.0 {
            "debug_assertions" => Fact::unknown(
                "a profile may set that for one package",
                "derive `TargetLayout` for the type there, or mark the field `#[layout(as = …)]`",
            ),
            // The target's own options need no record, and asking for one may mean waiting.
            name if name != "feature" && is_rustcs_option(name) => Fact::Known(false),
            _ => self.record(&dependency).map(|record| {
                has(&record.cfg, option)
                    || record.script.as_ref().is_some_and(|script| has(&script.cfg, option))
            }),
        }
    }

    pub(super) fn targets_with(
        &self,
        krate: CrateId,
        option: Asked<'_>,
        by_default: Option<TargetSet>,
    ) -> Fact<TargetSet> {
        let here = TargetSet::of(self.target);
        match (option, by_default, &self.arguments.panic) {
            (("panic", value), _, Some(strategy)) => Fact::Known(value == Some(strategy)).everywhere(),
            (("target_feature", _), Some(targets), _) => self
                .is_set_here(krate, option)
                .map(|is_on| if is_on { targets | here } else { targets - here }),
            (_, Some(targets), _) => {
                self.is_set_here(krate, option).map(|is_set| if is_set { TargetSet::ALL } else { targets })
            }
            (("feature", Some(feature)), ..) if self.is_scripts_feature(krate, feature) => {
                Fact::unknown("a build script may turn that on for some targets only", PORTABLE)
            }
            (("feature", _), ..) => {
                match self.cached(&self.features, krate, || self.are_features_portable(krate)) {
                    Fact::Known(()) => self.is_set_here(krate, option).everywhere(),
                    Fact::Unknown(unknown) => Fact::Unknown(unknown),
                }
            }
            ((name, _), ..) if is_neutral(name) => self.is_set_here(krate, option).everywhere(),
            ((name, value), ..) => {
                let scripted = self.cached(&self.scripted, krate, || self.scripted(krate).into());
                match scripted.get(name).filter(|_| value.is_none()) {
                    Some(targets) => Fact::Known(*targets),
                    None => Fact::unknown(
                        "a build script may set that otherwise for another target",
                        format!(
                            "say what it means with `cfg({name} = …)`, or add `assume_portable` if it is the same on \
                             every target"
                        ),
                    ),
                }
            }
        }
    }

    /// Known if no manifest gives a crate other features on another target.
    fn are_features_portable(&self, krate: CrateId) -> Fact<()> {
        // A dependent has chosen the features, and each of its other builds checks its own.
        if Arguments::dependents_target().is_some() {
            return Fact::Known(());
        }
        let read =
            (0..=self.count()).filter_map(|id| self.with_package(CrateId(id), |it| it.directory.clone()));
        let known = read.collect();
        let found = self.lock().and_then(|lock| {
            self.with_package(krate, |package| {
                Features { lock, known, visited: Vec::new() }.are_portable(package)
            })
        });
        match found {
            Some(found) => found,
            // Other build systems choose features by no manifest.
            None if std::env::var_os("CARGO").is_none() => Fact::Known(()),
            None => Fact::unknown(
                "`Cargo.lock` or the manifest that says who asks for it is not found",
                format!("run cargo inside the workspace, or {PORTABLE}"),
            ),
        }
    }

    fn is_scripts_feature(&self, krate: CrateId, feature: &str) -> bool {
        self.with_script(krate, |script| {
            script.may_set_option(("feature", Some(feature))) && !script.is_portable()
        }) == Some(true)
    }

    /// The options that a crate's build script is known to set, each with the targets that get it.
    fn scripted(&self, krate: CrateId) -> Map<String, TargetSet> {
        let libc = self.get(krate).filter(|it| it.package.as_ref().is_some_and(|package| package.is_libc()));
        let known = self.with_script(krate, |script| match libc.as_deref().map(|libc| self.record(libc)) {
            Some(Fact::Known(record)) => self.libc_options(script.main.as_ref()?, record),
            Some(Fact::Unknown(_)) => None,
            None => Some(script.aliases(|name, value| self.is_set_here(krate, (name, value)))),
        });
        // Each counts only if this build agrees.
        let agrees = |(name, targets): &(String, TargetSet)| {
            self.is_set_here(krate, (name, None)) == Fact::Known(targets.contains(self.target))
        };
        known.flatten().into_iter().flatten().filter(agrees).collect()
    }

    /// `None` if the table lacks this script, or the user has steered it.
    fn libc_options(&self, script: &str, record: &Record) -> Option<Vec<(String, TargetSet)>> {
        let script = Script::find(script)?;
        let set = record.script.iter().flat_map(|run| &run.cfg).map(|(name, _)| name.as_str());
        let variables = std::env::vars_os().map(|(name, _)| name.to_string_lossy().into_owned());
        let is_steered = variables
            .chain(record.cfg.iter().map(|(name, _)| name.clone()))
            .any(|name| Script::is_steered_by(&name));
        let options = script
            .options()
            .filter(|name| !has(&record.cfg, (name, None)))
            .filter_map(|name| Some((name.into(), script.targets(name)?)));
        (!is_steered && script.sets(self.target, &set.collect::<Vec<_>>())).then(|| options.collect())
    }
}
