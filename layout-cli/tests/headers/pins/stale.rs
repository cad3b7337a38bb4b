//! Each kind of change to a header, and the names that `pin --check` gives for it.

use std::collections::BTreeSet;

use crate::project::*;

/// A header ¦ what is stale. `«old→new»` is where it changes, and each `@` becomes the row's number.
const CHANGES: &str = r#"
struct s@ { int a; }; «→typedef struct s@ t@;» ¦ struct s@
struct s@ { int a; }; typedef struct s@ «t@→u@»; ¦ struct s@
struct s@ { int a[«2→1»], b[«1→2»]; }; ¦ struct s@
struct s@ { «int→float» a[2]; }; ¦ struct s@
struct s@ { int a[2]; float b; }; ¦
struct «→__attribute__((aligned(4)))» s@ { int a; }; ¦ struct s@
union «→__attribute__((transparent_union))» u@ { int *a; }; ¦ union u@
struct s@ { «double→long» a; }; ¦ struct s@
struct s@ { «long double→__float128» a; }; ¦ struct s@
struct s@ { «→const» int *a; }; ¦ struct s@
struct s@ { int *«→_Nullable» a; }; ¦ struct s@
struct s@ { int *_Nullable a; }; ¦
struct s@ { «int→float» *a; }; ¦ struct s@
struct a@ { «int→float» x; }; struct s@ { struct a@ *p; }; ¦ struct a@
struct a@ { int x; }; struct b@ { int x; }; struct s@ { struct «a@→b@» *p; }; ¦ struct s@
struct a@ { int x; }; struct s@ { «→const» struct a@ *p; }; ¦ struct s@
struct s@ { struct { «int→float» x; } *p; }; ¦ struct s@
struct s@ { «FILE→div_t» *p; }; ¦ struct s@
struct s@ { FILE *p; }; ¦
enum e@ { A@, B@ }; ¦
enum e@ { A@ = «1→2» }; ¦ enum e@, A@
enum e@ { «A@→B@» }; ¦ enum e@, A@, B@
enum e@ { A@, «→B@» }; ¦ enum e@, B@
enum e@ : «int→unsigned» { A@ }; ¦ enum e@, A@
#define A@ 0.5 ¦
#define A@ «0.5→0.25» ¦ A@
#define A@ «0.5→0.5f» ¦ A@
#define A@ «→-»__builtin_nan("") ¦
#define A@ «1.0→__builtin_nan("")» ¦ A@
#define A@ "same" ¦
#define A@ "«old→new»" ¦ A@
#define A@ rand(«→ ») ¦
#define A@(x) «x→-x» ¦
«→void f@(void);» ¦ f@
void f@(void);«→⏎#define f@ 1» ¦ f@
struct s@; «→struct s@ { char a; };» ¦ struct s@
«void f@(void);→» ¦ f@
«→#include <wchar.h>» ¦
"#;

fn changed(project: &Project, args: &str) -> BTreeSet<String> {
    let run = project.run(&format!("pin --check --format json {args}"));
    let report: serde_json::Value =
        serde_json::from_str(&run.stdout).unwrap_or_else(|_| panic!("{}", run.stderr));
    report["changed"].as_array().unwrap().iter().map(|name| name.as_str().unwrap().to_owned()).collect()
}

#[track_caller]
pub fn assert_stale(project: &Project, args: &str, names: &str) {
    let expected = names.split(',').map(str::trim).filter(|name| !name.is_empty()).map(String::from);
    assert_eq!(changed(project, args), expected.collect());
}

/// The text before its changes, or after them.
fn version(text: &str, is_new: bool) -> String {
    let pieces = text.split(['«', '→', '»']).enumerate();
    pieces.filter(|(at, _)| at % 3 != if is_new { 1 } else { 2 }).map(|(_, piece)| piece).collect()
}

#[test]
#[ignore = "needs libclang"]
fn a_change_makes_just_its_items_stale() {
    let mut header = String::from("#include <stdio.h>\n#include <stdlib.h>\n");
    let mut stale = String::new();
    for (index, row) in CHANGES.trim().lines().enumerate() {
        let row = row.replace('@', &index.to_string()).replace('⏎', "\n");
        let (text, names) = row.split_once('¦').unwrap();
        header += &format!("{text}\n");
        stale += &format!("{names},");
    }
    let args = "--header api.h -o abi.toml";
    let project = Project::pair("", &version(&header, false));
    project.run(&format!("pin {args}")).exits(0);
    project.write("api.h", version(&header, true));
    assert_stale(&project, args, &stale);
}

#[test]
#[ignore = "needs libclang"]
fn a_class_that_stops_being_plain_is_stale_and_so_is_a_new_overload() {
    let header = "struct kept { ~kept(); int a; }; struct changes { «→~changes();» int a; };
        void overloaded(int); «→void overloaded(float);»";
    let args = "--header api.hpp -o abi.toml";
    let project = Project::new(&[("api.hpp", &version(header, false))]);
    project.run(&format!("pin {args}")).exits(0);
    project.write("api.hpp", version(header, true));
    assert_stale(&project, args, "struct changes, overloaded");
}

#[test]
#[ignore = "needs libclang"]
fn only_the_meaning_of_the_settings_counts() {
    let settings = format!("targets = ['{X86_64}']\nprefixes = ['a_', 'b_']\nskip.s = 'why'\ncfg = ['wide']");
    let rust = "#[cfg(wide)] #[repr(C)] struct s { a: i32 } #[repr(C)] struct div_t { quot: i32, rem: i32 }";
    for (old, new, stale) in [
        ("'a_', 'b_'", "'b_', 'a_'", ""),
        ("'why'", "'for another reason'", ""),
        ("'a_', ", "", "settings"),
        ("skip.s", "skip.t", "settings"),
        ("['wide']", "['not(wide)']", "cfg"),
    ] {
        let project = Project::package(rust, "struct s { int a; };", &settings);
        project.write("build.rs", "fn main() { println!(\"cargo:rustc-cfg=wide\"); }");
        project.run("pin").exits(0);
        project.edit("Cargo.toml", old, new);
        assert_stale(&project, "", stale);
    }
}

#[test]
#[ignore = "needs libclang"]
fn a_name_that_c_lacked_is_stale_once_a_system_header_has_it() {
    let rust = "#[repr(C)] struct div_t { quot: i32, rem: i32 } const EXIT_FAILURE: i32 = 1;";
    let project =
        Project::package(rust, "#include <stdio.h>\nint f(FILE *);", &format!("targets = ['{X86_64}']"));
    project.run("pin").exits(0);
    let text = project.read("abi.toml");
    assert!(
        text.contains("types = [\n  \"div_t\",") && text.contains("values = [\n  \"EXIT_FAILURE\","),
        "{text}"
    );
    // Nothing reads the inside of `FILE`.
    assert!(text.contains("kind = \"unrecorded\"") && !text.contains("_IO_read_ptr"), "{text}");
    project.edit("api.h", "int f", "#include <stdlib.h>\nint f");
    assert_stale(&project, "", "div_t, EXIT_FAILURE");
}

#[test]
#[ignore = "needs libclang"]
fn a_header_that_starts_to_need_the_system_is_stale() {
    let project = Project::package(
        "const N: i32 = 1; const _M: i32 = 1;",
        "int f(void);",
        &format!("targets = ['{X86_64}']"),
    );
    project.run("pin").exits(0);
    // With no system header, the file need not list what C lacks. A compiler's own names start with `_`.
    let text = project.read("abi.toml");
    assert!(
        text.contains("other-names = \"absent\"") && text.contains("\"_M\"") && !text.contains("\"N\""),
        "{text}"
    );
    assert!(text.contains("\"unix\"") && !text.contains("__GNUC__"), "{text}");
    project.edit("api.h", "int f", "#include <stdlib.h>\nint f");
    assert_stale(&project, "", "settings");
}

#[test]
#[ignore = "needs libclang"]
fn a_system_record_is_recorded_if_the_crate_looks_inside() {
    let rust = "#[repr(C)] struct Time { tv_sec: i64, tv_usec: i64 } extern \"C\" { fn f(_: *mut Time); }";
    let c = "#include <sys/time.h>\nvoid f(struct timeval *); void g(struct timezone *); struct own { struct { int deep; } *p; };";
    let project = Project::package(rust, c, &format!("targets = ['{X86_64}']"));
    project.run("pin").exits(0);
    let text = project.read("abi.toml");
    assert!(text.contains("tv_usec") && text.contains("\"deep\"") && !text.contains("tz_dsttime"), "{text}");
    assert!(text.contains("id = \"struct timezone\""), "{text}");
}

#[test]
#[ignore = "needs libclang"]
fn what_is_recorded_of_a_system_header_is_stale_only_if_that_changes() {
    let rust =
        "#[repr(C)] struct Inside { a: i32 } extern \"C\" { fn f(_: *mut Inside); } const LIMIT: i32 = 1;";
    let settings = format!("targets = ['{X86_64}']\nclang-args = ['-isystem', 'system']");
    let project =
        Project::package(rust, "#include <os.h>\nvoid f(struct os *); void g(enum kind *);", &settings);
    project.write("system/os.h", "struct os { int a; }; enum kind { FIRST };\n#define LIMIT 1");
    project.run("pin").exits(0);
    assert!(project.read("abi.toml").contains("FIRST = 0"));
    project.write("src/lib.rs", "");
    assert_stale(&project, "", "");
    project.edit("system/os.h", "int a", "float a");
    assert_stale(&project, "", "f");
}

#[test]
#[ignore = "needs libclang"]
fn a_file_of_named_items_has_their_pointees_and_is_fresh() {
    let project =
        Project::pair("", "#include <stdlib.h>\nstruct s { int *p; struct { int a; } in; enum { A } e; };");
    let args = "--header api.h -o abi.toml s div_t";
    project.run(&format!("pin {args}")).exits(0);
    assert_stale(&project, args, "");
    let text = project.read("abi.toml");
    for part in ["*mut i32", "id = \"struct s.in\"", "id = \"enum s.e\"", "\"quot\""] {
        assert!(text.contains(part), "no {part} in {text}");
    }
    project.run("pin --header api.h -o - --types-only").exits(0).prints("*mut _");
    // An item that the settings name may be a constant, for which an enum needs its values.
    let settings = format!("targets = ['{X86_64}']\nall = false\ntypes = ['s']");
    Project::package("#[repr(C)] struct s { e: u32 }", "struct s { enum { A } e; };", &settings)
        .run("pin -o -")
        .exits(0)
        .prints("A = 0");
}
