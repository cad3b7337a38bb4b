//! A file from `pin --self`: a lock on the crate's own ABI.

use layout_compare::{Cause, Finding, Rules, release};
use layout_syntax::{ModulePath, Request};

use super::message::{Errors, sites};
use crate::keys::{Diagnostic, Spot};
use crate::pins::Pins;
use crate::resolver::{Crate, Module};

pub(super) const ONLY_FOR_A_CRATE: &str = "this pin file has a whole crate's own ABI, so it checks no smaller part\n\
    help: write `assert_layout!(mod crate, pins = …)`";

impl Crate {
    /// The file is at `index` among the module's `pins`.
    pub(super) fn check_own_pins(&mut self, module: &Module, index: usize, pins: &Pins) -> Vec<Diagnostic> {
        let keys = &module.keys;
        let path = ModulePath { location: &module.location, path: module.path.as_deref() };
        if !self.views.is_root(path, &keys.context) {
            return vec![Diagnostic::new(Spot::Pins(index), ONLY_FOR_A_CRATE)];
        }
        // `cargo test` builds a program, whose exports no one has linked with.
        let is_test = self.views.holds_in_this_build("test");
        let mut errors = Errors::new();
        for pinned in &pins.file.targets {
            let rules = Rules { strict: pinned.rules.strict || keys.is_strict, ..pinned.rules.clone() };
            let context = self.context_for(pinned, pins, &keys.context);
            let request = Request { names: &[], all: true, is_for_comparison: true };
            let Some(declared) = self.views.declared(path, &context, pinned.target, &request, &|_| false)
            else {
                continue;
            };
            let mut features = pinned.own_features.iter().flatten();
            let is_smaller = is_test
                || features.any(|name| !self.views.holds_in_this_build(&format!("feature = {name:?}")));
            let counts = |finding: &&Finding| {
                finding.fails() && !(is_smaller && matches!(finding.cause, Cause::Removed | Cause::Vanished))
            };
            let report =
                release::compare(&pinned.c, &release::view(&declared.interface), &rules, pinned.target);
            for findings in report.outcomes.iter().map(|outcome| &outcome.findings) {
                let Some(finding) = findings.first().filter(counts) else { continue };
                errors.add_finding(findings, pinned.target, || {
                    let help = "\nhelp: if this change is meant, run `target-layout pin --self` to record it";
                    ((), sites(finding, &findings[1..], ["new", "old"]) + help)
                });
            }
        }
        errors.into_messages().map(|((), message)| Diagnostic::new(Spot::Pins(index), message)).collect()
    }
}
