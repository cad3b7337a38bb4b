//! What a real build for a target is like: its language, its compiler and its system's version.

use std::path::PathBuf;

use layout_core::Target;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    C,
    Cpp,
}

/// `.H` is left to C: on a file system that ignores case, it is `.h`.
pub const CPP_EXTENSIONS: [&str; 8] = ["hpp", "hh", "hxx", "h++", "cpp", "cc", "cxx", "c++"];

impl Language {
    /// What the last `-x` says, or else C++ if any header has its extension.
    pub fn of(headers: &[PathBuf], clang_args: &[String]) -> Self {
        let chosen = clang_args.iter().enumerate().rev().find_map(|(index, arg)| {
            match arg
                .strip_prefix("-x")
                .or(arg.strip_prefix("--language").map(|it| it.trim_start_matches('=')))?
            {
                "" => clang_args.get(index + 1).map(String::as_str),
                joined => Some(joined),
            }
        });
        let mut extensions = headers.iter().filter_map(|header| header.extension()?.to_str());
        let is_cpp =
            chosen.map_or_else(|| extensions.any(|it| CPP_EXTENSIONS.contains(&it)), |it| it.contains("c++"));
        if is_cpp { Self::Cpp } else { Self::C }
    }
}

/// The compiler that a target's libraries are usually built with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Compiler {
    Gcc,
    MingwGcc,
    /// clang, or one that clang sets out to match.
    Other,
}

/// The value of one of the target's `cfg` options, or nothing.
pub fn option(target: &Target, key: &str) -> &'static str {
    target.cfg().find_map(|(own, value)| value.filter(|_| own == key)).unwrap_or_default()
}

impl Compiler {
    pub fn of(target: &Target) -> Self {
        match ["target_os", "target_env", "target_abi", "target_arch"].map(|key| option(target, key)) {
            [_, _, "llvm", _] | [_, _, _, "wasm32" | "wasm64" | "bpf" | "hexagon"] => Self::Other,
            ["windows", "gnu", ..] => Self::MingwGcc,
            [_, "gnu" | "musl" | "uclibc" | "newlib", ..]
            | ["none" | "cygwin" | "dragonfly" | "haiku" | "illumos" | "netbsd" | "solaris", ..] => Self::Gcc,
            _ => Self::Other,
        }
    }
}

/// Whether programs for the target have a system under them.
pub fn is_hosted(target: &Target) -> bool {
    !matches!(option(target, "target_os"), "none" | "unknown" | "uefi" | "cuda" | "amdhsa")
}

/// Apple's systems as LLVM names them, and the variable that raises each one's version.
const APPLE_SYSTEMS: [(&str, &str); 5] = [
    ("-apple-macosx", "MACOSX_DEPLOYMENT_TARGET"),
    ("-apple-ios", "IPHONEOS_DEPLOYMENT_TARGET"),
    ("-apple-tvos", "TVOS_DEPLOYMENT_TARGET"),
    ("-apple-watchos", "WATCHOS_DEPLOYMENT_TARGET"),
    ("-apple-xros", "XROS_DEPLOYMENT_TARGET"),
];

/// A flag of the table, with the deployment version that the user chose in place of rustc's default.
pub fn with_chosen_deployment(flag: &str, clang_args: &[String]) -> String {
    let split = APPLE_SYSTEMS
        .iter()
        .find_map(|&(system, variable)| Some((flag.split_once(system)?, system, variable)));
    let Some(((start, rest), system, variable)) = split else { return flag.into() };
    let (default, end) = rest.split_at(rest.find('-').unwrap_or(rest.len()));
    let numbers = |version: &str| version.split('.').map(|it| it.parse().ok()).collect::<Option<Vec<u16>>>();
    // As for rustc, the variable cannot go below what the target supports.
    let raised = std::env::var(variable).ok().filter(|version| numbers(version) > numbers(default));
    // A version in the triple would win over these flags.
    let has_flag = clang_args.iter().any(|arg| arg.starts_with("-m") && arg.contains("-version-min="));
    let has_flag = has_flag || clang_args.iter().any(|arg| arg.starts_with("-mtargetos="));
    let version = if has_flag { "" } else { raised.as_deref().unwrap_or(default) };
    format!("{start}{system}{version}{end}")
}
