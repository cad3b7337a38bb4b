//! What a comparison comes to on one target.

use layout_model::PointeeId;
use std::sync::Arc;

use layout_model::collections::Set;

use crate::rules::RuleIndex;
use crate::{Accepted, Action, Finding, Level, Namespace, Rule, Rules, Subject};

#[derive(Clone, Debug, Default)]
pub struct Report {
    /// In the order of Rust's items.
    pub outcomes: Vec<Outcome>,
    /// The indices of the rules that matched something.
    pub used_rules: Set<usize>,
    /// The names that were searched for in C. A pin file must have the answer for each.
    pub searched: Set<(Namespace, String)>,
    /// C's pointees whose insides mattered. A pin file must record these.
    pub pointees_read: Set<PointeeId>,
    /// The accepted findings that were not found.
    pub gone: Vec<Accepted>,
}

#[derive(Clone, Debug)]
pub struct Outcome {
    pub item: Arc<Subject>,
    pub state: State,
    /// The gravest first. Among those of a layout, a cause comes before what follows from it.
    pub findings: Vec<Finding>,
    /// The findings that would fail, and that the user has accepted.
    pub accepted: Vec<Finding>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum State {
    Equal,
    Differs,
    Refused,
    /// The user left it out, for this reason.
    Excused(String),
    /// All that is wrong with it has been accepted.
    Accepted,
    /// One side has nothing to compare, for this reason.
    Opaque(String),
    /// C has nothing of its name.
    Unmatched,
    /// Nor does anything show it to be meant for C: it is a type with no `repr`, or a variant of an enum
    /// of which C has no part.
    Plain,
}

impl State {
    /// That of an item which was compared, given the level of its gravest finding.
    pub(crate) fn after(gravest: Option<Level>) -> Self {
        match gravest {
            Some(Level::Mismatch) => Self::Differs,
            Some(Level::Refusal) => Self::Refused,
            Some(Level::Warning | Level::Note) | None => Self::Equal,
        }
    }
}

impl Outcome {
    pub(crate) fn new(item: Arc<Subject>, state: State, findings: Vec<Finding>) -> Self {
        Self { item, state, findings, accepted: Vec::new() }
    }
}

/// How a comparison ended. Of two verdicts, the greater counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Equal,
    /// No item was compared, so there is nothing to pass.
    NothingCompared,
    Refused,
    Differs,
}

impl Report {
    pub fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.outcomes.iter().flat_map(|outcome| &outcome.findings)
    }

    /// Counts as used the rules about these items, which only `all` would have compared.
    pub fn excuse_rules_for<'p>(&mut self, paths: impl Iterator<Item = &'p str>, rules: &Rules) {
        let index = RuleIndex::new(rules);
        let about = paths.flat_map(|path| index.about(path));
        self.used_rules.extend(about.filter(|(_, rule)| rule.field.is_none()).map(|(position, _)| position));
    }

    pub fn verdict(&self) -> Verdict {
        let was_compared = |outcome: &Outcome| {
            outcome.state == State::Equal
                || outcome.accepted.iter().any(|finding| finding.level == Level::Mismatch)
        };
        match self.findings().map(|finding| finding.level).min() {
            Some(Level::Mismatch) => Verdict::Differs,
            Some(Level::Refusal) => Verdict::Refused,
            _ if self.outcomes.iter().any(was_compared) => Verdict::Equal,
            _ => Verdict::NothingCompared,
        }
    }
}

/// A rule that matched nothing on any target.
#[derive(Clone, Copy, Debug)]
pub struct UnusedRule<'a> {
    pub rule: &'a Rule,
    /// It is a rename, without which a pairing is left to chance.
    pub fails: bool,
}

/// The rules that no target's comparison used, each once. `may_be_dormant` says whether a rename may
/// be for an item that only other features or targets have.
pub fn unused_rules<'a>(
    runs: &[(&'a Rules, &Report)],
    may_be_dormant: &mut dyn FnMut(&Rule) -> bool,
) -> Vec<UnusedRule<'a>> {
    let mut seen = Set::default();
    for (rules, report) in runs {
        seen.extend(report.used_rules.iter().map(|&index| &rules.exceptions[index]));
    }
    let mut unused = Vec::new();
    for rule in runs.iter().flat_map(|(rules, _)| &rules.exceptions) {
        if !rule.is_shared && seen.insert(rule) {
            let fails = matches!(rule.action, Action::Rename(_)) && !may_be_dormant(rule);
            unused.push(UnusedRule { rule, fails });
        }
    }
    unused
}

impl std::fmt::Display for UnusedRule<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} matches nothing; remove it, or mend its name", self.rule)
    }
}
