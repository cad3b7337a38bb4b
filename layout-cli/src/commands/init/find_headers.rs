//! Guesses which of a package's headers its Rust mirrors, from the words in both.
//!
//! A wrong guess passes nothing: the check that follows lists what has no partner.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use crate::header::{HeaderOptions, is_c_library_header};
use crate::limits::{INIT_FILE_BYTES, INIT_TRIALS};

const NOT_THE_LIBRARY: [&str; 7] = ["target", "test", "tests", "examples", "benches", "doc", "docs"];
const PUBLIC: [&str; 4] = ["include", "inc", "api", "public"];
const PRIVATE: [&str; 2] = ["internal", "private"];

/// A package's headers.
pub struct Tree {
    headers: Vec<Header>,
    by_file_name: BTreeMap<OsString, Vec<usize>>,
}

struct Header {
    path: PathBuf,
    is_public: bool,
    /// Those of Rust's names that it has.
    names: BTreeSet<String>,
    /// What each `#include` names, and whether in quotes.
    includes: Vec<(String, bool)>,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|char: char| !char.is_alphanumeric() && char != '_').filter(|word| !word.is_empty())
}

fn text_of(entry: &DirEntry) -> Option<String> {
    entry.path().metadata().ok().filter(|it| it.is_file() && it.len() <= INIT_FILE_BYTES)?;
    Some(String::from_utf8_lossy(&std::fs::read(entry.path()).ok()?).into_owned())
}

/// The types that Rust source declares, and the functions that cross to C.
fn rust_names(text: &str) -> impl Iterator<Item = &str> {
    let code = text.lines().filter(|line| !line.trim_start().starts_with("//"));
    code.flat_map(|line| {
        let is_foreign = line.contains("extern") || !line.contains(['{', '&']);
        let declares =
            move |word| matches!(word, "struct" | "union" | "enum") || (word == "fn" && is_foreign);
        words(line).zip(words(line).skip(1)).filter(move |(word, _)| declares(word)).map(|(_, name)| name)
    })
}

/// The words of C that stand where a declaration has its name, as those in comments seldom do.
fn c_names(text: &str) -> impl Iterator<Item = &str> {
    text.split(['(', ')', '{', ';']).filter_map(|before| words(before.trim_end().lines().last()?).last())
}

fn include_of(line: &str) -> Option<(String, bool)> {
    let rest = line
        .trim_start_matches(['\u{feff}', ' ', '\t'])
        .strip_prefix('#')?
        .trim_start()
        .strip_prefix("include")?
        .trim_start();
    let name = rest.strip_prefix(['"', '<'])?.split(['"', '>']).next()?;
    Some((name.into(), rest.starts_with('"')))
}

impl Tree {
    pub fn read(directory: &Path) -> Self {
        let root = directory.join(".");
        let is_wanted = |entry: &DirEntry| {
            let name = entry.file_name().to_string_lossy();
            entry.depth() == 0
                || !(name.starts_with('.') || name == "build.rs" || NOT_THE_LIBRARY.contains(&&*name))
        };
        let walk = WalkDir::new(&root).follow_links(true).sort_by_file_name();
        let files: Vec<_> = walk.into_iter().filter_entry(is_wanted).flatten().collect();
        let with_extension = |wanted: &'static [&str]| {
            let has = move |entry: &&DirEntry| {
                entry.path().extension().is_some_and(|it| wanted.iter().any(|own| it == *own))
            };
            files.iter().filter(has).filter_map(|entry| Some((entry.path(), text_of(entry)?)))
        };
        let mut rust = BTreeSet::new();
        with_extension(&["rs"]).for_each(|(_, text)| rust.extend(rust_names(&text).map(String::from)));
        let mut tree = Self { headers: Vec::new(), by_file_name: BTreeMap::new() };
        for (path, text) in with_extension(&["h", "hpp", "hh", "hxx"]) {
            let inside = path.strip_prefix(&root).unwrap_or(path);
            let is_under = |names: &[&str]| inside.iter().any(|part| names.iter().any(|it| part == *it));
            tree.by_file_name
                .entry(path.file_name().unwrap_or_default().into())
                .or_default()
                .push(tree.headers.len());
            tree.headers.push(Header {
                path: directory.join(inside),
                is_public: (is_under(&PUBLIC) || inside.iter().count() == 1) && !is_under(&PRIVATE),
                names: c_names(&text).filter(|name| rust.contains(*name)).map(String::from).collect(),
                includes: text.lines().filter_map(include_of).collect(),
            });
        }
        tree
    }

    /// The header that an `#include` in `from` most likely means, and the directory that `-I` must give for it.
    fn resolve(&self, from: &Path, (name, is_quoted): &(String, bool)) -> Option<(usize, Option<&Path>)> {
        let name = Path::new(name);
        let mut namesakes =
            self.by_file_name.get(name.file_name()?)?.iter().map(|&at| (at, &*self.headers[at].path));
        let beside = from.with_file_name(name).canonicalize().ok().filter(|_| *is_quoted);
        if let Some(beside) = beside {
            return namesakes
                .find(|(_, path)| path.canonicalize().is_ok_and(|it| it == beside))
                .map(|(at, _)| (at, None));
        }
        // A package's own `stdint.h` is for some old compiler.
        let fitting = namesakes
            .filter(|(_, path)| path.ends_with(name) && !is_c_library_header(&name.to_string_lossy()));
        let shared = |path: &Path| path.iter().zip(from).take_while(|(one, other)| one == other).count();
        let (at, path) = fitting.min_by_key(|(_, path)| (Reverse(shared(path)), path.iter().count()))?;
        Some((at, path.ancestors().nth(name.iter().count())))
    }

    /// These headers with all that they include, and the directories that this takes.
    fn closure(&self, mut pending: Vec<usize>) -> (BTreeSet<usize>, Vec<&Path>) {
        let mut reached = BTreeSet::new();
        let mut directories = Vec::new();
        while let Some(at) = pending.pop() {
            let header = &self.headers[at];
            let includes = if reached.insert(at) { &header.includes[..] } else { &[] };
            for (next, directory) in includes.iter().filter_map(|include| self.resolve(&header.path, include))
            {
                pending.push(next);
                directories.extend(directory.filter(|it| !directories.contains(it)));
            }
        }
        (reached, directories)
    }

    /// The package's directories that these headers need, unless the user says where headers are.
    pub fn directories_for(&self, headers: &[PathBuf], given: &HeaderOptions) -> Vec<PathBuf> {
        if !given.include.is_empty() || !given.pkg_config.is_empty() {
            return Vec::new();
        }
        let wanted: Vec<_> = headers.iter().flat_map(|header| header.canonicalize()).collect();
        let is_wanted =
            |&at: &usize| self.headers[at].path.canonicalize().is_ok_and(|it| wanted.contains(&it));
        let (_, directories) = self.closure((0..self.headers.len()).filter(is_wanted).collect());
        directories
            .into_iter()
            .map(|dir| if dir == Path::new("") { ".".into() } else { dir.into() })
            .collect()
    }

    /// Few headers that between them have the most of Rust's names. If none `compiles`, the likeliest.
    pub fn headers_to_check(&self, compiles: impl Fn(&[PathBuf]) -> bool) -> Vec<PathBuf> {
        let reach = |(at, header)| {
            let (reached, _) = self.closure(vec![at]);
            let names: BTreeSet<_> = reached.iter().flat_map(|&at| &self.headers[at].names).collect();
            (header, names, reached.len())
        };
        let mut candidates: Vec<(&Header, _, _)> = self.headers.iter().enumerate().map(reach).collect();
        // Private headers define what the library's users are meant to see as opaque.
        let most = candidates.iter().map(|(_, names, _)| names.len()).max().unwrap_or(0);
        let public: BTreeSet<_> =
            candidates.iter().filter(|(it, ..)| it.is_public).flat_map(|(_, names, _)| names).collect();
        if 2 * public.len() > most {
            candidates.retain(|(header, ..)| header.is_public);
        }
        let mut chosen = Vec::new();
        let mut likeliest = None;
        for _ in 0..INIT_TRIALS {
            candidates.retain(|(_, names, _)| !names.is_empty());
            let rank = |&at: &usize| (Reverse(candidates[at].1.len()), candidates[at].2);
            let Some(best) = (0..candidates.len()).min_by_key(rank) else { break };
            let (header, names, _) = candidates.remove(best);
            likeliest.get_or_insert(&header.path);
            chosen.push(header.path.clone());
            if compiles(&chosen) {
                candidates.iter_mut().for_each(|(_, rest, _)| rest.retain(|name| !names.contains(name)));
            } else {
                chosen.pop();
            }
        }
        if chosen.is_empty() { likeliest.into_iter().cloned().collect() } else { chosen }
    }
}
