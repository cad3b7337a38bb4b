//! A type's own pin files. Its verdict is that of `target-layout check` with the type's name.

use std::sync::Arc;

use layout_compare::pins::PinnedTarget;
use layout_compare::{Cause, Finding, Report, Rules, Settled, State, names};
use layout_core::Target;
use layout_model::collections::Map;
use layout_model::{Body, Interface, Item, ItemKind, Layout, Unresolved};
use layout_syntax::{Outcome, PerTarget};

use super::message::{Errors, details};
use crate::keys::{Diagnostic, Spot};
use crate::resolver::Crate;
use crate::resolver::checks::{Case, field_of};
use crate::suggest;

/// Rust's pointees, and what comparing them has shown. The key is the address of a pinned target, the
/// resolver's number for the list of pointees, and whether the comparison is strict.
pub type SoFar = Map<(usize, Option<usize>, bool), (Vec<Arc<Layout>>, Settled)>;

impl Crate {
    /// A target on which the type cannot be resolved is for the caller to refuse.
    pub(in crate::resolver) fn check_pins(
        &mut self,
        case: &Case<'_>,
        per_target: &PerTarget,
    ) -> Vec<Diagnostic> {
        if let Some((index, _)) = case.claims.pins.iter().find(|(_, pins)| pins.file.is_own()) {
            return vec![Diagnostic::new(Spot::Pins(*index), super::own::ONLY_FOR_A_CRATE)];
        }
        let mut errors = Errors::new();
        for (index, pins) in &case.claims.pins {
            // A type that none of the targets has is compared as this build defines it.
            let present =
                Some(pins.targets - per_target.absent).filter(|it| !it.is_empty()).unwrap_or(pins.targets);
            for pinned in
                pins.file.targets.iter().filter(|it| (present & case.claims.named).contains(it.target))
            {
                let (item, report) = self.compare_type(case, per_target, pinned);
                note_failure(&report, &item, *index, case, pinned, &mut errors);
            }
        }
        errors.into_messages().map(|(spot, message)| Diagnostic::new(spot, message)).collect()
    }

    fn compare_type(
        &mut self,
        case: &Case<'_>,
        per_target: &PerTarget,
        pinned: &PinnedTarget,
    ) -> (Item, Report) {
        let strict = pinned.rules.strict || case.keys.is_strict;
        let rules = Rules { names: vec![case.name.into()], strict, ..pinned.rules.clone() };
        let whole = rules
            .all
            .then(|| self.views.with_pointees(case.subject, &case.keys.context, pinned.target))
            .flatten();
        let key = (std::ptr::from_ref(pinned).addr(), whole.as_ref().map(|whole| whole.list), strict);
        let (mut pointees, mut settled) = self.pinned_so_far.remove(&key).unwrap_or_default();
        let layout = match whole {
            Some(whole) => {
                pointees.extend_from_slice(&whole.pointees[pointees.len()..]);
                whole.layout
            }
            None => self.layout_on(per_target, pinned.target),
        };
        let items = vec![self.item_of(case, layout, &rules)];
        let mut rust = Interface { items, pointees, ..Interface::default() };
        let report = pinned.compare_after(&rust, &rules, &mut settled);
        self.pinned_so_far.insert(key, (rust.pointees, settled));
        (rust.items.swap_remove(0), report)
    }

    fn item_of(&mut self, case: &Case<'_>, layout: Arc<Layout>, rules: &Rules) -> Item {
        // The name in a message may have a path or arguments, or be the way to a held type.
        let candidates = [field_of(case.name, None), layout.name.clone()];
        let name = candidates
            .into_iter()
            .filter(|name| names::bare(name) == case.claims.name)
            .max_by_key(String::len);
        let mut item =
            Item::new(ItemKind::Type, name.unwrap_or(case.claims.name.clone()), Body::Type(layout));
        item.c_name.clone_from(&case.keys.c_name);
        if let Some(location) =
            case.subject.definition().filter(|_| !rules.exceptions.is_empty() || !rules.accepted.is_empty())
        {
            item.path = self.views.path_of(location, &case.keys.context).unwrap_or(item.path);
        }
        item
    }

    fn layout_on(&mut self, per_target: &PerTarget, target: &Target) -> Arc<Layout> {
        let layout = match per_target.variants.iter().find(|(targets, _)| targets.contains(target)) {
            Some((_, Outcome::Type(resolved))) => self.views.layout_on(resolved, target),
            _ => Err("it is not defined there".into()),
        };
        layout.unwrap_or_else(|reason| Arc::new(Layout::unknown(Unresolved::unknown(reason))))
    }
}

/// Adds the first reason for which a type fails on one target. Its pin file is at `index` among its keys.
fn note_failure(
    report: &Report,
    item: &Item,
    index: usize,
    case: &Case<'_>,
    pinned: &PinnedTarget,
    errors: &mut Errors<Spot>,
) {
    let name = &item.name;
    let mut add = |headline, spot, details| errors.add(name, headline, pinned.target, || (spot, details));
    let Some(outcome) = report.outcomes.first() else { return };
    // A wrong `c_name` is the cause of whatever else is found.
    if let Some(finding) = report.findings().find(|finding| finding.cause == Cause::RenamedToNoMember) {
        let (spot, help) = no_such_member(finding, outcome.item.partner.as_deref(), item, pinned);
        return add(format!("the C type has no member `{}`", finding.sides[0].value), spot, help);
    }
    match (&outcome.findings[..], &outcome.state) {
        ([first, ..], _) if matches!(first.cause, Cause::Unmatched | Cause::RenamedToNothing) => {
            let sought = item.c_name.as_deref().unwrap_or(&case.claims.name);
            add(
                format!("the pin file has no type that matches `{sought}`"),
                Spot::PinName(index),
                no_such_type(sought, pinned),
            );
        }
        ([first, later @ ..], _) if first.fails() => {
            let layout = item.layout().map(|layout| &**layout);
            let spot = first.field().map_or(Spot::Name, |field| Spot::Field(field.into()));
            add(first.message(), spot, details(first, later, layout, pinned.target, &case.keys.pins[index]));
        }
        (_, State::Opaque(reason)) => {
            add(
                format!("`{name}` cannot be checked: it is {reason}"),
                Spot::Name,
                "\nhelp: remove its `pins`".into(),
            );
        }
        _ => {}
    }
}

fn no_such_member(
    finding: &Finding,
    partner: Option<&str>,
    item: &Item,
    pinned: &PinnedTarget,
) -> (Spot, String) {
    let Some((owner, field)) = finding.item.name.split_once('.') else { return (Spot::Name, String::new()) };
    let c = pinned.c.items.iter().find(|c| Some(c.path.as_str()) == partner).and_then(Item::layout);
    match c.filter(|_| owner == names::bare(&item.name)) {
        Some(c) => {
            let members =
                c.fields().iter().map(|member| member.name.as_str()).filter(|name| !name.is_empty());
            (
                Spot::Field(field.into()),
                format!(
                    "\n{}",
                    suggest(
                        &finding.sides[0].value.to_string(),
                        &members.collect::<Vec<_>>(),
                        "its members are"
                    )
                ),
            )
        }
        None => (Spot::Name, format!("\nnote: that is the `c_name` of `{owner}::{field}`")),
    }
}

fn no_such_type(name: &str, pinned: &PinnedTarget) -> String {
    let known = pinned.c.items.iter().filter(|item| item.kind.is_type()).flat_map(Item::names);
    match known.map(|known| (layout_core::text::edit_distance(name, known), known)).min() {
        Some((distance, known)) if distance <= name.len() / 3 + 1 => {
            format!("\nhelp: did you mean `c_name = \"{known}\"`?")
        }
        _ => "\nhelp: give its C name with `c_name`, or add it with `target-layout pin`".into(),
    }
}
