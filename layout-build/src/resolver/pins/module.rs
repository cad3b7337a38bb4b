//! A module's pin files. For the whole crate, the verdict is that of `target-layout check`.

use layout_compare::pins::{PinnedTarget, VERSION};
use layout_compare::{Finding, Report, Rule, Rules, Verdict, unused_rules};
use layout_core::Target;
use layout_model::Interface;
use layout_model::collections::Set;
use layout_syntax::{Context, Declared, Listed, ModulePath, Request};

use super::message::{Errors, details};
use crate::build::Arguments;
use crate::keys::{Diagnostic, Spot};
use crate::pins::Pins;
use crate::resolver::{Crate, Module, pipeline};

const NOTHING_COMPARED: &str = "no type in this module is in the pin file, so nothing would be checked";

/// Where an error is shown: the path in the module of the type that it is about, if any, and a spot in that.
type Position = (Vec<String>, Spot);

/// A module's items on one pinned target.
struct Resolved<'p> {
    pinned: &'p PinnedTarget,
    rules: Rules,
    declared: Declared,
}

impl Resolved<'_> {
    fn compare(&self) -> Report {
        let mut report = self.pinned.compare(&self.declared.interface, &self.rules);
        report.excuse_rules_for(self.declared.left_out.iter().map(|(_, path)| path.as_str()), &self.rules);
        report
    }
}

/// One target's comparison.
struct Run {
    target: &'static Target,
    rules: Rules,
    report: Report,
}

impl Run {
    fn has_items(&self) -> bool {
        self.report.verdict() != Verdict::NothingCompared
    }
}

/// Gathers the errors of one module against one pin file.
struct Failures<'a> {
    /// The paths of the module's types, and of those that have `strict` among their own keys.
    types: Vec<&'a [String]>,
    strict_types: Vec<&'a [String]>,
    /// The file's path as it is written, and where it is written.
    file: &'a str,
    at_file: Position,
    errors: Errors<Position>,
}

impl Failures<'_> {
    fn add_findings(&mut self, resolved: &Resolved<'_>, report: &Report) {
        let target = resolved.pinned.target;
        for outcome in &report.outcomes {
            let is_strict = self.strict_types.iter().any(|listed| is_listed_as(listed, &outcome.item.path));
            for (position, finding) in outcome.findings.iter().enumerate() {
                if !is_shown(&outcome.findings[..=position], is_strict) {
                    continue;
                }
                self.errors.add_finding(&outcome.findings[position..], target, || {
                    let layout = layout_of(finding, &resolved.declared.interface);
                    let later = &outcome.findings[position + 1..];
                    (position_of(finding, &self.types), details(finding, later, layout, target, self.file))
                });
            }
        }
    }

    fn add_missing_names(&mut self, resolved: &Resolved<'_>) {
        for (name, _) in &resolved.declared.missing {
            let help = "correct `types` in the settings, and run `target-layout pin` again";
            self.add_at_file(format!("there is no item `{name}`"), resolved.pinned.target, help);
        }
    }

    fn add_empty_targets(&mut self, pins: &Pins, runs: &[Run]) {
        for pinned in &pins.file.targets {
            if !runs.iter().any(|run| run.target == pinned.target && run.has_items()) {
                self.add_at_file(
                    NOTHING_COMPARED.into(),
                    pinned.target,
                    "give a type its C name with `c_name`",
                );
            }
        }
    }

    fn add_at_file(&mut self, headline: String, target: &'static Target, help: &str) {
        self.errors.add("", headline, target, || (self.at_file.clone(), format!("\nhelp: {help}")));
    }
}

impl Crate {
    /// Whether this build has the `cfg` options that the file records for its target. If not, something
    /// has steered the build script, and those of the other targets are not to be trusted either.
    fn agrees_with_pinned_options(&mut self, pins: &Pins) -> bool {
        let own = pins.file.targets.iter().find(|pinned| pinned.target == self.views.build());
        own.iter().flat_map(|pinned| &pinned.options).all(|(name, is_set)| {
            self.views.holds_in_this_build(&if *is_set { name.clone() } else { format!("not({name})") })
        })
    }

    /// How to read the crate for one of a file's targets.
    pub(super) fn context_for(&mut self, pinned: &PinnedTarget, pins: &Pins, given: &Context) -> Context {
        let mut context = given.clone();
        context.inert_macros.clone_from(&pinned.rules.inert_attributes);
        if pinned.target != self.views.build() && self.agrees_with_pinned_options(pins) {
            let options = pinned.options.iter().map(|(name, is_set)| (name.clone(), is_set.to_string()));
            context.cfg_definitions.extend(options);
        }
        context
    }

    /// `types` are those of the module. The file is at `index` among its `pins`.
    pub(in crate::resolver) fn check_module_pins(
        &mut self,
        module: &Module,
        types: &[Listed],
        index: usize,
        pins: &Pins,
    ) -> Vec<(Vec<String>, Diagnostic)> {
        if pins.file.is_own() {
            return self.check_own_pins(module, index, pins).into_iter().map(|it| (Vec::new(), it)).collect();
        }
        let keys = &module.keys;
        let path = ModulePath { location: &module.location, path: module.path.as_deref() };
        // A smaller module may lack what the settings name. An older file did not have the settings.
        let only = Arguments::dependents_target();
        let is_whole =
            only.is_none() && pins.file.version == VERSION && self.views.is_root(path, &keys.context);
        let has_own_strict = |listed: &&Listed| {
            !listed.keys.is_empty() && self.keys_of(module, listed).is_some_and(|own| own.is_strict)
        };
        let mut failures = Failures {
            strict_types: types.iter().filter(has_own_strict).map(|listed| &listed.path[..]).collect(),
            types: types.iter().map(|listed| &listed.path[..]).collect(),
            file: &keys.pins[index],
            at_file: (Vec::new(), Spot::Pins(index)),
            errors: Errors::new(),
        };

        let mut runs = Vec::new();
        let resolved = pins.file.targets.iter().filter_map(|pinned| self.resolve_for(pinned, pins, module));
        // One target is compared while the next is resolved.
        pipeline::for_each(resolved, Resolved::compare, |resolved, report| {
            failures.add_findings(resolved, &report);
            if is_whole {
                failures.add_missing_names(resolved);
            }
            runs.push(Run { target: resolved.pinned.target, rules: resolved.rules.clone(), report });
        });

        if only.is_none() {
            warn_of_gone(runs.iter().map(|run| &run.report));
            if is_whole || !runs.iter().any(Run::has_items) {
                failures.add_empty_targets(pins, &runs);
            }
        }
        let mut messages: Vec<_> = failures.errors.into_messages().collect();
        if is_whole {
            for rule in self.failing_rules(&runs) {
                messages.push((
                    failures.at_file.clone(),
                    format!("{rule}\nhelp: then run `target-layout pin` again"),
                ));
            }
        }
        messages.into_iter().map(|((path, spot), message)| (path, Diagnostic::new(spot, message))).collect()
    }

    /// `None` if that target lacks the module.
    fn resolve_for<'p>(
        &mut self,
        pinned: &'p PinnedTarget,
        pins: &Pins,
        module: &Module,
    ) -> Option<Resolved<'p>> {
        let path = ModulePath { location: &module.location, path: module.path.as_deref() };
        let rules = Rules { strict: pinned.rules.strict || module.keys.is_strict, ..pinned.rules.clone() };
        let request = Request { names: &rules.names, all: rules.all, is_for_comparison: true };
        // `pin` does not look into functions, so it has not said which of their types C lacks.
        let takes_local_type = |name: &str| pinned.has_type(name);
        let context = self.context_for(pinned, pins, &module.keys.context);
        let declared = self.views.declared(path, &context, pinned.target, &request, &takes_local_type)?;
        Some(Resolved { pinned, rules, declared })
    }

    /// What is wrong with each rule that matches nothing, where that is an error.
    fn failing_rules(&mut self, runs: &[Run]) -> Vec<String> {
        let runs: Vec<_> = runs.iter().map(|run| (&run.rules, &run.report)).collect();
        let mut is_dormant =
            |rule: &Rule| rule.may_be_dormant(&|name, field| self.views.may_be_dormant(name, field));
        let unused = unused_rules(&runs, &mut is_dormant);
        unused.iter().filter(|unused| unused.fails).map(ToString::to_string).collect()
    }
}

/// A macro has no way to give a warning, but cargo shows what it prints. An item that this build lacks
/// may be in another, so it says nothing.
fn warn_of_gone<'r>(reports: impl Iterator<Item = &'r Report>) {
    let mut told = Set::default();
    for report in reports.filter(|report| !report.gone.is_empty()) {
        let here: Set<_> = report.outcomes.iter().map(|outcome| &outcome.item.path).collect();
        for gone in report.gone.iter().filter(|gone| here.contains(&gone.item) && told.insert(*gone)) {
            eprintln!(
                "warning: the accepted finding for {gone} is gone; run `target-layout check --accept`, and then `pin`"
            );
        }
    }
}

/// Whether the last of an item's findings so far is an error of its own. One that follows from an
/// earlier one goes with that, and one that comes from a held type is shown there.
fn is_shown(findings: &[Finding], is_strict: bool) -> bool {
    let Some((finding, earlier)) = findings.split_last() else { return false };
    let group_start =
        earlier.iter().rposition(|it| !it.may_follow).filter(|_| finding.may_follow).unwrap_or(earlier.len());
    let is_first_own = earlier[group_start..].iter().all(|it| it.comes_from.is_some());
    finding.comes_from.is_none() && is_first_own && (finding.fails() || is_strict)
}

/// `listed` is a type's path in the module.
fn is_listed_as(listed: &[String], path: &str) -> bool {
    path.rsplit("::").zip(listed.iter().rev()).all(|(a, b)| a == b)
}

fn layout_of<'a>(finding: &Finding, rust: &'a Interface) -> Option<&'a layout_model::Layout> {
    let item =
        rust.items.get(finding.item.index?).filter(|item| item.kind == layout_model::ItemKind::Type)?;
    item.layout().map(|layout| &**layout)
}

fn position_of(finding: &Finding, types: &[&[String]]) -> Position {
    let path = &finding.item.path;
    let listed = types.iter().filter(|listed| is_listed_as(listed, path)).max_by_key(|listed| listed.len());
    let spot = finding.field().map_or(Spot::Name, |field| Spot::Field(field.into()));
    (listed.map(|listed| listed.to_vec()).unwrap_or_default(), spot)
}
