//! The resolver's host: this build's crates, and what is known of each.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use layout_core::{Target, TargetSet};
use layout_model::collections::Map;
use layout_syntax::{BuildScript, CrateId, CrateRoot, Fact, Host};

use super::Arguments;
use super::dependency::Dependency;
use super::fingerprint::{Record, Units};
use super::lock::Lock;
use super::package::Package;

type ByCrate<T> = RefCell<Map<CrateId, T>>;

pub struct Build {
    pub(super) arguments: Arguments,
    pub(super) target: &'static Target,
    /// The package being built.
    package: OnceCell<Option<Package>>,
    /// The crate with id 1 comes first.
    dependencies: RefCell<Vec<Rc<Dependency>>>,
    by_name: RefCell<Map<(u32, String), Result<CrateId, String>>>,
    pub(super) scripted: ByCrate<Rc<Map<String, TargetSet>>>,
    /// Known where a crate has the same features on every target.
    pub(super) features: ByCrate<Fact<()>>,
    units: OnceCell<Units>,
    lock: OnceCell<Option<Lock>>,
}

impl Build {
    pub fn new(arguments: Arguments, target: &'static Target) -> Self {
        Self {
            arguments,
            target,
            package: OnceCell::new(),
            dependencies: RefCell::default(),
            by_name: RefCell::default(),
            scripted: RefCell::default(),
            features: RefCell::default(),
            units: OnceCell::new(),
            lock: OnceCell::new(),
        }
    }

    /// Whether a crate's files may change.
    pub fn is_editable(&self, krate: CrateId) -> bool {
        self.get(krate).is_none_or(|it| !it.package.as_ref().is_some_and(Package::is_published))
    }

    /// `None` for the crate being built.
    pub(super) fn get(&self, krate: CrateId) -> Option<Rc<Dependency>> {
        self.dependencies.borrow().get((krate.0 as usize).checked_sub(1)?).cloned()
    }

    /// How many dependencies have been found so far.
    pub(super) fn count(&self) -> u32 {
        self.dependencies.borrow().len() as u32
    }

    pub(super) fn cached<T: Clone>(&self, cache: &ByCrate<T>, krate: CrateId, find: impl FnOnce() -> T) -> T {
        cache.borrow_mut().entry(krate).or_insert_with(find).clone()
    }

    /// `None` if the crate's manifest is not found.
    pub(super) fn with_package<T>(&self, krate: CrateId, read: impl FnOnce(&Package) -> T) -> Option<T> {
        let own = || Package::read(Path::new(&std::env::var_os("CARGO_MANIFEST_DIR")?));
        match self.get(krate) {
            Some(dependency) => dependency.package.as_ref().map(read),
            None => self.package.get_or_init(own).as_ref().map(read),
        }
    }

    /// `None` if the crate has no build script, or its manifest is not found.
    pub(super) fn with_script<T>(&self, krate: CrateId, read: impl FnOnce(&BuildScript) -> T) -> Option<T> {
        self.env(krate, "OUT_DIR")?;
        self.with_package(krate, |package| {
            read(package.script(&|feature| self.is_set_here(krate, ("feature", Some(feature)))))
        })
    }

    fn units(&self, dependency: &Dependency) -> &Units {
        self.units.get_or_init(|| Units::around(&dependency.sources, self.arguments.is_pipelined))
    }

    pub(super) fn record<'d>(&self, dependency: &'d Dependency) -> Fact<&'d Record> {
        dependency.record.get_or_init(|| self.units(dependency).record(&dependency.sources)).as_ref()
    }

    /// That of the workspace that cargo is building.
    pub(super) fn lock(&self) -> Option<&Lock> {
        let find = |package: &Package| {
            // Cargo runs rustc in the workspace's root only for a member.
            let compiled = self.arguments.externs.first().map(|(_, file)| file.clone());
            let starts = [std::env::var_os("PWD").map(PathBuf::from), compiled, std::env::current_dir().ok()];
            Lock::find(starts.iter().flatten().flat_map(|start| start.ancestors()), package)
        };
        self.lock.get_or_init(|| self.with_package(CrateId::MAIN, find).flatten()).as_ref()
    }

    fn find(&self, krate: CrateId, name: &str) -> Result<CrateId, String> {
        let find = || {
            let sources = self.sources(krate, name)?;
            let known = self.dependencies.borrow().iter().position(|known| known.sources == sources);
            if let Some(index) = known {
                return Ok(CrateId(index as u32 + 1));
            }
            let nearby =
                || self.with_package(krate, Package::local_dependencies).into_iter().flatten().collect();
            let dependency = Dependency::read(sources, &nearby)?;
            self.dependencies.borrow_mut().push(Rc::new(dependency));
            Ok(CrateId(self.count()))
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
        let record = match self.record(&dependent) {
            Fact::Known(record) => record,
            Fact::Unknown(unknown) => return Err(unknown.to_string()),
        };
        let (_, hash) = record.dependencies.iter().find(|(own, _)| own == name).ok_or(NONE)?;
        self.units(&dependent).sources(name, *hash).ok_or_else(|| {
            "cargo's build directory has no record of it, as it has none of procedural macros; if it holds \
             none, run `cargo clean` and build again"
                .into()
        })
    }
}

impl Host for Build {
    fn option(
        &self,
        krate: CrateId,
        option: (&str, Option<&str>),
        by_default: Option<TargetSet>,
    ) -> Fact<TargetSet> {
        self.targets_with(krate, option, by_default)
    }

    fn is_set_in_this_build(&self, krate: CrateId, option: (&str, Option<&str>)) -> Fact<bool> {
        self.is_set_here(krate, option)
    }

    fn is_portable_variable(&self, krate: CrateId, name: &str) -> Fact<()> {
        let is_cargos = name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
        let is_scripts = name == "OUT_DIR" || (!is_cargos && self.env(krate, "OUT_DIR").is_some());
        if !is_scripts || self.with_script(krate, BuildScript::is_portable) == Some(true) {
            return Fact::Known(());
        }
        Fact::unknown(
            "the script has run only for this build's target",
            "check the other targets with `target-layout check --run-build-scripts`, or add `assume_portable` \
             if it generates the same for each",
        )
    }

    fn env(&self, krate: CrateId, name: &str) -> Option<String> {
        let Some(dependency) = self.get(krate) else { return std::env::var(name).ok() };
        let read = || dependency.env.iter().find(|(own, _)| own == name).map(|(_, value)| value.clone());
        let path = match name {
            "CARGO_MANIFEST_DIR" => dependency.package.as_ref().map(|package| package.directory.clone()),
            // The build directory may have been moved since the crate read this.
            "OUT_DIR" if read().is_none_or(|read| !Path::new(&read).exists()) => {
                match self.record(&dependency) {
                    Fact::Known(record) => record.script.as_ref().map(|script| script.out_dir.clone()),
                    Fact::Unknown(_) => None,
                }
            }
            _ => None,
        };
        path.map(|path| path.to_string_lossy().into()).or_else(read)
    }

    fn has_dependency(&self, krate: CrateId, name: &str) -> bool {
        let Some(dependent) = self.get(krate) else {
            return self.arguments.externs.iter().any(|(own, _)| own == name);
        };
        match self.record(&dependent) {
            Fact::Known(record) => record.dependencies.iter().any(|(own, _)| own == name),
            // Reading it then fails for that cause.
            Fact::Unknown(_) => dependent.package.as_ref().is_some_and(|package| package.may_depend_on(name)),
        }
    }

    fn dependency(&self, krate: CrateId, name: &str) -> Result<(CrateId, CrateRoot), String> {
        let found = self.find(krate, name)?;
        Ok((found, self.get(found).ok_or("it is this crate")?.root.clone()))
    }

    fn is_libc(&self, krate: CrateId, name: &str) -> bool {
        self.find(krate, name).is_ok_and(|found| self.get(found).is_some_and(|it| it.has_cores_numbers))
    }
}
