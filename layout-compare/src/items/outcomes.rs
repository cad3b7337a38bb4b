//! From what was found of an item to its outcome.

use std::sync::Arc;

use layout_model::hash::Set;
use layout_model::{Interface, Item, ItemKind, Layout};

use crate::difference::Difference;
use crate::records::Fault;
use crate::rules::{FieldNote, FieldPath, RuleIndex};
use crate::{Action, Cause, Finding, Level, Outcome, Rules, Site, State, Step, Subject};

/// An item's outcome, while it is being worked out.
pub(super) struct Draft<'a> {
    /// Among Rust's items.
    pub index: usize,
    pub rust: &'a Item,
    pub c: Option<&'a Item>,
    pub is_loose: bool,
    /// With none, its differences decide.
    pub state: Option<State>,
    /// It is plain Rust, or a part of another type, and so has no outcome.
    pub is_left_out: bool,
    /// Rust's and C's, if it is a type whose layout was compared.
    pub layouts: Option<(&'a Layout, &'a Layout)>,
    pub faults: Vec<SharedFault<'a>>,
    /// All else that differs.
    differences: Vec<Difference>,
    /// The name and the state of each variant.
    pub variants: Vec<(&'a str, State)>,
}

/// A difference in layout, and the other types that have it.
pub(super) struct SharedFault<'a> {
    pub fault: Fault<'a>,
    pub comes_from: Option<String>,
    pub held_by: Vec<String>,
}

impl<'a> Draft<'a> {
    pub fn new(index: usize, rust: &'a Item, c: Option<&'a Item>) -> Self {
        Self {
            index,
            rust,
            c,
            is_loose: false,
            state: None,
            is_left_out: false,
            layouts: None,
            faults: Vec::new(),
            differences: Vec::new(),
            variants: Vec::new(),
        }
    }

    pub fn add(&mut self, difference: Difference) {
        self.differences.push(difference);
    }

    pub fn extend(&mut self, differences: impl IntoIterator<Item = Difference>) {
        self.differences.extend(differences);
    }

    /// One side has nothing to compare.
    pub fn opaque(&mut self, reason: &str) {
        self.state = Some(State::Opaque(reason.into()));
    }

    /// Adds the item's outcome, and one for each of its variants.
    pub fn finish(mut self, rules: &Rules, outcomes: &mut Vec<Outcome>) {
        let item = Arc::new(Subject {
            kind: self.rust.kind,
            name: self.rust.title(),
            path: self.rust.path.clone(),
            site: Site::of_item(self.rust),
            index: Some(self.index),
            partner: self.c.map(|c| c.path.clone()),
            is_loose: self.is_loose,
        });
        let mut findings = self.findings(&item, rules);
        let state = match (self.state, findings.first().map(|finding| finding.level)) {
            (Some(State::Unmatched), _) if item.partner.is_none() => State::Unmatched,
            (_, Some(Level::Mismatch)) => State::Differs,
            (_, Some(Level::Refusal)) => State::Refused,
            (state, _) => state.unwrap_or(State::Equal),
        };
        if state == State::Unmatched && !self.is_left_out && (rules.deny_unmatched || !rules.names.is_empty())
        {
            findings.push(unmatched(&item));
        }
        if !self.is_left_out || !findings.is_empty() {
            outcomes.push(Outcome { item: item.clone(), state, findings });
        }
        for (name, state) in self.variants {
            let variant = Arc::new(Subject {
                kind: ItemKind::Constant,
                name: format!("{}::{name}", item.name),
                path: format!("{}::{name}", item.path),
                is_loose: false,
                ..(*item).clone()
            });
            let findings = Vec::from_iter(
                (state == State::Unmatched && rules.deny_unmatched).then(|| unmatched(&variant)),
            );
            outcomes.push(Outcome { item: variant, state, findings });
        }
    }

    /// The gravest first. One refusal is enough, and beside a mismatch none is needed.
    fn findings(&mut self, item: &Arc<Subject>, rules: &Rules) -> Vec<Finding> {
        let mut of_layout = Vec::new();
        for SharedFault { fault, comes_from, held_by } in std::mem::take(&mut self.faults) {
            let Some((root, _)) = self.layouts else { break };
            let finding = fault.to_difference(root).into_finding(item.clone(), rules.strict);
            of_layout.push(Finding { comes_from, held_by, ..finding });
        }
        let mut differences = std::mem::take(&mut self.differences);
        differences.sort_by_key(Difference::level);
        let others = differences.into_iter().map(|it| it.into_finding(item.clone(), rules.strict)).collect();

        let mut findings = Vec::new();
        for group in [of_layout, others] {
            let mut has_mismatch = false;
            for mut finding in group {
                finding.may_follow = has_mismatch && finding.level == Level::Mismatch;
                has_mismatch |= finding.level == Level::Mismatch;
                self.locate(&mut finding);
                findings.push(finding);
            }
        }
        findings.sort_by_key(|finding| finding.level);
        let mut has_failed = false;
        findings.retain(|finding| {
            let is_needless = has_failed && finding.level == Level::Refusal;
            has_failed |= finding.fails();
            !is_needless
        });
        findings
    }

    /// Gives a side that has no site its item's, with the parameter or the result at fault marked.
    fn locate(&self, finding: &mut Finding) {
        for (side, item) in finding.sides.iter_mut().zip([Some(self.rust), self.c]) {
            let Some(item) = item.filter(|_| side.site == Site::default()) else { continue };
            let mark = match finding.member.first() {
                Some(Step::Parameter(index, _)) => {
                    item.declaration.parameters.get(*index).map(|(_, range)| range.clone())
                }
                Some(Step::Result) => item.declaration.result.clone(),
                None if matches!(finding.cause, Cause::Result | Cause::NoReturn) => {
                    item.declaration.result.clone()
                }
                _ => None,
            };
            side.site = Site { mark, ..Site::of_item(item) };
        }
    }
}

fn unmatched(item: &Arc<Subject>) -> Finding {
    refusal(item, Difference::in_rust(Cause::Unmatched, item.kind.name()))
}

fn refusal(item: &Arc<Subject>, difference: Difference) -> Finding {
    difference.at(item.site.clone(), Site::default()).into_finding(item.clone(), false)
}

/// A subject that is no item: a field, or source that could not be read.
fn other_subject(name: &str, site: Site, index: Option<usize>) -> Arc<Subject> {
    let path = name.into();
    Arc::new(Subject {
        kind: ItemKind::Type,
        name: name.into(),
        path,
        site,
        index,
        partner: None,
        is_loose: false,
    })
}

fn excused(item: Arc<Subject>, reason: &str) -> Outcome {
    Outcome { item, state: State::Excused(reason.into()), findings: Vec::new() }
}

fn refused(item: Arc<Subject>, difference: Difference) -> Outcome {
    Outcome { findings: vec![refusal(&item, difference)], item, state: State::Refused }
}

pub(super) fn of_field(field: &FieldPath, note: &FieldNote, rust: &Interface) -> Outcome {
    let holder = field.item.map(|index| Site::of_item(&rust.items[index]));
    let item = other_subject(&field.name, holder.unwrap_or_default(), field.item);
    match note {
        FieldNote::Skipped(reason) => excused(item, reason),
        FieldNote::RenamedToNoMember(c_name) => {
            refused(item, Difference::in_rust(Cause::RenamedToNoMember, &**c_name))
        }
    }
}

/// Source that could not be read is refused, unless a rule skips what it may hold.
pub(super) fn of_unread(
    rust: &Interface,
    rules: &RuleIndex<'_>,
    used_rules: &mut Set<usize>,
) -> Vec<Outcome> {
    let mut outcomes = Vec::new();
    for unread in &rust.unread {
        let subject =
            |name: &str| other_subject(name, Site::new(unread.place.as_ref(), &unread.module), None);
        let mut skipped = |path: &str, name: &str| {
            let skips = rules
                .about(path)
                .into_iter()
                .filter(|(_, it)| matches!(it.action, Action::Skip(_)) && it.field.is_none());
            used_rules.extend(skips.map(|(position, _)| position));
            rules.reason_to_skip(path).map(|reason| excused(subject(name), reason))
        };
        let whole = format!("{}::*", unread.module);
        if let Some(outcome) = skipped(&unread.module, &whole) {
            outcomes.push(outcome);
            continue;
        }
        let types: Vec<_> = unread.types.iter().filter_map(|path| skipped(path, path)).collect();
        if unread.types.is_empty() || types.len() < unread.types.len() {
            let mut difference = Difference::in_rust(Cause::Unread, &*unread.reason);
            difference.sides[0].kind = unread.module.as_str().into();
            outcomes.push(refused(subject(&whole), difference));
        }
        outcomes.extend(types);
    }
    outcomes
}
