//! Where a call differs by target. `quirks.txt` has what the compilers' code shows, and `check` must say the same.

use std::collections::{BTreeMap, BTreeSet};

use super::machine_code::{Call, differences};
use super::passed_types::{SCALARS, Ty};
use crate::project::*;

/// A function, and the targets on which `check` stops it, each with whether the compilers' code shows why.
struct Case {
    title: &'static str,
    /// An argument is tried with the registers free and used up.
    calls: Vec<Call>,
    stopped: BTreeMap<&'static str, bool>,
}

struct Table {
    /// By their short names.
    targets: BTreeMap<&'static str, &'static str>,
    types: [String; 2],
    cases: Vec<Case>,
}

impl Table {
    fn read() -> Self {
        let mut table = Self { targets: BTreeMap::new(), types: Default::default(), cases: Vec::new() };
        for line in include_str!("quirks.txt").lines().filter(|line| !line.starts_with('#')) {
            if let Some((short, triple)) = line.split_once(" is ") {
                table.targets.insert(short, triple);
            } else if let Some((title, stopped)) = line.split_once(':') {
                let stopped =
                    stopped.split_whitespace().map(|it| (it.trim_end_matches('?'), !it.ends_with('?')));
                let calls = table.calls(title);
                table.cases.push(Case { title, calls, stopped: stopped.collect() });
            }
        }
        table
    }

    fn calls(&mut self, title: &str) -> Vec<Call> {
        let (role, types) = title.split_once(' ').unwrap();
        let (rust, c) = types.split_once(" for ").unwrap_or((types, types));
        let sides = [c, rust].map(|mut text| Ty::parse(&mut text));
        let name = format!("T{}", self.cases.len());
        let tested = [0, 1].map(|side| sides[side].write(side, &name, &mut self.types[side]));
        let scalars = || sides[0].scalars(String::new());
        let after = |earlier: &[(usize, usize)]| {
            let earlier = earlier.iter().flat_map(|&(scalar, count)| vec![SCALARS[scalar]; count]);
            let list = |side: usize| {
                earlier.clone().map(|it| it[side].into()).chain([tested[side].clone()]).collect()
            };
            Call { parameters: [list(0), list(1)], result: None, scalars: scalars() }
        };
        let float = 8;
        let double = 9;
        let word = 11;
        match role {
            "result" => vec![Call {
                parameters: Default::default(),
                result: Some(tested.clone()),
                scalars: scalars(),
            }],
            "argument" => vec![after(&[]), after(&[(double, 8), (word, 8), (float, 1)])],
            "first" => vec![after(&[])],
            _ => {
                let earlier =
                    role.split(',').map(|run| run.split_once('*').unwrap()).map(|(count, mut scalar)| {
                        let Ty::Scalar(index) = Ty::parse(&mut scalar) else { panic!("{title}") };
                        (index, count.parse().unwrap())
                    });
                vec![after(&earlier.collect::<Vec<_>>())]
            }
        }
    }

    fn each_call(&self) -> impl Iterator<Item = (&Case, &Call)> {
        self.cases.iter().flat_map(|case| case.calls.iter().map(move |call| (case, call)))
    }

    /// The titles that the table marks for a target: all, or those that the compilers' code shows.
    fn stopped(&self, target: &str, only_shown: bool) -> BTreeSet<&'static str> {
        let is_marked =
            |case: &&Case| case.stopped.get(target).is_some_and(|is_shown| *is_shown || !only_shown);
        self.cases.iter().filter(is_marked).map(|case| case.title).collect()
    }
}

fn assert_same(lists: impl Iterator<Item = (String, [BTreeSet<&'static str>; 2])>) {
    let odd = |(target, [found, listed]): (String, [BTreeSet<_>; 2])| {
        let sign = |title| if found.contains(title) { '+' } else { '-' };
        found
            .symmetric_difference(&listed)
            .map(|title| format!("{}{target} {title}\n", sign(title)))
            .collect::<String>()
    };
    let odd: String = lists.map(odd).collect();
    assert!(odd.is_empty(), "\n{odd}");
}

#[test]
#[ignore = "needs libclang"]
fn check_stops_what_the_table_lists_and_nothing_else() {
    let table = Table::read();
    let heads = |side: usize| {
        let each = table.each_call().enumerate();
        each.map(|(at, (_, call))| call.heads(&format!("f{at}"))[side].clone() + ";\n").collect::<String>()
    };
    let project = Project::pair(
        &format!("{}extern \"C\" {{ {} }}", table.types[1], heads(1)),
        &(table.types[0].clone() + &heads(0)),
    );
    let targets: String = table.targets.values().map(|triple| format!(" -t {triple}")).collect();
    let reports = project.check(&format!("--assume-clang --format json{targets}")).exits(1).targets();
    let titles: Vec<_> = table.each_call().map(|(case, _)| case.title).collect();
    assert_same(table.targets.iter().map(|(short, triple)| {
        let report = reports.iter().find(|report| report["target"] == *triple).unwrap();
        let mismatched = report["mismatches"].as_array().unwrap().iter().map(|it| &it["item"]);
        let unresolved =
            report["kinds"]["function"]["unresolved"].as_array().unwrap().iter().map(|it| &it["name"]);
        let numbers =
            mismatched.chain(unresolved).filter_map(|name| name.as_str()?.strip_prefix('f')?.parse().ok());
        (short.to_string(), [numbers.map(|at: usize| titles[at]).collect(), table.stopped(short, false)])
    }));
}

#[test]
#[ignore = "needs clang and LLVM"]
fn the_table_lists_each_call_that_the_compilers_make_differently() {
    let table = Table::read();
    let (cases, calls): (Vec<_>, Vec<_>) = table.each_call().unzip();
    let lists = testkit::parallel_map(&Vec::from_iter(&table.targets), |(short, triple)| {
        let shown = differences(triple, &table.types, &calls).into_keys().map(|at| cases[at].title);
        (short.to_string(), [shown.collect(), table.stopped(short, true)])
    });
    assert_same(lists.into_iter());
}

#[test]
#[ignore = "needs libclang"]
fn a_call_that_was_not_measured_is_unresolved() {
    let project = Project::pair(
        "#[repr(C)] struct two { a: u8, b: u8 } #[repr(C)] struct Id(u8); #[repr(C, align(16))] struct big { a: u8 }
         #[repr(C, align(32))] struct huge { a: u8 } #[repr(C)] struct real { a: f64 }
         extern \"C\" { fn record(_: two); fn wrapper(_: Id); fn float_(_: f32); fn result() -> f32; fn held(_: real); fn aligned(_: big); fn more(_: huge); fn int_(_: u8); }",
        "typedef unsigned char u8; struct two { u8 a, b; }; struct big { _Alignas(16) u8 a; }; struct huge { _Alignas(32) u8 a; };
         struct real { double a; }; float result(void);
         void record(struct two), wrapper(u8), float_(float), held(struct real), aligned(struct big), more(struct huge), int_(u8);",
    );
    let all = "record wrapper held aligned more";
    for (triple, expected) in [
        (X86_64, "more"),
        (AARCH64, "aligned more"),
        ("aarch64-unknown-none-softfloat", "record wrapper float_ result held aligned more"),
        ("s390x-unknown-none-softfloat", "float_ result held aligned more"),
        ("x86_64-unknown-none", "float_ result held more"),
        ("x86_64-unknown-uefi", "float_ result held more"),
        ("i686-unknown-uefi", "result"),
        ("x86_64-unknown-linux-none", "more"),
        ("loongarch64-unknown-none-softfloat", "aligned more"),
        ("arm64_32-apple-watchos", all),
        ("armv7k-apple-watchos", all),
        ("mips64-openwrt-linux-musl", all),
        ("bpfel-unknown-none", all),
    ] {
        let report = project.check(&format!("--assume-clang --format json -t {triple}")).targets().remove(0);
        let unresolved = report["kinds"]["function"]["unresolved"].as_array().unwrap().iter();
        assert_eq!(
            unresolved.map(|it| it["name"].as_str().unwrap()).collect::<Vec<_>>().join(" "),
            expected,
            "{triple}"
        );
    }
}
