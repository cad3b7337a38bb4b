//! What the build makes of a pin file, without the wait for a build.

use layout_cli::rust::RustSource;
use layout_compare::pins::{PinFile, PinnedTarget};
use layout_compare::{Report, Rules, Settled};
use layout_model::Interface;

use crate::project::*;

fn pinned(c: &str) -> PinnedTarget {
    let run = Project::pair("", c).run(&format!("pin --header api.h -o - -t {X86_64}")).exits(0);
    PinFile::read(run.stdout).unwrap().targets.remove(0)
}

fn interface(rust: &str, pinned: &PinnedTarget) -> Interface {
    let project = Project::pair(rust, "");
    let source = RustSource::open(&project.path().join("lib.rs")).unwrap();
    source.declared(pinned.target, &Default::default(), &pinned.rules, false).unwrap().interface
}

fn causes(report: &Report) -> String {
    report.findings().map(|finding| finding.cause.id()).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn assert_causes(pinned: &PinnedTarget, rows: &[(&str, &str)]) {
    for (rust, expected) in rows {
        assert_eq!(causes(&pinned.compare(&interface(rust, pinned), &pinned.rules)), *expected, "{rust}");
    }
}

#[test]
#[ignore = "needs libclang"]
fn what_the_file_has_only_by_name_is_refused() {
    let c = "#include <stdlib.h>\n#define exit_success 5\nstruct Div_T { char a; }; int Abs(int); void f(ldiv_t *);";
    let rows = [
        ("const exit_success: i32 = 5;", ""),
        ("const EXIT_SUCCESS: i32 = 5;", "unrecorded"),
        ("const Exit_Success: i32 = 5;", "unrecorded"),
        ("extern \"C\" { fn abs(_: i32) -> i32; }", "unrecorded"),
        ("#[repr(C)] struct div_t { a: i8 }", "unrecorded"),
        ("#[repr(C)] struct DIV_T { a: i8 }", "unrecorded"),
        ("extern \"C\" { fn f(_: *mut [i64; 2]); }", "unrecorded"),
    ];
    assert_causes(&pinned(c), &rows);
    // With no system header, C lacks every other name but the compiler's own.
    assert_causes(
        &pinned("int f(void);"),
        &[("const unix: i32 = 2;", "unrecorded"), ("const N: i32 = 2;", "")],
    );
}

#[test]
fn an_older_file_knows_a_system_record_by_its_name() {
    let text = format!(
        "version = 2\nclang = ''\ntargets = ['{X86_64}']
        [[type]]\nid = 'typedef n'\ntype = 'i32'\nsize = 4\nalign = 4
        [[item]]\nid = 'f'\nkind = 'function'\nc = 'f'\ntype = 'fn C ( ptr64 @tm ) void'\nsymbol = 'f'
        [[item]]\nid = 'g'\nkind = 'function'\nc = 'g'\ntype = 'fn C ( ptr64 unknown - ) void'\nsymbol = 'g'
        [[form]]\nid = 'tm'\nnames = 'tm'\ntype = 'unknown -'\n[end]"
    );
    let mut pinned = PinFile::read(text).unwrap().targets.remove(0);
    let rust =
        |name| format!("#[repr(C)] struct {name} {{ a: i32 }} extern \"C\" {{ fn f(_: *mut {name}); }}");
    assert_causes(&pinned, &[(&rust("tm"), ""), (&rust("other"), "unresolved")]);
    // What has not even a name may be a function.
    assert_causes(&pinned, &[("extern \"C\" { fn g(_: extern \"C\" fn()); }", "unresolved")]);
    pinned.c.absent = Some(Default::default());
    assert_causes(&pinned, &[(&rust("tm"), "unrecorded unresolved")]);
}

#[test]
#[ignore = "needs libclang"]
fn one_module_need_not_export_all_of_a_header() {
    let pinned = pinned("void here(void); void elsewhere(void);");
    let mut rust = interface("#[no_mangle] extern \"C\" fn here() {}", &pinned);
    assert_eq!(causes(&pinned.compare(&rust, &pinned.rules)), "not-exported");
    rust.is_whole_crate = false;
    assert_eq!(causes(&pinned.compare(&rust, &pinned.rules)), "");
}

#[test]
#[ignore = "needs libclang"]
fn what_was_compared_for_one_type_changes_no_verdict_of_the_next() {
    let c = "struct wide { long a; }; struct other { unsigned a; }; struct same { int a; };
        union u0 { struct wide *a; struct same *b; }; struct s1 { struct wide *p; };
        union u2 { struct other *a; struct same *b; }; struct s3 { struct other *p; };";
    let rust = "#[repr(C)] union u0 { x: *mut same } #[repr(C)] struct s1 { p: *mut same }
        #[repr(C)] union u2 { x: *mut same, y: *mut other } #[repr(C)] struct s3 { p: *mut same }
        #[repr(C)] struct same { a: i32 } #[repr(C)] struct other { a: u32 }";
    let pinned = pinned(c);
    let all = interface(rust, &pinned);
    // A union passes by its second member, after its first has failed as the struct's does.
    for (strict, order) in [(false, [0, 1, 1]), (true, [2, 3, 3])] {
        let rules = Rules { strict, ..pinned.rules.clone() };
        let mut settled = Settled::default();
        for index in order {
            let items = vec![all.items[index].clone()];
            let one = Interface { items, pointees: all.pointees.clone(), ..Default::default() };
            let report = pinned.compare_after(&one, &rules, &mut settled);
            assert_eq!(report.findings().any(|finding| finding.fails()), index % 2 == 1, "{index}");
        }
    }
}

#[test]
#[ignore = "needs libclang"]
fn a_finding_has_cs_side_from_the_file() {
    let pinned =
        pinned("int now(void);\n#define later now()\nstruct pair { int a, b; }; void f(struct pair *);");
    assert_causes(&pinned, &[("extern \"C\" { fn later() -> i32; }", "symbol")]);
    let rust = "#[repr(C, align(8))] struct Two { a: i32, b: i32 } extern \"C\" { fn f(_: *mut Two); }";
    let report = pinned.compare(&interface(rust, &pinned), &pinned.rules);
    assert_eq!(report.findings().next().unwrap().sides[1].site.declaration, "struct pair");
}
