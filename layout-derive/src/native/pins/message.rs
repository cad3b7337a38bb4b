//! The comparison's findings as compile errors.

use layout_compare::{Cause, Finding, Level, Step};
use layout_core::Target;
use layout_model::hash::Map;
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
}

struct Error<T> {
    at: T,
    headline: String,
    targets: Vec<&'static str>,
    details: String,
}

impl<T> Errors<T> {
    pub fn new() -> Self {
        Self { all: Vec::new(), positions: Map::default() }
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
            self.all.push(Error { at, headline, targets: Vec::new(), details });
        }
        self.all[position].targets.push(target.triple());
    }

    pub fn into_messages(self) -> impl Iterator<Item = (T, String)> {
        self.all
            .into_iter()
            .map(|it| (it.at, format!("{}\non {}{}", it.headline, some_of(&it.targets), it.details)))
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
    for (language, side) in ["Rust", "C"].into_iter().zip(&finding.sides) {
        let place = side.site.place.as_ref().map(|place| format!(", at {place}")).unwrap_or_default();
        if !side.site.declaration.is_empty() {
            text += &format!("\n{language}: {}{place}", side.site.declaration);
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
    match (finding.level, finding.cause, &finding.item.partner) {
        (_, Cause::Unrecorded | Cause::ReadAsAnotherType, _) => {}
        (Level::Mismatch, _, Some(partner)) => {
            text += &format!(
                "\nhelp: C's side is `{partner}` in {file}; if the header has changed, run `target-layout pin` again"
            );
        }
        _ => text += "\nhelp: to leave it out, `skip` it in the settings and run `target-layout pin` again",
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
