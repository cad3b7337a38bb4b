//! The compiler's command line, which is the macro's own.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use layout_core::{Target, TargetSet};
use layout_syntax::{CrateRoot, Edition, RustcFlag};

use super::{Cfg, parse_cfg};

#[derive(Default)]
pub struct Arguments {
    /// `None` if the source comes on standard input, as a doctest's may.
    pub root: Option<CrateRoot>,
    has_source: bool,
    target: Option<String>,
    /// With those that other flags and the tool imply.
    pub cfg: Vec<Cfg>,
    /// Each dependency's name, and its compiled file.
    pub externs: Vec<(String, PathBuf)>,
    /// `-C panic`.
    pub panic: Option<String>,
    /// Each `target-cpu=…` and `target-feature=…`.
    pub processor: Vec<String>,
    /// rustc is making code, so cargo may have started it before its dependencies are done.
    pub is_pipelined: bool,
    /// Cargo caps the lints of what comes from a registry or from git.
    caps_lints: bool,
}

impl Arguments {
    /// `None` where no compiler runs the macro, as in an editor.
    pub fn of_this_process() -> Option<Self> {
        let mut all = command_line().into_iter();
        let program = all.next()?;
        // Cargo hands over what follows `cargo clippy --` in a variable.
        let for_clippy = std::env::var("CLIPPY_ARGS").ok().filter(|_| stem(&program) == "clippy-driver");
        let for_clippy = for_clippy.iter().flat_map(|all| all.split_terminator("__CLIPPY_HACKERY__"));
        let all = all.chain(for_clippy.filter(|word| *word != "--no-deps").map(String::from));
        let expand = |argument: String| match argument.strip_prefix('@') {
            Some(file) => {
                std::fs::read_to_string(file).ok().map(|text| text.lines().map(String::from).collect())
            }
            None => Some(vec![argument]),
        };
        let arguments = Self::parse(&program, all.map(expand).collect::<Option<Vec<_>>>()?.concat());
        arguments.has_source.then_some(arguments)
    }

    pub(super) fn parse(program: &str, arguments: Vec<String>) -> Self {
        let mut found = Self::default();

        let mut root = None;
        let mut edition = Edition::Rust2015;
        let mut is_test = false;
        let mut is_optimised = false;
        let mut asserts = None;
        for flag in RustcFlag::read_all(arguments) {
            match flag {
                // clippy's driver is given the path of rustc too.
                RustcFlag::Operand(word)
                    if word == "-" || (Path::new(&word).is_file() && stem(&word) != "rustc") =>
                {
                    root.get_or_insert(word);
                }
                RustcFlag::Operand(_) => {}
                RustcFlag::Cfg(option) => found.cfg.push(parse_cfg(&option)),
                RustcFlag::Panic(strategy) => found.panic = Some(strategy),
                RustcFlag::Processor(flag) => found.processor.push(flag),
                RustcFlag::DebugAssertions(is_on) => asserts = Some(is_on),
                RustcFlag::Optimised(is_on) => is_optimised = is_on,
                RustcFlag::Other(name, value) => match name.as_str() {
                    "--test" => is_test = true,
                    "--edition" => edition = Edition::of_year(&value),
                    "--emit" => found.is_pipelined |= value.contains("link"),
                    "--cap-lints" => found.caps_lints = true,
                    "--target" => found.target = Some(value),
                    "--crate-type" if value == "proc-macro" => found.set("proc_macro"),
                    "--extern" => found.add_extern(&value),
                    _ => {}
                },
            }
        }
        let tool = stem(program);
        let implied = [
            ("debug_assertions", asserts.unwrap_or(!is_optimised)),
            ("test", is_test && tool != "rustdoc"),
            ("doc", tool == "rustdoc"),
            ("doctest", is_test && tool == "rustdoc"),
            ("clippy", tool == "clippy-driver"),
            ("miri", tool == "miri"),
        ];
        implied.into_iter().filter(|(_, is_set)| *is_set).for_each(|(option, _)| found.set(option));
        found.has_source = root.is_some();
        found.root = root.filter(|root| root != "-").map(|root| CrateRoot { file: root.into(), edition });
        found
    }

    fn add_extern(&mut self, value: &str) {
        let (key, file) = value.split_once('=').unwrap_or((value, ""));
        // Options such as `priv:` come before the name. This one marks the standard library.
        if !key.contains("noprelude") {
            self.externs.push((key.rsplit(':').next().unwrap_or(key).into(), file.into()));
        }
    }

    fn set(&mut self, option: &str) {
        self.cfg.push((option.into(), None));
    }

    /// If cargo is building this crate as someone's dependency, the one target that matters to them.
    pub fn dependents_target() -> Option<TargetSet> {
        static TARGET: LazyLock<Option<TargetSet>> = LazyLock::new(|| {
            let is_dependency =
                std::env::var_os("CARGO").is_some() && std::env::var_os("CARGO_PRIMARY_PACKAGE").is_none();
            let arguments = is_dependency.then(Arguments::of_this_process)?.filter(|it| it.caps_lints)?;
            Some(arguments.target().into_iter().collect())
        });
        *TARGET
    }

    /// The target being built, if the table has it.
    pub fn target(&self) -> Option<&'static Target> {
        match &self.target {
            Some(triple) => Target::all().iter().find(|target| target.triple() == triple),
            None => Self::host(),
        }
    }

    /// A macro is built for the machine that runs it.
    pub fn host() -> Option<&'static Target> {
        Target::BEING_BUILT.map(|(index, _)| &Target::all()[index])
    }
}

/// With musl or on a BSD, the standard library gives a loaded library no arguments.
fn command_line() -> Vec<String> {
    let given: Vec<_> = std::env::args_os().map(|argument| argument.to_string_lossy().into_owned()).collect();
    let mut files = ["/proc/self/cmdline", "/proc/curproc/cmdline"].into_iter().filter(|_| given.is_empty());
    match files.find_map(|file| std::fs::read(file).ok()) {
        Some(bytes) => String::from_utf8_lossy(&bytes).split_terminator('\0').map(String::from).collect(),
        None => given,
    }
}

fn stem(path: &str) -> &str {
    Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(program: &str, line: &str) -> Arguments {
        Arguments::parse(program, line.split(' ').map(String::from).collect())
    }

    #[test]
    fn a_flag_reads_the_same_in_each_spelling() {
        for line in [
            "--cfg a=\"b\" --edition 2021 --target avr-none --extern x=y.rlib -C opt-level=3 -o Cargo.toml src/lib.rs",
            "--test src/lib.rs --cfg=a=\"b\" --edition=2021 --target=avr-none --extern=priv:x=y.rlib -Copt_level=s",
        ] {
            let found = parse("rustc", line);
            let root = found.root.as_ref().unwrap();
            assert_eq!((root.file.to_str(), root.edition), (Some("src/lib.rs"), Edition::Rust2021));
            assert_eq!(found.target().map(Target::triple), Some("avr-none"));
            assert_eq!(found.externs, [("x".into(), "y.rlib".into())]);
            let options: Vec<_> = found.cfg.iter().filter(|(name, _)| name != "test").collect();
            assert_eq!(options, [&("a".into(), Some("b".into()))]);
        }
    }

    #[test]
    fn each_tool_sets_its_own_options() {
        let options =
            |program, line| parse(program, line).cfg.into_iter().map(|(name, _)| name).collect::<Vec<_>>();
        assert_eq!(options("/bin/rustc", "--test -"), ["debug_assertions", "test"]);
        assert_eq!(options("/bin/rustdoc", "--test -O -"), ["doc", "doctest"]);
        assert_eq!(options("clippy-driver.exe", "-O -C debug-assertions -"), ["debug_assertions", "clippy"]);
    }
}
