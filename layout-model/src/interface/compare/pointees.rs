//! What pointers point to, wherever they are.

use std::collections::HashSet;

use layout_check::compare::{Kind, names};

use super::calls::{scalars, unlike};
use super::records::unwrapped;
use super::{Comparer, Finding, Found, gravest};
use crate::interface::{Form, FormId, FormKind, Interface, Part};
use crate::limits::{C_NESTING, INTERFACE_PARTS};

/// How many elements of an array of pointers are paired.
const MOST_ELEMENTS: usize = 64;

/// A pointer that a record holds.
struct Held<'a> {
    offset: u64,
    part: &'a Part,
    pointer: FormId,
}

impl<'a> Comparer<'a, '_> {
    /// What two types point to, if both are pointers.
    pub(super) fn pointers(&mut self, ours: FormId, theirs: FormId) -> Found<'a> {
        let (&FormKind::Pointer { to: ours, .. }, &FormKind::Pointer { to: theirs, .. }) =
            (&self.rust[ours].kind, &self.c[theirs].kind)
        else {
            return None;
        };
        if let Some(known) = self.pointees.get(&(ours, theirs)) {
            return known.clone();
        }
        if self.depth > C_NESTING {
            return Some(Finding::unresolved(format!("its pointers nest over {C_NESTING} deep")));
        }
        self.pointees.insert((ours, theirs), None);
        self.depth += 1;
        let found = self.pointee(ours, theirs);
        self.depth -= 1;
        self.pointees.insert((ours, theirs), found.clone());
        found
    }

    fn pointee(&mut self, ours: FormId, theirs: FormId) -> Found<'a> {
        let rust = self.rust;
        let c = self.c;
        let ours = rust.element(ours);
        let theirs = c.element(theirs);
        let a = &rust[ours];
        let b = &c[theirs];
        let is_code = |form: &Form| matches!(form.kind, FormKind::Function(_));
        match (is_code(a), is_code(b)) {
            (true, true) => {
                return gravest(self.signatures(ours, theirs, &[], false))
                    .map(|it| Finding { slot: None, ..it });
            }
            (true, false) => {
                return Some(Finding::mismatch("pointee", "points to code in Rust but to data in C"));
            }
            (false, true) => {
                return Some(Finding::mismatch("pointee", "points to data in Rust but to code in C"));
            }
            _ if self.are_namesakes(a, b) => return None,
            _ => {}
        }
        // A handle says little, but its name shows a star too many or too few.
        let (our_levels, our_end) = innermost(rust, ours);
        let (their_levels, their_end) = innermost(c, theirs);
        let levels = || {
            let ours = our_levels + 1;
            let theirs = their_levels + 1;
            let plural = if ours == 1 { "" } else { "s" };
            let predicate = format!("has {ours} level{plural} of indirection in Rust but {theirs} in C");
            Some(Finding::mismatch("indirection", predicate))
        };
        let inner = rust.element(unwrapped(rust, ours));
        let other = c.element(unwrapped(c, theirs));
        let x = &rust[inner];
        let y = &c[other];
        if our_levels != their_levels && self.are_namesakes(our_end, their_end) {
            return levels();
        }
        let is_byte =
            |form: &Form| form.size == 1 && matches!(form.scalar(), Some(Kind::Signed | Kind::Unsigned));
        let is_c_handle = matches!(b.kind, FormKind::Void | FormKind::Opaque(_)) && b.doubt().is_none();
        if is_byte(a) || is_byte(b) || is_c_handle || self.is_handle(ours) || matches!(x.kind, FormKind::Void)
        {
            return None;
        }
        let is_pointer = |form: &Form| form.scalar() == Some(Kind::Pointer);
        let finding = match (x.scalar(), y.scalar()) {
            _ if a.doubt().or(b.doubt()).is_some() => self.without_layout(ours, theirs),
            _ if a.is_record() && b.is_record() => {
                // bindgen names a struct that is declared inside another after both.
                let is_nested =
                    |ours: &String| b.names.iter().any(|theirs| ours.ends_with(&format!("_{theirs}")));
                let is_twin = (b.names.is_empty() || a.names.iter().any(is_nested))
                    && self.layout(ours, theirs).is_none();
                (!is_twin).then(|| Finding::warning("another-record", unlike(a, b).predicate))
            }
            _ if is_pointer(x) && is_pointer(y) => self.pointers(inner, other),
            (Some(_), Some(_)) if is_pointer(x) == is_pointer(y) && y.scalar() != Some(Kind::Opaque) => {
                scalars(x, y).filter(|_| y.scalar() != Some(Kind::OtherFloat) || x.size != y.size)
            }
            _ if is_pointer(x) != is_pointer(y)
                && (a.size != b.size || (x.scalar().and(y.scalar()).is_none())) =>
            {
                return if our_levels == their_levels {
                    Some(unlike(a, b).within("the pointee"))
                } else {
                    levels()
                };
            }
            _ if a.size == b.size && !is_pointer(x) && !is_pointer(y) => {
                Some(Finding::warning("another-record", unlike(a, b).predicate))
            }
            _ => Some(unlike(a, b)),
        };
        Some(finding?.within("the pointee"))
    }

    /// Whether two records have one name, and so are compared as types.
    fn are_namesakes(&self, a: &Form, b: &Form) -> bool {
        let fits = |ours: &String| {
            b.names.iter().any(|theirs| names::distance(ours, theirs, self.prefixes).is_some())
        };
        a.scalar().or(b.scalar()).is_none() && a.names.iter().any(fits)
    }

    /// The pointers of two types that are held by value, unless they are compared as an item.
    pub(super) fn members_within(&mut self, ours: FormId, theirs: FormId) -> Found<'a> {
        let ours = self.rust.element(ours);
        let theirs = self.c.element(theirs);
        if self.listed.contains(&ours) && self.are_namesakes(&self.rust[ours], &self.c[theirs]) {
            return None;
        }
        let mut finding = gravest(self.members(ours, theirs))?;
        Some(match finding.member.take() {
            Some(member) => finding.within(&format!("the field `{member}`")),
            None => finding,
        })
    }

    /// Compares each pointer with the one at its offset. That there is one is a matter of layout.
    pub(super) fn members(&mut self, ours: FormId, theirs: FormId) -> Vec<Finding<'a>> {
        if !self.rust[ours].is_record() || !self.c[theirs].is_record() {
            let ours = self.rust.element(unwrapped(self.rust, ours));
            let theirs = self.c.element(unwrapped(self.c, theirs));
            return self.pointers(ours, theirs).into_iter().collect();
        }
        let (Some(in_rust), Some(in_c)) =
            (held(self.rust, ours, &|form| self.listed.contains(&form)), held(self.c, theirs, &|_| false))
        else {
            return vec![Finding::unresolved(format!(
                "it has over {INTERFACE_PARTS} parts, which is the limit"
            ))];
        };
        let mut found = Vec::new();
        let mut faulty = HashSet::new();
        for own in in_rust.iter().filter(|own| !names::is_padding(&own.part.name)) {
            let name = &own.part.name;
            let here = at_offset(&in_c, own.offset);
            // Private storage claims nothing, and a union's members are told apart only by name.
            let is_alone =
                here.len() == 1 && at_offset(&in_rust, own.offset).len() == 1 && !name.starts_with('_');
            let partner = (here.iter().find(|it| it.part.name == *name))
                .or_else(|| here.iter().find(|it| is_alone || names::alike(&it.part.name, name)));
            if let Some(other) = partner
                && let Some(finding) = self.pointers(own.pointer, other.pointer)
                && faulty.insert(std::ptr::from_ref(own.part))
            {
                found.push(Finding {
                    member: Some(name.clone()),
                    parts: Some((own.part, other.part)),
                    ..finding
                });
            }
        }
        found
    }
}

fn at_offset<'h, 'a>(all: &'h [Held<'a>], offset: u64) -> &'h [Held<'a>] {
    &all[all.partition_point(|it| it.offset < offset)..all.partition_point(|it| it.offset <= offset)]
}

/// How many pointers deep a type is, and what is at their end.
fn innermost(interface: &Interface, mut form: FormId) -> (usize, &Form) {
    let mut levels = 0;
    while let FormKind::Pointer { to, .. } = interface[form].kind
        && levels < C_NESTING
    {
        (form, levels) = (interface.element(to), levels + 1);
    }
    (levels, &interface[form])
}

/// A record's pointers by offset, but for those in records that `is_apart`. `None` past the limit.
fn held<'a>(
    interface: &'a Interface,
    record: FormId,
    is_apart: &dyn Fn(FormId) -> bool,
) -> Option<Vec<Held<'a>>> {
    let mut found = Vec::new();
    let mut pending = vec![(0, record)];
    let mut nested = 0;
    while let Some((start, form)) = pending.pop() {
        for part in interface[form].parts().iter().filter(|part| !part.is_skipped) {
            let offset = start + part.offset;
            let inner = interface.element(part.form);
            match interface[inner].kind {
                // The other side may have a field for each element.
                FormKind::Pointer { .. } => {
                    let stride = interface[inner].size.max(1);
                    let size = interface[part.form].size.max(1);
                    let offsets = (offset..offset + size).step_by(stride as usize).take(MOST_ELEMENTS);
                    found.extend(offsets.map(|offset| Held { offset, part, pointer: inner }));
                }
                FormKind::Record { .. } if !is_apart(inner) => pending.push((offset, inner)),
                _ => {}
            }
            nested += usize::from(form != record);
        }
        if nested > INTERFACE_PARTS {
            return None;
        }
    }
    found.sort_by_key(|it| it.offset);
    Some(found)
}
