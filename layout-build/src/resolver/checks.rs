//! Runs a resolved type's claims, and keeps one diagnostic for each cause.

use std::mem::discriminant;

use layout_check::derived::{self as check, LaidOut, Message, Offset, Shape, Site, Slot, Targets, WrittenAs};
use layout_core::{DataLayout, TargetSet};
use layout_model::collections::sort_by_key;
use layout_syntax::{Fault, FaultKind, Held, Mention, Outcome, PerTarget, Resolved, Subject};

use super::Crate;
use crate::claims::{Claim, ClaimKind, Claims};
use crate::keys::{Diagnostic, Keys, Named, Spot};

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

pub(super) struct CheckResults {
    pub description: &'static [u8],
    pub diagnostics: Vec<Diagnostic>,
}

/// A diagnostic, with what tells whether another has the same cause.
struct Failure {
    diagnostic: Diagnostic,
    cause: Option<String>,
    kind: ClaimKind,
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
pub(super) fn refusal(name: &str, fault: &Fault, target: Option<&str>) -> Diagnostic {
    let path = field_of(name, fault.field.as_deref());
    let cause = fault.explanation();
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
    Diagnostic::new(fault.field.clone().map_or(Spot::Name, Spot::Field), message)
}

impl Case<'_> {
    /// Says why for each named target on which the type has no layout, and leaves that target out.
    pub fn refuse_unresolved(&mut self, per_target: &PerTarget) -> Vec<Diagnostic> {
        let mut refusals = Vec::new();
        for (targets, outcome) in &per_target.variants {
            if let (Outcome::Faults(faults), Some(target)) = (outcome, (*targets & self.claims.named).first())
            {
                refusals.extend(faults.iter().map(|fault| refusal(self.name, fault, Some(target.triple()))));
                self.claims.leave_out(*targets);
            }
        }
        refusals
    }
}

impl Failure {
    /// The field at its spot is its cause.
    fn at_spot(diagnostic: Diagnostic, kind: ClaimKind) -> Self {
        Self { cause: diagnostic.spot.field().map(String::from), diagnostic, kind }
    }
}

/// A type that is ready for its checks.
struct Described<'a> {
    shape: &'a Shape,
    per_target: &'a PerTarget,
    /// The type of each `same_as`.
    others: &'a [(PerTarget, &'static Shape)],
}

impl Crate {
    /// Resolves a type for its claims. `assume_portable` speaks for what cannot be resolved.
    pub(super) fn per_target(&mut self, subject: &Subject, keys: &Keys, named: TargetSet) -> PerTarget {
        let mut per_target = self.views.per_target(subject, &keys.context, named);
        if !keys.is_portable || !matches!(per_target.here, Outcome::Type(_)) {
            return per_target;
        }
        for (_, outcome) in &mut per_target.variants {
            if let Outcome::Faults(faults) = outcome
                && faults.iter().all(|fault| matches!(fault.kind, FaultKind::Unknown | FaultKind::Varying))
            {
                *outcome = per_target.here.clone();
            }
        }
        per_target
    }

    /// `None` if a type in `same_as` cannot be resolved.
    pub(super) fn run_checks(&mut self, mut case: Case<'_>, per_target: &PerTarget) -> Option<CheckResults> {
        let mut others = Vec::new();
        for (source, _) in &case.keys.same_as {
            let other = self.per_target(
                &self.views.beside(case.subject, source.as_ref()?)?,
                case.keys,
                case.claims.resolved,
            );
            matches!(other.here, Outcome::Type(_)).then_some(())?;
            let shape = &*Box::leak(Box::new(Shape::resolved(self.views.describe(&other).leak())));
            others.push((other, shape));
        }
        if case.keys.are_a_modules {
            case.claims.leave_out(per_target.absent);
        }
        let refusals = case.refuse_unresolved(per_target).into_iter();
        let mut failures: Vec<_> = refusals.map(|it| Failure::at_spot(it, ClaimKind::Abi)).collect();

        let description = &*self.views.describe(per_target).leak();
        let shape = Shape::resolved(description);
        let described = Described { shape: &shape, per_target, others: &others };
        let is_here = matches!(per_target.here, Outcome::Type(_));
        let abi = Claim { targets: None, kind: ClaimKind::Abi };
        let mut message = Box::new(Message::EMPTY);
        for claim in [&abi].into_iter().chain(&case.claims.list) {
            if matches!(claim.kind, ClaimKind::Pins) {
                let diagnostics = self.check_pins(&case, per_target).into_iter();
                failures.extend(diagnostics.map(|it| Failure::at_spot(it, ClaimKind::Pins)));
                continue;
            }
            // With nothing here to compare it with, rustc and C must still agree there.
            let kind = if !is_here && matches!(claim.kind, ClaimKind::Same | ClaimKind::Exact) {
                &ClaimKind::Abi
            } else {
                &claim.kind
            };
            if (is_here || claim.targets.is_some())
                && let Err(fault) = self.check(&described, &case, claim.targets.as_ref(), kind, &mut message)
            {
                let spot = match fault.site {
                    Site::Name => Spot::Name,
                    Site::Field(name) => Spot::Field(name.into()),
                    Site::Entry(index) => Spot::Entry(index),
                };
                let cause = if let Site::Field(name) = fault.cause { Some(name.into()) } else { None };
                failures.push(Failure {
                    diagnostic: Diagnostic::new(spot, message.as_str()),
                    cause,
                    kind: kind.clone(),
                });
                *message = Message::EMPTY;
            }
        }
        Some(CheckResults { description, diagnostics: independent(failures) })
    }

    fn check(
        &mut self,
        described: &Described<'_>,
        case: &Case<'_>,
        targets: Option<&Named>,
        kind: &ClaimKind,
        message: &mut Message,
    ) -> Result<(), check::Fault> {
        let Described { shape, per_target, others } = *described;
        let compilers = self.compilers;
        let mut on = |targets: Targets<'_>| {
            let offsets: Vec<_>;
            let claim = match kind {
                ClaimKind::Abi => check::Claim::Abi(targets),
                ClaimKind::Same => check::Claim::Same(targets),
                ClaimKind::Exact => check::Claim::Exact(targets),
                ClaimKind::NoPadding => check::Claim::NoPadding(targets),
                ClaimKind::Expect(expect) => {
                    let site = |entry| if case.has_fields { Offset::AT_FIELD } else { entry };
                    offsets = expect
                        .offsets
                        .iter()
                        .map(|(field, offset, entry)| Offset(field, *offset, site(*entry)))
                        .collect();
                    check::Claim::Expect(targets, expect.size, expect.align, &offsets)
                }
                ClaimKind::SameAs(index) => check::Claim::SameAs(
                    targets,
                    Slot(others[*index].1, WrittenAs::Literal),
                    &case.keys.same_as[*index].1,
                ),
                ClaimKind::Pins => check::Claim::UncheckedPins,
            };
            check::check_claim(shape, case.name, &claim, compilers, message)
        };
        let Some(named) = targets else { return on(Targets::Build) };
        let triples = match kind {
            // The other type may differ where this one does not.
            ClaimKind::SameAs(_) => named.triples,
            ClaimKind::Exact => self.classes.representatives(per_target, named.triples, true),
            _ => self.classes.representatives(per_target, named.triples, false),
        };
        on(Targets::Table(&triples.to_bytes()))?;
        for text in &named.datalayouts {
            let layout = DataLayout::parse(text).ok();
            let types = others.iter().map(|(other, _)| other).chain([per_target]);
            let mut records: Vec<_> = types
                .flat_map(|per_target| layout.as_ref().map(|it| self.views.lay_out_as_ir(per_target, it)))
                .flatten()
                .collect();
            sort_by_key(&mut records, |(id, ..)| *id);
            let laid_out: Vec<_> = records
                .iter()
                .map(|(id, extent, fields)| LaidOut { id: *id, extent: *extent, fields })
                .collect();
            on(Targets::Datalayout(text, &laid_out))?;
        }
        Ok(())
    }

    /// Checks the keys of each generic type that `subject` is or holds, now that it has arguments.
    pub(super) fn check_instances(
        &mut self,
        subject: &Subject,
        resolved: &Resolved,
        name: &str,
        keys: &Keys,
    ) -> Vec<Diagnostic> {
        let mut diagnostics = Vec::new();
        for held in self.views.keyed_instances(subject, resolved) {
            let way = if held.way.is_empty() {
                name.into()
            } else {
                format!("{}.", field_of(name, Some(&held.way)))
            };
            let spot = held.field.clone().map_or(Spot::Name, Spot::Field);
            let found = self.check_instance(&held, &way, keys);
            diagnostics
                .extend(found.into_iter().map(|diagnostic| Diagnostic { spot: spot.clone(), ..diagnostic }));
        }
        diagnostics
    }

    /// `outer` are the keys of the type that names it, whose hints apply to its arguments.
    pub(super) fn check_instance(&mut self, held: &Held, name: &str, outer: &Keys) -> Vec<Diagnostic> {
        // If its keys are wrong, or it fails whatever its arguments, its own derive says so.
        let keys = (self.parser)(held.keys.join(",")).filter(|_| self.verdicts.get(&held.key) != Some(&true));
        let Some(mut keys) = keys else { return Vec::new() };
        keys.context.cfg_definitions.extend_from_slice(&outer.context.cfg_definitions);
        keys.context.module_aliases.clone_from(&outer.context.module_aliases);
        keys.package.clone_from(&held.package);
        let claims = Claims::of(&keys, held.name.split('<').next().unwrap_or_default());
        let per_target = self.per_target(&held.subject, &keys, claims.resolved);
        let case = Case { subject: &held.subject, name, keys: &keys, claims, has_fields: true };
        self.run_checks(case, &per_target)
            .map_or_else(|| vec![unresolved_other(name)], |results| results.diagnostics)
    }

    /// Drops each diagnostic that a held type's derive has explained, and marks each that one still may.
    pub(super) fn drop_reported(
        &self,
        diagnostics: &mut Vec<Diagnostic>,
        subject: &Subject,
        resolved: &Resolved,
        is_own: bool,
    ) {
        diagnostics.retain_mut(|diagnostic| {
            let field = diagnostic.spot.field().filter(|_| is_own);
            if is_own && field.is_none() {
                return true;
            }
            let derived =
                self.views.held(subject, resolved, field).into_iter().filter(|held| held.is_derived);
            let verdicts: Vec<_> = derived
                .map(|held| self.verdicts.get(&held.key).copied().or(held.is_generic.then_some(false)))
                .collect();
            diagnostic.may_be_reported = verdicts.contains(&None);
            !verdicts.contains(&Some(true))
        });
    }
}

/// Says where the instance that a diagnostic is about is named.
pub(super) fn with_mention(mut diagnostic: Diagnostic, Mention { held, place, .. }: &Mention) -> Diagnostic {
    diagnostic
        .message
        .extend(place.iter().map(|place| format!("\nnote: `{}` is named at {place}", held.name)));
    diagnostic
}

pub(super) fn unresolved_other(name: &str) -> Diagnostic {
    let name = field_of(name, None);
    let message = format!(
        "`{name}` cannot be checked\ncause: a type in its `same_as` has no layout that can be read from the source\n\
         help: name one that has"
    );
    Diagnostic::new(Spot::Name, message)
}

/// One for each field that is to blame, and one for each key that no field explains.
fn independent(failures: Vec<Failure>) -> Vec<Diagnostic> {
    let repeats = |index: usize| {
        let Failure { cause, kind, diagnostic } = &failures[index];
        let is_alike = |other: &Failure| discriminant(&other.kind) == discriminant(kind);
        match cause {
            Some(_) => failures[..index].iter().any(|earlier| earlier.cause == *cause),
            None if failures[..index]
                .iter()
                .any(|earlier| earlier.diagnostic.message == diagnostic.message) =>
            {
                true
            }
            // Each has numbers of its own to correct.
            None if matches!(kind, ClaimKind::Expect(_)) => false,
            None => {
                failures[..index].iter().any(is_alike)
                    || failures.iter().any(|other| other.cause.is_some() && is_alike(other))
            }
        }
    };
    (0..failures.len())
        .filter(|&index| !repeats(index))
        .map(|index| failures[index].diagnostic.clone())
        .collect()
}
