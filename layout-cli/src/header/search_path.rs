//! Where clang looks for headers, and which of those places are the system's.

use std::path::{Path, PathBuf};

use super::platform::Language;
use crate::paths::PathExt;
use crate::tool::INCLUDE_VARIABLES;

/// The directories that the environment gives this machine's C compiler.
pub struct HostPaths {
    both: Vec<PathBuf>,
    c: Vec<PathBuf>,
    cpp: Vec<PathBuf>,
}

impl HostPaths {
    /// Removes the variables, which libclang would put first for every target.
    ///
    /// # Safety
    ///
    /// No C code may be reading the environment.
    pub unsafe fn take_from_environment() -> Self {
        let [both, c, cpp] = INCLUDE_VARIABLES.map(|name| {
            let Some(list) = std::env::var_os(name).filter(|list| !list.is_empty()) else {
                return Vec::new();
            };
            unsafe { std::env::remove_var(name) };
            std::env::split_paths(&list)
                .map(|dir| if dir.as_os_str().is_empty() { ".".into() } else { dir })
                .collect()
        });
        Self { both, c, cpp }
    }

    /// Each directory, after the flag that gives it its place. A foreign target has them last, and
    /// never has this machine's C library.
    pub fn flags(&self, language: Language, is_host: bool) -> impl Iterator<Item = (&'static str, &Path)> {
        let own = if language == Language::Cpp { &self.cpp } else { &self.c };
        let all = self.both.iter().map(|dir| ("-I", dir)).chain(own.iter().map(|dir| ("-isystem", dir)));
        let is_hosts_library = |dir: &Path| dir.real().is_ok_and(|dir| dir == Path::new("/usr/include"));
        let usable = all.filter(move |(_, dir)| is_host || !is_hosts_library(dir));
        usable.map(move |(flag, dir)| (if is_host { flag } else { "-idirafter" }, dir.as_path()))
    }
}

/// A directory with all of one of these sets holds a C library, or a part of one.
const C_LIBRARY_MARKS: [&[&str]; 3] =
    [&["stdio.h", "stdlib.h", "string.h"], &["bits/wordsize.h"], &["bits/alltypes.h"]];
const KERNEL_MARKS: &[&str] = &["linux/types.h", "asm-generic/errno.h"];

fn has_all(dir: &Path, marks: &[&str]) -> bool {
    marks.iter().all(|mark| dir.join(mark).is_file())
}

pub fn holds_c_library(dir: &Path) -> bool {
    C_LIBRARY_MARKS.iter().any(|marks| has_all(dir, marks))
}

/// The directory that the argument at `index` gives, if that is this flag.
fn directory_after<'a>(flag: &str, args: &'a [String], index: usize) -> Option<&'a Path> {
    match args[index].strip_prefix(flag)? {
        "" => args.get(index + 1).map(Path::new),
        joined => Some(Path::new(joined)),
    }
}

fn searched(args: &[String]) -> impl Iterator<Item = &Path> {
    let after = move |flag| (0..args.len()).filter_map(move |index| directory_after(flag, args, index));
    ["-I", "-isystem", "-idirafter"].into_iter().flat_map(after)
}

/// Whether these arguments put a C library on the search path.
pub fn gives_c_library(args: &[String]) -> bool {
    searched(args).any(holds_c_library)
}

pub fn gives_mingw(args: &[String]) -> bool {
    searched(args).any(|dir| has_all(dir, &["_mingw.h"]))
}

/// Turns each `-I` of a C library or a kernel into `-isystem`, which is how a real build finds it.
pub fn mark_system_directories(args: &mut [String]) {
    for index in 0..args.len() {
        let is_system = |dir| holds_c_library(dir) || has_all(dir, KERNEL_MARKS);
        if directory_after("-I", args, index).is_some_and(is_system) {
            args[index].replace_range(.."-I".len(), "-isystem");
        }
    }
}

/// Whether a file, as reports name it, was found in this directory.
pub fn is_inside(file: &str, dir: &Path) -> bool {
    // Those names have no `..`.
    let is_roundabout = dir.iter().any(|part| part == "..");
    let plain = is_roundabout.then(|| dir.real().ok()).flatten();
    [dir.strip_prefix(".").unwrap_or(dir)]
        .into_iter()
        .chain(plain.as_deref())
        .any(|dir| Path::new(file).starts_with(dir))
}
