//! The engine against LLVM 22 itself. Each question goes to `oracle.cpp` with our answer beside it.

/// Values joined by spaces, as the oracle prints them.
macro_rules! words {
    ($($value:expr),* $(,)?) => { [$($value.to_string()),*].join(" ") };
}

mod floats;
mod folding;
mod layout;
mod value_type;

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::PathBuf;
use std::process::Command;

use fastrand::Rng;
use layout_core::DataLayout;
use testkit::process::{cache_dir, limited, run_with_input, stdout_of};

use crate::random;

#[derive(Default)]
struct Questions {
    /// Each line for the oracle, and our answer.
    asked: Vec<(String, String)>,
}

impl Questions {
    fn ask(&mut self, question: String, ours: impl AsRef<str>) {
        self.asked.push((question, ours.as_ref().split_whitespace().collect::<Vec<_>>().join(" ")));
    }
}

fn build_oracle() -> PathBuf {
    let program = cache_dir("llvm-oracle").join("oracle");
    let flags = stdout_of(Command::new("llvm-config-22").args(["--cxxflags", "--ldflags", "--libs"]));
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/engine/llvm/oracle.cpp");
    stdout_of(
        Command::new("clang++-22")
            .args(["-DNDEBUG", source, "-o"])
            .arg(&program)
            .args(flags.split_whitespace()),
    );
    program
}

fn llvm_answers(questions: &Questions) -> String {
    let input = questions.asked.iter().fold(String::new(), |input, (question, _)| input + question + "\n");
    let output = run_with_input(&mut limited(build_oracle(), 200, 8), &input);
    let answers = String::from_utf8(output.stdout).unwrap();
    let unanswered = questions.asked.get(answers.lines().count());
    assert!(
        output.status.success() && unanswered.is_none(),
        "the oracle stopped ({}) at {unanswered:?}",
        output.status
    );
    answers
}

#[test]
#[ignore = "needs clang-22 and llvm-22-dev"]
fn the_engine_agrees_with_llvm() {
    let rng = &mut Rng::with_seed(22);
    let mut questions = Questions::default();
    let rustc = random::rustc_datalayouts();
    let mut targets: Vec<String> = rustc.iter().map(|text| text.to_string()).collect();
    targets.extend((0..200).map(|_| random::datalayout(rng)));

    layout::datalayout_strings(&mut questions, rng, &targets);
    layout::type_text(&mut questions, rng);
    value_type::all(&mut questions, rng);
    folding::integers(&mut questions, rng);
    for text in &targets {
        layout::set_target(&mut questions, text);
        let target = DataLayout::parse(text).unwrap();
        layout::types(&mut questions, rng, &target);
        folding::casts(&mut questions, rng, &target);
        folding::loads(&mut questions, rng, &target);
    }

    floats::arithmetic(&mut questions, rng);
    floats::intrinsics(&mut questions, rng);
    floats::libm(&mut questions, rng);

    // By kind of question: compared, not folded by LLVM, and different.
    let mut counts: BTreeMap<&str, [usize; 3]> = BTreeMap::new();
    let mut target = "";
    let mut differences = String::new();
    for ((question, ours), theirs) in questions.asked.iter().zip(llvm_answers(&questions).lines()) {
        let (kind, rest) = question.split_once('\t').unwrap_or((question, ""));
        target = if kind == "target" { rest } else { target };
        let count = counts.entry(kind).or_default();
        count[usize::from(theirs == "?")] += 1;
        if theirs != "?" && theirs != ours {
            count[2] += 1;
            if count[2] <= 8 {
                writeln!(differences, "on {target}\n  {question}\n  ours   {ours}\n  LLVM's {theirs}")
                    .unwrap();
            }
        }
    }
    for (kind, [compared, unfolded, different]) in &counts {
        println!("{kind:>15}: {compared:>6} compared, {different} different, {unfolded} not folded by LLVM");
        assert!(compared > unfolded, "LLVM answered too few `{kind}` questions");
    }
    let total: usize = counts.values().map(|count| count[0]).sum();
    println!("{total} comparisons on {} datalayouts, {} of them rustc's", targets.len(), rustc.len());
    assert!(differences.is_empty(), "{differences}");
    assert!(total >= 100_000);
}
