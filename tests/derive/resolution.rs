//! What the derive knows because it reads the crate, and what it refuses where it cannot. The sizes
//! are rustc's for the named target.

#![cfg(all(target_arch = "x86_64", target_os = "linux", target_pointer_width = "64"))]

use testkit::scratch::{Outcome, Scratch};

use crate::verdicts::{PINS, assert_verdicts_of, assert_verdicts_seen};

/// `I686(n)` and `WINDOWS(n)` stand for an `expect` of that size.
fn spelt(cases: &str) -> String {
    let targets = [("I686(", "i686-unknown-linux-gnu"), ("WINDOWS(", "x86_64-pc-windows-gnu")];
    targets.into_iter().fold(cases.into(), |cases: String, (short, triple)| {
        cases.replace(short, &format!("expect(target = {triple:?}, size = "))
    })
}

#[test]
fn a_definition_is_found_wherever_it_hides() {
    let other = "use core::ffi::*; #[repr(C)] pub struct Cell(u8); pub type Row = [Cell; size_of::<*const u8>()];
                 #[cfg(target_pointer_width = \"64\")] pub type Token = *mut u8; #[cfg(target_pointer_width = \"32\")] pub type Token = f64;
                 pub mod linux { pub type uint64_t = core::ffi::c_ulong; pub type i64 = core::ffi::c_long; }";
    let cases = r#"
        mod other;
        D #[layout(I686(4))] struct ByAlias(other::Row);
        D #[layout(I686(8))] struct ByCfg(other::Token);
        D #[layout(WINDOWS(4))] struct WellKnown(other::linux::uint64_t);
        mod globbed { use crate::{other::linux::*, *}; #[derive(TargetLayout)] #[repr(C)] #[layout(WINDOWS(4))] struct Primitive(i64); }
        trait Guest { type uintptr_t; } impl Guest for u8 { type uintptr_t = u64; }
        D struct Registers<G: Guest>(G::uintptr_t);
        D #[layout(I686(8))] struct Associated(Registers<u8>);
        #[cfg(windows)] const SLOTS: usize = 3; #[cfg(not(windows))] const SLOTS: usize = size_of::<usize>();
        D #[layout(WINDOWS(3), I686(4))] struct Constant([u8; SLOTS]);
        D struct Defaulted<const N: usize = { align_of::<u64>() }>([u8; N]);
        D #[layout(I686(4))] struct ByDefault(Defaulted);
        macro_rules! bits { () => { usize::BITS as usize } }
        D #[layout(I686(32))] struct ByMacro([u8; bits!()]);
        macro_rules! wire { ($(#[$m:meta])* $name:ident) => { #[derive(TargetLayout)] #[repr(C)] $(#[$m])* struct $name(u8, u16); } }
        wire! { #[cfg_attr(windows, repr(packed))] #[layout(WINDOWS(3), I686(4))] PassedOn }
        #[cfg(windows)] #[repr(C)] struct Twice(u16);
        #[cfg(unix)] #[derive(TargetLayout)] #[repr(C)] #[layout(WINDOWS(2), I686(1))] struct Twice(u8);
        #[cfg(unix)] #[derive(TargetLayout)] #[repr(C)] #[layout(WINDOWS(4))] struct StandsIn(c_long);
        D #[layout(WINDOWS(8))] struct Wrong(Constant, Twice); // is 6 bytes
        D #[layout(WINDOWS(8))] struct Newtypes(Id, Mode, std::os::fd::RawFd, [u8; 0]); // is 12 bytes
        #[repr(transparent)] struct Id(c_ulong); #[repr(u8)] enum Mode { A }
        D #[layout(expect(target = "x86_64-pc-windows-gnu", offsets(extra = 2)))] struct Extra { a: u8, #[cfg(windows)] extra: u16 }
        fn body() { type Id = u16; #[derive(TargetLayout)] #[repr(C)] #[layout(I686(2))] struct Local(Id); }
    "#;
    assert_verdicts_seen(Scratch::new("").file("src/other.rs", other), &spelt(cases));
}

#[test]
fn a_hint_yields_to_a_definition() {
    let cases = r#"
        mod x { pub type Atom = core::ffi::c_ulong; }
        D #[layout(I686(8), aliases(Atom = u64))] struct Aliased(x::Atom); // `Atom` is defined as
        D #[layout(I686(8), assume_portable)] struct Assumed(x::Atom); // is 4 bytes
        D struct Replaced(#[layout(as = u16)] x::Atom); // the hint for `Replaced::0` is wrong
        D #[layout(I686(4), aliases(Atom = c_ulong))] struct Agreed(x::Atom);
    "#;
    assert_verdicts_seen(Scratch::new(""), &spelt(cases));
}

#[test]
fn a_generic_types_keys_are_checked_wherever_they_can_be() {
    let cases = r#"
        D #[layout(I686(16))] struct Node<T>(u64, *mut T); // is 12 bytes
        D #[layout(I686(12))] struct Right<T>(u64, core::marker::PhantomData<T>, fn(T));
        D #[layout(pins = "slot.toml", c_name = "slot_s")] struct Slot<T = u16> { opened: T, r#type: u8, mode: u8 } // `Slot<u16>::opened`
        D #[layout(no_padding)] struct Tagged<T>(u8, T); // `Tagged<u32>` is named at
        type Fine = Tagged<i8>; struct Plain(Vec<Tagged<u32>>);
    "#;
    assert_verdicts_seen(Scratch::new("").file("slot.toml", PINS), &spelt(cases));
}

#[test]
fn independent_faults_come_in_one_build() {
    let cases = r#"
        D struct Undefined {
            name: String, // `Undefined::name`
            pair: (u8, u8), // `Undefined::pair`
            slice: &'static [u8], // `Undefined::slice`
        }
        D #[layout(no_padding, target = "x86_64-pc-windows-gnu")] struct Twice {
            tag: u8,
            stamp: u64, // padding before
            count: c_long, // is 8 bytes in this build but 4
        }
    "#;
    assert_verdicts_seen(Scratch::new(""), cases);
}

#[test]
fn a_build_scripts_option_is_unknown_until_it_is_explained() {
    let script = r#"fn main() { println!("cargo:rustc-cfg=has_uid"); }"#;
    let cases = r#"
        D #[layout(WINDOWS(8))] struct Unexplained(u32, #[cfg(has_uid)] u32); // it depends on `cfg(has_uid)`
        D #[layout(WINDOWS(4), I686(8), cfg(has_uid = all(unix, not(target_os = "aix"))))] struct Explained(u32, #[cfg(has_uid)] u32);
        D #[layout(WINDOWS(4))] struct Holder(Explained);
        D #[layout(WINDOWS(8), assume_portable)] struct Assumed(u32, #[cfg(has_uid)] u32);
        D #[layout(cfg(has_uid = windows))] struct Contradicted(u32); // differ in this build
        D #[layout(cfg(unix = windows))] struct NotAScripts(u32); // no option of a build script's
        D #[layout(expect(size = 8))] struct Here(u32, #[cfg(has_uid)] u32);
    "#;
    assert_verdicts_seen(Scratch::new("").file("build.rs", script), &spelt(cases));
}

#[test]
fn editing_a_file_that_only_another_target_reads_checks_again() {
    let source = "#[cfg_attr(windows, path = \"windows.rs\")] mod os;
                  #[derive(target_layout::TargetLayout)] #[repr(C)] #[layout(target = \"x86_64-pc-windows-gnu\")] pub struct Port(os::Raw);";
    let scratch = Scratch::new(source)
        .file("src/os.rs", "pub type Raw = i32;")
        .file("src/windows.rs", "pub type Raw = i32;");
    scratch.check().assert_passed();
    scratch.file("src/windows.rs", "pub type Raw = usize;").check().assert_one_error(&["`Port::0`"]);
}

/// A crate whose type needs a feature, a build script's option and file, and a dependency of its own.
pub fn with_dependencies(scratch: Scratch) -> Scratch {
    let package = |name: &str, rest: &str| {
        format!("[package]\nname = \"{name}\"\nversion = \"1.0.0\"\nedition = \"2021\"\n{rest}")
    };
    let script = r#"fn main() {
        std::fs::write(std::env::var("OUT_DIR").unwrap() + "/made.rs", "pub const LEN: usize = 3;").unwrap();
    }"#;
    let near = "#![no_std] include!(concat!(env!(\"OUT_DIR\"), \"/made.rs\"));
                #[repr(C)] pub struct Near(pub far_away::Far, #[cfg(feature = \"wide\")] pub [u32; LEN], #[cfg(feature = \"off\")] pub u64);";
    scratch
        .manifest("renamed = { package = \"near-by\", path = \"near\", features = [\"wide\"] }")
        .file(
            "near/Cargo.toml",
            package(
                "near-by",
                "[features]\nwide = []\noff = []\n[dependencies]\nfar-away = { path = \"../far\" }",
            ),
        )
        .file("near/build.rs", script)
        .file("near/src/lib.rs", near)
        .file("far/Cargo.toml", package("far-away", ""))
        .file("far/src/lib.rs", "#![no_std] #[repr(transparent)] pub struct Far(core::ffi::c_long);")
}

#[test]
fn a_dependencys_types_need_no_derive() {
    let cases = r#"
        D #[layout(WINDOWS(16), expect(size = 24))] struct Right(renamed::Near);
        D #[layout(WINDOWS(24))] struct Wrong(renamed::Near); // is 16 bytes
    "#;
    assert_verdicts_seen(with_dependencies(Scratch::new("")), &spelt(cases));
}

#[test]
#[ignore = "fetches libc, bitflags and uuid"]
fn published_types_need_no_derive() {
    let cases = r#"
        bitflags::bitflags! { #[repr(transparent)] pub struct Mode: u8 { const READ = 1; } }
        D #[layout(I686(28), expect(target = "riscv32gc-unknown-linux-musl", size = 40))] struct Entry(libc::timespec, uuid::Uuid, Mode);
        D #[layout(I686(144))] struct Wrong(libc::stat); // is 88 bytes
        D #[layout(WINDOWS(4))] struct Lacking(libc::pid_t);
    "#;
    let scratch = Scratch::new("").manifest("libc = \"=0.2.192\"\nbitflags = \"2\"\nuuid = \"1\"");
    let build = |scratch: &Scratch| Outcome::of(&mut scratch.cargo(&["build"]));
    assert_verdicts_of(assert_verdicts_seen(scratch, &spelt(cases)), &spelt(cases), build);
}

#[test]
fn what_cannot_be_read_is_refused_or_explained() {
    let cases = r#"
        type Count = c_ulong;
        D #[layout(WINDOWS(4))] struct Known(c_long);
        D #[layout(WINDOWS(4))] struct Aliased([Count; 1]); // `Count` is an alias
        D #[layout(WINDOWS(8), aliases(Count = c_ulong))] struct Hinted(Count, Pair<Count>);
        D #[layout(WINDOWS(8), assume_portable)] struct Assumed(Count);
        D struct Pair<T>(T);
        D #[layout(WINDOWS(4))] struct Argument(Pair<Count>); // `Count` is an alias
        D #[layout(I686(8))] struct Length([u8; 2 * size_of::<usize>()]);
        D #[layout(I686(1))] struct Branch([u8; if size_of::<usize>() == 8 { 2 } else { 1 }]); // the array length
        D #[layout(WINDOWS(1))] struct Dropped(u8, #[cfg(windows)] u8); // #[cfg(windows)]
        #[repr(C)] struct Underived(u8);
        D struct Holder(Underived); // does not implement `TargetLayout`
        D struct Misread(#[layout(as = u16)] Count); // `as` or `aliases` gives it
        D #[layout(I686(4))] struct Tail(u8, [c_long]);
    "#;
    assert_verdicts_of(Scratch::new(""), &spelt(cases), Scratch::check_unseen);
}

#[test]
fn what_a_procedural_macro_makes_is_left_to_rustc() {
    let macros = r##"
        use proc_macro::TokenStream;
        #[proc_macro] pub fn pass(input: TokenStream) -> TokenStream { input }
        #[proc_macro] pub fn make(_: TokenStream) -> TokenStream {
            "#[derive(TargetLayout)] #[repr(C)] pub struct Made(c_long);".parse().unwrap()
        }
        #[proc_macro_attribute] pub fn widen(_: TokenStream, item: TokenStream) -> TokenStream {
            item.to_string().replace("u8", "u32").parse().unwrap()
        }"##;
    let cases = r#"
        type Count = c_ulong;
        maker::pass! { #[derive(TargetLayout)] #[repr(C)] #[layout(WINDOWS(4))] struct Passed(Count); }
        maker::make!();
        mod made { maker::pass! { pub const WORD: usize = size_of::<usize>(); } }
        D #[layout(I686(8))] struct Varying([u8; made::WORD]); // cannot be checked
        D #[layout(WINDOWS(12))] struct Holder(Made, Passed, Count);
        D #[layout(WINDOWS(16))] struct Wrong(Made, Count); // is 8 bytes
        #[maker::widen] #[derive(TargetLayout)] #[repr(C)] struct Widened(u8);
        D #[layout(WINDOWS(4))] struct HoldsWidened(Widened);
        D #[layout(WINDOWS(5))] struct Unknowable(Made, #[cfg(windows)] u8); // `cfg` gives it other fields
    "#;
    let scratch = Scratch::new("").manifest("maker = { path = \"maker\" }").file("maker/src/lib.rs", macros);
    let manifest = "[package]\nname = \"maker\"\nedition = \"2021\"\n[lib]\nproc-macro = true";
    assert_verdicts_seen(scratch.file("maker/Cargo.toml", manifest), &spelt(cases));
}

#[test]
fn a_large_crate_is_read_again_only_for_the_targets_that_a_key_names() {
    let build = |tokens: usize, keys: &str| {
        let source = format!(
            "#[allow(unused)] macro_rules! bulk {{ () => {{ {} }} }}
            #[cfg(unix)] type Word = u32; #[cfg(windows)] type Word = u64;
            #[derive(target_layout::TargetLayout)] #[repr(C)] #[layout({keys})] pub struct Holder(Word);
            const _: () = assert!(target_layout::layout_of::<Holder>(\"x86_64-pc-windows-gnu\").size() == 8);",
            "1 ".repeat(tokens)
        );
        Scratch::new(&source).check()
    };
    let many = layout_syntax::limits::UNNAMED_TARGET_TOKENS / 8;
    build(many / 2, "").assert_passed();
    build(many, "").assert_one_error(&["was not resolved for this one"]);
    build(many, "expect(target = \"x86_64-pc-windows-gnu\")").assert_passed();
}
