//! Random constant expressions. Of those that rustc accepts, we must give its value, or refuse.

use std::collections::BTreeSet;
use std::process::Command;

use fastrand::Rng;
use layout_cli::rust::RustSource;
use layout_compare::Rules;
use layout_core::Target;
use layout_model::{Body, Value};
use testkit::process::{limited, stdout_of};

use crate::support::{LINUX, tree};

const CASES: usize = 3000;
const INTEGERS: [&str; 11] = ["u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "usize", "u128", "i128"];

const PRELUDE: &str = "#![allow(warnings, overflowing_literals)]
macro_rules! same { ($e:expr) => { $e } }
macro_rules! eighth { () => { 1024 / 8 } }
macro_rules! shadow { ($e:expr) => {{ let x = 1; $e + x }} }
const fn sum(mut n: u32) -> u32 { let mut total = 0; while n > 0 { total += n; n -= 1; if total > 900 { return 7; } } total }
const fn pick<T: Copy>(all: &[T], at: usize) -> T { all[at % all.len()] }
#[derive(Clone, Copy)] struct Pair { a: u8, b: i64 }
const PAIR: Pair = Pair { a: 200, b: -9 };
";

/// In each, `$` is the type, `@` an expression of it, `#` one of any type, and `?` one with no type to go by.
const INTEGER_FORMS: &str = "(@ + @) ¦ (@ - @) ¦ (@ * @) ¦ (@ / @) ¦ (@ % @) ¦ (@ | @) ¦ (@ & @) ¦ (@ ^ @) ¦ (@ << 3) ¦ \
    (@ >> (? & 7)) ¦ (1 << 7) ¦ !@ ¦ (# as $) ¦ (# as $) ¦ (? as $) ¦ (? as $) ¦ same!(@) ¦ (eighth!() as $) ¦ \
    { let x: $ = @; shadow!(x / 2) } ¦ { let x = ?; x } ¦ { let x = ?; let y: $ = x; (x << 6) as $ } ¦ \
    (if # > 0 as _ { @ } else { @ }) ¦ (if ? < ? { @ } else { @ }) ¦ ((if true { ? } else { 1u8 }) as $) ¦ $::MAX ¦ $::MIN ¦ \
    (@ as $).wrapping_mul(@) ¦ (@ as $).swap_bytes() ¦ (@ as $).rotate_left(5) ¦ ((@ as $).leading_zeros() as $) ¦ \
    $::from_be_bytes((@ as $).to_le_bytes()) ¦ (sum(? % 60) as $) ¦ pick(&[@, @], 3) ¦ (Pair { a: ?, ..PAIR }.a as $) ¦ \
    { let mut all = [0; 3]; all[1] = @; all[1] ^= @; all[1] } ¦ { const X: $ = @; X } ¦ { let x: $ = ? as _; x } ¦ \
    { let x: $ = # as _; x } ¦ ((? + 1u8) as $) ¦ (b\"a\\xff\"[1] as $) ¦ { let (x, _) = (@, 1); x } ¦ \
    (match @ as $ { 0 | 7 => @, n @ 1..=9 if n > 2 => n, $::MAX => 1, 100.. => @, _ => @ }) ¦ \
    ((match # { _ if ? < ? => { ? } _ => 200 }) as $) ¦ (matches!(@ as $, ..=3 | 127) as $) ¦ \
    (match (@ as $).checked_mul(@) { Some(1) => 2, Some(n) => n, None => @ }) ¦ \
    (if let Some(n) = (@ as $).checked_shl(? % 70) { n } else { @ }) ¦ ((@ as $).checked_rem(@).is_some() as $)";
const FLOAT_FORMS: &str = "(@ + @) ¦ (@ - @) ¦ (@ * @) ¦ (@ / @) ¦ (@ % @) ¦ -@ ¦ (# as $) ¦ (? as $) ¦ (0.1 as $) ¦ \
    ((0.1 + 16777217.0) as $) ¦ $::MAX ¦ $::EPSILON ¦ (if (@ as $) < @ { @ } else { @ }) ¦ same!(@)";
const UNTYPED_FORMS: &str = "(? + ?) ¦ (? - ?) ¦ (? * ?) ¦ (? / ?) ¦ (? << 7) ¦ (1 << 31) ¦ (? >> 1) ¦ !? ¦ { ? } ¦ same!(?) ¦ (? | ?)";

fn expression(rng: &mut Rng, ty: Option<&str>, depth: u32) -> String {
    let is_float = ty.is_some_and(|ty| ty.starts_with('f'));
    if depth == 0 || rng.u8(..6) == 0 {
        let literals = if is_float {
            "0.1 1.5 3e9 16777217.0 1e-40 255.9"
        } else {
            "1 2 3 7 9 100 127 200 255 0x8000_0000"
        };
        return rng.choice(literals.split(' ').collect::<Vec<_>>()).unwrap().into();
    }
    let forms = ty.map_or(UNTYPED_FORMS, |_| if is_float { FLOAT_FORMS } else { INTEGER_FORMS });
    let form = rng.choice(forms.split(" ¦ ").collect::<Vec<_>>()).unwrap();
    let part = |char| match char {
        '$' => ty.unwrap().into(),
        '@' => expression(rng, ty, depth - 1),
        '?' => expression(rng, None, depth - 1),
        '#' => {
            let other = any_type(rng);
            format!("({} as {other})", expression(rng, Some(other), depth - 1))
        }
        char => char.to_string(),
    };
    form.trim().chars().map(part).collect()
}

fn any_type(rng: &mut Rng) -> &'static str {
    rng.choice(INTEGERS.iter().chain(&["f32", "f64"]).collect::<Vec<_>>()).unwrap()
}

#[test]
fn constants_have_rustcs_values() {
    let mut rng = Rng::with_seed(12);
    let case = |index| {
        let ty = any_type(&mut rng);
        (index, format!("const C{index}: {ty} = {};\n", expression(&mut rng, Some(ty), 3)))
    };
    let mut cases: Vec<_> = (0..CASES).map(case).collect();
    let directory = tree(&[]);
    let file = directory.path().join("main.rs");
    let program = directory.path().join("main");
    // rustc finds wrong types first, and overflow only without them.
    loop {
        let items: String = cases.iter().map(|(_, item)| item.as_str()).collect();
        let listed: String = cases.iter().map(|(index, _)| format!("&C{index},")).collect();
        let main = format!(
            "fn main() {{ for it in [{listed} &0 as &dyn std::fmt::Debug] {{ println!(\"{{it:?}}\"); }} }}"
        );
        std::fs::write(
            &file,
            format!("{PRELUDE}{items}{}", main.replace("[&", "[&0 as &dyn std::fmt::Debug, &")),
        )
        .unwrap();
        let mut rustc = limited("rustc", 300, 8);
        let output = rustc
            .args(["--edition=2021", "--error-format=json", "-o"])
            .arg(&program)
            .arg(&file)
            .output()
            .unwrap();
        if output.status.success() {
            break;
        }
        let errors = String::from_utf8(output.stderr).unwrap();
        let lines = errors
            .split("\"line_start\":")
            .skip(1)
            .map(|rest| rest.split(',').next().unwrap().parse().unwrap());
        let (rejected, mut line, before): (BTreeSet<usize>, _, _) =
            (lines.collect(), PRELUDE.lines().count(), cases.len());
        cases.retain(|_| {
            line += 1;
            !rejected.contains(&line)
        });
        assert!(cases.len() < before, "{errors}");
    }
    let expected = stdout_of(&mut Command::new(program));
    let rules = Rules { all: true, ..Rules::default() };
    let ours = RustSource::open(&file)
        .unwrap()
        .declared(Target::find(LINUX).unwrap(), &Default::default(), &rules, false)
        .unwrap()
        .interface;
    let mut wrong = Vec::new();
    let mut refused = Vec::new();
    for ((index, item), expected) in cases.iter().zip(expected.lines().skip(1)) {
        match &ours.items.iter().find(|it| it.name == format!("C{index}")).unwrap().body {
            Body::Constant(value @ (Value::Integer { .. } | Value::Float(..)))
                if value.show(10) == expected => {}
            Body::Unresolved(cause) => refused.push(format!("{}: {item}", cause.reason)),
            other => wrong.push(format!("{other:?}, not {expected}: {item}")),
        }
    }
    wrong.sort_by_key(String::len);
    refused.sort_by_key(String::len);
    println!("{} constants, {} refused", cases.len(), refused.len());
    assert!(wrong.is_empty(), "{} are wrong:\n{}", wrong.len(), wrong[..wrong.len().min(20)].concat());
    assert!(
        cases.len() > CASES / 2 && refused.len() * 6 < cases.len(),
        "{}",
        refused[..refused.len().min(40)].concat()
    );
}
