//! Judges a shape, and turns a fault into a compile error at the right field.
//!
//! A shape keeps only the site of its fault, so that evaluating it never fails, and the types that
//! hold it stay quiet. The generated code then calls [`at`] once for each site, under that site's
//! span; the faulty one works the message out again and panics with it.

use super::facts::{BUILD_C, DOUBTFUL, Flags, PADDED, PENDING, Proofs, REPORTED, UNDEFINED};
use super::message::Message;
use super::{Claim, Shape, Targets, checks};

const IS_UNCHECKED: bool = cfg!(target_layout_unchecked);

pub(super) const fn judge(shape: &mut Shape) {
    if IS_UNCHECKED || shape.flags & REPORTED != 0 {
        return;
    }
    match checks::run(shape, &mut { Message::EMPTY }) {
        Ok(learnt) => {
            shape.proofs.0 |= learnt.proofs.0;
            shape.flags &= !(PENDING | learnt.cleared_flags);
        }
        Err(fault) => {
            shape.fault = fault.site;
            shape.flags |= REPORTED;
        }
    }
}

/// Whether a record's proofs settle everything, as they do for most types.
pub(super) const fn is_proven(flags: Flags, proofs: u128, mut claims: &[Claim]) -> bool {
    const IDENTICAL_IN_C: u128 = Proofs::new(BUILD_C, 0).0;
    const NEEDS_A_WALK: Flags = UNDEFINED | PENDING;
    // The rules that are not known to be compatible.
    let open = if flags & DOUBTFUL == 0 { !(proofs as u64) } else { u64::MAX };
    while let [claim, rest @ ..] = claims {
        match *claim {
            Claim::Same(Targets::Table(rules, _)) if rules & open == 0 => {}
            Claim::NoPadding(Targets::Build) if flags & PADDED == 0 => {}
            Claim::NoPadding(Targets::Table(rules, _)) if rules & open == 0 && flags & PADDED == 0 => {}
            _ => return false,
        }
        claims = rest;
    }
    flags & NEEDS_A_WALK == 0 && proofs & IDENTICAL_IN_C != 0
}

/// A faulty shape, and how many sites remain before its fault; negative once it is passed.
#[derive(Clone, Copy, Debug)]
pub struct Cursor<'a>(&'a Shape, i64);

impl Cursor<'_> {
    /// At the fault, wherever it is.
    pub const fn anywhere(self) -> Self {
        Self(self.0, 0)
    }

    pub const fn skip(self, sites: u32) -> Self {
        Self(self.0, self.1 - sites as i64)
    }
}

/// The first site of a shape, if it has a fault.
pub const fn faulty(shape: &Shape) -> Option<Cursor<'_>> {
    match shape.fault {
        0 => None,
        site => Some(Cursor(shape, site as i64 - 1)),
    }
}

/// Passes one site.
///
/// # Panics
/// If the fault is there. That is how the build fails.
#[track_caller]
pub const fn at(cursor: Cursor<'_>) -> Cursor<'_> {
    if cursor.1 == 0 {
        let mut message = Message::EMPTY;
        let _ = checks::run(cursor.0, &mut message);
        panic!("{}", message.as_str());
    }
    cursor.skip(1)
}
