//! Published bindings, with the derive on every type and bindgen's own numbers as `expect`.

#![cfg(all(target_arch = "x86_64", target_os = "linux"))]

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::Path;

use testkit::scratch::Scratch;

const X86_64: &str = "x86_64-unknown-linux-gnu";
const I686: &str = "i686-unknown-linux-gnu";
const AARCH64: &str = "aarch64-unknown-linux-gnu";

/// What bindgen asserts of one type.
#[derive(Default)]
struct Asserted {
    keys: String,
    offsets: String,
}

#[derive(Default)]
struct Totals {
    types: usize,
    numbers: usize,
}

/// Takes bindgen's assertions out of `source`, since they hold only on their own target.
fn take_assertions(source: &str, totals: &mut Totals) -> (String, BTreeMap<String, Asserted>) {
    const START: &str = "#[allow(clippy::unnecessary_operation, clippy::identity_op)]\nconst _: () = {";
    let mut blocks = source.split(START);
    let mut rest = blocks.next().unwrap().to_owned();
    let mut asserted = BTreeMap::<String, Asserted>::new();
    for block in blocks {
        let (assertions, after) = block.split_once("\n};").unwrap();
        rest += after;
        for assertion in assertions.split_inclusive("usize").filter(|piece| piece.contains('"')) {
            let label = assertion.split('"').nth(1).unwrap();
            let number =
                assertion.trim_end_matches("usize").rsplit(|c: char| !c.is_ascii_digit()).next().unwrap();
            let (what, subject) = label.rsplit_once(' ').unwrap();
            let (name, field) = subject.split_once("::").unwrap_or((subject, ""));
            let entry = asserted.entry(name.to_owned()).or_default();
            match what {
                "Size of" => write!(entry.keys, "size = {number}, "),
                "Alignment of" => write!(entry.keys, "align = {number}, "),
                "Offset of field:" => write!(entry.offsets, "{field} = {number}, "),
                _ => panic!("an assertion of another kind: {label}"),
            }
            .unwrap();
            totals.numbers += 1;
        }
    }
    (rest, asserted)
}

fn annotate(path: &Path, target: &str, totals: &mut Totals) -> String {
    let (source, mut asserted) = take_assertions(&std::fs::read_to_string(path).unwrap(), totals);
    let mut annotated = String::new();
    for line in source.lines() {
        if let Some(rest) = line.strip_prefix("pub struct ").or(line.strip_prefix("pub union ")) {
            let name = rest.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
            let Asserted { keys, offsets } = asserted.remove(name).unwrap_or_default();
            annotated += "#[derive(target_layout::TargetLayout)]\n";
            if !rest[name.len()..].starts_with('<') {
                writeln!(annotated, "#[layout(expect(target = \"{target}\", {keys}offsets({offsets})))]")
                    .unwrap();
            }
            totals.types += 1;
        }
        writeln!(annotated, "{line}").unwrap();
    }
    assert_eq!(asserted.keys().next(), None, "assertions with no type in {}", path.display());
    annotated
}

/// One crate with each file as a module.
fn crate_of(files: &[(std::path::PathBuf, &str)], totals: &mut Totals) -> Scratch {
    let modules: String = (0..files.len()).map(|index| format!("pub mod m{index};\n")).collect();
    let scratch = Scratch::new(&format!("#![allow(warnings)]\n{modules}"));
    files.iter().enumerate().fold(scratch, |scratch, (index, (path, target))| {
        scratch.file(&format!("src/m{index}.rs"), annotate(path, target, totals))
    })
}

#[test]
#[ignore = "fetches kvm-bindings"]
fn kvm_bindings_need_no_hint() {
    let source = testkit::crates::fetch("kvm-bindings", "0.14.2").join("src");
    let files = [(source.join("x86_64/bindings.rs"), X86_64), (source.join("arm64/bindings.rs"), AARCH64)];
    let mut totals = Totals::default();
    let scratch = crate_of(&files, &mut totals);
    scratch.check().assert_passed();
    println!("kvm-bindings: {} types, {} numbers", totals.types, totals.numbers);
    assert!(totals.types > 250 && totals.numbers > 1500);

    let path = scratch.path().join("src/m1.rs");
    let wrong = std::fs::read_to_string(path)
        .unwrap()
        .replacen("pub slot: __u32", "pub slot: __u16", 1)
        .replacen("pub flags: __u32", "pub flags: __u64", 1);
    assert!(!scratch.file("src/m1.rs", wrong).check().passed);
}

#[test]
#[ignore = "fetches virtio-bindings"]
fn virtio_bindings_need_no_hint() {
    let source = testkit::crates::fetch("virtio-bindings", "0.2.7").join("src/bindings");
    let mut files = Vec::new();
    for (arch, target) in [("x86_64", X86_64), ("x86", I686), ("aarch64", AARCH64)] {
        let entries = std::fs::read_dir(source.join(arch)).unwrap();
        files.extend(entries.map(|entry| (entry.unwrap().path(), target)));
    }
    let mut totals = Totals::default();
    crate_of(&files, &mut totals).check().assert_passed();
    println!("virtio-bindings: {} types, {} numbers", totals.types, totals.numbers);
    assert!(totals.types > 250 && totals.numbers > 1500);
}
