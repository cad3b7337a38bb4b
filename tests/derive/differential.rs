//! Random types on every target, against rustc and clang.

use std::collections::HashMap;
use std::sync::Arc;

use layout_core::record::{RecordKind, Repr};
use layout_core::rules::Rules;
use layout_core::scalar::Scalar;
use layout_core::{Align, Target};
use layout_model::{Engine, Member, Tag, Type, TypeKind, Variant};
use testkit::random_types::{C_PRELUDE, Definition, Element, generate};
use testkit::scratch::{Outcome, Scratch};
use testkit::{Measured, clang, parallel_map, rustc};

const SEED: u64 = 20_261_225;
const COUNT: usize = 500;

/// What the compilers say on one target. A scalar's size is under its Rust spelling.
struct Truth {
    rustc: Compiler,
    /// `None` where clang lacks the target.
    c: Option<Compiler>,
}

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

fn model(all: &[Definition]) -> Vec<Arc<Type>> {
    let mut types: Vec<Arc<Type>> = Vec::new();
    for definition in all {
        let member = |field: &testkit::random_types::Field| {
            let element = match field.element {
                Element::Scalar(name, _) => Type::new(
                    name,
                    TypeKind::Scalar(
                        Scalar::primitive(name).or(Scalar::ffi(name)).unwrap_or(Scalar::Pointer),
                    ),
                ),
                Element::Defined(index) => types[index].clone(),
            };
            let ty = field
                .lengths
                .iter()
                .fold(element, |element, &len| Type::new("", TypeKind::Array { element, len }));
            Member { name: String::new(), written: String::new(), ty, place: None }
        };
        let kind = match definition.values {
            Some(values) => {
                let variants =
                    values.map(|value| Variant { name: String::new(), value: value.into() }).into();
                TypeKind::Enum { tag: Tag::C, align: None, variants }
            }
            None => {
                let kind = if definition.is_union { RecordKind::Union } else { RecordKind::Struct };
                let (pack, align) = (
                    definition.pack.and_then(Align::from_bytes),
                    definition.align.and_then(Align::from_bytes),
                );
                TypeKind::Record {
                    repr: Repr { kind, pack, align },
                    members: definition.fields.iter().map(member).collect(),
                }
            }
        };
        types.push(Type::new(definition.name.clone(), kind));
    }
    types
}

fn engine_answers(rules: &Rules, types: &[Arc<Type>]) -> Vec<Measured> {
    let mut engine = Engine::new(rules);
    let answer = |ty| {
        let layout = engine.layout(ty).unwrap();
        let offsets = layout.fields().iter().map(|field| field.offset.bytes()).collect();
        Measured { size: layout.size.bytes(), align: layout.align.bytes(), offsets }
    };
    types.iter().map(answer).collect()
}

/// A program that prints, for each target and type: rustc's layout, C's, and whether
/// `#[layout(target = …)]` would pass.
const PROGRAM: &str = r#"
fn numbers(layout: target_layout::Layout) -> String {
    let offsets = (0..).map_while(|index| layout.offset_of(&format!("f{index}")));
    [layout.size(), layout.align()].into_iter().chain(offsets).map(|n| format!("{n} ")).collect()
}
fn report<T: TargetLayout>(index: u16, triple: &str) {
    use target_layout::__private::*;
    let claims = vec![Claim::Same(Targets::Table(0, index.to_le_bytes().to_vec().leak()))].leak();
    let passes = faulty(&asserted(T::SHAPE, &Hint::Literal, "", claims, (0, 0))).is_none();
    println!("{}|{}|{passes}", numbers(target_layout::layout_of::<T>(triple)), numbers(target_layout::c_layout_of::<T>(triple)));
}
fn main() {
    for (index, triple) in (0..).zip(TRIPLES) {
        REPORTS.iter().for_each(|report| report(index, triple));
    }
}
"#;

fn derive_answers(all: &[Definition]) -> Vec<(Measured, Measured, bool)> {
    let items: String = all
        .iter()
        .map(|definition| format!("#[derive(Clone, Copy, TargetLayout)] {}\n", definition.rust()))
        .collect();
    let triples: Vec<&str> = Target::all().iter().map(Target::triple).collect();
    let reports: String = all.iter().map(|definition| format!("report::<{}>,", definition.name)).collect();
    let source = format!(
        "#![allow(warnings)] use core::ffi::*; use target_layout::TargetLayout;\n{items}\n\
         const TRIPLES: &[&str] = &{triples:?}; const REPORTS: &[fn(u16, &str)] = &[{reports}];{PROGRAM}"
    );
    let scratch = Scratch::new("").file("src/main.rs", source);
    let output = Outcome::of(&mut scratch.cargo(&["run", "--release"])).assert_passed();
    let parse = |text: &str| {
        let numbers: Vec<u64> = text.split_whitespace().map(|number| number.parse().unwrap()).collect();
        Measured { size: numbers[0], align: numbers[1], offsets: numbers[2..].into() }
    };
    let parts = output.lines().map(|line| line.split('|').collect::<Vec<_>>());
    parts.map(|parts| (parse(parts[0]), parse(parts[1]), parts[2] == "true")).collect()
}

/// What `target = …` promises, worked out from the compilers' numbers alone.
fn is_same(all: &[Definition], index: usize, here: &Compiler, there: &Compiler) -> bool {
    let (a, b) = (here.types[index].as_ref().unwrap(), there.types[index].as_ref().unwrap());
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
    let (types, derived) = (model(&all), derive_answers(&all));
    assert_eq!(derived.len(), Target::all().len() * COUNT);
    let (mut layouts, mut verdicts) = (0, [0, 0]);
    for ((target, truth), derived) in Target::all().iter().zip(&truths).zip(derived.chunks(COUNT)) {
        let (rust_model, c_model) =
            (engine_answers(target.rustc_rules(), &types), engine_answers(target.c_rules(), &types));
        for (index, (rust_derived, c_derived, passes)) in derived.iter().enumerate() {
            let context = || format!("on {target}: {}", all[index].rust());
            let real = truth.rustc.types[index].as_ref().unwrap();
            assert_eq!((&rust_model[index], rust_derived), (real, real), "rustc {}", context());
            layouts += 1;
            let Some((c, Some(real))) = truth.c.as_ref().map(|c| (c, &c.types[index])) else { continue };
            assert_eq!((&c_model[index], c_derived), (real, real), "clang {}", context());
            layouts += 1;

            let here = &truths[host].rustc;
            let is_handle = here.types[index].as_ref().unwrap().size == 0;
            let expected =
                is_same(&all, index, here, &truth.rustc) && (is_handle || is_same(&all, index, here, c));
            assert_eq!(*passes, expected, "the verdict {}", context());
            verdicts[usize::from(expected)] += 1;
        }
    }
    println!(
        "{layouts} layouts agree; `target` rightly fails {} times and passes {}",
        verdicts[0], verdicts[1]
    );
    assert!(verdicts.iter().all(|&count| count > 10_000));
}
