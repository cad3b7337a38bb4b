//! `Cargo.lock`, which says who depends on a package on any target, and where those packages are.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use layout_syntax::read_text;

use super::package::Package;

pub struct Lock {
    directory: PathBuf,
    pub packages: Vec<Locked>,
    /// The packages that are given by `path`, as far as the workspace's manifest leads to them.
    local: OnceCell<Vec<Package>>,
}

#[derive(Default)]
pub struct Locked {
    pub name: String,
    version: String,
    is_local: bool,
    /// Each is a name, and a version too where the name has several.
    dependencies: Vec<String>,
    manifest: OnceCell<Option<Package>>,
}

impl Lock {
    /// The first lock file in these directories that has `package`.
    pub fn find<'p>(directories: impl Iterator<Item = &'p Path>, package: &Package) -> Option<Self> {
        directories.filter_map(Self::read).find(|lock| lock.all_of(package).next().is_some())
    }

    /// Cargo alone writes the file, with one value on a line.
    fn read(directory: &Path) -> Option<Self> {
        let text = read_text(&directory.join("Cargo.lock")).ok()?;
        let mut packages = Vec::new();
        for table in text.split("[[package]]").skip(1) {
            let mut locked = Locked { is_local: true, ..Locked::default() };
            for line in table.lines().take_while(|line| !line.starts_with('[')) {
                let Some((key, value)) = line.split_once('"') else { continue };
                let value = value.trim_end_matches([',', '"']).to_owned();
                match key {
                    "name = " => locked.name = value,
                    "version = " => locked.version = value,
                    "source = " => locked.is_local = false,
                    " " => locked.dependencies.push(value),
                    _ => {}
                }
            }
            packages.push(locked);
        }
        Some(Self { directory: directory.into(), packages, local: OnceCell::new() })
    }

    /// The entries that may be this package: several if its version is the workspace's.
    pub fn all_of(&self, package: &Package) -> impl Iterator<Item = &Locked> {
        self.packages.iter().filter(|locked| locked.may_be(package))
    }

    pub fn dependents(&self, of: &Locked) -> Vec<&Locked> {
        let is_it = |entry: &String| {
            entry.strip_prefix(&of.name).is_some_and(|rest| {
                rest.is_empty() || (rest.starts_with(' ') && rest.split(' ').nth(1) == Some(&of.version))
            })
        };
        self.packages.iter().filter(|locked| locked.dependencies.iter().any(is_it)).collect()
    }

    /// `None` if it is not on this machine. `known` has the directories of the packages read so far.
    pub fn manifest<'l>(&'l self, locked: &'l Locked, known: &[PathBuf]) -> Option<&'l Package> {
        if locked.is_local {
            let local = self.local.get_or_init(|| local_packages(&self.directory, known));
            return local.iter().find(|package| locked.may_be(package));
        }
        let find = || {
            let with_version = format!("{}-{}", locked.name, locked.version);
            let home = std::env::var_os("CARGO_HOME").map(PathBuf::from);
            let home = home.or_else(|| Some(std::env::home_dir()?.join(".cargo")));
            let registries = home.iter().flat_map(|home| subdirectories(&home.join("registry/src")));
            // A vendored package is beside the others, and its directory may have no version.
            let beside = known.iter().filter_map(|directory| Some(directory.parent()?.to_owned()));
            let guesses =
                registries.chain(beside).flat_map(|it| [it.join(&with_version), it.join(&locked.name)]);
            known
                .iter()
                .cloned()
                .chain(guesses)
                .filter_map(|it| Package::read(&it))
                .find(|it| locked.may_be(it))
        };
        locked.manifest.get_or_init(find).as_ref()
    }
}

impl Locked {
    fn may_be(&self, package: &Package) -> bool {
        package.name() == Some(&self.name) && package.version().is_none_or(|own| own == self.version)
    }
}

fn subdirectories(directory: &Path) -> Vec<PathBuf> {
    std::fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

/// The packages in these directories, and those that their manifests lead to.
fn local_packages(root: &Path, known: &[PathBuf]) -> Vec<Package> {
    let mut to_read = [known, &[root.into()]].concat();
    let mut seen = Vec::new();
    let mut found = Vec::new();
    while let Some(directory) = to_read.pop() {
        // Of the globs in `members`, only a last `*` is followed.
        if directory.file_name().is_some_and(|name| name.to_string_lossy().contains('*')) {
            to_read.extend(subdirectories(&directory.with_file_name("")));
        } else if let Some(real) = directory.canonicalize().ok().filter(|real| !seen.contains(real)) {
            to_read.extend(super::package::directories_named_in(&real));
            found.extend(Package::read(&real));
            seen.push(real);
        }
    }
    found
}
