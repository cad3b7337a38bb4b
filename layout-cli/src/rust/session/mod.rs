//! The resolver's host for one target and one set of options.

mod options;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use layout_core::{Target, TargetSet};
use layout_syntax::{BuildScript, CrateId, CrateRoot, Fact, Host};

use self::options::UnrunScript;
use super::cargo::{Build, Graph};
use super::features::Features;
use super::flags::Flags;
use super::package::Package;
use super::project::Project;
use super::remembered::{Remembered, remember};
use super::script::{Output, Run};
use super::{CargoOptions, RustOptions};
use crate::limits::BUILD_SCRIPT_SECONDS;

pub struct Session<'a> {
    /// `None` for a lone file.
    project: Option<&'a Project>,
    target: &'static Target,
    flags: Flags,
    env: BTreeMap<String, String>,
    /// The main package's.
    features: Features,
    /// Why more of them may be on.
    features_doubt: Option<String>,
    /// Asked of cargo when a name first leads into a dependency.
    graph: OnceCell<Result<Rc<Graph>, String>>,
    cargo: CargoOptions,
    /// What the build scripts that were run said.
    outputs: Remembered<CrateId, Output>,
    main_script: OnceCell<Option<BuildScript>>,
    /// The main crate's options that a build cannot tell for another target, each with its setting.
    pub settings: RefCell<BTreeMap<String, bool>>,
    unrun_scripts: RefCell<BTreeMap<CrateId, Option<Rc<UnrunScript>>>>,
    pub inert_macros: Vec<String>,
    /// Why the scripts of some dependencies gave no result.
    pub script_failures: RefCell<BTreeSet<String>>,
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
            features_doubt: None,
            graph: OnceCell::new(),
            cargo: options.cargo,
            outputs: RefCell::default(),
            main_script: OnceCell::new(),
            settings: RefCell::default(),
            unrun_scripts: RefCell::default(),
            inert_macros: Vec::new(),
            script_failures: RefCell::default(),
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
                Err(error) => session.features_doubt = Some(error),
            }
        }
        session.run_script(CrateId::MAIN)?;
        Ok(session)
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
        let ask = || project.graphs.of(&self.build(project)?);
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

    /// Runs the crate's build script, once, if it has one and the user has asked for that. Cargo's
    /// configuration may give its output instead.
    fn run_script(&self, krate: CrateId) -> Result<Option<Rc<Output>>> {
        let Some((project, package)) = self.project.zip(self.package(krate)) else { return Ok(None) };
        let Some(script) = &package.build_script else { return Ok(None) };
        if let Some(table) =
            package.links.as_ref().and_then(|links| project.config.of_target(self.target, links))
        {
            return remember(&self.outputs, krate, || Output::configured(table)).map(Some);
        } else if !self.cargo.run_build_scripts {
            return Ok(None);
        }
        let run = || {
            // Cargo resolves every optional dependency, so it is not asked where none is on.
            let mut listed = project.manifest.dependency_lists().flat_map(|[normal, ..]| normal);
            let has_dependencies = listed
                .any(|(key, dependency)| project.manifest.enables(&self.features.on, key, dependency))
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
            let run = Run { build: &self.build(project)?, package, features, variables, time_limit };
            project.scripts.output(script, &run).map(Rc::unwrap_or_clone)
        };
        remember(&self.outputs, krate, run).map(Some)
    }

    /// A crate's script has run by the time that its source is read.
    fn output(&self, krate: CrateId) -> Option<Rc<Output>> {
        self.outputs.borrow().get(&krate)?.clone().ok()
    }
}

impl Host for Session<'_> {
    fn inert_macros(&self) -> &[String] {
        &self.inert_macros
    }

    fn option(
        &self,
        krate: CrateId,
        option: (&str, Option<&str>),
        by_default: Option<TargetSet>,
    ) -> Fact<TargetSet> {
        let is_set = self.is_set(krate, option, by_default.map(|targets| targets.contains(self.target)));
        if let (Fact::Known(is_set), CrateId::MAIN) = (&is_set, krate) {
            self.note_setting(option, *is_set);
        }
        is_set.everywhere()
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

    fn has_library_named(&self, krate: CrateId, name: &str) -> bool {
        let may_have = self
            .project
            .is_some_and(|it| it.manifest.dependency_lists().any(|[normal, ..]| !normal.is_empty()));
        may_have && self.graph().is_ok() && self.has_dependency(krate, name)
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
            self.script_failures.borrow_mut().insert(format!("on {}: {error:#}", self.target));
            return Err("its build script gave no result".into());
        }
        Ok((found, package.root().map_err(|error| error.to_string())?))
    }
}
