//! What the macros cannot know of another target is refused, and what ordinary Rust says is computed.
//! Each size is rustc's. `WASM(n)` expects that size on wasm32, and `SAME` this build's layout there.

#![cfg(all(target_arch = "x86_64", target_os = "linux", target_pointer_width = "64"))]

use testkit::scratch::Scratch;

use crate::verdicts::{assert_verdicts_of, assert_verdicts_seen};

pub fn spelt(cases: &str) -> String {
    let expect = "expect(target = \"wasm32-unknown-unknown\", size = ";
    cases.replace("WASM(", expect).replace("SAME", "target = \"wasm32-unknown-unknown\"")
}

/// Adds a library by `path`. `manifest` goes after its `[package]` keys.
pub fn with_library(scratch: Scratch, name: &str, manifest: &str, source: &str) -> Scratch {
    // Cargo would take two of one name and version for the same package, since they share a target directory.
    let version = format!("1.0.0+{}", scratch.name().replace('_', "-"));
    let manifest = format!("[package]\nname = \"{name}\"\nversion = \"{version}\"\n{manifest}\n");
    scratch.file(&format!("{name}/Cargo.toml"), manifest).file(&format!("{name}/src/lib.rs"), source)
}

/// A crate with a dependency whose macros pass their input on, count variants, declare aliases,
/// change a field and do nothing.
fn with_macros() -> Scratch {
    let source = r#"use proc_macro::TokenStream;
        #[proc_macro] pub fn pass(input: TokenStream) -> TokenStream { input }
        #[proc_macro_derive(Count)] pub fn count(item: TokenStream) -> TokenStream {
            format!("impl Reg {{ pub const COUNT: usize = {}; }}", item.to_string().split(',').count()).parse().unwrap()
        }
        #[proc_macro] pub fn declare(_: TokenStream) -> TokenStream { "type Word = core::ffi::c_long; type Handle = *mut u8;".parse().unwrap() }
        #[proc_macro_derive(Declare)] pub fn derived(_: TokenStream) -> TokenStream { declare(TokenStream::new()) }
        #[proc_macro_attribute] pub fn widen(_: TokenStream, item: TokenStream) -> TokenStream { item.to_string().replace("u64", "usize").parse().unwrap() }
        #[proc_macro_derive(Nothing, attributes(maker))] pub fn nothing(_: TokenStream) -> TokenStream { TokenStream::new() }"#;
    let scratch = Scratch::new("").manifest("maker = { path = \"maker\" }");
    with_library(scratch, "maker", "edition = \"2021\"\n[lib]\nproc-macro = true", source)
}

#[test]
fn ordinary_constants_are_evaluated_for_each_target() {
    let cases = r#"
        const WORD: usize = size_of::<usize>();
        D #[layout(WASM(5))] struct Matched([u8; match WORD { 8 => 3, _ => 5 }]);
        D #[layout(SAME)] struct Differs([u8; match WORD { 8 => 3, _ => 5 }]); // 3 elements here and 5 there
        D #[layout(WASM(2))] struct Tested([u8; if matches!(WORD, 1..=4 | 16) { 2 } else { 7 }]);
        #[repr(C)] struct Pair { a: u8, b: usize }
        D #[layout(WASM(4))] struct Offset([u8; core::mem::offset_of!(Pair, b)]);
        D #[layout(WASM(1))] struct Checked([u8; { const fn f() {} 1 }]); // cannot evaluate
        const fn room() -> usize { let Some(_) = (1usize << 31).checked_mul(4) else { return 6 }; 9 }
        D #[layout(WASM(6))] struct Fallen([u8; room()]);
        trait Wire: Sized { const LEN: usize = size_of::<Self>(); } impl Wire for usize {} impl Wire for u8 { const LEN: usize = 3; }
        D #[layout(WASM(7))] struct Defaulted([u8; <usize as Wire>::LEN], [u8; <u8 as Wire>::LEN]);
    "#;
    assert_verdicts_seen(Scratch::new(""), &spelt(cases));
}

#[test]
fn a_constant_that_is_not_evaluated_is_refused_for_other_targets() {
    let cases = r#"
        #[derive(maker::Count)] enum Reg { A, #[cfg(target_arch = "x86_64")] R8 }
        D #[layout(SAME)] struct Counted([u32; Reg::COUNT]); // `Reg::COUNT`
        D #[layout(SAME, assume_portable)] struct Assumed([u32; Reg::COUNT]);
        D #[layout(expect(size = 8))] struct Here([u32; Reg::COUNT]);
        D #[layout(SAME)] enum Tag { A = Reg::COUNT as isize } // its width depends
        D struct Buffer<const N: usize>([u8; N]); const COUNT: usize = Reg::COUNT;
        D #[layout(SAME)] struct Named(Buffer<COUNT>); // const argument
        D #[layout(SAME)] struct Braced(Buffer<{ Reg::COUNT }>); // const argument
        #[repr(C)] struct Plain([u8; Reg::COUNT]);
        D struct Holder(Plain); // no `impl` that we can follow has `Reg::COUNT`
    "#;
    assert_verdicts_seen(with_macros(), &spelt(cases));

    let unseen = r#"
        const WORD: usize = size_of::<usize>();
        D #[layout(SAME)] struct Named([u8; WORD]); // the array length `WORD`
        D #[layout(SAME)] struct Literal([u8; 2 * 4]);
        D struct Buffer<const N: usize>([u8; N]);
        D #[layout(SAME)] struct Argument(Buffer<WORD>); // const argument
        D #[layout(SAME)] struct Number(Buffer<4>);
    "#;
    assert_verdicts_of(Scratch::new(""), &spelt(unseen), Scratch::check_unseen);
}

#[test]
fn what_a_procedural_macro_makes_from_a_cfg_is_refused_for_other_targets() {
    let cases = r#"
        maker::pass! { #[derive(TargetLayout)] #[repr(C)] #[layout(SAME)] struct Plain(u8, u32); }
        maker::pass! { #[derive(TargetLayout)] #[repr(C)] #[cfg_attr(unix, repr(packed))] #[layout(SAME)] struct Packed(u8, u32); } // cfg_attr(unix
        maker::pass! { #[cfg(unix)] #[derive(TargetLayout)] #[repr(C)] struct Twice(u32); #[cfg(not(unix))] struct Twice(u8); }
        D #[layout(SAME)] struct Holder(Twice); // a procedural macro makes it
        mod helped { use maker::{self, Nothing}; #[derive(Nothing)] #[maker(rename)] #[repr(C)] pub struct Item(u32); }
        assert_layout!(mod helped, WASM(4));
    "#;
    assert_verdicts_seen(with_macros(), &spelt(cases));
}

/// `Word` and `Item` have 4 bytes on wasm32, and seem to have 8.
#[test]
fn what_a_procedural_macro_may_hide_or_change_is_refused_for_other_targets() {
    let cases = r#"
        mod base { pub type Word = i64; pub type Other = u8; }
        mod called { use super::base::*; use super::base::Other; maker::declare!(); #[repr(C)] pub struct Item(Word); #[repr(C)] pub struct Named(Other); }
        assert_layout!(called::Item, SAME); // `maker::declare!`, which is not run
        assert_layout!(called::Item, expect(size = 8));
        assert_layout!(called::Named, SAME);
        mod derived { use super::base::*; #[derive(maker::Declare)] struct Any; #[repr(C)] pub struct Item(Word); }
        assert_layout!(derived::Item, SAME); // import `Word` by its name
        mod globbed { use maker::*; #[derive(Nothing)] #[widen] #[repr(C)] pub struct Item(u64); }
        assert_layout!(globbed::Item, SAME); // `#[widen]` may be a procedural macro
        maker::declare!();
        D #[layout(WASM(4))] struct Aliased(Handle); // cannot expand `maker::declare!`
        D #[layout(expect(size = 8))] struct Here(Handle);
    "#;
    assert_verdicts_seen(with_macros(), &spelt(cases));
}

#[test]
fn macros_and_traits_are_followed_as_rustc_follows_them() {
    let cases = r#"
        macro_rules! family { ($name:ident, $address:ty, $size:literal) => { mod $name { type Address = $address; #[derive(target_layout::TargetLayout)] #[repr(C)] #[layout(WASM($size))] struct Header(Address); } } }
        family!(narrow, u32, 4); family!(wide, u64, 8); family!(long, core::ffi::c_long, 4);
        mod own { cfg_select! { _ => { pub mod ffi { #[repr(C)] pub struct Item(u32); } } } macro_rules! cfg_select { (_ => { $($item:tt)* }) => { $($item)* } } use cfg_select; }
        assert_layout!(mod own::ffi, WASM(4));
        trait Memory<Size> { type Buffer<T>; } struct Heap; struct Count<const N: usize>; struct Dynamic;
        impl<const N: usize> Memory<Count<N>> for Heap { type Buffer<T> = [T; N]; } impl Memory<Dynamic> for Heap { type Buffer<T> = *mut T; }
        D #[layout(WASM(16))] struct Both(<Heap as Memory<Count<3>>>::Buffer<usize>, <Heap as Memory<Dynamic>>::Buffer<u8>);
    "#;
    assert_verdicts_seen(Scratch::new(""), &spelt(cases));
}

#[test]
fn a_generic_types_keys_check_something_or_fail() {
    let cases = r#"
        D #[layout(SAME)] struct Unused<T>(usize, T); // names no instance
        D #[layout(SAME)] struct InStatic<T>(usize, T); // `InStatic<u8>` is named at
        static SHARED: InStatic<u8> = InStatic(0, 0);
        D #[layout(SAME)] struct InImport<T>(usize, T); // `InImport<u8>` is named at
        unsafe extern "C" { fn take(value: *const InImport<u8>); }
        D #[layout(SAME)] struct InResult<T>(u32, T); fn make() -> InResult<u8> { InResult(0, 0) }
        D #[layout(SAME)] struct Asserted<T>(u32, T); assert_layout!(Asserted<u8>);
        mod ffi { #[repr(C)] pub struct Fine(u32); #[repr(C)] pub struct Slot<T>(u32, T); pub type Word = Slot<usize>; }
        assert_layout!(mod ffi, SAME); // `Slot<usize>` is named at
    "#;
    assert_verdicts_seen(Scratch::new(""), &spelt(cases));
}

#[test]
fn an_unknown_option_is_tried_both_ways() {
    let script = r#"fn main() { if std::env::var_os("CARGO_CFG_UNIX").is_some() { println!("cargo::rustc-cfg=posix"); } }"#;
    let cases = r#"
        #[cfg(posix)] type Code = c_int; #[cfg(not(posix))] type Code = i32;
        D #[layout(SAME)] struct Unchanged(Code);
        #[cfg(posix)] type Handle = u32; #[cfg(not(posix))] type Handle = u16;
        D #[layout(SAME)] struct Changed(Handle); // `cfg(posix)`
        D #[layout(expect(target = "x86_64-unknown-linux-gnu", size = 4))] struct ThisTarget(Handle);
        D #[layout(WASM(4))] struct RuledOut(u32, #[cfg(other)] Missing);
        mod a { #[repr(C)] pub struct Inner(u32); } mod b { #[repr(C)] pub struct Inner(u8); }
        mod chosen { #[cfg(posix)] pub use super::a::*; #[cfg(not(posix))] pub use super::b::*; }
        D #[layout(SAME)] struct ByGlob(chosen::Inner); // `cfg(posix)`
        #[cfg(not(posix))] #[repr(C)] struct Rival(u8);
        D #[cfg(posix)] #[layout(SAME)] struct Rival(u32); // `cfg(posix)`
        #[module(SAME)] mod sys { #[repr(C)] struct Field(super::Handle); } // `cfg(posix)`
        mod ffi { #[repr(C)] pub struct Fine(u32); #[cfg(not(posix))] #[repr(C)] pub struct Hidden(u8, u32); }
        assert_layout!(mod ffi, SAME); // `Hidden` cannot be checked
        assert_layout!(mod ffi, SAME, assume_portable);
    "#;
    assert_verdicts_seen(Scratch::new("").file("build.rs", script), &spelt(cases));
}

#[test]
fn a_generated_file_is_known_for_this_builds_target_alone() {
    let script = |width: &str| {
        let text =
            format!("format!(\"#[repr(C)] pub struct Stat(u{{}}); pub const LEN: usize = 2;\", {width})");
        format!(
            "use std::env::var; fn main() {{ std::fs::write(var(\"OUT_DIR\").unwrap() + \"/made.rs\", {text}).unwrap(); }}"
        )
    };
    let cases = r#"
        mod sys { include!(concat!(env!("OUT_DIR"), "/made.rs")); #[repr(C)] pub struct ByHand(Option<fn()>); }
        assert_layout!(sys::Stat, SAME); // what a build script generates
        D #[layout(SAME)] struct Long([u8; sys::LEN]); // what a build script generates
        assert_layout!(sys::Stat, SAME, assume_portable);
        assert_layout!(sys::Stat, expect(target = "x86_64-unknown-linux-gnu", size = 8));
        assert_layout!(sys::ByHand, WASM(4));
        D #[layout(WASM(4))] struct Points(*mut sys::Stat);
    "#;
    let by_target = script("var(\"CARGO_CFG_TARGET_POINTER_WIDTH\").unwrap()");
    let scratch = assert_verdicts_seen(Scratch::new("").file("build.rs", by_target), &spelt(cases));
    // This script cannot learn the target.
    let cases = cases.replace(" // what a build script generates", "");
    assert_verdicts_seen(scratch.file("build.rs", script("64")), &spelt(&cases));
}

#[test]
fn a_feature_that_another_target_turns_on_is_not_taken_for_off() {
    let source = r#"#[cfg(feature = "wide")] pub type Char = u16; #[cfg(not(feature = "wide"))] pub type Char = u8;
        #[repr(C)] pub struct Plain(u8);"#;
    let manifest = "text = { path = \"text\" }\n\
        [target.'cfg(target_family = \"wasm\")'.dependencies]\ntext = { path = \"text\", features = [\"wide\"] }";
    let cases = r#"
        D #[layout(SAME)] struct Name([text::Char; 16]); // other features on some targets
        D #[layout(SAME)] struct Other(text::Plain);
    "#;
    let scratch = with_library(Scratch::new("").manifest(manifest), "text", "[features]\nwide = []", source);
    assert_verdicts_seen(scratch, &spelt(cases));
}

#[test]
fn a_feature_is_known_only_if_no_package_asks_for_it_on_some_targets() {
    let source =
        r#"#[cfg(feature = "wide")] pub type Char = u16; #[cfg(not(feature = "wide"))] pub type Char = u8;"#;
    let for_wasm = "[target.'cfg(target_family = \"wasm\")'.dependencies]";
    let (plain, wide) =
        ("text = { path = \"../text\" }", "text = { path = \"../text\", features = [\"wide\"] }");
    let passing_on = format!("[features]\nbig = [\"text/wide\"]\n[dependencies]\n{plain}");
    let other = "other = { path = \"other\" }";
    // How the crate depends on `other`, the manifest of that, and what is then said.
    let rows = [
        (other.into(), format!("{for_wasm}\n{wide}"), " // other features on some targets"),
        (
            format!("{for_wasm}\n{other}"),
            format!("[dependencies]\n{wide}"),
            " // other features on some targets",
        ),
        (
            format!("{other}\n{for_wasm}\nother = {{ path = \"other\", features = [\"big\"] }}"),
            passing_on,
            " // other features on some targets",
        ),
        (format!("{for_wasm}\n{other}"), format!("[dependencies]\n{plain}"), ""),
        (other.into(), format!("[dependencies]\n{wide}"), ""),
    ];
    for (entry, manifest, verdict) in rows {
        let scratch = Scratch::new("").manifest(&format!("text = {{ path = \"text\" }}\n{entry}"));
        let scratch = with_library(scratch, "text", "[features]\nwide = []", source);
        let case = format!("\nD #[layout(SAME)] struct Name([text::Char; 16]);{verdict}\n");
        assert_verdicts_seen(with_library(scratch, "other", &manifest, ""), &spelt(&case));
    }
}
