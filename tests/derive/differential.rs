//! Random types on every target, against rustc and clang.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use layout_core::Target;
use testkit::process::{limited, stdout_of};
use testkit::random_types::{C_PRELUDE, Definition, Element, generate};
use testkit::scratch::{Outcome, Scratch};
use testkit::{Measured, clang, parallel_map, rustc};

const SEED: u64 = 20_261_225;
const COUNT: usize = 500;

/// What the compilers say on one target. A scalar's size is under its Rust spelling.
#[derive(PartialEq)]
struct Truth {
    rustc: Compiler,
    /// `None` where clang lacks the target.
    c: Option<Compiler>,
}

#[derive(PartialEq)]
struct Compiler {
    /// `None` for a type that this C cannot express.
    types: Vec<Option<Measured>>,
    scalars: HashMap<&'static str, u64>,
}

fn ask(target: &Target, all: &[Definition], rust_source: &str) -> Truth {
    let triple = target.triple();
    let fields = all.iter().flat_map(|definition| &definition.fields);
    let scalars =
        fields.filter_map(
            |field| if let Element::Scalar(rust, c) = field.element { Some((rust, c)) } else { None },
        );
    let scalars: Vec<(&str, &str)> = scalars.collect::<HashMap<_, _>>().into_iter().collect();

    let names = all.iter().map(|definition| definition.name.clone());
    let probes: Vec<String> = names.chain(scalars.iter().map(|(rust, _)| (*rust).to_owned())).collect();
    let mut types = rustc::layouts(triple, rust_source, &probes);
    let sizes = types.split_off(all.len());
    for (measured, _) in types.iter_mut().zip(all).filter(|(_, definition)| definition.values.is_some()) {
        measured.offsets.clear();
    }
    let rustc = Compiler {
        types: types.into_iter().map(Some).collect(),
        scalars: scalars.iter().zip(sizes).map(|((rust, _), measured)| (*rust, measured.size)).collect(),
    };

    let features = "#ifndef __SIZEOF_INT128__\n#define __SIZEOF_INT128__ 0\n#endif";
    let c = clang::values(triple, &[], features, &["__SIZEOF_INT128__".into(), "sizeof(double)".into()]).map(
        |has| {
            let is_in_c = |definition: &&Definition| {
                (!definition.has_int128 || has[0] == 16) && (!definition.has_f64 || has[1] == 8)
            };
            let source: String = all.iter().filter(is_in_c).map(Definition::c).collect();
            let scalars: Vec<_> =
                scalars.iter().filter(|(rust, _)| has[0] == 16 || !rust.ends_with("128")).collect();
            let mut probes: Vec<_> = all
                .iter()
                .filter(is_in_c)
                .map(|definition| (definition.name.clone(), definition.field_names()))
                .collect();
            probes.extend(scalars.iter().map(|(_, c)| ((*c).to_owned(), Vec::new())));
            let mut answers =
                clang::layouts(triple, &[], &format!("{C_PRELUDE}{source}"), &probes).unwrap().into_iter();
            let types =
                all.iter().map(|definition| is_in_c(&definition).then(|| answers.next().unwrap())).collect();
            Compiler {
                types,
                scalars: scalars
                    .iter()
                    .zip(answers)
                    .map(|((rust, _), measured)| (*rust, measured.size))
                    .collect(),
            }
        },
    );
    Truth { rustc, c }
}

/// A program that prints, for each target and type: rustc's layout, C's, and the verdict of
/// `target = …` as the constant evaluator gives it.
const PROGRAM: &str = r#"
fn numbers(layout: target_layout::Layout) -> String {
    let offsets = (0..).map_while(|index| layout.offset_of(&format!("f{index}")));
    [layout.size(), layout.align()].into_iter().chain(offsets).map(|n| format!("{n} ")).collect()
}
fn report(shape: &'static target_layout::__private::Shape, index: usize) -> bool {
    use target_layout::__private::*;
    let set = vec![0; TRIPLES.len().div_ceil(8)].leak();
    set[index / 8] = 1 << (index % 8);
    faulty(&asserted(Slot(shape, WrittenAs::Literal), "", vec![Claim::Same(Targets::Table(set))].leak())).is_none()
}
fn print<T: TargetLayout>(index: usize) {
    let (rust, c) = (target_layout::layout_of::<T>(TRIPLES[index]), target_layout::c_layout_of::<T>(TRIPLES[index]));
    println!("{}|{}|{}", numbers(rust), numbers(c), report(T::SHAPE, index));
}
fn main() {
    (0..TRIPLES.len()).for_each(|index| PRINTS.iter().for_each(|print| print(index)));
}
"#;

const PRELUDE: &str =
    "#![allow(warnings)] use core::ffi::*; use target_layout::{TargetLayout, assert_layout};";

/// The program's answers, with the types resolved by the macro and then with them left to rustc.
fn answers_at_run_time(all: &[Definition]) -> [Vec<(Measured, Measured, bool)>; 2] {
    let items: String =
        all.iter().map(|it| format!("#[derive(Clone, Copy, TargetLayout)] {}\n", it.rust())).collect();
    let triples: Vec<&str> = Target::all().iter().map(Target::triple).collect();
    let prints: String = all.iter().map(|definition| format!("print::<{}>,", definition.name)).collect();
    let source = format!(
        "{PRELUDE}\n{items}const TRIPLES: &[&str] = &{triples:?}; const PRINTS: &[fn(usize)] = &[{prints}];{PROGRAM}"
    );
    let scratch = Scratch::new("").file("main.rs", &source);
    ["main.rs", "-"].map(|input| {
        Outcome::with_input(scratch.rustc("release").args([input, "-o", "program"]), &source).assert_passed();
        let output = stdout_of(&mut limited(scratch.path().join("program"), 600, 12));
        let parts = output.lines().map(|line| line.split('|').collect::<Vec<_>>());
        parts.map(|parts| (parse_numbers(parts[0]), parse_numbers(parts[1]), parts[2] == "true")).collect()
    })
}

/// A size, an alignment and some offsets.
pub fn parse_numbers(text: &str) -> Measured {
    let numbers: Vec<u64> = text.split_whitespace().map(|number| number.parse().unwrap()).collect();
    Measured { size: numbers[0], align: numbers[1], offsets: numbers[2..].into() }
}

/// Builds each type with `target = …` for all the targets on which it should pass, and once more for
/// each of `failing`, as users write it. Only the latter may be errors.
fn assert_builds(all: &[Definition], passing: &[Vec<&str>], failing: &[(usize, &str)]) {
    let mut source = format!("{PRELUDE}\n");
    for (definition, triples) in all.iter().zip(passing) {
        let keys: String = triples.iter().map(|triple| format!("target = {triple:?},")).collect();
        writeln!(source, "#[derive(Clone, Copy, TargetLayout)] #[layout({keys})] {}", definition.rust())
            .unwrap();
    }
    let first = source.lines().count() + 1;
    for (index, triple) in failing {
        writeln!(source, "assert_layout!(T{index}, target = {triple:?});").unwrap();
    }
    let outcome = Outcome::of(&mut Scratch::new(&source).cargo(&["check", "--message-format=short"]));
    let line = |error: &str| error.strip_prefix("src/lib.rs:")?.split(':').next()?.parse().ok();
    let lines: BTreeSet<usize> = outcome.stderr.lines().filter_map(line).collect();
    let wrong = lines.symmetric_difference(&(first..first + failing.len()).collect()).next().copied();
    assert_eq!(wrong.map(|line| source.lines().nth(line - 1)), None, "{:.2000}", outcome.stderr);
}

/// What `target = …` promises, worked out from the compilers' numbers alone.
fn is_same(all: &[Definition], index: usize, here: &Compiler, there: &Compiler) -> bool {
    let a = here.types[index].as_ref().unwrap();
    let b = there.types[index].as_ref().unwrap();
    let fields = &all[index].fields;
    let is_same_field = |(position, field): (usize, &testkit::random_types::Field)| {
        let is_alignment_hint = field.lengths.contains(&0) && position + 1 < fields.len();
        match field.element {
            _ if is_alignment_hint => true,
            Element::Scalar(name, _) => here.scalars[name] == there.scalars[name],
            Element::Defined(inner) => {
                let is_nothing = |compiler: &Compiler| compiler.types[inner].as_ref().unwrap().size == 0;
                (position + 1 < fields.len() && is_nothing(here) && is_nothing(there))
                    || is_same(all, inner, here, there)
            }
        }
    };
    a.size == b.size && a.offsets == b.offsets && fields.iter().enumerate().all(is_same_field)
}

#[test]
#[ignore = "needs clang 22, rust-src and unstable rustc flags, on x86_64 Linux"]
fn random_types_agree_with_rustc_and_clang_on_every_target() {
    let all = generate(SEED, COUNT);
    let items: String = all.iter().map(|definition| definition.rust() + "\n").collect();
    let rust_source = format!("{}\n{items}", rustc::core_ffi_source());
    let truths = parallel_map(Target::all(), |target| ask(target, &all, &rust_source));
    assert_eq!(Target::all().len(), rustc::target_specs().len());
    assert_eq!(
        truths.iter().filter(|truth| truth.c.is_none()).count(),
        2,
        "clang serves all but two targets"
    );

    let host = Target::all().iter().position(|target| target.triple() == "x86_64-unknown-linux-gnu").unwrap();
    let [resolved, fallback] = answers_at_run_time(&all);
    assert_eq!([resolved.len(), fallback.len()], [Target::all().len() * COUNT; 2]);
    let mut layouts = 0;
    let mut verdicts = [0, 0];
    let mut passing = vec![Vec::new(); COUNT];
    let mut failing = Vec::new();
    for (position, (target, truth)) in Target::all().iter().zip(&truths).enumerate() {
        // An error takes long to print, so the targets of which the compilers say the same take turns.
        let alike: Vec<_> = (0..truths.len()).filter(|&other| truths[other] == *truth).collect();
        for index in 0..COUNT {
            let context = || format!("on {target}: {}", all[index].rust());
            let (rust_derived, c_derived, passes) = &resolved[position * COUNT + index];
            assert_eq!(
                resolved[position * COUNT + index],
                fallback[position * COUNT + index],
                "the fallback {}",
                context()
            );
            assert_eq!(Some(rust_derived), truth.rustc.types[index].as_ref(), "rustc {}", context());
            layouts += 1;
            let Some((c, Some(real))) = truth.c.as_ref().map(|c| (c, &c.types[index])) else { continue };
            assert_eq!(c_derived, real, "clang {}", context());
            layouts += 1;

            let here = &truths[host].rustc;
            let is_handle = here.types[index].as_ref().unwrap().size == 0;
            let expected =
                is_same(&all, index, here, &truth.rustc) && (is_handle || is_same(&all, index, here, c));
            assert_eq!(*passes, expected, "the verdict {}", context());
            verdicts[usize::from(expected)] += 1;
            if expected {
                passing[index].push(target.triple());
            } else if alike[index % alike.len()] == position {
                failing.push((index, target.triple()));
            }
        }
    }
    assert_builds(&all, &passing, &failing);
    println!(
        "{layouts} layouts agree; `target` rightly passes {} times and fails {}, {} of them as errors of a build",
        verdicts[1],
        verdicts[0],
        failing.len()
    );
    assert!(verdicts.iter().all(|&count| count > 10_000));
}
