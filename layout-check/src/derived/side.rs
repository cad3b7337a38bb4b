//! Feeds shapes to the record builder, under one compiler's rules for one target.

use layout_core::record::{Extent, Placement, RecordBuilder, TooLarge};
use layout_core::rules::Rules;
use layout_core::scalar::Scalar;
use layout_core::{Bits, Endian, Target, size_expr};

use super::encoding::On;
use super::node::{Array, Members, Seen, ShapeNode, View};
use super::{LaidOut, Length, this_build};

/// Whose layout is meant.
#[derive(Clone, Copy, Debug)]
pub(super) struct Who<'a> {
    pub(super) rules: &'a Rules,
    /// Which definitions it sees.
    pub(super) on: On<'a>,
    /// The triple or the datalayout; `None` for the target being built.
    pub(super) target: Option<&'a str>,
    /// How messages name the target being built, if they do.
    pub(super) build_triple: Option<&'a str>,
    pub(super) is_c: bool,
    pub(super) endian: Endian,
    /// The records whose numbers are given.
    pub(super) laid_out: &'a [LaidOut<'a>],
}

impl<'a> Who<'a> {
    /// rustc in the build that this crate is part of.
    pub(super) const REAL: Self = Self {
        rules: &this_build::RUSTC,
        on: On::ThisBuild,
        target: None,
        build_triple: this_build::TRIPLE,
        is_c: false,
        endian: this_build::ENDIAN,
        laid_out: &[],
    };

    /// For the target at `index` in the table.
    pub(super) const fn on(index: usize, is_c: bool) -> Self {
        let target = &Target::all()[index];
        Self {
            rules: if is_c { target.c_rules() } else { target.rustc_rules() },
            on: On::Target(index),
            target: Some(target.triple()),
            is_c,
            endian: target.endian(),
            ..Self::REAL
        }
    }

    pub(super) const fn under(text: &'a str, rules: &'a Rules, endian: Endian) -> Self {
        Self { rules, on: On::Datalayout(rules, endian), target: Some(text), endian, ..Self::REAL }
    }

    const fn given(&self, members: &Members<'_>) -> Option<&'a LaidOut<'a>> {
        let mut rest = self.laid_out;
        while !rest.is_empty() {
            let (before, [middle, after @ ..]) = rest.split_at(rest.len() / 2) else { break };
            if middle.id == members.id() {
                return Some(middle);
            }
            rest = if middle.id < members.id() { after } else { before };
        }
        None
    }
}

/// Places one record's fields in turn.
#[derive(Clone)]
pub(super) struct Placer<'a> {
    builder: RecordBuilder<'a>,
    given: Option<&'a LaidOut<'a>>,
    placed: usize,
}

impl Placer<'_> {
    pub(super) const fn finish(&self) -> Result<Extent, TooLarge> {
        match self.given {
            Some(given) => Ok(given.extent),
            None => self.builder.finish(),
        }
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
    done: [(u64, Extent); Seen::BUCKETS],
}

impl<'a> Side<'a> {
    pub(super) const fn new(who: Who<'a>) -> Self {
        Self { who, done: const { [(0, Extent::MARKER); Seen::BUCKETS] } }
    }

    pub(super) const fn extent(&mut self, node: ShapeNode<'_>) -> Result<Extent, NoExtent> {
        let rules = self.who.rules;
        let extent = match node.view() {
            View::Scalar(leaf) if leaf.is_atomic => Ok(rules.atomic(leaf.scalar)),
            View::Scalar(leaf) => Ok(rules.scalar(leaf.scalar)),
            View::CEnum(values) => Ok(rules.scalar(rules.enum_tag(&values))),
            View::Marker | View::Refused(_) => Ok(Extent::MARKER),
            View::Opaque(extent) | View::Undefined(_, extent) => Ok(extent),
            View::Array(array) => {
                const_try!(self.extent(array.element)).array(const_try!(self.len(&array)), &rules.records)
            }
            View::Record(members) => {
                let key = members.key();
                let slot = (key % Seen::BUCKETS as u64) as usize;
                if self.done[slot].0 == key {
                    return Ok(self.done[slot].1);
                }
                let mut placer = self.placer(&members);
                let mut position = 0;
                while position < members.len() {
                    placer.builder.push(&const_try!(self.extent(members.field(position))));
                    position += 1;
                }
                let extent = placer.finish();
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
    pub(super) const fn known_extent(&mut self, node: ShapeNode<'_>) -> Extent {
        match self.extent(node) {
            Ok(extent) => extent,
            Err(_) => Extent::MARKER,
        }
    }

    pub(super) const fn placer(&self, members: &Members<'_>) -> Placer<'a> {
        let builder = RecordBuilder::new(&self.who.rules.records, members.repr());
        Placer { builder, given: self.who.given(members), placed: 0 }
    }

    /// Places a record's next field.
    pub(super) const fn place(&mut self, placer: &mut Placer<'_>, field: ShapeNode<'_>) -> Placement {
        placer.placed += 1;
        match placer.given {
            Some(given) => given.fields[placer.placed - 1],
            None => placer.builder.push(&self.known_extent(field)),
        }
    }

    /// Places a record's fields up to this one.
    pub(super) const fn placement(&mut self, members: &Members<'_>, position: usize) -> Placement {
        let mut placer = self.placer(members);
        let mut earlier = 0;
        while earlier < position {
            self.place(&mut placer, members.field(earlier));
            earlier += 1;
        }
        self.place(&mut placer, members.field(position))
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
            Length::Value(value) | Length::Parameter(_, value) => value,
            Length::SizeOf(operand) => {
                const_try!(self.extent(ShapeNode::operand(array, operand))).size.bytes()
            }
            Length::AlignOf(operand) => {
                const_try!(self.extent(ShapeNode::operand(array, operand))).align.bytes()
            }
            Length::Binary(operator, left, right) => {
                let left = const_try!(self.evaluate(left, array));
                let right = const_try!(self.evaluate(right, array));
                let width = Bits::new(self.who.rules.scalar(Scalar::Usize).size.bytes() * 8);
                match size_expr::apply(operator, left as u128, right as u128, width) {
                    Ok(value) => value as u64,
                    Err(_) => return Err(NoExtent::BadLength),
                }
            }
            Length::Unknown(..) => array.len,
        })
    }
}
