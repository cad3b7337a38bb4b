//! Runs a resolved type's claims, and keeps one finding for each cause.

use std::mem::discriminant;

use layout_check::derived::{self as check, Hint, LaidOut, Message, Offset, Pin, Shape, Site, Slot, Targets};
use layout_core::{DataLayout, TargetSet};
use layout_syntax::{Fault, FaultKind, Held, Outcome, Resolved, Subject, Survey};

use super::Crate;
use crate::claims::{Claim, Claims, Kind};
use crate::keys::{Finding, Keys, Named, Spot};

/// A type, and what is claimed of it.
pub(super) struct Case<'a> {
    pub subject: &'a Subject,
    /// As `layout_check::derived` takes it.
    pub name: &'a str,
    pub keys: &'a Keys,
    pub claims: Claims,
    /// Whether an entry of `offsets(…)` is reported at its field.
    pub has_fields: bool,
}

pub(super) struct Judgement {
    pub description: &'static [u8],
    pub findings: Vec<Finding>,
}

/// A finding, with what tells whether another has the same cause.
struct Failure {
    finding: Finding,
    cause: Option<String>,
    kind: Kind,
}

/// `name::field`, or `name.field` where `name` is itself a field.
pub(super) fn field_of(name: &str, field: Option<&str>) -> String {
    match (field, name.strip_suffix('.')) {
        (Some(field), None) => format!("{name}::{field}"),
        (Some(field), Some(_)) => format!("{name}{field}"),
        (None, bare) => bare.unwrap_or(name).into(),
    }
}

/// Why a type has no layout on a target, or else in this build.
pub(super) fn refusal(name: &str, fault: &Fault, target: Option<&str>) -> Finding {
    let (path, cause) = (field_of(name, fault.field.as_deref()), fault.explanation());
    let unknown = || format!("`{path}` cannot be checked for {}", target.unwrap_or("this build"));
    let (headline, help) = match (target, fault.kind) {
        (None, FaultKind::Undefined) => (
            format!("`{path}` has no defined layout"),
            "hold a type that has one; or, if C never looks inside, a pointer to it, or mark the field `#[layout(opaque)]`",
        ),
        (None, FaultKind::Contradicted) => (format!("the hint for `{path}` is wrong"), "remove it"),
        (_, FaultKind::NoRepr | FaultKind::Empty) => (unknown(), "add `#[repr(C)]`"),
        (_, FaultKind::Generic) => (unknown(), "give it arguments, in `assert_layout!`"),
        (None, _) => (
            unknown(),
            "derive `TargetLayout` for it, so that rustc can supply what the source does not show",
        ),
        _ => (unknown(), "leave that target out, or say what the field is with `#[layout(as = …)]`"),
    };
    let help = if cause.contains("\nhelp: ") { String::new() } else { format!("\nhelp: {help}") };
    let message = format!("{headline}\ncause: {cause}{help}");
    Finding::new(fault.field.clone().map_or(Spot::Name, Spot::Field), message)
}

impl Crate {
    /// Surveys a type for its claims. `assume_portable` speaks for what cannot be resolved.
    pub(super) fn survey(&mut self, subject: &Subject, keys: &Keys, named: TargetSet) -> Survey {
        let mut survey = self.worlds.survey(subject, &keys.context, named);
        for (_, outcome) in survey.variants.iter_mut().filter(|_| keys.is_portable) {
            let is_unknown = |fault: &Fault| matches!(fault.kind, FaultKind::Unknown | FaultKind::Varying);
            if matches!((&*outcome, &survey.here), (Outcome::Faults(faults), Outcome::Type(_)) if faults.iter().all(is_unknown))
            {
                *outcome = survey.here.clone();
            }
        }
        survey
    }

    /// `None` if a type in `same_as` cannot be resolved.
    pub(super) fn judge(&mut self, mut case: Case<'_>, survey: &Survey) -> Option<Judgement> {
        let mut others = Vec::new();
        for (source, _) in &case.keys.same_as {
            let other = self.survey(
                &self.worlds.beside(case.subject, source.as_ref()?)?,
                case.keys,
                case.claims.named,
            );
            matches!(other.here, Outcome::Type(_)).then_some(())?;
            let shape = &*Box::leak(Box::new(Shape::resolved(self.worlds.describe(&other).leak())));
            others.push((other, shape));
        }
        if case.keys.are_a_modules {
            case.claims.leave_out(survey.absent);
        }
        let mut failures = Vec::new();
        for (targets, outcome) in &survey.variants {
            if let (Outcome::Faults(faults), Some(target)) = (outcome, (*targets & case.claims.named).first())
            {
                let failure = |fault: &Fault| Failure {
                    finding: refusal(case.name, fault, Some(target.triple())),
                    cause: fault.field.clone(),
                    kind: Kind::Abi,
                };
                failures.extend(faults.iter().map(failure));
                case.claims.leave_out(*targets);
            }
        }

        let description = &*self.worlds.describe(survey).leak();
        let (shape, is_here) = (Shape::resolved(description), matches!(survey.here, Outcome::Type(_)));
        let abi = Claim { targets: None, kind: Kind::Abi };
        let mut message = Box::new(Message::EMPTY);
        for claim in [&abi].into_iter().chain(&case.claims.list) {
            // With nothing here to compare it with, rustc and C must still agree there.
            let kind = if !is_here && matches!(claim.kind, Kind::Same | Kind::Exact) {
                &Kind::Abi
            } else {
                &claim.kind
            };
            if (is_here || claim.targets.is_some())
                && let Err(fault) =
                    self.check(&shape, &case, (claim.targets.as_ref(), kind), (survey, &others), &mut message)
            {
                let spot = match fault.site {
                    Site::Name => Spot::Name,
                    Site::Field(name) => Spot::Field(name.into()),
                    Site::Entry(index) => Spot::Entry(index),
                };
                let cause = if let Site::Field(name) = fault.cause { Some(name.into()) } else { None };
                failures.push(Failure {
                    finding: Finding::new(spot, message.as_str()),
                    cause,
                    kind: kind.clone(),
                });
                *message = Message::EMPTY;
            }
        }
        Some(Judgement { description, findings: independent(failures) })
    }

    fn check(
        &mut self,
        shape: &Shape,
        case: &Case<'_>,
        (targets, kind): (Option<&Named>, &Kind),
        (survey, others): (&Survey, &[(Survey, &'static Shape)]),
        message: &mut Message,
    ) -> Result<(), check::Fault> {
        let compilers = self.compilers;
        let mut on = |targets: Targets<'_>| {
            let (offsets, pin): (Vec<_>, _);
            let claim = match kind {
                Kind::Abi => check::Claim::Abi(targets),
                Kind::Same => check::Claim::Same(targets),
                Kind::Exact => check::Claim::Exact(targets),
                Kind::NoPadding => check::Claim::NoPadding(targets),
                Kind::Expect(expect) => {
                    let site = |entry| if case.has_fields { Offset::AT_FIELD } else { entry };
                    offsets = expect
                        .offsets
                        .iter()
                        .map(|(field, offset, entry)| Offset(field, *offset, site(*entry)))
                        .collect();
                    check::Claim::Expect(targets, expect.size, expect.align, &offsets)
                }
                Kind::SameAs(index) => check::Claim::SameAs(
                    targets,
                    Slot(others[*index].1, Hint::Literal),
                    &case.keys.same_as[*index].1,
                ),
                Kind::Pinned(pinned, pinning, file) => {
                    pin = Pin { c: pinned.graph(), root: pinned.root, pinning: *pinning, file };
                    check::Claim::Pinned(targets, &pin)
                }
            };
            check::check_claim(shape, case.name, &claim, compilers, message)
        };
        let Some(named) = targets else { return on(Targets::Build) };
        let triples = match kind {
            // The other type may differ where this one does not.
            Kind::SameAs(_) => named.triples,
            Kind::Exact | Kind::Pinned(..) => self.classes.representatives(survey, named.triples, true),
            _ => self.classes.representatives(survey, named.triples, false),
        };
        on(Targets::Table(&triples.to_bytes()))?;
        for text in &named.datalayouts {
            let layout = DataLayout::parse(text).ok();
            let surveys = others.iter().map(|(other, _)| other).chain([survey]);
            let mut records: Vec<_> = surveys
                .flat_map(|survey| layout.as_ref().map(|it| self.worlds.lay_out_as_ir(survey, it)))
                .flatten()
                .collect();
            records.sort_by_key(|(id, ..)| *id);
            let laid_out: Vec<_> = records
                .iter()
                .map(|(id, extent, fields)| LaidOut { id: *id, extent: *extent, fields })
                .collect();
            on(Targets::Datalayout(text, &laid_out))?;
        }
        Ok(())
    }

    /// Checks the keys of each generic type that `subject` is or holds, now that it has arguments.
    pub(super) fn judge_instances(
        &mut self,
        subject: &Subject,
        resolved: &Resolved,
        name: &str,
        keys: &Keys,
    ) -> Vec<Finding> {
        let mut findings = Vec::new();
        for held in self.worlds.keyed_instances(subject, resolved) {
            let way = if held.way.is_empty() {
                name.into()
            } else {
                format!("{}.", field_of(name, Some(&held.way)))
            };
            let spot = held.field.clone().map_or(Spot::Name, Spot::Field);
            let found = self.judge_instance(&held, &way, keys);
            findings.extend(found.into_iter().map(|finding| Finding { spot: spot.clone(), ..finding }));
        }
        findings
    }

    /// `outer` are the keys of the type that names it, whose hints apply to its arguments.
    pub(super) fn judge_instance(&mut self, held: &Held, name: &str, outer: &Keys) -> Vec<Finding> {
        // If its keys are wrong, or it fails whatever its arguments, its own derive says so.
        let keys = (self.parser)(held.keys.join(",")).filter(|_| self.verdicts.get(&held.key) != Some(&true));
        let Some(mut keys) = keys else { return Vec::new() };
        keys.context.meanings.extend_from_slice(&outer.context.meanings);
        keys.context.ambient.clone_from(&outer.context.ambient);
        keys.package.clone_from(&held.package);
        let claims = Claims::of(&keys, held.name.split('<').next().unwrap_or_default());
        let survey = self.survey(&held.subject, &keys, claims.named);
        let case = Case { subject: &held.subject, name, keys: &keys, claims, has_fields: true };
        self.judge(case, &survey).map_or_else(|| vec![unresolved_other(name)], |judgement| judgement.findings)
    }

    /// Drops each finding that a held type's derive has explained, and marks each that one still may.
    pub(super) fn quieten(
        &self,
        findings: &mut Vec<Finding>,
        subject: &Subject,
        resolved: &Resolved,
        is_own: bool,
    ) {
        findings.retain_mut(|finding| {
            let field = finding.spot.field().filter(|_| is_own);
            if is_own && field.is_none() {
                return true;
            }
            let derived =
                self.worlds.held(subject, resolved, field).into_iter().filter(|held| held.is_derived);
            let verdicts: Vec<_> = derived
                .map(|held| self.verdicts.get(&held.key).copied().or(held.is_generic.then_some(false)))
                .collect();
            finding.may_be_reported = verdicts.contains(&None);
            !verdicts.contains(&Some(true))
        });
    }
}

pub(super) fn unresolved_other(name: &str) -> Finding {
    let name = field_of(name, None);
    let message = format!(
        "`{name}` cannot be checked\ncause: a type in its `same_as` has no layout that can be read from the source\n\
         help: name one that has"
    );
    Finding::new(Spot::Name, message)
}

/// One for each field that is to blame, and one for each key that no field explains.
fn independent(failures: Vec<Failure>) -> Vec<Finding> {
    let repeats = |index: usize| {
        let Failure { cause, kind, finding } = &failures[index];
        let is_alike = |other: &Failure| discriminant(&other.kind) == discriminant(kind);
        match cause {
            Some(_) => failures[..index].iter().any(|earlier| earlier.cause == *cause),
            None if failures[..index].iter().any(|earlier| earlier.finding.message == finding.message) => {
                true
            }
            // Each has numbers of its own to correct.
            None if matches!(kind, Kind::Expect(_)) => false,
            None => {
                failures[..index].iter().any(is_alike)
                    || failures.iter().any(|other| other.cause.is_some() && is_alike(other))
            }
        }
    };
    (0..failures.len())
        .filter(|&index| !repeats(index))
        .map(|index| failures[index].finding.clone())
        .collect()
}
