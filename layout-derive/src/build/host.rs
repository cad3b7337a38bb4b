//! The resolver's host: this build's options and dependencies.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::PathBuf;
use std::rc::Rc;

use layout_core::{Target, TargetSet};
use layout_syntax::libc::Script;
use layout_syntax::{CrateId, CrateRoot, Host, cfg_aliases, is_rustcs_option, read_text};

use super::dependency::{Dependency, is_published};
use super::fingerprint::{Record, Units};
use super::{Arguments, Cfg};

pub struct Build {
    arguments: Arguments,
    target: &'static Target,
    /// The crate with id 1 comes first.
    dependencies: RefCell<Vec<Rc<Dependency>>>,
    by_name: RefCell<BTreeMap<(u32, String), Result<CrateId, String>>>,
    scripted: RefCell<BTreeMap<CrateId, BTreeMap<String, TargetSet>>>,
    units: OnceCell<Units>,
}

fn has(options: &[Cfg], name: &str, value: Option<&str>) -> bool {
    options.iter().any(|(own, own_value)| own == name && own_value.as_deref() == value)
}

impl Build {
    pub fn new(arguments: Arguments, target: &'static Target) -> Self {
        Self {
            arguments,
            target,
            dependencies: RefCell::default(),
            by_name: RefCell::default(),
            scripted: RefCell::default(),
            units: OnceCell::new(),
        }
    }

    /// Whether a crate's files may change.
    pub fn is_editable(&self, krate: CrateId) -> bool {
        self.get(krate).is_none_or(|it| !it.package.as_deref().is_some_and(is_published))
    }

    /// `None` for the crate being built.
    fn get(&self, krate: CrateId) -> Option<Rc<Dependency>> {
        self.dependencies.borrow().get((krate.0 as usize).checked_sub(1)?).cloned()
    }

    fn units(&self, dependency: &Dependency) -> &Units {
        self.units.get_or_init(|| Units::around(&dependency.sources))
    }

    fn record<'d>(&self, dependency: &'d Dependency) -> Option<&'d Record> {
        dependency.record.get_or_init(|| self.units(dependency).record(&dependency.sources)).as_ref()
    }

    /// The options that a crate's build script is known to set, each with the targets that get it.
    fn scripted(&self, krate: CrateId) -> BTreeMap<String, TargetSet> {
        let package = self.env(krate, "OUT_DIR").and(self.env(krate, "CARGO_MANIFEST_DIR"));
        let Some(Ok(script)) = package.map(|package| read_text(&PathBuf::from(package).join("build.rs")))
        else {
            return BTreeMap::new();
        };
        let known = match self.get(krate).filter(|it| it.is_libc) {
            Some(libc) => {
                self.record(&libc).and_then(|record| self.libc_options(&script, record)).unwrap_or_default()
            }
            None => cfg_aliases(&script, |name, value| self.cfg(krate, name, value)),
        };
        // Each counts only if this build bears it out.
        known
            .into_iter()
            .filter(|(name, targets)| targets.contains(self.target) == self.cfg(krate, name, None))
            .collect()
    }

    /// `None` if the table lacks this script, or the user has steered it.
    fn libc_options(&self, script: &str, record: &Record) -> Option<Vec<(String, TargetSet)>> {
        let script = Script::find(script)?;
        let set = record.script.iter().flatten().map(|(name, _)| name.as_str());
        let variables = std::env::vars_os().map(|(name, _)| name.to_string_lossy().into_owned());
        let is_steered = variables
            .chain(record.cfg.iter().map(|(name, _)| name.clone()))
            .any(|name| Script::is_steered_by(&name));
        let options = script
            .options()
            .filter(|name| !has(&record.cfg, name, None))
            .filter_map(|name| Some((name.into(), script.targets(name)?)));
        (!is_steered && script.sets(self.target, &set.collect::<Vec<_>>())).then(|| options.collect())
    }

    fn find(&self, krate: CrateId, name: &str) -> Result<CrateId, String> {
        let find = || {
            let sources = self.sources(krate, name)?;
            let mut all = self.dependencies.borrow_mut();
            let index = all.iter().position(|known| known.sources == sources).unwrap_or(all.len());
            if index == all.len() {
                all.push(Rc::new(Dependency::read(sources)?));
            }
            Ok(CrateId(index as u32 + 1))
        };
        self.by_name.borrow_mut().entry((krate.0, name.into())).or_insert_with(find).clone()
    }

    fn sources(&self, krate: CrateId, name: &str) -> Result<PathBuf, String> {
        const NONE: &str = "it is no dependency in this build";
        let Some(dependent) = self.get(krate) else {
            return Dependency::sources_of(
                &self.arguments.externs.iter().find(|(own, _)| own == name).ok_or(NONE)?.1,
            );
        };
        let (_, hash) = self
            .record(&dependent)
            .and_then(|it| it.dependencies.iter().find(|(own, _)| own == name))
            .ok_or(NONE)?;
        let sources = self
            .units(&dependent)
            .sources(name, *hash)
            .ok_or("the build does not say where its source is")?;
        let stem = sources.file_stem().unwrap_or_default().to_string_lossy();
        let is_library = sources.with_file_name(format!("lib{stem}.rmeta")).exists();
        if is_library { Ok(sources) } else { Dependency::sources_of(&sources) }
    }
}

impl Host for Build {
    fn cfg(&self, krate: CrateId, name: &str, value: Option<&str>) -> bool {
        let Some(dependency) = self.get(krate).filter(|_| name != "miri") else {
            return has(&self.arguments.cfg, name, value);
        };
        let is_set = |record: &Record| {
            record.script.iter().chain([&record.cfg]).any(|options| has(options, name, value))
        };
        // The target's own options need no record, and asking for one may mean waiting.
        (name == "feature" || !is_rustcs_option(name)) && self.record(&dependency).is_some_and(is_set)
    }

    fn knows_cfg(&self, krate: CrateId, name: &str) -> Result<(), String> {
        let is_known = match (name, self.get(krate)) {
            ("target_feature", _) => !self.arguments.has_own_features,
            (_, None) => true,
            // A profile may set this for one package.
            ("debug_assertions", _) => false,
            (_, Some(dependency)) => {
                (name != "feature" && is_rustcs_option(name)) || self.record(&dependency).is_some()
            }
        };
        if is_known { Ok(()) } else { Err(format!("the build does not say how `cfg({name})` is set there")) }
    }

    fn cfg_by_target(&self, krate: CrateId, name: &str, value: Option<&str>) -> Option<TargetSet> {
        if let Some(strategy) = self.arguments.panic.as_deref().filter(|_| name == "panic") {
            return Some(if value == Some(strategy) { TargetSet::ALL } else { TargetSet::NONE });
        }
        (value.is_none() && !is_rustcs_option(name)).then_some(())?;
        self.scripted.borrow_mut().entry(krate).or_insert_with(|| self.scripted(krate)).get(name).copied()
    }

    fn env(&self, krate: CrateId, name: &str) -> Option<String> {
        let Some(dependency) = self.get(krate) else { return std::env::var(name).ok() };
        let read = dependency.env.iter().find(|(own, _)| own == name).map(|(_, value)| value.clone());
        read.or_else(|| match name {
            "CARGO_MANIFEST_DIR" => Some(dependency.package.as_ref()?.to_string_lossy().into()),
            // It did not read this, so all that counts is that it has a script.
            "OUT_DIR" => self.record(&dependency)?.script.as_ref().map(|_| String::new()),
            _ => None,
        })
    }

    fn has_dependency(&self, krate: CrateId, name: &str) -> bool {
        match self.get(krate) {
            None => self.arguments.externs.iter().any(|(own, _)| own == name),
            Some(dependent) => {
                self.record(&dependent).is_some_and(|it| it.dependencies.iter().any(|(own, _)| own == name))
            }
        }
    }

    fn dependency(&self, krate: CrateId, name: &str) -> Result<(CrateId, CrateRoot), String> {
        let found = self.find(krate, name)?;
        Ok((found, self.get(found).ok_or("it is this crate")?.root.clone()))
    }

    fn is_libc(&self, krate: CrateId, name: &str) -> bool {
        self.find(krate, name).is_ok_and(|found| self.get(found).is_some_and(|it| it.is_libc))
    }
}
