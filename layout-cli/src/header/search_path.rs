//! Where clang looks for headers, and which of those places are the system's.

use std::path::{Path, PathBuf};

use super::platform::Language;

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
        let [both, c, cpp] = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"].map(|name| {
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
        let is_hosts_library =
            |dir: &Path| dir.canonicalize().is_ok_and(|dir| dir == Path::new("/usr/include"));
        let usable = all.filter(move |(_, dir)| is_host || !is_hosts_library(dir));
        usable.map(move |(flag, dir)| (if is_host { flag } else { "-idirafter" }, dir.as_path()))
    }
}

/// A directory with all of one of these sets holds a C library, a part of one, or a kernel's headers.
const SYSTEM_MARKS: [&[&str]; 4] = [
    &["stdio.h", "stdlib.h", "string.h"],
    &["bits/wordsize.h"],
    &["bits/alltypes.h"],
    &["linux/types.h", "asm-generic/errno.h"],
];

/// Turns each `-I` of a C library into `-isystem`, which is how a real build finds it.
pub fn mark_system_directories(args: &mut [String]) {
    let is_system = |dir: &str| {
        SYSTEM_MARKS.iter().any(|marks| marks.iter().all(|mark| Path::new(dir).join(mark).is_file()))
    };
    for index in 0..args.len() {
        let Some(joined) = args[index].strip_prefix("-I") else { continue };
        let dir = if joined.is_empty() { args.get(index + 1).map(String::as_str) } else { Some(joined) };
        if dir.is_some_and(is_system) {
            args[index] = format!("-isystem{joined}");
        }
    }
}
