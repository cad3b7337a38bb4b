//! From what was found of an item to its outcome.

use std::sync::Arc;

use layout_model::collections::{Set, sort_by_key};
use layout_model::{Interface, Item, ItemKind, Layout};

use crate::calls::outline;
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
    /// The C type that it was paired with by use.
    pub faced: Option<&'a Layout>,
    /// No name has paired it, and a use may yet.
    pub is_waiting: bool,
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
            faced: None,
            is_waiting: false,
            layouts: None,
            faults: Vec::new(),
            differences: Vec::new(),
            variants: Vec::new(),
        }
    }

    pub fn waiting(index: usize, rust: &'a Item) -> Self {
        Self { is_waiting: true, ..Self::new(index, rust, None) }
    }

    pub fn add(&mut self, difference: Difference) {
        difference.add_to(&mut self.differences);
    }

    pub fn extend(&mut self, differences: impl IntoIterator<Item = Difference>) {
        for difference in differences {
            self.add(difference);
        }
    }

    /// One side has nothing to compare.
    pub fn opaque(&mut self, reason: &str) {
        self.state = Some(State::Opaque(reason.into()));
    }

    /// Adds the item's outcome, and one for each of its variants.
    pub fn finish(mut self, rules: &Rules, is_partial: bool, outcomes: &mut Vec<Outcome>) {
        if self.rust.is_field() && self.is_waiting {
            return;
        }
        let item = Arc::new(Subject {
            kind: self.rust.kind,
            name: self.rust.title(),
            path: self.rust.path.clone(),
            site: Site::of_item(self.rust),
            index: Some(self.index),
            partner: self.c.map(|c| c.path.clone()).or(self.faced.map(|layout| layout.name.clone())),
            is_loose: self.is_loose,
            is_field: false,
        });
        let mut findings = self.findings(&item, rules);
        let state = match (self.state, State::after(findings.first().map(|finding| finding.level))) {
            (Some(State::Unmatched), _) if item.partner.is_none() => State::Unmatched,
            (Some(state), State::Equal) => state,
            (_, state) => state,
        };
        // An import is C's by its nature, so one that C lacks has not been checked.
        let is_import =
            matches!(self.rust.kind, ItemKind::Function | ItemKind::Static) && !self.rust.is_export();
        if state == State::Unmatched
            && (rules.deny_unmatched || !rules.names.is_empty() || (is_import && !is_partial))
        {
            let mut finding = unmatched(&item);
            finding.sides[0].kind =
                self.rust.layout().and_then(|it| it.signature()).map(outline).unwrap_or_default();
            findings.push(finding);
        }
        outcomes.push(Outcome::new(item.clone(), state, findings));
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
            outcomes.push(Outcome::new(variant, state, findings));
        }
    }

    /// The gravest first.
    fn findings(&mut self, item: &Arc<Subject>, rules: &Rules) -> Vec<Finding> {
        if self.faults.is_empty() && self.differences.is_empty() {
            return Vec::new();
        }
        let mut of_layout = Vec::new();
        for SharedFault { fault, comes_from, held_by } in std::mem::take(&mut self.faults) {
            let Some((root, _)) = self.layouts else { break };
            let finding = fault.to_difference(root).into_finding(item.clone(), rules.strict);
            of_layout.push(Finding { comes_from, held_by, ..finding });
        }
        let mut differences = std::mem::take(&mut self.differences);
        sort_by_key(&mut differences, Difference::level);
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
        sort_by_key(&mut findings, |finding| finding.level);
        // One refusal says enough, and beside a mismatch none is needed.
        for later in findings.iter_mut().skip(1).filter(|finding| finding.level == Level::Refusal) {
            later.may_follow = true;
        }
        findings
    }

    /// Gives a side that has no site its item's, with the parameter or the result at fault marked.
    fn locate(&self, finding: &mut Finding) {
        if let Some(faced) = self
            .faced
            .filter(|faced| faced.place.is_some() || !faced.identifiers.is_empty())
            .filter(|_| finding.sides[1].site == Site::default())
        {
            finding.sides[1].site = Site::new(faced.place.as_ref(), &faced.name);
        }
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
        is_field: false,
    })
}

/// A function that only C declares: the reason for which it is skipped, or what is wrong.
pub(super) fn of_c_item(c: &Item, found: Result<&str, Difference>) -> Outcome {
    let own = Arc::unwrap_or_clone(other_subject(&c.name, Site::of_item(c), None));
    let item = Arc::new(Subject { kind: c.kind, partner: Some(c.path.clone()), ..own });
    match found {
        Ok(reason) => excused(item, reason),
        Err(difference) => {
            let finding = difference.at(Site::default(), Site::of_item(c)).into_finding(item.clone(), false);
            Outcome::new(item, State::after(Some(finding.level)), vec![finding])
        }
    }
}

fn excused(item: Arc<Subject>, reason: &str) -> Outcome {
    Outcome::new(item, State::Excused(reason.into()), Vec::new())
}

fn refused(item: Arc<Subject>, difference: Difference) -> Outcome {
    let finding = refusal(&item, difference);
    Outcome::new(item, State::Refused, vec![finding])
}

pub(super) fn of_field(field: &FieldPath, note: &FieldNote, rust: &Interface) -> Outcome {
    let holder = field.item.map(|index| Site::of_item(&rust.items[index]));
    let own = Arc::unwrap_or_clone(other_subject(&field.name, holder.unwrap_or_default(), field.item));
    let item = Arc::new(Subject { is_field: true, ..own });
    match note {
        FieldNote::Skipped(reason) => excused(item, reason),
        FieldNote::RenamedToNoMember(c_name) => {
            refused(item, Difference::in_rust(Cause::RenamedToNoMember, &**c_name))
        }
    }
}

/// Source that could not be read is refused, unless a rule skips what it may hold.
pub(crate) fn of_unread(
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
