//! What to do about a header that clang cannot find.

use layout_core::Target;
use layout_model::SystemHeaders;

use super::{apple, debian, is_c_library_header, zig};
use crate::header::library::Library;
use crate::header::platform::Language;

/// Headers that come with clang, not with a C library.
const BUILTIN: [&str; 7] =
    ["stddef.h", "stdint.h", "stdarg.h", "stdbool.h", "stdalign.h", "limits.h", "float.h"];

pub struct Missing<'a> {
    pub header: &'a str,
    pub target: &'static Target,
    pub language: Language,
    pub library: &'a Library,
    /// Those that were searched.
    pub system: Option<&'a SystemHeaders>,
}

impl Missing<'_> {
    pub fn advice(&self) -> String {
        let Self { header, target, .. } = *self;
        if BUILTIN.contains(&header) && self.library.resource_dir.is_none() {
            let major = self.library.major;
            return format!(
                "clang's own headers are not installed; on Debian they are in `libclang-common-{major}-dev`"
            );
        }
        match self.system {
            _ if self.language == Language::Cpp && !header.contains(['.', '/']) => {
                format!("give the C++ library's headers for {target} with `--sysroot` or `-I`")
            }
            _ if !is_c_library_header(header) => {
                format!("give the directory of `{header}` with `-I`, or name its library with `--pkg-config`")
            }
            Some(SystemHeaders { origin, .. }) => format!(
                "`{header}` is not among {origin}; if {target} has it, give its directory with `-I`, or \
                 the right `--sysroot`"
            ),
            None => format!("this machine has no system headers for {target}; {}", how_to_install(target)),
        }
    }
}

/// The one command that gives this machine system headers for the target.
fn how_to_install(target: &Target) -> String {
    const BY_HAND: &str = "give them with `--sysroot` or `-I`";
    let package =
        debian::package(target.triple()).filter(|_| std::path::Path::new("/etc/debian_version").exists());
    let command = match (package, zig::bundled(target), apple::sdk_name(target)) {
        (Some(package), ..) => format!("apt-get install {}", package.name),
        (_, Err(cause), _) => return format!("{cause}; {BY_HAND}"),
        (.., Some("MacOSX")) if cfg!(target_os = "macos") => "xcode-select --install".into(),
        _ if zig::triple(target).is_some() => {
            return format!("zig has them: run `pipx install ziglang`, or {BY_HAND}");
        }
        (.., Some(name)) => return format!("set SDKROOT to Xcode's {name} SDK, or {BY_HAND}"),
        _ => return BY_HAND.into(),
    };
    format!("run `{command}`, or {BY_HAND}")
}
