//! A shape together with what the source says about it: the cursor that every walk moves.

use super::encoding::{self, FIRST_SCALAR, GENERIC, LISTED_HINT, NO_HINT, SEPARATOR};
use super::facts::UNNAMED;
use super::shape::{Kind, Record, Undefined, mix};
use super::{Hint, Length, Shape, this_build, tight};
use layout_core::record::Repr;
use layout_core::rules::EnumValues;
use layout_core::scalar::{Scalar, ScalarKind};
use layout_core::text;

#[derive(Clone, Copy, Debug)]
pub(super) struct Node<'a> {
    pub(super) shape: &'a Shape,
    pub(super) hint: Hint,
    /// The record in which the hint was written.
    pub(super) scope: Option<&'a Members<'a>>,
}

/// A node with its wrappers removed and its hint applied.
#[derive(Clone, Copy, Debug)]
pub(super) enum View<'a> {
    Scalar(Leaf),
    CEnum(&'static EnumValues<'static>),
    Marker,
    Array(Array<'a>),
    Record(Members<'a>),
    Opaque,
    Undefined(Undefined),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Leaf {
    pub(super) scalar: Scalar,
    pub(super) is_atomic: bool,
    /// If `scalar` is only what an alias means in this build: its name, where the hint has it.
    pub(super) alias: Option<&'static str>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Array<'a> {
    pub(super) element: Node<'a>,
    /// In this build.
    pub(super) len: u64,
    pub(super) length: Option<&'static Length>,
}

/// A record's fields, with its generic arguments.
#[derive(Clone, Copy, Debug)]
pub(super) struct Members<'a> {
    pub(super) shape: &'a Shape,
    pub(super) record: &'a Record,
    pub(super) arguments: &'static [Hint],
    /// What a parameter with no argument is.
    unbound: Hint,
    /// The record in which the arguments were written.
    outer: Option<&'a Members<'a>>,
    arguments_id: u64,
}

impl<'a> Node<'a> {
    pub(super) const fn new(shape: &'a Shape, hint: Hint) -> Self {
        Self { shape, hint, scope: None }
    }

    /// A type named in the length of `array`.
    pub(super) const fn operand(array: &Array<'a>, shape: &'static Shape, hint: Hint) -> Self {
        Self { shape, hint, scope: array.element.scope }
    }

    /// With a parameter's hint replaced by its argument's.
    pub(super) const fn bound(mut self) -> Self {
        while let Hint::Parameter(position) = self.hint {
            (self.hint, self.scope) = match self.scope {
                Some(scope) if position < scope.arguments.len() => (scope.arguments[position], scope.outer),
                Some(scope) => (scope.unbound, None),
                None => (Hint::Unknown(""), None),
            };
        }
        self
    }

    pub(super) const fn view(mut self) -> View<'a> {
        loop {
            if matches!(self.hint, Hint::Parameter(_)) {
                self = self.bound();
            }
            match &self.shape.kind {
                Kind::Wrapper(name, inner) => {
                    if let Hint::Generic(written, [argument], _) = self.hint
                        && text::equal(written, name)
                    {
                        self.hint = *argument;
                    }
                    self.shape = inner;
                }
                Kind::Asserted(shape, hint, ..) => (self.shape, self.hint) = (shape, **hint),
                Kind::Scalar(scalar) => return View::Scalar(self.leaf(*scalar, false)),
                Kind::Atomic(scalar) => return View::Scalar(self.leaf(*scalar, true)),
                Kind::CEnum(values) => return View::CEnum(values),
                Kind::Marker => return View::Marker,
                Kind::Array(element, len) => {
                    let (hint, length) = match self.hint {
                        Hint::Array(element, length) => (*element, length),
                        Hint::Generic(name, ..) => (Hint::Unknown(name), None),
                        hint => (hint, None),
                    };
                    return View::Array(Array {
                        element: Self { shape: element, hint, ..self },
                        len: *len,
                        length,
                    });
                }
                Kind::Record(record) => return View::Record(self.members(record)),
                Kind::Opaque => return View::Opaque,
                Kind::Undefined(why) => return View::Undefined(*why),
            }
        }
    }

    const fn leaf(&self, actual: Scalar, is_atomic: bool) -> Leaf {
        let (scalar, alias) = match self.hint {
            _ if self.shape.flags & UNNAMED == 0 => (actual, None),
            Hint::Literal => (actual, None),
            Hint::Scalar(written) if can_stand_for(written, actual) => (written, None),
            Hint::Unknown(name) | Hint::Conditional(name) | Hint::Generic(name, ..) => (actual, Some(name)),
            _ => (actual, Some("")),
        };
        Leaf { scalar, is_atomic, alias }
    }

    const fn members(&self, record: &'a Record) -> Members<'a> {
        let unbound = Hint::Unknown("");
        let mut members =
            Members { shape: self.shape, record, arguments: &[], unbound, outer: None, arguments_id: 0 };
        if record.head & GENERIC == 0 {
            return members;
        }
        match self.hint {
            // Under another name, the arguments may be an alias's, and in any order.
            Hint::Generic(name, arguments, id) if text::equal(name, members.name()) => {
                let outer_id = if let Some(outer) = self.scope { outer.arguments_id } else { 0 };
                (members.arguments, members.outer, members.arguments_id) =
                    (arguments, self.scope, mix(id, outer_id));
            }
            Hint::Literal => (members.unbound, members.arguments_id) = (Hint::Literal, 1),
            _ => {}
        }
        members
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
        self.record.codes.len()
    }

    pub(super) const fn field(&'a self, position: usize) -> Node<'a> {
        let hint = match self.record.codes[position] {
            NO_HINT => Hint::Unknown(""),
            encoding::LITERAL => Hint::Literal,
            LISTED_HINT => self.record.hints[position],
            code => Hint::Scalar(Scalar::ALL[(code - FIRST_SCALAR) as usize]),
        };
        let shape = if self.record.fields.is_empty() {
            tight::field(self.record, position)
        } else {
            self.record.fields[position]
        };
        Node { shape, hint, scope: Some(self) }
    }

    pub(super) const fn repr(&self) -> Repr {
        encoding::decode_repr(self.record.head)
    }

    pub(super) const fn is(&self, head_bit: u64) -> bool {
        self.record.head & head_bit != 0
    }

    /// Equal only for the same record with the same arguments.
    pub(super) const fn key(&self) -> u64 {
        mix(self.shape.id, self.arguments_id)
    }

    pub(super) const fn name(&self) -> &'static str {
        self.column(0)
    }

    pub(super) const fn field_name(&self, position: usize) -> &'static str {
        self.column(1 + 2 * position)
    }

    pub(super) const fn written_type(&self, position: usize) -> &'static str {
        split_c_name(self.column(2 + 2 * position)).0
    }

    /// Each field's name and written type, to be read with [`next_column`].
    pub(super) const fn field_columns(&self) -> &'static str {
        next_column(self.record.text).1
    }

    pub(super) const fn position_of(&self, name: &str) -> Option<usize> {
        let (mut rest, mut position) = (self.field_columns(), 0);
        while position < self.len() {
            let (field, after) = next_column(rest);
            if text::equal(field, name) {
                return Some(position);
            }
            (rest, position) = (next_column(after).1, position + 1);
        }
        None
    }

    const fn column(&self, mut index: usize) -> &'static str {
        let mut split = next_column(self.record.text);
        while index > 0 {
            (split, index) = (next_column(split.1), index - 1);
        }
        split.0
    }
}

pub(super) const fn next_column(text: &str) -> (&str, &str) {
    text::split_once(text, SEPARATOR as u8)
}

/// A field's written type, and its `c_name` or nothing.
pub(super) const fn split_c_name(column: &str) -> (&str, &str) {
    text::split_once(column, encoding::C_NAME_SEPARATOR as u8)
}

/// The way from a checked type down to one of its parts.
#[derive(Clone, Copy, Debug)]
pub(super) enum Path<'a> {
    Root(&'a str),
    Field(&'a Path<'a>, &'a Members<'a>, usize),
    Element(&'a Path<'a>),
}

impl Path<'_> {
    /// Where to report a fault here: 1 for the type's name, then its fields in order.
    pub(super) const fn site(&self) -> u32 {
        let (mut path, mut site) = (self, 1);
        loop {
            (path, site) = match path {
                Path::Root(_) => return site,
                Path::Field(parent, _, position) => (*parent, 2 + *position as u32),
                Path::Element(parent) => (*parent, 1),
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
pub(super) struct Seen([u64; Seen::SLOTS]);

impl Seen {
    pub(super) const SLOTS: usize = 256;
    pub(super) const NOTHING: Self = Self([0; Self::SLOTS]);

    /// Adds `key`, and says whether it was there.
    pub(super) const fn replace(&mut self, key: u64) -> bool {
        let slot = &mut self.0[(key % Self::SLOTS as u64) as usize];
        let was_there = *slot == key;
        *slot = key;
        was_there
    }
}
