//! A bug in every function, struct, field, pointee, constant and variant of published crates.

mod sites;

use std::collections::BTreeSet;

use quote::ToTokens;
use serde_json::Value;
use testkit::crates::fetch;
use testkit::process::{cache_dir, limited, stdout_of, stdout_with_input};
use testkit::scratch::copy_tree;

use self::sites::{Bug, Kind, Planter, Step};
use crate::debug_info::{Class, DebugInfo};
use crate::project::*;

/// What is said of a crate.
struct Said {
    /// The message of each mismatch that is an item's own.
    mismatches: BTreeSet<String>,
    refused: BTreeSet<String>,
}

#[derive(Debug, Default)]
struct Score {
    named: usize,
    refused: Vec<String>,
    /// C has `void` where these are, so they change nothing.
    harmless: usize,
    silent: Vec<String>,
}

/// A copy of the crate whose `src/lib.rs` is what rustc expands it to.
fn expanded(name: &str, version: &str, features: &str) -> (Project, syn::File) {
    let project = Project::new(&[]);
    copy_tree(&fetch(name, version), project.path());
    let mut manifest: toml::Table = project.read("Cargo.toml").parse().unwrap();
    manifest.retain(|key, _| !["dev-dependencies", "test", "example", "bench"].contains(&key));
    manifest.insert("workspace".into(), toml::Table::new().into());
    // No library is needed, and no script here gives an option that its features do not.
    let package = manifest["package"].as_table_mut().unwrap();
    package.remove("links");
    package.insert("build".into(), false.into());
    project.write("Cargo.toml", manifest.to_string());
    let mut cargo = limited("cargo", 900, 12);
    cargo.args([
        "rustc",
        "--quiet",
        "--lib",
        "--profile=check",
        "--features",
        features,
        "--",
        "-Zunpretty=expanded",
    ]);
    cargo.env("RUSTC_BOOTSTRAP", "1").env("CARGO_TARGET_DIR", cache_dir("planted")).env("OUT_DIR", ".");
    let source = stdout_of(cargo.current_dir(project.path()));
    (project, syn::parse_file(&source).unwrap())
}

fn check(project: &Project, file: &syn::File, args: &str) -> Said {
    project.write("src/lib.rs", file.to_token_stream().to_string());
    let report =
        project.run(&format!("check -t {X86_64} --deny-unmatched --format json {args}")).targets().remove(0);
    assert!(report["error"].is_null(), "{}", report["error"]);
    let list = |value: &Value| value.as_array().unwrap().clone();
    let own = list(&report["mismatches"]).into_iter().filter(|it| it["comes_from"].is_null());
    let kinds = report["kinds"].as_object().unwrap().values().chain([&report]);
    let refused = kinds.flat_map(|kind| [list(&kind["unmatched"]), list(&kind["unresolved"])].concat());
    Said {
        mismatches: own.map(|it| it["message"].as_str().unwrap().into()).collect(),
        refused: refused.map(|it| it.as_str().or(it["name"].as_str()).unwrap().into()).collect(),
    }
}

/// Whether clang has `void` at or before the changed type, where any Rust type is as right as another.
fn faces_void(project: &Project, args: &str, function: &str, bug: &Bug) -> bool {
    let words: Vec<_> = args.split(' ').collect();
    let values = |flag| words.windows(2).filter(move |pair| pair[0] == flag).map(|pair| pair[1]);
    let mut clang = testkit::clang::clang();
    clang.current_dir(project.path()).args("-xc -w -g -S -emit-llvm -o - -I. -".split(' '));
    clang.args(values("-I").map(|directory| format!("-I{directory}")));
    for name in values("--pkg-config") {
        clang.args(stdout_of(limited("pkg-config", 60, 4).args(["--cflags", name])).split_whitespace());
    }
    let includes: String = values("--header").map(|header| format!("#include <{header}>\n")).collect();
    let ir = stdout_with_input(&mut clang, &format!("{includes}__typeof__({function}) *probe;"));
    let info = DebugInfo::of(&ir);
    let mut ty = info.pointee_of("probe");
    for step in &bug.path {
        ty = match (*step, ty.class()) {
            (Step::Parameter(at), Class::Function) => ty.signature()[at],
            (Step::Parameter(at), Class::Pointer) => ty.inner().signature()[at],
            (Step::Pointee, Class::Pointer) if ty.inner().class() == Class::Void => return true,
            (Step::Pointee, Class::Pointer) => ty.inner(),
            _ => break,
        };
    }
    false
}

impl Said {
    /// `Some(true)` if there is a mismatch about the item that `before` lacks, and `Some(false)` if the
    /// item fails in another way: it is refused, or was wrong as published.
    fn names(&self, item: &str, before: &Self) -> Option<bool> {
        let is_about = |message: &String| {
            [format!("`{item}`"), format!("`{item}::")].iter().any(|it| message.contains(it))
        };
        let mut own = self.mismatches.iter().filter(|it| is_about(it)).peekable();
        let owner = item.split("::").next().unwrap();
        let fails = own.peek().is_some() || self.refused.contains(item) || self.refused.contains(owner);
        fails.then(|| own.any(|it| !before.mismatches.contains(it)))
    }
}

fn score((name, version, features, args): (&str, &str, &str, &str)) -> Score {
    let (project, file) = expanded(name, version, features);
    let args = format!("--features={features} {args}");
    let before = check(&project, &file, &args);
    let with_bugs = |kind, round, only: Option<&str>| {
        let mut file = file.clone();
        let planted = Planter::plant(kind, round, only, &mut file);
        (!planted.is_empty()).then(|| (planted, check(&project, &file, &args)))
    };
    let mut score = Score::default();
    for kind in [Kind::Function, Kind::Struct, Kind::Constant, Kind::Variant] {
        for (round, (planted, said)) in (0..).map_while(|round| with_bugs(kind, round, None)).enumerate() {
            for (item, bug) in planted {
                let verdict = said.names(&item, &before);
                if verdict.is_none() && kind == Kind::Function && faces_void(&project, &args, &item, &bug) {
                    score.harmless += 1;
                    continue;
                }
                // A bug in a struct that this one holds may have hidden this one's.
                match verdict.or_else(|| with_bugs(kind, round, Some(&item))?.1.names(&item, &before)) {
                    Some(true) => score.named += 1,
                    Some(false) => score.refused.push(format!("{name}: {item}")),
                    None => score.silent.push(format!("{name}: {item}: {}", bug.what)),
                }
            }
        }
    }
    score
}

const CRATES: [(&str, &str, &str, &str); 6] = [
    (
        "lz4-sys",
        "1.11.1+lz4-1.10.0",
        "",
        "--header liblz4/lib/lz4.h --header liblz4/lib/lz4hc.h --header liblz4/lib/lz4frame.h",
    ),
    (
        "cairo-sys-rs",
        "0.22.9",
        "",
        "--pkg-config cairo --prefix CAIRO_ --header cairo.h --header cairo-svg.h --header cairo-pdf.h --header cairo-ps.h --header cairo-script.h --header cairo-ft.h",
    ),
    (
        "yeslogic-fontconfig-sys",
        "6.0.2",
        "dlopen",
        "--pkg-config fontconfig --header fontconfig/fontconfig.h --header fontconfig/fcfreetype.h",
    ),
    (
        "clang-sys",
        "1.9.1",
        "runtime,clang_18_0",
        "-I /usr/lib/llvm-22/include --header clang-c/Index.h --header clang-c/Documentation.h --header clang-c/CXCompilationDatabase.h --header clang-c/Rewrite.h",
    ),
    ("libdbus-sys", "0.2.7", "", "--pkg-config dbus-1 --header dbus/dbus.h"),
    ("odbc-sys", "0.31.2", "", "--prefix SQL_ --header sql.h --header sqlext.h --header sqlucode.h"),
];

#[test]
#[ignore = "needs libclang, the libraries' headers and published crates"]
fn nearly_every_bug_is_named_and_none_passes() {
    let scores = testkit::parallel_map(&CRATES, |&krate| score(krate));
    for ((name, ..), score) in CRATES.iter().zip(&scores) {
        println!(
            "{name}: {} named, {} harmless, {} refused: {:?}",
            score.named,
            score.harmless,
            score.refused.len(),
            BTreeSet::from_iter(&score.refused)
        );
    }
    let silent: Vec<_> = scores.iter().flat_map(|score| &score.silent).collect();
    assert!(silent.is_empty(), "{silent:#?}");
    let named: usize = scores.iter().map(|score| score.named).sum();
    let others: usize = scores.iter().map(|score| score.refused.len() + score.harmless).sum();
    assert!(named > 5000 && 100 * named >= 98 * (named + others), "{named} named, {others} not");
}
