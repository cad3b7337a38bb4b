//! Changes random interfaces. rustc builds a caller from the old one and a library from the new, and each
//! side checks every value that both name. Whatever arrives wrong must have been reported.

use std::collections::BTreeSet;

use fastrand::Rng;
use testkit::process::{limited, stdout_of};

use super::releases;

const CASES: usize = 400;
const SCALARS: [&str; 9] = ["u8", "u16", "u32", "u64", "i16", "i32", "i64", "f32", "f64"];

/// A field or a parameter. Its number is its name, and decides its value. Number 0 is reserved bytes.
#[derive(Clone, PartialEq)]
struct Slot {
    number: u8,
    ty: &'static str,
}

#[derive(Clone, PartialEq)]
struct Case {
    repr: &'static str,
    fields: Vec<Slot>,
    parameters: Vec<Slot>,
    /// Where the struct is among the parameters.
    position: usize,
    is_by_value: bool,
}

fn slots(rng: &mut Rng, numbers: std::ops::Range<u8>) -> Vec<Slot> {
    numbers.map(|number| Slot { number, ty: SCALARS[rng.usize(..SCALARS.len())] }).collect()
}

fn random_case(rng: &mut Rng) -> Case {
    let counts = (rng.u8(2..6), rng.u8(11..19));
    let (mut fields, parameters) = (slots(rng, 1..counts.0), slots(rng, 10..counts.1));
    if rng.bool() {
        fields.insert(rng.usize(..=fields.len()), Slot { number: 0, ty: SCALARS[rng.usize(..4)] });
    }
    Case { repr: "C", fields, position: rng.usize(..=parameters.len()), parameters, is_by_value: rng.bool() }
}

fn changed(rng: &mut Rng, old: &Case) -> Case {
    let mut new = old.clone();
    let list = if rng.u8(..3) > 0 { &mut new.fields } else { &mut new.parameters };
    let (at, other) = (rng.usize(..list.len()), rng.usize(..list.len()));
    let fresh = slots(rng, 30..31).remove(0);
    match rng.u8(..8) {
        0 => list.insert(at, fresh),
        1 => list.push(fresh),
        2 if list.len() > 1 => drop(list.remove(at)),
        3 => list.swap(at, other),
        4 => list[at].ty = fresh.ty,
        5 => new.repr = ["C, packed", "C, align(16)", "C, packed(2)"][rng.usize(..3)],
        6 => new.is_by_value ^= true,
        _ => new.fields.iter_mut().filter(|slot| slot.number == 0).for_each(|slot| *slot = fresh.clone()),
    }
    new.position = new.position.min(new.parameters.len());
    new
}

impl Slot {
    fn name(&self) -> String {
        if self.number == 0 { "reserved".into() } else { format!("v{}", self.number) }
    }

    /// It fits every type, whatever the sign.
    fn value(&self) -> String {
        format!("{} as {}", 3 * self.number, self.ty)
    }
}

impl Case {
    fn definition(&self, index: usize) -> String {
        let fields: String = self.fields.iter().map(|it| format!("pub {}: {},", it.name(), it.ty)).collect();
        format!("#[repr({})] #[derive(Clone, Copy)] pub struct S{index} {{ {fields} }}\n", self.repr)
    }

    /// Its parameters, each as `slot` or `record` gives it.
    fn list(&self, slot: impl Fn(&Slot) -> String, record: String) -> String {
        let mut all: Vec<_> = self.parameters.iter().map(slot).collect();
        all.insert(self.position, record);
        all.join(", ")
    }

    fn head(&self, index: usize) -> String {
        let pointer = if self.is_by_value { "" } else { "*const " };
        let parameters = self.list(|it| format!("{}: {}", it.name(), it.ty), format!("s: {pointer}S{index}"));
        format!("fn f{index}({parameters}) -> S{index}")
    }

    fn literal(&self, index: usize) -> String {
        let fields: String = self.fields.iter().map(|it| format!("{}: {},", it.name(), it.value())).collect();
        format!("S{index} {{ {fields} }}")
    }

    /// Statements that end the process if a value that `other` has too is wrong.
    fn checks(own: &[Slot], other: &[Slot], prefix: &str) -> String {
        let shared =
            own.iter().filter(|it| it.number != 0 && other.iter().any(|slot| slot.number == it.number));
        shared
            .map(|it| format!("if {{ {prefix}{} }} != {} {{ std::process::exit(3) }}", it.name(), it.value()))
            .collect()
    }

    fn export(&self, index: usize, other: &Self) -> String {
        let read = if self.is_by_value { "" } else { "let s = unsafe { s.read_unaligned() };" };
        let checks = Self::checks(&self.parameters, &other.parameters, "")
            + &Self::checks(&self.fields, &other.fields, "s.");
        let (definition, head, literal) = (self.definition(index), self.head(index), self.literal(index));
        format!("{definition}#[no_mangle] pub extern \"C\" {head} {{ {read} {checks} {literal} }}\n")
    }

    fn call(&self, index: usize, other: &Self) -> String {
        let arguments = self.list(Slot::value, if self.is_by_value { "s" } else { "&s" }.into());
        let (definition, head, literal) = (self.definition(index), self.head(index), self.literal(index));
        let checks = Self::checks(&self.fields, &other.fields, "s.");
        format!(
            "{index} => {{ {definition} extern \"C\" {{ {head}; }} let s = {literal}; let s = unsafe {{ f{index}({arguments}) }}; {checks} }}\n"
        )
    }
}

#[test]
#[cfg(unix)]
fn whatever_corrupts_a_value_is_reported() {
    let mut rng = Rng::with_seed(22);
    let cases: Vec<_> = (0..CASES).map(|_| random_case(&mut rng)).collect();
    let cases: Vec<_> = cases.into_iter().map(|old| (changed(&mut rng, &old), old)).collect();
    let each = |write: &dyn Fn(usize, &Case, &Case) -> String| -> String {
        cases.iter().enumerate().map(|(index, (new, old))| write(index, old, new)).collect()
    };
    let project = releases(
        &each(&|index, old, _| old.export(index, old)),
        &each(&|index, old, new| new.export(index, old)),
        "",
    );
    let calls = each(&|index, old, new| old.call(index, new));
    project.write(
        "caller.rs",
        format!(
            "fn main() {{ match std::env::args().nth(1).unwrap().parse().unwrap() {{ {calls} _ => {{}} }} }}"
        ),
    );
    for args in ["new/src/lib.rs --crate-type=cdylib --crate-name=api", "caller.rs -L. -lapi"] {
        stdout_of(
            limited("rustc", 300, 8)
                .args(["--edition=2021", "-Awarnings"])
                .args(args.split(' '))
                .current_dir(project.path()),
        );
    }

    project.run("breaking old --baseline old --strict").exits(0);
    let report = project.run("breaking new --baseline old --format json").exits(1).targets().remove(0);
    let items = report["mismatches"].as_array().unwrap().iter();
    let reported: BTreeSet<usize> =
        items.map(|it| it["item"].as_str().unwrap()[1..].parse().unwrap()).collect();
    let is_corrupt = |index: &usize| {
        let mut caller = limited(project.path().join("caller"), 20, 2);
        caller.envs(["LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"].map(|name| (name, project.path())));
        !caller.arg(index.to_string()).current_dir(project.path()).output().unwrap().status.success()
    };
    let corrupt: BTreeSet<_> = (0..CASES).filter(is_corrupt).collect();
    assert_eq!(Vec::from_iter(corrupt.difference(&reported)), [&0; 0]);
    assert!(reported.iter().all(|&index| cases[index].0 != cases[index].1));
    let harmless =
        (0..CASES).filter(|&index| cases[index].0 != cases[index].1 && !reported.contains(&index)).count();
    assert!(corrupt.len() > CASES / 4 && harmless > 5, "{} and {harmless}", corrupt.len());
}
