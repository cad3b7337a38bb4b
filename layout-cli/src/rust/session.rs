//! The resolver's host for one target and one set of options.

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, bail};
use layout_core::Target;
use layout_syntax::{CrateId, CrateRoot, Delimiter, Files, Host, cfg_holds, word};

use super::RustOptions;
use super::cargo::Packages;
use super::features::{Activation, requested_features};
use super::manifest::{Dependency, Manifest};

/// The options that rustc, cargo and their tools set, and that no build script does.
const TOOL_OPTIONS: &[&str] = &["clippy", "doc", "docsrs", "doctest", "miri", "rustfmt", "test"];

pub struct Session<'a> {
    files: &'a Files,
    /// `None` for a lone file.
    packages: Option<&'a Packages>,
    target: &'static Target,
    cfg: Vec<(String, Option<String>)>,
    env: BTreeMap<String, String>,
    /// The main package's features.
    main: Activation,
    graph: OnceCell<Graph>,
    /// The dependencies of each crate that are on, by their names in code.
    names: RefCell<BTreeMap<CrateId, BTreeMap<String, usize>>>,
}

/// Every package that the main one needs. Any of them may turn on another's features.
#[derive(Default)]
struct Graph {
    activations: BTreeMap<CrateId, Activation>,
    /// By the dependency's index in its manifest.
    edges: BTreeMap<(CrateId, usize), Result<CrateId, String>>,
}

fn parse_cfg(option: &str) -> Result<(String, Option<String>)> {
    let (name, value) =
        option.split_once('=').map_or((option, None), |(name, value)| (name, Some(value.trim())));
    let name = name.trim();
    if name.is_empty() || !name.chars().all(unicode_ident::is_xid_continue) {
        bail!("`--cfg {option}` should be NAME or NAME=\"VALUE\"");
    }
    // A shell takes the quotes off unless they are escaped.
    Ok((name.into(), value.map(|value| value.trim_matches('"').into())))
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
    pub fn new(
        files: &'a Files,
        packages: Option<&'a Packages>,
        target: &'static Target,
        options: &RustOptions,
    ) -> Result<Self> {
        let main = match packages {
            Some(packages) => Activation::requested(&packages.main(), options)?,
            None if options.all_features => {
                bail!(
                    "a lone file has no list of features; name them with `--features`, or give the crate's directory"
                )
            }
            None => Activation {
                features: requested_features(options).map(String::from).collect(),
                ..Activation::default()
            },
        };
        Ok(Self {
            files,
            packages,
            target,
            cfg: options.cfg.iter().map(|option| parse_cfg(option)).collect::<Result<_>>()?,
            env: options.env.iter().map(|setting| parse_env(setting)).collect::<Result<_>>()?,
            main,
            graph: OnceCell::new(),
            names: RefCell::default(),
        })
    }

    /// A warning for each crate whose types depend on options that a real build may set.
    pub fn cfg_warnings<'n>(&self, options_off: impl Iterator<Item = (CrateId, &'n str)>) -> Vec<String> {
        let mut by_crate = BTreeMap::<_, Vec<_>>::new();
        let mut warnings = BTreeSet::new();
        for (krate, name) in options_off.filter(|(_, name)| self.cfg.iter().all(|(given, _)| given != name)) {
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
            let manifest = self.packages.map(|packages| packages.manifest(krate));
            if let Some(manifest) = manifest.filter(|manifest| manifest.build_script.is_some()) {
                let (package, names) = (&manifest.name, names.join(", "));
                warnings.insert(format!(
                    "the build script of `{package}` is not run, so these are off unless `--cfg` sets them: {names}"
                ));
            }
        }
        warnings.into_iter().collect()
    }

    fn activation(&self, krate: CrateId) -> Option<&Activation> {
        if krate == CrateId::MAIN { Some(&self.main) } else { self.graph.get()?.activations.get(&krate) }
    }

    fn is_given(&self, name: &str, value: Option<&str>) -> bool {
        self.cfg.iter().any(|(own, own_value)| own == name && own_value.as_deref() == value)
    }

    fn is_on(&self, dependency: &Dependency, activation: &Activation) -> bool {
        activation.has(dependency)
            && dependency
                .platform
                .as_ref()
                .is_none_or(|platform| platform == self.target.triple() || self.is_platform(platform))
    }

    fn is_platform(&self, platform: &str) -> bool {
        let Ok(tokens) = self.files.lex_argument(platform) else { return false };
        let mut cursor = tokens.cursor();
        let predicate = cursor.eat_word(word::CFG).then(|| cursor.group(Delimiter::Paren)).flatten();
        let mut is_given = |name: &str, value: Option<&str>| self.is_given(name, value);
        predicate.is_some_and(|predicate| {
            cfg_holds(predicate, &self.files.symbols, self.target, &mut is_given) == Ok(true)
        })
    }

    /// Where in its manifest `krate` has the dependency that its code calls `name`.
    fn dependency_index(&self, krate: CrateId, name: &str) -> Option<usize> {
        let (packages, activation) = (self.packages?, self.activation(krate)?);
        let mut names = self.names.borrow_mut();
        let names = names.entry(krate).or_insert_with(|| {
            let manifest = packages.manifest(krate);
            let on = manifest
                .dependencies
                .iter()
                .enumerate()
                .filter(|(_, dependency)| self.is_on(dependency, activation));
            on.map(|(index, dependency)| (self.name_in_code(packages, (krate, index), dependency), index))
                .collect()
        });
        names.get(name).copied()
    }

    /// A library may have another name than its package, which we know only once it is found.
    fn name_in_code(&self, packages: &Packages, edge: (CrateId, usize), dependency: &Dependency) -> String {
        let found = match &dependency.directory {
            Some(directory) => packages.add(&directory.join("Cargo.toml")).ok(),
            None => self.graph.get().and_then(|graph| graph.edges.get(&edge)?.clone().ok()),
        };
        let unrenamed = found.filter(|_| dependency.package.is_none());
        unrenamed.map_or_else(
            || dependency.key.replace('-', "_"),
            |krate| packages.manifest(krate).library_name.clone(),
        )
    }

    fn build_graph(&self, packages: &Packages) -> Graph {
        let mut graph =
            Graph { activations: [(CrateId::MAIN, self.main.clone())].into(), ..Graph::default() };
        let mut changed = vec![CrateId::MAIN];
        while let Some(krate) = changed.pop() {
            let (manifest, activation) = (packages.manifest(krate), graph.activations[&krate].clone());
            for (index, dependency) in manifest.dependencies.iter().enumerate() {
                if !self.is_on(dependency, &activation) {
                    continue;
                }
                let locate = || {
                    packages
                        .locate(krate, dependency, &self.main, self.target)
                        .map_err(|error| format!("{error:#}"))
                };
                let &mut Ok(found) = graph.edges.entry((krate, index)).or_insert_with(locate) else {
                    continue;
                };
                let (manifest, is_new) = (packages.manifest(found), !graph.activations.contains_key(&found));
                // A procedural macro is built for the host, with features of its own.
                if !manifest.is_procedural_macro
                    && (graph
                        .activations
                        .entry(found)
                        .or_default()
                        .enable(&manifest, activation.wanted_of(dependency))
                        || is_new)
                {
                    changed.push(found);
                }
            }
        }
        graph
    }
}

fn cargo_env(manifest: &Manifest, name: &str) -> Option<String> {
    match name {
        "CARGO_MANIFEST_DIR" => {
            Some(std::path::absolute(manifest.directory()).ok()?.to_string_lossy().into())
        }
        "CARGO_PKG_NAME" => Some(manifest.name.clone()),
        "CARGO_CRATE_NAME" => Some(manifest.library_name.clone()),
        _ => None,
    }
}

impl Host for Session<'_> {
    fn cfg(&self, krate: CrateId, name: &str, value: Option<&str>) -> bool {
        match (name, value) {
            ("feature", Some(feature)) => {
                self.activation(krate).is_some_and(|activation| activation.features.contains(feature))
                    || (krate == CrateId::MAIN && self.is_given(name, value))
            }
            ("test", None) if krate != CrateId::MAIN => false,
            _ => self.is_given(name, value),
        }
    }

    fn env(&self, krate: CrateId, name: &str) -> Option<String> {
        // Each crate has an `OUT_DIR` of its own, and `--env` gives the main one's.
        let given = self
            .env
            .get(name)
            .filter(|_| krate == CrateId::MAIN || !(name == "OUT_DIR" || name.starts_with("CARGO_")));
        given.cloned().or_else(|| cargo_env(&self.packages?.manifest(krate), name))
    }

    fn has_dependency(&self, krate: CrateId, name: &str) -> bool {
        // A lone file may use `libc`'s names for C's numbers.
        self.dependency_index(krate, name).is_some() || (self.packages.is_none() && name == "libc")
    }

    fn dependency(&self, krate: CrateId, name: &str) -> Result<(CrateId, CrateRoot), String> {
        let packages = self.packages.ok_or("a lone file has no dependencies; give the crate's directory")?;
        let graph = self.graph.get_or_init(|| self.build_graph(packages));
        self.names.borrow_mut().clear();
        let index = self
            .dependency_index(krate, name)
            .ok_or("it is no dependency for this target and these features")?;
        let found = graph.edges.get(&(krate, index)).ok_or("it was not found")?.clone()?;
        let manifest = packages.manifest(found);
        if manifest.is_procedural_macro {
            return Err("it holds procedural macros, and none is run".into());
        }
        Ok((found, manifest.root().map_err(|error| error.to_string())?))
    }
}
