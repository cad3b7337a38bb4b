//! Runs a type's checks, each of which says its own fault.

mod difference;
mod expect;
mod explain;
mod padding;
mod real;
mod refusal;
mod same_as;

use layout_core::record::Extent;
use layout_core::rules::Rules;
use layout_core::{DataLayout, Endian, Target};

use self::difference::{Goal, compare};
pub(super) use self::real::confirm_record;
pub(super) use self::refusal::refuse;
use super::encoding::On;
use super::message::{Arg, Checked, Fault, Message};
use super::node::{Path, Seen, ShapeNode, View};
use super::shape::{HAS_SLOTS, PENDING, ShapeKind, UNDEFINED, UNNAMED, VARIES, mix};
use super::side::{NoExtent, Side, Who};
use super::{Claim, Shape, Targets, WrittenAs, this_build};
use crate::limits::DERIVE_NESTING;

/// rustc and the C compiler on one target.
#[derive(Clone, Copy, Debug)]
pub struct Compilers<'a> {
    rustc: Who<'a>,
    /// A datalayout does not say what C does.
    c: Option<Who<'a>>,
}

impl Compilers<'_> {
    /// For the build that this crate is part of.
    const REAL: Self =
        Self { rustc: Who::REAL, c: Some(Who { rules: &this_build::C, is_c: true, ..Who::REAL }) };

    /// For a macro, which is built for another machine than its output is. Messages name the triple
    /// if it `is_cross`.
    pub fn building_for(target: &'static Target, is_cross: bool) -> Self {
        let who = |is_c| Who {
            on: On::ThisBuild,
            target: None,
            build_triple: (is_cross || is_c).then(|| target.triple()),
            ..Who::on(target.index(), is_c)
        };
        Self { rustc: who(false), c: Some(who(true)) }
    }
}

/// Checks one claim about a type that the macro resolved. `out` is told why it fails.
///
/// # Errors
/// The claim's first fault.
pub fn check_claim(
    shape: &Shape,
    name: &str,
    claim: &Claim<'_>,
    build: Compilers<'_>,
    out: &mut Message,
) -> Result<(), Fault> {
    Run { build, out }.claim(
        ShapeNode::new(shape, WrittenAs::Literal, build.rustc.on),
        &Path::Root(name),
        claim,
    )
}

/// Checks all that is claimed of a shape, in rustc's constant evaluator.
pub(super) const fn check_shape(shape: &Shape, out: &mut Message) -> Checked {
    let node = ShapeNode::new(shape, WrittenAs::Unknown(""), Who::REAL.on);
    let (name, claims) = match (&shape.kind, node.view()) {
        (ShapeKind::Asserted(_, name, claims), _) => (*name, *claims),
        (_, View::Record(members)) => (members.name(), members.described.claims),
        _ => ("", &[] as &[Claim<'_>]),
    };
    let path = &Path::Root(name);
    const_try!(check_depth(shape, path, out));
    if shape.flags & UNDEFINED != 0 {
        const_try!(refuse(node, path, Who::REAL, out));
    }
    let mut run = Run { build: Compilers::REAL, out };
    const_try!(run.claim(node, path, &Claim::Abi(Targets::Build)));
    const_try!(run.pending(node, path, &mut { Seen::NOTHING }));
    run.claims(node, path, claims)
}

struct Run<'a> {
    build: Compilers<'a>,
    out: &'a mut Message,
}

impl Run<'_> {
    /// Checks the claims of the generic types in `node`, now that they have arguments.
    const fn pending(&mut self, node: ShapeNode<'_>, path: &Path<'_>, seen: &mut Seen) -> Checked {
        if node.flags() & PENDING == 0 {
            return Ok(());
        }
        match node.view() {
            View::Array(array) => self.pending(array.element, &Path::Element(path), seen),
            View::Record(members) if !seen.replace(members.key()) => {
                let mut position = 0;
                while position < members.len() {
                    const_try!(self.pending(
                        members.field(position),
                        &Path::Field(path, &members, position),
                        seen
                    ));
                    position += 1;
                }
                if members.is_whole && members.described.is_generic {
                    return self.claims(node, path, members.described.claims);
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    const fn claims(&mut self, node: ShapeNode<'_>, path: &Path<'_>, mut claims: &[Claim<'_>]) -> Checked {
        while let [claim, rest @ ..] = claims {
            const_try!(self.claim(node, path, claim));
            claims = rest;
        }
        Ok(())
    }

    const fn claim(&mut self, node: ShapeNode<'_>, path: &Path<'_>, claim: &Claim<'_>) -> Checked {
        match claim.targets() {
            Targets::Build => self.claim_on(node, path, claim, self.build),
            Targets::Table(set) => self.claim_on_each(node, path, claim, set),
            Targets::Datalayout(text, laid_out) => {
                let Some((rules, endian)) = datalayout_rules(text) else {
                    return self.out.fail(path, "`{}` is not a datalayout", &[Arg::Text(text)]);
                };
                let rustc = Who { laid_out, ..Who::under(text, &rules, endian) };
                const_try!(self.refuse_unknown(node, path, claim, rustc));
                self.claim_on(node, path, claim, Compilers { rustc, c: None })
            }
        }
    }

    /// One target stands for all that have its rules and its definitions.
    const fn claim_on_each(
        &mut self,
        node: ShapeNode<'_>,
        path: &Path<'_>,
        claim: &Claim<'_>,
        set: &[u8],
    ) -> Checked {
        let other = if let Claim::SameAs(_, other, _) = claim { Some(other.0) } else { None };
        let flags = node.flags() | if let Some(other) = other { other.flags } else { 0 };
        let mut seen = Seen::NOTHING;
        let mut is_first = true;
        let mut index = 0;
        while index < Target::all().len() {
            if set[index / 8] >> (index % 8) == 0 {
                index = (index | 7) + 1;
                continue;
            }
            if set[index / 8] & 1 << (index % 8) != 0 {
                let target = &Target::all()[index];
                let (rustc, c) = target.rule_rows();
                let definitions = match (flags & VARIES, flags & HAS_SLOTS, other) {
                    (0, ..) => 0,
                    (_, 0, None) => node.variant(On::Target(index)),
                    _ => index,
                };
                let class = (rustc as u64) << 16 | (c as u64) << 8 | target.endian() as u64;
                if !seen.replace(mix(class, definitions as u64)) {
                    let on = Compilers { rustc: Who::on(index, false), c: Some(Who::on(index, true)) };
                    if flags & VARIES != 0 || (is_first && flags & (HAS_SLOTS | UNNAMED) != 0) {
                        const_try!(self.refuse_unknown(node, path, claim, on.rustc));
                    }
                    const_try!(self.claim_on(node, path, claim, on));
                    is_first = false;
                }
            }
            index += 1;
        }
        Ok(())
    }

    /// Refuses what cannot be known for a named target.
    const fn refuse_unknown(
        &mut self,
        node: ShapeNode<'_>,
        path: &Path<'_>,
        claim: &Claim<'_>,
        who: Who<'_>,
    ) -> Checked {
        const_try!(refuse(node.on(who.on), path, who, self.out));
        match *claim {
            Claim::SameAs(_, other, name) => same_as::refuse_other(path, (other, name), who, self.out),
            _ => Ok(()),
        }
    }

    const fn claim_on(
        &mut self,
        here: ShapeNode<'_>,
        path: &Path<'_>,
        claim: &Claim<'_>,
        on: Compilers<'_>,
    ) -> Checked {
        let there = here.on(on.rustc.on);
        let built = self.build.rustc;
        let out = &mut *self.out;
        if let (Claim::Abi(_) | Claim::Expect(..), Some(c)) = (claim, on.c) {
            const_try!(compare(Goal::Abi, path, there, on.rustc, there, c, out));
        }
        match *claim {
            Claim::Abi(_) => Ok(()),
            Claim::Same(_) | Claim::Exact(_) => {
                let goal = if matches!(claim, Claim::Exact(_)) { Goal::Exact } else { Goal::Same };
                const_try!(compare(goal, path, here, built, there, on.rustc, out));
                match on.c {
                    Some(c) => compare(goal, path, here, built, there, c, out),
                    None => Ok(()),
                }
            }
            Claim::Expect(_, size, align, offsets) => {
                expect::check(there, path, on.rustc, size, align, offsets, out)
            }
            Claim::NoPadding(_) => match (const_try!(padding::check(there, path, on.rustc, out)), on.c) {
                // With no bytes it is an opaque handle, whose inside C never sees.
                (extent, Some(c)) if extent.size.bytes() > 0 => {
                    const_try!(padding::check(there, path, c, out));
                    Ok(())
                }
                _ => Ok(()),
            },
            Claim::SameAs(_, other, name) => same_as::check(there, path, (other, name), on.rustc, out),
            Claim::UncheckedPins => out.fail(
                path,
                "`{}` cannot be checked against its pin file\ncause: the macro cannot read all of it from the source\n\
                 help: give it `pins` in an `assert_layout!` in one of the crate's files, or use `target-layout check`",
                &[Arg::Path(path)],
            ),
        }
    }
}

pub(super) const fn datalayout_rules(text: &str) -> Option<(Rules, Endian)> {
    match DataLayout::parse(text) {
        Ok(layout) => Some((Rules::from_datalayout(&layout), layout.endian())),
        Err(_) => None,
    }
}

pub(super) const fn check_depth(shape: &Shape, path: &Path<'_>, out: &mut Message) -> Checked {
    if shape.depth <= DERIVE_NESTING {
        return Ok(());
    }
    out.fail(
        path,
        "`{}` nests types more than {} deep, which is more than rustc's constant evaluator can follow\n\
         help: check it with the `target-layout` program instead",
        &[Arg::Path(path), Arg::Number(DERIVE_NESTING as u64)],
    )
}

/// A type's extent, or a fault if it has none on that target.
pub(super) const fn measure(
    side: &mut Side<'_>,
    node: ShapeNode<'_>,
    path: &Path<'_>,
    out: &mut Message,
) -> Result<Extent, Fault> {
    let why = match side.extent(node) {
        Ok(extent) => return Ok(extent),
        Err(why) => why,
    };
    if let View::Record(members) = node.view() {
        let mut position = 0;
        while position < members.len() {
            const_try!(measure(side, members.field(position), &Path::Field(path, &members, position), out));
            position += 1;
        }
    }
    let bound = Arg::Bytes(side.who.rules.records.size_bound);
    match why {
        NoExtent::TooLarge => out.say(
            "`{}` is too large {}, where a type must be under {}\nhelp: make it smaller, or do not name that target",
            &[Arg::Path(path), Arg::Where(&side.who), bound],
        ),
        NoExtent::BadLength => out.say(
            "the length of `{}` overflows or divides by zero {}\nhelp: correct it, or do not name that target",
            &[Arg::Path(path), Arg::Where(&side.who)],
        ),
    }
    Err(Fault::at(path.site()))
}
