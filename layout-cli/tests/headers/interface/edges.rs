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
