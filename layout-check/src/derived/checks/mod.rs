//! Runs a type's checks, each of which says its own fault.

mod difference;
mod expect;
mod explain;
mod padding;
mod pins;
mod refusal;
mod same_as;

pub(super) use refusal::{Scrutiny, refuse};

use super::facts::{self, DOUBTFUL, Flags, PENDING, Proofs, UNDEFINED};
use super::message::{Arg, Checked, Fault, Message};
use super::node::{Node, Path, Seen, View};
use super::shape::Kind;
use super::side::{NoExtent, Side, Who};
use super::{Claim, Hint, Shape, Targets, encoding};
use crate::limits::DERIVE_NESTING;
use difference::{Goal, compare};
use layout_core::record::Extent;
use layout_core::rules::Rules;
use layout_core::{DataLayout, Endian};

/// What passing has shown, which spares the types that hold this one from showing it again.
pub(super) struct Learnt {
    pub(super) proofs: Proofs,
    pub(super) cleared_flags: Flags,
}

pub(super) const fn run(shape: &Shape, out: &mut Message) -> Result<Learnt, Fault> {
    let node = Node::new(shape, Hint::Unknown(""));
    let (name, claims) = match (&shape.kind, node.view()) {
        (Kind::Asserted(_, _, name, claims, _), _) => (*name, *claims),
        (_, View::Record(members)) => (members.name(), members.record.claims),
        _ => ("", &[] as &[Claim]),
    };
    let path = Path::Root(name);
    let mut run = Run { out, learnt: Learnt { proofs: Proofs::NONE, cleared_flags: 0 } };
    match run.all(node, &path, claims) {
        Ok(()) => Ok(run.learnt),
        // Away from the definition there is no field to point at, and on an enum no span for one.
        Err(Fault { site }) => Err(Fault {
            site: match shape.kind {
                Kind::Record(record)
                    if record.head & encoding::ENUM == 0 && site <= 1 + record.codes.len() as u32 =>
                {
                    site
                }
                Kind::Asserted(..) if site >= expect::NAMED_SITES => site - expect::NAMED_SITES + 1,
                Kind::Asserted(.., (first, count)) if site >= 2 && site - 2 < count => first + site - 1,
                _ => 1,
            },
        }),
    }
}

struct Run<'a> {
    out: &'a mut Message,
    learnt: Learnt,
}

/// A type under check: as this build defines it, and as the targets of a claim do.
#[derive(Clone, Copy)]
struct Subject<'a> {
    here: Node<'a>,
    there: Node<'a>,
    path: &'a Path<'a>,
}

/// rustc and the C compiler on one target.
#[derive(Clone, Copy)]
struct Compilers<'a> {
    rustc: Who<'a>,
    /// A datalayout does not say what C does.
    c: Option<Who<'a>>,
}

impl Run<'_> {
    const fn all(&mut self, node: Node<'_>, path: &Path<'_>, claims: &[Claim]) -> Checked {
        const_try!(check_depth(node, path, self.out));
        if node.shape.flags & UNDEFINED != 0 {
            const_try!(refuse(node, path, Scrutiny::Build, self.out));
        }
        if node.shape.proofs.identical() & Who::BUILD_C.bit == 0 {
            const_try!(compare(Goal::Abi, path, (node, Who::REAL), (node, Who::BUILD_C), self.out));
        }
        if node.shape.flags & PENDING != 0 {
            const_try!(self.pending(node, path, &mut { Seen::NOTHING }));
        }
        let subject = Subject { here: node, there: node, path };
        const_try!(self.claims(subject, claims));
        self.learn(node, Who::BUILD_C);
        self.learn_from(node, claims);
        Ok(())
    }

    /// Checks the claims of the generic types in `node`, now that they have arguments.
    const fn pending(&mut self, node: Node<'_>, path: &Path<'_>, seen: &mut Seen) -> Checked {
        if node.shape.flags & PENDING == 0 {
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
                if members.is(encoding::GENERIC) {
                    return self.claims(Subject { here: node, there: node, path }, members.record.claims);
                }
                Ok(())
            }
            _ => Ok(()),
        }
    }

    const fn claims(&mut self, subject: Subject<'_>, mut claims: &[Claim]) -> Checked {
        while let [claim, rest @ ..] = claims {
            claims = rest;
            let targets = match claim {
                Claim::DefinedAs(shape, claims) => {
                    let there = Node::new(shape, Hint::Literal);
                    const_try!(check_depth(there, subject.path, self.out));
                    const_try!(self.claims(Subject { there, ..subject }, claims));
                    continue;
                }
                Claim::Refused(reason) => return self.out.fail(subject.path, "{}", &[Arg::Text(reason)]),
                Claim::Same(targets)
                | Claim::Exact(targets)
                | Claim::Expect(targets, ..)
                | Claim::NoPadding(targets)
                | Claim::Pinned(targets, _)
                | Claim::SameAs(targets, ..) => *targets,
            };
            const_try!(self.on_targets(subject, claim, targets));
        }
        Ok(())
    }

    const fn on_targets(&mut self, subject: Subject<'_>, claim: &Claim, targets: Targets) -> Checked {
        match targets {
            Targets::Build => {
                self.claim(subject, claim, Compilers { rustc: Who::REAL, c: Some(Who::BUILD_C) })
            }
            Targets::Table(_, mut indices) => {
                let mut is_first = true;
                while let [low, high, rest @ ..] = indices {
                    indices = rest;
                    let target = encoding::target_at([*low, *high]);
                    if is_first {
                        const_try!(self.scrutinise(subject, claim, Scrutiny::Triple(target.triple())));
                        is_first = false;
                    }
                    let compilers =
                        Compilers { rustc: Who::on(target, false), c: Some(Who::on(target, true)) };
                    const_try!(self.claim(subject, claim, compilers));
                }
                Ok(())
            }
            Targets::Datalayout(text) => {
                let Some((rules, endian)) = datalayout_rules(text) else {
                    return self.out.fail(subject.path, "`{}` is not a datalayout", &[Arg::Text(text)]);
                };
                const_try!(self.scrutinise(subject, claim, Scrutiny::Datalayout(text)));
                let rustc = Who { rules: &rules, bit: 0, target: Some(text), is_c: false, endian };
                self.claim(subject, claim, Compilers { rustc, c: None })
            }
        }
    }

    /// Refuses what cannot be known for a named target.
    const fn scrutinise(&mut self, subject: Subject<'_>, claim: &Claim, scrutiny: Scrutiny<'_>) -> Checked {
        const_try!(refuse(subject.there, subject.path, scrutiny, self.out));
        match claim {
            Claim::SameAs(_, shape, hint, name) => {
                same_as::refuse_other(subject.path, (shape, hint, name), scrutiny, self.out)
            }
            _ => Ok(()),
        }
    }

    const fn claim(&mut self, subject: Subject<'_>, claim: &Claim, on: Compilers<'_>) -> Checked {
        let Subject { here, there, path } = subject;
        let out = &mut *self.out;
        match *claim {
            Claim::Same(_) | Claim::Exact(_) => {
                let goal = if matches!(claim, Claim::Exact(_)) { Goal::Exact } else { Goal::Same };
                const_try!(compare(goal, path, (here, Who::REAL), (there, on.rustc), out));
                match on.c {
                    Some(c) => compare(goal, path, (here, Who::REAL), (there, c), out),
                    None => Ok(()),
                }
            }
            Claim::Expect(_, size, align, offsets) => {
                if let Some(c) = on.c {
                    const_try!(compare(Goal::Abi, path, (there, on.rustc), (there, c), out));
                }
                expect::check(there, path, on.rustc, (size, align, offsets), out)
            }
            Claim::NoPadding(_) => {
                const_try!(padding::check(there, path, on.rustc, out));
                match on.c {
                    Some(c) if there.shape.extent.size.bytes() > 0 => padding::check(there, path, c, out),
                    _ => Ok(()),
                }
            }
            Claim::SameAs(_, shape, hint, name) => {
                same_as::check(there, path, (shape, hint, name), on.rustc, out)
            }
            Claim::Pinned(_, pin) => pins::check(there, path, on.rustc, pin, out),
            Claim::Refused(_) | Claim::DefinedAs(..) => Ok(()),
        }
    }

    const fn learn_from(&mut self, node: Node<'_>, mut claims: &[Claim]) {
        while let [claim, rest @ ..] = claims {
            claims = rest;
            if let Claim::Same(Targets::Table(_, indices)) | Claim::Exact(Targets::Table(_, indices)) = claim
            {
                self.learnt.cleared_flags = DOUBTFUL;
                let mut indices = *indices;
                while let [low, high, rest @ ..] = indices {
                    indices = rest;
                    self.learn(node, Who::on(encoding::target_at([*low, *high]), false));
                    self.learn(node, Who::on(encoding::target_at([*low, *high]), true));
                }
            }
        }
    }

    /// Records the proofs for rules under which every offset and size was found to be this build's.
    const fn learn(&mut self, node: Node<'_>, who: Who<'_>) {
        let real = &node.shape.extent;
        if (node.shape.proofs.compatible() | self.learnt.proofs.compatible()) & who.bit != 0
            || real.size.bytes() == 0
        {
            return;
        }
        let there = Side::new(who).known_extent(node);
        if there.leading_align.bytes() <= real.align.bytes()
            && there.required_align.bytes() == 1
            && !there.explicitly_aligned
        {
            let identical = if there.align.bytes() == real.align.bytes() { who.bit } else { 0 };
            self.learnt.proofs.0 |= Proofs::new(identical, who.bit).0;
        }
    }
}

pub(super) const fn datalayout_rules(text: &str) -> Option<(Rules, Endian)> {
    match DataLayout::parse(text) {
        Ok(layout) => Some((Rules::from_datalayout(&layout), layout.endian())),
        Err(_) => None,
    }
}

pub(super) const fn check_depth(node: Node<'_>, path: &Path<'_>, out: &mut Message) -> Checked {
    if facts::depth(node.shape.flags) <= DERIVE_NESTING {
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
    node: Node<'_>,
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
    Err(Fault { site: path.site() })
}
