//! Whose system headers one parse is given. What the user gives wins.

use std::path::Path;

use layout_core::Target;
use layout_model::SystemHeaders;

use super::platform::{self, option};
use super::search_path;
use super::system::{self, CLibrary};

#[derive(Clone)]
pub enum SystemChoice {
    /// clang's own few headers are all there is.
    None,
    /// clang looks for them by itself, on this machine or under a sysroot.
    Searched(SystemHeaders),
    /// They are in the user's include directories.
    Included(SystemHeaders),
    Found(CLibrary),
}

fn genuine(origin: &str) -> SystemHeaders {
    SystemHeaders { origin: origin.into(), is_substitute: false }
}

impl SystemChoice {
    /// The choice that the user's arguments or this machine's own compiler make, if they make one.
    pub fn given(target: &Target, is_host: bool, sysroot: Option<&Path>, args: &[String]) -> Option<Self> {
        let has = |flags: &[&str]| args.iter().any(|arg| flags.iter().any(|flag| arg.starts_with(flag)));
        let is_msvc = option(target, "target_env") == "msvc";
        Some(if let Some(xwin) = sysroot.and_then(|root| system::in_xwin(root, target)) {
            Self::Found(xwin)
        } else if has(&["--sysroot", "-isysroot"]) {
            Self::Searched(genuine("the given sysroot's headers"))
        } else if is_host {
            CLibrary::of_host(target)
                .map_or_else(|| Self::Searched(genuine("this machine's headers")), Self::Found)
        } else if search_path::gives_c_library(args) {
            let is_substitute = is_msvc && search_path::gives_mingw(args);
            let origin =
                if is_substitute { "the given MinGW headers" } else { "the given C library's headers" };
            Self::Included(SystemHeaders { origin: origin.into(), is_substitute })
        } else if args.iter().any(|arg| matches!(&**arg, "-nostdinc" | "-nostdlibinc" | "-ffreestanding")) {
            Self::None
        } else if is_msvc && cfg!(all(windows, target_env = "msvc")) {
            // Visual Studio has one set of headers for every architecture.
            Self::Searched(genuine("this machine's headers"))
        } else {
            return None;
        })
    }

    pub fn headers(&self) -> Option<&SystemHeaders> {
        match self {
            Self::None => None,
            Self::Searched(headers) | Self::Included(headers) => Some(headers),
            Self::Found(library) => Some(&library.headers),
        }
    }

    /// The flags that go before the user's, which may override them.
    pub fn flags(&self, target: &Target, user_args: &[String]) -> Vec<String> {
        // This machine's headers would compile for a foreign target, and give wrong layouts.
        let no_search = "-nostdlibinc".to_owned();
        match self {
            Self::Searched(_) => Vec::new(),
            Self::Found(library) if library.is_sdk() => library.flags.clone(),
            Self::Found(library) => [&[no_search], &library.flags[..]].concat(),
            _ if platform::is_hosted(target) || user_args.iter().any(|arg| arg.starts_with("-idirafter")) => {
                vec![no_search]
            }
            _ => vec![no_search, "-ffreestanding".into()],
        }
    }
}
