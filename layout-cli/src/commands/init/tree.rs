//! The headers under some directories, as text: which of the crate's names each has, and what it includes.
//!
//! This only ranks headers. clang and the comparison then judge each choice.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use layout_compare::names;
use layout_core::Target;
use rustc_hash::{FxHashMap, FxHashSet};
use walkdir::{DirEntry, WalkDir};

use super::platforms::{Fit, fit};
use crate::header::{holds_c_library, is_c_library_header, is_multiarch};
use crate::limits::INIT_FILE_BYTES;
use crate::paths::PathExt;

const NOT_THE_LIBRARY: &str = "target test tests testsuite example examples benches doc docs fuzz ossfuzz";

#[derive(Default)]
pub struct Tree {
    pub headers: Vec<Header>,
    /// Where clang looks without being told. A package has none.
    searched: Vec<PathBuf>,
    by_file_name: FxHashMap<OsString, Vec<usize>>,
}

pub struct Header {
    pub path: PathBuf,
    /// As the settings are to give it.
    pub name: PathBuf,
    /// Its directory within the package. For an installed header it is empty.
    pub inside: PathBuf,
    /// It lies beside the C library's headers, among those of unrelated libraries.
    pub is_among_strangers: bool,
    /// The [keys](names::key) of the crate's names that it has.
    pub keys: BTreeSet<String>,
    /// What each `#include` names, and whether in quotes.
    includes: Vec<(PathBuf, bool)>,
}

fn without_comments(mut text: &str) -> String {
    let mut code = String::new();
    while let Some((before, after)) = text.split_once('/') {
        code += before;
        text = match after.as_bytes().first() {
            Some(b'*') => after[1..].split_once("*/").map_or("", |(_, rest)| rest),
            Some(b'/') => after.find('\n').map_or("", |end| &after[end..]),
            _ => {
                code.push('/');
                after
            }
        };
    }
    code + text
}

fn include_of(line: &str) -> Option<(PathBuf, bool)> {
    let directive = line.trim_start_matches(['\u{feff}', ' ', '\t']).strip_prefix('#')?;
    let rest = directive.trim_start().strip_prefix("include")?.trim_start();
    let name = rest.strip_prefix(['"', '<'])?.split(['"', '>']).next()?;
    Some((name.into(), rest.starts_with('"')))
}

fn header_files(root: &Path, is_wanted: impl Fn(&DirEntry) -> bool) -> impl Iterator<Item = PathBuf> {
    let walk = WalkDir::new(root).follow_links(true).sort_by_file_name().into_iter();
    let is_header = |entry: &DirEntry| {
        entry.path().lowercase_extension().is_some_and(|it| ["h", "hpp", "hh", "hxx"].contains(&&*it))
            && entry.metadata().is_ok_and(|it| it.is_file() && it.len() <= INIT_FILE_BYTES)
    };
    let entries = walk.filter_entry(move |entry| entry.depth() == 0 || is_wanted(entry)).flatten();
    entries.filter(is_header).map(DirEntry::into_path)
}

impl Tree {
    pub fn of_package(directory: &Path, keys: &FxHashSet<String>) -> Self {
        let root = directory.join(".");
        let is_wanted = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            !name.starts_with('.') && !NOT_THE_LIBRARY.split(' ').any(|own| own == name)
        };
        let mut tree = Self::default();
        for file in header_files(&root, is_wanted) {
            let inside = file.strip_prefix(&root).unwrap_or(&file);
            let path = directory.join(inside);
            tree.add(path.clone(), path, inside.parent().unwrap_or(inside), keys);
        }
        tree
    }

    /// `directories` are those that clang searches.
    pub fn installed(directories: &[PathBuf], keys: &FxHashSet<String>) -> Self {
        let mut tree = Self { searched: directories.into(), ..Self::default() };
        let is_wanted = |entry: &DirEntry| {
            let name = entry.file_name();
            name != "c++" && !is_multiarch(name.as_ref()) && !directories.iter().any(|it| it == entry.path())
        };
        for root in directories {
            let is_shared = holds_c_library(root);
            for file in header_files(root, is_wanted) {
                let name = file.strip_prefix(root).unwrap_or(&file).to_owned();
                let is_among_strangers = is_shared && name.iter().count() == 1;
                tree.add(file, name, "".as_ref(), keys).is_among_strangers = is_among_strangers;
            }
        }
        tree
    }

    fn add(&mut self, path: PathBuf, name: PathBuf, inside: &Path, keys: &FxHashSet<String>) -> &mut Header {
        let code = without_comments(&String::from_utf8_lossy(&std::fs::read(&path).unwrap_or_default()));
        let words = code.split(|sign: char| !sign.is_ascii_alphanumeric() && sign != '_');
        let distinct: FxHashSet<_> = words.filter(|word| !word.is_empty()).collect();
        let keys = distinct.into_iter().map(names::key).filter(|key| keys.contains(key)).collect();
        let includes = code.lines().filter_map(include_of).collect();
        let at = self.headers.len();
        self.by_file_name.entry(path.file_name().unwrap_or_default().into()).or_default().push(at);
        self.headers.push(Header {
            path,
            name,
            inside: inside.into(),
            is_among_strangers: false,
            keys,
            includes,
        });
        &mut self.headers[at]
    }

    pub fn is_package(&self) -> bool {
        self.searched.is_empty()
    }

    /// The headers that one most likely includes on a target, each with the directory that `-I` must give for it.
    pub fn included_by(&self, at: usize, target: &Target) -> impl Iterator<Item = (usize, Option<&Path>)> {
        let from = &self.headers[at].path;
        self.headers[at].includes.iter().filter_map(move |(name, is_quoted)| {
            let namesakes =
                self.by_file_name.get(name.file_name()?)?.iter().map(|&at| (at, &self.headers[at]));
            let beside = is_quoted.then(|| from.with_file_name(name));
            let places = beside.into_iter().chain(self.searched.iter().map(|directory| directory.join(name)));
            if let Some(file) = places.flat_map(|place| place.real()).next() {
                let mut same = namesakes.filter(|(_, it)| it.path.real().is_ok_and(|it| it == file));
                return Some((same.next()?.0, None));
            }
            let directory = |at: usize| self.headers[at].path.ancestors().nth(name.iter().count());
            let may_be_meant = |&(at, header): &(usize, &Header)| {
                header.path.ends_with(name)
                    && fit(&header.inside, target) != Fit::Foreign
                    // A package's own `stdint.h` is for some old compiler.
                    && !is_c_library_header(&name.to_string_lossy())
                    && (self.is_package() || directory(at).is_some_and(|it| from.starts_with(it)))
            };
            let shared = |path: &Path| path.iter().zip(from).take_while(|(one, other)| one == other).count();
            let rank = |(_, it): &(usize, &Header)| {
                (Reverse(fit(&it.inside, target)), Reverse(shared(&it.path)), it.path.iter().count())
            };
            let (at, _) = namesakes.filter(may_be_meant).min_by_key(rank)?;
            Some((at, directory(at)))
        })
    }

    /// The directories that these headers need with `-I`.
    pub fn directories_for(&self, headers: &[PathBuf], target: &Target) -> Vec<PathBuf> {
        let is_meant = |header: &Header, name: &PathBuf| {
            header.name == *name
                || name.real().is_ok_and(|name| header.path.real().is_ok_and(|it| it == name))
        };
        let find = |name: &PathBuf| {
            self.by_file_name
                .get(name.file_name()?)?
                .iter()
                .copied()
                .find(|&at| is_meant(&self.headers[at], name))
        };
        let mut pending: Vec<_> = headers.iter().filter_map(find).collect();
        let mut reached: FxHashSet<_> = pending.iter().copied().collect();
        let mut directories = Vec::new();
        while let Some(at) = pending.pop() {
            for (next, directory) in self.included_by(at, target) {
                pending.extend(reached.insert(next).then_some(next));
                let directory = directory.map(|it| if it == Path::new("") { Path::new(".") } else { it });
                directories.extend(directory.map(PathBuf::from).filter(|it| !directories.contains(it)));
            }
        }
        directories
    }
}
