//! `pins`: hands a shape to the comparison that `target-layout check` uses.

use super::explain::single_table;
use super::measure;
use crate::compare::{self, Graph, Kind, Member, pinned_fault};
use crate::derived::claim::Pin;
use crate::derived::encoding::record::{PLAIN_ENUM, UNION};
use crate::derived::message::{Arg, Checked, Message};
use crate::derived::node::{Members, Path, Seen, ShapeNode, View};
use crate::derived::side::{Side, Who};
use crate::limits::PINS_RUST_PARTS;
use layout_core::scalar::Scalar;

pub(super) const fn check(
    node: ShapeNode<'_>,
    path: &Path<'_>,
    who: Who<'_>,
    pin: &Pin<'_>,
    out: &mut Message,
) -> Checked {
    let side = &mut Side::new(who);
    const_try!(measure(side, node, path, out));
    // Filling the lists costs time, so most types get short ones.
    if let Some(checked) = check_within::<64>(node, path, side, pin, out) {
        return checked;
    }
    match check_within::<PINS_RUST_PARTS>(node, path, side, pin, out) {
        Some(checked) => checked,
        None => out.fail(
            path,
            "`{}` has more than {} fields and types in all, too many to compare in the build\nhelp: use `target-layout check`",
            &[Arg::Path(path), Arg::Number(PINS_RUST_PARTS as u64)],
        ),
    }
}

/// `None` if the type has more than `N` parts.
const fn check_within<const N: usize>(
    node: ShapeNode<'_>,
    path: &Path<'_>,
    side: &mut Side<'_>,
    pin: &Pin<'_>,
    out: &mut Message,
) -> Option<Checked> {
    let mut flat = Flat {
        nodes: &mut const { [compare::Node::UNUSED; N] },
        members: &mut const { [Member::UNUSED; N] },
        node_count: 0,
        member_count: 0,
        added: const { [(0, 0); Seen::BUCKETS] },
    };
    let Some(root) = flat.add(node, side) else { return None };
    let rust = Graph { nodes: flat.nodes, members: flat.members };
    let Some(finding) = pinned_fault((&rust, root), (&pin.c, pin.root), pin.pinning) else {
        return Some(Ok(()));
    };

    let who = side.who;
    out.say("{}, {}\n", &[Arg::Text(finding.message(&rust, &pin.c).as_str()), Arg::Where(&who)]);
    // The root's members are listed first.
    let position = finding.rust_field();
    let members = match node.view() {
        View::Record(members) if !members.is(PLAIN_ENUM) => Some(members),
        _ => None,
    };
    if let Some(members) = &members {
        single_table(out, side, members, position);
    }
    if let Some(help) = finding.help() {
        out.say("\nhelp: {}", &[Arg::Text(help)]);
    }
    let at = match (&members, position) {
        (Some(members), Some(position)) => Path::Field(path, members, position),
        _ => *path,
    };
    Some(out.fail(
        &at,
        "\nhelp: C's layout is `{}` in {}; if the header has changed, run `target-layout pin` again",
        &[Arg::Text(pin.c.nodes[pin.root].name), Arg::Text(pin.file)],
    ))
}

struct Flat<'a> {
    nodes: &'a mut [compare::Node<'static>],
    members: &'a mut [Member<'static>],
    node_count: usize,
    member_count: usize,
    /// The keys of records and scalars, with their nodes.
    added: [(u64, usize); Seen::BUCKETS],
}

impl Flat<'_> {
    const fn add(&mut self, node: ShapeNode<'_>, side: &mut Side<'_>) -> Option<usize> {
        let view = node.view();
        let key = match &view {
            View::Record(members) => members.key(),
            View::Scalar(leaf) => {
                1 + leaf.scalar as u64 + if leaf.is_atomic { Scalar::ALL.len() as u64 } else { 0 }
            }
            _ => 0,
        };
        let slot = (key % Seen::BUCKETS as u64) as usize;
        if key != 0 && self.added[slot].0 == key {
            return Some(self.added[slot].1);
        }
        let extent = side.known_extent(node);
        let (name, kind) = match view {
            View::Scalar(leaf) => (leaf.scalar.name(), Kind::scalar(side.who.rules.kind(leaf.scalar))),
            View::CEnum(..) => ("enum", Kind::Enum),
            View::Marker => ("PhantomData", Kind::Marker),
            View::Opaque(_) | View::Undefined(..) | View::Refused(_) => ("opaque", Kind::Opaque),
            View::Array(array) => {
                let Some(element) = self.add(array.element, side) else { return None };
                ("array", Kind::Array { element, len: side.known_len(&array) })
            }
            View::Record(members)
                if members.is(PLAIN_ENUM)
                    && side.known_extent(members.field(0)).size.bytes() == extent.size.bytes() =>
            {
                (members.name(), Kind::Enum)
            }
            View::Record(members) => {
                let Some(kind) = self.add_members(&members, side) else { return None };
                (members.name(), kind)
            }
        };
        if self.node_count == self.nodes.len() {
            return None;
        }
        self.nodes[self.node_count] =
            compare::Node { name, size: extent.size.bytes(), align: extent.align.bytes(), kind };
        self.added[slot] = (key, self.node_count);
        self.node_count += 1;
        Some(self.node_count - 1)
    }

    const fn add_members(&mut self, members: &Members<'_>, side: &mut Side<'_>) -> Option<Kind> {
        let first = self.member_count;
        let count = members.len();
        self.member_count += count;
        if self.member_count > self.members.len() {
            return None;
        }
        let mut placer = side.placer(members);
        let mut position = 0;
        while position < count {
            let placement = side.place(&mut placer, members.field(position));
            let Some(node) = self.add(members.field(position), side) else { return None };
            self.members[first + position] =
                Member::new(members.c_name(position), placement.offset.bytes(), placement.size.bytes(), node);
            position += 1;
        }
        Some(if members.is(UNION) { Kind::Union { first, count } } else { Kind::Struct { first, count } })
    }
}
