//! Checks what is no layout: functions, statics, constants, aliases, and types' callbacks and values.

use anyhow::Result;
use layout_check::compare::names;
use layout_core::Target;
use layout_model::interface::{
    self, Body, Exception, Finding, FormKind, Interface, Item, ItemKind, Outcome, Severity, Value, Verdict,
};
use rustc_hash::FxHashMap;

use super::exceptions::Exceptions;
use super::{Difference, Note, Report, Site, c_name_of, unread};
use crate::header::{Hint, Parsed, Sought};
use crate::settings::{Action, Job, Rule};

/// `compared` has the C name of each type whose layout was compared, by its Rust path.
pub(super) fn check(
    (mut rust, headers): (Interface, &Parsed),
    (target, job): (&'static Target, &Job),
    compared: &FxHashMap<String, String>,
    report: &mut Report,
) -> Result<()> {
    let mut exceptions = Exceptions::new(job);
    if job.types.is_empty() {
        rust.unread.iter().for_each(|unread| unread::account_for(unread, &mut exceptions, report));
    }
    report.used_rules.extend(exceptions.into_used());
    apply_rules(&mut rust, job, compared, report);
    let c = headers.interface(&Sought::Matching { hints: &hints(&rust, job), prefixes: &job.prefixes })?;
    let prefixes: Vec<_> = job.prefixes.iter().map(String::as_str).collect();
    for outcome in interface::check(&rust, &c, target, &prefixes) {
        record(&outcome, &rust, job, report);
    }
    Ok(())
}

/// The rules that bear on an interface, each with what it comes to there.
pub fn exceptions(job: &Job) -> (Vec<&Rule>, Vec<Exception>) {
    let exception = |rule: &Rule| {
        let (member, c_name) = match &rule.action {
            Action::Skip(_) => (rule.field.clone(), None),
            Action::Rename(name) => (rule.field.clone(), Some(name.clone())),
            Action::Opaque => (Some("*".into()), None),
            _ => return None,
        };
        Some(Exception { pattern: rule.ty.clone(), member, c_name })
    };
    job.rules.iter().filter_map(|rule| Some((rule, exception(rule)?))).unzip()
}

fn apply_rules(rust: &mut Interface, job: &Job, compared: &FxHashMap<String, String>, report: &mut Report) {
    let (rules, exceptions) = exceptions(job);
    for (item, index) in rust.apply(&exceptions, &mut |index| report.used_rules.push(rules[index].clone())) {
        if let (Action::Skip(reason), true) = (&rules[index].action, item.kind != ItemKind::Type) {
            report.of_kind(item.kind).skipped.push(Note::of_item(&item, reason));
        }
    }
    let Interface { forms, items, .. } = rust;
    items.retain_mut(|item| {
        if item.kind != ItemKind::Type {
            return true;
        }
        item.other_names = compared.get(&item.path).cloned().into_iter().collect();
        // An enum with no partner may still stand for constants.
        !item.other_names.is_empty()
            || item.form().is_some_and(|form| matches!(forms[form.0].kind, FormKind::Enum { .. }))
    });
}

fn hints(rust: &Interface, job: &Job) -> FxHashMap<Vec<u8>, Hint> {
    let mut hints = FxHashMap::<_, Hint>::default();
    for item in &rust.items {
        let has_parts = matches!(item.body, Body::Constant(Value::Bytes(_)));
        for (name, is_value) in item.sought_names(rust) {
            let hint =
                hints.entry(names::key(name.rsplit(' ').next().unwrap_or(&name)).collect()).or_default();
            hint.is_value |= is_value;
            hint.symbols.extend(item.symbol().map(|_| name.clone()));
            if let Some(ty) = item.type_name.as_ref().filter(|_| is_value) {
                hint.of_type = Some((c_name_of(ty, job).into(), has_parts));
            }
        }
    }
    hints
}

fn record(outcome: &Outcome<'_>, rust: &Interface, job: &Job, report: &mut Report) {
    let item = outcome.rust;
    let found = match (&outcome.verdict, item.kind) {
        (Verdict::Compared(found), _) => found,
        (Verdict::Unresolved(reason), kind) => {
            return report.unresolved_of(kind).push(Note::of_item(item, reason));
        }
        // The check of layouts has listed it.
        (_, ItemKind::Type) => return,
        (Verdict::Skipped(reason), kind) => {
            return report.of_kind(kind).skipped.push(Note::of_item(item, reason));
        }
        (Verdict::Unmatched, kind) => {
            report.unmatched_by_name |= !job.types.is_empty();
            return report.of_kind(kind).unmatched.push(item.title());
        }
    };
    let was_mismatched = item.kind == ItemKind::Type && report.mismatched_types.contains(&item.path);
    let mut is_mismatched = false;
    let mut is_checked = true;
    let mut unchecked_variants = 0;
    for finding in found {
        match finding.severity {
            Severity::Unresolved if is_mismatched => {}
            Severity::Unresolved => {
                let note = Note::of_item(item, &finding.message(item));
                report.unresolved_of(item.kind).extend(std::mem::take(&mut is_checked).then_some(note));
            }
            Severity::Unmatched => {
                let variant = format!("{}::{}", item.name, finding.member.as_deref().unwrap_or_default());
                report.of_kind(ItemKind::Constant).unmatched.push(variant);
                unchecked_variants += 1;
            }
            Severity::Warning if !job.strict => report.warnings.push(difference(outcome, finding)),
            _ => {
                let first = !std::mem::replace(&mut is_mismatched, true);
                report.mismatches.push(Difference { first, ..difference(outcome, finding) });
            }
        }
    }
    if item.kind != ItemKind::Type {
        let own = report.of_kind(item.kind);
        own.checked += usize::from(is_checked);
        own.mismatched += usize::from(is_mismatched);
        return report.loosely_paired.extend(outcome.is_loose.then(|| item.title()));
    }
    report.mismatched += usize::from(is_mismatched && !was_mismatched);
    if let Some(FormKind::Enum { variants, .. }) = item.form().map(|form| &rust[form].kind) {
        report.of_kind(ItemKind::Constant).checked +=
            variants.iter().filter(|it| !it.name.is_empty()).count() - unchecked_variants;
    }
}

fn difference(outcome: &Outcome<'_>, finding: &Finding<'_>) -> Difference {
    let site = |item: &Item| {
        let mark = finding.slot.and_then(|slot| match slot {
            Some(index) => item.declaration.parameters.get(index).map(|(_, range)| range.clone()),
            None => item.declaration.result.clone(),
        });
        Site { mark, ..Site::at(item.place.as_ref(), item.declaration.text.clone()) }
    };
    let (rust, c) = match finding.parts {
        Some((ours, theirs)) => (
            Site::at(ours.place.as_ref(), format!("{}: {}", ours.name, ours.written)),
            Site::at(theirs.place.as_ref(), crate::header::declarator(&theirs.written, &theirs.name)),
        ),
        None => (site(outcome.rust), outcome.c.map(site).unwrap_or_default()),
    };
    Difference {
        kind: outcome.rust.kind.name(),
        item: outcome.rust.title(),
        ty: outcome.rust.title(),
        field: finding.member.clone(),
        parameter: finding.slot.flatten().map(|index| index + 1),
        message: finding.message(outcome.rust),
        help: finding.help,
        cause: finding.cause,
        first: true,
        path: outcome.rust.path.clone(),
        c_type: outcome.c.map(|c| c.path.clone()).unwrap_or_default(),
        rust,
        c,
        loosely_paired: outcome.is_loose,
        comes_from: None,
        held_by: Vec::new(),
    }
}
