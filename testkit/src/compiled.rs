//! Asks rustc about the types of published crates, as cargo builds them. Needs unstable flags, and
//! `RUST_SRC_PATH` for a target whose standard library is not installed.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;

use crate::Measured;
use crate::process::{cache_dir, limited, path_from_env, run_with_input, stdout_of};
use crate::rustc::parse_dump;

/// cargo's arguments to skip the build scripts that compile C, and set nothing that layout needs.
pub fn without_c_builds(triple: &str) -> [String; 3] {
    ["z", "git2", "lzma"].map(|library| format!("--config=target.{triple}.{library}.rustc-link-lib=[]"))
}

/// A package that depends on published crates, for one target.
pub struct Dependent {
    directory: PathBuf,
    triple: String,
    standard_library: Option<String>,
}

impl Dependent {
    /// `dependencies` are lines of a manifest. `standard_library` is `core` or `std`, if it has to be built.
    pub fn new(triple: &str, dependencies: &str, standard_library: Option<&str>) -> Self {
        let directory = cache_dir(&format!("compiled/{triple}"));
        let manifest = format!(
            "[package]\nname = \"probe\"\nedition = \"2021\"\n[lib]\npath = \"lib.rs\"\n[workspace]\n\
             [profile.dev]\nincremental = false\n[dependencies]\n{dependencies}\n"
        );
        std::fs::write(directory.join("Cargo.toml"), manifest).expect("a writable directory");
        std::fs::write(directory.join("lib.rs"), "").expect("a writable directory");
        Self { directory, triple: triple.into(), standard_library: standard_library.map(String::from) }
    }

    fn cargo(&self, subcommand: &str) -> Command {
        let mut command = limited("cargo", 1200, 12);
        command.current_dir(&self.directory).env("RUSTC_BOOTSTRAP", "1").env_remove("CARGO_TARGET_DIR");
        command.args([subcommand, "--quiet", "--profile=check", "--target", &self.triple]);
        command.args(without_c_builds(&self.triple));
        if let Some(library) = &self.standard_library {
            command.arg(format!("-Zbuild-std={library}"));
            command.env("__CARGO_TESTS_ONLY_SRC_ROOT", path_from_env("RUST_SRC_PATH"));
        }
        command
    }

    /// rustc's layout of each of a package's types that has a `repr` and no parameters but lifetimes,
    /// by path. rustc lists the types too, so none depends on what we find.
    pub fn layouts(&self, package: &str) -> BTreeMap<String, Measured> {
        let expanded =
            stdout_of(self.cargo("rustc").args(["-p", package, "--lib", "--", "-Zunpretty=expanded"]));
        let types = types_with_repr(&expanded);
        let mut counts = BTreeMap::<_, usize>::new();
        types.iter().for_each(|ty| *counts.entry(ty.name).or_default() += 1);
        // rustc lays out a type behind a private module too, but its search for advice is slow. So a
        // type whose name is its own is first looked for where it is usually re-exported.
        let likely = types.iter().filter(|ty| counts[ty.name] == 1 || ty.public_modules == ty.modules.len());
        let (mut found, _) = self.probe(package, likely.map(|ty| (ty, ty.public_modules)).collect());
        let rest = types.iter().filter(|ty| !found.contains_key(&ty.path()));
        let (more, stderr) = self.probe(package, rest.map(|ty| (ty, ty.modules.len())).collect());
        found.extend(more);
        assert_eq!(found.len(), types.len(), "rustc failed for {package} on {}: {stderr:.1000}", self.triple);
        found
    }

    /// The LLVM IR of a library with this source, with debug information.
    pub fn llvm_ir(&self, source: &str) -> String {
        let output = self.directory.join("probe.ll");
        std::fs::write(self.directory.join("lib.rs"), source).expect("a writable directory");
        let emit = format!("--emit=llvm-ir={}", output.display());
        stdout_of(self.cargo("rustc").args(["--lib", "--", "-Cdebuginfo=2", "-Ccodegen-units=1", &emit]));
        std::fs::read_to_string(output).expect("rustc writes it")
    }

    /// Asks for each type through this many of its modules. It also gives what rustc printed.
    fn probe(
        &self,
        package: &str,
        types: Vec<(&Defined<'_>, usize)>,
    ) -> (BTreeMap<String, Measured>, String) {
        let mut source = String::from(
            "#![no_std] #![feature(rustc_attrs)] #![allow(warnings)]
",
        );
        let krate = package.replace('-', "_");
        for (index, (ty, modules)) in types.iter().enumerate() {
            let path = [&[&*krate], &ty.modules[..*modules], &[ty.name]].concat().join("::");
            source += &format!(
                "#[rustc_layout(debug)] type Probe{index} = {path}<{}>;
",
                "'static,".repeat(ty.lifetimes)
            );
        }
        std::fs::write(self.directory.join("lib.rs"), source).expect("a writable directory");
        let output = run_with_input(self.cargo("rustc").args(["--lib", "--message-format=short"]), "");
        let stderr = format!(
            "
{}",
            String::from_utf8_lossy(&output.stderr)
        );
        let mut found = BTreeMap::new();
        for report in stderr
            .split(
                "
lib.rs:",
            )
            .filter(|report| report.contains("error: layout_of"))
        {
            let line: usize = report.split(':').next().and_then(|line| line.parse().ok()).expect("a line");
            found
                .insert(types[line - 2].0.path(), parse_dump(&report.split_whitespace().collect::<String>()));
        }
        (found, stderr)
    }
}

struct Defined<'a> {
    modules: Vec<&'a str>,
    /// How many of the modules, from the outermost, are public.
    public_modules: usize,
    name: &'a str,
    lifetimes: usize,
}

impl Defined<'_> {
    fn path(&self) -> String {
        [&self.modules[..], &[self.name]].concat().join("::").replace("r#", "")
    }
}

/// Each such type in rustc's pretty-printed source, where a module's items are indented one step.
fn types_with_repr(expanded: &str) -> Vec<Defined<'_>> {
    let mut modules = Vec::new();
    let mut found = Vec::new();
    let mut has_repr = false;
    for line in expanded.lines().filter(|line| !line.trim().is_empty()) {
        let item = line.trim_start();
        let depth = (line.len() - item.len()) / 4;
        if item.starts_with('}') && depth < modules.len() && line.len() - item.len() == depth * 4 {
            modules.truncate(depth);
        }
        if depth != modules.len() {
            continue;
        }
        if let Some(hints) = item.strip_prefix("#[repr(") {
            has_repr |= hints.split([',', ' ', ')']).any(|hint| hint.starts_with(['C', 't', 'u', 'i']));
        }
        let mut words = item.split(' ').skip_while(|word| word.starts_with("pub"));
        match (words.next(), words.next()) {
            (Some("mod"), Some(name)) if item.ends_with('{') => {
                modules.push((name, item.starts_with("pub ")))
            }
            (Some("struct" | "union" | "enum"), Some(name)) => {
                let (name, _) = name.split_once(['<', '(', ';']).unwrap_or((name, ""));
                let after_name =
                    item.split_once(&format!(" {name}<")).and_then(|(_, rest)| rest.split_once('>'));
                let parameters: Vec<_> =
                    after_name.into_iter().flat_map(|(list, _)| list.split(", ")).collect();
                if std::mem::take(&mut has_repr) && parameters.iter().all(|name| name.starts_with('\'')) {
                    found.push(Defined {
                        modules: modules.iter().map(|&(name, _)| name).collect(),
                        public_modules: modules.iter().take_while(|&&(_, is_public)| is_public).count(),
                        name,
                        lifetimes: parameters.len(),
                    });
                }
            }
            _ => {}
        }
    }
    found
}
