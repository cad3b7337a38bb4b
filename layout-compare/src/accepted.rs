//! Findings that the user knows of. Each excuses one finding, and only while its values stay the same.

use std::fmt;

use layout_model::collections::{Map, Set};

use crate::{Fact, Finding, Report, Side, State, Step};

/// A finding, in terms that an edit elsewhere does not change.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Accepted {
    /// The item's path, and the name of its kind.
    pub item: String,
    pub kind: String,
    /// The way to the part at fault, such as `parameter 2, pointee`.
    pub member: String,
    /// As [`Cause::id`](crate::Cause::id).
    pub cause: String,
    pub rust: String,
    pub c: String,
}

impl Accepted {
    pub fn of(finding: &Finding) -> Self {
        let step = |step: &Step| match step {
            Step::Field(name) | Step::Variant(name) | Step::Layout(name) => name.clone(),
            Step::Member { field, record: Some(_), name, .. } => format!("{field}, {name}"),
            Step::Member { name, .. } => name.clone(),
            Step::Parameter(index, _) => format!("parameter {}", index + 1),
            Step::Result => "result".into(),
            Step::Pointee => "pointee".into(),
            Step::Element => "element".into(),
        };
        let value = |Side { value, kind, .. }: &Side| match (value, kind) {
            _ if finding.cause.has_prose() => String::new(),
            (value, Fact::None) => value.to_string(),
            (value, kind) if value == kind => value.to_string(),
            (value, kind) => format!("{value}: {kind}"),
        };
        Self {
            item: finding.item.path.clone(),
            kind: finding.item.kind.name().into(),
            member: finding.member.iter().map(step).collect::<Vec<_>>().join(", "),
            cause: finding.cause.id().into(),
            rust: value(&finding.sides[0]),
            c: value(&finding.sides[1]),
        }
    }
}

impl fmt::Display for Accepted {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", self.item)?;
        if self.member.is_empty() {
            write!(f, " ({})", self.cause)
        } else {
            write!(f, " ({}: {})", self.member, self.cause)
        }
    }
}

impl Report {
    /// Sets these findings aside.
    pub fn accept(&mut self, all: &[Accepted]) {
        if all.is_empty() {
            return;
        }
        let mut unused = Map::<Accepted, usize>::default();
        all.iter().for_each(|accepted| *unused.entry(accepted.clone()).or_default() += 1);
        // The last item whose faults are all accepted. An enum's variants follow it.
        let mut holder = None;
        for outcome in &mut self.outcomes {
            let mut is_accepted = |finding: &mut Finding| {
                let left = finding.fails().then(|| unused.get_mut(&Accepted::of(finding))).flatten();
                left.filter(|left| **left > 0).map(|left| *left -= 1).is_some()
            };
            let has_findings = !outcome.findings.is_empty();
            outcome.accepted.extend(outcome.findings.extract_if(.., &mut is_accepted));
            let gravest = outcome.findings.first_mut().filter(|finding| finding.fails());
            let is_faulty_variant = !has_findings && matches!(outcome.state, State::Differs | State::Refused);
            match gravest {
                Some(first) => {
                    first.may_follow = false;
                    if outcome.state != State::Unmatched {
                        outcome.state = State::after(Some(first.level));
                    }
                }
                None if !outcome.accepted.is_empty() => {
                    outcome.state = State::Accepted;
                    holder = outcome.item.index;
                }
                None if is_faulty_variant && holder == outcome.item.index => outcome.state = State::Accepted,
                None => {}
            }
        }
        self.show_repeats_of_accepted_causes();
        self.gone = unused.into_iter().filter(|(_, left)| *left > 0).map(|(accepted, _)| accepted).collect();
    }

    /// A type that holds a cause is silent about it, which will not do once the cause itself is accepted.
    fn show_repeats_of_accepted_causes(&mut self) {
        let accepting = self.outcomes.iter().filter(|outcome| !outcome.accepted.is_empty());
        let paths: Set<_> = accepting.map(|outcome| outcome.item.path.clone()).collect();
        for finding in self.outcomes.iter_mut().flat_map(|outcome| &mut outcome.findings) {
            finding.comes_from.take_if(|path| paths.contains(path));
        }
    }
}
