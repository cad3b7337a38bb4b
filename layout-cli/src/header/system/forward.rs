//! A directory that exists only in memory, and offers clang some of the headers of real ones.

use std::collections::BTreeMap;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use walkdir::WalkDir;

use crate::header::clang::Replacement;
use crate::tool::working_directory;

#[derive(Clone, Default)]
pub struct Forwards {
    pub directory: String,
    /// By their names in `#include`.
    files: BTreeMap<String, Replacement>,
    /// Those that `__has_include` is not to find, until an `#include` insists.
    hidden: BTreeMap<String, Replacement>,
    /// Those that one did insist on.
    pub revealed: Vec<String>,
}

impl Forwards {
    /// `text` is given a header's name and the line that includes the real one, and gives what the
    /// name is to mean, if anything.
    pub fn new(name: &str, sources: &[PathBuf], text: impl Fn(&str, String) -> Option<String>) -> Self {
        // Windows needs a drive, and allows few signs in a name.
        let directory = working_directory().join(format!("({name})")).to_string_lossy().into_owned();
        let mut this = Self { directory, ..Self::default() };
        for source in sources.iter().rev() {
            for entry in WalkDir::new(source).follow_links(true).into_iter().flatten() {
                let name = entry.path().strip_prefix(source).ok().and_then(|name| name.to_str());
                let Some((name, path)) = name.zip(entry.path().to_str()) else { continue };
                // `#include` has no escapes.
                if entry.file_type().is_file() && !path.contains(['"', '\n']) {
                    let name = name.replace('\\', "/");
                    text(&name, format!("#include \"{path}\"\n"))
                        .into_iter()
                        .for_each(|it| this.add(&name, it.into()));
                }
            }
        }
        this
    }

    fn add(&mut self, name: &str, text: Vec<u8>) {
        // clang finds a file in memory only by the very name that it makes: this separator, then the name as written.
        self.files.insert(name.into(), (format!("{}{MAIN_SEPARATOR}{name}", self.directory), text));
    }

    pub fn files(&self) -> impl Iterator<Item = &Replacement> {
        self.files.values()
    }

    /// Puts one of these in place of a real file, which clang would find first.
    pub fn shadow(&mut self, file: &Path, name: &str) {
        if let Some((file, (_, text))) = file.to_str().zip(self.files.get(name).cloned()) {
            self.files.insert(file.into(), (file.into(), text));
        }
    }

    pub fn hide(&mut self, name: &str) {
        self.hidden.extend(self.files.remove_entry(name));
    }

    /// Makes `name` a header, if one is hidden under it or differs only in case. Gives whether it did.
    pub fn supply(&mut self, name: &str) -> bool {
        if let Some(file) = self.hidden.remove(name) {
            self.revealed.push(name.into());
            return self.files.insert(name.into(), file).is_none();
        }
        let other = self.files.iter().find(|(own, _)| own.eq_ignore_ascii_case(name));
        let text = other.filter(|_| !self.files.contains_key(name)).map(|(_, (_, text))| text.clone());
        text.map(|text| self.add(name, text)).is_some()
    }
}
