//! A build resolves a type once for all the targets that agree on it. No target may get another's.

use std::collections::BTreeSet;

use testkit::parallel_map;

use super::package::ONE_LINE;
use crate::project::*;

const TARGETS: [&str; 4] = [AARCH64, I686, S390X, MINGW];

/// What C's `leaf` is on every target.
const C: &str = "struct leaf { unsigned char a[8]; }; struct holder { struct leaf *p; };";

/// Items that give `leaf` 8 bytes on some of [`TARGETS`], and the others.
const LEAVES: [(&str, &[&str]); 13] = [
    ("type A = [u8; size_of::<usize>()];", &[I686]),
    ("type A = [u8; N]; const N: usize = usize::BITS as usize / 8;", &[I686]),
    ("type A = [u8; if !0usize > 0xffff_ffff { 8 } else { 4 }];", &[I686]),
    ("type A = [u8; size_of::<core::ffi::c_long>()];", &[I686, MINGW]),
    ("type A = [u8; align_of::<u64>()];", &[I686]),
    ("type A = [u8; size_of::<(*const u8)>() * 2];", &[AARCH64, S390X, MINGW]),
    ("type A = [u8; u16::from_ne_bytes([8, 0]) as usize];", &[S390X]),
    ("type A = [u8; if core::ffi::c_char::MIN == 0 { 8 } else { 9 }];", &[I686, MINGW]),
    ("type A = [u8; if cfg!(windows) { 4 } else { 8 }];", &[MINGW]),
    ("type A = B<{ size_of::<usize>() }>; type B<const N: usize> = [u8; N];", &[I686]),
    ("type A = [u8; E::X as usize]; enum E { X = size_of::<usize>() as isize }", &[I686]),
    (
        "#[cfg(target_arch = \"s390x\")] type A = [u8; 4]; #[cfg(not(target_arch = \"s390x\"))] type A = [u8; 8];",
        &[S390X],
    ),
    (
        "#[cfg(unix)] macro_rules! n { () => { 8 } } #[cfg(windows)] macro_rules! n { () => { 4 } } type A = [u8; n!()];",
        &[MINGW],
    ),
];

fn package(rust: &str, c: &str) -> Project {
    let project = Project::package(rust, c, &format!("targets = {TARGETS:?}"));
    project.run("pin").exits(0);
    project
}

#[track_caller]
fn assert_fails_on(project: &Project, targets: &[&str], case: &str) {
    let findings = project.common_findings();
    let failing: BTreeSet<_> = findings.iter().map(|(target, _)| target.as_str()).collect();
    assert_eq!(failing, targets.iter().copied().collect(), "{case}: {findings:#?}");
}

#[test]
#[ignore = "needs libclang"]
fn each_target_has_its_own_types() {
    parallel_map(&LEAVES, |(items, failing)| {
        let holder = "#[repr(C)] pub struct holder { p: *mut leaf }";
        let project = package(&format!("{items} #[repr(C)] pub struct leaf {{ a: A }}\n{holder}"), C);
        assert_fails_on(&project, failing, items);

        // The derive meets `leaf` only behind the pointer.
        let derive = "#[derive(target_layout::TargetLayout)] #[layout(pins = \"abi.toml\")]";
        project.edit("src/lib.rs", ONE_LINE, "");
        project.edit("src/lib.rs", holder, &format!("{derive} {holder}"));
        let errors = project.build("").errors().concat();
        for target in TARGETS {
            assert_eq!(errors.contains(target), failing.contains(&target), "{items} on {target}: {errors}");
        }
    });
}

#[test]
#[ignore = "needs libclang"]
fn each_target_has_its_own_functions_and_values() {
    let c = "int f(long long a); extern long long v; enum { N = 8 }; struct s { int (*call)(long long); };";
    let cases: [(&str, &[&str]); 8] = [
        ("extern \"C\" { fn f(a: isize) -> i32; }", &[I686]),
        ("extern \"C\" { fn f(a: core::ffi::c_long) -> i32; }", &[I686, MINGW]),
        ("extern \"C\" { fn f(a: i64, #[cfg(windows)] b: i64) -> i32; }", &[MINGW]),
        (
            "extern \"C\" { fn f(a: i64) -> i32; #[cfg(target_endian = \"big\")] static mut v: i32; }",
            &[S390X],
        ),
        ("extern \"C\" { #[cfg_attr(windows, link_name = \"g\")] fn f(a: i64) -> i32; }", &[MINGW]),
        ("extern \"C\" { static mut v: core::ffi::c_long; }", &[I686, MINGW]),
        ("pub const N: i32 = size_of::<usize>() as i32;", &[I686]),
        ("#[repr(C)] pub struct s { call: Option<extern \"C\" fn(isize) -> i32> }", &[I686]),
    ];
    parallel_map(&cases, |(rust, failing)| assert_fails_on(&package(rust, c), failing, rust));
}
