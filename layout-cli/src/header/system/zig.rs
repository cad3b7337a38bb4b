//! The C libraries' headers that come with zig.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::{Command, Output};
use std::sync::{Mutex, OnceLock, PoisonError};

use anyhow::{Context, Result};
use layout_core::Target;

use super::CLibrary;
use crate::header::platform::option;
use crate::tool::{output_of, working_directory};

/// The second is what PyPI's `ziglang` installs.
const PROGRAMS: [&str; 2] = ["zig", "python-zig"];

/// zig's name for the target, and ours for its C library.
pub fn triple(target: &Target) -> Option<(String, &'static str)> {
    let [arch, os, env, abi, endian, vendor] =
        ["arch", "os", "env", "abi", "endian", "vendor"].map(|key| option(target, &format!("target_{key}")));
    let family = arch.trim_end_matches("r6").trim_end_matches("32").trim_end_matches("ec");
    let arch = match (arch, endian) {
        ("aarch64", "big") => "aarch64_be",
        ("arm64ec", _) => "x86_64",
        ("arm", "big") => "armeb",
        ("arm", _) if os == "windows" => "thumb",
        ("mips" | "mips32r6", "little") => "mipsel",
        ("mips64" | "mips64r6", "little") => "mips64el",
        ("mips32r6" | "mips64r6", _) => family,
        ("powerpc64", "little") => "powerpc64le",
        _ => arch,
    };
    let suffix = match (family, abi) {
        (_, "ilp32" | "spe") => return None,
        (_, "eabi" | "eabihf" | "x32" | "abi64") => abi,
        ("csky", "abiv2") => "eabi",
        ("mips" | "powerpc" | "csky", _) => "eabihf",
        _ => "",
    };
    let bsd_abi = if suffix.is_empty() { "none" } else { suffix };
    let (abi, library) = match (os, env) {
        _ if vendor == "unikraft" => return None,
        ("linux", "gnu") => (format!("gnu{suffix}"), "glibc"),
        ("linux", "musl") if arch != "wasm32" => (format!("musl{suffix}"), "musl"),
        ("windows", _) => ("gnu".into(), "MinGW"),
        ("macos", _) if arch != "x86" => ("none".into(), "macOS"),
        ("freebsd", _) => (bsd_abi.into(), "FreeBSD"),
        ("netbsd", _) => (bsd_abi.into(), "NetBSD"),
        ("openbsd", _) => (bsd_abi.into(), "OpenBSD"),
        ("wasi", _) => ("musl".into(), "WASI"),
        _ => return None,
    };
    Some((format!("{arch}-{os}-{abi}"), library))
}

/// `None` if there is no zig, or none has headers for the target. An error is about the zig that there is.
pub fn bundled(target: &Target) -> Result<Option<CLibrary>, String> {
    static INSTALLED: OnceLock<Option<(&str, String)>> = OnceLock::new();
    static ANSWERS: Mutex<BTreeMap<String, Result<CLibrary, String>>> = Mutex::new(BTreeMap::new());
    let Some((triple, library)) = triple(target) else { return Ok(None) };
    let installed = |program| {
        let version = run(program, &["version"]).ok()?.stdout;
        Some((program, String::from_utf8_lossy(&version).trim().to_owned()))
    };
    let Some((program, version)) = INSTALLED.get_or_init(|| PROGRAMS.into_iter().find_map(installed)) else {
        return Ok(None);
    };
    let mut answers = ANSWERS.lock().unwrap_or_else(PoisonError::into_inner);
    let answer = answers.entry(triple).or_insert_with_key(|triple| {
        ask(program, triple, format!("zig {version}'s {library} headers"))
            .map_err(|error| format!("zig {version} gives no headers for `{triple}`: {error:#}"))
    });
    answer.clone().map(Some)
}

/// Reads the directories and defines off the command that `zig cc` would run.
fn ask(program: &str, triple: &str, origin: String) -> Result<CLibrary> {
    let empty = tempfile::Builder::new().suffix(".c").tempfile()?.into_temp_path();
    let path = std::path::absolute(&empty)?;
    let printed = run(program, &["cc", "-target", triple, "-E", &path.to_string_lossy(), "-###"])?.stderr;
    let printed = String::from_utf8_lossy(&printed);
    let command = printed.lines().rfind(|line| line.contains("\"-cc1\"")).and_then(shlex::split);
    let command = command.context("it printed no command")?;
    let after = |flag: &'static str| command.windows(2).filter(move |it| it[0] == flag).map(|it| &it[1]);
    // The others are the headers of zig's own clang, which may not suit ours.
    let is_library =
        |dir: &PathBuf| dir.parent().is_some_and(|it| it.ends_with("libc/include")) && dir.is_dir();
    let directories = after("-isystem").map(|dir| working_directory().join(dir)).filter(is_library);
    let mut found = CLibrary::new(origin, directories.collect());
    found.flags = after("-D").map(|define| format!("-D{define}")).collect();
    Some(found).filter(|it| !it.directories.is_empty()).context("a newer zig may have them")
}

/// Below a `build.zig`, zig would keep a cache beside that.
fn run(program: &str, arguments: &[&str]) -> Result<Output> {
    output_of(Command::new(program).args(arguments).current_dir(working_directory()))
}
