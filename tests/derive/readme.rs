//! The README's first example. As a doctest it would fail only because the macro cannot read one.

use testkit::scratch::Scratch;

/// The README's first fenced block that starts with `fence`.
fn block(fence: &str) -> String {
    let readme = include_str!("../../README.md").replace("\r\n", "\n");
    let (_, rest) = readme.split_once(fence).unwrap();
    let (_, rest) = rest.split_once('\n').unwrap();
    rest.split("```").next().unwrap().into()
}

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

#[test]
#[cfg(target_pointer_width = "64")]
fn the_first_example_fails_with_the_error_that_is_shown() {
    let source = block("```rust,ignore");
    let outcome = Scratch::new(&source).check();
    outcome.assert_one_error(&[]);
    assert!(words(&outcome.stderr).contains(&words(&block("```text"))), "{}", outcome.stderr);
    Scratch::new(&source.replace("tag: u32,", "tag: u32, padding: u32,")).check().assert_passed();
}
