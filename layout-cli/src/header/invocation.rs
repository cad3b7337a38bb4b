//! What clang is asked to parse for one target, and with which flags.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use layout_core::Target;
use layout_model::Interface;
use rustc_hash::FxHashSet;

use super::cc::Cc;
use super::clang::{Diagnostic, File, Replacement, Unit};
use super::configured::Configured;
use super::identity::Identity;
use super::library::Library;
use super::pkg_config::Libraries;
use super::platform::{self, Compiler, Language};
use super::system::{self, CLibrary, Forwards, Missing};
use super::system_choice::SystemChoice;
use super::{HeaderOptions, ignored, pragmas, search_path, unlike_gcc};
use crate::listing::some_of;

/// The file that includes the user's headers. It exists only in memory.
const MAIN_FILE: &str = "target-layout-headers.c";
const FIXED_CLOCK: [&str; 4] = [
    "-Wno-builtin-macro-redefined",
    "-D__DATE__=\"Jan  1 1970\"",
    "-D__TIME__=\"00:00:00\"",
    "-D__TIMESTAMP__=\"Thu Jan  1 00:00:00 1970\"",
];

const MOST_ERRORS_SHOWN: usize = 5;

/// clang's own headers that need a C library wherever there is a system, and what includes each.
const HOSTED_BUILTINS: [(&str, &str); 2] = [("mm_malloc.h", "xmmintrin.h"), ("intrin.h", "intrin.h")];

#[derive(Clone)]
pub struct Invocation {
    pub library: &'static Library,
    pub target: &'static Target,
    pub language: Language,
    /// One of the user's flags that may change how arguments are passed.
    pub unmeasured_flag: Option<String>,
    /// Whose layouts must be vouched for. Where the user names a compiler, that is no other's.
    pub compiler: Compiler,
    /// The one that gives the numbers, if libclang does not.
    pub cc: Option<Arc<Cc>>,
    /// Errors do not void a parse, since it is only held against another.
    is_second_opinion: bool,
    is_host: bool,
    /// The flags that select the ABI, and then the user's.
    target_args: Vec<String>,
    user_args: Vec<String>,
    source: String,
    replacements: Vec<Replacement>,
    /// `None` until the headers are parsed, unless the user has chosen.
    system: Option<SystemChoice>,
    /// What stands for the C library's directories, if they are not searched themselves.
    system_forwards: Option<Arc<Forwards>>,
    libraries: Libraries,
    /// What stands for their directories that hold this machine's C library too.
    library_forwards: Option<Arc<Forwards>>,
    /// Why the system headers that were found are not in use.
    passed_over: Option<String>,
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
        let clang_args = options.all_clang_args(target)?;
        let language = Language::of(headers, &clang_args);
        let mut target_args: Vec<_> =
            abi_args.map(|flag| platform::with_chosen_deployment(flag, &clang_args)).collect();
        match language {
            Language::C => target_args.push("-xc".into()),
            // Offsets are asked of private members too.
            Language::Cpp => target_args.extend(["-xc++".into(), "-fno-access-control".into()]),
        }
        if Compiler::of(target) == Compiler::MingwGcc {
            // MinGW's GCC has this on. Without it, clang silently drops members written `Type;`.
            target_args.push("-fms-extensions".into());
        }
        // The clock would make each run's answers differ.
        target_args.extend(FIXED_CLOCK.map(String::from));
        target_args.extend(super::old_macros::flags(library.major, target, &target_args));
        if let Some(dir) = &library.resource_dir {
            target_args.push(format!("-resource-dir={}", text(dir)?));
        }
        let given = |flag| clang_args.iter().any(|arg| arg.starts_with(flag));
        ensure!(
            !given("--target") && !given("-target"),
            "a target among clang's arguments would apply to C alone; give `--target` before `--`"
        );
        let is_host = crate::targets::host().is_ok_and(|host| host == target);
        let libraries = Libraries::of(&options.pkg_config, target, is_host)?;
        let mut user_args = Vec::new();
        if let Some(dir) = &options.sysroot {
            ensure!(dir.is_dir(), "the sysroot {} is not a directory", dir.display());
            user_args.push(format!("--sysroot={}", text(dir)?));
        }
        for dir in &options.include {
            user_args.extend(["-I".into(), text(dir)?.into()]);
        }
        user_args.extend_from_slice(&libraries.flags);
        for define in &options.defines {
            ensure!(
                !define.contains(['\n', '\r']),
                "the definition `{}` has a line break",
                define.escape_debug()
            );
            user_args.extend(["-D".into(), define.clone()]);
        }
        user_args.extend(clang_args);
        // rustc's own flags for the target were measured.
        let own = user_args.iter().filter(|flag| !target_args.contains(flag) || !flag.starts_with("-m"));
        let unmeasured_flag = super::call_flags::unmeasured(&own.cloned().collect::<Vec<_>>());
        search_path::mark_system_directories(&mut user_args);
        let library_forwards = (!libraries.mixed.is_empty()).then(|| {
            let unless_systems =
                |name: &str, include| (!system::is_c_library_header(name)).then_some(include);
            Arc::new(Forwards::new("pkg-config", &libraries.mixed, unless_systems))
        });
        let compiler =
            if options.assume_clang || options.cc.is_some() { Compiler::Other } else { Compiler::of(target) };
        if compiler != Compiler::Other && platform::option(target, "target_arch") == "m68k" {
            user_args.splice(..0, unlike_gcc::M68K_FLAGS.map(String::from));
        }
        let own_max_align = library
            .resource_dir
            .as_ref()
            .filter(|_| compiler != Compiler::Other && platform::option(target, "target_arch") == "x86");
        let replacements = own_max_align
            .map(|dir| (builtin_name(dir, "__stddef_max_align_t.h"), unlike_gcc::MAX_ALIGN_ON_X86.into()));
        let mut this = Self {
            compiler,
            cc: None,
            is_second_opinion: false,
            library,
            target,
            language,
            unmeasured_flag,
            is_host,
            target_args,
            system: SystemChoice::given(target, is_host, options.sysroot.as_deref(), &user_args),
            user_args,
            source: headers.iter().map(|header| include_line(header)).collect::<Result<_>>()?,
            replacements: replacements.into_iter().collect(),
            system_forwards: None,
            libraries,
            library_forwards,
            passed_over: None,
        };
        if let Some(command) = &options.cc {
            ensure!(language == Language::C, "`--cc` reads only C, and these headers are C++");
            let cc = Cc::new(command.as_deref(), &this, &this.user_args, &this.source)?;
            this.follow(cc);
        }
        Ok(this)
    }

    /// Takes over a compiler's C library, its flags and its basic types.
    fn follow(&mut self, cc: Cc) {
        self.user_args.extend(cc.flags_for_clang());
        self.unmeasured_flag = self.unmeasured_flag.take().or(cc.unmeasured_flag.clone());
        self.system = Some(SystemChoice::Found(CLibrary::new(
            format!("{}'s headers", cc.name),
            cc.directories.clone(),
        )));
        self.library_forwards = None;
        // clang's `stdint.h` would guess the fast types.
        let own = self.library.resource_dir.as_ref().zip(cc.own_stdint());
        self.replacements.extend(own.map(|(dir, text)| (builtin_name(dir, "stdint.h"), text.into())));
        self.cc = Some(Arc::new(cc));
    }

    /// Parses the headers, and gives the warnings of [`ignored::FLAGS`] with them. It settles whose
    /// system headers this and every later parse has.
    pub fn parse_headers(&mut self) -> Result<Unit> {
        if self.system.is_some() {
            return self.parse_with_warnings();
        }
        let chooses_runtime = |arg: &String| arg.contains("_UCRT") || arg.contains("__MSVCRT_VERSION__");
        let Some(found) = CLibrary::find(self.target, self.user_args.iter().any(chooses_runtime)) else {
            return self.parse_with_warnings();
        };
        let mut bare = self.clone();
        // A stand-in is used only where the headers need a C library.
        if found.headers.is_substitute
            && let Ok(unit) = bare.parse_with_warnings()
            && !bare.uses_fast_types(&unit)
        {
            *self = bare;
            return Ok(unit);
        }
        let origin = found.headers.origin.clone();
        self.system_forwards = found.forwards(self.library.resource_dir.as_deref()).map(Arc::new);
        self.system = Some(SystemChoice::Found(found));
        self.parse_with_warnings().or_else(|error| {
            // Headers that bring their own `stdint.h` or the like may clash with any C library.
            let unit = bare.parse_with_warnings().map_err(|_| error)?;
            *self = Self { passed_over: Some(origin), ..bare };
            Ok(unit)
        })
    }

    /// All but the flags that select the ABI.
    fn args(&self) -> Vec<String> {
        let system = self.system.as_ref().unwrap_or(&SystemChoice::None);
        let mut args = [&system.flags(self.target, &self.user_args)[..], &self.user_args].concat();
        let mut last: Vec<&Path> = Vec::new();
        if let SystemChoice::Found(library) = system
            && !library.is_sdk()
            && self.system_forwards.is_none()
        {
            last.extend(library.directories.iter().map(PathBuf::as_path));
        }
        last.extend(self.forwards().map(|forwards| Path::new(&forwards.directory)));
        let last = last.into_iter().map(|dir| ("-idirafter", dir));
        for (flag, dir) in last.chain(self.library.host_paths.flags(self.language, self.is_host)) {
            args.extend(dir.to_str().into_iter().flat_map(|dir| [flag.into(), dir.into()]));
        }
        search_path::mark_system_directories(&mut args);
        args
    }

    fn forwards(&self) -> impl Iterator<Item = &Forwards> {
        [&self.system_forwards, &self.library_forwards].into_iter().flatten().map(Arc::as_ref)
    }

    fn args_with_warnings(&self) -> Vec<String> {
        let mut args = [&self.target_args[..], &self.args()].concat();
        // No warning may stop the run, and these must be given.
        args.retain(|arg| {
            !matches!(&**arg, "-w" | "-pedantic-errors" | "-Wfatal-errors") && !arg.starts_with("-Werror")
        });
        args.extend(ignored::FLAGS.into_iter().chain(["-Wsystem-headers"]).map(String::from));
        args
    }

    fn parse_with_warnings(&mut self) -> Result<Unit> {
        let mut args = self.args_with_warnings();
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
            } else if let Some((name, forwards)) = not_found(first).zip(self.system_forwards.as_mut())
                && Arc::make_mut(forwards).supply(name)
            {
                continue;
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
        let unit = self.run(&[&self.target_args[..], &["-w".into()], &self.args()].concat(), more)?;
        let errors = unit.errors();
        if errors.is_empty() || self.is_second_opinion { Ok(unit) } else { bail!(self.explain(&errors)) }
    }

    fn run(&self, args: &[String], more: &str) -> Result<Unit> {
        let main = (MAIN_FILE.into(), format!("{}{more}", self.source).into());
        let replacements: Vec<_> = [&main]
            .into_iter()
            .chain(&self.replacements)
            .chain(self.forwards().flat_map(Forwards::files))
            .collect();
        let Some(unit) = Unit::parse(MAIN_FILE, &replacements, args)? else {
            self.parse_without_headers("")?;
            bail!(
                "clang crashed on the headers, as it does where they nest too deeply, or refused these arguments: {}",
                self.user_args.join(" ")
            );
        };
        Ok(unit)
    }

    /// Parses the headers, and `probes` after them, whose errors are answers too.
    pub fn parse_probes(&self, probes: &str) -> Result<Unit> {
        let mut args = [&self.target_args[..], &self.args()].concat();
        args.retain(|arg| {
            !matches!(&**arg, "-w" | "-pedantic-errors") && !arg.starts_with("-W") || arg.starts_with("-Wp,")
        });
        let own = "-ferror-limit=0 -fno-spell-checking -Wno-everything -Wsystem-headers -Werror=shift-count-overflow \
                   -Werror=shift-count-negative -Werror=integer-overflow -Werror=excess-initializers \
                   -Werror=implicit-function-declaration";
        args.extend(own.split(' ').map(String::from));
        let unit = self.run(&args, probes)?;
        let mut errors = unit.errors();
        errors.truncate(1);
        // A value that comes after an error in the headers is not to be believed.
        errors.retain(|error| {
            !error.flag.starts_with("-W") && error.spot.is_none_or(|spot| spot.file.name() != MAIN_FILE)
        });
        ensure!(errors.is_empty() || self.is_second_opinion, self.explain(&errors));
        drop(errors);
        Ok(unit)
    }

    /// Parses the headers again, as a compiler with this identity reads them. `first` is their plain parse.
    /// `None` if that would change nothing. The parse may have errors.
    pub fn read_as(&self, identity: &Identity, first: &Unit) -> Result<Option<(Self, Unit)>> {
        let mut other = Self { is_second_opinion: self.cc.is_none(), ..self.clone() };
        other.user_args.extend(identity.flags());
        other.user_args.push("-ferror-limit=0".into());
        let mut seen = FxHashSet::default();
        let mut latest = None;
        // Each parse may lead to files that no earlier one included.
        loop {
            let unit = latest.as_ref().unwrap_or(first);
            let new =
                unit.includes().into_iter().filter(|(file, depth)| *depth > 0 && seen.insert(file.name()));
            let changed: Vec<_> = new.filter_map(|(file, _)| self.rewritten(identity, unit, file)).collect();
            if changed.is_empty() {
                return Ok(latest.map(|unit| (other, unit)));
            }
            other.replacements.extend(changed);
            latest = Some(other.run(&other.args_with_warnings(), "")?);
        }
    }

    fn rewritten<'u>(&self, identity: &Identity, unit: &'u Unit, file: File<'u>) -> Option<Replacement> {
        let name = file.name();
        let is_systems = match &self.system {
            Some(SystemChoice::Found(library)) if !self.is_host => library.holds(&name),
            _ => {
                unit.is_system_header(file)
                    && (system::is_c_library_file(&name)
                        || platform::option(self.target, "target_os") == "windows")
            }
        };
        let text = String::from_utf8_lossy(unit.text(file));
        let own = (!is_systems && !self.is_builtin(&name)).then(|| identity.rewrite(&text)).flatten();
        let with_pragmas =
            self.cc.is_none().then(|| pragmas::as_gcc_reads(own.as_deref().unwrap_or(&text))).flatten();
        Some((name, with_pragmas.or(own)?.into()))
    }

    /// The directories of the environment that a foreign target has last.
    fn borrowed_directories(&self) -> impl Iterator<Item = &Path> {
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
            let version = &self.library.version;
            let target = self.target;
            format!("libclang {version} does not support {target}; install libclang 22 or later")
        })
    }

    /// Says whose system headers `unit` was read with, and where those may not be a real build's.
    pub fn note_system_headers(&self, unit: &Unit, interface: &mut Interface) {
        let files: Vec<_> = unit.includes().into_iter().map(|(file, depth)| (file.name(), depth)).collect();
        let is_used = match &self.system {
            Some(SystemChoice::Found(library)) => files.iter().any(|(file, _)| library.holds(file)),
            _ => unit.root().children().into_iter().any(|cursor| {
                cursor.is_in_system_header()
                    && cursor.position().is_some_and(|(file, ..)| !self.is_builtin(&file.name()))
            }),
        };
        let headers = self.system.as_ref().and_then(SystemChoice::headers);
        interface.system_headers = headers.filter(|_| is_used).cloned();
        if let Some(SystemChoice::Found(library)) = &self.system
            && library.headers.is_substitute
        {
            let holders: Vec<_> = system::holders(&interface.items, library).map(|it| &it.path).collect();
            let origin = &library.headers.origin;
            interface.warnings.extend((!holders.is_empty()).then(|| {
                format!(
                    "a type from {origin}, which are a stand-in, decides the layout of {}; confirm that with \
                     the platform's own headers",
                    some_of(holders)
                )
            }));
        }
        if let Some(forwards) = self.system_forwards.as_ref().filter(|it| !it.revealed.is_empty()) {
            interface.warnings.push(format!(
                "Microsoft's headers have no {}, so the library's may be configured for another system",
                some_of(&forwards.revealed)
            ));
        }
        if let Some(origin) = &self.passed_over {
            interface
                .warnings
                .push(format!("the headers do not compile with {origin}, so they were read with none"));
        }
        interface.warnings.extend(self.borrowed_headers(&files));
    }

    /// Whether the headers name a type that clang's own `stdint.h` only guesses.
    fn uses_fast_types(&self, unit: &Unit) -> bool {
        let mut own = unit.includes().into_iter().filter(|(file, _)| !self.is_builtin(&file.name()));
        own.any(|(file, _)| String::from_utf8_lossy(unit.text(file)).contains("int_fast"))
    }

    /// Warnings if a foreign target read headers that were installed for this machine.
    fn borrowed_headers(&self, files: &[(String, u32)]) -> impl Iterator<Item = String> {
        let is_read = |dir: &Path, least_depth| {
            let mut read = files.iter().filter(|(_, depth)| *depth >= least_depth);
            read.any(|(file, _)| search_path::is_inside(file, dir))
        };
        let by_environment = self.borrowed_directories().find(|dir| is_read(dir, 2)).map(|dir| {
            format!(
                "a foreign target read headers in {}, which `CPATH` or its kin gives this machine's compiler; \
                 if they suit every target, give the directory with `-I`",
                dir.display()
            )
        });
        let by_pkg_config = self.libraries.borrowed.iter().find(|dir| is_read(dir, 1)).map(|dir| {
            format!(
                "a foreign target read this machine's copy of the library's headers, in {}; if they were \
                 configured for this machine, point `PKG_CONFIG_PATH_<target>` at the target's",
                dir.display()
            )
        });
        by_environment.into_iter().chain(by_pkg_config)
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
        let system = self.system.as_ref().and_then(SystemChoice::headers);
        let missing = errors.iter().find_map(not_found);
        let faulty = errors.first().and_then(|error| Some(error.spot?.file.name()));
        let withheld = &self.libraries.withheld;
        let configured = match missing {
            Some(header) => Configured::missing(header, faulty.as_deref(), withheld, self.is_host),
            None => faulty.as_deref().filter(|_| !self.is_host).and_then(Configured::failing),
        };
        if let Some(configured) = configured {
            write!(text, "\nhelp: {}", configured.advice(self.target)).ok();
        } else if let Some(header) = missing {
            let Self { target, language, library, .. } = *self;
            let missing = Missing { header, target, language, library, system };
            write!(text, "\nhelp: {}", missing.advice()).ok();
        } else if let Some(SystemChoice::Found(CLibrary { headers, .. })) = &self.system {
            let caveat = if headers.is_substitute { ", which are a stand-in" } else { "" };
            write!(text, "\nnote: they were read with {}{caveat}; `--sysroot` gives others", headers.origin)
                .ok();
        }
        text
    }
}

/// One of clang's own headers, as clang names it.
fn builtin_name(resource_dir: &Path, header: &str) -> String {
    resource_dir.join("include").join(header).to_string_lossy().into()
}

/// The header that an error says is missing.
fn not_found<'e>(error: &'e Diagnostic<'_>) -> Option<&'e str> {
    Some(error.message.strip_prefix('\'')?.split_once("' file not found")?.0)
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
