//! The C library's headers that this machine has for a target.

mod advice;
mod apple;
mod debian;
mod forward;
mod microsoft;
mod names;
mod substitute;
mod zig;

use std::path::{Path, PathBuf};

use layout_core::Target;
use layout_model::SystemHeaders;

pub use self::advice::Missing;
pub use self::forward::Forwards;
pub use self::microsoft::in_xwin;
pub use self::names::{is_c_library_file, is_c_library_header, is_multiarch};
pub use self::substitute::holders;
use super::options::{BINDGEN_VARIABLE, variable_for};
use super::platform::option;
use super::search_path::is_inside;

#[derive(Clone)]
pub struct CLibrary {
    pub headers: SystemHeaders,
    /// In the order of search.
    pub directories: Vec<PathBuf>,
    /// clang's other arguments for it.
    pub flags: Vec<String>,
    kind: LibraryKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum LibraryKind {
    /// The directories are searched after clang's own headers.
    Plain,
    /// The flags name an SDK, whose directories clang knows.
    Sdk,
    /// MinGW's, which are adapted to stand in for Microsoft's.
    Adapted,
}

impl CLibrary {
    pub(super) fn new(origin: String, directories: Vec<PathBuf>) -> Self {
        let headers = SystemHeaders { origin, is_substitute: false };
        Self { headers, directories, flags: Vec::new(), kind: LibraryKind::Plain }
    }

    /// The platform's own if this machine has it, then Debian's, then zig's. `is_runtime_chosen` is
    /// whether the user says which of Windows's C runtimes is meant.
    pub fn find(target: &Target, is_runtime_chosen: bool) -> Option<Self> {
        let own = apple::sdk(target).or_else(|| microsoft::installed(target));
        own.or_else(|| {
            let mut found = debian::installed(target).or_else(|| zig::bundled(target).ok().flatten())?;
            if option(target, "target_os") == "windows" {
                // MinGW's headers serve both runtimes, and default to the one that their packager chose.
                let is_universal =
                    option(target, "target_env") == "msvc" || option(target, "target_abi") == "llvm";
                let version = if is_universal { "0xE00" } else { "0x700" };
                found.flags.retain(|flag| !flag.starts_with("-D__MSVCRT_VERSION__"));
                found.flags.extend((!is_runtime_chosen).then(|| format!("-D__MSVCRT_VERSION__={version}")));
            }
            found.headers.is_substitute = is_substitute(target);
            if option(target, "target_env") == "msvc" {
                found.kind = LibraryKind::Adapted;
            }
            Some(found)
        })
    }

    /// The platform's SDK, which clang does not find by itself even on that platform.
    pub fn of_host(target: &Target) -> Option<Self> {
        apple::sdk(target)
    }

    pub fn is_sdk(&self) -> bool {
        self.kind == LibraryKind::Sdk
    }

    pub fn holds(&self, file: &str) -> bool {
        self.directories.iter().any(|dir| is_inside(file, dir))
    }

    /// The files through which alone it is included, if it needs such.
    pub fn forwards(&self, resource_dir: Option<&Path>) -> Option<Forwards> {
        (self.kind == LibraryKind::Adapted)
            .then(|| substitute::for_microsoft(&self.directories, resource_dir))
    }
}

/// The variable that gives bindgen a foreign target's system headers, unless the user has set it.
pub fn bindgen_variable(target: &Target) -> Option<(String, String)> {
    if crate::targets::host().is_ok_and(|host| host == target)
        || variable_for(BINDGEN_VARIABLE, target).is_some()
    {
        return None;
    }
    // An adapted library exists only in our own libclang's memory.
    let found = CLibrary::find(target, false).filter(|found| found.kind != LibraryKind::Adapted)?;
    let directories = found.directories.iter().filter(|_| !found.is_sdk());
    let searched = directories.flat_map(|directory| ["-isystem".into(), directory.to_string_lossy()]);
    let words: Vec<_> = found.flags.iter().map(Into::into).chain(searched).collect();
    let own = shlex::try_join(words.iter().map(AsRef::as_ref)).ok()?;
    // bindgen reads the target's variable in place of the general one, whose directories must come first.
    let general = std::env::var(BINDGEN_VARIABLE).unwrap_or_default();
    Some((format!("{BINDGEN_VARIABLE}_{}", target.triple().replace('-', "_")), format!("{general} {own}")))
}

/// Whether Debian's and zig's headers for the target may not be those that it is built with.
fn is_substitute(target: &Target) -> bool {
    let is_firmware = option(target, "target_os") == "none" && option(target, "target_arch") != "avr";
    // Both have wasi-libc as it is built for the first preview.
    is_firmware || matches!(option(target, "target_env"), "msvc" | "p2" | "p3")
}
