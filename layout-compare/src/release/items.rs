//! Gives each item of the old release an outcome.

use std::sync::Arc;

use layout_model::collections::{Map, Set, sort_by_key};
use layout_model::{Body, Interface, Item, ItemKind, Layout, LayoutKind, Unresolved};

use super::flow::{Chance, Flow};
use super::values::in_doubt;
use super::{Walk, name_of};
use crate::comparer::{is_hidden, is_in_doubt};
use crate::difference::Difference;
use crate::items::{compare_values, of_unread};
use crate::{Action, Cause, Level, Outcome, Report, Site, State, Step, Subject, names};

fn is_linked(item: &Item) -> bool {
    matches!(item.kind, ItemKind::Function | ItemKind::Static)
}

/// An item of the new release by its path, or else by its name if only one new item has that.
struct Successors<'a> {
    by_path: Map<&'a str, &'a Item>,
    by_name: Map<&'a str, Option<&'a Item>>,
}

/// `Flags::READ` or `Config`, without modules. Those are in lower case.
fn title(item: &Item) -> &str {
    let mut rest = item.name.as_str();
    while let Some((module, after)) = rest.split_once("::")
        && !module.contains(|sign: char| sign.is_uppercase() || sign == '<')
    {
        rest = after;
    }
    rest
}

impl<'a> Successors<'a> {
    fn of(kind: ItemKind, old: &'a Interface, new: &'a Interface) -> Self {
        let known: Set<_> = old.items.iter().filter(|it| it.kind == kind).map(|it| &it.name).collect();
        let mut this = Self { by_path: Map::default(), by_name: Map::default() };
        for item in new.items.iter().filter(|item| item.kind == kind) {
            this.by_path.insert(&item.name, item);
            if !known.contains(&item.name) {
                this.by_name.entry(title(item)).and_modify(|it| *it = None).or_insert(Some(item));
            }
        }
        this
    }

    /// An error where several may be meant.
    fn find(&self, old: &Item) -> Result<Option<&'a Item>, Box<Difference>> {
        match (self.by_path.get(&*old.name), self.by_name.get(title(old))) {
            (Some(same), _) | (None, Some(Some(same))) => Ok(Some(same)),
            (None, Some(None)) => {
                Err(Difference::in_rust(Cause::Unresolved, "the new release has it in several other modules")
                    .into())
            }
            (None, None) => Ok(None),
        }
    }
}

fn unresolved(cause: &Unresolved, release: &str) -> Vec<Difference> {
    vec![Difference::in_rust(Cause::Unresolved, format!("in the {release} release, {}", cause.reason))]
}

impl<'a> Walk<'a> {
    pub(super) fn report(&mut self) -> Report {
        let old = self.old;
        let new = self.new;
        let mut outcomes = of_unread(old, self.rules, &mut self.used_rules);
        let told: Set<_> = outcomes.iter().map(|it| it.item.name.clone()).collect();
        outcomes.extend(
            of_unread(new, self.rules, &mut self.used_rules)
                .into_iter()
                .filter(|it| !told.contains(&it.item.name)),
        );
        if let Some(maker) = &old.unrun_macro {
            let whole = Item::new(ItemKind::Function, "crate", Body::RunTime(String::new()));
            outcomes.push(self.outcome(&whole, None, vec![Difference::in_rust(Cause::MayBeMade, &**maker)]));
        }

        let symbols: Map<_, _> =
            new.items.iter().filter(|it| is_linked(it)).map(|it| (&it.name, it)).collect();
        for item in old.items.iter().filter(|item| is_linked(item)) {
            let successor = symbols.get(&item.name).copied();
            let found = if self.is_skipped(item) { Vec::new() } else { self.symbol(item, successor) };
            outcomes.push(self.outcome(item, successor, found));
        }
        self.compare_pending();
        outcomes.extend(self.public_types());
        outcomes.extend(self.paired_types());

        let constants = Successors::of(ItemKind::Constant, old, new);
        for item in old.items.iter().filter(|item| item.kind == ItemKind::Constant) {
            outcomes.push(match constants.find(item) {
                Ok(successor) => self.outcome(item, successor, constant(item, successor)),
                Err(doubt) => self.outcome(item, None, vec![*doubt]),
            });
        }
        Report { outcomes, used_rules: std::mem::take(&mut self.used_rules), ..Report::default() }
    }

    fn is_skipped(&self, item: &Item) -> bool {
        self.rules.reason_to_skip(&item.name).is_some()
    }

    fn symbol(&mut self, old: &'a Item, new: Option<&'a Item>) -> Vec<Difference> {
        let Some(new) = new else {
            let unread = self.new.unread.first().map(|it| format!("`{}`, which cannot be read,", it.module));
            let maker =
                self.new.unrun_macro.clone().or(unread).map(|it| Difference::in_rust(Cause::MayBeMade, it));
            // An option that is not known may have kept it out of the old release too.
            return match old.layout().filter(|it| is_in_doubt(it)).and_then(|it| it.unresolved()) {
                Some(cause) => unresolved(cause, "old"),
                None => vec![maker.unwrap_or(Difference::new(Cause::Removed))],
            };
        };
        let Some((from, to)) = old.layout().zip(new.layout()) else {
            return vec![Difference::new(Cause::Removed)];
        };
        if let Some(refusal) = in_doubt(from, to) {
            return vec![refusal];
        }
        match (&old.body, &new.body, from.signature().zip(to.signature())) {
            (Body::Function { .. }, Body::Function { .. }, Some((before, after))) => {
                let mut found = self.signatures(before, after, Flow::OUT);
                found.extend(moved_parameters(old, new));
                found
            }
            (
                Body::Static { is_mutable: was_mutable, is_thread_local: was_local, .. },
                Body::Static { is_mutable, is_thread_local, .. },
                _,
            ) if was_local == is_thread_local => {
                let flow = if *was_mutable { Flow::BOTH } else { Flow::OUT };
                // Only the address of a handle is of use.
                let mut found = if is_hidden(from) { Vec::new() } else { self.values(from, to, flow, true) };
                let cause = if *was_mutable { Cause::NowReadOnly } else { Cause::NowWritable };
                found.extend((was_mutable != is_mutable).then(|| Difference::new(cause)));
                found
            }
            _ => vec![Difference::between(Cause::NewKind, sort_of_symbol(new), sort_of_symbol(old))],
        }
    }

    /// Pairs by name those that no export has reached. It gives the outcomes of those that form no pair.
    fn public_types(&mut self) -> Vec<Outcome> {
        let old = self.old;
        let new = self.new;
        let has_exports = old.items.iter().any(is_linked);
        // With no exports the types are the interface, and either side may write one.
        let flow = if has_exports { Flow { outward: Chance::Maybe, ..Flow::BOTH } } else { Flow::BOTH };
        let successors = Successors::of(ItemKind::Type, old, new);
        let types = |all: &'a Interface| {
            all.items
                .iter()
                .filter(|it| it.kind == ItemKind::Type)
                .filter_map(|it| Some((it, &**it.layout()?)))
        };
        let pointees: Set<_> = self.behind.keys().map(|(pointee, ..)| *pointee).collect();
        let is_free = |layout: &Layout| match layout.kind {
            LayoutKind::Pointer(pointer) if old.pointee(pointer).signature().is_some() => {
                !pointees.contains(&old.pointee(pointer).address())
            }
            _ => name_of(layout).is_empty() || !self.reached.contains(name_of(layout)),
        };
        let free: Vec<_> = types(old).filter(|(_, layout)| !is_hidden(layout) && is_free(layout)).collect();
        let mut by_size = Map::<_, Vec<_>>::default();
        let newcomers = successors.by_name.values().flatten().filter_map(|it| Some((*it, &**it.layout()?)));
        newcomers.for_each(|it| by_size.entry(it.1.size).or_default().push(it));
        let mut outcomes = Vec::new();
        let mut gone = Vec::new();
        for (item, layout) in free {
            match successors.find(item).map(|found| found.and_then(|it| Some((it, it.layout()?)))) {
                Ok(Some((other, to))) => {
                    let found = self.values(layout, to, flow, false);
                    if !self.positions.contains_key(&(layout.address(), to.address())) {
                        outcomes.push(self.outcome(item, Some(other), found));
                    }
                }
                Ok(None) => gone.push((item, layout)),
                Err(doubt) => outcomes.push(self.outcome(item, None, vec![*doubt])),
            }
        }
        self.compare_pending();
        for (item, layout) in gone {
            let is_twin = |(_, other): &&(&Item, &Layout)| has_same_members(layout, other);
            let twin = by_size
                .get(&layout.size)
                .and_then(|all| all.iter().filter(is_twin).min_by_key(|(it, _)| &it.name));
            match twin {
                _ if !name_of(layout).is_empty() && self.reached.contains(name_of(layout)) => {}
                Some((_, other)) => self.pair(layout, other, flow, false),
                _ => outcomes.push(self.outcome(
                    item,
                    None,
                    vec![Difference::new(if has_exports { Cause::SourceOnly } else { Cause::Vanished })],
                )),
            }
        }
        self.compare_pending();
        outcomes
    }

    /// One outcome for each old type, however many new ones it has faced.
    fn paired_types(&mut self) -> Vec<Outcome> {
        let public = self.old.items.iter().filter(|it| it.kind == ItemKind::Type);
        let paths: Map<_, _> = public.filter_map(|it| Some((it.layout()?.address(), &it.name))).collect();
        let mut pairs = std::mem::take(&mut self.pairs);
        sort_by_key(&mut pairs, |pair| name_of(pair.old));
        let as_item = |layout: &Layout, name: &str| Item {
            place: layout.place.clone(),
            ..Item::new(ItemKind::Type, name, Body::RunTime(String::new()))
        };
        let mut outcomes = Vec::new();
        for group in pairs.chunk_by_mut(|a, b| a.old.address() == b.old.address()) {
            let old = group[0].old;
            let new = group[0].new;
            let mut found: Vec<_> =
                group.iter_mut().flat_map(|pair| std::mem::take(&mut pair.differences)).collect();
            found.extend(
                (name_of(old) != name_of(new)).then(|| Difference::in_rust(Cause::Renamed, name_of(new))),
            );
            let path = paths.get(&old.address()).map_or(name_of(old), |path| path.as_str());
            outcomes.push(self.outcome(&as_item(old, path), Some(&as_item(new, name_of(new))), found));
        }
        outcomes
    }

    fn outcome(&mut self, old: &Item, new: Option<&Item>, mut found: Vec<Difference>) -> Outcome {
        let item = Arc::new(Subject {
            kind: old.kind,
            name: title(old).into(),
            path: old.name.clone(),
            site: Site::of_item(new.unwrap_or(old)),
            index: None,
            partner: Some(old.name.clone()),
            is_loose: false,
            is_field: false,
        });
        let mut skipped = Set::default();
        for (position, rule) in self.rules.about(&old.name) {
            let Action::Skip(reason) = &rule.action else { continue };
            self.used_rules.insert(position);
            match &rule.field {
                Some(field) => skipped.insert(field.as_str()),
                None => return Outcome::new(item, State::Excused(reason.clone()), Vec::new()),
            };
        }
        sort_by_key(&mut found, Difference::level);
        let mut findings = Vec::new();
        for difference in found {
            let mut finding = difference.into_finding(item.clone(), self.rules.rules.strict);
            if finding.field().is_some_and(|field| skipped.contains(field)) {
                continue;
            }
            finding.may_follow = finding.fails() && !findings.is_empty();
            if let Some(Step::Parameter(index, name)) = finding.member.first_mut() {
                name.extend(
                    old.declaration
                        .parameters
                        .get(*index)
                        .map(|(own, _)| own.as_str())
                        .filter(|own| *own != "_"),
                );
            }
            let first = finding.member.first().cloned();
            for (side, own) in finding
                .sides
                .iter_mut()
                .zip([new, Some(old)])
                .filter(|(side, _)| side.site == Site::default())
            {
                let Some(own) = own else { continue };
                let mark = match first {
                    Some(Step::Parameter(index, _)) => {
                        own.declaration.parameters.get(index).map(|(_, range)| range.clone())
                    }
                    Some(Step::Result) => own.declaration.result.clone(),
                    _ => None,
                };
                side.site = Site { mark: mark.filter(|range| !range.is_empty()), ..Site::of_item(own) };
            }
            findings.push(finding);
        }
        Outcome::new(item, State::after(findings.first().map(|finding| finding.level)), findings)
    }
}

fn sort_of_symbol(item: &Item) -> &'static str {
    match item.body {
        Body::Static { is_thread_local: true, .. } => "a thread-local static",
        Body::Static { .. } => "a static",
        _ => "a function",
    }
}

/// Whether a type looks like another one under a new name.
fn has_same_members(old: &Layout, new: &Layout) -> bool {
    let names = |layout: &Layout| {
        let fields = layout.fields().iter().map(|field| field.name.clone());
        fields.chain(layout.plain_variants().iter().map(|variant| variant.name.clone())).collect::<Vec<_>>()
    };
    !names(old).is_empty() && names(old) == names(new) && old.is_record() == new.is_record()
}

/// A name that both releases give a parameter must keep its place.
fn moved_parameters(old: &Item, new: &Item) -> Vec<Difference> {
    let names = |item: &Item| -> Vec<_> {
        item.declaration.parameters.iter().map(|(name, _)| names::key(name)).collect()
    };
    let before = names(old);
    let after = names(new);
    let positions: Map<_, _> = after.iter().enumerate().map(|(index, name)| (name, index)).collect();
    let moved = |(index, name): (usize, &String)| {
        let now = *positions
            .get(name)
            .filter(|_| !name.is_empty() && before.len() == after.len() && after[index] != *name)?;
        Some(
            Difference::in_rust(Cause::ParameterMoved, now as u64 + 1)
                .within(Step::Parameter(index, String::new())),
        )
    };
    before.iter().enumerate().filter_map(moved).collect()
}

fn constant(old: &Item, new: Option<&Item>) -> Vec<Difference> {
    match (&old.body, new.map(|new| &new.body)) {
        (Body::Constant(before), Some(Body::Constant(after))) => {
            let difference = compare_values(after, before).filter(|_| before != after).map(|found| {
                let cause = if found.level() == Level::Note { Cause::SourceOnly } else { Cause::NewValue };
                Difference::between(cause, after.show(10), before.show(10))
            });
            Vec::from_iter(difference)
        }
        (_, None) => vec![Difference::new(Cause::SourceOnly)],
        (_, Some(Body::Unresolved(cause))) => unresolved(cause, "new"),
        (Body::Unresolved(cause), _) => unresolved(cause, "old"),
        _ => vec![Difference::in_rust(Cause::Unresolved, "it has no value")],
    }
}
