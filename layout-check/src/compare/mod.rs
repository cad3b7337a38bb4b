//! The one comparison of a Rust type with a C type, which `check` and the derive's `pins` share.
//!
//! Each side is a [`Graph`]: a flat list of types, and one of members. A type that is used twice
//! should be listed once, which keeps the work linear. Everything runs in `const`.
//!
//! ```
//! use layout_check::compare::{Graph, Kind, Member, Node, first_fault};
//!
//! const fn stroke(visible: usize) -> [Member<'static>; 2] {
//!     [Member::new("colour", 0, 4, 1), Member::new("visible", 4, [0, 4, 1][visible], visible)]
//! }
//! const NODES: &[Node] = &[
//!     Node { name: "Stroke", size: 8, align: 4, kind: Kind::Struct { first: 0, count: 2 } },
//!     Node { name: "u32", size: 4, align: 4, kind: Kind::Unsigned },
//!     Node { name: "bool", size: 1, align: 1, kind: Kind::Bool },
//! ];
//! const RUST: Graph = Graph { nodes: NODES, members: &stroke(2) };
//! const C: Graph = Graph { nodes: NODES, members: &stroke(1) };
//!
//! let fault = const { first_fault(&RUST, 0, &C, 0) }.unwrap();
//! // The member of the Rust type to point at, if the fault has one.
//! assert_eq!(fault.rust_field(), Some(1));
//! assert_eq!(
//!     fault.message(&RUST, &C).as_str(),
//!     "`Stroke::visible` is 1 byte in Rust but 4 bytes in C: a `bool` against an unsigned integer",
//! );
//! ```
//!
//! Members pair up (`namesakes`, `pairing`), and pairs are compared as values (`values`). What is
//! left must account for the same bytes (`leftovers`, `unions`). Whatever passes by its bytes alone is then
//! proved scalar by scalar, or is a warning (`facing`, `filler`). `records` orders the findings.

mod facing;
mod filler;
mod finding;
mod graph;
mod leftovers;
mod message;
pub mod names;
mod namesakes;
mod pairing;
mod records;
mod unions;
mod values;

pub use finding::{Cause, Finding};
pub use graph::{Graph, Kind, Member, Node};

use crate::limits;

/// No node, or no member.
pub const NONE: usize = usize::MAX;

/// What is most wrong with a pair of types: a fault before a warning, then the earliest.
pub type Verdict = Option<Finding>;

/// The first cause of a difference between two types, given by their indices. Warnings are left out.
pub const fn first_fault(
    rust: &Graph<'_>,
    rust_type: usize,
    c: &Graph<'_>,
    c_type: usize,
) -> Option<Finding> {
    match first_finding(rust, rust_type, c, c_type) {
        Some(finding) if !finding.cause.is_warning() => Some(finding),
        _ => None,
    }
}

/// What `pins` asks of a type.
#[derive(Clone, Copy, Debug)]
pub struct Pinning {
    /// A warning fails the build.
    pub is_strict: bool,
    /// The key is on the type itself, and not on its module.
    pub is_asked_for: bool,
}

/// Why a type with `pins` fails the build, if it does.
pub const fn pinned_fault(
    (rust, rust_type): (&Graph<'_>, usize),
    (c, c_type): (&Graph<'_>, usize),
    pinning: Pinning,
) -> Option<Finding> {
    if !pinning.is_asked_for
        && rust.is_opaque_handle(rust_type, c, c_type)
        && (!pinning.is_strict || rust.says_it_is_a_handle(rust_type))
    {
        None
    } else if pinning.is_strict {
        first_finding(rust, rust_type, c, c_type)
    } else {
        first_fault(rust, rust_type, c, c_type)
    }
}

/// Only the alignments of these two nodes are read.
const fn first_finding(rust: &Graph<'_>, rust_type: usize, c: &Graph<'_>, c_type: usize) -> Option<Finding> {
    // Clearing the room takes longer than comparing most types does.
    const LITTLE: usize = 512;
    if rust.members.len() + 3 * c.members.len() <= LITTLE {
        first_within::<LITTLE>(rust, rust_type, c, c_type)
    } else {
        first_within::<{ 2 * limits::PINS_COMPARE_MEMBERS }>(rust, rust_type, c, c_type)
    }
}

const fn first_within<const N: usize>(
    rust: &Graph<'_>,
    rust_type: usize,
    c: &Graph<'_>,
    c_type: usize,
) -> Option<Finding> {
    let mut comparison = Comparison {
        rust: *rust,
        c: *c,
        partners: &mut [0; N],
        partners_used: 0,
        memo: &mut const { [None; 61] },
        findings: &mut [],
        findings_used: 0,
        max_depth: limits::PINS_COMPARE_CALLS,
        steps_left: limits::PINS_COMPARE_STEPS,
        gave_up: false,
    };
    comparison.whole(rust_type, c_type)
}

/// The memory and the limits for [`all_findings`], which a caller with an allocator provides.
pub struct Room<'w> {
    /// A slot for each Rust member, and three for each C member.
    pub partners: &'w mut [usize],
    pub memo: &'w mut [Remembered],
    pub findings: &'w mut [Verdict],
    pub max_depth: u32,
    pub steps: u64,
}

/// Every difference between two types, as far as there is room, in no order.
pub fn all_findings<'w>(
    (rust, rust_type): (Graph<'_>, usize),
    (c, c_type): (Graph<'_>, usize),
    room: Room<'w>,
) -> impl Iterator<Item = Finding> + use<'w> {
    let mut comparison = Comparison {
        rust,
        c,
        partners: room.partners,
        partners_used: 0,
        memo: room.memo,
        findings: room.findings,
        findings_used: 0,
        max_depth: room.max_depth,
        steps_left: room.steps,
        gave_up: false,
    };
    comparison.whole(rust_type, c_type);
    let found = comparison.findings[..comparison.findings_used].iter().flatten();
    found.map(move |finding| Finding { root: rust_type, ..*finding })
}

/// The verdict on a Rust node and a C node.
pub type Remembered = Option<(usize, usize, Verdict)>;

struct Comparison<'a, 'w> {
    rust: Graph<'a>,
    c: Graph<'a>,
    /// A stack, with a slot for each member of the records being compared, and their names' index.
    partners: &'w mut [usize],
    partners_used: usize,
    memo: &'w mut [Remembered],
    /// Everything found at the outermost level, as far as there is room.
    findings: &'w mut [Verdict],
    findings_used: usize,
    max_depth: u32,
    steps_left: u64,
    gave_up: bool,
}

impl Comparison<'_, '_> {
    /// Compares two types in their own right: members, then alignment, then size.
    const fn whole(&mut self, r: usize, c: usize) -> Verdict {
        let rust_node = &self.rust.nodes[r];
        let c_node = &self.c.nodes[c];
        let mut verdict = None;
        if !rust_node.is_record() || !c_node.is_record() {
            verdict = self.value(r, c, 1);
            self.report(verdict);
        } else if !self.lined_up(r, c, 1) {
            verdict = self.records(r, c, true, 1);
        }
        if rust_node.align != c_node.align {
            verdict = self.keep(verdict, Some(Finding::new(Cause::Align, r, c)), true);
        }
        if rust_node.size != c_node.size && rust_node.is_record() && c_node.is_record() {
            verdict = self.keep(verdict, Some(Finding::new(Cause::Size, r, c)), true);
        }
        if self.gave_up {
            self.findings_used = 0;
            verdict = self.keep(None, Some(Finding::new(Cause::TooComplex, r, c)), true);
        }
        match verdict {
            Some(finding) => Some(Finding { root: r, ..finding }),
            None => None,
        }
    }

    /// Whether a call this deep may visit this many members. If not, the whole comparison is void.
    const fn afford(&mut self, members: usize, depth: u32) -> bool {
        let steps = members as u64 + 1;
        if depth > self.max_depth || steps > self.steps_left {
            self.gave_up = true;
            self.steps_left = 0;
            return false;
        }
        self.steps_left -= steps;
        true
    }

    /// The worse of two verdicts, having listed the new one if it is of the outermost level.
    const fn keep(&mut self, so_far: Verdict, new: Verdict, outermost: bool) -> Verdict {
        if outermost {
            self.report(new);
        }
        finding::worse(so_far, new)
    }

    const fn report(&mut self, verdict: Verdict) {
        if verdict.is_some() && self.findings_used < self.findings.len() {
            self.findings[self.findings_used] = verdict;
            self.findings_used += 1;
        }
    }
}
