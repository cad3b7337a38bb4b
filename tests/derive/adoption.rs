//! Published crates that were written by hand, with no edit but the derive on each `repr(C)` type, or
//! else one line. The sizes are compared with rustc's for the compiled crate.

#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use testkit::compiled::{Dependent, without_c_builds};
use testkit::process::{cache_dir, limited, workspace_root};
use testkit::scratch::{Outcome, copy_tree};

use crate::{I686, LINUX};

/// No type has it, so each one that is checked fails, and says its own.
const WRONG_SIZE: u64 = 999_999_999;

struct Published {
    name: &'static str,
    version: &'static str,
    /// With any, the default ones are off.
    features: &'static [&'static str],
    hints: &'static str,
}

const fn published(name: &'static str, version: &'static str) -> Published {
    Published { name, version, features: &[], hints: "" }
}

fn sources(directory: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] }).collect()
}

impl Published {
    /// Each error of the crate's build on this machine, once `edit` has had each file.
    fn errors(&self, edit: impl Fn(&Path, String) -> String) -> Vec<String> {
        let copy = tempfile::tempdir().unwrap();
        copy_tree(&testkit::crates::fetch(self.name, self.version), copy.path());
        let manifest = std::fs::read_to_string(copy.path().join("Cargo.toml")).unwrap();
        let root = manifest
            .split("[lib]")
            .nth(1)
            .and_then(|lib| lib.split("path = \"").nth(1)?.split('"').next())
            .unwrap_or("src/lib.rs");
        for path in
            sources(copy.path()).into_iter().filter(|path| path.extension().is_some_and(|it| it == "rs"))
        {
            let role = if path == copy.path().join(root) { Path::new("root") } else { &path };
            std::fs::write(&path, edit(role, std::fs::read_to_string(&path).unwrap())).unwrap();
        }
        let manifest =
            format!("{manifest}\n[workspace]\n[dependencies.target-layout]\npath = {:?}", workspace_root());
        std::fs::write(copy.path().join("Cargo.toml"), manifest).unwrap();
        std::fs::copy(workspace_root().join("Cargo.lock"), copy.path().join("Cargo.lock")).unwrap();

        let mut cargo = limited("cargo", 900, 12);
        cargo
            .args(["check", "--lib", "--message-format=json", "--features", &self.features.join(",")])
            .args(without_c_builds(LINUX));
        cargo.args((!self.features.is_empty()).then_some("--no-default-features"));
        let outcome =
            Outcome::of(cargo.current_dir(copy.path()).env("CARGO_TARGET_DIR", cache_dir("adoption")));
        let messages = outcome
            .stdout
            .lines()
            .map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap()["message"].take());
        let errors: Vec<_> = messages
            .filter(|it| it["level"] == "error")
            .map(|it| it["message"].as_str().unwrap().to_owned())
            .collect();
        assert!(!errors.is_empty(), "{}", outcome.stderr);
        errors
    }

    fn assert_checked(&self, triple: &str, real: &BTreeMap<String, BTreeSet<u64>>) {
        let keys = format!("expect(target = {triple:?}, size = {WRONG_SIZE}), {}", self.hints);
        // Edition 2015 needs it, and it must follow the root's inner attributes.
        let import = |path: &Path| {
            if path == Path::new("root") {
                "\n#[allow(unused_extern_crates)] extern crate target_layout;\n"
            } else {
                ""
            }
        };
        let derived = self.errors(|path, text| {
            let line = |line: &str| match line.trim_start().starts_with("#[repr(C") {
                true => format!("#[derive(::target_layout::TargetLayout)] #[layout({keys})] {line}\n"),
                false => format!("{line}\n"),
            };
            text.lines().map(line).collect::<String>() + import(path)
        });
        let whole = self.errors(|path, text| match import(path) {
            "" => text,
            import => format!("{text}{import}target_layout::assert_layout!(mod crate, {keys});"),
        });
        let files = sources(&testkit::crates::fetch(self.name, self.version));
        let text: String = files.iter().flat_map(std::fs::read_to_string).collect();
        for (way, errors) in [("the derive", derived), ("one line", whole)] {
            let size = |error: &String| {
                let (name, rest) = error
                    .trim_start_matches("evaluation panicked: ")
                    .strip_prefix('`')?
                    .split_once("` is ")?;
                Some((
                    name.to_owned(),
                    rest.split(' ')
                        .next()?
                        .parse::<u64>()
                        .ok()
                        .filter(|_| rest.contains("but `expect` says"))?,
                ))
            };
            let (sizes, others): (Vec<_>, Vec<_>) = errors.iter().partition(|error| size(error).is_some());
            let sizes: Vec<_> = sizes.into_iter().filter_map(size).collect();
            // That a type holds a `String` or the like is a verdict, and no refusal.
            let (undefined, others): (Vec<_>, Vec<_>) =
                others.into_iter().partition(|error| error.contains("` has no defined layout\ncause: "));
            let is_undefined =
                |name: &str| undefined.iter().any(|error| error.starts_with(&format!("`{name}::")));
            // rustc has no size for a generic type, which may share its name with one that is not.
            let is_generic =
                |name: &str, size| text.contains(&format!("struct {name}<E")) && !real[name].contains(size);
            let known: Vec<_> = sizes
                .iter()
                .filter(|(name, size)| real.contains_key(name) && !is_generic(name, size))
                .collect();
            let wrong: Vec<_> = known
                .iter()
                .filter(|(name, size)| !real[name].contains(size))
                .map(|it| (it, &real[&it.0]))
                .collect();
            println!(
                "{}, {way}: {} checked, {} of them compared with rustc; {} other errors",
                self.name,
                sizes.len(),
                known.len(),
                others.len()
            );
            others.iter().for_each(|error| println!("    {}", error.replace('\n', " ")));
            assert!(wrong.is_empty(), "{}, {way}: {wrong:?}", self.name);
            assert!(!known.is_empty() && others.len() * 19 <= sizes.len(), "{}, {way}", self.name);
            let seen: BTreeSet<_> = known.iter().map(|(name, _)| name).collect();
            let missed: Vec<_> = real
                .keys()
                .filter(|name| way == "one line" && !seen.contains(name) && !is_undefined(name))
                .collect();
            assert!(missed.len() * 20 <= real.len(), "{} lacks {missed:?}", self.name);
        }
    }
}

fn assert_checked(triple: &str, standard_library: &str, crates: &[Published]) {
    let line = |Published { name, version, features, .. }: &Published| {
        format!(
            "{name} = {{ version = \"={version}\", features = {features:?}, default-features = {} }}\n",
            features.is_empty()
        )
    };
    let dependent =
        Dependent::new(triple, &crates.iter().map(line).collect::<String>(), Some(standard_library));
    for krate in crates {
        let mut real = BTreeMap::<_, BTreeSet<_>>::new();
        for (path, measured) in dependent.layouts(krate.name) {
            real.entry(path.rsplit("::").next().unwrap().to_owned()).or_default().insert(measured.size);
        }
        krate.assert_checked(triple, &real);
    }
}

#[test]
#[ignore = "fetches crates, and needs rust-src and unstable flags"]
fn for_windows() {
    assert_checked(
        "x86_64-pc-windows-gnu",
        "std",
        &[published("lzma-sys", "0.1.20"), published("libgit2-sys", "0.18.9")],
    );
}

#[test]
#[ignore = "fetches crates, and needs rust-src and unstable flags"]
fn for_32_bit_linux() {
    let crates = [
        published("x11", "2.21.0"),
        Published { features: &["read"], ..published("object", "0.41.1") },
        published("multiboot2", "0.28.0"),
        published("goblin", "0.10.7"),
        published("zlib-rs", "0.6.10"),
        Published {
            features: &["net", "fs", "signal", "time", "event", "uio"],
            ..published("nix", "0.32.0")
        },
        Published {
            features: &["std", "all-apis"],
            hints: "assume_portable",
            ..published("rustix", "1.1.7")
        },
    ];
    assert_checked(I686, "std", &crates);
}

#[test]
#[ignore = "fetches crates, and needs rust-src and unstable flags"]
fn for_uefi() {
    assert_checked("i686-unknown-uefi", "core", &[published("uefi-raw", "0.17.0")]);
}
