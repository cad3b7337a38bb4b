//! Source that is broken, old, or saved oddly.

use layout_cli::rust::RustOptions;

use crate::support::{LINUX, assert_has, layout, of_source, refusal, size, tree, try_types, types_in};

const NEIGHBOUR: &str = "#[repr(C)] pub struct Neighbour(u8, u32);";

#[test]
fn a_file_that_cannot_be_split_into_tokens_is_an_error_with_its_place() {
    for (source, message) in [
        ("struct A {\n  a: [u8; 4,\n}", "lib.rs:3:1: expected `]`, found `}`"),
        ("\nstruct A {", "lib.rs:2:10: this bracket is never closed"),
        ("}", "lib.rs:1:1: this `}` closes nothing"),
        ("const É: &str = \"é;", "lib.rs:1:17: this literal is never closed"),
        ("/* /* */", "lib.rs:1:1: this comment is never closed"),
        ("const A: &str = r#\"a\";", "lib.rs:1:17: this raw string is never closed"),
        ("struct\u{a0}A;", "lib.rs:1:7: `\\u{a0}` is not allowed"),
    ] {
        let directory = tree(&[("lib.rs", source)]);
        assert_has(
            &try_types(&directory.path().join("lib.rs"), LINUX, &RustOptions::default(), &[]).unwrap_err(),
            message,
        );
    }
}

#[test]
fn a_syntax_error_in_a_type_has_its_line_and_column() {
    let read = of_source(&format!("#[repr(C)]\nstruct A {{\n    a: u8\n    b: u8,\n}}\n{NEIGHBOUR}"), LINUX);
    let why = refusal(&read, "A");
    assert_eq!(why.place.as_ref().map(|place| (place.line, place.column)), Some((4, 5)));
    assert_has(&why.reason, "expected `,`");
    assert_eq!(size(&read, "Neighbour"), 8);
}

#[test]
fn a_broken_item_is_a_warning_and_hides_no_neighbour() {
    for item in [
        "strcut A { a: u8 }",
        "type A = u8",
        "use a::{b c};",
        "struct;",
        "pub",
        "42",
        "mod gone;",
        "const N: usize = 1",
    ] {
        let read = of_source(&format!("{item}\n{NEIGHBOUR}"), LINUX);
        assert_eq!(size(&read, "Neighbour"), 8, "{item}");
        assert_has(&read.warnings[0], "lib.rs:");
    }
}

#[test]
fn older_and_newer_syntax_is_read() {
    let read = of_source(
        "fn async(dyn: u8) { let try = await; } trait T { fn f(u8); } gen_fn!{} fn new() { become f(); do yeet 1 }
         unsafe extern \"C\" { pub safe static X: u8; pub type Opaque; } impl<const N: usize> A<{ N }> {} pub macro m() {}
         #[repr(C)] struct Old { async: u8, dyn: u16, try: u32 = 3, gen: *mut Opaque }",
        LINUX,
    );
    assert_eq!(size(&read, "Old"), 16);
}

#[test]
fn a_broken_module_file_spoils_only_what_needs_it() {
    let root = format!("mod broken; #[repr(C)] struct Needs(broken::T); {NEIGHBOUR}");
    let directory = tree(&[("lib.rs", &root), ("broken.rs", "pub type T = (u8;")]);
    let read = types_in(&directory.path().join("lib.rs"), LINUX, &RustOptions::default());
    assert_has(&refusal(&read, "Needs").reason, "broken.rs:1:14");
    assert_eq!((size(&read, "Neighbour"), read.warnings.len()), (8, 1));
}

#[test]
fn a_mark_crlf_and_a_shebang_change_nothing() {
    let clean = "// Größe\n#[repr(C)]\nstruct Größe {\n    /// 長さ\n    長さ: u8,\n    b: [u32; \"a\nb\".len()],\n}\n";
    let summary = |source: &str| {
        let read = of_source(source, LINUX);
        let fields = layout(&read, "Größe").fields().iter();
        fields
            .map(|field| {
                (field.name.clone(), field.size, field.place.as_ref().map(|place| (place.line, place.column)))
            })
            .collect::<Vec<_>>()
    };
    let with_shebang = clean.replace("// Größe", "#!/usr/bin/env -S cargo -Zscript '");
    let with_attribute = clean.replace("// Größe", "#![allow(dead_code)]");
    for variant in [
        format!("\u{feff}{clean}"),
        clean.replace('\n', "\r\n"),
        format!("\u{feff}{with_shebang}"),
        with_attribute,
    ] {
        assert_eq!(summary(&variant), summary(clean), "{variant:?}");
    }
}

#[test]
fn what_is_no_rust_source_is_named() {
    let directory = tree(&[
        ("workspace/Cargo.toml", "[workspace]\nmembers = [\"one\"]"),
        ("bad/Cargo.toml", "[package"),
        ("empty/Cargo.toml", "[package]\nname = \"e\""),
    ]);
    std::fs::write(directory.path().join("latin1.rs"), b"\n// Gr\xf6\xdfe").unwrap();
    for (path, message) in [
        ("latin1.rs", "line 2 is not UTF-8"),
        ("missing.rs", "cannot read"),
        (".", "has no Cargo.toml"),
        ("workspace", "a member: one"),
        ("bad", "cannot parse"),
        ("empty", "has no src/lib.rs"),
    ] {
        assert_has(
            &try_types(&directory.path().join(path), LINUX, &RustOptions::default(), &[]).unwrap_err(),
            message,
        );
    }
}

#[test]
fn cycles_are_refused() {
    for (source, reason) in [
        ("#[repr(C)] struct S(T); #[repr(C)] struct T([S; 1]);", "holds itself"),
        ("type A = B; type B = [A; 1]; #[repr(C)] struct S(A);", "cycle"),
        ("type A = *mut A; #[repr(C)] struct S(A);", "cycle"),
        ("const A: usize = B; const B: usize = A + 1; #[repr(C)] struct S([u8; A]);", "cycle"),
        ("#[repr(C)] struct S([u8; size_of::<S>()]);", "holds itself"),
        ("use a::T; mod a { pub use super::T; } #[repr(C)] struct S(T);", "cycle"),
        ("#[path = \"lib.rs\"] mod again; #[repr(C)] struct S(again::T);", "includes itself"),
        ("include!(\"lib.rs\"); #[repr(C)] struct S(T);", "includes itself"),
        ("#[repr(C)] enum S { A = S::B as isize, B }", "limit"),
    ] {
        let read = of_source(&format!("{source} {NEIGHBOUR}"), LINUX);
        assert_has(&refusal(&read, "S").reason, reason);
        assert_eq!(size(&read, "Neighbour"), 8);
    }
}

#[test]
fn mangled_source_never_panics() {
    let mut random = fastrand::Rng::with_seed(4);
    let fixtures = [
        include_str!("fixtures/names.rs"),
        include_str!("fixtures/types.rs"),
        include_str!("fixtures/constants.rs"),
        include_str!("fixtures/macros.rs"),
    ];
    let mut laid_out = 0;
    for _ in 0..400 {
        let mut pieces: Vec<_> =
            fixtures[random.usize(..4)].split_inclusive(|char: char| !char.is_alphanumeric()).collect();
        for _ in 0..random.usize(1..12) {
            let from = random.usize(..pieces.len());
            let to = random.usize(..pieces.len());
            // Unbalanced brackets would stop nearly every round at the lexer.
            if ![from, to].iter().any(|&index| pieces[index].contains(['(', ')', '[', ']', '{', '}', '"'])) {
                pieces[to] = if random.bool() { pieces[from] } else { "" };
            }
        }
        let directory = tree(&[("lib.rs", &pieces.concat())]);
        let read = try_types(&directory.path().join("lib.rs"), LINUX, &RustOptions::default(), &[]);
        laid_out +=
            read.map_or(0, |read| read.items.iter().filter(|entry| entry.layout_or_cause().is_ok()).count());
    }
    assert!(laid_out > 2000, "only {laid_out} types were laid out");
}
