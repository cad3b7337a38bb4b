//! What a `Cargo.toml` says of a package's root, features and dependencies.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use layout_syntax::{CrateRoot, Edition, read_text};
use toml::{Table, Value};

pub struct Manifest {
    pub path: PathBuf,
    pub name: String,
    /// The name that code knows it by, unless a dependent renames it.
    pub library_name: String,
    pub build_script: Option<PathBuf>,
    /// With the features that optional dependencies imply.
    pub features: BTreeMap<String, Vec<String>>,
    pub dependencies: Vec<Dependency>,
    /// The directory and manifest of its workspace, or its own.
    pub workspace: (PathBuf, Table),
    pub is_procedural_macro: bool,
    root_file: Option<PathBuf>,
    edition: Edition,
}

/// A normal dependency: those of tests and build scripts do not reach the library.
pub struct Dependency {
    /// Its key in the manifest.
    pub key: String,
    /// Its package's name, if that is not the key.
    pub package: Option<String>,
    pub directory: Option<PathBuf>,
    /// A triple or `cfg(…)`.
    pub platform: Option<String>,
    pub optional: bool,
    pub default_features: bool,
    pub features: Vec<String>,
    /// Its entry in the manifest, or in the workspace's.
    pub entry: Value,
}

fn read_table(path: &Path) -> Result<Table> {
    let text = read_text(path).with_context(|| format!("cannot read {}", path.display()))?;
    text.parse().with_context(|| format!("cannot parse {}", path.display()))
}

fn get<'t>(table: &'t Table, keys: &[&str]) -> Option<&'t Value> {
    keys[1..].iter().try_fold(table.get(keys[0])?, |value, key| value.get(key))
}

fn strings(value: Option<&Value>) -> Vec<String> {
    value
        .and_then(Value::as_array)
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
        .map(String::from)
        .collect()
}

fn entries(value: Option<&Value>) -> impl Iterator<Item = (&String, &Value)> {
    value.and_then(Value::as_table).into_iter().flatten()
}

impl Manifest {
    pub fn read(path: &Path) -> Result<Self> {
        let table = read_table(path)?;
        let directory = path.parent().unwrap_or(Path::new(""));
        let text = |keys: &[&str]| get(&table, keys).and_then(Value::as_str);
        let Some(name) = text(&["package", "name"]) else {
            match &strings(get(&table, &["workspace", "members"]))[..] {
                [] => bail!("{} has no `[package]` with a name", path.display()),
                members => bail!(
                    "{} is a workspace; give the directory of a member: {}",
                    path.display(),
                    members.join(", ")
                ),
            }
        };
        let workspace = find_workspace(directory, &table);
        let edition = match get(&table, &["package", "edition"]) {
            Some(Value::Table(_)) => get(&workspace.1, &["workspace", "package", "edition"]),
            own => own,
        };
        let existing = |file: &str| Some(directory.join(file)).filter(|file| file.exists());
        let binary = table.get("bin").and_then(|all| all.get(0)?.get("path")?.as_str());
        let root_file = (text(&["lib", "path"]).map(|file| directory.join(file)))
            .or_else(|| ["src/lib.rs", "src/main.rs"].into_iter().chain(binary).find_map(existing));
        let build_script = match get(&table, &["package", "build"]) {
            Some(Value::Boolean(false)) => None,
            given => existing(given.and_then(Value::as_str).unwrap_or("build.rs")),
        };
        let per_platform =
            entries(table.get("target")).map(|(platform, table)| (Some(platform), table.get("dependencies")));
        let dependencies: Vec<_> = ([(None, table.get("dependencies"))].into_iter().chain(per_platform))
            .flat_map(|(platform, list)| entries(list).map(move |entry| (platform, entry)))
            .map(|(platform, (key, own))| Dependency::new(key, own, platform, directory, &workspace))
            .collect();
        let is_true = |key| get(&table, &["lib", key]) == Some(&Value::Boolean(true));
        Ok(Self {
            path: path.into(),
            name: name.into(),
            library_name: text(&["lib", "name"]).unwrap_or(name).replace('-', "_"),
            build_script,
            features: features(&table, &dependencies),
            dependencies,
            is_procedural_macro: is_true("proc-macro") || is_true("proc_macro"),
            root_file,
            edition: match edition.and_then(Value::as_str) {
                None | Some("2015") => Edition::Rust2015,
                Some(_) => Edition::Later,
            },
            workspace,
        })
    }

    pub fn directory(&self) -> &Path {
        self.path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
    }

    /// The library, or else the main program.
    pub fn root(&self) -> Result<CrateRoot> {
        let file = self.root_file.clone();
        let file =
            file.with_context(|| format!("the package `{}` has no src/lib.rs or src/main.rs", self.name))?;
        Ok(CrateRoot { file, edition: self.edition })
    }
}

fn find_workspace(directory: &Path, own: &Table) -> (PathBuf, Table) {
    let directory = directory.join(".").canonicalize().unwrap_or_else(|_| directory.into());
    let named = get(own, &["package", "workspace"]).and_then(Value::as_str).map(|path| directory.join(path));
    let above = directory.ancestors().skip(1).map(PathBuf::from);
    let found =
        named.into_iter().chain(above).filter(|_| !own.contains_key("workspace")).find_map(|candidate| {
            let table = read_table(&candidate.join("Cargo.toml")).ok()?;
            table.contains_key("workspace").then_some((candidate, table))
        });
    found.unwrap_or_else(|| (directory, own.clone()))
}

fn features(table: &Table, dependencies: &[Dependency]) -> BTreeMap<String, Vec<String>> {
    let mut features: BTreeMap<_, _> =
        entries(table.get("features")).map(|(name, list)| (name.clone(), strings(Some(list)))).collect();
    for dependency in dependencies.iter().filter(|dependency| dependency.optional) {
        let explicit = format!("dep:{}", dependency.key);
        if !features.values().flatten().any(|entry| *entry == explicit) {
            features.entry(dependency.key.clone()).or_insert(vec![explicit]);
        }
    }
    features
}

impl Dependency {
    fn new(
        key: &str,
        own: &Value,
        platform: Option<&String>,
        directory: &Path,
        workspace: &(PathBuf, Table),
    ) -> Self {
        let inherited =
            own.get("workspace").and_then(|_| get(&workspace.1, &["workspace", "dependencies", key]));
        let (source, base) = inherited.map_or((own, directory), |inherited| (inherited, &workspace.0));
        let default_features =
            |value: &Value| value.get("default-features").or(value.get("default_features"))?.as_bool();
        Self {
            key: key.into(),
            entry: source.clone(),
            package: source.get("package").and_then(Value::as_str).map(String::from),
            directory: source.get("path").and_then(Value::as_str).map(|path| base.join(path)),
            platform: platform.cloned(),
            optional: own.get("optional").and_then(Value::as_bool).unwrap_or(false),
            default_features: default_features(source) != Some(false) || default_features(own) == Some(true),
            features: [own, source].into_iter().flat_map(|value| strings(value.get("features"))).collect(),
        }
    }
}
