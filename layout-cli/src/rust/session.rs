//! The resolver's host for one target and one set of options.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;

use anyhow::{Context, Result};
use layout_core::{Target, TargetSet};
use layout_syntax::libc::Script;
use layout_syntax::{CrateId, CrateRoot, Host, read_text};

use super::cargo::{Build, Graph};
use super::features::Features;
use super::flags::Flags;
use super::package::Package;
use super::project::Project;
use super::{RustOptions, build_script};

/// The options that rustc, cargo and their tools set, and that no build script does.
const TOOL_OPTIONS: &[&str] = &["clippy", "doc", "docsrs", "doctest", "miri", "rustfmt", "test"];

pub struct Session<'a> {
    /// `None` for a lone file.
    project: Option<&'a Project>,
    target: &'static Target,
    flags: Flags,
    env: BTreeMap<String, String>,
    /// The main package's.
    features: Features,
    /// Asked of cargo when a name first leads into a dependency.
    graph: OnceCell<Result<Rc<Graph>, String>>,
    /// The crates that asked about a feature that is off.
    missed_features: RefCell<BTreeSet<CrateId>>,
    libc_scripts: RefCell<BTreeMap<CrateId, Option<&'static Script>>>,
    /// Why an answer that was given may not be a real build's.
    doubts: RefCell<BTreeSet<String>>,
}

fn parse_env(setting: &str) -> Result<(String, String)> {
    let (name, value) =
        setting.split_once('=').with_context(|| format!("`--env {setting}` should be NAME=VALUE"))?;
    // `include!` would start a relative path at its own file, which the user cannot mean.
    let is_path = name == "OUT_DIR" || (name.ends_with("_DIR") && Path::new(value).is_dir());
    let absolute = std::path::absolute(value).ok().filter(|_| is_path);
    Ok((name.into(), absolute.map_or_else(|| value.into(), |path| path.to_string_lossy().into())))
}

impl<'a> Session<'a> {
    pub fn new(project: Option<&'a Project>, target: &'static Target, options: &RustOptions) -> Result<Self> {
        let mut session = Self {
            project,
            target,
            flags: Flags::new(project.map(|project| &project.config), target, &options.cfg)?,
            env: options.env.iter().map(|setting| parse_env(setting)).collect::<Result<_>>()?,
            features: match project {
                Some(project) => Features::of_package(&project.manifest, options)?,
                None => Features::of_file(options)?,
            },
            graph: OnceCell::new(),
            missed_features: RefCell::default(),
            libc_scripts: RefCell::default(),
            doubts: RefCell::default(),
        };
        if session.features.needs_cargo {
            match session.graph().map(|graph| Some(graph.crates.get(&CrateId::MAIN)?.features.clone())) {
                Ok(Some(features)) => session.features.on = features,
                Ok(None) => {}
                Err(error) => {
                    session.doubt(format!("the features may not be those of a real build: {error}"))
                }
            }
        }
        Ok(session)
    }

    /// What a real build may set otherwise, among the options that the source asked about.
    pub fn cfg_warnings<'n>(&self, options_off: impl Iterator<Item = (CrateId, &'n str)>) -> Vec<String> {
        let mut by_crate = BTreeMap::<_, Vec<_>>::new();
        let mut warnings = self.doubts.take();
        for (krate, name) in options_off.filter(|(_, name)| !self.flags.mentions(name)) {
            if name == "debug_assertions" && krate == CrateId::MAIN {
                warnings.insert(
                    "`debug_assertions` is off, as in a release build; `--cfg debug_assertions` sets it"
                        .into(),
                );
            } else if name != "debug_assertions" && !TOOL_OPTIONS.contains(&name) {
                by_crate.entry(krate).or_default().push(format!("`{name}`"));
            }
        }
        for (krate, names) in by_crate {
            if let Some(package) = self.package(krate).filter(|package| package.build_script.is_some()) {
                let (package, names) = (&package.name, names.join(", "));
                warnings.insert(format!(
                    "the build script of `{package}` is not run, so these are off unless `--cfg` sets them: {names}"
                ));
            }
        }
        for package in self.missed_features.take().into_iter().filter_map(|krate| self.package(krate)) {
            if package.build_script.as_deref().is_some_and(build_script::sets_features) {
                warnings.insert(format!(
                    "the build script of `{}` turns features on, and is not run; name each that you need with `--features`",
                    package.name
                ));
            }
        }
        warnings.into_iter().collect()
    }

    fn doubt(&self, warning: String) {
        self.doubts.borrow_mut().insert(warning);
    }

    fn graph(&self) -> Result<&Graph, String> {
        let project = self.project.ok_or("a lone file has no dependencies; give the crate's directory")?;
        let ask = || {
            let graph = project.graphs.of(&Build {
                main: &project.manifest,
                workspace: project.manifest.workspace()?,
                config: &project.config,
                target: self.target,
                flags: &self.flags,
                features: &self.features.arguments,
            })?;
            self.doubts.borrow_mut().extend(graph.doubt.clone());
            anyhow::Ok(graph)
        };
        let graph = self.graph.get_or_init(|| ask().map_err(|error| format!("{error:#}")));
        graph.as_deref().map_err(String::clone)
    }

    /// `None` for a lone file.
    fn package(&self, krate: CrateId) -> Option<&Package> {
        match krate {
            CrateId::MAIN => Some(&self.project?.manifest.package),
            _ => Some(&self.graph().ok()?.crates.get(&krate)?.package),
        }
    }

    /// What the crate's build script sets, if it is one of libc's that we know.
    fn libc_script(&self, krate: CrateId) -> Option<&'static Script> {
        let script = self.package(krate).filter(|package| package.name == "libc")?.build_script.as_ref()?;
        *self.libc_scripts.borrow_mut().entry(krate).or_insert_with(|| Script::find(&read_text(script).ok()?))
    }

    fn has_feature(&self, krate: CrateId, feature: &str) -> bool {
        let is_on = match krate {
            CrateId::MAIN => self.features.on.contains(feature) || self.flags.sets("feature", Some(feature)),
            _ => self
                .graph()
                .is_ok_and(|it| it.crates.get(&krate).is_some_and(|it| it.features.contains(feature))),
        };
        if !is_on {
            self.missed_features.borrow_mut().insert(krate);
        }
        is_on
    }

    /// What `cfg(panic = "…")` is in a release build.
    fn panic_strategy(&self) -> Result<&str> {
        if let Some(strategy) = &self.flags.panic {
            return Ok(strategy);
        }
        let own =
            self.target.cfg().find_map(|(name, value)| value.filter(|_| name == "panic")).unwrap_or("unwind");
        let Some(project) = self.project.filter(|_| own != "abort") else { return Ok(own) };
        let aborts = project.aborts_in("release")?;
        let strategy = if aborts { "abort" } else { own };
        if aborts != project.aborts_in("dev")? {
            self.doubt(format!("`panic` is `{strategy}`, as in a release build; the `dev` profile differs"));
        }
        Ok(strategy)
    }
}

impl Host for Session<'_> {
    fn cfg(&self, krate: CrateId, name: &str, value: Option<&str>) -> bool {
        let of_build = match (name, value) {
            ("feature", Some(feature)) => return self.has_feature(krate, feature),
            ("test", None) if krate != CrateId::MAIN => return false,
            ("panic", Some(strategy)) => self.panic_strategy().map(|own| own == strategy),
            ("target_feature", Some(feature)) => {
                self.flags.target_features(self.target).map(|all| all.iter().any(|own| own == feature))
            }
            _ => Ok(false),
        };
        let of_build = of_build.unwrap_or_else(|error| {
            self.doubt(format!("`{name}` is the target's default, since {error:#}"));
            self.target.cfg().any(|own| own == (name, value))
        });
        of_build || self.flags.sets(name, value)
    }

    fn cfg_by_target(&self, krate: CrateId, name: &str, value: Option<&str>) -> Option<TargetSet> {
        if let Some(targets) = self.libc_script(krate).and_then(|script| script.targets(name)) {
            return Some(targets).filter(|_| value.is_none() && !self.flags.mentions(name));
        }
        // A build can take these from the target as well as add them.
        let is_set = matches!(name, "panic" | "target_feature").then(|| self.cfg(krate, name, value))?;
        Some(if is_set { TargetSet::ALL } else { TargetSet::NONE })
    }

    fn env(&self, krate: CrateId, name: &str) -> Option<String> {
        // Each crate has an `OUT_DIR` of its own, and `--env` gives the main one's.
        let given = self
            .env
            .get(name)
            .filter(|_| krate == CrateId::MAIN || !(name == "OUT_DIR" || name.starts_with("CARGO_")));
        let from_cargo =
            || self.package(krate)?.variable(name).or_else(|| self.project?.config.variable(name));
        given.cloned().or_else(from_cargo)
    }

    fn has_dependency(&self, krate: CrateId, name: &str) -> bool {
        // A lone file may use `libc`'s names for C's numbers.
        let Some(project) = self.project else { return name == "libc" };
        let built = self.graph.get().and_then(|graph| graph.as_ref().ok()?.crates.get(&krate));
        built.is_some_and(|it| it.dependencies.contains_key(name) || it.procedural_macros.contains(name))
            || (krate == CrateId::MAIN && project.manifest.may_depend_on(name))
    }

    fn dependency(&self, krate: CrateId, name: &str) -> Result<(CrateId, CrateRoot), String> {
        let built = self.graph()?.crates.get(&krate);
        if built.is_some_and(|built| built.procedural_macros.contains(name)) {
            return Err("it holds procedural macros, and none is run".into());
        }
        let found = built.and_then(|built| built.dependencies.get(name).copied());
        let (found, package) = (found.and_then(|found| Some((found, self.package(found)?))))
            .ok_or("it is no dependency for this target and these features")?;
        Ok((found, package.root().map_err(|error| error.to_string())?))
    }
}
