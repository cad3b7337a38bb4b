//! The macros' view of cargo and rustc: unusual builds are read rightly, and a gap is never a pass.

#![cfg(all(target_arch = "x86_64", target_os = "linux", target_pointer_width = "64"))]

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use testkit::process::{stdout_of, workspace_root};
use testkit::scratch::{Outcome, Scratch};

use crate::unknown_facts::{spelt, with_library};
use crate::verdicts::{assert_verdicts_of, assert_verdicts_seen};

/// `c_long` has 4 bytes on wasm32, and 8 here.
const HEAD: &str = "#[repr(C)] pub struct Head(core::ffi::c_long);";
const CASES: &str = r#"
    D #[layout(WASM(4))] struct Right(shared::Head);
    D #[layout(WASM(8))] struct Wrong(shared::Head); // is 4 bytes
"#;

fn with_shared(manifest: &str, source: &str) -> Scratch {
    let scratch = Scratch::new("").manifest("shared = { path = \"shared\" }");
    with_library(scratch, "shared", &format!("edition = \"2021\"\n{manifest}"), source)
}

fn build(scratch: &Scratch) -> Outcome {
    Outcome::of(&mut scratch.cargo(&["build"]))
}

#[test]
fn a_dependency_is_read_whatever_cargo_makes_of_it() {
    let with_feature = format!("#[cfg(feature = \"on\")] {HEAD}");
    for kinds in ["\"cdylib\", \"rlib\"", "\"dylib\""] {
        let manifest = format!("[features]\ndefault = [\"on\"]\non = []\n[lib]\ncrate-type = [{kinds}]");
        let scratch = assert_verdicts_seen(with_shared(&manifest, &with_feature), &spelt(CASES));
        assert_verdicts_of(scratch, &spelt(CASES), build);
    }
    let outside = with_shared("[lib]\npath = \"../common/lib.rs\"", "").file("common/lib.rs", HEAD);
    assert_verdicts_seen(outside, &spelt(CASES));

    // In edition 2015 the import would be of the outer module.
    let source = "pub mod types { pub type Word = u64; } pub use api::Head;
        mod api { mod types { pub type Word = core::ffi::c_long; } use types::Word; #[repr(C)] pub struct Head(Word); }";
    let manifest = "description = \"\"\"\n[a link](b)\n\"\"\"\nedition = \"2021\"";
    let scratch = Scratch::new("").manifest("shared = { path = \"shared\" }");
    assert_verdicts_seen(with_library(scratch, "shared", manifest, source), &spelt(CASES));
}

#[test]
fn options_are_found_wherever_they_are_given() {
    let source = "#[repr(C)] pub struct Head(u32, #[cfg(wide)] u32);";
    let cases = "D #[layout(expect(size = 8))] struct Outer(shared::Head);";
    let indented = "fn main() { println!(\"\n    cargo::rustc-cfg=wide\n\"); }";
    assert_verdicts_seen(with_shared("", source).file("shared/build.rs", indented), cases);

    let own = format!("mod shared {{ {source} }}\n{cases}");
    assert_verdicts_of(Scratch::new(""), &own, |scratch| {
        Outcome::of(scratch.cargo(&["clippy"]).args(["--", "--cfg", "wide"]))
    });

    let lanes = r#"
        #[cfg(target_feature = "sse2")] type Lanes = [f32; 4]; #[cfg(not(target_feature = "sse2"))] type Lanes = u8;
        #[repr(C)] struct Vector(Lanes);
        D #[layout(expect(size = 16))] struct Right(Vector);
        #[repr(C)] struct Wide(u8, #[cfg(target_feature = "avx")] u8);
        D struct Unknown(Wide); // only rustc knows
    "#;
    assert_verdicts_of(Scratch::new(""), lanes, |scratch| {
        Outcome::of(scratch.cargo(&["rustc", "--profile=check"]).args(["--", "-Ctarget-cpu=native"]))
    });
}

#[test]
#[ignore = "needs a C compiler"]
fn a_host_that_gives_a_library_no_arguments_is_read_too() {
    // It imitates musl: the macro's library is loaded with an empty list.
    let shim = r#"#define _GNU_SOURCE
        #include <dlfcn.h>
        #include <string.h>
        static char **given;
        __attribute__((constructor)) static void note(int count, char **all) { given = all; }
        void *dlopen(const char *name, int flags) {
            void *(*real)(const char *, int) = dlsym(RTLD_NEXT, "dlopen");
            if (name && strstr(name, "layout_derive")) *given = NULL;
            return real(name, flags);
        }"#;
    let scratch = with_shared("", HEAD).file("shim.c", shim);
    stdout_of(
        Command::new("cc").args(["-shared", "-fPIC", "shim.c", "-o", "shim.so"]).current_dir(scratch.path()),
    );
    assert_verdicts_of(scratch, &spelt(CASES), |scratch| {
        // The loader splits this variable at spaces, which the crate's own path has.
        let plain = tempfile::tempdir().unwrap();
        std::fs::copy(scratch.path().join("shim.so"), plain.path().join("shim.so")).unwrap();
        Outcome::of(scratch.cargo(&["check"]).env("LD_PRELOAD", plain.path().join("shim.so")))
    });
}

#[test]
#[ignore = "needs git"]
fn a_dependent_pays_only_for_claims_about_its_own_build() {
    let verdict = |keys: &str| {
        let repository = tempfile::tempdir().unwrap();
        let manifest = "[package]\nname = 'words'\nedition = '2021'\n[dependencies]\ntarget-layout = '*'";
        let source = format!(
            "#[derive(target_layout::TargetLayout)] #[repr(C)] #[layout({keys})] pub struct Word(usize);"
        );
        std::fs::create_dir(repository.path().join("src")).unwrap();
        std::fs::write(repository.path().join("Cargo.toml"), manifest).unwrap();
        std::fs::write(repository.path().join("src/lib.rs"), spelt(&source)).unwrap();
        for arguments in ["init", "add .", "-c user.name=test -c user.email=test@example.com commit -m words"]
        {
            stdout_of(Command::new("git").args(arguments.split(' ')).current_dir(repository.path()));
        }
        let (url, root) = (repository.path().display(), workspace_root());
        let manifest = format!(
            "words = {{ git = 'file://{url}' }}\n[patch.crates-io]\ntarget-layout = {{ path = {root:?} }}"
        );
        Scratch::new("").manifest(&manifest).check().passed
    };
    let keys = ["WASM(8)", "SAME", "expect(target = \"x86_64-*-linux-gnu\", size = 4)"];
    assert_eq!(keys.map(verdict), [true, false, false]);
}

#[test]
#[ignore = "fetches libc"]
fn a_libc_whose_script_or_numbers_are_not_the_usual_ones_is_read() {
    let source = testkit::crates::fetch("libc", "0.2.192");
    let scratch =
        Scratch::new("").manifest("libc = \"=0.2.192\"\n[patch.crates-io]\nlibc = { path = \"later\" }");
    testkit::scratch::copy_tree(&source, &scratch.path().join("later"));
    let script = std::fs::read_to_string(source.join("build.rs")).unwrap() + "const _: u8 = 0;";
    let cases = r#"
        D #[layout(expect(target = "aarch64-unknown-linux-gnu", size = 32))] struct Plain(libc::mode_t, libc::timeval, libc::off_t);
        D #[layout(expect(target = "i686-unknown-linux-gnu", size = 4))] struct Time(libc::time_t); // a build script may set
    "#;
    assert_verdicts_seen(scratch.file("later/build.rs", script), cases);

    // That release has a `c_long` of its own, which is not `core`'s there.
    let own = r#"D #[layout(expect(target = "wasm32-wali-linux-musl", size = 8))] struct Count(libc::c_long); // is 4 bytes"#;
    assert_verdicts_seen(Scratch::new("").manifest("libc = \"=0.2.177\""), own);
}

/// A crate whose verdicts need each of cargo's records: a feature, a script's option, a generated file,
/// and a dependency's own dependency.
fn needing_every_record(cache: &'static str) -> Scratch {
    let script = r#"fn main() {
        println!("cargo::rustc-cfg=scripted");
        std::fs::write(std::env::var("OUT_DIR").unwrap() + "/made.rs", "pub const LEN: usize = 1;").unwrap();
    }"#;
    let source = r#"include!(concat!(env!("OUT_DIR"), "/made.rs"));
        #[cfg(scripted)] type Unit = inner::Head; #[cfg(not(scripted))] type Unit = inner::Head;
        #[cfg(feature = "on")] #[repr(C)] pub struct Head([Unit; LEN]);
        #[cfg(not(feature = "on"))] #[repr(C)] pub struct Head(u64);"#;
    let manifest = "[dependencies]\ninner = { path = \"../inner\" }\n[features]\ndefault = [\"on\"]\non = []";
    let scratch = with_shared(manifest, source).file("shared/build.rs", script).cache(cache);
    assert_verdicts_seen(with_library(scratch, "inner", "edition = \"2021\"", HEAD), &spelt(CASES))
}

/// Builds with a script in the place of rustc, for the crate itself. It ends by running `"$@"`.
fn check_through(scratch: &Scratch, script: &str) -> Outcome {
    let wrapper = scratch.path().join("wrapper");
    std::fs::write(
        &wrapper,
        format!("#!/bin/bash\ncase $CARGO_PKG_NAME in scratch_*) ;; *) exec \"$@\" ;; esac\n{script}\n"),
    )
    .unwrap();
    std::fs::set_permissions(&wrapper, std::fs::Permissions::from_mode(0o755)).unwrap();
    Outcome::of(scratch.cargo(&["check"]).env("RUSTC_WRAPPER", wrapper))
}

/// The wrong type still fails, and the right one passes or is refused for one of these causes.
#[track_caller]
fn assert_same_or_refused(outcome: &Outcome, causes: &[&str], gap: &str) {
    let errors = outcome.errors();
    assert!(errors.iter().any(|error| error.contains("`Wrong")), "without {gap}:\n{}", outcome.stderr);
    for error in errors.iter().filter(|error| !error.contains("`Wrong` is 4 bytes")) {
        let is_named =
            error.contains("cannot be checked") && causes.iter().any(|cause| error.contains(cause));
        assert!(is_named, "without {gap}:\n{error}");
    }
}

fn files_under(directory: &Path) -> Vec<PathBuf> {
    let entries = std::fs::read_dir(directory).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

#[test]
fn without_any_one_file_or_argument_the_verdict_stays_or_is_a_refusal() {
    let cache = testkit::process::cache_dir("records").join("debug");
    let is_a_dependencys = |path: &PathBuf| {
        let own = path.strip_prefix(&cache).unwrap_or(path).to_string_lossy();
        own.contains("shared-") || own.contains("inner-")
    };
    let earlier = if cache.exists() { files_under(&cache) } else { Vec::new() };
    earlier.into_iter().filter(is_a_dependencys).for_each(|path| std::fs::remove_file(path).unwrap());

    let scratch = needing_every_record("records");
    let mut files: Vec<_> = files_under(&cache).into_iter().filter(is_a_dependencys).collect();
    // rustc itself needs these.
    files.retain(|path| path.extension().is_none_or(|extension| extension != "rmeta"));
    files.extend(
        ["Cargo.toml", "Cargo.lock", "shared/Cargo.toml", "shared/build.rs"]
            .map(|name| scratch.path().join(name)),
    );
    assert!(files.len() > 20);
    for file in files {
        // The file goes after cargo has looked at it.
        let script = format!(
            "mv '{0}' '{0}.away'; \"$@\"; status=$?; mv '{0}.away' '{0}'; exit $status",
            file.display()
        );
        let causes = ["cargo clean", "made.rs", "build script", "manifest"];
        assert_same_or_refused(&check_through(&scratch, &script), &causes, &file.to_string_lossy());
    }

    for variable in ["CARGO", "CARGO_MANIFEST_DIR", "CARGO_PRIMARY_PACKAGE", "PWD"] {
        assert_same_or_refused(
            &check_through(&scratch, &format!("exec env -u {variable} \"$@\"")),
            &["manifest"],
            variable,
        );
    }
    check_through(&scratch, "printf '%s\\n' \"${@:2}\" > arguments");
    let arguments = std::fs::read_to_string(scratch.path().join("arguments")).unwrap();
    let arguments: Vec<_> = arguments.lines().collect();
    // rustc cannot do without these, and cargo reads its errors as JSON.
    let needed = ["--extern", "-L", "--edition", "--error-format", "--json", "--crate-type"];
    let flags = arguments.iter().enumerate().filter(|(_, word)| word.starts_with('-'));
    for (index, flag) in flags.filter(|(_, flag)| !needed.iter().any(|it| flag.starts_with(it))) {
        let words = if flag.contains('=') { 1 } else { 2 };
        let script = format!("exec \"${{@:1:{}}}\" \"${{@:{}}}\"", index + 1, index + 2 + words);
        assert_same_or_refused(&check_through(&scratch, &script), &[], flag);
    }
}

#[test]
fn a_member_that_is_patched_in_is_read_from_outside_the_workspace() {
    let facade = format!("target-layout = {{ path = {:?} }}", workspace_root());
    let source = spelt(
        "#[derive(target_layout::TargetLayout)] #[repr(C)] #[layout(WASM(4))] pub struct Right(shared::Head);",
    );
    let user = format!("edition = \"2021\"\n[workspace]\n[dependencies]\n{facade}\nshared = \"1\"");
    let elsewhere = with_library(Scratch::new(""), "user", &user, &source);
    let manifest = format!(
        "user = {{ path = {:?} }}\n[patch.crates-io]\nshared = {{ path = \"shared\" }}",
        elsewhere.path().join("user")
    );
    with_library(Scratch::new("").manifest(&manifest), "shared", "edition = \"2021\"", HEAD)
        .check()
        .assert_passed();
}

#[test]
fn the_units_of_an_interrupted_check_are_not_waited_for() {
    let manifest = "[dependencies]\ninner = { path = \"../inner\" }";
    let scratch = with_shared(manifest, "#[repr(C)] pub struct Head(inner::Head);");
    let scratch = with_library(scratch, "inner", "edition = \"2021\"\n[features]\na = []", HEAD);
    let scratch = scratch.file(
        "wrapper",
        "#!/bin/sh\n\"$@\" || exit\ncase \"$*\" in *'feature=\"a\"'*) kill -TERM $$ ;; esac\n",
    );
    let path = scratch.path().join("wrapper");
    std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755)).unwrap();
    let stopped = Outcome::of(
        scratch.cargo(&["check", "-p", "inner", "--features", "a"]).env("RUSTC_WORKSPACE_WRAPPER", path),
    );
    assert!(stopped.stderr.contains("SIGTERM"), "{}", stopped.stderr);
    assert_verdicts_of(scratch, &spelt(CASES), |scratch| {
        let outcome = build(scratch);
        assert!(!outcome.stderr.contains("waiting for cargo"), "{}", outcome.stderr);
        outcome
    });
}

#[test]
fn a_build_directory_may_be_moved() {
    let scratch = needing_every_record("scratch");
    let links = tempfile::tempdir().unwrap();
    let (first, second) = (links.path().join("first"), links.path().join("second"));
    std::os::unix::fs::symlink(testkit::process::cache_dir("scratch"), &first).unwrap();
    let check_in =
        |directory: &Path| Outcome::of(scratch.cargo(&["check"]).env("CARGO_TARGET_DIR", directory));
    // Without this, the first build's `OUT_DIR` would be kept.
    std::fs::write(
        scratch.path().join("shared/src/lib.rs"),
        std::fs::read(scratch.path().join("shared/src/lib.rs")).unwrap(),
    )
    .unwrap();
    assert_same_or_refused(&check_in(&first), &[], "a move");
    std::fs::rename(first, &second).unwrap();
    assert_same_or_refused(&check_in(&second), &[], "the old path");
}

#[test]
#[ignore = "fetches nalgebra, generic-array and glam"]
fn the_vectors_of_published_crates_need_no_derive() {
    let manifest = "nalgebra = { version = \"=0.33.2\", default-features = false }\n\
                    generic-array = \"=1.2.0\"\nglam = \"=0.29.2\"";
    let cases = r#"
        use generic_array::{GenericArray, typenum::U5};
        D #[layout(WASM(12))] struct Position(nalgebra::Point3<usize>);
        D #[layout(WASM(20))] struct Words(GenericArray<usize, U5>);
        D #[layout(expect(size = 32), expect(target = "aarch64-unknown-linux-gnu", size = 32))] struct Colour(u8, glam::Vec4);
        D #[layout(WASM(24))] struct Wrong(nalgebra::Point3<usize>); // is 12 bytes
    "#;
    let scratch = assert_verdicts_seen(Scratch::new("").manifest(manifest), &spelt(cases));
    assert_verdicts_of(scratch, &spelt(cases), |scratch| {
        Outcome::of(scratch.cargo(&["rustc", "--profile=check"]).args(["--", "-Ctarget-cpu=native"]))
    });
}
