//! `same_as`: two types have the same scalars at the same offsets, however they are grouped.

use super::{check_depth, measure, refuse};
use crate::derived::encoding::record::UNION;
use crate::derived::message::{Arg, Checked, Fault, Message};
use crate::derived::node::{Members, Path, Seen, ShapeNode, View};
use crate::derived::shape::{HAS_SLOTS, REPORTED, UNDEFINED, mix};
use crate::derived::side::{Side, Who};
use crate::derived::{Site, Slot};
use crate::limits::SAME_AS_STEPS;

/// The other type, and its name.
pub(super) type Other<'a> = (Slot, &'a str);

/// Refuses an other type that cannot be known. The error goes to the type under check.
pub(super) const fn refuse_other(
    path: &Path<'_>,
    other: Other<'_>,
    who: Who<'_>,
    out: &mut Message,
) -> Checked {
    let (Slot(shape, written_as), name) = other;
    let node = ShapeNode::new(shape, written_as, who.on);
    let root = Path::Root(name);
    if shape.flags & REPORTED != 0
        || ((shape.flags & HAS_SLOTS == 0 || check_depth(shape, &root, out).is_ok())
            && refuse(node, &root, who, out).is_ok())
    {
        return Ok(());
    }
    Err(Fault::at(path.site()))
}

pub(super) const fn check(
    node: ShapeNode<'_>,
    path: &Path<'_>,
    other: Other<'_>,
    who: Who<'_>,
    out: &mut Message,
) -> Checked {
    let (Slot(shape, written_as), name) = other;
    if shape.flags & REPORTED != 0 {
        return Ok(());
    }
    if who.target.is_none() && shape.flags & (HAS_SLOTS | UNDEFINED) != 0 {
        const_try!(refuse_other(path, other, who, out));
    }
    let other = ShapeNode::new(shape, written_as, who.on);
    let mut search =
        Search { side: Side::new(who), same: Seen::NOTHING, uniform: [(0, None); Seen::BUCKETS], steps: 0 };
    let size = const_try!(measure(&mut search.side, node, path, out)).size.bytes();
    let Ok(other_extent) = measure(&mut search.side, other, &Path::Root(name), out) else {
        return Err(Fault::at(path.site()));
    };

    let offset = match search.first_difference(node, other) {
        Some(offset) => offset,
        None if size == other_extent.size.bytes() => return Ok(()),
        None => {
            let args = [
                Arg::Path(path),
                Arg::Bytes(size),
                Arg::Text(name),
                Arg::Number(other_extent.size.bytes()),
                Arg::Where(&who),
            ];
            return out.fail(
                path,
                "`{}` is {}, but `{}` is {} {}\nhelp: give both the same `repr(align)`, or remove `same_as`",
                &args,
            );
        }
    };
    if search.steps > SAME_AS_STEPS {
        return out.fail(
            path,
            "`{}` cannot be compared with `{}` within {} steps\nhelp: group their fields and arrays alike",
            &[Arg::Path(path), Arg::Text(name), Arg::Number(SAME_AS_STEPS as u64)],
        );
    }
    out.say(
        "`{}` is not the same as `{}` at offset {} {}\n",
        &[Arg::Path(path), Arg::Text(name), Arg::Number(offset), Arg::Where(&who)],
    );
    let site = search.describe(node, path, offset, out);
    search.describe(other, &Path::Root(name), offset, out);
    out.text("\n\nhelp: `same_as` needs the same scalars, sign included, at the same offsets");
    Err(Fault::at(site))
}

/// Equal scalars in a row, or one part that only its own structure can be compared with.
#[derive(Clone, Copy)]
struct Run {
    offset: u64,
    size: u64,
    count: u64,
    /// A scalar's kind, or a hash of all that is in a union.
    class: u64,
}

struct Search<'a> {
    side: Side<'a>,
    /// Pairs of records that are the same.
    same: Seen,
    /// Records by key, and the size and class of the one scalar that fills each, if one does.
    uniform: [(u64, Option<(u64, u64)>); Seen::BUCKETS],
    steps: usize,
}

impl Search<'_> {
    /// The offset of the first scalar that the two do not share.
    const fn first_difference(&mut self, a: ShapeNode<'_>, b: ShapeNode<'_>) -> Option<u64> {
        // Parts that line up are compared as parts, so a long array costs one element.
        let mut until = u64::MAX;
        match (a.view(), b.view()) {
            (View::Record(x), _) if x.len() == 1 => return self.first_difference(x.field(0), b),
            (_, View::Record(y)) if y.len() == 1 => return self.first_difference(a, y.field(0)),
            (View::Array(x), View::Array(y)) => {
                let len = self.side.known_len(&x);
                if len > 0 && len == self.side.known_len(&y) && self.size(x.element) == self.size(y.element) {
                    return self.first_difference(x.element, y.element);
                }
                if self.size(a) == self.size(b) {
                    // Both repeat after this many bytes.
                    until = self.size(x.element).saturating_mul(self.size(y.element));
                }
            }
            (View::Record(x), View::Record(y)) if self.lines_up(&x, &y) => {
                if self.same.replace(mix(x.key(), y.key())) {
                    return None;
                }
                let mut placer = self.side.placer(&x);
                let mut position = 0;
                while position < x.len() {
                    let start = self.side.place(&mut placer, x.field(position)).offset.bytes();
                    if let Some(offset) = self.first_difference(x.field(position), y.field(position)) {
                        return Some(start + offset);
                    }
                    position += 1;
                }
                return None;
            }
            _ => {}
        }

        let mut from = 0;
        while from < until {
            from = match (self.next_run(a, from), self.next_run(b, from)) {
                (None, None) => return None,
                (Some(x), Some(y))
                    if x.offset == y.offset
                        && x.size == y.size
                        && x.class == y.class
                        && self.steps <= SAME_AS_STEPS =>
                {
                    x.offset + x.size * if x.count < y.count { x.count } else { y.count }
                }
                (Some(x), Some(y)) => return Some(if x.offset < y.offset { x.offset } else { y.offset }),
                (Some(only), None) | (None, Some(only)) => return Some(only.offset),
            };
        }
        None
    }

    const fn size(&mut self, node: ShapeNode<'_>) -> u64 {
        self.side.known_extent(node).size.bytes()
    }

    const fn lines_up(&mut self, a: &Members<'_>, b: &Members<'_>) -> bool {
        if a.len() != b.len() || a.is(UNION) || b.is(UNION) {
            return false;
        }
        let mut a_placer = self.side.placer(a);
        let mut b_placer = self.side.placer(b);
        let mut position = 0;
        while position < a.len() {
            let x = self.side.place(&mut a_placer, a.field(position));
            let y = self.side.place(&mut b_placer, b.field(position));
            if x.offset.bytes() != y.offset.bytes() || x.size.bytes() != y.size.bytes() {
                return false;
            }
            position += 1;
        }
        true
    }

    /// The first run in `node` that starts at or after `from`.
    const fn next_run(&mut self, node: ShapeNode<'_>, from: u64) -> Option<Run> {
        let size = self.size(node);
        if from >= size {
            return None;
        }
        self.steps += 1;
        if let Some((each, class)) = self.uniform(node) {
            let offset = from.next_multiple_of(each);
            return if offset < size {
                Some(Run { offset, size: each, count: (size - offset) / each, class })
            } else {
                None
            };
        }
        let class = match node.view() {
            // Nothing is known to be the same as what we cannot see into.
            View::Scalar(_)
            | View::CEnum(_)
            | View::Marker
            | View::Opaque(_)
            | View::Undefined(..)
            | View::Refused(_) => mix(7, self.steps as u64),
            View::Array(array) => {
                let stride = self.size(array.element);
                let mut index = from / stride;
                let mut found = self.next_run(array.element, from % stride);
                if found.is_none() && (index + 1) * stride < size {
                    index += 1;
                    found = self.next_run(array.element, 0);
                }
                let Some(run) = found else { return None };
                return Some(Run { offset: index * stride + run.offset, ..run });
            }
            View::Record(members) if members.is(UNION) && members.len() > 1 => self.union_class(&members),
            View::Record(members) => {
                let mut placer = self.side.placer(&members);
                let mut position = 0;
                while position < members.len() {
                    self.steps += 1;
                    let start = self.side.place(&mut placer, members.field(position)).offset.bytes();
                    if let Some(run) = self.next_run(members.field(position), from.saturating_sub(start)) {
                        return Some(Run { offset: start + run.offset, ..run });
                    }
                    position += 1;
                }
                return None;
            }
        };
        if from == 0 { Some(Run { offset: 0, size, count: 1, class }) } else { None }
    }

    /// The size and class of the scalar, if `node` is nothing but one kind of them end to end.
    const fn uniform(&mut self, node: ShapeNode<'_>) -> Option<(u64, u64)> {
        let rules = self.side.who.rules;
        let members = match node.view() {
            View::Scalar(leaf) => return Some((self.size(node), rules.kind(leaf.scalar) as u64)),
            View::CEnum(values) => {
                return Some((self.size(node), rules.kind(rules.enum_tag(&values)) as u64));
            }
            View::Array(array) => return self.uniform(array.element),
            View::Record(members) if !members.is(UNION) => members,
            _ => return None,
        };
        let slot = (members.key() % Seen::BUCKETS as u64) as usize;
        if self.uniform[slot].0 != members.key() {
            let mut common = None;
            let mut filled = 0;
            let mut position = 0;
            while position < members.len() {
                let size = self.size(members.field(position));
                match (common, if size > 0 { self.uniform(members.field(position)) } else { common }) {
                    (None, Some(own)) => (common, filled) = (Some(own), size),
                    (Some(earlier), Some(own)) if earlier.0 == own.0 && earlier.1 == own.1 => filled += size,
                    _ => {}
                }
                position += 1;
            }
            self.uniform[slot] = (members.key(), if filled == self.size(node) { common } else { None });
        }
        self.uniform[slot].1
    }

    /// A hash of each member's scalars, whatever the members' order and grouping.
    const fn union_class(&mut self, members: &Members<'_>) -> u64 {
        let mut class = 8u64;
        let mut position = 0;
        let mut counted = Seen::NOTHING;
        while position < members.len() {
            let mut hash = 0;
            let mut end = 0;
            let mut last = (0, 0);
            while self.steps <= SAME_AS_STEPS
                && let Some(run) = self.next_run(members.field(position), end)
            {
                if run.offset != end || last.0 != run.size || last.1 != run.class {
                    hash = mix(mix(mix(mix(hash, end), run.offset), run.size), run.class);
                }
                end = run.offset + run.size * run.count;
                last = (run.size, run.class);
                self.steps += 1;
            }
            if end > 0 && !counted.replace(mix(hash, end)) {
                class = class.wrapping_add(mix(hash, end));
            }
            position += 1;
        }
        class
    }

    /// Says what is at `offset`, and gives its site.
    const fn describe(
        &mut self,
        node: ShapeNode<'_>,
        path: &Path<'_>,
        offset: u64,
        out: &mut Message,
    ) -> Site {
        let size = self.size(node);
        let what = match node.view() {
            _ if offset >= size => "has ended",
            View::Array(array) => {
                let stride = self.size(array.element);
                return self.describe(array.element, path, offset % stride, out);
            }
            View::Record(members) if members.is(UNION) && members.len() > 1 => {
                "is a union, which must have the same members"
            }
            View::Record(members) => {
                let mut placer = self.side.placer(&members);
                let mut position = 0;
                while position < members.len() {
                    let placement = self.side.place(&mut placer, members.field(position));
                    if placement.offset.bytes() <= offset
                        && offset < placement.offset.bytes() + placement.size.bytes()
                    {
                        let field = Path::Field(path, &members, position);
                        return self.describe(
                            members.field(position),
                            &field,
                            offset - placement.offset.bytes(),
                            out,
                        );
                    }
                    position += 1;
                }
                "has padding there"
            }
            View::Scalar(leaf) => {
                out.say("\n  `{}` is {}", &[Arg::Path(path), Arg::Text(leaf.scalar.name())]);
                return path.site();
            }
            View::CEnum(..) => "is a `repr(C)` enum",
            View::Marker | View::Opaque(_) | View::Undefined(..) | View::Refused(_) => {
                "is `opaque`, so its scalars are unknown"
            }
        };
        out.say("\n  `{}` {}", &[Arg::Path(path), Arg::Text(what)]);
        path.site()
    }
}
