//! What pointers point to, wherever they are.

use layout_model::hash::Set;
use layout_model::limits::C_NESTING;
use layout_model::{Field, Interface, Layout, LayoutKind, Pointer};

use super::contents::without_wrappers;
use super::{Callee, compare_scalars};
use crate::class::{Class, is_pointer, is_void, peeled, peeled_element, scalar_class};
use crate::comparer::{Comparer, identifiers, is_handle, is_hidden, is_in_doubt, without_layout};
use crate::difference::{Difference, Found, gravest};
use crate::limits::INTERFACE_PARTS;
use crate::{Cause, Fact, Site, Step, names};

/// How many elements of an array of pointers are paired.
const MOST_ELEMENTS: usize = 64;

/// A pointer that a record holds.
struct Held<'a> {
    offset: u64,
    field: &'a Field,
    pointer: &'a Layout,
}

impl<'a> Comparer<'a> {
    /// What two types point to, if both are pointers.
    pub(crate) fn pointers(&mut self, ours: &Layout, theirs: &Layout) -> Found {
        let ours = peeled(ours).pointer()?;
        let theirs = theirs.pointer()?;
        let key = (ours.to, theirs.to);
        if let Some(known) = self.pointees.get(&key) {
            return known.clone();
        }
        if self.depth > C_NESTING {
            return Some(Difference::in_rust(Cause::TooManyPointers, C_NESTING as u64));
        }
        // A cycle adds nothing to what is found on the way round it.
        self.pointees.insert(key, None);
        self.depth += 1;
        let found = self.pointee(ours, theirs);
        self.depth -= 1;
        self.pointees.insert(key, found.clone());
        found
    }

    fn pointee(&mut self, pointer: Pointer, c_pointer: Pointer) -> Found {
        let ours = peeled_element(self.rust.pointee(pointer));
        let theirs = self.c.pointee(c_pointer).element();
        match (ours.signature(), theirs.signature()) {
            (Some(_), Some(_)) => return gravest(self.signatures(ours, theirs, &[], Callee::C)),
            (Some(_), None) => return Some(Difference::new(Cause::CodeForData)),
            (None, Some(_)) => return Some(Difference::new(Cause::DataForCode)),
            (None, None) if self.are_namesakes(ours, theirs) => return None,
            (None, None) => {}
        }
        // A handle says little, but its name shows a star too many or too few.
        let (levels, end) = behind_pointers(self.rust, ours);
        let (c_levels, c_end) = behind_pointers(self.c, theirs);
        let indirection =
            || Some(Difference::between(Cause::Indirection, Fact::Count(levels, "level"), c_levels));
        if levels != c_levels && self.are_namesakes(end, c_end) {
            return indirection();
        }
        let inner = peeled_element(without_wrappers(ours));
        if is_byte(ours) || is_handle(ours) || is_void(inner) {
            return None;
        }

        self.pointees_read.insert(c_pointer.to);
        if is_byte(theirs) || is_void(theirs) || is_hidden(theirs) {
            return None;
        }
        let c_inner = without_wrappers(theirs).element();
        let are_scalars = scalar_class(inner).is_some() && scalar_class(c_inner).is_some();
        let found = if is_in_doubt(ours) || is_in_doubt(theirs) {
            without_layout(ours, theirs)
        } else if peeled(ours).is_record() && theirs.is_record() {
            self.other_record(ours, theirs)
        } else if is_pointer(inner) && is_pointer(c_inner) {
            self.pointers(inner, c_inner)
        } else if is_pointer(inner) || is_pointer(c_inner) {
            if levels != c_levels && (ours.size != theirs.size || !are_scalars) {
                return indirection();
            }
            Some(Difference::of_types(Cause::Kind, ours, theirs))
        } else if are_scalars && scalar_class(c_inner) != Some(Class::Opaque) {
            let is_storage = scalar_class(c_inner) == Some(Class::OtherFloat) && inner.size == c_inner.size;
            compare_scalars(inner, c_inner).filter(|_| !is_storage)
        } else {
            let cause = if ours.size == theirs.size { Cause::AnotherRecord } else { Cause::Kind };
            Some(Difference::of_types(cause, ours, theirs))
        };
        Some(found?.within(Step::Pointee))
    }

    /// Two records that have no name in common.
    fn other_record(&self, ours: &'a Layout, theirs: &'a Layout) -> Found {
        // bindgen names a struct that is declared inside another after both.
        let is_nested =
            |name: &String| theirs.identifiers.iter().any(|inner| name.ends_with(&format!("_{inner}")));
        let may_be_mirror = theirs.identifiers.is_empty() || identifiers(ours).any(is_nested);
        let is_mirror = may_be_mirror && self.layout(ours, theirs).is_none();
        (!is_mirror).then(|| Difference::of_types(Cause::AnotherRecord, ours, theirs))
    }

    /// The pointers of two types that are held by value, unless they are compared as an item.
    pub(crate) fn members_within(&mut self, ours: &'a Layout, theirs: &'a Layout) -> Found {
        let ours = peeled_element(ours);
        let theirs = theirs.element();
        if self.items.contains(&ours.address()) && self.are_namesakes(ours, theirs) {
            return None;
        }
        Some(gravest(self.members(ours, theirs))?.at(Site::default(), Site::default()))
    }

    /// Compares each pointer with the one at its offset. That there is one is a matter of layout.
    pub(crate) fn members(&mut self, ours: &'a Layout, theirs: &'a Layout) -> Vec<Difference> {
        let ours = ours.without_transparent();
        if matches!(ours.kind, LayoutKind::Excused(_)) {
            return Vec::new();
        }
        if !ours.is_record() || !theirs.is_record() {
            let inner = peeled_element(without_wrappers(ours));
            return Vec::from_iter(self.pointers(inner, without_wrappers(theirs).element()));
        }
        let (Some(in_rust), Some(in_c)) = (held(ours, &self.items), held(theirs, &Set::default())) else {
            return vec![Difference::in_rust(Cause::TooManyParts, INTERFACE_PARTS as u64)];
        };
        let mut found = Vec::new();
        let mut faulty = Set::default();
        for own in in_rust.iter().filter(|own| !names::is_padding(own.field.name_in_c())) {
            let name = own.field.name_in_c();
            let here = at_offset(&in_c, own.offset);
            // Private storage claims nothing, and a union's members are told apart only by name.
            let is_alone =
                here.len() == 1 && at_offset(&in_rust, own.offset).len() == 1 && !name.starts_with('_');
            let namesake = here.iter().find(|other| other.field.name == name);
            let partner = namesake
                .or_else(|| here.iter().find(|other| is_alone || names::alike(&other.field.name, name)));
            if let Some(other) = partner
                && let Some(difference) = self.pointers(own.pointer, other.pointer)
                && faulty.insert(std::ptr::from_ref(own.field))
            {
                let difference = difference.within(Step::Field(own.field.name.clone()));
                found.push(difference.at(Site::of_rust_field(own.field), Site::of_c_field(other.field)));
            }
        }
        found
    }
}

fn is_byte(layout: &Layout) -> bool {
    layout.size.bytes() == 1 && matches!(scalar_class(layout), Some(Class::Signed | Class::Unsigned))
}

fn at_offset<'h, 'a>(all: &'h [Held<'a>], offset: u64) -> &'h [Held<'a>] {
    let start = all.partition_point(|held| held.offset < offset);
    let end = all.partition_point(|held| held.offset <= offset);
    &all[start..end]
}

/// How many pointers deep a pointer to this type is, and what is at their end.
fn behind_pointers<'a>(interface: &'a Interface, mut layout: &'a Layout) -> (u64, &'a Layout) {
    let mut levels = 1;
    while let Some(pointer) = peeled(layout).pointer()
        && levels <= C_NESTING as u64
    {
        layout = peeled_element(interface.pointee(pointer));
        levels += 1;
    }
    (levels, layout)
}

/// A record's pointers by offset, but for those in the records whose addresses are in `apart`.
/// `None` past the limit.
fn held<'a>(record: &'a Layout, apart: &Set<usize>) -> Option<Vec<Held<'a>>> {
    let mut found = Vec::new();
    let mut pending = vec![(0, record)];
    let mut nested = 0;
    while let Some((start, layout)) = pending.pop() {
        for field in layout.fields().iter().filter(|field| !field.is_excused) {
            let offset = start + field.start();
            let element = peeled_element(&field.layout);
            let inner = element.without_transparent();
            if inner.pointer().is_some() {
                // The other side may have a field for each element.
                let end = offset + field.layout.size.bytes().max(1);
                let offsets = (offset..end).step_by(inner.size.bytes().max(1) as usize).take(MOST_ELEMENTS);
                found.extend(offsets.map(|offset| Held { offset, field, pointer: inner }));
            } else if inner.is_record() && !apart.contains(&element.address()) {
                pending.push((offset, inner));
            }
            nested += usize::from(layout.address() != record.address());
        }
        if nested > INTERFACE_PARTS {
            return None;
        }
    }
    found.sort_by_key(|held| held.offset);
    Some(found)
}
