//! Which C type a Rust type mirrors.

use layout_check::compare::names;
use layout_model::{Catalog, Entry};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::settings::{Action, Job};

pub enum Partner<'a> {
    Found(&'a Entry),
    /// With the cause and the fix.
    Unclear(String),
    /// Another Rust type is the mirror.
    Wrapper,
    None,
}

pub struct Partners<'a> {
    c: &'a Catalog,
    job: &'a Job,
    by_key: FxHashMap<Vec<u8>, Vec<usize>>,
    /// The C types that a Rust type with a `repr` matches, and whether one does with its underscores.
    mirrored: FxHashMap<usize, bool>,
}

/// The C name that the settings give the Rust type with this path.
fn renamed<'a>(path: &str, job: &'a Job) -> Option<&'a str> {
    job.rules.iter().rev().find_map(|rule| match &rule.action {
        Action::Rename(name) if rule.field.is_none() && rule.names_type(path) => Some(name.as_str()),
        _ => None,
    })
}

/// The name to look for in C, given a Rust type's path.
pub fn c_name_of<'a>(path: &'a str, job: &'a Job) -> &'a str {
    renamed(path, job).unwrap_or(bare(path))
}

/// A type's name, without its module or arguments.
fn bare(path: &str) -> &str {
    path.split('<').next().and_then(|path| path.rsplit("::").next()).unwrap_or(path)
}

/// `stat`, for both `stat` and `struct stat`.
fn last_word(name: &str) -> &str {
    name.rsplit(' ').next().unwrap_or(name)
}

/// The keys of the C names that these Rust types could match.
pub fn keys(rust: &Catalog, job: &Job) -> FxHashSet<Vec<u8>> {
    let name =
        |entry: &Entry| names::key(renamed(&entry.path, job).map_or(bare(&entry.name), last_word)).collect();
    rust.entries.iter().map(name).collect()
}

impl<'a> Partners<'a> {
    pub fn new(rust: &Catalog, c: &'a Catalog, job: &'a Job) -> Self {
        let mut this = Self { c, job, by_key: FxHashMap::default(), mirrored: FxHashMap::default() };
        for (index, entry) in c.entries.iter().enumerate() {
            for spelling in all_names(entry).flat_map(|name| names::spellings(name, &job.prefixes)) {
                this.by_key.entry(names::key(spelling).collect()).or_default().push(index);
            }
        }
        for entry in rust.entries.iter().filter(|entry| !lacks_repr(entry)) {
            if let Ok(Some(index)) = this.find(&entry.path, &entry.name) {
                let is_close = this.is_close(entry, index);
                *this.mirrored.entry(index).or_default() |= is_close;
            }
        }
        this
    }

    pub fn of_entry(&self, entry: &Entry) -> Partner<'a> {
        match self.find(&entry.path, &entry.name) {
            // A safe wrapper often shares its name with the real mirror.
            Ok(Some(index)) if lacks_repr(entry) && self.mirrored.contains_key(&index) => Partner::Wrapper,
            // Beside a `timeval`, `__timeval` is some other type.
            Ok(Some(index)) if self.mirrored.get(&index) == Some(&true) && !self.is_close(entry, index) => {
                Partner::None
            }
            Ok(Some(index)) => Partner::Found(&self.c.entries[index]),
            Ok(None) => match renamed(&entry.path, self.job) {
                Some(name) => {
                    Partner::Unclear(format!("it is renamed to `{name}`, which the headers do not have"))
                }
                None => Partner::None,
            },
            Err([a, b]) => Partner::Unclear(format!(
                "it could be `{}` or `{}`; say which with `rename`",
                self.c.entries[a].path, self.c.entries[b].path
            )),
        }
    }

    /// The partner of a type that is known only as part of another.
    pub fn of_name(&self, name: &str) -> Option<&'a Entry> {
        Some(&self.c.entries[self.find(name, name).ok()??])
    }

    /// Whether two partners' names differ in case or underscores.
    pub fn is_loose(&self, rust: &Entry, c: &Entry) -> bool {
        let name = last_word(c_name_of(&rust.path, self.job));
        !all_names(c).flat_map(|name| names::spellings(name, &self.job.prefixes)).any(|it| it == name)
    }

    /// Whether the names match without leaving underscores out.
    fn is_close(&self, entry: &Entry, index: usize) -> bool {
        let name = last_word(c_name_of(&entry.path, self.job));
        let mut spellings =
            all_names(&self.c.entries[index]).flat_map(|name| names::spellings(name, &self.job.prefixes));
        spellings.any(|spelling| spelling.eq_ignore_ascii_case(name))
    }

    fn find(&self, path: &str, name: &str) -> Result<Option<usize>, [usize; 2]> {
        let name = renamed(path, self.job).unwrap_or(bare(name));
        let key: Vec<u8> = names::key(last_word(name)).collect();
        let indices = self.by_key.get(&key).map_or(&[][..], Vec::as_slice);
        if let Some(&index) = indices.iter().find(|&&index| self.c.entries[index].path == name) {
            return Ok(Some(index));
        }
        let named: Vec<(usize, Vec<&str>)> =
            indices.iter().map(|&index| (index, all_names(&self.c.entries[index]).collect())).collect();
        let candidates =
            named.iter().map(|(index, names)| (*index, self.c.entries[*index].path.as_str(), &names[..]));
        names::closest(name, candidates, &self.job.prefixes)
    }
}

fn all_names(entry: &Entry) -> impl Iterator<Item = &str> {
    std::iter::once(&entry.name).chain(&entry.other_names).map(String::as_str)
}

fn lacks_repr(entry: &Entry) -> bool {
    entry.layout.as_ref().is_err_and(|cause| cause.kind.lacks_repr())
}
