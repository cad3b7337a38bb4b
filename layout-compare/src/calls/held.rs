//! The pointers and enums that two records hold. Their layouts are compared in `records`.

use layout_model::collections::{Set, sort_by_key};
use layout_model::{Field, Layout, LayoutKind};

use super::contents::without_wrappers;
use super::nullness;
use crate::class::peeled_element;
use crate::comparer::{Comparer, is_hidden};
use crate::difference::{Difference, Found, graver, gravest};
use crate::limits::INTERFACE_PARTS;
use crate::{Cause, Site, Step, names};

/// How many elements of an array are paired.
const MOST_ELEMENTS: u64 = 64;

/// A pointer or an enum that a record holds.
struct Held<'a> {
    offset: u64,
    field: &'a Field,
    layout: &'a Layout,
}

impl<'a> Comparer<'a> {
    /// The pointers and enums of two types that are held by value, unless they are compared as an item.
    pub(crate) fn members_within(&mut self, ours: &'a Layout, theirs: &'a Layout) -> Found {
        let ours = peeled_element(ours);
        let theirs = theirs.element();
        if self.uses.pair(ours, theirs, false) {
            return None;
        }
        let found = gravest(self.members(ours, theirs))?.at(Site::default(), Site::default());
        Some(match ours.identifiers.first() {
            Some(name) => found.in_type(name),
            None => found,
        })
    }

    /// Compares each pointer and enum with the one at its offset. That there is one is a matter of layout.
    pub(crate) fn members(&mut self, ours: &'a Layout, theirs: &'a Layout) -> Vec<Difference> {
        let ours = ours.without_transparent();
        if matches!(ours.kind, LayoutKind::Excused(_)) {
            return Vec::new();
        }
        if !ours.is_record() || !theirs.is_record() {
            let inner = peeled_element(without_wrappers(ours));
            return Vec::from_iter(self.behind_scalars(inner, without_wrappers(theirs).element()));
        }
        self.uses.pair_fields(ours, theirs);
        // A record that faces its partner is compared on its own. In a union, more than one may face it.
        let are_structs = !ours.is_union() && !theirs.is_union();
        let faces_partner = |offset, record: &Layout| {
            let fields = ours.fields();
            let start = fields.partition_point(|field| field.end() <= offset);
            let own = fields.get(start).filter(|field| are_structs && field.start() == offset);
            own.is_some_and(|own| self.uses.are_partners(peeled_element(&own.layout), record))
        };
        let Some(in_c) = Parts::of(theirs, &faces_partner) else { return too_many_parts() };
        let is_apart = |offset, record: &Layout| {
            let start = in_c.records.partition_point(|(at, _)| *at < offset);
            let mut here = in_c.records[start..].iter().take_while(|(at, _)| *at == offset);
            here.any(|(_, other)| self.uses.are_partners(record, other))
        };
        let Some(in_rust) = Parts::of(ours, &is_apart) else { return too_many_parts() };
        let mut found = Vec::new();
        let mut faulty = Set::default();
        for own in in_rust.held.iter().filter(|own| !names::is_padding(own.field.name_in_c())) {
            let partners = partners(own, &in_c.held);
            let compare = |this: &mut Self, other: &Held<'a>| {
                // A private field cannot point to a type that C hides, and so may point to any.
                if own.field.name.starts_with('_')
                    && other.layout.pointer().is_some_and(|it| is_hidden(this.c.pointee(it)))
                {
                    return None;
                }
                let null = nullness(own.layout, other.layout);
                let difference = graver(this.behind_scalars(own.layout, other.layout), null)?;
                let difference = difference.within(Step::Field(own.field.name.clone()));
                Some(difference.at(Site::of_rust_field(own.field), Site::of_c_field(other.field)))
            };
            found.extend(
                self.best_of(&partners, compare).filter(|_| faulty.insert(std::ptr::from_ref(own.field))),
            );
        }
        found
    }
}

fn too_many_parts() -> Vec<Difference> {
    vec![Difference::in_rust(Cause::TooManyParts, INTERFACE_PARTS as u64)]
}

/// The C member of its name at its offset. With none, any there will do, as in a union whose members
/// were renamed. Private storage claims nothing.
fn partners<'h, 'a>(own: &Held<'a>, in_c: &'h [Held<'a>]) -> Vec<&'h Held<'a>> {
    let name = own.field.name_in_c();
    let mut here = Vec::new();
    for other in &in_c[in_c.partition_point(|other| other.offset < own.offset)..] {
        if other.offset != own.offset {
            break;
        }
        if other.layout.pointer().is_some() == own.layout.pointer().is_some() {
            here.push(other);
        }
    }
    for is_same in [|a: &str, b: &str| a == b, names::alike] {
        if here.iter().any(|other| is_same(&other.field.name, name)) {
            here.retain(|other| is_same(&other.field.name, name));
            return here;
        }
    }
    here.retain(|other| !name.starts_with('_') && !names::is_padding(&other.field.name));
    here
}

/// What a record has at any depth, by offset.
#[derive(Default)]
struct Parts<'a> {
    held: Vec<Held<'a>>,
    records: Vec<(u64, &'a Layout)>,
}

impl<'a> Parts<'a> {
    /// `is_apart` says of a record at an offset that it is not to be searched. `None` past the limit.
    fn of(record: &'a Layout, is_apart: &dyn Fn(u64, &Layout) -> bool) -> Option<Self> {
        let mut parts = Self::default();
        let mut pending = vec![(0, record)];
        let mut nested = 0;
        while let Some((start, layout)) = pending.pop() {
            for field in layout.fields() {
                if field.is_excused || field.bits.is_some() {
                    continue;
                }
                let offset = start + field.start();
                let element = peeled_element(&field.layout);
                let inner = element.without_transparent();
                if matches!(inner.kind, LayoutKind::Pointer(_) | LayoutKind::Enum { .. }) {
                    // The other side may have a field for each element.
                    let stride = inner.size.bytes().max(1);
                    for index in 0..field.layout.size.bytes().div_ceil(stride).clamp(1, MOST_ELEMENTS) {
                        parts.held.push(Held { offset: offset + index * stride, field, layout: inner });
                    }
                } else if inner.is_record() {
                    parts.records.push((offset, inner));
                    pending.extend((!is_apart(offset, element)).then_some((offset, inner)));
                }
                nested += usize::from(layout.address() != record.address());
            }
            if nested > INTERFACE_PARTS {
                return None;
            }
        }
        sort_by_key(&mut parts.held, |held| held.offset);
        sort_by_key(&mut parts.records, |(offset, _)| *offset);
        Some(parts)
    }
}
