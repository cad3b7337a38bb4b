//! Words a difference: the numbers, a table of both layouts, the cause and a fix.

use super::difference::{Comparison, Difference, Goal};
use crate::derived::encoding::record::PLAIN_ENUM;
use crate::derived::message::{Arg, Checked, Message};
use crate::derived::node::{Members, Path, Seen, ShapeNode, View};
use crate::derived::side::{Side, Who};
use layout_core::record::{Extent, Placement};
use layout_core::scalar::{ScalarKind, Storage};

pub(super) const USE_EXPECT: &str = "help: if the layout is meant to differ by target, replace `target` with `expect(target = \"…\", size = …)`";

/// How many fields a table shows on each side of the faulty one.
const CONTEXT_ROWS: usize = 6;

impl Comparison<'_> {
    /// For a difference in the field at `path`; `right` is its record on the right side.
    pub(super) const fn explain_field(
        &mut self,
        difference: Difference,
        path: &Path<'_>,
        right: &Members<'_>,
    ) -> Checked {
        let Some((left, position)) = path.field() else { return Ok(()) };
        let a = left.field(position);
        let b = right.field(position);
        let is_nested_record = matches!((difference, a.view()), (Difference::Size(..), View::Record(_)));
        if left.is(PLAIN_ENUM) || is_nested_record {
            return self.explain(difference, path, a, b);
        }
        self.headline(difference, path);
        self.table(left, right, Some(position));
        self.cause(difference, path, a, b)
    }

    /// For a difference in the size or alignment of a whole type.
    pub(super) const fn explain(
        &mut self,
        difference: Difference,
        path: &Path<'_>,
        left: ShapeNode<'_>,
        right: ShapeNode<'_>,
    ) -> Checked {
        self.headline(difference, path);
        if let (View::Record(a), View::Record(b)) = (left.view(), right.view())
            && a.len() > 0
            && a.len() == b.len()
            && !a.is(PLAIN_ENUM)
        {
            self.table(&a, &b, None);
        }
        self.cause(difference, path, left, right)
    }

    const fn headline(&mut self, difference: Difference, path: &Path<'_>) {
        let (template, a, b) = match difference {
            Difference::Offset(a, b) => ("`{}` is at offset {} {} but at {} {}\n", Arg::Number(a), b),
            Difference::Size(a, b) => ("`{}` is {} {} but {} {}\n", Arg::Bytes(a), b),
            Difference::Align(a, b) => ("`{}` is {}-aligned {} but {}-aligned {}\n", Arg::Number(a), b),
        };
        let left =
            if matches!(self.goal, Goal::Abi) { Arg::Text("in Rust") } else { Arg::Where(&self.left.who) };
        self.out.say(template, &[Arg::Path(path), a, left, Arg::Number(b), Arg::Where(&self.right.who)]);
    }

    const fn table(&mut self, left: &Members<'_>, right: &Members<'_>, marked: Option<usize>) {
        let heading =
            if matches!(self.goal, Goal::Abi) { Arg::Text("Rust") } else { Arg::Heading(&self.left.who) };
        let right_who = self.right.who;
        let mut table = Table::start(self.out, left, marked, &[heading, Arg::Heading(&right_who)]);
        let mut a = self.left.placer(left);
        let mut b = self.right.placer(right);
        let mut position = 0;
        while position < left.len() {
            let placements = [
                self.left.place(&mut a, left.field(position)),
                self.right.place(&mut b, right.field(position)),
            ];
            table.field(position, &placements);
            position += 1;
        }
        if let (Ok(a), Ok(b)) = (a.finish(), b.finish()) {
            table.finish(&[a, b]);
        }
    }

    const fn cause(
        &mut self,
        difference: Difference,
        path: &Path<'_>,
        left: ShapeNode<'_>,
        right: ShapeNode<'_>,
    ) -> Checked {
        let (here, there) =
            if matches!(self.goal, Goal::Abi) { ("in Rust", "in C") } else { ("here", "there") };
        let here = Arg::Text(here);
        let there = Arg::Text(there);
        let culprit = self.culprit(left, right, matches!(difference, Difference::Size(..)));
        let name = Arg::Text(culprit.name);
        self.out.text("\ncause: ");
        match culprit.cause {
            Cause::Size(a, b) => {
                self.out.say("{} is {} {} and {} {}", &[name, Arg::Bytes(a), here, Arg::Number(b), there])
            }
            Cause::Align(a, b) => self.out.say(
                "{} is {}-aligned {} and {}-aligned {}",
                &[name, Arg::Number(a), here, Arg::Number(b), there],
            ),
            Cause::Len(a, b) => self.out.say(
                "the array has {} elements {} and {} {}",
                &[Arg::Number(a), here, Arg::Number(b), there],
            ),
            Cause::Empty => {
                self.out.say("MSVC gives {} bytes of its own, though it has no members with any", &[name])
            }
            Cause::LeadingDouble => {
                self.out.text("AIX rounds a struct that starts with a double up to a multiple of 8 bytes")
            }
            Cause::AlignBeatsPack => {
                self.out.say("MSVC keeps the alignment of {} inside a packed struct", &[name])
            }
            Cause::Number(own) => {
                self.out.say("`cfg` makes it {} {} and {} {}", &[Arg::Text(own), here, name, there])
            }
            Cause::Definition => self.out.text("`cfg` gives it another definition there"),
        }
        self.out.text("\n");

        let field = match path.field() {
            Some((members, position)) => Arg::Text(members.field_name(position)),
            None => Arg::Path(path),
        };
        let (template, args): (&str, &[Arg<'_>]) = match (culprit.cause, difference) {
            (Cause::Empty, _) => (
                "help: if it is only a marker, use `PhantomData`; if C has it, give it a byte on both sides",
                &[],
            ),
            (Cause::AlignBeatsPack, _) => {
                ("help: remove `packed` or `align`, and write the padding out", &[])
            }
            (Cause::Definition | Cause::Number(_), _) => (USE_EXPECT, &[]),
            _ if culprit.is_enum => ("help: give the enum an integer `repr`, and use that integer in C", &[]),
            _ if culprit.follows_target && !matches!(self.goal, Goal::Abi) => (
                "help: use a fixed-width integer if the bytes are shared between these targets\n{}",
                &[Arg::Text(USE_EXPECT)],
            ),
            (Cause::Size(..) | Cause::Len(..), _) => {
                ("help: use a fixed-width type of the size that C has", &[])
            }
            (_, Difference::Offset(a, b)) => {
                self.out
                    .say("help: add {} of explicit padding before `{}`", &[Arg::Bytes(a.abs_diff(b)), field]);
                match path.field() {
                    Some((members, _)) => return note_floats(members, path, self.out),
                    None => ("", &[]),
                }
            }
            (_, Difference::Size(a, b)) => {
                let args = [Arg::Bytes(a.abs_diff(b)), Arg::Path(path)];
                self.out.say("help: add {} of explicit padding after the last field of `{}`", &args);
                match left.view() {
                    View::Record(members) => return note_floats(&members, path, self.out),
                    _ => ("", &[]),
                }
            }
            (_, Difference::Align(a, b)) => {
                ("help: add `#[repr(align({}))]`", &[Arg::Number(if a > b { a } else { b })])
            }
        };
        self.out.fail(path, template, args)
    }

    /// Follows a difference in size, or else in alignment, down to the type that brings it.
    const fn culprit(&mut self, left: ShapeNode<'_>, right: ShapeNode<'_>, by_size: bool) -> Culprit {
        let a = self.left.known_extent(left);
        let b = self.right.known_extent(right);
        let cause = Cause::Align(a.align.bytes(), b.align.bytes());
        let plain = Culprit { name: "it", cause, follows_target: false, is_enum: false };
        match (left.view(), right.view()) {
            (View::Scalar(own), View::Scalar(leaf)) => {
                let follows_target = matches!(
                    leaf.scalar.storage(),
                    Storage::Pointer | Storage::CInt | Storage::CLong | Storage::CDouble
                );
                let cause = if own.scalar as u8 != leaf.scalar as u8 {
                    Cause::Number(own.scalar.name())
                } else if a.size.bytes() != b.size.bytes() {
                    Cause::Size(a.size.bytes(), b.size.bytes())
                } else {
                    cause
                };
                Culprit { name: leaf.scalar.name(), cause, follows_target, ..plain }
            }
            (View::CEnum(..), _) => Culprit {
                name: "a `repr(C)` enum with these values",
                cause: Cause::Size(a.size.bytes(), b.size.bytes()),
                is_enum: true,
                ..plain
            }
            .or_align(a, b),
            (View::Array(x), View::Array(y)) => match (self.left.known_len(&x), self.right.known_len(&y)) {
                (a, b) if by_size && a != b => {
                    Culprit { cause: Cause::Len(a, b), follows_target: true, ..plain }
                }
                _ => self.culprit(x.element, y.element, by_size),
            },
            (View::Record(x), View::Record(y)) if x.len() == y.len() => {
                let named = Culprit { name: x.name(), ..plain };
                if a.size.bytes() == 0 && b.size.bytes() > 0 && self.right.who.rules.records.empty_size > 0 {
                    return Culprit { cause: Cause::Empty, ..named };
                }
                let strictest =
                    if a.align.bytes() > b.align.bytes() { a.align.bytes() } else { b.align.bytes() };
                let mut position = 0;
                while position < x.len() && a.align.bytes() != b.align.bytes() {
                    let left = x.field(position);
                    let right = y.field(position);
                    let p = self.left.known_extent(left).align.bytes();
                    let q = self.right.known_extent(right).align.bytes();
                    if p != q && (p >= strictest || q >= strictest) {
                        return self.culprit(left, right, false);
                    }
                    position += 1;
                }
                if b.leading_align.bytes() > b.align.bytes() {
                    return Culprit { cause: Cause::LeadingDouble, ..named };
                }
                if x.repr().pack.is_some() && self.right.who.rules.records.align_beats_pack {
                    Culprit { name: "a field", cause: Cause::AlignBeatsPack, ..plain }
                } else {
                    Culprit { cause: Cause::Definition, ..named }
                }
            }
            _ => Culprit { cause: Cause::Definition, ..plain },
        }
        .or_quirk(a, b)
    }
}

/// Ends a message that advises padding for this record, and fails at `path`.
pub(super) const fn note_floats(members: &Members<'_>, path: &Path<'_>, out: &mut Message) -> Checked {
    const NOTE: &str = "\nnote: padding is a field, so it can change the registers in which a struct of floats \
                        is passed by value; add it in C too, or pass a pointer";
    out.fail(path, if has_float(members, &mut { Seen::NOTHING }) { NOTE } else { "" }, &[])
}

const fn has_float(members: &Members<'_>, seen: &mut Seen) -> bool {
    let mut position = if seen.replace(members.key()) { members.len() } else { 0 };
    while position < members.len() {
        let mut view = members.field(position).view();
        while let View::Array(array) = view {
            view = array.element.view();
        }
        match view {
            View::Scalar(leaf) if matches!(leaf.scalar.kind(true), ScalarKind::Float) => return true,
            View::Record(inner) if has_float(&inner, seen) => return true,
            _ => position += 1,
        }
    }
    false
}

#[derive(Clone, Copy)]
struct Culprit {
    name: &'static str,
    cause: Cause,
    /// It is a pointer, `c_long` or the like, which is meant to change with the target.
    follows_target: bool,
    is_enum: bool,
}

#[derive(Clone, Copy)]
enum Cause {
    Size(u64, u64),
    Align(u64, u64),
    Len(u64, u64),
    /// It is this other number on the left.
    Number(&'static str),
    Empty,
    LeadingDouble,
    AlignBeatsPack,
    Definition,
}

impl Culprit {
    const fn or_align(mut self, a: Extent, b: Extent) -> Self {
        if a.size.bytes() == b.size.bytes() {
            self.cause = Cause::Align(a.align.bytes(), b.align.bytes());
        }
        self
    }

    /// A field that moves though its own alignment does not was moved by its record's `repr`.
    const fn or_quirk(mut self, a: Extent, b: Extent) -> Self {
        if a.size.bytes() == b.size.bytes()
            && a.align.bytes() == b.align.bytes()
            && matches!(self.cause, Cause::Align(..) | Cause::Definition)
        {
            self.cause = if b.required_align.bytes() > 1 || b.explicitly_aligned {
                Cause::AlignBeatsPack
            } else {
                Cause::Definition
            };
        }
        self
    }
}

/// Writes a record's layout under one compiler, with a field marked.
pub(super) const fn single_table(
    out: &mut Message,
    side: &mut Side<'_>,
    members: &Members<'_>,
    marked: Option<usize>,
) {
    let who: Who<'_> = side.who;
    let mut table = Table::start(out, members, marked, &[Arg::Heading(&who)]);
    let mut placer = side.placer(members);
    let mut position = 0;
    while position < members.len() {
        table.field(position, &[side.place(&mut placer, members.field(position))]);
        position += 1;
    }
    if let Ok(extent) = placer.finish() {
        table.finish(&[extent]);
    }
}

struct Table<'a> {
    out: &'a mut Message,
    members: &'a Members<'a>,
    marked: Option<usize>,
    /// The positions of the fields to show.
    shown: (usize, usize),
    first_column: usize,
}

impl<'a> Table<'a> {
    const COLUMN_WIDTH: usize = 13;

    const fn start(
        out: &'a mut Message,
        members: &'a Members<'a>,
        marked: Option<usize>,
        headings: &[Arg<'_>],
    ) -> Self {
        let centre =
            if let Some(position) = marked { position } else { members.len().saturating_sub(CONTEXT_ROWS) };
        let shown = (centre.saturating_sub(CONTEXT_ROWS), centre + CONTEXT_ROWS);
        let mut widest = "field".len();
        let mut position = shown.0;
        while position <= shown.1 && position < members.len() {
            let width = layout_core::text::char_count(members.field_name(position).as_bytes());
            widest = if width > widest { width } else { widest };
            position += 1;
        }
        let table = Self { out, members, marked, shown, first_column: widest + 6 };
        table.out.text("\n  field");
        let mut column = 0;
        while column < headings.len() {
            table.out.tab(table.first_column + column * Self::COLUMN_WIDTH);
            table.out.say("{}", &[headings[column]]);
            column += 1;
        }
        table
    }

    const fn field(&mut self, position: usize, placements: &[Placement]) {
        if position + 1 == self.shown.0 || position == self.shown.1 + 1 {
            self.out.text("\n  …");
        }
        if position < self.shown.0 || position > self.shown.1 {
            return;
        }
        self.out.text(if matches!(self.marked, Some(marked) if marked == position) {
            "\n> "
        } else {
            "\n  "
        });
        self.out.text(self.members.field_name(position));
        let mut column = 0;
        while column < placements.len() {
            let Placement { offset, size } = placements[column];
            self.out.tab(self.first_column + column * Self::COLUMN_WIDTH);
            self.out
                .say("{}..{}", &[Arg::Number(offset.bytes()), Arg::Number(offset.bytes() + size.bytes())]);
            column += 1;
        }
    }

    const fn finish(&mut self, extents: &[Extent]) {
        let mut row = 0;
        while row < 2 {
            self.out.text(if row == 0 { "\n  size" } else { "\n  align" });
            let mut column = 0;
            while column < extents.len() {
                self.out.tab(self.first_column + column * Self::COLUMN_WIDTH);
                self.out.say(
                    "{}",
                    &[Arg::Number(if row == 0 {
                        extents[column].size.bytes()
                    } else {
                        extents[column].align.bytes()
                    })],
                );
                column += 1;
            }
            row += 1;
        }
        self.out.text("\n");
    }
}
