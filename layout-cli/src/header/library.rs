//! Finds and loads libclang, once.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow};
use clang_sys::SharedLibrary;

use super::search_path::HostPaths;
use crate::paths::PathExt;

const OLDEST: u32 = 14;
/// The clang that measured the table of targets.
pub const CURRENT: u32 = 22;

const HOW_TO_INSTALL: &str = "\
install it (Debian and Ubuntu: `apt-get install libclang-dev`, or `libclang-22-dev`; Fedora: \
`dnf install clang-devel`; macOS: `xcode-select --install`; Windows: `winget install LLVM.LLVM`), \
or set LIBCLANG_PATH to the library or its directory";

pub struct Library {
    shared: Arc<SharedLibrary>,
    /// `22.1.8`
    pub version: String,
    pub major: u32,
    /// Where clang's own headers, such as `stddef.h`, are under `include`.
    pub resource_dir: Option<PathBuf>,
    pub host_paths: HostPaths,
}

/// Makes libclang callable on this thread.
pub fn load() -> Result<&'static Library> {
    static LIBRARY: OnceLock<Result<Library, String>> = OnceLock::new();
    let library = LIBRARY.get_or_init(open).as_ref().map_err(|cause| anyhow!("{cause}\n{HOW_TO_INSTALL}"))?;
    clang_sys::set_library(Some(library.shared.clone()));
    Ok(library)
}

fn open() -> Result<Library, String> {
    // Build scripts need it as it is now.
    crate::tool::original_environment();
    let needed = format!("reading C headers needs libclang {OLDEST} or later");
    let chosen = std::env::var_os("LIBCLANG_PATH").map(PathBuf::from);
    let not_found = || match &chosen {
        Some(path) => format!("{needed}, and there is none at LIBCLANG_PATH ({})", path.display()),
        None => format!("{needed}, and none was found"),
    };
    // clang-sys panics on a path with no last component.
    if chosen.as_ref().is_some_and(|path| path.parent().is_some() && path.file_name().is_none()) {
        return Err(not_found());
    }
    // SAFETY: `std::env` has a lock of its own, and the only C code of ours that reads the environment
    // is libclang, which is not loaded yet.
    let host_paths = unsafe {
        // libclang would parse on a thread of its own, with a small stack and no spare one.
        std::env::set_var("LIBCLANG_NOTHREADS", "1");
        HostPaths::take_from_environment()
    };
    let shared = Arc::new(load_shared(chosen.is_some()).map_err(|cause| {
        if cause.contains("could not be opened") { format!("{needed}, but {cause}") } else { not_found() }
    })?);
    let path = shared.path().to_owned();
    if shared.functions.clang_getClangVersion.is_none() {
        return Err(format!("{needed}, and {} is some other library", path.display()));
    }
    clang_sys::set_library(Some(shared.clone()));
    let banner = super::clang::version();
    let (version, major) =
        parse_version(&banner).ok_or(format!("{needed}, and `{banner}` names no version"))?;
    if major < OLDEST {
        return Err(format!("{needed}, and {} is version {version}", path.display()));
    }
    // The first index sets up LLVM's global state, which must not happen on two threads at once.
    drop(super::clang::Index::new());
    super::clang::recover_from_stack_overflow();
    Ok(Library {
        resource_dir: resource_dir(&path, major),
        host_paths,
        shared,
        version: version.to_owned(),
        major,
    })
}

/// clang-sys searches every directory two levels below `/usr/lib`, which takes longer than most
/// checks do. A current libclang in Debian's usual place saves that.
fn load_shared(is_chosen: bool) -> Result<SharedLibrary, String> {
    let is_free = !is_chosen && std::env::var_os("LLVM_CONFIG_PATH").is_none();
    if let Some(dir) = is_free.then(current_debian_dir).flatten() {
        // SAFETY: the variable is clang-sys's only input. `std::env` has a lock of its own, and the
        // only C code of ours that reads the environment is libclang, which is not loaded yet. The
        // variable is left set, as libclang may read the environment from here on.
        unsafe { std::env::set_var("LIBCLANG_PATH", dir) };
    }
    clang_sys::load_manually()
}

fn current_debian_dir() -> Option<PathBuf> {
    let version =
        |entry: std::fs::DirEntry| entry.file_name().to_str()?.strip_prefix("llvm-")?.parse::<u32>().ok();
    let dir = |version| PathBuf::from(format!("/usr/lib/llvm-{version}/lib"));
    let versions = Path::new("/usr/lib").read_dir().ok()?.flatten().filter_map(version);
    versions
        .filter(|&version| version >= CURRENT && dir(version).join("libclang.so.1").is_file())
        .max()
        .map(dir)
}

/// The number in `Debian clang version 22.1.8 (…)`.
fn parse_version(banner: &str) -> Option<(&str, u32)> {
    let rest = banner.split_once("version ")?.1;
    let version = rest.split(|c: char| !c.is_ascii_digit() && c != '.').next()?;
    Some((version, version.split('.').next()?.parse().ok()?))
}

/// libclang guesses this from its own path, wrongly where a distribution has moved it.
fn resource_dir(library: &Path, major: u32) -> Option<PathBuf> {
    let beside = [library.to_owned(), library.real().ok()?].into_iter().flat_map(|library| {
        let dir = library.parent().unwrap_or(Path::new(".")).to_owned();
        [dir.join("clang"), dir.join("../lib/clang")]
    });
    let usual =
        [format!("/usr/lib/llvm-{major}/lib/clang"), "/usr/lib/clang".into(), "/usr/lib64/clang".into()];
    let is_ours = |dir: &PathBuf| {
        let version = dir.file_name().and_then(|name| name.to_str()?.split('.').next()?.parse().ok());
        version == Some(major) && dir.join("include/stddef.h").is_file()
    };
    let parents = beside.chain(usual.map(PathBuf::from)).filter_map(|parent| parent.read_dir().ok());
    parents.flatten().filter_map(|entry| Some(entry.ok()?.path())).find(is_ours)?.real().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_current_clang_is_the_one_that_measured_the_table() {
        assert!(layout_core::Target::MEASURED_WITH.ends_with(&format!("clang {CURRENT}")));
    }

    #[test]
    fn vendors_banners_give_their_versions() {
        assert_eq!(parse_version("Debian clang version 14.0.6-12"), Some(("14.0.6", 14)));
        assert_eq!(parse_version("Apple clang version 17.0.0 (clang-1700.0.13.5)"), Some(("17.0.0", 17)));
        assert_eq!(parse_version("clang version 23.0.0git"), Some(("23.0.0", 23)));
        assert_eq!(parse_version("clang"), None);
    }
}
