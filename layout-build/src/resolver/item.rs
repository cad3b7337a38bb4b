//! One type: that of a derive, or of `assert_layout!`.

use std::path::PathBuf;

use layout_core::TargetSet;
use layout_syntax::{
    FaultKind, ItemLocation, Outcome, Outline, PerTarget, Resolved, SourcePosition, Subject,
};

use super::Crate;
use super::checks::{Case, refusal, with_mention};
use crate::claims::Claims;
use crate::keys::{Diagnostic, Keys, Spot};
use crate::numbers::{FieldNumbers, Numbers};

/// How to find a type in the source.
#[derive(Clone)]
pub enum TypeOrigin {
    /// By its name's place, or by its path in a module that is in no file.
    Item {
        name: Option<SourcePosition>,
        parsed_from_tokens: Option<(usize, Vec<String>)>,
        outline: Outline,
        is_generic: bool,
    },
    /// A type in a macro call, and the call's keys.
    Call { start: Option<SourcePosition>, ty: Option<String>, keys: String },
}

#[derive(Clone)]
pub struct Question {
    pub origin: TypeOrigin,
    pub name: String,
    pub keys: Keys,
    pub claims: Claims,
}

/// What the resolver makes of a type.
#[derive(Default)]
pub struct Resolution {
    /// Its description and its numbers in this build, if it is resolved and checked in full.
    pub whole: Option<(&'static [u8], Numbers)>,
    /// If not, where the types that it names may still be looked up. It is in one of these places.
    pub locations: Vec<ItemLocation>,
    pub frame: Frame,
    pub diagnostics: Vec<Diagnostic>,
    /// Its pin files have been checked, though it may not be `whole`.
    pub has_checked_pins: bool,
    /// What cargo must watch.
    pub files: Vec<PathBuf>,
}

/// Where a type has other fields than in this build.
#[derive(Default)]
pub struct Frame {
    /// The targets that have this build's, and those that do not, with the cause. Empty if unknown.
    pub variants: Vec<(TargetSet, Option<String>)>,
    pub absent: TargetSet,
}

impl Crate {
    pub fn look_at(&mut self, question: &Question) -> Resolution {
        let mut resolution = match &question.origin {
            TypeOrigin::Item { name, parsed_from_tokens, outline, is_generic } => {
                let found = match (parsed_from_tokens, name) {
                    (Some((module, path)), _) => self
                        .parsed_from_tokens
                        .get(*module)
                        .map(|module| self.views.locate_in_tokens(module, path, outline)),
                    (None, name) => name.as_ref().map(|position| self.views.locate(position, outline)),
                };
                match (found.filter(|found| !found.is_empty()), name) {
                    (Some(found), _) => self.look_at_item(found, *is_generic, question),
                    // A procedural macro made it.
                    (None, Some(position)) => {
                        let (locations, attributes): (_, Vec<_>) =
                            self.views.locate_around(position).into_iter().unzip();
                        let attribute =
                            attributes.into_iter().flatten().next().filter(|_| !question.keys.is_portable);
                        let frame =
                            attribute.map(|attribute| self.frame_in_call(&attribute)).unwrap_or_default();
                        Resolution { locations, frame, ..Resolution::default() }
                    }
                    (None, None) => Resolution::default(),
                }
            }
            TypeOrigin::Call { start, ty, keys } => {
                let locations =
                    start.as_ref().map(|position| self.views.locate_call(position)).unwrap_or_default();
                let subjects = locations
                    .iter()
                    .map(|location| self.views.written(location, ty.as_ref()?, Some(keys)))
                    .collect::<Option<Vec<_>>>();
                let subjects = subjects.unwrap_or_default();
                let whole = self.look_at_whole(&subjects, None, question);
                whole.unwrap_or_else(|| Resolution { locations, ..self.pins_alone(&subjects, question) })
            }
        };
        resolution.diagnostics.extend(self.wrong_cfg_definitions(&question.keys));
        let mut files = question.claims.files.clone();
        for (index, pins) in &question.claims.pins {
            resolution.diagnostics.extend(self.changed_headers(pins, *index, &question.keys, &mut files));
        }
        resolution.files = self.unwatched(&files);
        resolution
    }

    fn look_at_item(
        &mut self,
        found: Vec<(ItemLocation, bool)>,
        is_generic: bool,
        question: &Question,
    ) -> Resolution {
        let (locations, are_rewritten): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        let key = locations[0].key();
        let is_as_written = !are_rewritten.contains(&true);
        let subjects: Vec<_> = locations.iter().map(Subject::item).collect();
        let whole =
            (is_as_written && !is_generic).then(|| self.look_at_whole(&subjects, Some(key), question));
        if let Some(mut resolution) = whole.flatten() {
            // A name means the same throughout a module, so rustc need confirm it only once there.
            let confirmed = self.confirmed.entry(locations[0].module()).or_default();
            for field in resolution.whole.iter_mut().flat_map(|(_, numbers)| &mut numbers.fields) {
                field.named_type.take_if(|ty| {
                    locations.len() == 1
                        && !ty.contains('!')
                        && !ty.contains("Self")
                        && !confirmed.insert(ty.clone())
                });
            }
            // Where the constant evaluator has the last word, so has it on the types that hold this.
            if resolution.diagnostics.iter().all(|diagnostic| !diagnostic.may_be_reported) {
                self.verdicts.insert(key, !resolution.diagnostics.is_empty());
            }
            return resolution;
        }
        let resolution = match &locations[..] {
            _ if !is_as_written => Resolution::default(),
            _ if !is_generic => self.pins_alone(&subjects, question),
            [location] if !self.is_unlisted_target && !question.claims.list.is_empty() => {
                self.check_generic(location, question)
            }
            _ => Resolution::default(),
        };
        Resolution { frame: self.frame(&locations, question), locations, ..resolution }
    }

    /// Checks the pin files of a type whose other claims are left to rustc.
    fn pins_alone(
        &mut self,
        subjects: &[Subject],
        Question { name, keys, claims, .. }: &Question,
    ) -> Resolution {
        let mut resolution = Resolution { has_checked_pins: !subjects.is_empty(), ..Resolution::default() };
        for subject in subjects.iter().filter(|_| !claims.pins.is_empty()) {
            let per_target = self.per_target(subject, keys, claims.resolved);
            let mut case = Case { subject, name, keys, claims: claims.clone(), has_fields: true };
            case.claims.named = claims.pins.iter().fold(TargetSet::NONE, |all, (_, pins)| all | pins.targets);
            let refusals = case.refuse_unresolved(&per_target);
            resolution
                .diagnostics
                .extend(refusals.into_iter().chain(self.check_pins(&case, &per_target)).take(1));
        }
        resolution
    }

    /// `None` unless the type, whichever of `subjects` it is, can be checked without rustc.
    /// `own` is its key, if this is its derive.
    fn look_at_whole(
        &mut self,
        subjects: &[Subject],
        own: Option<u32>,
        question: &Question,
    ) -> Option<Resolution> {
        let Question { name, keys, claims, .. } = question;
        let (subject, rivals) = subjects.split_first().filter(|_| !self.is_unlisted_target)?;
        let per_target = self.per_target(subject, keys, claims.resolved);
        for rival in rivals {
            let other = self.per_target(rival, keys, claims.resolved);
            (self.views.describe(&other) == self.views.describe(&per_target)).then_some(())?;
        }
        let resolved = match &per_target.here {
            Outcome::Type(resolved) if !per_target.is_hinted => resolved,
            Outcome::Faults(faults) => {
                let certain = faults
                    .iter()
                    .filter(|fault| matches!(fault.kind, FaultKind::Undefined | FaultKind::Contradicted));
                let diagnostics: Vec<_> = certain
                    .map(|fault| Diagnostic {
                        may_be_reported: fault.held_by.iter().any(|&key| Some(key) != own),
                        ..refusal(name, fault, None)
                    })
                    .collect();
                return (!diagnostics.is_empty())
                    .then(|| Resolution { diagnostics, ..Resolution::default() });
            }
            _ => return None,
        };
        let numbers = self.numbers(resolved)?;
        let case = Case { subject, name, keys, claims: claims.clone(), has_fields: own.is_some() };
        let mut results = self.run_checks(case, &per_target)?;
        let mut diagnostics = self.check_instances(subject, resolved, name, keys);
        results.diagnostics.retain(|own| diagnostics.iter().all(|inner| inner.spot != own.spot));
        diagnostics.append(&mut results.diagnostics);
        self.drop_reported(&mut diagnostics, subject, resolved, own.is_some());
        Some(Resolution { whole: Some((results.description, numbers)), diagnostics, ..Resolution::default() })
    }

    /// `None` if it is too large.
    pub(super) fn numbers(&mut self, resolved: &Resolved) -> Option<Numbers> {
        use layout_core::record::RecordKind;
        use layout_model::TypeKind;

        let layout = self.views.layout(resolved)?;
        let fields = match &self.views.ty(resolved).kind {
            TypeKind::Record { repr, is_enum: false, .. } => {
                let sized =
                    &layout.fields()[..layout.fields().len().saturating_sub(resolved.is_unsized().into())];
                // rustc may put a transparent struct's empty fields anywhere.
                let fixed = sized
                    .iter()
                    .filter(|field| repr.kind != RecordKind::Transparent || field.size.bytes() > 0);
                let numbers = |field: &layout_model::Field| FieldNumbers {
                    name: field.name.clone(),
                    offset: field.offset.bytes(),
                    size: field.size.bytes(),
                    named_type: named_type(&field.written).map(String::from),
                };
                fixed.map(numbers).collect()
            }
            _ => Vec::new(),
        };
        Some(Numbers {
            extent: (!resolved.is_unsized()).then(|| [layout.size.bytes(), layout.align.bytes()]),
            fields,
        })
    }

    /// Checks a generic type where its arguments cannot matter; or else with its defaults, and as
    /// the crate names it.
    fn check_generic(&mut self, location: &ItemLocation, question: &Question) -> Resolution {
        let Question { name, keys, claims, .. } = question;
        let run_checks = |this: &mut Self, subject: &Subject| {
            let per_target = this.per_target(subject, keys, claims.resolved);
            let is_resolved = matches!(per_target.here, Outcome::Type(_)) && !per_target.is_hinted;
            let case = Case { subject, name, keys, claims: claims.clone(), has_fields: true };
            Some(is_resolved.then(|| this.run_checks(case, &per_target))??.diagnostics)
        };
        if let Some(diagnostics) = run_checks(self, &Subject::open(location)) {
            self.verdicts.insert(location.key(), !diagnostics.is_empty());
            return Resolution { diagnostics, has_checked_pins: true, ..Resolution::default() };
        }
        let with_defaults = run_checks(self, &Subject::item(location));
        let mentions = self.views.instances_of(location);
        let is_unused = with_defaults.is_none() && mentions.is_empty() && !keys.are_a_modules;
        let mut diagnostics = with_defaults.unwrap_or_default();
        if is_unused && !self.views.may_have_other_instances(location) {
            let message = format!(
                "`{name}` is generic and this crate names no instance of it, so nothing would be checked\n\
                 help: name one, as in `assert_layout!({name}<…>)`"
            );
            diagnostics.push(Diagnostic::new(Spot::Name, message));
        }
        for mention in mentions.iter().filter(|mention| !mention.has_derived_holder) {
            let mut found = self.check_instance(&mention.held, &mention.held.name, keys);
            found.retain(|diagnostic| diagnostics.iter().all(|earlier| earlier.spot != diagnostic.spot));
            diagnostics.extend(found.into_iter().map(|diagnostic| with_mention(diagnostic, mention)));
        }
        Resolution { diagnostics, ..Resolution::default() }
    }

    /// For an item that a procedural macro made from input with this attribute in it.
    fn frame_in_call(&self, attribute: &str) -> Frame {
        let cause = format!(
            "a procedural macro makes it from input that has `{attribute}`, and is run for this build only\n\
             help: move it out of the macro's call, or add `assume_portable` if it is the same on every target"
        );
        let here = TargetSet::of(self.views.build());
        Frame { variants: vec![(here, None), (TargetSet::ALL - here, Some(cause))], absent: TargetSet::NONE }
    }

    fn frame(&mut self, locations: &[ItemLocation], Question { keys, claims, .. }: &Question) -> Frame {
        const OTHER: &str = "`cfg` gives it other fields or another `repr` there, and with a type in it that only rustc can \
                             see, only this build's can be checked\nhelp: leave that target out, or check it with the `target-layout` program";
        let mut refused: Vec<(TargetSet, Option<String>)> = Vec::new();
        let mut same = TargetSet::ALL;
        let mut absent = TargetSet::ALL;
        for location in locations {
            let PerTarget { here: Outcome::Type(here), variants, absent: lacking, .. } =
                self.per_target(&Subject::frame(location), keys, claims.resolved)
            else {
                return Frame::default();
            };
            let here = self.views.id(&here);
            let mut alike = TargetSet::NONE;
            for (targets, outcome) in variants {
                match outcome {
                    Outcome::Type(there) if keys.is_portable || self.views.id(&there) == here => {
                        alike |= targets
                    }
                    Outcome::Faults(faults) => refused.push((targets, Some(faults[0].explanation()))),
                    _ => refused.push((targets, Some(OTHER.into()))),
                }
            }
            same &= alike;
            absent &= lacking;
        }
        refused.insert(0, (same, None));
        Frame { variants: refused, absent }
    }

    /// The entries of `cfg(…)` that this very build contradicts.
    pub(super) fn wrong_cfg_definitions(&mut self, keys: &Keys) -> Vec<Diagnostic> {
        let mut diagnostics = Vec::new();
        for (index, (option, predicate)) in keys.context.cfg_definitions.iter().enumerate() {
            let message = match self.views.agrees_with_build(option, predicate) {
                Ok(false) if !self.is_unlisted_target => format!(
                    "`cfg({option})` and `cfg({predicate})` differ in this build, so one does not mean the other\n\
                     help: give the predicate under which the build script sets `{option}`"
                ),
                Ok(_) => continue,
                Err(why) => format!("`{predicate}` is no `cfg` predicate: {why}"),
            };
            diagnostics.push(Diagnostic::new(Spot::CfgDefinition(index), message));
        }
        diagnostics
    }
}

/// What is written inside any arrays of a literal length, unless that is plainly a pointer.
fn named_type(mut written: &str) -> Option<&str> {
    while let Some((element, len)) = written.strip_prefix('[').and_then(|inner| inner.rsplit_once("; "))
        && len.as_bytes().first().is_some_and(u8::is_ascii_digit)
        && !len.contains(' ')
    {
        written = element;
    }
    (!matches!(written.as_bytes(), [b'*' | b'&', ..]) && !written.contains("fn(")).then_some(written)
}
