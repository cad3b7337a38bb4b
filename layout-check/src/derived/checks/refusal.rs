//! Finds what cannot be checked, and says what would make it checkable.

use layout_core::record::Extent;
use layout_core::scalar::Storage;
use layout_core::text;

use super::confirm_record;
use crate::derived::encoding::On;
use crate::derived::message::{Arg, Checked, Message};
use crate::derived::node::{Array, Leaf, Members, Path, Seen, ShapeNode, View};
use crate::derived::shape::{UNDEFINED, Undefined};
use crate::derived::side::Who;
use crate::derived::{Length, WrittenAs};

/// Fails unless `node` is known for `who`.
pub(in crate::derived) const fn refuse(
    node: ShapeNode<'_>,
    path: &Path<'_>,
    who: Who<'_>,
    out: &mut Message,
) -> Checked {
    let is_datalayout = matches!(who.on, On::Datalayout(..));
    Search { target: who.target, is_datalayout, seen: Seen::NOTHING, out }.visit(node, path)
}

struct Search<'a> {
    target: Option<&'a str>,
    is_datalayout: bool,
    seen: Seen,
    out: &'a mut Message,
}

impl Search<'_> {
    const fn visit(&mut self, node: ShapeNode<'_>, path: &Path<'_>) -> Checked {
        match node.view() {
            View::Undefined(why, real) => self.undefined(why, &real, path),
            View::Refused(cause) => self.cannot_check(path, "{}", &[Arg::Text(cause)]),
            View::Array(array) => {
                if let Some(length) = array.length {
                    const_try!(self.length(length, &array, path));
                }
                self.visit(array.element, path)
            }
            View::Record(members) => {
                if self.seen.replace(members.key()) {
                    return Ok(());
                }
                const_try!(self.arguments(&members, path));
                let mut position = 0;
                while position < members.len() {
                    const_try!(self.visit(members.field(position), &Path::Field(path, &members, position)));
                    position += 1;
                }
                if members.is_whole && node.flags() & UNDEFINED != 0 {
 confirm_record(&members, Some((path, self.out)))
 } else { Ok(()) }
            }
            _ if self.target.is_none() => Ok(()),
            View::Scalar(Leaf { alias: Some(name), .. }) => self.alias(name, path),
            View::Scalar(leaf) if self.is_datalayout && matches!(leaf.scalar.storage(), Storage::CInt | Storage::CLong | Storage::CDouble) => {
                self.cannot_check(path, "a datalayout does not say how wide `{}` is\nhelp: name a triple instead", &[Arg::Text(leaf.scalar.name())])
            }
            View::CEnum(..) if self.is_datalayout => self.cannot_check(
                path,
                "a datalayout does not say how wide a `repr(C)` enum is\nhelp: name a triple instead, or give the enum an integer `repr`",
                &[],
            ),
            View::Opaque(_) => self.cannot_check(
                path,
                "it is `opaque`, so only its size in this build is known\n\
                 help: derive `TargetLayout` for its type, or describe it with `#[layout(as = …)]`",
                &[],
            ),
            View::Scalar(_) | View::CEnum(..) | View::Marker => Ok(()),
        }
    }

    const fn cannot_check(&mut self, path: &Path<'_>, cause: &str, args: &[Arg<'_>]) -> Checked {
        let target = if let Some(target) = self.target { target } else { "this build" };
        self.out.say("`{}` cannot be checked for {}\ncause: ", &[Arg::Path(path), Arg::Text(target)]);
        self.out.fail(path, cause, args)
    }

    const fn arguments(&mut self, members: &Members<'_>, path: &Path<'_>) -> Checked {
        if self.target.is_none() {
            return Ok(());
        }
        let mut arguments = members.arguments.spellings;
        while let [argument, rest @ ..] = arguments {
            if let WrittenAs::Varying(written) = argument {
                return self.cannot_check(
                    path,
                    "the const argument `{}` may depend on the target, and here the derive sees only its value in this build\n\
                     help: write a number",
                    &[Arg::Text(written)],
                );
            }
            arguments = rest;
        }
        Ok(())
    }

    const fn length(&mut self, length: &Length, array: &Array<'_>, path: &Path<'_>) -> Checked {
        match *length {
            _ if self.target.is_none() => Ok(()),
            Length::Value(_) => Ok(()),
            Length::SizeOf(operand) | Length::AlignOf(operand) => {
                self.visit(ShapeNode::operand(array, operand), path)
            }
            Length::Binary(_, left, right) => {
                const_try!(self.length(left, array, path));
                self.length(right, array, path)
            }
            Length::Parameter(position, _) if array.element.is_literal_argument(position) => Ok(()),
            Length::Parameter(..) => self.cannot_check(
                path,
                "its length is a const argument that is known only for this build\n\
                 help: write the type out with a number where it is used, or add `assume_portable` there",
                &[],
            ),
            Length::Unknown(written, cause) => self.cannot_check(
                path,
                "the array length `{}` is known only for this build: {}",
                &[Arg::Text(written), Arg::Text(cause)],
            ),
        }
    }

    const fn alias(&mut self, spelt: &str, path: &Path<'_>) -> Checked {
        let Some((members, position)) = path.field() else {
            return self.cannot_check(
                path,
                "it is an alias, which may stand for another number there\nhelp: name the number itself",
                &[],
            );
        };
        let name = alias_name(spelt, members, position);
        if members.described.is_generic && spelt.is_empty() && members.field(position).is_from_parameter() {
            return self.cannot_check(
                path,
                "a type argument of `{}` reaches it through an alias or a default, which may stand for another number there\n\
                 help: write `{}<…>` out with its numbers where it is used, or say what the alias is with `#[layout(aliases(…))]`",
                &[Arg::Text(members.name()), Arg::Text(members.name())],
            );
        }
        if matches!(name.as_bytes(), [b'<', ..] | [.., b')' | b']' | b'}']) {
            return self.cannot_check(
                path,
                "`{}` may stand for another number there, and the derive cannot see which\n\
                 help: look that up, and say so on the field: `#[layout(as = …)]`",
                &[Arg::Text(name)],
            );
        }
        // An argument of a generic type was written further out.
        let mut members = members;
        let mut outer = path;
        while members.described.is_generic
            && !spelt.is_empty()
            && let Path::Field(parent, ..) | Path::Element(parent) = outer
        {
            outer = parent;
            if let Some((holder, _)) = outer.field() {
                members = holder;
            }
        }
        self.cannot_check(
            path,
            "`{}` is an alias, which may stand for another number there, and the derive cannot see its definition\n\
             help: look up what it is defined as, and say so on `{}`: `#[layout(aliases({} = …))]`",
            &[Arg::Text(name), Arg::Text(members.name()), Arg::Text(name)],
        )
    }

    const fn undefined(&mut self, why: Undefined, real: &Extent, path: &Path<'_>) -> Checked {
        let subject = Arg::Path(path);
        let written = Arg::Text(written_type(path));
        match why {
            Undefined::NotDerived => self.out.fail(
                path,
                "`{}` has no defined layout: `{}` does not implement `TargetLayout`, and the derive cannot see its definition\n\
                 help: derive it there; or, for a foreign type that is laid out as in C, \
                 mark the field `#[layout(as = …)]` or `#[layout(opaque)]`",
                &[subject, written],
            ),
            Undefined::Unread(cause) => self.cannot_check(path, "{}", &[Arg::Text(cause)]),
            Undefined::WidePointer => self.out.fail(
                path,
                "`{}` has no defined layout: `{}` is a wide pointer\nhelp: hold a thin pointer, and the length in a field of its own",
                &[subject, written],
            ),
            Undefined::NoNiche => self.out.fail(
                path,
                "`{}` has no defined layout: `{}` has none unless it holds a reference, a function pointer, \
                 `NonNull`, `Box` or `NonZero`\nhelp: use one of those, or the bare type with a value that means \"none\"",
                &[subject, written],
            ),
            Undefined::TooLarge => self.out.fail(path, "`{}` is too large {}", &[subject, Arg::Where(&Who::REAL)]),
            Undefined::WrongHint(declared_as) => {
                let claimed = &declared_as.extent;
                self.out.fail(
                    path,
                    "`{}` is {} and {}-aligned {}, but `as` or `aliases` gives it a type that is {} and {}-aligned\n\
                     help: name the type that `{}` stands for",
                    &[subject, Arg::Bytes(real.size.bytes()), Arg::Number(real.align.bytes()), Arg::Where(&Who::REAL), Arg::Bytes(claimed.size.bytes()), Arg::Number(claimed.align.bytes()), written],
                )
            }
        }
    }
}

const fn written_type<'a>(path: &Path<'a>) -> &'a str {
    match (path.field(), path) {
        (Some((members, position)), _) => members.written_type(position),
        (None, Path::Root(name)) => name,
        (None, _) => "its type",
    }
}

const fn leading_brackets(written: &str) -> usize {
    let mut count = 0;
    while count < written.len() && written.as_bytes()[count] == b'[' {
        count += 1;
    }
    count
}

/// The name in the spelling, or else the last segment of the path in `[[a::b::Name; 2]; 3]`.
const fn alias_name<'a>(spelt: &'a str, members: &Members<'_>, position: usize) -> &'a str {
    if !spelt.is_empty() {
        return spelt;
    }
    let written = members.written_type(position);
    let mut name = text::split_once(written.split_at(leading_brackets(written)).1, b';').0;
    loop {
        match text::split_once(name, b':').1 {
            rest if rest.is_empty() => return name,
            rest => name = rest,
        }
    }
}
