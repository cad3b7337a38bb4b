//! What a package's `Cargo.toml` says.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use layout_model::collections::{Map, Set};
use layout_syntax::{BuildScript, Edition, Fact, read_text};

use super::toml::Toml;

pub struct Package {
    pub directory: PathBuf,
    manifest: Toml,
    script: OnceCell<BuildScript>,
}

/// One entry of a table of dependencies.
#[derive(Default)]
struct Entry<'a> {
    /// Where it is not the entry's key.
    package: Option<&'a str>,
    path: Option<&'a str>,
    features: Set<&'a str>,
    lacks_defaults: bool,
    is_optional: bool,
}

impl Entry<'_> {
    fn adds_to(&self, other: &Self) -> bool {
        self.features.iter().any(|feature| !other.features.contains(feature))
            || (other.lacks_defaults && !self.lacks_defaults)
    }
}

/// An entry's key, and its platform.
type Key<'a> = (&'a str, Option<&'a str>);

/// The members, `path` dependencies and patches of the manifest in a directory.
pub fn directories_named_in(directory: &Path) -> Vec<PathBuf> {
    let Some(manifest) = manifest_in(directory) else { return Vec::new() };
    let is_directory = |keys: &[&str]| matches!(keys, ["workspace", "members"] | [_, _, .., "path"]);
    manifest.entries().filter(|(keys, _)| is_directory(keys)).map(|(_, path)| directory.join(path)).collect()
}

fn manifest_in(directory: &Path) -> Option<Toml> {
    Toml::parse(&read_text(&directory.join("Cargo.toml")).ok()?)
}

impl Package {
    /// `None` unless the directory has a package's manifest.
    pub fn read(directory: &Path) -> Option<Self> {
        let manifest = manifest_in(directory).filter(|it| it.get(&["package", "name"]).is_some())?;
        Some(Self {
            directory: std::path::absolute(directory.join(".")).ok()?,
            manifest,
            script: OnceCell::new(),
        })
    }

    pub fn name(&self) -> Option<&str> {
        self.manifest.get(&["package", "name"])
    }

    /// `None` where it is the workspace's.
    pub fn version(&self) -> Option<&str> {
        self.manifest.get(&["package", "version"])
    }

    /// The name that rustc gives its library.
    pub fn library(&self) -> Option<String> {
        Some(self.manifest.get(&["lib", "name"]).or(self.name())?.replace('-', "_"))
    }

    pub fn holds_procedural_macros(&self) -> bool {
        let is = |key, value| self.manifest.get(&["lib", key]) == Some(value);
        is("proc-macro", "true") || is("proc_macro", "true") || is("crate-type", "proc-macro")
    }

    pub fn edition(&self) -> Edition {
        let of_workspace = |directory: &Path| {
            manifest_in(directory)?.get(&["workspace", "package", "edition"]).map(Edition::of_year)
        };
        let own = self.manifest.get(&["lib", "edition"]).or(self.manifest.get(&["package", "edition"]));
        match (own, self.manifest.get(&["package", "edition", "workspace"])) {
            (Some(year), _) => Edition::of_year(year),
            // That is cargo's own default.
            (None, None) => Edition::Rust2015,
            (None, Some(_)) => {
                let start = self.directory.join(self.manifest.get(&["package", "workspace"]).unwrap_or("."));
                start.ancestors().find_map(of_workspace).unwrap_or(Edition::Unknown)
            }
        }
    }

    /// Whether it is cargo's copy of a published package, which nobody edits.
    pub fn is_published(&self) -> bool {
        [".cargo-ok", ".cargo-checksum.json"].iter().any(|mark| self.directory.join(mark).exists())
    }

    pub fn is_libc(&self) -> bool {
        let is_old = self.version().is_some_and(|it| it.starts_with("0.2."));
        self.name() == Some("libc") && is_old && self.is_published()
    }

    /// Its build script, given that it has one.
    pub fn script(&self, has_feature: &dyn Fn(&str) -> Fact<bool>) -> &BuildScript {
        self.script.get_or_init(|| {
            let file = self.manifest.get(&["package", "build"]).filter(|file| *file != "true");
            let helpers = self.dependencies("build-dependencies").into_iter();
            let helpers = helpers.map(|((key, _), entry)| entry.package.unwrap_or(key).into());
            BuildScript::read(
                &self.directory.join(file.unwrap_or("build.rs")),
                helpers.collect(),
                has_feature,
            )
        })
    }

    /// Whether code may know one of its dependencies by this name.
    pub fn may_depend_on(&self, name: &str) -> bool {
        self.dependencies("dependencies").keys().any(|(key, _)| key.replace('-', "_") == name)
    }

    /// The directories of the dependencies that it gives by `path`.
    pub fn local_dependencies(&self) -> Vec<PathBuf> {
        let all = ["dependencies", "dev-dependencies"].map(|kind| self.dependencies(kind).into_values());
        all.into_iter().flatten().filter_map(|entry| Some(self.directory.join(entry.path?))).collect()
    }

    /// Its entries for a package, build dependencies aside: those are the same whatever the target.
    fn entries_for(&self, package: &str) -> Vec<(Key<'_>, Entry<'_>)> {
        let all = ["dependencies", "dev-dependencies"].into_iter().flat_map(|kind| self.dependencies(kind));
        all.filter(|((key, _), entry)| entry.package.unwrap_or(key) == package).collect()
    }

    /// It may not, where its workspace gives the package another name.
    pub fn names_dependency(&self, package: &str) -> bool {
        let mut helpers = self.dependencies("build-dependencies").into_iter();
        !self.entries_for(package).is_empty()
            || helpers.any(|((key, _), entry)| entry.package.unwrap_or(key) == package)
    }

    pub fn depends_everywhere_on(&self, package: &str) -> bool {
        self.entries_for(package).iter().any(|((_, platform), _)| platform.is_none())
    }

    /// Whether it asks for other features of this package on some targets than on others.
    pub fn varies_features_of(&self, package: &str) -> bool {
        let all = self.entries_for(package);
        let (common, special): (Vec<_>, Vec<_>) =
            all.iter().partition(|((_, platform), _)| platform.is_none());
        let adds_to = |others: &[&(Key<'_>, Entry<'_>)]| {
            special.iter().any(|(_, own)| others.iter().any(|(_, other)| own.adds_to(other)))
        };
        adds_to(common.get(..1).unwrap_or(&special))
    }

    /// Whether its own features decide if it has this dependency, or what it asks of it.
    pub fn features_bear_on(&self, package: &str) -> bool {
        self.entries_for(package)
            .iter()
            .any(|((key, _), entry)| entry.is_optional || self.passes_features_to(key))
    }

    fn passes_features_to(&self, key: &str) -> bool {
        let is_for_it =
            |value: &str| value.split_once('/').is_some_and(|(own, _)| own.trim_end_matches('?') == key);
        self.manifest.entries().any(|(keys, value)| keys.first() == Some(&"features") && is_for_it(value))
    }

    /// Whether it always asks of a package all that `other` may.
    pub fn asks_no_less_of(&self, package: &str, other: &Self) -> bool {
        let mut own = self.entries_for(package);
        own.retain(|((_, platform), entry)| platform.is_none() && !entry.is_optional);
        other.entries_for(package).iter().all(|((key, _), theirs)| {
            !other.passes_features_to(key) && own.iter().any(|(_, own)| !theirs.adds_to(own))
        })
    }

    /// The entries of the tables of this name, by their keys and their platforms.
    fn dependencies(&self, table: &str) -> Map<Key<'_>, Entry<'_>> {
        let mut found = Map::<_, Entry<'_>>::default();
        for (keys, value) in self.manifest.entries() {
            let (platform, keys) = match keys[..] {
                ["target", platform, ref rest @ ..] => (Some(platform), rest),
                ref keys => (None, keys),
            };
            let [own, key, ref rest @ ..] = *keys else { continue };
            if own.replace('_', "-") != table {
                continue;
            }
            let entry = found.entry((key, platform)).or_default();
            match rest {
                ["package"] => entry.package = Some(value),
                ["path"] => entry.path = Some(value),
                ["optional"] => entry.is_optional = value == "true",
                // What the workspace asks for is the same in each entry that takes it.
                ["workspace"] => drop(entry.features.insert("(the workspace's)")),
                ["features"] => drop(entry.features.insert(value)),
                ["default-features" | "default_features"] => entry.lacks_defaults = value == "false",
                _ => {}
            }
        }
        found
    }
}
