//! Microsoft's headers, by `INCLUDE` or in a directory that xwin made.

use std::path::{Path, PathBuf};

use layout_core::Target;

use super::CLibrary;
use crate::header::platform::option;

/// What `xwin splat` writes.
const XWIN_PARTS: [&str; 5] =
    ["crt/include", "sdk/include/ucrt", "sdk/include/um", "sdk/include/shared", "sdk/include/winrt"];

pub fn installed(target: &Target) -> Option<CLibrary> {
    let from_variable = || {
        // It has Windows's separator on any machine, and other compilers use the name too.
        let list = std::env::var("INCLUDE").ok()?;
        library(target, list.split(';').filter(|dir| !dir.is_empty()).map(PathBuf::from), "from `INCLUDE`")
    };
    let variable = |name| std::env::var_os(name).map(PathBuf::from);
    let at_home = |path| Some(std::env::home_dir()?.join(path));
    let roots = [
        variable("XWIN_CACHE_DIR").map(|cache| cache.join("xwin")),
        Some(".xwin-cache/splat".into()),
        at_home(".xwin"),
        variable("XDG_CACHE_HOME").map(|cache| cache.join("cargo-xwin/xwin")),
        at_home(".cache/cargo-xwin/xwin"),
        at_home("Library/Caches/cargo-xwin/xwin"),
    ];
    from_variable().or_else(|| roots.iter().flatten().find_map(|root| in_xwin(root, target)))
}

pub fn in_xwin(root: &Path, target: &Target) -> Option<CLibrary> {
    library(target, XWIN_PARTS.iter().map(|part| root.join(part)), "from xwin")
}

fn library(target: &Target, directories: impl Iterator<Item = PathBuf>, how: &str) -> Option<CLibrary> {
    if option(target, "target_env") != "msvc" {
        return None;
    }
    let directories: Vec<_> = directories.filter_map(|dir| std::path::absolute(dir).ok()).collect();
    let has = |header| directories.iter().any(|dir| dir.join(header).is_file());
    // MinGW has a `vcruntime.h` too.
    let is_microsofts = (has("vcruntime.h") || has("stdio.h")) && !has("_mingw.h") && !has("features.h");
    is_microsofts.then(|| CLibrary::new(format!("Microsoft's headers {how}"), directories))
}
