//! What a package's `Cargo.toml` says.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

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
    features: BTreeSet<&'a str>,
    lacks_defaults: bool,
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
        let is_old = self.manifest.get(&["package", "version"]).is_some_and(|it| it.starts_with("0.2."));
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

    /// Whether it asks for other features of this package on some targets than on others.
    pub fn varies_features_of(&self, package: &str) -> bool {
        let mut all = self.dependencies("dependencies");
        all.retain(|(key, _), entry| entry.package.unwrap_or(key) == package);
        let adds_to = |own: &Entry<'_>, other: &Entry<'_>| {
            !own.features.is_subset(&other.features) || (other.lacks_defaults && !own.lacks_defaults)
        };
        match all.iter().find(|((_, platform), _)| platform.is_none()) {
            Some((_, common)) => all.values().any(|own| adds_to(own, common)),
            None => all.values().any(|own| all.values().any(|other| adds_to(own, other))),
        }
    }

    /// The entries of the tables of this name, by their keys and their platforms.
    fn dependencies(&self, table: &str) -> BTreeMap<(&str, Option<&str>), Entry<'_>> {
        let mut found = BTreeMap::<_, Entry<'_>>::new();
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
                ["features"] => drop(entry.features.insert(value)),
                ["default-features" | "default_features"] => entry.lacks_defaults = value == "false",
                _ => {}
            }
        }
        found
    }
}
