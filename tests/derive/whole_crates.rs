//! Random crates of several files on every target, against rustc.

use std::collections::BTreeSet;
use std::fmt::Write;

use layout_core::Target;
use testkit::random_crates::{DERIVE, WITHOUT_CORE, generate};
use testkit::scratch::{Outcome, Scratch};
use testkit::{Measured, parallel_map, rustc};

use crate::differential::parse_numbers;
use crate::unknown_facts::with_library;

const SEEDS: std::ops::Range<u64> = 0..4;
const ITEMS: usize = 120;

/// `expect` also compares with C, so these are targets where that has rustc's rules for such types.
const NAMED: [&str; 6] = [
    "i686-unknown-linux-gnu",
    "s390x-unknown-linux-gnu",
    "x86_64-pc-windows-gnu",
    "armv7-unknown-linux-musleabihf",
    "aarch64-apple-darwin",
    "msp430-none-elf",
];

/// Each crate is a module of one, since rustc takes long to start 320 times.
fn sources(directory: &str, has_unknowns: bool) -> (String, Vec<(String, String)>, Vec<String>) {
    let mut root = String::new();
    let mut files = Vec::new();
    let mut structs = Vec::new();
    for seed in SEEDS {
        let krate = generate(seed, if has_unknowns { ITEMS / 3 } else { ITEMS }, has_unknowns);
        let name = format!("c{seed}");
        let rebased = |text: &str| text.replace("crate::", &format!("crate::{name}::"));
        let items = krate.root.replace("DIRECTORY", &format!("{directory}/{name}"));
        let more = if has_unknowns { "pub(crate) use crate::{ByFeature, Generated, pass};" } else { "" };
        writeln!(root, "#[path = \"{directory}/{name}.rs\"] pub mod {name};").unwrap();
        files.push((
            format!("{name}.rs"),
            format!("pub use crate::{{c_char, c_int, c_long, c_ulong, size_of, align_of}};\n{more}\n{items}"),
        ));
        files.extend(krate.files.iter().map(|(file, text)| (format!("{name}/{file}"), rebased(text))));
        structs.extend(krate.structs.iter().map(|path| format!("{name}::{path}")));
    }
    (root, files, structs)
}

fn ask_rustc() -> Vec<Vec<Measured>> {
    let plain = Scratch::new("");
    let (root, files, structs) = sources(plain.path().to_str().unwrap(), false);
    let _kept = files.into_iter().fold(plain, |scratch, (path, text)| scratch.file(&path, text));
    let source = format!("{}\n{WITHOUT_CORE}\n{root}", rustc::core_ffi_source());
    parallel_map(Target::all(), |target| rustc::layouts(target.triple(), &source, &structs))
}

#[test]
#[ignore = "needs rust-src and unstable rustc flags"]
fn random_crates_agree_with_rustc_on_every_target() {
    let truths = ask_rustc();
    let scratch = Scratch::new("");
    let (root, files, structs) = sources(scratch.path().to_str().unwrap(), false);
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

    let mut library = root;
    let mut wrong = BTreeSet::new();
    for (index, path) in structs.iter().enumerate() {
        for (turn, triple) in NAMED.into_iter().enumerate() {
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

const SCRIPT: &str = r#"fn main() {
    let width = std::env::var("CARGO_CFG_TARGET_POINTER_WIDTH").unwrap();
    if std::env::var_os("CARGO_CFG_UNIX").is_some() { println!("cargo::rustc-cfg=posix"); }
    if width == "64" { println!("cargo::rustc-cfg=wide"); }
    let ty = if width == "64" { "u64" } else { "u16" };
    std::fs::write(std::env::var("OUT_DIR").unwrap() + "/made.rs", format!("pub type Generated = {ty};")).unwrap();
}"#;

/// What that script, the feature and the procedural macro come to, for a rustc that has none of them.
const SPELT_OUT: &str = r#"
#[cfg(target_pointer_width = "64")] pub type Generated = u64; #[cfg(not(target_pointer_width = "64"))] pub type Generated = u16;
#[cfg(windows)] pub type ByFeature = u32; #[cfg(not(windows))] pub type ByFeature = u8;
macro_rules! pass { ($($all:tt)*) => { $($all)* } } pub(crate) use pass;
"#;

fn sizes_with_unknowns_spelt_out() -> Vec<Vec<Measured>> {
    let plain = Scratch::new("");
    let (root, files, structs) = sources(plain.path().to_str().unwrap(), true);
    let spelt = |text: String| text.replace("posix", "unix").replace("wide", "target_pointer_width = \"64\"");
    let _kept = files.into_iter().fold(plain, |scratch, (path, text)| scratch.file(&path, spelt(text)));
    let source = format!("{}\n{WITHOUT_CORE}\n{SPELT_OUT}\n{root}", rustc::core_ffi_source());
    parallel_map(&NAMED, |triple| rustc::layouts(triple, &source, &structs))
}

#[test]
#[ignore = "needs rust-src and unstable rustc flags"]
fn where_facts_are_unknown_an_answer_is_rustcs_or_a_refusal() {
    let truths = sizes_with_unknowns_spelt_out();
    let manifest = "maker = { path = 'maker' }\ntext = { path = 'text' }\n\
                    [target.'cfg(windows)'.dependencies]\ntext = { path = 'text', features = ['on'] }";
    let scratch = Scratch::new("").manifest(manifest).file("build.rs", SCRIPT);
    let pass = "#[proc_macro] pub fn pass(all: proc_macro::TokenStream) -> proc_macro::TokenStream { all }";
    let scratch = with_library(scratch, "maker", "edition = '2021'\n[lib]\nproc-macro = true", pass);
    let text = "#[cfg(feature = \"on\")] pub type ByFeature = u32; #[cfg(not(feature = \"on\"))] pub type ByFeature = u8;";
    let scratch = with_library(scratch, "text", "[features]\non = []", text);
    let (root, files, structs) = sources(scratch.path().to_str().unwrap(), true);
    let with_derive = |text: String| text.replace(DERIVE, "#[derive(target_layout::TargetLayout)]");
    let scratch =
        files.into_iter().fold(scratch, |scratch, (path, text)| scratch.file(&path, with_derive(text)));

    let mut library = format!(
        "#![allow(warnings)] pub use core::{{ffi::*, mem::*}}; pub use maker::pass; pub use text::ByFeature;\n\
         include!(concat!(env!(\"OUT_DIR\"), \"/made.rs\"));\n{root}"
    );
    let mut asked = Vec::new();
    for (triple, truth) in NAMED.iter().zip(&truths) {
        for (path, real) in structs.iter().zip(truth) {
            // No type has this size, so each that is checked says its own.
            writeln!(
                library,
                "target_layout::assert_layout!({path}, expect(target = {triple:?}, size = 99999));"
            )
            .unwrap();
            asked.push((library.lines().count(), format!("`{path}` on {triple}"), real.size));
        }
    }
    let outcome =
        Outcome::of(&mut scratch.file("src/lib.rs", library).cargo(&["check", "--message-format=short"]));
    let mut answers = 0;
    for (line, question, size) in &asked {
        let error = outcome.stderr.lines().find(|error| error.starts_with(&format!("src/lib.rs:{line}:")));
        let error = error.unwrap_or_else(|| panic!("{question} passes:\n{:.3000}", outcome.stderr));
        let is_answer = error.contains(&format!("` is {size} byte"));
        assert!(is_answer || error.contains("cannot be checked for"), "{question} has {size} bytes: {error}");
        answers += usize::from(is_answer);
    }
    assert!(answers * 5 > asked.len() && answers * 5 < asked.len() * 4, "{answers} of {}", asked.len());
}
