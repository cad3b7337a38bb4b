//! The resolver's host for one target and one set of options.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use layout_core::{Target, TargetSet};
use layout_syntax::libc::Script;
use layout_syntax::{Asked, CrateId, CrateRoot, Host, OptionsOff, read_text};

use super::cargo::{Build, Graph};
use super::features::Features;
use super::flags::Flags;
use super::package::Package;
use super::project::Project;
use super::remembered::{Remembered, remember};
use super::script::{self, Output, Run};
use super::{CargoOptions, RUN_SCRIPTS, RustOptions};
use crate::limits::BUILD_SCRIPT_SECONDS;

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
    cargo: CargoOptions,
    asked: Asked,
    /// What the build scripts that were run said.
    outputs: Remembered<CrateId, Output>,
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
            cargo: options.cargo,
            asked: options.asked.clone(),
            outputs: RefCell::default(),
            libc_scripts: RefCell::default(),
            doubts: RefCell::default(),
        };
        let CargoOptions { run_build_scripts, locked, .. } = options.cargo;
        ensure!(
            project.is_some() || !(run_build_scripts || locked),
            "a lone file has no build script and no lock file; give the crate's directory"
        );
        if let Some(project) = project.filter(|_| locked) {
            project.graphs.check_lock(&session.build(project)?)?;
        }
        if session.features.needs_cargo {
            match session.graph().map(|graph| Some(graph.crates.get(&CrateId::MAIN)?.features.clone())) {
                Ok(Some(features)) => session.features.on = features,
                Ok(None) => {}
                Err(error) => {
                    session.doubt(format!("the features may not be those of a real build: {error}"))
                }
            }
        }
        session.run_script(CrateId::MAIN)?;
        Ok(session)
    }

    /// What a real build may set otherwise, among the options that decided what was asked.
    pub fn cfg_warnings(&self, options_off: OptionsOff<'_>) -> Vec<String> {
        let mut by_crate = BTreeMap::<_, Vec<_>>::new();
        let mut warnings = self.doubts.take();
        for (krate, name) in options_off.deciding(&self.asked) {
            let unrun = self.package(krate).filter(|_| !self.cargo.run_build_scripts);
            let unrun = unrun.and_then(|package| Some((&package.name, package.build_script.as_ref()?)));
            match (name, unrun) {
                ("feature", Some((package, script))) if script::sets_features(script) => {
                    warnings.insert(format!(
                        "the build script of `{package}` turns features on, and is not run; {RUN_SCRIPTS}, or \
                         name each that you need with `--features`"
                    ));
                }
                _ if name == "feature" || self.flags.mentions(name) || TOOL_OPTIONS.contains(&name) => {}
                ("debug_assertions", _) => warnings.extend((krate == CrateId::MAIN).then(|| {
                    "`debug_assertions` is off, as in a release build; `--cfg debug_assertions` sets it"
                        .into()
                })),
                (_, Some((package, _))) => by_crate.entry(package).or_default().push(format!("`{name}`")),
                (_, None) => {}
            }
        }
        warnings.extend(by_crate.into_iter().map(|(package, names)| {
            let names = names.join(", ");
            format!(
                "the build script of `{package}` is not run, so these are off unless `--cfg` sets them: {names}; \
                 {RUN_SCRIPTS}"
            )
        }));
        warnings.into_iter().collect()
    }

    fn doubt(&self, warning: String) {
        self.doubts.borrow_mut().insert(warning);
    }

    fn build<'s>(&'s self, project: &'s Project) -> Result<Build<'s>> {
        Ok(Build {
            main: &project.manifest,
            workspace: project.manifest.workspace()?,
            config: &project.config,
            target: self.target,
            flags: &self.flags,
            features: &self.features.arguments,
            is_offline: self.cargo.offline,
        })
    }

    fn graph(&self) -> Result<&Graph, String> {
        let project = self.project.ok_or("a lone file has no dependencies; give the crate's directory")?;
        let ask = || {
            let graph = project.graphs.of(&self.build(project)?)?;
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

    /// Runs the crate's build script, once, if it has one and the user has asked for that.
    fn run_script(&self, krate: CrateId) -> Result<Option<Rc<Output>>> {
        let project = self.project.filter(|_| self.cargo.run_build_scripts);
        let Some((project, package)) = project.zip(self.package(krate)) else { return Ok(None) };
        let Some(script) = &package.build_script else { return Ok(None) };
        let run = || {
            // Cargo resolves every optional dependency, so it is not asked where none is on.
            let mut listed = project.manifest.dependency_lists().flat_map(|[normal, ..]| normal);
            let has_dependencies = listed.any(|entry| project.manifest.enables(&self.features.on, entry))
                || self.features.arguments.iter().any(|argument| argument.contains('/'));
            let graph = has_dependencies.then(|| self.graph()).transpose().map_err(anyhow::Error::msg)?;
            let built = graph.and_then(|graph| graph.crates.get(&krate));
            let mut variables: Vec<_> = self.env.clone().into_iter().collect();
            for &dependency in built.iter().flat_map(|built| built.dependencies.values()) {
                if let Some(links) = self.package(dependency).and_then(|it| it.links.as_ref())
                    && let Some(output) = self.run_script(dependency)?
                {
                    variables.extend(output.for_dependents(links));
                }
            }
            let features =
                built.filter(|_| krate != CrateId::MAIN).map_or(&self.features.on, |it| &it.features);
            let time_limit =
                Duration::from_secs(self.cargo.build_script_timeout.unwrap_or(BUILD_SCRIPT_SECONDS));
            project
                .scripts
                .run(script, &Run { build: &self.build(project)?, package, features, variables, time_limit })
        };
        remember(&self.outputs, krate, run).map(Some)
    }

    /// A crate's script has run by the time that its source is read.
    fn output(&self, krate: CrateId) -> Option<Rc<Output>> {
        self.outputs.borrow().get(&krate)?.clone().ok()
    }

    fn script_sets(&self, krate: CrateId, name: &str, value: Option<&str>) -> bool {
        self.output(krate).is_some_and(|output| output.sets(name, value))
    }

    /// What the crate's build script sets, if it is one of libc's that we know, and the user does not steer it.
    fn libc_script(&self, krate: CrateId) -> Option<&'static Script> {
        let is_unrun_libc = |package: &&Package| package.name == "libc" && !self.cargo.run_build_scripts;
        let script = self.package(krate).filter(is_unrun_libc)?.build_script.as_ref()?;
        *self.libc_scripts.borrow_mut().entry(krate).or_insert_with(|| {
            let configured =
                self.project.into_iter().flat_map(|project| project.config.variables()).map(|(name, _)| name);
            let inherited = std::env::vars_os().map(|(name, _)| name.to_string_lossy().into_owned());
            let mut names =
                self.flags.options().chain(self.env.keys().cloned()).chain(configured).chain(inherited);
            Script::find(&read_text(script).ok()?).filter(|_| !names.any(|name| Script::is_steered_by(&name)))
        })
    }

    fn has_feature(&self, krate: CrateId, feature: &str) -> bool {
        let is_on = match krate {
            CrateId::MAIN => self.features.on.contains(feature) || self.flags.sets("feature", Some(feature)),
            _ => self
                .graph()
                .is_ok_and(|it| it.crates.get(&krate).is_some_and(|it| it.features.contains(feature))),
        };
        is_on || self.script_sets(krate, "feature", Some(feature))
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
        of_build || self.flags.sets(name, value) || self.script_sets(krate, name, value)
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
        let from_script = || self.output(krate)?.variables.get(name).cloned();
        given.cloned().or_else(from_script).or_else(from_cargo)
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
        if let Err(error) = self.run_script(found) {
            self.doubt(format!("on {}: {error:#}", self.target));
            return Err("its build script gave no result".into());
        }
        Ok((found, package.root().map_err(|error| error.to_string())?))
    }
}
