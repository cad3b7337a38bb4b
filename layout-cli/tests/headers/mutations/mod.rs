//! Seeded mistakes in random records and their mirrors. clang and rustc say which ones matter.

mod edits;
mod record_dump;
mod records;
mod truth;

use std::collections::BTreeMap;

use serde_json::Value;
use testkit::scratch::{Outcome, Scratch};

use self::edits::{Case, EDITS, Edit};
use self::records::newtypes;
use self::truth::{Truth, truths};
use crate::project::*;

/// A case, its target, and what was said against it.
type Trial = (Case, &'static str, Truth, Option<String>);

fn cases(seed: u64, count: usize) -> Vec<Case> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..count).map(|number| Case::new(number, &mut random)).collect()
}

fn header(cases: &[Case]) -> String {
    cases.iter().map(|case| case.c_source() + "\n").collect()
}

fn trials(cases: Vec<Case>, triple: &'static str, faulted: &BTreeMap<String, String>) -> Vec<Trial> {
    let truths = truths(&cases, triple);
    let trial = |(case, truth): (Case, Truth)| {
        let said = faulted.get(&case.rust.tag).cloned();
        (case, triple, truth, said)
    };
    cases.into_iter().zip(truths).map(trial).collect()
}

fn assert_no_silent_pass_and_no_false_alarm(trials: &[Trial]) {
    let mut counts = BTreeMap::<_, usize>::new();
    let mut wrong = Vec::new();
    for (case, triple, truth, said) in trials {
        *counts.entry((*truth, said.is_some())).or_default() += 1;
        if *truth == if said.is_some() { Truth::Same } else { Truth::Different } {
            let edit = case.edit;
            let c = case.c_source();
            let rust = case.rust.rust_source("", "");
            wrong.push(format!("{truth:?} after {edit:?} on {triple}: {said:?}\n  {c}\n  {rust}"));
        }
    }
    println!("by truth, and by whether it was faulted: {counts:?}");
    wrong.sort_by_key(String::len);
    assert!(wrong.is_empty(), "{} wrong, such as\n{}", wrong.len(), wrong[..wrong.len().min(25)].join("\n"));

    let count = |truth| trials.iter().filter(|trial| trial.2 == truth).count();
    assert!(
        count(Truth::Same) > trials.len() / 10 && count(Truth::Excused) < trials.len() / 10,
        "{counts:?}"
    );
    for edit in EDITS.into_iter().filter(|edit| ![Edit::Nothing, Edit::Rename].contains(edit)) {
        assert!(
            trials.iter().any(|(case, _, truth, _)| (case.edit, *truth) == (edit, Truth::Different)),
            "{edit:?}"
        );
    }
}

#[test]
#[ignore = "needs libclang, clang and unstable rustc flags"]
fn ten_thousand_cases_through_check() {
    let batches: Vec<_> = (1..).zip([X86_64, I686, AARCH64, MSVC, S390X].repeat(2)).collect();
    let trials = testkit::parallel_map(&batches, |&(seed, triple)| {
        let cases = cases(seed, 1000);
        let rust: String = cases.iter().map(|case| case.rust.rust_source("", "") + "\n").collect();
        let project = Project::pair(&(newtypes("") + &rust), &header(&cases));
        let report =
            project.check(&format!("--strict --format json --target {triple}")).exits(1).targets().remove(0);
        assert_eq!(report["unresolved"], serde_json::json!([]));
        // What looks like a handle is listed as skipped, which is a word too.
        let said = |list: &str, name: &'static str, words: &'static str| {
            let text = |it: &Value, key| it[key].as_str().unwrap().to_owned();
            report[list].as_array().unwrap().iter().rev().map(move |it| (text(it, name), text(it, words)))
        };
        trials(
            cases,
            triple,
            &said("mismatches", "type", "message").chain(said("skipped", "name", "reason")).collect(),
        )
    });
    assert_no_silent_pass_and_no_false_alarm(&Vec::from_iter(trials.into_iter().flatten()));
}

#[test]
#[ignore = "needs libclang, clang and unstable rustc flags, and builds a crate"]
fn a_thousand_cases_through_strict_pins() {
    const DERIVE: &str = "#[derive(Clone, Copy, target_layout::TargetLayout)]";
    let cases = cases(100, 1000);
    let project = Project::pair("", &header(&cases));
    let pins = project.run(&format!("pin --header api.h -o - --target {I686}")).exits(0).stdout;
    let pinned = format!("{DERIVE} #[layout(pins = \"abi.toml\", strict)]");
    // One kind of error may hide another, so the faulted cases are taken out until the rest builds.
    let mut faulted = BTreeMap::new();
    loop {
        let left: Vec<_> = cases.iter().filter(|case| !faulted.contains_key(&case.rust.tag)).collect();
        let lines: String = left.iter().map(|case| case.rust.rust_source(DERIVE, &pinned) + "\n").collect();
        let scratch = Scratch::new(&format!("#![allow(warnings)] {}\n{lines}", newtypes(DERIVE)))
            .file("abi.toml", &pins);
        let outcome = Outcome::of(&mut scratch.cargo(&["check", "--message-format=short"]));
        if outcome.passed {
            break;
        }
        let errors =
            outcome.stderr.lines().filter_map(|line| line.strip_prefix("src/lib.rs:")?.split_once(':'));
        let before = faulted.len();
        faulted
            .extend(errors.map(|(line, said)| {
                (left[line.parse::<usize>().unwrap() - 2].rust.tag.clone(), said.into())
            }));
        assert!(faulted.len() > before, "{}", outcome.stderr);
    }
    assert_no_silent_pass_and_no_false_alarm(&trials(cases, I686, &faulted));
}
