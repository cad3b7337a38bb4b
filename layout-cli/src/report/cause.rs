//! Why one type's layout differs between two targets.
//!
//! Most differing offsets merely follow from an earlier field. A cause is what does not.

use std::sync::Arc;

use layout_core::Target;
use layout_model::{Field, Layout, LayoutKind};
use rustc_hash::FxHashMap;

use super::rows::{Span, amount, position};
use super::shape::{Shapes, stored};
use super::{Sheet, names};
use crate::output::count;

/// How many steps of a path into nested types are spelled out.
const PATH_STEPS: usize = 8;
const DIFFERENT_TYPES: &str = "the type is";

#[derive(Clone, Debug)]
pub struct Cause {
    /// The first column's target, then those that differ from it in this way.
    pub targets: Vec<&'static Target>,
    /// The paths of the fields that it strikes, such as `header.stamp`. None if it is the type's own.
    pub fields: Vec<String>,
    pub message: String,
}

/// Something that is one way on the first target and another way on the second.
#[derive(Clone)]
struct Discrepancy {
    /// Innermost step first.
    path: Vec<String>,
    subject: String,
    sides: [String; 2],
}

impl Discrepancy {
    fn new(subject: impl Into<String>, sides: [String; 2]) -> Self {
        Self { path: Vec::new(), subject: subject.into(), sides }
    }

    fn within(mut self, step: &str) -> Self {
        if self.path.len() >= PATH_STEPS {
            self.path.remove(1);
            self.path[1] = "…".into();
        }
        // An anonymous member's fields are named as if they were the outer type's.
        self.path.extend((!step.is_empty()).then(|| step.into()));
        self
    }

    /// Names the alias, where both targets spell a field's type with one: "`time_t` is …".
    fn spelled_as(mut self, fields: [&Field; 2]) -> Self {
        let [a, b] = fields;
        if self.path.is_empty() && self.subject == DIFFERENT_TYPES && a.written == b.written {
            self.subject = format!("`{}` is", names::clipped(names::without_paths(&a.written)));
        }
        self
    }

    fn path(&self) -> String {
        let steps: Vec<_> = self.path.iter().rev().map(String::as_str).collect();
        steps.join(".").replace(".[", "[")
    }
}

/// Findings that say the same of several fields.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Struck {
    subject: String,
    sides: [String; 2],
    fields: Vec<String>,
}

type Pair<'a> = [&'a Arc<Layout>; 2];

/// Explains sheets. What it learns of a nested type serves every type that holds it.
#[derive(Default)]
pub struct Explainer {
    /// Holds each layout that it has seen, which keeps the addresses below from reuse.
    shapes: Shapes,
    first_discrepancies: FxHashMap<[*const Layout; 2], Option<Discrepancy>>,
}

impl Explainer {
    /// Compares each column with the first. The first cause in the type comes first.
    pub fn explain(&mut self, sheet: &Sheet) -> Vec<Cause> {
        let first = &sheet.columns[0];
        let mut struck: Vec<(Struck, Vec<&'static Target>)> = Vec::new();
        let mut indices = FxHashMap::default();
        for other in &sheet.columns[1..] {
            for found in self.struck([first.layout, other.layout]) {
                let index = *indices.entry(found.clone()).or_insert_with(|| {
                    struck.push((found, vec![first.targets[0]]));
                    struck.len() - 1
                });
                struck[index].1.push(other.targets[0]);
            }
        }
        let cause = |(Struck { subject, sides: [here, there], fields }, targets): (_, Vec<_>)| {
            let message = format!(
                "{subject} {here} on {} but {there} on {}",
                targets[0],
                names::targets(&targets[1..])
            );
            Cause { targets, fields, message }
        };
        struck.into_iter().map(cause).collect()
    }

    /// Never empty: two columns with one shape differ in alignment.
    fn struck(&mut self, pair: Pair) -> Vec<Struck> {
        let mut discrepancies = self.discrepancies(pair);
        if discrepancies.is_empty() {
            discrepancies.push(alignment(pair));
        }
        let mut struck = Vec::new();
        let mut indices = FxHashMap::default();
        for discrepancy @ Discrepancy { subject, sides, path } in &discrepancies {
            let index = *indices.entry((subject, sides)).or_insert_with(|| {
                struck.push(Struck { subject: subject.clone(), sides: sides.clone(), fields: Vec::new() });
                struck.len() - 1
            });
            // Two long paths may be shortened to the same text.
            let fields = &mut struck[index].fields;
            fields.extend(
                Some(discrepancy.path()).filter(|text| !path.is_empty() && fields.last() != Some(text)),
            );
        }
        struck
    }

    fn first_discrepancy(&mut self, pair: Pair) -> Option<Discrepancy> {
        if self.shapes.of(pair[0]) == self.shapes.of(pair[1]) {
            return None;
        }
        let key = pair.map(Arc::as_ptr);
        if !self.first_discrepancies.contains_key(&key) {
            let first = self.discrepancies(pair).into_iter().next();
            self.first_discrepancies.insert(key, first);
        }
        self.first_discrepancies[&key].clone()
    }

    /// Empty exactly if the two have one shape.
    fn discrepancies(&mut self, pair: Pair) -> Vec<Discrepancy> {
        if self.shapes.of(pair[0]) == self.shapes.of(pair[1]) {
            return Vec::new();
        }
        let [a, b] = pair;
        if a.transparent_field().is_some() || b.transparent_field().is_some() {
            return self.discrepancies(
                pair.map(|layout| layout.transparent_field().map_or(layout, |field| &field.layout)),
            );
        }
        match (&a.kind, &b.kind) {
            (LayoutKind::Record { .. }, LayoutKind::Record { .. }) => self.in_records(pair),
            (LayoutKind::Array { element: x, len: m }, LayoutKind::Array { element: y, len: n }) => {
                let length = (m != n)
                    .then(|| Discrepancy::new("the array has", [count(*m, "element"), n.to_string()]));
                let element = self.first_discrepancy([x, y]).map(|discrepancy| discrepancy.within("[_]"));
                length.into_iter().chain(element).collect()
            }
            _ => vec![of_leaves(pair, pair.map(|layout| count(layout.size.bytes(), "byte")))],
        }
    }

    fn in_records(&mut self, pair: Pair) -> Vec<Discrepancy> {
        let [ours, theirs] = pair.map(|layout| placed(layout));
        let positions: FxHashMap<_, _> =
            theirs.iter().enumerate().map(|(index, own)| (own.key, index)).collect();
        let mut partnered = vec![false; theirs.len()];
        // Each with the position, among the fields, where it strikes.
        let mut discrepancies = Vec::new();
        let mut latest = None;
        for (index, our) in ours.iter().enumerate() {
            let mut add =
                |discrepancy: Discrepancy| discrepancies.push((index, discrepancy.within(&our.field.name)));
            let Some(&partner) = positions.get(&our.key) else {
                add(Discrepancy::new("the field is", ["present".into(), "absent".into()]));
                continue;
            };
            partnered[partner] = true;
            let their = &theirs[partner];
            if latest > Some(partner) {
                add(Discrepancy::new("the field comes", ["later".into(), "earlier".into()]));
            }
            latest = latest.max(Some(partner));
            let moved = our.span.start != their.span.start && our.gap != their.gap;
            let layouts = [&our.field.layout, &their.field.layout];
            let inner = match (our.field.bits, their.field.bits) {
                (None, None) => self.first_discrepancy(layouts),
                _ => (our.span.bits() != their.span.bits()
                    || our.field.bits.is_some() != their.field.bits.is_some())
                .then(|| Discrepancy::new("the field is", [our, their].map(Placed::width))),
            };
            let is_first = discrepancies.is_empty() && partner == index;
            let mut add = |discrepancy: Discrepancy| {
                discrepancies
                    .push((index, discrepancy.spelled_as([our.field, their.field]).within(&our.field.name)))
            };
            if moved && layouts[0].align != layouts[1].align {
                // That a number's alignment changes with its size goes without saying.
                if inner.as_ref().is_none_or(|inner| is_first && !inner.path.is_empty()) {
                    add(alignment(layouts));
                }
            } else if moved && (is_first || our.near_bits && our.is_overpadded() != their.is_overpadded()) {
                let rule = if our.near_bits { "the rules for bit-fields put" } else { "packing puts" };
                add(Discrepancy::new(
                    format!("{rule} the field at"),
                    [our, their].map(|own| position(own.span.start)),
                ));
            }
            inner.into_iter().for_each(add);
        }
        for (index, their) in theirs.iter().enumerate().filter(|(index, _)| !partnered[*index]) {
            let discrepancy = Discrepancy::new("the field is", ["absent".into(), "present".into()]);
            discrepancies.push((index, discrepancy.within(&their.field.name)));
        }
        if discrepancies.is_empty() {
            // The fields agree, so what differs is the padding after them.
            let sizes = pair.map(|layout| count(layout.size.bytes(), "byte"));
            let rounded = || Discrepancy::new(format!("the compiler pads `{}` to", pair[0].name), sizes);
            return vec![if pair[0].align == pair[1].align { rounded() } else { alignment(pair) }];
        }
        discrepancies.sort_by_key(|(position, _)| *position);
        discrepancies.into_iter().map(|(_, discrepancy)| discrepancy).collect()
    }
}

struct Placed<'a> {
    field: &'a Field,
    /// Its name and, for an anonymous member, which one it is.
    key: (&'a str, usize),
    span: Span,
    /// The bits of padding before it.
    gap: u128,
    /// Whether it, or the field before it, is a bit-field.
    near_bits: bool,
}

impl Placed<'_> {
    /// Whether it follows more padding than its alignment could ask for.
    fn is_overpadded(&self) -> bool {
        self.gap
            >= if self.field.bits.is_some() { 1 } else { u128::from(self.field.layout.align.bytes()) * 8 }
    }

    fn width(&self) -> String {
        let kind = if self.field.bits.is_some() { "a bit-field of " } else { "" };
        format!("{kind}{}", amount(self.span.bits()))
    }
}

fn placed(layout: &Layout) -> Vec<Placed<'_>> {
    let mut end = 0;
    let mut anonymous = 0;
    let mut last_had_bits = false;
    let place = |field| {
        let span = Span::of(field, 0);
        let gap = span.start.saturating_sub(end);
        end = span.end.max(end);
        let near_bits = std::mem::replace(&mut last_had_bits, field.bits.is_some()) || field.bits.is_some();
        anonymous += usize::from(field.name.is_empty());
        Placed {
            field,
            key: (&field.name, if field.name.is_empty() { anonymous } else { 0 }),
            span,
            gap,
            near_bits,
        }
    };
    stored(layout).map(place).collect()
}

/// Follows a difference in alignment down to the type that it comes from.
fn alignment(pair: Pair) -> Discrepancy {
    let [a, b] = pair;
    if let (LayoutKind::Array { element: x, .. }, LayoutKind::Array { element: y, .. }) = (&a.kind, &b.kind)
        && x.align != y.align
    {
        return alignment([x, y]).within("[_]");
    }
    let sets_it = |(x, y): &(&Field, &Field)| {
        let stricter = if a.align > b.align { x } else { y };
        x.name == y.name && x.layout.align != y.layout.align && stricter.layout.align >= a.align.max(b.align)
    };
    match stored(a).zip(stored(b)).find(sets_it) {
        Some((x, y)) if a.transparent_field().is_some() => alignment([&x.layout, &y.layout]),
        Some((x, y)) => alignment([&x.layout, &y.layout]).spelled_as([x, y]).within(&x.name),
        None => of_leaves(pair, pair.map(|layout| format!("{}-aligned", layout.align))),
    }
}

/// "`c_long` is …", or, where the targets use different types, "the type is `i64` (…)".
fn of_leaves(pair: Pair, spellings: [String; 2]) -> Discrepancy {
    let [here, there] = spellings;
    let [a, b] = pair.map(|layout| match layout.kind {
        LayoutKind::Pointer(_) => "a pointer".into(),
        _ => format!("`{}`", names::clipped(names::without_paths(&layout.name))),
    });
    if a == b {
        return Discrepancy::new(format!("{a} is"), [here, there]);
    }
    Discrepancy::new(DIFFERENT_TYPES, [format!("{a} ({here})"), format!("{b} ({there})")])
}
