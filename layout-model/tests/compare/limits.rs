//! Large and deep types: linear where they can be, refused where they cannot, and never passed.

use std::sync::Arc;

use layout_check::compare::{Cause, Graph, Kind, Member, Node, first_fault};
use layout_check::limits::{PINS_COMPARE_CALLS, PINS_COMPARE_MEMBERS};
use layout_core::record::RecordKind;
use layout_model::limits::{CHECK_COMPARE_CALLS, CHECK_COMPARE_STEPS};
use layout_model::{Layout, LayoutKind, Workspace};

use crate::notation::{field, flatten, layout, parse};

fn record(names: impl IntoIterator<Item = String>, member: &Arc<Layout>) -> Arc<Layout> {
    let size = member.size.bytes();
    let fields: Vec<_> =
        names.into_iter().zip(0..).map(|(name, n)| field(&name, n * size, member.clone())).collect();
    layout("T", size * fields.len() as u64, 1, LayoutKind::Record { kind: RecordKind::Struct, fields })
}

fn numbered(prefix: &str, count: usize, member: &str) -> Arc<Layout> {
    record((0..count).map(|n| format!("{prefix}{n}")), &parse(member))
}

fn wide(prefix: &str, count: usize) -> Arc<Layout> {
    numbered(prefix, count, "u8")
}

fn nested(leaf: &str, names: &[&str], depth: u32) -> Arc<Layout> {
    (0..depth).fold(parse(leaf), |inner, _| record(names.iter().map(|&name| name.into()), &inner))
}

/// The first cause in the derive, and on the command line.
fn causes(rust: &Layout, c: &Layout) -> (Option<Cause>, Option<Cause>) {
    let (ours, r) = flatten(rust);
    let (theirs, c) = flatten(c);
    let all = Workspace::new(ours.graph(), theirs.graph()).compare(r, c);
    (first_fault(&ours.graph(), r, &theirs.graph(), c).map(|it| it.cause), all.first().map(|it| it.cause))
}

#[test]
fn shared_types_are_compared_once() {
    let c = nested("u32", &["a", "b"], 40);
    assert_eq!(causes(&nested("u32", &["a", "b"], 40), &c), (None, None));
    assert_eq!(causes(&nested("f32", &["a", "b"], 40), &c).1, Some(Cause::Kind));
    assert_eq!(causes(&nested("u32", &["x", "y"], 40), &c).1, None);
}

#[test]
fn nesting_past_the_limit_is_refused() {
    let deep = |leaf, depth| nested(leaf, &["a"], depth);
    let limit = PINS_COMPARE_CALLS / 2;
    assert_eq!(causes(&deep("bool", limit), &deep("bool", limit)), (None, None));
    assert_eq!(causes(&deep("u32", limit + 1), &deep("u32", limit + 1)), (Some(Cause::TooComplex), None));
    assert_eq!(
        causes(&deep("f32", limit + 1), &deep("u32", limit + 1)),
        (Some(Cause::TooComplex), Some(Cause::Kind))
    );
}

#[test]
fn width_past_the_limits_is_refused() {
    let half = PINS_COMPARE_MEMBERS / 2;
    assert_eq!(causes(&wide("a", 5000), &wide("a", 5000)), (None, None));
    // The limit on steps would refuse these if each name were compared with every other.
    assert_eq!(causes(&wide("A", half), &wide("a", half)), (None, None));
    assert_eq!(causes(&wide("b", half), &wide("a", half)), (None, None));
    assert_eq!(causes(&wide("a", half), &wide("a", half - 1)), (Some(Cause::Extra), Some(Cause::Extra)));
    assert_eq!(causes(&wide("a", half + 1), &wide("a", half)), (Some(Cause::TooComplex), Some(Cause::Extra)));
}

#[test]
fn no_width_below_the_limit_is_refused() {
    for (ours, theirs) in [(128, 128), (129, 129), (200, 200), (1, 171), (0, 200)] {
        let (first, _) = causes(&wide("A", ours), &wide("a", theirs));
        assert_ne!(first, Some(Cause::TooComplex), "{ours} and {theirs}");
    }
}

#[test]
fn work_past_the_limit_on_steps_is_refused() {
    // Each of these looks for a partner among all of C's.
    let rust = |count| numbered("b", count, "u16");
    let c = |count| wide("a", count);
    assert_eq!(causes(&rust(20), &c(40)), (None, Some(Cause::Regrouped)));
    assert_eq!(causes(&rust(300), &c(600)), (Some(Cause::TooComplex), Some(Cause::Regrouped)));
}

#[test]
fn members_that_line_up_take_no_room() {
    let inner = wide("a", PINS_COMPARE_MEMBERS + 1);
    let holder = |name: &str| record([name.into()], &inner);
    assert_eq!(causes(&holder("A"), &holder("a")), (None, None));
}

#[test]
#[ignore = "slow without optimisation"]
fn the_command_line_has_limits_too() {
    let cause = |rust: Arc<Layout>, c: Arc<Layout>| causes(&rust, &c).1;
    let deep = move |depth| cause(nested("f32", &["a"], depth), nested("u32", &["a"], depth));
    let on_a_large_stack = std::thread::Builder::new().stack_size(256 << 20);
    let causes = on_a_large_stack.spawn(move || [deep(CHECK_COMPARE_CALLS / 8), deep(CHECK_COMPARE_CALLS)]);
    assert_eq!(causes.unwrap().join().unwrap(), [Some(Cause::Kind), Some(Cause::TooComplex)]);
    let count = CHECK_COMPARE_STEPS.isqrt() as usize;
    assert_eq!(cause(numbered("b", count, "u16"), wide("a", 2 * count)), Some(Cause::TooComplex));
}

const CHAIN: usize = 120;

/// Node `n` holds node `n - 1` under this name, and node 0 is a byte.
const fn chain(name: &'static str) -> ([Node<'static>; CHAIN], [Member<'static>; CHAIN]) {
    let mut nodes = [Node { name: "T", size: 1, align: 1, kind: Kind::Unsigned }; CHAIN];
    let mut members = [Member::UNUSED; CHAIN];
    let mut n = 1;
    while n < CHAIN {
        nodes[n].kind = Kind::Struct { first: n, count: 1 };
        members[n] = Member::new(name, 0, 1, n - 1);
        n += 1;
    }
    (nodes, members)
}

const fn cause_in_const(ours: &'static str, depth: usize) -> Option<Cause> {
    let rust = chain(ours);
    let c = chain("a");
    let rust = Graph { nodes: &rust.0, members: &rust.1 };
    let c = Graph { nodes: &c.0, members: &c.1 };
    match first_fault(&rust, depth, &c, depth) {
        Some(finding) => Some(finding.cause),
        None => None,
    }
}

#[test]
fn the_limit_comes_before_that_of_constant_evaluation() {
    assert_eq!(const { [cause_in_const("a", 45), cause_in_const("b", 20)] }, [None; 2]);
    assert_eq!(
        const { [cause_in_const("a", CHAIN - 1), cause_in_const("b", CHAIN - 1)] },
        [Some(Cause::TooComplex); 2]
    );
}
