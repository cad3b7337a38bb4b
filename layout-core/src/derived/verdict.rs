//! Judges a shape, and turns a fault into a compile error at the right field.
//!
//! A shape keeps only the site of its fault, so that evaluating it never fails, and the types that
//! hold it stay quiet. The generated code then calls [`at`] once for each site, under that site's
//! span; the faulty one works the message out again and panics with it.

use super::facts::{BUILD_C, DOUBTFUL, PADDED, PENDING, REPORTED, UNDEFINED};
use super::message::Message;
use super::shape::Kind;
use super::{Claim, Shape, Targets, checks};

const IS_UNCHECKED: bool = cfg!(target_layout_unchecked);

pub(super) const fn judge(shape: &mut Shape) {
    if IS_UNCHECKED || shape.flags & REPORTED != 0 || is_proven(shape) {
        return;
    }
    match checks::run(shape, &mut { Message::EMPTY }) {
        Ok(learnt) => {
            shape.proofs.identical |= learnt.proofs.identical;
            shape.proofs.compatible |= learnt.proofs.compatible;
            shape.flags &= !(PENDING | learnt.cleared_flags);
        }
        Err(fault) => {
            shape.fault = fault.site;
            shape.flags |= REPORTED;
        }
    }
}

/// Whether the shape's proofs settle everything, as they do for most types.
const fn is_proven(shape: &Shape) -> bool {
    let Kind::Record(record) = &shape.kind else { return false };
    if shape.flags & (UNDEFINED | PENDING) != 0 || shape.proofs.identical & BUILD_C == 0 {
        return false;
    }
    let proven = if shape.flags & DOUBTFUL == 0 { shape.proofs.compatible } else { 0 };
    let mut claims = record.claims;
    while let [claim, rest @ ..] = claims {
        match claim {
            Claim::Same(Targets::Table(rules, _)) if *rules & !proven == 0 => {}
            Claim::NoPadding(Targets::Build) if shape.flags & PADDED == 0 => {}
            Claim::NoPadding(Targets::Table(rules, _))
                if *rules & !proven == 0 && shape.flags & PADDED == 0 => {}
            _ => return false,
        }
        claims = rest;
    }
    true
}

/// A shape, and how many sites remain before its fault; negative if none is ahead.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a>(&'a Shape, i64);

/// Starts on a shape's sites, after skipping this many.
pub const fn first(shape: &Shape, skipped: u32) -> Cursor<'_> {
    Cursor(shape, shape.fault as i64 - 1 - skipped as i64)
}

/// Passes one site.
///
/// # Panics
/// If the fault is there. That is how the build fails.
#[track_caller]
pub const fn at(cursor: Cursor<'_>) -> Cursor<'_> {
    if cursor.1 == 0 {
        let mut message = Message::EMPTY;
        let mut shape = *cursor.0;
        shape.flags &= !REPORTED;
        let _ = checks::run(&shape, &mut message);
        panic!("{}", message.as_str());
    }
    Cursor(cursor.0, cursor.1 - 1)
}
