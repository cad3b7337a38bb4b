//! Whether a package has the same features on every target.
//!
//! Cargo gives a package each feature that any of its dependents asks for. So the features are the same
//! everywhere if each dependent asks alike everywhere, and is either built everywhere or asks nothing new.

use std::path::PathBuf;

use layout_syntax::Fact;

use super::lock::{Lock, Locked};
use super::options::PORTABLE;
use super::package::Package;

pub struct Features<'a> {
    pub lock: &'a Lock,
    /// The directories of the packages that have been read.
    pub known: Vec<PathBuf>,
    /// The packages that have been looked at. Each counts as right when it is met again, since a wrong
    /// one has ended the search.
    pub visited: Vec<&'a Locked>,
}

impl<'a> Features<'a> {
    pub fn are_portable(&mut self, package: &'a Package) -> Fact<()> {
        match self.lock.all_of(package).try_for_each(|locked| self.check(locked)) {
            Ok(()) => Fact::Known(()),
            Err(cause) => Fact::unknown(cause, format!("ask for the same features on each, or {PORTABLE}")),
        }
    }

    fn check(&mut self, locked: &'a Locked) -> Result<(), String> {
        if self.visited.iter().any(|it| std::ptr::eq(*it, locked)) {
            return Ok(());
        }
        self.visited.push(locked);
        let name = &locked.name;
        let mut dependents = Vec::new();
        for dependent in self.lock.dependents(locked) {
            let manifest = self.lock.manifest(dependent, &self.known).filter(|it| it.names_dependency(name));
            let manifest = manifest.ok_or_else(|| {
                format!(
                    "`{}`, whose manifest cannot be read, may give `{name}` other features",
                    dependent.name
                )
            })?;
            if manifest.varies_features_of(name) {
                let file = manifest.directory.join("Cargo.toml");
                return Err(format!("{} gives `{name}` other features on some targets", file.display()));
            }
            if manifest.features_bear_on(name) {
                self.check(dependent)?;
            }
            dependents.push((dependent, manifest));
        }
        if dependents.len() == 1 {
            return Ok(());
        }
        let (constant, others): (Vec<_>, Vec<_>) =
            dependents.into_iter().partition(|(dependent, manifest)| {
                manifest.depends_everywhere_on(name) && self.is_built_everywhere(dependent, &mut Vec::new())
            });
        let adds_features =
            |own: &Package| !constant.iter().any(|(_, other)| other.asks_no_less_of(name, own));
        match others.iter().find(|(_, manifest)| adds_features(manifest)) {
            Some((dependent, _)) => {
                Err(format!("`{}` gives `{name}` other features on some targets", dependent.name))
            }
            None => Ok(()),
        }
    }

    fn is_built_everywhere(&self, locked: &'a Locked, tried: &mut Vec<&'a Locked>) -> bool {
        if tried.iter().any(|it| std::ptr::eq(*it, locked)) {
            return false;
        }
        tried.push(locked);
        let dependents = self.lock.dependents(locked);
        dependents.is_empty()
            || dependents.into_iter().any(|dependent| {
                let manifest = self.lock.manifest(dependent, &self.known);
                manifest.is_some_and(|it| it.depends_everywhere_on(&locked.name))
                    && self.is_built_everywhere(dependent, tried)
            })
    }
}
