//! What clang is asked to parse for one target, and with which flags.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use layout_core::Target;

use super::clang::{self, Unit};
use super::library::Library;
use super::{HeaderOptions, system_headers};

/// The file that includes the user's headers. It exists only in memory.
const MAIN_FILE: &str = "target-layout-headers.c";

const MOST_ERRORS_SHOWN: usize = 5;

pub struct Invocation {
    pub library: &'static Library,
    pub target: &'static Target,
    /// The flags that select the ABI, and then the user's.
    target_args: Vec<String>,
    user_args: Vec<String>,
    source: String,
    /// Whether clang looks for system headers of its own accord.
    has_system_headers: bool,
}

impl Invocation {
    pub fn new(
        library: &'static Library,
        headers: &[PathBuf],
        target: &'static Target,
        options: &HeaderOptions,
    ) -> Result<Self> {
        let Some(abi_args) = target.clang_args() else {
            bail!(
                "clang does not have the C ABI of {target}, so no header can be read for it; leave it out with `--except`"
            );
        };
        let mut target_args: Vec<String> =
            ["-xc", "-w"].into_iter().chain(abi_args).map(Into::into).collect();
        let is_mingw = [("target_os", "windows"), ("target_env", "gnu"), ("target_abi", "")];
        if is_mingw.iter().all(|&(key, value)| target.cfg().any(|option| option == (key, Some(value)))) {
            // MinGW's GCC has this on. Without it, clang silently drops members written `Type;`.
            target_args.push("-fms-extensions".into());
        }
        if let Some(dir) = &library.resource_dir {
            target_args.push(format!("-resource-dir={}", text(dir)?));
        }
        let given = |flag| options.clang_args.iter().any(|arg| arg.starts_with(flag));
        ensure!(
            !given("--target") && !given("-target"),
            "a target among clang's arguments would apply to C alone; give `--target` before `--`"
        );
        let is_host = crate::targets::host().is_ok_and(|host| host == target);
        let has_system_headers =
            is_host || options.sysroot.is_some() || given("--sysroot") || given("-isysroot");
        let mut user_args = Vec::new();
        if !has_system_headers {
            // This machine's headers would compile for a foreign target, and give wrong layouts.
            user_args.push("-nostdlibinc".into());
            // Keeps clang's own headers from asking for a C library that may not be there.
            user_args.extend((!given("-idirafter")).then(|| "-ffreestanding".into()));
        }
        if let Some(dir) = &options.sysroot {
            ensure!(dir.is_dir(), "the sysroot {} is not a directory", dir.display());
            user_args.push(format!("--sysroot={}", text(dir)?));
        }
        for dir in &options.include {
            user_args.extend(["-I".into(), text(dir)?.into()]);
        }
        for define in &options.defines {
            ensure!(
                !define.contains(['\n', '\r']),
                "the definition `{}` has a line break",
                define.escape_debug()
            );
            user_args.extend(["-D".into(), define.clone()]);
        }
        user_args.extend(options.clang_args.iter().cloned());
        let source = headers.iter().map(|header| include_line(header)).collect::<Result<_>>()?;
        Ok(Self { library, target, target_args, user_args, source, has_system_headers })
    }

    /// Parses the headers, and `more` after them. Any error voids the run: clang goes on laying
    /// types out after one, wrongly.
    pub fn parse(&self, more: &str) -> Result<Unit> {
        let args = [&self.target_args[..], &self.user_args].concat();
        let Some(unit) = Unit::parse(MAIN_FILE, &format!("{}{more}", self.source), &args)? else {
            self.parse_without_headers("")?;
            bail!("clang crashed on the headers, or refused these arguments: {}", self.user_args.join(" "));
        };
        let errors = unit.errors();
        if errors.is_empty() { Ok(unit) } else { bail!(self.explain(&errors)) }
    }

    /// Parses `source` for the target, with nothing of the user's.
    pub fn parse_without_headers(&self, source: &str) -> Result<Unit> {
        let unit = Unit::parse(MAIN_FILE, source, &self.target_args)?;
        unit.filter(|unit| unit.errors().is_empty()).with_context(|| {
            let (version, target) = (&self.library.version, self.target);
            format!("libclang {version} does not support {target}; install libclang 22 or later")
        })
    }

    /// Whether this file is one of clang's own headers.
    pub fn is_builtin(&self, file: &str) -> bool {
        self.library.resource_dir.as_ref().is_some_and(|dir| Path::new(file).starts_with(dir))
    }

    fn explain(&self, errors: &[clang::Error]) -> String {
        if let Err(unsupported) = self.parse_without_headers("") {
            return unsupported.to_string();
        }
        let mut text = String::from("the headers do not compile:");
        for error in errors.iter().take(MOST_ERRORS_SHOWN) {
            // A place in the file that we made up would only mislead.
            let shown =
                if error.file.as_deref() == Some(MAIN_FILE) { &error.message } else { &error.formatted };
            write!(text, "\n{}", shown.trim_start_matches("./")).ok();
        }
        if errors.len() > MOST_ERRORS_SHOWN {
            text += "\nand more errors";
        }
        let not_found = |error: &'_ clang::Error| {
            Some(error.message.strip_prefix('\'')?.split_once("' file not found")?.0.to_owned())
        };
        if let Some(header) = errors.iter().find_map(not_found) {
            write!(
                text,
                "\nhelp: {}",
                system_headers::advice(&header, self.target, self.has_system_headers, self.library)
            )
            .ok();
        }
        text
    }
}

fn text(path: &Path) -> Result<&str> {
    path.to_str()
        .with_context(|| format!("{} is not valid UTF-8, which clang's arguments must be", path.display()))
}

/// `#include` has no escapes, so a name that could end it early is refused.
fn include_line(header: &Path) -> Result<String> {
    let name = text(header)?;
    ensure!(!header.is_dir(), "{name} is a directory, not a header");
    ensure!(header.is_file() || !header.exists(), "{name} is not a regular file");
    ensure!(header.is_file() || header.is_relative(), "the header {name} does not exist");
    let is_plain = !name.contains(char::is_control) && !name.contains("??") && !name.ends_with('\\');
    if is_plain && !name.contains('"') {
        return Ok(format!("#include \"{name}\"\n"));
    }
    let absolute = std::path::absolute(header)?;
    let name = if header.is_file() { text(&absolute)? } else { name };
    ensure!(
        is_plain && !name.contains(['>', '\n', '\r']),
        "C cannot include `{}`; rename it",
        name.escape_debug()
    );
    Ok(format!("#include <{name}>\n"))
}
