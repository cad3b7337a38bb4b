//! Finds the first place where a type's layout differs between two compilers or targets.

use super::{explain, measure};
use crate::derived::message::{Arg, Checked, Message};
use crate::derived::node::{Members, Path, Seen, ShapeNode, View};
use crate::derived::shape::mix;
use crate::derived::side::{Side, Who};
use layout_core::text;

/// How alike two layouts must be. Offsets and sizes always count.
#[derive(Clone, Copy)]
pub(super) enum Goal {
    /// This build's and another target's.
    Same,
    /// The same, with alignment and byte order.
    Exact,
    /// rustc's and C's on one target, with alignment.
    Abi,
}

/// What differs, with its value on each side.
#[derive(Clone, Copy)]
pub(super) enum Difference {
    Offset(u64, u64),
    Size(u64, u64),
    Align(u64, u64),
}

pub(super) struct Comparison<'a> {
    pub(super) goal: Goal,
    pub(super) left: Side<'a>,
    pub(super) right: Side<'a>,
    pub(super) out: &'a mut Message,
    seen: Seen,
}

pub(super) const fn compare(
    goal: Goal,
    path: &Path<'_>,
    left: ShapeNode<'_>,
    left_who: Who<'_>,
    right: ShapeNode<'_>,
    right_who: Who<'_>,
    out: &mut Message,
) -> Checked {
    let mut comparison =
        Comparison { goal, left: Side::new(left_who), right: Side::new(right_who), out, seen: Seen::NOTHING };
    let a = const_try!(measure(&mut comparison.left, left, path, comparison.out));
    // On its own, a type with no bytes is an opaque handle: C never sees its inside.
    if a.size.bytes() == 0 && right_who.is_c {
        return Ok(());
    }
    let b = const_try!(measure(&mut comparison.right, right, path, comparison.out));
    const_try!(comparison.parts(left, right, path));
    if a.size.bytes() != b.size.bytes() {
        return comparison.explain(Difference::Size(a.size.bytes(), b.size.bytes()), path, left, right);
    }
    if !matches!(goal, Goal::Same) && a.align.bytes() != b.align.bytes() {
        return comparison.explain(Difference::Align(a.align.bytes(), b.align.bytes()), path, left, right);
    }
    if matches!(goal, Goal::Exact) && left_who.endian as u8 != right_who.endian as u8 {
        let here = Arg::Text(left_who.endian.name());
        let there = Arg::Text(right_who.endian.name());
        return comparison.out.fail(
            path,
            "`{}` is {}-endian {} but {}-endian {}\nhelp: remove `exact` if your code converts the byte order",
            &[Arg::Path(path), here, Arg::Where(&left_who), there, Arg::Where(&right_who)],
        );
    }
    Ok(())
}

impl Comparison<'_> {
    /// Compares what is inside two types. Their own sizes are the caller's business.
    const fn parts(&mut self, left: ShapeNode<'_>, right: ShapeNode<'_>, path: &Path<'_>) -> Checked {
        let (a, b) = match (left.view(), right.view()) {
            (View::Array(a), View::Array(b)) => {
                let path = Path::Element(path);
                const_try!(self.parts(a.element, b.element, &path));
                let a_size = self.left.known_extent(a.element).size.bytes();
                let b_size = self.right.known_extent(b.element).size.bytes();
                if a_size != b_size {
                    return self.explain(Difference::Size(a_size, b_size), &path, a.element, b.element);
                }
                return Ok(());
            }
            (View::Record(a), View::Record(b)) => (a, b),
            // `cfg` may have put a number in the place of a record, whose inside then goes unmatched.
            (View::Record(a), _) if a.len() == 1 => return self.parts(a.field(0), right, path),
            (_, View::Record(b)) if b.len() == 1 => return self.parts(left, b.field(0), path),
            (View::Record(_) | View::Array(_), _) | (_, View::Record(_) | View::Array(_)) => {
                let size = self.left.known_extent(left).size.bytes();
                if size == 0 || size != self.right.known_extent(right).size.bytes() {
                    return Ok(());
                }
                let here = self.left.who;
                let there = self.right.who;
                return self.out.fail(
                    path,
                    "`{}` is made of other parts {} than {}\n{}",
                    &[Arg::Path(path), Arg::Where(&there), Arg::Where(&here), Arg::Text(explain::USE_EXPECT)],
                );
            }
            _ => return Ok(()),
        };
        if self.seen.replace(mix(a.key(), b.key())) {
            return Ok(());
        }
        if a.id() != b.id() {
            const_try!(self.have_same_fields(&a, &b, path));
        }

        let mut a_placer = self.left.placer(&a);
        let mut b_placer = self.right.placer(&b);
        let mut position = 0;
        while position < a.len() {
            let left = a.field(position);
            let right = b.field(position);
            let field = Path::Field(path, &a, position);
            let x = self.left.place(&mut a_placer, left);
            let y = self.right.place(&mut b_placer, right);
            position += 1;
            if x.offset.bytes() != y.offset.bytes() {
                return self.explain_field(
                    Difference::Offset(x.offset.bytes(), y.offset.bytes()),
                    &field,
                    &b,
                );
            }
            // An empty array before other fields only aligns them: its elements do not exist.
            if x.size.bytes() > 0 || y.size.bytes() > 0 || position == a.len() {
                const_try!(self.parts(left, right, &field));
            }
            if x.size.bytes() != y.size.bytes() {
                return self.explain_field(Difference::Size(x.size.bytes(), y.size.bytes()), &field, &b);
            }
        }
        Ok(())
    }

    /// `cfg` can give a type other fields on another target.
    const fn have_same_fields(&mut self, a: &Members<'_>, b: &Members<'_>, path: &Path<'_>) -> Checked {
        let mut position = 0;
        while position < a.len()
            && position < b.len()
            && text::equal(a.field_name(position), b.field_name(position))
        {
            position += 1;
        }
        if position == a.len() && position == b.len() {
            return Ok(());
        }
        let is_left_only =
            position == b.len() || (position < a.len() && b.position_of(a.field_name(position), 0).is_none());
        let (members, has, lacks) = if is_left_only {
            (a, self.left.who, self.right.who)
        } else {
            (b, self.right.who, self.left.who)
        };
        let field = Path::Field(path, members, position);
        self.out.fail(
            if is_left_only { &field } else { path },
            "`{}` is field {} {} but not {}\n{}",
            &[
                Arg::Path(&field),
                Arg::Number(position as u64),
                Arg::Where(&has),
                Arg::Where(&lacks),
                Arg::Text(explain::USE_EXPECT),
            ],
        )
    }
}
