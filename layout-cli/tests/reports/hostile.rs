//! Types that are huge, and names that are markup.

use std::fs::File;

use crate::program::{Dir, I686, Run, X86_64};

/// Runs every report on `Top`. None may fail, hang, or print more than a few megabytes.
fn assert_stays_small(source: &str, dump_bytes: u64) {
    let dir = Dir::with_rust(source);
    File::create(dir.path("dump")).unwrap().set_len(dump_bytes).unwrap();
    let both = format!("-t {X86_64} -t x86_64-pc-windows-msvc");
    let reports =
        [("show", "--expand --map", 0), ("diff", "--expand", 1), ("at", "3", 0), ("decode", "dump", 0)];
    for (command, arguments, status) in reports {
        let formats =
            if arguments.starts_with("--") { &["text", "json", "html"][..] } else { &["text", "json"] };
        for format in formats {
            let run =
                dir.run(&format!("{command} lib.rs Top {arguments} {both} --format {format}")).exits(status);
            let bytes = run.stdout.len();
            let most = if *format == "text" { 1 << 20 } else { 16 << 20 };
            assert!((1..most).contains(&bytes), "{command} as {format} printed {bytes} bytes");
        }
    }
}

/// Thirty types that each hold two of the one before.
fn doubling(keyword: &str) -> String {
    let level = |n| format!("#[repr(C)] {keyword} T{} {{ a: T{n}, b: T{n} }}\n", n + 1);
    format!("type T0 = core::ffi::c_long; type Top = T30;\n{}", (0..30).map(level).collect::<String>())
}

#[test]
#[cfg_attr(not(unix), ignore = "needs sparse files")]
fn deeply_shared_structs_neither_hang_nor_flood() {
    assert_stays_small(&doubling("struct"), 8 << 30);
}

#[test]
fn a_long_chain_of_types_neither_hangs_nor_floods() {
    let level = |n| format!("#[repr(C)] struct T{} {{ tag: u8, inner: T{n} }}\n", n + 1);
    let chain: String = (0..1_000).map(level).collect();
    assert_stays_small(&format!("type T0 = core::ffi::c_long; type Top = T1000;\n{chain}"), 10_000);
}

#[test]
fn deeply_shared_unions_neither_hang_nor_flood() {
    assert_stays_small(&doubling("union"), 8);
}

#[test]
#[cfg_attr(not(unix), ignore = "needs sparse files")]
fn huge_arrays_neither_hang_nor_flood() {
    let source = "#[repr(C)] struct Top { a: core::ffi::c_long, bytes: [u8; 1 << 30], cube: [[[u16; 1024]; 1024]; 512], none: [[(); 1 << 40]; 1 << 20] }";
    assert_stays_small(source, 3 << 30);
}

#[test]
#[cfg(unix)]
fn an_endless_stream_is_refused_at_a_limit() {
    let dir = Dir::with_rust("#[repr(C)] struct Small(u8); #[repr(C)] struct Huge([u8; 1 << 40]);");
    dir.run(&format!("decode lib.rs Small /dev/zero -t {X86_64}")).exits(0);
    dir.run(&format!("decode lib.rs Huge /dev/zero -t {X86_64}")).exits(2).complains("save it to a file");
}

const MARKUP: &str = "<img src=x onerror=alert(1)>\"'&\x1b[2J\u{9b}\u{202e}";

/// Runs each report on `source`, and requires that `MARKUP` comes out as text wherever it does.
fn assert_inert(dir: &Dir, source: &str) {
    let both = format!("-t {X86_64} -t {I686}");
    let mut pages = 0;
    let reports: [(_, &[_]); 5] =
        [("show", &[]), ("diff", &[]), ("show", &[MARKUP]), ("at", &["S", "0"]), ("decode", &["S", "dump"])];
    for (command, rest) in reports {
        for format in ["text", "json", "html"] {
            let mut command = dir.command(&format!("{command} {both} --format {format}"));
            let run = Run::from(command.arg(source).args(rest).output().unwrap());
            for text in [&run.stdout, &run.stderr] {
                assert!(!text.contains(['\x1b', '\u{9b}', '\u{202e}']), "{command:?} printed {text:?}");
            }
            if format == "html" && !run.stdout.is_empty() {
                assert!(!run.stdout.contains("<img") && !run.stdout.contains("\"'&"), "{}", run.stdout);
                pages += usize::from(run.stdout.contains("&#60;img src=x"));
            }
        }
    }
    assert!(pages >= 2, "the markup never reached a page");
}

#[test]
#[cfg(unix)]
fn rust_names_cannot_inject_into_a_page_or_a_terminal() {
    let file = format!("{MARKUP}.rs");
    let source = format!(
        "#[repr(C)] struct img<T>(T);
         #[repr(C)] struct S {{ a: img<usize>, name: [u8; 64], b: extern r#\"{0}\"# fn() }}
         #[repr(C)] struct Lost([u8; r#\"{0}\"#]);",
        MARKUP
    );
    let mut dump = [&[0; 8], MARKUP.as_bytes()].concat();
    dump.resize(80, 0);
    assert_inert(&Dir::with(&file, source).and("dump", dump), &file);
}

#[test]
#[ignore = "needs libclang"]
fn c_names_cannot_inject_into_a_page_or_a_terminal() {
    let file = "<img src=x>&.h";
    let source = format!(
        "struct S {{ long a; struct {{ long b; }} unnamed; }};\n#ifdef __i386__\n#error {MARKUP}\n#endif"
    );
    assert_inert(&Dir::with(file, source).and("dump", [0; 16]), file);
}
