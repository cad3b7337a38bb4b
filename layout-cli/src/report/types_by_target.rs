//! One source's types on every target asked for.

use std::rc::Rc;

use anyhow::Result;
use layout_core::Target;
use layout_model::{
    Body, Field, Interface, Item, ItemKind, Layout, LayoutKind, Unread, Unresolved, UnresolvedKind,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::names;
use super::rows::Rows;
use super::shape::{Shape, Shapes};
use crate::output::progress::Progress;
use crate::output::{self, count};
use crate::source::Source;

pub struct TypesByTarget {
    pub targets: Vec<&'static Target>,
    /// For each target, in source order. Targets that agree on a type share its entry.
    found: Vec<Vec<Rc<Found>>>,
    /// Whether the user named the types.
    named: bool,
}

pub struct Found {
    pub entry: Item,
    /// Meaningful for a type with a layout, where there are several targets.
    pub(super) shape: Shape,
}

/// One type, on each target that has it.
pub struct Subject<'a> {
    pub on: Vec<(&'static Target, &'a Found)>,
}

/// What it means for this run that a type has no layout.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    /// Nobody asked for it, and it promises no layout.
    Skipped,
    /// Nobody asked for it, but its `repr` promises a layout that it does not have.
    Suspect,
    /// It was asked for, and we have no answer.
    Unchecked,
}

impl TypesByTarget {
    /// Reads `source` for each target. One target's failure does not hide the others' results.
    pub fn take(source: &Source, targets: Vec<&'static Target>, names: &[String]) -> Result<Self> {
        let mut pool = Pool { shared: targets.len() > 1, ..Pool::default() };
        let progress = Progress::new("Reading", targets.len());
        let mut read = |target| {
            progress.step(target);
            source.types(target, names).map(|types| pool.add(types))
        };
        let mut results: Vec<_> = targets.iter().map(|target| read(*target)).collect();
        if results.iter().all(Result::is_err) {
            results.swap_remove(0)?;
        }
        let found = targets.iter().zip(results).map(|(target, result)| {
            result.unwrap_or_else(|error| pool.add(salvage(source, target, names, &error)))
        });
        Ok(Self { found: found.collect(), targets, named: !names.is_empty() })
    }

    /// Each target's entries, in source order.
    pub fn by_target(&self) -> impl Iterator<Item = (&'static Target, impl Iterator<Item = &Item> + Clone)> {
        self.targets
            .iter()
            .copied()
            .zip(self.found.iter().map(|found| found.iter().map(|found| &found.entry)))
    }

    /// Pairs types across targets by name, since `cfg` often picks a different module for each.
    /// Where a target has two types of one name, paths decide.
    pub fn subjects(&self) -> Vec<Subject<'_>> {
        let mut ambiguous = FxHashSet::default();
        for (_, entries) in self.by_target() {
            let mut seen = FxHashSet::default();
            ambiguous.extend(entries.map(|entry| &entry.name).filter(|name| !seen.insert(*name)));
        }
        let mut subjects: Vec<Subject> = Vec::new();
        let mut indices = FxHashMap::default();
        for (&target, found) in self.targets.iter().zip(&self.found) {
            let mut occurrences = FxHashMap::<_, usize>::default();
            for found in found {
                let Item { name, path, .. } = &found.entry;
                let key = (name, ambiguous.contains(name).then_some(path));
                let occurrence = *occurrences.entry(key).and_modify(|seen| *seen += 1).or_default();
                let index = *indices.entry((key, occurrence)).or_insert_with(|| {
                    subjects.push(Subject { on: Vec::new() });
                    subjects.len() - 1
                });
                subjects[index].on.push((target, found));
            }
        }
        subjects
    }

    pub fn standing(&self, unresolved: &Unresolved) -> Standing {
        match unresolved.kind {
            _ if self.named => Standing::Unchecked,
            UnresolvedKind::Unknown | UnresolvedKind::Unrecorded => Standing::Unchecked,
            UnresolvedKind::UndefinedMember => Standing::Suspect,
            UnresolvedKind::NoRepr
            | UnresolvedKind::Empty
            | UnresolvedKind::Generic
            | UnresolvedKind::Incomplete => Standing::Skipped,
        }
    }

    /// One sentence for each type and reason that has no layout, however many targets share it.
    pub fn gaps(&self) -> Vec<(Standing, String)> {
        let mut gaps = Vec::new();
        for subject in self.subjects() {
            let mut reasons: Vec<(&Item, &Unresolved, Vec<&Target>)> = Vec::new();
            for (target, Found { entry, .. }) in subject.on {
                let Some(unresolved) = entry.unresolved() else { continue };
                match reasons.iter_mut().find(|(_, earlier, _)| *earlier == unresolved) {
                    Some((_, _, targets)) => targets.push(target),
                    None => reasons.push((entry, unresolved, vec![target])),
                }
            }
            for (entry, unresolved, targets) in reasons {
                let some = targets.len() < self.targets.len();
                let on = if some { format!(" on {}", names::targets(&targets)) } else { String::new() };
                let text = names::no_layout(entry, &on, unresolved);
                gaps.push((self.standing(unresolved), text));
            }
        }
        gaps
    }

    /// Prints what has no layout on standard error. Returns whether any of it was asked for.
    pub fn report_gaps(&self) -> bool {
        let gaps = self.gaps();
        let with =
            |wanted| gaps.iter().filter(move |(standing, _)| *standing == wanted).map(|(_, text)| text);
        with(Standing::Suspect).for_each(output::warning);
        with(Standing::Unchecked).for_each(output::error);
        if let skipped @ 1.. = with(Standing::Skipped).count() {
            output::note(format_args!(
                "skipped {} with no defined layout (no `repr`, generic, or only declared); name one to see why",
                count(skipped, "type")
            ));
        }
        with(Standing::Unchecked).next().is_some()
    }
}

/// What can still be said of a target on which reading failed: each name may fail on its own.
fn salvage(source: &Source, target: &'static Target, names: &[String], error: &anyhow::Error) -> Interface {
    let failed = |name: &str, error: &anyhow::Error| {
        // Without the target's name, targets that fail alike share one message.
        let reason = format!("{error:#}").replace(&format!(" on {target}"), "");
        vec![unknown_type(name.into(), Unresolved::unknown(reason))]
    };
    let alone = |name: &String| match source.types(target, std::slice::from_ref(name)) {
        Ok(types) => types.items,
        Err(error) => failed(name, &error),
    };
    let items = match names {
        [] => failed(&source.to_string(), error),
        [name] => failed(name, error),
        _ => names.iter().flat_map(alone).collect(),
    };
    Interface { items, ..Interface::default() }
}

/// Stands for the types that unread source may hold.
fn hidden_types(Unread { module, reason, place, .. }: Unread) -> Item {
    let cause = Unresolved { place: place.clone(), ..Unresolved::unknown(reason) };
    Item { place, ..unknown_type(format!("{module}::*"), cause) }
}

fn unknown_type(name: String, cause: Unresolved) -> Item {
    Item::new(ItemKind::Type, name, Body::Type(Layout::unknown(cause).into()))
}

/// Keeps one copy of what several targets agree on, so that memory grows with the number of
/// distinct layouts and not of targets.
#[derive(Default)]
struct Pool {
    shared: bool,
    shapes: Shapes,
    by_path: FxHashMap<String, Vec<Rc<Found>>>,
    warned: FxHashSet<String>,
}

impl Pool {
    fn add(&mut self, types: Interface) -> Vec<Rc<Found>> {
        for warning in types.other_warnings() {
            if self.warned.insert(warning.clone()) {
                output::warning(warning);
            }
        }
        let entries = types.items.into_iter().chain(types.unread.into_iter().map(hidden_types));
        let found = entries.map(|entry| self.share(entry)).collect();
        self.shapes.release();
        found
    }

    fn share(&mut self, entry: Item) -> Rc<Found> {
        if !self.shared {
            return Rc::new(Found { entry, shape: Shape::default() });
        }
        let shape = entry.known_layout().map(|layout| self.shapes.of(layout)).unwrap_or_default();
        let earlier = self.by_path.entry(entry.path.clone()).or_default();
        if let Some(same) =
            earlier.iter().find(|found| found.shape == shape && read_alike(&found.entry, &entry))
        {
            return same.clone();
        }
        let found = Rc::new(Found { entry, shape });
        earlier.push(found.clone());
        found
    }
}

/// Whether two entries of one shape would be reported in the same words.
fn read_alike(a: &Item, b: &Item) -> bool {
    let same_words = |a: &Field, b: &Field| a.written == b.written && a.layout.name == b.layout.name;
    let layouts_alike = match (a.layout_or_cause(), b.layout_or_cause()) {
        (Ok(a), Ok(b)) => {
            let kinds_alike = match (&a.kind, &b.kind) {
                (LayoutKind::Enum { variants: a, .. }, LayoutKind::Enum { variants: b, .. }) => a == b,
                _ => a.name == b.name && names::keyword(a) == names::keyword(b),
            };
            kinds_alike && a.align == b.align && Rows::of(a, true).agree(&Rows::of(b, true), same_words)
        }
        (Err(a), Err(b)) => a == b,
        _ => false,
    };
    layouts_alike && (&a.name, &a.place, &a.other_names) == (&b.name, &b.place, &b.other_names)
}
