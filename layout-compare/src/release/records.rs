//! Two structs or unions. A name that both have keeps its place, and the rest must account for the same bytes.

use layout_model::collections::{Map, Set, sort_by_key};
use layout_model::{Field, Layout, LayoutKind};

use super::Walk;
use super::flow::Flow;
use super::values::{kinds, sizes};
use crate::difference::Difference;
use crate::limits::INTERFACE_PARTS;
use crate::{Cause, Fact, Site, Step, names};

/// A field, or something inside one.
#[derive(Clone, Copy)]
struct Part<'a> {
    offset: u64,
    layout: &'a Layout,
    /// The innermost name. An element has none.
    name: &'a str,
    /// The record's own field that holds it.
    field: Option<&'a Field>,
}

impl<'a> Part<'a> {
    fn of(field: &'a Field) -> Self {
        Self { offset: field.start(), layout: &field.layout, name: &field.name, field: Some(field) }
    }

    fn end(&self) -> u64 {
        self.offset + self.layout.size.bytes()
    }

    fn is_filler(&self) -> bool {
        names::is_padding(self.name)
    }
}

/// Names a difference after the old field, or else the new one, and points it at both.
fn located(difference: Difference, old: Option<Part<'_>>, new: Option<Part<'_>>) -> Difference {
    let [old, new] = [old, new].map(|part| part?.field);
    let Some(field) = old.or(new) else { return difference };
    let site = |field: Option<&Field>| field.map(Site::of_rust_field).unwrap_or_default();
    difference.within(Step::Field(field.name.clone())).at(site(new), site(old))
}

/// The scalars, unions and filler of these parts. `None` past the limit.
fn leaves<'a>(mut pending: Vec<Part<'a>>) -> Option<Vec<Part<'a>>> {
    let mut leaves = Vec::new();
    for _ in 0..INTERFACE_PARTS {
        let Some(part) = pending.pop() else {
            sort_by_key(&mut leaves, |leaf: &Part<'_>| leaf.offset);
            return Some(leaves);
        };
        let inside = |offset: u64, layout: &'a Layout, name: &'a str| Part {
            offset: part.offset + offset,
            layout,
            name,
            ..part
        };
        match &part.layout.kind {
            _ if part.layout.size.bytes() == 0 => {}
            _ if part.is_filler() || part.layout.is_union() => leaves.push(part),
            LayoutKind::Record { fields, .. } => {
                pending.extend(fields.iter().map(|it| inside(it.start(), &it.layout, &it.name)))
            }
            LayoutKind::Array { element, len } => pending.extend(
                (0..*len).take(INTERFACE_PARTS).map(|at| inside(at * element.size.bytes(), element, "")),
            ),
            _ => leaves.push(part),
        }
    }
    None
}

impl<'a> Walk<'a> {
    pub(super) fn records(
        &mut self,
        old: &'a Layout,
        new: &'a Layout,
        flow: Flow,
        may_grow: bool,
    ) -> Vec<Difference> {
        let may_grow = may_grow && !old.is_union();
        let mut found = match (old.is_union(), new.is_union()) {
            (true, true) => self.unions(old, new, flow),
            (false, false) => self.structs(old, new, flow, may_grow),
            _ => vec![kinds(old, new)],
        };
        found.extend(sizes(Cause::Grown, old, new).filter(|_| !may_grow));
        if old.align != new.align {
            found.push(Difference::between(Cause::NewAlign, new.align.bytes(), old.align.bytes()));
        }
        found
    }

    fn structs(&mut self, old: &'a Layout, new: &'a Layout, flow: Flow, may_grow: bool) -> Vec<Difference> {
        let named = |record: &'a Layout| -> Map<_, _> {
            record
                .fields()
                .iter()
                .map(Part::of)
                .filter(|it| !it.is_filler())
                .map(|it| (it.name, it))
                .collect()
        };
        let in_old = named(old);
        let in_new = named(new);
        let mut unnamed: Map<_, _> = (new.fields().iter().map(Part::of))
            .filter(|it| !in_old.contains_key(it.name) && !it.is_filler())
            .map(|it| ((it.offset, it.end()), it))
            .collect();
        let mut found = Vec::new();
        let mut old_rest = Vec::new();
        let mut renamed = Set::default();
        for part in old.fields().iter().map(Part::of) {
            if let Some(&namesake) = in_new.get(part.name) {
                found.extend(self.parts(part, namesake, flow));
            } else if let Some(other) =
                (!part.is_filler()).then(|| unnamed.remove(&(part.offset, part.end()))).flatten()
            {
                renamed.insert(other.name);
                found.push(located(Difference::in_rust(Cause::Renamed, other.name), Some(part), Some(other)));
                found.extend(self.parts(part, other, flow));
            } else {
                old_rest.push(part);
            }
        }
        let new_rest = new
            .fields()
            .iter()
            .map(Part::of)
            .filter(|it| !in_old.contains_key(it.name) && !renamed.contains(it.name));
        // Past the end of the shorter one, a size field says what is there.
        let is_shared = |part: &Part<'_>| !may_grow || part.offset < old.size.min(new.size).bytes();
        old_rest.retain(is_shared);
        found.extend(self.leftovers(old_rest, new_rest.filter(is_shared).collect(), flow));
        sort_by_key(&mut found, |difference| difference.cause != Cause::FieldAdded);
        found
    }

    fn parts(&mut self, old: Part<'a>, new: Part<'a>, flow: Flow) -> Vec<Difference> {
        let moved =
            (old.offset != new.offset).then(|| Difference::between(Cause::Moved, new.offset, old.offset));
        let all = moved.into_iter().chain(self.values(old.layout, new.layout, flow, true));
        all.map(|difference| located(difference, Some(old), Some(new))).collect()
    }

    /// Two types of one size and another shape, such as an array and a struct.
    pub(super) fn regrouped(&mut self, old: &'a Layout, new: &'a Layout, flow: Flow) -> Vec<Difference> {
        if old.is_union() || new.is_union() || old.size.bytes() == 0 {
            return vec![kinds(old, new)];
        }
        let whole = |layout| vec![Part { offset: 0, layout, name: "", field: None }];
        let mut found = self.leftovers(whole(old), whole(new), flow);
        found.extend(
            (old.align != new.align)
                .then(|| Difference::between(Cause::NewAlign, new.align.bytes(), old.align.bytes())),
        );
        found
    }

    /// Each old scalar needs a new one in its place, and each other new one needs old filler.
    fn leftovers(&mut self, old: Vec<Part<'a>>, new: Vec<Part<'a>>, flow: Flow) -> Vec<Difference> {
        // A flexible array has no bytes of its own, and says what follows the struct.
        let is_flexible = |part: &&Part<'_>| {
            part.layout.is_array()
                && part.layout.size.bytes() == 0
                && !part.name.starts_with('_')
                && !part.is_filler()
        };
        let gone =
            |part: Part<'_>| located(Difference::in_c(Cause::FieldGone, part.offset), Some(part), None);
        let added = |part: Part<'_>| {
            located(Difference::between(Cause::FieldAdded, part.offset, Fact::None), None, Some(part))
        };
        let mut found: Vec<_> = old.iter().filter(is_flexible).copied().map(gone).collect();
        found.extend(new.iter().filter(is_flexible).copied().map(added));
        let Some((old, new)) = leaves(old).zip(leaves(new)) else {
            return vec![Difference::in_rust(Cause::TooManyParts, INTERFACE_PARTS as u64)];
        };
        let (filler, old): (Vec<_>, Vec<_>) = old.into_iter().partition(Part::is_filler);
        let new: Vec<_> = new.into_iter().filter(|part| !part.is_filler()).collect();
        // Only a name that is there once says where something is. A tuple's numbers say nothing.
        let unique = |parts: &[Part<'a>]| {
            let mut all = Map::<_, Option<Part<'a>>>::default();
            for part in parts.iter().filter(|part| part.name.starts_with(|sign: char| !sign.is_ascii_digit()))
            {
                all.entry(part.name).and_modify(|known| *known = None).or_insert(Some(*part));
            }
            all
        };
        let old_names = unique(&old);
        let new_names = unique(&new);
        let mut by_offset: Map<_, _> = new.iter().map(|part| (part.offset, *part)).collect();
        for part in old {
            let namesake =
                old_names.get(part.name).copied().flatten().and(new_names.get(part.name).copied().flatten());
            let partner = namesake.or_else(|| by_offset.get(&part.offset).copied());
            match partner {
                Some(other) if other.layout.is_union() == part.layout.is_union() => {
                    by_offset.remove(&other.offset);
                    found.extend(self.parts(part, other, flow));
                }
                _ => found.push(gone(part)),
            }
        }
        let is_in_filler = |part: &Part<'_>| {
            let first = filler.partition_point(|own| own.end() <= part.offset);
            let reach = |end: u64, own: &Part<'_>| if own.offset <= end { own.end() } else { end };
            filler[first..].iter().take_while(|own| own.offset < part.end()).fold(part.offset, reach)
                >= part.end()
        };
        found.extend(
            new.into_iter()
                .filter(|part| by_offset.contains_key(&part.offset) && !is_in_filler(part))
                .map(added),
        );
        // Each field is told of once for each cause, however many scalars it has.
        let mut told = Set::default();
        found.retain(|it| told.insert((it.cause, it.sides.clone().map(|side| side.site))));
        found
    }

    fn unions(&mut self, old: &'a Layout, new: &'a Layout, flow: Flow) -> Vec<Difference> {
        let members = |record: &'a Layout| record.fields().iter().map(Part::of).filter(|it| !it.is_filler());
        let old_names: Set<_> = members(old).map(|it| it.name).collect();
        let by_name: Map<_, _> = members(new).map(|it| (it.name, it)).collect();
        let mut others = members(new).filter(|it| !old_names.contains(it.name));
        let mut found = Vec::new();
        for part in members(old) {
            // A member with a new name is taken for the first that has lost its own.
            match by_name.get(part.name).copied().or_else(|| others.next()) {
                Some(other) => found.extend(self.parts(part, other, flow)),
                None if part.layout.size.bytes() == 0 => {}
                None => found.extend(flow.without("this member").map(|it| located(it, Some(part), None))),
            }
        }
        found
    }
}
