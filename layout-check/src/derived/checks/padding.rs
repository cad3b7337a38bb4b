//! `no_padding`.

use layout_core::record::Extent;

use super::explain::{note_floats, single_table};
use super::measure;
use crate::derived::encoding::record::{ENUM, UNION};
use crate::derived::message::{Arg, Checked, Fault, Message};
use crate::derived::node::{Path, Seen, ShapeNode, View};
use crate::derived::side::{Side, Who};

/// Gives the extent of a type that has no padding.
pub(super) const fn check(
    node: ShapeNode<'_>,
    path: &Path<'_>,
    who: Who<'_>,
    out: &mut Message,
) -> Result<Extent, Fault> {
    let mut side = Side::new(who);
    let extent = const_try!(measure(&mut side, node, path, out));
    const_try!(search(node, path, &mut side, &mut { Seen::NOTHING }, out));
    Ok(extent)
}

const fn search(
    node: ShapeNode<'_>,
    path: &Path<'_>,
    side: &mut Side<'_>,
    seen: &mut Seen,
    out: &mut Message,
) -> Checked {
    let who = side.who;
    let members = match node.view() {
        View::Array(array) if side.known_len(&array) > 0 => {
            return search(array.element, &Path::Element(path), side, seen, out);
        }
        View::Opaque(extent) if extent.size.bytes() > 1 => {
            return out.fail(
                path,
                "`{}` is `opaque`, so it may hide padding\nhelp: derive `TargetLayout` for its type, or describe it with `#[layout(as = …)]`",
                &[Arg::Path(path)],
            );
        }
        View::Record(members) => members,
        _ => return Ok(()),
    };
    if seen.replace(members.key()) {
        return Ok(());
    }

    let size = side.known_extent(node).size.bytes();
    let mut placer = side.placer(&members);
    let mut position = 0;
    let mut end = 0;
    while position < members.len() {
        let field = Path::Field(path, &members, position);
        let placement = side.place(&mut placer, members.field(position));
        // An empty member of a union only aligns it, but an enum's empty variant is a real state.
        let is_short = members.is(UNION)
            && placement.size.bytes() < size
            && (placement.size.bytes() > 0 || members.is(ENUM));
        if is_short || placement.offset.bytes() > end {
            let (gap, side_of) = if is_short {
                (size - placement.size.bytes(), "after")
            } else {
                (placement.offset.bytes() - end, "before")
            };
            let gap = Arg::Bytes(gap);
            let side_of = Arg::Text(side_of);
            out.say(
                "`{}` has {} of padding {} it {}\n",
                &[Arg::Path(&field), gap, side_of, Arg::Where(&who)],
            );
            single_table(out, side, &members, Some(position));
            out.say("\nhelp: `no_padding` needs {} of explicit padding there", &[gap]);
            return note_floats(&members, &field, out);
        }
        if placement.size.bytes() > 0 {
            const_try!(search(members.field(position), &field, side, seen, out));
            end = placement.offset.bytes() + placement.size.bytes();
        }
        position += 1;
    }
    if end < size {
        out.say(
            "`{}` ends with {} of padding {}\n",
            &[Arg::Path(path), Arg::Bytes(size - end), Arg::Where(&who)],
        );
        single_table(out, side, &members, None);
        out.say(
            "\nhelp: `no_padding` needs {} of explicit padding after the last field",
            &[Arg::Bytes(size - end)],
        );
        return note_floats(&members, path, out);
    }
    Ok(())
}
