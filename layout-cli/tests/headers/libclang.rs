//! What we read from libclang is what the compiler computes, on every target and in old versions too.

use layout_cli::header::{self, HeaderOptions};
use layout_compare::pins::PinFile;
use layout_core::Target;

use crate::project::*;

const HEADER: &str = "
#include <stddef.h>
#include <stdint.h>
#include <limits.h>
#include <stdbool.h>
enum small { A, B };
struct ints { bool a; short b; char c; int d; char e; long f; char g; size_t h; };
struct wide { char a; int64_t b; };
struct floats { char a; float b; char c; double d; };
struct longest { char a; long double b; };
struct mixed { char a; enum small b; void (*c)(void); unsigned bits : 3; char d; union { short e; void *f; }; int g[]; };
struct trailing { char a; int b; } __attribute__((packed));
#pragma pack(2)
typedef struct { char a; struct nested { char a; int b; } b; } packed_t;
";

const TYPES: [(&str, &str); 8] = [
    ("struct ints", "abcdefgh"),
    ("struct wide", "ab"),
    ("struct floats", "abcd"),
    ("struct longest", "ab"),
    ("struct mixed", "abcdg"),
    ("struct trailing", "ab"),
    ("struct nested", "ab"),
    ("packed_t", "ab"),
];

fn served() -> Vec<&'static Target> {
    Target::all().iter().filter(|target| target.clang_args().is_some()).collect()
}

#[test]
#[ignore = "needs libclang and clang 22"]
fn layouts_equal_the_compilers_on_every_target() {
    let project = Project::pair("", HEADER);
    let asked =
        TYPES.map(|(name, fields)| (name.to_owned(), fields.chars().map(String::from).collect::<Vec<_>>()));
    let names = TYPES.map(|(name, _)| name.to_owned());
    testkit::parallel_map(&served(), |target| {
        let options = HeaderOptions { assume_clang: true, ..HeaderOptions::default() };
        let read = header::types(&[project.path().join("api.h")], target, &options, &names);
        let entries = read.unwrap_or_else(|error| panic!("{target}: {error:#}")).items;
        let measured = testkit::clang::layouts(target.triple(), &[], HEADER, &asked).unwrap();
        assert_eq!(entries.len(), measured.len());
        for ((entry, measured), (_, fields)) in entries.iter().zip(measured).zip(&asked) {
            let layout = entry.layout_or_cause().unwrap();
            let listed = layout.fields().iter().filter(|field| fields.contains(&field.name));
            let offsets = listed.map(|field| field.offset.bytes()).collect();
            let ours = testkit::Measured { size: layout.size.bytes(), align: layout.align.bytes(), offsets };
            assert_eq!(ours, measured, "{} on {target}", entry.name);
        }
    });
}

#[test]
#[ignore = "needs libclang 14 and 22"]
fn an_old_libclang_gives_the_same_layout_or_a_refusal() {
    let project = Project::pair("", HEADER);
    let show = "show api.h --format json";
    // One target of each C ABI, and each of Apple's systems, which an old clang may not know.
    let mut targets = served();
    let mut seen = std::collections::HashSet::new();
    targets.retain(|target| {
        let apple_system = target.triple().split_once("-apple-").map(|(_, system)| system);
        seen.insert((std::ptr::from_ref(target.c_rules()), apple_system))
    });
    let outcomes = testkit::parallel_map(&targets, |target| {
        let old = Run::of(
            project.command(show).arg(format!("--target={target}")).env("LIBCLANG_PATH", oldest_libclang()),
        );
        if old.stderr.contains("does not support") {
            old.exits(2);
            return false;
        }
        let read =
            header::types(&[project.path().join("api.h")], target, &HeaderOptions::default(), &[]).unwrap();
        let types = old.targets()[0]["types"].as_array().unwrap().clone();
        for ty in &types {
            let layout =
                read.items.iter().find(|entry| ty["name"] == entry.name).unwrap().layout_or_cause().unwrap();
            assert!(
                ty["size"] == layout.size.bytes() && ty["align"] == layout.align.bytes(),
                "{target}: {ty}"
            );
        }
        let is_whole = types.len() == read.items.len();
        assert_eq!(is_whole, !old.stderr.contains("known to lay out"), "{target}: {}", old.stderr);
        is_whole
    });
    assert!(outcomes.iter().filter(|&&is_whole| is_whole).count() > targets.len() / 2);
}

#[test]
#[ignore = "needs libclang 14 and 22"]
fn an_old_libclang_writes_the_same_pins_and_signs_them() {
    let project = Project::pair("", HEADER);
    let args = format!("pin --header api.h -o - --target {I686} --target {MSVC} --target {AARCH64}");
    let new = project.run(&args).exits(0).stdout;
    let old = Run::of(project.command(&args).env("LIBCLANG_PATH", oldest_libclang())).exits(0).stdout;
    let versions = [&old, &new].map(|text| PinFile::read(text).unwrap().clang);
    assert!(versions[0].starts_with("14.") && versions[0] != versions[1], "{versions:?}");
    assert_eq!(old.replace(&versions[0], &versions[1]), new);
}
