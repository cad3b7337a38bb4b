//! A shape together with what the source says about it: the cursor that every walk moves.

use layout_core::record::{Extent, Repr};
use layout_core::rules::EnumValues;
use layout_core::scalar::{Scalar, ScalarKind};
use layout_core::text;

use super::encoding::{On, record, tag};
use super::shape::{Described, REPORTED, ShapeKind, UNDEFINED, UNNAMED, Undefined, mix};
use super::{Length, Shape, Site, Slot, WrittenAs, this_build};

const NOT_WORKED_OUT: &str = "its definition depends on the target, and was not resolved for this one\n\
                              help: name a triple for it, as in `#[layout(expect(target = \"…\"))]`";

#[derive(Clone, Copy, Debug)]
pub(super) struct ShapeNode<'a> {
    part: Part<'a>,
    pub(super) written_as: WrittenAs,
    /// The record in which the spelling was written.
    scope: Option<&'a Members<'a>>,
    on: On<'a>,
}

#[derive(Clone, Copy, Debug)]
enum Part<'a> {
    Shape(&'a Shape),
    Encoded(&'a Described, usize),
}

/// A node with its wrappers removed, its variant chosen and its spelling applied.
#[derive(Clone, Copy, Debug)]
pub(super) enum View<'a> {
    Scalar(Leaf),
    CEnum(EnumValues),
    Marker,
    Array(Array<'a>),
    Record(Members<'a>),
    /// With its extent in this build.
    Opaque(Extent),
    Undefined(Undefined, Extent),
    /// Nothing is known of it on this target: the cause, and a fix.
    Refused(&'static str),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Leaf {
    pub(super) scalar: Scalar,
    pub(super) is_atomic: bool,
    /// If `scalar` is only what an alias means in this build: its name, where the spelling has it.
    pub(super) alias: Option<&'static str>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Array<'a> {
    pub(super) element: ShapeNode<'a>,
    /// In this build, if there is a `length`.
    pub(super) len: u64,
    pub(super) length: Option<&'static Length>,
}

/// A record's fields, with its generic arguments.
#[derive(Clone, Copy, Debug)]
pub(super) struct Members<'a> {
    pub(super) described: &'a Described,
    node: usize,
    len: usize,
    /// Whether it is the described type itself, and not a part of it.
    pub(super) is_whole: bool,
    pub(super) arguments: Arguments<'a>,
    on: On<'a>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Arguments<'a> {
    pub(super) spellings: &'static [WrittenAs],
    /// Whether a parameter with no spelling is on every target what it is in this build.
    are_literal: bool,
    /// The record in which they were written.
    outer: Option<&'a Members<'a>>,
    id: u64,
}

impl<'a> ShapeNode<'a> {
    pub(super) const fn new(shape: &'a Shape, written_as: WrittenAs, on: On<'a>) -> Self {
        Self { part: Part::Shape(shape), written_as, scope: None, on }
    }

    /// The same type, as another target defines it.
    pub(super) const fn on(self, on: On<'a>) -> Self {
        Self { on, ..self }
    }

    /// A type named in the length of `array`.
    pub(super) const fn operand(array: &Array<'a>, Slot(shape, written_as): Slot) -> Self {
        Self { part: Part::Shape(shape), written_as, ..array.element }
    }

    /// The flags of its shape. A part of a description has none, unless it is a slot.
    pub(super) const fn flags(&self) -> u8 {
        match self.part {
            Part::Shape(shape) => shape.flags,
            Part::Encoded(described, _) if described.slots.is_empty() => 0,
            Part::Encoded(described, node) if described.bytes.0[node] == tag::SLOT => {
                described.slots[described.bytes.word(node + 1)].0.flags
            }
            Part::Encoded(..) => u8::MAX,
        }
    }

    /// A number that two targets share only if they have one variant of its description.
    pub(super) const fn variant(&self, on: On<'_>) -> usize {
        match self.part {
            Part::Shape(Shape { kind: ShapeKind::Described(described), .. }) => {
                match described.bytes.variant(on) {
                    Some(node) => node,
                    None => 0,
                }
            }
            _ => match on {
                On::Target(index) => index,
                _ => 0,
            },
        }
    }

    /// Whether it is a generic type's parameter, or made of one.
    pub(super) const fn is_from_parameter(&self) -> bool {
        let Part::Encoded(described, node) = self.part else { return false };
        if described.bytes.0[node] != tag::SLOT {
            return false;
        }
        let written_as = &described.slots[described.bytes.word(node + 1)].1;
        !matches!(written_as, WrittenAs::Unknown(_) | WrittenAs::Unread(..) | WrittenAs::Scalar(_))
    }

    pub(super) const fn view(mut self) -> View<'a> {
        // The type whose description was just entered, and so may have arguments.
        let mut is_whole = false;
        loop {
            match self.part {
                Part::Encoded(described, node) => {
                    let bytes = described.bytes;
                    return match bytes.0[node] {
                        tag::SCALAR | tag::ATOMIC => {
                            let is_atomic = bytes.0[node] == tag::ATOMIC;
                            View::Scalar(Leaf { scalar: bytes.scalar(node), is_atomic, alias: None })
                        }
                        tag::MARKER => View::Marker,
                        tag::C_ENUM => View::CEnum(bytes.enum_values(node)),
                        tag::ARRAY => {
                            let element =
                                Self { part: Part::Encoded(described, bytes.word(node + 1)), ..self };
                            View::Array(Array { element, len: bytes.long(node + 5), length: None })
                        }
                        tag::RECORD => View::Record(self.members(described, node, is_whole)),
                        tag::SLOT => {
                            let Slot(shape, written_as) = described.slots[bytes.word(node + 1)];
                            self.part = Part::Shape(shape);
                            self.written_as = written_as;
                            continue;
                        }
                        _ => View::Refused(bytes.text(node + 1, 0)),
                    };
                }
                Part::Shape(shape) => match (self.written_as, &shape.kind) {
                    (WrittenAs::Parameter(position), _) => self.bind(position),
                    (WrittenAs::Unread(name, cause), _) => {
                        // A number, and a type with no layout, each have a refusal of their own.
                        let has_refusal = shape.flags & (UNNAMED | UNDEFINED | REPORTED) != 0;
                        if !matches!(self.on, On::ThisBuild) && !has_refusal && !is_named(shape, name) {
                            return View::Refused(cause);
                        }
                        self.written_as = WrittenAs::Unknown(name);
                    }
                    (WrittenAs::Resolved(resolved), _) => {
                        (self.part, self.written_as) = (Part::Shape(resolved), WrittenAs::Literal)
                    }
                    (_, ShapeKind::Wrapper(name, inner)) => {
                        if let WrittenAs::Generic(written, [argument], _) = self.written_as
                            && text::equal(written, name)
                        {
                            self.written_as = *argument;
                        }
                        self.part = Part::Shape(inner);
                    }
                    (_, ShapeKind::Asserted(Slot(shape, written_as), ..)) => {
                        (self.part, self.written_as) = (Part::Shape(shape), *written_as)
                    }
                    (_, ShapeKind::Described(described)) => match described.bytes.variant(self.on) {
                        Some(node) => (self.part, is_whole) = (Part::Encoded(described, node), true),
                        None => return View::Refused(NOT_WORKED_OUT),
                    },
                    (_, ShapeKind::Scalar(scalar)) => return View::Scalar(self.leaf(shape, *scalar, false)),
                    (_, ShapeKind::Atomic(scalar)) => return View::Scalar(self.leaf(shape, *scalar, true)),
                    (_, ShapeKind::CEnum(values)) => return View::CEnum(**values),
                    (_, ShapeKind::Marker) => return View::Marker,
                    (_, ShapeKind::Array(element, len)) => {
                        let (written_as, length) = match self.written_as {
                            WrittenAs::Array(element, length) => (*element, length),
                            WrittenAs::Generic(name, ..) => (WrittenAs::Unknown(name), None),
                            written_as => (written_as, None),
                        };
                        let element = Self { part: Part::Shape(element), written_as, ..self };
                        return View::Array(Array { element, len: *len, length });
                    }
                    (_, ShapeKind::Opaque) => return View::Opaque(shape.extent),
                    (_, ShapeKind::Undefined(why)) => return View::Undefined(*why, shape.extent),
                },
            }
        }
    }

    /// Whether the enclosing record's parameter at this position is given the same on every target.
    pub(super) const fn is_literal_argument(mut self, position: usize) -> bool {
        self.written_as = WrittenAs::Parameter(position);
        while let WrittenAs::Parameter(position) = self.written_as {
            self.bind(position);
        }
        matches!(self.written_as, WrittenAs::Literal)
    }

    /// Replaces a parameter's spelling by its argument's.
    const fn bind(&mut self, position: usize) {
        (self.written_as, self.scope) = match self.scope {
            Some(Members { arguments, .. }) if position < arguments.spellings.len() => {
                (arguments.spellings[position], arguments.outer)
            }
            Some(Members { arguments, .. }) if arguments.are_literal => (WrittenAs::Literal, None),
            _ => (WrittenAs::Unknown(""), None),
        };
    }

    const fn leaf(&self, shape: &Shape, actual: Scalar, is_atomic: bool) -> Leaf {
        let (scalar, alias) = match self.written_as {
            _ if shape.flags & UNNAMED == 0 => (actual, None),
            WrittenAs::Literal => (actual, None),
            WrittenAs::Scalar(written) if can_stand_for(written, actual) => (written, None),
            WrittenAs::Unknown(name) | WrittenAs::Generic(name, ..) => (actual, Some(name)),
            _ => (actual, Some("")),
        };
        Leaf { scalar, is_atomic, alias }
    }

    const fn members(&self, described: &'a Described, node: usize, is_whole: bool) -> Members<'a> {
        let arguments = Arguments { spellings: &[], are_literal: false, outer: None, id: 0 };
        let len = described.bytes.word(node + record::COUNT);
        let mut members = Members { described, node, len, is_whole, arguments, on: self.on };
        members.arguments = match (self.written_as, self.scope) {
            _ if !described.is_generic => return members,
            (_, Some(holder)) if !is_whole => holder.arguments,
            // Under another name, the arguments may be an alias's, and in any order.
            (WrittenAs::Generic(name, spellings, id), outer) if text::equal(name, members.name()) => {
                let outer_id = if let Some(outer) = outer { outer.arguments.id } else { 0 };
                Arguments { spellings, outer, id: mix(id, outer_id), ..arguments }
            }
            (WrittenAs::Literal, _) => Arguments { are_literal: true, id: 1, ..arguments },
            _ => arguments,
        };
        members
    }
}

/// Whether a shape is that of a derived struct, union or enum with fields that has this name.
const fn is_named(shape: &Shape, name: &str) -> bool {
    match ShapeNode::new(shape, WrittenAs::Literal, On::ThisBuild).view() {
        View::Record(members) => {
            let (own, _) = text::split_once(members.name(), b'<');
            matches!(shape.kind, ShapeKind::Described(_)) && text::equal(own, name)
        }
        _ => false,
    }
}

/// Whether a type written as `written` can be `actual` in this build.
pub(super) const fn can_stand_for(written: Scalar, actual: Scalar) -> bool {
    let rules = &this_build::RUSTC;
    rules.storage[written.storage() as usize].size.bytes()
        == rules.storage[actual.storage() as usize].size.bytes()
        && matches!(written.kind(true), ScalarKind::Float) == matches!(actual.kind(true), ScalarKind::Float)
}

impl<'a> Members<'a> {
    pub(super) const fn len(&self) -> usize {
        self.len
    }

    pub(super) const fn field(&'a self, position: usize) -> ShapeNode<'a> {
        let node = self.described.bytes.word(self.node + record::FIELDS + 8 * position);
        ShapeNode {
            part: Part::Encoded(self.described, node),
            written_as: WrittenAs::Literal,
            scope: Some(self),
            on: self.on,
        }
    }

    pub(super) const fn repr(&self) -> Repr {
        self.described.bytes.repr(self.node)
    }

    /// `flag` is one of `encoding::record`'s.
    pub(super) const fn is(&self, flag: u8) -> bool {
        self.described.bytes.0[self.node + record::FLAGS] & flag != 0
    }

    /// Equal only for the same definition.
    pub(super) const fn id(&self) -> u64 {
        self.described.bytes.long(self.node + record::ID)
    }

    /// Equal only for the same definition with the same slots and arguments.
    pub(super) const fn key(&self) -> u64 {
        match self.described.slots_id {
            0 => self.id(),
            slots => mix(mix(self.id(), slots), self.arguments.id),
        }
    }

    pub(super) const fn name(&self) -> &'static str {
        self.described.bytes.text(self.node + record::FIELDS + 8 * self.len, 0)
    }

    pub(super) const fn field_name(&self, position: usize) -> &'static str {
        self.field_text(position, 0)
    }

    pub(super) const fn written_type(&self, position: usize) -> &'static str {
        self.field_text(position, 1)
    }

    const fn field_text(&self, position: usize, which: usize) -> &'static str {
        let bytes = self.described.bytes;
        bytes.text(self.node + bytes.word(self.node + record::FIELDS + 8 * position + 4), which)
    }

    /// Looks from `start` on first, so that names asked for in order take one pass in all.
    pub(super) const fn position_of(&self, name: &str, start: usize) -> Option<usize> {
        let mut tried = 0;
        while tried < self.len {
            let position = (start + tried) % self.len;
            if text::equal(self.field_name(position), name) {
                return Some(position);
            }
            tried += 1;
        }
        None
    }
}

/// The way from a checked type down to one of its parts.
#[derive(Clone, Copy, Debug)]
pub(super) enum Path<'a> {
    /// A type's name, or the way to it from a type that holds it: `Outer::inner.`.
    Root(&'a str),
    Field(&'a Path<'a>, &'a Members<'a>, usize),
    Element(&'a Path<'a>),
}

impl Path<'_> {
    /// Where to report a fault here.
    pub(super) const fn site(&self) -> Site {
        let mut path = self;
        let mut site = Site::Name;
        loop {
            (path, site) = match path {
                Path::Root(_) => return site,
                Path::Field(parent, members, _) if members.is(record::ENUM) => (*parent, Site::Name),
                Path::Field(parent, members, position) => {
                    (*parent, Site::Field(members.field_name(*position)))
                }
                Path::Element(parent) => (*parent, Site::Name),
            };
        }
    }

    /// The nearest field at or above this part.
    pub(super) const fn field(&self) -> Option<(&Members<'_>, usize)> {
        let mut path = self;
        loop {
            match path {
                Path::Root(_) => return None,
                Path::Field(_, members, position) => return Some((members, *position)),
                Path::Element(parent) => path = parent,
            }
        }
    }
}

/// The records that a walk has finished with. It forgets on a collision, which only costs time.
pub(super) struct Seen([u64; Seen::BUCKETS]);

impl Seen {
    pub(super) const BUCKETS: usize = 256;
    pub(super) const NOTHING: Self = Self([0; Self::BUCKETS]);

    /// Adds `key`, and says whether it was there.
    pub(super) const fn replace(&mut self, key: u64) -> bool {
        let slot = &mut self.0[(key % Self::BUCKETS as u64) as usize];
        let was_there = *slot == key;
        *slot = key;
        was_there
    }
}
