//! The rows of `edges.txt`, and the rules that need a crate of their own.

use crate::project::*;
use crate::table;

const PRELUDE: &str =
    "use core::ffi::*; macro_rules! import { ($($item:tt)*) => { extern \"C\" { $($item)*; } } }\n";

fn assert_rows(table: &str) {
    let wrong = testkit::parallel_map(&table::sections(table), |section| {
        let rust =
            format!(" {}", section.column(1)).replace('\n', "\n ").replace(" S ", " #[repr(C)] struct ");
        let rust = rust.replace(" U ", " #[repr(C)] union ").replace(" E ", " #[repr(C)] enum ");
        let rust = rust.replace(" W ", " #[repr(transparent)] struct ");
        let project = Project::pair(&format!("{PRELUDE}{rust}"), &section.column(0));
        let run = project.check(&format!("--format json {} {}", section.arguments, section.column(3)));
        section.wrong_rows(2, &run.targets()[0])
    });
    assert!(wrong.concat().is_empty(), "\n{}", wrong.concat());
}

#[test]
#[ignore = "needs libclang"]
fn each_row_has_its_findings() {
    assert_rows("interface/edges.txt");
}

#[test]
#[ignore = "needs libclang"]
fn each_row_for_another_target_has_its_findings() {
    assert_rows("interface/edges_by_target.txt");
}

#[test]
#[ignore = "needs libclang"]
fn a_crate_that_implements_a_header_must_export_all_of_it() {
    let c = "void made(void); void also(void); void alias(void) __asm__(\"also\"); void lacking(void);
        void again(void) __asm__(\"lacking\");";
    let exports = "#[no_mangle] extern \"C\" fn made() {} #[no_mangle] extern \"C\" fn also() {}";
    let check = |more: &str, args: &str| {
        Project::pair(&format!("{exports} {more}"), c).check(&format!("-t {X86_64} --format json {args}"))
    };
    let report = check("", "").exits(1).targets().remove(0);
    let [lacking] = &report["mismatches"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!([&lacking["kind"], &lacking["cause"]], ["function", "not-exported"]);
    assert_eq!(lacking["c_type"], lacking["item"]);

    // A table of function pointers imports nothing, and an `extern` block does.
    check("struct Table { made: extern \"C\" fn() }", "").exits(1);
    check("mod other { extern \"C\" { fn made(); } }", "").exits(0);
    check("", "made").exits(0);
}

#[test]
#[ignore = "needs libclang"]
fn only_so_many_faults_are_kept_of_one_parameter() {
    let most = layout_compare::limits::FINDINGS_PER_PART;
    for (count, kept) in [(most + 1, most + 1), (most + 2, most), (most + 9, most)] {
        let c = format!("void f(void (*)({}));", vec!["long long"; count].join(", "));
        let rust = format!("extern \"C\" {{ fn f(_: extern \"C\" fn({})); }}", "i32,".repeat(count));
        let run = Project::pair(&rust, &c).check("--format json").exits(1);
        assert_eq!(run.targets()[0]["mismatches"].as_array().unwrap().len(), kept);
    }
}

#[test]
#[ignore = "needs libclang"]
fn a_result_that_is_at_fault_is_marked() {
    let rust = "extern \"C\" { fn f() -> i16; fn g(a: i32) -> i64; }";
    let run = Project::pair(rust, "void f(void); long long g(void);").check("").exits(1);
    let marks: Vec<_> = run.stdout.lines().map(str::trim).filter(|line| line.starts_with('^')).collect();
    assert_eq!(marks, ["^^^", "^^^^"], "{}", run.stdout);
}

#[test]
#[ignore = "needs libclang"]
fn a_variant_and_a_skipped_field_are_counted_as_what_they_are() {
    let rust = "#[repr(C)] enum Mode { Off, Extra } #[repr(C)] struct s { a: i32, b: f32 }";
    let project = Project::pair(rust, "enum mode { MODE_OFF }; struct s { int a, b; };");
    let report = project.check("--format json --skip s.b=why").exits(0).targets().remove(0);
    assert_eq!(report["loosely_paired"], serde_json::json!(["Mode"]));
    assert_eq!(report["items"]["type"]["total"], 2);
    let run = project.check("--skip s.b=why --deny-unmatched").exits(2).complains("`Mode::Extra`");
    assert!(!run.stderr.contains("Off"), "{}", run.stderr);
    project.check("--skip s.b=why --deny-unmatched --accept").exits(0);
    assert!(project.read("abi-accepted.toml").contains("item = \"Mode::Extra\""));
}

#[test]
#[ignore = "needs libclang"]
fn a_cause_is_told_once() {
    let rust = "#[repr(C)] struct One(i16); extern \"C\" { fn a(_: One); fn b(_: One); fn c(_: *mut Plain);
        fn d(_: *mut Plain); fn e(_: Gone, _: Lost); } struct Plain(u8);";
    let c = "void a(short), b(short), c(long *), d(long *), e(int, int);";
    let run = Project::pair(rust, c).check(&format!("-t {X86_64}")).exits(1);
    assert_eq!(
        ["mismatch: parameter", "mismatch: the pointee", "unresolved: "]
            .map(|it| run.stdout.matches(it).count()),
        [1; 3],
        "{}",
        run.stdout
    );
}

#[test]
#[ignore = "needs libclang"]
fn only_a_rule_that_has_no_effect_gets_a_warning() {
    let rust = "#[repr(C)] struct part { a: i32 } #[repr(C)] struct own { a: Gone } mod gone;";
    let project = Project::pair(rust, "struct part { int a, b; };");
    let rules = "--rust-is-prefix part --rename own.a=b --skip gone=why";
    assert_eq!(project.check(rules).exits(0).stderr, "");
    project.check(&format!("{rules} --skip gone.a=why")).exits(0).complains("gone.a");
}

#[test]
#[ignore = "needs libclang"]
fn a_type_of_the_c_library_has_its_constants_of_one_word() {
    let rust = "#[repr(transparent)] struct wint_t(u32); impl wint_t { const WEOF: u32 = 5; }";
    Project::pair(rust, "#include <wchar.h>").check(&format!("-t {X86_64}")).exits(1).prints("WEOF");
}
