//! The comparison's findings as compile errors.

use layout_compare::{Cause, Finding, Level, Step};
use layout_core::Target;
use layout_model::collections::Map;
use layout_model::{Layout, LayoutKind};

/// How many names of a list are given.
const MOST_NAMED: usize = 3;
/// How many of the findings that follow from a first one are given.
const MOST_EFFECTS: usize = 3;
/// How many fields a table has on each side of the one at fault.
const CONTEXT_ROWS: usize = 6;

pub(super) fn some_of(names: &[&str]) -> String {
    let more = names.len().saturating_sub(MOST_NAMED);
    let named = names[..names.len() - more].join(", ");
    if more == 0 { named } else { format!("{named} and {more} more") }
}

/// Errors, each once, with the targets that have it. `T` is where one is shown.
pub(super) struct Errors<T> {
    all: Vec<Error<T>>,
    /// By the path of the item and the headline.
    positions: Map<(String, String), usize>,
    /// By [`Finding::root_cause`].
    by_cause: Map<String, usize>,
}

struct Error<T> {
    at: T,
    headline: String,
    targets: Vec<&'static str>,
    details: String,
    /// The other items that have the same cause.
    others: Vec<String>,
}

impl<T> Errors<T> {
    pub fn new() -> Self {
        Self { all: Vec::new(), positions: Map::default(), by_cause: Map::default() }
    }

    /// `rest` gives where it is shown and its details, which are those of the first target.
    pub fn add(
        &mut self,
        path: &str,
        headline: String,
        target: &'static Target,
        rest: impl FnOnce() -> (T, String),
    ) {
        let position = *self.positions.entry((path.into(), headline.clone())).or_insert(self.all.len());
        if position == self.all.len() {
            let (at, details) = rest();
            self.all.push(Error { at, headline, targets: Vec::new(), details, others: Vec::new() });
        }
        self.all[position].targets.push(target.triple());
    }

    /// Adds the first of `findings`, or only its item's name if another item has had the same cause.
    pub fn add_finding(
        &mut self,
        findings: &[Finding],
        target: &'static Target,
        rest: impl FnOnce() -> (T, String),
    ) {
        let [finding, later @ ..] = findings else { return };
        let key = (finding.item.path.clone(), finding.message());
        let has_one_origin =
            later.iter().take_while(|it| it.may_follow).all(|it| it.origin == finding.origin);
        let first = finding.root_cause().filter(|_| has_one_origin && !self.positions.contains_key(&key));
        match first.map(|cause| *self.by_cause.entry(cause).or_insert(self.all.len())) {
            Some(first) if first < self.all.len() => {
                self.positions.insert(key, first);
                self.all[first].others.push(finding.item.name.clone());
                self.all[first].targets.push(target.triple());
            }
            _ => self.add(&key.0, key.1, target, rest),
        }
    }

    pub fn into_messages(self) -> impl Iterator<Item = (T, String)> {
        self.all.into_iter().map(|Error { at, headline, mut targets, details, others }| {
            targets.dedup();
            let others: Vec<_> = others.iter().map(String::as_str).collect();
            let more = if others.is_empty() {
                String::new()
            } else {
                format!("\nand {} more with this cause: {}", others.len(), some_of(&others))
            };
            (at, format!("{headline}\non {}{details}{more}", some_of(&targets)))
        })
    }
}

/// What follows a finding's headline. `later` are the item's findings after it, `layout` is the
/// item's on `target`, and `file` is the pin file.
pub(super) fn details(
    finding: &Finding,
    later: &[Finding],
    layout: Option<&Layout>,
    target: &Target,
    file: &str,
) -> String {
    let mut text = String::new();
    if let (Some(Step::Member { .. }) | None, Some(layout), Level::Mismatch) =
        (finding.member.first(), layout, finding.level)
    {
        text += &table(layout, finding.field(), target);
    }
    text += &sites(finding, later, ["Rust", "C"]);
    match (finding.level, finding.cause, &finding.item.partner) {
        (_, Cause::Unrecorded | Cause::ReadAsAnotherType, _) => {}
        (Level::Mismatch, _, Some(partner)) => {
            text += &format!(
                "\nhelp: C's side is `{partner}` in {file}; if the header has changed, run `target-layout pin` again"
            );
        }
        _ => {
            text += "\nhelp: to go on, `skip` it in the settings or run `target-layout check --accept`, and run `target-layout pin` again"
        }
    }
    text
}

/// Each side's declaration under its label, what follows from the finding, and the usual fix.
pub(super) fn sites(finding: &Finding, later: &[Finding], labels: [&str; 2]) -> String {
    let mut text = String::new();
    for (label, side) in labels.into_iter().zip(&finding.sides) {
        let place = side.site.place.as_ref().map(|place| format!(", at {place}")).unwrap_or_default();
        if !side.site.declaration.is_empty() {
            text += &format!("\n{label}: {}{place}", side.site.declaration);
        }
    }
    let effects =
        later.iter().take_while(|later| later.may_follow).filter(|later| later.comes_from.is_none());
    for effect in effects.take(MOST_EFFECTS) {
        text += &format!("\nthen: {}", effect.message());
    }
    if let Some(help) = finding.cause.help() {
        text += &format!("\nhelp: {help}");
    }
    text
}

/// A record's fields with their bytes, and with one of them marked.
fn table(layout: &Layout, marked: Option<&str>, target: &Target) -> String {
    let LayoutKind::Record { fields, is_enum: false, .. } = &layout.kind else { return String::new() };
    let marked = fields.iter().position(|field| Some(field.name.as_str()) == marked);
    let centre = marked.unwrap_or(fields.len().saturating_sub(CONTEXT_ROWS));
    let shown = centre.saturating_sub(CONTEXT_ROWS)..fields.len().min(centre + CONTEXT_ROWS + 1);
    let width =
        fields[shown.clone()].iter().map(|field| field.name.chars().count()).fold("field".len(), usize::max)
            + 4;

    let mut text = format!("\n\n  {:width$}{target}", "field");
    if shown.start > 0 {
        text += "\n  …";
    }
    for (position, field) in shown.clone().zip(&fields[shown.clone()]) {
        let mark = if Some(position) == marked { '>' } else { ' ' };
        text += &format!("\n{mark} {:width$}{}..{}", field.name, field.start(), field.end());
    }
    if shown.end < fields.len() {
        text += "\n  …";
    }
    text + &format!("\n  {:width$}{}\n  {:width$}{}\n", "size", layout.size, "align", layout.align)
}
