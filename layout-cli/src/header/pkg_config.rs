//! A library's include paths and defines, from pkg-config.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use layout_core::Target;

use super::options::variable_for;
use super::search_path::holds_c_library;
use super::system::is_multiarch;
use crate::tool::output_of;

/// What points pkg-config at other libraries. Each may be set for one target, as for the `pkg-config` crate.
const SEARCH_VARIABLES: [&str; 3] = ["PKG_CONFIG_PATH", "PKG_CONFIG_LIBDIR", "PKG_CONFIG_SYSROOT_DIR"];

#[derive(Clone, Default)]
pub struct Libraries {
    pub flags: Vec<String>,
    /// This machine's directories that another target reads.
    pub borrowed: Vec<PathBuf>,
    /// Those of them that hold this machine's C library too, and so are not among the flags.
    pub mixed: Vec<PathBuf>,
    /// Those that another target may not read, since they were generated for this machine.
    pub withheld: Vec<PathBuf>,
}

impl Libraries {
    pub fn of(names: &[String], target: &Target, is_host: bool) -> Result<Self> {
        let mut libraries = Self::default();
        let is_cross = |name| variable_for(name, target).is_some();
        let has_sysroot = std::env::var_os("PKG_CONFIG_SYSROOT_DIR").is_some_and(|dir| !dir.is_empty());
        let is_targets_own =
            is_host || has_sysroot || SEARCH_VARIABLES.into_iter().chain(["PKG_CONFIG"]).any(is_cross);
        for name in names {
            let flags = ask(name, "--cflags", target)?;
            if is_targets_own {
                libraries.flags.extend(flags);
                continue;
            }
            let directory =
                |variable| ask(name, variable, target).map(|words| PathBuf::from(words.join(" ")));
            let headers = directory("--variable=includedir")?;
            let binaries = directory("--variable=libdir")?;
            libraries
                .borrow(flags, Some(&*binaries).filter(|dir| dir.is_absolute() && !headers.starts_with(dir)));
            // pkg-config leaves out what this machine's compiler searches anyway.
            if headers.is_absolute() && holds_c_library(&headers) && !libraries.mixed.contains(&headers) {
                libraries.borrowed.push(headers.clone());
                libraries.mixed.push(headers);
            }
        }
        Ok(libraries)
    }

    /// Takes those of this machine's flags that may suit another target.
    fn borrow(&mut self, flags: Vec<String>, binaries: Option<&Path>) {
        let mut flags = flags.into_iter();
        while let Some(flag) = flags.next() {
            let kind = ["-I", "-isystem", "-idirafter"].into_iter().find(|kind| flag.starts_with(kind));
            let Some(kind) = kind else {
                // `-m` flags describe this machine's processor.
                self.flags.extend(Some(flag).filter(|flag| !flag.starts_with("-m")));
                continue;
            };
            let joined = Some(flag[kind.len()..].to_owned()).filter(|dir| !dir.is_empty());
            let text = joined.or_else(|| flags.next()).unwrap_or_default();
            let dir = PathBuf::from(&text);
            if binaries.is_some_and(|it| dir.starts_with(it))
                || (is_multiarch(&dir) && dir.starts_with("/usr"))
            {
                self.withheld.push(dir);
                continue;
            }
            if holds_c_library(&dir) {
                self.mixed.push(dir.clone())
            } else {
                self.flags.extend([kind.into(), text])
            }
            self.borrowed.push(dir);
        }
    }
}

/// The names of the libraries that pkg-config knows. It is empty if there is no pkg-config.
pub fn installed_libraries(target: &Target) -> BTreeSet<String> {
    let listed = output_of(command(target).arg("--list-all")).map(|output| output.stdout).unwrap_or_default();
    let listed = String::from_utf8_lossy(&listed);
    listed.lines().filter_map(|line| Some(line.split_whitespace().next()?.into())).collect()
}

/// The directories that have a library's headers, in the order of search.
pub fn library_directories(name: &str, target: &Target) -> Result<Vec<PathBuf>> {
    let flags = ask(name, "--cflags-only-I", target)?;
    let named = flags.iter().filter_map(|flag| flag.strip_prefix("-I")).map(PathBuf::from);
    // pkg-config leaves out what this machine's compiler searches anyway.
    let usual = PathBuf::from(ask(name, "--variable=includedir", target)?.join(" "));
    Ok(named.chain([usual]).filter(|directory| directory.is_dir()).collect())
}

fn command(target: &Target) -> Command {
    let program = variable_for("PKG_CONFIG", target).or_else(|| std::env::var("PKG_CONFIG").ok());
    let mut command = Command::new(program.as_deref().unwrap_or("pkg-config"));
    command.envs(SEARCH_VARIABLES.iter().filter_map(|name| Some((name, variable_for(name, target)?))));
    command
}

fn ask(name: &str, question: &str, target: &Target) -> Result<Vec<String>> {
    if name.starts_with('-') || name.trim().is_empty() {
        bail!("`{name}` is no library's name for pkg-config");
    }
    let output = output_of(command(target).args([question, name])).with_context(|| {
        format!("pkg-config cannot describe `{name}`; install the library's headers, or give them with `-I`")
    })?;
    // A space in a path is escaped as for a shell, and so is each byte of an accented letter.
    // On Windows the line ends with a carriage return, which is no space to a shell.
    let words = shlex::bytes::split(output.stdout.trim_ascii())
        .context("pkg-config printed a quote that is not closed")?;
    Ok(words.iter().map(|word| String::from_utf8_lossy(word).into_owned()).collect())
}
