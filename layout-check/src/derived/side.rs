//! Feeds shapes to the record builder, under one compiler's rules for one target.

use super::facts::BUILD_C;
use super::node::{Array, Members, Node, Seen, View};
use super::shape::Kind;
use super::{Length, encoding, this_build};
use layout_core::record::{Extent, Placement, RecordBuilder};
use layout_core::rules::Rules;
use layout_core::scalar::Scalar;
use layout_core::{Bits, Endian, Target, size_expr};

/// Whose layout is meant.
#[derive(Clone, Copy, Debug)]
pub(super) struct Who<'a> {
    pub(super) rules: &'a Rules,
    /// Its bit in a set of proofs; 0 if it has none.
    pub(super) bit: u64,
    /// The triple or the datalayout; `None` for the target being built.
    pub(super) target: Option<&'a str>,
    pub(super) is_c: bool,
    pub(super) endian: Endian,
}

impl<'a> Who<'a> {
    /// rustc in this build, whose numbers are the real ones.
    pub(super) const REAL: Self =
        Self { rules: &this_build::RUSTC, bit: 0, target: None, is_c: false, endian: this_build::ENDIAN };
    pub(super) const BUILD_C: Self = Self { rules: &this_build::C, bit: BUILD_C, is_c: true, ..Self::REAL };

    pub(super) const fn on(target: &Target, is_c: bool) -> Self {
        let row = if is_c { target.rule_rows().1 } else { target.rule_rows().0 };
        Self {
            rules: &Target::all_rules()[row as usize],
            bit: 1 << row,
            target: Some(target.triple()),
            is_c,
            endian: target.endian(),
        }
    }

    pub(super) const fn is_real(&self) -> bool {
        self.target.is_none() && !self.is_c
    }
}

/// Why a type has no size on a target.
#[derive(Clone, Copy, Debug)]
pub(super) enum NoExtent {
    TooLarge,
    /// An array's length overflows, or divides by zero.
    BadLength,
}

/// A `Who`, and the records that it has laid out.
pub(super) struct Side<'a> {
    pub(super) who: Who<'a>,
    done: [(u64, Extent); Seen::SLOTS],
}

impl<'a> Side<'a> {
    pub(super) const fn new(who: Who<'a>) -> Self {
        Self { who, done: [(0, Extent::MARKER); Seen::SLOTS] }
    }

    /// Whether this record's offsets and sizes are known to be the real ones.
    pub(super) const fn is_as_built(&self, members: &Members<'_>) -> bool {
        self.who.is_real() || members.shape.proofs.compatible() & self.who.bit != 0
    }

    pub(super) const fn extent(&mut self, node: Node<'_>) -> Result<Extent, NoExtent> {
        if self.who.is_real() {
            return Ok(node.shape.extent);
        }
        let rules = self.who.rules;
        let extent = match node.view() {
            View::Scalar(leaf) if leaf.is_atomic => Ok(rules.atomic(leaf.scalar)),
            View::Scalar(leaf) => Ok(rules.scalar(leaf.scalar)),
            View::CEnum(values) => Ok(rules.scalar(rules.enum_tag(values))),
            View::Marker | View::Opaque | View::Undefined(_) => Ok(node.shape.extent),
            View::Array(array) => {
                const_try!(self.extent(array.element)).array(const_try!(self.len(&array)), &rules.records)
            }
            View::Record(members) => {
                if members.shape.proofs.identical() & self.who.bit != 0 {
                    return Ok(members.shape.extent);
                }
                let key = members.key();
                let slot = (key % Seen::SLOTS as u64) as usize;
                if self.done[slot].0 == key {
                    return Ok(self.done[slot].1);
                }
                let mut builder = self.builder(&members);
                let mut position = 0;
                while position < members.len() {
                    builder.push(&const_try!(self.extent(members.field(position))));
                    position += 1;
                }
                let extent = builder.finish();
                if let Ok(extent) = extent {
                    self.done[slot] = (key, extent);
                }
                extent
            }
        };
        match extent {
            Ok(extent) => Ok(extent),
            Err(_) => Err(NoExtent::TooLarge),
        }
    }

    /// The extent of a part of a type whose own extent is known to exist.
    pub(super) const fn known_extent(&mut self, node: Node<'_>) -> Extent {
        match self.extent(node) {
            Ok(extent) => extent,
            Err(_) => Extent::MARKER,
        }
    }

    pub(super) const fn builder(&self, members: &Members<'_>) -> RecordBuilder<'a> {
        RecordBuilder::new(&self.who.rules.records, members.repr())
    }

    /// Places a record's next field.
    pub(super) const fn place(&mut self, builder: &mut RecordBuilder<'_>, field: Node<'_>) -> Placement {
        builder.push(&self.known_extent(field))
    }

    /// Places a record's fields up to this one.
    pub(super) const fn placement(&mut self, members: &Members<'_>, position: usize) -> Placement {
        let (mut builder, mut earlier) = (self.builder(members), 0);
        while earlier < position {
            self.place(&mut builder, members.field(earlier));
            earlier += 1;
        }
        self.place(&mut builder, members.field(position))
    }

    pub(super) const fn known_len(&mut self, array: &Array<'_>) -> u64 {
        match self.len(array) {
            Ok(len) => len,
            Err(_) => 0,
        }
    }

    const fn len(&mut self, array: &Array<'_>) -> Result<u64, NoExtent> {
        match array.length {
            // What cannot be evaluated is refused on every other target, and in this build is
            // what rustc made of it.
            Some(length) if self.who.target.is_some() => self.evaluate(length, array),
            _ => Ok(array.len),
        }
    }

    const fn evaluate(&mut self, length: &Length, array: &Array<'_>) -> Result<u64, NoExtent> {
        Ok(match *length {
            Length::Value(value) => value,
            Length::SizeOf(shape, hint) => {
                const_try!(self.extent(Node::operand(array, shape, hint))).size.bytes()
            }
            Length::AlignOf(shape, hint) => {
                const_try!(self.extent(Node::operand(array, shape, hint))).align.bytes()
            }
            Length::Binary(operator, left, right) => {
                let (left, right) =
                    (const_try!(self.evaluate(left, array)), const_try!(self.evaluate(right, array)));
                let width = Bits::new(self.who.rules.scalar(Scalar::Usize).size.bytes() * 8);
                match size_expr::apply(operator, left as u128, right as u128, width) {
                    Ok(value) => value as u64,
                    Err(_) => return Err(NoExtent::BadLength),
                }
            }
            Length::Unknown(_) => array.len,
        })
    }
}

/// Whether a record is an enum without fields, whose one member is its tag.
pub(super) const fn is_plain_enum(members: &Members<'_>) -> bool {
    members.is(encoding::ENUM)
        && matches!(members.record.fields, [tag] if !matches!(tag.kind, Kind::Record(_)))
}
