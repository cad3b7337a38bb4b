//! Whether a pin file still gives C's answers. Only meaning counts: not comments, parameters' names
//! or the wording of a reason, and not what the file never recorded.

use std::collections::BTreeSet;

use layout_model::collections::{Map, Set};
use layout_model::{
    Body, Field, Grouping, Interface, Item, Layout, LayoutKind, ScalarClass, Signature, UnresolvedKind, Value,
};

use super::{PinnedTarget, VERSION};
use crate::class::{Class, scalar_class};
use crate::pairing::NameIndex;
use crate::{Action, Cause, Namespace, Rule, Rules, Wanted};

impl PinnedTarget {
    /// Asks for each name that this says something about.
    pub fn add_names_to(&self, wanted: &mut Wanted) {
        for item in self.c.items.iter().filter(|item| !item.is_unrecorded()) {
            wanted.add(Namespace::of(item.kind), &item.name);
        }
        for (namespace, name) in self.absent_names() {
            wanted.add(namespace, name);
        }
    }

    /// The names of what is out of date in a file of this version.
    ///
    /// `live` has what the headers say today, of their own items and of [these names](Self::add_names_to).
    /// `new` is what `pin` would write, and `rust` what it would write that for.
    pub fn stale_names(
        &self,
        version: u64,
        live: &Interface,
        new: &Self,
        rust: &[Interface],
    ) -> BTreeSet<String> {
        let mut stale = BTreeSet::new();
        if !has_same_rules(&self.rules, &new.rules, version) || self.assumes_more_than(new, version) {
            stale.insert("settings".to_owned());
        }

        let has_changed = |(name, is_set): &(String, bool)| self.options.get(name) != Some(is_set);
        if version == VERSION && new.options.iter().any(has_changed) {
            stale.insert("cfg".to_owned());
        }

        let today = by_path(live);
        let mut answers = Answers::new(&self.c, live, version);
        for old in self.c.items.iter().filter(|item| !item.is_unrecorded()) {
            let namesakes = today.get(&(Namespace::of(old.kind), old.path.as_str()));
            if !namesakes.is_some_and(|all| all.iter().any(|item| answers.items(old, item))) {
                stale.insert(old.path.clone());
            }
        }

        let recorded = by_path(&self.c);
        for (key, items) in by_path(&new.c) {
            let is_expected =
                |item: &&&Item| !item.is_system && !item.is_unrecorded() && could_be_in(item, version);
            let count = items.iter().filter(is_expected).count();
            let expected = if version < VERSION { count.min(1) } else { count };
            if recorded.get(&key).map_or(0, Vec::len) < expected {
                stale.insert(key.1.to_owned());
            }
        }

        let index = NameIndex::new(live, &new.rules.prefixes);
        let declared =
            self.absent_names().filter(|(namespace, name)| !index.find(*namespace, name).is_empty());
        stale.extend(declared.map(|(_, name)| name.clone()));
        for rust in rust {
            let report = self.compare(rust, &self.rules);
            let gaps = report
                .findings()
                .filter(|it| matches!(it.cause, Cause::Unrecorded | Cause::ReadAsAnotherType));
            // A gap that a new file would have too is no sign of age.
            let mut gaps = gaps.peekable();
            let remaining = gaps.peek().map(|_| new.compare(rust, &new.rules)).unwrap_or_default();
            let remaining: Set<_> = remaining.findings().map(|it| (&it.item.path, it.cause)).collect();
            stale.extend(
                gaps.filter(|it| !remaining.contains(&(&it.item.path, it.cause)))
                    .map(|it| it.item.name.clone()),
            );
        }
        stale
    }

    fn absent_names(&self) -> impl Iterator<Item = (Namespace, &String)> {
        self.c.absent.iter().flat_map(|absent| {
            let types = absent.types.iter().map(|name| (Namespace::Types, name));
            types.chain(absent.values.iter().map(|name| (Namespace::Values, name)))
        })
    }

    /// Whether it passes over names that a new file would not.
    fn assumes_more_than(&self, new: &Self, version: u64) -> bool {
        match (&self.c.absent, &new.c.absent) {
            (Some(old), Some(new)) => old.all_others && !new.all_others,
            (old, new) => version == VERSION && old.is_some() != new.is_some(),
        }
    }
}

fn by_path(interface: &Interface) -> Map<(Namespace, &str), Vec<&Item>> {
    let mut items = Map::<_, Vec<_>>::default();
    for item in interface.items.iter().filter(|item| !item.is_unrecorded()) {
        items.entry((Namespace::of(item.kind), item.path.as_str())).or_default().push(item);
    }
    items
}

/// Version 1 has only the types that have bytes.
fn could_be_in(item: &Item, version: u64) -> bool {
    let has_bytes = |layout: &Layout| !matches!(layout.kind, LayoutKind::Void | LayoutKind::Function(_));
    version > 1 || (item.kind.is_type() && item.known_layout().is_some_and(|layout| has_bytes(layout)))
}

/// Only the rules count that a file of this version can hold.
fn has_same_rules(old: &Rules, new: &Rules, version: u64) -> bool {
    let meaning = |rule: &Rule| {
        let action =
            if let Action::Skip(_) = rule.action { Action::Skip(String::new()) } else { rule.action.clone() };
        Rule { action, ..rule.clone() }
    };
    let prefixes = |rules: &Rules| rules.prefixes.iter().cloned().collect::<BTreeSet<_>>();
    if version == VERSION {
        let plain = |rules: &Rules| Rules {
            exceptions: rules.exceptions.iter().map(meaning).collect(),
            prefixes: prefixes(rules).into_iter().collect(),
            ..rules.clone()
        };
        return plain(old) == plain(new);
    }
    let held = |rules: &Rules| {
        let is_held =
            |rule: &&Rule| version == 2 && !matches!(rule.action, Action::CIsPrefix | Action::RustIsPrefix);
        let held =
            rules.exceptions.iter().filter(is_held).map(|rule| match (&rule.action, rule.field.as_deref()) {
                (Action::Skip(_), Some("*")) => Rule { field: None, action: Action::Opaque, ..rule.clone() },
                _ => meaning(rule),
            });
        held.map(|rule| Rule { is_shared: false, ..rule }).collect::<BTreeSet<_>>()
    };
    // These versions have one list of prefixes for all targets.
    old.all == new.all && prefixes(old).is_superset(&prefixes(new)) && held(old) == held(new)
}

/// Compares what a file recorded ("old") with what the headers say today ("live").
struct Answers<'a> {
    old: &'a Interface,
    live: &'a Interface,
    /// The file's version has fewer details than today's.
    is_coarse: bool,
    /// The addresses of the layouts of the file's items, each of which is compared in its own right.
    items: Set<usize>,
    /// By the addresses of the two layouts.
    known: Map<(usize, usize), bool>,
    /// The pointees that are yet to be compared for the item in hand.
    pending: Vec<(&'a Layout, &'a Layout)>,
}

impl<'a> Answers<'a> {
    fn new(old: &'a Interface, live: &'a Interface, version: u64) -> Self {
        let items = old.items.iter().filter_map(|item| Some(item.layout()?.address())).collect();
        Self { old, live, is_coarse: version < VERSION, items, known: Map::default(), pending: Vec::new() }
    }

    fn items(&mut self, old: &'a Item, live: &'a Item) -> bool {
        let is_same = match (&old.body, &live.body) {
            (Body::Type(_), Body::Type(_)) => {
                old.names().all(|name| live.names().any(|own| own == name)) && self.has_no_new_name(old, live)
            }
            (Body::Function { linkage, .. }, Body::Function { linkage: today, .. }) => linkage == today,
            (
                Body::Static { linkage, is_mutable, is_thread_local, .. },
                Body::Static {
                    linkage: today,
                    is_mutable: is_mutable_today,
                    is_thread_local: is_local_today,
                    ..
                },
            ) => linkage == today && is_mutable == is_mutable_today && is_thread_local == is_local_today,
            (Body::Constant(a), Body::Constant(b)) => is_same_value(a, b),
            (Body::RunTime(_), Body::RunTime(_)) | (Body::Unresolved(_), Body::Unresolved(_)) => true,
            // Version 2 could not read an initialiser in braces. The build refuses such a constant.
            (Body::Unresolved(_), Body::Constant(_)) => self.is_coarse,
            _ => false,
        };
        let has_same_attributes =
            (&old.header, &old.import_module, old.align) == (&live.header, &live.import_module, live.align);
        let is_same = is_same && (has_same_attributes || self.is_coarse);
        if let (Some(a), Some(b)) = (old.layout(), live.layout()) {
            self.pending = vec![(a, b)];
            while let Some((a, b)) = self.pending.pop() {
                if !self.layouts(a, b) {
                    return false;
                }
            }
            return is_same && a.align == b.align;
        }
        is_same
    }

    /// A newer C library may add a typedef, which changes no answer that the file gives.
    fn has_no_new_name(&self, old: &Item, live: &Item) -> bool {
        live.is_system || old.other_names.len() == live.other_names.len()
    }

    fn layouts(&mut self, old: &'a Layout, live: &'a Layout) -> bool {
        let key = (old.address(), live.address());
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let is_same = match (&old.kind, &live.kind) {
            (LayoutKind::Unknown(cause), _) if cause.kind == UnresolvedKind::Unrecorded => {
                has_a_common_name(old, live)
            }
            (LayoutKind::Unknown(a), LayoutKind::Unknown(b)) => {
                a.kind.has_no_layout() == b.kind.has_no_layout()
            }
            _ => {
                old.size == live.size && (self.is_coarse || old.align == live.align) && self.kinds(old, live)
            }
        };
        self.known.insert(key, is_same);
        is_same
    }

    fn kinds(&mut self, old: &'a Layout, live: &'a Layout) -> bool {
        match (&old.kind, &live.kind) {
            (LayoutKind::Void, LayoutKind::Void) => true,
            (LayoutKind::Scalar(ScalarClass::Opaque), _) if self.is_coarse => {
                live.grouping() == Some(Grouping::Complex) || scalar_class(live) == Some(Class::Opaque)
            }
            (LayoutKind::Scalar(ScalarClass::Float(_)), LayoutKind::Scalar(ScalarClass::Float(_)))
                if self.is_coarse =>
            {
                true
            }
            (LayoutKind::Scalar(a), LayoutKind::Scalar(b)) => a == b,
            (LayoutKind::Pointer(a), LayoutKind::Pointer(b)) if self.old.pointees.get(a.to.0).is_some() => {
                let pointee = self.old.pointee(*a);
                let today = self.live.pointee(*b);
                let is_same = a.is_const == b.is_const && (a.may_be_null == b.may_be_null || self.is_coarse);
                if self.items.contains(&pointee.address()) && !pointee.identifiers.is_empty() {
                    return is_same && has_a_common_name(pointee, today);
                }
                self.pending.push((pointee, today));
                is_same
            }
            (LayoutKind::Pointer(_), LayoutKind::Pointer(_)) => true,
            (LayoutKind::Enum { variants, .. }, LayoutKind::Enum { .. })
                if self.is_coarse && variants.is_empty() =>
            {
                true
            }
            (
                LayoutKind::Enum { is_signed, variants },
                LayoutKind::Enum { is_signed: today, variants: all },
            ) => {
                let is_same = |(a, b): (&layout_model::Variant, &layout_model::Variant)| {
                    a.name == b.name && a.value == b.value
                };
                // Without `all`, a file has no values.
                let has_same_values = variants.is_empty()
                    || (variants.len() == all.len() && variants.iter().zip(all).all(is_same));
                is_signed == today && has_same_values
            }
            (LayoutKind::Array { element, len }, LayoutKind::Array { element: today, len: len_today }) => {
                len == len_today && self.layouts(element, today)
            }
            (LayoutKind::Record { .. }, LayoutKind::Record { .. }) => self.records(old, live),
            (LayoutKind::Function(a), LayoutKind::Function(b)) => self.signatures(a, b),
            _ => false,
        }
    }

    fn records(&mut self, old: &'a Layout, live: &'a Layout) -> bool {
        let has_same_attributes = old.grouping() == live.grouping()
            && old.asks_alignment == live.asks_alignment
            && old.is_class == live.is_class;
        let sorted = |record: &'a Layout| {
            let mut fields: Vec<&Field> = record.fields().iter().collect();
            fields.sort_by_key(|&field| (field.start(), &field.name));
            fields
        };
        old.is_union() == live.is_union()
            && (has_same_attributes || self.is_coarse && !old.asks_alignment)
            && old.fields().len() == live.fields().len()
            && sorted(old).into_iter().zip(sorted(live)).all(|(a, b)| {
                a.name == b.name
                    && a.offset == b.offset
                    && a.bits == b.bits
                    && self.layouts(&a.layout, &b.layout)
            })
    }

    fn signatures(&mut self, old: &'a Signature, live: &'a Signature) -> bool {
        let outline =
            |it: &Signature| (it.parameters.len(), it.is_variadic, it.has_prototype, it.never_returns);
        old.convention == live.convention
            && (old.unmeasured_flag == live.unmeasured_flag || self.is_coarse)
            && outline(old) == outline(live)
            && old.parameters.iter().zip(&live.parameters).all(|(a, b)| self.layouts(a, b))
            && self.layouts(&old.result, &live.result)
    }
}

fn has_a_common_name(a: &Layout, b: &Layout) -> bool {
    a.identifiers.iter().any(|name| b.identifiers.contains(name))
}

fn is_same_value(old: &Value, live: &Value) -> bool {
    match (old, live) {
        (Value::Integer { number, .. }, Value::Integer { number: today, .. }) => number == today,
        (Value::Float(a, size), Value::Float(b, today)) => {
            size == today && (a.to_bits() == b.to_bits() || a.is_nan() && b.is_nan())
        }
        _ => old == live,
    }
}
