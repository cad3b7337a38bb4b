//! Checks a shape in rustc's constant evaluator, and turns a fault into an error at the right field.
//!
//! A shape keeps only the site of its fault, so that evaluating it never fails, and the types that
//! hold it stay quiet. The generated code then calls [`at`] once for each site, under that site's
//! span; the faulty one works the message out again and panics with it.

use layout_core::record::Extent;
use layout_core::{Align, Size};

use super::encoding::record;
use super::message::Message;
use super::node::{ShapeNode, View};
use super::shape::{HAS_SLOTS, NEVER_ZERO, PENDING, REPORTED, ShapeKind, UNDEFINED, VARIES};
use super::side::Who;
use super::{Claim, Shape, Site, Slot, WrittenAs, checks};

const IS_UNCHECKED: bool = cfg!(target_layout_unchecked);

/// The shape of a type that the macro could not resolve alone, checked against rustc's numbers, the
/// C ABI and its claims. `real` is the size, the alignment and each offset that rustc tells; an
/// alignment of 0 is that of a type with no size.
pub const fn described(
    shape: Shape,
    is_generic: bool,
    real: &'static [usize],
    claims: &'static [Claim<'static>],
) -> Shape {
    let ShapeKind::Described(mut described) = shape.kind else { return shape };
    described.is_generic = is_generic;
    described.real = real;
    described.claims = claims;
    let mut shape = Shape { kind: ShapeKind::Described(described), ..shape };
    if let Some(align) = Align::from_bytes(real[1] as u64) {
        shape.extent = Extent::new(Size::from_bytes(real[0] as u64), align);
    }
    let node = ShapeNode::new(&shape, WrittenAs::Literal, Who::REAL.on);
    let mut flags = 0;
    if shape.flags & (UNDEFINED | REPORTED) == 0
        && shape.depth <= crate::limits::DERIVE_NESTING
        && let View::Record(members) = node.view()
    {
        if checks::confirm_record(&members, None).is_err() {
            flags |= UNDEFINED;
        }
        let mut slots = described.slots;
        while let [Slot(field, _), rest @ ..] = slots
            && members.is(record::TRANSPARENT)
        {
            flags |= field.flags & NEVER_ZERO;
            slots = rest;
        }
    }
    shape.flags |= flags;
    if is_generic {
        shape.flags |= if claims.is_empty() { 0 } else { PENDING };
        return shape;
    }
    checked(shape)
}

/// Checks claims made of a type away from its definition.
pub const fn asserted(subject: Slot, name: &'static str, claims: &'static [Claim<'static>]) -> Shape {
    let varies = if matches!(subject.1, WrittenAs::Literal | WrittenAs::Unknown(_)) { 0 } else { VARIES };
    let flags = subject.0.flags | HAS_SLOTS | varies;
    checked(Shape { kind: ShapeKind::Asserted(subject, name, claims), fault: None, flags, ..*subject.0 })
}

const fn checked(mut shape: Shape) -> Shape {
    if IS_UNCHECKED || shape.flags & REPORTED != 0 {
        return shape;
    }
    match checks::check_shape(&shape, &mut { Message::EMPTY }) {
        Ok(()) => shape.flags &= !PENDING,
        Err(fault) => (shape.fault, shape.flags) = (Some(fault.site), shape.flags | REPORTED),
    }
    shape
}

/// A faulty shape, and how many sites remain before its fault; negative once it is passed.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a>(&'a Shape, i64);

impl Cursor<'_> {
    pub const fn skip(self, sites: u32) -> Self {
        Self(self.0, self.1 - sites as i64)
    }
}

/// The first site of a shape, if it has a fault. Its sites are its name, then its fields or, away
/// from its definition, the entries of `offsets(…)`.
pub const fn faulty(shape: &Shape) -> Option<Cursor<'_>> {
    let position = match (shape.fault, &shape.kind) {
        (None, _) => return None,
        (Some(Site::Entry(entry)), ShapeKind::Asserted(..)) => Some(entry as usize),
        (Some(Site::Field(name)), ShapeKind::Described(_)) => {
            match ShapeNode::new(shape, WrittenAs::Literal, Who::REAL.on).view() {
                View::Record(members) => members.position_of(name, 0),
                _ => None,
            }
        }
        _ => None,
    };
    Some(Cursor(shape, if let Some(position) = position { position as i64 + 1 } else { 0 }))
}

/// Passes one site.
///
/// # Panics
/// If the fault is there. That is how the build fails.
#[track_caller]
pub const fn at(cursor: Cursor<'_>) -> Cursor<'_> {
    if cursor.1 == 0 {
        let mut message = Message::EMPTY;
        let _ = checks::check_shape(cursor.0, &mut message);
        panic!("{}", message.as_str());
    }
    cursor.skip(1)
}

/// Raises a fault that the macro found, unless the type that is its cause has raised its own.
///
/// # Panics
/// With `message`. That is how the build fails.
#[track_caller]
pub const fn unless_reported(cause: &Shape, message: &str) {
    if cause.flags & REPORTED == 0 && !IS_UNCHECKED {
        panic!("{}", message);
    }
}
