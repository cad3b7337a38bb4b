//! Tries each `cfg` option that is not known both ways, and refuses the items that it changes.

use std::sync::Arc;

use layout_model::collections::{Map, Set};
use layout_model::{Body, Interface, Item, ItemKind, Layout, LayoutKind, Unresolved};

use super::Declared;
use crate::limits::OPTION_TRIALS;

/// An item's kind and path.
pub(super) type Key = (ItemKind, String);

/// An option that an item depends on, and that is not known.
#[derive(Clone)]
pub(crate) struct Doubt {
    /// `None` for what cannot be tried both ways, as a generated file cannot.
    pub option: Option<String>,
    /// The refusal, if the item does change.
    pub reason: String,
}

/// How to read the crate once more.
#[derive(Clone, Default)]
pub(crate) struct Trial {
    /// Options, each with `true` or `false` as its predicate.
    pub options: Vec<(String, String)>,
    /// Whether to take in every item that the other unknown options might let in.
    pub shows_hidden: bool,
}

impl Trial {
    fn with(&self, option: &str, is_set: bool) -> Self {
        let mut trial = self.clone();
        trial.options.push((option.into(), is_set.to_string()));
        trial
    }
}

pub(super) fn key(item: &Item) -> Key {
    (item.kind, item.path.clone())
}

struct Search<'a> {
    first: &'a Declared,
    read: &'a mut dyn FnMut(&Trial) -> Option<Declared>,
    trials_left: usize,
    /// The items to refuse, each with the last option that was tried for it.
    changed: Map<Key, Doubt>,
}

impl Declared {
    /// `self` was read with some setting of the unknown options, and `read` reads it with another.
    pub(crate) fn tried_both_ways(mut self, read: &mut dyn FnMut(&Trial) -> Option<Declared>) -> Self {
        let broken = self.broken.iter().filter_map(|key| Some((key.clone(), self.doubts.get(key)?.clone())));
        let mut search = Search { first: &self, read, trials_left: OPTION_TRIALS, changed: broken.collect() };
        let in_doubt = self.interface.items.iter().map(key).filter(|key| self.doubts.contains_key(key));
        search.try_options(&Trial::default(), &self, in_doubt.collect());
        let changed = search.changed;
        for item in self.interface.items.iter_mut().filter(|_| !changed.is_empty()) {
            if let Some(doubt) = changed.get(&key(item)) {
                refuse(item, doubt);
            }
        }
        let hidden = self.may_hide_items.then(|| read(&Trial { shows_hidden: true, ..Trial::default() }));
        hidden.flatten().into_iter().for_each(|hidden| self.add_hidden(hidden));
        self
    }

    /// Adds, as refused, the items that only another setting of the options lets in.
    fn add_hidden(&mut self, all: Self) {
        let known: Set<_> = self.interface.items.iter().map(key).collect();
        let mut added = Set::default();
        for mut item in all.interface.items.into_iter().filter(|item| !known.contains(&key(item))) {
            let is_plain = item.unresolved().is_some_and(|cause| cause.kind.lacks_repr());
            if let Some(doubt) = all.doubts.get(&key(&item)).filter(|_| !is_plain && added.insert(key(&item)))
            {
                refuse(&mut item, doubt);
                self.interface.items.push(item);
            }
        }
        self.missing.retain(|(name, _)| !added.iter().any(|(_, path)| super::is_named(path, name)));
        let places: Vec<_> = self.interface.unread.iter().map(|unread| unread.place.clone()).collect();
        self.interface
            .unread
            .extend(all.interface.unread.into_iter().filter(|it| !places.contains(&it.place)));
    }
}

fn refuse(item: &mut Item, doubt: &Doubt) {
    let cause = Unresolved::unknown(doubt.reason.clone());
    item.body = match item.kind {
        ItemKind::Type => Body::Type(Arc::new(Layout::unknown(cause))),
        _ => Body::Unresolved(cause),
    };
}

impl Search<'_> {
    /// `keys` are in doubt in `way`, which `trial` gave.
    fn try_options(&mut self, trial: &Trial, way: &Declared, keys: Vec<Key>) {
        let mut by_option = Map::<_, Vec<_>>::default();
        keys.into_iter().for_each(|key| by_option.entry(&way.doubts[&key].option).or_default().push(key));
        for (option, mut keys) in by_option {
            for is_set in [true, false] {
                keys.retain(|key| !self.changed.contains_key(key));
                let next = option.as_ref().filter(|_| self.trials_left > 0 && !keys.is_empty());
                let changed = match next.map(|option| trial.with(option, is_set)) {
                    Some(next) => self.try_way(&next, &keys),
                    None => keys.clone(),
                };
                self.changed.extend(changed.into_iter().map(|key| (key.clone(), way.doubts[&key].clone())));
            }
        }
    }

    /// Gives those of `keys` that are known to differ under `trial`. One that is still in doubt is tried further.
    fn try_way(&mut self, trial: &Trial, keys: &[Key]) -> Vec<Key> {
        self.trials_left -= 1;
        let Some(way) = (self.read)(trial) else { return keys.to_vec() };
        let ours = by_key(&self.first.interface);
        let theirs = by_key(&way.interface);
        let pointees = [&self.first.interface.pointees[..], &way.interface.pointees[..]];
        let (open, mut settled): (Vec<_>, Vec<_>) =
            keys.iter().cloned().partition(|key| way.doubts.contains_key(key));
        // A way in which a name is certainly missing is ruled out, since the crate compiles.
        settled.retain(|key| !way.broken.contains(key));
        settled
            .retain(|key| !theirs.get(key).is_some_and(|other| are_same_items(ours[key], other, pointees)));
        self.try_options(trial, &way, open);
        settled
    }
}

fn by_key(interface: &Interface) -> Map<Key, &Item> {
    interface.items.iter().map(|item| (key(item), item)).collect()
}

fn are_same_items(a: &Item, b: &Item, pointees: [&[Arc<Layout>]; 2]) -> bool {
    let is_alike = match (&a.body, &b.body) {
        (Body::Type(_), Body::Type(_)) => true,
        (Body::Function { linkage: a, .. }, Body::Function { linkage: b, .. }) => a == b,
        (
            Body::Static { linkage: a, is_mutable: a_changes, is_thread_local: a_is_local, .. },
            Body::Static { linkage: b, is_mutable: b_changes, is_thread_local: b_is_local, .. },
        ) => (a, a_changes, a_is_local) == (b, b_changes, b_is_local),
        (Body::Constant(a), Body::Constant(b)) => a == b,
        _ => false,
    };
    is_alike && a.layout().zip(b.layout()).is_none_or(|(a, b)| are_same_layouts(a, b, pointees))
}

/// Whether two layouts differ only in how their types are written. `pointees` has each one's.
pub(crate) fn are_same_layouts(a: &Layout, b: &Layout, pointees: [&[Arc<Layout>]; 2]) -> bool {
    use LayoutKind::*;
    let mut seen = Set::default();
    let mut pending = vec![(a, b)];
    while let Some((a, b)) = pending.pop() {
        if !seen.insert((a.address(), b.address())) {
            continue;
        }
        let is_alike = match (&a.kind, &b.kind) {
            (Void, Void) | (Never, Never) | (Marker, Marker) => true,
            (Scalar(a), Scalar(b)) => a == b,
            (Unknown(a), Unknown(b)) => a.kind == b.kind,
            (Enum { is_signed: a, variants: ours }, Enum { is_signed: b, variants: theirs }) => {
                (a, ours) == (b, theirs)
            }
            (Pointer(a), Pointer(b)) => {
                pending
                    .extend(pointees[0].get(a.to.0).zip(pointees[1].get(b.to.0)).map(|(a, b)| (&**a, &**b)));
                (a.is_const, a.is_reference, a.may_be_null) == (b.is_const, b.is_reference, b.may_be_null)
            }
            (Array { element: a, len: ours }, Array { element: b, len: theirs }) => {
                pending.push((a, b));
                ours == theirs
            }
            (Record { grouping: a, fields: ours, .. }, Record { grouping: b, fields: theirs, .. }) => {
                pending.extend(ours.iter().zip(theirs).map(|(a, b)| (&*a.layout, &*b.layout)));
                a == b
                    && ours
                        .iter()
                        .map(|it| (&it.name, it.offset))
                        .eq(theirs.iter().map(|it| (&it.name, it.offset)))
            }
            (Function(a), Function(b)) => {
                let parts = a.parameters.iter().zip(&b.parameters).chain([(&a.result, &b.result)]);
                pending.extend(parts.map(|(a, b)| (&**a, &**b)));
                (&a.convention, a.is_variadic, a.parameters.len())
                    == (&b.convention, b.is_variadic, b.parameters.len())
            }
            _ => false,
        };
        if !is_alike || (a.size, a.align) != (b.size, b.align) {
            return false;
        }
    }
    true
}
