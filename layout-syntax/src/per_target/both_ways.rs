//! Tries a `cfg` option that is not known on some targets both ways, for one type.

use layout_core::{Target, TargetSet};

use super::{Context, Outcome, Reply, Resolved, Subject, TargetViews};
use crate::interface::are_same_layouts;
use crate::tokens::symbols::Symbol;

/// What a type is under each setting of the options that is possible.
struct Ways {
    types: Vec<Resolved>,
    /// The targets on which they are those.
    valid_for: TargetSet,
}

impl TargetViews<'_> {
    /// Those of `targets` on which `option` changes nothing, with the type there.
    pub(super) fn unchanged_by(
        &mut self,
        option: Symbol,
        subject: &Subject,
        context: &Context,
        mut targets: TargetSet,
    ) -> Vec<(TargetSet, Resolved)> {
        let mut found = Vec::new();
        while let Some(target) = targets.first() {
            let mut ways = Ways { types: Vec::new(), valid_for: targets };
            // One refusal stops the build, so the other targets are not worth the time.
            let (Some(()), [first, others @ ..]) =
                (self.add_ways(option, subject, context, target, &mut ways), &ways.types[..])
            else {
                break;
            };
            let tried = ways.valid_for | TargetSet::of(target);
            let mut is_unchanged = |target: &&Target| {
                others.iter().all(|other| {
                    match (self.layout_on(first, target), self.layout_on(other, target)) {
                        (Ok(a), Ok(b)) => are_same_layouts(&a, &b, [&[], &[]]),
                        _ => false,
                    }
                })
            };
            found.push((tried.iter().filter(&mut is_unchanged).collect(), *first));
            targets = targets - tried;
        }
        found
    }

    /// `None` if there is a way in which the type is not known.
    fn add_ways(
        &mut self,
        option: Symbol,
        subject: &Subject,
        context: &Context,
        target: &'static Target,
        ways: &mut Ways,
    ) -> Option<()> {
        let name = Some(self.files.symbols.text(option)).filter(|_| self.files.is_option(option))?;
        for is_set in [false, true] {
            let mut context = context.clone();
            context.cfg_definitions.push((name.to_string(), is_set.to_string()));
            if self.find_tree(&context, target).is_none() {
                self.trials_left = self.trials_left.checked_sub(1)?;
            }
            let tree = self.tree(&context, target);
            let Reply { outcome, valid_for } = self.ask(tree, target, subject, &context);
            ways.valid_for &= valid_for.names & valid_for.values;
            match (valid_for.decisive, outcome) {
                (Some(next), _) => self.add_ways(next, subject, &context, target, ways)?,
                (None, Outcome::Type(resolved)) => ways.types.push(resolved),
                (None, Outcome::Absent) => {}
                // A way in which a name is certainly missing is ruled out, since the crate compiles.
                (None, Outcome::Faults(faults)) => {
                    faults.iter().any(|fault| fault.is_missing).then_some(())?
                }
            }
        }
        Some(())
    }
}
