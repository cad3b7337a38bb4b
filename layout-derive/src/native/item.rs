//! One type: that of a derive, or of `assert_layout!`.

use std::path::PathBuf;

use layout_core::TargetSet;
use layout_syntax::{Anchor, FaultKind, Outcome, Outline, Resolved, Subject, Survey};

use super::judge::{Case, refusal};
use super::{Crate, Location};
use crate::claims::Claims;
use crate::keys::{Finding, Keys, Spot};

/// How to find a type in the source.
pub enum Whereabouts {
    /// By its name's place, or by its path in an adopted module.
    Item { name: Option<Location>, adopted: Option<(usize, Vec<String>)>, outline: Outline, is_generic: bool },
    /// A type in a macro call, and the call's keys.
    Call { start: Option<Location>, ty: Option<String>, keys: String },
}

pub struct Question {
    pub whereabouts: Whereabouts,
    pub name: String,
    pub keys: Keys,
    pub claims: Claims,
}

/// What the resolver makes of a type.
#[derive(Default)]
pub struct Sight {
    /// Its description and its numbers in this build, if it is resolved and checked in full.
    pub whole: Option<(&'static [u8], Numbers)>,
    /// If not, where the types that it names may still be looked up. It is in one of these places.
    pub anchors: Vec<Anchor>,
    pub frame: Frame,
    pub findings: Vec<Finding>,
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

/// The engine's numbers for this build, which rustc is to confirm.
pub struct Numbers {
    /// The size and the alignment, unless it has no size.
    pub extent: Option<[u64; 2]>,
    /// Those that rustc can tell.
    pub fields: Vec<FieldNumbers>,
}

#[derive(Clone)]
pub struct FieldNumbers {
    pub name: String,
    pub offset: u64,
    pub size: u64,
    /// Its type, unless that has no name which the resolver could have taken for another.
    pub named_type: Option<String>,
}

impl Crate {
    pub(super) fn look_at(&mut self, question: &Question) -> Sight {
        let mut sight = match &question.whereabouts {
            Whereabouts::Item { name, adopted, outline, is_generic } => {
                let found = match (adopted, name) {
                    (Some((module, path)), _) => self
                        .adopted
                        .get(*module)
                        .map(|module| self.worlds.locate_adopted(module, path, outline)),
                    (None, name) => {
                        name.as_ref().map(|Location(file, place)| self.worlds.locate(file, *place, outline))
                    }
                };
                match (found.filter(|found| !found.is_empty()), name) {
                    (Some(found), _) => self.look_at_item(found, *is_generic, question),
                    // A procedural macro made it.
                    (None, Some(Location(file, place))) => {
                        Sight { anchors: self.worlds.locate_around(file, *place), ..Sight::default() }
                    }
                    (None, None) => Sight::default(),
                }
            }
            Whereabouts::Call { start, ty, keys } => {
                let anchors = start
                    .as_ref()
                    .map(|Location(file, place)| self.worlds.locate_call(file, *place))
                    .unwrap_or_default();
                let subjects = anchors
                    .iter()
                    .map(|anchor| self.worlds.written(anchor, ty.as_ref()?, Some(keys)))
                    .collect::<Option<Vec<_>>>();
                let sight = subjects.and_then(|subjects| self.look_at_whole(&subjects, None, question));
                sight.unwrap_or(Sight { anchors, ..Sight::default() })
            }
        };
        sight.findings.extend(self.wrong_meanings(&question.keys));
        sight.files = self.unwatched(&question.claims.files);
        sight
    }

    fn look_at_item(&mut self, found: Vec<(Anchor, bool)>, is_generic: bool, question: &Question) -> Sight {
        let (anchors, are_rewritten): (Vec<_>, Vec<_>) = found.into_iter().unzip();
        let (key, is_as_written) = (anchors[0].key(), !are_rewritten.contains(&true));
        let subjects: Vec<_> = anchors.iter().map(Subject::item).collect();
        let whole =
            (is_as_written && !is_generic).then(|| self.look_at_whole(&subjects, Some(key), question));
        if let Some(mut sight) = whole.flatten() {
            // A name means the same throughout a module, so rustc need confirm it only once there.
            let confirmed = self.confirmed.entry(anchors[0].module()).or_default();
            for field in sight.whole.iter_mut().flat_map(|(_, numbers)| &mut numbers.fields) {
                field.named_type.take_if(|ty| {
                    anchors.len() == 1
                        && !ty.contains('!')
                        && !ty.contains("Self")
                        && !confirmed.insert(ty.clone())
                });
            }
            // Where the constant evaluator has the last word, so has it on the types that hold this.
            if sight.findings.iter().all(|finding| !finding.may_be_reported) {
                self.verdicts.insert(key, !sight.findings.is_empty());
            }
            return sight;
        }
        let findings = match &anchors[..] {
            [anchor]
                if is_generic && is_as_written && !self.is_stand_in && !question.claims.list.is_empty() =>
            {
                self.judge_generic(anchor, question)
            }
            _ => Vec::new(),
        };
        Sight { frame: self.frame(&anchors, question), anchors, findings, ..Sight::default() }
    }

    /// `None` unless the type, whichever of `subjects` it is, can be judged without rustc.
    /// `own` is its key, if this is its derive.
    fn look_at_whole(
        &mut self,
        subjects: &[Subject],
        own: Option<u32>,
        question: &Question,
    ) -> Option<Sight> {
        let Question { name, keys, claims, .. } = question;
        let (subject, rivals) = subjects.split_first().filter(|_| !self.is_stand_in)?;
        let survey = self.survey(subject, keys, claims.named);
        for rival in rivals {
            let other = self.survey(rival, keys, claims.named);
            (self.worlds.describe(&other) == self.worlds.describe(&survey)).then_some(())?;
        }
        let resolved = match &survey.here {
            Outcome::Type(resolved) if !survey.is_hinted => resolved,
            Outcome::Faults(faults) => {
                let certain = faults
                    .iter()
                    .filter(|fault| matches!(fault.kind, FaultKind::Undefined | FaultKind::Contradicted));
                let findings: Vec<_> = certain
                    .map(|fault| Finding {
                        may_be_reported: fault.held_by.iter().any(|&key| Some(key) != own),
                        ..refusal(name, fault, None)
                    })
                    .collect();
                return (!findings.is_empty()).then(|| Sight { findings, ..Sight::default() });
            }
            _ => return None,
        };
        let numbers = self.numbers(resolved)?;
        let case = Case { subject, name, keys, claims: claims.clone(), has_fields: own.is_some() };
        let mut judgement = self.judge(case, &survey)?;
        let mut findings = self.judge_instances(subject, resolved, name, keys);
        judgement.findings.retain(|own| findings.iter().all(|inner| inner.spot != own.spot));
        findings.append(&mut judgement.findings);
        self.quieten(&mut findings, subject, resolved, own.is_some());
        Some(Sight { whole: Some((judgement.description, numbers)), findings, ..Sight::default() })
    }

    /// `None` if it is too large.
    pub(super) fn numbers(&mut self, resolved: &Resolved) -> Option<Numbers> {
        use layout_core::record::RecordKind;
        use layout_model::TypeKind;

        let layout = self.worlds.layout(resolved)?;
        let fields = match &self.worlds.ty(resolved).kind {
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
    fn judge_generic(&mut self, anchor: &Anchor, question: &Question) -> Vec<Finding> {
        let Question { name, keys, claims, .. } = question;
        let judge = |this: &mut Self, subject: &Subject| {
            let survey = this.survey(subject, keys, claims.named);
            let is_resolved = matches!(survey.here, Outcome::Type(_)) && !survey.is_hinted;
            let case = Case { subject, name, keys, claims: claims.clone(), has_fields: true };
            Some(is_resolved.then(|| this.judge(case, &survey))??.findings)
        };
        if let Some(findings) = judge(self, &Subject::open(anchor)) {
            self.verdicts.insert(anchor.key(), !findings.is_empty());
            return findings;
        }
        let mut findings = judge(self, &Subject::item(anchor)).unwrap_or_default();
        for (held, place) in self.worlds.instances_of(anchor) {
            let note =
                place.map(|place| format!("\nnote: `{}` is named at {place}", held.name)).unwrap_or_default();
            let is_new = |finding: &Finding| findings.iter().all(|earlier| earlier.spot != finding.spot);
            let found: Vec<_> =
                self.judge_instance(&held, &held.name, keys).into_iter().filter(is_new).collect();
            findings.extend(
                found.into_iter().map(|finding| Finding { message: finding.message + &note, ..finding }),
            );
        }
        findings
    }

    fn frame(&mut self, anchors: &[Anchor], Question { keys, claims, .. }: &Question) -> Frame {
        const OTHER: &str = "`cfg` gives it other fields or another `repr` there, and with a type in it that only rustc can \
                             see, only this build's can be checked\nhelp: leave that target out, or check it with the `target-layout` program";
        let mut refused: Vec<(TargetSet, Option<String>)> = Vec::new();
        let (mut same, mut absent) = (TargetSet::ALL, TargetSet::ALL);
        for anchor in anchors {
            let Survey { here: Outcome::Type(here), variants, absent: lacking, .. } =
                self.survey(&Subject::frame(anchor), keys, claims.named)
            else {
                return Frame::default();
            };
            let (here, mut alike) = (self.worlds.id(&here), TargetSet::NONE);
            for (targets, outcome) in variants {
                match outcome {
                    Outcome::Type(there) if keys.is_portable || self.worlds.id(&there) == here => {
                        alike |= targets
                    }
                    Outcome::Faults(faults) => refused.push((targets, Some(faults[0].explanation()))),
                    _ => refused.push((targets, Some(OTHER.into()))),
                }
            }
            (same, absent) = (same & alike, absent & lacking);
        }
        refused.insert(0, (same, None));
        Frame { variants: refused, absent }
    }

    /// The entries of `cfg(…)` that this very build contradicts.
    pub(super) fn wrong_meanings(&mut self, keys: &Keys) -> Vec<Finding> {
        let mut findings = Vec::new();
        for (index, (option, predicate)) in keys.context.meanings.iter().enumerate() {
            let message = match self.worlds.agrees_with_build(option, predicate) {
                Ok(false) if !self.is_stand_in => format!(
                    "`cfg({option})` and `cfg({predicate})` differ in this build, so one does not mean the other\n\
                     help: give the predicate under which the build script sets `{option}`"
                ),
                Ok(_) => continue,
                Err(why) => format!("`{predicate}` is no `cfg` predicate: {why}"),
            };
            findings.push(Finding::new(Spot::Meaning(index), message));
        }
        findings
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
