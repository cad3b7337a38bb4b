//! Finds what cannot be checked, and says what would make it checkable.

use crate::derived::encoding::{CONDITIONAL, GENERIC, TRANSPARENT};
use crate::derived::facts::{DOUBTFUL, Flags, UNDEFINED, UNNAMED};
use crate::derived::message::{Arg, Checked, Message};
use crate::derived::node::{Array, Leaf, Members, Node, Path, Seen, View};
use crate::derived::shape::Undefined;
use crate::derived::side::{Side, Who};
use crate::derived::{Hint, Length};
use layout_core::scalar::Storage;
use layout_core::text;

/// What a type must be known for.
#[derive(Clone, Copy)]
pub(in crate::derived) enum Scrutiny<'a> {
    Build,
    Triple(&'a str),
    Datalayout(&'a str),
}

pub(in crate::derived) const fn refuse(
    node: Node<'_>,
    path: &Path<'_>,
    scrutiny: Scrutiny<'_>,
    out: &mut Message,
) -> Checked {
    let (target, flags) = match scrutiny {
        Scrutiny::Build => (None, UNDEFINED),
        Scrutiny::Triple(target) | Scrutiny::Datalayout(target) => {
            (Some(target), UNDEFINED | DOUBTFUL | UNNAMED)
        }
    };
    let is_datalayout = matches!(scrutiny, Scrutiny::Datalayout(_));
    Search { target, flags, is_datalayout, seen: Seen::NOTHING, out }.visit(node, path)
}

struct Search<'a> {
    target: Option<&'a str>,
    /// A record with none of these has nothing to find, unless the target is a datalayout.
    flags: Flags,
    is_datalayout: bool,
    seen: Seen,
    out: &'a mut Message,
}

impl Search<'_> {
    const fn visit(&mut self, node: Node<'_>, path: &Path<'_>) -> Checked {
        if let (Hint::Conditional(name), Some(_), 0) =
            (node.bound().hint, self.target, node.shape.flags & (UNNAMED | UNDEFINED))
        {
            return self.cannot_check(
                path,
                "`cfg` makes `{}` an alias to a number on some targets, and a derive sees only what this build selected\n\
                 help: put it in a module under `#[target_layout::module]`, which reads `cfg` for each target",
                &[Arg::Text(name)],
            );
        }
        match node.view() {
            View::Undefined(why) => self.undefined(why, node, path),
            View::Array(array) => {
                if let Some(length) = array.length {
                    const_try!(self.length(length, &array, path));
                }
                self.visit(array.element, path)
            }
            View::Record(members) => {
                if (members.shape.flags & self.flags == 0 && !self.is_datalayout && members.arguments.is_empty()) || self.seen.replace(members.key()) {
                    return Ok(());
                }
                const_try!(self.definition(&members, path));
                let mut position = 0;
                while position < members.len() {
                    const_try!(self.visit(members.field(position), &Path::Field(path, &members, position)));
                    position += 1;
                }
                if members.shape.flags & UNDEFINED != 0 { self.engine_disagrees(&members, path) } else { Ok(()) }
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
            View::Opaque => self.cannot_check(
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

    const fn definition(&mut self, members: &Members<'_>, path: &Path<'_>) -> Checked {
        if self.target.is_none() {
            return Ok(());
        }
        if members.is(CONDITIONAL) {
            // The macro keeps the attribute after the last field's type.
            let attribute = Arg::Text(members.field_name(members.len()));
            return self.cannot_check(
                path,
                "the definition of `{}` depends on `{}`, and a derive sees only what this build selected\n\
                 help: put it in a module under `#[target_layout::module]`, which reads `cfg` for each target; \
                 or add `#[layout(assume_portable)]` if the condition is the same on all of them",
                &[Arg::Text(members.name()), attribute],
            );
        }
        let mut arguments = members.arguments;
        while let [argument, rest @ ..] = arguments {
            if let Hint::Varying(written) = argument {
                return self.cannot_check(
                    path,
                    "the const argument `{}` depends on the target, and a derive sees only its value in this build\n\
                     help: write a number, or use `#[target_layout::module]`",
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
            Length::SizeOf(shape, hint) | Length::AlignOf(shape, hint) => {
                self.visit(Node::operand(array, shape, hint), path)
            }
            Length::Binary(_, left, right) => {
                const_try!(self.length(left, array, path));
                self.length(right, array, path)
            }
            Length::Unknown(written) => self.cannot_check(
                path,
                "the array length `{}` depends on the target in a way that a derive cannot evaluate\n\
                 help: write it with `size_of`, `align_of`, `BITS`, constants and arithmetic alone",
                &[Arg::Text(written)],
            ),
        }
    }

    const fn alias(&mut self, hinted: &str, path: &Path<'_>) -> Checked {
        let Some((members, position)) = path.field() else {
            return self.cannot_check(
                path,
                "it is an alias, which may stand for another number there\nhelp: name the number itself",
                &[],
            );
        };
        let name = alias_name(hinted, members, position);
        if members.is(GENERIC)
            && hinted.is_empty()
            && !matches!(members.field(position).hint, Hint::Unknown(_))
        {
            return self.cannot_check(
                path,
                "a type argument of `{}` reaches it through an alias or a default, which may stand for another number there\n\
                 help: write `{}<…>` out with its numbers where it is used, or say what the alias is with `#[layout(aliases(…))]`",
                &[Arg::Text(members.name()), Arg::Text(members.name())],
            );
        }
        // An argument of a generic type was written further out.
        let (mut members, mut outer) = (members, path);
        while members.is(GENERIC)
            && !hinted.is_empty()
            && let Path::Field(parent, ..) | Path::Element(parent) = outer
        {
            outer = parent;
            if let Some((holder, _)) = outer.field() {
                members = holder;
            }
        }
        let fault = self.cannot_check(
            path,
            "`{}` is an alias, which may stand for another number there, and a derive sees only what it is in this build\n\
             help: say on `{}` what its aliases stand for, writing `c_long`, `c_ulong` or `usize` where that is what they mean:\n\
             \x20   #[layout(aliases(",
            &[Arg::Text(name), Arg::Text(members.name())],
        );
        self.list_aliases(members, name);
        self.out.text("))]");
        fault
    }

    /// Writes `Name = type` for each alias among a record's fields, starting from `first`.
    const fn list_aliases(&mut self, members: &Members<'_>, first: &str) {
        let (mut position, mut is_first) = (0, true);
        let mut listed = Seen::NOTHING;
        while position < members.len() {
            let mut node = members.field(position);
            let mut written_arrays = leading_brackets(members.written_type(position));
            while written_arrays > 0
                && let View::Array(array) = node.view()
            {
                (node, written_arrays) = (array.element, written_arrays - 1);
            }
            let (mut leaf, mut lengths) = (node, 0);
            while let View::Array(array) = leaf.view() {
                (leaf, lengths) = (array.element, lengths + 1);
            }
            if let View::Scalar(Leaf { alias: Some(hinted), .. }) = leaf.view() {
                let name = alias_name(hinted, members, position);
                if !listed.replace(text::hash(name)) {
                    self.out.say(if is_first { "{} = " } else { ", {} = " }, &[Arg::Text(name)]);
                    self.write_type(node);
                    is_first = false;
                }
            }
            position += 1;
        }
        if is_first {
            self.out.say("{} = …", &[Arg::Text(first)]);
        }
    }

    const fn write_type(&mut self, node: Node<'_>) {
        match node.view() {
            View::Array(array) => {
                self.out.text("[");
                self.write_type(array.element);
                self.out.say("; {}]", &[Arg::Number(array.len)]);
            }
            View::Scalar(leaf) if !leaf.is_atomic => self.out.text(leaf.scalar.name()),
            _ => self.out.text("…"),
        }
    }

    const fn undefined(&mut self, why: Undefined, node: Node<'_>, path: &Path<'_>) -> Checked {
        let (subject, written) = (Arg::Path(path), Arg::Text(written_type(path)));
        match why {
            Undefined::NotDerived => self.out.fail(
                path,
                "`{}` has no defined layout: `{}` does not implement `TargetLayout`\n\
                 help: derive it there; or, for a foreign type that is laid out as in C, \
                 mark the field `#[layout(as = …)]` or `#[layout(opaque)]`",
                &[subject, written],
            ),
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
            Undefined::WrongStandIn(stand_in) => {
                let (real, claimed) = (&node.shape.extent, &stand_in.extent);
                self.out.fail(
                    path,
                    "`{}` is {} and {}-aligned {}, but `as` or `aliases` gives it a type that is {} and {}-aligned\n\
                     help: name the type that `{}` stands for",
                    &[subject, Arg::Bytes(real.size.bytes()), Arg::Number(real.align.bytes()), Arg::Where(&Who::REAL), Arg::Bytes(claimed.size.bytes()), Arg::Number(claimed.align.bytes()), written],
                )
            }
        }
    }

    /// Every field is fine, so the record is flagged because rustc did not lay it out as we did.
    const fn engine_disagrees(&mut self, members: &Members<'_>, path: &Path<'_>) -> Checked {
        const HELP: &str = "\nhelp: either another macro changed the type after the derive read it, or this is a bug in target-layout";
        let mut side = Side::new(Who::REAL);
        let (mut builder, mut position) = (side.builder(members), 0);
        while position < members.len() {
            let ours = side.place(&mut builder, members.field(position));
            if position < members.record.offsets.len() && (ours.size.bytes() > 0 || !members.is(TRANSPARENT))
            {
                let (real, field) =
                    (members.record.offsets[position] as u64, Path::Field(path, members, position));
                if real != ours.offset.bytes() {
                    let args = [
                        Arg::Path(&field),
                        Arg::Number(real),
                        Arg::Where(&Who::REAL),
                        Arg::Number(ours.offset.bytes()),
                        Arg::Text(HELP),
                    ];
                    return self.out.fail(
                        &field,
                        "rustc put `{}` at offset {} {}, but the C ABI puts it at {}{}",
                        &args,
                    );
                }
            }
            position += 1;
        }
        let (real, ours) = (
            &members.shape.extent,
            if let Ok(extent) = builder.finish() { extent } else { layout_core::record::Extent::MARKER },
        );
        self.out.fail(
            path,
            "rustc made `{}` {} and {}-aligned {}, but the C ABI makes it {} and {}-aligned{}",
            &[
                Arg::Path(path),
                Arg::Bytes(real.size.bytes()),
                Arg::Number(real.align.bytes()),
                Arg::Where(&Who::REAL),
                Arg::Bytes(ours.size.bytes()),
                Arg::Number(ours.align.bytes()),
                Arg::Text(HELP),
            ],
        )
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

/// The name in the hint, or else the last segment of the path in `[[a::b::Name; 2]; 3]`.
const fn alias_name<'a>(hinted: &'a str, members: &Members<'_>, position: usize) -> &'a str {
    if !hinted.is_empty() {
        return hinted;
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
