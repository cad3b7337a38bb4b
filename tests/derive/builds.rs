//! Whole builds: other flags, editions, compilers and targets.

use std::fmt::Write;

use testkit::process::{cache_dir, path_from_env, stdout_of, workspace_root};
use testkit::rustc;
use testkit::scratch::{Outcome, Scratch, copy_tree};

/// Uses most of what the macros can emit, and is right on any host.
const STRICT: &str = r#"//! A crate.
#![no_std]
#![forbid(unsafe_code, deprecated)]
#![deny(warnings, missing_docs, unused_qualifications, unused_results, trivial_casts, trivial_numeric_casts, clippy::pedantic)]
extern crate target_layout;
use target_layout::{TargetLayout, assert_layout};

/// A type.
#[derive(TargetLayout)]
#[repr(C)]
#[layout(target = "*", no_padding, same_as = [u32; 4])]
pub struct Plain { _first: u32, r#gen: [u32; LEN], _rest: Pair<u32> }
const LEN: usize = 1;

/// A type.
#[derive(TargetLayout)]
#[repr(C)]
pub struct Pair<T>(pub T, pub T);

/// A type.
#[derive(TargetLayout)]
#[repr(C)]
#[layout(expect(target = "i686-unknown-linux-gnu", size = 16, offsets(1 = 4)))]
pub struct Varied<'a>(pub &'a u8, pub [u8; 2 * size_of::<usize>() - LEN + 1], pub Option<fn(&u8)>);

/// A type.
#[derive(TargetLayout)]
#[repr(C)]
pub enum Mode { /** A. */ A = -1, /** B. */ B }

/// A type.
#[derive(TargetLayout)]
#[repr(u8)]
pub enum Event { /** A. */ A, /** B. */ B(Plain) }

assert_layout!(Pair<u64>, target = "i686-unknown-linux-gnu");
"#;

const WRONG: &str = "#![no_std] #[derive(target_layout::TargetLayout)] #[repr(C)] #[layout(target = \"avr-none\")]\n\
                     pub struct Packet { pub tag: u8, pub stamp: u32 }";

#[test]
fn the_emitted_code_is_clean_in_every_edition() {
    for edition in ["2015", "2018", "2021", "2024"] {
        let scratch = Scratch::new(STRICT).edition(edition);
        scratch.check().assert_passed();
        // A named constant is refused there.
        let unseen = STRICT
            .replace("; LEN]", "; 1]")
            .replace("- LEN +", "- 2 +")
            .replace("\nconst LEN", "\nconst _LEN");
        scratch.file("src/lib.rs", unseen).check_unseen().assert_passed();
    }
}

#[test]
#[ignore = "needs clippy"]
fn the_emitted_code_is_clean_under_pedantic_clippy() {
    Outcome::of(&mut Scratch::new(STRICT).cargo(&["clippy"])).assert_passed();
}

#[test]
fn a_dependent_can_turn_every_check_off() {
    let source = format!("{WRONG} #[derive(target_layout::TargetLayout)] pub struct NoRepr(pub u8);");
    let scratch = Scratch::new(&source).features(&[]).cache("unchecked");
    Outcome::of(scratch.cargo(&["check"]).env("RUSTFLAGS", "--cfg target_layout_unchecked")).assert_passed();
}

#[test]
fn types_from_another_crate_keep_what_is_known_of_them() {
    let inner =
        "#[derive(target_layout::TargetLayout)] #[repr(C)] pub struct Inner<T>(core::ffi::c_long, T);";
    let outer = "#[derive(target_layout::TargetLayout)] #[repr(C)]\n\
                 #[layout(expect(target = \"x86_64-pc-windows-gnu\", size = 8), expect(target = \"aarch64-apple-darwin\", size = 8))]\n\
                 struct Outer(INNER::Inner<u8>); fn main() {}";
    let scratch = Scratch::new(inner);
    let outer = outer.replace("INNER", scratch.name());
    scratch.file("src/main.rs", outer).check().assert_one_error(&["16 bytes on aarch64-apple-darwin"]);
}

fn chain(levels: usize, keys: &str, first: &str, fields: &str) -> String {
    let mut source = format!(
        "use target_layout::TargetLayout; #[derive(TargetLayout)] #[repr(C)] pub struct T0({first});\n"
    );
    for level in 1..=levels {
        let fields = fields.replace('T', &format!("T{}", level - 1));
        writeln!(
            source,
            "#[derive(TargetLayout)] #[repr(C)] #[layout({keys})] pub struct T{level}({fields});"
        )
        .unwrap();
    }
    source
}

/// A walk of every use would take 2^30 steps, and so hit the evaluator's limit or the test's.
#[test]
#[cfg(target_pointer_width = "64")]
fn shared_types_are_walked_once() {
    let keys = "expect(target = \"*64-pc-windows-*\"), no_padding";
    let first = chain(30, keys, "core::ffi::c_long", "T, T");
    let source = chain(30, "target = \"aarch64-apple-*\"", "u8", "T, T")
        + "target_layout::assert_layout!(T30, same_as = [T29; 2]);";
    for scratch in [Scratch::new(&first), Scratch::new(&source)] {
        scratch.check().assert_passed();
        scratch.check_unseen().assert_passed();
    }
}

#[test]
#[cfg(all(target_arch = "x86_64", target_os = "linux"))]
fn the_constant_evaluator_checks_nesting_up_to_its_limit() {
    let limit = layout_check::limits::DERIVE_NESTING;
    let keys =
        "expect(target = \"x86_64-pc-windows-gnu\", size = 4), no_padding, same_as = core::ffi::c_long";
    let deepest = chain(limit - 2, "", "core::ffi::c_long", "T");
    let assert = |keys| format!("{deepest}target_layout::assert_layout!(T{}, {keys});", limit - 2);
    Scratch::new(&assert(keys)).check_unseen().assert_passed();
    Scratch::new(&assert("target = \"*\"")).check_unseen().assert_one_error(&["c_long is"]);
    let keys = "target = \"x86_64-unknown-linux-gnu\", expect(size = 8)";
    let deeper = Scratch::new(&chain(limit + 20, keys, "core::ffi::c_long", "T"));
    deeper.check_unseen().assert_one_error(&["nests types more than"]);
    deeper.check().assert_passed();
}

#[test]
fn syntax_past_its_limit_is_refused_without_a_crash() {
    let item = |ty: String| {
        Scratch::new(&format!("#[derive(target_layout::TargetLayout)] #[repr(C)] pub struct Deep({ty});"))
            .check()
    };
    item(format!("{}u8", "*const ".repeat(100))).assert_passed();
    item(format!("{}u8", "*const ".repeat(200))).assert_one_error(&["which is the limit"]);
    item(format!("[u8; {}size_of::<u8>()]", "1 + ".repeat(1000))).assert_one_error(&["which is the limit"]);

    let flags: String =
        (0..300).map(|index| format!("V{index} = (1 << 9) + {index}, W{index} = {index} << 10,")).collect();
    Scratch::new(&format!(
        "#[derive(target_layout::TargetLayout)] #[repr(u32)] pub enum Flags {{ {flags} }}"
    ))
    .check()
    .assert_passed();
}

#[test]
fn aliases_that_go_on_too_long_are_refused() {
    let check = |aliases: String| {
        let item = "#[derive(target_layout::TargetLayout)] #[repr(C)] #[layout(expect(target = \"avr-none\", size = 4))] pub struct Long(A0);";
        Scratch::new(&format!("#![recursion_limit = \"10000\"] {aliases} {item}")).check()
    };
    let chain = |len: usize| {
        (0..len).map(|n| format!("type A{n} = A{};\n", n + 1)).collect::<String>()
            + &format!("type A{len} = core::ffi::c_long;")
    };
    check(chain(layout_syntax::limits::RUST_NESTING / 8)).assert_passed();
    check(chain(layout_syntax::limits::RUST_NESTING)).assert_one_error(&["`A0` is an alias"]);
    check("type A0 = A1; type A1 = A0;".into()).assert_one_error(&["cycle detected"]);
}

#[test]
#[ignore = "rebuilds a damaged copy of the workspace"]
fn a_wrong_engine_fails_against_rustc() {
    let copy = tempfile::tempdir().unwrap();
    copy_tree(workspace_root(), copy.path());
    let path = copy.path().join("layout-core/src/record.rs");
    let engine = std::fs::read_to_string(&path).unwrap();
    let source = "#[derive(target_layout::TargetLayout)] #[repr(C)] pub struct Packet { tag: u8, stamp: u16, last: u8 }";
    let damages = [
        (
            "let offset = (self.end + mask) & !mask;",
            "let offset = self.end + mask * 0;",
            "rustc put `Packet::stamp` at offset 2",
        ),
        (
            "let size = (self.end + (align - 1)) & !(align - 1);",
            "let size = self.end;",
            "rustc made `Packet` 6 bytes",
        ),
    ];
    for (right, wrong, error) in damages {
        assert!(engine.contains(right));
        std::fs::write(&path, engine.replace(right, wrong)).unwrap();
        Scratch::new(source).features(&[]).facade(copy.path()).check().assert_one_error(&[error]);
    }
}

#[test]
#[ignore = "needs Rust 1.96 with wasm32-unknown-unknown"]
fn a_cross_build_checks_the_target_being_built() {
    let build = |source: &str| {
        let scratch = Scratch::new(source).toolchain(path_from_env("NEWER_RUST")).cache("newer");
        Outcome::of(&mut scratch.cargo(&["build", "--target=wasm32-unknown-unknown"]))
    };
    build(STRICT).assert_passed();
    let pointer = |keys: &str| {
        format!(
            "#[derive(target_layout::TargetLayout)] #[repr(C)] #[layout({keys})] pub struct Slice(u32, *const u8);"
        )
    };
    build(&pointer("expect(size = 8), target = \"thumbv7em-none-eabihf\"")).assert_passed();
    build(&pointer("target = \"x86_64-unknown-linux-gnu\""))
        .assert_one_error(&["`Slice::1` is at offset 4 in this build (wasm32-unknown-unknown) but at 8"]);
}

#[test]
#[ignore = "needs Rust 1.88"]
fn the_oldest_supported_compiler_passes_and_fails() {
    let check = |source| Scratch::new(source).toolchain(path_from_env("OLDEST_RUST")).cache("oldest").check();
    check(STRICT).assert_passed();
    check(WRONG).assert_one_error(&["`Packet::stamp`"]);
}

/// Checks `source` for a target that has no standard library here, building `core` from source.
fn check_bare(target: &str, source: &str) -> Outcome {
    let scratch = Scratch::new(source).features(&[]).cache("bare");
    let mut command = scratch.cargo(&["check", "-Zbuild-std=core", "-Zjson-target-spec", "--target", target]);
    Outcome::of(
        command.env("RUSTC_BOOTSTRAP", "1").env("__CARGO_TESTS_ONLY_SRC_ROOT", rustc::library_source()),
    )
}

#[test]
#[ignore = "needs rust-src and unstable rustc flags"]
fn the_build_itself_is_checked_against_c() {
    let empty = "#![no_std] use target_layout::TargetLayout;\n\
                 #[derive(TargetLayout)] #[repr(C)] pub struct Empty;\n\
                 #[derive(TargetLayout)] #[repr(C)] pub struct Holder(u32, Empty);\n\
                 #[derive(TargetLayout)] #[repr(C)] pub struct Long(core::ffi::c_long);\n\
                 #[derive(TargetLayout)] #[repr(C)] pub struct Evaluated(core::ffi::c_long, #[layout(opaque)] u8);";
    let errors = check_bare("x86_64-unknown-uefi", empty).errors();
    assert_eq!(errors.len(), 3, "{errors:?}");
    assert!(
        errors[1..].iter().all(|error| error.contains("but 4 in C on x86_64-unknown-uefi")),
        "{errors:?}"
    );
    assert!(
        errors[0].contains("MSVC gives Empty bytes")
            && errors[1].contains("c_long is 8 bytes in Rust and 4 in C")
    );
}

#[test]
#[ignore = "needs rust-src and unstable rustc flags"]
fn a_target_outside_the_table_gets_every_check_that_can_be_made() {
    // A Cortex-M0, which has atomics but no compare-and-swap, with enums that no row has.
    let printed = stdout_of(rustc::unstable_rustc().args([
        "-Zunstable-options",
        "--print=target-spec-json",
        "--target=thumbv6m-none-eabi",
    ]));
    let spec = cache_dir("bare").join("custom.json");
    let custom = printed.replace("\"c-enum-min-bits\": 8", "\"c-enum-min-bits\": 16");
    if std::fs::read_to_string(&spec).ok().as_ref() != Some(&custom) {
        std::fs::write(&spec, custom).unwrap();
    }
    let source = |keys: &str| {
        format!(
            "#![no_std] use target_layout::TargetLayout; #[derive(TargetLayout)] #[repr(C)] pub enum Mode {{ A }}\n\
             #[derive(TargetLayout)] #[repr(C)] #[layout({keys})] pub struct Shared(core::sync::atomic::AtomicU32, Mode, Mode);"
        )
    };
    let spec = spec.to_str().unwrap();
    check_bare(spec, &source("expect(size = 8, offsets(2 = 6))")).assert_passed();
    check_bare(spec, &source("target = \"thumbv6m-none-eabi\""))
        .assert_one_error(&["2 bytes in this build but 1 on thumbv6m"]);
}

#[test]
#[ignore = "builds in release mode"]
fn a_binary_that_asks_for_no_layout_holds_none() {
    let main = |body: &str| {
        let source = format!(
            "#[derive(target_layout::TargetLayout)] #[repr(C)] #[layout(target = \"*\")] struct Packet {{ telltale_name: u8 }}\n\
             fn main() {{ println!(\"{{}}\", {body}); }}"
        );
        let scratch = Scratch::new("").file("src/main.rs", source);
        Outcome::of(&mut scratch.cargo(&["build", "--release"])).assert_passed();
        let binary = std::fs::read(cache_dir("scratch").join("release").join(scratch.name())).unwrap();
        ["telltale_name", "msp430-none-elf"]
            .map(|text| binary.windows(text.len()).any(|window| window == text.as_bytes()))
    };
    assert_eq!(main("Packet { telltale_name: 1 }.telltale_name"), [false, false]);
    assert_eq!(
        main("target_layout::layout_of::<Packet>(&std::env::args().collect::<String>())"),
        [true, true]
    );
}
