//! Pairing by use: a Rust type stands for the C type that a function or a field puts it face to face with.

use layout_model::collections::{Map, Set};
use layout_model::{Field, Layout, LayoutKind};

use crate::class::{peeled, peeled_element};
use crate::names;
use crate::records::is_filler;

/// What a Rust struct, union or enum that is an item is compared with.
#[derive(Clone, Copy)]
pub(crate) enum Standing<'a> {
    /// Nothing so far. It has this index among Rust's items.
    Free(usize),
    Paired(&'a Layout),
    /// The user has left it out.
    Skipped,
}

/// A Rust item that has found its partner by use, and is yet to be compared with it.
pub(crate) struct Face<'a> {
    pub index: usize,
    pub ours: &'a Layout,
    pub theirs: &'a Layout,
    /// They are fields of two records, whose offsets show whether their alignments matter.
    pub is_held: bool,
}

#[derive(Default)]
pub(crate) struct Uses<'a> {
    /// By the address of Rust's layout.
    by_address: Map<usize, Standing<'a>>,
    /// By name, for the types that have no layout. Each use of one has a `Layout` of its own.
    by_name: Map<&'a str, Standing<'a>>,
    /// The names of the C types that have a partner.
    taken: Set<&'a str>,
    pub pending: Vec<Face<'a>>,
    /// The names of the Rust types that have faced something which is no record, each with that. With
    /// none, one of its uses has a fault.
    pub stand_ins: Map<&'a str, Option<&'a Layout>>,
    /// For each type that is paired by its name, the other C type that it is used as. With none, it
    /// is used as its partner, or as several.
    used_as: Map<usize, Option<&'a Layout>>,
    /// Set while one of several members is tried, since that shows no pairing.
    pub is_trying: bool,
}

fn is_one_type(a: &Layout, b: &Layout) -> bool {
    a.address() == b.address() || a.identifiers.first().is_some_and(|name| b.identifiers.contains(name))
}

/// A type, and each that it is a transparent wrapper for.
fn layers(layout: &Layout) -> impl Iterator<Item = &Layout> {
    std::iter::successors(Some(layout), |layout| Some(&*layout.transparent_field()?.layout))
}

fn is_enum(layout: &Layout) -> bool {
    matches!(layout.kind, LayoutKind::Enum { .. })
}

impl<'a> Uses<'a> {
    pub fn add(&mut self, name: &'a str, layout: &'a Layout, standing: Standing<'a>) {
        if layout.unresolved().is_some() {
            self.by_name.insert(name, standing);
        } else {
            self.by_address.insert(layout.address(), standing);
        }
        if let Standing::Paired(theirs) = standing {
            self.taken.extend(theirs.identifiers.iter().map(String::as_str));
        }
    }

    fn standing(&self, ours: &Layout) -> Option<Standing<'a>> {
        match ours.unresolved() {
            Some(_) => self.by_name.get(ours.identifiers.first()?.as_str()).copied(),
            None => self.by_address.get(&ours.address()).copied(),
        }
    }

    /// Whether a Rust type is an item that has a partner.
    pub fn is_paired(&self, ours: &Layout) -> bool {
        layers(ours).any(|layer| matches!(self.standing(layer), Some(Standing::Paired(_))))
    }

    /// Whether these two have an outcome of their own, so that what uses them need not compare them.
    pub fn are_partners(&self, ours: &Layout, theirs: &Layout) -> bool {
        layers(ours).any(|layer| match self.standing(layer) {
            Some(Standing::Paired(partner)) => is_one_type(partner, theirs),
            Some(Standing::Skipped) => true,
            _ => false,
        })
    }

    /// Whether each of the two has a partner, and that is another type.
    pub fn are_strangers(&self, ours: &Layout, theirs: &Layout) -> bool {
        let is_taken = theirs.identifiers.iter().any(|name| self.taken.contains(name.as_str()));
        is_taken && self.is_paired(ours) && !self.are_partners(ours, theirs)
    }

    /// As [`are_partners`](Self::are_partners), for two types that a function or a field puts face to face.
    pub fn meet(&mut self, ours: &Layout, theirs: &'a Layout) -> bool {
        let are_partners = self.are_partners(ours, theirs);
        if theirs.is_record() && !self.is_trying {
            let other = self.used_as.entry(ours.address()).or_insert(Some(theirs));
            *other = other.filter(|other| !are_partners && is_one_type(other, theirs));
        }
        are_partners
    }

    /// The one C record that a Rust type is used as, if that is not the one of its name.
    pub fn only_use(&self, ours: &Layout) -> Option<&'a Layout> {
        *self.used_as.get(&ours.address())?
    }

    /// As [`meet`](Self::meet), after making them partners if Rust's type has none.
    pub fn pair(&mut self, ours: &'a Layout, theirs: &'a Layout, is_held: bool) -> bool {
        let fits = |layer: &&Layout| {
            if is_enum(theirs) { is_enum(layer) } else { layer.is_record() && theirs.is_record() }
        };
        if let Some(inner) =
            layers(ours).filter(fits).last().filter(|_| !self.is_trying && !self.is_paired(ours))
            && let Some(Standing::Free(index)) = self.standing(inner)
        {
            self.by_address.insert(inner.address(), Standing::Paired(theirs));
            self.pending.push(Face { index, ours: inner, theirs, is_held });
        }
        self.meet(ours, theirs)
    }

    /// Pairs the types of the fields that two records have at the same bytes.
    pub fn pair_fields(&mut self, ours: &'a Layout, theirs: &'a Layout) {
        let mut by_bytes = Map::<_, Vec<&Field>>::default();
        for own in peeled(ours).fields() {
            let element = peeled_element(&own.layout);
            if own.is_excused || element.identifiers.is_empty() {
                continue;
            }
            // Most records hold no type with a name, and need no index.
            if by_bytes.is_empty() {
                for field in theirs.fields() {
                    if field.bits.is_none() && !field.is_excused {
                        by_bytes.entry((field.start(), field.end())).or_default().push(field);
                    }
                }
            }
            let Some(here) = by_bytes.get(&(own.start(), own.end())) else { continue };
            let is_alone = here.len() == 1 && !peeled(ours).is_union() && !is_filler(own);
            let namesake = here.iter().find(|other| names::same_member(own.name_in_c(), &other.name));
            let alone = || here.first().filter(|other| is_alone && !names::is_padding(&other.name));
            if let Some(other) = namesake.or_else(alone).map(|other| other.layout.element())
                && other.size == element.size
                && !self.pair(element, other, true)
            {
                self.note_stand_in(element, other, true);
            }
        }
    }

    /// Records that a Rust type has been compared, as a scalar or as a handle, where it is used.
    pub fn note_stand_in(&mut self, ours: &'a Layout, theirs: &'a Layout, is_right: bool) {
        for name in layers(ours).filter_map(|layer| layer.identifiers.first()).filter(|_| !self.is_trying) {
            let known = self.stand_ins.entry(name).or_insert(Some(theirs));
            *known = known.filter(|_| is_right);
        }
    }
}
