//! What clang is asked to parse for one target, and with which flags.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use layout_core::Target;

use super::clang::{Diagnostic, Replacement, Unit};
use super::library::Library;
use super::platform::{self, Compiler, Language};
use super::{HeaderOptions, ignored, search_path, system};

/// The file that includes the user's headers. It exists only in memory.
const MAIN_FILE: &str = "target-layout-headers.c";

const MOST_ERRORS_SHOWN: usize = 5;

/// clang's own headers that need a C library wherever there is a system, and what includes each.
const HOSTED_BUILTINS: [(&str, &str); 2] = [("mm_malloc.h", "xmmintrin.h"), ("intrin.h", "intrin.h")];

#[derive(Clone)]
pub struct Invocation {
    pub library: &'static Library,
    pub target: &'static Target,
    pub language: Language,
    is_host: bool,
    /// The flags that select the ABI, and then the user's.
    target_args: Vec<String>,
    user_args: Vec<String>,
    source: String,
    replacements: Vec<Replacement>,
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
        let language = Language::of(headers, &options.clang_args);
        let mut target_args: Vec<_> =
            abi_args.map(|flag| platform::with_chosen_deployment(flag, &options.clang_args)).collect();
        match language {
            Language::C => target_args.push("-xc".into()),
            // Offsets are asked of private members too.
            Language::Cpp => target_args.extend(["-xc++".into(), "-fno-access-control".into()]),
        }
        if Compiler::of(target) == Compiler::MingwGcc {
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
            if !platform::is_hosted(target) && !given("-idirafter") {
                user_args.push("-ffreestanding".into());
            }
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
        for (flag, dir) in library.host_paths.flags(language, is_host) {
            user_args.extend(dir.to_str().into_iter().flat_map(|dir| [flag.into(), dir.into()]));
        }
        search_path::mark_system_directories(&mut user_args);
        let source = headers.iter().map(|header| include_line(header)).collect::<Result<_>>()?;
        let replacements = Vec::new();
        Ok(Self {
            library,
            target,
            language,
            is_host,
            target_args,
            user_args,
            source,
            replacements,
            has_system_headers,
        })
    }

    /// Parses the headers, and gives the warnings of [`ignored::FLAGS`] with them.
    pub fn parse_headers(&mut self) -> Result<Unit> {
        let mut args = [&self.target_args[..], &self.user_args].concat();
        // No warning may stop the run, and these must be given.
        args.retain(|arg| {
            !matches!(&**arg, "-w" | "-pedantic-errors" | "-Wfatal-errors") && !arg.starts_with("-Werror")
        });
        args.extend(ignored::FLAGS.into_iter().chain(["-Wsystem-headers"]).map(String::from));
        let mut untried = HOSTED_BUILTINS.to_vec();
        loop {
            let unit = self.run(&args, "")?;
            let errors = unit.errors();
            let Some(first) = errors.first() else { return Ok(unit) };
            let file = first.spot.map(|spot| spot.file.name()).filter(|file| self.is_builtin(file));
            let is_cause =
                |(inner, _): &(&str, &str)| file.as_ref().is_some_and(|it| Path::new(it).ends_with(inner));
            if let Some(index) = untried.iter().position(is_cause) {
                self.source.insert_str(0, &freestanding_include(untried.remove(index).1));
            } else if first.flag.starts_with("-W") {
                // A pragma may have made errors of mere warnings. If so, the layouts are sound.
                self.parse("")?;
                args.push("-ferror-limit=0".into());
                return self.run(&args, "");
            } else {
                bail!(self.explain(&errors));
            }
        }
    }

    /// Parses the headers, and `more` after them. Any error voids the run: clang goes on laying
    /// types out after one, wrongly.
    pub fn parse(&self, more: &str) -> Result<Unit> {
        let unit = self.run(&[&self.target_args[..], &["-w".into()], &self.user_args].concat(), more)?;
        let errors = unit.errors();
        if errors.is_empty() { Ok(unit) } else { bail!(self.explain(&errors)) }
    }

    fn run(&self, args: &[String], more: &str) -> Result<Unit> {
        let main = (MAIN_FILE.into(), format!("{}{more}", self.source).into());
        let replacements: Vec<_> = [&main].into_iter().chain(&self.replacements).collect();
        let Some(unit) = Unit::parse(MAIN_FILE, &replacements, args)? else {
            self.parse_without_headers("")?;
            bail!(
                "clang crashed on the headers, as it does where they nest too deeply, or refused these arguments: {}",
                self.user_args.join(" ")
            );
        };
        Ok(unit)
    }

    /// Parses the headers, and `probes` after them, with every error and whatever they are.
    pub fn parse_probes(&self, probes: &str) -> Result<Unit> {
        let mut args = [&self.target_args[..], &self.user_args].concat();
        args.retain(|arg| {
            !matches!(&**arg, "-w" | "-pedantic-errors") && !arg.starts_with("-W") || arg.starts_with("-Wp,")
        });
        let own = "-ferror-limit=0 -fno-spell-checking -Wno-everything -Wsystem-headers -Werror=shift-count-overflow \
                   -Werror=shift-count-negative -Werror=integer-overflow -Werror=excess-initializers \
                   -Werror=implicit-function-declaration";
        args.extend(own.split(' ').map(String::from));
        self.run(&args, probes)
    }

    /// The same, with other text for some of the files.
    pub fn replacing(&self, replacements: Vec<Replacement>) -> Self {
        Self { replacements, ..self.clone() }
    }

    /// The directories of the environment that a foreign target has last.
    pub fn borrowed_directories(&self) -> impl Iterator<Item = &Path> {
        let all = self.library.host_paths.flags(self.language, self.is_host);
        let is_given = |dir: &Path| {
            self.user_args.windows(2).any(|it| it[0] != "-idirafter" && dir == Path::new(&it[1]))
        };
        all.map(|(_, dir)| dir).filter(move |dir| !self.is_host && !is_given(dir))
    }

    /// Parses `source` for the target, with nothing of the user's.
    pub fn parse_without_headers(&self, source: &str) -> Result<Unit> {
        let unit = Unit::parse(MAIN_FILE, &[&(MAIN_FILE.into(), source.into())], &self.target_args)?;
        unit.filter(|unit| unit.errors().is_empty()).with_context(|| {
            let (version, target) = (&self.library.version, self.target);
            format!("libclang {version} does not support {target}; install libclang 22 or later")
        })
    }

    /// Says whose system headers `unit` was read with.
    pub fn note_system_headers(&self, unit: &Unit, catalog: &mut layout_model::Catalog) {
        catalog.warnings.extend(self.borrowed_header(unit));
    }

    /// A warning if a foreign target read a header that the environment gives this machine's compiler.
    fn borrowed_header(&self, unit: &Unit) -> Option<String> {
        let dir = self.borrowed_directories().find(|dir| {
            let dir = dir.strip_prefix(".").unwrap_or(dir);
            let is_inside = |file: String| Path::new(&file).starts_with(dir);
            unit.includes().into_iter().any(|(file, depth)| depth > 1 && is_inside(file.name()))
        })?;
        Some(format!(
            "a foreign target read headers in {}, which `CPATH` or its kin gives this machine's compiler; \
             if they suit every target, give the directory with `-I`",
            dir.display()
        ))
    }

    /// Whether this file is one of clang's own headers.
    pub fn is_builtin(&self, file: &str) -> bool {
        self.library.resource_dir.as_ref().is_some_and(|dir| Path::new(file).starts_with(dir))
    }

    /// Whether this is a file that we may have included before the user's.
    pub fn is_prelude(&self, file: &str) -> bool {
        self.is_builtin(file) && HOSTED_BUILTINS.iter().any(|(_, outer)| Path::new(file).ends_with(outer))
    }

    fn explain(&self, errors: &[Diagnostic<'_>]) -> String {
        if let Err(unsupported) = self.parse_without_headers("") {
            return unsupported.to_string();
        }
        let mut text = String::from("the headers do not compile:");
        for error in errors.iter().take(MOST_ERRORS_SHOWN) {
            // A place in the file that we made up would only mislead.
            let is_made_up = error.spot.is_some_and(|spot| spot.file.name() == MAIN_FILE);
            let shown = if is_made_up { &error.message } else { &error.formatted };
            write!(text, "\n{}", shown.trim_start_matches("./")).ok();
        }
        if errors.len() > MOST_ERRORS_SHOWN {
            text += "\nand more errors";
        }
        let not_found = |error: &Diagnostic<'_>| {
            Some(error.message.strip_prefix('\'')?.split_once("' file not found")?.0.to_owned())
        };
        if let Some(header) = errors.iter().find_map(not_found) {
            write!(
                text,
                "\nhelp: {}",
                system::advice(&header, self.target, self.has_system_headers, self.library)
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

/// Includes one of clang's own headers as if there were no system. Its guard then keeps it so.
fn freestanding_include(header: &str) -> String {
    format!(
        "#pragma push_macro(\"__STDC_HOSTED__\")\n#undef __STDC_HOSTED__\n#define __STDC_HOSTED__ 0\n\
         #include <{header}>\n#pragma pop_macro(\"__STDC_HOSTED__\")\n"
    )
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
