//! A package that is both checked by the program and built with its pin file.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;
use testkit::process::{cache_dir, limited, workspace_root};
use testkit::scratch::Outcome;

use crate::project::*;

pub const ONE_LINE: &str = "target_layout::assert_layout!(mod crate, pins = \"abi.toml\");";

/// In the place of a target, for an error in the settings.
const NO_TARGET: &str = "no target";

/// What fails, as targets and messages.
pub type Findings = BTreeSet<(String, String)>;

impl Project {
    /// `settings` go beside `headers` and `pin-file`. They must name the targets.
    pub fn package(rust: &str, c: &str, settings: &str) -> Self {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        // Packages that share a target directory need names of their own.
        let name = format!("pinned_{}_{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed));
        let project = Self::new(&[
            ("src/lib.rs", &format!("#![allow(warnings)]\n{rust}\n{ONE_LINE}\n")),
            ("api.h", c),
            (
                "Cargo.toml",
                &format!("[package]\nname = '{name}'\nedition = '2021'\n[features]\nextra = []\n"),
            ),
        ]);
        project.adopt(&format!("headers = ['api.h']\n{settings}"));
        project
    }

    /// Adds the dependency and these settings to the manifest.
    pub fn adopt(&self, settings: &str) {
        let root = workspace_root();
        let more = format!(
            "\n[workspace]\n[profile.dev]\ndebug = false\nincremental = false\n\
             [dependencies.target-layout]\npath = {root:?}\nfeatures = ['alloc', 'module']\n\
             [package.metadata.target-layout]\npin-file = 'abi.toml'\n{settings}\n"
        );
        self.write("Cargo.toml", self.read("Cargo.toml") + &more);
        self.write("Cargo.lock", std::fs::read(root.join("Cargo.lock")).unwrap());
    }

    #[track_caller]
    pub fn edit(&self, name: &str, old: &str, new: &str) {
        let text = self.read(name);
        assert!(text.contains(old), "no `{old}` in {name}");
        self.write(name, text.replacen(old, new, 1));
    }

    /// `cargo check`, with more arguments split at spaces.
    pub fn build(&self, args: &str) -> Outcome {
        let mut cargo = limited("cargo", 900, 12);
        cargo.args(["check", "--quiet"]).args(args.split_whitespace()).current_dir(self.path());
        cargo.env("CARGO_TARGET_DIR", cache_dir("scratch")).env("CARGO_TERM_COLOR", "never");
        Outcome::of(cargo.env_remove("RUSTFLAGS"))
    }

    /// Asserts that `check`, and the build with the pin file as it is, fail for the same reasons.
    #[track_caller]
    pub fn common_findings(&self) -> Findings {
        let check = self.run("check --format json");
        let build = self.build("");
        let context = || {
            let files = ["Cargo.toml", "api.h", "src/lib.rs"].map(|name| self.path().join(name));
            let short = files.iter().filter_map(|path| std::fs::read_to_string(path).ok());
            let short: Vec<_> = short.filter(|text| text.len() < 10_000).collect();
            format!("{}\n{}\n{}", short.join("\n"), check.stderr, build.stderr)
        };
        let findings = checks_findings(&check);
        let (shown, folded) = (builds_findings(&build), folded_findings(&build));
        if folded == 0 {
            assert_eq!(findings, shown, "{}", context());
        } else {
            let [all, shown] = [&findings, &shown].map(|all| BTreeSet::from_iter(all.iter().map(|it| &it.1)));
            assert!(shown.is_subset(&all), "{all:#?}\n{}", context());
            assert!((1..=folded).contains(&(all.len() - shown.len())), "{all:#?}\n{}", context());
        }
        assert_eq!([check.status == 0, build.passed], [findings.is_empty(); 2], "{}", context());
        findings
    }

    /// Pins, and asserts that both ways fail for just these items, or pass if there are none.
    #[track_caller]
    pub fn assert_both_fail_for(&self, items: &[&str]) {
        self.run("pin").exits(0);
        assert_about(&self.common_findings(), items);
    }
}

/// Asserts that each finding names one of `items`, and that each of them is named.
#[track_caller]
pub fn assert_about(findings: &Findings, items: &[&str]) {
    let names = |message: &str, item: &str| message.contains(&format!("`{item}"));
    for item in items {
        assert!(findings.iter().any(|(_, message)| names(message, item)), "no `{item}` in {findings:#?}");
    }
    for (_, message) in findings {
        assert!(items.iter().any(|item| names(message, item)), "{message}");
    }
}

fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// An item with no partner. Each side words it for its own reader.
fn unmatched(name: &str) -> String {
    format!("`{name}` is unmatched")
}

/// Of a first cause and what follows from it, only the first that is the item's own counts.
fn checks_findings(check: &Run) -> Findings {
    let errors = check.stderr.lines().filter_map(|line| line.strip_prefix("error: "));
    let of_rules = errors.filter(|error| error.starts_with("rename "));
    let mut findings: Findings = of_rules.map(|error| (NO_TARGET.into(), error.into())).collect();
    for report in check.targets() {
        let target = text(&report["target"]);
        let mut add = |message: String| findings.insert((target.into(), message));
        let mut is_told = false;
        for mismatch in list(&report["mismatches"]) {
            is_told &= mismatch["first"] == false;
            if !is_told && mismatch["comes_from"].is_null() {
                add(text(&mismatch["message"]).into());
                is_told = true;
            }
        }
        for kind in report["kinds"].as_object().into_iter().flat_map(|kinds| kinds.values()).chain([&report])
        {
            for note in list(&kind["unresolved"]) {
                let (name, reason) = (text(&note["name"]), text(&note["reason"]));
                let is_whole = reason.contains(" cannot be checked: ");
                add(if is_whole { reason.into() } else { format!("`{name}` cannot be checked: {reason}") });
            }
            for name in list(&kind["unmatched"]).map(text) {
                let is_refused = |line: &str| {
                    let is_here = line.contains(target) || line.starts_with("error: on all ");
                    line.starts_with("error") && is_here && line.contains(&format!("matches `{name}`"))
                };
                if check.stderr.lines().any(is_refused) {
                    add(unmatched(name));
                }
            }
        }
    }
    findings
}

/// Each error is a headline and then a line with its targets.
fn builds_findings(build: &Outcome) -> Findings {
    let mut findings = Findings::new();
    for error in build.errors() {
        let mut lines = error.lines().map(str::trim);
        let headline = lines.next().unwrap().trim_start_matches("error: ");
        let targets = lines.next().and_then(|line| line.strip_prefix("on ")).unwrap_or(NO_TARGET);
        let message = match headline.split_once("` cannot be checked: the headers have no ") {
            Some((name, _)) => unmatched(&name[1..]),
            None => headline.into(),
        };
        findings.extend(targets.split(", ").map(|target| (target.into(), message.clone())));
    }
    findings
}

/// How many findings are only counted, under another that has their cause.
fn folded_findings(build: &Outcome) -> usize {
    let count = |line: &str| {
        line.trim().strip_prefix("and ")?.split_once(" more with this cause")?.0.parse::<usize>().ok()
    };
    build.stderr.lines().filter_map(count).sum()
}
