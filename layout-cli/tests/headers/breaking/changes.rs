//! Each kind of change, against the old source and against its pin file. The verdicts follow rustc's layouts and calls.

use serde_json::Value;

use super::releases;
use crate::project::*;

/// The old source, or the new one.
fn source(text: &str, is_new: bool) -> String {
    let mut text = format!(" {text}");
    while let Some(arrow) = text.find('→') {
        let mut depth = 0;
        let mut closes = |(_, sign): &(usize, char), [open, close]: [char; 2]| {
            depth += i32::from(*sign == open) - i32::from(*sign == close);
            depth < 0 && std::mem::take(&mut depth) < 0
        };
        let start = text[..arrow].char_indices().rev().find(|it| closes(it, ['}', '{'])).unwrap().0;
        let end = arrow + text[arrow..].char_indices().find(|it| closes(it, ['{', '}'])).unwrap().0;
        let kept =
            if is_new { &text[arrow + '→'.len_utf8()..end] } else { &text[start + 1..arrow] }.to_owned();
        text.replace_range(start..=end, &kept);
    }
    let words = [
        (" S ", " #[repr(C)] pub struct "),
        (" E ", " #[repr(C)] pub enum "),
        (" U ", " #[repr(C)] pub union "),
        (" F ", " #[no_mangle] pub extern \"C\" fn "),
    ];
    words.iter().fold(text, |text, (short, long)| text.replace(short, long))
}

fn verdict(run: &Run) -> &'static str {
    let report = &run.targets()[0];
    let has = |list: &str| report[list] != Value::Array(Vec::new());
    match run.status {
        1 => "breaks",
        2 => "refused",
        _ if has("warnings") => "warns",
        _ if has("notes") => "source",
        _ => "compatible",
    }
}

/// Calls `verdicts` for each row of `changes.txt`, with its releases, its target and its setting. Each verdict
/// that it gives must be the row's.
fn assert_rows(verdicts: impl Fn(&Project, &str, Option<&str>) -> Vec<&'static str> + Sync) {
    let rows: Vec<_> = include_str!("changes.txt").lines().filter(|line| !line.starts_with('#')).collect();
    let wrong = testkit::parallel_map(&rows, |row| {
        let columns: Vec<_> = row.split(" ¦ ").collect();
        let project = releases(&source(columns[1], false), &source(columns[1], true), "");
        let (expected, target) = columns[2].split_once(' ').unwrap_or((columns[2], X86_64));
        let found = verdicts(&project, target, columns.get(3).copied());
        found.iter().any(|it| *it != expected).then(|| format!("{}: {found:?}\n", columns[0]))
    });
    let wrong: String = wrong.into_iter().flatten().collect();
    assert!(wrong.is_empty(), "{wrong}");
}

fn breaking(project: &Project, args: &str) -> Run {
    project.run(&format!("breaking {args} --format json"))
}

#[test]
fn each_has_its_verdict() {
    assert_rows(|project, target, setting| {
        let found = verdict(&breaking(project, &format!("new --baseline old -t {target}")));
        if target != X86_64 {
            breaking(project, &format!("new --baseline old -t {X86_64}")).exits(0);
        }
        if let Some(setting) = setting {
            project.write("new/Cargo.toml", project.read("new/Cargo.toml") + setting);
            breaking(project, &format!("new --baseline old -t {target}")).exits(0);
        }
        vec![found]
    });
}

#[test]
fn a_pin_file_gives_the_same_verdicts_and_no_change_gives_none() {
    assert_rows(|project, target, _| {
        project.run(&format!("pin --self -o old/abi.toml -t {target}")).exits(0);
        for baseline in [format!("old -t {target}"), "old/abi.toml".into()] {
            assert_eq!(verdict(&breaking(project, &format!("old --baseline {baseline}"))), "compatible");
        }
        vec![verdict(&breaking(project, "new --baseline old/abi.toml"))]
    });
}

#[test]
fn each_row_has_its_findings() {
    let wrong = testkit::parallel_map(&crate::table::sections("breaking/findings.txt"), |section| {
        let text = section.column(0).replace('\n', "\n ");
        let project = releases(&source(&text, false), &source(&text, true), "");
        let run =
            breaking(&project, &format!("new --baseline old {} {}", section.arguments, section.column(2)));
        section.wrong_rows(1, &run.targets()[0])
    });
    assert!(wrong.concat().is_empty(), "\n{}", wrong.concat());
}

#[test]
fn the_parameter_or_the_result_that_has_changed_is_marked() {
    let text = "F f(a: u8, to: {u16→u128}) {} F g() -> {i8→i64} { 0 }";
    let run = releases(&source(text, false), &source(text, true), "").run("breaking new --baseline old");
    let marks = run.stdout.lines().map(str::trim).filter(|line| line.starts_with('^'));
    assert_eq!(marks.map(str::len).collect::<Vec<_>>(), [8, 7, 3, 2], "{}", run.stdout);
}

#[test]
fn pointers_are_followed_only_so_deep_and_only_so_many_breaks_are_kept() {
    let run =
        |text: &str| breaking(&releases(&source(text, false), &source(text, true), ""), "new --baseline old");
    let deepest = layout_model::limits::C_NESTING;
    for (levels, status) in [(deepest, 0), (deepest + 1, 2)] {
        let aliases: String = (0..levels).map(|at| format!("type P{} = *mut P{at};", at + 1)).collect();
        run(&format!("type P0 = u8; {aliases} F f(a: P{levels}) {{}} F g(a: *const u16) {{}}")).exits(status);
    }
    let most = layout_compare::limits::FINDINGS_PER_PART;
    for (count, kept) in [(most, most), (most + 1, most - 1), (most + 9, most - 1)] {
        let text = format!("F f(on: extern \"C\" fn({})) {{}}", "{u32→u64},".repeat(count));
        assert_eq!(run(&text).targets()[0]["mismatches"].as_array().unwrap().len(), kept);
    }
}

#[test]
fn growable_excuses_only_the_end_of_a_struct_that_nothing_holds() {
    for (text, status) in [
        ("S C { size: u32, a: u32, {b: u32→} } F f(c: *const C) {}", 0),
        ("S C { size: u32, {→b: u32,} a: u32 } F f(c: *const C) {}", 1),
        ("S C { size: usize, a: u32, {→b: u32} } F f(c: *const C) {}", 1),
        ("S C { size: u32, {→b: u32} } F f(c: *const C) {} F g(c: C) {}", 1),
        ("S C { size: u32, {→b: u32} } F f(c: *const [C; 2]) {}", 1),
        ("S C { size: u32, {→b: u32} } S D { a: u64, c: C } F f(d: *const D) {}", 1),
    ] {
        let project = releases(&source(text, false), &source(text, true), "growable = ['C']");
        project.run(&format!("breaking new --baseline old -t {X86_64}")).exits(status);
    }
}

#[test]
fn a_report_has_the_effect_the_targets_both_places_and_the_fix() {
    let text = "F seek(to: {core::ffi::c_long→i64}) {}\n S C { a: u8, {→b: u8} }";
    let project = releases(&source(text, false), &source(text, true), "");
    let breaking = format!("breaking new --baseline old -t {X86_64} -t {MSVC}");
    let mut run = project.run(&breaking).exits(1);
    for part in [
        "break: parameter 1 (`to`) of `seek` was 4 bytes and is 8 bytes, so an old program",
        "    on  x86_64-pc-windows-msvc\n   new  new/src/lib.rs:1:",
        "   old  old/src/lib.rs:1:",
        "  help  put a new field in reserved bytes",
    ] {
        run = run.prints(part);
    }
    let first = &project.run(&format!("{breaking} --format json")).targets()[1]["mismatches"][0];
    assert_eq!([&first["old"]["file"], &first["new"]["file"]], ["old/src/lib.rs", "new/src/lib.rs"]);
    assert!(first.get("rust").is_none() && first.get("c").is_none());
    project
        .run(&format!("{breaking} --format github"))
        .exits(1)
        .prints("::error file=new/src/lib.rs,line=1,");
}

#[test]
fn an_accepted_break_hides_no_other_and_leaves_the_findings_of_check_alone() {
    let text = "F f(a: {u32→u64}, b: u32) {}";
    let project = releases(&source(text, false), &source(text, true), &format!("targets = ['{X86_64}']"));
    let of_check = format!(
        "[[finding]]\nitem = \"g\"\nkind = \"function\"\ncause = \"unmatched\"\ntargets = [\"{X86_64}\"]\n"
    );
    project.write("new/abi-accepted.toml", &of_check);
    project.run("breaking new --baseline old --accept").exits(0);
    assert!(project.read("new/abi-accepted.toml").contains(&of_check));
    assert_eq!(project.run("breaking new --baseline old").exits(0).prints("1 accepted").stderr, "");
    project.edit("new/src/lib.rs", "b: u32", "b: f32");
    project.run("breaking new --baseline old").exits(1).prints("parameter 2");
}

#[test]
fn exports_that_a_procedural_macro_may_make_are_refused() {
    let text = source("F f() {} #[other::export] pub fn g() {}", false);
    releases(&text, &text, "").run("breaking new --baseline old").exits(2).prints("`inert-attributes`");
    releases(&text, &text, "inert-attributes = ['export']").run("breaking new --baseline old").exits(0);
}

#[test]
fn what_is_not_run_gets_a_warning_and_a_rule_that_is_used_gets_none() {
    let text = "F f(a: {u32→u64}) {} F g() {} F h() {}";
    let project = releases(&source(text, false), &source(text, true), "skip.f = 'why'");
    assert_eq!(project.run("breaking new --baseline old --skip g=why").exits(0).stderr, "");
    project.write("new/src/lib.rs", project.read("new/src/lib.rs") + "other::make!();");
    project.run("breaking new --baseline old").complains("other::make");
}

#[test]
fn a_pin_file_has_the_options_and_not_the_inside_of_a_handle() {
    let text = "pub struct H({u8→String}); #[cfg(wide)] F f(h: *mut H) {} pub mod a { #[repr(C, u8)] pub enum M { A(u8, u8) } S P(u8); impl P { pub const ONE: P = P(1); } }";
    let project = releases(&source(text, false), "", "");
    project.write("old/build.rs", "fn main() { println!(\"cargo:rustc-cfg=wide\"); }");
    let pin = "pin --self --manifest-path old/Cargo.toml -o old/abi.toml --cfg wide";
    project.run(pin).exits(0);
    let file = project.read("old/abi.toml");
    assert!(file.contains("id = \"struct ") && file.contains("id = \"enum "), "{file}");
    assert!(file.contains("cfg-on = [\"wide\"]") && !file.contains("read-as"), "{file}");
    project.write("old/src/lib.rs", source(text, true).replace("pub struct H", "#[repr(C)] pub struct H"));
    project.run(pin).exits(0);
    assert_eq!(project.read("old/abi.toml"), file);
}

#[test]
fn each_parameter_that_changes_is_a_break_of_its_own() {
    let text = "E M { A } F f(m: {f32→M}) {} F g(m: {f32→M}) {}";
    let run = releases(&source(text, false), &source(text, true), "").run("breaking new --baseline old");
    run.exits(1).prints("of `f` was a float").prints("of `g` was a float");
}
