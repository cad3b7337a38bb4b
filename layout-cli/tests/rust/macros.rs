//! The `macro_rules!` expander on its own.

use layout_syntax::expand_text;

use crate::support::assert_has;

#[test]
fn repetitions_nest_and_keep_their_separators() {
    let rules = "($($name:ident: $($value:literal)|+);* $(;)?) => { $($name($($name, $value),*))=>* }";
    assert_eq!(expand_text(rules, "a: 1 | 2; b: 3;").unwrap(), "a(a, 1, a, 2) => b(b, 3)");
}

#[test]
fn what_rustc_rejects_is_an_error() {
    for (rules, input, reason) in [
        ("(a) => {}", "b", "none of its rules"),
        ("(= $x:tt) => {}", "==", "none of its rules"),
        ("($($x:tt)* ;) => {}", "a ;", "more than one way"),
        ("($x:ty) => {}; ($($x:tt)*) => {}", "Vec<", "expected a type"),
        ("($x) => {}", "a", "fragment specifier"),
        ("($($x:tt)*) => { $x }", "a", "outside `$(…)`"),
        ("($x:tt) => { $($x)* }", "a", "no variable"),
        ("($($x:ident)*; $($y:ident)*) => { $($x $y)* }", "a b; c", "different numbers"),
        ("($($($x:ident)?)*) => {}", "a", "tokens"),
    ] {
        assert_has(&expand_text(rules, input).unwrap_err(), reason);
    }
}

#[test]
fn long_fragments_do_not_recurse_and_deep_ones_meet_the_limit() {
    let rules = "($($s:stmt),*) => {}";
    for long in ["a, ", "a + ", "- ", "if a {} else "].map(|part| part.repeat(50_000) + "{}") {
        assert_eq!(expand_text(rules, &long).unwrap(), "");
    }
    for deep in ["a = ", "|| ", "return ", ".. ", "if ", "let a = if let a = "] {
        assert_has(&expand_text(rules, &deep.repeat(50_000)).unwrap_err(), "limit");
    }
}

/// Adds a random pattern, a call that it matches, and a body that writes the call out again.
fn generate(
    random: &mut fastrand::Rng,
    depth: u32,
    [pattern, body]: [&mut String; 2],
) -> Box<dyn Fn(&mut fastrand::Rng) -> String> {
    const FRAGMENTS: [(&str, &[&str]); 8] = [
        ("ident", &["a", "struct", "r#fn"]),
        ("tt", &["=>", "(a b)", "'x", "1.5"]),
        ("ty", &["u8", "Vec<Vec<(u8,)>>", "&'a dyn Fn(u8) -> u8", "<T as U>::V"]),
        ("expr", &["1 + 2", "f::<A, B>(1)", "|a, b| a < b", "x as Map<A, B>"]),
        ("item", &["struct A<const N: u8 = { 1 }>;", "#[a] pub(crate) fn f() -> u8 {}", "m! {}"]),
        ("meta", &["a", "a::b(c)", "doc = \"\""]),
        ("literal", &["-1", "true", "b'x'"]),
        ("pat", &["A(b) | C", "_", "1..=2"]),
    ];
    let name = format!("$v{}", pattern.len());
    let (fragment, samples) = FRAGMENTS[random.usize(..FRAGMENTS.len())];
    *pattern += &format!("[{name}:{fragment}] ");
    *body += &format!("[{name}] ");
    let first = move |random: &mut fastrand::Rng| format!("[{}] ", samples[random.usize(..samples.len())]);
    if depth == 0 {
        return Box::new(first);
    }
    let (separator, operator, counts) =
        [("", "*", 0..4), (",", "*", 0..4), ("=>", "+", 1..4), ("", "?", 0..2)][random.usize(..4)].clone();
    *pattern += "{ $( ";
    *body += "{ $( ";
    let inner = generate(random, depth - 1, [pattern, body]);
    *pattern += &format!("){separator}{operator} }}");
    *body += &format!("){separator}{operator} }}");
    Box::new(move |random| {
        let rounds: Vec<_> = (0..random.usize(counts.clone())).map(|_| inner(random)).collect();
        format!("{} {{ {} }}", first(random), rounds.join(separator))
    })
}

#[test]
fn random_rules_give_back_what_they_match_and_mangled_ones_never_panic() {
    let mut random = fastrand::Rng::with_seed(4);
    let without_spaces = |text: &str| text.replace(' ', "");
    for _ in 0..2000 {
        let mut pattern = String::new();
        let mut body = String::new();
        let depth = random.u32(..4);
        let input = generate(&mut random, depth, [&mut pattern, &mut body])(&mut random);
        let rules = format!("({pattern}) => {{ {body} }}");
        let output =
            expand_text(&rules, &input).unwrap_or_else(|error| panic!("{rules} on {input}: {error}"));
        assert_eq!(without_spaces(&output), without_spaces(&input), "{rules}");

        let mut mangle = |text: &str| {
            let at = random.usize(..text.len());
            format!(
                "{}{}{}",
                &text[..at],
                ["$", "*", "", ",", ":", "<", "'", "é", "()"][random.usize(..9)],
                &text[at + 1..]
            )
        };
        let _ = (expand_text(&mangle(&rules), &input), expand_text(&rules, &mangle(&input)));
    }
}
