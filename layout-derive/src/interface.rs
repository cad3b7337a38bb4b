//! A module's functions, statics, constants and aliases, against those in a pin file.

use std::collections::BTreeMap;
use std::sync::Arc;

use layout_model::interface::{self, Outcome, Severity, Verdict};

use crate::keys::{Diagnostic, Spot};
use crate::native::{Crate, Module};
use crate::pins::Pins;

/// How many targets a message names.
const MOST_NAMED: usize = 3;
const SKIP: &str = "to leave it out, `skip` it in the settings and run `target-layout pin` again";

#[derive(Default)]
pub struct Report {
    /// How many items were compared.
    pub checked: usize,
    pub diagnostics: Vec<Diagnostic>,
}

/// A pin file of version 1 holds types alone.
pub fn check(krate: &mut Crate, module: &Module, pins: &[Arc<Pins>]) -> Report {
    // The targets of each message, by its first line and the rest.
    let mut report = Report::default();
    let mut faults = BTreeMap::<_, Vec<_>>::new();
    for Pins { file, path } in pins.iter().map(Arc::as_ref).filter(|pins| pins.file.has_interface()) {
        for (index, &target) in file.targets.iter().enumerate() {
            let (c, exceptions) = match file.interface(index) {
                Ok(pinned) => pinned,
                Err(error) => {
                    report
                        .diagnostics
                        .push(Diagnostic::new(Spot::Name, format!("{}, {error}", path.display())));
                    break;
                }
            };
            let place = (&module.location, module.path.as_deref());
            let Some(mut rust) = krate.views.interface(place, &module.keys.context, target) else {
                continue;
            };
            rust.apply(&exceptions, &mut |_| {});
            let is_skipped = |path: &str| {
                exceptions.iter().any(|it| {
                    it.c_name.is_none() && it.member.is_none() && interface::names_path(&it.pattern, path)
                })
            };
            let unread = rust.unread.iter().filter(|unread| !is_skipped(&unread.module)).map(|unread| {
                let place = unread.place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
                let first = format!(
                    "some of `{}` cannot be read, so its items may not all be checked",
                    unread.module
                );
                (first, format!("\ncause: {place}{}\nhelp: {SKIP}", unread.reason))
            });
            let outcomes = interface::check(&rust, &c, target, &file.prefixes);
            report.checked += outcomes.iter().filter(|it| matches!(it.verdict, Verdict::Compared(_))).count();
            for fault in
                unread.chain(outcomes.iter().filter_map(|outcome| fault(outcome, module.keys.is_strict)))
            {
                faults.entry(fault).or_default().push(target.triple());
            }
        }
    }
    for ((first, rest), targets) in faults {
        let more = targets.len().saturating_sub(MOST_NAMED);
        let more = if more > 0 { format!(" and {more} more") } else { String::new() };
        let on = targets[..targets.len().min(MOST_NAMED)].join(", ");
        report.diagnostics.push(Diagnostic::new(Spot::Name, format!("{first}\non {on}{more}{rest}")));
    }
    report
}

fn fault(outcome: &Outcome<'_>, is_strict: bool) -> Option<(String, String)> {
    let Outcome { rust, c, verdict, .. } = outcome;
    let (message, help) = match verdict {
        Verdict::Unresolved(reason) => {
            (format!("`{}` cannot be checked: {reason}", rust.title()), Some(SKIP))
        }
        Verdict::Compared(found) => match found.first()? {
            diagnostic if diagnostic.severity == Severity::Unresolved => {
                (diagnostic.message(rust), Some(SKIP))
            }
            diagnostic
                if diagnostic.severity == Severity::Mismatch
                    || (is_strict && diagnostic.severity == Severity::Warning) =>
            {
                (diagnostic.message(rust), diagnostic.help)
            }
            _ => return None,
        },
        Verdict::Unmatched | Verdict::Skipped(_) => return None,
    };
    let at = rust.place.as_ref().map(|place| format!(", at {place}")).unwrap_or_default();
    let field = if let Verdict::Compared(found) = verdict { found.first()?.parts } else { None };
    let (in_rust, in_c) = match field {
        Some((field, _)) => (format!("{}: {}, in {}", field.name, field.written, rust.path), None),
        None => (rust.declaration.text.clone(), c.map(|c| format!("\nC: {}", c.declaration.text))),
    };
    let help = help.map(|help| format!("\nhelp: {help}")).unwrap_or_default();
    Some((message, format!("\nRust: {in_rust}{at}{}{help}", in_c.unwrap_or_default())))
}
