//! Random crates of several files on every target, against rustc.

use std::collections::BTreeSet;
use std::fmt::Write;

use layout_core::Target;
use testkit::random_crates::{DERIVE, WITHOUT_CORE, generate};
use testkit::scratch::{Outcome, Scratch};
use testkit::{Measured, parallel_map, rustc};

use crate::differential::parse_numbers;

const SEEDS: std::ops::Range<u64> = 0..4;
const ITEMS: usize = 120;

/// Each crate is a module of one, since rustc takes long to start 320 times.
fn sources(directory: &str) -> (String, Vec<(String, String)>, Vec<String>) {
    let mut root = String::new();
    let mut files = Vec::new();
    let mut structs = Vec::new();
    for seed in SEEDS {
        let krate = generate(seed, ITEMS);
        let name = format!("c{seed}");
        let rebased = |text: &str| text.replace("crate::", &format!("crate::{name}::"));
        let items = krate.root.replace("DIRECTORY", &format!("{directory}/{name}"));
        writeln!(root, "#[path = \"{directory}/{name}.rs\"] pub mod {name};").unwrap();
        files.push((
            format!("{name}.rs"),
            format!("pub use crate::{{c_char, c_int, c_long, c_ulong, size_of, align_of}};\n{items}"),
        ));
        files.extend(krate.files.iter().map(|(file, text)| (format!("{name}/{file}"), rebased(text))));
        structs.extend(krate.structs.iter().map(|path| format!("{name}::{path}")));
    }
    (root, files, structs)
}

fn ask_rustc() -> Vec<Vec<Measured>> {
    let plain = Scratch::new("");
    let (root, files, structs) = sources(plain.path().to_str().unwrap());
    let _kept = files.into_iter().fold(plain, |scratch, (path, text)| scratch.file(&path, text));
    let source = format!("{}\n{WITHOUT_CORE}\n{root}", rustc::core_ffi_source());
    parallel_map(Target::all(), |target| rustc::layouts(target.triple(), &source, &structs))
}

#[test]
#[ignore = "needs rust-src and unstable rustc flags"]
fn random_crates_agree_with_rustc_on_every_target() {
    let truths = ask_rustc();
    let scratch = Scratch::new("");
    let (root, files, structs) = sources(scratch.path().to_str().unwrap());
    let with_derive = |text: String| text.replace(DERIVE, "#[derive(target_layout::TargetLayout)]");
    let scratch =
        files.into_iter().fold(scratch, |scratch, (path, text)| scratch.file(&path, with_derive(text)));
    let root = format!("#![allow(warnings)] pub use core::{{ffi::*, mem::*}};\n{root}");

    // Not every struct has the derive, so each is asked about through one that holds it.
    let mut program = root.clone();
    let mut prints = String::new();
    for (index, path) in structs.iter().enumerate() {
        writeln!(
            program,
            "#[derive(target_layout::TargetLayout)] #[repr(transparent)] struct Held{index}({path});"
        )
        .unwrap();
        write!(prints, "target_layout::layout_of::<Held{index}>,").unwrap();
    }
    let triples: Vec<&str> = Target::all().iter().map(Target::triple).collect();
    program += &format!(
        "fn main() {{ for triple in {triples:?} {{ for layout in [{prints}].map(|of| of(triple)) {{ println!(\"{{}} {{}}\", layout.size(), layout.align()); }} }} }}"
    );
    let scratch = scratch.file("src/main.rs", program);
    let output = Outcome::of(&mut scratch.cargo(&["run"])).assert_passed();
    let mut ours = output.lines().map(parse_numbers);
    for (target, truth) in Target::all().iter().zip(&truths) {
        for (path, real) in structs.iter().zip(truth) {
            assert_eq!(ours.next(), Some(Measured { offsets: Vec::new(), ..*real }), "`{path}` on {target}");
        }
    }

    // `expect` also compares with C, so these are targets where that has rustc's rules for such types.
    let named = [
        "i686-unknown-linux-gnu",
        "s390x-unknown-linux-gnu",
        "x86_64-pc-windows-gnu",
        "armv7-unknown-linux-musleabihf",
        "aarch64-apple-darwin",
        "msp430-none-elf",
    ];
    let mut library = root;
    let mut wrong = BTreeSet::new();
    for (index, path) in structs.iter().enumerate() {
        for (turn, triple) in named.into_iter().enumerate() {
            let Measured { size, align, offsets } = &truths[Target::find(triple).unwrap().index()][index];
            let is_wrong = (index + turn) % 3 == 0;
            let size = size + u64::from(is_wrong);
            let first = offsets[0];
            writeln!(library, "target_layout::assert_layout!({path}, expect(target = {triple:?}, size = {size}, align = {align}, offsets(f0 = {first})));").unwrap();
            wrong.extend(is_wrong.then(|| library.lines().count()));
        }
    }
    let outcome = Outcome::of(&mut scratch.file("src/lib.rs", library).cargo(&[
        "check",
        "--lib",
        "--message-format=short",
    ]));
    let errors =
        outcome.stderr.lines().filter_map(|error| error.strip_prefix("src/lib.rs:")?.split_once(':'));
    let errors: Vec<(usize, _)> = errors.map(|(line, message)| (line.parse().unwrap(), message)).collect();
    assert_eq!(
        errors.iter().find(|(line, message)| !wrong.contains(line) || !message.contains("but `expect` says")),
        None
    );
    assert_eq!(errors.len(), wrong.len(), "{:.2000}", outcome.stderr);
    println!("{} structs agree on {} targets", structs.len(), truths.len());
}
