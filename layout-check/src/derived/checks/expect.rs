//! `expect(size = …, align = …, offsets(…))`.

use super::explain::single_table;
use super::measure;
use crate::derived::Offset;
use crate::derived::encoding::record::{ENUM, UNION};
use crate::derived::message::{Arg, Checked, Fault, Message, Site};
use crate::derived::node::{Members, Path, ShapeNode, View};
use crate::derived::side::{Side, Who};

const HELP: &str = "\nhelp: compare each field's type with the C definition; if they agree, correct `expect`";

pub(super) const fn check(
    node: ShapeNode<'_>,
    path: &Path<'_>,
    who: Who<'_>,
    size: Option<u64>,
    align: Option<u64>,
    offsets: &[Offset<'_>],
    out: &mut Message,
) -> Checked {
    let side = &mut Side::new(who);
    let extent = const_try!(measure(side, node, path, out));
    let members = match node.view() {
        View::Record(members) if !members.is(ENUM) => Some(members),
        _ => None,
    };
    const_try!(check_offsets(members.as_ref(), path, side, offsets, out));

    let (template, actual, expected) = match (size, align) {
        (Some(size), _) if size != extent.size.bytes() => {
            ("`{}` is {} {}, but `expect` says {}\n", Arg::Bytes(extent.size.bytes()), size)
        }
        (_, Some(align)) if align != extent.align.bytes() => {
            ("`{}` is {}-aligned {}, but `expect` says {}\n", Arg::Number(extent.align.bytes()), align)
        }
        _ => return Ok(()),
    };
    out.say(template, &[Arg::Path(path), actual, Arg::Where(&who), Arg::Number(expected)]);
    if let Some(members) = &members {
        single_table(out, side, members, None);
        // With every offset right, only the last field can have changed the size.
        if members.len() > 0 && offsets.len() == members.len() && !members.is(UNION) {
            let last = members.len() - 1;
            let name = Arg::Text(members.field_name(last));
            let written = Arg::Text(members.written_type(last));
            let size = Arg::Bytes(side.placement(members, last).size.bytes());
            out.say(
                "\nnote: every offset is right, and the last field, `{}: {}`, is {} long",
                &[name, written, size],
            );
        }
    }
    out.fail(path, HELP, &[])
}

/// Offsets that are listed in field order take one pass.
const fn check_offsets(
    members: Option<&Members<'_>>,
    path: &Path<'_>,
    side: &mut Side<'_>,
    mut offsets: &[Offset<'_>],
    out: &mut Message,
) -> Checked {
    let mut placed = None;
    let mut last_right = None;
    while let [Offset(name, expected, entry), rest @ ..] = offsets {
        let expected = *expected;
        let start = if let Some(last) = last_right { last } else { 0 };
        offsets = rest;
        let Some((members, position)) = find_field(members, name, start, path, &side.who, out) else {
            return Err(Fault::at(if *entry == Offset::AT_FIELD {
                path.site()
            } else {
                Site::Entry(*entry)
            }));
        };
        let (mut placer, mut next) = match placed {
            Some((placer, next)) if next <= position => (placer, next),
            _ => (side.placer(members), 0),
        };
        let mut actual = 0;
        while next <= position {
            actual = side.place(&mut placer, members.field(next)).offset.bytes();
            next += 1;
        }
        placed = Some((placer, next));
        if actual != expected {
            let wrong = WrongOffset { position, last_right, actual, expected };
            let cause = report(members, path, side, wrong, out);
            let site = if *entry == Offset::AT_FIELD {
                Path::Field(path, members, position).site()
            } else {
                Site::Entry(*entry)
            };
            return Err(Fault { site, cause: Site::Field(members.field_name(cause)) });
        }
        last_right = Some(position);
    }
    Ok(())
}

const fn find_field<'a>(
    members: Option<&'a Members<'a>>,
    name: &str,
    start: usize,
    path: &Path<'_>,
    who: &Who<'_>,
    out: &mut Message,
) -> Option<(&'a Members<'a>, usize)> {
    if let Some(members) = members
        && let Some(position) = members.position_of(name, start)
    {
        return Some((members, position));
    }
    out.say("`{}` has no field `{}` {}", &[Arg::Path(path), Arg::Text(name), Arg::Where(who)]);
    let mut position = 0;
    while let Some(members) = members
        && position < members.len()
    {
        out.say(
            if position == 0 { "\nhelp: its fields are `{}`" } else { ", `{}`" },
            &[Arg::Text(members.field_name(position))],
        );
        position += 1;
    }
    None
}

struct WrongOffset {
    /// The field's position among its record's.
    position: usize,
    /// That of the last field whose offset was as expected.
    last_right: Option<usize>,
    actual: u64,
    expected: u64,
}

/// A wrong offset is as often the fault of the field before, so the message names that too.
/// Gives the position of the likelier cause.
const fn report(
    members: &Members<'_>,
    path: &Path<'_>,
    side: &mut Side<'_>,
    wrong: WrongOffset,
    out: &mut Message,
) -> usize {
    let WrongOffset { position, last_right, actual, expected } = wrong;
    let field = Path::Field(path, members, position);
    let who = side.who;
    out.say(
        "`{}` is at offset {} {}, but `expect` says {}\n",
        &[Arg::Path(&field), Arg::Number(actual), Arg::Where(&who), Arg::Number(expected)],
    );
    single_table(out, side, members, Some(position));

    let align = side.known_extent(members.field(position)).align.bytes();
    let previous = if position > 0 { Some(side.placement(members, position - 1)) } else { None };
    let mut cause = position;
    match previous {
        Some(previous) if previous.offset.bytes() + previous.size.bytes() > expected || expected > actual => {
            cause -= 1;
            let is_placed_right = matches!(last_right, Some(right) if right + 1 == position);
            out.say(
                if is_placed_right {
                    "\ncause: `{}: {}` is where `expect` says, but is {} long"
                } else {
                    "\ncause: it follows `{}: {}`, which is {} long"
                },
                &[
                    Arg::Text(members.field_name(position - 1)),
                    Arg::Text(members.written_type(position - 1)),
                    Arg::Bytes(previous.size.bytes()),
                ],
            );
        }
        Some(_) => out.say(
            "\ncause: `{}` is {}-aligned there",
            &[Arg::Text(members.written_type(position)), Arg::Number(align)],
        ),
        None => out.text("\ncause: it is the first field"),
    }
    out.text(HELP);
    cause
}
