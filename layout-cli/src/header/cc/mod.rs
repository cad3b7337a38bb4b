//! `--cc`: the user's own C compiler gives the numbers. Nothing is linked or run.
//!
//! libclang still reads the headers, with that compiler's C library and predefined macros, and so says what
//! to ask. `command` finds the compiler, `questions` compiles a file of constants, `frames` reads them out
//! of the object, and `answers` puts those into layouts and values. What the compiler does not confirm is refused.

mod answers;
mod command;
mod frames;
mod questions;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, bail};

pub use self::answers::{Spellings, trim_anonymous_members};
pub use self::questions::Questions;
use super::identity::Identity;
use super::invocation::Invocation;
use crate::limits::CC_SECONDS;
use crate::paths::PathExt;
use crate::process::{self, Ended};

/// Two compilers for one target agree on whether each of these is defined.
const PLATFORMS: &str = "_WIN32 __APPLE__ __AVR__ __MSP430__ __aarch64__ __arm__ __i386__ __loongarch__ __m68k__ \
    __mips__ __powerpc__ __riscv __s390__ __sparc__ __wasm__ __x86_64__ __xtensa__";

/// The same for two that pass floats alike.
const FLOAT_ABIS: &str =
    "__ARM_PCS_VFP __mips_soft_float __riscv_float_abi_double __riscv_float_abi_single _SOFT_FLOAT";

/// The families of macros from which a C library makes its typedefs.
const TYPE_MACROS: [&str; 7] =
    ["__INT", "__UINT", "__SIZE_", "__PTRDIFF_", "__WCHAR_", "__WINT_", "__SIG_ATOMIC_"];

pub struct Cc {
    /// The program's name and its version, with no path.
    pub name: String,
    /// Where it looks for headers, but for its own built-in ones.
    pub directories: Vec<PathBuf>,
    pub identity: Identity,
    /// One of its flags that may change how arguments are passed.
    pub unmeasured_flag: Option<String>,
    pub is_big_endian: bool,
    /// The program, its flags, and those that the user gave us for the headers.
    words: Vec<String>,
    /// The `#include` lines.
    includes: String,
    own_directory: Option<PathBuf>,
    macros: BTreeMap<String, String>,
}

/// A macro's name, or its name and parameters, and its value.
fn split_definition(text: &str) -> (String, String) {
    let (name, value) = text.split_once(' ').unwrap_or((text, ""));
    (name.into(), value.trim().into())
}

impl Cc {
    /// `given` is the command, `user_args` are clang's, and `includes` are the lines that include the headers.
    pub fn new(
        given: Option<&str>,
        clang: &Invocation,
        user_args: &[String],
        includes: &str,
    ) -> Result<Self> {
        let target = clang.target;
        let own_words = command::words(given, target)?;
        let mut this = Self {
            name: own_words[0].clone(),
            directories: Vec::new(),
            identity: Identity::default(),
            unmeasured_flag: command::unmeasured(&own_words),
            is_big_endian: target.endian() == layout_core::Endian::Big,
            words: [own_words, command::for_the_preprocessor(user_args)].concat(),
            includes: includes.into(),
            own_directory: None,
            macros: BTreeMap::new(),
        };
        this.ask_for_macros_and_directories()?;

        let unit = clang.parse_without_headers("")?;
        let plain_macros = unit.macros().into_iter().filter(|it| !it.takes_arguments());
        let clangs: Vec<_> = plain_macros.filter_map(|it| it.name()).collect();
        this.check_target(target, &clangs)?;
        if this.unmeasured_flag.is_none() && this.first_unlike(FLOAT_ABIS, &clangs).is_some() {
            this.unmeasured_flag = Some("another float ABI than the target's".into());
        }
        let program = std::path::Path::new(&this.name).file_name().unwrap_or_default().to_string_lossy();
        let version = this.macros.get("__VERSION__").map_or("", |version| version.trim_matches('"'));
        this.name = format!("{program} {version}").trim_end().into();
        this.identity = this.identity_beside(clangs);
        Ok(this)
    }

    fn ask_for_macros_and_directories(&mut self) -> Result<()> {
        let scratch = tempfile::tempdir().context("cannot make a temporary directory")?;
        let empty = scratch.path().join("empty.c");
        std::fs::write(&empty, "")?;
        let described =
            self.run(&["-E", "-dM", "-v", &empty.to_string_lossy()]).and_then(Ended::successfully);
        let described = described.with_context(|| format!("cannot use the C compiler `{}`", self.name))?;
        let definitions = described.stdout.lines().filter_map(|line| line.strip_prefix("#define "));
        self.macros = definitions.map(split_definition).collect();

        let listed = described.stderr.lines().skip_while(|line| !line.starts_with("#include <")).skip(1);
        for line in listed.map_while(|line| line.strip_prefix(' ')) {
            let Ok(directory) = PathBuf::from(line).real() else { continue };
            if directory.join("stdarg.h").is_file() && !directory.join("stdio.h").is_file() {
                self.own_directory.get_or_insert(directory);
            } else {
                self.directories.push(directory);
            }
        }
        Ok(())
    }

    /// The first of the macros in `names` that only one of this compiler and clang defines.
    fn first_unlike(&self, names: &'static str, clangs: &[String]) -> Option<&'static str> {
        names.split(' ').find(|name| clangs.iter().any(|own| own == name) != self.macros.contains_key(*name))
    }

    /// Fails if the compiler is for another target. `clangs` are the macros that clang has for this one.
    fn check_target(&self, target: &'static layout_core::Target, clangs: &[String]) -> Result<()> {
        let name = &self.name;
        let pointer = self.macros.get("__SIZEOF_POINTER__").and_then(|bytes| bytes.parse::<u64>().ok());
        let Some(bytes) = pointer else { bail!("`{name}` does not list its macros as GCC and clang do") };
        let wanted = layout_model::Abi::of(target).word;
        if bytes != wanted {
            bail!(
                "`{name}` is for another target: its pointers have {bytes} bytes, and those of {target} have {wanted}"
            );
        }
        if let Some(unlike) = self.first_unlike(PLATFORMS, clangs) {
            bail!("`{name}` is for another target: it and {target} differ in whether `{unlike}` is defined");
        }
        Ok(())
    }

    /// The macros to define, and those of `clangs` to remove, for clang to look like this compiler.
    fn identity_beside(&self, clangs: Vec<String>) -> Identity {
        let mut changes = Vec::new();
        for (name, value) in &self.macros {
            if name.starts_with("__") && !name.contains('(') && !value.contains("__attribute__") {
                changes.push((name.clone(), Some(value.clone())));
            }
        }
        for name in clangs {
            // Ours fix the clock, and are no part of a compiler's identity.
            let is_clock = name.starts_with("__DATE") || name.starts_with("__TIME");
            if name.starts_with("__") && !is_clock && !self.macros.contains_key(&name) {
                changes.push((name, None));
            }
        }
        Identity(changes.into_iter().collect())
    }

    fn run(&self, arguments: &[&str]) -> Result<Ended> {
        let mut command = std::process::Command::new(&self.words[0]);
        crate::tool::restore_environment(&mut command);
        // Its messages and its list of directories are read in English.
        command.args(&self.words[1..]).args(arguments).env("LC_ALL", "C");
        process::run(command, Duration::from_secs(CC_SECONDS), "")
    }

    /// What makes clang see the same declarations.
    pub fn flags_for_clang(&self) -> Vec<String> {
        let is_of_type = |name: &&String| {
            TYPE_MACROS.iter().any(|start| name.starts_with(start))
                && ["_TYPE__", "_MAX__", "_MIN__", "_WIDTH__"].iter().any(|end| name.ends_with(end))
        };
        let redefined = self.macros.iter().filter(|(name, _)| is_of_type(name));
        let redefined =
            redefined.flat_map(|(name, value)| [format!("-U{name}"), format!("-D{name}={value}")]);
        let sign =
            if self.macros.contains_key("__CHAR_UNSIGNED__") { "-funsigned-char" } else { "-fsigned-char" };
        command::for_the_preprocessor(&self.words).into_iter().chain(redefined).chain([sign.into()]).collect()
    }

    /// The text of a `stdint.h` that is the C library's, or else GCC's own.
    pub fn own_stdint(&self) -> Option<String> {
        let own = Some(self.own_directory.as_ref()?.join("stdint-gcc.h")).filter(|file| file.is_file())?;
        let name = own.to_str().filter(|name| !name.contains(['"', '\n']))?;
        let is_hosted = self.macros.get("__STDC_HOSTED__").is_some_and(|value| value == "1");
        Some(if is_hosted { "#include_next <stdint.h>\n".into() } else { format!("#include \"{name}\"\n") })
    }
}
