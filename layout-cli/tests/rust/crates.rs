//! Files, cargo features and dependencies.

use std::path::Path;

use layout_cli::rust::RustOptions;

use crate::support::{LINUX, WINDOWS, assert_has, package, refusal, size, tree, try_types, types_in};

fn files_under(directory: &Path) -> usize {
    let count = |entry: std::io::Result<std::fs::DirEntry>| {
        let path = entry.unwrap().path();
        if path.is_dir() { 1 + files_under(&path) } else { 1 }
    };
    std::fs::read_dir(directory).unwrap().map(count).sum()
}

#[test]
fn module_files_are_where_rustc_looks() {
    let directory = tree(&[
        ("Cargo.toml", &package("files", "[lib]\npath = \"code/root.rs\"")),
        (
            "code/root.rs",
            "mod a; mod r#type; #[cfg_attr(unix, path = \"os/unix.rs\")] mod os; include!(\"parts/part.rs\");
             #[path = \"elsewhere\"] mod moved { pub mod m; }
             mod generated { include!(concat!(env!(\"OUT_DIR\"), \"/out.rs\")); }
             #[repr(C)] struct All(a::b::T, a::inline::c::T, a::inline::d::T, a::e::T, r#type::T, os::f::T, g::T, moved::m::T, generated::T);",
        ),
        ("code/a.rs", "pub mod b; pub mod inline { pub mod c; #[path = \"x.rs\"] pub mod d; } #[path = \"y.rs\"] pub mod e;"),
        ("code/a/b.rs", "pub type T = [u8; 1];"),
        ("code/a/inline/c/mod.rs", "pub type T = [u8; 2];"),
        ("code/a/inline/x.rs", "pub type T = [u8; 4];"),
        ("code/y.rs", "pub type T = [u8; 8];"),
        ("code/type/mod.rs", "pub type T = [u8; 16];"),
        ("code/os/unix.rs", "pub mod f;"),
        ("code/os/f.rs", "pub type T = [u8; 32];"),
        ("code/parts/part.rs", "mod g;"),
        ("code/parts/g.rs", "pub type T = [u8; 64];"),
        ("code/elsewhere/m.rs", "pub type T = [u8; 128];"),
        ("out/out.rs", "pub type T = [u8; 256];"),
    ]);
    let options = RustOptions {
        env: vec![format!("OUT_DIR={}", directory.path().join("out").display())],
        ..RustOptions::default()
    };
    assert_eq!(size(&types_in(&directory.path().join("Cargo.toml"), LINUX, &options), "All"), 511);
    assert_has(
        &refusal(&types_in(directory.path(), LINUX, &RustOptions::default()), "All").reason,
        "`--run-build-scripts`, or `--env OUT_DIR=",
    );
}

#[test]
fn paths_of_2015_start_at_the_root() {
    let source = "pub mod a { pub type T = u8; }
                  mod b { mod a { pub type T = u64; } use a::T; use std::os::raw::c_short; #[repr(C)] struct S(T, ::a::T, c_short); }";
    let directory = tree(&[("Cargo.toml", "[package]\nname = \"old\""), ("src/lib.rs", source)]);
    assert_eq!(size(&types_in(directory.path(), LINUX, &RustOptions::default()), "b::S"), 4);
}

#[test]
fn features_are_cargos() {
    let manifest = package(
        "f",
        "[features]\ndefault = [\"a\"]\na = [\"b\"]\nb = []\nc = [\"opt?/x\"]\nd = [\"opt/x\"]\n[dependencies]\nopt = { path = \"opt\", optional = true }",
    );
    let fields = ["a", "b", "c", "d", "opt"]
        .iter()
        .enumerate()
        .map(|(bit, name)| format!("#[cfg(feature = \"{name}\")] [u8; 1 << {bit}],"));
    let directory = tree(&[
        ("Cargo.toml", &manifest),
        ("src/lib.rs", &format!("#[repr(C)] struct S({});", fields.collect::<String>())),
    ]);
    let only = |list: &str| RustOptions {
        features: vec![list.into()],
        no_default_features: true,
        ..RustOptions::default()
    };
    let all = RustOptions { all_features: true, ..RustOptions::default() };
    for (options, bits) in
        [(RustOptions::default(), 3), (only(""), 0), (only("b, f/c"), 6), (only("d"), 24), (all, 31)]
    {
        assert_eq!(size(&types_in(directory.path(), LINUX, &options), "S"), bits, "{options:?}");
    }
    assert_has(&try_types(directory.path(), LINUX, &only("opts"), &[]).unwrap_err(), "did you mean `opt`?");
}

#[test]
fn an_option_with_a_value_is_unknown_if_a_build_script_may_set_it() {
    let source = "#[cfg(only_for_code)] fn f() {} #[cfg(test)] mod tests {} #[repr(C)] struct S(u8, #[cfg(time = \"64\")] u8);";
    let script = r#"fn main() { println!("cargo:rustc-cfg=time=\"64\"") }"#;
    let directory =
        tree(&[("Cargo.toml", &package("built", "")), ("build.rs", script), ("src/lib.rs", source)]);
    let off = types_in(directory.path(), LINUX, &RustOptions::default());
    assert_has(
        &refusal(&off, "S").reason,
        "`cfg(time = \"64\")`, and the build script of `built` may set that",
    );
    for option in ["time=\"64\"", "time=64"] {
        let on = types_in(
            directory.path(),
            LINUX,
            &RustOptions { cfg: vec![option.into()], ..RustOptions::default() },
        );
        assert_eq!((size(&on, "S"), on.warnings.len()), (2, 0));
    }
}

#[test]
fn dependencies_give_types_and_macros_with_their_features_unified() {
    let main = "[package]\nname = \"main\"\nedition.workspace = true\n[dependencies]\nbase-sys.workspace = true\n\
                [target.'cfg(windows)'.dependencies]\nrenamed = { path = \"../other\", package = \"other\" }";
    let directory = tree(&[
        ("Cargo.toml", "[workspace]\nmembers = [\"main\"]\nresolver = \"2\"\n[workspace.package]\nedition = \"2021\"\n[workspace.dependencies]\nbase-sys = { path = \"base\" }"),
        ("main/Cargo.toml", main),
        (
            "main/src/main.rs",
            "#[macro_use] extern crate base; use base::*; base::handle!(ByPath); handle!(ByPrelude);
             #[repr(C)] struct S(Word, [u8; LEN]); #[cfg(windows)] #[repr(C)] struct W(renamed::T);",
        ),
        ("base/Cargo.toml", &package("base-sys", "[lib]\nname = \"base\"\n[features]\nwide = []")),
        (
            "base/src/lib.rs",
            "#[cfg(feature = \"wide\")] pub type Word = u64; #[cfg(not(feature = \"wide\"))] pub type Word = u16;
             pub const LEN: usize = 2; #[repr(C)] pub struct NotListed(u8);
             #[macro_export(local_inner_macros)] macro_rules! handle { ($name:ident) => { inner!($name); } }
             #[macro_export] macro_rules! inner { ($name:ident) => { #[repr(C)] struct $name($crate::Word); } }",
        ),
        ("other/Cargo.toml", &package("other", "[dependencies]\nbase-sys = { path = \"../base\", features = [\"wide\"] }")),
        ("other/src/lib.rs", "pub use base::Word as T;"),
    ]);
    let on = |triple| {
        let read = types_in(&directory.path().join("main"), triple, &RustOptions::default());
        (["S", "ByPath", "ByPrelude"].map(|name| size(&read, name)), read.items.len())
    };
    assert_eq!([on(LINUX), on(WINDOWS)], [([4, 2, 2], 3), ([16, 8, 8], 4)]);
}

#[test]
fn a_dependency_that_cannot_be_read_spoils_only_what_needs_it() {
    let directory = tree(&[
        ("Cargo.toml", &package("main", "[dependencies]\ngone = { path = \"gone\" }")),
        (
            "src/lib.rs",
            "#[repr(C)] struct Needs(gone::T); #[repr(C)] struct Points(*mut gone::T); #[repr(C)] struct Apart(*mut u8);",
        ),
    ]);
    let read = types_in(directory.path(), LINUX, &RustOptions::default());
    assert_has(&refusal(&read, "Needs").reason, "cannot read the crate `gone`");
    assert_has(&refusal(&read, "Points").reason, "a pointer is wide if its pointee has no size");
    assert_eq!(size(&read, "Apart"), 8);
}

#[test]
#[ignore = "fetches libc, cfg-if and bitflags"]
fn published_dependencies_are_found_without_writing_to_the_package() {
    let source = "
        cfg_if::cfg_if! { if #[cfg(unix)] { type Time = libc::timespec; } else { type Time = u8; } }
        bitflags::bitflags! { #[repr(transparent)] #[derive(Clone, Copy)] pub struct Mode: u16 { const READ = 1; } }
        #[repr(C)] struct S { mode: Mode, time: Time, name: [u8; libc::FILENAME_MAX as usize] }";
    for root in ["src/lib.rs", "src/main.rs"] {
        let manifest =
            package("main", "[dependencies]\nlibc = \"=0.2.192\"\ncfg-if = \"1\"\nbitflags = \"2\"");
        let directory = tree(&[("Cargo.toml", &manifest), (root, source)]);
        assert_eq!(size(&types_in(directory.path(), LINUX, &RustOptions::default()), "S"), 8 + 16 + 4096);
        assert_eq!(files_under(directory.path()), 3);
    }
}
