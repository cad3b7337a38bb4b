//! Random `macro_rules!` and calls. Each gives a length that tells which rule matched, and how often
//! each variable did. We must give rustc's length, or refuse.

use std::path::Path;
use std::process::Command;

use fastrand::Rng;
use layout_cli::rust::RustOptions;
use testkit::process::{limited, stdout_of};

use crate::support::{LINUX, tree, types_in};

const CASES: usize = 6000;

/// Each fragment's forms, between `¦`. `@name` stands for another fragment.
const GRAMMAR: [(&str, &str); 15] = [
    (
        "expr",
        "a ¦ 1 ¦ _ ¦ \"s\" ¦ a::b ¦ ::a ¦ r#fn ¦ true ¦ - @expr ¦ ! @expr ¦ * @expr ¦ & mut @expr ¦ && @expr ¦ \
         &raw const a ¦ @expr + @expr ¦ @expr < @expr ¦ @expr | @expr ¦ @expr || @expr ¦ @expr = @expr ¦ \
         @expr >>= @expr ¦ @expr as @ty ¦ @expr .. @expr ¦ .. @expr ¦ @expr .. ¦ ..= 1 ¦ @expr ? ¦ @expr . a ¦ \
         a.0.1 ¦ a.b::<A, B>(1) ¦ a.await ¦ f::<@ty, B>() ¦ <@ty>::A ¦ @expr [0] ¦ @expr (1) ¦ (1, 2) ¦ [1; 2] ¦ \
         A { a: 1 } ¦ n!(1) ¦ n!{} ¦ @block ¦ if a @block ¦ if @expr {} else if a {} else {} ¦ \
         if let @pat = a {} ¦ while @expr {} ¦ for @pat in @expr {} ¦ loop {} ¦ 'a: loop {} ¦ 'a: {} ¦ \
         match @expr {} ¦ unsafe {} ¦ const {} ¦ async {} ¦ async move {} ¦ |a, b: @ty| @expr ¦ || @expr ¦ \
         move |a| -> @ty {} ¦ for<'a> |a| 1 ¦ return ¦ return @expr ¦ break 'a @expr ¦ break ¦ continue 'a ¦ \
         #[a] @expr",
    ),
    ("expr_2021", "@expr"),
    (
        "pat",
        "a ¦ _ ¦ 1 ¦ -1 ¦ ref mut a ¦ mut a ¦ a @ @pat ¦ & @pat ¦ && mut a ¦ @pat | @pat ¦ | @pat ¦ A(a) ¦ \
         A { a } ¦ A::<B, C>::D ¦ <@ty>::A ¦ (a, b) ¦ [a, ..] ¦ .. ¦ 1 ..= 2 ¦ 1 .. ¦ ..= A ¦ A ... -1 ¦ n!() ¦ true",
    ),
    ("pat_param", "@pat"),
    (
        "ty",
        "u8 ¦ _ ¦ ! ¦ @path ¦ & @ty ¦ &&'a mut @ty ¦ *const @ty ¦ [u8] ¦ (u8,) ¦ (A) + B ¦ fn(u8) -> @ty ¦ \
         for<'a> unsafe extern \"C\" fn() ¦ dyn A + 'a ¦ impl A + ¦ A + B ¦ 'a + A ¦ ?A ¦ for<'a> A<'a> ¦ \
         <A as B>::C ¦ <<A>::B>::C ¦ n!()",
    ),
    (
        "path",
        "a ¦ ::a::b ¦ self::a ¦ A<@ty> ¦ A::<B<C>>::D ¦ A<-1, {2}> ¦ A<B = @ty> ¦ A(u8) -> @ty ¦ A::(u8)",
    ),
    (
        "stmt",
        "@expr ¦ @expr ¦ @item ¦ ; ¦ let @pat ¦ let a: @ty = @expr ¦ let @pat = a else {} ¦ #[a] let a = 1 ¦ \
         @block - 1 ¦ @block . a + 1 ¦ n!{} * a ¦ n!{} ? ¦ n!() - 1 ¦ if a {} (1)",
    ),
    (
        "item",
        "struct A; ¦ @vis struct A<B = @ty>(B); ¦ enum A {} ¦ union A {} ¦ const A: @ty = @expr; ¦ static A: u8 = 1; ¦ \
         fn f<A: Fn() -> B>() -> @ty {} ¦ const unsafe fn f() where A: B {} ¦ async fn f() {} ¦ impl A<{1}> for B {} ¦ \
         type A = @ty; ¦ use a::{b}; ¦ mod a {} ¦ extern \"C\" {} ¦ extern crate a; ¦ trait A {} ¦ n!(); ¦ n!{} ¦ \
         macro_rules! n {} ¦ #[@meta] @item ¦ /** d */ @item",
    ),
    ("meta", "a ¦ a::b(c) ¦ a[] ¦ a = @expr ¦ unsafe(a)"),
    ("block", "{} ¦ { 1 }"),
    ("literal", "1 ¦ -1 ¦ 1.5e-3 ¦ 1. ¦ 1u8 ¦ 'a' ¦ b\"s\" ¦ r#\"s\"# ¦ false"),
    ("ident", "a ¦ r#a ¦ self ¦ fn ¦ async ¦ dyn ¦ try ¦ await ¦ gen ¦ box ¦ priv ¦ yield ¦ raw ¦ union"),
    ("lifetime", "'a ¦ 'static ¦ '_"),
    ("vis", " ¦ pub ¦ pub(crate) ¦ pub(in a)"),
    (
        "tt",
        "@ident ¦ @literal ¦ @lifetime ¦ _ ¦ () ¦ [a] ¦ {} ¦ , ¦ ; ¦ : ¦ :: ¦ = ¦ => ¦ -> ¦ <- ¦ <<= ¦ <= ¦ < ¦ > ¦ >> ¦ \
         | ¦ || ¦ & ¦ + ¦ - ¦ * ¦ ! ¦ ? ¦ . ¦ .. ¦ ... ¦ ..= ¦ @ ¦ if ¦ in ¦ as ¦ let ¦ else ¦ /** d */ ¦ <-> ¦ +=- ¦ 1u8.1",
    ),
];

fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// The fragments with the most grammar come up most.
fn fragment(rng: &mut Rng) -> &'static str {
    if rng.bool() { pick(rng, &["expr", "pat", "stmt", "ty"]) } else { pick(rng, &GRAMMAR).0 }
}

fn sample(rng: &mut Rng, fragment: &str, depth: u32) -> String {
    let forms = GRAMMAR.iter().find(|(name, _)| *name == fragment).unwrap().1.split('¦');
    let forms: Vec<&str> = forms.collect();
    let leaves: Vec<&str> = forms.iter().copied().filter(|form| !form.contains('@')).collect();
    let mut text = pick(rng, if depth < 2 || leaves.is_empty() { &forms } else { &leaves }).to_owned();
    for (name, _) in GRAMMAR {
        let parts: Vec<&str> = text.split(&format!("@{name}")).collect();
        text = parts[1..]
            .iter()
            .fold(parts[0].to_owned(), |text, part| text + &sample(rng, name, depth + 1) + part);
    }
    text
}

/// A pattern, the terms that count what it matched, and input that it is meant for.
#[derive(Default)]
struct Rule {
    pattern: String,
    terms: String,
    input: String,
}

impl Rule {
    fn random(rng: &mut Rng, depth: u32, variables: &mut usize) -> Self {
        let mut rule = Self::default();
        for _ in 0..rng.u8(1..3) {
            let part = Self::part(rng, depth, variables);
            let follower = pick(rng, &["", "", " , ", " ; ", " => ", " | ", " = ", " : "]);
            rule.pattern += &format!("{} {follower}", part.pattern);
            rule.input += &format!("{} {follower}", part.input);
            rule.terms += &part.terms;
        }
        rule
    }

    fn part(rng: &mut Rng, depth: u32, variables: &mut usize) -> Self {
        *variables += 1;
        let fragment = fragment(rng);
        let name = format!("$v{variables}");
        let pattern = format!("{name}:{fragment}");
        let terms = format!("+ {variables} * one!({name})");
        let separator = pick(rng, &["", "", ",", ";", "|", "=>"]);
        let operator = pick(rng, &["*", "+", "?"]);
        let separator = if operator == "?" { "" } else { separator };
        match rng.u8(..if depth < 3 { 10 } else { 8 }) {
            0..3 => Self { pattern, terms, input: sample(rng, fragment, 0) },
            3 => {
                let token = sample(rng, "tt", 0);
                Self { pattern: token.clone(), terms: String::new(), input: token }
            }
            4..8 => {
                let rounds: Vec<_> = (0..rng.u8(1..4)).map(|_| sample(rng, fragment, 0)).collect();
                let input = rounds.join(&format!(" {separator} "));
                Self {
                    pattern: format!("$({pattern}){separator}{operator}"),
                    terms: format!("$({terms})*"),
                    input,
                }
            }
            8 => {
                let Self { pattern, terms, input } = Self::random(rng, depth + 1, variables);
                Self { pattern: format!("[{pattern}]"), terms, input: format!("[{input}]") }
            }
            _ => {
                let Self { pattern, terms, input } = Self::random(rng, depth + 1, variables);
                let terms = if terms.is_empty() { terms } else { format!("$(+ 1 {terms})*") };
                let input = vec![input; rng.usize(..3)].join(&format!(" {separator} "));
                Self { pattern: format!("$({pattern}){separator}{operator}"), terms, input }
            }
        }
    }
}

/// One line that declares `S`.
fn case(rng: &mut Rng) -> String {
    let rules: Vec<Rule> = (0..rng.u8(1..3)).map(|_| Rule::random(rng, 1, &mut 0)).collect();
    let mut input = rules[rng.usize(..rules.len())].input.clone();
    match rng.u8(..6) {
        0 => input = format!("{input} {}", sample(rng, "tt", 0)),
        1 => input = format!("{} {input}", sample(rng, "tt", 0)),
        2 => {
            input = [(); 2]
                .map(|()| {
                    let fragment = fragment(rng);
                    sample(rng, fragment, 0)
                })
                .join(" ")
        }
        _ => {}
    }
    let rules = rules
        .iter()
        .zip(1..)
        .map(|(rule, index)| format!("({}) => {{ {index}000 {} }};", rule.pattern, rule.terms));
    let definition =
        format!("macro_rules! m {{ {} ($($t:tt)*) => {{ 0 $(+ one!($t))* }} }}", rules.collect::<String>());
    if rng.u8(..4) > 0 {
        return format!("{definition} #[repr(C)] pub struct S([u8; m!({input})]);");
    }
    // What one macro has parsed is a single token to the next.
    let passed = fragment(rng);
    let wanted = fragment(rng);
    let [before, after] = [(); 2].map(|()| if rng.bool() { String::new() } else { sample(rng, "tt", 0) });
    format!(
        "macro_rules! m {{ ($($v:{wanted})*) => {{ 1000 $(+ one!($v))* }}; ($($t:tt)*) => {{ 0 $(+ one!($t))* }} }} \
         macro_rules! pass {{ ($v:{passed}) => {{ m!({before} $v {after}) }} }} \
         #[repr(C)] pub struct S([u8; pass!({})]);",
        sample(rng, passed, 1)
    )
}

/// Drops the cases that rustc rejects, and gives the size of `S` in each of the others.
fn sizes_by_rustc(cases: &mut Vec<String>, directory: &Path, edition: &str) -> Vec<u64> {
    let source = directory.join("src/main.rs");
    let binary = directory.join("probe");
    loop {
        let modules = cases.iter().enumerate().map(|(index, case)| format!("mod c{index} {{ {case} }}\n"));
        let sizes = (0..cases.len()).map(|index| format!("std::mem::size_of::<c{index}::S>(),"));
        let modules = modules.collect::<String>();
        let sizes = sizes.collect::<String>();
        let main = format!("fn main() {{ for size in &[{sizes}] {{ println!(\"{{}}\", size) }} }}");
        std::fs::write(&source, format!("macro_rules! one {{ ($t:tt) => {{ 1 }} }}\n{modules}{main}"))
            .unwrap();
        let mut rustc = limited("rustc", 120, 8);
        rustc.args(["--edition", edition, "--cap-lints=allow", "--error-format=short", "-o"]);
        let output = rustc.args([&binary, &source]).output().unwrap();
        if output.status.success() {
            return stdout_of(&mut Command::new(binary)).lines().map(|size| size.parse().unwrap()).collect();
        }
        let errors = String::from_utf8_lossy(&output.stderr);
        let count = cases.len();
        let lines: Vec<usize> =
            errors.split("main.rs:").filter_map(|rest| rest.split(':').next()?.parse().ok()).collect();
        let mut line = 1;
        cases.retain(|_| {
            line += 1;
            !lines.contains(&line)
        });
        assert!(cases.len() < count, "{errors}");
    }
}

fn compare(edition: &str) {
    let rng = &mut Rng::with_seed(edition.parse().unwrap());
    let manifest = format!("[package]\nname = \"cases\"\nedition = \"{edition}\"\n[workspace]");
    let directory = tree(&[("Cargo.toml", &manifest), ("src/main.rs", "")]);
    let mut cases: Vec<String> = (0..CASES).map(|_| case(rng)).collect();
    let sizes = sizes_by_rustc(&mut cases, directory.path(), edition);
    let read = types_in(directory.path(), LINUX, &RustOptions::default());
    assert_eq!(read.items.len(), cases.len());

    let mut wrong = Vec::new();
    let mut refused = Vec::new();
    for entry in &read.items {
        let index: usize = entry.path.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap();
        match entry.layout_or_cause().map(|layout| layout.size.bytes()) {
            Ok(size) if size == sizes[index] => {}
            Ok(size) => wrong.push(format!("{}\n  {size}, but rustc says {}", cases[index], sizes[index])),
            Err(why) => refused.push(format!("{}\n  {}", cases[index], why.reason)),
        }
    }
    let matched = sizes.iter().filter(|size| **size >= 1000).count();
    println!(
        "{} cases compile; {matched} match a random rule; refused:\n{}",
        cases.len(),
        refused.join("\n")
    );
    assert!(wrong.is_empty(), "{} wrong:\n{}", wrong.len(), wrong.join("\n"));
    assert!(matched > CASES / 8 && refused.len() * 100 <= cases.len());
}

#[test]
fn edition_2015() {
    compare("2015");
}

#[test]
fn edition_2018() {
    compare("2018");
}

#[test]
fn edition_2021() {
    compare("2021");
}

#[test]
fn edition_2024() {
    compare("2024");
}
