//! Large and deep types: linear where they can be, refused where they cannot, and never passed.

use std::sync::Arc;

use layout_model::limits::C_NESTING;
use layout_model::{Grouping, Layout, LayoutKind};

use super::notation::{field, layout, parse};
use crate::Cause;
use crate::limits::COMPARE_STEPS;
use crate::records::LayoutComparer;

fn record(names: impl IntoIterator<Item = String>, member: &Arc<Layout>) -> Arc<Layout> {
    let size = member.size.bytes();
    let fields: Vec<_> =
        names.into_iter().zip(0..).map(|(name, n)| field(&name, n * size, member.clone())).collect();
    layout(
        "T",
        size * fields.len() as u64,
        1,
        LayoutKind::Record { grouping: Grouping::Struct, fields, is_enum: false },
    )
}

fn numbered(prefix: &str, count: usize, member: &str) -> Arc<Layout> {
    record((0..count).map(|n| format!("{prefix}{n}")), &parse(member))
}

fn wide(prefix: &str, count: usize) -> Arc<Layout> {
    numbered(prefix, count, "u8")
}

fn nested(leaf: &str, names: &[&str], depth: usize) -> Arc<Layout> {
    (0..depth).fold(parse(leaf), |inner, _| record(names.iter().map(|&name| name.into()), &inner))
}

/// The first cause, and how many steps it took.
fn cause(rust: &Layout, c: &Layout) -> (Option<Cause>, u64) {
    let comparer = LayoutComparer::default();
    (comparer.compare(rust, c).first().map(|fault| fault.cause), comparer.steps.get())
}

#[test]
fn shared_types_are_compared_once() {
    let c = nested("u32", &["a", "b"], 40);
    assert_eq!(cause(&nested("u32", &["a", "b"], 40), &c).0, None);
    assert_eq!(cause(&nested("f32", &["a", "b"], 40), &c).0, Some(Cause::Kind));
    assert_eq!(cause(&nested("u32", &["x", "y"], 40), &c).0, None);
}

#[test]
fn the_deepest_type_that_c_may_have_is_compared() {
    let deep = || cause(&nested("f32", &["a"], C_NESTING), &nested("u32", &["b"], C_NESTING)).0;
    let thread = std::thread::Builder::new().stack_size(64 << 20).spawn(deep);
    assert_eq!(thread.unwrap().join().unwrap(), Some(Cause::Kind));
}

#[test]
fn no_name_is_compared_with_every_other() {
    const COUNT: usize = 8_000;
    for (prefix, count, expected) in
        [("a", COUNT, None), ("A", COUNT, None), ("b", COUNT, None), ("a", COUNT + 1, Some(Cause::Extra))]
    {
        let (cause, steps) = cause(&wide(prefix, count), &wide("a", COUNT));
        assert!(cause == expected && steps < 50 * COUNT as u64, "{prefix}: {cause:?} in {steps} steps");
    }
}

#[test]
#[ignore = "slow without optimisation"]
fn work_past_the_limit_on_steps_is_refused() {
    // Each of these looks for a partner among all of C's.
    let regrouped = |count| cause(&numbered("b", count, "u16"), &wide("a", 2 * count)).0;
    assert_eq!(regrouped(300), Some(Cause::Regrouped));
    assert_eq!(regrouped(COMPARE_STEPS.isqrt() as usize), Some(Cause::TooComplex));
}
