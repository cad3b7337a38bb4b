//! Every type in a module.

use std::path::PathBuf;

use layout_core::TargetSet;
use layout_model::collections::{Map, Set};
use layout_syntax::{
    Access, Fault, FaultKind, Held, ItemLocation, Listed, Outcome, PerTarget, SourcePosition, Subject,
};

use super::Crate;
use super::checks::{Case, field_of, refusal, unresolved_other, with_mention};
use crate::build::Arguments;
use crate::claims::Claims;
use crate::keys::{Diagnostic, Keys, Spot};
use crate::numbers::Numbers;
use crate::pins::Pins;

const NOTHING_TO_CHECK: &str = "this module has no type with a defined layout, so nothing would be checked\n\
                                help: add `#[repr(C)]` to those that C sees";

/// A module to check, and its keys.
pub struct Module {
    /// The macro call, or the module itself.
    pub location: ItemLocation,
    /// The module's path at that call.
    pub path: Option<String>,
    pub keys: Keys,
    /// The keys as written, to which a type's own add.
    pub text: String,
    /// The targets that those of its types name, as far as the macro has seen them.
    pub named: TargetSet,
}

#[derive(Default)]
pub struct ModuleReport {
    /// Each with the path in the module of the type that it is about, if it is about one.
    pub diagnostics: Vec<(Vec<String>, Diagnostic)>,
    /// What rustc is to confirm, by each type's name.
    pub numbers: Vec<(String, Access, Numbers)>,
    /// The derived types that only rustc can see in full: each one's name and its path.
    pub left_to_rustc: Vec<(String, String)>,
    pub has_deprecated: bool,
    pub files: Vec<PathBuf>,
}

/// One type's part of that.
struct Verdict<'a> {
    listed: &'a Listed,
    subject: Subject,
    per_target: PerTarget,
    diagnostics: Vec<Diagnostic>,
}

impl Crate {
    /// The places of the macro call that starts here.
    pub fn calls_at(&mut self, position: &SourcePosition) -> Vec<ItemLocation> {
        self.views.locate_call(position)
    }

    /// The inline module whose `mod` is here, and if only its `items` show it, its index among those
    /// that are in no file.
    pub fn inline_module(
        &mut self,
        keyword: Option<&SourcePosition>,
        items: &str,
    ) -> Option<(ItemLocation, Option<usize>)> {
        if let Some(location) = keyword.and_then(|position| self.views.locate_module(position)) {
            return Some((location, None));
        }
        self.parsed_from_tokens.push(self.views.parse_from_tokens(items).ok()?);
        Some((self.parsed_from_tokens.last()?.clone(), Some(self.parsed_from_tokens.len() - 1)))
    }

    /// `is_left` says which types are left to a derive that has the module's keys.
    pub fn check_module(&mut self, module: &Module, is_left: impl Fn(&Listed) -> bool) -> ModuleReport {
        let mut report = ModuleReport::default();
        let mut diagnostics = self.wrong_cfg_definitions(&module.keys);
        // No type has an empty name, so these are the claims that all have.
        let common = Claims::of(&module.keys, "");
        let open = |(index, path): (usize, &String)| Some((index, Pins::open(path, None).ok()?));
        let pins: Vec<_> = module.keys.pins.iter().enumerate().filter_map(open).collect();
        let pinned = pins.iter().fold(TargetSet::NONE, |all, (_, pins)| all | pins.targets);
        // With no other key, the comparison alone decides what is a fault, as it does for `check`.
        let has_only_pins = !pins.is_empty() && common.list.is_empty();
        diagnostics.extend_from_slice(&common.diagnostics);
        let named =
            common.named | (pinned & Arguments::dependents_target().unwrap_or(TargetSet::ALL)) | module.named;
        match self.views.list(&module.location, module.path.as_deref(), &module.keys.context, named) {
            Ok(listing) if diagnostics.is_empty() => {
                let claims_something = !has_only_pins && (!module.text.is_empty() || module.path.is_some());
                diagnostics
                    .extend(listing.unread.iter().filter(|_| claims_something).map(|cause| unread(cause)));
                let hidden = listing.hidden.iter().filter(|_| claims_something && !common.named.is_empty());
                diagnostics.extend(hidden.map(|(name, cause)| hidden_type(name, cause)));
                let types = self.check_types(
                    module,
                    &listing.types,
                    is_left,
                    has_only_pins.then_some(pinned),
                    &mut report,
                );
                for (index, pins) in &pins {
                    diagnostics.extend(self.changed_headers(pins, *index, &module.keys, &mut report.files));
                    report.diagnostics.extend(self.check_module_pins(module, &listing.types, *index, pins));
                }
                if types == 0 && pins.is_empty() && diagnostics.is_empty() {
                    diagnostics.push(Diagnostic::new(Spot::Name, NOTHING_TO_CHECK));
                }
                report.has_deprecated = listing.has_deprecated;
            }
            Ok(_) => {}
            Err(why) => diagnostics.push(Diagnostic::new(Spot::Name, why)),
        }
        report.diagnostics.extend(diagnostics.into_iter().map(|diagnostic| (Vec::new(), diagnostic)));
        report.files.extend(common.files);
        report.files = self.unwatched(&report.files);
        report
    }

    /// Gives how many types are checked. `only_pins` has the pinned targets of a module with no other key.
    fn check_types(
        &mut self,
        module: &Module,
        types: &[Listed],
        is_left: impl Fn(&Listed) -> bool,
        only_pins: Option<TargetSet>,
        report: &mut ModuleReport,
    ) -> usize {
        let mut seen = Set::default();
        let mut verdicts = Vec::new();
        let mut count = 0;
        for listed in types {
            // Each target's definition of a name is found through the first.
            let is_first = seen.insert(&listed.path) || listed.is_in_this_build;
            let Some(keys) = self.keys_of(module, listed).filter(|_| is_first || !listed.keys.is_empty())
            else {
                continue;
            };
            let claims = Claims::of(&keys, &listed.name);
            report.files.extend_from_slice(&claims.files);
            if is_left(listed) {
                count += 1;
                continue;
            }
            let verdict = match only_pins.filter(|_| claims.list.is_empty()) {
                Some(pinned) => self.confirm_type(listed, &keys, claims, pinned, report),
                None => self.check_type(listed, &keys, claims, report),
            };
            if listed.is_generic && listed.is_in_this_build && verdict.is_none() && only_pins.is_none() {
                let (checked, diagnostics) = self.check_module_instances(listed, &keys);
                count += checked;
                report.diagnostics.extend(diagnostics.into_iter().map(|it| (listed.path.clone(), it)));
            }
            count += usize::from(verdict.is_some());
            verdicts.extend(verdict);
        }

        self.report_verdicts(verdicts, report);
        count
    }

    /// Adds each diagnostic that another type's does not explain.
    fn report_verdicts(&mut self, verdicts: Vec<Verdict<'_>>, report: &mut ModuleReport) {
        let mut failed = self.verdicts.clone();
        // For each cause, the fewest levels of fields between a type and it.
        let mut nearest = Map::default();
        for verdict in verdicts.iter().filter(|verdict| !verdict.diagnostics.is_empty()) {
            failed.insert(verdict.listed.location.key(), true);
            for fault in verdict.per_target.faults() {
                let depth = nearest.entry(cause_of(fault)).or_insert(fault.depth);
                *depth = fault.depth.min(*depth);
            }
        }
        let mut unknowns = Set::default();
        for Verdict { listed, subject, per_target, diagnostics } in verdicts {
            for mut diagnostic in diagnostics {
                let field = diagnostic.spot.field();
                let resolved = per_target.any_type();
                let held = field
                    .zip(resolved)
                    .map(|(field, resolved)| self.views.held(&subject, resolved, Some(field)))
                    .unwrap_or_default();
                let is_inherited = |fault: &Fault| {
                    fault.field.as_deref() == field && nearest.get(&cause_of(fault)) < Some(&fault.depth)
                };
                // The type that is nearest to a cause reports it.
                if held.iter().any(|held| failed.get(&held.key) == Some(&true))
                    || per_target.faults().any(is_inherited)
                {
                    continue;
                }
                // One unknown fact may stop every type in the module, and has one fix.
                let is_cause = |it: &&Fault| {
                    it.kind == FaultKind::Varying && diagnostic.message.contains(&it.explanation())
                };
                if let Some(fault) = per_target.faults().find(is_cause)
                    && !unknowns.insert(fault.reason.clone())
                {
                    continue;
                }
                diagnostic.message += &self.note_on_place(listed, field);
                report.diagnostics.push((listed.path.clone(), diagnostic));
            }
        }
    }

    /// An error of a module is shown at the macro's call, so it says where its type is.
    fn note_on_place(&mut self, listed: &Listed, field: Option<&str>) -> String {
        let Some(place) = &listed.place else { return String::new() };
        match field.and_then(|field| self.views.place_of_field(listed, field)) {
            Some(own) if own.line != place.line => {
                format!("\nnote: `{}` is at {own}, in the type at {place}", field_of(&listed.name, field))
            }
            _ => format!("\nnote: `{}` is at {place}", listed.name),
        }
    }

    /// Checks the instances of a generic type that nothing else in the module holds. Gives how many.
    fn check_module_instances(&mut self, listed: &Listed, keys: &Keys) -> (usize, Vec<Diagnostic>) {
        let mut mentions =
            if listed.has_repr { self.views.instances_of(&listed.location) } else { Vec::new() };
        mentions.retain(|mention| !mention.has_holder);
        let mut diagnostics = Vec::new();
        for mention in &mentions {
            let Held { subject, name, .. } = &mention.held;
            let claims = Claims::of(keys, &listed.name);
            let per_target = self.per_target(subject, keys, claims.resolved);
            let case = Case { subject, name, keys, claims, has_fields: true };
            let found = self
                .run_checks(case, &per_target)
                .map_or_else(|| vec![unresolved_other(name)], |it| it.diagnostics);
            diagnostics.extend(found.into_iter().map(|diagnostic| with_mention(diagnostic, mention)));
        }
        (mentions.len(), diagnostics)
    }

    /// `None` if its own are wrong, which its derive reports where it is built.
    pub(super) fn keys_of(&self, module: &Module, listed: &Listed) -> Option<Keys> {
        if listed.keys.is_empty() {
            return Some(module.keys.clone());
        }
        let own = (self.parser)(listed.keys.join(","))?;
        if module.path.is_some() && listed.is_in_this_build {
            // Its derive checks those, so only what says how to read it is wanted.
            let mut keys = Keys { c_name: own.c_name, ..module.keys.clone() };
            keys.is_portable |= own.is_portable;
            return Some(keys);
        }
        let lists =
            [&module.text].into_iter().chain(&listed.keys).map(|list| list.trim().trim_end_matches(','));
        let mut keys = (self.parser)(lists.filter(|list| !list.is_empty()).collect::<Vec<_>>().join(","))?;
        keys.context.module_aliases.clone_from(&module.keys.context.module_aliases);
        keys.context.takes_options |= module.keys.context.takes_options;
        Some(Keys { module_pins: module.keys.pins.len(), are_a_modules: true, ..keys })
    }

    /// Has rustc confirm the numbers of a type that is only compared with pin files. If none of them is
    /// for this build, C's rules must give the same numbers here.
    fn confirm_type<'a>(
        &mut self,
        listed: &'a Listed,
        keys: &Keys,
        claims: Claims,
        pinned: TargetSet,
        report: &mut ModuleReport,
    ) -> Option<Verdict<'a>> {
        if listed.is_generic || listed.is_derived || !listed.has_repr || self.is_unlisted_target {
            return None;
        }
        let subject = Subject::item(&listed.location);
        let per_target = self.views.in_this_build(&subject, &keys.context);
        let Outcome::Type(resolved) = &per_target.here else { return None };
        if let Some(access) = &listed.access {
            report
                .numbers
                .extend(self.numbers(resolved).map(|numbers| (listed.name.clone(), access.clone(), numbers)));
        }
        if pinned.contains(self.views.build()) {
            return None;
        }
        let case = Case { subject: &subject, name: &listed.name, keys, claims, has_fields: true };
        let diagnostics = self.run_checks(case, &per_target)?.diagnostics;
        Some(Verdict { listed, subject, per_target, diagnostics })
    }

    /// `None` if it is no type to check.
    fn check_type<'a>(
        &mut self,
        listed: &'a Listed,
        keys: &Keys,
        mut claims: Claims,
        report: &mut ModuleReport,
    ) -> Option<Verdict<'a>> {
        let is_pinned = !claims.pins.is_empty();
        let mut subject =
            if listed.is_generic { Subject::open(&listed.location) } else { Subject::item(&listed.location) };
        let mut per_target = self.per_target(&subject, keys, claims.resolved);
        if listed.is_generic && per_target.any_type().is_none() {
            subject = Subject::item(&listed.location);
            per_target = self.per_target(&subject, keys, claims.resolved);
        }
        // What is plain Rust, or has a layout only as an instance, is no concern unless C has it too.
        let is_plain = |outcome: &Outcome| match outcome {
            Outcome::Faults(faults) => faults.iter().any(|fault| match fault.kind {
                FaultKind::Empty => true,
                FaultKind::NoRepr | FaultKind::Generic => !is_pinned,
                FaultKind::Undefined => !is_pinned && !listed.is_c,
                _ => false,
            }),
            outcome => matches!(outcome, Outcome::Absent),
        };
        let is_plain_here = is_plain(&per_target.here);
        for (targets, _) in per_target.variants.iter().filter(|(_, there)| is_plain_here && is_plain(there)) {
            claims.leave_out(*targets);
        }
        if is_plain_here && claims.named.is_empty() {
            return None;
        }

        let mut diagnostics = std::mem::take(&mut claims.diagnostics);
        let is_for_rustc =
            self.is_unlisted_target || per_target.is_hinted || !matches!(per_target.here, Outcome::Type(_));
        match (&per_target.here, &listed.access) {
            (_, Some(access)) if is_for_rustc && listed.is_derived && !is_plain_here => {
                report.left_to_rustc.push((listed.name.clone(), access.path.clone()));
                return Some(Verdict { listed, subject, per_target, diagnostics });
            }
            (Outcome::Faults(faults), _) if !is_plain_here => {
                diagnostics.extend(faults.iter().map(|fault| refusal(&listed.name, fault, None)));
                return Some(Verdict { listed, subject, per_target, diagnostics });
            }
            (Outcome::Type(resolved), Some(access)) if !listed.is_derived && !self.is_unlisted_target => {
                report.numbers.extend(
                    self.numbers(resolved).map(|numbers| (listed.name.clone(), access.clone(), numbers)),
                );
            }
            _ => {}
        }
        if self.is_unlisted_target {
            diagnostics.extend(
                (claims.list.is_empty() || claims.list.iter().any(|claim| claim.needs_this_build()))
                    .then(|| outside_the_table(&listed.name)),
            );
            per_target.here = Outcome::Absent;
        }
        let case = Case { subject: &subject, name: &listed.name, keys, claims, has_fields: true };
        diagnostics.extend(
            self.run_checks(case, &per_target)
                .map_or_else(|| vec![unresolved_other(&listed.name)], |it| it.diagnostics),
        );
        if let (Outcome::Type(resolved), false) = (&per_target.here, listed.is_derived) {
            diagnostics.extend(self.check_instances(&subject, resolved, &listed.name, keys));
        }
        Some(Verdict { listed, subject, per_target, diagnostics })
    }
}

fn cause_of(fault: &Fault) -> (Option<String>, String) {
    (fault.place.as_ref().map(ToString::to_string), fault.reason.clone())
}

fn outside_the_table(name: &str) -> Diagnostic {
    let message = format!(
        "`{name}` cannot be checked for this build\ncause: its target is not one of rustc's own, so only rustc knows the numbers\n\
         help: derive `TargetLayout` for it, or use `expect` with a `target`"
    );
    Diagnostic::new(Spot::Name, message)
}

fn hidden_type(name: &str, cause: &str) -> Diagnostic {
    let message = format!("`{name}` cannot be checked, and another target may have it\ncause: {cause}");
    Diagnostic::new(Spot::Name, message.replacen("; ", "\nhelp: ", 1))
}

fn unread(cause: &str) -> Diagnostic {
    let message =
        format!("some of the module cannot be read, so its types may not all be checked\ncause: {cause}");
    Diagnostic::new(Spot::Name, message.replacen("; ", "\nhelp: ", 1))
}
